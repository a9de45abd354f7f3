//! Hands each JSON object of a file to the reader that knows it.

use std::borrow::Cow;

use super::fault::Fault;
use super::json::{Found, Object, Scanner, quote_non_finite, syntax_fault};
use super::limits::{MAX_MEASUREMENTS, too_many_measurements};
use super::part::Part;
use super::readers::{FORMATS, read_untouched};
use super::{damage, other_files};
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
    /// What stopped the search before the end of the file.
    damage: Option<Fault>,
    met_invalid: bool,
}

/// The results in a text of JSON, which may have log lines among it.
pub fn read(text: &str, path: &str) -> Result<Findings, Fault> {
    if let Some(part) = read_untouched(text) {
        return Ok(Findings { parts: vec![part], losses: Vec::new() });
    }
    let sorted = Sorted::of(text, path);
    // Most files hold no `NaN`, so it is looked for only after serde has refused something.
    if sorted.met_invalid
        && let Cow::Owned(quoted) = quote_non_finite(text)
    {
        return Sorted::of(&quoted, path).findings(&quoted, path);
    }
    sorted.findings(text, path)
}

/// The results in rows that were made from another form, such as a printed table. Each row is an object as its tool
/// would have written it, with its offset in the file.
pub fn read_rows(rows: &[(usize, serde_json::Value)], path: &str) -> Result<Findings, Fault> {
    let text: String = rows.iter().map(|(_, row)| format!("{row}\n")).collect();
    let in_file = |fault| match fault {
        Fault::At(offset, what) => {
            let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count();
            Fault::At(rows.get(line).map_or(0, |(offset, _)| *offset), what)
        }
        fault => fault,
    };
    let Findings { parts, losses } = read(&text, path).map_err(in_file)?;
    Ok(Findings { parts, losses: losses.into_iter().map(in_file).collect() })
}

impl<'a> Sorted<'a> {
    fn of(text: &'a str, path: &'a str) -> Self {
        let known = FORMATS.iter().map(|_| Vec::new()).collect();
        let mut sorted = Self { known, unknown: Vec::new(), cut_off: None, damage: None, met_invalid: false };
        let mut scanner = Scanner::new(text, path);
        sorted.damage = sorted.fill(&mut scanner).err();
        Self { met_invalid: scanner.met_invalid, ..sorted }
    }

    fn findings(mut self, text: &str, path: &str) -> Result<Findings, Fault> {
        if self.known.iter().any(|objects| !objects.is_empty()) {
            return self.damage.take().map_or_else(|| read_known(self), Err);
        }
        // A cut-off row that begins like the whole ones is one more of their kind, and so no result either.
        let first_key = self.unknown.last().and_then(|row| row.keys().next());
        let is_like_the_rest = |offset: usize| first_key.is_some() && text[offset..].split('"').nth(1) == first_key;
        let cut_off = self.cut_off.filter(|(offset, _)| !is_like_the_rest(*offset)).map(|(_, fault)| fault);
        if let Some(fault) = self.damage.or(cut_off) {
            return Err(damage::unless_unrelated(fault, text));
        }
        let what = self.unknown.iter().find_map(other_files::describe);
        let unknown = Fault::NoSpeedTest(what.unwrap_or("JSON in no result format that speedmatrix knows").into());
        if !self.unknown.is_empty() {
            return Err(unknown);
        }
        let invalid = || syntax_fault(&quote_non_finite(text)).map(|fault| damage::unless_unrelated(fault, text));
        Err(damage::of_placeholder(text, path).or_else(invalid).unwrap_or(unknown))
    }

    fn fill(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Fault> {
        while let Some(found) = scanner.find_next()? {
            let (object, is_in_log_line) = match found {
                Found::Object(object) => (object, false),
                Found::InLogLine(object) => (object, true),
                Found::CutOff(offset, fault) => {
                    self.cut_off = Some((offset, fault));
                    break;
                }
            };
            match FORMATS.iter().zip(&mut self.known).find(|(format, _)| (format.recognises)(&object)) {
                Some((_, objects)) if objects.len() == MAX_MEASUREMENTS => {
                    return Err(Fault::Whole(too_many_measurements()));
                }
                Some((_, objects)) => objects.push(object),
                None if !is_in_log_line && self.unknown.len() < 64 => self.unknown.push(object),
                None => {}
            }
        }
        Ok(())
    }
}

fn read_known(sorted: Sorted) -> Result<Findings, Fault> {
    let mut findings = Findings::default();
    let mut unusable = Vec::new();
    for (format, objects) in FORMATS.iter().zip(&sorted.known) {
        let Some(first) = objects.first() else { continue };
        match (format.read)(objects) {
            Ok(parts) => findings.parts.extend(parts),
            Err(Fault::NoSpeedTest(what)) => unusable.push((first, what)),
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
