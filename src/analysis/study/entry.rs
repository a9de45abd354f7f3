//! One setup at one test, with its repeats folded together. An entry is the most that a cell of a study may hold.

use std::collections::BTreeMap;
use std::ops::Deref;

use foldhash::{HashMap, HashMapExt};

use super::select::Observation;
use super::space::{Axis, Level, Space};
use crate::analysis::{Cell, Economy, Position, Targets};
use crate::model::{Load, Metric, Tokens};

#[derive(Clone)]
pub struct Entry<'a> {
    /// Equal for runs whose setups are.
    pub setup: usize,
    /// Those that measured it; never empty.
    pub runs: Vec<usize>,
    pub at: Position,
    /// The context that the first run really had.
    pub length: Option<Tokens>,
    pub cell: Held<'a>,
    pub capacity: Option<Reach>,
}

/// As `Cow`, but small: a study moves thousands of entries, and few have a cell of their own.
#[derive(Clone)]
pub enum Held<'a> {
    OfRun(&'a Cell),
    Folded(Box<Cell>),
}

impl Deref for Held<'_> {
    type Target = Cell;

    fn deref(&self) -> &Cell {
        match self {
            Self::OfRun(cell) => cell,
            Self::Folded(cell) => cell,
        }
    }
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

impl Entry<'_> {
    pub fn run(&self) -> usize {
        self.runs[0]
    }

    /// Whether the server completed far fewer requests a second than arrived.
    pub fn falls_behind(&self) -> bool {
        /// The wait for the last answer lowers the achieved rate even of a server with time to spare.
        const KEEPS_UP: f64 = 0.8;
        let counts = self.cell.counts;
        let counted =
            counts.completed.zip(counts.measured).map(|(completed, seconds)| completed as f64 / seconds.get());
        let achieved = self.cell.value(Metric::REQUESTS).or(counted);
        achieved.zip(self.at.load.rate()).is_some_and(|(achieved, offered)| achieved < KEEPS_UP * offered.get())
    }

    pub fn level(&self, space: &Space, axis: Axis) -> Level {
        space.level(self.run(), self.at, axis)
    }

    pub fn place(&self, space: &Space, axes: &[Axis]) -> Vec<Level> {
        axes.iter().map(|axis| self.level(space, *axis)).collect()
    }
}

/// A number for each run, equal where the setups are and where the runs agree on `also`.
pub fn setups(space: &Space, also: &[Axis]) -> Vec<usize> {
    numbered(space, |axis| space.dimensions[axis].is_setup() || also.contains(&axis), true)
}

/// A number for each run, equal where the runs agree on the axes that count.
pub fn numbered(space: &Space, counts: impl Fn(Axis) -> bool, counts_unshown: bool) -> Vec<usize> {
    let counts: Vec<bool> = (0..space.dimensions.len()).map(counts).collect();
    let mut known = HashMap::new();
    let number = |run: usize| {
        let mut setup = space.settings(run).to_vec();
        setup.retain(|(axis, _)| counts[*axis]);
        let next = known.len();
        *known.entry((setup, counts_unshown.then_some(space.sources[run].unshown))).or_insert(next)
    };
    (0..space.sources.len()).map(number).collect()
}

/// In the order of their setups, then of their positions.
pub fn entries<'a>(space: &Space, mut observations: Vec<Observation<'a>>, axes: &[Axis]) -> Vec<Entry<'a>> {
    let setups = setups(space, axes);
    observations.sort_by_key(|seen| (setups[seen.run], seen.at));
    let entry = |repeats: &[Observation<'a>]| {
        let first = repeats[0];
        let mut runs: Vec<usize> = repeats.iter().map(|seen| seen.run).collect();
        runs.dedup();
        let own = (repeats.len() > 1).then(|| folded(space, repeats)).flatten();
        let cell = own.map_or(Held::OfRun(first.cell), |cell| Held::Folded(cell.into()));
        Entry { setup: setups[first.run], runs, at: first.at, length: first.cell.at.context, cell, capacity: None }
    };
    observations.chunk_by(|a, b| (setups[a.run], a.at) == (setups[b.run], b.at)).map(entry).collect()
}

/// The cell that the measurements would make if one run held them all.
fn folded(space: &Space, repeats: &[Observation]) -> Option<Cell> {
    let measurements = repeats.iter().flat_map(|seen| {
        space.sources[seen.run].run.measurements.iter().filter(|own| Position::of(own) == seen.cell.at)
    });
    let first = repeats[0];
    Cell::of(first.at, &measurements.collect::<Vec<_>>(), Economy::of(&space.sources[first.run].run.setup))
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
