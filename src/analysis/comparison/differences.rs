//! What differs between setups, and which of that keeps two runs from being like for like.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::{HashMap, HashMapExt};

use super::change::Side;
use crate::model::engine::{self, GpuName, ModelName};
use crate::model::{Group, Meaning, Metric, Param, Role, Setup, human, key};

const NOT_RECORDED: &str = "not recorded";

/// The parameters that a comparison lists where they differ. The rest only restate these, or the run's date and path.
pub fn compared_params(setup: &Setup) -> impl Iterator<Item = &Param> {
    let is_counted = setup.get(key::GPU_COUNT).is_some();
    setup.iter().filter(move |param| {
        let is = |known: &key::Known| param.key() == known.key;
        let restates = param.is_derived() && [key::MACHINE.0, key::BASE_MODEL.0, key::SOURCE.0].into_iter().any(is);
        let is_day = ["date", "measured"].contains(&param.key());
        !(restates || is_day || is(key::KV_BUDGET_SOURCE.0) || (is_counted && is(key::GPUS_PRESENT.0)))
    })
}

/// What is compared of a value: `true` equals `1`, and a GPU or a model has many spellings.
pub fn meaning(param: &Param) -> Cow<'_, str> {
    let (is, text) = (|known: &key::Known| param.key() == known.key, param.value.text().as_str());
    match param.value.meaning() {
        _ if is(key::GPU.0) || is(key::MACHINE.0) => GpuName::of(text).identity().into(),
        _ if is(key::BASE_MODEL.0) => ModelName::identity(text).into(),
        // Its flags are compared one by one.
        _ if is(key::LAUNCH_COMMAND.0) => "recorded".into(),
        Meaning::Number(number) => number.to_string().into(),
        Meaning::Flag(flag) => if flag { "1" } else { "0" }.into(),
        Meaning::Text if is(key::ENGINE.0) => text.to_lowercase().into(),
        Meaning::Text => text.into(),
    }
}

/// The value as a list of differences gives it.
pub fn compared_value(param: &Param) -> String {
    if param.key() == key::LAUNCH_COMMAND.0.key { meaning(param).into() } else { param.shown() }
}

/// Whether it is one flag or variable of the launch command.
pub fn is_flag(param: &Param) -> bool {
    param.group() == Group::Launch
}

pub struct Difference<'a> {
    /// As the first run that has it names it.
    pub param: &'a Param,
    /// One for each run.
    pub values: Vec<Said<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Said<'a> {
    Value(&'a Param),
    /// The run's launch command does not have this flag.
    NotSet,
    NotRecorded,
}

/// The parameters on which the setups disagree, by group. One without a launch command has no say on flags.
pub fn differences<'a>(setups: &[&'a Setup]) -> Vec<Difference<'a>> {
    let (mut places, mut rows) = (HashMap::new(), Vec::<Difference>::new());
    let has_command: Vec<bool> = setups.iter().map(|setup| setup.text(key::LAUNCH_COMMAND).is_some()).collect();
    for (run, setup) in setups.iter().enumerate() {
        for param in compared_params(setup) {
            let place = *places.entry(param.key()).or_insert(rows.len());
            if place == rows.len() {
                let absent = |has: &bool| if *has && is_flag(param) { Said::NotSet } else { Said::NotRecorded };
                rows.push(Difference { param, values: has_command.iter().map(absent).collect() });
            }
            rows[place].values[run] = Said::Value(param);
        }
    }
    rows.retain(|Difference { param, values }| {
        let recorded = values.iter().filter_map(|said| if let Said::Value(own) = said { Some(*own) } else { None });
        values.contains(if is_flag(param) { &Said::NotSet } else { &Said::NotRecorded })
            || (recorded.clone().any(|own| own.value != param.value)
                && recorded.map(meaning).collect::<BTreeSet<_>>().len() > 1)
    });
    rows.sort_by_key(|row| row.param.group());
    rows
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Concern {
    Model,
    Hardware,
    Method,
}

/// What must agree for two runs to be like for like.
pub struct Premise<'a> {
    pub concern: Concern,
    pub name: &'a str,
    pub value: String,
    pub meaning: Cow<'a, str>,
}

impl<'a> Premise<'a> {
    fn of(concern: Concern, name: &'a str, param: &'a Param) -> Self {
        Self { concern, name, value: param.shown(), meaning: meaning(param) }
    }

    /// For one whose absence also tells something.
    fn stated(concern: Concern, name: &'a str, value: Option<String>) -> Self {
        let value = value.unwrap_or_else(|| NOT_RECORDED.into());
        Self { concern, name, meaning: value.clone().into(), value }
    }
}

/// A run that has none about the model, or none about the hardware, does not name it.
pub fn premises<'a>((setup, cells): Side<'a>) -> Vec<Premise<'a>> {
    let model = setup.param(key::BASE_MODEL.0.key).map(|model| Premise::of(Concern::Model, "Model", model));
    let tool = setup.param(key::TOOL.0.key).map(Param::shown);
    let is_method = |param: &&Param| {
        (param.role() == Role::Test && param.key() != key::TOOL.0.key) || param.key() == key::TOOL_VERSION.0.key
    };
    let is_mean = |metric: &Metric| cells.iter().any(|cell| cell.valid(*metric).is_some_and(|it| it.is_mean));
    let means: Vec<&str> = Metric::BASIC.into_iter().filter(is_mean).map(Metric::name).collect();
    let means = if means.is_empty() { "none".into() } else { means.join(", ") };
    (model.into_iter().chain(hardware(setup)))
        .chain([Premise::stated(Concern::Method, key::TOOL.0.label, tool)])
        .chain(setup.iter().filter(is_method).map(|param| Premise::of(Concern::Method, param.label(), param)))
        .chain([Premise::stated(Concern::Method, "Means in place of medians", Some(means))])
        .collect()
}

fn hardware(setup: &Setup) -> Vec<Premise<'_>> {
    let Some(machine) = setup.param(key::MACHINE.0.key) else { return Vec::new() };
    let mut premises = vec![Premise::of(Concern::Hardware, machine.label(), machine)];
    let gpu = setup.param(key::GPU.0.key);
    // The name that an owner gives a machine says nothing of what was in it.
    if !machine.is_derived() {
        let name = key::GPU.0.label;
        let none = || Premise::stated(Concern::Hardware, name, None);
        premises.push(gpu.map_or_else(none, |gpu| Premise::of(Concern::Hardware, name, gpu)));
    }
    if let Some(gpu) = gpu {
        let present = setup.get(key::GPUS_PRESENT).map(|present| engine::cards_among(gpu.recorded().text(), present));
        let count = setup.get(key::GPU_COUNT).or(present);
        let shown = Premise::stated(Concern::Hardware, "GPUs", count.map(|count| human::count(count.into())));
        premises.push(Premise { meaning: count.unwrap_or(1).to_string().into(), ..shown });
    }
    premises
}

/// The premises that both runs have, and on which they disagree.
pub fn mismatches<'a, 'b>(base: &'b [Premise<'a>], new: &'b [Premise<'a>]) -> Vec<[&'b Premise<'a>; 2]> {
    let partner = |own: &Premise| new.iter().find(|other| (other.concern, other.name) == (own.concern, own.name));
    let pairs = base.iter().filter_map(|own| Some([own, partner(own)?]));
    pairs.filter(|[own, other]| own.meaning != other.meaning).collect()
}

/// Whether the two runs disagree on some premise of this kind.
pub fn differ_in(concern: Concern, base: Side, new: Side) -> bool {
    mismatches(&premises(base), &premises(new)).iter().any(|[premise, _]| premise.concern == concern)
}
