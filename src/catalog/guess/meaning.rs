//! Decides whether a part of the names is worth a parameter, and what to call it.

use std::collections::{BTreeMap, BTreeSet};

use super::sample::{Sample, distinct};
use super::words::{self, Sort};
use crate::catalog::repeats::Cell;
use crate::model::{Load, ModelName, Value, key};

/// One part of the names of the runs. `values` has one for each run.
pub struct NamePart<'a> {
    pub values: &'a [&'a str],
    pub runs: &'a [&'a Sample],
}

impl NamePart<'_> {
    /// Whether it tells something that the files do not record.
    pub fn is_news(&self) -> bool {
        words::sort(self.values) != Some(Sort::Serial) && !self.names_cells() && !self.is_recorded()
    }

    /// The key that its words suggest. What a file records is more exact than a path, and stays.
    pub fn key_by_words(&self) -> Option<String> {
        let unless_recorded =
            |key: &str| self.runs.iter().all(|run| run.setup.value(key).is_none()).then(|| key.into());
        match (words::sort(self.values), words::label(self.values)) {
            (Some(Sort::Quantization), _) => unless_recorded("quantization"),
            (Some(Sort::Engine), _) => unless_recorded("engine"),
            (Some(Sort::Gpu), _) => unless_recorded("gpu"),
            // A file has only the family, such as `ROCm`.
            (Some(Sort::Backend), _) => Some("backend".into()),
            (Some(Sort::Drafting), _) => Some("drafting".into()),
            (_, Some(("", "w" | "W"))) => Some("watts".into()),
            _ if self.names_models() => self.runs.iter().all(|run| !has_own_name(run)).then(|| "model".into()),
            // A lone letter, as in `b9010` or `r20`, could stand for anything.
            (_, Some((before, after))) if before.len() + after.len() > 1 && !ModelName::is_likely(before) => {
                let key = key::of_name(&format!("{before}{after}"));
                unless_recorded(&key).filter(|key| key::known(key).is_none() && !key::RESERVED.contains(&key.as_str()))
            }
            _ => None,
        }
    }

    /// The key for a part whose words say too little. Without one, the part is left to the runs' sources.
    pub fn key_by_runs(&self) -> Option<String> {
        let has_workload = self.runs.iter().any(|run| run.setup.value(key::WORKLOAD).is_some());
        let has_quantization = |value: &&str| ModelName::quantization_in(value).is_some();
        if self.names_models() || words::sort(self.values).is_some() {
            None
        } else if !has_workload && self.runs.len() >= 2 * distinct(self.values) && self.has_own_cells() {
            Some(key::WORKLOAD.into())
        } else {
            let is_short = self.values.iter().all(|value| value.split(['-', '_']).count() <= 3);
            (is_short && self.values.iter().all(has_quantization)).then(|| "weights".into())
        }
    }

    fn names_models(&self) -> bool {
        let kinds: BTreeSet<&str> = self.values.iter().copied().collect();
        2 * kinds.iter().filter(|value| ModelName::is_likely(value)).count() > kinds.len()
    }

    /// Whether the runs of most values measure cells that those of other values do not.
    fn has_own_cells(&self) -> bool {
        let mut cells = BTreeMap::<_, BTreeSet<Cell>>::new();
        for (run, value) in self.runs.iter().zip(self.values) {
            cells.entry(value).or_default().extend(&run.cells);
        }
        let mut owners = BTreeMap::<_, usize>::new();
        cells.values().flatten().for_each(|cell| *owners.entry(cell).or_default() += 1);
        owners.values().all(|owners| 2 * owners <= cells.len())
    }

    /// Whether it only spells out each run's context or load, as `ctx32768` does.
    fn names_cells(&self) -> bool {
        let shortest = self.values.iter().min_by_key(|value| value.len()).copied().unwrap_or("");
        let is_prefix = self.values.iter().all(|value| value.starts_with(shortest));
        let is_cell = |(run, value): (&&Sample, &&str)| {
            let own = if is_prefix { &value[shortest.len()..] } else { value };
            let sizes = run.cells.iter().flat_map(|(_, context, load)| {
                let load = if let Load::Rate(rate) = load { Some(rate.get()) } else { load.at_once().map(f64::from) };
                [context.map(|tokens| tokens.0 as f64), load].into_iter().flatten()
            });
            let is_near = |size: f64| numbers(own).any(|number| (size - number).abs() <= 0.1 * number);
            own.is_empty() || run.cells.is_empty() || sizes.into_iter().any(is_near)
        };
        self.runs.iter().zip(self.values).all(is_cell) && self.has_own_cells()
    }

    /// Whether one recorded parameter says the same in every run.
    fn is_recorded(&self) -> bool {
        let says_it = |key: &str| {
            let recorded: Option<Vec<&Value>> = self.runs.iter().map(|run| run.setup.value(key)).collect();
            recorded.is_some_and(|recorded| {
                let pairs = || recorded.iter().zip(self.values);
                distinct(pairs()) == distinct(&recorded) && pairs().all(|(recorded, value)| agree(recorded, value))
            })
        };
        self.runs.first().is_some_and(|run| run.setup.iter().any(|param| says_it(param.key())))
    }
}

/// A log that failed may have its model's file where the others have only an architecture.
fn has_own_name(run: &Sample) -> bool {
    let model = run.setup.text(key::MODEL).or(run.setup.text(key::SERVED_MODEL));
    !run.cells.is_empty()
        && model.is_some_and(|model| !ModelName::is_architecture(model) && !ModelName::is_stand_in(model))
}

fn agree(recorded: &Value, named: &str) -> bool {
    match recorded.number() {
        Some(number) => numbers(named).eq([number]),
        None => words::plain(recorded.text()).contains(&words::plain(named)),
    }
}

/// `8k` is 8,192.
fn numbers(text: &str) -> impl Iterator<Item = f64> {
    let words = text.split(|c: char| !c.is_ascii_digit() && !".kK".contains(c));
    words.filter_map(|word| {
        let word = word.trim_start_matches(['.', 'k', 'K']);
        let (digits, scale) = word.strip_suffix(['k', 'K']).map_or((word, 1.0), |digits| (digits, 1024.0));
        Some(digits.parse::<f64>().ok()? * scale)
    })
}
