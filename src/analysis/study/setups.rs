//! Which runs are one setup.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::entry::{Entry, needed_metrics};
use super::measure::Measure;
use super::select::{Observation, select};
use super::space::Space;
use crate::analysis::apart::{Axis, LOAD, Level, PHASE, SOURCE, Values, level_in, split, variations};
use crate::model::Role;

/// Runs in classes, each of which records exactly the same.
pub struct Classes<'a> {
    pub values: Vec<Values>,
    /// In the order of their positions.
    pub cells: Vec<Vec<Observation<'a>>>,
}

impl<'a> Classes<'a> {
    /// Runs that differ on one of the axes are apart too, as two days are in a table of dates.
    pub fn of(space: &Space, observations: &[Observation<'a>], axes: &[Axis]) -> Self {
        let mut classes = HashMap::<Values, Vec<Observation>>::new();
        for of_run in observations.chunk_by(|a, b| a.run == b.run) {
            let run = of_run[0].run;
            let mut values = space.telling(run).to_vec();
            values.extend(space.settings(run).iter().filter(|(axis, _)| axes.contains(axis)));
            values.sort_unstable();
            values.dedup();
            classes.entry(values).or_default().extend(of_run);
        }
        let mut classes = Vec::from_iter(classes);
        classes.sort_by_cached_key(|(_, cells)| cells.iter().map(|seen| space.sources[seen.run].slug).min());
        classes.iter_mut().for_each(|(_, cells)| cells.sort_by_key(|seen| seen.at));
        let (values, cells) = classes.into_iter().unzip();
        Self { values, cells }
    }

    /// Whether two of these classes measure one cell.
    pub fn overlap(&self, classes: &[usize]) -> bool {
        let mut taken = HashSet::new();
        let cells = classes.iter().flat_map(|class| self.cells[*class].chunk_by(|a, b| a.at == b.at));
        classes.len() > 1 && !cells.into_iter().all(|same| taken.insert(same[0].at))
    }

    /// Parts the group until each part measures different cells, and records no two values of a subject or setting.
    fn gather(&self, space: &Space, group: Vec<usize>, setups: &mut Vec<Vec<usize>>) {
        let varying = if group.len() > 1 { variations(space, &self.values, &group) } else { Vec::new() };
        let is_conflict = |axis: Axis| matches!(space.role(axis), Role::Subject | Role::Setting);
        let ranked = varying.iter().map(|it| {
            (
                !(it.is_difference && is_conflict(it.axis)),
                !it.is_difference,
                it.is_partial,
                space.preference(it.axis),
                it.axis,
            )
        });
        match ranked.min() {
            Some((agrees, .., axis)) if !agrees || self.overlap(&group) => {
                split(&self.values, &group, axis).into_iter().for_each(|part| self.gather(space, part, setups));
            }
            _ => setups.push(group),
        }
    }
}

/// The entries of each setup, by position.
pub fn setups<'a>(space: &Space<'a>) -> Vec<Vec<Entry<'a>>> {
    let Ok(selection) = select(space, &BTreeMap::new(), &[PHASE]) else { return Vec::new() };
    entries(space, &selection.observations, &[], &[]).chunk_by(|a, b| a.setup == b.setup).map(<[_]>::to_vec).collect()
}

/// An entry for each cell of each setup, in the order of the setups and then of their positions.
pub fn entries<'a>(
    space: &Space,
    observations: &[Observation<'a>],
    axes: &[Axis],
    measures: &[Measure],
) -> Vec<Entry<'a>> {
    let wanted = needed_metrics(measures);
    let classes = Classes::of(space, observations, axes);
    let apart: Vec<Axis> = axes.iter().copied().filter(|axis| *axis > LOAD).chain([SOURCE]).collect();
    let mut groups = BTreeMap::<(Vec<Level>, Option<usize>), Vec<usize>>::new();
    for (class, values) in classes.values.iter().enumerate() {
        let place = apart.iter().map(|axis| level_in(values, *axis)).collect();
        groups.entry((place, space.sources[classes.cells[class][0].run].pairing)).or_default().push(class);
    }
    let mut setups = Vec::new();
    groups.into_values().for_each(|group| classes.gather(space, group, &mut setups));
    let mut entries = Vec::with_capacity(observations.len());
    for (setup, members) in setups.iter().enumerate() {
        let start = entries.len();
        let cells = members.iter().flat_map(|class| classes.cells[*class].chunk_by(|a, b| a.at == b.at));
        entries.extend(cells.map(|same| Entry::of(space, setup, same, &wanted)));
        entries[start..].sort_by_key(|entry| entry.at);
    }
    entries
}
