//! Decides whether a part of the names is worth a parameter, and what to call it.

use std::collections::{BTreeMap, BTreeSet};

use super::sample::{Cell, Sample, distinct};
use super::words::{self, Sort};
use crate::model::{Load, ModelName, Text, Value, key};

/// The key for files that each hold a series of setups.
pub const EXPERIMENT: &str = "experiment";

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

    /// The key that its words suggest.
    pub fn key_by_words(&self) -> Option<String> {
        let kinds: BTreeSet<&str> = self.values.iter().copied().collect();
        let is_recorded = |key: &str| self.runs.iter().any(|run| run.setup.value(key).is_some());
        let key = match (words::sort(self.values), words::label(self.values)) {
            (Some(Sort::Quantization), _) => "quantization",
            (Some(Sort::Backend), _) => "backend",
            (Some(Sort::Drafting), _) => "drafting",
            // A recorded name is more exact than the one in a path, and should stay.
            (Some(Sort::Engine), _) => {
                if is_recorded("engine") {
                    "server"
                } else {
                    "engine"
                }
            }
            (Some(Sort::Gpu), _) => {
                if is_recorded("gpu") {
                    "machine"
                } else {
                    "gpu"
                }
            }
            (_, Some(("", "w" | "W"))) => "watts",
            (_, Some(("", "b" | "B"))) => "size",
            (_, Some((before, after))) if !ModelName::is_likely(before) => {
                let key = key::of_name(&format!("{before}{after}"));
                return (key::known(&key).is_none() && !key::RESERVED.contains(&key.as_str())).then_some(key);
            }
            _ if 2 * kinds.iter().filter(|value| ModelName::is_likely(value)).count() > kinds.len()
                && self.tells_model() =>
            {
                "model"
            }
            _ => return None,
        };
        Some(key.into())
    }

    /// The key for a part whose words say nothing.
    pub fn key_by_runs(&self, is_folder: bool) -> &'static str {
        let files = distinct(self.runs.iter().map(|run| &run.files));
        match is_folder {
            true => "profile",
            false if self.runs.len() >= 2 * files && distinct(self.values) == files => EXPERIMENT,
            false if self.runs.len() >= 2 * distinct(self.values) && self.has_own_cells() => key::WORKLOAD,
            false if self.values.iter().all(|value| words::has_quantization(value)) => "weights",
            false => "variant",
        }
    }

    /// Whether it can stand for the recorded model: it is not much coarser, as a family is, nor much finer than a
    /// proper name. Each tool counts by itself, as two may name one model differently.
    fn tells_model(&self) -> bool {
        let pairs: BTreeSet<_> = (self.runs.iter().zip(self.values))
            .map(|(run, value)| (run.setup.text(key::TOOL), run.setup.text(key::MODEL), value))
            .collect();
        let is_proper =
            |model: Option<&Text>| model.is_some_and(|model| ModelName::is_likely(model) && !model.contains(' '));
        let is_most = |count: usize| 3 * count > 2 * pairs.len();
        is_most(distinct(pairs.iter().map(|(tool, _, value)| (tool, value))))
            && (is_most(distinct(pairs.iter().map(|(tool, model, _)| (tool, model))))
                || !pairs.iter().all(|(_, model, _)| is_proper(*model)))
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
