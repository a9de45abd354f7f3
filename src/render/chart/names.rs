//! Where the names of a chart's series stand.

use std::ops::Range;

use super::{NAME, TEXT};
use crate::render::picture::drawing::{Anchor, Drawing, Marker};
use crate::render::picture::palette::Paint;

const MARKER_ROOM: i32 = 16;

/// More names than this find no room among the points.
const MOST_TRIED: usize = 120;

type Pixel = (i32, i32);
/// Across and down.
type Room = (Range<i32>, Range<i32>);

/// Each name moves from the height of its line's end only as far as it must to clear the others.
pub fn at_ends(drawing: &mut Drawing, mut ends: Vec<(i32, &str, Paint)>, (right, bottom): Pixel) {
    const LINE: i32 = 15;
    ends.sort_by_key(|(y, ..)| *y);
    let mut free = 0;
    for (index, (y, label, paint)) in ends.iter().enumerate() {
        free = free.max(*y).min(bottom + 4 - LINE * (ends.len() - 1 - index) as i32);
        drawing.text((right + 12, free + 4), Anchor::Start, label, NAME, *paint);
        free += LINE;
    }
}

/// A legend under the chart.
pub fn below<'a>(drawing: &mut Drawing, names: impl Iterator<Item = (&'a str, Paint)>, across: Range<i32>) {
    let mut x = across.end;
    for (label, paint) in names {
        for (index, line) in NAME.wrap(label, across.len() as i32 - MARKER_ROOM).enumerate() {
            let width = MARKER_ROOM + NAME.width(line);
            if x + width > across.end || index > 0 {
                (x, drawing.height) = (across.start, drawing.height + 18);
            }
            drawing.markers.extend((index == 0).then(|| Marker::new((x + 5, drawing.height - 8), paint)));
            drawing.text((x + MARKER_ROOM, drawing.height - 4), Anchor::Start, line, NAME, paint);
            x += width + 16;
        }
    }
}

/// Names each series once, where the name covers no point and no other name, and if it can, no line.
pub fn beside_points(drawing: &mut Drawing, series: &[(&str, Vec<Pixel>)], bounds: &Room) {
    let points = series.iter().flat_map(|(_, points)| points);
    let mut taken: Vec<Room> = points.map(|(x, y)| (x - 5..x + 5, y - 5..y + 5)).collect();
    let segments = || series.iter().flat_map(|(_, points)| points.windows(2));
    for (label, points) in series.iter().filter(|(label, _)| !label.is_empty()).take(MOST_TRIED) {
        let ends = points.first().into_iter().chain(points.last());
        let is_free = |(room, _): &(Room, _)| lies_within(room, bounds) && !taken.iter().any(|other| meet(room, other));
        let free = ends.flat_map(|point| places(*point, TEXT.width(label))).filter(is_free);
        let best = free.min_by_key(|(room, _)| segments().any(|ends| crosses(ends[0], ends[1], room)));
        let Some((room, anchor)) = best else { continue };
        let x = match anchor {
            Anchor::Start => room.0.start,
            Anchor::Middle => room.0.start.midpoint(room.0.end),
            Anchor::End => room.0.end,
        };
        drawing.text((x, room.1.end - 3), anchor, label, TEXT, Paint::Ink);
        // The gap keeps a name from being read as part of the next.
        taken.push((room.0.start - 6..room.0.end + 6, room.1));
    }
}

/// Right of a point, left, above and below.
fn places((x, y): Pixel, width: i32) -> [(Room, Anchor); 4] {
    let centred = x - width / 2..x + width / 2;
    [
        ((x + 9..x + 9 + width, y - 7..y + 7), Anchor::Start),
        ((x - 9 - width..x - 9, y - 7..y + 7), Anchor::End),
        ((centred.clone(), y - 20..y - 6), Anchor::Middle),
        ((centred, y + 6..y + 20), Anchor::Middle),
    ]
}

fn meet(a: &Room, b: &Room) -> bool {
    [(&a.0, &b.0), (&a.1, &b.1)].iter().all(|(a, b)| a.start < b.end && b.start < a.end)
}

fn lies_within(inner: &Room, outer: &Room) -> bool {
    [(&inner.0, &outer.0), (&inner.1, &outer.1)].iter().all(|(a, b)| b.start <= a.start && a.end <= b.end)
}

/// Whether the room reaches the line's box, and has corners on both sides of the line.
fn crosses(from: Pixel, to: Pixel, room: &Room) -> bool {
    let span = |a: i32, b: i32| a.min(b)..a.max(b) + 1;
    let side = |(x, y): Pixel| (to.0 - from.0) * (y - from.1) > (to.1 - from.1) * (x - from.0);
    let (across, down) = room;
    let corners = [(across.end, down.start), (across.start, down.end), (across.end, down.end)];
    meet(room, &(span(from.0, to.0), span(from.1, to.1)))
        && corners.into_iter().any(|corner| side(corner) != side((across.start, down.start)))
}
