//! What tools print: Markdown tables, logs and CSV. The llama-bench and llama-batched-bench fixtures are real output;
//! the others were written in each tool's layout.

mod copies;
mod doubts;
mod folders;
mod llama;
mod own_csv;
mod properties;
mod serving;
mod terminal;
mod timings;
mod typed;

use serde_json::Value;

use crate::support::{Output, Project, Row};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/fixtures/printed/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// `show` on one file.
fn show(name: &str, content: impl AsRef<[u8]>, format: &str) -> Output {
    Project::new().write(name, content).run(&["show", name, "--format", format])
}

#[track_caller]
fn rows(name: &str, content: impl AsRef<[u8]>) -> Vec<Row> {
    show(name, content, "csv").exits(0).rows()
}

/// The given columns of each row, joined by spaces, with `-` for an empty one. Sorted.
fn columns(rows: &[Row], names: &[&str]) -> Vec<String> {
    let cell = |row: &Row, name: &str| if row[name].is_empty() { "-".into() } else { row[name].clone() };
    let line = |row: &Row| names.iter().map(|name| cell(row, name)).collect::<Vec<String>>().join(" ");
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.sort();
    lines
}

/// `decode 4096 1 35.5` for each row.
fn speeds(rows: &[Row]) -> Vec<String> {
    columns(rows, &["phase", "context_tokens", "concurrency", "total_tok_s"])
}

fn run_count(rows: &[Row]) -> usize {
    rows.iter().map(|row| &row["run"]).collect::<std::collections::BTreeSet<_>>().len()
}

/// The result file of each run that one file gives on a site, and all that the site holds.
#[track_caller]
fn built(name: &str, content: impl AsRef<[u8]>) -> (Vec<Value>, String) {
    let project = Project::new();
    project.write(&format!("results/{name}"), content).run(&["build"]).exits(0);
    let files = project.files("site");
    let runs = files.iter().filter(|(path, _)| path.starts_with("runs/") && path.ends_with("/data.json"));
    let runs = runs.map(|(_, bytes)| serde_json::from_slice(bytes).unwrap()).collect();
    (runs, files.values().map(|bytes| String::from_utf8_lossy(bytes)).collect())
}

/// A table of llama-bench with these tests and speeds.
fn llama_bench(model: &str, tests: &[(&str, &str)]) -> String {
    let header =
        "| model | size | params | backend | ngl | test | t/s |\n| --- | --: | --: | --- | --: | --: | --: |\n";
    let row =
        |(test, speed): &(&str, &str)| format!("| {model} | 4.58 GiB | 8.03 B | CUDA | 99 | {test} | {speed} |\n");
    header.to_owned() + &tests.iter().map(row).collect::<String>()
}
