//! llm-inference-bench's terminal tables, also as wikis retype them. One test prints several, some of them twice, and
//! together they make one result.

mod cells;
mod session;
mod title;

use std::collections::BTreeSet;

use cells::Cells;
use serde_json::{Value, json};
pub use session::Session;
use title::Content;
pub use title::Titles;

use crate::formats::printed::between::naming_words;
use crate::formats::printed::found::FoundGrid;
use crate::formats::printed::grid::Grid;
use crate::formats::printed::outline::Section;
use crate::formats::printed::table::{Printout, Rows, Skipped};
use crate::formats::printed::unknown::Holds;
use crate::model::{Measurement, Metric, Outcome, Status, Text};

/// How many tests back a table may belong.
const FARTHEST: usize = 32;
const CORNER: &str = "ctx \\ conc";

pub fn is_matrix_header(grid: &Grid) -> bool {
    let Some((corner, loads)) = grid.names.split_first() else { return false };
    let sides: Vec<&str> = corner.split(['\\', '/']).map(str::trim).filter(|side| !side.is_empty()).collect();
    let is_corner = matches!(sides[..], ["ctx" | "context", "conc" | "concurrency"])
        || (grid.drawn_width.is_some() && sides == ["conc"]);
    is_corner && loads.iter().any(|name| cells::load(name).is_some())
}

pub fn holds(grid: &Grid, column: usize) -> Holds {
    const RESULTS: [&str; 7] = ["tok", "ttft", "prefill", "pcie", "power", "gpu util", "cached"];
    let name = grid.names[column].as_str();
    if column == 0 || ["ctx", "context"].contains(&name) {
        Holds::Place
    } else if grid.drawn_width.is_some()
        || cells::load(name).is_some()
        || name == "n"
        || RESULTS.iter().any(|word| name.contains(word))
    {
        Holds::Result
    } else {
        Holds::Unknown
    }
}

/// The first of the two lines that a narrow terminal makes of a header.
pub fn is_wrapped_corner(line: &str) -> bool {
    line.trim_matches(['│', '┃', ' ']) == "ctx \\"
}

pub fn is_prefill_header(grid: &Grid) -> bool {
    // People make tables of context, TTFT and decode speed too.
    let is_its = (grid.has("tokens") && grid.has("n")) || grid.has("client tok/s") || grid.has("prefill (s)");
    is_its && cells::prefill_columns(grid).is_some()
}

/// Where the matrix starts, in characters, if a wide terminal put it to the right of the prefill table.
pub fn second_table_column(line: &str) -> Option<usize> {
    let left = &line[..line[..line.find(CORNER)?].rfind('│')?];
    left.contains("tok/s").then(|| left.chars().count())
}

/// The tables of one test.
struct Test {
    line: usize,
    section: Section,
    session: Session,
    cells: Cells,
}

#[derive(Default)]
pub struct Sessions(Vec<Test>);

impl Sessions {
    pub fn add(&mut self, found: FoundGrid, session: Session, titles: &Titles, printout: &mut Printout) {
        let list = if session.is_burst || titles.is_burst() { "burst_results" } else { "results" };
        let cells = match titles.content() {
            _ if is_prefill_header(&found.content) => cells::of_prefill(&found.content),
            Some(Content::Other) => return,
            Some(content) => cells::of_matrix(&found.content, content, list),
            None => {
                let reason = "no title says what this table holds. Put one above it, such as \"Aggregate tok/s\"";
                return printout.skipped.push(Skipped::new(found.line, reason));
            }
        };
        let mut alike: Vec<_> =
            self.0.iter_mut().rev().take(FARTHEST).filter(|test| test.is_of(&found.section, &session)).collect();
        // The tool writes between its own tables. Prose may tell of another setup, unless the table only adds to one.
        let only_adds = alike.len() == 1 && alike[0].cells.fields.keys().eq(cells.fields.keys());
        let is_certain = matches!(titles, Titles::Printed(_)) || only_adds;
        alike.retain(|test| is_certain || test.section.serial == found.section.serial);
        let same = alike.into_iter().next();
        match same.filter(|test| test.agrees_with(&cells)) {
            Some(test) => test.add(cells),
            None => self.0.push(Test { line: found.line, section: found.section, session, cells }),
        }
    }

    pub fn finish(self, printout: &mut Printout) {
        self.0.into_iter().for_each(|test| test.finish(printout));
    }
}

impl Test {
    /// "Aggregate tok/s, FP8" and "Per-request tok/s, FP8" head tables of one test.
    fn is_of(&self, section: &Section, session: &Session) -> bool {
        let words = |titles: &[Text]| titles.iter().flat_map(|title| naming_words(title)).collect::<Vec<_>>();
        let captions = [&self.section.caption, &section.caption].map(|caption| words(caption.as_slice()));
        self.session.number == session.number
            && words(&self.section.headings) == words(&section.headings)
            && (section.caption.is_none() || captions[0] == captions[1])
    }

    fn agrees_with(&self, cells: &Cells) -> bool {
        cells.fields.iter().all(|(place, fields)| {
            let own = self.cells.fields.get(place).map_or(&[][..], Vec::as_slice);
            fields.iter().all(|(key, value)| own.iter().all(|(own_key, own)| own_key != key || own == value))
        })
    }

    fn add(&mut self, cells: Cells) {
        for (place, fields) in cells.fields {
            let own = self.cells.fields.entry(place).or_default();
            own.retain(|field| !fields.contains(field));
            own.extend(fields);
        }
        self.cells.digits.extend(cells.digits);
        self.cells.left_out.extend(cells.left_out);
    }

    fn finish(self, printout: &mut Printout) {
        let Cells { fields, digits, left_out } = self.cells;
        let (mut document, mut has_cells) = (self.session.document(), false);
        let has_fields = !fields.is_empty();
        let limited = fields.iter().filter(|(_, fields)| fields.iter().any(|(key, _)| *key == cells::LIMITED));
        let limited: BTreeSet<(u64, u64)> = limited.map(|((_, context, requests), _)| (*context, *requests)).collect();
        for ((list, context, requests), fields) in fields {
            let mut cell = Value::Object(fields.into_iter().map(|(key, value)| (key.into(), value)).collect());
            if list == "prefill" {
                document[list][context.to_string()] = cell;
            } else if let Some(cells) = document[list].as_array_mut().filter(|_| !cell["aggregate_tps"].is_null()) {
                (cell["context_tokens"], cell["concurrency"]) = (json!(context), json!(requests));
                cells.push(cell);
            } else {
                continue;
            }
            has_cells = true;
        }
        if has_fields && !has_cells {
            let reason = "the table of total speeds that belongs to this one is missing. Put it under the same heading";
            return printout.skipped.push(Skipped::new(self.line, reason));
        }
        let rows = Rows { read: has_cells.then_some((self.line, document)).into_iter().collect(), left_out };
        let Some(table) = printout.add(self.line, &self.section, rows, digits) else { return };
        for cell in table.parts.iter_mut().flat_map(|part| &mut part.run.measurements) {
            let place = cell.context.map(|tokens| tokens.0).zip(cell.load.at_once().map(u64::from));
            reword(cell, place.is_some_and(|place| limited.contains(&place)));
        }
    }
}

/// The reader takes a cell with so few fields for one of an early version, and `∅` for one that was never run.
fn reword(cell: &mut Measurement, is_limited: bool) {
    if is_limited && cell.outcome.status() == Status::OverCapacity {
        cell.outcome =
            Outcome::OverCapacity(Text::new("the tool hid its speed, as the server could not hold the load"));
    }
    let has = |metric| cell.outcome.figures().is_some_and(|figures| figures.get(metric).is_some());
    let remarks = [
        (Metric::PER_REQUEST, "Per-request speed is the total divided by the requests."),
        (Metric::TBT, "Waits are rounded as the table prints them: to whole milliseconds, or whole seconds."),
    ];
    cell.remarks =
        remarks.into_iter().filter(|(metric, _)| has(*metric)).map(|(_, remark)| Text::new(remark)).collect();
}
