//! A table of several runs on a page. `assets/table.js` gives it its controls.

use askama::Template;

use crate::render::markdown::Html;
use crate::render::sheet::{Column, Figure, Kind, Row, Table, Tile, Tone};

/// A table with more columns may not fit across the page, and scrolls within its own box.
const FEW_COLUMNS: usize = 8;
/// One with more figures than this is set small, and takes the margins of the page too.
const MANY_FIGURES: usize = 11;

#[derive(Template)]
#[template(path = "parts/table.html")]
struct View<'a> {
    table: &'a Table,
    id: &'a str,
    root: &'a str,
    figures: usize,
    filters: Html,
}

/// `id` tells its choices in the address from those of the page's other tables; tabs share theirs.
pub fn html(table: &Table, id: &str, root: &str) -> anyhow::Result<Html> {
    let figures = table.columns.iter().filter(|column| column.kind == Kind::Figure).count();
    let filters = Html(serde_json::to_string(&table.filters)?.replace('<', "\\u003c"));
    Ok(Html(View { table, id, root, figures, filters }.render()?))
}

impl View<'_> {
    fn class(column: &Column) -> &'static str {
        match column.kind {
            Kind::Figure => "figure",
            Kind::Text => "text",
            Kind::Number => "text number",
            Kind::Winner => "winner",
        }
    }

    fn cells<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = (&'a Tile, &'a Column)> {
        row.tiles.iter().zip(&self.table.columns)
    }

    fn repeats_name(&self, row: &usize) -> bool {
        *row > 0 && self.table.rows[row - 1].label == self.table.rows[*row].label
    }

    /// The row's columns of text, which a phone shows under its name.
    fn folded(&self, row: &Row) -> Option<String> {
        let texts = self.cells(row).filter(|(_, column)| matches!(column.kind, Kind::Text | Kind::Number));
        let texts = texts.map(|(tile, _)| tile).filter(|tile| tile.main != crate::model::human::MISSING);
        let texts: Vec<String> = texts
            .map(|tile| match tile.mark.is_empty() {
                true => tile.main.to_string(),
                false => format!("{} ({})", tile.main, tile.mark.trim_start_matches('(').trim_end_matches(')')),
            })
            .collect();
        Some(texts.join(" · ")).filter(|text| !text.is_empty())
    }

    /// The value, and in a contest its number and the noise. Digits are a fifth of a large page.
    fn data(figure: &Figure) -> String {
        let short = |number: f64, digits: usize| format!("{number:.digits$e}").parse().unwrap_or(number);
        match figure.contest {
            Some(contest) => format!("{} {contest} {}", short(figure.value, 4), short(figure.noise.unwrap_or(0.0), 2)),
            None => short(figure.value, (figure.value.log10() as usize + 1).max(2)).to_string(),
        }
    }

    fn is_lower_better(&self, column: &usize) -> bool {
        self.table.rows.iter().find_map(|row| row.tiles[*column].figure).is_some_and(|figure| figure.is_lower_better)
    }
}

/// Where a line may break: between the words of `vulkan_radv` or `acme/finch`, but not in `Q4_K_M`. Firefox also
/// needs to be told of a hyphen before a digit.
pub fn pieces(name: &str) -> Vec<&str> {
    let may_break = |at: &usize| {
        let (before, after) = name.split_at(*at);
        let starts_word = after.chars().take_while(char::is_ascii_alphabetic).count() > 2;
        (before.ends_with(['_', '/']) && !before.ends_with("__") && starts_word)
            || (before.ends_with('-') && after.starts_with(|c: char| c.is_ascii_digit()))
            || after.starts_with("__")
    };
    let breaks = name.char_indices().skip(1).map(|(at, _)| at).filter(may_break);
    let ends: Vec<usize> = [0].into_iter().chain(breaks).chain([name.len()]).collect();
    ends.windows(2).map(|ends| &name[ends[0]..ends[1]]).collect()
}
