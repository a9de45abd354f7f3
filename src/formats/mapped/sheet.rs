//! A CSV file, however a spreadsheet saved it: with any separator, a title above it, or empty rows.

use std::collections::{HashMap, HashSet};

use crate::formats::fault::Fault;
use crate::formats::limits::MAX_MEASUREMENTS_A_FILE;
use crate::formats::words::fill_dittos;
use crate::model::Text;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const MOST_LINES_ABOVE: usize = 100;
/// Spreadsheets add such rows, and their figures look like any others.
const SUMMARIES: [&str; 8] = ["total", "totals", "grand total", "subtotal", "sum", "average", "avg", "mean"];

pub struct Sheet {
    pub delimiter: u8,
    pub header_line: usize,
    pub titles: Vec<String>,
    /// By [`name_of`] each title.
    columns: HashMap<String, usize>,
    /// Each with its line.
    pub rows: Vec<(usize, Vec<String>)>,
    pub warnings: Vec<String>,
}

/// Letter case, spaces and underscores do not count.
fn name_of(title: &str) -> String {
    title.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl Sheet {
    /// In a column that is `filtered`, a word such as "mean" is a value like any other.
    pub fn of(text: &str, wanted: &[&str], filtered: &[&str]) -> Result<Self, Fault> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\u{a0}', '\u{202f}'], " ");
        let wanted: HashSet<String> = wanted.iter().map(|field| name_of(field)).collect();
        let (header_line, delimiter) = header(&text, &wanted);
        let mut records = records(&text, delimiter, header_line);
        let titles = records.next().map(|(_, titles)| titles).unwrap_or_default();
        let at = |line: usize, what: String| Fault::Whole(format!("line {line}: {what}"));
        let mut columns = HashMap::new();
        for (place, title) in titles.iter().enumerate() {
            if columns.insert(name_of(title), place).is_some() && wanted.contains(&name_of(title)) {
                return Err(at(header_line, format!("the column `{}` comes twice. Rename one", Text::message(title))));
            }
        }
        let mut sheet = Self { delimiter, header_line, titles, columns, rows: Vec::new(), warnings: Vec::new() };
        let filtered: Vec<usize> = filtered.iter().filter_map(|field| sheet.column(field)).collect();
        let mut last = (header_line, sheet.titles.clone());
        // One row more than the limit is enough to refuse the file.
        for (line, cells) in records {
            last = (line, cells.clone());
            sheet.add(line, cells, &filtered).map_err(|what| at(line, what))?;
            if sheet.rows.len() > MAX_MEASUREMENTS_A_FILE {
                return Ok(sheet);
            }
        }
        let rest: String = text.split_inclusive('\n').skip(last.0 - 1).collect();
        let has_open_quote = rest.matches('"').count() % 2 == 1
            && last.1.last().is_some_and(|cell| !cell.contains('"') || cell.contains('\n'));
        let is_row = sheet.rows.last().is_some_and(|(line, _)| *line == last.0);
        let is_cut = is_row && !text.ends_with('\n') && delimiter != b'\t' && last.1.len() < sheet.titles.len();
        if has_open_quote || is_cut {
            return Err(at(last.0, "a quote is never closed, or the row is cut off. Complete or remove it".into()));
        }
        Ok(sheet)
    }

    fn add(&mut self, line: usize, mut cells: Vec<String>, filtered: &[usize]) -> Result<(), String> {
        let width = self.titles.len();
        while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if let Some((_, above)) = self.rows.last() {
            fill_dittos(&mut cells, above);
        }
        let filled: Vec<&String> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        let Some(first) = filled.first() else { return Ok(()) };
        let is_remark = first.starts_with("# ") || (filled.len() == 1 && width > 2 && !cells[0].is_empty());
        let is_header =
            cells.len() == width && cells.iter().zip(&self.titles).all(|(own, title)| own.eq_ignore_ascii_case(title));
        let is_filtered = cells.iter().position(|cell| !cell.is_empty()).is_some_and(|first| filtered.contains(&first));
        if !is_filtered && SUMMARIES.iter().any(|label| first.trim_end_matches(':').eq_ignore_ascii_case(label)) {
            if self.warnings.is_empty() {
                self.warnings.push(format!("line {line}: left out, as the row sums up the others. Remove it"));
            }
        } else if cells.len() > width && !is_remark {
            return Err(format!(
                "the row has {} cells and the header {width}. Write numbers with a decimal point and no thousands \
                 separator, and put text that holds a separator in quotes",
                cells.len()
            ));
        } else if !is_remark && !is_header {
            self.rows.push((line, cells));
        }
        Ok(())
    }

    pub fn column(&self, field: &str) -> Option<usize> {
        self.columns.get(field).or_else(|| self.columns.get(&name_of(field))).copied()
    }
}

/// The line and the delimiter that give most of the wanted columns, or else most words.
fn header(text: &str, wanted: &HashSet<String>) -> (usize, u8) {
    let lines = text.lines().take(MOST_LINES_ABOVE).zip(1..);
    let choices = lines.flat_map(|(text, line)| DELIMITERS.map(|delimiter| (text, line, delimiter)));
    let best = choices.min_by_key(|(text, _, delimiter)| {
        let titles = records(text, *delimiter, 1).next().unwrap_or_default().1;
        let known: HashSet<String> =
            titles.iter().map(|title| name_of(title)).filter(|name| wanted.contains(name)).collect();
        std::cmp::Reverse((known.len(), titles.iter().filter(|title| title.contains(char::is_alphabetic)).count()))
    });
    best.map_or((1, b','), |(_, line, delimiter)| (line, delimiter))
}

/// From a line on, each with the line at which it starts.
fn records(text: &str, delimiter: u8, first_line: usize) -> impl Iterator<Item = (usize, Vec<String>)> {
    let start: usize = text.split_inclusive('\n').take(first_line - 1).map(str::len).sum();
    // After a space, a quote would not count as one.
    let text = text[start..].replace(&format!("{} \"", char::from(delimiter)), &format!("{}\"", char::from(delimiter)));
    let input = std::io::Cursor::new(text.clone());
    let reader = csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(input);
    reader.into_records().flatten().map(move |record| {
        // A record's position lies before the empty lines above it.
        let (line, byte) = record.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        let empty_lines = text.bytes().skip(byte).take_while(|byte| *byte == b'\n').count();
        // An apostrophe keeps a spreadsheet from running a cell.
        let plain = |cell: &str| {
            cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell).to_owned()
        };
        (first_line + line - 1 + empty_lines, record.iter().map(|cell| plain(cell.trim())).collect())
    })
}
