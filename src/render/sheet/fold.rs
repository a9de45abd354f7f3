//! Fits a table into a column of text: first with smaller type, then by folding its columns into bands.

use std::ops::Range;

use super::font::Font;
use super::{Column, List, Row, Table, Tile, Tone};

/// The room within the margins of an embed that is 600 px wide.
pub const COLUMN: i32 = 568;

/// The most columns that a page of the site can print side by side.
pub const ON_PAPER: usize = 9;

pub const ROW_LABEL: Font = Font::bold(12);
pub const COLUMN_HEAD: Font = Font::bold(12);
pub const AXIS_NAME: Font = Font::plain(12);
pub const LIST_FIELD: Font = Font::plain(12);

/// Between the text of two tiles that stand side by side.
pub const TILE_PADDING: i32 = 6;
pub const LIST_PADDING: i32 = 12;

/// How a table is set. `assets/sheet.css` has the same sizes.
pub struct Folding {
    pub label_width: i32,
    pub tile_width: i32,
    /// Below this, a figure would not fit its tile.
    pub least_tile_width: i32,
    /// Whether it needs the smaller type, whose lines may wrap.
    pub is_tight: bool,
    /// The columns that stand side by side. Each band goes under the one before.
    pub bands: Vec<Range<usize>>,
}

impl Folding {
    pub fn for_column(table: &Table) -> Self {
        Self::of(table, COLUMN)
    }

    pub fn of(table: &Table, width: i32) -> Self {
        let count = table.columns.len().max(1);
        let heads = table.columns.iter().map(|head| COLUMN_HEAD.longest_word(&head.label).min(110)).fold(36, i32::max);
        let roomy = widest(table, false, Font::width).max(heads) + 2 * TILE_PADDING;
        // A figure never wraps, and a smaller line keeps room for a time with its unit.
        let unbroken = |font: Font, text: &str| match font.width(text) {
            whole if font.bold || whole <= 54 => whole,
            _ => font.longest_word(text).max(54),
        };
        let least = |is_tight| widest(table, is_tight, unbroken).max(heads) + TILE_PADDING;

        let labels = table.rows.iter().map(|row| ROW_LABEL.width(&row.label));
        let spare = width.saturating_sub(roomy.saturating_mul(count as i32));
        // Names wrap a little more if that saves a fold.
        let unfolded = width.saturating_sub(least(true).saturating_mul(count as i32));
        let narrowest = if unfolded >= 110 { unfolded.min(160) } else { 160 };
        let label_width = (labels.fold(AXIS_NAME.width(&table.row_axis), i32::max) + 6).min(spare.max(narrowest));
        let room = width - label_width;
        let most = if roomy <= room / count as i32 { count } else { (room / least(true)).max(1) as usize };
        let in_a_band = count.div_ceil(count.div_ceil(most));
        let tile_width = (room / in_a_band as i32).min(roomy.max(180));
        let is_tight = tile_width < roomy;
        let bands = (0..count).step_by(in_a_band).map(|start| start..table.columns.len().min(start + in_a_band));
        Self { label_width, tile_width, least_tile_width: least(is_tight), is_tight, bands: bands.collect() }
    }

    /// The rows of one band, without those that have nothing in it.
    pub fn rows<'a>(&self, table: &'a Table, band: &Range<usize>) -> Vec<(&'a str, &'a [Tile])> {
        let part = |row: &'a Row| Some((row.label.as_str(), row.tiles.get(band.clone())?));
        let says_something = |tile: &Tile| tile.tone != Tone::Blank || !tile.mark.is_empty();
        let rows = table.rows.iter().filter_map(part);
        rows.filter(|(_, tiles)| self.bands.len() == 1 || tiles.iter().any(says_something)).collect()
    }

    pub fn heads<'a>(&self, table: &'a Table, band: &Range<usize>) -> &'a [Column] {
        &table.columns[band.clone()]
    }
}

/// A tile's lines of text, each with its font.
pub fn lines(tile: &Tile, is_tight: bool) -> impl Iterator<Item = (&str, Font)> {
    let small = Font::plain(if is_tight { 11 } else { 12 });
    let first = if tile.tone.is_word() { small } else { Font::bold(if is_tight { 14 } else { 16 }) };
    tile.lines().enumerate().map(move |(line, text)| (text, if line == 0 { first } else { small }))
}

fn widest(table: &Table, is_tight: bool, measure: impl Fn(Font, &str) -> i32) -> i32 {
    /// All tiles are as wide as the widest, so a long name wraps instead.
    const WIDEST_TEXT: i32 = 64;
    let width = |tile: &Tile| {
        let width = lines(tile, is_tight).map(|(text, font)| measure(font, text)).max().unwrap_or(0);
        if tile.tone == Tone::Text { width.min(WIDEST_TEXT) } else { width }
    };
    table.rows.iter().flat_map(|row| &row.tiles).map(width).max().unwrap_or(0)
}

/// The columns of a list in bands, each column with its width. The first column leads every band.
pub fn list_bands(list: &List, width: i32) -> Vec<Vec<(usize, i32)>> {
    const WRAPS_BEYOND: i32 = 150;
    let natural: Vec<i32> = (0..list.columns.len())
        .map(|column| {
            let fields = std::iter::once(&list.columns).chain(&list.rows).filter_map(|row| row.get(column));
            fields.map(|field| LIST_FIELD.width(field)).fold(0, i32::max) + LIST_PADDING
        })
        .collect();
    let used = |band: &[(usize, i32)]| band.iter().map(|(_, width)| width).sum::<i32>();
    let mut columns = natural.iter().map(|natural| WRAPS_BEYOND.min(*natural)).enumerate();
    let Some(first) = columns.next() else { return Vec::new() };
    let mut bands = vec![vec![first]];
    for column in columns {
        match bands.last_mut() {
            Some(band) if used(band) + column.1 <= width => band.push(column),
            _ => bands.push(vec![first, column]),
        }
    }
    for band in &mut bands {
        let wrapping = band.iter().filter(|(column, given)| natural[*column] > *given).count() as i32;
        let share = (width - used(band)) / wrapping.max(1);
        band.iter_mut().for_each(|(column, given)| *given = natural[*column].min(*given + share));
    }
    bands
}
