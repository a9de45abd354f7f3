//! Places a sheet's rectangles and text, from the top down.

use std::ops::Range;

use super::drawing::{Anchor, Drawing, Rectangle};
use super::palette::Paint;
use crate::render::sheet::fold::{self, AXIS_NAME, COLUMN, COLUMN_HEAD, Folding, LIST_FIELD, ROW_LABEL};
use crate::render::sheet::font::Font;
use crate::render::sheet::{Kind, List, Note, Sheet, Table, Tile, Tone, cautions, legend};

const MARGIN: i32 = 16;
const GAP: i32 = 3;

const TITLE: Font = Font::bold(16);
const HEADING: Font = Font::bold(13);
const BODY: Font = Font::plain(13);
const SMALL: Font = Font::plain(12);

/// Always 600 px wide, so that a column of that width shows the text at its full size.
pub fn sheets(sheets: &[Sheet]) -> Drawing {
    let mut page = Layout::new(COLUMN, usize::MAX);
    for sheet in sheets {
        page.head(sheet, &cautions(&sheet.notes));
        for chart in &sheet.charts {
            page.heading(&chart.title, &chart.caption());
            page.drawing.height += 6;
            chart.draw(&mut page.drawing, MARGIN);
        }
        sheet.tables.iter().for_each(|table| page.table(table));
        sheet.lists.iter().for_each(|list| page.list(list));
        page.legend(&legend(&sheet.notes));
    }
    page.drawing
}

/// The first table with its cautions and legend, cut to what stays legible in a link preview.
pub fn card(sheet: &Sheet) -> Drawing {
    const COLUMNS: usize = 9;
    const ROWS: usize = 6;
    const NOTES: usize = 3;
    let mut page = Layout::new(800, 2);
    let cautions = cautions(&sheet.notes);
    page.head(sheet, &cautions[..cautions.len().min(NOTES)]);
    let mut is_cut = cautions.len() > NOTES;
    if let Some(mut table) = sheet.tables.first().cloned() {
        is_cut |= table.columns.len() > COLUMNS || table.rows.len() > ROWS;
        table.columns.truncate(COLUMNS);
        table.rows.truncate(ROWS);
        table.rows.iter_mut().for_each(|row| row.tiles.truncate(COLUMNS));
        page.table(&table);
    }
    let cut = is_cut.then(|| Note::new("Part of the matrix", "the page has the rest."));
    page.legend(&cut.iter().chain(legend(&sheet.notes).into_iter().take(NOTES)).collect::<Vec<_>>());
    page.drawing
}

struct Layout {
    drawing: Drawing,
    /// Between the margins.
    width: i32,
    /// Of one paragraph.
    most_lines: usize,
}

impl Layout {
    fn new(width: i32, most_lines: usize) -> Self {
        Self { drawing: Drawing::new(width + 2 * MARGIN), width, most_lines }
    }

    fn head(&mut self, sheet: &Sheet, cautions: &[&Note]) {
        self.drawing.height += 12;
        self.paragraph(&sheet.title, TITLE, Paint::Ink, 0);
        self.paragraph(&sheet.subtitle, BODY, Paint::Soft, 0);
        if !cautions.is_empty() {
            let y = self.drawing.height + 8;
            self.drawing.height = y + 6;
            cautions.iter().for_each(|note| self.note(note, Paint::On(Tone::Warning), 10));
            self.drawing.height += 6;
            let (width, height) = (self.width, self.drawing.height - y);
            self.drawing.boxes.push(Rectangle { x: MARGIN, y, width, height, paint: Paint::Tile(Tone::Warning) });
        }
    }

    /// The caption follows on the heading's line if there is room.
    fn heading(&mut self, heading: &str, caption: &str) {
        self.drawing.height += 12;
        self.paragraph(heading, HEADING, Paint::Ink, 0);
        let indent = HEADING.width(heading) + 6;
        if !heading.is_empty() && indent + BODY.width(caption) <= self.width {
            let place = (MARGIN + indent, baseline(self.drawing.height - BODY.line(), BODY));
            self.drawing.text(place, Anchor::Start, caption, BODY, Paint::Soft);
        } else {
            self.paragraph(caption, BODY, Paint::Soft, 0);
        }
    }

    fn table(&mut self, table: &Table) {
        self.heading(&table.heading, &table.caption);
        let folding = Folding::of(table, self.width);
        for band in &folding.bands {
            self.column_heads(table, &folding, band);
            for (label, tiles) in folding.rows(table, band) {
                self.row(label, tiles, &folding);
            }
        }
    }

    fn column_heads(&mut self, table: &Table, folding: &Folding, band: &Range<usize>) {
        let left = MARGIN + folding.label_width;
        self.drawing.height += 6;
        if !table.column_axis.is_empty() && folding.heads(table, band).iter().any(|it| it.kind == Kind::Figure) {
            let texts = folding.heads(table, band).iter().take_while(|column| column.kind != Kind::Figure).count();
            let middle = left + folding.tile_width * (texts + band.len()) as i32 / 2;
            let place = (middle, baseline(self.drawing.height, AXIS_NAME));
            self.drawing.text(place, Anchor::Middle, &table.column_axis, AXIS_NAME, Paint::Soft);
            self.drawing.height += AXIS_NAME.line() + GAP;
        }
        let corner = Block::of([(table.row_axis.as_str(), AXIS_NAME)], folding.label_width - GAP);
        let head = |head| Block::of([(head, COLUMN_HEAD)], folding.tile_width - fold::TILE_PADDING);
        let heads: Vec<Block> = folding.heads(table, band).iter().map(|column| head(column.label.as_str())).collect();
        let bottom = self.drawing.height + heads.iter().map(Block::height).fold(corner.height(), i32::max);
        corner.draw(&mut self.drawing, (MARGIN, bottom - corner.height()), Anchor::Start, Paint::Soft);
        for (column, head) in (0..).zip(&heads) {
            let middle = left + folding.tile_width * column + (folding.tile_width - GAP) / 2;
            head.draw(&mut self.drawing, (middle, bottom - head.height()), Anchor::Middle, Paint::Ink);
        }
        self.drawing.height = bottom + GAP;
    }

    fn row(&mut self, label: &str, tiles: &[Tile], folding: &Folding) {
        let label = Block::of([(label, ROW_LABEL)], folding.label_width - GAP);
        let block = |tile| Block::of(fold::lines(tile, folding.is_tight), folding.tile_width - fold::TILE_PADDING);
        let blocks: Vec<Block> = tiles.iter().map(block).collect();
        let (y, width) = (self.drawing.height, folding.tile_width - GAP);
        let height = blocks.iter().map(Block::height).fold(label.height(), i32::max) + 10;
        label.draw(&mut self.drawing, (MARGIN, y + (height - label.height()) / 2), Anchor::Start, Paint::Ink);
        for (column, (tile, block)) in (0..).zip(tiles.iter().zip(&blocks)) {
            let x = MARGIN + folding.label_width + folding.tile_width * column;
            if tile.tone != Tone::Blank {
                self.drawing.boxes.push(Rectangle { x, y, width, height, paint: Paint::Tile(tile.tone) });
            }
            let place = (x + width / 2, y + (height - block.height()) / 2);
            block.draw(&mut self.drawing, place, Anchor::Middle, Paint::On(tile.tone));
        }
        self.drawing.height += height + GAP;
    }

    fn list(&mut self, list: &List) {
        self.heading(&list.heading, "");
        for band in fold::list_bands(list, self.width) {
            for (index, row) in std::iter::once(&list.columns).chain(&list.rows).enumerate() {
                let (top, mut x) = (self.drawing.height + 5, MARGIN);
                for (column, width) in &band {
                    let field = row.get(*column).map(|field| (field.as_str(), LIST_FIELD));
                    let block = Block::of(field, width - fold::LIST_PADDING);
                    let paint = if index == 0 { Paint::Soft } else { Paint::Ink };
                    block.draw(&mut self.drawing, (x, top), Anchor::Start, paint);
                    self.drawing.height = self.drawing.height.max(top + block.height() + 6);
                    x += width;
                }
                self.drawing.rule(MARGIN, self.drawing.height - 1, self.width);
            }
            self.drawing.height += 6;
        }
    }

    fn legend(&mut self, notes: &[&Note]) {
        self.drawing.height += if notes.is_empty() { 0 } else { 8 };
        notes.iter().for_each(|note| self.note(note, Paint::Soft, 0));
        self.drawing.height += 13;
    }

    fn note(&mut self, note: &Note, paint: Paint, inset: i32) {
        self.paragraph(&[&note.term, ": ", &note.text].concat(), SMALL, paint, inset);
    }

    fn paragraph(&mut self, text: &str, font: Font, paint: Paint, inset: i32) {
        let mut lines = font.wrap(text, self.width - 2 * inset);
        for line in lines.by_ref().take(self.most_lines) {
            self.drawing.text((MARGIN + inset, baseline(self.drawing.height, font)), Anchor::Start, line, font, paint);
            self.drawing.height += font.line();
        }
        if let (Some(_), Some(last)) = (lines.next(), self.drawing.labels.last_mut()) {
            last.text.push('…');
        }
    }
}

/// Text wrapped to a width, for a place that depends on its height.
struct Block<'a>(Vec<(&'a str, Font)>);

impl<'a> Block<'a> {
    fn of(texts: impl IntoIterator<Item = (&'a str, Font)>, width: i32) -> Self {
        let wrapped = |(text, font): (&'a str, Font)| font.wrap(text, width).map(move |line| (line, font));
        Self(texts.into_iter().flat_map(wrapped).collect())
    }

    fn height(&self) -> i32 {
        self.0.iter().map(|(_, font)| font.line()).sum()
    }

    fn draw(&self, drawing: &mut Drawing, (x, mut top): (i32, i32), anchor: Anchor, paint: Paint) {
        for (line, font) in &self.0 {
            drawing.text((x, baseline(top, *font)), anchor, line, *font, paint);
            top += font.line();
        }
    }
}

/// Of the line of text that starts at `top`.
fn baseline(top: i32, font: Font) -> i32 {
    top + font.size + 1
}
