//! Which result files stood behind the pages of the last build, as each run's `data.json` tells.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::catalog::{Catalog, Problem, Severity};
use crate::formats::{self, printed};

pub const FILE: &str = "data.json";

pub fn listed_in(data: &[u8]) -> Vec<String> {
    #[derive(serde::Deserialize)]
    struct Data {
        sources: Vec<String>,
    }
    serde_json::from_slice::<Data>(data).map(|data| data.sources).unwrap_or_default()
}

/// The sources of the runs that a build changes or removes.
#[derive(Default)]
pub struct Turnover {
    before: BTreeSet<String>,
    after: BTreeSet<String>,
}

impl Turnover {
    pub fn after_losing(sources: BTreeSet<String>) -> Self {
        Self { before: sources, after: BTreeSet::new() }
    }

    /// Either content is empty if the file is new or removed.
    pub fn note(&mut self, path: &str, old: &[u8], new: &[u8]) {
        if path.starts_with("runs/") && path.ends_with(FILE) {
            self.before.extend(listed_in(old));
            self.after.extend(listed_in(new));
        }
    }

    /// An emptied result looks like any unrelated file, and only the site knows better. Makes each such file damage,
    /// and returns the sources whose page is missing because they cannot be read.
    pub fn find_losses(&self, catalog: &Catalog, problems: &mut Vec<Problem>) -> BTreeSet<String> {
        let gone: BTreeSet<&str> = self.before.difference(&self.after).map(String::as_str).collect();
        if gone.is_empty() {
            return BTreeSet::new();
        }
        let damaged = problems.iter().filter(|problem| problem.severity == Severity::Damaged);
        let damaged: BTreeSet<PathBuf> = damaged.map(|problem| problem.path.clone()).collect();
        let mapped = catalog.mapped_files();
        let holds_a_result = |path| mapped.get(path).map_or_else(|| holds_a_result(path), |read| !read().is_empty());
        let named = catalog.paths().map(|path| (path, catalog.source_name(path).to_string()));
        let lost: BTreeMap<&Path, String> =
            named.filter(|(path, source)| gone.contains(source.as_str()) && !holds_a_result(*path)).collect();

        problems.retain(|problem| problem.severity != Severity::Skipped || !lost.contains_key(problem.path.as_path()));
        problems.extend(lost.keys().filter(|path| !damaged.contains(**path)).map(|path| {
            Problem {
                path: path.into(),
                severity: Severity::Damaged,
                message:
                    "had a page, but no result can be read from it now. Restore the file. To let its page go, remove \
                      the file or list it under `ignore` in speedmatrix.toml"
                        .into(),
            }
        }));
        lost.into_values().collect()
    }
}

/// A file may also lose its page by becoming a draft, or a copy of another.
fn holds_a_result(path: &Path) -> bool {
    formats::read_file(path).is_ok() || printed::read_file(path).is_ok_and(|printout| !printout.tables.is_empty())
}
