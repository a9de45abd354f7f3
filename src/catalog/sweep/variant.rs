//! Titles runs of one model and tool, side by side in a folder, by what differs between them.

use std::collections::{BTreeMap, BTreeSet};

use super::Candidate;
use crate::catalog::names;
use crate::model::{Detail, Text};

/// More would not fit a title. The run's page lists them all.
const MAX_FACTS: usize = 3;

pub(super) fn name_variants(candidates: &mut [Candidate]) {
    let mut families = BTreeMap::<_, Vec<&mut Candidate>>::new();
    for candidate in candidates {
        let run = &candidate.entry.run;
        // Drafts are a family of their own, so that they leave no trace in published titles.
        let family =
            (split(&candidate.stem).0.to_owned(), run.method.tool.clone(), run.model.id.clone(), candidate.entry.draft);
        families.entry(family).or_default().push(candidate);
    }
    for mut family in families.into_values().filter(|family| family.len() > 1) {
        let by_name = differing_words(family.iter().map(|candidate| split(&candidate.stem).1));
        let mut namesakes = BTreeMap::<String, Vec<_>>::new();
        for (candidate, words) in family.iter_mut().zip(by_name) {
            namesakes.entry(candidate.stem.clone()).or_default().push((candidate, words));
        }
        for namesakes in namesakes.into_values() {
            let details = differences(&namesakes.iter().map(|(candidate, _)| &***candidate).collect::<Vec<_>>());
            for ((candidate, words), details) in namesakes.into_iter().zip(details) {
                let variant = [words, details].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>();
                let run = &mut candidate.entry.run;
                run.variant = run.variant.take().or_else(|| Text::line(&variant.join(", ")));
            }
        }
    }
}

/// The folder and the name.
fn split(stem: &str) -> (&str, &str) {
    stem.rsplit_once('/').unwrap_or(("", stem))
}

/// Each name without the words that all of them have.
fn differing_words<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names: Vec<Text> = names.map(names::public).collect();
    let words: Vec<Vec<&str>> =
        names.iter().map(|name| name.split(['-', '_', ' ']).filter(|word| !word.is_empty()).collect()).collect();
    let Some(first) = words.first() else { return Vec::new() };
    let shortest = words.iter().map(Vec::len).min().unwrap_or(0);
    let head = (0..shortest).take_while(|at| words.iter().all(|name| name[*at] == first[*at])).count();
    let ends_alike = |back: &usize| words.iter().all(|name| name[name.len() - back] == first[first.len() - back]);
    let tail = (1..=shortest - head).take_while(ends_alike).count();
    words.iter().map(|name| name[head..name.len() - tail].join(" ")).collect()
}

/// What sets apart runs whose names do not: their setups, or failing that their files, or their number.
fn differences(runs: &[&Candidate]) -> Vec<String> {
    let all_differ = |titles: &Vec<String>| titles.iter().collect::<BTreeSet<_>>().len() == titles.len();
    let setups: Vec<&[Detail]> = runs.iter().map(|run| run.setup.as_slice()).collect();
    let by_setup = differing_facts(&setups);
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

/// Takes facts in their order for as long as each tells more setups apart.
fn differing_facts(setups: &[&[Detail]]) -> Vec<String> {
    let mut titles = vec![Vec::<String>::new(); setups.len()];
    let (mut tried, mut kinds, mut used) = (BTreeSet::new(), 1, 0);
    for name in setups.iter().copied().flatten().map(|fact| &fact.name).filter(|name| tried.insert(*name)) {
        let mut longer = titles.clone();
        for (title, setup) in longer.iter_mut().zip(setups) {
            title.extend(setup.iter().find(|fact| fact.name == *name).map(|fact| format!("{name} {}", fact.value)));
        }
        let now = longer.iter().collect::<BTreeSet<_>>().len();
        if now > kinds {
            (titles, kinds, used) = (longer, now, used + 1);
        }
        if kinds == setups.len() || used == MAX_FACTS {
            break;
        }
    }
    titles.iter().map(|facts| facts.join(", ")).collect()
}
