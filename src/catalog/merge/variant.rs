//! Titles runs of one model and tool, side by side in a folder, by what differs between them.

use std::collections::{BTreeMap, BTreeSet};

use super::merged::Merged;
use crate::catalog::names;
use crate::model::{Detail, Group, Param, Run, Text, key};

/// More would not fit a title. The run's page lists them all.
const MAX_FACTS: usize = 3;

pub(super) fn name_variants(merged: &mut [Merged]) {
    // Drafts are a family of their own, so that they leave no trace in published titles.
    let families = grouped(merged.iter_mut(), |run| {
        (split(&run.stem).0.to_owned(), run.entry.run.setup.get(key::TOOL), run.entry.draft)
    });
    for family in families.into_values() {
        let mut names = family.iter().map(|run| BTreeSet::from_iter(name_words(run)));
        let first = names.next().unwrap_or_default();
        let common = names.fold(first, |common, name| &common & &name);
        let lookalikes = grouped(family, |run| model_words(&run.entry.run));
        for (model, mut runs) in lookalikes.into_iter().filter(|(_, runs)| runs.len() > 1) {
            show_hidden_differences(&mut runs);
            let own_words = |run: &Merged| {
                let mut own = name_words(run);
                own.retain(|word| !common.contains(word) && !model.contains(&word.to_lowercase()));
                own.join(" ")
            };
            let titled_alike = grouped(runs, |run| run.entry.run.title.clone());
            for runs in titled_alike.into_values().filter(|runs| runs.len() > 1) {
                grouped(runs, |run| own_words(run)).into_iter().for_each(|(name, runs)| name_namesakes(&name, runs));
            }
        }
    }
}

/// For runs whose paths leave them the same `name`.
fn name_namesakes(name: &str, runs: Vec<&mut Merged>) {
    let details = differences(&runs.iter().map(|run| &**run).collect::<Vec<_>>());
    for (Merged { entry, .. }, details) in runs.into_iter().zip(details) {
        let variant = format!("{name}, {details}");
        entry.run.variant = entry.run.variant.take().or_else(|| Text::line(variant.trim_matches([',', ' '])));
    }
}

/// A file records more facts than its run has parameters. Where only such facts tell runs apart, they become
/// parameters, or a study would take the runs for repeats.
fn show_hidden_differences(runs: &mut [&mut Merged]) {
    let twins =
        grouped(runs.iter(), |run| Vec::from_iter(run.entry.run.setup.iter().map(|param| (param.key(), &param.value))));
    let setups = twins.values().map(|twins| Vec::from_iter(twins.iter().map(|run| run.setup.as_slice())));
    let names: BTreeSet<Text> = setups.flat_map(|setups| telling_facts(&setups)).cloned().collect();
    for Merged { entry, setup, .. } in runs.iter_mut().map(|run| &mut **run) {
        let facts = setup.iter().filter(|fact| names.contains(&fact.name));
        let params = facts.filter_map(|fact| Param::option(Group::Engine, &fact.name, &fact.value));
        let hidden: Vec<Param> = params.filter(|param| entry.run.setup.param(param.key()).is_none()).collect();
        entry.run.setup.extend(hidden);
    }
}

fn grouped<T, K: Ord>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> BTreeMap<K, Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key(&item)).or_default().push(item);
    }
    groups
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn name_words(run: &Merged) -> Vec<String> {
    words(split(&names::public(&run.stem)).1)
}

/// Without the folder that the model was loaded from, which differs from machine to machine.
fn model_words(run: &Run) -> Vec<String> {
    words(&split(run.setup.text(key::MODEL).map(Text::as_str).unwrap_or("")).1.to_lowercase())
}

/// A dot parts words unless a digit follows, as in a version.
fn words(name: &str) -> Vec<String> {
    let next_characters = name.chars().skip(1).chain([' ']);
    let parts = |c, next: char| matches!(c, '-' | '_') || (c == '.' && !next.is_ascii_digit());
    let spaced: String =
        name.chars().zip(next_characters).map(|(c, next)| if parts(c, next) { ' ' } else { c }).collect();
    spaced.split_whitespace().map(String::from).collect()
}

/// What sets apart runs whose names do not: their setups, or failing that their files, or their number.
fn differences(runs: &[&Merged]) -> Vec<String> {
    let all_differ = |titles: &Vec<String>| titles.iter().collect::<BTreeSet<_>>().len() == titles.len();
    let setups: Vec<Vec<Detail>> =
        runs.iter().map(|run| run.setup.iter().cloned().chain(run.sizes.facts()).collect()).collect();
    let by_setup = differing_facts(&setups.iter().map(Vec::as_slice).collect::<Vec<_>>());
    if all_differ(&by_setup) {
        return by_setup;
    }
    let by_file: Vec<String> =
        runs.iter().map(|run| split(&names::public_without_extension(&run.first_file.relative)).1.into()).collect();
    if all_differ(&by_file) {
        return by_file;
    }
    let numbered = by_setup.iter().zip(1..).map(|(facts, number)| format!("{facts} (setup {number})"));
    numbered.map(|title| title.trim_start().into()).collect()
}

/// The facts that tell the setups apart, in words, for each setup.
fn differing_facts(setups: &[&[Detail]]) -> Vec<String> {
    let names = telling_facts(setups);
    let words = |setup: &[Detail]| {
        Vec::from_iter(names.iter().filter_map(|name| Some(format!("{name} {}", value(setup, name)?))))
    };
    setups.iter().map(|setup| words(setup).join(", ")).collect()
}

/// Takes the names of facts in their order, for as long as each tells more setups apart.
fn telling_facts<'a>(setups: &[&'a [Detail]]) -> Vec<&'a Text> {
    let (mut names, mut tried, mut kinds) = (Vec::new(), BTreeSet::new(), 1);
    for name in setups.iter().copied().flatten().map(|fact| &fact.name).filter(|name| tried.insert(*name)) {
        if kinds == setups.len() || names.len() == MAX_FACTS {
            break;
        }
        let values = |setup: &&'a [Detail]| Vec::from_iter(names.iter().chain([&name]).map(|name| value(setup, name)));
        let now = BTreeSet::from_iter(setups.iter().map(values)).len();
        if now > kinds {
            kinds = now;
            names.push(name);
        }
    }
    names
}

fn value<'a>(setup: &'a [Detail], name: &Text) -> Option<&'a Text> {
    setup.iter().find(|fact| fact.name == *name).map(|fact| &fact.value)
}
