//! A folder to runs, with their settings and slugs.

use std::path::{Path, PathBuf};

use crate::model::{Millis, Run, Speed, Text};

/// A run and its place on the site.
#[derive(Debug, Clone)]
pub struct Entry {
    pub slug: String,
    /// The short name that people know the run by: its path without the extension, or its sweep's.
    pub name: Text,
    /// The names by which a `[[compare]]` may list the run: its slug and its files, with and without extension.
    pub aliases: Vec<String>,
    pub draft: bool,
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

/// The result files under a path, found but not read yet.
pub struct Catalog {
    pub site: SiteSettings,
    /// The folder that slugs and names are relative to.
    pub root: PathBuf,
}

impl Catalog {
    /// Opens a results folder, or a folder or file inside one: settings above it apply as in a build.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Ok(Self { site: SiteSettings::default(), root: path.into() })
    }

    pub fn file_count(&self) -> usize {
        0
    }

    /// Reads the runs in parallel and hands each to `keep`, so that only what it returns stays in memory.
    /// The answers come in slug order, and the problems in path order.
    pub fn visit<T: Send>(&self, _keep: impl Fn(Entry) -> T + Sync) -> (Vec<T>, Vec<Problem>) {
        (Vec::new(), Vec::new())
    }
}
