//! A column that a reader does not know may hold a setting, so rows that differ in it are not one run.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::xxh3_64;

use super::found::FoundGrid;
use super::grid::{Grid, Row};
use super::table::{Printout, Skipped};
use crate::formats::unknown::{Field, classify};
use crate::model::Text;

/// People add these for themselves.
pub const ASIDES: [&str; 6] = ["note", "notes", "comment", "comments", "remark", "remarks"];

/// What a column of a table holds.
#[derive(PartialEq)]
pub enum Holds {
    /// Part of the setup, or of a cell's place.
    Place,
    Result,
    Unknown,
}

/// The table once for each setup that its unknown columns may tell of.
pub fn split(found: FoundGrid, holds: fn(&Grid, usize) -> Holds, printout: &mut Printout) -> Vec<FoundGrid> {
    let grid = &found.content;
    let of = |kind: Holds| Vec::from_iter((0..grid.names.len()).filter(|column| holds(grid, *column) == kind));
    let (places, mut apart) = (of(Holds::Place), of(Holds::Unknown));
    let rows: Vec<&Row> =
        grid.rows.iter().filter(|row| grid.misfit(row).is_none() && !row.cell(Some(0)).is_empty()).collect();
    apart.retain(|column| sets_apart(&rows, &places, *column, &grid.names[*column]));
    if apart.is_empty() {
        return vec![found];
    }
    if let Some((row, column)) = merged_cell(&rows, &apart) {
        printout.skipped.push(Skipped::new(row.line, merged_cell_reason(&grid.titles[column])));
        return Vec::new();
    }
    let (mut tables, mut known, mut place) = (Vec::<FoundGrid>::new(), HashMap::new(), 0);
    for row in &grid.rows {
        let values = row.cells_at(&apart);
        // A row that starts with an empty cell goes on with the one above.
        if tables.is_empty() || !(row.cell(Some(0)).is_empty() && values.concat().is_empty()) {
            place = *known.entry(values.clone()).or_insert(tables.len());
        }
        if place == tables.len() {
            let mut table = found.with(grid.without_rows());
            let named = apart.iter().zip(&values).map(|(column, value)| (&grid.names[*column], value));
            let shown = named.filter(|(name, value)| matches!(classify(name, value), Field::Public));
            table.section.headings.extend(table.section.caption.take());
            table.section.headings.extend(shown.map(|(name, value)| Text::message(&format!("{name} {value}"))));
            table.section.serial ^= xxh3_64(values.join("\n").as_bytes()) as usize;
            table.above.forget_command();
            tables.push(table);
        }
        tables[place].content.rows.push(row.clone());
    }
    tables
}

/// Whether the column sets these rows apart. The columns in `places` say which test a row is.
/// A result or a remark differs from test to test, so it counts only where two rows of one test differ in it.
pub fn sets_apart(rows: &[&Row], places: &[usize], column: usize, name: &str) -> bool {
    let values = rows.iter().map(|row| (row, row.cell(Some(column))));
    let values: Vec<_> = values.filter(|(_, value)| !matches!(classify(name, value), Field::OfOneCell)).collect();
    let mut first = HashMap::new();
    let splits_a_test = values.iter().any(|(row, value)| *first.entry(row.cells_at(places)).or_insert(value) != value);
    let kinds: HashSet<&str> =
        values.iter().map(|(_, value)| *value).filter(|value| value.contains(char::is_alphanumeric)).collect();
    let is_number = |value: &&str| value.trim_start_matches(['+', '-', '~']).starts_with(|c: char| c.is_ascii_digit());
    let is_measured = |value: &&str| is_number(value) && value.contains(['.', ',', '%', '±']);
    let is_result =
        kinds.iter().any(is_measured) || (kinds.iter().all(is_number) && kinds.len() == rows.len() && rows.len() > 2);
    splits_a_test || (kinds.len() > 1 && !is_result && !ASIDES.contains(&name))
}

/// A spreadsheet saves merged cells as empty ones. This finds the first, with its row, that would put rows together
/// which the cells above them keep apart.
pub fn merged_cell<'a>(rows: &[&'a Row], columns: &[usize]) -> Option<(&'a Row, usize)> {
    let (mut above, mut first) = (vec![""; columns.len()], HashMap::new());
    rows.iter().find_map(|row| {
        let own = row.cells_at(columns);
        above.iter_mut().zip(&own).filter(|(_, own)| !own.is_empty()).for_each(|(above, own)| *above = *own);
        let earlier = first.entry(own).or_insert_with(|| above.clone());
        Some((
            *row,
            columns[earlier.iter().zip(&above).position(|(earlier, above)| !earlier.is_empty() && earlier != above)?],
        ))
    })
}

pub fn merged_cell_reason(title: &str) -> String {
    let title = Text::message(title);
    format!("the cell in column `{title}` is empty, as when a spreadsheet has merged cells. Fill it in on every row")
}
