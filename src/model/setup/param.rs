//! One named value of a setup.

use super::key::{self, Group, Kind, Known, Role};
use super::value::Value;
use crate::model::human;
use crate::model::text::Text;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Param {
    name: Name,
    pub value: Value,
    /// What the value was called before it got a better name, starting with what was recorded.
    former: Vec<Value>,
    is_derived: bool,
    is_description: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Name {
    Known(&'static Known),
    Other { key: Box<str>, label: Text, group: Group },
}

impl Param {
    fn new(name: Name, value: Value) -> Self {
        Self { name, value, former: Vec::new(), is_derived: false, is_description: false }
    }

    pub fn of_known(known: &'static Known, value: Value) -> Self {
        Self::new(Name::Known(known), value)
    }

    /// Marks it as worked out from the rest of the run, so that it is not stored as if a file had recorded it.
    pub fn derived(self) -> Self {
        Self { is_derived: true, ..self }
    }

    /// Marks it as one that never tells setups apart, whatever its key.
    pub fn described(self) -> Self {
        Self { is_description: true, ..self }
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
        Some(Self::new(Name::Other { key: key.into(), label, group }, value))
    }

    /// A parameter that a person states, which may be a known one. The error completes "must be".
    pub fn stated(name: &str, value: &str) -> Result<Self, &'static str> {
        let key = key::of_name(&Text::line(name).ok_or("given a name")?);
        if let Some(known) = key::known(&key) {
            return known.kind.parse(value).map(|value| Self::of_known(known, value)).ok_or(known.kind.expected());
        }
        let value = Value::parse(Text::value_of(name, value).ok_or("a number, true, false or text")?);
        Ok(Self::new(Name::Other { label: Text::new(&key), key: key.into(), group: Group::Custom }, value))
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

    pub fn role(&self) -> Role {
        match &self.name {
            _ if self.is_description => Role::Description,
            Name::Known(known) => known.role,
            // These change from one start of a server to the next.
            Name::Other { key, group: Group::Launch, .. } if matches!(&**key, "port" | "host" | "name") => {
                Role::Description
            }
            // The program, and the image that it runs in.
            Name::Other { key, group: Group::Launch, .. } if &**key == "command" => Role::Version,
            Name::Other { key, group, .. } => {
                key::listed_role(key).unwrap_or(if *group == Group::Method { Role::Test } else { Role::Setting })
            }
        }
    }

    pub fn is_derived(&self) -> bool {
        self.is_derived
    }

    /// The value as its file or its settings have it. Addresses are made from this.
    pub fn recorded(&self) -> &Value {
        self.former.first().unwrap_or(&self.value)
    }

    /// Every name that the value has had, any of which may be typed to mean it.
    pub fn names(&self) -> impl Iterator<Item = &Value> {
        self.former.iter().chain([&self.value])
    }

    pub fn rename(&mut self, name: Value) {
        if name.text() != self.value.text() {
            self.former.push(std::mem::replace(&mut self.value, name));
        }
    }

    /// Keeps its own name and place.
    pub(super) fn take_value_of(&mut self, other: Self) {
        (self.value, self.former, self.is_derived) = (other.value, other.former, other.is_derived);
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
            (Some(Kind::Billions), Some(count)) => human::plain(count) + " B",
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
