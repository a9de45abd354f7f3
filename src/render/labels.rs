//! Names for contexts and cells.

use std::collections::BTreeMap;

use crate::analysis::lineup::Test;
use crate::analysis::{Cell, Position};
use crate::model::{Load, Metric, Phase, Tokens, human};

/// Short names for the contexts of one page. Where two would read alike, they are written in full.
#[derive(Debug, Clone, Default)]
pub struct Labels(BTreeMap<Tokens, String>);

impl Labels {
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> Self {
        Self::of_contexts(cells.into_iter().filter_map(|cell| cell.at.context))
    }

    pub fn of_contexts(contexts: impl IntoIterator<Item = Tokens>) -> Self {
        let mut contexts: Vec<Tokens> = contexts.into_iter().collect();
        contexts.sort_unstable();
        contexts.dedup();
        let short: Vec<(Tokens, String)> =
            contexts.into_iter().map(|tokens| (tokens, human::context(tokens))).collect();
        let labels = short.chunk_by(|a, b| a.1 == b.1).flat_map(|alike| {
            alike.iter().map(|(tokens, label)| {
                let keeps_it = alike.len() == 1 || tokens.0.is_multiple_of(1024);
                (*tokens, if keeps_it { label.clone() } else { human::count(tokens.0) })
            })
        });
        Self(labels.collect())
    }

    pub fn context(&self, context: Option<Tokens>) -> &str {
        context.and_then(|tokens| self.0.get(&tokens)).map_or("Unknown", String::as_str)
    }

    /// `8K context`
    pub fn context_phrase(&self, context: Option<Tokens>) -> String {
        [if context.is_some() { self.context(context) } else { "unknown" }, " context"].concat()
    }

    /// `16 requests at 8K context`, or `prefill at 8K context`.
    pub fn cell(&self, at: Position) -> String {
        let context = self.context_phrase(at.context);
        match (at.phase, at.load) {
            (Phase::Prefill, Load::AtOnce(1)) => ["prefill at ", &context].concat(),
            (Phase::Prefill, load) => format!("prefill of {} at {context}", load.phrase()),
            (Phase::Decode, load) => [&load.phrase(), " at ", &context].concat(),
            (Phase::EndToEnd, load) => [&load.phrase(), " at ", &context, ", end to end"].concat(),
        }
    }

    /// `8K × 16`, under a heading that names the phase. Prefill of one request is only its context.
    pub fn place(&self, at: Position) -> String {
        match (at.phase, at.load) {
            (Phase::Prefill, Load::AtOnce(1)) => self.context(at.context).into(),
            (_, load) => format!("{} × {}", self.context(at.context), load.label()),
        }
    }

    /// As [`Self::place`], or `per request at 8K` for a figure that is no total.
    pub fn place_of(&self, at: Position, metric: Metric) -> String {
        match at.load {
            _ if metric == Metric::TOTAL => self.place(at),
            Load::Unstated => format!("per request at {}", self.context_phrase(at.context)),
            _ => format!("per request at {}", self.place(at)),
        }
    }

    /// `8K × 8, 32; 16K × 4; prefill 64K`, from positions in table order.
    pub fn cells(&self, positions: &[Position], name_phase: bool) -> String {
        const MOST_ROWS: usize = 8;
        let rows: Vec<&[Position]> = positions.chunk_by(|a, b| (a.phase, a.context) == (b.phase, b.context)).collect();
        let describe = |row: &&[Position]| {
            let (context, loads) = (self.context(row[0].context), row.iter().map(|at| at.load.label()));
            match row[0].phase {
                Phase::Prefill if row.iter().all(|at| at.load == Load::AtOnce(1)) => format!("prefill {context}"),
                Phase::Prefill => format!("prefill {context} × {}", loads.collect::<Vec<_>>().join(", ")),
                Phase::EndToEnd if name_phase => {
                    format!("end to end {context} × {}", loads.collect::<Vec<_>>().join(", "))
                }
                _ => format!("{context} × {}", loads.collect::<Vec<_>>().join(", ")),
            }
        };
        let mut named: Vec<String> = rows.iter().take(MOST_ROWS).map(describe).collect();
        let more: usize = rows.iter().skip(MOST_ROWS).map(|row| row.len()).sum();
        named.extend((more > 0).then(|| format!("and {more} more")));
        named.join("; ")
    }
}

/// A prefill test's prompt: `512 tokens`, or `2K on top of 32K`.
pub fn prompt(test: Test) -> String {
    match (test.at.context, test.depth) {
        (Some(all), Some(depth)) => {
            format!("{} on top of {}", human::context(Tokens(all.0.saturating_sub(depth.0))), human::context(depth))
        }
        (Some(Tokens(1)), None) => "1 token".into(),
        (Some(all), None) => human::context(all) + " tokens",
        (None, _) => "unknown length".into(),
    }
}

pub use human::capitalized;

pub fn sentence(text: &str) -> String {
    capitalized(text) + if text.ends_with(['.', '!', '?', '…']) { "" } else { "." }
}
