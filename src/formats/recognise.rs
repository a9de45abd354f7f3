//! Hands each JSON object of a file to the reader that knows it.

use super::fault::Fault;
use super::json::{Object, Piece, Scanner, syntax_fault};
use super::limits::{MAX_MEASUREMENTS, too_many_measurements};
use super::readers::FORMATS;
use super::{Part, other_files};
use crate::model::human;

/// An unknown object with this many of a row's keys is a row gone wrong, not a log line.
const KEYS_OF_A_ROW: usize = 4;

#[derive(Default)]
pub struct Findings {
    pub parts: Vec<Part>,
    /// What was left out of a file that still gives a run.
    pub losses: Vec<Fault>,
}

/// The objects of a file, by what they are.
struct Sorted<'a> {
    /// A list for each of `FORMATS`.
    known: Vec<Vec<Object<'a>>>,
    /// The first few that no reader knows.
    unknown: Vec<Object<'a>>,
    cut_off: Option<(usize, Fault)>,
}

pub fn read(text: &mut [u8], file_name: &str) -> Result<Findings, Fault> {
    let sorted = sort(text, file_name)?;
    if sorted.known.iter().any(|objects| !objects.is_empty()) {
        return read_known(sorted);
    }
    if let Some((_, fault)) = sorted.cut_off {
        return Err(fault);
    }
    let what = sorted.unknown.iter().find_map(other_files::describe);
    let unknown = Fault::NoSpeedTest(what.unwrap_or("JSON in no result format that speedmatrix knows").into());
    if !sorted.unknown.is_empty() {
        Err(unknown)
    } else if text.trim_ascii().is_empty() {
        Err(Fault::At(0, "the file is empty. Rerun the test, or remove the file".into()))
    } else if text.starts_with(b"version https://git-lfs") {
        Err(Fault::Whole("is a Git LFS pointer, not the result itself. Run `git lfs pull`".into()))
    } else {
        Err(syntax_fault(text).unwrap_or(unknown))
    }
}

fn sort<'a>(text: &'a mut [u8], file_name: &'a str) -> Result<Sorted<'a>, Fault> {
    let mut sorted = Sorted { known: FORMATS.iter().map(|_| Vec::new()).collect(), unknown: Vec::new(), cut_off: None };
    let mut scanner = Scanner::new(text);
    while let Some(piece) = scanner.next_piece()? {
        let (object, is_quoted) = match piece {
            Piece::Object(object) => (object, false),
            Piece::Quoted(object) => (object, true),
            Piece::CutOff(offset, fault) => {
                sorted.cut_off = Some((offset, fault));
                break;
            }
        };
        match FORMATS.iter().zip(&mut sorted.known).find(|(format, _)| (format.recognises)(&object)) {
            Some((_, objects)) if objects.len() == MAX_MEASUREMENTS => {
                return Err(Fault::Whole(too_many_measurements()));
            }
            Some((_, objects)) => objects.push(object.in_file(file_name)),
            None if is_quoted => {}
            None => {
                object.check_syntax()?;
                if sorted.unknown.len() < 64 {
                    sorted.unknown.push(object);
                }
            }
        }
    }
    Ok(sorted)
}

fn read_known(sorted: Sorted) -> Result<Findings, Fault> {
    let mut findings = Findings::default();
    let mut unusable = Vec::new();
    for (format, objects) in FORMATS.iter().zip(&sorted.known) {
        let Some(first) = objects.first() else { continue };
        match (format.read)(objects) {
            Ok(parts) => findings.parts.extend(parts),
            Err(Fault::NoSpeedTest(what)) => {
                objects.iter().try_for_each(Object::check_syntax)?;
                unusable.push((first, what));
            }
            Err(fault) => return Err(fault),
        }
        let resembles = |other: &&Object| other.keys().filter(|key| first.has(key)).count() >= KEYS_OF_A_ROW;
        findings.losses.extend(sorted.unknown.iter().find(resembles).map(|row| {
            row.fault("this row lacks fields that the others have, so it was left out. Complete or remove it")
        }));
    }
    if findings.parts.is_empty() {
        let what = unusable.pop().map_or_else(|| "a result without measurements".into(), |(_, what)| what);
        return Err(sorted.cut_off.map_or(Fault::NoSpeedTest(what), |(_, fault)| fault));
    }
    findings.losses.extend(unusable.iter().map(|(row, what)| row.fault(format!("left out, as it is {what}"))));
    findings.losses.extend(sorted.cut_off.map(|(offset, _)| {
        let kept = human::counted(sorted.known.iter().map(Vec::len).sum(), "whole row");
        Fault::At(offset, format!("the file is cut off here; kept {kept}. Rerun the missing tests, or remove the rest"))
    }));
    Ok(findings)
}
