//! A drawing as PNG, in the light theme.

use anyhow::Context;
use tiny_skia::{Color, FillRule, LineJoin, Path, PathBuilder, Pixmap, StrokeDash, Transform};

use super::drawing::{Anchor, Drawing, Marker, Rectangle, Stroke};
use super::lettering;
use super::palette::Paint;

/// Fits the drawing into `width` by `height` pixels, centred.
pub fn write(drawing: &Drawing, width: u32, height: u32, fingerprint: Option<String>) -> anyhow::Result<Vec<u8>> {
    let scale = (width as f32 / drawing.width as f32).min(height as f32 / drawing.height as f32);
    let margin = |all: u32, used: i32| ((all as f32 - used as f32 * scale) / 2.0).round();
    let fit = Transform::from_row(scale, 0.0, 0.0, scale, margin(width, drawing.width), margin(height, drawing.height));
    let mut pixmap = Pixmap::new(width, height).context("the picture has no size")?;
    pixmap.fill(colour(Paint::Card));
    let fill = |pixmap: &mut Pixmap, path: Option<Path>, paint, place: Transform| {
        path.inspect(|path| pixmap.fill_path(path, &ink(paint), FillRule::Winding, place, None));
    };
    drawing.boxes.iter().for_each(|shape| fill(&mut pixmap, rounded(shape), shape.paint, fit));
    for stroke in &drawing.strokes {
        let dash = stroke.dashes().and_then(|lengths| StrokeDash::new(lengths.into(), 0.0));
        let style = tiny_skia::Stroke { width: Stroke::WIDTH, line_join: LineJoin::Round, dash, ..Default::default() };
        if let Some(path) = through(stroke.points.iter().copied()) {
            pixmap.stroke_path(&path, &ink(stroke.paint), &style, fit, None);
        }
    }
    for label in &drawing.labels {
        let (path, length) = lettering::outline(&label.text, label.font).context("the embedded font cannot be read")?;
        let before = match label.anchor {
            Anchor::Start => 0.0,
            Anchor::Middle => length / 2.0,
            Anchor::End => length,
        };
        fill(&mut pixmap, path, label.paint, fit.pre_translate(label.x as f32 - before, label.y as f32));
    }
    drawing.markers.iter().for_each(|marker| fill(&mut pixmap, marked(marker), marker.paint, fit));

    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(png::Filter::Up);
    if let Some(fingerprint) = fingerprint {
        encoder.add_text_chunk("Comment".into(), fingerprint)?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixmap.data())?;
    writer.finish()?;
    Ok(bytes)
}

fn colour(paint: Paint) -> Color {
    let [_, red, green, blue] = paint.colours()[0].to_be_bytes();
    Color::from_rgba8(red, green, blue, u8::MAX)
}

fn ink(paint: Paint) -> tiny_skia::Paint<'static> {
    tiny_skia::Paint { shader: tiny_skia::Shader::SolidColor(colour(paint)), ..Default::default() }
}

fn through(points: impl Iterator<Item = (i32, i32)>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for (x, y) in points {
        if path.is_empty() { path.move_to(x as f32, y as f32) } else { path.line_to(x as f32, y as f32) }
    }
    path.finish()
}

fn marked(marker: &Marker) -> Option<Path> {
    let (x, y) = marker.centre;
    let Some(corners) = marker.corners() else {
        return PathBuilder::from_circle(x as f32, y as f32, Marker::RADIUS as f32);
    };
    through(corners.iter().scan((x, y), |at, (across, down)| {
        *at = (at.0 + across, at.1 + down);
        Some(*at)
    }))
}

fn rounded(shape: &Rectangle) -> Option<Path> {
    let [left, top, right, bottom, radius] =
        [shape.x, shape.y, shape.x + shape.width, shape.y + shape.height, shape.radius()].map(|at| at as f32);
    let mut path = PathBuilder::new();
    path.move_to(left, top + radius);
    path.quad_to(left, top, left + radius, top);
    path.line_to(right - radius, top);
    path.quad_to(right, top, right, top + radius);
    path.line_to(right, bottom - radius);
    path.quad_to(right, bottom, right - radius, bottom);
    path.line_to(left + radius, bottom);
    path.quad_to(left, bottom, left, bottom - radius);
    path.finish()
}
