//! The cells that a history follows through its runs, as charts and as columns of speeds.

use std::collections::BTreeMap;

use super::steps::{Step, Track, day};
use super::trends::speed_or_status;
use crate::analysis::{self, Lengths, Position, Side};
use crate::model::{Metric, human};
use crate::render::Subject;
use crate::render::chart::{self, Chart, Point, Series, kinds};
use crate::render::labels::Labels;
use crate::render::sheet::comparison::changes;

/// The steps of one setup, or the runs of the setups that were measured on one day.
pub struct Steps<'a> {
    pub heading: String,
    pub columns: Vec<String>,
    /// Newest first.
    pub rows: Vec<StepRow<'a>>,
}

pub struct StepRow<'a> {
    pub step: &'a Step<'a>,
    /// Only where the heading does not name it.
    pub setup: Option<&'a str>,
    pub speeds: Vec<String>,
}

pub struct Tracked {
    pub tracked: Vec<Position>,
    lengths: Lengths,
    labels: Labels,
}

impl Tracked {
    /// The runs are oldest first.
    pub fn of(runs: &[&Subject], tracks: &[Track]) -> Self {
        let sides: Vec<Side> = runs.iter().map(|subject| changes::side(subject)).collect();
        let lengths = Lengths::of(sides.iter().copied());
        let moved = tracks.iter().take(chart::COLOURS).flat_map(|track| &track.trends.moved);
        let tracked = analysis::tracked_cells(&sides, &lengths, moved.copied());
        Self { labels: Labels::of_contexts(tracked.iter().filter_map(|at| at.context)), tracked, lengths }
    }

    fn cell<'a>(&self, step: &Step<'a>, at: Position) -> Option<&'a analysis::Cell> {
        step.subject
            .grid
            .phase(at.phase)
            .iter()
            .find(|cell| cell.at.load == at.load && self.lengths.position(cell) == at)
    }

    fn name(&self, at: Position) -> String {
        human::capitalized(&self.labels.cell(at))
    }

    pub fn table<'a>(&self, heading: String, tracks: &[&'a Track<'a>], names_setups: bool) -> Steps<'a> {
        let steps = tracks.iter().flat_map(|track| track.steps.iter().rev().map(move |step| (*track, step)));
        let is_measured = |at: &&Position| steps.clone().any(|(_, step)| self.cell(step, **at).is_some());
        let columns: Vec<Position> = self.tracked.iter().filter(is_measured).copied().collect();
        let speed = |step: &Step, at: &Position| speed_or_status(self.cell(step, *at));
        let rows = steps.map(|(track, step)| StepRow {
            step,
            setup: names_setups.then_some(track.label.as_str()),
            speeds: columns.iter().map(|at| speed(step, at)).collect(),
        });
        Steps { heading, rows: rows.collect(), columns: columns.iter().map(|at| self.name(*at)).collect() }
    }

    /// A line for each setup, in its own colour on every chart. It passes over runs that did not try the cell.
    pub fn chart<'a>(&self, at: Position, tracks: &[&'a Track<'a>]) -> Option<Chart> {
        let (drawn, left_out) = tracks.split_at(tracks.len().min(chart::COLOURS));
        let tried = |track: &&'a Track<'a>| track.steps.iter().filter(|step| self.cell(step, at).is_some()).collect();
        let (days, slots) = slots(drawn.iter().map(tried).collect());
        // Lines stand a little apart, so that equal speeds do not hide each other's points.
        let apart = (0.014 * days.len().saturating_sub(1) as f64).min(0.6 / drawn.len() as f64);
        let point = |line: usize, step: &Step, speed: f64| {
            let track = drawn[line];
            let more = if step.differences.len() > 1 { ", and more" } else { "" };
            let change = step.differences.first().map_or(String::new(), |first| format!(" ({first}{more})"));
            let setup = if track.label.is_empty() { String::new() } else { format!("{}, ", track.label) };
            Point {
                x: slots[&step.place] as f64 + apart * (line as f64 - (drawn.len() - 1) as f64 / 2.0),
                y: speed,
                deviation: None,
                tooltip: format!("{setup}{}: {}{change}", day(step.subject), Metric::TOTAL.show_with_unit(speed)),
                link: Some(format!("../../runs/{}/index.html", step.subject.slug)),
            }
        };
        let line = |(colour, track): (usize, &&Track)| {
            let cells = track.steps.iter().filter_map(|step| Some((step, self.cell(step, at)?)));
            let points = cells.map(|(step, cell)| Some(point(colour, step, cell.value(Metric::TOTAL)?))).collect();
            Series { label: track.label.clone(), colour: Some(colour), points }
        };
        let lines = drawn.iter().enumerate().map(line).filter(|line| line.points.iter().any(Option::is_some));
        let chart = kinds::trend(format!("{}: tok/s", self.name(at)), days, lines.collect())?;
        let remark = (!left_out.is_empty()).then(|| format!("The {} setups that were measured last.", drawn.len()));
        Some(chart.remarked(remark))
    }
}

/// The day of each slot along a chart's axis, and each step's slot. Setups that ran on one day stand in line.
fn slots(tracks: Vec<Vec<&Step>>) -> (Vec<String>, BTreeMap<usize, usize>) {
    let steps = tracks.iter().enumerate().flat_map(|(track, steps)| steps.iter().map(move |step| (track, step)));
    let mut steps: Vec<_> = steps.map(|(track, step)| (step.place, track, step.day, day(step.subject))).collect();
    steps.sort_unstable();
    let (mut days, mut slots) = (Vec::new(), BTreeMap::new());
    for one_day in steps.chunk_by(|a, b| a.2 == b.2) {
        let mut next = vec![days.len(); tracks.len()];
        for (place, track, _, day) in one_day {
            slots.insert(*place, next[*track]);
            next[*track] += 1;
            days.resize(days.len().max(next[*track]), day.clone());
        }
    }
    (days, slots)
}
