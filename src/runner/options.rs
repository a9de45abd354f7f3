//! What the user asked for. `None` leaves the choice to the runner, or to the run being resumed.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::client::Endpoint;
use super::prompt_file::PromptFile;
use crate::model::{Phase, RequestRate, Seconds, Setup, Tokens};

#[derive(Clone, Default)]
pub struct Options {
    pub model: Option<String>,
    pub endpoint: Option<Endpoint>,
    /// Each list is ascending and has no repeats.
    pub contexts: Option<Vec<u64>>,
    pub concurrency: Option<Vec<u32>>,
    pub rates: Option<Vec<RequestRate>>,
    pub prefill_contexts: Option<Vec<u64>>,
    pub duration: Option<Seconds>,
    pub max_tokens: Option<Tokens>,
    pub temperature: Option<f64>,
    pub kv_budget: Option<Tokens>,
    pub repeat: Option<u32>,
    pub extra_body: Option<Map<String, Value>>,
    pub prompts: Option<Arc<PromptFile>>,
    pub distinct_prompts: bool,
    pub launch_command: Option<String>,
    /// Stronger than anything that the server or the machine says.
    pub params: Setup,
    /// The GPUs that the server uses, numbered as their vendor's tool does.
    pub gpus: Option<Vec<usize>>,
    pub skip_prefill: bool,
    pub prefill_only: bool,
    /// No flag sets this: it follows from `--rates` alone, or from the run being resumed.
    pub skip_decode: bool,
}

impl Options {
    /// Leaves out the phases that the options of a new run do not call for.
    pub fn choose_phases(&mut self) {
        self.skip_decode = self.rates.is_some() && self.concurrency.is_none();
        self.skip_prefill |= (self.skip_decode || self.prompts.is_some()) && self.prefill_contexts.is_none();
    }

    /// Whether the cells are the same whatever the server says of itself.
    pub fn names_its_cells(&self) -> bool {
        self.contexts.is_some() && (self.concurrency.is_some() || self.rates.is_some() || self.prefill_only)
    }

    pub fn asks_for(&self, phase: Phase) -> bool {
        match phase {
            Phase::Prefill => !self.skip_prefill,
            Phase::Decode => !self.prefill_only && !self.skip_decode,
            Phase::EndToEnd => !self.prefill_only,
        }
    }
}
