//! NVIDIA AIPerf: a file for each cell.

mod config;
mod metrics;
mod telemetry;

use serde::Deserialize;

use self::config::Config;
use self::metrics::{Metrics, average};
use self::telemetry::Telemetry;
use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Count, Flag, Object, Samples, Scalar, or_empty};
use crate::formats::part::{Part, by_setup};
use crate::formats::serving::{Batch, COMPUTED_ACTIVE};
use crate::model::{Metric, Outcome, Text, key};

const NAME: &str = "AIPerf";

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "AIPerf loads a server with a number of requests at once or an arrival rate, and divides all output by \
              the time of the whole test, prefill included.",
        drives: "A server, with a number of requests at once or an arrival rate",
        total: "All output over the whole test, prefill included",
        per_request: "Median over requests, after the first token",
        ttft: "Median, including the server's queue",
    }),
    recognises: |object| {
        ["was_cancelled", "error_summary", "aiperf_version"].iter().any(|key| object.has(key))
            && ["request_latency", "error_request_count", "records"].iter().any(|key| object.has(key))
    },
    marks: "aiperf_version records request_throughput request_latency",
    read: |objects| by_setup(objects.iter().map(part)),
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Export<'a> {
    aiperf_version: Scalar,
    start_time: Scalar,
    was_cancelled: Flag,
    is_complete: Flag,
    error_summary: Samples<ErrorCount>,
    #[serde(borrow, deserialize_with = "or_empty")]
    input_config: Config<'a>,
    run_info: Option<RunInfo>,
    telemetry_data: Option<Telemetry>,
    /// The first version kept its metrics here, not at the top level.
    records: Option<Metrics>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct ErrorCount {
    count: Count,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct RunInfo {
    sweep_id: Scalar,
}

fn part(object: &Object) -> Result<Part, Fault> {
    let mut export: Export = object.parse()?;
    export.input_config.keep_phase_of(object.path()).map_err(|what| Fault::NoSpeedTest(what.into()))?;
    let metrics = export.records.take().map_or_else(|| object.parse(), Ok)?;
    let completed = average(&metrics.request_count).rounded();
    let listed_errors = export.error_summary.iter().filter_map(|error| error.count.0).reduce(u64::saturating_add);
    let failed = average(&metrics.error_request_count).rounded().or(listed_errors);
    if metrics.output_token_throughput.is_none() && completed > Some(0) {
        return Err(Fault::NoSpeedTest("an AIPerf run without output tokens, such as an embedding test".into()));
    }
    let mut figures = metrics.figures(completed.or(failed.map(|_| 0)), failed).map_err(|what| object.fault(what))?;

    let mut draft = Draft::new(NAME);
    export.input_config.describe(&mut draft, &figures, average(&metrics.output_sequence_length).positive());
    draft.private("sweep_id", export.run_info.as_ref().and_then(|info| info.sweep_id.get()));
    draft.known(key::TOOL_VERSION, "Tool version", export.aiperf_version.get());
    draft.run.date = export.start_time.date();
    if let Some(gpus) = export.telemetry_data.as_ref().and_then(Telemetry::busy_gpus) {
        draft.run.setup.overlay(&gpus.hardware);
        figures.set(Metric::POWER, metrics.watts().or(gpus.watts));
    }
    let was_stopped = export.was_cancelled.is_set() || export.is_complete.0 == Some(false);
    let (load, remark) = export.input_config.load(&mut draft, &figures, was_stopped);
    let mean_input = average(&metrics.input_sequence_length).positive().or(export.input_config.asked_input());
    let mut batch = Batch::new(load, mean_input, figures);
    batch.remarks.extend(remark);
    if batch.figures.counts.avg_active.is_some() && metrics.effective_concurrency.is_none() {
        batch.remark(COMPUTED_ACTIVE);
    }
    let mut measurement = batch.finish();
    if let (Outcome::Valid(figures), true) = (&measurement.outcome, was_stopped) {
        measurement.outcome = Outcome::Partial(figures.clone(), Text::new("the test was stopped before its end"));
    }
    draft.run.measurements.push(measurement);
    Ok(draft.finish(true))
}
