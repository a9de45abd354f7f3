//! The names of the settings, to suggest one for a key that is unknown.

use crate::model::key::{self, Known};

pub const FOLDER_FILE: &str = "speedmatrix.toml";

/// The tables that hold known parameters, each of which has its own place in them.
pub const FACT_TABLES: [&str; 3] = ["model", "hardware", "engine"];

/// The keys of every other table. The first row is for those above any heading.
const TABLES: [(&str, &str); 9] = [
    ("", "title slug date tags draft merge pattern ignore"),
    ("params", ""),
    ("names", ""),
    ("read", ""),
    ("capacity", "min_tok_s max_ttft_ms statistic"),
    ("site", "title description base_url stylesheet auto_studies show"),
    ("compare", "name runs"),
    ("study", "name rows columns tabs where metric base pick show chart against capacity notes"),
    ("check", "require"),
];

pub fn facts() -> impl Iterator<Item = &'static Known> {
    key::ALL.iter().copied().filter(|known| FACT_TABLES.contains(&known.path.0))
}

/// What to write in place of an unknown heading.
pub fn advice_for_table(name: &str) -> Option<String> {
    let tables = TABLES.iter().map(|(table, _)| *table).chain(FACT_TABLES);
    most_alike(tables, |table| likeness(name, table)).map(|table| match table {
        "compare" | "study" | "read" => format!("`[[{table}]]`"),
        _ => format!("`[{table}]`"),
    })
}

/// What to write in place of an unknown key, given by its dotted name.
pub fn advice_for_key(name: &str) -> Option<String> {
    nearest(name).map(|known| match known {
        ("", key) if name.contains('.') => format!("`{key}`, above the first heading"),
        ("", key) => format!("`{key}`"),
        (table @ ("compare" | "study"), key) => format!("`{key}` under `[[{table}]]`"),
        (table, key) => format!("`{key}` under `[{table}]`"),
    })
}

/// The table and key that were probably meant by a key that is misspelt, or under the wrong heading.
pub fn nearest(name: &str) -> Option<(&'static str, &'static str)> {
    let (table, key) = name.rsplit_once('.').unwrap_or(("", name));
    let others = TABLES.into_iter().flat_map(|(table, keys)| keys.split_whitespace().map(move |key| (table, key)));
    most_alike(others.chain(facts().map(|known| known.path)), |(known_table, known_key)| {
        likeness(key, known_key) + if table == known_table { 0.05 } else { 0.0 }
    })
}

fn likeness(typed: &str, known: &str) -> f64 {
    strsim::jaro_winkler(&typed.to_lowercase(), known)
}

fn most_alike<T: Copy>(known: impl Iterator<Item = T>, score: impl Fn(T) -> f64) -> Option<T> {
    let scored = known.map(|name| (score(name), name)).filter(|(score, _)| *score > 0.8);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
