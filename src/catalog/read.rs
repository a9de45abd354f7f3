//! One result file, with its settings and notes, to the pieces of its runs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::find::ResultFile;
use super::sweep::Piece;
use super::{Problem, Severity, names};
use crate::formats::{self, ReadError};
use crate::model::{self, Text};

/// Settings, notes and stylesheets are written by hand.
const MAX_TEXT_MIB: u64 = 4;

pub fn pieces(file: &ResultFile, problems: &mut Vec<Problem>) -> Vec<Piece> {
    let reading = match formats::read_file(&file.path) {
        Ok(reading) => reading,
        Err(error) => {
            let severity =
                if matches!(error, ReadError::NoSpeedTest(_)) { Severity::Skipped } else { Severity::Damaged };
            problems.push(Problem::new(&file.path, severity, error.to_string()));
            return Vec::new();
        }
    };
    problems.extend(reading.warnings.into_iter().map(|warning| Problem::new(&file.path, Severity::Warning, warning)));
    let mut notes = None;
    if let Some(path) = &file.notes {
        match checked_text(path, problems) {
            Ok(text) => notes = Text::block(&text),
            Err(fault) => {
                problems.push(Problem::new(path, Severity::Damaged, format!("{fault}. Its result is left out")));
                return Vec::new();
            }
        }
    }
    let count = reading.parts.len();
    let pieces = reading.parts.into_iter().enumerate().map(|(index, mut part)| {
        part.run.notes = notes.clone().or(part.run.notes);
        part.run.sources = vec![names::public(&file.relative)];
        Piece::new(part, file, index, count)
    });
    pieces.collect()
}

/// As [`text`], with a warning if it holds a secret.
pub fn checked_text(path: &Path, problems: &mut Vec<Problem>) -> Result<String, String> {
    let text = text(path)?;
    if model::holds_secret(&text) {
        let message = "holds what looks like a secret. It is kept out of the output; remove it from this file \
                       before you commit or share the file";
        problems.push(Problem::new(path, Severity::Warning, message));
    }
    Ok(text)
}

pub fn text(path: &Path) -> Result<String, String> {
    let (mut bytes, limit) = (Vec::new(), MAX_TEXT_MIB << 20);
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.len() as u64 > limit {
        return Err(format!("is larger than the limit of {MAX_TEXT_MIB} MiB"));
    }
    formats::decode_text(bytes).map_err(|error| error.to_string())
}
