//! Shapes and text at their places, in pixels from the top left. SVG and PNG paint the same drawing.

use super::palette::Paint;
use crate::model::ShortText;
use crate::render::sheet::font::Font;

#[derive(Debug, Hash)]
pub struct Drawing {
    pub width: i32,
    /// Grows as things are added, each below the last.
    pub height: i32,
    pub boxes: Vec<Rectangle>,
    pub strokes: Vec<Stroke>,
    pub labels: Vec<Label>,
}

impl Drawing {
    pub fn new(width: i32) -> Self {
        Self { width, height: 0, boxes: Vec::with_capacity(32), strokes: Vec::new(), labels: Vec::with_capacity(64) }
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
    /// Of its corners. A small square is a dot.
    pub fn radius(&self) -> i32 {
        (self.width.min(self.height) / 2).min(6)
    }
}

#[derive(Debug, Hash)]
pub struct Stroke {
    pub points: Vec<(i32, i32)>,
    pub paint: Paint,
    pub dashed: bool,
}

impl Stroke {
    pub const WIDTH: f32 = 2.0;
    /// The lengths of a dash and of the gap after it.
    pub const DASH: [f32; 2] = [7.0, 4.0];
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
