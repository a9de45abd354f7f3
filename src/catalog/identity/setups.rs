//! Makes sure that runs with equal parameters are one setup, and finds which of them are repeats.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt};

use crate::catalog::entry::Entry;
use crate::catalog::repeats::{self, Occasion};
use crate::model::engine::file_name;
use crate::model::{Measurement, Text, key};

/// Runs can differ in what no parameter shows, such as the server's address. Where they would then pass for repeats,
/// their sources say more.
pub fn tell_apart(entries: &mut [Entry]) {
    for setup in alike(entries) {
        let long = |at: &usize| entries[*at].long_source();
        if sittings(entries, &setup).iter().any(|sitting| is_mixed(entries, sitting, long)) {
            for at in setup {
                let long = entries[at].long_source().to_owned();
                set_source(&mut entries[at], &long);
            }
        }
    }
    for setup in alike(entries) {
        for sitting in sittings(entries, &setup) {
            let unshown = |at: &usize| entries[*at].provenance.unshown;
            if !is_mixed(entries, &sitting, unshown) {
                continue;
            }
            let mut kinds = BTreeMap::<u64, Vec<usize>>::new();
            sitting.iter().for_each(|at| kinds.entry(unshown(at)).or_default().push(*at));
            let mut kinds: Vec<Vec<usize>> = kinds.into_values().collect();
            kinds.sort_by_key(|kind| (entries[kind[0]].run.sources.first(), entries[kind[0]].provenance.place_in_file));
            let names = names(&Vec::from_iter(kinds.iter().map(|kind| &entries[kind[0]])));
            for (at, name) in kinds.iter().zip(&names).flat_map(|(kind, name)| kind.iter().map(move |at| (*at, name))) {
                let source = entries[at].run.setup.text(key::SOURCE).map_or("", Text::as_str);
                let source = if name.contains(source) { name.clone() } else { format!("{source} {name}") };
                set_source(&mut entries[at], &source);
            }
        }
    }
}

pub fn number_sittings(entries: &mut [Entry]) {
    entries.iter_mut().enumerate().for_each(|(at, entry)| entry.sitting = at);
    for sitting in alike(entries).iter().flat_map(|setup| sittings(entries, setup)).collect::<Vec<_>>() {
        sitting.iter().for_each(|at| entries[*at].sitting = sitting[0]);
    }
}

fn set_source(entry: &mut Entry, source: &str) {
    entry.run.setup.remove(key::SOURCE);
    entry.run.setup.derive(key::SOURCE, Text::line(source));
}

/// The first of their titles, their files' names, their GPUs' drivers and their places that is different for each.
fn names(entries: &[&Entry]) -> Vec<String> {
    let ways: [fn(&Entry) -> Option<&str>; 5] = [
        |entry| entry.run.title.as_deref(),
        |entry| entry.run.variant.as_deref(),
        |entry| Some(file_name(&entry.name)),
        |entry| Some(file_name(entry.run.sources.first()?)),
        |entry| Some(entry.run.setup.recorded(key::GPU)?.split(['(', ')']).nth(1).unwrap_or("")),
    ];
    let named = ways.iter().filter_map(|way| entries.iter().map(|entry| way(entry)).collect::<Option<Vec<_>>>());
    match named.into_iter().find(|names| BTreeSet::from_iter(names).len() == names.len()) {
        Some(names) => names.into_iter().map(String::from).collect(),
        None => (1..=entries.len()).map(|number| format!("entry-{number}")).collect(),
    }
}

/// The groups of two or more runs with equal parameters.
fn alike(entries: &[Entry]) -> Vec<Vec<usize>> {
    let mut groups = HashMap::<_, Vec<usize>>::new();
    for (at, entry) in entries.iter().enumerate() {
        let mut params: Vec<_> = entry.run.setup.telling().map(|param| (param.key(), &param.value)).collect();
        params.sort_unstable_by_key(|(key, _)| *key);
        groups.entry((entry.draft, params)).or_default().push(at);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

fn sittings(entries: &[Entry], setup: &[usize]) -> Vec<Vec<usize>> {
    let occasion = |at: &usize| {
        let Entry { run, provenance, .. } = &entries[*at];
        let cells = run.measurements.iter().map(Measurement::position).collect();
        Occasion { date: run.date, serial: &provenance.source.serial, cells }
    };
    let sittings = repeats::sittings(&Vec::from_iter(setup.iter().map(occasion)));
    sittings.into_iter().map(|sitting| sitting.into_iter().map(|at| setup[at]).collect()).collect()
}

/// Whether runs of different kinds measure one cell.
fn is_mixed<K: PartialEq + Copy>(entries: &[Entry], sitting: &[usize], kind: impl Fn(&usize) -> K) -> bool {
    let mut kinds = HashMap::new();
    sitting.iter().any(|at| {
        let (own, mut cells) = (kind(at), entries[*at].run.measurements.iter());
        cells.any(|cell| *kinds.entry(cell.position()).or_insert(own) != own)
    })
}
