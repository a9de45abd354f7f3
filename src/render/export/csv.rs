//! CSV: unrounded numbers, and empty fields for what is missing. Columns may be added only at the end.

use std::sync::LazyLock;

use super::comparison_json::{self, COLUMNS};
use crate::analysis::{Economy, Position};
use crate::model::{Measurement, Metric, Text};
use crate::render::Subject;
use crate::render::sheet::comparison::compare;

const RUN_COLUMNS: &str = "run,phase,context_tokens,concurrency,status,total_tok_s,per_request_tok_s,ttft_ms,tbt_ms,\
    avg_active_requests,completed_requests,output_tokens,measured_s,request_rate,failed_requests,prompt_tokens,\
    tok_s_per_gpu,cost_per_million_tokens,means,reason,remarks,total_stddev,total_samples";

pub fn runs(runs: &[Subject]) -> anyhow::Result<Vec<u8>> {
    static COLUMNS: LazyLock<String> =
        LazyLock::new(|| ADDED_METRICS.iter().fold(RUN_COLUMNS.to_owned(), |all, metric| all + "," + &metric.column()));
    let mut table = Table::new(&COLUMNS);
    for subject in runs {
        let economy = Economy::of(&subject.run.setup);
        for measurement in &subject.run.measurements {
            measurement_row(&mut table, subject, measurement, economy)?;
        }
    }
    table.finish()
}

/// The figures without a column among the first ones. They follow the table of metrics, which only grows at its end.
static ADDED_METRICS: LazyLock<Vec<Metric>> = LazyLock::new(|| {
    Metric::every()
        .filter(|metric| !Metric::BASIC.contains(metric) && ![Metric::PER_GPU, Metric::COST].contains(metric))
        .collect()
});

fn measurement_row(
    table: &mut Table,
    subject: &Subject,
    measurement: &Measurement,
    economy: Economy,
) -> csv::Result<()> {
    let outcome = &measurement.outcome;
    let figures = outcome.figures();
    let value = |metric: Metric| Some(economy.figure(measurement.phase, figures?, metric)?.value);
    let (completed, output_tokens) = outcome.counts();
    let means = Metric::ALL.iter().filter(|metric| figures.is_some_and(|figures| figures.is_mean(**metric)));
    let total = figures.and_then(|figures| figures.get(Metric::TOTAL));
    let remarks = measurement.remarks.iter().chain(&subject.run.caveats).map(Text::as_str);
    table.text(&subject.slug);
    table.place(Position::of(measurement));
    table.text(outcome.status().key());
    for metric in [Metric::TOTAL, Metric::PER_REQUEST, Metric::TTFT, Metric::TBT] {
        table.number(value(metric));
    }
    table.number(figures.and_then(|figures| Some(figures.counts.avg_active?.get())));
    table.count(completed);
    table.count(output_tokens.map(|tokens| tokens.0));
    table.number(figures.and_then(|figures| Some(figures.counts.measured?.get())));
    table.number(measurement.load.rate().map(|rate| rate.get()));
    table.count(figures.and_then(|figures| figures.counts.failed));
    table.count(figures.and_then(|figures| Some(figures.counts.prompt_tokens?.0)));
    table.number(value(Metric::PER_GPU));
    table.number(value(Metric::COST));
    table.text(&means.map(|metric| metric.key()).collect::<Vec<_>>().join(" "));
    table.text(outcome.reason().map_or("", Text::as_str));
    table.text(&remarks.collect::<Vec<_>>().join(" | "));
    table.number(total.and_then(|total| total.deviation));
    table.count(total.and_then(|total| total.samples));
    ADDED_METRICS.iter().for_each(|metric| table.number(value(*metric)));
    table.end_row()
}

pub fn comparison(base: &Subject, new: &Subject, only: Option<Metric>) -> anyhow::Result<Vec<u8>> {
    let mut table = Table::new(&COLUMNS.join(","));
    for cell in comparison_json::cells(&compare(base, new), only) {
        for field in COLUMNS.map(|column| &cell[column]) {
            match field.as_str() {
                Some(text) => table.text(text),
                None => table.number(field.as_f64()),
            }
        }
        table.end_row()?;
    }
    table.finish()
}

/// Writes whole rows, which is much faster than field by field.
struct Table {
    writer: csv::Writer<Vec<u8>>,
    row: csv::ByteRecord,
}

impl Table {
    /// The names of the columns need no quotes.
    fn new(columns: &str) -> Self {
        let mut text = Vec::with_capacity(8192);
        text.extend_from_slice(columns.as_bytes());
        text.push(b'\n');
        Self {
            writer: csv::WriterBuilder::new().buffer_capacity(2048).from_writer(text),
            row: csv::ByteRecord::with_capacity(1024, 128),
        }
    }

    fn field(&mut self, field: &str) {
        self.row.push_field(field.as_bytes());
    }

    /// A spreadsheet would run text that begins like a formula.
    fn text(&mut self, text: &str) {
        if text.starts_with(['=', '+', '-', '@']) { self.field(&format!("'{text}")) } else { self.field(text) }
    }

    /// Without an exponent, which not every reader of CSV takes.
    fn number(&mut self, number: Option<f64>) {
        let Some(number) = number else { return self.field("") };
        match zmij::Buffer::new().format(number) {
            text if text.contains('e') => self.field(&number.to_string()),
            text => self.field(text.strip_suffix(".0").unwrap_or(text)),
        }
    }

    fn count(&mut self, count: Option<impl itoa::Integer>) {
        let mut buffer = itoa::Buffer::new();
        self.field(count.map_or("", |count| buffer.format(count)));
    }

    fn place(&mut self, at: Position) {
        self.field(at.phase.key());
        self.count(at.context.map(|tokens| tokens.0));
        self.count(at.load.at_once());
    }

    fn end_row(&mut self) -> csv::Result<()> {
        self.writer.write_byte_record(&self.row).inspect(|()| self.row.clear())
    }

    fn finish(self) -> anyhow::Result<Vec<u8>> {
        Ok(self.writer.into_inner()?)
    }
}
