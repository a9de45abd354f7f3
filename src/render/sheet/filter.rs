//! What a reader can narrow a table by.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde::Serialize;

use super::Table;
use crate::analysis::study::Source;
use crate::model::{Meaning, Param, Role, Value, key};

/// A longer value is no choice in a menu.
const LONGEST_VALUE: usize = 80;

/// Readers ask for these first.
const FIRST: [&str; 7] = ["machine", "quantization", "weights_gb", "backend", "engine", "base_model", "parameters_b"];

/// The keys that take a limit, with their units.
const SIZES: [(&str, &str); 2] = [("weights_gb", " GB"), ("parameters_b", "B")];

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Filter {
    key: String,
    name: String,
    /// In rising order.
    values: Vec<String>,
    /// For each tile that has a run, in reading order, the place of its value counted from 1, or 0.
    tiles: Vec<usize>,
    /// For a size, which the reader sets a limit to.
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'static str>,
}

impl Filter {
    /// `values` has one for each tile that has a run. `None` unless they differ.
    pub fn new<V: Ord + Copy>(key: &str, name: &str, values: &[Option<V>], show: impl Fn(V) -> String) -> Option<Self> {
        let distinct = BTreeSet::from_iter(values.iter().copied());
        let varies = distinct.len() > 1;
        let distinct: Vec<V> = distinct.into_iter().flatten().collect();
        let shown: Vec<String> = distinct.iter().map(|value| show(*value)).collect();
        let place = |value: &Option<V>| value.map_or(0, |value| distinct.partition_point(|other| *other <= value));
        (varies && shown.iter().all(|value| value.chars().count() <= LONGEST_VALUE)).then(|| Self {
            key: key.into(),
            name: name.into(),
            values: shown,
            tiles: values.iter().map(place).collect(),
            unit: None,
        })
    }
}

impl Table {
    /// Adds a filter for each key that varies among the runs of its tiles. Its rows must be in their final order.
    pub fn with_filters<'s, 'a: 's>(mut self, sources: impl IntoIterator<Item = &'s Source<'a>>) -> Self {
        let by_slug: HashMap<&str, &Source> = sources.into_iter().map(|source| (source.slug, source)).collect();
        let runs: Vec<&str> = self.rows.iter().flat_map(|row| &row.tiles).filter_map(|it| it.run.as_deref()).collect();
        let mut keys = BTreeMap::<&str, (&Param, Vec<_>)>::new();
        for (tile, slug) in runs.iter().enumerate() {
            let params = by_slug.get(slug).into_iter().flat_map(|source| source.run.setup.iter());
            for param in params.filter(|param| param.role() != Role::Description || size_unit(param.key()).is_some()) {
                keys.entry(param.key()).or_insert_with(|| (param, vec![None; runs.len()])).1[tile] = Some(&param.value);
            }
        }
        // A model's name as recorded only repeats its base and its quantization.
        if keys.contains_key("base_model") {
            keys.remove("model");
        }
        let filters = keys.into_iter().filter_map(|(key, (param, values))| {
            let unit = size_unit(key);
            let show = |value: &Value| match value.meaning() {
                Meaning::Number(size) if unit.is_some() => size.to_string(),
                Meaning::Flag(flag) => if flag { "on" } else { "off" }.into(),
                _ => {
                    let mut param = param.clone();
                    param.value = value.clone();
                    param.shown()
                }
            };
            // An option of the test, such as its burstiness, is the last thing that a reader asks for.
            let is_method = param.role() == Role::Test && param.key() != key::WORKLOAD;
            let place = FIRST.iter().position(|first| *first == key).unwrap_or(FIRST.len());
            let filter = Filter { unit, ..Filter::new(key, param.label(), &values, show)? };
            Some(((place, is_method), filter))
        });
        let mut filters = Vec::from_iter(filters);
        filters.sort_by_key(|(order, _)| *order);
        self.filters.extend(filters.into_iter().map(|(_, filter)| filter));
        self
    }
}

fn size_unit(key: &str) -> Option<&'static str> {
    SIZES.into_iter().find(|(size, _)| *size == key).map(|(_, unit)| unit)
}
