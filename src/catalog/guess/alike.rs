//! Values that look alike, for `[names]`.

use std::collections::{BTreeMap, BTreeSet};

use crate::catalog::entry::Entry;
use crate::catalog::identity::Spellings;
use crate::model::{Meaning, ModelName, Param, Role, key};

pub struct Alike {
    pub key: String,
    pub name: String,
    pub others: Vec<String>,
}

impl Alike {
    /// The `[names]` tables of a list that is sorted by key.
    pub fn tables(list: &[Self]) -> String {
        let table = |alike: &[Self]| {
            let line = |Self { name, others, .. }: &Self| {
                format!("{} = {}\n", toml::Value::from(name.as_str()), toml::Value::from(others.clone()))
            };
            format!("[names.{}]\n{}", alike[0].key, alike.iter().map(line).collect::<String>())
        };
        list.chunk_by(|a, b| a.key == b.key).map(table).collect::<Vec<_>>().join("\n")
    }
}

/// Settings that differ only in letter case and in the marks between their words.
pub fn spellings(runs: &[Entry]) -> Vec<Alike> {
    let is_name = |param: &&Param| {
        let is_plain = |text: &str, marks: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
        let text = param.value.text();
        param.role() == Role::Setting
            && param.value.meaning() == Meaning::Text
            && text.starts_with(char::is_alphabetic)
            && is_plain(text, "-_. ")
            && is_plain(param.key(), "_")
    };
    let mut values = BTreeMap::<_, BTreeSet<&str>>::new();
    for param in runs.iter().flat_map(|entry| entry.run.setup.iter().filter(is_name)) {
        values.entry((param.key(), ModelName::identity(param.value.text()))).or_default().insert(param.value.text());
    }
    let alike = |((key, identity), spellings): ((&str, String), BTreeSet<&str>)| {
        let mut best = Spellings::default();
        spellings.iter().for_each(|spelling| best.add(identity.clone(), spelling));
        let name = best.of(&identity, "");
        let others = spellings.into_iter().filter(|other| *other != name).map(String::from).collect();
        Alike { key: key.into(), name: name.into(), others }
    };
    values.into_iter().filter(|(_, spellings)| spellings.len() > 1).map(alike).collect()
}

/// Models whose names are another's with one more word at either end, as `Meta-Llama-3-8B` is.
pub fn models(runs: &[Entry]) -> Vec<Alike> {
    let names = runs.iter().filter_map(|entry| entry.run.setup.text(key::BASE_MODEL));
    let names: BTreeMap<String, &str> = names.map(|name| (ModelName::identity(name), name.as_str())).collect();
    let mut longer = BTreeMap::<&str, Vec<String>>::new();
    for name in names.values() {
        let shorter =
            [name.split_once(['-', '_']).map(|(_, rest)| rest), name.rsplit_once(['-', '_']).map(|(rest, _)| rest)];
        if let Some(known) = shorter.into_iter().flatten().find_map(|rest| names.get(&ModelName::identity(rest))) {
            longer.entry(known).or_default().push((*name).into());
        }
    }
    longer
        .into_iter()
        .map(|(name, others)| Alike { key: key::BASE_MODEL.0.key.into(), name: name.into(), others })
        .collect()
}
