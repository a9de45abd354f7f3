//! One model on one setup.

use super::{Date, Gigabytes, Measurement, Price, Seconds, Text, Tokens};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Run {
    pub title: Option<Text>,
    /// What sets this run apart from its siblings in one file or sweep, such as `n_ubatch 512`.
    pub variant: Option<Text>,
    pub date: Option<Date>,
    pub tags: Vec<Text>,
    /// Markdown.
    pub notes: Option<Text>,
    /// Sentences that a reader needs before believing any figure. They travel with every export.
    pub caveats: Vec<Text>,
    /// The files that the run was read from, relative to the results folder.
    pub sources: Vec<Text>,
    pub model: Model,
    pub hardware: Hardware,
    pub engine: Engine,
    pub method: Method,
    /// Several with the same phase, context and load are repeats.
    pub measurements: Vec<Measurement>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Model {
    pub id: Option<Text>,
    /// The name that the server answered to.
    pub served_name: Option<Text>,
    pub revision: Option<Text>,
    pub quantization: Option<Text>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hardware {
    /// `Discrete GPU`, `CPU`, ...
    pub kind: Option<Text>,
    pub gpu: Option<Text>,
    /// GPUs that the server used. Per-GPU figures divide by it.
    pub gpu_count: Option<u32>,
    /// GPUs in the machine, used or not. Shown when `gpu_count` is unknown; never divided by.
    pub gpus_present: Option<u32>,
    /// Of one GPU.
    pub vram: Option<Gigabytes>,
    pub cpu: Option<Text>,
    pub ram: Option<Gigabytes>,
    pub os: Option<Text>,
    /// Of the whole machine.
    pub price_per_hour: Option<Price>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Engine {
    pub name: Option<Text>,
    pub version: Option<Text>,
    pub backend: Option<Text>,
    pub repository: Option<Text>,
    pub build: Option<Text>,
    pub commit: Option<Text>,
    pub launch_command: Option<Text>,
    pub context_limit: Option<Tokens>,
    pub kv_budget: Option<Tokens>,
    pub kv_budget_source: Option<Text>,
    /// Engine options that the result file records, such as `n_ubatch`.
    pub options: Vec<Detail>,
}

/// How the figures were taken.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Method {
    pub tool: Option<Text>,
    pub tool_version: Option<Text>,
    /// `Fixed duration`, `Fixed request count`, ...
    pub decode_test: Option<Text>,
    /// `Cold cache`, `Measured during decode warm-up`, ...
    pub prefill_mode: Option<Text>,
    pub duration: Option<Seconds>,
    pub max_output: Option<Tokens>,
    pub temperature: Option<f64>,
    /// The prompt cache when the TTFT of a decode or end-to-end cell was taken.
    pub ttft_cache: Option<CacheState>,
    /// Other options of the test, such as its data set.
    pub options: Vec<Detail>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CacheState {
    Warm,
    Cold,
}

/// A named fact that has no field of its own.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Detail {
    pub name: Text,
    pub value: Text,
}

impl Detail {
    /// `None` when either part is blank.
    pub fn new(name: &str, value: &str) -> Option<Self> {
        Some(Self { name: Text::line(name)?, value: Text::value_of(name, value)? })
    }
}
