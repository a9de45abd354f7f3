//! CSV: unrounded numbers, and empty fields for what is missing. Columns may be added only at the end.

use std::fmt::{Display, Write};

use crate::analysis::{Cell, Comparison, Economy, Position};
use crate::model::{Measurement, Metric, Text};
use crate::render::Subject;
use crate::render::sheet::comparison::views;

const RUN_COLUMNS: &str = "run,phase,context_tokens,concurrency,status,total_tok_s,per_request_tok_s,ttft_ms,tbt_ms,\
    avg_active_requests,completed_requests,output_tokens,measured_s,request_rate,failed_requests,prompt_tokens,\
    tok_s_per_gpu,cost_per_million_tokens,means,reason,remarks";

const COMPARISON_COLUMNS: &str = "phase,context_tokens,concurrency,request_rate,metric,base_status,new_status,\
    base,new,change_percent,verdict,base_samples,new_samples";

pub fn runs(runs: &[Subject]) -> anyhow::Result<Vec<u8>> {
    let mut table = Table::new(RUN_COLUMNS)?;
    for subject in runs {
        for measurement in &subject.run.measurements {
            measurement_row(&mut table, subject, measurement)?;
        }
    }
    table.finish()
}

fn measurement_row(table: &mut Table, subject: &Subject, measurement: &Measurement) -> csv::Result<()> {
    let outcome = &measurement.outcome;
    let figures = outcome.figures();
    let value = |metric: Metric| metric.value(figures?);
    let (completed, output_tokens) = outcome.counts();
    let economy = value(Metric::Total).map(|total| Economy::of(&subject.run.hardware, total)).unwrap_or_default();
    let is_output = measurement.phase != crate::model::Phase::Prefill;
    let means = Metric::ALL.into_iter().filter(|metric| figures.is_some_and(|figures| metric.is_mean(figures)));
    let remarks = measurement.remarks.iter().chain(&subject.run.caveats).map(Text::as_str);
    table.text(&subject.slug)?;
    table.place(Position::of(measurement))?;
    table.text(outcome.status().key())?;
    for metric in [Metric::Total, Metric::PerRequest, Metric::Ttft, Metric::Tbt] {
        table.number(value(metric))?;
    }
    table.number(figures.and_then(|figures| Some(figures.avg_active?.get())))?;
    table.number(completed)?;
    table.number(output_tokens.map(|tokens| tokens.0))?;
    table.number(figures.and_then(|figures| Some(figures.measured?.get())))?;
    table.number(measurement.load.rate().map(|rate| rate.get()))?;
    table.number(figures.and_then(|figures| figures.failed))?;
    table.number(figures.and_then(|figures| Some(figures.prompt_tokens?.0)))?;
    table.number(economy.tok_s_per_gpu)?;
    table.number(economy.cost_per_million_tokens.filter(|_| is_output))?;
    table.text(&means.map(Metric::key).collect::<Vec<_>>().join(" "))?;
    table.text(outcome.reason().map_or("", Text::as_str))?;
    table.text(&remarks.collect::<Vec<_>>().join(" | "))?;
    table.end_row()
}

pub fn comparison(base: &Subject, new: &Subject, only: Option<Metric>) -> anyhow::Result<Vec<u8>> {
    let mut table = Table::new(COMPARISON_COLUMNS)?;
    for pair in &Comparison::of(&base.grid, &new.grid).pairs {
        for (_, metric) in views(only).filter(|(phase, _)| *phase == pair.at.phase) {
            let Some(verdict) = pair.verdict_key(metric) else { continue };
            let readings = [pair.base, pair.new].map(|cell| cell?.valid(metric));
            table.place(pair.at)?;
            table.number(pair.at.load.rate().map(|rate| rate.get()))?;
            table.text(metric.key())?;
            for cell in [pair.base, pair.new] {
                table.text(cell.map_or("", |cell: &Cell| cell.status.key()))?;
            }
            readings.iter().try_for_each(|reading| table.number(reading.map(|reading| reading.value)))?;
            table.number(pair.change(metric).map(|change| change.percent))?;
            table.text(verdict)?;
            readings.iter().try_for_each(|reading| table.number(reading.map(|reading| reading.samples)))?;
            table.end_row()?;
        }
    }
    table.finish()
}

struct Table {
    writer: csv::Writer<Vec<u8>>,
    field: String,
}

impl Table {
    fn new(columns: &str) -> csv::Result<Self> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(columns.split(','))?;
        Ok(Self { writer, field: String::new() })
    }

    /// A spreadsheet would run text that begins like a formula.
    fn text(&mut self, text: &str) -> csv::Result<()> {
        if text.starts_with(['=', '+', '-', '@']) {
            return self.writer.write_field(format!("'{text}"));
        }
        self.writer.write_field(text)
    }

    fn number(&mut self, number: Option<impl Display>) -> csv::Result<()> {
        self.field.clear();
        if let Some(number) = number {
            let _ = write!(self.field, "{number}"); // cannot fail on a String
        }
        self.writer.write_field(&self.field)
    }

    fn place(&mut self, at: Position) -> csv::Result<()> {
        self.text(at.phase.key())?;
        self.number(at.context.map(|tokens| tokens.0))?;
        self.number(at.load.at_once())
    }

    fn end_row(&mut self) -> csv::Result<()> {
        self.writer.write_record(None::<&[u8]>)
    }

    fn finish(self) -> anyhow::Result<Vec<u8>> {
        Ok(self.writer.into_inner()?)
    }
}
