//! What a cell cost: the GPUs' power, and the work that drafts and the prompt cache saved.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

use super::client::Client;
use super::discover::{Identity, Kind};
use super::hardware::PowerWatch;
use super::survey::Survey;
use super::trace::Trace;
use super::wire::metrics;
use crate::model::{Figures, Metric, Text, engine, key, stats};

pub struct Cost {
    pub figures: Figures,
    pub remark: Option<Text>,
}

pub struct CostWatch<'a> {
    client: &'a Client,
    identity: &'a Identity,
    version: Option<&'a Text>,
    /// The server's page of metrics.
    before: Option<String>,
    power: Option<PowerWatch>,
    /// Samples SGLang's acceptance, for which it has a gauge but no counter. Stops when dropped.
    _sampler: JoinSet<()>,
    acceptance: std::sync::mpsc::Receiver<(Instant, [Option<f64>; 2])>,
}

impl<'a> CostWatch<'a> {
    /// `seconds` is about how long the cell will last.
    pub async fn start(client: &'a Arc<Client>, identity: &'a Identity, survey: &'a Survey, seconds: f64) -> Self {
        let every = Duration::from_secs_f64((seconds / 15.0).clamp(0.1, 2.0));
        let before = counters(client, identity).await;
        let (sender, acceptance) = std::sync::mpsc::channel();
        let mut sampler = JoinSet::new();
        if before.as_ref().is_some_and(|page| metrics::mean(page, SGLANG_GAUGES[1]).is_some()) {
            let client = client.clone();
            sampler.spawn(async move {
                loop {
                    sleep(every).await;
                    let page = client.page("/metrics").await.unwrap_or_default();
                    _ = sender.send((Instant::now(), SGLANG_GAUGES.map(|name| metrics::mean(&page, name))));
                }
            });
        }
        let power = survey.wattmeter.as_ref().map(|wattmeter| wattmeter.watch(every));
        let version = survey.setup.text(key::ENGINE_VERSION);
        Self { client, identity, version, before, power, _sampler: sampler, acceptance }
    }

    /// Power is that of the `timed` part of the cell.
    pub async fn finish(self, timed: Option<Range<Instant>>, traces: &[Trace]) -> Cost {
        let timed = timed.as_ref();
        let power = self.power.zip(timed).and_then(|(watch, timed)| watch.finish(timed.start.into()..timed.end.into()));
        let mut figures = from_streams(traces).with(Metric::POWER, power.as_ref().and_then(|power| power.watts));
        let samples: Vec<_> =
            self.acceptance.try_iter().filter(|(at, _)| timed.is_some_and(|timed| timed.contains(at))).collect();
        // The gauges read 0 on a server that drafts nothing.
        let gauge = |index: usize| {
            let values: Vec<f64> = samples.iter().filter_map(|(_, gauges)| gauges[index]).collect();
            stats::median(&values).filter(|value| *value > 0.0)
        };
        if !traces.iter().all(|trace| trace.events <= 1) {
            let share =
                gauge(0).and_then(|rate| engine::sglang_acceptance(self.version.map(Text::as_str), rate, gauge(1)));
            figures.set(Metric::ACCEPTANCE, share.map(|share| share * 100.0));
            figures.set(Metric::ACCEPTANCE_LENGTH, gauge(1));
        }
        if let Some(before) = &self.before
            && let Some(after) = counters(self.client, self.identity).await
        {
            figures.extend(&from_counters(self.identity.kind, before, &after, traces));
        }
        Cost { figures, remark: power.and_then(|power| power.remark) }
    }
}

const SGLANG_GAUGES: [&str; 2] = ["sglang:spec_accept_rate", "sglang:spec_accept_length"];

async fn counters(client: &Client, identity: &Identity) -> Option<String> {
    if matches!(identity.kind, Kind::Vllm | Kind::Sglang) { client.page("/metrics").await.ok() } else { None }
}

/// From llama.cpp's timings, and from any server's count of cached tokens.
fn from_streams(traces: &[Trace]) -> Figures {
    let sums = |pair: fn(&Trace) -> Option<(u64, u64)>| {
        let pairs = traces.iter().filter_map(pair);
        pairs.fold((0.0, 0.0), |(parts, wholes), (part, whole)| (parts + part as f64, wholes + whole as f64))
    };
    let (cached, prompts) = sums(|trace| trace.cached_tokens.zip(trace.prompt_tokens));
    let (accepted, drafted) = sums(|trace| trace.drafts.map(|drafts| (drafts.accepted, drafts.proposed)));
    // Each step yields one token of the model's own.
    let tokens: f64 = traces.iter().filter_map(Trace::tokens).map(|tokens| tokens as f64).sum();
    Figures::default()
        .with(Metric::CACHE_HIT, ratio(cached * 100.0, prompts))
        .with(Metric::ACCEPTANCE, ratio(accepted * 100.0, drafted))
        .with(Metric::ACCEPTANCE_LENGTH, ratio(tokens, tokens - accepted).filter(|_| drafted > 0.0))
}

fn from_counters(kind: Kind, before: &str, after: &str, traces: &[Trace]) -> Figures {
    // A counter appears at its first step, and falls only when the server restarts.
    let rise = |name: &str| {
        let [before, after] = [before, after].map(|page| metrics::counter(page, name).unwrap_or(0.0));
        (after >= before).then_some(after - before)
    };
    let quotient = |part: &str, whole: &str| ratio(rise(part)?, rise(whole)?);
    let percent = |part: &str, whole: &str| quotient(part, whole).map(|share| share * 100.0);
    if kind == Kind::Sglang {
        // Its counters move only when a request ends, so they miss the requests that a window cuts off.
        let all_ended = traces.iter().all(|trace| trace.finished_at.is_some());
        let length = quotient("sglang:generation_tokens_total", "sglang:spec_verify_calls_total");
        return Figures::default()
            .with(Metric::CACHE_HIT, percent("sglang:cached_tokens_total", "sglang:prompt_tokens_total"))
            .with(Metric::ACCEPTANCE_LENGTH, length.filter(|_| all_ended));
    }
    let accepted = "vllm:spec_decode_num_accepted_tokens_total";
    // A KV connector is asked for what the server's own cache lacks, or for everything where that is off.
    let both = |name: &str| Some([rise(&format!("vllm:{name}"))?, rise(&format!("vllm:external_{name}"))?]);
    let cache = both("prefix_cache_hits_total").zip(both("prefix_cache_queries_total"));
    let hits =
        cache.and_then(|([own, external], [asked, asked_outside])| ratio(own + external, asked.max(asked_outside)));
    Figures::default()
        .with(Metric::CACHE_HIT, hits.map(|share| share.min(1.0) * 100.0))
        .with(Metric::ACCEPTANCE, percent(accepted, "vllm:spec_decode_num_draft_tokens_total"))
        .with(Metric::ACCEPTANCE_LENGTH, quotient(accepted, "vllm:spec_decode_num_drafts_total").map(|more| more + 1.0))
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}
