//! A file records more than its run has parameters. What alone tells two runs of a folder apart becomes one after all.

use std::collections::{BTreeMap, BTreeSet};

use super::merged::Merged;
use crate::formats::Signature;
use crate::model::{Group, Param, Text};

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
        let setups = Vec::from_iter(runs.iter().map(|run| &run.signature));
        shown.entry(folder).or_default().extend(telling_names(&setups));
    }
    let hidden = |run: &Merged| {
        let names = shown.get(run.entry.folder());
        let entries = run.signature.entries.iter().filter(|(name, _)| names.is_some_and(|names| names.contains(name)));
        let params = entries.filter_map(|(name, value)| Param::option(Group::Engine, name, value));
        params.filter(|param| run.entry.run.setup.param(param.key()).is_none()).collect::<Vec<_>>()
    };
    let hidden: Vec<_> = runs.iter().map(hidden).collect();
    runs.iter_mut().zip(hidden).for_each(|(run, params)| run.entry.run.setup.extend(params));
}

/// Takes the names in their order, for as long as each tells more setups apart.
fn telling_names<'a>(signatures: &[&'a Signature]) -> Vec<&'a Text> {
    // Pages show these under other names.
    let is_shown = |name: &Text| name.starts_with("model_") || name.starts_with(char::is_uppercase);
    let (mut names, mut tried, mut kinds) = (Vec::<&Text>::new(), BTreeSet::new(), 1);
    let all = signatures.iter().flat_map(|signature| &signature.entries).map(|(name, _)| name);
    for name in all.filter(|name| !is_shown(name) && tried.insert(*name)) {
        if kinds == signatures.len() || names.len() == MOST {
            break;
        }
        let values = |own: &&'a Signature| Vec::from_iter(names.iter().chain([&name]).map(|name| own.get(name)));
        let now = BTreeSet::from_iter(signatures.iter().map(values)).len();
        if now > kinds {
            kinds = now;
            names.push(name);
        }
    }
    names
}
