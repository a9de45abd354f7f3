//! Entries laid out as tabs, rows and columns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};

use super::entry::Entry;
use super::measure::Measure;
use super::plan::Pick;
use super::space::Space;
use crate::analysis::Estimate;
use crate::analysis::apart::{Axis, LOAD, Level, Place};
use crate::model::{Better, Phase, Status};

#[derive(Debug, Clone, Default)]
pub struct Axes {
    pub tabs: Vec<Axis>,
    pub rows: Vec<Axis>,
    pub columns: Vec<Axis>,
    /// Whether the best is marked along each row, rather than down each column.
    pub is_along_rows: bool,
    /// Those whose levels compete.
    pub rivals: Vec<Axis>,
    /// Those that nobody asked for, which keep different measurements apart.
    pub joined: Vec<Axis>,
}

impl Axes {
    /// Setups in the columns compete if there are any, and otherwise those in the rows.
    pub fn new(space: &Space, tabs: Vec<Axis>, rows: Vec<Axis>, columns: Vec<Axis>) -> Self {
        let is_along_rows = columns.iter().any(|axis| !space.is_test(*axis));
        let rivals = if is_along_rows { &columns } else { &rows }.iter().copied();
        let rivals = rivals.filter(|axis| !space.is_test(*axis)).collect();
        Self { tabs, rows, columns, is_along_rows, rivals, joined: Vec::new() }
    }

    pub fn all(&self) -> Vec<Axis> {
        [&self.tabs[..], &self.rows, &self.columns].concat()
    }

    /// Those on which rivals are equal.
    pub fn fixed(&self) -> Vec<Axis> {
        self.all().into_iter().filter(|axis| !self.rivals.contains(axis)).collect()
    }
}

pub struct Table<'a> {
    pub tab: Place,
    pub rows: Vec<Place>,
    pub columns: Vec<Place>,
    /// By row and column.
    pub slots: BTreeMap<(usize, usize), Slot<'a>>,
}

impl<'a> Table<'a> {
    pub fn slots_of(&self, phase: Phase) -> impl Iterator<Item = &Slot<'a>> {
        self.slots.values().filter(move |slot| slot.entry.at.phase == phase)
    }
}

pub struct Slot<'a> {
    pub entry: Entry<'a>,
    /// A run of each setup that it was picked over.
    pub passed_over: Vec<usize>,
    /// One for each of the study's measures.
    pub scores: Vec<Score>,
}

#[derive(Debug, Clone, Copy)]
pub struct Score {
    pub estimate: Option<Estimate>,
    pub status: Status,
    pub is_best: bool,
    /// Equal for the figures of a table that are set against each other.
    pub contest: usize,
    /// How much of the best figure it reaches among those that it competes with, from 0 to 1.
    pub share: Option<f64>,
    /// Percent from that best figure.
    pub from_best: Option<f64>,
    /// Percent from the base, which is 0 for the base itself.
    pub change: Option<f64>,
    pub is_base: bool,
}

impl Score {
    fn of(measure: Measure, entry: &Entry) -> Self {
        let (estimate, status) = measure.of(entry);
        Self {
            estimate,
            status,
            is_best: false,
            contest: 0,
            share: None,
            from_best: None,
            change: None,
            is_base: false,
        }
    }

    /// What may win, and be compared.
    pub fn valid(&self) -> Option<Estimate> {
        self.estimate.filter(|_| self.status == Status::Valid)
    }
}

pub struct Layout<'s, 'a> {
    pub space: &'s Space<'a>,
    pub axes: &'s Axes,
    pub order: &'s BTreeMap<Axis, Vec<Level>>,
    pub measures: &'s [Measure],
    pub pick: Option<Pick>,
}

impl<'a> Layout<'_, 'a> {
    pub fn tables(&self, entries: Vec<Entry<'a>>) -> Vec<Table<'a>> {
        let [tabs, rows, columns] = [&self.axes.tabs, &self.axes.rows, &self.axes.columns];
        let (places, numbers) = self.places(tabs, &entries);
        let mut in_tab: Vec<Vec<Entry>> = places.iter().map(|_| Vec::new()).collect();
        entries.into_iter().zip(numbers).for_each(|(entry, tab)| in_tab[tab].push(entry));
        let table = |(tab, entries): (Place, Vec<Entry<'a>>)| {
            let [(rows, row_of), (columns, column_of)] = [rows, columns].map(|axes| self.places(axes, &entries));
            let mut cells = BTreeMap::<_, Vec<Entry>>::new();
            for (entry, at) in entries.into_iter().zip(row_of.into_iter().zip(column_of)) {
                cells.entry(at).or_insert_with(|| Vec::with_capacity(1)).push(entry);
            }
            let slots = cells.into_iter().filter_map(|(at, entries)| Some((at, self.slot(entries)?)));
            Table { tab, slots: slots.collect(), rows, columns }
        };
        places.into_iter().zip(in_tab).map(table).collect()
    }

    /// The places that the entries have on these axes, in order, and for each entry the number of its own.
    fn places(&self, axes: &[Axis], entries: &[Entry]) -> (Vec<Place>, Vec<usize>) {
        let mut entries_at = HashMap::<Place, Vec<usize>>::new();
        for (index, entry) in entries.iter().enumerate() {
            entries_at.entry(entry.place(self.space, axes)).or_default().push(index);
        }
        let mut places = Vec::from_iter(entries_at);
        places.sort_by_cached_key(|(place, _)| self.rank(axes, place));
        let mut numbers = vec![0; entries.len()];
        for (number, (_, indexes)) in places.iter().enumerate() {
            indexes.iter().for_each(|index| numbers[*index] = number);
        }
        (places.into_iter().map(|(place, _)| place).collect(), numbers)
    }

    fn slot(&self, entries: Vec<Entry<'a>>) -> Option<Slot<'a>> {
        let mut passed_over: Vec<usize> = entries.iter().filter(|_| entries.len() > 1).map(Entry::run).collect();
        let merit = |entry: &Entry| {
            let score = Score::of(self.measures[0], entry);
            let sign = if self.measures[0].better() == Better::Lower { -1.0 } else { 1.0 };
            (Reverse(score.status), score.estimate.map(|estimate| sign * estimate.value))
        };
        let entry = match self.pick {
            Some(Pick::Latest) => entries
                .into_iter()
                .max_by_key(|entry| entry.runs.iter().map(|run| self.space.sources[*run].run.date).max()),
            _ => entries.into_iter().reduce(|best, entry| if merit(&entry) > merit(&best) { entry } else { best }),
        }?;
        passed_over.retain(|run| *run != entry.run());
        let scores = self.measures.iter().map(|measure| Score::of(*measure, &entry)).collect();
        Some(Slot { entry, passed_over, scores })
    }

    /// As `where` lists the levels, or else rising. Rivals stay together where a joined key parts them into groups.
    fn rank(&self, axes: &[Axis], place: &Place) -> Vec<(Option<usize>, bool, Level)> {
        let Axes { is_along_rows, rivals, joined, .. } = self.axes;
        let has_rivals = !is_along_rows && axes.iter().any(|axis| rivals.contains(axis));
        let mut levels = Vec::from_iter(axes.iter().zip(place));
        levels.sort_by_key(|(axis, _)| !(has_rivals && joined.contains(axis) && !rivals.contains(axis)));
        let listed = |axis, level| self.order.get(axis)?.iter().position(|listed| listed == level);
        // The plain setup comes before those that add something to it.
        let is_plain = |axis: &Axis, level: &Level| *level == Level::Missing && self.space.has_default(*axis);
        levels.into_iter().map(|(axis, level)| (listed(axis, level), !is_plain(axis, level), *level)).collect()
    }
}

/// Gives each figure its change from the one that stands where `base` replaces some of its levels.
pub fn add_changes(space: &Space, tables: &mut [Table], axes: &[Axis], base: &BTreeMap<Axis, Level>) {
    let of_base = |slot: &Slot| {
        axes.iter().map(|axis| base.get(axis).copied().unwrap_or(slot.entry.level(space, *axis))).collect::<Place>()
    };
    let is_base = |slot: &Slot| base.iter().all(|(axis, level)| slot.entry.level(space, *axis) == *level);
    let bases: BTreeMap<Place, _> = (tables.iter().flat_map(|table| table.slots.values()))
        .filter(|slot| is_base(slot))
        .map(|slot| (of_base(slot), (slot.entry.at, slot.scores.clone())))
        .collect();
    for slot in tables.iter_mut().flat_map(|table| table.slots.values_mut()) {
        let Some((at, scores)) = bases.get(&of_base(slot)) else { continue };
        // A change across contexts or loads is given only where the base asks for it.
        let same_test = (0..=LOAD)
            .all(|axis| base.contains_key(&axis) || space.level(0, *at, axis) == slot.entry.level(space, axis));
        let is_base = is_base(slot);
        for (score, from) in slot.scores.iter_mut().zip(scores).filter(|_| same_test) {
            let change =
                score.valid().zip(from.valid()).map(|(own, from)| (own.value - from.value) / from.value * 100.0);
            (score.change, score.is_base) = (change.filter(|change| change.is_finite()), is_base);
        }
    }
}
