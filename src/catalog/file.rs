//! A result file with everything that settings and patterns say about it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::find::{Found, FoundFile};
use super::problem::{Problem, Severity};
use super::settings::{self, FOLDER_FILE, Facts, ReadRule, Scope, Settings};
use super::slug;
use crate::model::Run;

pub struct ResultFile {
    pub path: PathBuf,
    pub absolute: PathBuf,
    /// From the results folder, with `/` on every system.
    pub relative: String,
    pub path_slug: String,
    pub settings: Arc<Settings>,
    pub own_settings: Option<PathBuf>,
    pub notes: Option<PathBuf>,
    pub rules: Vec<Arc<ReadRule>>,
    /// Whether its results are printed tables. They give way to JSON wherever both want one address.
    pub is_printed: bool,
    /// What its patterns captured, as keys and values.
    captured: Vec<(String, String)>,
    /// With the facts of its folder laid over it.
    from_path: Facts,
}

impl ResultFile {
    /// `None` if its own settings are damaged, since they may correct the result or hide it.
    pub fn new(found: &FoundFile, problems: &mut Vec<Problem>) -> Option<Self> {
        let mut settings = found.folder_settings.clone();
        if let Some(path) = &found.own_settings {
            match settings.with_file(path, &found.absolute, Scope::Result, problems) {
                Ok(own) => settings = Arc::new(own),
                Err(fault) => {
                    let message = format!("{fault}. Its result is left out until then");
                    problems.push(Problem::new(path, Severity::Damaged, message));
                    return None;
                }
            }
        }
        let (captured, mut from_path) = (settings.captures(&found.absolute), Facts::default());
        for (key, value) in &captured {
            if let Err(expected) = from_path.state(key, value) {
                let message = format!("`pattern` reads \"{value}\" as `{key}`, which must be {expected}. Correct it");
                problems.push(Problem::new(&found.path, Severity::Warning, message));
            }
        }
        from_path.overlay(&found.facts);
        Some(Self {
            path: found.path.clone(),
            absolute: found.absolute.clone(),
            relative: found.relative.clone(),
            path_slug: slug::of_file(&found.relative),
            settings,
            own_settings: found.own_settings.clone(),
            notes: found.notes.clone(),
            rules: found.rules.clone(),
            is_printed: false,
            captured,
            from_path,
        })
    }

    /// The slug of the file's run, if that stands alone and no other file claims the same.
    pub fn claimed_slug(&self) -> &str {
        self.settings.slug.as_deref().unwrap_or(&self.path_slug)
    }

    /// Settings are stronger than files of facts, those than the path, and that than what the file records.
    pub fn correct(&self, run: &mut Run) {
        let mut facts = self.from_path.clone();
        facts.overlay(&self.settings.facts);
        facts.apply_to(run);
        run.title = self.settings.title.clone().or(run.title.take());
        if let Some(tags) = &self.settings.tags {
            run.tags.clone_from(tags);
        }
    }

    /// Whether its settings or its pattern give this parameter.
    pub fn states(&self, key: &str) -> bool {
        [&self.from_path, &self.settings.facts].iter().any(|facts| facts.setup.param(key).is_some())
    }

    /// Equal for two files only if their patterns and settings allow them to be one run.
    pub fn stated_setup(&self) -> String {
        let params = self.settings.facts.setup.iter().chain(self.from_path.setup.telling());
        let mut stated: Vec<_> = params.map(|param| (param.key(), param.shown())).collect();
        stated.sort_unstable();
        format!("{:?}", (self.settings.draft, stated, &self.captured))
    }
}

/// Warns of settings that reach none of the `results`, which would otherwise fail without a word.
pub fn unused_settings(found: &Found, results: &[&FoundFile]) -> Vec<Problem> {
    let files = results.iter().copied().chain(&found.ignored_files).chain(&found.fact_files);
    let mut used: HashSet<&Path> = files.filter_map(|file| file.own_settings.as_deref()).collect();
    // These are damage, and reported as that.
    used.extend(found.drafts.get().into_iter().flat_map(|drafts| drafts.orphans()).map(|orphan| orphan.path.as_path()));
    let strays = found.toml_files.iter().filter(|path| !used.contains(path.as_path()));
    let strays = strays.filter(|path| settings::looks_like_ours(path)).map(|path| {
        let message = format!("applies to no result. Name it after a result file beside it, or {FOLDER_FILE}");
        Problem::new(path, Severity::Warning, message)
    });

    let mut matched = HashSet::new();
    for file in results {
        for pattern in &file.folder_settings.patterns {
            if !matched.contains(&Arc::as_ptr(pattern)) && pattern.captures(&file.absolute).is_some() {
                matched.insert(Arc::as_ptr(pattern));
            }
        }
    }
    let idle = found.patterns.iter().filter(|pattern| !matched.contains(&Arc::as_ptr(pattern)));
    strays.chain(idle.map(|pattern| pattern.unmatched(results.iter().map(|file| file.absolute.as_path())))).collect()
}
