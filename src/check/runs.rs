//! What is asked of each run, with its settings applied.

use std::path::{Path, PathBuf};

use super::finding::{Finding, Kind};
use crate::catalog::{Catalog, Entry};
use crate::model::{Failure, Run, Status, human, key};

/// The files of the run, and what is wrong with it. A draft is not published, so nothing is asked of it.
pub fn check(catalog: &Catalog, entry: Entry) -> (Vec<PathBuf>, Vec<Finding>) {
    // A run's `sources` are redacted, but its aliases hold the real paths.
    let paths = entry.aliases.iter().map(|alias| catalog.root.join(alias));
    let files: Vec<PathBuf> = paths.filter(|path| entry.run.sources.contains(&catalog.source_name(path))).collect();
    let Some(file) = files.first().filter(|_| !entry.draft) else { return Default::default() };

    let run = &entry.run;
    let name = run.variant.as_ref().map_or("the run".into(), |variant| format!("the run \"{variant}\""));
    let missing = catalog.site.required.iter().filter(|key| !has(run, key));
    let found = (no_valid_cell(run, &name).map(|message| (Kind::NoValidCell, message)).into_iter())
        .chain(missing.map(|key| (Kind::MissingKey, missing_key(key, &name, file))))
        .map(|(kind, message)| Finding { path: file.clone(), line: None, kind, message })
        .collect();
    (files, found)
}

fn no_valid_cell(run: &Run, name: &str) -> Option<String> {
    let is_found = |status: &Status| run.measurements.iter().any(|cell| cell.outcome.status() == *status);
    let statuses: Vec<&str> =
        Status::ALL.iter().filter(|status| is_found(status)).map(|status| status.label()).collect();
    // That a model does not fit is a result.
    let is_known_to_fail = run.measurements.iter().all(|cell| Failure::of(&cell.outcome).is_some());
    (!is_found(&Status::Valid) && !is_known_to_fail)
        .then(|| format!("{name} has no valid cell, only {}. Measure it again, or remove it", human::list(&statuses)))
}

fn has(run: &Run, key: &str) -> bool {
    if key == "date" { run.date.is_some() } else { run.setup.param(key).is_some() }
}

fn missing_key(key: &str, name: &str, file: &Path) -> String {
    let setting = match key::known(key).map(|known| known.path) {
        Some((table @ ("hardware" | "engine" | "model"), field)) => format!("`{field}` under `[{table}]`"),
        _ if key == "date" => "`date`".into(),
        _ => format!("`{key}` under `[params]`"),
    };
    let file_name = file.file_name().unwrap_or_default().to_string_lossy();
    let settings = Path::new(file_name.trim_end_matches(".gz")).with_extension("toml");
    format!(
        "{name} does not say its `{key}`, which `[check] require` asks for. Set {setting} in {} or in the folder's \
         speedmatrix.toml",
        settings.display()
    )
}
