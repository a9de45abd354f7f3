//! A table as rows of cells, however it was drawn.

use super::line::plain;
use super::numbers::{Custom, Numbers};
use crate::formats::words::fill_dittos;

const BARS: [char; 4] = ['|', '│', '┃', '║'];

/// What parts the cells of a line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Separator {
    Bars,
    /// As in CSV, with quotes.
    Delimiter(u8),
    /// Two spaces or more.
    Gaps,
}

impl Separator {
    pub const ALL: [Self; 5] =
        [Self::Bars, Self::Delimiter(b'\t'), Self::Delimiter(b';'), Self::Delimiter(b','), Self::Gaps];

    /// Empty if the line has no such separator.
    pub fn split(self, line: &str) -> Vec<String> {
        match self {
            Self::Bars if line.contains(BARS) => {
                without_outer_bars(line).replace("\\|", "¦").split(BARS).map(plain).collect()
            }
            Self::Delimiter(delimiter) if line.contains(char::from(delimiter)) => {
                let tidy = |cell: &str| if delimiter == b'\t' { plain(cell) } else { cell.trim().into() };
                if !line.contains('"') {
                    return line.split(char::from(delimiter)).map(tidy).collect();
                }
                // After a space, a quote would not count as one.
                let line =
                    line.replace(&format!("{} \"", char::from(delimiter)), &format!("{}\"", char::from(delimiter)));
                let reader =
                    csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).from_reader(line.as_bytes());
                reader.into_records().flatten().next().unwrap_or_default().iter().map(tidy).collect()
            }
            Self::Gaps if line.contains("  ") => {
                let cells = line.split("  ").map(plain).filter(|cell| !cell.is_empty());
                cells
                    .collect::<Vec<_>>()
                    .join("\n")
                    .replace("\n±", " ±")
                    .replace("±\n", "± ")
                    .lines()
                    .map(String::from)
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

fn without_outer_bars(line: &str) -> &str {
    let line = line.trim();
    let line = line.strip_prefix(BARS).unwrap_or(line);
    line.strip_suffix(BARS).unwrap_or(line)
}

#[derive(Debug, Clone)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    /// Whether it stops within a cell, as when the tool crashed.
    pub is_cut: bool,
}

pub const SUMMARY: &str = "the row sums up the others. Remove it";

impl Row {
    /// Spreadsheets add these, and their figures look like any others.
    pub fn is_summary(&self) -> bool {
        const LABELS: [&str; 8] = ["total", "totals", "grand total", "subtotal", "sum", "average", "avg", "mean"];
        let first = self.cells.iter().find(|cell| !cell.is_empty()).map_or("", |cell| cell.trim_end_matches(':'));
        LABELS.iter().any(|label| first.eq_ignore_ascii_case(label))
    }

    pub fn cells_at(&self, columns: &[usize]) -> Vec<&str> {
        columns.iter().map(|column| self.cell(Some(*column))).collect()
    }

    /// Empty if there is no such column.
    pub fn cell(&self, column: Option<usize>) -> &str {
        column.and_then(|column| self.cells.get(column)).map_or("", String::as_str)
    }
}

#[derive(Debug, Clone)]
pub struct Grid {
    pub separator: Separator,
    /// As they are written.
    pub titles: Vec<String>,
    /// The titles in lower case and with single spaces.
    pub names: Vec<String>,
    pub rows: Vec<Row>,
    /// In characters, if a terminal drew it with a box.
    pub drawn_width: Option<usize>,
    /// Whether the header starts with a bar, and whether it ends with one.
    outer_bars: (bool, bool),
}

impl Grid {
    pub fn new(header: &str, separator: Separator) -> Self {
        let titles = separator.split(header);
        let name = |title: &String| title.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let outer_bars = (header.starts_with(BARS), header.trim_end().ends_with(BARS));
        Self {
            separator,
            names: titles.iter().map(name).collect(),
            titles,
            rows: Vec::new(),
            drawn_width: header.contains(&BARS[1..]).then(|| header.chars().count()),
            outer_bars,
        }
    }

    pub fn without_rows(&self) -> Self {
        Self { titles: self.titles.clone(), names: self.names.clone(), rows: Vec::new(), ..*self }
    }

    /// The first column that has one of these names.
    pub fn column(&self, names: &[&str]) -> Option<usize> {
        self.names.iter().position(|name| names.contains(&name.as_str()))
    }

    pub fn has(&self, name: &str) -> bool {
        self.column(&[name]).is_some()
    }

    /// The line as a row of this table, if it is drawn like one.
    pub fn row(&self, line: usize, text: &str) -> Option<Row> {
        let mut cells = self.separator.split(text);
        let width = self.names.len();
        let mut is_cut = false;
        match self.separator {
            Separator::Bars => {
                // A pattern for tensors holds bars of its own, and a log may write just before a row.
                if cells.len() > width {
                    let row = text.find(BARS).filter(|_| self.outer_bars.0).map_or(text, |bar| &text[bar..]);
                    let spaced: Vec<String> = without_outer_bars(row).split(" | ").map(plain).collect();
                    cells = if spaced.len() == width { spaced } else { cells };
                }
                let is_drawn_alike = self.outer_bars.0 == text.starts_with(BARS);
                if cells.len() != width && !is_drawn_alike {
                    return None;
                }
                is_cut = self.outer_bars.1 && !text.trim_end().ends_with(BARS);
            }
            Separator::Delimiter(_) => {
                is_cut = self.leaves_quote_open(text);
                while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
            }
            // Tables of plain numbers line up with single spaces where the numbers are long.
            Separator::Gaps if cells.len() != width => cells = text.split_whitespace().map(String::from).collect(),
            Separator::Gaps => {}
        }
        if let Some(above) = self.rows.last() {
            fill_dittos(&mut cells, &above.cells);
        }
        let is_row = if self.separator == Separator::Gaps { cells.len() == width } else { !cells.is_empty() };
        is_row.then_some(Row { line, cells, is_cut })
    }

    pub fn leaves_quote_open(&self, text: &str) -> bool {
        let Separator::Delimiter(delimiter) = self.separator else { return false };
        text.matches('"').count() % 2 == 1 && text.split(char::from(delimiter)).any(|cell| cell.starts_with('"'))
    }

    /// Why a row's cells cannot be matched with the columns. Editors drop the tabs before empty cells at its end.
    pub fn misfit(&self, row: &Row) -> Option<String> {
        let (cells, columns) = (row.cells.len(), self.names.len());
        if row.is_cut {
            Some("the row is cut off. Complete or remove it".into())
        } else if row.is_summary() {
            Some(SUMMARY.into())
        } else if cells > columns || (cells < columns && self.separator != Separator::Delimiter(b'\t')) {
            Some(format!("the row has {cells} cells and the header {columns}. Correct or remove it"))
        } else {
            None
        }
    }

    /// For a table that a tool printed, though a spreadsheet may have saved it since.
    pub fn numbers(&self, columns: &[usize]) -> Numbers {
        self.numbers_by(
            columns,
            if self.separator == Separator::Delimiter(b';') { Custom::Unknown } else { Custom::Points },
        )
    }

    pub fn numbers_by(&self, columns: &[usize], custom: Custom) -> Numbers {
        Numbers::of(self.rows.iter().flat_map(|row| columns.iter().map(|column| row.cell(Some(*column)))), custom)
    }
}
