//! A key of the plan with its value. Errors name its line, and never quote a value, which may be a secret.

use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{anyhow, bail};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::model::{Text, human};
use crate::sweep::template;

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub name: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    document: &'a str,
}

impl<'a> Field<'a> {
    /// In the order in which they were written, since the first value of a key is where a search begins.
    pub fn all_of(table: &'a DeTable<'a>, document: &'a str) -> Vec<Self> {
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        entries.into_iter().map(|(name, value)| Self { name: name.get_ref(), value, document }).collect()
    }

    pub fn error(&self, what: &str) -> anyhow::Error {
        anyhow!("line {}: `{}` {what}", line(self.document, self.value.span().start), Text::new(self.name))
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub fn flag(&self) -> Option<bool> {
        self.value.get_ref().as_bool()
    }

    pub fn fields(&self) -> anyhow::Result<Vec<Self>> {
        let table = self.value.get_ref().as_table().ok_or_else(|| self.error("must be a table, as in { key = 1 }"))?;
        Ok(Self::all_of(table, self.document))
    }

    /// Anything but a list counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        let items = self.value.get_ref().as_array().map_or(std::slice::from_ref(self.value), |items| items);
        items.iter().map(|value| Self { value, ..*self }).collect()
    }

    /// A number is as it was typed, so `0.90` keeps its zero.
    pub fn text(&self) -> anyhow::Result<String> {
        let typed = self.document.get(self.value.span()).unwrap_or_default();
        match self.value.get_ref() {
            DeValue::String(text) if text.contains('\0') => bail!(self.error("holds a NUL, which no program can take")),
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Array(_) | DeValue::Table(_) => bail!(self.error("must be text, a number, true or false")),
            _ => Ok(typed.replace('_', "")),
        }
    }

    pub fn json(&self) -> anyhow::Result<serde_json::Value> {
        match self.value.get_ref() {
            DeValue::Table(_) => {
                self.fields()?.iter().map(|field| Ok((field.name.to_owned(), field.json()?))).collect()
            }
            DeValue::Array(_) => self.items().iter().map(Self::json).collect(),
            DeValue::String(_) => Ok(self.text()?.into()),
            _ => serde_json::from_str(&self.text()?).map_err(|_| self.error("has no form in JSON")),
        }
    }

    pub fn words(&self) -> anyhow::Result<Vec<String>> {
        match self.value.get_ref() {
            DeValue::Array(_) => self.items().iter().map(Self::text).collect(),
            _ => template::split(&self.text()?).map_err(|why| self.error(&why)),
        }
    }

    pub fn command(&self) -> anyhow::Result<Vec<String>> {
        Some(self.words()?).filter(|words| !words.is_empty()).ok_or_else(|| self.error("is empty. Write a command"))
    }

    pub fn whole_number(&self, range: RangeInclusive<u32>) -> anyhow::Result<u32> {
        let number = self.text()?.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| self.error(&format!("must be a whole number from {} to {}", range.start(), range.end())))
    }

    pub fn seconds(&self) -> anyhow::Result<Duration> {
        let seconds = self.text()?.trim_end_matches('s').parse().ok().filter(|seconds| *seconds > 0.0);
        let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        duration.ok_or_else(|| self.error("must be a number of seconds above 0"))
    }
}

/// Refuses any other key.
pub fn only(fields: &[Field], known: &[&str]) -> anyhow::Result<()> {
    let Some(unknown) = fields.iter().find(|field| !known.contains(&field.name)) else { return Ok(()) };
    bail!(unknown.error(&format!("is an unknown key. {}", instead(unknown.name, known))))
}

pub fn instead(typed: &str, known: &[&str]) -> String {
    match human::nearest(typed, known.iter().copied()) {
        Some(near) => format!("Did you mean `{}`?", Text::new(near)),
        None if known.is_empty() => "Remove it".into(),
        None => format!("Use one of {}", Text::message(&known.join(", "))),
    }
}

pub fn line(document: &str, offset: usize) -> usize {
    document.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}
