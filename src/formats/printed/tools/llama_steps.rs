//! The tables of llama-batched-bench and llama-sweep-bench, which differ by the column `B`.

use serde_json::{Map, Value, json};

use super::llama_log;
use crate::formats::printed::above::{Above, Fact};
use crate::formats::printed::found::FoundGrid;
use crate::formats::printed::grid::{Grid, Row};
use crate::formats::printed::numbers::Numbers;
use crate::formats::printed::table::{Printout, Rows, Skipped};
use crate::formats::printed::unknown::{Holds, merged_cell, merged_cell_reason};
use crate::model::Phase;

/// A column's first word, and its key in JSONL.
const COUNTS: [(&str, &str); 4] = [("pp", "pp"), ("tg", "tg"), ("b", "pl"), ("n_kv", "n_kv")];
const FIGURES: [(&str, &str); 5] =
    [("t_pp", "t_pp"), ("s_pp", "speed_pp"), ("t_tg", "t_tg"), ("s_tg", "speed_tg"), ("s", "speed")];

fn columns<'a>(grid: &'a Grid, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    (0..grid.names.len()).filter(move |column| grid.names[*column].split([' ', '(']).next() == Some(word))
}

pub fn holds(grid: &Grid, column: usize) -> Holds {
    let word = grid.names[column].split([' ', '(']).next().unwrap_or_default();
    if column < first_own(grid) || COUNTS.iter().any(|(own, _)| *own == word) {
        Holds::Place
    } else if FIGURES.iter().any(|(own, _)| *own == word) || ["t", "rss", "vram"].contains(&word) {
        Holds::Result
    } else {
        Holds::Unknown
    }
}

/// Columns that were added in front of this one are options.
fn first_own(grid: &Grid) -> usize {
    COUNTS.iter().chain(&FIGURES).flat_map(|(word, _)| columns(grid, word)).min().unwrap_or(0)
}

pub fn is_header(grid: &Grid) -> bool {
    let has = |word| columns(grid, word).next().is_some();
    (has("s_tg") || has("s_pp")) && (has("n_kv") || has("b"))
}

/// A header that has lost its bars and its alignment, with two spaces between its columns again.
pub fn spaced_header(text: &str) -> Option<String> {
    let is_bare = text.starts_with("PP ") && !text.contains(['|', '\t', ',', ';']);
    is_bare
        .then(|| text.split_whitespace().collect::<Vec<_>>().join("  ").replace("  s", " s").replace("  t/s", " t/s"))
}

pub fn read(found: &FoundGrid, printout: &mut Printout) {
    let grid = &found.content;
    if FIGURES.iter().any(|(word, _)| columns(grid, word).count() > 1) {
        let reason = "the table sets several tests side by side. Give each a table of its own";
        return printout.skipped.push(Skipped::new(found.line, reason));
    }
    if let Some((row, column)) = merged_cell(&Vec::from_iter(&grid.rows), &Vec::from_iter(0..first_own(grid))) {
        return printout.skipped.push(Skipped::new(row.line, merged_cell_reason(&grid.titles[column])));
    }
    let figures: Vec<usize> = FIGURES.iter().flat_map(|(word, _)| columns(grid, word)).collect();
    let (mut rows, mut numbers) = (Rows::default(), grid.numbers(&figures));
    let setup = setup(&found.above);
    for row in &grid.rows {
        rows.push(row.line, fields(grid, row, setup.clone(), &mut numbers));
    }
    let count = |row: &Value, key| row[key].as_u64().map(u128::from);
    // `N_KV` shows what a missing `main:` line or column `B` would have told.
    let needs = |row: &Value, prompts: u128, outputs: u128| {
        count(row, "pp")
            .zip(count(row, "tg"))
            .is_some_and(|(pp, tg)| count(row, "n_kv") == Some(prompts * pp + outputs * tg))
    };
    let is_shared = rows.read.iter().any(|(_, row)| count(row, "pl").is_some_and(|pl| pl > 1 && needs(row, 1, pl)))
        && rows.read.iter().all(|(_, row)| count(row, "pp") != Some(0));
    let is_one_sequence = rows.read.iter().all(|(_, row)| needs(row, 1, 1));
    for (_, row) in &mut rows.read {
        if is_shared {
            row["is_pp_shared"] = json!(1);
        } else if is_one_sequence {
            row["pl"] = json!(1);
        }
    }
    let is_batched = grid.has("b") || columns(grid, "s").next().is_some();
    let needed: &[&str] = if is_batched { &["pp", "tg", "pl"] } else { &["n_kv"] };
    if rows.read.iter().any(|(_, row)| needed.iter().any(|key| row[key].is_null())) {
        let reason = "the table lacks `PP`, `TG`, `B` or `N_KV`, which place its speeds. Add what is missing";
        return printout.skipped.push(Skipped::new(found.line, reason));
    }
    let Some(table) = printout.add(found.line, &found.section, rows, numbers.digits) else { return };
    // A column that was trimmed away stands for no cells.
    let is_printed = |phase| columns(grid, if phase == Phase::Prefill { "s_pp" } else { "s_tg" }).next().is_some();
    table.parts.iter_mut().for_each(|part| part.run.measurements.retain(|cell| is_printed(cell.phase)));
    table.parts.retain(|part| !part.run.measurements.is_empty());
}

/// What every row of JSONL repeats, and what the log says of the model and the machine.
fn setup(above: &Above) -> Map<String, Value> {
    let options = above.get(Fact::Options).unwrap_or_default().split(',').filter_map(|option| {
        let (key, value) = option.split_once('=')?;
        Some((key.trim().to_owned(), json!(value.trim().parse::<i64>().ok()?)))
    });
    // JSONL does not have this one, and it is off unless asked for.
    let mut setup: Map<_, _> = options.filter(|(key, value)| key != "is_tg_separate" || *value != 0).collect();
    setup.extend(llama_log::of_one_model(above, llama_log::command(above)));
    setup
}

fn fields(grid: &Grid, row: &Row, mut fields: Map<String, Value>, numbers: &mut Numbers) -> Result<Value, String> {
    if let Some(misfit) = grid.misfit(row) {
        return Err(misfit);
    }
    let cell = |word| row.cell(columns(grid, word).next());
    for (word, key) in COUNTS {
        let count = numbers.count(cell(word))?;
        fields.extend((key != "pl" || count.is_some()).then(|| (key.into(), json!(count))));
    }
    for (word, key) in FIGURES {
        let figure = numbers.spread(cell(word))?.0;
        fields.extend((key != "speed" || figure.is_some()).then(|| (key.into(), json!(figure))));
    }
    let added = grid
        .names
        .iter()
        .zip(&row.cells)
        .take(first_own(grid))
        .filter(|(name, _)| name.starts_with(char::is_alphabetic));
    fields.extend(added.map(|(name, cell)| (name.replace(' ', "_"), cell.as_str().into())));
    Ok(fields.into())
}
