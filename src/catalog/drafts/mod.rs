//! Keeps a draft's figures off the site, also where another file repeats them or its file was renamed.
//!
//! The drafts are read before everything else, so that every other result can be held against them.

mod figures;

use std::collections::{HashMap, HashSet, hash_map};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::file::ResultFile;
use super::find::{Found, FoundFile};
use super::open::Catalog;
use super::problem::{Problem, Severity};
use super::root::Place;
use super::{handwritten, names};
use crate::formats::printed::{self, Printout};
use crate::formats::{Part, ReadError};
use crate::model::Run;
use figures::DraftFigures;

#[derive(Default)]
pub struct Drafts {
    /// As the user would spell them.
    files: Vec<PathBuf>,
    /// The same, absolute.
    absolute: HashSet<PathBuf>,
    figures: DraftFigures,
    /// For each `draft = true` whose result is gone.
    orphans: Vec<Problem>,
}

/// Remembers the drafts of each results folder, so that many parts of one are read against them at the cost of one.
#[derive(Default)]
pub struct DraftsByFolder(HashMap<PathBuf, Arc<Drafts>>);

impl Catalog {
    pub(super) fn drafts(&self) -> &Arc<Drafts> {
        self.found.drafts.get_or_init(|| Arc::new(Drafts::among(&self.found)))
    }

    /// To be called before runs are read for publishing. It makes the drafts of the whole results folder count, even
    /// if this catalog is only a part of it. Nothing may be published while it returns a problem.
    pub fn mind_all_drafts(&self, known: &mut DraftsByFolder) -> anyhow::Result<&[Problem]> {
        let drafts = match known.0.entry(self.absolute_root.clone()) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(unknown) => unknown.insert(self.drafts_of_results_folder()?),
        };
        Ok(&self.found.drafts.get_or_init(|| drafts.clone()).orphans)
    }

    fn drafts_of_results_folder(&self) -> anyhow::Result<Arc<Drafts>> {
        let place = Place::of(&self.root)?;
        let whole = place.results_folder();
        match self.found.top.as_ref() == Some(&whole) {
            true => Ok(self.drafts().clone()),
            false => Ok(Self::open(&place.shown(&whole))?.drafts().clone()),
        }
    }
}

impl Drafts {
    fn among(found: &Found) -> Self {
        let all = || found.files.par_iter().chain(&found.ignored_files);
        let files: Vec<(&FoundFile, Option<ResultFile>)> = all()
            .filter(|file| file.folder_settings.draft || file.own_settings.is_some())
            .map(|file| (file, ResultFile::new(file, &mut Vec::new())))
            // Settings that cannot be read may be a draft's.
            .filter(|(_, result)| result.as_ref().is_none_or(|result| result.settings.draft))
            .collect();
        // Notes may well quote a published run to compare the draft with.
        let json = files.iter().filter(|(file, _)| names::is_json(&file.relative));
        let notes: HashSet<&PathBuf> = json.filter_map(|(file, _)| file.notes.as_ref()).collect();
        let contents: Vec<_> =
            files.par_iter().map(|(file, _)| (!notes.contains(&file.path)).then(|| runs_in(file)).flatten()).collect();

        let (mut drafts, mut with_result) = (Self::default(), HashSet::new());
        for ((file, result), runs) in files.iter().zip(contents) {
            with_result.extend(file.own_settings.as_ref().filter(|_| runs.is_some()));
            for run in runs.into_iter().flatten() {
                let mut corrected = Run { setup: run.setup.clone(), ..Run::default() };
                result.iter().for_each(|result| result.correct(&mut corrected));
                drafts.figures.add(&run, corrected.setup, drafts.files.len());
            }
            drafts.files.push(file.path.clone());
            drafts.absolute.insert(file.absolute.clone());
        }

        let is_public = |file: &&FoundFile| !drafts.has(file);
        with_result.extend(
            found.files.iter().filter(is_public).chain(&found.fact_files).filter_map(|file| file.own_settings.as_ref()),
        );
        let orphans = found.toml_files.iter().filter(|path| !with_result.contains(path));
        let message = "has `draft = true`, but no result of that name lies beside it. If the result was renamed or \
                       moved, do the same to this file. Otherwise remove it";
        let orphans = orphans.filter(|path| stated_draft(path) == Some(true));
        drafts.orphans = orphans.map(|path| Problem::new(path, Severity::Damaged, message)).collect();
        drafts
    }

    pub fn has(&self, file: &FoundFile) -> bool {
        self.absolute.contains(&file.absolute)
    }

    pub fn orphans(&self) -> &[Problem] {
        &self.orphans
    }

    /// Takes out the printed runs that repeat a draft. This comes before copies are judged, or one of them could stand in
    /// for a public file.
    pub fn withhold_tables(&self, file: &FoundFile, printout: &mut Printout, problems: &mut Vec<Problem>) {
        if self.applies_to(&file.absolute) {
            let own_settings = file.own_settings.as_deref();
            printout.tables.retain_mut(|table| {
                table.parts.retain(|part| {
                    !self.holds_back(self.figures.repeated_by(&part.run), &file.path, own_settings, problems)
                });
                !table.parts.is_empty()
            });
        }
    }

    pub fn withholds(&self, file: &ResultFile, run: &Run, problems: &mut Vec<Problem>) -> bool {
        self.applies_to(&file.absolute)
            && self.holds_back(self.figures.repeated_by(run), &file.path, file.own_settings.as_deref(), problems)
    }

    /// Whether a result's notes hold a draft's table, or quote several of its speeds.
    pub fn withholds_notes(&self, file: &ResultFile, notes: &str, problems: &mut Vec<Problem>) -> bool {
        if !self.applies_to(&file.absolute) {
            return false;
        }
        let tables = printed::read(notes.as_bytes(), "notes.md").unwrap_or_default().tables;
        let (path, own_settings) = (file.notes.as_ref().unwrap_or(&file.path), file.own_settings.as_deref());
        let mut parts = tables.iter().flat_map(|table| &table.parts);
        let draft =
            parts.find_map(|part| self.figures.repeated_by(&part.run)).or_else(|| self.figures.quoted_in(notes));
        self.holds_back(draft, path, own_settings, problems)
    }

    fn applies_to(&self, absolute: &Path) -> bool {
        !self.figures.is_empty() && !self.absolute.contains(absolute)
    }

    /// `draft` is the one that the file repeats, if any.
    fn holds_back(
        &self,
        draft: Option<usize>,
        path: &Path,
        own_settings: Option<&Path>,
        problems: &mut Vec<Problem>,
    ) -> bool {
        let is_released = || own_settings.and_then(stated_draft) == Some(false);
        let Some(draft) = draft.filter(|_| !is_released()) else { return false };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let message = format!(
            "repeats figures of the draft {}, so they are held back here too. Remove the copy or the draft, or \
             publish them with `draft = false` in {}.toml",
            self.files[draft].display(),
            names::without_extension(&name)
        );
        problems.push(Problem::new(path, Severity::Warning, message));
        true
    }
}

/// `None` if the file is no result. One that is damaged still is.
fn runs_in(file: &FoundFile) -> Option<Vec<Run>> {
    let runs = |parts: Vec<Part>| parts.into_iter().map(|part| part.run);
    if names::is_text(&file.relative) && file.rules.is_empty() {
        let Ok(printout) = printed::read_file(&file.path) else { return Some(Vec::new()) };
        let is_result = !printout.tables.is_empty() || !printout.skipped.is_empty();
        return is_result.then(|| printout.tables.into_iter().flat_map(|table| runs(table.parts)).collect());
    }
    match file.parts() {
        Err(ReadError::NoSpeedTest(_)) => None,
        parts => Some(runs(parts.unwrap_or_default()).collect()),
    }
}

/// What a TOML file itself says, be it ours or not. A key that was added at the end may stand under a heading.
pub fn stated_draft(path: &Path) -> Option<bool> {
    let table: toml::Table = handwritten::text(path).ok()?.parse().ok()?;
    let flag = |table: &toml::Table| {
        let (_, value) = table.iter().find(|(key, _)| key.eq_ignore_ascii_case("draft"))?;
        super::settings::flag(&value.as_str().map_or_else(|| value.to_string(), String::from))
    };
    let headings = ["model", "hardware", "engine", "params", "capacity"].into_iter();
    flag(&table).or_else(|| headings.filter_map(|name| flag(table.get(name)?.as_table()?)).find(|is_draft| *is_draft))
}
