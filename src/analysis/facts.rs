//! A run's setup as facts that can be shown and compared, and what differs between setups.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashMapExt};

use super::grid::Grid;
use crate::model::{Group, Meaning, Metric, Param, Run, engine, key};

/// Stored among the options of the method, though they only name a test or were measured in it.
const LABELS: [&str; 3] = ["tag", "label", "mean_output_tokens"];
/// The days that a sweep spans, which differ between any two runs.
const DAYS: &str = "measured";

/// A difference that a reader must hear of before the figures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Concern {
    Model,
    Hardware,
    Method,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fact {
    pub group: Group,
    pub key: String,
    pub name: String,
    pub value: String,
    /// What is compared, where it is not the value as shown: `true` equals `1`, and a GPU has many spellings.
    pub meaning: Option<String>,
    pub concern: Option<Concern>,
    /// Whether a run without it has the default, rather than an unknown value.
    pub has_default: bool,
    /// Whether somebody set it, rather than a test finding it out.
    pub is_chosen: bool,
}

impl Fact {
    fn of(param: &Param, run: &Run) -> Self {
        let (name, value) = (param.key(), param.shown());
        let meaning = match param.value.meaning() {
            _ if name == key::GPU.0.key => Some(engine::gpu_name(&value)),
            _ if param.known().is_some() && name != key::OUTPUT_TOKENS.0.key => None,
            Meaning::Number(number) => Some(number.to_string()),
            Meaning::Flag(flag) => Some(u8::from(flag).to_string()),
            Meaning::Text => None,
        };
        // The first release wrote a measured mean among the output lengths, as `about 200`.
        let is_label = LABELS.contains(&name) || (name == key::OUTPUT_TOKENS.0.key && param.value.number().is_none());
        let lacks = |known| run.setup.text(known).is_none();
        let concern = if name == key::MODEL.0.key || (name == key::SERVED_MODEL.0.key && lacks(key::MODEL)) {
            Some(Concern::Model)
        } else if [key::GPU.0.key, key::GPU_COUNT.0.key].contains(&name) || (name == key::CPU.0.key && lacks(key::GPU))
        {
            Some(Concern::Hardware)
        } else {
            (!is_label && (param.group() == Group::Method || name == key::WORKLOAD)).then_some(Concern::Method)
        };
        Self {
            group: param.group(),
            key: name.into(),
            name: param.label().into(),
            meaning: meaning.filter(|meaning| *meaning != value),
            value,
            concern,
            has_default: param.known().is_none() && name != key::OUTPUT_TOKENS.0.key,
            is_chosen: !is_label && name != key::KV_BUDGET.0.key,
        }
    }

    pub fn meaning(&self) -> &str {
        self.meaning.as_deref().unwrap_or(&self.value)
    }
}

/// Everything by which two runs can differ, with each flag and variable of the launch command.
pub fn facts(run: &Run, grid: &Grid) -> Vec<Fact> {
    let params = run.setup.iter().filter(|param| param.key() != DAYS && !is_redundant(param, run));
    let fact = |param: &Param| match (Fact::of(param, run), param.key()) {
        (fact, name) if name == key::LAUNCH_COMMAND.0.key => {
            Fact { group: Group::Launch, value: "recorded".into(), ..fact }
        }
        (fact, name) if name == key::TOOL.0.key => Fact { has_default: true, ..fact },
        (fact, _) => fact,
    };
    params.map(fact).chain(means(grid)).collect()
}

fn means(grid: &Grid) -> Option<Fact> {
    let is_mean = |metric: &Metric| grid.cells.iter().any(|cell| cell.valid(*metric).is_some_and(|it| it.is_mean));
    let means: Vec<&str> = Metric::BASIC.into_iter().filter(is_mean).map(Metric::name).collect();
    (!means.is_empty()).then(|| Fact {
        group: Group::Method,
        key: "means".into(),
        name: "Means in place of medians".into(),
        value: means.join(", "),
        meaning: None,
        concern: Some(Concern::Method),
        has_default: true,
        is_chosen: false,
    })
}

fn is_redundant(param: &Param, run: &Run) -> bool {
    let is_counted = param.key() == key::GPUS_PRESENT.0.key && run.setup.get(key::GPU_COUNT).is_some();
    is_counted || param.key() == key::KV_BUDGET_SOURCE.0.key
}

/// A row for each key, in the order of the groups: the first fact with that key, and each run's.
pub(super) fn table<'a>(runs: &[&'a [Fact]]) -> Vec<(&'a Fact, Vec<Option<&'a Fact>>)> {
    let (mut places, mut rows) = (HashMap::new(), Vec::new());
    for (run, facts) in runs.iter().enumerate() {
        for fact in *facts {
            let place = *places.entry(&fact.key).or_insert(rows.len());
            if place == rows.len() {
                rows.push((fact, vec![None; runs.len()]));
            }
            rows[place].1[run] = Some(fact);
        }
    }
    rows.sort_by_key(|(first, _)| first.group);
    rows
}

#[derive(Debug, Clone, PartialEq)]
pub struct Difference<'a> {
    /// As the first run that has it names it.
    pub fact: &'a Fact,
    /// One for each run.
    pub values: Vec<Said<'a>>,
    /// `None` also where one value stands against nothing but unknowns.
    pub concern: Option<Concern>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Said<'a> {
    Value(&'a str),
    /// The run's launch command does not have this flag.
    NotSet,
    NotRecorded,
}

impl Fact {
    /// Whether it is one flag or variable of the launch command.
    pub fn is_flag(&self) -> bool {
        self.group == Group::Launch && self.key != key::LAUNCH_COMMAND.0.key
    }
}

/// The facts on which the runs disagree. A run without a launch command has no say on flags.
pub fn differences<'a>(runs: &[&'a [Fact]]) -> Vec<Difference<'a>> {
    let has_command = |facts: &&[Fact]| facts.iter().any(|fact| fact.key == key::LAUNCH_COMMAND.0.key);
    let has_command: Vec<bool> = runs.iter().map(has_command).collect();
    let difference = |(fact, found): (&'a Fact, Vec<Option<&'a Fact>>)| {
        let said = |(own, has_command): (&Option<&'a Fact>, &bool)| match own {
            Some(own) => Said::Value(&own.value),
            None if fact.is_flag() && *has_command => Said::NotSet,
            None => Said::NotRecorded,
        };
        let values: Vec<Said> = found.iter().zip(&has_command).map(said).collect();
        let recorded = found.iter().flatten().map(|own| own.meaning()).collect::<BTreeSet<_>>().len();
        let is_absent = values.contains(if fact.is_flag() { &Said::NotSet } else { &Said::NotRecorded });
        let concern = found.iter().flatten().find_map(|own| own.concern).filter(|_| recorded > 1 || fact.has_default);
        (recorded > 1 || is_absent).then_some(Difference { fact, values, concern })
    };
    table(runs).into_iter().filter_map(difference).collect()
}
