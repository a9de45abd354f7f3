//! Version 1 on the wire, and the run that it stands for.

use serde::Deserialize;

use super::VERSION;
use super::measurement::WireMeasurement;
use crate::formats::fault::Fault;
use crate::formats::json::{Cells, Count, List, Number, Object, Words};
use crate::model::{CacheState, Detail, Engine, Gigabytes, Hardware, Method, Model, Price, Run, Seconds, Text};

#[derive(Deserialize, Default)]
#[serde(default)]
struct WireRun<'a> {
    title: Words,
    variant: Words,
    date: Words,
    tags: List<Words>,
    notes: Words,
    caveats: List<Words>,
    sources: Cells<Words>,
    model: Option<WireModel>,
    hardware: Option<WireHardware>,
    engine: Option<WireEngine>,
    method: Option<WireMethod>,
    #[serde(borrow)]
    measurements: Cells<WireMeasurement<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct WireModel {
    id: Words,
    served_name: Words,
    revision: Words,
    quantization: Words,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct WireHardware {
    r#type: Words,
    gpu: Words,
    gpu_count: Count,
    gpus_present: Count,
    vram_gb: Number,
    cpu: Words,
    ram_gb: Number,
    os: Words,
    price_per_hour: Number,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct WireEngine {
    name: Words,
    version: Words,
    backend: Words,
    repository: Words,
    build: Words,
    commit: Words,
    launch_command: Words,
    context_limit_tokens: Count,
    kv_budget_tokens: Count,
    kv_budget_source: Words,
    options: List<WireDetail>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct WireMethod {
    tool: Words,
    tool_version: Words,
    decode_test: Words,
    prefill_mode: Words,
    duration_s: Number,
    max_output_tokens: Count,
    temperature: Number,
    ttft_cache: Option<WireCache>,
    options: List<WireDetail>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WireCache {
    Warm,
    Cold,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with a name and a value")]
struct WireDetail {
    name: Words,
    value: Words,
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
    Ok(Run {
        title: wire.title.line(),
        variant: wire.variant.line(),
        date: wire.date.date(),
        tags: lines(&wire.tags),
        notes: wire.notes.block(),
        caveats: lines(&wire.caveats),
        sources: lines(&wire.sources),
        measurements: measurements.collect::<Result<_, _>>()?,
        model: wire.model.map(model).unwrap_or_default(),
        hardware: wire.hardware.map(hardware).unwrap_or_default(),
        engine: wire.engine.map(engine).unwrap_or_default(),
        method: wire.method.map(method).unwrap_or_default(),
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
        _ => {
            object.check_syntax()?;
            Err(Fault::Whole(format!("`version` is missing or unknown. Write \"version\": {VERSION}")))
        }
    }
}

pub(super) fn lines(list: &[Words]) -> Vec<Text> {
    list.iter().filter_map(Words::line).collect()
}

fn details(list: &[WireDetail]) -> Vec<Detail> {
    list.iter().filter_map(|detail| Detail::new(detail.name.get()?, detail.value.get()?)).collect()
}

fn model(wire: WireModel) -> Model {
    Model {
        id: wire.id.line(),
        served_name: wire.served_name.line(),
        revision: wire.revision.line(),
        quantization: wire.quantization.line(),
    }
}

fn hardware(wire: WireHardware) -> Hardware {
    Hardware {
        kind: wire.r#type.line(),
        gpu: wire.gpu.line(),
        gpu_count: wire.gpu_count.nonzero(),
        gpus_present: wire.gpus_present.nonzero(),
        vram: wire.vram_gb.to(Gigabytes::new),
        cpu: wire.cpu.line(),
        ram: wire.ram_gb.to(Gigabytes::new),
        os: wire.os.line(),
        price_per_hour: wire.price_per_hour.to(Price::new),
    }
}

fn engine(wire: WireEngine) -> Engine {
    Engine {
        name: wire.name.line(),
        version: wire.version.line(),
        backend: wire.backend.line(),
        repository: wire.repository.line(),
        build: wire.build.line(),
        commit: wire.commit.line(),
        launch_command: wire.launch_command.block(),
        context_limit: wire.context_limit_tokens.tokens(),
        kv_budget: wire.kv_budget_tokens.tokens(),
        kv_budget_source: wire.kv_budget_source.line(),
        options: details(&wire.options),
    }
}

fn method(wire: WireMethod) -> Method {
    Method {
        tool: wire.tool.line(),
        tool_version: wire.tool_version.line(),
        decode_test: wire.decode_test.line(),
        prefill_mode: wire.prefill_mode.line(),
        duration: wire.duration_s.to(Seconds::new),
        max_output: wire.max_output_tokens.tokens(),
        temperature: wire.temperature.0.filter(|value| value.is_finite()),
        ttft_cache: wire.ttft_cache.map(|cache| match cache {
            WireCache::Warm => CacheState::Warm,
            WireCache::Cold => CacheState::Cold,
        }),
        options: details(&wire.options),
    }
}
