//! Line charts as inline SVG, laid out by plotters and coloured by the page's stylesheet.

mod axis;
mod backend;
pub mod kinds;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

pub use axis::Axis;
use backend::Svg;

use super::markdown::Html;

const SIZE: (u32, u32) = (520, 290);

pub struct Chart {
    pub title: String,
    /// Says what was left out, if anything.
    pub remark: Option<String>,
    pub series: Vec<String>,
    pub svg: Html,
}

pub struct Series {
    pub label: String,
    /// `None` breaks the line.
    pub points: Vec<Option<Point>>,
}

pub struct Point {
    pub x: f64,
    pub y: f64,
    pub tooltip: String,
}

impl Series {
    fn points(all: &[Self]) -> impl Iterator<Item = &Point> + Clone {
        all.iter().flat_map(|series| &series.points).flatten()
    }
}

impl Chart {
    /// plotters only ever sees positions from 0 to 1, because it hangs on infinite and empty ranges.
    fn draw(title: String, x: &Axis, y: &Axis, series: Vec<Series>) -> Option<Self> {
        let mut svg = String::with_capacity(4096);
        let tooltips = Series::points(&series).map(|point| point.tooltip.as_str());
        let area = Svg::open(&mut svg, SIZE, &title, tooltips.collect()).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        let frame = builder.margin_top(12).margin_right(30).margin_left(62).margin_bottom(50);
        let mut chart = frame.build_cartesian_2d(0.0..1.0, 0.0..1.0).ok()?;

        let text = |text: &str, (across, down): (i32, i32), side| {
            area.draw_text(text, &TextStyle::from(("", 12)).pos(Pos::new(side, VPos::Center)), (across, down)).ok()
        };
        for (share, label) in y.ticks() {
            let ((left, down), (right, _)) = (chart.backend_coord(&(0.0, share)), chart.backend_coord(&(1.0, share)));
            area.draw(&PathElement::new([(left, down), (right, down)], backend::GRID)).ok()?;
            text(label, (left - 10, down + 4), HPos::Right)?;
        }
        for (share, label) in x.ticks() {
            let (across, bottom) = chart.backend_coord(&(share, 0.0));
            text(label, (across, bottom + 22), HPos::Center)?;
        }
        let (middle, bottom) = chart.backend_coord(&(0.5, 0.0));
        text(x.name, (middle, bottom + 44), HPos::Center)?;

        for (index, line) in series.iter().enumerate() {
            let colour = backend::series_colour(index);
            let place = |point: &Point| (x.share(point.x), y.share(point.y));
            for stretch in line.points.split(Option::is_none).filter(|stretch| stretch.len() > 1) {
                chart.draw_series(LineSeries::new(stretch.iter().flatten().map(place), colour)).ok()?;
            }
            chart.draw_series(line.points.iter().flatten().map(|point| Circle::new(place(point), 4, colour))).ok()?;
        }
        let title = if y.is_log { title + ", log scale" } else { title };
        drop(chart);
        drop(area);
        svg += "</svg>";
        Some(Self { title, remark: None, series: series.into_iter().map(|line| line.label).collect(), svg: Html(svg) })
    }
}
