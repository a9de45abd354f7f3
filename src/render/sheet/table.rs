//! The one table: a run's matrix, a comparison, a study's tab or a list of models, for every output.

use std::ops::Deref;

use super::Tone;
use super::filter::Filter;
use crate::model::{ShortText, Status, human};

/// A run's page has more in a cell than one tile.
#[derive(Clone)]
pub struct Table<Cell = Tile> {
    pub heading: String,
    /// Names the metric and its unit.
    pub caption: String,
    pub row_axis: String,
    pub column_axis: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row<Cell>>,
    pub filters: Vec<Filter>,
    /// Whether a tile's second figure is its change from a base, and not its distance from the best.
    pub has_base: bool,
    /// How many rows there were before it was cut.
    pub cut_from: Option<usize>,
}

impl<Cell> Default for Table<Cell> {
    fn default() -> Self {
        let [heading, caption, row_axis, column_axis] = Default::default();
        let (columns, rows, filters) = Default::default();
        Self { heading, caption, row_axis, column_axis, columns, rows, filters, has_base: false, cut_from: None }
    }
}

impl Table {
    /// With its rows as columns.
    pub fn turned(self) -> Self {
        let mut rows: Vec<Row> = self.columns.into_iter().map(|column| Row::new(column.label, Vec::new())).collect();
        let mut columns = Vec::new();
        for old in self.rows {
            columns.push(Column::figure(old.label));
            rows.iter_mut().zip(old.tiles).for_each(|(row, tile)| row.tiles.push(tile));
        }
        Self { row_axis: self.column_axis, column_axis: self.row_axis, columns, rows, ..self }
    }

    /// Keeps the first rows, in their order. A row with a star takes the place of one without.
    pub fn cut_to(&mut self, most: usize) {
        self.cut_from = Some(self.rows.len()).filter(|all| *all > most);
        if self.cut_from.is_some() {
            let mut rows: Vec<_> = std::mem::take(&mut self.rows).into_iter().enumerate().collect();
            rows.sort_by_key(|(_, row)| row.tiles.iter().all(|tile| tile.tone != Tone::Best));
            rows.truncate(most);
            rows.sort_by_key(|(place, _)| *place);
            (self.rows, self.filters) = (rows.into_iter().map(|(_, row)| row).collect(), Vec::new());
        }
    }
}

/// A name with a lesser part. As text it reads `main · small`.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Label {
    text: String,
    main_length: usize,
}

impl Label {
    const JOINT: &str = " · ";

    pub fn new(main: impl AsRef<str>, small: impl AsRef<str>) -> Self {
        let (main, small) = (main.as_ref(), small.as_ref());
        Self { text: [main, if small.is_empty() { "" } else { Self::JOINT }, small].concat(), main_length: main.len() }
    }

    /// The first part is the main one.
    pub fn of_parts(parts: &[String]) -> Self {
        parts.split_first().map_or_else(Self::default, |(main, rest)| Self::new(main, rest.join(Self::JOINT)))
    }

    pub fn main(&self) -> &str {
        &self.text[..self.main_length]
    }

    pub fn small(&self) -> &str {
        self.text.get(self.main_length + Self::JOINT.len()..).unwrap_or_default()
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl<T: Into<String>> From<T> for Label {
    fn from(text: T) -> Self {
        let text = text.into();
        Self { main_length: text.len(), text }
    }
}

impl Deref for Label {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

#[derive(Clone)]
pub struct Column {
    pub label: Label,
    pub kind: Kind,
    /// The setup that its figures speak for, where the columns compete.
    pub rival: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Figure,
    Text,
    /// A fact that is no result, such as a size.
    Number,
    /// The rival that is best in the row.
    Winner,
}

impl Column {
    pub fn new(label: impl Into<Label>, kind: Kind) -> Self {
        Self { label: label.into(), kind, rival: None }
    }

    pub fn figure(label: impl Into<Label>) -> Self {
        Self::new(label, Kind::Figure)
    }

    pub fn text(label: impl Into<Label>) -> Self {
        Self::new(label, Kind::Text)
    }

    pub fn number(label: impl Into<Label>) -> Self {
        Self::new(label, Kind::Number)
    }
}

impl From<String> for Column {
    fn from(label: String) -> Self {
        Self::figure(label)
    }
}

/// On a page, neighbours with one label show it once.
#[derive(Clone)]
pub struct Row<Cell = Tile> {
    pub label: Label,
    /// From the top of the site.
    pub link: Option<String>,
    /// One for each column.
    pub tiles: Vec<Cell>,
}

impl<Cell> Row<Cell> {
    pub fn new(label: impl Into<Label>, tiles: Vec<Cell>) -> Self {
        Self { label: label.into(), link: None, tiles }
    }
}

#[derive(Clone)]
pub struct Tile {
    /// The figure, or the word that stands for it.
    pub main: ShortText,
    /// A second figure.
    pub sub: ShortText,
    /// A status, a spread or other words that qualify the figure.
    pub mark: ShortText,
    pub tone: Tone,
    /// The length of its bar, in percent. This and the rest are only for pages.
    pub bar: Option<u32>,
    /// What pointing at it shows.
    pub details: String,
    /// The slug of the run that it leads to, whose parameters the filters go by.
    pub run: Option<String>,
    /// Any other page that it leads to, from the top of the site.
    pub link: Option<String>,
    pub figure: Option<Figure>,
}

/// What a script needs to sort a tile, and to judge it again when its rivals are hidden.
#[derive(Clone, Copy, Default)]
pub struct Figure {
    pub value: f64,
    pub noise: Option<f64>,
    /// Equal for the figures of a table that compete.
    pub contest: Option<usize>,
    pub is_lower_better: bool,
}

impl Tile {
    pub fn word(word: &str, tone: Tone) -> Self {
        let (sub, mark, details) = Default::default();
        Self { main: word.into(), sub, mark, tone, bar: None, details, run: None, link: None, figure: None }
    }

    pub fn blank() -> Self {
        Self::word(human::MISSING, Tone::Blank)
    }

    pub fn status(status: Status) -> Self {
        Self::word(status.label(), Tone::of_status(status))
    }

    pub fn text(main: impl AsRef<str>, small: impl AsRef<str>) -> Self {
        Self { mark: small.as_ref().into(), ..Self::word(main.as_ref(), Tone::Text) }
    }

    pub fn number(text: impl AsRef<str>, value: f64) -> Self {
        Self { figure: Some(Figure { value, ..Figure::default() }), ..Self::text(text, "") }
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        [&self.main, &self.sub, &self.mark].into_iter().map(ShortText::as_str).filter(|line| !line.is_empty())
    }
}
