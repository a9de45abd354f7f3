//! Which model, which machine and which setup a run is.

mod failures;
mod names;
mod properties;
mod repeats;

use std::collections::{BTreeMap, BTreeSet};

use crate::support::Project;

/// llama-bench's table of one model, with a row for each test and speed.
fn table(model: &str, backend: &str, rows: &[(&str, f64)]) -> String {
    let row = |(test, speed): &(&str, f64)| {
        format!("| {model} | 3.56 GiB | 6.74 B | {backend} | 99 | {test} | {speed:.2} ± 0.10 |\n")
    };
    let header =
        "| model | size | params | backend | ngl | test | t/s |\n| --- | --: | --: | --- | --: | --: | --: |\n";
    header.to_owned() + &rows.iter().map(row).collect::<String>()
}

/// The values that the runs have for some keys, as a study's rows.
#[track_caller]
fn values(project: &Project, keys: &str) -> Vec<String> {
    let rows = project.run(&["study", "results", "--rows", keys, "--pick", "best", "--format", "csv"]).exits(0).rows();
    let row = |row: &crate::support::Row| keys.split(',').map(|key| row[key].as_str()).collect::<Vec<_>>().join(" | ");
    Vec::from_iter(rows.iter().map(row).collect::<BTreeSet<_>>())
}

/// The speeds of each run, both in rising order.
fn speeds(project: &Project) -> Vec<Vec<u32>> {
    let mut runs = BTreeMap::<String, Vec<u32>>::new();
    for row in project.rows("results") {
        runs.entry(row["run"].clone()).or_default().extend(row["total_tok_s"].parse::<u32>());
    }
    let mut runs = Vec::from_iter(runs.into_values());
    runs.iter_mut().for_each(|speeds| speeds.sort_unstable());
    runs.sort();
    runs
}
