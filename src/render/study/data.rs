//! A study for programs: a record for each cell and metric, unrounded, as CSV or JSON.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::view::View;
use crate::analysis::study::{BASE_MODEL, LETTER, LOAD, Level, MODEL, Measure, RUN, Score, Slot, Study, typed};

const FIGURE_COLUMNS: [&str; 8] = ["metric", "value", "stddev", "samples", "status", "best", "change_percent", "run"];

#[derive(Serialize)]
struct Record<'a> {
    #[serde(skip)]
    slot: &'a Slot<'a>,
    metric: String,
    value: Option<f64>,
    stddev: Option<f64>,
    samples: Option<u32>,
    status: &'static str,
    best: bool,
    change_percent: Option<f64>,
    run: &'a str,
}

fn records<'a>(study: &'a Study) -> impl Iterator<Item = Record<'a>> {
    let record = |slot: &'a Slot, measure: Measure, score: &Score| {
        let reach = slot.entry.capacity.filter(|_| measure == Measure::Capacity);
        Record {
            slot,
            metric: measure.key(),
            value: score.estimate.map(|estimate| estimate.value),
            stddev: score.estimate.and_then(|estimate| estimate.deviation),
            // One sample has no deviation, so there the tool has not said how many it took.
            samples: score.estimate.filter(|it| it.samples > 1 || it.deviation.is_none()).map(|it| it.samples),
            status: score.status.key(),
            best: score.is_best,
            change_percent: score.change,
            run: study.space.sources[reach.map_or(slot.entry.run(), |reach| reach.run)].slug,
        }
    };
    study.slots().flat_map(move |slot| {
        study.measures.iter().zip(&slot.scores).map(move |(measure, score)| record(slot, *measure, score))
    })
}

/// A column for each axis. The load takes `concurrency`, `rate` or both, and the axis `run` has its column already.
fn keys<'a>(study: &'a Study) -> Vec<(&'a str, usize)> {
    let is_rate = |level: &Level| matches!(level, Level::Load(load) if load.rate().is_some());
    let named = [&study.plan.tabs, &study.plan.rows, &study.plan.columns].map(|keys| &keys.0);
    let is_named = |key: &str| named.iter().any(|keys| keys.iter().any(|named| named.eq_ignore_ascii_case(key)));
    let columns = |axis: usize| match axis {
        LOAD => {
            let loads = study.levels(LOAD);
            let has = [("concurrency", !loads.iter().all(is_rate)), ("rate", loads.iter().any(is_rate))];
            has.into_iter().filter(|(key, is_there)| *is_there || is_named(key)).map(|(key, _)| (key, LOAD)).collect()
        }
        RUN | LETTER => Vec::new(),
        BASE_MODEL if study.axes.joined.contains(&axis) && !study.axes.all().contains(&MODEL) => {
            [MODEL, BASE_MODEL].map(|axis| (study.space.key(axis), axis)).into()
        }
        _ => vec![(study.space.key(axis), axis)],
    };
    study.axes.all().into_iter().flat_map(columns).collect()
}

fn level(study: &Study, slot: &Slot, (key, axis): (&str, usize)) -> Level {
    match slot.entry.level(&study.space, axis) {
        Level::Load(load) if load.rate().is_some() != (key == "rate") => Level::Missing,
        level => level,
    }
}

/// A spreadsheet would run text that begins like a formula.
pub fn spreadsheet_text(text: String) -> String {
    if text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err() { format!("'{text}") } else { text }
}

pub fn csv(study: &Study) -> anyhow::Result<Vec<u8>> {
    let text = spreadsheet_text;
    let number = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let keys = keys(study);
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(keys.iter().map(|(key, _)| *key).chain(FIGURE_COLUMNS).map(|key| text(key.into())))?;
    for record in records(study) {
        let place = keys.iter().map(|key| text(typed(&study.space, key.1, level(study, record.slot, *key))));
        let figures = [
            record.metric,
            number(record.value),
            number(record.stddev),
            number(record.samples.map(f64::from)),
            record.status.into(),
            if record.best { "true" } else { "" }.into(),
            number(record.change_percent),
            record.run.into(),
        ];
        writer.write_record(place.chain(figures))?;
    }
    Ok(writer.into_inner()?)
}

pub fn json(study: &Study, view: &View) -> anyhow::Result<Vec<u8>> {
    let keys = keys(study);
    let value = |axis, level| match (study.space.value(axis, level), level) {
        (Some(value), _) => json!(value),
        (_, Level::Phase(phase)) => json!(phase.key()),
        _ => serde_json::from_str(&typed(&study.space, axis, level)).unwrap_or(Value::Null),
    };
    let cell = |record: Record| {
        let place: Map<_, _> =
            keys.iter().map(|key| (key.0.to_owned(), value(key.1, level(study, record.slot, *key)))).collect();
        let mut cell = json!(record);
        cell["at"] = place.into();
        cell
    };
    let document = json!({
        "name": view.title,
        "answers": view.tabs.iter().map(|tab| json!({ "tab": tab.label, "text": tab.answer.text() })).collect::<Vec<_>>(),
        "notes": view.notes.iter().map(|note| format!("{}: {}", note.term, note.text)).collect::<Vec<_>>(),
        "cells": records(study).map(cell).collect::<Vec<_>>(),
    });
    Ok((serde_json::to_string_pretty(&document)? + "\n").into())
}
