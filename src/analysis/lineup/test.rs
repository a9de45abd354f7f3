//! What was asked of a setup.

use crate::analysis::Position;
use crate::model::{Load, Phase, Setup, Tokens, Value, key};

/// Shorter contexts than this differ little in speed.
pub(super) const SHORT: Tokens = Tokens(512);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Test {
    pub at: Position,
    /// For prefill, the part of the context that was in the cache already.
    pub depth: Option<Tokens>,
    /// Whether its figure is the speed of one request among others, whose total is not known.
    pub is_per_request: bool,
}

impl Test {
    pub fn of(at: Position, setup: &Setup) -> Self {
        let timed = || {
            let written = setup.value(key::TIMED_PROMPT)?.text().rsplit(' ').next()?;
            Value::parse_length(crate::model::Text::new(written)).number()
        };
        let depth = || at.context?.0.checked_sub(timed()? as u64).filter(|depth| *depth > 0).map(Tokens);
        Self { at, depth: (at.phase == Phase::Prefill).then(depth).flatten(), is_per_request: false }
    }

    /// The length under which it goes with tests of other phases: 2K on top of 32K goes with decode at 32K.
    pub fn length(self) -> Option<Tokens> {
        self.depth.or(self.at.context)
    }

    pub fn is_prefill(self) -> bool {
        self.at.phase == Phase::Prefill
    }

    pub fn is_for_one(self) -> bool {
        self.at.load == Load::AtOnce(1)
    }

    /// How far its length is from another, as a ratio in thousandths.
    pub(super) fn distance(self, other: Option<Tokens>) -> u64 {
        let [own, other] = [self.length(), other].map(|length| length.unwrap_or(SHORT).max(SHORT).0);
        own.max(other).saturating_mul(1000) / own.min(other)
    }
}
