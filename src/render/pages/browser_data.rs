//! What the scripts know of the runs; `assets/types.d.ts` describes it. It comes as scripts rather than
//! JSON files because a page opened from disk may not fetch.

use std::borrow::Cow;
use std::ops::Not;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::assets::Asset;
use crate::analysis::lineup::Test;
use crate::analysis::{self, Cell, Concern, Premise, Verdict};
use crate::model::{Better, Load, Metric, Param, Phase, RequestRate, Setup, ShortText, Status, key};
use crate::render::markdown::Html;
use crate::render::sheet::comparison::{self, abreast, changes, phrases};
use crate::render::sheet::{Tone, fold, load_axis};
use crate::render::{Subject, labels, names};

/// Comparing two runs loads at most two shards, however large the site.
const RUNS_IN_A_SHARD: usize = 250;

pub struct Shard {
    first_slug: String,
    link: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RunRecord<'a> {
    slug: &'a str,
    label: String,
    model: Option<&'a str>,
    name_parts: Vec<String>,
    title: String,
    subtitle: String,
    tool: Option<&'a str>,
    cautions: &'a [String],
    params: Vec<ParamRecord<'a>>,
    premises: Vec<PremiseRecord<'a>>,
    cells: Vec<CellRecord<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ParamRecord<'a> {
    group: u8,
    key: &'a str,
    name: &'a str,
    value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    meaning: Option<Cow<'a, str>>,
    #[serde(skip_serializing_if = "Not::not")]
    is_flag: bool,
}

#[derive(Serialize)]
struct PremiseRecord<'a> {
    concern: Concern,
    name: &'a str,
    value: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    meaning: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CellRecord<'a> {
    phase: &'static str,
    context: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    at_once: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rate: Option<f64>,
    load: String,
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    length: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    depth: Option<(u64, String)>,
    #[serde(serialize_with = "figures")]
    figures: &'a Cell,
}

fn figures<S: Serializer>(cell: &&Cell, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Figure(f64, ShortText, #[serde(skip_serializing_if = "Option::is_none")] Option<f64>);
    out.collect_map(Metric::ALL.iter().filter_map(|&metric| {
        let estimate = cell.shown(metric)?;
        Some((metric.key(), Figure(estimate.value, metric.show(estimate.value), estimate.noise)))
    }))
}

fn param_record(param: &Param) -> ParamRecord<'_> {
    let value = analysis::compared_value(param);
    ParamRecord {
        group: param.group() as u8,
        key: param.key(),
        name: param.label(),
        meaning: Some(analysis::meaning(param)).filter(|meaning| *meaning != value),
        value,
        is_flag: analysis::is_flag(param),
    }
}

fn premise_record(Premise { concern, name, value, meaning }: Premise) -> PremiseRecord {
    PremiseRecord { concern, name, meaning: Some(meaning).filter(|meaning| *meaning != value), value }
}

fn cell_record<'a>(setup: &Setup, cell: &'a Cell) -> CellRecord<'a> {
    let context = cell.at.context.map(|tokens| tokens.0);
    let test = Test::of(cell.at, setup);
    CellRecord {
        phase: cell.at.phase.key(),
        context,
        at_once: cell.at.load.at_once(),
        rate: cell.at.load.rate().map(f64::from),
        load: cell.at.load.label(),
        status: cell.status.key(),
        length: changes::real_length(cell).filter(|length| Some(*length) != context),
        replay: analysis::replay(setup, cell),
        depth: test.depth.map(|depth| (depth.0, labels::prompt(test))),
        figures: cell,
    }
}

fn write_record(subject: &Subject, label: &[String], json: &mut Vec<u8>) -> serde_json::Result<()> {
    let setup = &subject.run.setup;
    let last_cell = subject.grid.cells.last().map(|cell| subject.labels.cell(cell.at));
    serde_json::to_writer(
        json,
        &RunRecord {
            slug: &subject.slug,
            label: label.join(" · "),
            name_parts: names::evident(subject)
                .into_iter()
                .flatten()
                .chain(label.iter().cloned())
                .chain(last_cell)
                .collect(),
            model: setup.text(key::BASE_MODEL).map(|model| model.as_str()),
            title: subject.title(),
            subtitle: comparison::about(subject),
            tool: setup.text(key::TOOL).map(|tool| tool.as_str()),
            cautions: &subject.cautions,
            params: analysis::compared_params(setup).map(param_record).collect(),
            premises: analysis::premises(changes::side(subject)).into_iter().map(premise_record).collect(),
            cells: subject.grid.cells.iter().map(|cell| cell_record(setup, cell)).collect(),
        },
    )
}

/// From runs in slug order. Each script goes to `save` as soon as it is made, so they are never all in memory.
pub fn shards(
    runs: &[&Subject],
    labels: &[Vec<String>],
    save: impl Fn(Asset) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<Vec<Shard>> {
    let shard = |(index, runs): (usize, &[&Subject])| {
        let mut script = Vec::with_capacity(runs.iter().map(|subject| 2048 + 384 * subject.grid.cells.len()).sum());
        for (place, subject) in runs.iter().enumerate() {
            script.extend(if place == 0 { "addRuns([\n" } else { ",\n" }.as_bytes());
            write_record(subject, &labels[index * RUNS_IN_A_SHARD + place], &mut script)?;
        }
        script.extend(b"\n]);\n");
        let asset = Asset::new(format!("compare/runs-{index}.js"), String::from_utf8(script)?);
        let shard = Shard { first_slug: runs[0].slug.clone(), link: asset.link.clone() };
        save(asset).map(|()| shard)
    };
    runs.par_chunks(RUNS_IN_A_SHARD).enumerate().map(shard).collect()
}

/// The words for what records hold, and where the shards are.
pub fn vocabulary(root: &str, shards: &[Shard]) -> Html {
    let metric = |metric: &Metric| {
        let better = match metric.better() {
            Better::Higher => "higher",
            Better::Lower => "lower",
            Better::Neither => "neither",
        };
        json!({ "key": metric.key(), "name": metric.name(), "better": better, "isBasic": Metric::BASIC.contains(metric) })
    };
    let phase = |phase: Phase| {
        let tables = Metric::BASIC.into_iter().filter(|metric| changes::applies(phase, *metric)).map(Metric::key);
        json!({ "key": phase.key(), "name": phase.label(), "shortName": abreast::short_name(phase), "tables": tables.collect::<Value>() })
    };
    let rates = Vec::from_iter(RequestRate::new(1.0).map(Load::Rate));
    inline(&json!({
        "root": root,
        "shards": shards.iter().map(|shard| json!([shard.first_slug, shard.link])).collect::<Value>(),
        "phases": changes::PHASES.map(phase),
        "metrics": Metric::ALL.iter().map(metric).collect::<Value>(),
        "statuses": Map::from_iter(Status::ALL.map(|status| (status.key().into(), status.label().to_lowercase().into()))),
        "tones": Map::from_iter(Verdict::ALL.map(|verdict| (verdict.key().into(), Tone::of_verdict(verdict).class().into()))),
        "axes": { "atOnce": load_axis(&[Load::AtOnce(1)]), "rate": load_axis(&rates), "mixed": load_axis(&[Load::Unstated]) },
        "columnsOnPaper": fold::ON_PAPER,
        "words": phrases::PHRASES,
    }))
}

/// JSON that cannot end the script element around it.
pub fn inline(data: &impl Serialize) -> Html {
    let mut json = Vec::with_capacity(8192);
    let written = serde_json::to_writer(&mut json, data).ok().and_then(|()| String::from_utf8(json).ok());
    let json = written.unwrap_or_else(|| "null".into());
    Html(if json.contains('<') { json.replace('<', "\\u003c") } else { json })
}
