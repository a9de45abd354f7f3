//! Sheets as pictures. One layout feeds both SVG and PNG.

mod badge;
pub mod drawing;
mod layout;
mod lettering;
pub mod palette;
mod raster;
mod vector;

use anyhow::ensure;

pub use badge::{badge, badge_labels};
use drawing::Drawing;

use super::chart::Chart;
use super::sheet::Sheet;
use super::sheet::fold::COLUMN;

/// A drawing with the name that a screen reader gives it.
pub struct Picture {
    pub drawing: Drawing,
    pub title: String,
}

impl Picture {
    /// Laid out for a column of 600 px.
    pub fn of(sheets: &[Sheet]) -> Self {
        let titles: Vec<&str> = sheets.iter().map(|sheet| sheet.title.as_str()).collect();
        Self { drawing: layout::sheets(sheets), title: titles.join("; ") }
    }

    pub fn svg(&self) -> anyhow::Result<String> {
        Ok(vector::write(&self.drawing, &self.title, true)?)
    }

    /// At twice the drawing's size, for sharp text on dense screens.
    pub fn png(&self) -> anyhow::Result<Vec<u8>> {
        const MOST_PIXELS: f32 = 64e6;
        let drawing = &self.drawing;
        let area = (drawing.width as f32) * (drawing.height as f32);
        ensure!(area <= MOST_PIXELS, "too large for one PNG; name fewer runs, or use --format svg");
        let scale = if area * 4.0 <= MOST_PIXELS { 2 } else { 1 };
        raster::write(drawing, drawing.width as u32 * scale, drawing.height as u32 * scale, None)
    }

    /// What an iframe of 600 px or more needs for the same sheet. `assets/sheet.css` sets it no taller than this.
    pub fn frame_height(&self) -> u32 {
        (self.drawing.height.unsigned_abs() + 8).next_multiple_of(10)
    }
}

pub fn svg(sheets: &[Sheet]) -> anyhow::Result<String> {
    Picture::of(sheets).svg()
}

/// A chart without a background, for use within HTML.
pub fn chart_svg(chart: &Chart) -> askama::Result<String> {
    vector::write(&chart.at_width(COLUMN), &chart.title, false)
}

pub fn png(sheets: &[Sheet]) -> anyhow::Result<Vec<u8>> {
    Picture::of(sheets).png()
}

/// The picture that a chat shows for a link to a run.
pub struct Card(Drawing);

impl Card {
    pub const WIDTH: u32 = 1200;
    pub const HEIGHT: u32 = 630;

    pub(super) fn of(sheet: &Sheet) -> Self {
        Self(layout::card(sheet))
    }

    /// Whether `png` is this very picture, so that drawing it again can be skipped.
    pub fn is_drawn_in(&self, png: &[u8]) -> bool {
        memchr::memmem::find(png, self.fingerprint().as_bytes()).is_some() && png.ends_with(b"IEND\xaeB`\x82")
    }

    pub fn draw(&self) -> anyhow::Result<Vec<u8>> {
        raster::write(&self.0, Self::WIDTH, Self::HEIGHT, Some(self.fingerprint()))
    }

    /// Covers the painter too, so that a new binary never keeps an old picture.
    fn fingerprint(&self) -> String {
        use std::hash::Hash;
        const PAINTER: [&str; 4] = [
            env!("CARGO_PKG_VERSION"),
            include_str!("raster.rs"),
            include_str!("lettering.rs"),
            include_str!("palette.rs"),
        ];
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        (PAINTER, &self.0).hash(&mut hasher);
        format!("{:032x}", hasher.digest128())
    }
}
