//! The block that `ollama run --verbose` prints after a reply: one request.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::Item;
use crate::formats::printed::above::Fact;
use crate::formats::printed::found::{Block, Found};
use crate::formats::printed::line::{first_word, labelled};
use crate::formats::printed::numbers::{Custom, Numbers};
use crate::formats::printed::table::{Joins, Printout, Rows};
use crate::formats::readers::timed::OLLAMA;
use crate::model::Text;

pub const LAST_LABEL: &str = "eval rate";
const CACHED: &str = "prompt eval cached";
const LABELS: [&str; 9] = [
    "total duration",
    "load duration",
    "prompt eval count",
    CACHED,
    "prompt eval duration",
    "prompt eval rate",
    "eval count",
    "eval duration",
    LAST_LABEL,
];

/// The label and value of a line of the block.
pub fn figure<'a>(text: &'a str, lower: &str) -> Option<(String, &'a str)> {
    let may_be_one = lower.contains("eval ") || lower.contains(" duration");
    labelled(text).take_while(|_| may_be_one).find(|(label, _)| LABELS.contains(&label.as_str()))
}

/// What the server may have cached. A prompt from the cache gives no prefill speed, and only later versions tell.
pub struct Caches {
    are_printed: bool,
    /// For each model and section, the longest prompt so far, and the last one with its reply.
    tokens: HashMap<(Option<String>, Vec<Text>), (f64, f64)>,
}

impl Caches {
    pub fn of(items: &[Item]) -> Self {
        let tells = |item: &Item| matches!(item, Item::Block(_, found) if found.content.get(CACHED).is_some());
        Self { are_printed: items.iter().any(tells), tokens: HashMap::new() }
    }

    pub fn read(&mut self, found: &Found<Block>, printout: &mut Printout) {
        let (block, model) = (&found.content, found.above.get(Fact::OllamaModel));
        // One such line alone is a remark in prose.
        if block.get(LAST_LABEL).is_none() || block.iter().count() == 1 {
            return;
        }
        let mut numbers = Numbers::of(block.iter().map(|(_, value)| first_word(value)), Custom::Points);
        let mut row = row(block, model, &mut numbers);
        if let Ok(row) = &mut row
            && !self.is_cold(found, row)
        {
            row["prompt_speed"] = Value::Null;
        }
        let mut rows = Rows::default();
        rows.push(found.line, row);
        if let Some(table) = printout.add(found.line, &found.section, rows, numbers.digits) {
            // Scripts send one prompt many times.
            table.joins = if model.is_some() { Joins::Always } else { Joins::UnlessCellsRepeat };
        }
    }

    fn is_cold(&mut self, found: &Found<Block>, row: &Value) -> bool {
        /// A template's first tokens are always cached.
        const MOST_CACHED: f64 = 0.05;
        /// No machine computes a prompt this many times faster than it decodes.
        const FASTEST: f64 = 400.0;
        /// A model that is in memory already takes less.
        const LOADING_SECONDS: f64 = 1.0;
        let number = |key| row[key].as_f64().unwrap_or(0.0);
        let key = (row["model"].as_str().map(String::from), found.section.titles().cloned().collect());
        let (longest, conversation) = self.tokens.entry(key).or_default();
        if found.content.get("load duration").and_then(seconds) >= Some(LOADING_SECONDS) {
            (*longest, *conversation) = (0.0, 0.0);
        }
        let is_new_chat = found.above.has_own_typed_command();
        let unseen = if is_new_chat { *longest } else { longest.max(*conversation) };
        let cached = if self.are_printed { number("cached_tokens") } else { unseen };
        let prompt = number("context");
        (*longest, *conversation) = (longest.max(prompt), prompt + number("output_tokens"));
        cached <= MOST_CACHED * prompt && number("prompt_speed") < FASTEST * number("output_speed")
    }
}

fn row(block: &Block, model: Option<&str>, numbers: &mut Numbers) -> Result<Value, String> {
    let value = |label| first_word(block.get(label).unwrap_or_default());
    Ok(json!({
        "printed_by": OLLAMA,
        "model": model,
        "requests": 1,
        "context": numbers.count(value("prompt eval count"))?,
        "prompt_tokens": numbers.count(value("prompt eval count"))?,
        "cached_tokens": numbers.count(value(CACHED))?,
        "prompt_speed": numbers.figure(value("prompt eval rate"))?,
        "prompt_seconds": seconds(value("prompt eval duration")),
        "output_tokens": numbers.count(value("eval count"))?,
        "output_speed": numbers.figure(value(LAST_LABEL))?,
        "output_seconds": seconds(value("eval duration")),
    }))
}

/// A duration as Go prints it: `736.1ms`, `1m23.52s`.
fn seconds(duration: &str) -> Option<f64> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let amounts = duration.split(|c| !is_digit(c)).filter(|amount| !amount.is_empty());
    let mut units = duration.split(is_digit).filter(|unit| !unit.is_empty());
    let parts = amounts.map(|amount| {
        let unit = match units.next()? {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            "ms" => 1e-3,
            "µs" | "μs" | "us" => 1e-6,
            "ns" => 1e-9,
            _ => return None,
        };
        Some(amount.parse::<f64>().ok()? * unit)
    });
    parts.sum::<Option<f64>>().filter(|seconds| *seconds > 0.0)
}
