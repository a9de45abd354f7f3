//! What the tool was asked to measure.

use serde::Deserialize;

use crate::formats::json::{Axis, Count, Flag, Number, Scalar};
use crate::model::{Phase, Tokens};

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
pub struct Metadata {
    pub mode: Scalar,
    pub version: Scalar,
    pub engine: Scalar,
    pub model: Scalar,
    pub server: Scalar,
    pub timestamp: Scalar,
    pub concurrency_levels: Axis<Count>,
    pub context_lengths: Axis<Count>,
    pub duration_per_test: Number,
    pub max_tokens: Count,
    pub max_total_tokens: Number,
    pub decode_mode: Scalar,
    pub prefill_mode: Scalar,
    pub prefill_only: Flag,
    pub mixed_only: Flag,
    pub temperature: Number,
    pub ignore_eos: Flag,
    /// 0 means that the tool was not told.
    pub dcp_size: Number,
    pub forced_token_id: Number,
    pub unique_context_percent: Number,
}

impl Metadata {
    pub fn phase(&self) -> Phase {
        if self.decode_mode.is("request-count") { Phase::EndToEnd } else { Phase::Decode }
    }

    pub fn kv_budget(&self) -> Option<Tokens> {
        self.max_total_tokens.rounded().filter(|tokens| *tokens > 0).map(Tokens)
    }

    /// These files list the default grid all the same.
    pub fn has_no_grid(&self) -> bool {
        self.prefill_only.is_set() || self.mixed_only.is_set()
    }
}
