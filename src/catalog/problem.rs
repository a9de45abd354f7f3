//! What the user should hear about a file.

use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub path: PathBuf,
    pub severity: Severity,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Nothing is wrong, but the owner could make a page better.
    Advice,
    /// The file, or a table in it, is not used, and no run is known to be missing for that.
    Skipped,
    Warning,
    /// A run is missing because of it.
    Damaged,
}

impl Problem {
    pub(super) fn new(path: &Path, severity: Severity, message: impl Into<String>) -> Self {
        Self { path: path.into(), severity, message: message.into() }
    }
}
