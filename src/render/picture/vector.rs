//! A drawing as SVG. It brings its own background, so it reads on any page, and follows the reader's theme.

use askama::Template;

use super::layout::{Drawing, Font, Label};
use super::palette::Paint;
use crate::render::sheet::Sheet;

#[derive(Template)]
#[template(path = "matrix.svg")]
struct Svg<'a> {
    drawing: &'a Drawing,
    sheets: &'a [Sheet],
    /// Those that the drawing uses. An element's class is its index here.
    paints: Vec<Paint>,
    fonts: Vec<(Font, bool)>,
}

pub fn write(drawing: &Drawing, sheets: &[Sheet]) -> anyhow::Result<String> {
    let used = drawing.boxes.iter().map(|shape| shape.paint).chain(drawing.labels.iter().map(|label| label.paint));
    let paints = distinct([Paint::Card, Paint::Rule].into_iter().chain(used));
    let fonts = distinct(drawing.labels.iter().map(|label| (label.font, label.centred)));
    Ok(Svg { drawing, sheets, paints, fonts }.render()? + "\n")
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
    fn paint(&self, paint: &Paint) -> usize {
        self.paints.iter().position(|known| known == paint).unwrap_or(0)
    }

    fn font(&self, label: &Label) -> usize {
        self.fonts.iter().position(|known| *known == (label.font, label.centred)).unwrap_or(0)
    }

    fn colour(&self, paint: &Paint, theme: usize) -> String {
        format!("#{:06x}", paint.colours()[theme])
    }
}
