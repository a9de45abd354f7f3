//! What an answer calls the rows that it counts: models, contexts, loads. A row here is one contest.

use std::collections::BTreeSet;

use super::wording::Wording;
use crate::analysis::study::*;
use crate::model::{human, key};

pub struct Rows<'t> {
    words: &'t Wording<'t, 't>,
    /// A cell of each.
    slots: Vec<&'t Slot<'t>>,
    /// The table's axes on which they differ.
    varying: Vec<Axis>,
    /// Those on which the table has other cells, in which nobody has a rival.
    uncontested: Vec<Axis>,
}

impl<'t> Rows<'t> {
    pub fn of(words: &'t Wording<'t, 't>, table: &'t Table<'t>, standing: &Standing) -> Self {
        let slots: Vec<&Slot> = standing.contests.iter().map(|entrants| &table.slots[&entrants[0].slot]).collect();
        let differs = |axis: Axis, slot: &Slot| {
            slot.entry.level(words.space(), axis) != slots[0].entry.level(words.space(), axis)
        };
        let among = |all: &[&Slot]| {
            words.study.axes.fixed().into_iter().filter(|axis| all.iter().any(|slot| differs(*axis, slot))).collect()
        };
        let (varying, uncontested) = (among(&slots), among(&Vec::from_iter(table.slots_of(standing.phase))));
        Self { words, slots, varying, uncontested }
    }

    fn level(&self, row: usize, axis: Axis) -> Level {
        self.slots[row].entry.level(self.words.space(), axis)
    }

    fn distinct(&self, axes: &[Axis]) -> usize {
        let places = self.slots.iter().map(|slot| slot.entry.place(self.words.space(), axes));
        places.collect::<BTreeSet<_>>().len()
    }

    /// `on 14 of 19 weights`, `at both loads`
    pub fn count(&self, some: usize) -> String {
        let (space, all) = (self.words.space(), self.slots.len());
        let is_of_weights = self.varying.iter().all(|axis| [BASE_MODEL, MODEL, QUANTIZATION].contains(axis));
        let (preposition, noun) = match self.varying[..] {
            _ if is_of_weights && self.distinct(&[BASE_MODEL]) == all => ("on", "models"),
            _ if is_of_weights => ("on", "weights"),
            [CONTEXT] => ("at", "contexts"),
            [LOAD] => ("at", "loads"),
            [axis] if axis == MACHINE || space.key(axis) == key::GPU.0.key => ("on", "machines"),
            [axis] if space.key(axis) == key::WORKLOAD => ("on", "workloads"),
            [axis] if space.key(axis) == key::BACKEND.0.key => ("with", "backends"),
            [axis] if space.key(axis) == key::ENGINE.0.key => ("with", "engines"),
            _ if self.varying.iter().any(|axis| space.is_test(*axis)) => ("in", "tests"),
            _ => ("in", "setups"),
        };
        match (some == all, all) {
            (true, 2) => format!("{preposition} both {noun}"),
            (true, _) => format!("{preposition} all {} {noun}", human::count(all as u64)),
            _ => format!("{preposition} {} of {} {noun}", human::count(some as u64), human::count(all as u64)),
        }
    }

    /// `on heron`, `at 8K context and 1 request`
    pub fn one(&self, row: usize) -> String {
        self.at(row, &self.varying)
    }

    fn at(&self, row: usize, axes: &[Axis]) -> String {
        let (tests, setup): (Vec<Axis>, Vec<Axis>) = axes.iter().partition(|axis| **axis <= LOAD);
        let tests = tests.iter().map(|axis| self.words.phrase(*axis, self.level(row, *axis)));
        let tests = Some(human::list(&Vec::from_iter(tests))).filter(|text| !text.is_empty());
        let is_subject = |axis: &Axis| {
            self.words.space().is_test(*axis) || [BASE_MODEL, MODEL, QUANTIZATION, MACHINE].contains(axis)
        };
        let setup = setup.first().map(|first| {
            let name = self.words.name(&setup, &self.slots[row].entry.place(self.words.space(), &setup));
            format!("{} {name}", if is_subject(first) { "on" } else { "with" })
        });
        Vec::from_iter(setup.into_iter().chain(tests.map(|tests| format!("at {tests}")))).join(" ")
    }

    /// Where a standing of one row was won, if the table has others: `at 1 request`.
    pub fn place_of_only(&self) -> Option<String> {
        (!self.uncontested.is_empty()).then(|| self.at(0, &self.uncontested))
    }

    /// As [`Self::place_of_only`], to end a sentence with.
    pub fn only(&self) -> String {
        self.place_of_only().map_or(String::new(), |place| format!(", in the one test with rivals ({place})"))
    }

    /// A value that these rows share and not all do, as `on BF16`. Of several, the one that fewest others have.
    pub fn shared_by(&self, rows: &[usize]) -> Option<String> {
        let rivals = &self.words.study.axes.rivals;
        let axes = [QUANTIZATION, BASE_MODEL, MACHINE].into_iter().filter(|axis| !rivals.contains(axis));
        let others = self.varying.iter().copied().filter(|axis| *axis != LETTER);
        let shared = axes.chain(others).filter_map(|axis| {
            let level = Some(self.level(rows[0], axis)).filter(|level| *level != Level::Missing)?;
            let with_it = (0..self.slots.len()).filter(|row| self.level(*row, axis) == level).count();
            (rows.iter().all(|row| self.level(*row, axis) == level) && with_it < self.slots.len())
                .then_some((with_it, axis))
        });
        Some(self.at(rows[0], &[shared.min_by_key(|(with_it, _)| *with_it)?.1]))
    }
}
