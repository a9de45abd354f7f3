//! What is asked of each result file. A sweep no longer knows which of its files gave a cell, so each is read again.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use super::finding::{Finding, Kind};
use crate::catalog::{Catalog, Copy};
use crate::formats::{self, printed};
use crate::model::{Measurement, Outcome, Run, human, key};

pub fn check(catalog: &Catalog, paths: BTreeSet<PathBuf>) -> Vec<Finding> {
    // Of `a.json` and `a (1).json`, the longer name is the copy.
    let mut paths = Vec::from_iter(paths);
    paths.sort_by_key(|path| path.as_os_str().len());
    let mapped = catalog.mapped_files();
    let examine = |path: &PathBuf| -> Vec<_> {
        let of_mapping = mapped.get(path.as_path()).map(|read| read().into_iter().map(|run| (None, run)).collect());
        let runs = of_mapping.unwrap_or_else(|| runs_in(path)).into_iter();
        runs.map(|(line, run)| {
            (line, fingerprint(&run), Vec::from_iter(run.measurements.iter().filter_map(implausible)))
        })
        .collect()
    };
    let examined: Vec<_> = paths.par_iter().map(examine).collect();

    let (mut findings, mut originals) = (Vec::new(), HashMap::new());
    for (path, runs) in paths.iter().zip(examined) {
        for (line, fingerprint, cells) in runs {
            let original = fingerprint.map(|fingerprint| *originals.entry(fingerprint).or_insert(path));
            findings.extend(original.filter(|original| *original != path).map(|original| copy(path, line, original)));
            let found = |message| Finding { path: path.clone(), line, kind: Kind::Implausible, message };
            findings.extend(cells.into_iter().map(found));
        }
    }
    findings
}

/// A tool's log, or a printout that is named after its JSON, belongs to that result.
pub fn copied_table(Copy { path, line, original }: &Copy) -> Option<Finding> {
    let is_log = |path: &Path| path.extension().is_some_and(|extension| extension == "log" || extension == "out");
    let belongs = (is_log(path) && !is_log(original)) || path.with_extension("") == original.with_extension("");
    (!belongs).then(|| copy(path, *line, original))
}

fn copy(path: &Path, line: Option<usize>, original: &Path) -> Finding {
    let message = format!(
        "repeats the figures of {}. Remove one of the two, or list it under `ignore` in speedmatrix.toml",
        original.display()
    );
    Finding { path: path.into(), line, kind: Kind::Copy, message }
}

/// Each with its line, if it is a printed table.
fn runs_in(path: &Path) -> Vec<(Option<usize>, Run)> {
    if let Ok(contents) = formats::read_file(path) {
        return contents.parts.into_iter().map(|part| (None, part.run)).collect();
    }
    let tables = printed::read_file(path).unwrap_or_default().tables.into_iter();
    tables.flat_map(|table| table.parts.into_iter().map(move |part| (Some(table.line), part.run))).collect()
}

/// No two tests of a model give the same figures in several cells. One cell can be a coincidence, so its whole setup
/// must be the same too.
fn fingerprint(run: &Run) -> Option<u128> {
    let described = |cell: &Measurement| Some(format!("{:?}", (cell.position(), cell.outcome.figures()?)));
    let mut cells: Vec<String> = run.measurements.iter().filter_map(described).collect();
    cells.sort_unstable();
    let identity = match cells.len() {
        0 => return None,
        1 => format!("{:?}", run.setup),
        _ => format!("{:?}", run.setup.text(key::MODEL)),
    };
    Some(xxh3_128((identity + &cells.concat()).as_bytes()))
}

fn implausible(cell: &Measurement) -> Option<String> {
    let Outcome::Implausible(reason) = &cell.outcome else { return None };
    let context = cell.context.map_or(String::new(), |context| format!(" at {} context", human::context(context)));
    Some(format!(
        "{}{context} with {} has a figure that cannot be true: {reason}. Measure that cell again, or remove it",
        cell.phase.label().to_lowercase(),
        cell.load.phrase()
    ))
}
