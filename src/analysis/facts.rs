//! A run's setup as named facts, and what differs between two setups.

use std::collections::BTreeMap;

use super::{Grid, launch};
use crate::model::{CacheState, Gigabytes, Metric, Run, Text, Tokens, human};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Hardware,
    Engine,
    Model,
    /// How the figures were taken. Runs that differ here are not like for like.
    Method,
    /// A flag or variable of the launch command.
    Launch,
}

impl Group {
    pub fn label(self) -> &'static str {
        match self {
            Self::Hardware => "Hardware",
            Self::Engine => "Engine",
            Self::Model => "Model",
            Self::Method => "Method",
            Self::Launch => "Launch",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Fact {
    pub group: Group,
    pub name: String,
    pub value: String,
}

/// Everything known about the setup, with each flag and variable of the launch command.
pub fn facts(run: &Run, grid: &Grid) -> Vec<Fact> {
    let launch = run.engine.launch_command.iter().flat_map(|command| launch::settings(command));
    let is_mean =
        |metric: &Metric| grid.cells.iter().any(|cell| cell.valid(*metric).is_some_and(|value| value.is_mean));
    let means: Vec<&str> = Metric::ALL.into_iter().filter(is_mean).map(Metric::name).collect();
    let value = if means.is_empty() { "none".into() } else { means.join(", ") };
    let mut facts = setup_facts(run);
    facts.push(Fact { group: Group::Method, name: "Means in place of medians".into(), value });
    facts.extend(launch.map(|(name, value)| Fact { group: Group::Launch, name, value }));
    facts
}

/// In the order in which a page lists them.
pub fn setup_facts(run: &Run) -> Vec<Fact> {
    let (model, hardware, engine, method) = (&run.model, &run.hardware, &run.engine, &run.method);
    let text = |value: &Option<Text>| value.as_deref().map(str::to_owned);
    let count = |value: Option<u32>| value.map(|count| human::count(count.into()));
    let size = |value: Option<Gigabytes>| value.map(|size| human::plain(size.get()) + " GB");
    let tokens = |value: Option<Tokens>| value.map(|tokens| human::counted(tokens.0 as usize, "token"));
    let tool = text(&method.tool).map(|tool| match method.tool_version.as_deref() {
        Some(version) if version.starts_with(|c: char| c.is_ascii_digit()) => format!("{tool} v{version}"),
        Some(version) => format!("{tool} {version}"),
        None => tool,
    });
    let cache = method.ttft_cache.map(|state| if state == CacheState::Warm { "Warm" } else { "Cold" }.to_owned());
    let named = [
        (Group::Hardware, "Type", text(&hardware.kind)),
        (Group::Hardware, "GPU", text(&hardware.gpu)),
        (Group::Hardware, "GPUs used", count(hardware.gpu_count)),
        (Group::Hardware, "GPUs in the machine", count(hardware.gpus_present.filter(|_| hardware.gpu_count.is_none()))),
        (Group::Hardware, "VRAM", size(hardware.vram)),
        (Group::Hardware, "CPU", text(&hardware.cpu)),
        (Group::Hardware, "RAM", size(hardware.ram)),
        (Group::Hardware, "OS", text(&hardware.os)),
        (Group::Hardware, "Price per hour", hardware.price_per_hour.map(|price| human::money(price.get()))),
        (Group::Engine, "Engine", text(&engine.name)),
        (Group::Engine, "Version", text(&engine.version)),
        (Group::Engine, "Quantization", text(&model.quantization)),
        (Group::Engine, "Backend", text(&engine.backend)),
        (Group::Engine, "Repository", text(&engine.repository)),
        (Group::Engine, "Build", text(&engine.build)),
        (Group::Engine, "Commit", text(&engine.commit)),
        (Group::Engine, "Context limit", tokens(engine.context_limit)),
        (Group::Engine, "KV cache", tokens(engine.kv_budget)),
        (Group::Model, "Model", text(&model.id)),
        (Group::Model, "Served model", text(&model.served_name)),
        (Group::Model, "Revision", text(&model.revision)),
        (Group::Method, "Benchmark tool", tool),
        (Group::Method, "Decode test", text(&method.decode_test)),
        (Group::Method, "Prefill mode", text(&method.prefill_mode)),
        (Group::Method, "Time per measurement", method.duration.map(|time| human::plain(time.get()) + " s")),
        (Group::Method, "Max output", tokens(method.max_output)),
        (Group::Method, "Temperature", method.temperature.map(|temperature| temperature.to_string())),
        (Group::Method, "Prompt cache for TTFT", cache),
    ];
    let options = [(Group::Engine, &engine.options), (Group::Method, &method.options)];
    let options = options.into_iter().flat_map(|(group, details)| {
        details.iter().map(move |detail| (group, detail.name.as_str(), Some(detail.value.to_string())))
    });
    let known = named.into_iter().chain(options);
    known.filter_map(|(group, name, value)| Some(Fact { group, value: value?, name: name.into() })).collect()
}

#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub group: Group,
    pub name: String,
    /// One for each run.
    pub values: Vec<String>,
}

/// The facts on which the runs disagree. A run without a launch command has no say on flags.
pub fn differences(runs: &[Vec<Fact>]) -> Vec<Difference> {
    // By group and name: the order of first mention, and each run's value.
    let mut table = BTreeMap::<_, (usize, Vec<Option<&str>>)>::new();
    for (index, facts) in runs.iter().enumerate() {
        for fact in facts {
            let order = table.len();
            let (_, values) =
                table.entry((fact.group, fact.name.as_str())).or_insert_with(|| (order, vec![None; runs.len()]));
            values[index] = Some(&fact.value);
        }
    }
    let has_command: Vec<bool> =
        runs.iter().map(|facts| facts.iter().any(|fact| fact.group == Group::Launch)).collect();
    let mut rows: Vec<_> = table.into_iter().collect();
    rows.sort_by_key(|((group, _), (order, _))| (*group, *order));
    let differing = rows.into_iter().filter_map(|((group, name), (_, values))| {
        let has_say = |index: usize| group != Group::Launch || has_command[index];
        let mut said = values.iter().enumerate().filter(|(index, _)| has_say(*index)).map(|(_, value)| value);
        let first = said.next()?;
        let absent = |index| if group == Group::Launch && has_say(index) { "not set" } else { "not recorded" };
        said.any(|value| value != first).then(|| Difference {
            group,
            name: name.into(),
            values: values.iter().enumerate().map(|(index, value)| value.unwrap_or(absent(index)).into()).collect(),
        })
    });
    let one_sided = (has_command.contains(&true) && has_command.contains(&false)).then(|| Difference {
        group: Group::Launch,
        name: "Launch command".into(),
        values: has_command.iter().map(|has| if *has { "recorded" } else { "not recorded" }.into()).collect(),
    });
    differing.chain(one_sided).collect()
}
