//! llama-benchy's Markdown and CSV. Two rows, `pp` and `tg`, make one benchmark of its JSON.

use std::sync::Arc;

use serde_json::{Value, json};

use super::test_name::{self, Test};
use crate::formats::printed::above::Fact;
use crate::formats::printed::command::Program;
use crate::formats::printed::found::FoundGrid;
use crate::formats::printed::grid::{Grid, Row};
use crate::formats::printed::numbers::Numbers;
use crate::formats::printed::table::{Printout, Rows, Skipped};
use crate::formats::printed::unknown::Holds;

const PER_REQUEST: [&str; 2] = ["t/s (req)", "t_s_req_mean"];
const TTFT: [&str; 3] = ["e2e_ttft (ms)", "e2e_ttft", "e2e_ttft_mean"];
/// What only serves to check the speeds: each key in the JSON, whether the `pp` row has it, and its columns.
const CHECKS: [(&str, bool, [&str; 2]); 3] = [
    ("ttfr", true, ["ttfr (ms)", "ttfr_mean"]),
    ("est_ppt", true, ["est_ppt (ms)", "est_ppt_mean"]),
    ("peak_throughput", false, ["peak t/s", "peak_ts_mean"]),
];

/// Its table may be trimmed down to the columns that llama-bench has too.
pub fn is_its(found: &FoundGrid) -> bool {
    const OWN_COLUMNS: [&str; 7] = ["ttfr", "e2e_ttft", "est_ppt", "peak t/s", "t/s (total)", "t/s (req)", "t_s_mean"];
    let (grid, above) = (&found.content, &found.above);
    let mut tests = grid.rows.iter().filter_map(|row| Test::parse(row.cell(test_name::column(grid))));
    let is_announced = above.command(Program::Benchy).is_some() || above.get(Fact::BenchyVersion).is_some();
    grid.names.iter().any(|name| OWN_COLUMNS.iter().any(|own| name.starts_with(own)))
        || tests.any(|test| test.requests.is_some() || test.loads_context)
        || (is_announced && !grid.has("backend") && !grid.has("params"))
}

struct Benchmark<'a> {
    line: usize,
    /// The model, and the other cells that say what was tested.
    subject: Vec<&'a str>,
    test: Test,
    /// As JSON, by key.
    metrics: Vec<(&'static str, Value)>,
}

pub fn read(found: &FoundGrid, printout: &mut Printout) {
    let grid = &found.content;
    if !test_name::is_a_tools(grid) {
        return;
    }
    let sides = test_name::sides(grid, &found.section);
    let results: Vec<usize> =
        (0..grid.names.len()).filter(|column| test_name::holds(grid, *column) == Holds::Result).collect();
    for (speed, section) in &sides {
        let (mut numbers, mut left_out) = (grid.numbers(&results), Vec::new());
        let mut benchmarks = Vec::new();
        for row in grid.rows.iter().filter(|row| row.cells.iter().any(|cell| !cell.is_empty())) {
            match half(grid, row, *speed, sides.len() == 1, &mut numbers) {
                Ok(half) => pair(&mut benchmarks, half),
                Err(reason) => left_out.push(Skipped::new(row.line, reason)),
            }
        }
        if benchmarks.is_empty() {
            printout.add(found.line, section, Rows { read: Vec::new(), left_out }, numbers.digits);
            continue;
        }
        let digits = Arc::new(numbers.digits);
        for group in benchmarks.chunk_by(|one, next| one.subject == next.subject) {
            let mut rows = Rows { read: Vec::new(), left_out: std::mem::take(&mut left_out) };
            let report = report(found, group, &mut rows.left_out);
            rows.read.extend(report.map(|report| (found.line, report)));
            if let Some(table) = printout.add(found.line, section, rows, Arc::clone(&digits)) {
                // Cells that were added by hand may name a host, so they only keep the runs apart.
                let added =
                    subject_columns(grid).zip(&group[0].subject).filter(|(column, _)| grid.names[*column] != "model");
                let added: String = added.map(|(_, cell)| *cell).collect();
                table.section.serial ^=
                    if added.is_empty() { 0 } else { xxhash_rust::xxh3::xxh3_64(added.as_bytes()) as usize };
            }
        }
    }
}

fn subject_columns(grid: &Grid) -> impl Iterator<Item = usize> {
    (0..grid.names.len()).filter(|column| {
        test_name::holds(grid, *column) == Holds::Place && !test_name::is_of_test(&grid.names[*column])
    })
}

/// Where speeds stand side by side, the other columns may belong to either, so only a lone one takes them.
fn half<'a>(
    grid: &Grid,
    row: &'a Row,
    speed: usize,
    is_alone: bool,
    numbers: &mut Numbers,
) -> Result<Benchmark<'a>, String> {
    let test = Test::of(grid, row)?;
    let other = |names: &[&str]| grid.column(names).filter(|_| is_alone);
    let columns = match (test.prompt, test.output) {
        (Some(_), None) => {
            vec![("pp_throughput", Some(speed)), ("pp_req_throughput", other(&PER_REQUEST)), ("e2e_ttft", other(&TTFT))]
        }
        (None, Some(_)) => vec![("tg_throughput", Some(speed)), ("tg_req_throughput", other(&PER_REQUEST))],
        _ => return Err("llama-benchy has no such test. Correct or remove the row".into()),
    };
    let mut metrics = Vec::new();
    for (key, column) in columns {
        let (mean, deviation) = numbers.spread(row.cell(column))?;
        // In CSV the deviation has a column of its own.
        let name = column.map(|column| grid.names[column].as_str());
        let beside =
            name.map(|name| name.strip_suffix("_mean").map_or(format!("{name}_err"), |stem| format!("{stem}_std")));
        let deviation = deviation.or(numbers.figure(row.cell(beside.and_then(|name| grid.column(&[&name]))))?);
        metrics.extend(mean.map(|mean| (key, json!({ "mean": mean, "std": deviation.filter(|std| *std > 0.0) }))));
    }
    for (key, _, names) in CHECKS.iter().filter(|(_, of_prefill, _)| *of_prefill == test.prompt.is_some()) {
        let mean = numbers.spread(row.cell(other(names))).ok().and_then(|(mean, _)| mean);
        metrics.extend(mean.map(|mean| (*key, json!({ "mean": mean }))));
    }
    let subject = subject_columns(grid).map(|column| row.cell(Some(column))).collect();
    Ok(Benchmark { line: row.line, subject, test, metrics })
}

/// A `tg` row belongs to the last `pp` row of its depth and load.
fn pair<'a>(benchmarks: &mut Vec<Benchmark<'a>>, mut half: Benchmark<'a>) {
    const FARTHEST: usize = 256;
    if let Some(last) = benchmarks.last().filter(|_| half.subject.first().is_some_and(|cell| cell.is_empty())) {
        half.subject
            .iter_mut()
            .zip(&last.subject)
            .filter(|(own, _)| own.is_empty())
            .for_each(|(own, above)| *own = above);
    }
    let cell = |of: &Benchmark| (of.test.depth, of.test.requests, of.test.loads_context);
    let is_its = |first: &&mut Benchmark| first.subject == half.subject && cell(first) == cell(&half);
    let first = benchmarks.iter_mut().rev().take(FARTHEST).find(is_its);
    match first.filter(|_| half.test.output.is_some()) {
        Some(first) if first.test.output.is_none() => {
            first.test.output = half.test.output;
            first.metrics.extend(half.metrics);
        }
        first => {
            half.test.prompt = half.test.prompt.or(first.and_then(|first| first.test.prompt));
            benchmarks.push(half);
        }
    }
}

fn report(found: &FoundGrid, group: &[Benchmark], left_out: &mut Vec<Skipped>) -> Option<Value> {
    let timed = || group.iter().map(|benchmark| benchmark.test).filter(|test| !test.loads_context);
    let only = |size: fn(Test) -> Option<u64>| {
        timed().find_map(size).filter(|first| timed().filter_map(size).all(|other| other == *first))
    };
    let (only_prompt, only_output) = (only(|test| test.prompt), only(|test| test.output));
    let mut benchmarks = Vec::new();
    for (index, Benchmark { line, test, metrics, .. }) in group.iter().enumerate() {
        // The rows that load a context do not print the sizes of their test. The next row does.
        let next = group.get(index + 1).map(|next| next.test).filter(|next| !next.loads_context);
        let sizes = if test.loads_context { next.unwrap_or_default() } else { *test };
        let Some(prompt) = sizes.prompt.or(only_prompt) else {
            left_out
                .push(Skipped::new(*line, "its context is not known without the `pp` row of its test. Add that row"));
            continue;
        };
        let mut benchmark = json!({
            "concurrency": test.requests, "context_size": test.depth, "prompt_size": prompt,
            "response_size": sizes.output.or(only_output), "is_context_prefill_phase": test.loads_context,
        });
        metrics.iter().for_each(|(key, metric)| benchmark[key] = metric.clone());
        benchmarks.push(benchmark);
    }
    let model = subject_columns(&found.content).position(|column| found.content.names[column] == "model");
    let model = model.and_then(|place| group.first()?.subject.get(place).copied());
    let command = found.above.command(Program::Benchy);
    let asked = command.and_then(|command| command.get("model"));
    let command = command.filter(|_| model.zip(asked).is_none_or(|(model, asked)| model == asked));
    (!benchmarks.is_empty()).then(|| {
        json!({
            "version": found.above.get(Fact::BenchyVersion), "timestamp": found.above.get(Fact::BenchyDate),
            "model": model.or(asked), "latency_mode": null,
            "prefix_caching_enabled": command.is_some_and(|command| command.has("enable_prefix_caching")),
            "benchmarks": benchmarks,
        })
    })
}
