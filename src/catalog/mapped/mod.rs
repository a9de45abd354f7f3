//! The files that a `[[read]]` names: their runs, and what a mapping found in none of them.

mod facts;
mod shapes;

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

pub use facts::FactRows;
pub use shapes::{Unmapped, hint};

use super::find::{Found, FoundFile};
use super::problem::{Problem, Severity};
use super::read;
use super::settings::ReadRule;
use crate::formats::mapped::{self, Absent, Mapped, Purpose};
use crate::formats::{ReadError, printed};

/// What one file gives by these rules.
pub fn read(path: &Path, rules: &[Arc<ReadRule>]) -> Result<Mapped, ReadError> {
    if rules.iter().any(|rule| rule.mapping.purpose == Purpose::ServerLog) {
        let nothing = "holds no timing lines of llama-server";
        let contents = read::of_printout(printed::read_server_file(path)?, || ReadError::NoSpeedTest(nothing.into()))?;
        return Ok(Mapped { parts: contents.parts, warnings: contents.warnings, ..Mapped::default() });
    }
    mapped::read_file(path, &Vec::from_iter(rules.iter().map(|rule| &rule.mapping)))
}

/// One file may well lack a field that others have. Only what all the files of a mapping lack is a mistake in it.
#[derive(Default)]
pub struct Absences<'a> {
    files: HashMap<*const ReadRule, usize>,
    lacking: HashMap<(*const ReadRule, String), Vec<(&'a Path, Absent)>>,
}

impl<'a> Absences<'a> {
    /// A rule counts only if the walk has seen all of its files.
    pub fn add(&mut self, found: &Found, path: &'a Path, rules: &[Arc<ReadRule>], absent: Vec<(usize, Absent)>) {
        let is_seen_whole = |rule: &ReadRule| found.top.as_ref().is_some_and(|top| rule.folder.starts_with(top));
        rules.iter().for_each(|rule| *self.files.entry(Arc::as_ptr(rule)).or_default() += 1);
        for (place, absent) in absent.into_iter().filter(|(place, _)| is_seen_whole(&rules[*place])) {
            let paths = self.lacking.entry((Arc::as_ptr(&rules[place]), absent.what.clone())).or_default();
            if paths.last().is_none_or(|(last, _)| *last != path) {
                paths.push((path, absent));
            }
        }
    }

    /// Names the first file of each mistake, and returns all that cannot be used for it.
    pub fn report(self, problems: &mut Vec<Problem>) -> HashSet<&'a Path> {
        let mut refused = HashSet::new();
        for (_, files) in self.lacking.into_iter().filter(|((rule, _), files)| self.files[rule] == files.len()) {
            let Some((first, Absent { is_error, message, .. })) = files.first() else { continue };
            problems.push(Problem::new(first, if *is_error { Severity::Damaged } else { Severity::Warning }, message));
            refused.extend(files.iter().filter(|_| *is_error).map(|(path, _)| *path));
        }
        refused
    }
}

/// Warns of the rules that name no file.
pub fn unmatched(found: &Found) -> Vec<Problem> {
    let files = found.files.iter().chain(&found.fact_files);
    let rules = files.flat_map(|file: &FoundFile| &file.rules);
    let used: HashSet<_> = rules.map(Arc::as_ptr).collect();
    found.rules.iter().filter(|rule| !used.contains(&Arc::as_ptr(rule))).map(|rule| rule.unmatched()).collect()
}
