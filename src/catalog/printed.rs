//! Reads the tables in text files, and leaves out those that repeat another file's results.
//!
//! A folder holds many text files that are no results, so only what was surely meant as one counts as damage.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::copies::{self, Copy};
use super::drafts::Drafts;
use super::file::ResultFile;
use super::find::FoundFile;
use super::problem::{Problem, Severity};
use crate::formats::printed::{self, Printout};
use crate::formats::{Part, ReadError};

#[derive(Default)]
pub struct Printed<'a> {
    /// In path order.
    pub results: Vec<(ResultFile, Vec<Part>)>,
    /// The files that hold a table, be it a copy or not.
    pub with_tables: Vec<&'a FoundFile>,
    pub copies: Vec<Copy>,
}

/// Both lists are in path order.
pub fn read<'a>(
    texts: &[&'a FoundFile],
    json: &[&'a FoundFile],
    drafts: &Drafts,
    problems: &mut Vec<Problem>,
) -> Printed<'a> {
    let printouts: Vec<_> = texts.par_iter().map(|file| printed::read_file(&file.path)).collect();
    let (mut found, mut outcome) = (Vec::new(), Printed::default());
    for (file, printout) in texts.iter().zip(printouts) {
        let mut add = |severity, reason: String| problems.push(Problem::new(&file.path, severity, reason));
        let mut printout = printout.map_err(|error| add(Severity::Skipped, error.to_string())).unwrap_or_default();
        for skipped in &printout.skipped {
            add(if skipped.is_damage { Severity::Damaged } else { Severity::Skipped }, skipped.to_string());
        }
        if !printout.tables.is_empty() || printout.skipped.iter().any(|skipped| skipped.is_damage) {
            outcome.with_tables.push(file);
            drafts.withhold_tables(file, &mut printout, problems);
            found.push((*file, printout));
        }
    }

    // A draft is never the original of a public file, nor its copy.
    for is_draft in [false, true] {
        let mut texts: Vec<_> = found.extract_if(.., |(file, _)| drafts.has(file) == is_draft).collect();
        let json: Vec<_> = json.iter().copied().filter(|file| drafts.has(file) == is_draft).collect();
        outcome.copies.extend(copies::remove(&mut texts, &json));
        found.extend(texts);
    }
    outcome.copies.sort();
    found.sort_by_key(|(file, _)| &file.relative);
    found.retain(|(_, printout)| !printout.tables.is_empty());

    let with_tables: HashSet<&PathBuf> = outcome.with_tables.iter().map(|file| &file.path).collect();
    let results = found.into_iter().filter_map(|(found, Printout { tables, mut warnings, .. })| {
        let skip = |error: ReadError| problems.push(Problem::new(&found.path, Severity::Damaged, error.to_string()));
        let parts = printed::parts(tables, &mut warnings).map_err(skip).ok()?;
        problems.extend(warnings.into_iter().map(|warning| Problem::new(&found.path, Severity::Warning, warning)));
        let mut file = ResultFile::new(found, problems)?;
        file.is_printed = true;
        // Markdown that holds a table is a tool's output, of which only named fields may be published.
        file.notes.take_if(|notes| with_tables.contains(notes));
        Some((file, parts))
    });
    outcome.results = results.collect();
    outcome
}
