//! `compare --format json`, whose cells are also the rows of its CSV. Keys may be added, but never changed.

use serde_json::{Value, json};

use crate::analysis::{self, Cell, Comparison, Concern, Difference, Pair};
use crate::model::Metric;
use crate::render::Subject;
use crate::render::sheet::comparison::{changes, compare, said, views};

/// The fields of one metric of one cell. They are the columns of the CSV, so a new one goes last.
pub const COLUMNS: [&str; 17] = [
    "phase",
    "context_tokens",
    "concurrency",
    "request_rate",
    "metric",
    "base_status",
    "new_status",
    "base",
    "new",
    "change_percent",
    "verdict",
    "base_samples",
    "new_samples",
    "base_noise",
    "new_noise",
    "base_length_tokens",
    "new_length_tokens",
];

pub fn write(base: &Subject, new: &Subject, only: Option<Metric>) -> anyhow::Result<Vec<u8>> {
    let comparison = compare(base, new);
    let differences = analysis::differences(&[&base.run.setup, &new.run.setup]);
    let overall = views(metrics(&only)).filter_map(|(phase, metric)| {
        let overall = comparison.overall(phase, metric)?;
        Some(json!({
            "phase": phase.key(),
            "metric": metric.key(),
            "change_percent": overall.percent,
            "verdict": overall.verdict.key(),
            "cells": overall.cells,
        }))
    });
    let differed = |Difference { param, values }: &Difference| {
        let group = param.group().label().to_lowercase();
        json!({ "group": group, "key": param.key(), "name": param.label(), "base": said(&values[0]), "new": said(&values[1]) })
    };
    let differs = |concern: Concern| analysis::differ_in(concern, changes::side(base), changes::side(new));
    let run = |subject: &Subject| json!({ "run": subject.slug, "title": subject.title() });
    let document = json!({
        "base": run(base),
        "new": run(new),
        "methods_differ": differs(Concern::Method),
        "models_differ": differs(Concern::Model),
        "hardware_differs": differs(Concern::Hardware),
        "differences": differences.iter().map(differed).collect::<Value>(),
        "overall": overall.collect::<Value>(),
        "cells": cells(&comparison, only),
    });
    Ok((serde_json::to_string_pretty(&document)? + "\n").into())
}

fn metrics(only: &Option<Metric>) -> &[Metric] {
    if only.is_some() { only.as_slice() } else { Metric::ALL }
}

/// Each with the fields of [`COLUMNS`].
pub fn cells(comparison: &Comparison, only: Option<Metric>) -> Vec<Value> {
    let all = comparison.pairs.iter().flat_map(|pair| metrics(&only).iter().map(move |metric| (pair, *metric)));
    all.filter(|(pair, metric)| changes::applies(pair.at.phase, *metric)).filter_map(cell).collect()
}

fn cell((pair, metric): (&Pair, Metric)) -> Option<Value> {
    let [base, new] = [pair.base, pair.new].map(|cell| cell?.shown(metric));
    Some(json!({
        "verdict": pair.verdict_key(metric)?,
        "phase": pair.at.phase.key(),
        "context_tokens": pair.at.context.map(|tokens| tokens.0),
        "concurrency": pair.at.load.at_once(),
        "request_rate": pair.at.load.rate().map(|rate| rate.get()),
        "metric": metric.key(),
        "base_status": pair.base.map(|cell: &Cell| cell.status.key()),
        "new_status": pair.new.map(|cell| cell.status.key()),
        "base": base.map(|estimate| estimate.value),
        "new": new.map(|estimate| estimate.value),
        "change_percent": pair.shown_change(metric).map(|change| change.percent),
        "base_samples": base.map(|estimate| estimate.samples),
        "new_samples": new.map(|estimate| estimate.samples),
        "base_noise": base.and_then(|estimate| estimate.noise),
        "new_noise": new.and_then(|estimate| estimate.noise),
        "base_length_tokens": pair.base.and_then(changes::real_length),
        "new_length_tokens": pair.new.and_then(changes::real_length),
    }))
}
