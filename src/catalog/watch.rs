//! Notices when anything that a build reads has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::find::{self, Folder, Found};
use super::listing::Listing;
use super::root::Place;

/// Changes when a result, a note, a picture, a setting or the stylesheet does. Reads no result.
pub fn fingerprint(results: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Err(error) = hash_inputs(results, &mut hasher) {
        error.to_string().hash(&mut hasher);
    }
    hasher.finish()
}

fn hash_inputs(results: &Path, hasher: &mut DefaultHasher) -> anyhow::Result<()> {
    let place = Place::of(results)?;
    let root = place.root();
    let (settings, site) = place.settings(&root, &mut Vec::new())?;
    let (top, listing) = (Folder::of(&place, &root, settings), Listing::of(&place.folder)?);
    let mut found = match results.file_name().filter(|_| !place.is_folder) {
        Some(name) => Found::of_file(top.file(name, &listing)),
        None => find::under(&top, &listing),
    };
    if let Some(around) = top.top_of_facts().filter(|around| found.top.as_deref() != Some(around)) {
        found.fact_files = super::open::all_under(around).fact_files;
    }
    found.files.append(&mut found.fact_files);
    found.problems.sort();
    format!("{:?}", (site.stylesheet, found.problems)).hash(hasher);
    found.other_inputs.extend(found.toml_files);
    found.other_inputs.sort_unstable();
    let results =
        found.files.iter().flat_map(|file| [Some(&file.path), file.notes.as_ref(), file.own_settings.as_ref()]);
    for path in results.flatten().chain(&found.other_inputs).chain(&place.settings_files) {
        let stamp = path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
        (path, stamp).hash(hasher);
    }
    Ok(())
}
