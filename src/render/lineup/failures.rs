//! What did not run, and what the failures have in common.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::cards::Card;
use super::heads;
use super::names::Named;
use super::tables::NOT_RECORDED;
use crate::analysis::lineup::{Contender, Reading};
use crate::model::{Meaning, Role, Run, engine, human, key};
use crate::render::study::few;

/// One setup's tests that failed for one reason.
pub struct Failed {
    pub model: String,
    pub setup: String,
    pub tests: String,
    pub reason: String,
    /// The slug of the first of its runs.
    pub run: String,
}

/// A log that ended before it named its model, or the backend that others name, goes by the name of its file.
pub fn list(named: &Named, all: &[&Contender]) -> Vec<Failed> {
    let has_machines = named.rows().map(|(row, _)| row.setup.machine).collect::<BTreeSet<_>>().len() > 1;
    let mut list = Vec::new();
    let has_backends = all.iter().any(|setup| setup.param(key::BACKEND.0.key).is_some());
    let rows = named.rows().map(|(row, name)| (row.setup, name)).filter(|(setup, _)| !setup.is_nameless_failure());
    for (setup, name) in rows.chain(all.iter().filter(|setup| setup.is_nameless_failure()).map(|setup| (*setup, ""))) {
        let is_unknown = setup.model.is_none() || (has_backends && setup.param(key::BACKEND.0.key).is_none());
        let file = setup.runs[0].run.sources.first().filter(|_| is_unknown && setup.has_only_failures());
        let name = file.map_or(name, |file| engine::file_name(file));
        let mut by_reason = BTreeMap::<&str, Vec<&Reading>>::new();
        setup.failures().for_each(|reading| by_reason.entry(reason(reading)).or_default().push(reading));
        let joined = |parts: [Option<&str>; 2]| Vec::from_iter(parts.into_iter().flatten()).join(" · ");
        list.extend(by_reason.into_iter().map(|(reason, readings)| Failed {
            model: joined([setup.model.or(Some(NOT_RECORDED)), setup.quantization]),
            setup: joined([setup.machine.filter(|_| has_machines), Some(name).filter(|name| !name.is_empty())]),
            tests: tests(setup, &readings),
            reason: human::capitalized(reason),
            run: readings[0].run.slug.into(),
        }));
    }
    list
}

/// `All`, `All at 32K and 64K`, or the tests one by one.
fn tests(setup: &Contender, failed: &[&Reading]) -> String {
    let lengths: BTreeSet<_> = failed.iter().map(|reading| reading.test.length()).collect();
    let at_those = setup.readings.iter().filter(|reading| lengths.contains(&reading.test.length())).count();
    match lengths.iter().map(|length| length.map(human::context)).collect::<Option<Vec<_>>>() {
        _ if failed.len() > 1 && failed.len() == setup.readings.len() => "All".into(),
        Some(lengths) if failed.len() > lengths.len() && failed.len() == at_those => {
            format!("All at {}", few(lengths, 3))
        }
        _ => human::capitalized(&few(failed.iter().map(|it| heads::in_sentence(it.test)).collect(), 3)),
    }
}

fn reason<'a>(reading: &Reading<'a>) -> &'a str {
    reading.reason.map_or("no reason given", |reason| reason.as_str())
}

/// `runs` counts those that newer ones have replaced too, as the page does.
pub fn card(setups: &[&Contender], runs: usize) -> Option<Card> {
    let failures = setups.iter().flat_map(|setup| setup.failures());
    let failed: BTreeMap<&str, &Reading> = failures.map(|reading| (reading.run.slug, reading)).collect();
    let all: Vec<_> = setups.iter().flat_map(|setup| &setup.runs).collect();
    let reasons = |readings: &mut dyn Iterator<Item = &&Reading>| {
        let mut counts = BTreeMap::<&str, usize>::new();
        readings.for_each(|reading| *counts.entry(reason(reading)).or_default() += 1);
        let mut counts = Vec::from_iter(counts.into_iter().filter(|(reason, _)| reason.len() <= 60));
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts.into_iter().map(|(reason, count)| (reason.to_owned(), count)).collect::<Vec<_>>()
    };
    failed.first_key_value()?;
    let mut counts = BTreeMap::<String, [usize; 2]>::new();
    for source in &all {
        let side = usize::from(failed.contains_key(source.slug));
        traits(source.run).into_iter().for_each(|name| counts.entry(name).or_default()[side] += 1);
    }
    // A trait is to blame if most failed runs have it, and it is at least twice as common among them as elsewhere.
    let (bad, good) = (failed.len(), all.len() - failed.len());
    let suspects = counts
        .into_iter()
        .filter(|(_, [fine, failed])| good > 0 && *failed >= 3 && 2 * failed > bad && failed * good >= 2 * fine * bad);
    let (name, text) = match suspects.rev().max_by_key(|(_, [fine, failed])| failed * good - fine * bad) {
        Some((name, [_, count])) => {
            let why = reasons(&mut failed.values().filter(|reading| traits(reading.run.run).contains(&name)));
            let why = match why.first() {
                Some((reason, same)) if *same == count => format!(": {reason}"),
                Some((reason, same)) => format!(": {reason} in {same} of them"),
                None => String::new(),
            };
            let share = if count == bad { "All".into() } else { format!("{count} of the") };
            (name, format!("{share} {bad} runs with a failure used it{why}."))
        }
        None => {
            let why = match &reasons(&mut failed.values())[..] {
                [(only, count)] if *count == bad => only.clone(),
                [] => "see the reasons below".into(),
                several => few(several.iter().map(|(reason, count)| format!("{reason} in {count}")).collect(), 2),
            };
            (format!("{bad} of {}", human::counted(runs, "run")), human::capitalized(&why) + ".")
        }
    };
    Some(Card { topic: "Failures".into(), name, text, link: Some("#failures".into()) })
}

/// Its subject and settings, and the words of its source.
fn traits(run: &Run) -> BTreeSet<String> {
    let is_chosen = |param: &&crate::model::Param| {
        matches!(param.role(), Role::Subject | Role::Setting) && param.key() != key::MODEL.0.key
    };
    let named = run.setup.iter().filter(is_chosen).filter(|param| param.value.text().len() <= 48).map(|param| {
        match param.value.meaning() {
            _ if param.key() == key::GPU_COUNT.0.key => {
                human::counted(param.value.number().unwrap_or(0.0) as usize, "GPU")
            }
            Meaning::Text => param.shown(),
            _ => format!("{} {}", param.label(), param.shown()),
        }
    });
    let words = run.setup.text(key::SOURCE).into_iter().flat_map(|source| source.split(' ')).map(String::from);
    named.chain(words).collect()
}
