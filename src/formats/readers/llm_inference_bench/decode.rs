//! The cells of the matrix, and those that the tool planned but did not write. Its times are in seconds.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::machine::{Log, Machine, Usage};
use super::metadata::Metadata;
use crate::formats::json::{Count, Flag, Number, Scalar, or_empty};
use crate::formats::limits::check_grid;
use crate::formats::summary::Summary;
use crate::formats::verdict::{judge, needs_more_cache, no_speed};
use crate::model::engine::sglang_acceptance;
use crate::model::{
    Counts, Figures, Load, Measurement, Metric, Outcome, Phase, Positive, Seconds, Statistic, Text, Tokens, human,
};

/// Markers that stand in `aggregate_tps`.
const OVER_CAPACITY: f64 = -1.0;
const SKIPPED: f64 = -2.0;
const LOOPED: f64 = -3.0;

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a cell")]
pub struct Cell {
    concurrency: Count,
    context_tokens: Count,
    aggregate_tps: Number,
    aggregate_source: Scalar,
    per_request_avg_tps: Number,
    /// This and the next four are of a fork that repeats each cell and keeps only the means.
    aggregate_tps_mean: Number,
    aggregate_tps_stdev: Number,
    per_request_avg_tps_mean: Number,
    ttft_avg_mean: Number,
    iterations_run: Count,
    output_tps_per_user_avg: Number,
    output_tps_per_user_p50: Number,
    output_tps_per_user_p90: Number,
    output_tps_per_user_p99: Number,
    ttft_avg: Number,
    ttft_p50: Number,
    ttft_p90: Number,
    ttft_p99: Number,
    inter_token_latency_avg: Number,
    inter_token_latency_p50: Number,
    inter_token_latency_p90: Number,
    inter_token_latency_p99: Number,
    request_latency_avg: Number,
    request_latency_p50: Number,
    request_latency_p90: Number,
    request_latency_p99: Number,
    /// Its percentiles are over each request's mean gap, so they show no stall and are not read.
    chunk_inter_token_latency_avg: Number,
    server_spec_accept_rate: Number,
    server_spec_accept_length: Number,
    server_spec_drafts: Number,
    #[serde(deserialize_with = "or_empty")]
    hardware_summary: Usage,
    input_seq_len_avg: Number,
    measurement_seconds: Number,
    client_output_tokens: Number,
    total_tokens: Number,
    completed_request_count: Number,
    num_errors: Number,
    avg_running_reqs: Number,
    queue_fraction: Number,
    capacity_limited: Flag,
    underfilled: Flag,
    warmup_timed_out: Flag,
    loop_detected: Flag,
    failure_reason: Scalar,
}

pub fn measurements(
    results: &[Cell],
    bursts: &[Cell],
    metadata: &Metadata,
    machine: &Machine,
    log: &Log,
) -> Result<Vec<Measurement>, String> {
    let sustained = results.iter().map(|cell| cell.measurement(metadata.phase(), metadata, machine, log));
    let mut found = sustained.collect::<Result<Vec<_>, _>>()?;
    if !metadata.has_no_grid() {
        found.extend(absent(&found, metadata, log)?);
    }
    for cell in bursts {
        found.push(cell.measurement(Phase::EndToEnd, metadata, machine, log)?);
    }
    Ok(found)
}

fn absent(found: &[Measurement], metadata: &Metadata, log: &Log) -> Result<Vec<Measurement>, String> {
    let contexts: BTreeSet<Tokens> = metadata.context_lengths.iter().filter_map(|count| count.tokens()).collect();
    let loads: BTreeSet<u32> = metadata.concurrency_levels.iter().filter_map(|count| count.nonzero()).collect();
    check_grid(contexts.len(), loads.len(), contexts.len() * loads.len()).map_err(|what| format!("its grid {what}"))?;
    let present: BTreeSet<_> = found.iter().map(|cell| (cell.context, cell.load)).collect();
    let grid = contexts.iter().flat_map(|context| loads.iter().map(|requests| (*context, *requests)));
    let missing = grid.filter(|(context, requests)| !present.contains(&(Some(*context), Load::AtOnce(*requests))));
    Ok(missing
        .map(|(context, requests)| {
            let outcome = match (shortfall(metadata, context, requests), log.request_limit) {
                (Some(reason), _) => Outcome::OverCapacity(reason),
                (None, Some(limit)) if u64::from(requests) > limit => {
                    Outcome::NotRun(Text::new(&format!("the server runs at most {} at once", human::count(limit))))
                }
                _ => Outcome::NotRun(Text::new("planned, but not in the file: skipped, or the test was interrupted")),
            };
            Measurement::new(metadata.phase(), Some(context), Load::AtOnce(requests), outcome)
        })
        .collect())
}

/// The tool's own rule for skipping a cell.
fn shortfall(metadata: &Metadata, context: Tokens, requests: u32) -> Option<Text> {
    let each = context.0.saturating_add(metadata.max_tokens.0.unwrap_or(0));
    needs_more_cache(Tokens(each.saturating_mul(requests.into())), metadata.kv_budget()?)
}

impl Cell {
    fn measurement(
        &self,
        phase: Phase,
        metadata: &Metadata,
        machine: &Machine,
        log: &Log,
    ) -> Result<Measurement, String> {
        let (Some(context), Some(requests)) = (self.context_tokens.tokens(), self.concurrency.nonzero()) else {
            return Err("one of its cells lacks `context_tokens` or `concurrency`. Complete or remove that cell".into());
        };
        let outcome = match self.total().0 {
            rate if self.loop_detected.is_set() || rate == Some(LOOPED) => {
                Outcome::Looped(Text::new("the model kept repeating the same text"))
            }
            Some(OVER_CAPACITY) => Outcome::OverCapacity(
                shortfall(metadata, context, requests).unwrap_or_else(|| Text::new("it would not fit the KV cache")),
            ),
            Some(SKIPPED) => Outcome::NotRun(Text::new("skipped during the test")),
            _ if self.iterations_run.0 == Some(0) => Outcome::NotRun(Text::new("skipped in every repetition")),
            None if self.failure_reason.get().is_none() && self.errors().is_none() => no_speed(),
            _ => self
                .failure()
                .map_or_else(|| self.judged(self.figures(metadata, machine, log), requests), Outcome::Failed),
        };
        let remarks = outcome.figures().map(|figures| self.remarks(&outcome, figures, machine)).unwrap_or_default();
        Ok(Measurement { remarks, ..Measurement::new(phase, Some(context), Load::AtOnce(requests), outcome) })
    }

    pub fn has_total(&self) -> bool {
        self.aggregate_tps.0.is_some()
    }

    fn total(&self) -> Number {
        self.aggregate_tps.or(self.aggregate_tps_mean)
    }

    fn errors(&self) -> Option<u64> {
        self.num_errors.rounded().filter(|errors| *errors > 0)
    }

    fn failure(&self) -> Option<Text> {
        if let Some(reason) = self.failure_reason.get() {
            return Some(Text::message(reason));
        }
        self.total().positive().is_none().then(|| match (self.errors(), self.total_tokens.positive()) {
            (Some(errors), _) => Text::new(&format!("{} failed", human::counted(errors as usize, "request"))),
            (None, Some(_)) => Text::new("the model ran, but the tool recorded no rate"),
            (None, None) => Text::new("no output was recorded"),
        })
    }

    fn judged(&self, figures: Figures, requests: u32) -> Outcome {
        let is_queued = self.capacity_limited.0.unwrap_or(self.queue_fraction.positive().is_some());
        match judge(figures) {
            Outcome::Valid(figures) if is_queued => Outcome::Queued(figures, self.why_queued(requests)),
            // The count of completed requests does not say how many were sent.
            Outcome::Partial(figures, _) => {
                let errors = human::counted(self.errors().unwrap_or(0) as usize, "request");
                Outcome::Partial(figures, Text::new(&format!("{errors} failed")))
            }
            outcome => outcome,
        }
    }

    fn why_queued(&self, requests: u32) -> Text {
        match self.avg_running_reqs.positive().filter(|running| *running < f64::from(requests)) {
            Some(running) => Text::new(&format!(
                "on average the server ran {} of {} at once",
                human::tenths(running),
                human::counted(requests as usize, "request")
            )),
            None if self.warmup_timed_out.is_set() => Text::new("the load was not steady when the warm-up timed out"),
            None => Text::new("requests waited in the server's queue"),
        }
    }

    /// Before version 0.4 a cell has no per-request distributions.
    fn is_early(&self) -> bool {
        self.output_tps_per_user_p50.0.is_none() && self.measurement_seconds.0.is_none()
    }

    fn figures(&self, metadata: &Metadata, machine: &Machine, log: &Log) -> Figures {
        let counts = Counts {
            avg_active: self.avg_running_reqs.to(Positive::new),
            completed: self.completed_request_count.rounded(),
            failed: self.num_errors.rounded(),
            prompt_tokens: self.input_seq_len_avg.rounded().filter(|tokens| *tokens > 0).map(Tokens),
            output_tokens: self.client_output_tokens.or(self.total_tokens).rounded().filter(|n| *n > 0).map(Tokens),
            measured: self.measurement_seconds.to(Seconds::new),
        };
        let share_of_total = self.per_request_avg_tps.or(self.per_request_avg_tps_mean).0.filter(|_| self.is_early());
        let mut figures = Figures::new(counts)
            .with(Metric::TOTAL, self.total().0)
            .with(Metric::PER_REQUEST.at(Statistic::Mean), share_of_total)
            .with(
                Metric::STALL.at(Statistic::Mean),
                self.chunk_inter_token_latency_avg.0.map(|seconds| seconds * 1000.0),
            )
            .with(Metric::POWER, machine.watts(&self.hardware_summary));
        figures.set_spread(Metric::TOTAL, self.aggregate_tps_stdev.0, self.iterations_run.0);
        self.add_speculation(&mut figures, metadata, log);

        let mut add = |metric, scale, [mean, median, p90, p99]: [Number; 4]| {
            Summary { mean, median: Number(median.positive()), p90, p99, ..Summary::default() }.add_to(
                &mut figures,
                metric,
                scale,
            );
        };
        add(
            Metric::PER_REQUEST,
            1.0,
            [
                self.output_tps_per_user_avg,
                self.output_tps_per_user_p50,
                self.output_tps_per_user_p90,
                self.output_tps_per_user_p99,
            ],
        );
        add(Metric::TTFT, 1000.0, [self.ttft_avg.or(self.ttft_avg_mean), self.ttft_p50, self.ttft_p90, self.ttft_p99]);
        add(
            Metric::TBT,
            1000.0,
            [
                self.inter_token_latency_avg,
                self.inter_token_latency_p50,
                self.inter_token_latency_p90,
                self.inter_token_latency_p99,
            ],
        );
        add(
            Metric::LATENCY,
            1000.0,
            [self.request_latency_avg, self.request_latency_p50, self.request_latency_p90, self.request_latency_p99],
        );
        figures
    }

    /// Whether the tool counted drafts over the whole cell, as later versions do.
    fn counted_drafts(&self) -> bool {
        self.server_spec_drafts.positive().is_some()
    }

    /// Both figures are 0 without speculative decoding. For vLLM, early versions write a running count of tokens as the
    /// rate, and until they count drafts, they leave the model's own token out of the length.
    fn add_speculation(&self, figures: &mut Figures, metadata: &Metadata, log: &Log) {
        let is_vllm = metadata.engine.is("vllm");
        let mut share = self.server_spec_accept_rate.positive().filter(|_| !(is_vllm && self.is_early()));
        if metadata.engine.is("sglang") {
            let length = self.server_spec_accept_length.positive();
            share = share.and_then(|rate| sglang_acceptance(log.engine_version.as_deref(), rate, length));
        }
        figures.set(Metric::ACCEPTANCE, share.map(|share| share * 100.0));
        if !is_vllm || self.counted_drafts() {
            figures.set(Metric::ACCEPTANCE_LENGTH, self.server_spec_accept_length.0);
        }
    }

    fn remarks(&self, outcome: &Outcome, figures: &Figures, machine: &Machine) -> Vec<Text> {
        let remarks = [
            (self.is_early(), "Per-request speed is the total divided by the requests."),
            (self.is_early() && figures.counts.output_tokens.is_some(), "Output tokens include warm-up."),
            (
                figures.get(Metric::ACCEPTANCE).is_some() && !self.counted_drafts(),
                "Acceptance is the last reading of the server's metrics in the cell, not a mean.",
            ),
            (
                self.underfilled.is_set() && matches!(outcome, Outcome::Valid(_)),
                "On average the server ran slightly fewer requests at once than asked.",
            ),
            (
                self.aggregate_source.is("openai_stream_chunks_fallback"),
                "The total counts stream chunks, so it is too low if a chunk held several tokens.",
            ),
            (self.aggregate_source.is("prometheus_fallback"), "The total comes from the server's own metrics."),
        ];
        let remarks = remarks.into_iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark);
        remarks.chain(machine.remark_on_power(&self.hardware_summary)).map(Text::new).collect()
    }
}
