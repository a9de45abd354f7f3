//! What the user asked for. `None` leaves the choice to the runner, or to the run being resumed.

use serde_json::{Map, Value};

use crate::model::{Phase, Seconds, Tokens};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub model: Option<String>,
    /// Each list is ascending and has no repeats.
    pub contexts: Option<Vec<u64>>,
    pub concurrency: Option<Vec<u32>>,
    pub prefill_contexts: Option<Vec<u64>>,
    pub duration: Option<Seconds>,
    pub max_tokens: Option<Tokens>,
    pub temperature: Option<f64>,
    pub kv_budget: Option<Tokens>,
    pub repeat: Option<u32>,
    pub extra_body: Option<Map<String, Value>>,
    pub distinct_prompts: bool,
    pub launch_command: Option<String>,
    pub skip_prefill: bool,
    pub prefill_only: bool,
}

impl Options {
    pub fn asks_for(&self, phase: Phase) -> bool {
        if phase == Phase::Prefill { !self.skip_prefill } else { !self.prefill_only }
    }
}
