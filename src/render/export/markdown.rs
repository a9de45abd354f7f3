//! Plain tables that GitHub, mdBook and MkDocs render alike.

use crate::render::sheet::{List, Sheet, Table, Tile};

pub fn write(sheet: &Sheet) -> String {
    let mut out = Markdown(String::with_capacity(4096));
    out.bold(&sheet.title);
    if !sheet.subtitle.is_empty() {
        out.raw("<br>").text(&sheet.subtitle);
    }
    out.raw("\n");
    sheet.tables.iter().for_each(|table| out.table(table));
    sheet.lists.iter().for_each(|list| out.list(list));
    if !sheet.notes.is_empty() {
        out.raw("\n");
    }
    for note in &sheet.notes {
        out.raw("- **").text(&note.term).raw(":** ").text(&note.text).raw("\n");
    }
    out.0
}

struct Markdown(String);

impl Markdown {
    fn table(&mut self, table: &Table) {
        self.raw("\n").bold(&table.heading).raw(": ").text(&table.caption);
        self.raw(". Columns: ").text(&table.column_axis.to_lowercase()).raw(".\n\n");
        self.row(std::iter::once(table.row_axis).chain(table.columns.iter().map(String::as_str)));
        self.raw("|:--|").raw(&"--:|".repeat(table.columns.len())).raw("\n");
        for row in &table.rows {
            self.raw("| ").bold(&row.label);
            row.tiles.iter().for_each(|tile| self.raw(" | ").tile(tile));
            self.raw(" |\n");
        }
    }

    fn tile(&mut self, tile: &Tile) {
        let mut lines = tile.lines();
        let emphasis = if tile.tone.is_word() { "*" } else { "**" };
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
        self.raw("\n").row(list.columns.iter().map(String::as_str));
        self.raw("|").raw(&":--|".repeat(list.columns.len())).raw("\n");
        list.rows.iter().for_each(|row| self.row(row.iter().map(String::as_str)));
    }

    fn row<'a>(&mut self, fields: impl Iterator<Item = &'a str>) {
        for field in fields {
            self.raw("| ").text(field).raw(" ");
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
