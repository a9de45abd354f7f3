//! Reads a folder with guessed settings, and judges what comes of them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::pattern::GuessedPatterns;
use super::sample::distinct;
use crate::catalog::entry::Entry;
use crate::catalog::file::ResultFile;
use crate::catalog::open::Catalog;
use crate::model::{ModelName, Role, key};

/// The published runs, or `None` if the settings do them harm.
pub fn runs(folder: &Path, patterns: &GuessedPatterns, tables: &str, before: &[Entry]) -> Option<Vec<Entry>> {
    let text = patterns.setting().unwrap_or_default() + tables;
    let (mut runs, _) = with_settings(Catalog::open(folder).ok()?, &text)?.visit(|entry| entry);
    runs.retain(|entry| !entry.draft);
    let keeps_addresses = runs.iter().map(|entry| &entry.slug).eq(before.iter().map(|entry| &entry.slug));
    let sittings = |runs: &[Entry]| distinct(runs.iter().map(|entry| entry.sitting));
    let keeps_values_apart = |key: &str| {
        // A path says one thing of a whole file, which may hold several models or backends.
        let in_files = |runs: &[Entry]| distinct(runs.iter().map(|it| (&it.run.sources, it.run.setup.value(key))));
        in_files(&runs) >= in_files(before)
    };
    let is_harmless = keeps_addresses
        && sittings(&runs) >= sittings(before)
        && patterns.captured.iter().all(|captured| keeps_values_apart(&captured.key));
    is_harmless.then_some(runs)
}

fn with_settings(mut catalog: Catalog, text: &str) -> Option<Catalog> {
    let (top, mut changed) = (catalog.found.top.clone()?, HashMap::new());
    for file in &mut catalog.found.files {
        let old = file.folder_settings.clone();
        // The old settings are kept, so that no other takes their address.
        let (_, new) = changed.entry(Arc::as_ptr(&old)).or_insert_with(|| {
            let new = old.with_text(text, &top).ok().map(Arc::new);
            (old, new)
        });
        file.folder_settings = new.clone()?;
    }
    let expected = catalog.found.files.iter().filter(|file| catalog.source.expects(file));
    catalog.expected = expected.filter_map(|file| ResultFile::new(file, &mut Vec::new())).collect();
    Some(catalog)
}

/// How much a site can say: its runs that name their model and machine, and its setups that parameters tell apart.
pub fn merit(runs: &[Entry]) -> usize {
    let named = |entry: &Entry| {
        let setup = &entry.run.setup;
        let has_model = setup.text(key::BASE_MODEL).is_some_and(|model| !ModelName::is_architecture(model));
        usize::from(has_model) + usize::from(setup.text(key::MACHINE).is_some())
    };
    let setups = runs.iter().map(|entry| {
        let params = entry.run.setup.telling().filter(|param| !matches!(param.role(), Role::Source | Role::Version));
        BTreeSet::from_iter(params.map(|param| (param.key(), &param.value)))
    });
    runs.iter().map(named).sum::<usize>() + distinct(setups)
}
