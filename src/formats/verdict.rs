//! The status that figures earn, whatever tool took them.

use crate::model::{Figures, Metric, Outcome, Text, Tokens, human};

/// No server makes this many tokens a second, and no test waits this many milliseconds.
const BEYOND_BELIEF: f64 = 1e9;

/// Valid, unless requests failed, nothing was measured, or a figure cannot be true.
pub fn judge(figures: Figures) -> Outcome {
    let failed = figures.counts.failed.unwrap_or(0);
    let names = ["total speed", "per-request speed", "TTFT", "time between tokens"].into_iter().zip(Metric::BASIC);
    let names = names.chain([("combined speed", Metric::COMBINED)]);
    let mut stated = names.filter_map(|(name, metric)| Some((name, figures.value(metric)?, metric.unit()))).peekable();
    if stated.peek().is_none() {
        return Outcome::Failed(match failed {
            0 => Text::new("the file holds no speed or latency for it"),
            _ => failures(failed, None),
        });
    }
    if let Some((name, value, unit)) = stated.find(|(_, value, _)| *value >= BEYOND_BELIEF) {
        return Outcome::Implausible(Text::new(&format!("the file gives a {name} of {value:.3e} {unit}")));
    }
    if failed > 0 {
        let reason = failures(failed, figures.counts.completed);
        return Outcome::Partial(figures, reason);
    }
    Outcome::Valid(figures)
}

/// As [`judge`], for a tool that writes a total speed for every test that it finishes.
pub fn judge_finished(figures: Figures) -> Outcome {
    if figures.get(Metric::TOTAL).is_some() { judge(figures) } else { no_speed() }
}

/// For a cell whose speed is not where the reader looks. That says nothing against the server.
pub fn no_speed() -> Outcome {
    Outcome::NotRun(Text::new("the file holds no speed for it that speedmatrix can read"))
}

/// `3 of 64 requests failed`
fn failures(failed: u64, completed: Option<u64>) -> Text {
    Text::new(&match completed.filter(|completed| *completed > 0) {
        Some(completed) => {
            format!("{} of {} requests failed", human::count(failed), human::count(failed.saturating_add(completed)))
        }
        None => format!("{} failed", human::counted(failed as usize, "request")),
    })
}

/// The reason for Over capacity, if the cache is too small.
pub fn needs_more_cache(needed: Tokens, held: Tokens) -> Option<Text> {
    (needed > held).then(|| {
        Text::new(&format!("needs {} tokens, the cache holds {}", human::count(needed.0), human::count(held.0)))
    })
}
