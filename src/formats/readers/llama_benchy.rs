//! llama-benchy: rows in the manner of llama-bench, taken through a server. Each gives a prefill and a generation.

use serde::Deserialize;

use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Cells, Count, Flag, Number, Object, Samples, Scalar};
use crate::formats::part::{Part, by_setup, by_setup_of_each};
use crate::formats::verdict::judge;
use crate::model::{Counts, Figures, Load, Measurement, Metric, Outcome, Phase, Statistic, Text, Tokens, human, key};

const NAME: &str = "llama-benchy";
/// Means of uneven requests agree only roughly, so two figures contradict each other only beyond this factor.
const SLACK: f64 = 3.0;

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "llama-benchy sends a few batches of requests to a server and times their output from the first token. \
              With several requests at once that time holds the others' prefill, so those cells count as end to end.",
        drives: "A server, in batches of a fixed size",
        total: "Mean of the batches, from their first token to their last",
        per_request: "Median over requests",
        ttft: "Median, to the first real token",
    }),
    recognises: |object| object.has("benchmarks") && (object.has("latency_mode") || object.mentions("tg_throughput")),
    marks: "latency_mode benchmarks",
    read: |objects| by_setup_of_each(objects, parts),
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Report {
    version: Scalar,
    timestamp: Scalar,
    model: Scalar,
    prefix_caching_enabled: Flag,
    benchmarks: Cells<Row>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a benchmark")]
struct Row {
    concurrency: Count,
    context_size: Count,
    prompt_size: Count,
    response_size: Count,
    is_context_prefill_phase: Flag,
    pp_throughput: Series,
    pp_req_throughput: Series,
    tg_throughput: Series,
    tg_req_throughput: Series,
    peak_throughput: Series,
    ttfr: Series,
    est_ppt: Series,
    e2e_ttft: Series,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object with a `mean`")]
struct Listed {
    mean: Number,
    std: Number,
    values: Samples<Number>,
}

/// Summarised as it is parsed, so that the values of all rows are never in memory together.
#[derive(Deserialize, Default)]
#[serde(from = "Option<Listed>")]
struct Series {
    /// Also if it is `null`, which means that the tool tried and got no sample.
    is_in_file: bool,
    mean: Option<f64>,
    deviation: Option<f64>,
    count: Option<u64>,
    /// The median and percentiles of the values, whatever they are of.
    statistics: Vec<(Statistic, f64)>,
}

impl From<Option<Listed>> for Series {
    fn from(listed: Option<Listed>) -> Self {
        let Listed { mean, std, values } = listed.unwrap_or_default();
        let mut figures = Figures::default();
        figures.set_samples(Metric::TTFT, &values.iter().filter_map(|value| value.positive()).collect::<Vec<_>>());
        let count = Some(values.len() as u64).filter(|count| *count > 0);
        Self {
            is_in_file: true,
            mean: mean.positive(),
            // Where the values are not listed, a deviation of 0 may be that of a single one.
            deviation: std.0.filter(|deviation| *deviation > 0.0 || count.is_some()),
            count,
            statistics: figures.iter().map(|(metric, figure)| (metric.statistic, figure.value)).collect(),
        }
    }
}

impl Series {
    /// For a series with one value for each batch.
    fn set_total(&self, figures: &mut Figures) {
        figures.set(Metric::TOTAL, self.mean);
        figures.set_spread(Metric::TOTAL, self.deviation, self.count);
    }

    /// For a series with one value for each request. Requests that ran alone are repetitions of the test, so their
    /// deviation is the noise of the median too.
    fn add_to(&self, figures: &mut Figures, metric: Metric, ran_alone: bool) {
        self.statistics.iter().for_each(|(statistic, value)| figures.set(metric.at(*statistic), Some(*value)));
        figures.set(metric.at(Statistic::Mean), self.mean);
        let deviation = self.deviation.filter(|_| ran_alone || self.count.is_some());
        figures.set_spread(metric.at(Statistic::Mean), deviation, self.count);
        figures.set_spread(metric, deviation.filter(|_| ran_alone), self.count);
    }
}

fn parts(object: &Object) -> Result<Vec<Part>, Fault> {
    let report: Report = object.parse()?;
    let rows = &report.benchmarks;
    let Some(first) = rows.first() else {
        return Err(Fault::NoSpeedTest(format!("a {NAME} result without measurements")));
    };
    // Several prompt sizes without a depth are the rows of one matrix.
    let prompt_is_axis =
        rows.iter().all(|row| row.depth() == 0) && rows.iter().any(|row| row.prompt_size != first.prompt_size);
    let is_cached =
        report.prefix_caching_enabled.is_set() || rows.iter().any(|row| row.is_context_prefill_phase.is_set());
    let mut parts = by_setup(rows.iter().map(|row| {
        let Some(prompt) = row.prompt_size.0 else {
            return Err(object.fault("one of its benchmarks lacks `prompt_size`. Complete or remove it"));
        };
        let mut draft = Draft::new(NAME);
        draft.model(report.model.get());
        draft.method_option("Prompt tokens after the context", (!prompt_is_axis).then(|| human::count(prompt)));
        draft.max_output(row.response_size.tokens());
        draft.method_option("Context sent beforehand", is_cached.then_some("Yes"));
        draft.known(key::TOOL_VERSION, "Tool version", report.version.get());
        draft.run.setup.set(key::DECODE_TEST, Some(Text::new("Fixed request count")));
        draft.run.date = report.timestamp.date();
        let whole = Tokens(row.depth() + prompt);
        // With caching, a cell has two rows: one loads the context, and the next adds the prompt to it.
        let cells = match (row.is_context_prefill_phase.is_set(), is_cached && row.depth() > 0) {
            (true, _) => [row.prefill(Tokens(row.depth())), None],
            (false, true) => [None, row.generation(whole, true)],
            (false, false) => [row.prefill(whole), row.generation(whole, false)],
        };
        draft.run.measurements.extend(cells.into_iter().flatten());
        Ok(draft.finish(true))
    }))?;
    parts.retain(|part| !part.run.measurements.is_empty());
    Ok(parts)
}

impl Row {
    fn depth(&self) -> u64 {
        self.context_size.0.unwrap_or(0)
    }

    /// The first versions ran one request at a time and did not say so.
    fn requests(&self) -> u32 {
        self.concurrency.nonzero().unwrap_or(1)
    }

    /// Whether the first tokens of a long prompt came within the server's bare latency, which leaves `est_ppt` at 0.
    /// An empty first chunk does that too, but then the tokens come later.
    fn has_no_prefill_time(&self) -> bool {
        let is_long = self.depth() + self.prompt_size.0.unwrap_or(0) >= 2048;
        let is_at_once = self.e2e_ttft.mean.zip(self.ttfr.mean).is_some_and(|(token, chunk)| token < 1.1 * chunk);
        is_long && is_at_once && self.est_ppt.is_in_file && self.est_ppt.mean.is_none()
    }

    fn prefill_fault(&self) -> Option<String> {
        if self.has_no_prefill_time() {
            return Some("the first tokens came within the server's latency, so no prefill was timed".into());
        }
        self.excess(&self.pp_throughput, &self.pp_req_throughput)
    }

    /// A batch takes at least as long as each of its requests, so its total cannot pass the sum of their speeds.
    fn excess(&self, total: &Series, each: &Series) -> Option<String> {
        let (total, each, requests) = (total.mean?, each.mean?, self.requests());
        (requests > 1 && total > SLACK * f64::from(requests) * each)
            .then(|| format!("the file gives {total:.2} tok/s in total, but {each:.2} for each of {requests} requests"))
    }

    fn generation_fault(&self) -> Option<String> {
        if self.requests() > 1 {
            return self.excess(&self.tg_throughput, &self.tg_req_throughput);
        }
        let total = self.tg_throughput.mean?;
        // A table has no `pp` row where no prefill was timed. Its time then counts as decode.
        let lacks_prefill = self.has_no_prefill_time() || (!self.pp_throughput.is_in_file && !self.e2e_ttft.is_in_file);
        let peak = self.peak_throughput.mean.filter(|peak| lacks_prefill && *peak > SLACK * total.max(1.0))?;
        Some(format!("no prefill was timed, so it lies in the {total:.2} tok/s, whose best second had {peak:.0}"))
    }

    fn shared_figures(&self, with_ttft: bool) -> Figures {
        let completed = self.e2e_ttft.count;
        // Failed requests are dropped without a word, but a batch that lost some still has its total.
        let batches = self.pp_throughput.count.max(self.tg_throughput.count).unwrap_or(0);
        let lost = completed.and_then(|completed| (batches * u64::from(self.requests())).checked_sub(completed));
        let mut figures =
            Figures::new(Counts { completed, failed: lost.filter(|lost| *lost > 0), ..Counts::default() });
        if with_ttft {
            self.e2e_ttft.add_to(&mut figures, Metric::TTFT, self.requests() == 1);
        }
        figures
    }

    fn prefill(&self, prompt: Tokens) -> Option<Measurement> {
        if !self.pp_throughput.is_in_file && !self.e2e_ttft.is_in_file {
            return None;
        }
        if let Some(fault) = self.prefill_fault() {
            return Some(self.implausible(Phase::Prefill, prompt, &fault));
        }
        let mut figures = self.shared_figures(true);
        // For one request the tool times the first chunk, which may be empty and come long before any token.
        let remark = if self.requests() > 1 {
            self.pp_throughput.set_total(&mut figures);
            None
        } else if let Some(ttft) = figures.get(Metric::TTFT) {
            let speed = prompt.0 as f64 * 1000.0 / ttft.value;
            let deviation = ttft.deviation.map(|deviation| speed * deviation / ttft.value);
            figures.set(Metric::TOTAL, Some(speed));
            figures.set_spread(Metric::TOTAL, deviation, self.e2e_ttft.count);
            Some("The speed is computed from the prompt's size and the time to the first token.")
        } else {
            if !self.e2e_ttft.is_in_file {
                self.pp_throughput.set_total(&mut figures);
            }
            Some("The tool timed the first chunk, so the speed is too high if that held no token.")
        };
        Some(self.measurement(Phase::Prefill, prompt, figures, remark.as_slice()))
    }

    fn generation(&self, context: Tokens, is_cached: bool) -> Option<Measurement> {
        if !self.tg_throughput.is_in_file {
            return None;
        }
        let is_alone = self.requests() == 1;
        let phase = if is_alone { Phase::Decode } else { Phase::EndToEnd };
        if let Some(fault) = self.generation_fault() {
            return Some(self.implausible(phase, context, &fault));
        }
        let mut figures = self.shared_figures(is_cached || self.prefill_fault().is_none());
        self.tg_throughput.set_total(&mut figures);
        let has_each = self.tg_req_throughput.mean.is_some() || self.tg_req_throughput.count.is_some();
        let each = if is_alone && !has_each { &self.tg_throughput } else { &self.tg_req_throughput };
        each.add_to(&mut figures, Metric::PER_REQUEST, is_alone);
        let per_request = figures.value(Metric::PER_REQUEST);
        let statistic = if figures.is_mean(Metric::PER_REQUEST) { Statistic::Mean } else { Statistic::Median };
        figures.set(Metric::TBT.at(statistic), per_request.map(|speed| 1000.0 / speed));
        let remarks = [
            per_request.map(|_| "Time between tokens is computed from the per-request speed."),
            is_cached.then_some("The context was sent beforehand, so TTFT may cover only the new prompt tokens."),
        ];
        let remarks: Vec<&str> = remarks.into_iter().flatten().collect();
        Some(self.measurement(phase, context, figures, &remarks))
    }

    fn implausible(&self, phase: Phase, context: Tokens, fault: &str) -> Measurement {
        Measurement::new(phase, Some(context), Load::AtOnce(self.requests()), Outcome::Implausible(Text::new(fault)))
    }

    fn measurement(&self, phase: Phase, context: Tokens, figures: Figures, remarks: &[&str]) -> Measurement {
        let outcome = match figures.get(Metric::TOTAL) {
            Some(_) => judge(figures),
            None => Outcome::Failed(Text::new("no request gave a usable sample")),
        };
        let remarks = remarks.iter().filter(|_| outcome.figures().is_some()).map(|remark| Text::new(remark)).collect();
        Measurement { remarks, ..Measurement::new(phase, Some(context), Load::AtOnce(self.requests()), outcome) }
    }
}
