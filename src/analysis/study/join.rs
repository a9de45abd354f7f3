//! The keys that join a study's axes, so that no cell or row holds two setups and only equal tests compete.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt};

use super::entry::Entry;
use super::space::Space;
use super::table::Axes;
use crate::analysis::apart::*;
use crate::model::{Role, key};

/// Tests that would make more columns than this join the rows.
const MOST_COLUMNS: usize = 12;

/// Adds the phase, context, load and workload, where they vary within a cell or among rivals.
pub fn tests(space: &Space, entries: &[Entry], axes: &mut Axes) {
    let mut joined = Vec::new();
    for axis in [PHASE, CONTEXT, LOAD].into_iter().chain(space.find(key::WORKLOAD)) {
        if axes.all().contains(&axis) {
            continue;
        }
        let fixed = [axes.fixed(), joined.clone()].concat();
        let (mut of_rivals, mut of_setup) = (HashMap::new(), HashMap::new());
        let varies = entries.iter().any(|entry| {
            let (place, level) = (entry.place(space, &fixed), entry.level(space, axis));
            // A test that failed may not tell its context. That alone is no reason for a column.
            let is_known = level != Level::Missing || (axis == CONTEXT && entry.cell.is_valid());
            (axis <= LOAD && *of_setup.entry((entry.setup, place.clone())).or_insert(level) != level)
                || (is_known && *of_rivals.entry(place).or_insert(level) != level)
        });
        joined.extend(varies.then_some(axis));
    }
    let wider = [&axes.columns[..], &joined].concat();
    let width = || entries.iter().map(|entry| entry.place(space, &wider)).collect::<BTreeSet<_>>().len();
    let has_room = !joined.is_empty() && !axes.is_along_rows && !axes.rivals.is_empty() && width() <= MOST_COLUMNS;
    if has_room { &mut axes.columns } else { &mut axes.rows }.extend(&joined);
    axes.joined.extend(joined);
}

/// Adds the fewest keys that give each setup a row of its own. In a finding, each set of like runs gets one.
pub fn setups(space: &mut Space, entries: &[Entry], axes: &mut Axes) {
    let is_paired = space.sources.iter().any(|source| source.pairing.is_some());
    let unit = |entry: &Entry| space.sources[entry.run()].pairing.unwrap_or(entry.setup);
    let mut apart = if is_paired { axes.fixed() } else { axes.all() };
    apart.retain(|axis| is_paired || *axis > LOAD || !axes.columns.contains(axis));
    let mut runs = vec![BTreeMap::<usize, bool>::new(); entries.iter().map(unit).max().map_or(0, |last| last + 1)];
    let mut sharing = BTreeMap::<Place, BTreeSet<usize>>::new();
    for entry in entries {
        for run in &entry.runs {
            *runs[unit(entry)].entry(*run).or_default() |= entry.cell.metrics().next().is_some();
        }
        sharing.entry(entry.place(space, &apart)).or_default().insert(unit(entry));
    }
    let sharing = sharing.into_values().filter(|units| units.len() > 1).map(Vec::from_iter);
    let sharing = Vec::from_iter(sharing.collect::<BTreeSet<_>>());
    // A run that failed early records little, and has no say beside one that has figures.
    let values = |runs: &BTreeMap<usize, bool>| {
        let best = runs.values().max();
        common(runs.iter().filter(|(_, has_figures)| Some(*has_figures) == best).map(|(run, _)| space.telling(*run)))
    };
    let mut units: Vec<Values> = runs.iter().map(values).collect();
    if is_paired && axes.rivals.contains(&SOURCE) {
        let within = |runs: &BTreeMap<usize, bool>| runs.keys().map(|run| space.setting(*run, SOURCE)).collect();
        keep_differing_words(space, runs.iter().map(within).collect());
        units.iter_mut().for_each(|values| values.retain(|(axis, _)| *axis != SOURCE));
    } else if is_paired {
        // The words that the sources of like runs share are all that can name their row.
        let shared = |runs: &BTreeMap<usize, bool>| {
            let sources = || runs.keys().map(|run| space.setting(*run, SOURCE));
            let differing = differing_words(space, sources());
            Some(space.spelt(sources().next()?, |word| !differing.contains(word)).join(" ")).filter(|it| !it.is_empty())
        };
        let shared: Vec<Option<String>> = runs.iter().map(shared).collect();
        let texts: Vec<_> = space.sources.iter().map(|source| shared.get(source.pairing?)?.clone()).collect();
        space.replace(SOURCE, texts.into_iter());
        for (values, runs) in units.iter_mut().zip(&runs) {
            values.retain(|(axis, _)| *axis != SOURCE);
            values.extend(runs.keys().take(1).flat_map(|run| space.settings(*run)).filter(|own| own.0 == SOURCE));
            values.sort_unstable();
        }
    }

    let mut joined = Vec::new();
    for Step { axis, alike } in fewest(space, &units, sharing.clone()) {
        // Rivals seldom share a version, so one that all were sorted by would leave each alone in its row.
        let is_local = axes.is_along_rows && space.role(axis) == Role::Version;
        let in_need: BTreeSet<&usize> = alike.iter().flatten().collect();
        for (unit, runs) in runs.iter().enumerate() {
            let level =
                if is_local && !in_need.contains(&unit) { Level::Missing } else { level_in(&units[unit], axis) };
            runs.keys().for_each(|run| space.set(*run, axis, level));
        }
        if axis == SOURCE {
            let sources = |group: &Vec<usize>| group.iter().map(|unit| level_in(&units[*unit], SOURCE)).collect();
            keep_differing_words(space, alike.iter().map(sources).collect());
        }
        joined.push(axis);
    }
    joined.extend(give_letters(space, &runs, &sharing, &joined).then_some(LETTER));

    for axis in joined {
        let competes = !is_paired && axis != BASE_MODEL && space.role(axis) != Role::Test;
        let is_column = axes.is_along_rows && competes && is_within_rivals(space, entries, axes, axis);
        if is_column { &mut axes.columns } else { &mut axes.rows }.push(axis);
        axes.rivals.extend((is_column || (competes && !axes.is_along_rows)).then_some(axis));
        axes.joined.push(axis);
    }
}

/// Cuts every source down to the words in which those of some group differ. The others say what the axes say.
fn keep_differing_words(space: &mut Space, groups: Vec<Vec<Level>>) {
    let kept: BTreeSet<&str> = groups.into_iter().flat_map(|group| differing_words(space, group.into_iter())).collect();
    let text = |run: usize| {
        Some(space.spelt(space.setting(run, SOURCE), |word| kept.contains(word)).join(" "))
            .filter(|text| !text.is_empty())
    };
    let texts: Vec<_> = (0..space.sources.len()).map(text).collect();
    space.replace(SOURCE, texts.into_iter());
}

/// Numbers those that still share a place. Returns whether there were any.
fn give_letters(space: &mut Space, runs: &[BTreeMap<usize, bool>], sharing: &[Vec<usize>], joined: &[Axis]) -> bool {
    let mut alike = BTreeMap::<(usize, Place), Vec<usize>>::new();
    for (group, unit) in sharing.iter().enumerate().flat_map(|(group, units)| units.iter().map(move |it| (group, *it)))
    {
        let place = runs[unit].keys().take(1).flat_map(|run| joined.iter().map(|axis| space.setting(*run, *axis)));
        alike.entry((group, place.collect())).or_default().push(unit);
    }
    // A unit may be in several groups, so each gets a number that none of its fellows has.
    let mut groups_of = BTreeMap::<usize, Vec<usize>>::new();
    for (group, units) in alike.values().filter(|units| units.len() > 1).enumerate() {
        units.iter().for_each(|unit| groups_of.entry(*unit).or_default().push(group));
    }
    let mut next = vec![0; alike.len()];
    for (unit, groups) in &groups_of {
        let number = groups.iter().map(|group| next[*group]).max().unwrap_or(0);
        groups.iter().for_each(|group| next[*group] = number + 1);
        runs[*unit].keys().filter(|_| number > 0).for_each(|run| space.set(*run, LETTER, Level::Value(number)));
    }
    !groups_of.is_empty()
}

/// Whether each value of the key is found under one rival only, as each engine has versions of its own.
fn is_within_rivals(space: &Space, entries: &[Entry], axes: &Axes, axis: Axis) -> bool {
    let mut rival_of = HashMap::new();
    entries.iter().filter(|entry| entry.level(space, axis) != Level::Missing).all(|entry| {
        let rival = entry.place(space, &axes.rivals);
        *rival_of.entry(entry.level(space, axis)).or_insert_with(|| rival.clone()) == rival
    }) && rival_of.len() > 1
}
