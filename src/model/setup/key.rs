//! The parameters that mean the same for every tool. Any other needs no code.

use std::marker::PhantomData;

use super::value::Value;
use crate::model::text::Text;
use crate::model::units::{Gigabytes, Price, Seconds, Tokens};

/// What a key says about a run, in the order in which labels take keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// What was measured: the weights and the machine.
    Subject,
    Setting,
    /// A history follows a setup across its versions.
    Version,
    /// How the figures were taken. A difference is a caution.
    Test,
    /// Tells setups apart where nothing else does.
    Source,
    /// Never tells setups apart.
    Description,
}

/// Where a page lists a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Group {
    Hardware,
    Engine,
    Model,
    /// How the figures were taken. Runs that differ here are not like for like.
    Method,
    /// A flag or variable of the launch command.
    Launch,
    /// From `pattern`, `[params]` or `--param`.
    Custom,
}

impl Group {
    pub fn label(self) -> &'static str {
        ["Hardware", "Engine", "Model", "Method", "Launch", "Parameters"][self as usize]
    }
}

/// What a known parameter holds, which decides how it is read and shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Line,
    /// Text that keeps its lines.
    Block,
    /// A whole number above 0.
    Count,
    Tokens,
    Gigabytes,
    Billions,
    Price,
    Seconds,
    Number,
    Cache,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CacheState {
    Warm,
    Cold,
}

/// A row of the table below.
#[derive(Debug, PartialEq, Eq)]
pub struct Known {
    pub key: &'static str,
    pub label: &'static str,
    pub role: Role,
    pub group: Group,
    pub kind: Kind,
    /// Its table and field, in our result format and in settings.
    pub path: (&'static str, &'static str),
    pub(super) place: usize,
}

/// A known parameter, with the type of its value.
pub struct Key<T>(pub &'static Known, PhantomData<T>);

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

macro_rules! keys {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $key:literal, $label:literal, $role:ident, $group:ident, $kind:ident, $path:expr;)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Place { $($name),+ }

        $($(#[$doc])* pub const $name: Key<$type> = Key(
            &Known {
                key: $key, label: $label, role: Role::$role, group: Group::$group, kind: Kind::$kind, path: $path,
                place: Place::$name as usize,
            },
            PhantomData,
        );)+

        /// In the order in which a page lists them.
        pub static ALL: &[&Known] = &[$($name.0),+];
    };
}

keys! {
    /// The GPUs in use without their number, or else the CPU.
    MACHINE: Text = "machine", "Machine", Subject, Hardware, Line, ("hardware", "machine");
    /// `Discrete GPU`, `CPU`, ...
    HARDWARE_TYPE: Text = "hardware_type", "Type", Description, Hardware, Line, ("hardware", "type");
    GPU: Text = "gpu", "GPU", Subject, Hardware, Line, ("hardware", "gpu");
    /// GPUs that the server used. Per-GPU figures divide by it.
    GPU_COUNT: u32 = "gpu_count", "GPUs used", Subject, Hardware, Count, ("hardware", "gpu_count");
    /// GPUs in the machine, used or not. Shown when `gpu_count` is unknown; never divided by.
    GPUS_PRESENT: u32 = "gpus_present", "GPUs in the machine", Description, Hardware, Count, ("hardware", "gpus_present");
    /// Of one GPU.
    VRAM: Gigabytes = "vram_gb", "VRAM", Description, Hardware, Gigabytes, ("hardware", "vram_gb");
    CPU: Text = "cpu", "CPU", Subject, Hardware, Line, ("hardware", "cpu");
    RAM: Gigabytes = "ram_gb", "RAM", Description, Hardware, Gigabytes, ("hardware", "ram_gb");
    OS: Text = "os", "OS", Version, Hardware, Line, ("hardware", "os");
    /// Of the whole machine.
    PRICE_PER_HOUR: Price = "price_per_hour", "Price per hour", Description, Hardware, Price, ("hardware", "price_per_hour");
    ENGINE: Text = "engine", "Engine", Setting, Engine, Line, ("engine", "name");
    ENGINE_VERSION: Text = "engine_version", "Version", Version, Engine, Line, ("engine", "version");
    QUANTIZATION: Text = "quantization", "Quantization", Subject, Engine, Line, ("model", "quantization");
    BACKEND: Text = "backend", "Backend", Setting, Engine, Line, ("engine", "backend");
    REPOSITORY: Text = "repository", "Repository", Setting, Engine, Line, ("engine", "repository");
    BUILD: Text = "build", "Build", Version, Engine, Line, ("engine", "build");
    COMMIT: Text = "commit", "Commit", Version, Engine, Line, ("engine", "commit");
    LAUNCH_COMMAND: Text = "launch_command", "Launch command", Description, Engine, Block, ("engine", "launch_command");
    CONTEXT_LIMIT: Tokens = "context_limit", "Context limit", Setting, Engine, Tokens, ("engine", "context_limit_tokens");
    KV_BUDGET: Tokens = "kv_budget", "KV cache", Description, Engine, Tokens, ("engine", "kv_budget_tokens");
    KV_BUDGET_SOURCE: Text = "kv_budget_source", "KV cache size from", Description, Engine, Line, ("engine", "kv_budget_source");
    MODEL: Text = "model", "Model", Subject, Model, Line, ("model", "id");
    /// Without publisher, quantization and file format, and with one spelling in a results folder.
    BASE_MODEL: Text = "base_model", "Base model", Subject, Model, Line, ("model", "base");
    /// The name that the server answered to.
    SERVED_MODEL: Text = "served_model", "Served model", Description, Model, Line, ("model", "served_name");
    REVISION: Text = "revision", "Revision", Version, Model, Line, ("model", "revision");
    /// In billions, as a tool counted them.
    PARAMETERS_B: f64 = "parameters_b", "Parameters", Description, Model, Billions, ("model", "parameters_b");
    /// In 10⁹ bytes.
    WEIGHTS_GB: Gigabytes = "weights_gb", "Weights", Description, Model, Gigabytes, ("model", "weights_gb");
    TOOL: Text = "tool", "Benchmark tool", Test, Method, Line, ("method", "tool");
    TOOL_VERSION: Text = "tool_version", "Tool version", Version, Method, Line, ("method", "tool_version");
    /// `Fixed duration`, `Fixed request count`, ...
    DECODE_TEST: Text = "decode_test", "Decode test", Test, Method, Line, ("method", "decode_test");
    /// `Cold cache`, `Measured during decode warm-up`, ...
    PREFILL_MODE: Text = "prefill_mode", "Prefill mode", Test, Method, Line, ("method", "prefill_mode");
    DURATION: Seconds = "duration_s", "Time per measurement", Test, Method, Seconds, ("method", "duration_s");
    OUTPUT_TOKENS: Tokens = "output_tokens", "Max output", Test, Method, Tokens, ("method", "max_output_tokens");
    TEMPERATURE: f64 = "temperature", "Temperature", Test, Method, Number, ("method", "temperature");
    /// The prompt cache when the TTFT of a decode or end-to-end cell was taken.
    TTFT_CACHE: CacheState = "ttft_cache", "Prompt cache for TTFT", Test, Method, Cache, ("method", "ttft_cache");
    /// The words of the run's path and of its place in the file that name no cell, date, model or version.
    SOURCE: Text = "source", "Source", Source, Custom, Line, ("params", "source");
}

/// The roles of the keys that are not in the table above. Any other is a setting, or belongs to the test's method.
const OTHER_ROLES: [(&str, Role); 4] = [
    ("workload", Role::Test),
    ("label tag", Role::Setting),
    ("driver version kernel firmware image", Role::Version),
    ("date tags section measured mean_output_tokens sweep_keys sweep_metric", Role::Description),
];

/// For a key alone. [`super::Param::role`] also knows what a file recorded it as.
pub fn role(key: &str) -> Role {
    known(key).map(|known| known.role).or_else(|| listed_role(key)).unwrap_or(Role::Setting)
}

pub(super) fn listed_role(key: &str) -> Option<Role> {
    let listed = OTHER_ROLES.iter().find(|(keys, _)| keys.split(' ').any(|listed| listed == key));
    listed.map(|(_, role)| *role).or((key.ends_with("_version") || key.ends_with("_commit")).then_some(Role::Version))
}

/// The cap on requests in flight of a test that sends them at a rate.
pub const REQUEST_CAP: &str = "most_requests_at_once";

/// The keys that the plan of a sweep varies, parted by commas, and the metric of its goal.
pub const SWEEP_KEYS: &str = "sweep_keys";
pub const SWEEP_METRIC: &str = "sweep_metric";

/// The option under which readers record how much of a prompt was new, as `the last 2,048`.
pub const TIMED_PROMPT: &str = "prompt_tokens_timed";

/// The data set or kind of prompts.
pub const WORKLOAD: &str = "workload";

/// What a run or a measurement says of itself, outside its setup.
pub const RESERVED: [&str; 6] = ["date", "run", "phase", "context", "concurrency", "rate"];

pub fn known(key: &str) -> Option<&'static Known> {
    ALL.iter().copied().find(|known| known.key == key)
}

/// The key of a name as a tool or a person spells it: `--max-num-seqs` is `max_num_seqs`.
pub fn of_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|word| !word.is_empty());
    let key = words.collect::<Vec<_>>().join("_").to_lowercase();
    if key.is_empty() { name.into() } else { long_name(&key).into() }
}

/// The key that llama-bench's JSON has for a column of its table. Settings may use either.
pub fn long_name(key: &str) -> &str {
    match key {
        "rpk" => "repack",
        "gr" => "reuse",
        "ger" => "grouped_er",
        "thp" => "use_thp",
        "no-fug" | "no_fug" => "no_fused_up_gate",
        "no-ooae" => "no_ooae",
        "defer" => "defer_experts",
        key => key,
    }
}

impl Kind {
    /// `None` if the text is blank or of another kind.
    pub fn parse(self, text: &str) -> Option<Value> {
        let number = || Value::parse(Text::line(text)?).number();
        match self {
            Self::Line => Text::line(text).map(Value::of_text),
            Self::Block => Text::block(text).map(Value::of_text),
            Self::Cache => {
                let word = ["warm", "cold"].into_iter().find(|word| word.eq_ignore_ascii_case(text.trim()))?;
                Some(Value::of_text(Text::new(word)))
            }
            Self::Tokens => self.of_number(Value::parse_length(Text::line(text)?).number()?),
            _ => self.of_number(number()?),
        }
    }

    /// `None` if the number cannot be one of this kind.
    pub fn of_number(self, number: f64) -> Option<Value> {
        let fits = match self {
            Self::Line | Self::Block | Self::Cache => return self.parse(&number.to_string()),
            Self::Count => number.fract() == 0.0 && (1.0..=f64::from(u32::MAX)).contains(&number),
            Self::Tokens => number.fract() == 0.0 && number >= 0.0,
            Self::Gigabytes | Self::Billions | Self::Price | Self::Seconds => number.is_normal() && number > 0.0,
            Self::Number => number.is_finite(),
        };
        fits.then(|| Value::of_number(number))
    }

    /// Completes "must be".
    pub fn expected(self) -> &'static str {
        match self {
            Self::Line | Self::Block => "text",
            Self::Count => "a whole number above 0",
            Self::Tokens => "a number of tokens, such as 4096 or 4k",
            Self::Gigabytes | Self::Billions | Self::Price | Self::Seconds => "a number above 0",
            Self::Number => "a number",
            Self::Cache => "warm or cold",
        }
    }
}

/// A type that a known parameter can have.
pub trait Typed: Sized {
    fn into_value(self) -> Value;
    fn from_value(value: &Value) -> Option<Self>;
}

impl Typed for Text {
    fn into_value(self) -> Value {
        Value::of_text(self)
    }

    fn from_value(value: &Value) -> Option<Self> {
        Some(value.text().clone())
    }
}

impl Typed for CacheState {
    fn into_value(self) -> Value {
        Value::of_text(Text::new(if self == Self::Warm { "warm" } else { "cold" }))
    }

    fn from_value(value: &Value) -> Option<Self> {
        Some(if value.text().as_str() == "warm" { Self::Warm } else { Self::Cold })
    }
}

macro_rules! numbers {
    ($($type:ty: $from:expr;)+) => {$(
        impl Typed for $type {
            fn into_value(self) -> Value {
                Value::of_number(self.into())
            }

            fn from_value(value: &Value) -> Option<Self> {
                value.number().and_then($from)
            }
        }
    )+};
}

numbers! {
    f64: Some;
    u32: |count| Some(count as u32);
    Tokens: |count| Some(Tokens(count as u64));
    Gigabytes: Gigabytes::new;
    Price: Price::new;
    Seconds: Seconds::new;
}
