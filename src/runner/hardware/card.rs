//! One GPU, whichever vendor's tool told of it.

use serde_json::Value;

#[derive(Default)]
pub struct Card {
    pub name: String,
    pub mebibytes: Option<f64>,
    pub cores: Option<f64>,
    /// It shares its memory and its power with the processor.
    pub is_in_processor: bool,
    /// A processor's own graphics that were not made to run models.
    pub is_small: bool,
    /// Split by MIG, so that a server has only a part of it.
    pub is_sliced: bool,
}

impl Card {
    pub fn new(name: &str, mebibytes: Option<f64>) -> Self {
        Self { name: name.trim().into(), mebibytes, ..Self::default() }
    }
}

/// One GPU at one moment.
#[derive(Debug, Clone, Copy, Default)]
pub struct State {
    pub watts: Option<f64>,
    pub busy_percent: Option<f64>,
    pub used_mebibytes: Option<f64>,
    pub all_mebibytes: Option<f64>,
}

impl State {
    /// From 0 to 1.
    pub fn memory_share(&self) -> Option<f64> {
        Some(self.used_mebibytes? / self.all_mebibytes?)
    }
}

/// From `300`, `"300 W"` or `{"value": 300, "unit": "W"}`.
pub fn number(field: &Value) -> Option<f64> {
    let field = field.get("value").unwrap_or(field);
    field.as_f64().or_else(|| field.as_str()?.split_whitespace().next()?.parse().ok())
}
