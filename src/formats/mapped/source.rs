//! The rows of a file, be it a table or JSON.

use std::borrow::Cow;

use super::mapping::Mapping;
use super::sheet::Sheet;
use super::tree::{Branch, Tree};
use crate::formats::encoding;
use crate::formats::fault::{Fault, ReadError};
use crate::formats::json::quote_non_finite;
use crate::formats::limits::MAX_MEASUREMENTS_A_FILE;
use crate::model::human;

pub enum Source<'a> {
    Table(Sheet),
    Json(Tree<'a>),
}

pub struct Row<'a> {
    pub line: usize,
    place: Place<'a>,
}

enum Place<'a> {
    Table(&'a Sheet, &'a [String]),
    Json(Branch<'a>),
}

/// What a row holds in a field.
#[derive(PartialEq)]
pub enum Value<'a> {
    /// As it is written. Empty for `null`.
    Text(Cow<'a, str>),
    /// In JSON, where a point is always the decimal mark.
    Number(&'a str),
    Nested,
}

impl Value<'_> {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text.trim()),
            Self::Number(text) => Some(text),
            Self::Nested => None,
        }
    }
}

pub fn text_of(bytes: Vec<u8>, name: &str) -> Result<String, ReadError> {
    let bytes = encoding::unpack(bytes)?;
    let text = encoding::decode(&bytes);
    Ok(if is_json(&text, name) {
        quote_non_finite(&text).into_owned()
    } else if text.contains('\u{fffd}') && std::str::from_utf8(&bytes).is_err() {
        // As spreadsheets on Windows save it, unless a byte order mark says otherwise.
        encoding_rs::WINDOWS_1252.decode(&bytes).0.into_owned()
    } else {
        text.into_owned()
    })
}

fn is_json(text: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    match name.trim_end_matches(".gz").rsplit('.').next() {
        Some("csv" | "tsv") => false,
        Some("json" | "jsonl" | "ndjson") => true,
        _ => text.trim_start().starts_with(['{', '[']),
    }
}

impl<'a> Source<'a> {
    /// A table's header is the line that has most of the fields that the mappings name.
    pub fn of(text: &'a str, name: &str, mappings: &[&Mapping]) -> Result<Self, Fault> {
        let wanted: Vec<&str> = mappings.iter().flat_map(|mapping| mapping.fields()).collect();
        let filtered: Vec<&str> =
            mappings.iter().flat_map(|mapping| &mapping.only).map(|(field, _)| field.as_str()).collect();
        Ok(if is_json(text, name) {
            Self::Json(Tree::of(text)?)
        } else {
            Self::Table(Sheet::of(text, &wanted, &filtered)?)
        })
    }

    pub fn is_table(&self) -> bool {
        matches!(self, Self::Table(_))
    }

    pub fn warnings(&self) -> Vec<String> {
        if let Self::Table(sheet) = self { sheet.warnings.clone() } else { Vec::new() }
    }

    /// The inner error says why `each` leads nowhere.
    pub fn rows(&self, each: Option<&str>) -> Result<Result<Vec<Row<'_>>, String>, Fault> {
        let rows: Vec<Row> = match (self, each) {
            (Self::Table(_), Some(_)) => return Ok(Err("is a table, whose rows are its lines. Remove `each`".into())),
            (Self::Table(sheet), None) => {
                sheet.rows.iter().map(|(line, cells)| Row { line: *line, place: Place::Table(sheet, cells) }).collect()
            }
            (Self::Json(tree), each) => match tree.branches(each) {
                Ok(branches) => branches
                    .into_iter()
                    .map(|own| Row { line: tree.line_of(own.node), place: Place::Json(own) })
                    .collect(),
                Err(why) => return Ok(Err(why)),
            },
        };
        if rows.len() > MAX_MEASUREMENTS_A_FILE {
            let limit = human::count(MAX_MEASUREMENTS_A_FILE as u64);
            return Err(Fault::Whole(format!("has more than the limit of {limit} rows a file. Split it")));
        }
        Ok(Ok(rows))
    }
}

impl<'a> Row<'a> {
    /// `None` if the row has no such field.
    pub fn get(&self, field: &str) -> Option<Value<'a>> {
        match &self.place {
            Place::Table(sheet, cells) => {
                Some(Value::Text(cells.get(sheet.column(field)?).map_or("", String::as_str).into()))
            }
            Place::Json(branch) => branch.get(field),
        }
    }

    /// Whether the field is in the row's own object, and not only in one around it.
    pub fn has_itself(&self, field: &str) -> bool {
        matches!(&self.place, Place::Json(branch) if branch.has_itself(field))
    }

    /// Its own first, and then those of the objects around it.
    pub fn fields(&self) -> Vec<String> {
        match &self.place {
            Place::Table(sheet, _) => sheet.titles.iter().filter(|title| !title.is_empty()).cloned().collect(),
            Place::Json(branch) => branch.fields(),
        }
    }
}
