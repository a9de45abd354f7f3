//! The sheet of a comparison: the change from a base run to each other run, and what differed.

pub mod abreast;
pub mod changes;
mod gate;
pub mod phrases;

pub use changes::compare;
pub use gate::gate_report;

use super::{List, Note, Sheet};
use crate::analysis::{self, Concern, Difference, Premise, Said};
use crate::model::{Metric, Phase, human};
use crate::render::{Subject, names};
use changes::{Changes, PHASES};
use phrases::{PHRASES, Phrase, fill};

/// Without `metric`, tables of the basic metrics and a line for each other one.
pub fn sheet(title: Option<&str>, runs: &[&Subject], metric: Option<Metric>) -> Sheet {
    let (names, all) = (names::side_by_side(runs), Changes::all(runs));
    let metrics = metric.map_or(Metric::BASIC.into(), |metric| vec![metric]);
    let is_pair = runs.len() == 2;
    let mut sheet = Sheet {
        title: title.map_or_else(|| fill(PHRASES.title, &[&human::list(&names[1..]), &names[0]]), str::to_owned),
        subtitle: fill(PHRASES.subtitle, &[&names[0]]),
        tables: match &all[..] {
            [only] => views(&metrics).filter_map(|(phase, metric)| only.table(phase, metric)).collect(),
            _ => abreast::tables(&all, &names, &metrics),
        },
        lists: vec![run_list(runs, &names)],
        notes: cautions(runs, &names),
        ..Sheet::default()
    };
    for (changes, name) in all.iter().zip(&names[1..]) {
        sheet.notes.extend(changes.notes(&if is_pair { String::new() } else { format!("{name}: ") }));
    }
    if metric.is_none() {
        let heads = names[1..].iter().map(|name| if is_pair { PHRASES.change } else { name });
        let columns = [PHRASES.figure, PHRASES.phase].into_iter().chain(heads);
        sheet.lists.extend(list(PHRASES.other_figures, columns, changes::other_figures(&all)));
    }
    let differences = analysis::differences(&runs.iter().map(|subject| &subject.run.setup).collect::<Vec<_>>());
    if differences.is_empty() {
        sheet.notes.push(Note::new(PHRASES.nothing_differed.term, PHRASES.nothing_differed.text));
    }
    let row = |row: &Difference| [row.param.label().into()].into_iter().chain(row.values.iter().map(said)).collect();
    let columns = [PHRASES.setting].into_iter().chain(names.iter().map(String::as_str));
    sheet.lists.extend(list(PHRASES.what_differed, columns, differences.iter().map(row).collect()));
    sheet.notes.extend(changes::legend(&all, &metrics));
    for (subject, name) in runs.iter().zip(&names) {
        sheet.notes.extend(subject.cautions.iter().map(|text| Note::new(name, text)));
    }
    sheet
}

/// The matrices that these metrics can have.
pub fn views(metrics: &[Metric]) -> impl Iterator<Item = (Phase, Metric)> {
    let all = PHASES.into_iter().flat_map(move |phase| metrics.iter().map(move |metric| (phase, *metric)));
    all.filter(|(phase, metric)| changes::applies(*phase, *metric))
}

fn list<'a>(heading: &str, columns: impl IntoIterator<Item = &'a str>, rows: Vec<Vec<String>>) -> Option<List> {
    let columns = columns.into_iter().map(String::from).collect();
    (!rows.is_empty()).then(|| List { heading: heading.into(), columns, rows, ..List::default() })
}

fn run_list(runs: &[&Subject], names: &[String]) -> List {
    let row = |(subject, name): (&&Subject, &String)| {
        let run = &subject.run;
        let engine = run.setup.text(crate::model::key::ENGINE).map(|engine| engine.to_string());
        let facts = [subject.model().map(str::to_owned), subject.hardware(), engine, run.date.map(|date| date.day())];
        std::iter::once(name.clone()).chain(facts.map(|fact| fact.unwrap_or_else(|| human::MISSING.into()))).collect()
    };
    let columns = ["Run", "Model", "Hardware", "Engine", "Date"];
    list("Runs", columns, runs.iter().zip(names).map(row).collect()).unwrap_or_default()
}

/// The line under a run's name: its engine and so on, and its date.
pub fn about(subject: &Subject) -> String {
    subject.setup_words().into_iter().chain(subject.run.date.map(|date| date.day())).collect::<Vec<_>>().join(" · ")
}

pub fn said(said: &Said) -> String {
    match said {
        Said::Value(param) => analysis::compared_value(param),
        Said::NotSet => PHRASES.not_set.into(),
        Said::NotRecorded => PHRASES.not_recorded.into(),
    }
}

/// `Version: 1.0 → 1.1`
pub fn describe(difference: &Difference) -> String {
    format!("{}: {}", difference.param.label(), difference.values.iter().map(said).collect::<Vec<_>>().join(" → "))
}

/// A caution for each way in which a run is not like for like with the base, or may not be.
fn cautions(runs: &[&Subject], names: &[String]) -> Vec<Note> {
    let premises: Vec<Vec<Premise>> = runs.iter().map(|subject| analysis::premises(changes::side(subject))).collect();
    let caution = |phrase: &Phrase, values: &[&str]| Note::caution(phrase.term, fill(phrase.text, values));
    let mut notes = Vec::new();
    for (own, name) in premises.iter().zip(names).skip(1) {
        let mismatches = analysis::mismatches(&premises[0], own);
        for (concern, phrase) in [
            (Concern::Model, &PHRASES.other_model),
            (Concern::Hardware, &PHRASES.other_hardware),
            (Concern::Method, &PHRASES.other_method),
        ] {
            let rows = mismatches.iter().filter(|[base, _]| base.concern == concern);
            let rows: Vec<_> =
                rows.map(|[base, new]| format!("{}: {} → {}", base.name, base.value, new.value)).collect();
            notes.extend((!rows.is_empty()).then(|| caution(phrase, &[name, &names[0], &changes::first_few(rows)])));
        }
    }
    for (concern, phrase) in [(Concern::Model, &PHRASES.unknown_model), (Concern::Hardware, &PHRASES.unknown_hardware)]
    {
        let silent = names.iter().zip(&premises).filter(|(_, own)| own.iter().all(|it| it.concern != concern));
        let silent: Vec<&String> = silent.map(|(name, _)| name).collect();
        notes.extend((!silent.is_empty()).then(|| caution(phrase, &[&human::list(&silent)])));
    }
    notes
}
