//! Plain tables that GitHub, mdBook and MkDocs render alike.

use crate::render::sheet::{Kind, List, Note, Sheet, Table, Tile, Tone, cautions, legend};

const MOST_COLUMNS: usize = 10;

pub fn write(sheet: &Sheet) -> String {
    let mut out = Markdown(String::with_capacity(4096));
    out.bold(&sheet.title);
    if !sheet.subtitle.is_empty() {
        out.raw("<br>").text(&sheet.subtitle);
    }
    out.raw("\n");
    let cautions = cautions(&sheet.notes);
    for (index, note) in cautions.iter().enumerate() {
        out.raw(if index == 0 { "\n> " } else { "" }).note(note);
        out.raw(if index + 1 == cautions.len() { "\n" } else { "<br>" });
    }
    for table in &sheet.tables {
        // Markdown cannot fold, so one long row is stood on end, if its heading can name the new columns.
        if table.rows.len() == 1 && table.columns.len() > MOST_COLUMNS && !table.heading.is_empty() {
            out.table(&table.clone().turned(), sheet.is_compact);
        } else {
            out.table(table, sheet.is_compact);
        }
    }
    sheet.lists.iter().for_each(|list| out.list(list));
    for (index, note) in legend(&sheet.notes).iter().enumerate() {
        out.raw(if index == 0 { "\n- " } else { "- " }).note(note).raw("\n");
    }
    out.0
}

struct Markdown(String);

impl Markdown {
    fn table(&mut self, table: &Table, is_compact: bool) {
        self.raw("\n");
        if !table.heading.is_empty() {
            self.bold(&table.heading).raw(": ").text(&table.caption).raw(".");
            if !table.column_axis.is_empty() {
                self.raw(" Columns: ").text(&table.column_axis.to_lowercase()).raw(".");
            }
            self.raw("\n\n");
        }
        self.row(std::iter::once(&*table.row_axis).chain(table.columns.iter().map(|column| &*column.label)));
        let aligned = |kind| if matches!(kind, Kind::Text | Kind::Winner) { ":--|" } else { "--:|" };
        self.raw("|:--|").raw(&String::from_iter(table.columns.iter().map(|column| aligned(column.kind)))).raw("\n");
        let marks_best = table.rows.iter().flat_map(|row| &row.tiles).any(|tile| tile.tone == Tone::Best);
        for row in &table.rows {
            self.raw("| ").bold(&row.label);
            row.tiles.iter().for_each(|tile| self.raw(" | ").tile(tile, marks_best || is_compact));
            self.raw(" |\n");
        }
    }

    /// Bold lifts a figure from the small lines under it, unless it is kept for the best.
    fn tile(&mut self, tile: &Tile, only_best_is_bold: bool) {
        let mut lines = tile.lines();
        let is_bold = !only_best_is_bold || tile.tone == Tone::Best;
        let emphasis = match (tile.tone.is_word(), is_bold) {
            _ if tile.tone == Tone::Text => "",
            (true, _) => "*",
            (false, true) => "**",
            (false, false) => "",
        };
        self.raw(emphasis).text(lines.next().unwrap_or_default()).raw(emphasis);
        for line in lines {
            // No-break spaces keep a figure with its unit in a narrow column.
            self.raw("<br><sub>").text(&line.replace(" ms", "\u{a0}ms")).raw("</sub>");
        }
    }

    fn list(&mut self, list: &List) {
        if !list.heading.is_empty() {
            self.raw("\n").bold(&list.heading).raw("\n");
        }
        self.raw("\n").row(&list.columns);
        self.raw("|").raw(&":--|".repeat(list.columns.len())).raw("\n");
        for (row, link) in list.linked_rows() {
            match (link, row.split_first()) {
                (Some(link), Some((name, rest))) => self.raw("| ").link(name, link).raw(" ").row(rest),
                _ => self.row(row),
            }
        }
    }

    fn link(&mut self, text: &str, url: &str) -> &mut Self {
        let url = url.replace('(', "%28").replace(')', "%29").replace('|', "%7C");
        self.raw("[").text(text).raw("](").raw(&url).raw(")")
    }

    fn note(&mut self, note: &Note) -> &mut Self {
        self.raw("**").text(&note.term).raw(":** ").text(&note.text)
    }

    fn row(&mut self, fields: impl IntoIterator<Item = impl AsRef<str>>) {
        for field in fields {
            self.raw("| ").text(field.as_ref()).raw(" ");
        }
        self.raw("|\n");
    }

    fn bold(&mut self, text: &str) -> &mut Self {
        self.raw("**").text(text.trim()).raw("**")
    }

    fn raw(&mut self, markup: &str) -> &mut Self {
        self.0 += markup;
        self
    }

    /// Entities where the renderers disagree on backslashes. Braces would start their templates.
    fn text(&mut self, text: &str) -> &mut Self {
        for c in text.chars() {
            match c {
                '*' | '_' | '[' | ']' | '`' => self.0.extend(['\\', c]),
                '|' | '\\' | '<' | '>' | '&' | '~' | '$' | '{' | '}' | '^' => self.0 += &format!("&#{};", u32::from(c)),
                '\n' => self.0.push(' '),
                _ => self.0.push(c),
            }
        }
        self
    }
}
