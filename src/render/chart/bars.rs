//! Bars from zero, one below the other.

use std::ops::Range;

use super::pen::Area;
use super::{Bar, NAME, TEXT};
use crate::render::picture::drawing::{Anchor, Drawing};
use crate::render::picture::palette::Paint;
use crate::render::sheet::Tone;

const THICKNESS: i32 = 18;

pub fn draw(drawing: &mut Drawing, bars: &[Bar], across: Range<i32>) -> Option<()> {
    let width = across.len() as i32;
    let reach = |bar: &Bar| bar.value + bar.deviation.unwrap_or(0.0);
    let longest = bars.iter().map(reach).reduce(f64::max).filter(|longest| longest.is_normal())?;
    let names = bars.iter().map(|bar| TEXT.width(&bar.label)).max()?;
    // Long names stand above their bars.
    let is_beside = names < width * 2 / 5;
    let left = across.start + if is_beside { names + 10 } else { 0 };
    let right = across.end - bars.iter().map(|bar| NAME.width(&bar.shown)).max()? - 24;
    for bar in bars {
        if is_beside {
            drawing.text((left - 10, drawing.height + 14), Anchor::End, &bar.label, TEXT, Paint::Ink);
        } else {
            for line in TEXT.wrap(&bar.label, width) {
                drawing.height += 16;
                drawing.text((left, drawing.height - 4), Anchor::Start, line, TEXT, Paint::Ink);
            }
        }
        let lower = drawing.height + 1 + THICKNESS;
        let area = Area::new(left..right, lower - THICKNESS..lower);
        let (length, end) = (bar.value / longest, reach(bar) / longest);
        let tone = if bar.is_best { Tone::Best } else { Tone::Heat(3) };
        area.rectangle(drawing, Paint::Tile(tone), [(0.0, 0.0), (length, 1.0)])?;
        if end - length > 0.005 {
            area.rectangle(drawing, Paint::Ink, [((2.0 * length - end).max(0.0), 0.5), (end, 0.5)])?;
        }
        let (font, shown) = if bar.is_best { (NAME, format!("{} ★", bar.shown)) } else { (TEXT, bar.shown.clone()) };
        drawing.text((area.pixel((end, 0.0)).0 + 6, lower - 5), Anchor::Start, &shown, font, Paint::Ink);
        drawing.height = lower + 7;
    }
    Some(())
}
