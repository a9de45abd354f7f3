//! Places a sheet's rectangles and text. No font is at hand for SVG, so widths are generous estimates.

use std::borrow::Cow;

use unicode_width::UnicodeWidthChar;

use super::palette::Paint;
use crate::render::sheet::{List, Note, Row, Sheet, Table, Tile, Tone};

const MARGIN: i32 = 24;
const GAP: i32 = 3;
const LEAST_WIDTH: i32 = 560;

#[derive(Debug, Hash)]
pub struct Drawing {
    pub width: i32,
    pub height: i32,
    pub boxes: Vec<Rectangle>,
    pub labels: Vec<Label>,
}

#[derive(Debug, Hash)]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    pub paint: Paint,
}

#[derive(Debug, Hash)]
pub struct Label {
    pub x: i32,
    /// Of the baseline.
    pub y: i32,
    pub text: String,
    pub font: Font,
    pub centred: bool,
    pub paint: Paint,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Font {
    pub size: i32,
    pub bold: bool,
}

const TITLE: Font = Font { size: 20, bold: true };
const FIGURE: Font = Font { size: 17, bold: true };
const HEADING: Font = Font { size: 15, bold: true };
const AXIS: Font = Font { size: 13, bold: true };
const BODY: Font = Font { size: 13, bold: false };
const SMALL: Font = Font { size: 12, bold: false };

impl Font {
    pub fn width(self, text: &str) -> i32 {
        let hundredths = |c: char| match c {
            ' ' | '.' | ',' | ':' | ';' | 'i' | 'l' | 'j' | '\'' | '·' => 31,
            'f' | 't' | 'r' | '(' | ')' | '/' | '-' | 'I' => 41,
            'm' | 'w' | 'M' | 'W' | '%' | '@' | '—' => 94,
            'A'..='Z' => 70,
            ' '..='~' => 61,
            _ => 64 * c.width().unwrap_or(0) as i64,
        };
        let total: i64 = text.chars().map(hundredths).sum();
        (total * i64::from(self.size) / if self.bold { 93 } else { 100 }).min(1 << 20) as i32
    }
}

impl Drawing {
    pub fn of(sheets: &[Sheet]) -> Self {
        let tables =
            sheets.iter().flat_map(|sheet| &sheet.tables).map(|table| Columns::of(table).width(table.columns.len()));
        let lists = sheets.iter().flat_map(|sheet| &sheet.lists).map(|list| list_columns(list).iter().sum());
        let titles = sheets.iter().map(|sheet| TITLE.width(&sheet.title).min(800));
        let mut drawing = Self::new(tables.chain(lists).chain(titles).fold(LEAST_WIDTH, i32::max));
        for sheet in sheets {
            drawing.head(sheet, usize::MAX);
            sheet.tables.iter().for_each(|table| drawing.table(table, usize::MAX, usize::MAX));
            sheet.lists.iter().for_each(|list| drawing.list(list));
            drawing.notes(&sheet.notes, usize::MAX);
            drawing.height += MARGIN;
        }
        drawing
    }

    /// The first table and its legend, cut to what stays legible in a link preview.
    pub fn card(sheet: &Sheet) -> Self {
        const COLUMNS: usize = 10;
        const ROWS: usize = 6;
        let table = sheet.tables.first();
        let width = table.map_or(0, |table| Columns::of(table).width(table.columns.len().min(COLUMNS)));
        let mut drawing = Self::new(width.max(820));
        drawing.head(sheet, 2);
        table.into_iter().for_each(|table| drawing.table(table, COLUMNS, ROWS));
        let is_cut = table.is_some_and(|table| table.columns.len() > COLUMNS || table.rows.len() > ROWS);
        let cut = is_cut.then(|| Note::new("Part of the matrix", "the page has the rest."));
        drawing.notes(&cut.into_iter().chain(sheet.notes.iter().take(5).cloned()).collect::<Vec<_>>(), 2);
        drawing.height += MARGIN;
        drawing
    }

    fn new(content_width: i32) -> Self {
        Self { width: content_width + 2 * MARGIN, height: MARGIN, boxes: Vec::new(), labels: Vec::new() }
    }

    fn content_width(&self) -> i32 {
        self.width - 2 * MARGIN
    }

    fn head(&mut self, sheet: &Sheet, most_lines: usize) {
        self.height -= 6;
        self.paragraph(&sheet.title, TITLE, Paint::Ink, most_lines);
        self.paragraph(&sheet.subtitle, BODY, Paint::Soft, most_lines);
    }

    fn table(&mut self, table: &Table, most_columns: usize, most_rows: usize) {
        self.height += 14;
        self.paragraph(&table.heading, HEADING, Paint::Ink, usize::MAX);
        self.paragraph(&table.caption, BODY, Paint::Soft, usize::MAX);
        let count = table.columns.len().min(most_columns).max(1) as i32;
        let least = Columns::of(table);
        let columns =
            Columns { tile: ((self.content_width() - least.label) / count).min(least.tile.max(190)), ..least };
        self.height += 18;
        self.centred(
            MARGIN + columns.label + columns.tile * count / 2,
            self.height,
            table.column_axis,
            SMALL,
            Paint::Soft,
        );
        self.height += 18;
        self.left(MARGIN, self.height, table.row_axis, SMALL, Paint::Soft);
        for (index, head) in table.columns.iter().take(most_columns).enumerate() {
            self.centred(columns.left(index) + (columns.tile - GAP) / 2, self.height, head, AXIS, Paint::Ink);
        }
        self.height += 8;
        let height = if table.has_marks() { 68 } else { 54 };
        table.rows.iter().take(most_rows).for_each(|row| self.row(row, columns, most_columns, height));
    }

    fn row(&mut self, row: &Row, columns: Columns, most_columns: usize, height: i32) {
        let y = self.height;
        self.left(MARGIN, y + height / 2 + 5, &row.label, AXIS, Paint::Ink);
        for (index, tile) in row.tiles.iter().take(most_columns).enumerate() {
            let (x, width) = (columns.left(index), columns.tile - GAP);
            if tile.tone != Tone::Blank {
                self.boxes.push(Rectangle { x, y, width, height, paint: Paint::Tile(tile.tone) });
            }
            let lines = tile.lines().count() as i32;
            for (line, text) in (0..).zip(tile.lines()) {
                let baseline = y + height / 2 + 5 + line * 16 - (lines - 1) * 8 + i32::from(line > 0);
                self.centred(x + width / 2, baseline, text, tile_font(tile, line), Paint::On(tile.tone));
            }
        }
        self.height += height + GAP;
    }

    fn list(&mut self, list: &List) {
        self.height += 14;
        self.paragraph(&list.heading, HEADING, Paint::Ink, usize::MAX);
        let widths = list_columns(list);
        for (index, row) in std::iter::once(&list.columns).chain(&list.rows).enumerate() {
            let (top, mut x) = (self.height + 2, MARGIN);
            for (field, width) in row.iter().zip(&widths) {
                for (line, text) in (1..).zip(wrap(field, BODY, width - 16)) {
                    self.left(x, top + line * 18, &text, BODY, if index == 0 { Paint::Soft } else { Paint::Ink });
                    self.height = self.height.max(top + line * 18 + 8);
                }
                x += width;
            }
            let (y, width) = (self.height, self.content_width());
            self.boxes.push(Rectangle { x: MARGIN, y, width, height: 1, paint: Paint::Rule });
        }
    }

    fn notes(&mut self, notes: &[Note], most_lines: usize) {
        self.height += if notes.is_empty() { 0 } else { 6 };
        for note in notes {
            self.paragraph(&format!("{}: {}", note.term, note.text), SMALL, Paint::Soft, most_lines);
        }
    }

    fn paragraph(&mut self, text: &str, font: Font, paint: Paint, most_lines: usize) {
        let lines = wrap(text, font, self.content_width());
        let is_cut = lines.len() > most_lines;
        for (number, line) in (1..=most_lines).zip(lines) {
            self.height += font.size * 7 / 5;
            let line = if is_cut && number == most_lines { line + "…" } else { line };
            self.left(MARGIN, self.height, &line, font, paint);
        }
    }

    fn left(&mut self, x: i32, y: i32, text: &str, font: Font, paint: Paint) {
        self.labels.push(Label { x, y, text: text.into(), font, centred: false, paint });
    }

    fn centred(&mut self, x: i32, y: i32, text: &str, font: Font, paint: Paint) {
        self.labels.push(Label { x, y, text: text.into(), font, centred: true, paint });
    }
}

#[derive(Clone, Copy)]
struct Columns {
    label: i32,
    tile: i32,
}

impl Columns {
    /// The narrowest that hold the table's text.
    fn of(table: &Table) -> Self {
        let tiles = table.rows.iter().flat_map(|row| &row.tiles);
        let lines =
            tiles.flat_map(|tile| (0..).zip(tile.lines()).map(|(line, text)| tile_font(tile, line).width(text)));
        let labels = table.rows.iter().map(|row| AXIS.width(&row.label));
        Self {
            label: labels.fold(SMALL.width(table.row_axis), i32::max).max(54) + 10,
            tile: lines.chain(table.columns.iter().map(|head| AXIS.width(head))).fold(72, i32::max) + 16,
        }
    }

    fn width(self, count: usize) -> i32 {
        self.label + self.tile * count as i32
    }

    fn left(self, index: usize) -> i32 {
        MARGIN + self.width(index)
    }
}

fn tile_font(tile: &Tile, line: i32) -> Font {
    match line {
        0 if tile.tone.is_word() => BODY,
        0 => FIGURE,
        _ => SMALL,
    }
}

fn list_columns(list: &List) -> Vec<i32> {
    let width = |column: usize| {
        let fields = std::iter::once(&list.columns).chain(&list.rows).filter_map(|row| row.get(column));
        fields.map(|field| BODY.width(field)).fold(0, i32::max).min(300) + 24
    };
    (0..list.columns.len()).map(width).collect()
}

/// Breaks at spaces, or anywhere in a word that is longer than a line.
fn wrap(text: &str, font: Font, width: i32) -> Vec<Cow<'_, str>> {
    const LONGEST_LINE: usize = 1024;
    let mut lines = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let mut end = rest.floor_char_boundary(LONGEST_LINE);
        if end < rest.len() || font.width(rest) > width {
            let ends: Vec<usize> = rest[..end].char_indices().map(|(at, c)| at + c.len_utf8()).collect();
            end = ends[ends.partition_point(|end| font.width(&rest[..*end]) <= width).saturating_sub(1)];
            end = rest[..end].rfind(' ').filter(|_| end < rest.len()).unwrap_or(end);
        }
        lines.push(Cow::Borrowed(&rest[..end]));
        rest = rest[end..].trim_start();
    }
    lines
}
