//! A drawing as SVG. It brings its own background, so it reads on any page, and follows the reader's theme.

use askama::Template;

use super::drawing::{Anchor, Drawing, Label, Stroke};
use super::palette::Paint;
use crate::render::markup::Markup;
use crate::render::sheet::font::Font;

#[derive(Template)]
#[template(path = "matrix.svg")]
struct Svg<'a> {
    drawing: &'a Drawing,
    title: &'a str,
    /// Whether it stands alone, and so needs a background.
    is_framed: bool,
    /// Those that the drawing uses. An element's class is its index here.
    paints: Vec<Paint>,
    fonts: Vec<(Font, Anchor)>,
}

pub fn write(drawing: &Drawing, title: &str, is_framed: bool) -> anyhow::Result<String> {
    let used = drawing.boxes.iter().map(|shape| shape.paint).chain(drawing.labels.iter().map(|label| label.paint));
    let used = used.chain(drawing.strokes.iter().map(|stroke| stroke.paint));
    let paints = distinct([Paint::Card, Paint::Rule].into_iter().chain(used));
    let fonts = distinct(drawing.labels.iter().map(|label| (label.font, label.anchor)));
    let mut svg = String::with_capacity(8192);
    Svg { drawing, title, is_framed, paints, fonts }.render_into(&mut svg)?;
    Ok(svg + "\n")
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut seen, item| {
        if !seen.contains(&item) {
            seen.push(item);
        }
        seen
    })
}

impl Svg<'_> {
    fn boxes(&self) -> String {
        let mut svg = String::with_capacity(2048);
        let mut out = Markup(&mut svg);
        for shape in &self.drawing.boxes {
            out.raw("\n<rect class=\"p").number(self.paint(&shape.paint));
            out.raw("\" x=\"").number(shape.x).raw("\" y=\"").number(shape.y);
            out.raw("\" width=\"").number(shape.width).raw("\" height=\"").number(shape.height);
            out.raw("\" rx=\"").number(shape.radius()).raw("\"/>");
        }
        svg
    }

    fn labels(&self) -> String {
        let mut svg = String::with_capacity(4096);
        let mut out = Markup(&mut svg);
        for label in &self.drawing.labels {
            out.raw("\n<text class=\"f").number(self.font(label)).raw(" p").number(self.paint(&label.paint));
            out.raw("\" x=\"").number(label.x).raw("\" y=\"").number(label.y);
            out.raw("\">").text(&label.text).raw("</text>");
        }
        svg
    }

    fn paint(&self, paint: &Paint) -> usize {
        self.paints.iter().position(|known| known == paint).unwrap_or(0)
    }

    fn font(&self, label: &Label) -> usize {
        self.fonts.iter().position(|known| *known == (label.font, label.anchor)).unwrap_or(0)
    }

    /// In hexadecimal digits.
    fn colour(&self, paint: &Paint, theme: usize) -> String {
        let colour = paint.colours()[theme];
        (0..6).rev().filter_map(|place| char::from_digit((colour >> (4 * place)) & 0xf, 16)).collect()
    }
}
