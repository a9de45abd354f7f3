//! What stands in one tile of a run's heatmap, and in its popover. Together they are half of the page.

use super::details::Figure;
use crate::render::markdown::Html;
use crate::render::markup::Markup;
use crate::render::sheet::Tile;

pub struct Face {
    /// That of the choice which shows it. `None` if it always shows.
    pub number: Option<usize>,
    pub tile: Tile,
    /// The length of its bar, in percent.
    pub bar: Option<u32>,
}

pub fn faces(faces: &[Face]) -> Html {
    let mut html = String::with_capacity(1024);
    let mut out = Markup(&mut html);
    for Face { number, tile, bar } in faces {
        match number {
            Some(number) => out.raw("<span class=\"m").number(*number).raw(" "),
            None => out.raw("<span class=\""),
        };
        match bar {
            Some(percent) => out.raw("bar\" style=\"--bar:").number(*percent).raw("%"),
            None => out.raw(tile.tone.class()),
        };
        out.raw("\"><b>").text(&tile.main).raw("</b>");
        if !tile.sub.is_empty() {
            out.raw(" <small>").text(&tile.sub).raw("</small>");
        }
        if !tile.mark.is_empty() {
            out.raw(" <small class=\"mark\">").text(&tile.mark).raw("</small>");
        }
        out.raw("</span>");
    }
    Html(html)
}

/// The items of a `<dl>`.
pub fn figures(figures: &[Figure]) -> Html {
    let mut html = String::with_capacity(1024);
    let mut out = Markup(&mut html);
    for Figure { name, value, more } in figures {
        out.raw("<dt>").text(name).raw(" <dd>").text(value).raw(" ");
        if !more.is_empty() {
            out.raw("<dd>");
        }
        for (name, value) in more {
            out.raw("<i>").raw(name).raw(" ").text(value).raw("</i> ");
        }
    }
    Html(html)
}
