//! What a text holds, and the one way from a printed table to it: through the reader of the tool's JSON.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::numbers::Digits;
use super::outline::Section;
use crate::formats::fault::Fault;
use crate::formats::part::Part;
use crate::formats::recognise::read_rows;
use crate::model::Text;

/// Both lists are empty for a text that holds no result.
#[derive(Debug, Default)]
pub struct Printout {
    /// In the order of the file.
    pub tables: Vec<Table>,
    pub skipped: Vec<Skipped>,
    /// Each says what is wrong, where in the file, and what to do. The caller adds the path.
    pub warnings: Vec<String>,
}

/// One table or block, or one run of our own CSV.
#[derive(Debug)]
pub struct Table {
    pub line: usize,
    pub parts: Vec<Part>,
    /// The cell in the column `run` of our own CSV, which an export has.
    pub export_of: Option<Text>,
    pub digits: Arc<Digits>,
    pub(super) section: Section,
    pub(super) joins: Joins,
}

/// When two tables of one section and setup are one run.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Joins {
    Never,
    /// Text leaves much of a setup out, so a cell that comes twice may well come from another.
    UnlessCellsRepeat,
    Always,
}

/// What was recognised but cannot be read.
#[derive(Debug)]
pub struct Skipped {
    pub line: usize,
    /// With the remedy.
    pub reason: String,
    /// Whether it was surely meant as a result, so that a page is missing.
    pub is_damage: bool,
}

impl Skipped {
    pub(super) fn new(line: usize, reason: impl Into<String>) -> Self {
        Self { line, reason: reason.into(), is_damage: false }
    }

    pub(super) fn damage(line: usize, reason: impl Into<String>) -> Self {
        Self { is_damage: true, ..Self::new(line, reason) }
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.reason)
    }
}

/// A table as the JSON objects that its tool would have written, each with its line.
#[derive(Default)]
pub(super) struct Rows {
    pub read: Vec<(usize, Value)>,
    pub left_out: Vec<Skipped>,
}

impl Rows {
    pub fn push(&mut self, line: usize, row: Result<Value, String>) {
        match row {
            Ok(row) => self.read.push((line, row)),
            Err(reason) => self.left_out.push(Skipped::new(line, reason)),
        }
    }
}

impl Printout {
    pub(super) fn warn(&mut self, line: usize, warning: &str) {
        self.warnings.push(format!("line {line}: {warning}"));
    }

    /// Adds the table, or why it was skipped. Returns it for finishing touches.
    pub(super) fn add(
        &mut self,
        line: usize,
        section: &Section,
        rows: Rows,
        digits: impl Into<Arc<Digits>>,
    ) -> Option<&mut Table> {
        const MOST_WARNINGS: usize = 3;
        let Rows { read, left_out } = rows;
        if read.is_empty() {
            let empty = || Skipped::new(line, "the table has no rows, as when the tool fails. Rerun the test");
            self.skipped.push(left_out.into_iter().next().unwrap_or_else(empty));
            return None;
        }
        let parts = match read_rows(&read, "") {
            Ok(findings) => Vec::from_iter(findings.parts.into_iter().filter(|part| !part.run.measurements.is_empty())),
            Err(fault) => {
                self.skipped.push(match fault {
                    Fault::At(line, reason) => Skipped::new(line, reason),
                    Fault::Whole(reason) => Skipped::new(line, format!("the table {reason}")),
                    Fault::NoSpeedTest(what) => Skipped::new(line, format!("the table is {what}")),
                });
                return None;
            }
        };
        let warnings = left_out.iter().map(|row| format!("line {}: left out, as {}", row.line, row.reason));
        self.warnings.extend(warnings.take(MOST_WARNINGS));
        if let Some(next) = left_out.get(MOST_WARNINGS) {
            let more = left_out.len() - MOST_WARNINGS;
            self.warnings.push(format!("line {}: from here, {more} more of this table's rows are left out", next.line));
        }
        let joins = if parts.iter().all(|part| part.sweeps) { Joins::UnlessCellsRepeat } else { Joins::Never };
        self.tables.push(Table {
            line,
            parts,
            export_of: None,
            section: section.clone(),
            digits: digits.into(),
            joins,
        });
        self.tables.last_mut()
    }
}
