//! The columns of our own CSV, in any spelling that keeps their words: `TTFT (ms)` is `ttft_ms`.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::formats::printed::grid::{Grid, Separator};
use crate::formats::printed::unknown::ASIDES;
use crate::model::{Metric, key};

const COUNTS: [&str; 6] =
    ["context_tokens", "concurrency", "completed_requests", "failed_requests", "prompt_tokens", "output_tokens"];
const NUMBERS: [&str; 3] = ["request_rate", "avg_active_requests", "measured_s"];
const WORDS: [&str; 8] = ["run", "title", "date", "phase", "status", "means", "reason", "remarks"];
const PARAMETERS: [&str; 10] =
    ["model", "quantization", "gpu", "gpu_count", "cpu", "engine", "engine_version", "backend", "tool", "workload"];
const ALIASES: [(&str, &str); 2] = [("context", "context_tokens"), ("rate", "request_rate")];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Holds {
    Count,
    Number,
    Figure(Metric),
    Words,
    Parameter,
    /// Computed from the others, or of no use to a page.
    Nothing,
    Unknown,
}

pub struct Column {
    /// Its field in our result format, or its parameter's key.
    pub key: String,
    pub holds: Holds,
}

static FIGURES: LazyLock<HashMap<String, Holds>> = LazyLock::new(|| {
    let columns = |metric: Metric| {
        let holds = if metric.is_derived() { Holds::Nothing } else { Holds::Figure(metric) };
        [
            (metric.column(), holds),
            (metric.column_of("stddev"), Holds::Number),
            (metric.column_of("samples"), Holds::Number),
        ]
    };
    Metric::every().flat_map(columns).collect()
});

pub fn of(grid: &Grid) -> Vec<Column> {
    grid.names.iter().map(|name| column(name)).collect()
}

fn column(name: &str) -> Column {
    if let Some(key) = name.strip_prefix("params.") {
        return Column { key: key::of_name(key), holds: Holds::Parameter };
    }
    let key = key::of_name(&name.replace('%', " percent"));
    let key = ALIASES.iter().find(|(alias, _)| *alias == key).map_or(key, |(_, key)| (*key).into());
    let is_in = |list: &[&str]| list.contains(&key.as_str());
    let holds = match FIGURES.get(&key) {
        Some(holds) => *holds,
        None if is_in(&COUNTS) => Holds::Count,
        None if is_in(&NUMBERS) => Holds::Number,
        None if is_in(&WORDS) => Holds::Words,
        None if is_in(&PARAMETERS) => Holds::Parameter,
        None if is_in(&ASIDES) || !key.contains(char::is_alphabetic) => Holds::Nothing,
        None => Holds::Unknown,
    };
    Column { key, holds }
}

pub fn has(columns: &[Column], key: &str) -> bool {
    columns.iter().any(|column| column.key == key && column.holds != Holds::Parameter)
}

/// Many scripts write `concurrency` and `ttft_ms`, so it takes more than those to be ours.
pub fn is_header(grid: &Grid) -> bool {
    const MOST: usize = 500;
    // In a Markdown table, "Total tok/s" is somebody's own summary.
    if grid.names.len() > MOST || !matches!(grid.separator, Separator::Delimiter(_)) {
        return false;
    }
    let columns = of(grid);
    let has = |key| has(&columns, key);
    let has_figure = columns.iter().any(|column| matches!(column.holds, Holds::Figure(_)));
    let has_speed = has("total_tok_s") || has("per_request_tok_s");
    let has_place = ["phase", "context_tokens", "concurrency", "request_rate"].into_iter().any(has);
    let is_all_ours = columns.iter().all(|column| column.holds != Holds::Unknown);
    (has_speed && (has_place || is_all_ours)) || (has_figure && has("phase") && (is_all_ours || has("context_tokens")))
}
