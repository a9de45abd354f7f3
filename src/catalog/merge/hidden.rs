//! A file records more than its run has parameters. What alone tells two runs of a folder apart becomes one after all.

use std::collections::{BTreeMap, BTreeSet};

use super::merged::Merged;
use crate::model::{Detail, Group, Param, Text};

/// More would not fit a label.
const MOST: usize = 3;

pub(super) fn show_differences(runs: &mut [Merged]) {
    let mut alike = BTreeMap::<_, Vec<&Merged>>::new();
    let mut shown = BTreeMap::<&str, BTreeSet<&Text>>::new();
    for run in runs.iter() {
        let params = Vec::from_iter(
            run.entry.run.setup.telling().filter(|param| !param.is_derived()).map(|param| (param.key(), &param.value)),
        );
        alike.entry((run.entry.folder(), run.entry.draft, params)).or_default().push(run);
    }
    for ((folder, ..), runs) in alike.iter().filter(|((_, is_draft, _), runs)| !is_draft && runs.len() > 1) {
        let setups = Vec::from_iter(runs.iter().map(|run| run.setup.as_slice()));
        shown.entry(folder).or_default().extend(telling_names(&setups));
    }
    let hidden = |run: &Merged| {
        let names = shown.get(run.entry.folder());
        let details = run.setup.iter().filter(|detail| names.is_some_and(|names| names.contains(&detail.name)));
        let params = details.filter_map(|detail| Param::option(Group::Engine, &detail.name, &detail.value));
        params.filter(|param| run.entry.run.setup.param(param.key()).is_none()).collect::<Vec<_>>()
    };
    let hidden: Vec<_> = runs.iter().map(hidden).collect();
    runs.iter_mut().zip(hidden).for_each(|(run, params)| run.entry.run.setup.extend(params));
}

/// Takes the names in their order, for as long as each tells more setups apart.
fn telling_names<'a>(setups: &[&'a [Detail]]) -> Vec<&'a Text> {
    // Pages show these under other names.
    let is_shown = |name: &Text| name.starts_with("model_") || name.starts_with(char::is_uppercase);
    let (mut names, mut tried, mut kinds) = (Vec::new(), BTreeSet::new(), 1);
    for name in setups
        .iter()
        .copied()
        .flatten()
        .map(|detail| &detail.name)
        .filter(|name| !is_shown(name) && tried.insert(*name))
    {
        if kinds == setups.len() || names.len() == MOST {
            break;
        }
        let value = |setup: &'a [Detail], name: &Text| setup.iter().find(|own| own.name == *name).map(|own| &own.value);
        let values = |setup: &&'a [Detail]| Vec::from_iter(names.iter().chain([&name]).map(|name| value(setup, name)));
        let now = BTreeSet::from_iter(setups.iter().map(values)).len();
        if now > kinds {
            kinds = now;
            names.push(name);
        }
    }
    names
}
