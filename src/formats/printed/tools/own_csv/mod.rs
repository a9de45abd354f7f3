//! Our own CSV, as `--format csv` wrote it, a spreadsheet saved it or a person typed it. A cell that cannot be read
//! stops the whole table, since its author can correct it.

mod columns;
mod row;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

pub use columns::is_header;
use columns::{Column, Holds};
use serde_json::{Value, json};

use crate::formats::dates::Dates;
use crate::formats::part::Part;
use crate::formats::printed::found::FoundGrid;
use crate::formats::printed::grid::{Grid, Row, SUMMARY, Separator};
use crate::formats::printed::numbers::{Custom, Digits};
use crate::formats::printed::table::{Printout, Rows, Skipped};
use crate::formats::printed::unknown::{ASIDES, merged_cell, merged_cell_reason, sets_apart};
use crate::formats::signature::Signature;
use crate::formats::unknown::{Field, classify};
use crate::model::{Date, Param, Phase, Text, key};

/// A row that holds a measurement.
struct Entry<'a> {
    row: &'a Row,
    /// Counts the lines of text above it, each of which starts another run.
    block: usize,
    measurement: Value,
}

pub fn read(found: &FoundGrid, printout: &mut Printout) {
    let columns = columns::of(&found.content);
    // In another tool's CSV, a total often counts the prompt too.
    let is_foreign = columns.iter().any(|column| column.holds == Holds::Unknown);
    if is_foreign && !columns::has(&columns, "phase") && !columns::has(&columns, "context_tokens") {
        let reason = "the table does not say what its speeds are. Add a column `phase`: prefill, decode or end_to_end";
        return printout.skipped.push(Skipped::new(found.line, reason));
    }
    let before = printout.skipped.len();
    if let Err(skipped) = try_read(found, columns, printout) {
        printout.skipped.push(skipped);
    }
    printout.skipped[before..].iter_mut().for_each(|skipped| skipped.is_damage = !found.content.rows.is_empty());
}

fn try_read(found: &FoundGrid, columns: Vec<Column>, printout: &mut Printout) -> Result<(), Skipped> {
    let grid = &found.content;
    check_header(&columns).map_err(|reason| Skipped::new(found.line, reason))?;
    let (entries, digits) = entries(grid, &columns)?;
    let digits = Arc::new(digits);
    if entries.is_empty() {
        return Err(Skipped::new(found.line, "the table has no rows. Add one for each measurement"));
    }
    let unknown = (0..columns.len()).filter(|place| columns[*place].holds == Holds::Unknown);
    let identity = identity(grid, &columns, &Vec::from_iter(entries.iter().map(|entry| entry.row)))?;
    let (mut runs, mut places) = (Vec::<Vec<&Entry>>::new(), HashMap::new());
    for entry in &entries {
        let place = *places.entry((entry.block, entry.row.cells_at(&identity))).or_insert(runs.len());
        runs.resize_with(runs.len().max(place + 1), Vec::new);
        runs[place].push(entry);
    }
    let dated = columns.iter().position(|column| column.key == "date" && column.holds == Holds::Words);
    let dates = Dates::of(entries.iter().map(|entry| entry.row.cell(dated)));
    let described =
        runs.iter().map(|run| describe(run, &columns, &identity, (dated, &dates))).collect::<Result<Vec<_>, _>>()?;
    let assumed = "The table does not name its phase, so its speeds are taken as sustained decode.";
    let caveats = Vec::from_iter((!columns::has(&columns, "phase")).then_some(assumed));
    for (run, description) in runs.iter().zip(described) {
        let measurements: Vec<&Value> = run.iter().map(|entry| &entry.measurement).collect();
        let document =
            json!({ "format": "speedmatrix", "version": 1, "caveats": caveats, "measurements": measurements });
        let line = run[0].row.line;
        let rows = Rows { read: vec![(line, document)], left_out: Vec::new() };
        let Some(table) = printout.add(line, &found.section, rows, Arc::clone(&digits)) else {
            continue;
        };
        table.export_of.clone_from(&description.name);
        table.parts.iter_mut().for_each(|part| description.apply(part));
    }
    let summary = grid.rows.iter().find(|row| row.is_summary());
    printout.warnings.extend(summary.map(|row| format!("line {}: left out, as {SUMMARY}", row.line)));
    let names: Vec<String> = unknown.map(|place| format!("`{}`", Text::message(&grid.titles[place]))).collect();
    if !names.is_empty() {
        printout.warnings.push(format!(
            "line {}: speedmatrix has no column {}. Correct the name, or write `params.NAME` to show it as a parameter",
            found.line,
            names.join(" or ")
        ));
    }
    Ok(())
}

fn check_header(columns: &[Column]) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    let mut read = columns.iter().filter(|column| ![Holds::Nothing, Holds::Unknown].contains(&column.holds));
    if let Some(Column { key, .. }) = read.find(|column| !seen.insert(&column.key)) {
        return Err(format!("the column `{}` comes twice. Remove one", Text::message(key)));
    }
    Ok(())
}

fn entries<'a>(grid: &'a Grid, columns: &[Column]) -> Result<(Vec<Entry<'a>>, Digits), Skipped> {
    let is_numeric = |place: &usize| matches!(columns[*place].holds, Holds::Count | Holds::Number | Holds::Figure(_));
    let numeric: Vec<usize> = (0..columns.len()).filter(is_numeric).collect();
    let is_measurement = |row: &Row| {
        let is_number = |cell: &str| {
            cell.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(|c: char| c.is_ascii_digit())
        };
        let is_phase = |cell: &String| Phase::ALL.iter().any(|phase| cell.eq_ignore_ascii_case(phase.key()));
        let filled = row.cells.iter().filter(|cell| !cell.is_empty()).count();
        row.is_cut
            || (filled > 1
                && (numeric.iter().any(|place| is_number(row.cell(Some(*place)))) || row.cells.iter().any(is_phase)))
    };
    let custom =
        if grid.separator == Separator::Delimiter(b',') { Custom::PointsOrQuotedCommas } else { Custom::Unknown };
    let mut numbers = grid.numbers_by(&numeric, custom);
    let (mut entries, mut block) = (Vec::new(), 0);
    for row in grid.rows.iter().filter(|row| !row.is_summary()) {
        if is_measurement(row) {
            let measurement = row::measurement(grid, columns, row, &mut numbers);
            entries.push(Entry {
                row,
                block,
                measurement: measurement.map_err(|reason| Skipped::new(row.line, reason))?,
            });
        } else if row.cells.iter().any(|cell| !cell.is_empty()) {
            block += 1;
        }
    }
    Ok((entries, numbers.digits))
}

/// The columns in which the rows of one run are equal.
fn identity(grid: &Grid, columns: &[Column], rows: &[&Row]) -> Result<Vec<usize>, Skipped> {
    let of =
        |keys: &[&str]| Vec::from_iter((0..columns.len()).filter(|place| keys.contains(&columns[*place].key.as_str())));
    let is_named = |column: &Column| column.holds == Holds::Parameter || column.key == "run" || column.key == "title";
    let mut identity = Vec::from_iter((0..columns.len()).filter(|place| is_named(&columns[*place])));
    let places = [of(&["phase", "context_tokens", "concurrency", "request_rate"]), identity.clone()].concat();
    identity.extend((0..columns.len()).filter(|place| {
        let Column { key, holds } = &columns[*place];
        let is_aside = *holds == Holds::Nothing && ASIDES.contains(&key.as_str());
        (*holds == Holds::Unknown || is_aside) && sets_apart(rows, &places, *place, key)
    }));
    identity.sort_unstable();

    // An export leaves cells empty on purpose, and names each run.
    let (names, models) = (of(&["run"]), of(&["run", "model"]));
    let is_export = names.iter().any(|name| rows.iter().all(|row| !row.cell(Some(*name)).is_empty()));
    let unnamed = models.iter().find_map(|column| {
        let is_empty = |row: &&&Row| row.cell(Some(*column)).is_empty();
        Some((*rows.iter().skip_while(is_empty).find(is_empty)?, *column))
    });
    let settings = Vec::from_iter(identity.iter().copied().filter(|place| columns[*place].holds != Holds::Nothing));
    let merged = unnamed
        .or_else(|| merged_cell(rows, &settings))
        .or_else(|| merged_cell(rows, &places).filter(|(_, column)| columns[*column].key != "request_rate"));
    match merged.filter(|_| !is_export) {
        Some((row, column)) => Err(Skipped::new(row.line, merged_cell_reason(&grid.titles[column]))),
        None => Ok(identity),
    }
}

/// What the rows of a run say about it.
#[derive(Default)]
struct Description {
    /// Its `run`, which an export has.
    name: Option<Text>,
    title: Option<Text>,
    date: Option<Date>,
    params: Vec<Param>,
    signature: Signature,
}

fn describe(
    run: &[&Entry],
    columns: &[Column],
    identity: &[usize],
    (dated, dates): (Option<usize>, &Dates),
) -> Result<Description, Skipped> {
    let mut description = Description::default();
    let wrong = |row: &Row, key: &str, expected: &str| {
        Skipped::new(row.line, format!("in column `{}`, the cell must be {expected}", Text::message(key)))
    };
    let first = run[0].row;
    for place in identity {
        let (Column { key, holds }, cell) = (&columns[*place], row::text(first.cell(Some(*place))));
        match (holds, key.as_str()) {
            _ if cell.is_empty() => continue,
            (Holds::Words, "run") => description.name = Text::line(cell),
            (Holds::Words, _) => description.title = Text::line(cell),
            (Holds::Unknown | Holds::Nothing, _) if !matches!(classify(key, cell), Field::Public) => {
                description.signature.add_private(cell);
                continue;
            }
            (Holds::Unknown, _) => description.params.extend(Param::stated(key, cell).ok()),
            _ => description.params.push(Param::stated(key, cell).map_err(|expected| wrong(first, key, expected))?),
        }
        description.signature.add(key, cell);
    }
    for row in run.iter().map(|entry| entry.row).filter(|row| !row.cell(dated).is_empty()) {
        let date = dates
            .read(row.cell(dated))
            .map_err(|reason| Skipped::new(row.line, format!("in column `date`, {reason}")))?;
        description.date = description.date.max(Some(date));
    }
    Ok(description)
}

impl Description {
    fn apply(&self, part: &mut Part) {
        part.run.setup.extend(self.params.iter().cloned());
        let name = self.name.clone().filter(|_| part.run.setup.text(key::MODEL).is_none());
        part.run.title = self.title.clone().or(name);
        (part.run.date, part.started) = (self.date, self.date);
        part.signature.clone_from(&self.signature);
    }
}
