//! One settings file, handed to serde a table at a time. It knows where each key stands, for the messages.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{keys, value};
use crate::catalog::problem::{Problem, Severity};
use crate::model::Text;

/// A file with more unknown keys than this is another tool's, and the rest would add nothing.
const MAX_UNKNOWN: usize = 50;

pub struct Document<'a> {
    pub path: &'a Path,
    text: &'a str,
    /// What serde has not read yet.
    unread: DeTable<'a>,
    keys: Vec<Key>,
    /// Dotted names.
    unknown: HashSet<String>,
    warnings: Vec<Problem>,
}

struct Key {
    /// Dotted.
    name: String,
    start: usize,
    value: Range<usize>,
    is_table: bool,
    is_true: bool,
}

impl<'a> Document<'a> {
    pub fn parse(path: &'a Path, text: &'a str) -> Result<Self, String> {
        let root = DeTable::parse(text).map_err(|error| {
            let what = error.message().trim_end().replace('\n', "; ");
            format!("{}: {what}. Correct the TOML there", place(text, error.span().unwrap_or_default().start))
        })?;
        let (mut unread, mut keys) = (root.into_inner(), Vec::new());
        list_keys("", &unread, text, &mut keys);
        unread.iter_mut().for_each(|(_, value)| as_typed(value, text));
        Ok(Self { path, text, unread, keys, unknown: HashSet::new(), warnings: Vec::new() })
    }

    pub fn has(&self, name: &str) -> bool {
        self.unread.contains_key(name)
    }

    /// Takes the table `[name]` out of the file.
    pub fn table<T: DeserializeOwned + Default>(&mut self, name: &str) -> Result<T, String> {
        self.unread.remove(name).map_or_else(|| Ok(T::default()), |table| self.read(name, table))
    }

    /// Takes every `[[name]]` out of the file, each with its place.
    pub fn tables<T: DeserializeOwned>(&mut self, name: &str) -> Result<Vec<(String, T)>, String> {
        let tables = self.unread_tables(name);
        tables.into_iter().map(|table| Ok((place(self.text, table.span().start), self.read(name, table)?))).collect()
    }

    /// As [`Document::tables`], for those that serde cannot read.
    pub fn unread_tables(&mut self, name: &str) -> Vec<Spanned<DeValue<'a>>> {
        let Some(all) = self.unread.remove(name) else { return Vec::new() };
        all.get_ref().as_array().map_or_else(|| vec![all.clone()], |tables| tables.to_vec())
    }

    pub fn place_at(&self, offset: usize) -> String {
        place(self.text, offset)
    }

    /// Takes whatever is left, as the keys above the first heading.
    pub fn rest<T: DeserializeOwned>(&mut self) -> Result<T, String> {
        let rest = DeValue::Table(std::mem::take(&mut self.unread));
        self.read("", Spanned::new(0..0, rest))
    }

    /// Takes a key out of the file unread, with a warning if there is advice to give.
    pub fn discard(&mut self, name: &str, advice: Option<&str>) {
        if let Some((_, advice)) = self.unread.remove(name).zip(advice) {
            let start = self.key(name).map_or(0, |key| key.start);
            self.warn(start, &format!("`{name}` is ignored here. {advice}"));
        }
    }

    fn read<T: DeserializeOwned>(&mut self, name: &str, table: Spanned<DeValue<'a>>) -> Result<T, String> {
        if !table.get_ref().is_table() {
            let place = place(self.text, self.key(name).map_or(0, |key| key.start));
            return Err(format!("{place}: write `{name}` as a heading, `[{name}]`, over its keys"));
        }
        let read = serde_ignored::deserialize(table.into_deserializer(), |path| {
            self.unknown.insert(dotted(name, &path));
        });
        read.map_err(|error| {
            let start = error.span().unwrap_or_default().start;
            let key = self.keys.iter().rev().find(|key| key.value.contains(&start)).map_or(name, |key| &key.name);
            // The errors of a study are whole sentences, and ours go on from the key.
            let colon = if name == "study" { ":" } else { "" };
            format!("{}: `{}`{colon} {}", place(self.text, start), Text::new(key), Text::new(error.message()))
        })
    }

    /// For a key that serde read into a map, and that turns out to mean nothing.
    pub fn mark_unknown(&mut self, name: String) {
        self.unknown.insert(name);
    }

    /// The error for a value that is not what it must be.
    pub fn refusal(&self, name: &str, expected: &str) -> String {
        format!("{}: `{}` must be {expected}", self.place_of(name), Text::new(name))
    }

    /// Where the value of a key starts.
    pub fn place_of(&self, name: &str) -> String {
        place(self.text, self.key(name).map_or(0, |key| key.value.start))
    }

    /// Whether a `draft = true` is misspelt, or slipped under a heading by being added at the end of the file.
    pub fn has_stray_draft(&mut self) -> bool {
        let is_stray = |key: &&Key| match key.name.split_once('.') {
            // Parameters have any names, and `drafting = true` is a likely one.
            Some(("names", _)) => key.name.matches('.').count() == 2 && key.name.ends_with(".draft"),
            Some(("params" | "study" | "read", name)) => name == "draft",
            _ => key.name != "draft" && keys::nearest(&key.name) == Some(("", "draft")),
        };
        let Some(key) = self.keys.iter().filter(|key| key.is_true).find(is_stray) else { return false };
        self.warn(key.start, "this is taken as `draft = true`, so that nothing is published by mistake");
        true
    }

    pub fn into_warnings(mut self) -> Vec<Problem> {
        let (keys, unknown) = (std::mem::take(&mut self.keys), std::mem::take(&mut self.unknown));
        for key in keys.iter().filter(|key| unknown.contains(&key.name)).take(MAX_UNKNOWN) {
            let meant = if key.is_table { keys::advice_for_table(&key.name) } else { keys::advice_for_key(&key.name) };
            let advice = match meant {
                Some(meant) => format!("Did you mean {meant}?"),
                None if key.is_table => "Remove it".into(),
                None => "Remove it, or move it under `[params]` if it describes the setup".into(),
            };
            self.warn(key.start, &format!("unknown key `{}` is ignored. {advice}", Text::new(&key.name)));
        }
        self.warnings
    }

    /// About a key, for when it turns out to be of no use.
    pub fn warning(&self, name: &str, message: &str) -> Problem {
        let place = place(self.text, self.key(name).map_or(0, |key| key.start));
        Problem::new(self.path, Severity::Warning, format!("{place}: `{}` {message}", Text::new(name)))
    }

    fn key(&self, name: &str) -> Option<&Key> {
        self.keys.iter().find(|key| key.name == name)
    }

    fn warn(&mut self, start: usize, message: &str) {
        let message = format!("{}: {message}", place(self.text, start));
        self.warnings.push(Problem::new(self.path, Severity::Warning, message));
    }
}

/// Turns numbers, flags and dates into the text that was typed, so that `version = 0.10` keeps its zero
/// and `96` reads the same as `"96"`.
fn as_typed<'a>(value: &mut Spanned<DeValue<'a>>, text: &'a str) {
    let typed = text.get(value.span()).unwrap_or("");
    match value.get_mut() {
        DeValue::String(_) => {}
        DeValue::Table(table) => {
            // A study reads its capacity targets as numbers.
            let others =
                table.iter_mut().filter(|(key, value)| key.get_ref() != "capacity" || !value.get_ref().is_table());
            others.for_each(|(_, value)| as_typed(value, text));
        }
        DeValue::Array(items) => items.iter_mut().for_each(|item| as_typed(item, text)),
        other => *other = DeValue::String(typed.into()),
    }
}

fn list_keys(table_name: &str, table: &DeTable, text: &str, keys: &mut Vec<Key>) {
    for (key, value) in table {
        let name = joined(table_name, key.get_ref());
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items);
        let tables = || items.iter().filter_map(|item| item.get_ref().as_table());
        let typed = value.get_ref().as_str().or(text.get(value.span()));
        let (is_table, is_true) = (tables().next().is_some(), typed.and_then(value::flag) == Some(true));
        keys.push(Key { name: name.clone(), start: key.span().start, value: value.span(), is_table, is_true });
        tables().for_each(|inner| list_keys(&name, inner, text, keys));
    }
}

fn dotted(table: &str, path: &serde_ignored::Path) -> String {
    use serde_ignored::Path::{Map, NewtypeStruct, NewtypeVariant, Root, Seq, Some};
    match path {
        Root => table.into(),
        Map { parent, key } => joined(&dotted(table, parent), key),
        Seq { parent, .. } | Some { parent } | NewtypeStruct { parent } | NewtypeVariant { parent } => {
            dotted(table, parent)
        }
    }
}

fn joined(table: &str, key: &str) -> String {
    if table.is_empty() { key.into() } else { format!("{table}.{key}") }
}

fn place(text: &str, offset: usize) -> String {
    let before = text.get(..offset).unwrap_or(text);
    let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
    format!("line {}, column {column}", before.matches('\n').count() + 1)
}
