//! The fewest keys that keep different measurements out of one cell.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt};

use super::entry::Entry;
use super::space::{Axis, CONTEXT, LOAD, Level, PHASE, RUN, Space};
use crate::model::key;

/// Entries that share a cell so far.
type Crowd<'e, 'a> = Vec<&'e Entry<'a>>;

/// The axes to add to `axes`. With `only_tests`, setups may still share a cell, for `pick` to choose among.
pub fn joining(space: &Space, entries: &[Entry], axes: &[Axis], only_tests: bool) -> Vec<Axis> {
    let mut crowds = axes.iter().fold(vec![entries.iter().collect()], |crowds, axis| split(space, &crowds, *axis));
    let mut tests = Vec::new();
    // What one setup was measured at in several ways has to be an axis, whatever else would also tell them apart.
    for axis in [PHASE, CONTEXT, LOAD] {
        let varies = |crowd: &Crowd| {
            let mut first = HashMap::with_capacity(crowd.len());
            crowd.iter().any(|entry| {
                let level = entry.level(space, axis);
                *first.entry(if only_tests { 0 } else { entry.setup }).or_insert(level) != level
            })
        };
        if crowds.iter().any(varies) {
            crowds = split(space, &crowds, axis);
            tests.push(axis);
        }
    }
    if let Some(workload) = mixed_workload(space, entries).filter(|axis| !axes.contains(axis)) {
        crowds = split(space, &crowds, workload);
        tests.push(workload);
    }
    let mut joined = if only_tests { Vec::new() } else { fewest(space, crowds) };
    joined.sort_by_key(|axis| space.preference(*axis));
    joined.extend(tests);
    joined
}

/// The axis `workload`, if one test was run with two of them. Their figures must neither compete nor be picked over.
fn mixed_workload(space: &Space, entries: &[Entry]) -> Option<Axis> {
    let axis = space.axis(key::WORKLOAD).ok()?;
    let mut first = BTreeMap::new();
    let levels = entries.iter().map(|entry| (entry.at, entry.level(space, axis)));
    let mut named = levels.filter(|(_, level)| *level != Level::Missing);
    named.any(|(at, level)| *first.entry(at).or_insert(level) != level).then_some(axis)
}

/// Takes the key that separates most until nothing is shared, then drops those that the later ones made needless.
pub fn fewest(space: &Space, mut crowds: Vec<Crowd>) -> Vec<Axis> {
    crowds.retain(|crowd| crowd.len() > 1);
    let start = crowds.clone();
    let mut chosen = Vec::new();
    while !crowds.is_empty() {
        let gain = |axis: &Axis| crowds.iter().map(|crowd| distinct(space, crowd, *axis) - 1).sum::<usize>();
        let is_offered = |axis: &Axis| space.dimensions[*axis].is_setup();
        let candidates = present(space, &crowds).into_iter().filter(is_offered).map(|axis| (gain(&axis), axis));
        let best = candidates
            .filter(|(gain, _)| *gain > 0)
            .min_by_key(|(gain, axis)| (std::cmp::Reverse(*gain), space.preference(*axis)));
        let Some(axis) =
            best.map(|(_, axis)| axis).or([RUN, PHASE, CONTEXT, LOAD].into_iter().find(|axis| gain(axis) > 0))
        else {
            break;
        };
        crowds = split(space, &crowds, axis);
        chosen.push(axis);
    }
    for axis in chosen.clone() {
        let others = chosen.iter().filter(|other| **other != axis);
        if others.fold(start.clone(), |crowds, other| split(space, &crowds, *other)).is_empty() {
            chosen.retain(|other| *other != axis);
        }
    }
    chosen
}

/// The axes on which some entry has a value that is not the only one.
fn present(space: &Space, crowds: &[Crowd]) -> BTreeSet<Axis> {
    let mut differs = vec![false; space.dimensions.len()];
    for crowd in crowds {
        let first = space.settings(crowd[0].run());
        // The entries of one setup follow each other.
        for alike in crowd.chunk_by(|a, b| a.run() == b.run()) {
            let other = space.settings(alike[0].run());
            for (own, against) in [(first, other), (other, first)] {
                for (place, setting) in own.iter().enumerate() {
                    let is_shared = || against.get(place) == Some(setting) || against.binary_search(setting).is_ok();
                    differs[setting.0] = differs[setting.0] || !is_shared();
                }
            }
        }
    }
    (0..differs.len()).filter(|axis| differs[*axis]).collect()
}

/// The keys of the setup on which these entries differ, the most telling first.
pub fn differing(space: &Space, entries: Crowd) -> Vec<Axis> {
    let present = if entries.is_empty() { BTreeSet::new() } else { present(space, &[entries]) };
    let mut axes: Vec<Axis> = present.into_iter().filter(|axis| space.dimensions[*axis].is_setup()).collect();
    axes.sort_by_key(|axis| space.preference(*axis));
    axes
}

fn distinct(space: &Space, crowd: &Crowd, axis: Axis) -> usize {
    let mut levels: Vec<Level> = crowd.iter().map(|entry| entry.level(space, axis)).collect();
    levels.sort_unstable();
    levels.dedup();
    levels.len()
}

/// Leaves out the entries that end up alone.
fn split<'e, 'a>(space: &Space, crowds: &[Crowd<'e, 'a>], axis: Axis) -> Vec<Crowd<'e, 'a>> {
    let mut parts = Vec::new();
    for crowd in crowds {
        let mut by_level = BTreeMap::<Level, Crowd>::new();
        crowd.iter().for_each(|entry| by_level.entry(entry.level(space, axis)).or_default().push(entry));
        parts.extend(by_level.into_values().filter(|part| part.len() > 1));
    }
    parts
}
