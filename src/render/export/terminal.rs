//! A heatmap in ANSI colours, which reads as well with the colours stripped.

use std::ops::Range;

use anstyle::{Ansi256Color, AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::render::sheet::{List, Sheet, Table, Tile, Tone, cautions, legend};

const BOLD: Style = Style::new().bold();
const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
const DIM: Style = Style::new().dimmed();

/// A table wider than `width` is folded into several.
pub fn write(sheet: &Sheet, width: Option<usize>) -> String {
    let mut out = format!("{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}\n", sheet.title, sheet.subtitle);
    out.extend(cautions(&sheet.notes).iter().map(|note| format!("{CAUTION}{}:{CAUTION:#} {}\n", note.term, note.text)));
    for table in &sheet.tables {
        out.push('\n');
        if !table.heading.is_empty() {
            out += &format!("{BOLD}{}{BOLD:#}  {DIM}{}{DIM:#}\n", table.heading, table.caption);
        }
        let lines = table.rows.iter().flat_map(|row| &row.tiles).flat_map(Tile::lines);
        let tile_width = widest(lines.chain(table.columns.iter().map(|column| column.label.as_str()))) + 2;
        let label_width = widest(table.rows.iter().map(|row| row.label.as_str()).chain([table.row_axis.as_str()]));
        let fit = width.map_or(usize::MAX, |width| width.saturating_sub(label_width) / (tile_width + 1)).max(1);
        for start in (0..table.columns.len()).step_by(fit) {
            let columns = start..table.columns.len().min(start.saturating_add(fit));
            out += &part(table, columns, label_width, tile_width);
        }
    }
    out.extend(sheet.lists.iter().map(list));
    let legend = legend(&sheet.notes);
    if !legend.is_empty() {
        out.push('\n');
    }
    out.extend(legend.iter().map(|note| format!("{BOLD}{}:{BOLD:#} {}\n", note.term, note.text)));
    out
}

fn part(table: &Table, columns: Range<usize>, label_width: usize, tile_width: usize) -> String {
    let mut out = format!("{}  {DIM}{}{DIM:#}\n", padded("", label_width), table.column_axis);
    out += &format!("{DIM}{}{DIM:#}", padded(&table.row_axis, label_width));
    out.extend(
        table.columns[columns.clone()]
            .iter()
            .map(|head| format!(" {BOLD}{}{BOLD:#}", set_right(&head.label, tile_width))),
    );
    out.push('\n');
    for row in &table.rows {
        let tiles = &row.tiles[columns.clone()];
        for line in 0..tiles.iter().map(|tile| tile.lines().count()).max().unwrap_or(1) {
            out += &format!("{BOLD}{}{BOLD:#}", padded(if line == 0 { &row.label } else { "" }, label_width));
            for tile in tiles {
                let style = if line == 0 && !tile.tone.is_word() { style(tile.tone).bold() } else { style(tile.tone) };
                out += &format!(" {style}{}{style:#}", set_right(tile.lines().nth(line).unwrap_or(""), tile_width));
            }
            out.push('\n');
        }
    }
    out
}

fn list(list: &List) -> String {
    const WIDEST: usize = 48;
    let all = || std::iter::once(&list.columns).chain(&list.rows);
    let width = |column: usize| widest(all().filter_map(|row| Some(row.get(column)?.as_str()))).min(WIDEST);
    let widths: Vec<usize> = (0..list.columns.len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let fields: Vec<String> = row.iter().zip(&widths).map(|(field, width)| padded(field, *width)).collect();
        fields.join("  ").trim_end().to_owned()
    };
    let rows: String = list.rows.iter().map(|row| line(row) + "\n").collect();
    format!("\n{BOLD}{}{BOLD:#}\n{DIM}{}{DIM:#}\n{rows}", list.heading, line(&list.columns))
}

fn widest<'a>(texts: impl Iterator<Item = &'a str>) -> usize {
    texts.map(UnicodeWidthStr::width).max().unwrap_or(0)
}

fn padded(text: &str, width: usize) -> String {
    text.to_owned() + &" ".repeat(width.saturating_sub(text.width()))
}

fn set_right(text: &str, width: usize) -> String {
    " ".repeat(width.saturating_sub(text.width() + 1)) + text + " "
}

/// From the 256-colour palette, which every terminal in use has.
fn style(tone: Tone) -> Style {
    const HEAT: [(u8, u8); 8] = [(195, 16), (153, 16), (117, 16), (75, 16), (33, 16), (26, 231), (25, 231), (18, 231)];
    let on = |(background, text): (u8, u8)| Ansi256Color(text).on(Ansi256Color(background));
    match tone {
        Tone::Heat(step) => on(HEAT[usize::from(step) % HEAT.len()]),
        Tone::Best => on(HEAT[6]),
        Tone::Better => on(HEAT[2]),
        Tone::Worse => on((216, 16)),
        Tone::Marked | Tone::Warning => AnsiColor::Yellow.on_default(),
        Tone::Error => AnsiColor::Red.on_default(),
        Tone::Skipped | Tone::Blank => DIM,
        Tone::Neutral | Tone::Text => Style::new(),
    }
}
