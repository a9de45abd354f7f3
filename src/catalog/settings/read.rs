//! A `[[read]]`, and the files that it names.

use std::path::{Path, PathBuf};

use super::document::Document;
use super::ignored::Ignored;
use crate::catalog::names;
use crate::catalog::problem::{Problem, Severity};
use crate::formats::mapped::{Mapping, Mistake, Purpose};

pub struct ReadRule {
    pub mapping: Mapping,
    /// Of its settings file, absolute.
    pub folder: PathBuf,
    settings_file: PathBuf,
    /// Of its heading.
    place: String,
    files: Ignored,
}

impl ReadRule {
    pub(super) fn all_in(document: &mut Document, folder: &Path) -> Result<Vec<Self>, String> {
        let tables = document.unread_tables("read");
        let rule = |table| {
            let mapping =
                Mapping::of(&table).map_err(|Mistake(at, what)| format!("{}: {what}", document.place_at(at)))?;
            let place = document.place_at(table.span().start);
            let files = Ignored::new(folder, &mapping.files)
                .map_err(|expected| format!("{place}: `read.files` must be {expected}"))?;
            Ok(Self { mapping, folder: folder.into(), settings_file: document.path.into(), place, files })
        };
        tables.into_iter().map(rule).collect()
    }

    pub fn gives_facts(&self) -> bool {
        matches!(self.mapping.purpose, Purpose::FolderFacts | Purpose::MatchedFacts(_))
    }

    /// Notes and settings are never named. Of a folder that is named, only the files of a likely kind are.
    pub fn names(&self, absolute: &Path) -> bool {
        let name = absolute.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let ends_in = |ends: &[&str]| ends.iter().any(|end| name.ends_with(end));
        let is_likely = || match self.mapping.purpose {
            Purpose::ServerLog => ends_in(&[".log", ".out", ".txt"]),
            _ => names::is_json(&name) || ends_in(&[".csv", ".tsv"]),
        };
        let folders = || absolute.ancestors().skip(1).take_while(|folder| *folder != self.folder);
        let by_folder = || is_likely() && folders().find_map(|folder| self.files.ignores(folder, true)) == Some(true);
        !ends_in(&[".md", ".toml"]) && self.files.ignores(absolute, false).unwrap_or_else(by_folder)
    }

    pub fn unmatched(&self) -> Problem {
        let message = format!(
            "{}: this `[[read]]` matches no file. Write `files` as a line of .gitignore, from this folder, and do not \
             ignore them",
            self.place
        );
        Problem::new(&self.settings_file, Severity::Warning, message)
    }
}
