//! What a check found.

use std::path::PathBuf;

use crate::catalog::Problem;
use crate::model::human;

pub struct Report {
    pub runs: usize,
    /// In path order. Any one fails the check.
    pub findings: Vec<Finding>,
    /// What a build would say too, and what fails nothing.
    pub warnings: Vec<Problem>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub path: PathBuf,
    /// `None` if it is about the whole file, or if the message gives the place.
    pub line: Option<usize>,
    pub kind: Kind,
    /// What is wrong, and the remedy.
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Damage,
    Secret,
    UnreadTable,
    NoResult,
    Copy,
    NoValidCell,
    Implausible,
    MissingKey,
}

impl Kind {
    pub fn label(self) -> &'static str {
        match self {
            Self::Damage => "Damage",
            Self::Secret => "Secret",
            Self::UnreadTable => "Unread table",
            Self::NoResult => "No result",
            Self::Copy => "Copy",
            Self::NoValidCell => "No valid cell",
            Self::Implausible => "Implausible figure",
            Self::MissingKey => "Missing key",
        }
    }
}

impl Finding {
    /// With the line, if there is one.
    pub fn text(&self) -> String {
        self.line.map_or_else(|| self.message.clone(), |line| format!("line {line}: {}", self.message))
    }
}

impl Report {
    pub fn verdict(&self) -> String {
        let runs = human::counted(self.runs, "run");
        let files = self.findings.chunk_by(|a, b| a.path == b.path).count();
        match self.findings.len() {
            0 => format!("Checked {runs}: no problems."),
            count => {
                format!("Checked {runs}: {} in {}.", human::counted(count, "problem"), human::counted(files, "file"))
            }
        }
    }
}
