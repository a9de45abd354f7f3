//! Which cells to measure, and which cannot fit. Pure.

use anyhow::ensure;

use super::arrivals;
use super::discover::Kind;
use super::options::Options;
use crate::model::{Load, Measurement, Outcome, Phase, Run, Setup, Text, Tokens, human, key};

/// For choosing defaults only; no cell is skipped on this guess.
const ASSUMED_CONTEXT_LIMIT: u64 = 4096;
const DEFAULT_MAX_TOKENS: u64 = 2048;
/// Arrivals are measured to their end, so by default they are of the size of a chat.
const DEFAULT_RATE_MAX_TOKENS: u64 = 256;
const DEFAULT_RATE_CONTEXT: u64 = 1024;
/// Bounds the memory of one cell.
const MAX_ARRIVALS: u64 = 100_000;
const ARRIVALS_FOR_P95: u64 = 20;
const SHORTEST_DEFAULT_CONTEXT: u64 = 256;
const HIGHEST_DEFAULT_CONCURRENCY: u64 = 128;
const NOT_REACHED: &str = "the run did not get this far";

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    context: Option<u64>,
    kv_budget: Option<u64>,
}

impl Limits {
    /// A guessed budget skips no cell.
    pub fn of(setup: &Setup, is_budget_guessed: bool) -> Self {
        let [context, kv_budget] =
            [key::CONTEXT_LIMIT, key::KV_BUDGET].map(|key| setup.get(key).map(|tokens| tokens.0));
        Self { context, kv_budget: kv_budget.filter(|_| !is_budget_guessed) }
    }

    fn one_request(self) -> u64 {
        self.context.unwrap_or(ASSUMED_CONTEXT_LIMIT).min(self.kv_budget.unwrap_or(u64::MAX))
    }

    pub fn default_max_tokens(self, for_rates: bool) -> u64 {
        (self.one_request() / 4).clamp(2, if for_rates { DEFAULT_RATE_MAX_TOKENS } else { DEFAULT_MAX_TOKENS })
    }

    pub fn room_for_prompt(self, max_tokens: u64) -> Option<u64> {
        self.context.map(|limit| limit.saturating_sub(max_tokens))
    }

    /// A prompt at the very limit is aimed a little short, because a few tokens too many would be refused.
    pub fn prompt_tokens(self, context: u64, max_tokens: u64) -> u64 {
        let room = self.room_for_prompt(max_tokens).unwrap_or(u64::MAX);
        context.min((room - room / 100).saturating_sub(8))
    }

    /// The reason, if these requests cannot fit. Shared prompts count in full, as separate users' would.
    fn excess(self, context: u64, output: u64, requests: u32) -> Option<Text> {
        let each = context + output;
        let all = each.saturating_mul(requests.into());
        let sum = format!("{} prompt + {} output", human::count(context), human::count(output));
        let (needed, sum, holder, held) = match (self.context, self.kv_budget) {
            (Some(limit), _) if each > limit => (each, sum, "the model's context", limit),
            (_, Some(budget)) if all > budget => (all, format!("{requests} × ({sum})"), "the cache", budget),
            _ => return None,
        };
        let sum = if output == 0 { String::new() } else { format!(" = {sum}") };
        Some(Text::new(&format!("needs {} tokens{sum}, {holder} holds {}", human::count(needed), human::count(held))))
    }
}

pub fn check_rates(options: &Options, seconds: f64) -> anyhow::Result<()> {
    for rate in options.rates.iter().flatten() {
        let (requests, rate) = (arrivals::count(rate.get(), seconds), Load::Rate(*rate).label());
        let window = human::plain(seconds);
        ensure!(requests >= 2, "{rate} for {window} s is fewer than 2 requests; raise --duration");
        ensure!(
            requests <= MAX_ARRIVALS,
            "{rate} for {window} s is more than {} requests; lower --duration",
            human::count(MAX_ARRIVALS)
        );
    }
    Ok(())
}

/// A warning if the lowest rate will have no p95, by which capacity is usually judged.
pub fn too_few_arrivals(run: &Run) -> Option<String> {
    let rate = run.measurements.iter().filter_map(|cell| cell.load.rate()).min()?;
    let requests = arrivals::count(rate.get(), run.setup.get(key::DURATION)?.get());
    (requests < ARRIVALS_FOR_P95).then(|| {
        let (enough, rate) = ((ARRIVALS_FOR_P95 as f64 / rate.get()).ceil(), Load::Rate(rate).label());
        format!(
            "{rate} sends {requests} requests, too few for a p95; --duration {enough} would send {ARRIVALS_FOR_P95}"
        )
    })
}

/// In the order of measuring. Repeats are whole passes, so that their spread includes drift.
pub fn cells(options: &Options, kind: Kind, limits: Limits, slots: Option<u64>, max_tokens: u64) -> Vec<Measurement> {
    let contexts = match &options.contexts {
        Some(contexts) => contexts.clone(),
        None if options.skip_decode => vec![longest_context(limits, max_tokens, DEFAULT_RATE_CONTEXT)],
        None => default_contexts(kind, limits, max_tokens),
    };
    let mut concurrency = options.concurrency.clone().unwrap_or_else(|| default_concurrency(kind, slots));
    if options.concurrency.is_none() {
        let shortest = contexts.first().copied().unwrap_or(0);
        concurrency.retain(|&requests| requests == 1 || limits.excess(shortest, max_tokens, requests).is_none());
    }
    let cell = |phase, context, output, load: Load| {
        let outcome = limits.excess(context, output, load.at_once().unwrap_or(1)).map(Outcome::OverCapacity);
        let outcome = outcome.unwrap_or_else(|| Outcome::NotRun(Text::new(NOT_REACHED)));
        Measurement::new(phase, Some(Tokens(context)), load, outcome)
    };
    let mut pass = Vec::new();
    if options.asks_for(Phase::Prefill) {
        let contexts = options.prefill_contexts.as_ref().unwrap_or(&contexts).iter().filter(|context| **context > 0);
        pass.extend(contexts.map(|&context| cell(Phase::Prefill, context, 0, Load::AtOnce(1))));
    }
    let at_once: Vec<Load> = concurrency.into_iter().map(Load::AtOnce).collect();
    let rates: Vec<Load> = options.rates.iter().flatten().copied().map(Load::Rate).collect();
    for (phase, loads) in [(Phase::Decode, at_once), (Phase::EndToEnd, rates)] {
        for &context in contexts.iter().filter(|_| options.asks_for(phase)) {
            pass.extend(loads.iter().map(|&load| cell(phase, context, max_tokens, load)));
        }
    }
    let repeated = pass.iter().filter(|cell| matches!(cell.outcome, Outcome::NotRun(_)));
    let repeats: Vec<_> = (1..options.repeat.unwrap_or(1)).flat_map(|_| repeated.clone().cloned()).collect();
    [pass, repeats].concat()
}

/// One pass of the cells that any server would be asked for, which is all that is known of one that never started.
pub fn asked_cells(options: &Options) -> Vec<Measurement> {
    let mut options = Options { repeat: None, ..options.clone() };
    options.choose_phases();
    options.contexts.get_or_insert(vec![if options.skip_decode { DEFAULT_RATE_CONTEXT } else { 0 }]);
    cells(&options, Kind::Unknown, Limits::of(&Setup::default(), false), Some(1), DEFAULT_MAX_TOKENS)
}

/// An empty context, the longest power of two that fits, and up to two between.
fn default_contexts(kind: Kind, limits: Limits, max_tokens: u64) -> Vec<u64> {
    // Machines that run the others can take many minutes over a longer prompt.
    let cap = if matches!(kind, Kind::Sglang | Kind::Vllm | Kind::TensorRt) { 128 * 1024 } else { 32 * 1024 };
    let longest = longest_context(limits, max_tokens, cap);
    let between = if longest >= 16 * 1024 { vec![longest / 16, longest / 4] } else { vec![longest / 2] };
    let mut contexts = vec![0];
    contexts.extend(between.into_iter().filter(|context| *context >= SHORTEST_DEFAULT_CONTEXT));
    contexts.extend((longest >= SHORTEST_DEFAULT_CONTEXT / 2).then_some(longest));
    contexts
}

/// The longest power of two that fits beside the output.
fn longest_context(limits: Limits, max_tokens: u64, cap: u64) -> u64 {
    1 << limits.one_request().saturating_sub(max_tokens).clamp(1, cap).ilog2()
}

/// Powers of two, up to what the server runs at once.
fn default_concurrency(kind: Kind, slots: Option<u64>) -> Vec<u32> {
    let usual = match kind {
        Kind::Sglang | Kind::Vllm | Kind::TensorRt => HIGHEST_DEFAULT_CONCURRENCY,
        Kind::LlamaCpp | Kind::Ollama | Kind::LmStudio => 4,
        Kind::Unknown => 16,
    };
    let most = slots.unwrap_or(usual).min(HIGHEST_DEFAULT_CONCURRENCY) as u32;
    (0..).map(|power| 1 << power).take_while(|requests| *requests < most).chain([most]).collect()
}
