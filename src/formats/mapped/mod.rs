//! Files in a shape of their owner's own, read by what a `[[read]]` says that their fields mean.
//!
//! `mapping` reads that table. `source` gives a file's rows, from `sheet` or `tree`; `fields` fills a mapping's templates
//! from a row, and `runs` joins the measurements of `cell` by setup. `shape` describes a file that has no mapping yet.

mod cell;
mod fields;
mod mapping;
mod runs;
mod shape;
mod sheet;
mod source;
mod template;
mod tree;

use std::path::Path;

pub use fields::Absent;
pub use mapping::{Mapping, Mistake, Purpose};
pub use shape::Shape;

use super::fault::{Fault, ReadError, SECRET_WARNING};
use super::{Part, damage, encoding};
use crate::model::holds_secret;
use fields::Fields;
use source::Source;

/// What the mappings of one file give.
#[derive(Debug, Default)]
pub struct Mapped {
    pub parts: Vec<Part>,
    pub facts: Vec<FactRow>,
    /// What a mapping looked for in vain, by its place in the list. Another of its files may have it.
    pub absent: Vec<(usize, Absent)>,
    pub warnings: Vec<String>,
}

/// Parameters for other results.
#[derive(Debug)]
pub struct FactRow {
    /// Its place in the list.
    pub mapping: usize,
    pub line: usize,
    /// Keys and values, of which none is empty. They are not redacted yet.
    pub params: Vec<(String, String)>,
}

pub fn read_file(path: &Path, mappings: &[&Mapping]) -> Result<Mapped, ReadError> {
    read(encoding::load(path)?, &path.to_string_lossy(), mappings)
}

pub fn read(bytes: Vec<u8>, name: &str, mappings: &[&Mapping]) -> Result<Mapped, ReadError> {
    let text = source::text_of(bytes, name)?;
    let read = damage::of_placeholder(&text, name).map_or_else(|| read_text(&text, name, mappings), Err);
    let mut mapped = damage::unless_in_conflict(read, &text).map_err(|fault| fault.locate(&text))?;
    mapped.parts.iter().try_for_each(|part| super::check_limits(&part.run))?;
    mapped.warnings.extend(holds_secret(&text).then(|| SECRET_WARNING.to_owned()));
    Ok(mapped)
}

fn read_text(text: &str, name: &str, mappings: &[&Mapping]) -> Result<Mapped, Fault> {
    let source = Source::of(text, name, mappings)?;
    let (mut mapped, mut runs) = (Mapped { warnings: source.warnings(), ..Mapped::default() }, runs::Runs::default());
    let (mut is_used, mut lacking) = (false, None);
    for (place, mapping) in mappings.iter().enumerate() {
        let fields = Fields::of(&source, mapping)?;
        let before = runs.count() + mapped.facts.len();
        let added = fields.rows().try_for_each(|row| match mapping.purpose {
            Purpose::Measurements => runs.add(&fields, row),
            _ => {
                let params = fields.params(row)?;
                mapped.facts.extend((!params.is_empty()).then_some(FactRow { mapping: place, line: row.line, params }));
                Ok(())
            }
        });
        let absent = fields.absent(runs.count() + mapped.facts.len() > before);
        let first_error = absent.iter().find(|absent| absent.is_error).map(|absent| absent.message.clone());
        // A misspelt field is the likely cause of whatever else went wrong, and a table has all its columns or not.
        match (added, first_error) {
            (Err(fault), None) => return Err(fault),
            (added, Some(error)) if added.is_err() || source.is_table() => return Err(Fault::Whole(error)),
            (_, error) => lacking = lacking.or(error.filter(|_| !fields.is_filtered_out())),
        }
        is_used |= runs.count() + mapped.facts.len() > before;
        mapped.absent.extend(absent.into_iter().map(|absent| (place, absent)));
    }
    if let Some(error) = lacking.filter(|_| !is_used) {
        return Err(Fault::Whole(error));
    }
    Ok(Mapped { parts: runs.into_parts(), ..mapped })
}
