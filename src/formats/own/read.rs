//! Version 1 on the wire, and the run that it stands for.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::fields::VERSION;
use super::measurement::{WireMeasurement, lines};
use super::setup::{Section, setup};
use crate::formats::fault::Fault;
use crate::formats::json::{Cells, List, Object, Scalar};
use crate::model::{Run, Text};

#[derive(Deserialize, Default)]
#[serde(default)]
struct WireRun<'a> {
    title: Scalar,
    variant: Scalar,
    date: Scalar,
    tags: List<Scalar>,
    notes: Scalar,
    caveats: List<Scalar>,
    sources: Cells<Scalar>,
    model: Option<Section<0>>,
    hardware: Option<Section<1>>,
    engine: Option<Section<2>>,
    method: Option<Section<3>>,
    params: Option<BTreeMap<String, Scalar>>,
    #[serde(borrow)]
    measurements: Cells<WireMeasurement<'a>>,
}

pub fn read(object: &Object) -> Result<Run, Fault> {
    check_version(object)?;
    let wire: WireRun = object.parse()?;
    if wire.measurements.is_empty() {
        return Err(Fault::NoSpeedTest("a speedmatrix result without measurements".into()));
    }
    if wire.date.get().is_some() && wire.date.date().is_none() {
        return Err(Fault::Whole("`date` is not a date. Write it as 2026-02-10 or 2026-02-10T14:30:00".into()));
    }
    let measurements = wire.measurements.iter().enumerate().map(|(index, cell)| cell.read(index, object));
    let sections = [
        wire.model.map(|it| it.0),
        wire.hardware.map(|it| it.0),
        wire.engine.map(|it| it.0),
        wire.method.map(|it| it.0),
    ];
    Ok(Run {
        title: wire.title.line(),
        variant: wire.variant.line(),
        date: wire.date.date(),
        tags: lines(&wire.tags),
        notes: wire.notes.get().and_then(Text::markdown),
        caveats: lines(&wire.caveats),
        sources: lines(&wire.sources),
        measurements: measurements.collect::<Result<_, _>>()?,
        setup: setup(sections.into_iter().flatten().flatten(), &wire.params.unwrap_or_default())
            .map_err(Fault::Whole)?,
    })
}

/// Comes before parsing, as a later version may give any field another shape.
fn check_version(object: &Object) -> Result<(), Fault> {
    match object.scalar("version").and_then(|version| version.trim().parse::<f64>().ok()) {
        Some(version) if version == VERSION as f64 => Ok(()),
        Some(version) if version > VERSION as f64 => Err(Fault::Whole(format!(
            "is version {version} of the result format, and this speedmatrix reads version {VERSION}. \
             Install a newer speedmatrix"
        ))),
        _ => Err(Fault::Whole(format!("`version` is missing or unknown. Write \"version\": {VERSION}"))),
    }
}
