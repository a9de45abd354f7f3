//! Text as outlines, in fonts that are part of the binary.

use std::sync::LazyLock;

use ab_glyph::{Font as _, FontArc, FontVec, GlyphId, OutlineCurve, Point};
use tiny_skia::{Path, PathBuilder};

use crate::render::sheet::font::Font;

static EMBEDDED: LazyLock<[Option<FontArc>; 2]> =
    LazyLock::new(|| [notosans::REGULAR_TTF, notosans::BOLD_TTF].map(|font| FontArc::try_from_slice(font).ok()));

/// Chinese, Japanese and Korean would triple the binary, so those letters come from the system if it has them.
static FALLBACK: LazyLock<Option<FontArc>> = LazyLock::new(|| {
    const PLACES: [&str; 6] = [
        "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
        "/usr/share/fonts/noto-cjk/NotoSansCJK-Regular.ttc",
        "/usr/share/fonts/google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
        "/usr/share/fonts/truetype/wqy/wqy-zenhei.ttc",
        "/System/Library/Fonts/Hiragino Sans GB.ttc",
        "C:\\Windows\\Fonts\\msyh.ttc",
    ];
    PLACES.iter().find_map(|path| FontVec::try_from_vec(std::fs::read(path).ok()?).ok()).map(FontArc::new)
});

/// The text from the start of its baseline, if it has any ink, and its length.
pub fn outline(text: &str, font: Font) -> Option<(Option<Path>, f32)> {
    let (embedded, size) = (EMBEDDED[usize::from(font.bold)].as_ref()?, font.size as f32);
    let (mut path, mut pen) = (PathBuilder::new(), 0.0);
    for c in text.chars() {
        if c == '★' {
            star(&mut path, pen, size);
            pen += 0.96 * size;
            continue;
        }
        let has_it = |face: &&FontArc| face.glyph_id(c) != GlyphId(0);
        let face = Some(embedded).filter(has_it).or_else(|| FALLBACK.as_ref().filter(has_it)).unwrap_or(embedded);
        let (id, per_unit) = (face.glyph_id(c), size / face.units_per_em()?);
        let place = |point: Point| (pen + point.x * per_unit, -point.y * per_unit);
        face.outline(id).into_iter().flat_map(|outline| outline.curves).for_each(|curve| add(&mut path, &curve, place));
        pen += face.h_advance_unscaled(id) * per_unit;
    }
    Some((path.finish(), pen))
}

fn add(path: &mut PathBuilder, curve: &OutlineCurve, place: impl Fn(Point) -> (f32, f32)) {
    let (OutlineCurve::Line(start, _) | OutlineCurve::Quad(start, ..) | OutlineCurve::Cubic(start, ..)) = *curve;
    let start = place(start);
    if path.last_point() != Some(start.into()) {
        path.move_to(start.0, start.1);
    }
    match *curve {
        OutlineCurve::Line(_, end) => path.line_to(place(end).0, place(end).1),
        OutlineCurve::Quad(_, bend, end) => path.quad_to(place(bend).0, place(bend).1, place(end).0, place(end).1),
        OutlineCurve::Cubic(_, first, second, end) => {
            let [first, second, end] = [first, second, end].map(place);
            path.cubic_to(first.0, first.1, second.0, second.1, end.0, end.1);
        }
    }
}

/// The mark of a winner, which the embedded font lacks.
fn star(path: &mut PathBuilder, pen: f32, size: f32) {
    path.move_to(pen + 0.48 * size, -0.79 * size);
    for (across, up) in [(0.745, -0.024), (0.052, 0.479), (0.908, 0.479), (0.215, -0.024)] {
        path.line_to(pen + across * size, -up * size);
    }
    path.close();
}
