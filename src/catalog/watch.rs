//! Notices when anything that a build reads has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::find;
use super::root::Place;

/// Changes when a result, a note, a setting or the stylesheet does. Reads the settings, but no result.
pub fn fingerprint(results: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Err(error) = hash_inputs(results, &mut hasher) {
        error.to_string().hash(&mut hasher);
    }
    hasher.finish()
}

fn hash_inputs(results: &Path, hasher: &mut DefaultHasher) -> anyhow::Result<()> {
    let (place, mut problems) = (Place::of(results)?, Vec::new());
    let root = place.root();
    let (settings, site) = place.settings(&root, &mut problems)?;
    let files = find::result_files(&place, &root, settings, &mut problems)?;
    problems.sort();
    format!("{site:?}{problems:?}").hash(hasher);
    // Neighbours mostly share their settings.
    for neighbours in files.chunk_by(|a, b| std::sync::Arc::ptr_eq(&a.settings, &b.settings)) {
        format!("{:?}", neighbours[0].settings).hash(hasher);
        for path in neighbours.iter().flat_map(|file| [&file.path].into_iter().chain(&file.notes)) {
            let stamp = path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
            (path, stamp).hash(hasher);
        }
    }
    Ok(())
}
