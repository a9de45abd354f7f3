//! What an export says, as finished text. Every output format lays out the same sheet.

mod compact;
pub mod comparison;
pub mod fold;
pub mod font;
pub mod heat;
pub mod notes;
pub mod plot;
pub mod reasons;
pub mod run;
pub mod summary;
pub mod sweep;

use crate::analysis::Verdict;
use crate::model::{Load, ShortText, Status, human};
use plot::Plot;

#[derive(Default)]
pub struct Sheet {
    pub title: String,
    pub subtitle: String,
    /// Left out of the formats that are only text.
    pub plots: Vec<Plot>,
    pub tables: Vec<Table>,
    pub lists: Vec<List>,
    pub notes: Vec<Note>,
    pub is_compact: bool,
}

/// A matrix of coloured tiles.
#[derive(Clone, Default)]
pub struct Table {
    pub heading: String,
    /// Names the metric and its unit.
    pub caption: String,
    pub row_axis: String,
    pub column_axis: String,
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

impl Table {
    /// With its rows as columns.
    pub fn turned(self) -> Self {
        let mut rows: Vec<Row> = self.columns.into_iter().map(|label| Row { label, tiles: Vec::new() }).collect();
        let mut columns = Vec::new();
        for old in self.rows {
            columns.push(old.label);
            rows.iter_mut().zip(old.tiles).for_each(|(row, tile)| row.tiles.push(tile));
        }
        Self { row_axis: self.column_axis, column_axis: self.row_axis, columns, rows, ..self }
    }
}

#[derive(Clone)]
pub struct Row {
    pub label: String,
    pub tiles: Vec<Tile>,
}

#[derive(Clone)]
pub struct Tile {
    /// The figure, or the word that stands for it.
    pub main: ShortText,
    /// A second figure.
    pub sub: ShortText,
    /// A status or a spread that qualifies the figure.
    pub mark: ShortText,
    pub tone: Tone,
}

impl Tile {
    pub fn word(word: &str, tone: Tone) -> Self {
        Self { main: word.into(), sub: ShortText::default(), mark: ShortText::default(), tone }
    }

    pub fn blank() -> Self {
        Self::word(human::MISSING, Tone::Blank)
    }

    pub fn status(status: Status) -> Self {
        Self::word(status.label(), Tone::of_status(status))
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        [&self.main, &self.sub, &self.mark].into_iter().map(ShortText::as_str).filter(|line| !line.is_empty())
    }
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
        }
    }

    /// Whether the tile leads with a word rather than a figure.
    pub fn is_word(self) -> bool {
        matches!(self, Self::Warning | Self::Error | Self::Skipped | Self::Blank)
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
