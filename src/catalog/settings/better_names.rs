//! `[names]`: gives a value a better name, and joins values that mean the same.

use std::collections::BTreeMap;

use regex_lite::Regex;

use super::document::Document;
use super::value::List;
use crate::model::key::{self, Kind};
use crate::model::{Param, Text, Value};

/// The rules of one file, by key. Those without a wildcard come first, and then the longest.
pub struct BetterNames(BTreeMap<String, Vec<(Regex, Value)>>);

impl BetterNames {
    pub fn read(document: &mut Document) -> Result<Option<Self>, String> {
        let mut rules = BTreeMap::new();
        for (typed, names) in document.table::<BTreeMap<String, BTreeMap<String, List>>>("names")? {
            let (key, place) = (key::of_name(&typed), format!("names.{typed}"));
            let known = key::known(&key);
            if known.is_some_and(|known| known.kind != Kind::Line) || key::RESERVED.contains(&key.as_str()) {
                return Err(document.refusal(&place, "a parameter whose values are names, such as `backend`"));
            }
            let mut own = Vec::new();
            for (name, List(values)) in names {
                let refusal = |expected| document.refusal(&format!("{place}.{name}"), expected);
                let better = Text::line(&name).ok_or_else(|| refusal("given a name"))?;
                let better = if known.is_some() { Value::of_text(better) } else { Value::parse(better) };
                for value in values {
                    let regex = regex_lite::escape(value.trim()).replace(r"\*", ".*").replace(r"\?", ".");
                    let regex = Regex::new(&format!("(?i)^{regex}$")).map_err(|_| refusal("shorter"))?;
                    own.push(((value.contains(['*', '?']), usize::MAX - value.len()), regex, better.clone()));
                }
            }
            own.sort_by_key(|(rank, ..)| *rank);
            rules.insert(key, own.into_iter().map(|(_, regex, better)| (regex, better)).collect());
        }
        Ok((!rules.is_empty()).then_some(Self(rules)))
    }

    /// Any name that the value has had counts, so that asking again gives the same answer.
    pub fn of(&self, param: &Param) -> Option<&Value> {
        let rules = self.0.get(param.key())?;
        param.names().find_map(|name| rules.iter().find(|(regex, _)| regex.is_match(name.text()))).map(|rule| &rule.1)
    }
}
