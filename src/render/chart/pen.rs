//! The plotters backend. It adds to a `Drawing` in one paint, since a colour would hold for only one theme.

use std::convert::Infallible;
use std::ops::Range;

use plotters::coord::types::RangedCoordf64;
use plotters::element::{Drawable, PointCollection};
use plotters::prelude::*;
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, DrawingErrorKind};

use crate::render::picture::drawing::{self, Drawing, Marker, Stroke};
use crate::render::picture::palette::Paint;

/// A place in a chart, as a share of each axis. plotters sees nothing else, because it hangs on extreme ranges.
pub type Shares = (f64, f64);

/// The pixels between a chart's axes.
pub struct Area(Cartesian2d<RangedCoordf64, RangedCoordf64>);

impl Area {
    pub fn new(across: Range<i32>, down: Range<i32>) -> Self {
        Self(Cartesian2d::new(0.0..1.0, 0.0..1.0, (across, down.end..down.start)))
    }

    pub fn pixel(&self, at: Shares) -> (i32, i32) {
        self.0.translate(&at)
    }

    pub fn line(&self, drawing: &mut Drawing, paint: Paint, through: Vec<Shares>) -> Option<()> {
        self.draw(drawing, paint, &PathElement::new(through, BLACK))
    }

    /// One without width or height is a hairline.
    pub fn rectangle(&self, drawing: &mut Drawing, paint: Paint, corners: [Shares; 2]) -> Option<()> {
        self.draw(drawing, paint, &Rectangle::new(corners, BLACK))
    }

    pub fn marker<'d>(&self, drawing: &'d mut Drawing, paint: Paint, at: Shares) -> Option<&'d mut Marker> {
        self.draw(drawing, paint, &Circle::new(at, Marker::RADIUS, BLACK))?;
        drawing.markers.last_mut()
    }

    fn draw<'d, E>(&self, drawing: &'d mut Drawing, paint: Paint, element: &E) -> Option<()>
    where
        E: Drawable<Pen<'d>>,
        for<'e> &'e E: PointCollection<'e, Shares>,
    {
        Pen { drawing, paint }.into_drawing_area().apply_coord_spec(self.0.clone()).draw(element).ok()
    }
}

struct Pen<'d> {
    drawing: &'d mut Drawing,
    paint: Paint,
}

type Drawn = Result<(), DrawingErrorKind<Infallible>>;

impl DrawingBackend for Pen<'_> {
    type ErrorType = Infallible;

    /// A drawing grows downwards as it is filled.
    fn get_size(&self) -> (u32, u32) {
        (self.drawing.width.unsigned_abs(), i32::MAX.unsigned_abs())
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

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(&mut self, path: I, _: &S) -> Drawn {
        let mut points = Vec::from_iter(path);
        points.dedup();
        self.drawing.strokes.push(Stroke { points, paint: self.paint });
        Ok(())
    }

    fn draw_rect<S: BackendStyle>(&mut self, a: BackendCoord, b: BackendCoord, _: &S, _: bool) -> Drawn {
        let (x, y, paint) = (a.0.min(b.0), a.1.min(b.1), self.paint);
        let (width, height) = ((a.0 - b.0).abs().max(1), (a.1 - b.1).abs().max(1));
        self.drawing.boxes.push(drawing::Rectangle { x, y, width, height, paint });
        Ok(())
    }

    fn draw_circle<S: BackendStyle>(&mut self, centre: BackendCoord, _: u32, _: &S, _: bool) -> Drawn {
        self.drawing.markers.push(Marker::new(centre, self.paint));
        Ok(())
    }
}
