//! A folder to runs, with their settings and slugs.

mod comparison;
mod find;
mod names;
mod read;
mod root;
mod settings;
mod slug;
mod sweep;
mod watch;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::model::{Millis, Run, Speed, Text};
pub use comparison::Candidate;
use find::ResultFile;
pub use slug::with_fingerprint as slug_with_fingerprint;
use sweep::Piece;
pub use watch::fingerprint;

/// The file in which a build lists what it wrote. A folder that holds one is a site, not results.
pub const SITE_MARKER: &str = ".speedmatrix-files";

/// A run and its place on the site.
#[derive(Debug, Clone)]
pub struct Entry {
    pub slug: String,
    /// The short name that people know the run by: its path without the extension, or its sweep's.
    pub name: Text,
    /// The names by which a `[[compare]]` may list the run: its slug and its files, with and without extension.
    pub aliases: Vec<String>,
    pub draft: bool,
    /// Whether other files of the results folder may hold more cells of this run.
    pub merges: bool,
    pub targets: Targets,
    pub run: Run,
}

/// `[capacity]`
#[derive(Debug, Clone, Copy, Default)]
pub struct Targets {
    pub min_tok_s: Option<Speed>,
    pub max_ttft: Option<Millis>,
}

/// `[site]` and `[[compare]]`
#[derive(Debug, Clone, Default)]
pub struct SiteSettings {
    pub title: Option<Text>,
    /// Markdown.
    pub description: Option<Text>,
    pub base_url: Option<String>,
    /// The content of the user's stylesheet.
    pub stylesheet: Option<String>,
    pub comparisons: Vec<ComparisonSettings>,
}

#[derive(Debug, Clone)]
pub struct ComparisonSettings {
    pub name: Text,
    pub slug: String,
    /// Two or more, each one of some entry's `aliases`. The first is the base.
    pub runs: Vec<String>,
}

/// Something about one file that the user should hear.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: PathBuf,
    pub severity: Severity,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The file is no speed test.
    Skipped,
    Warning,
    /// A run is missing because of it.
    Damaged,
}

impl Problem {
    fn new(path: &Path, severity: Severity, message: impl Into<String>) -> Self {
        Self { path: path.into(), severity, message: message.into() }
    }
}

/// The result files under a path, found but not read yet.
pub struct Catalog {
    pub site: SiteSettings,
    /// The folder that slugs and names are relative to.
    pub root: PathBuf,
    files: Vec<ResultFile>,
    /// What went wrong while finding the files and reading their settings.
    problems: Vec<Problem>,
}

/// What is left of one file after the first pass.
struct Visited<T> {
    kept: Option<(String, T)>,
    waiting: Vec<Piece>,
    problems: Vec<Problem>,
}

impl Catalog {
    /// Opens a folder as a results folder, or one file of the results folder around it.
    /// Settings in the folders above apply either way.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let place = root::Place::of(path)?;
        Self::within(&place, &place.root())
    }

    /// As [`Catalog::open`], but a folder too counts as part of the results folder around it.
    pub fn open_part(path: &Path) -> anyhow::Result<Self> {
        let place = root::Place::of(path)?;
        Self::within(&place, &place.results_folder())
    }

    fn within(place: &root::Place, root: &Path) -> anyhow::Result<Self> {
        let mut problems = Vec::new();
        let (inherited, site) = place.settings(root, &mut problems)?;
        let files = find::result_files(place, root, inherited, &mut problems)?;
        Ok(Self { site, root: place.shown(root), files, problems })
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Reads the runs in parallel and hands each to `keep`, so that only what it returns stays in memory.
    /// The answers come in slug order, and the problems in path order.
    pub fn visit<T: Send>(&self, keep: impl Fn(Entry) -> T + Sync) -> (Vec<T>, Vec<Problem>) {
        let mut claims = HashMap::<&str, usize>::new();
        for file in &self.files {
            *claims.entry(file.claimed_slug()).or_default() += 1;
        }
        let hand_over = |entry: Entry| (entry.slug.clone(), keep(entry));
        let visit_file = |file: &ResultFile| {
            let mut problems = Vec::new();
            let mut waiting = read::pieces(file, &mut problems);
            let is_final = waiting.len() == 1 && claims.get(file.claimed_slug()) == Some(&1);
            let alone = waiting.pop_if(|piece| is_final && !piece.merges());
            Visited { kept: alone.map(|piece| hand_over(piece.into_entry(file))), waiting, problems }
        };
        let visited: Vec<Visited<T>> = self.files.par_iter().map(visit_file).collect();

        let (mut kept, mut waiting, mut problems) = (Vec::new(), Vec::new(), self.problems.clone());
        for (file, visited) in self.files.iter().zip(visited) {
            kept.extend(visited.kept);
            waiting.extend(visited.waiting.into_iter().map(|piece| (file, piece)));
            problems.extend(visited.problems);
        }
        let taken: HashSet<String> = kept.iter().map(|(slug, _)| slug.clone()).collect();
        kept.par_extend(sweep::entries(waiting, taken, &mut problems).into_par_iter().map(hand_over));

        kept.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        problems.sort();
        problems.dedup();
        (kept.into_iter().map(|(_, answer)| answer).collect(), problems)
    }
}
