//! What a reader must know about a table of models or setups.

use std::collections::{BTreeMap, BTreeSet};

use super::heads;
use super::names::Named;
use crate::analysis::lineup::{Group, Row};
use crate::model::{Param, Phase, Role, Status, Text, Value, human, key};
use crate::render::labels::sentence;
use crate::render::sheet::{self, Note};
use crate::render::study::few;

const MOST: usize = 3;

/// `rows` are those that the table shows, each with what to call it. `groups` are those whose rows compete in it.
pub fn of(rows: &[(&Row, String)], groups: &[Group]) -> Vec<Note> {
    let readings = || rows.iter().flat_map(|(row, _)| row.answers.iter().flatten());
    let mut notes = Vec::from_iter(methods(groups));
    if groups.iter().any(|group| group.rivals > 1 && group.best().setup.model.is_none()) {
        notes.push(Note::caution("Model not recorded", "these runs may be of different models."));
    }
    notes.extend(caveats(rows));
    let tools: BTreeSet<&Text> = readings().filter_map(|reading| reading.run.run.setup.text(key::TOOL)).collect();
    if tools.len() > 1 && notes.iter().all(|note| note.term != METHODS) {
        let tools = few(tools.iter().map(|tool| tool.to_string()).collect(), MOST);
        notes
            .push(Note::caution(METHODS, format!("these figures come from {tools}, which measure in different ways.")));
    }
    notes.extend(one_sided(rows));
    notes.extend(variants(rows));
    let statuses: BTreeSet<Status> = readings().map(|reading| reading.status).collect();
    let explained = statuses.into_iter().filter(|status| ![Status::Valid, Status::Failed].contains(status));
    notes.extend(explained.map(|status| Note::new(status.label(), status.meaning())));
    if readings().any(|reading| reading.valid().is_some_and(|estimate| estimate.is_unsteady())) {
        notes.push(Note::new("Unsteady", "its deviation is over 10% of it."));
    }
    if readings().any(|reading| reading.is_paced) {
        notes.push(Note::new("Arrival rates", "where a server keeps up with its rate, its true peak is higher."));
    }
    notes.extend(
        readings()
            .any(|reading| reading.test.at.phase == Phase::EndToEnd)
            .then(|| Note { is_caution: false, ..sheet::notes::end_to_end() }),
    );
    notes
}

pub fn usual_settings(named: &Named) -> Vec<Note> {
    let note = |(group, usual): (&Group, &BTreeSet<String>)| {
        let weights = group.best().setup.quantization.filter(|_| named.usual.len() > 1);
        let term = weights.map_or("Usual settings".into(), |weights| format!("Usual for {weights}"));
        Note::new(term, format!("{}, which the names leave out.", human::list(&Vec::from_iter(usual.iter().cloned()))))
    };
    named.lineup.groups.iter().zip(&named.usual).filter(|(_, usual)| !usual.is_empty()).map(note).collect()
}

const METHODS: &str = "Methods differ";

/// The options of the test in which figures that compete differ. One that a run does not record is no difference.
fn methods(groups: &[Group]) -> Option<Note> {
    let mut differing = BTreeMap::<&str, BTreeSet<String>>::new();
    for group in groups {
        for column in (0..group.best().answers.len()).filter(|column| group.stars(*column).is_some()) {
            let mut values = BTreeMap::<&str, BTreeMap<_, _>>::new();
            for param in
                group.entrants(column).flat_map(|it| it.run.run.setup.iter()).filter(|param| param.role() == Role::Test)
            {
                values.entry(param.label()).or_default().insert(&param.value, param);
            }
            for (label, params) in values.into_iter().filter(|(_, params)| params.len() > 1) {
                differing.entry(label).or_default().extend(params.values().map(|param| param.shown()));
            }
        }
    }
    let listed =
        differing.into_iter().map(|(label, values)| format!("{label} ({})", few(Vec::from_iter(values), MOST)));
    let listed = Some(listed.collect::<Vec<_>>()).filter(|listed| !listed.is_empty())?;
    Some(Note::caution(METHODS, format!("{}, so not all of these figures are like for like.", few(listed, MOST))))
}

/// The runs' own caveats, with whom each is about.
fn caveats(rows: &[(&Row, String)]) -> Vec<Note> {
    let mut about = BTreeMap::<&Text, BTreeSet<usize>>::new();
    for (index, (row, _)) in rows.iter().enumerate() {
        for caveat in row.answers.iter().flatten().flat_map(|reading| &reading.run.run.caveats) {
            about.entry(caveat).or_default().insert(index);
        }
    }
    let more = about.len().checked_sub(MOST).filter(|more| *more > 0);
    let more = more.map(|more| Note::caution("Also", human::counted(more, "more caveat") + " on the runs' pages."));
    let note = |(caveat, which): (&Text, BTreeSet<usize>)| Note::caution(whom(rows, &which), sentence(caveat));
    about.into_iter().take(MOST).map(note).chain(more).collect()
}

fn whom(rows: &[(&Row, String)], which: &BTreeSet<usize>) -> String {
    let names: BTreeSet<&String> = which.iter().map(|row| &rows[*row].1).collect();
    match which.len() {
        all if all == rows.len() => "All rows".into(),
        count if names.len() > MOST => human::counted(count, "row"),
        _ => human::list(&Vec::from_iter(names)),
    }
}

/// A row joins runs of different tests, and only some of them may record a setting.
fn one_sided(rows: &[(&Row, String)]) -> Vec<Note> {
    let mut found = BTreeMap::<String, (BTreeSet<usize>, BTreeSet<_>)>::new();
    for (index, (row, _)) in rows.iter().enumerate().filter(|(_, (row, _))| row.setup.runs.len() > 1) {
        let measured = || row.answers.iter().flatten().filter(|reading| reading.estimate.is_some());
        for reading in measured() {
            let settings = reading.run.run.setup.iter().filter(|param| param.role() == Role::Setting);
            for param in settings.filter(|it| measured().any(|other| other.run.run.setup.param(it.key()).is_none())) {
                let (which, tests) = found.entry(format!("{} {}", param.label(), param.shown())).or_default();
                which.insert(index);
                tests.insert(reading.test);
            }
        }
    }
    let mut alike = BTreeMap::<_, Vec<String>>::new();
    found.into_iter().for_each(|(setting, place)| alike.entry(place).or_default().push(setting));
    let note = |((which, tests), settings): ((BTreeSet<usize>, BTreeSet<_>), Vec<String>)| {
        let tests = few(tests.into_iter().rev().map(heads::in_sentence).collect(), MOST);
        let whom = if which.len() == rows.len() { "every row".into() } else { whom(rows, &which) };
        Note::new(few(settings, MOST), format!("recorded only for {tests}, in {whom}."))
    };
    alike.into_iter().take(2 * MOST).map(note).collect()
}

/// The options of the test with which a figure was also measured.
fn variants(rows: &[(&Row, String)]) -> Vec<Note> {
    let mut options = BTreeMap::<&str, [BTreeMap<&Value, &Param>; 2]>::new();
    for (row, _) in rows {
        for other in &row.setup.variants {
            let Some(shown) = row.answers.iter().flatten().find(|reading| reading.test == other.test) else { continue };
            for param in other.run.run.setup.iter().filter(|param| param.role() == Role::Test) {
                if let Some(own) = shown.run.run.setup.param(param.key()).filter(|own| own.value != param.value) {
                    let [kept, left] = options.entry(param.label()).or_default();
                    kept.insert(&own.value, own);
                    left.insert(&param.value, param);
                }
            }
        }
    }
    let note = |(label, params): (&str, [BTreeMap<&Value, &Param>; 2])| {
        let [kept, left] = params.map(|params| few(params.values().map(|param| param.shown()).collect(), MOST));
        Note::new(human::capitalized(label), format!("the table has {kept}. The list of runs also has {left}."))
    };
    options.into_iter().take(MOST).map(note).collect()
}
