//! A study's figure against a parameter, such as speed against size.

use std::collections::{BTreeMap, BTreeSet};

use super::wording::{Wording, figure, opening};
use crate::analysis::study::{Axis, Level, Place, Slot, Table};
use crate::model::{Better, Phase, human, key};
use crate::render::chart::{self, COLOURS, Chart, Marks, Plot, Point, Series};

const MOST_CHARTS: usize = 4;

/// One for each test, since the figures of two say nothing of each other.
pub fn charts(words: &Wording, table: &Table) -> Vec<Chart> {
    let (study, space) = (words.study, words.space());
    let Some(against) = study.plan.against.as_ref().and_then(|key| space.axis(key).ok()) else { return Vec::new() };
    let axes = [&study.axes.rows[..], &study.axes.columns].concat();
    let tests: Vec<Axis> = axes.into_iter().filter(|axis| space.is_test(*axis) && *axis != against).collect();
    let mut by_test = BTreeMap::<_, Vec<&Slot>>::new();
    for slot in table.slots.values() {
        let at = slot.entry.at;
        by_test.entry((at.phase == Phase::Prefill, slot.entry.place(space, &tests), at)).or_default().push(slot);
    }
    let all = by_test.len();
    let charts = by_test.iter().filter_map(|((_, place, _), slots)| {
        let test = (!tests.is_empty()).then(|| format!("At {}.", human::list(&words.phrases(&tests, place))));
        let cut = (all > MOST_CHARTS).then(|| format!("One of {all} tests."));
        Some(scatter(words, slots, against)?.remarked(test.into_iter().chain(cut)))
    });
    charts.take(MOST_CHARTS).collect()
}

/// A row is named at its best point. Each column has a colour, and where they are too many only that point shows.
fn scatter(words: &Wording, slots: &[&Slot], against: Axis) -> Option<Chart> {
    let (study, space, measure) = (words.study, words.space(), words.study.measures[0]);
    let setups = |axes: &[Axis]| Vec::from_iter(axes.iter().copied().filter(|axis| !space.is_test(*axis)));
    let (rows, columns) = (setups(&study.axes.rows), setups(&study.axes.columns));
    let (mut by_row, mut unplaced) = (BTreeMap::<Place, Vec<(Place, Point)>>::new(), 0);
    for slot in slots {
        let Some(estimate) = slot.scores[0].valid() else { continue };
        let (row, column) = (slot.entry.place(space, &rows), slot.entry.place(space, &columns));
        let level: Level = slot.entry.level(space, against);
        let Some(x) = space.value(against, level).and_then(|value| value.number()) else {
            unplaced += 1;
            continue;
        };
        let name = words.name(&[&rows[..], &columns].concat(), &[&row[..], &column].concat());
        let tooltip = format!("{name}: {} at {}", figure(measure, estimate.value, false), words.phrase(against, level));
        let point = Point { x, y: estimate.value, deviation: estimate.deviation, tooltip, link: None };
        by_row.entry(row).or_default().push((column, point));
    }
    let rivals: BTreeSet<Place> = by_row.values().flatten().map(|(column, _)| column.clone()).collect();
    let is_coloured = (2..=COLOURS).contains(&rivals.len());
    let sign = if measure.better() == Better::Lower { -1.0 } else { 1.0 };
    let mut series = Vec::new();
    for (row, mut points) in by_row {
        points.sort_by(|a, b| (sign * b.1.y).total_cmp(&(sign * a.1.y)));
        points.truncate(if is_coloured { COLOURS } else { 1 });
        series.extend(points.into_iter().enumerate().map(|(rank, (column, point))| Series {
            label: if rank == 0 { words.name(&rows, &row) } else { String::new() },
            colour: rivals.iter().position(|rival| *rival == column).filter(|_| is_coloured),
            points: vec![Some(point)],
        }));
    }
    let x = chart::Axis::fitting(Series::points(&series).map(|point| point.x))?.named(words.axis(against));
    let is_size = key::known(space.key(against)).is_some_and(|known| known.kind == key::Kind::Gigabytes);
    let x = if is_size { x.in_unit("GB") } else { x };
    let y = chart::Axis::fitting(Series::heights(&series))?;
    let names = rivals.iter().filter(|_| is_coloured).map(|rival| words.name(&columns, rival)).collect();
    let remarks = [
        (rivals.len() > COLOURS).then(|| "The best figure of each row.".to_owned()),
        (unplaced > 0)
            .then(|| format!("Left out: {} without {}.", human::counted(unplaced, "figure"), words.axis(against))),
    ];
    let title = opening(&words.caption(measure, Some(slots.first()?.entry.at.phase)));
    Some(Chart {
        title: format!("{title} against {}", words.axis(against)),
        remarks: remarks.into_iter().flatten().collect(),
        marks: Marks::Points(Plot { x, y, series }, names),
    })
}
