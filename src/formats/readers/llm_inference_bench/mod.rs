//! llm-inference-bench: a whole matrix in one file. Forks and edited copies are common, so what a
//! file can tell is decided by the keys that it has, not by its version.

mod decode;
mod machine;
mod metadata;
mod prefill;

use serde::Deserialize;
use serde::de::IgnoredAny;

use self::machine::{Diagnostics, Event, Log, Machine, Usage};
use self::metadata::Metadata;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Cells, Count, Keyed, Samples, or_empty};
use crate::formats::part::{Part, whole_runs};
use crate::model::{CacheState, Group, Measurement, Metric, Param, Phase, Run, Seconds, Setup, Text, Tokens, key};

const NAME: &str = "llm-inference-bench";

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "llm-inference-bench keeps a fixed number of requests in flight, all with the same prompt, and counts \
              their output once every one is generating. Its burst tests time a whole batch, prefill included.",
        drives: "A server, with a fixed number of requests in flight",
        total: "Tokens in a window without ramp-up",
        per_request: "Median over requests; total / requests before 0.4",
        ttft: "Median; cold for prefill, after a cache warm-up for decode",
    }),
    recognises: |object| {
        object.has("metadata")
            && (object.has("results") || object.has("prefill"))
            && ["concurrency_levels", "aggregate_tps", "ttft_seconds"].iter().any(|key| object.mentions(key))
    },
    marks: "metadata",
    read: |objects| whole_runs(objects, |object| object.parse::<Document>()?.run(|what| object.fault(what))),
};

/// Reads a file that is one whole result, without first splitting it into fields to recognise it. These files are
/// large, and that would take as long again. `None` leaves any other text to the usual way, which explains faults.
pub fn read_untouched(text: &str) -> Option<Part> {
    memchr::memmem::find(text.strip_prefix('{')?.as_bytes(), b"\"aggregate_tps\"")?;
    let document: Document = serde_json::from_str(text).ok()?;
    let is_certain = document.format.is_none()
        && !document.metadata.concurrency_levels.is_empty()
        && document.results.iter().any(decode::Cell::has_total);
    is_certain.then(|| document.run(Fault::Whole).ok()).flatten().map(|run| Part::whole(run, 0))
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an llm-inference-bench result")]
pub struct Document {
    /// The tool writes none, so a file that names its format may be another's.
    format: Option<IgnoredAny>,
    #[serde(deserialize_with = "or_empty")]
    metadata: Metadata,
    #[serde(deserialize_with = "or_empty")]
    startup_diagnostics: Diagnostics,
    #[serde(deserialize_with = "or_empty")]
    hardware_run_summary: Usage,
    event_log: Samples<Event>,
    prefill: Keyed<Count, prefill::Row>,
    results: Cells<decode::Cell>,
    burst_results: Cells<decode::Cell>,
}

impl Document {
    /// `fault` gives what is wrong with the document its place in the file.
    pub fn run(&self, fault: impl FnOnce(String) -> Fault) -> Result<Run, Fault> {
        let metadata = &self.metadata;
        if let Some(mode) = metadata.mode.get().filter(|_| self.results.is_empty() && self.prefill.0.is_empty()) {
            return Err(Fault::NoSpeedTest(format!("an {NAME} run of the kind \"{}\"", Text::message(mode))));
        }
        let log = Log::of(&self.event_log);
        let machine = Machine::of(metadata, &self.startup_diagnostics, &self.hardware_run_summary);
        let mut measurements = prefill::measurements(&self.prefill.0, &machine);
        let cells = decode::measurements(&self.results, &self.burst_results, metadata, &machine, &log);
        measurements.extend(cells.map_err(fault)?);
        if measurements.is_empty() {
            return Err(Fault::NoSpeedTest(format!("an {NAME} result without prefill or decode measurements")));
        }
        measurements.sort_by_key(Measurement::position);
        let forced = metadata.forced_token_id.0.is_some_and(|id| id >= 0.0).then_some(
            "One fixed token was forced as the whole output, so speculative decoding does better than on real text.",
        );
        let mut setup = machine.hardware.with(key::SERVED_MODEL, metadata.model.line());
        self.add_engine(&mut setup, log);
        self.add_method(&mut setup, &measurements);
        let caveats = forced.into_iter().map(Text::new).collect();
        Ok(Run { date: metadata.timestamp.date(), caveats, setup, measurements, ..Run::default() })
    }

    fn add_engine(&self, setup: &mut Setup, log: Log) {
        let metadata = &self.metadata;
        // The first versions call any unknown server SGLang. A real one tells its KV budget.
        let is_guess =
            metadata.engine.is("sglang") && metadata.decode_mode.get().is_none() && metadata.kv_budget().is_none();
        setup.set(key::ENGINE, metadata.engine.line().filter(|name| !is_guess && name.as_str() != "openai_proxy"));
        setup.set(key::ENGINE_VERSION, log.engine_version);
        setup.set(key::CONTEXT_LIMIT, log.context_limit);
        setup.set(key::KV_BUDGET, metadata.kv_budget());
        setup.set(key::KV_BUDGET_SOURCE, metadata.kv_budget().and(log.kv_budget_source).map(Text::new));
        setup.extend(
            metadata.dcp_size.positive().and_then(|size| Param::option(Group::Engine, "dcp_size", &size.to_string())),
        );
    }

    fn add_method(&self, setup: &mut Setup, measurements: &[Measurement]) {
        let metadata = &self.metadata;
        let has_grid = measurements.iter().any(|measurement| measurement.phase != Phase::Prefill);
        let is_timed = has_grid && metadata.phase() == Phase::Decode;
        let prefill_mode = match metadata.prefill_mode.get() {
            _ if self.prefill.0.is_empty() => None,
            Some("integrated_decode_scout") => Some("Measured during decode warm-up"),
            Some("standalone_cold") => Some("Cold cache"),
            _ => None,
        };
        let decode_test = if is_timed { "Fixed duration" } else { "Fixed request count" };
        let unique = metadata.unique_context_percent.positive();
        setup.set(key::TOOL, Some(Text::new(NAME)));
        setup.set(key::TOOL_VERSION, metadata.version.line());
        setup.set(key::DECODE_TEST, has_grid.then(|| Text::new(decode_test)));
        setup.set(key::PREFILL_MODE, prefill_mode.map(Text::new));
        setup.set(key::DURATION, metadata.duration_per_test.to(Seconds::new).filter(|_| is_timed));
        setup.set(key::OUTPUT_TOKENS, metadata.max_tokens.tokens().filter(|tokens| has_grid && tokens.0 > 0));
        setup.set(key::TEMPERATURE, metadata.temperature.0.filter(|value| value.is_finite()));
        setup.set(key::TTFT_CACHE, (unique.is_none() && cache_was_warm(measurements)).then_some(CacheState::Warm));
        if metadata.ignore_eos.0 == Some(false) {
            setup.extend(Param::option(Group::Method, "Stops at end of text", "Yes"));
        }
        setup.extend(
            unique.and_then(|share| Param::option(Group::Method, "Unique part of each prompt", &format!("{share}%"))),
        );
    }
}

/// The tool sends each prompt once beforehand, which does nothing on a server without a prompt cache.
/// So the lightest cell of the longest context has to show a wait that is too short for its prefill.
fn cache_was_warm(sorted: &[Measurement]) -> bool {
    const LONGEST_WARM_WAIT_MS: f64 = 3000.0;
    let ttft = |measurement: &Measurement| measurement.outcome.figures()?.value(Metric::TTFT);
    let waits = sorted.iter().filter(|cell| cell.phase != Phase::Prefill && cell.context > Some(Tokens(0)));
    let waits = waits.filter_map(|cell| Some((cell.context?, ttft(cell)?)));
    let Some((context, wait)) = waits.min_by_key(|(context, _)| std::cmp::Reverse(*context)) else { return false };
    let prefills = sorted.iter().filter(|row| row.phase == Phase::Prefill);
    let prefills = prefills.filter_map(|row| Some((row.context?, row.outcome.figures()?.value(Metric::TOTAL)?)));
    match prefills.min_by_key(|(other, _)| other.0.abs_diff(context.0)) {
        Some((_, speed)) => wait < 0.5 * 1000.0 * context.0 as f64 / speed,
        None => wait < LONGEST_WARM_WAIT_MS,
    }
}
