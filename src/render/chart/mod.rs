//! The one kind of chart. It becomes a `Drawing`, which pages, SVG and PNG paint in their own theme.

mod axis;
mod bars;
pub mod kinds;
mod names;
mod pen;
mod plot;

use askama::Template;

pub use axis::Axis;

use super::picture::drawing::{Anchor, Drawing};
use super::picture::palette::Paint;
use super::sheet::font::Font;

/// As many as the palette has.
pub const COLOURS: usize = 8;

const TEXT: Font = Font::plain(12);
const NAME: Font = Font::bold(12);

#[derive(Template)]
#[template(path = "parts/chart.html")]
pub struct Chart {
    pub title: String,
    /// Sentences that the reader must know, such as that lines were left out. What is odd about an axis is added.
    pub remarks: Vec<String>,
    pub marks: Marks,
}

pub enum Marks {
    Lines(Plot),
    /// Each series is named beside one of its points, where there is room. Then the name of each colour, if any.
    Points(Plot, Vec<String>),
    /// The best first.
    Bars(Vec<Bar>),
}

pub struct Plot {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
}

#[derive(Default)]
pub struct Series {
    pub label: String,
    /// Keeps one colour for one thing across charts. Without it, lines are coloured in order, and points alike.
    pub colour: Option<usize>,
    /// `None` breaks the line.
    pub points: Vec<Option<Point>>,
}

#[derive(Clone, Default)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// Of `y`.
    pub deviation: Option<f64>,
    pub tooltip: String,
    pub link: Option<String>,
}

pub struct Bar {
    pub label: String,
    pub value: f64,
    pub deviation: Option<f64>,
    pub shown: String,
    pub is_best: bool,
}

impl Series {
    pub fn points(all: &[Self]) -> impl Iterator<Item = &Point> + Clone {
        all.iter().flat_map(|series| &series.points).flatten()
    }

    fn end(&self) -> Option<&Point> {
        self.points.iter().flatten().next_back()
    }

    /// What an axis must cover to show every point with its deviation.
    pub fn heights(all: &[Self]) -> impl Iterator<Item = f64> + Clone {
        Self::points(all).flat_map(|point| {
            let spread = point.deviation.unwrap_or(0.0).min(point.y / 2.0);
            [point.y - spread, point.y + spread]
        })
    }
}

impl Chart {
    pub fn lines(title: String, x: Axis, y: Axis, series: Vec<Series>) -> Self {
        Self { title, remarks: Vec::new(), marks: Marks::Lines(Plot { x, y, series }) }
    }

    pub fn remarked(mut self, remarks: impl IntoIterator<Item = String>) -> Self {
        self.remarks.extend(remarks);
        self
    }

    pub fn plot(&self) -> Option<&Plot> {
        match &self.marks {
            Marks::Lines(plot) | Marks::Points(plot, _) => Some(plot),
            Marks::Bars(_) => None,
        }
    }

    /// All that stands under the title.
    pub fn caption(&self) -> String {
        let remarks = self.remarks.iter().map(String::as_str).chain(self.plot().and_then(|plot| plot.y.remark()));
        remarks.collect::<Vec<_>>().join(" ")
    }

    /// Adds the marks below what the drawing holds, between two margins.
    pub fn draw(&self, drawing: &mut Drawing, margin: i32) {
        let across = margin..drawing.width - margin;
        match &self.marks {
            Marks::Lines(lines) => plot::lines(drawing, lines, across),
            Marks::Points(points, colours) => plot::points(drawing, points, colours, across),
            Marks::Bars(bars) => bars::draw(drawing, bars, across),
        };
    }

    pub fn at_width(&self, width: i32) -> Drawing {
        let mut drawing = Drawing::new(width);
        self.draw(&mut drawing, 0);
        drawing
    }

    /// For a whole page, half of one, and a phone. Scaling one to another would make its text too small.
    /// `assets/chart.css` shows the one that fits.
    fn sizes(&self) -> impl Iterator<Item = Drawing> {
        let widths = if matches!(self.marks, Marks::Points(..)) { &[1040, 520, 320][..] } else { &[520, 320] };
        widths.iter().map(|width| {
            let mut drawing = self.at_width(*width);
            // So many points are too close to hit in a small chart, and their words would double the page.
            if *width < 1040 && matches!(self.marks, Marks::Points(..)) && drawing.markers.len() > 60 {
                drawing.markers.iter_mut().for_each(|it| (it.tooltip, it.link) = (String::new(), None));
            }
            drawing
        })
    }
}

/// Charts that stand alone, under a heading and a sentence.
pub fn draw_titled(heading: &str, answer: &str, charts: &[Chart], width: i32) -> Drawing {
    const MARGIN: i32 = 20;
    let mut drawing = Drawing::new(width);
    let paragraph = |drawing: &mut Drawing, text: &str, font: Font, paint| {
        for line in font.wrap(text, width - 2 * MARGIN) {
            drawing.height += font.line();
            drawing.text((MARGIN, drawing.height), Anchor::Start, line, font, paint);
        }
    };
    drawing.height = 12;
    paragraph(&mut drawing, heading, Font::bold(17), Paint::Ink);
    drawing.height += 4;
    paragraph(&mut drawing, answer, Font::plain(13), Paint::Ink);
    for chart in charts {
        drawing.height += 14;
        paragraph(&mut drawing, &chart.title, Font::bold(13), Paint::Ink);
        paragraph(&mut drawing, &chart.caption(), TEXT, Paint::Soft);
        drawing.height += 8;
        chart.draw(&mut drawing, MARGIN);
    }
    drawing.height += 16;
    drawing
}
