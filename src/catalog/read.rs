//! One result file, with its settings and notes, to the pieces of its runs.

use std::path::Path;

use super::file::ResultFile;
use super::find::FoundFile;
use super::merge::Piece;
use super::notes::Notes;
use super::open::{Catalog, Source};
use super::problem::{Problem, Severity};
use super::{mapped, names, recorded};
use crate::formats::mapped::{Absent, Mapped};
use crate::formats::printed::{self, Printout};
use crate::formats::{self, Contents, Part, ReadError};

/// The parts of a file, or none after its error is added to the problems. Also what its mappings found it to lack.
pub fn parts(file: &ResultFile, source: &Source, problems: &mut Vec<Problem>) -> (Vec<Part>, Vec<(usize, Absent)>) {
    let path = &file.path;
    let read = match &file.rules[..] {
        [] => {
            contents(path, source).map(|Contents { parts, warnings }| Mapped { parts, warnings, ..Mapped::default() })
        }
        rules => mapped::read(path, rules),
    };
    match read {
        Ok(Mapped { parts, warnings, absent, .. }) => {
            problems.extend(warnings.into_iter().map(|warning| Problem::new(path, Severity::Warning, warning)));
            (parts, absent)
        }
        Err(error) => {
            let severity =
                if matches!(error, ReadError::NoSpeedTest(_)) { Severity::Skipped } else { Severity::Damaged };
            problems.push(Problem::new(path, severity, error.to_string()));
            Default::default()
        }
    }
}

impl FoundFile {
    /// For a JSON or mapped file that has to be read once more.
    pub fn parts(&self) -> Result<Vec<Part>, ReadError> {
        match &self.rules[..] {
            [] => formats::read_file(&self.path).map(|contents| contents.parts),
            rules => mapped::read(&self.path, rules).map(|mapped| mapped.parts),
        }
    }
}

fn contents(path: &Path, source: &Source) -> Result<Contents, ReadError> {
    let (not_json, printout, is_meant_as_json) = match source {
        Source::Folder => return formats::read_file(path),
        Source::File => match formats::read_file(path) {
            // Only a log may be larger than JSON's limit.
            Err(error @ ReadError::TooLarge(_)) if !names::is_text(&path.to_string_lossy()) => return Err(error),
            Err(error) => (error, printed::read_file(path), !names::is_text(&path.to_string_lossy())),
            contents => return contents,
        },
        Source::Piped(bytes) => match formats::read_bytes(bytes.clone(), "") {
            Err(error @ ReadError::TooLarge(_)) => return Err(error),
            Err(error) => (error, printed::read(&bytes[..], ""), matches!(bytes.trim_ascii_start(), [b'{' | b'[', ..])),
            contents => return contents,
        },
    };
    // A server's log is read only when it is named.
    let printout = match (printout, source) {
        (Ok(printout), _) if !printout.tables.is_empty() || !printout.skipped.is_empty() => Ok(printout),
        (Ok(_), Source::Piped(bytes)) => printed::read_server_log(&bytes[..]),
        (Ok(_), _) => printed::read_server_file(path),
        (error, _) => error,
    };
    let nothing = "holds neither a result in JSON nor a table that a known tool prints";
    match printout {
        Err(_) if is_meant_as_json => Err(not_json),
        printout => {
            of_printout(printout?, || if is_meant_as_json { not_json } else { ReadError::NoSpeedTest(nothing.into()) })
        }
    }
}

/// For a text that was asked for, in which a table that cannot be read is damage.
pub fn of_printout(printout: Printout, if_empty: impl FnOnce() -> ReadError) -> Result<Contents, ReadError> {
    let Printout { tables, skipped, warnings } = printout;
    if tables.is_empty() {
        return Err(skipped.first().map_or_else(if_empty, |skipped| ReadError::Damaged(skipped.to_string())));
    }
    let mut warnings = skipped.iter().map(ToString::to_string).chain(warnings).collect();
    Ok(Contents { parts: printed::parts(tables, &mut warnings)?, warnings })
}

pub fn pieces<'a>(
    file: &'a ResultFile,
    parts: Vec<Part>,
    catalog: &Catalog,
    problems: &mut Vec<Problem>,
) -> Vec<Piece<'a>> {
    let (count, drafts) = (parts.len(), catalog.drafts());
    let Some(notes) = (count > 0).then(|| Notes::of(file, catalog, problems)).flatten() else { return Vec::new() };
    let pieces = parts.into_iter().enumerate().filter_map(|(index, mut part)| {
        if !file.is_printed && drafts.withholds(file, &part.run, problems) {
            return None;
        }
        recorded::hide_private(&mut part);
        part.run.notes.take_if(|own| drafts.withholds_notes(file, own, problems));
        part.run.notes = notes.text.clone().or(part.run.notes);
        part.run.sources = vec![names::public(&file.relative)];
        Some(Piece::new(part, file, index, count, notes.pictures.clone()))
    });
    pieces.collect()
}
