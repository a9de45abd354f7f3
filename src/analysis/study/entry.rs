//! One setup at one test, with its repeats folded together. An entry is the most that a cell of a study may hold.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::measure::Measure;
use super::select::Observation;
use super::space::Space;
use crate::analysis::apart::{Axis, Level};
use crate::analysis::{Cell, Economy, Pace, Position, Targets};
use crate::model::{Load, Measurement, Metric, Run, Status, Text, Tokens};

#[derive(Clone)]
pub struct Entry<'a> {
    /// Equal for the entries of one setup.
    pub setup: usize,
    /// Those that measured it; never empty.
    pub runs: Vec<usize>,
    /// Runs of the same setup that measured it before.
    pub earlier: Vec<usize>,
    /// The one that a cell leads to: the repeat that came nearest to their median.
    run: usize,
    pub at: Position,
    /// The context that this run really had.
    pub length: Option<Tokens>,
    /// Of repeats, it has only the [`needed_metrics`].
    pub cell: Cow<'a, Cell>,
    pub capacity: Option<Reach>,
}

/// How far a setup gets within the targets, over all its loads of one kind.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    /// `None` if no load meets them.
    pub load: Option<Load>,
    /// Whether no higher load was tried, so that the setup may reach further.
    pub is_open: bool,
    pub is_rate: bool,
    /// The run that measured that load, or the lowest.
    pub run: usize,
}

impl<'a> Entry<'a> {
    /// From all that one setup measured at one position, which is not empty. The newest repeats count.
    pub fn of(space: &Space, setup: usize, all: &[Observation<'a>], wanted: &[Metric]) -> Self {
        let source = |seen: &Observation| &space.sources[seen.run];
        let recency =
            |seen: &&Observation| (seen.cell.status != Status::NotRun, source(seen).run.date, source(seen).slug);
        let sitting = source(all.iter().max_by_key(recency).unwrap_or(&all[0])).sitting;
        let (repeats, earlier): (Vec<Observation>, Vec<_>) =
            all.iter().partition(|seen| source(seen).sitting == sitting);
        let [runs, earlier] = [&repeats, &earlier].map(|all| all.iter().map(|seen| seen.run).collect());
        let first = repeats[0];
        let own = (repeats.len() > 1).then(|| folded(space, &repeats, wanted)).flatten();
        let cell = own.map_or(Cow::Borrowed(first.cell), Cow::Owned);
        // The bits of positive numbers sort as the numbers do.
        let gap = |seen: &&Observation| {
            let totals = seen.cell.value(Metric::TOTAL).zip(cell.value(Metric::TOTAL));
            totals.map_or(u64::MAX, |(own, median)| (own / median).ln().abs().to_bits())
        };
        let nearest = repeats.iter().min_by_key(gap).unwrap_or(&first);
        Self {
            setup,
            runs,
            earlier,
            run: nearest.run,
            at: first.at,
            length: nearest.cell.at.context,
            cell,
            capacity: None,
        }
    }

    /// Its repeats, in the order in which they were taken.
    pub fn measurements<'s>(&self, space: &Space<'s>) -> Vec<&'s Measurement> {
        let mut runs: Vec<&Run> = self.runs.iter().map(|run| space.sources[*run].run).collect();
        runs.sort_by_key(|run| run.date);
        let at = Position { context: self.length, ..self.at };
        runs.into_iter().flat_map(|run| &run.measurements).filter(|own| Position::of(own) == at).collect()
    }

    /// Why the cell is not valid.
    pub fn reason<'s>(&self, space: &Space<'s>) -> Option<&'s Text> {
        let mut measurements = (!self.cell.is_valid()).then(|| self.measurements(space))?.into_iter();
        measurements.find(|own| own.outcome.status() == self.cell.status)?.outcome.reason()
    }

    pub fn run(&self) -> usize {
        self.run
    }

    /// Whether the server completed far fewer requests a second than arrived.
    pub fn falls_behind(&self) -> bool {
        self.at.load.rate().is_some() && self.cell.pace != Pace::KeptUp
    }

    pub fn level(&self, space: &Space, axis: Axis) -> Level {
        space.level(self.run(), self.at, axis)
    }

    pub fn place(&self, space: &Space, axes: &[Axis]) -> Vec<Level> {
        axes.iter().map(|axis| self.level(space, *axis)).collect()
    }
}

/// What a study shows, and what every study needs for its charts and for a cell's pace. Folding all the others too
/// would be most of a study's work.
pub fn needed_metrics(measures: &[Measure]) -> Vec<Metric> {
    const ALWAYS: [Metric; 5] =
        [Metric::TOTAL, Metric::PER_REQUEST, Metric::LATENCY, Metric::COMBINED, Metric::REQUESTS];
    let is_shown = |metric: &Metric| {
        measures.contains(&Measure::Metric(*metric))
            || (metric.bare() == Metric::TTFT && measures.contains(&Measure::Capacity))
    };
    Metric::every().filter(|metric| ALWAYS.contains(metric) || is_shown(metric)).collect()
}

/// The cell that the measurements would make if one run held them all.
fn folded(space: &Space, repeats: &[Observation], wanted: &[Metric]) -> Option<Cell> {
    let measurements = repeats.iter().flat_map(|seen| {
        space.sources[seen.run].run.measurements.iter().filter(|own| Position::of(own) == seen.cell.at)
    });
    let first = repeats[0];
    Cell::of(first.at, &measurements.collect::<Vec<_>>(), Economy::of(&space.sources[first.run].run.setup), wanted)
}

/// Gives each entry the reach of its setup at its phase and context.
pub fn add_capacity(entries: &mut [Entry], targets: Targets) {
    let mut families = BTreeMap::<_, Vec<&mut Entry>>::new();
    for entry in entries.iter_mut().filter(|entry| entry.at.load != Load::Unstated) {
        let Position { phase, context, load } = entry.at;
        families.entry((entry.setup, phase, context, load.rate().is_some())).or_default().push(entry);
    }
    for ((.., is_rate), mut family) in families {
        let load = targets.largest_load(family.iter().map(|entry| &*entry.cell)).map(|cell| cell.at.load);
        let run = family.iter().find(|entry| Some(entry.at.load) == load).unwrap_or(&family[0]).run();
        let is_open = load.is_some() && load == family.iter().map(|entry| entry.at.load).max();
        family.iter_mut().for_each(|entry| entry.capacity = Some(Reach { load, is_open, is_rate, run }));
    }
}

/// One entry for each reach, for a study that shows nothing else.
pub fn without_loads(entries: &mut Vec<Entry>) {
    entries.retain(|entry| entry.capacity.is_some());
    let family = |entry: &Entry| (entry.setup, entry.at.phase, entry.at.context, entry.at.load.rate().is_some());
    entries.dedup_by(|later, first| {
        let is_same = family(later) == family(first);
        if is_same {
            first.runs.extend(later.runs.iter().filter(|run| !first.runs.contains(run)).collect::<Vec<_>>());
        }
        is_same
    });
    // Requests at once sort first, so they speak for a setup that has loads of both kinds.
    entries.dedup_by_key(|entry| (entry.setup, entry.at.phase, entry.at.context));
    entries.iter_mut().for_each(|entry| entry.at.load = Load::Unstated);
}
