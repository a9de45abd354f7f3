//! Lines and points between two axes.

use std::ops::Range;

use super::pen::Area;
use super::{COLOURS, NAME, Plot, Point, Series, TEXT, names};
use crate::render::picture::drawing::{Anchor, Drawing};
use crate::render::picture::palette::Paint;
use crate::render::sheet::Tone;

/// More markers than this would hide their line.
const MOST_MARKERS: usize = 40;

pub fn lines(drawing: &mut Drawing, plot: &Plot, across: Range<i32>) -> Option<()> {
    let painted = plot.series.iter().enumerate().map(|(index, line)| (line, paint(line.colour.unwrap_or(index))));
    let widest = plot.series.iter().map(|line| NAME.width(&line.label)).max()?;
    // Lines that end one above the other are named where they end, if there is room.
    let is_whole = |line: &Series| line.end().is_some_and(|end| plot.x.share(end.x) > 0.97);
    let names_ends = (1..across.len() as i32 / 3).contains(&widest) && plot.series.iter().all(is_whole);
    let area = frame(drawing, plot, &across, names_ends.then_some(widest + 12), 210)?;
    for (line, paint) in painted.clone() {
        draw_series(drawing, &area, plot, line, [paint; 2])?;
    }
    let named = painted.filter(|(line, _)| !line.label.is_empty());
    if names_ends {
        let height = |line: &Series| Some(area.pixel((1.0, plot.y.share(line.end()?.y))).1);
        let ends = named.filter_map(|(line, paint)| Some((height(line)?, line.label.as_str(), paint)));
        names::at_ends(drawing, ends.collect(), area.pixel((1.0, 0.0)));
    } else {
        names::below(drawing, named.map(|(line, paint)| (line.label.as_str(), paint)), across);
    }
    Some(())
}

pub fn points(drawing: &mut Drawing, plot: &Plot, colours: &[String], across: Range<i32>) -> Option<()> {
    let top = drawing.height;
    let area = frame(drawing, plot, &across, None, (across.len() as i32 / 3).max(260))?;
    for series in &plot.series {
        draw_series(drawing, &area, plot, series, [Paint::Tile(Tone::Heat(3)), paint(series.colour.unwrap_or(0))])?;
    }
    let pixel = |point: &Point| area.pixel((plot.x.share(point.x), plot.y.share(point.y)));
    let pixels = |series: &Series| series.points.iter().flatten().map(pixel).collect();
    let placed: Vec<_> = plot.series.iter().map(|series| (series.label.as_str(), pixels(series))).collect();
    let (left, bottom) = area.pixel((0.0, 0.0));
    names::beside_points(drawing, &placed, &(left..across.end, top..bottom + 4));
    let is_drawn =
        |colour: usize| plot.series.iter().any(|series| series.colour == Some(colour) && series.end().is_some());
    let drawn = colours.iter().enumerate().filter(|(colour, _)| is_drawn(*colour));
    names::below(drawing, drawn.map(|(colour, name)| (name.as_str(), paint(colour))), across);
    Some(())
}

fn paint(colour: usize) -> Paint {
    Paint::Series((colour % COLOURS) as u8)
}

/// Draws the grid and the axes' labels, and leaves `beside` pixels free on the right.
fn frame(drawing: &mut Drawing, plot: &Plot, across: &Range<i32>, beside: Option<i32>, height: i32) -> Option<Area> {
    let overhang = |(_, label): (f64, &str)| TEXT.width(label) / 2 + 4;
    let y_labels = plot.y.ticks().map(|(_, label)| TEXT.width(label)).max()? + 10;
    let left = across.start + y_labels.max(plot.x.ticks().next().map_or(0, overhang));
    let right = across.end - beside.unwrap_or(0).max(plot.x.ticks().last().map_or(0, overhang));
    let bottom = drawing.height + 8 + height;
    let area = Area::new(left..right, bottom - height..bottom);
    for (share, label) in plot.y.ticks() {
        area.rectangle(drawing, Paint::Rule, [(0.0, share), (1.0, share)])?;
        drawing.text((left - 10, area.pixel((0.0, share)).1 + 4), Anchor::End, label, TEXT, Paint::Soft);
    }
    let mut free = i32::MIN;
    for (share, label) in plot.x.ticks() {
        let (x, half) = (area.pixel((share, 0.0)).0, TEXT.width(label) / 2);
        if x - half >= free {
            drawing.text((x, bottom + 20), Anchor::Middle, label, TEXT, Paint::Soft);
            free = x + half + 12;
        }
    }
    let name = plot.x.name();
    drawing.text((left.midpoint(right), bottom + 38), Anchor::Middle, &name, TEXT, Paint::Soft);
    drawing.height = bottom + if name.is_empty() { 26 } else { 44 };
    Some(area)
}

fn draw_series(drawing: &mut Drawing, area: &Area, plot: &Plot, series: &Series, paints: [Paint; 2]) -> Option<()> {
    let [line_paint, paint] = paints;
    let place = |point: &Point| (plot.x.share(point.x), plot.y.share(point.y));
    for stretch in series.points.split(Option::is_none).filter(|stretch| stretch.len() > 1) {
        area.line(drawing, line_paint, stretch.iter().flatten().map(place).collect())?;
    }
    for point in marked(series) {
        if let Some(deviation) = point.deviation {
            let ends = [point.y - deviation, point.y + deviation].map(|y| (plot.x.share(point.x), plot.y.share(y)));
            // A shorter one would lie hidden behind its marker.
            if ends[1].1 - ends[0].1 > 0.03 {
                area.rectangle(drawing, paint, ends)?;
            }
        }
        let marker = area.marker(drawing, paint, place(point))?;
        (marker.tooltip, marker.link) = (point.tooltip.clone(), point.link.clone());
    }
    Some(())
}

/// In a crowded series only the points that no line shows, and the newest links.
fn marked(series: &Series) -> impl Iterator<Item = &Point> {
    let count = series.points.iter().flatten().count();
    let stretches = series.points.split(Option::is_none);
    let points = stretches.flat_map(|stretch| stretch.iter().flatten().map(|point| (point, stretch.len() == 1)));
    points.enumerate().filter_map(move |(index, (point, is_alone))| {
        let is_recent_link = point.link.is_some() && count - index <= MOST_MARKERS;
        (count <= MOST_MARKERS || is_alone || is_recent_link).then_some(point)
    })
}
