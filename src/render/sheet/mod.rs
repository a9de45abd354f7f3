//! What an export says, as finished text. Every output format lays out the same sheet.

pub mod comparison;
pub mod heat;
pub mod notes;
pub mod run;
pub mod summary;

use crate::analysis::Verdict;
use crate::model::{Load, Status, human};

pub struct Sheet {
    pub title: String,
    pub subtitle: String,
    pub tables: Vec<Table>,
    pub lists: Vec<List>,
    pub notes: Vec<Note>,
}

/// A matrix of coloured tiles.
pub struct Table {
    pub heading: String,
    /// Names the metric and its unit.
    pub caption: String,
    pub row_axis: &'static str,
    pub column_axis: &'static str,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

impl Table {
    /// Whether the tiles need room for a third line.
    pub fn has_marks(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.tiles).any(|tile| !tile.mark.is_empty())
    }
}

pub struct Row {
    pub label: String,
    pub tiles: Vec<Tile>,
}

pub struct Tile {
    /// The figure, or the word that stands for it.
    pub main: String,
    /// A second figure.
    pub sub: String,
    /// A status or a spread that qualifies the figure.
    pub mark: String,
    pub tone: Tone,
}

impl Tile {
    pub fn word(word: &str, tone: Tone) -> Self {
        Self { main: word.into(), sub: String::new(), mark: String::new(), tone }
    }

    pub fn blank() -> Self {
        Self::word(human::MISSING, Tone::Blank)
    }

    pub fn status(status: Status) -> Self {
        Self::word(status.label(), Tone::of_status(status))
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        [&self.main, &self.sub, &self.mark].into_iter().map(String::as_str).filter(|line| !line.is_empty())
    }
}

/// How a tile is coloured. Its text always says the same in words or numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tone {
    /// A step of the colour scale.
    Heat(u8),
    /// A figure to be read with its mark.
    Marked,
    Warning,
    Error,
    Skipped,
    Better,
    Worse,
    Neutral,
    Blank,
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
            Verdict::Noise | Verdict::Same => Self::Neutral,
        }
    }

    pub fn class(self) -> &'static str {
        const HEAT: [&str; heat::STEPS as usize] = ["h0", "h1", "h2", "h3", "h4", "h5", "h6", "h7"];
        match self {
            Self::Heat(step) => HEAT[usize::from(step) % HEAT.len()],
            Self::Marked => "marked",
            Self::Warning => "warn",
            Self::Error => "fail",
            Self::Skipped => "skip",
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Neutral => "even",
            Self::Blank => "blank",
        }
    }

    /// Whether the tile leads with a word rather than a figure.
    pub fn is_word(self) -> bool {
        matches!(self, Self::Warning | Self::Error | Self::Skipped | Self::Blank)
    }
}

/// A plain table of text.
pub struct List {
    pub heading: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// A line of the legend.
#[derive(Clone)]
pub struct Note {
    pub term: String,
    pub text: String,
}

impl Note {
    pub fn new(term: impl Into<String>, text: impl Into<String>) -> Self {
        Self { term: term.into(), text: text.into() }
    }
}

pub fn load_axis(loads: &[Load]) -> &'static str {
    if loads.iter().all(|load| load.at_once().is_some()) {
        "Requests at once"
    } else if loads.iter().all(|load| load.rate().is_some()) {
        "Arrival rate"
    } else {
        "Load"
    }
}

/// Beside arrival rates, a bare number would read as one more.
pub fn load_labels(loads: &[Load]) -> Vec<String> {
    let is_mixed = loads.iter().any(|load| load.at_once().is_none());
    loads.iter().map(|load| load.label() + if is_mixed && load.at_once().is_some() { " at once" } else { "" }).collect()
}
