//! What the list's script searches, filters and sorts by. `assets/types.d.ts` describes it.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::Serialize;

use crate::analysis::{Cell, Headline};
use crate::model::engine::GpuName;
use crate::model::{Group, Param, Role, Text, Value, key};
use crate::render::Subject;

/// Model, hardware, engine and tool have filters of their own, and the other known keys only describe those.
const KNOWN_CHOICES: [&key::Known; 6] =
    [key::QUANTIZATION.0, key::ENGINE_VERSION.0, key::BACKEND.0, key::GPU_COUNT.0, key::CPU.0, key::OUTPUT_TOKENS.0];

/// One row of the list.
pub struct IndexedRun<'a> {
    slug: &'a str,
    heading: &'a str,
    /// What it is found by, beyond its parameters and the other fields.
    text: String,
    hardware: Option<String>,
    engine: Option<&'a str>,
    pub tool: Option<&'a str>,
    tags: Vec<&'a str>,
    date: Option<String>,
    pub phase: Option<u8>,
    speeds: [Option<f32>; 3],
}

/// As a list, because the names would be a quarter of a large index.
impl Serialize for IndexedRun<'_> {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { slug, heading, text, hardware, engine, tool, tags, date, phase, speeds: [one, peak, prefill] } =
            self;
        (slug, heading, text, hardware, engine, tool, tags, date, phase, one, peak, prefill).serialize(out)
    }
}

impl<'a> IndexedRun<'a> {
    pub fn of(subject: &'a Subject, label: &[String]) -> Self {
        let (run, headline) = (&subject.run, Headline::of(&subject.grid));
        let total = |cell: Option<&Cell>| Some(cell?.value(cell?.speed_metric())? as f32);
        let maker = run.setup.text(key::GPU).and_then(|gpu| GpuName::of(gpu).maker());
        let text = run.variant.iter().chain([&subject.name]).map(Text::as_str).chain(maker);
        Self {
            slug: &subject.slug,
            heading: subject.heading(),
            text: text.chain(label.iter().map(String::as_str)).collect::<Vec<_>>().join("\n"),
            hardware: subject.hardware(),
            engine: run.setup.text(key::ENGINE).map(Text::as_str),
            tool: run.setup.text(key::TOOL).map(Text::as_str),
            tags: run.tags.iter().map(Text::as_str).collect(),
            date: run.date.map(|date| date.to_string()),
            phase: headline.peak.map(|cell| cell.at.phase as u8),
            speeds: [headline.one_request.or(headline.per_request), headline.peak, headline.peak_prefill].map(total),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IndexedParameter<'a> {
    key: &'a str,
    label: &'a str,
    is_choice: bool,
    values: Vec<(String, Option<String>, Vec<usize>)>,
}

/// The runs that have one value of one key.
struct Holders<'a> {
    param: &'a Param,
    /// The value's other names, as files and settings have them.
    names: Vec<&'a str>,
    runs: Vec<usize>,
}

/// Every value of every key, with its runs. The user's own keys come first, and then by role those of the most runs.
pub fn parameters<'a>(runs: &[&'a Subject]) -> Vec<IndexedParameter<'a>> {
    let mut by_value = HashMap::<(&str, &Value), Holders>::default();
    for (run, subject) in runs.iter().enumerate() {
        // A row has its date and its path already.
        for param in subject.run.setup.iter().filter(|it| it.role() != Role::Source && it.key() != "date") {
            let new = || Holders { param, names: Vec::new(), runs: Vec::new() };
            let holders = by_value.entry((param.key(), &param.value)).or_insert_with(new);
            holders.runs.push(run);
            let names = param.names().map(|name| name.text().as_str());
            holders.names.extend(names.filter(|name| !holders.names.contains(name)).collect::<Vec<_>>());
        }
    }
    let mut all: Vec<Holders> = by_value.into_values().collect();
    all.sort_by_key(|holders| (holders.param.key(), &holders.param.value, holders.runs[0]));
    let mut keys: Vec<&[Holders]> = all.chunk_by(|a, b| a.param.key() == b.param.key()).collect();
    keys.sort_by_cached_key(|values| {
        (
            values[0].param.group() != Group::Custom,
            values[0].param.role(),
            Reverse(values.iter().map(|it| it.runs.len()).sum::<usize>()),
        )
    });
    let value = |holders: &Holders| {
        let shown = holders.param.shown();
        let recorded = Some(holders.names.join("\n")).filter(|names| *names != shown);
        let before = [0].iter().chain(&holders.runs);
        let gaps = holders.runs.iter().zip(before).map(|(run, before)| run - before);
        (shown, recorded, if holders.runs.len() == runs.len() { Vec::new() } else { gaps.collect() })
    };
    let parameter = |values: &[Holders<'a>]| {
        let param = values[0].param;
        let is_choice = param.known().map_or(param.role() != Role::Description, |own| KNOWN_CHOICES.contains(&own));
        IndexedParameter {
            key: param.key(),
            label: param.label(),
            is_choice,
            values: values.iter().map(value).collect(),
        }
    };
    keys.into_iter().map(parameter).collect()
}
