//! A plotters backend that writes classes instead of colours, so that charts follow the page's theme.

use std::convert::Infallible;

use plotters::style::RGBColor;
use plotters_backend::text_anchor::HPos;
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind};

use crate::render::markup::Markup;

pub const GRID: RGBColor = RGBColor(0, 0, 0);

/// Circle, square, triangle and diamond, from their centre: series differ in shape as well as colour.
const MARKERS: [&str; 4] =
    ["m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "m-3.5-3.5h7v7h-7z", "m0-5 4.5 8.5h-9z", "m0-5 5 5-5 5-5-5z"];

/// Not a real colour: it carries the series' number to the backend.
pub fn series_colour(index: usize) -> RGBColor {
    RGBColor(1, index as u8, 0)
}

fn series_of(style: &impl BackendStyle) -> Option<usize> {
    let (is_series, index, _) = style.color().rgb;
    (is_series == 1).then_some(index.into())
}

#[derive(Default)]
pub struct Marker<'a> {
    pub tooltip: &'a str,
    pub link: Option<&'a str>,
}

pub struct Svg<'a> {
    out: Markup<'a>,
    size: (u32, u32),
    /// In drawing order.
    markers: std::vec::IntoIter<Marker<'a>>,
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

impl<'a> Svg<'a> {
    /// The caller closes the element.
    pub fn open(out: &'a mut String, size: (u32, u32), title: &str, markers: Vec<Marker<'a>>) -> Self {
        // A screen reader does not look for links inside an image.
        let role = if markers.iter().any(|marker| marker.link.is_some()) { "group" } else { "img" };
        let mut out = Markup(out);
        out.raw("<svg role=\"").raw(role).raw("\" viewBox=\"0 0 ").pair((size.0 as i32, size.1 as i32));
        out.raw("\" aria-label=\"").text(title).raw("\">");
        Self { out, size, markers: markers.into_iter() }
    }
}

impl DrawingBackend for Svg<'_> {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        self.size
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, _: BackendCoord, _: BackendColor) -> Drawn {
        Ok(())
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, style: &S) -> Drawn {
        match series_of(style) {
            Some(index) => self.out.raw("<path class=\"line s").number(index),
            None => self.out.raw("<path class=\"grid"),
        };
        self.out.raw("\" d=\"");
        for (index, point) in path.into_iter().enumerate() {
            self.out.raw(if index == 0 { "M" } else { "L" }).pair(point);
        }
        self.out.raw("\"/>");
        Ok(())
    }

    fn draw_circle<S: BackendStyle>(&mut self, centre: BackendCoord, _: u32, style: &S, _: bool) -> Drawn {
        let (index, Marker { tooltip, link }) =
            (series_of(style).unwrap_or(0), self.markers.next().unwrap_or_default());
        if let Some(link) = link {
            self.out.raw("<a href=\"").text(link).raw("\" aria-label=\"").text(tooltip).raw("\">");
        }
        self.out.raw("<path class=\"s").number(index).raw("\" d=\"M").pair(centre).raw(MARKERS[index % MARKERS.len()]);
        self.out.raw("\"><title>").text(tooltip).raw("</title></path>").raw(link.map_or("", |_| "</a>"));
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, (x, y): BackendCoord) -> Drawn {
        let class = if matches!(style.anchor().h_pos, HPos::Right) { "\" class=\"end\">" } else { "\">" };
        self.out.raw("<text x=\"").number(x).raw("\" y=\"").number(y).raw(class).text(text).raw("</text>");
        Ok(())
    }
}
