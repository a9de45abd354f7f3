//! The one figure that a search makes as good as it can.

use std::collections::BTreeSet;

use anyhow::bail;

use crate::analysis::Position;
use crate::model::{Load, Measurement, Metric, Phase, Tokens, human};

/// What is left open must be clear from the cells that are measured.
#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub metric: Metric,
    pub(super) phase: Option<Phase>,
    pub(super) context: Option<Tokens>,
    pub(super) load: Option<Load>,
}

impl Goal {
    pub(super) fn is_of_rate(&self) -> bool {
        self.load.is_some_and(|load| load.rate().is_some())
    }

    /// Without a phase, output speed is meant wherever it is measured.
    pub(super) fn cell_among<'a>(&self, cells: impl Iterator<Item = &'a Measurement>) -> anyhow::Result<Position> {
        let all: BTreeSet<Position> = cells.map(Position::of).collect();
        let fits = |at: &Position| {
            self.phase.is_none_or(|phase| phase == at.phase)
                && self.context.is_none_or(|context| Some(context) == at.context)
                && self.load.is_none_or(|load| load == at.load)
        };
        let mut fitting: Vec<Position> = all.iter().copied().filter(fits).collect();
        if fitting.iter().any(|at| at.phase != Phase::Prefill) {
            fitting.retain(|at| at.phase != Phase::Prefill);
        }
        let (what, listed) = match &fitting[..] {
            [only] => return Ok(*only),
            [] => ("names no cell that is measured", all.into_iter().collect()),
            _ => ("fits several cells", fitting),
        };
        let listed: String = listed.iter().take(12).map(|at| format!("\n  {}", as_typed(at))).collect();
        bail!("`goal` {what}. Give it one of these:{listed}")
    }
}

fn as_typed(at: &Position) -> String {
    let context = at.context.map(|tokens| format!(", context = {}", tokens.0));
    let load = match at.load {
        Load::AtOnce(requests) => format!(", concurrency = {requests}"),
        Load::Rate(rate) => format!(", rate = {}", human::plain(rate.get())),
        Load::Unstated => String::new(),
    };
    format!("phase = \"{}\"{}{load}", at.phase.key(), context.unwrap_or_default())
}
