//! One result file, with its settings and notes, to the pieces of its runs.

use std::path::Path;

use super::file::ResultFile;
use super::merge::Piece;
use super::notes::Notes;
use super::open::{Catalog, Source};
use super::problem::{Problem, Severity};
use super::{names, recorded};
use crate::formats::printed::{self, Printout};
use crate::formats::{self, Contents, Part, ReadError};

/// The parts of a file, or none after its error is added to the problems.
pub fn parts(path: &Path, source: &Source, problems: &mut Vec<Problem>) -> Vec<Part> {
    match contents(path, source) {
        Ok(Contents { parts, warnings }) => {
            problems.extend(warnings.into_iter().map(|warning| Problem::new(path, Severity::Warning, warning)));
            parts
        }
        Err(error) => {
            let severity =
                if matches!(error, ReadError::NoSpeedTest(_)) { Severity::Skipped } else { Severity::Damaged };
            problems.push(Problem::new(path, severity, error.to_string()));
            Vec::new()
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
    let Printout { tables, skipped, warnings } = match printout {
        Err(_) if is_meant_as_json => return Err(not_json),
        printout => printout?,
    };
    if tables.is_empty() {
        let nothing = "holds neither a result in JSON nor a table that a known tool prints";
        return Err(match skipped.first() {
            Some(skipped) => ReadError::Damaged(skipped.to_string()),
            None if is_meant_as_json => not_json,
            None => ReadError::NoSpeedTest(nothing.into()),
        });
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
