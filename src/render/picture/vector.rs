//! A drawing as SVG. It brings its own background, so it reads on any page, and follows the reader's theme.

use askama::Template;

use super::drawing::Drawing;
use super::palette::Paint;

#[derive(Template)]
#[template(path = "picture.svg")]
struct Svg<'a> {
    drawing: &'a Drawing,
    title: &'a str,
    /// Whether it stands alone, and so needs a background.
    is_framed: bool,
    /// Those that the drawing uses.
    paints: Vec<Paint>,
}

pub fn write(drawing: &Drawing, title: &str, is_framed: bool) -> askama::Result<String> {
    let used = (drawing.boxes.iter().map(|shape| shape.paint))
        .chain(drawing.strokes.iter().map(|stroke| stroke.paint))
        .chain(drawing.labels.iter().map(|label| label.paint))
        .chain(drawing.markers.iter().map(|marker| marker.paint));
    let mut paints = vec![Paint::Card, Paint::Rule];
    for paint in used {
        if !paints.contains(&paint) {
            paints.push(paint);
        }
    }
    Ok(Svg { drawing, title, is_framed, paints }.render()? + "\n")
}
