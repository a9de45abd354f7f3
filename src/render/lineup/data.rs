//! A report's tables for programs: a record for each figure, unrounded, with the columns of a study's.

use serde_json::{Map, Value, json};

use super::report::Report;
use crate::model::{Metric, key};
use crate::render::study::spreadsheet_text;

const PLACE: [&str; 9] =
    ["base_model", "model", "quantization", "machine", "setup", "phase", "context", "concurrency", "rate"];
const FIGURE: [&str; 8] = ["metric", "value", "stddev", "samples", "status", "best", "change_percent", "run"];

/// Each has the fields of `PLACE`, then those of `FIGURE`.
fn records(report: &Report) -> Vec<Vec<Value>> {
    let mut records = Vec::new();
    for (group, names) in report.sections.iter().flat_map(|section| report.lineup_of(section).groups()) {
        let stars = (0..group.best().answers.len()).map(|column| group.stars(column));
        let stars: Vec<_> = stars.map(|stars| stars.filter(|_| report.is_of_one_model)).collect();
        for index in (0..group.rows.len()).filter(|row| report.is_of_one_model || *row == group.best) {
            let (setup, answers) = (group.rows[index].setup, &group.rows[index].answers);
            for (reading, stars) in answers.iter().zip(&stars).filter_map(|(it, stars)| Some(((*it)?, stars))) {
                let (at, estimate) = (reading.test.at, reading.estimate);
                records.push(vec![
                    json!(setup.model),
                    json!(reading.run.run.setup.text(key::MODEL).map(|model| model.as_str())),
                    json!(setup.quantization),
                    json!(setup.machine),
                    json!(names[index]),
                    json!(at.phase.key()),
                    json!(at.context.map(|context| context.0)),
                    json!(at.load.at_once()),
                    json!(at.load.rate().map(f64::from)),
                    json!(if reading.test.is_per_request { Metric::PER_REQUEST } else { Metric::TOTAL }.key()),
                    json!(estimate.map(|it| it.value)),
                    json!(estimate.and_then(|it| it.deviation)),
                    // One sample has no deviation, so there the tool has not said how many it took.
                    json!(estimate.filter(|it| it.samples > 1 || it.deviation.is_none()).map(|it| it.samples)),
                    json!(reading.status.key()),
                    json!(stars.as_ref().is_some_and(|stars| stars[index])),
                    Value::Null,
                    json!(reading.run.slug),
                ]);
            }
        }
    }
    records
}

pub fn csv(report: &Report) -> anyhow::Result<Vec<u8>> {
    let field = |value: Value| match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::String(text) => spreadsheet_text(text),
        other => other.as_f64().map_or_else(|| other.to_string(), |number| number.to_string()),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(PLACE.iter().chain(&FIGURE))?;
    records(report).into_iter().try_for_each(|record| writer.write_record(record.into_iter().map(field)))?;
    Ok(writer.into_inner()?)
}

pub fn json(report: &Report) -> anyhow::Result<Vec<u8>> {
    let named =
        |keys: &[&str], values: Vec<Value>| Map::from_iter(keys.iter().map(|key| (*key).to_owned()).zip(values));
    let cell = |mut place: Vec<Value>| {
        let mut cell = named(&FIGURE, place.split_off(PLACE.len()));
        cell.insert("at".into(), named(&PLACE, place).into());
        cell
    };
    let notes = report.sections.iter().flat_map(|section| &section.notes);
    let document = json!({
        "name": report.title,
        "answers": [{ "tab": "", "text": report.sentence.text() }],
        "notes": notes.map(|note| format!("{}: {}", note.term, note.text)).collect::<Vec<_>>(),
        "cells": records(report).into_iter().map(cell).collect::<Vec<_>>(),
    });
    Ok((serde_json::to_string_pretty(&document)? + "\n").into())
}
