//! Prefill rows. They have no status, and a request that the server rejected is timed as if answered.

use serde::Deserialize;

use super::machine::{Machine, Usage};
use crate::formats::json::{Count, Number, Scalar, or_empty};
use crate::formats::verdict::{judge, no_speed};
use crate::model::{Counts, Figures, Load, Measurement, Metric, Outcome, Phase, Text, Tokens, human};

const IMPOSSIBLE_TOK_S: f64 = 1e6;
/// Prefill does not get this much faster with a longer prompt.
const IMPOSSIBLE_LEAP: f64 = 20.0;

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a prefill row")]
pub struct Row {
    tok_per_sec: Number,
    ttft_seconds: Number,
    prompt_tokens: Number,
    samples: Number,
    #[serde(deserialize_with = "or_empty")]
    server_validation: Validation,
    #[serde(deserialize_with = "or_empty")]
    hardware_summary: Usage,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Validation {
    cached_tokens: Number,
    request_prompt_tokens: Number,
    token_source: Scalar,
}

impl Validation {
    /// The tool knows this only from a server that counts the tokens it computed, and writes 0 otherwise.
    fn percent_cached(&self) -> Option<f64> {
        let cached = self.cached_tokens.0.filter(|_| self.token_source.is("kv_computed"))?;
        Some(100.0 * cached / self.request_prompt_tokens.positive()?)
    }
}

pub fn measurements(rows: &[(Count, Row)], machine: &Machine) -> Vec<Measurement> {
    let mut rows: Vec<_> = rows.iter().map(|(context, row)| (context.tokens(), row)).collect();
    rows.sort_by_key(|(context, _)| *context);
    let mut shorter = Vec::new();
    let mut measurements = Vec::with_capacity(rows.len());
    for (context, row) in rows {
        let outcome = row.outcome(&shorter, machine);
        let speed = outcome.figures().and_then(|figures| figures.value(Metric::TOTAL));
        shorter.extend(speed);
        let remarks = [row.remark(), machine.remark_on_power(&row.hardware_summary).map(Text::new)];
        let remarks = remarks.into_iter().flatten().filter(|_| speed.is_some()).collect();
        measurements
            .push(Measurement { remarks, ..Measurement::new(Phase::Prefill, context, Load::AtOnce(1), outcome) });
    }
    measurements
}

impl Row {
    fn outcome(&self, shorter: &[f64], machine: &Machine) -> Outcome {
        if self.tok_per_sec.0.is_none() {
            return no_speed();
        }
        let Some(speed) = self.tok_per_sec.positive() else {
            return Outcome::NotRun(Text::new("skipped, or no sample was usable"));
        };
        let claim = || format!("the file gives {} tok/s", human::count(speed as u64));
        // One slow row may be a cold start, so it takes two to doubt the next.
        let best = shorter.iter().copied().reduce(f64::max).filter(|_| shorter.len() >= 2);
        if speed >= IMPOSSIBLE_TOK_S {
            return Outcome::Implausible(Text::new(&format!("{}, which no single request reaches", claim())));
        }
        if let Some(best) = best.filter(|best| speed > IMPOSSIBLE_LEAP * best) {
            let best = human::count(best as u64);
            return Outcome::Implausible(Text::new(&format!("{}, and at most {best} for shorter prompts", claim())));
        }
        let counts = Counts {
            completed: self.samples.rounded().filter(|samples| *samples > 0),
            prompt_tokens: self.prompt_tokens.rounded().filter(|tokens| *tokens > 0).map(Tokens),
            ..Counts::default()
        };
        let mut figures = Figures::new(counts)
            .with(Metric::TOTAL, Some(speed))
            .with(Metric::TTFT, self.ttft_seconds.0.map(|seconds| seconds * 1000.0))
            .with(Metric::POWER, machine.watts(&self.hardware_summary))
            .with(Metric::CACHE_HIT, self.server_validation.percent_cached());
        figures.set_spread(Metric::TOTAL, None, counts.completed);
        judge(figures)
    }

    fn remark(&self) -> Option<Text> {
        if self.samples.0.is_none() && self.prompt_tokens.0.is_none() {
            return Some(Text::new("The tool took the wait for an empty prompt off the time."));
        }
        let cached = self.server_validation.cached_tokens.positive()?;
        (cached > 0.05 * self.prompt_tokens.positive()?).then(|| {
            let cached = human::count(cached as u64);
            Text::new(&format!(
                "The server had {cached} of the tokens in its cache, so this is too fast for a cold prompt."
            ))
        })
    }
}
