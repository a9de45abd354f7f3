//! Rows that add parameters to other results: to those of their folder, or to the runs that they match.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::Absences;
use crate::catalog::entry::Entry;
use crate::catalog::file::ResultFile;
use crate::catalog::find::{Found, FoundFile};
use crate::catalog::problem::{Problem, Severity};
use crate::catalog::settings::Facts;
use crate::formats::mapped::{FactRow, Purpose};
use crate::model::engine::GpuName;
use crate::model::{ModelName, Param, Setup, Text, human, key};

#[derive(Default)]
pub struct FactRows {
    rows: Vec<Row>,
    /// The places of the rows without `match`, by their file's absolute folder.
    by_folder: HashMap<PathBuf, Vec<usize>>,
    /// Those of the others, by the keys of their `match`, and then by the identities of their values there.
    by_match: BTreeMap<Vec<String>, HashMap<Vec<String>, Vec<usize>>>,
    pub problems: Vec<Problem>,
}

struct Row {
    path: PathBuf,
    line: usize,
    is_draft: bool,
    /// Without the keys that it matches by.
    facts: Facts,
    /// The same as they are written, to see whether two rows agree.
    written: Vec<(String, String)>,
}

impl FactRows {
    pub fn of(found: &Found) -> Self {
        let read: Vec<_> = found.fact_files.par_iter().map(|file| super::read(&file.path, &file.rules)).collect();
        let (mut all, mut absences, mut files) = (Self::default(), Absences::default(), Vec::new());
        for (file, mapped) in found.fact_files.iter().zip(read) {
            let mut add = |severity, message| all.problems.push(Problem::new(&file.path, severity, message));
            let Ok(mapped) = mapped.map_err(|error| add(Severity::Damaged, error.to_string())) else { continue };
            mapped.warnings.into_iter().for_each(|warning| add(Severity::Warning, warning));
            absences.add(found, &file.path, &file.rules, mapped.absent);
            files.push((file, mapped.facts));
        }
        let refused = absences.report(&mut all.problems);
        for (file, rows) in files.into_iter().filter(|(file, _)| !refused.contains(file.path.as_path())) {
            let Some(own) = ResultFile::new(file, &mut all.problems) else { continue };
            if let Err(message) = rows.into_iter().try_for_each(|row| all.add(file, own.settings.draft, row)) {
                all.problems.push(Problem::new(&file.path, Severity::Damaged, message));
            }
        }
        all
    }

    fn add(
        &mut self,
        file: &FoundFile,
        is_draft: bool,
        FactRow { mapping, line, params }: FactRow,
    ) -> Result<(), String> {
        let keys = match &file.rules[mapping].mapping.purpose {
            Purpose::MatchedFacts(keys) => &keys[..],
            _ => &[],
        };
        let (matching, written): (Vec<_>, Vec<_>) = params.into_iter().partition(|(key, _)| keys.contains(key));
        let mut facts = Facts::default();
        for (key, value) in &written {
            let public = Text::new(value).as_recorded(key);
            facts.state(key, public.as_deref().unwrap_or(value)).map_err(|expected| {
                format!("line {line}: the value for `{}` must be {expected}. Correct it", Text::message(key))
            })?;
        }
        if keys.is_empty() {
            let folder = file.absolute.parent().unwrap_or(&file.absolute);
            self.by_folder.entry(folder.into()).or_default().push(self.rows.len());
        } else {
            let identity_of = |key: &String| {
                let (_, value) = matching.iter().find(|(own, _)| own == key)?;
                let param = Param::stated(key, value).ok()?;
                let better = file.folder_settings.names.iter().rev().find_map(|names| names.of(&param));
                Some(identity(key, better.unwrap_or(&param.value).text()))
            };
            let identities = keys.iter().map(|key| identity_of(key).unwrap_or_default()).collect();
            self.by_match.entry(keys.to_vec()).or_default().entry(identities).or_default().push(self.rows.len());
        }
        self.rows.push(Row { path: file.path.clone(), line, is_draft, facts, written });
        Ok(())
    }

    /// Gives each file the facts of its folder and of those above it.
    pub fn add_to_files(&self, found: &mut Found) {
        let mut known = HashMap::new();
        for file in found.files.iter_mut().filter(|_| !self.by_folder.is_empty()) {
            let is_draft = file.folder_settings.draft;
            let folder = file.absolute.parent().unwrap_or(&file.absolute);
            let facts = known.entry(folder.to_owned()).or_insert_with(|| {
                let places = folder.ancestors().filter_map(|above| self.by_folder.get(above)).flatten().copied();
                Arc::new(self.joined(places, is_draft, &mut found.problems))
            });
            file.facts = facts.clone();
        }
    }

    /// Joins the rows with `match` to their runs, as descriptions. If these are all the runs, warns of the other rows.
    pub fn add_to_runs(&self, entries: &mut [Entry], whole: Option<&Path>, problems: &mut Vec<Problem>) {
        if self.rows.is_empty() {
            return;
        }
        let joined = entries.par_iter_mut().map(|entry| {
            let (places, mut problems) = (self.matching(&entry.run.setup), Vec::new());
            let facts = self.joined(places.iter().copied(), entry.draft, &mut problems);
            let is_stated = |param: &Param| entry.provenance.settings.facts.setup.param(param.key()).is_some();
            let params: Vec<Param> = facts.setup.iter().filter(|param| !is_stated(param)).cloned().collect();
            entry.run.setup.extend(params.into_iter().map(Param::described));
            entry.give_better_names();
            (places, problems)
        });
        let (used, disagreements): (Vec<_>, Vec<_>) = joined.unzip();
        problems.extend(disagreements.into_iter().flatten());

        let Some(root) = whole else { return };
        let mut used: HashSet<usize> = used.into_iter().flatten().collect();
        let files = entries.iter().flat_map(|entry| &entry.aliases).map(|alias| root.join(alias));
        let folders: HashSet<PathBuf> = files.filter_map(|file| file.parent().map(PathBuf::from)).collect();
        let folders: HashSet<&Path> = folders.iter().flat_map(|folder| folder.ancestors()).collect();
        used.extend(folders.into_iter().filter_map(|folder| self.by_folder.get(folder)).flatten());
        let idle: Vec<&Row> =
            self.rows.iter().zip(0..).filter(|(_, place)| !used.contains(place)).map(|(row, _)| row).collect();
        problems.extend(idle.chunk_by(|a, b| a.path == b.path).map(unmatched));
    }

    /// A run goes by every name that its values have had.
    fn matching(&self, setup: &Setup) -> Vec<usize> {
        let of_rule = |(keys, rows): (&Vec<String>, &'_ HashMap<Vec<String>, Vec<usize>>)| {
            let choices = keys.iter().fold(vec![Vec::new()], |starts, key| {
                let names =
                    setup.param(key).map(|param| param.names().map(|name| identity(key, name.text())).collect());
                let names: Vec<String> = names.unwrap_or_else(|| vec![String::new()]);
                let longer = |start: &Vec<String>| {
                    Vec::from_iter(names.iter().map(|name| [&start[..], std::slice::from_ref(name)].concat()))
                };
                starts.iter().flat_map(longer).collect()
            });
            Vec::from_iter(choices.iter().filter_map(|choice| rows.get(choice)).flatten().copied())
        };
        let mut places: Vec<usize> = self.by_match.iter().flat_map(of_rule).collect();
        places.sort_unstable();
        places.dedup();
        places
    }

    /// What the rows say together. Nothing, if two of them disagree.
    fn joined(&self, places: impl Iterator<Item = usize>, is_draft: bool, problems: &mut Vec<Problem>) -> Facts {
        let (mut facts, mut said) = (Facts::default(), HashMap::<&str, (&str, &Row)>::new());
        for row in places.map(|place| &self.rows[place]).filter(|row| is_draft || !row.is_draft) {
            for (key, value) in &row.written {
                let (first_value, first) = *said.entry(key).or_insert((value, row));
                let is_same =
                    || row.facts.setup.value(key).is_some_and(|own| Some(own) == first.facts.setup.value(key));
                if first_value != value && !is_same() {
                    let message = format!(
                        "line {}: gives a run another `{}` than line {} of {} does. Remove one of the rows, choose \
                         with `where`, or add what tells them apart to `match`",
                        row.line,
                        Text::message(key),
                        first.line,
                        first.path.display()
                    );
                    problems.push(Problem::new(&row.path, Severity::Damaged, message));
                    return Facts::default();
                }
            }
            facts.overlay(&row.facts);
        }
        facts
    }
}

/// Equal for the spellings of one value.
fn identity(key: &str, value: &str) -> String {
    let is = |known: key::Key<Text>| key == known.0.key;
    if is(key::BASE_MODEL) {
        ModelName::identity(&ModelName::of(value).base)
    } else if is(key::QUANTIZATION) {
        ModelName::identity(&ModelName::quantization_in(value).unwrap_or_else(|| value.into()))
    } else if is(key::GPU) || is(key::MACHINE) {
        GpuName::of(value).identity()
    } else {
        let value = crate::model::Value::parse(Text::new(value));
        value.number().map_or_else(|| value.text().to_lowercase(), |number| number.to_string())
    }
}

/// For rows of one file.
fn unmatched(rows: &[&Row]) -> Problem {
    let more = (rows.len() > 1).then(|| format!(", nor do {} more", human::count(rows.len() as u64 - 1)));
    let message = format!(
        "line {}: the row matches no run{}. Correct it, join the names under `[names]`, or leave it out with `where`",
        rows[0].line,
        more.unwrap_or_default()
    );
    Problem::new(&rows[0].path, Severity::Warning, message)
}
