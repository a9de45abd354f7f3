//! Shapes and text at their places, in pixels from the top left. SVG and PNG paint the same drawing.

use askama::Template;

use super::palette::Paint;
use crate::model::ShortText;
use crate::render::sheet::font::Font;

#[derive(Debug, Default, Hash, Template)]
#[template(path = "parts/drawing.svg", whitespace = "preserve")]
pub struct Drawing {
    pub width: i32,
    /// Grows as things are added, each below the last.
    pub height: i32,
    pub boxes: Vec<Rectangle>,
    pub strokes: Vec<Stroke>,
    pub labels: Vec<Label>,
    pub markers: Vec<Marker>,
}

impl Drawing {
    pub fn new(width: i32) -> Self {
        Self { width, ..Self::default() }
    }

    pub fn has_links(&self) -> bool {
        self.markers.iter().any(|marker| marker.link.is_some())
    }

    pub fn text(&mut self, (x, y): (i32, i32), anchor: Anchor, text: &str, font: Font, paint: Paint) {
        if !text.is_empty() {
            self.labels.push(Label { x, y, text: text.into(), font, anchor, paint });
        }
    }

    pub fn rule(&mut self, x: i32, y: i32, width: i32) {
        self.boxes.push(Rectangle { x, y, width, height: 1, paint: Paint::Rule });
    }
}

#[derive(Debug, Hash)]
pub struct Rectangle {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
    pub paint: Paint,
}

impl Rectangle {
    /// Of its corners.
    pub fn radius(&self) -> i32 {
        (self.width.min(self.height) / 4).min(6)
    }
}

#[derive(Debug, Hash)]
pub struct Stroke {
    pub points: Vec<(i32, i32)>,
    pub paint: Paint,
}

impl Stroke {
    pub const WIDTH: f32 = 2.0;

    /// The lengths of a dash and of the gap after it, for the series that share their marker with another.
    pub fn dashes(&self) -> Option<[f32; 2]> {
        matches!(self.paint, Paint::Series(4..)).then_some([7.0, 4.0])
    }
}

/// A point of a chart. Series differ in its shape as well as in colour.
#[derive(Debug, Hash)]
pub struct Marker {
    pub centre: (i32, i32),
    pub paint: Paint,
    pub tooltip: String,
    pub link: Option<String>,
}

impl Marker {
    pub const RADIUS: u32 = 4;

    pub fn new(centre: (i32, i32), paint: Paint) -> Self {
        Self { centre, paint, tooltip: String::new(), link: None }
    }

    /// The steps from the centre to each corner in turn: a square, a triangle or a diamond. `None` is a circle.
    pub fn corners(&self) -> Option<&'static [(i32, i32)]> {
        let Paint::Series(number) = self.paint else { return None };
        match number % 4 {
            1 => Some(&[(-4, -4), (8, 0), (0, 8), (-8, 0)]),
            2 => Some(&[(0, -5), (5, 9), (-10, 0)]),
            3 => Some(&[(0, -5), (5, 5), (-5, 5), (-5, -5)]),
            _ => None,
        }
    }
}

#[derive(Debug, Hash)]
pub struct Label {
    pub x: i32,
    /// Of the baseline.
    pub y: i32,
    pub text: ShortText,
    pub font: Font,
    pub anchor: Anchor,
    pub paint: Paint,
}

/// The part of a label that stands at its `x`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Anchor {
    Start,
    Middle,
    End,
}
