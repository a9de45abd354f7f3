//! One named value of a setup.

use super::key::{self, Group, Kind, Known};
use super::value::Value;
use crate::model::human;
use crate::model::text::Text;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Param {
    name: Name,
    pub value: Value,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Name {
    Known(&'static Known),
    Other { key: Box<str>, label: Text, group: Group },
}

impl Param {
    pub fn of_known(known: &'static Known, value: Value) -> Self {
        Self { name: Name::Known(known), value }
    }

    /// An option that a file or a launch command records under a name of its own. `None` when either is blank.
    pub fn option(group: Group, name: &str, value: &str) -> Option<Self> {
        let (label, value) = (Text::line(name)?, Text::value_of(name, value)?);
        let (key, value) = match key::of_name(&label) {
            // Version 1 of our format stores these two shared keys among the options.
            key if key == key::OUTPUT_TOKENS.0.key => (key, Value::parse_length(value)),
            key if key == "data_set" || key == "dataset" => (key::WORKLOAD.into(), Value::parse(value)),
            // `--model` and `--backend` need not mean what `model` and `backend` mean here.
            key if key::known(&key).is_some() || key::RESERVED.contains(&key.as_str()) => {
                (format!("{}_{key}", group.label().to_lowercase()), Value::parse(value))
            }
            key => (key, Value::parse(value)),
        };
        Some(Self { name: Name::Other { key: key.into(), label, group }, value })
    }

    /// A parameter that a person states, which may be a known one. The error completes "must be".
    pub fn stated(name: &str, value: &str) -> Result<Self, &'static str> {
        let key = key::of_name(&Text::line(name).ok_or("given a name")?);
        if let Some(known) = key::known(&key) {
            return known.kind.parse(value).map(|value| Self::of_known(known, value)).ok_or(known.kind.expected());
        }
        let value = Value::parse(Text::value_of(name, value).ok_or("a number, true, false or text")?);
        Ok(Self { name: Name::Other { label: Text::new(&key), key: key.into(), group: Group::Custom }, value })
    }

    /// What users type to mean it.
    pub fn key(&self) -> &str {
        match &self.name {
            Name::Known(known) => known.key,
            Name::Other { key, .. } => key,
        }
    }

    /// What a page calls it.
    pub fn label(&self) -> &str {
        match &self.name {
            Name::Known(known) => known.label,
            Name::Other { label, .. } => label,
        }
    }

    pub fn group(&self) -> Group {
        match &self.name {
            Name::Known(known) => known.group,
            Name::Other { group, .. } => *group,
        }
    }

    pub fn known(&self) -> Option<&'static Known> {
        if let Name::Known(known) = self.name { Some(known) } else { None }
    }

    /// The value with its unit.
    pub fn shown(&self) -> String {
        match (self.known().map(|known| known.kind), self.value.number()) {
            (Some(Kind::Count), Some(count)) => human::count(count as u64),
            (Some(Kind::Tokens), Some(count)) => human::counted(count as usize, "token"),
            (Some(Kind::Gigabytes), Some(size)) => human::plain(size) + " GB",
            (Some(Kind::Price), Some(price)) => human::money(price).into(),
            (Some(Kind::Seconds), Some(time)) => human::plain(time) + " s",
            (Some(Kind::Cache), _) => human::capitalized(self.value.text()),
            _ => self.value.to_string(),
        }
    }

    /// Known parameters lead their group, in the order of their table.
    pub(super) fn rank(&self) -> (Group, usize) {
        (self.group(), self.known().map_or(usize::MAX, |known| known.place))
    }

    pub(super) fn with_key(mut self, new: String) -> Self {
        if let Name::Other { key, .. } = &mut self.name {
            *key = new.into();
        }
        self
    }
}
