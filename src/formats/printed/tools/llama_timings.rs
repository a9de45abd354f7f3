//! The timing lines that llama.cpp prints for one request, and the block that `llama-cli` makes of them.

use serde_json::{Map, Value, json};

use super::llama_log;
use crate::formats::printed::command::Program;
use crate::formats::printed::found::{Block, Found};
use crate::formats::printed::line::{after, first_word};
use crate::formats::printed::numbers::{Custom, Numbers};
use crate::formats::printed::table::{Joins, Printout, Rows};
use crate::formats::readers::timed::LLAMA_CLI;

pub const PROMPT: &str = "prompt eval time";
pub const OUTPUT: &str = "eval time";
/// `[ Prompt: 500.0 t/s | Generation: 40.0 t/s ]`
pub const SUMMARY: &str = "generation:";

/// The label and value of a line of the block.
pub fn figure<'a>(text: &'a str, lower: &str) -> Option<(String, &'a str)> {
    if lower.contains("[ prompt:") {
        return Some((SUMMARY.into(), after(text, "| Generation:").filter(|rest| rest.contains(" t/s"))?));
    }
    timing(text).filter(|_| is_of_cli(text)).map(|(label, value)| (label.into(), value))
}

/// A server writes timing lines too, but not through these functions.
pub fn is_of_cli(text: &str) -> bool {
    ["llama_print_timings", "llama_perf_context_print", "common_perf_print"].iter().any(|name| text.contains(name))
}

/// `eval time` is also the end of `prompt eval time`.
pub fn timing(text: &str) -> Option<(&'static str, &str)> {
    let (before, rest) = text.split_once(OUTPUT)?;
    Some((if before.ends_with("prompt ") { PROMPT } else { OUTPUT }, rest.trim_start().strip_prefix('=')?))
}

/// Whether the line shows a program that prints the same block for what is no test: a server for its traffic, or
/// another benchmark for all its rows together.
pub fn is_of_another_program(lower: &str) -> bool {
    #[rustfmt::skip]
    const SIGNS: [&str; 10] = [
        "server is listening", "server listening", "update_slots", "launch_slot", "[gin]", "llama.generate",
        "n_drafted", "\"avg_ts\"", "\"speed_tg\"", "n_kv_max",
    ];
    SIGNS.iter().any(|sign| lower.contains(sign))
}

/// Adds `2000.00 ms / 1000 tokens (2.00 ms per token, 500.00 tokens per second)` to a row, unless it timed nothing.
pub fn add_timing(row: &mut Map<String, Value>, label: &str, value: &str, numbers: &mut Numbers) -> Option<()> {
    let value = value.replace('*', "");
    let (ms, rest) = value.split_once("ms")?;
    let mut words = rest.trim_start().strip_prefix('/')?.split_whitespace();
    let (count, unit) = (numbers.count(words.next()?).ok()??, words.next()?);
    let seconds = numbers.figure(ms).ok()?.filter(|ms| *ms > 0.0 && count > 1)? / 1000.0;
    // The oldest builds print no speed.
    let printed = rest
        .split_once("tokens per second")
        .and_then(|(before, _)| before.split([' ', '(']).rfind(|word| !word.is_empty()));
    let speed = printed.and_then(|speed| numbers.figure(speed).ok()?).unwrap_or(count as f64 / seconds);
    let phase = if label == PROMPT { "prompt" } else { "output" };
    let fields = [("tokens", json!(count)), ("speed", json!(speed)), ("seconds", json!(seconds))];
    (unit.starts_with("tokens") || unit.starts_with("runs"))
        .then(|| row.extend(fields.map(|(key, value)| (format!("{phase}_{key}"), value))))
}

pub fn read(found: &Found<Block>, printout: &mut Printout) {
    let (block, above) = (&found.content, &found.above);
    let command = above.command(Program::LlamaCli);
    let mut row = llama_log::of_one_model(above, command);
    llama_log::add_options(&mut row, above, command);
    let mut numbers = Numbers::of(block.iter().map(|(_, value)| first_word(value)), Custom::Points);
    for (label, value) in block.iter() {
        match label {
            SUMMARY => _ = row.insert("output_speed".into(), json!(numbers.figure(first_word(value)).ok().flatten())),
            label => _ = add_timing(&mut row, label, value, &mut numbers),
        }
    }
    // Perplexity and embedding runs print the block too, and decode nothing.
    if row.get("output_speed").and_then(Value::as_f64) <= Some(0.0) {
        return;
    }
    // What a saved prompt held is not counted.
    let context =
        row.get("prompt_tokens").cloned().filter(|_| !command.is_some_and(|command| command.has("prompt_cache")));
    let own = [("printed_by", json!(LLAMA_CLI)), ("requests", json!(1)), ("context", json!(context))];
    row.extend(own.map(|(key, value)| (key.into(), value)));
    let rows = Rows { read: vec![(found.line, row.into())], left_out: Vec::new() };
    if let Some(table) = printout.add(found.line, &found.section, rows, numbers.digits) {
        table.joins = if command.is_some() { Joins::Always } else { Joins::UnlessCellsRepeat };
    }
}
