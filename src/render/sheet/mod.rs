//! What an export says, as finished text. Every output format lays out the same sheet.

mod compact;
pub mod comparison;
mod filter;
pub mod fold;
pub mod font;
pub mod heat;
pub mod long;
pub mod notes;
pub mod reasons;
pub mod run;
pub mod summary;
mod table;
mod winners;

pub use filter::Filter;
pub use table::{Column, Figure, Kind, Label, Row, Table, Tile};

use crate::analysis::Verdict;
use crate::model::{Load, Status};
use crate::render::chart::Chart;

#[derive(Default)]
pub struct Sheet {
    pub title: String,
    pub subtitle: String,
    /// Left out of the formats that are only text.
    pub charts: Vec<Chart>,
    pub tables: Vec<Table>,
    pub lists: Vec<List>,
    pub notes: Vec<Note>,
    pub is_compact: bool,
}

/// How a tile is coloured. Its text always says the same in words or numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tone {
    /// A step of the colour scale.
    Heat(u8),
    /// The winner among the cells that it is compared with.
    Best,
    /// A figure to be read with its mark.
    Marked,
    Warning,
    Error,
    Skipped,
    Better,
    Worse,
    Neutral,
    Blank,
    /// A name or a fact beside the figures.
    Text,
}

impl Tone {
    pub fn of_status(status: Status) -> Self {
        match status {
            Status::Valid => Self::Neutral,
            Status::Queued | Status::Partial => Self::Marked,
            Status::Looped => Self::Warning,
            Status::Failed | Status::Implausible => Self::Error,
            Status::OverCapacity | Status::NotRun => Self::Skipped,
        }
    }

    pub fn of_verdict(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Better => Self::Better,
            Verdict::Worse => Self::Worse,
            Verdict::Changed | Verdict::Noise | Verdict::Same => Self::Neutral,
        }
    }

    pub fn class(self) -> &'static str {
        const HEAT: [&str; heat::STEPS as usize] = ["h0", "h1", "h2", "h3", "h4", "h5", "h6", "h7"];
        match self {
            Self::Heat(step) => HEAT[usize::from(step) % HEAT.len()],
            Self::Best => "best",
            Self::Marked => "marked",
            Self::Warning => "warn",
            Self::Error => "fail",
            Self::Skipped => "skip",
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Neutral => "even",
            Self::Blank => "blank",
            Self::Text => "text",
        }
    }

    /// Whether the tile leads with a word rather than a figure.
    pub fn is_word(self) -> bool {
        matches!(self, Self::Warning | Self::Error | Self::Skipped | Self::Blank | Self::Text)
    }
}

/// A plain table of text.
#[derive(Default)]
pub struct List {
    pub heading: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Where the first field of each row leads. Empty if the rows lead nowhere.
    pub links: Vec<String>,
}

impl List {
    pub fn linked_rows(&self) -> impl Iterator<Item = (&[String], Option<&String>)> {
        self.rows.iter().enumerate().map(|(index, row)| (row.as_slice(), self.links.get(index)))
    }
}

/// A line of the legend, or a caution.
#[derive(Clone)]
pub struct Note {
    pub term: String,
    pub text: String,
    pub is_caution: bool,
}

impl Note {
    pub fn new(term: impl Into<String>, text: impl Into<String>) -> Self {
        Self { term: term.into(), text: text.into(), is_caution: false }
    }

    /// A note that changes what the figures mean, so that it must be read before them.
    pub fn caution(term: impl Into<String>, text: impl Into<String>) -> Self {
        Self::new(term, text).into_caution()
    }

    pub fn into_caution(self) -> Self {
        Self { is_caution: true, ..self }
    }
}

/// The notes that stand above the figures.
pub fn cautions(notes: &[Note]) -> Vec<&Note> {
    notes.iter().filter(|note| note.is_caution).collect()
}

/// The notes that stand below the figures.
pub fn legend(notes: &[Note]) -> Vec<&Note> {
    notes.iter().filter(|note| !note.is_caution).collect()
}

pub fn load_axis(loads: &[Load]) -> String {
    let name = if loads.iter().all(|load| load.at_once().is_some()) {
        "Requests at once"
    } else if loads.iter().all(|load| load.rate().is_some()) {
        "Arrival rate"
    } else {
        "Load"
    };
    name.into()
}

/// Beside arrival rates, a bare number would read as one more.
pub fn load_labels(loads: &[Load]) -> Vec<String> {
    let is_mixed = loads.iter().any(|load| load.at_once().is_none());
    loads.iter().map(|load| load.label() + if is_mixed && load.at_once().is_some() { " at once" } else { "" }).collect()
}
