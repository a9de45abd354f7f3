//! The file that LocalMaxxing's `lmx` saves: an llm-inference-bench result inside a description of the setup.

use serde::Deserialize;

use super::llm_inference_bench::Document;
use crate::formats::fault::Fault;
use crate::formats::format::Format;
use crate::formats::json::{Count, List, Number, Object, Scalar, or_empty};
use crate::formats::part::whole_runs;
use crate::model::engine::gpus_present;
use crate::model::{Gigabytes, Group, Run, Setup, Text, key};

pub static FORMAT: Format = Format {
    tool: None,
    recognises: |object| {
        object.scalar("kind").is_some_and(|kind| kind == "inference_matrix") || object.has_all(&["hfId", "benchmark"])
    },
    marks: "inference_matrix hfId",
    read: |objects| whole_runs(objects, read),
};

#[derive(Deserialize)]
struct Saved {
    #[serde(default, deserialize_with = "or_empty")]
    payload: Payload,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Payload {
    hf_id: Scalar,
    model_revision: Scalar,
    quantization: Scalar,
    engine_version: Scalar,
    engine_repository: Scalar,
    engine_build: Scalar,
    engine_commit: Scalar,
    backend: Scalar,
    command_snippet: Scalar,
    hardware: Option<Machine>,
    #[serde(deserialize_with = "or_empty")]
    benchmark: Document,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Machine {
    hw_class: Scalar,
    gpu_name: Scalar,
    gpu_count: Count,
    vram_gb: Number,
    gpus: List<Gpu, 256>,
    chip_family: Scalar,
    chip_variant: Scalar,
    unified_memory_gb: Number,
    cpu: Scalar,
    ram_gb: Number,
    os: Scalar,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Gpu {
    name: Scalar,
    gpu_name: Scalar,
    count: Count,
    vram_gb: Number,
}

fn read(object: &Object) -> Result<Run, Fault> {
    let payload: Payload = if object.has("hfId") { object.parse()? } else { object.parse::<Saved>()?.payload };
    let mut run = payload.benchmark.run(|what| object.fault(what))?;
    for (key, words) in [
        (key::MODEL, &payload.hf_id),
        (key::REVISION, &payload.model_revision),
        (key::QUANTIZATION, &payload.quantization),
        (key::ENGINE_VERSION, &payload.engine_version),
        (key::REPOSITORY, &payload.engine_repository),
        (key::BUILD, &payload.engine_build),
        (key::COMMIT, &payload.engine_commit),
        (key::BACKEND, &payload.backend),
    ] {
        run.setup.set(key, words.line());
    }
    run.setup.set(key::LAUNCH_COMMAND, payload.command_snippet.block());
    if let Some(machine) = payload.hardware {
        run.setup.retain(|param| param.group() != Group::Hardware);
        run.setup.overlay(&machine.hardware());
    }
    Ok(run)
}

impl Machine {
    fn hardware(&self) -> Setup {
        let listed = self.gpus.iter().flat_map(|gpu| {
            let copies = gpu.count.nonzero().unwrap_or(1).min(256) as usize;
            std::iter::repeat_n(gpu.gpu_name.get().or(gpu.name.get()), copies).flatten()
        });
        let mut names: Vec<&str> = listed.collect();
        let count = self.gpu_count.nonzero().or(Count(Some(names.len() as u64)).nonzero());
        if names.is_empty() {
            names.extend(self.gpu_name.get());
        }
        let vram = self.vram_gb.or(self.gpus.first().map(|gpu| gpu.vram_gb).unwrap_or_default());
        let found = gpus_present(&names, vram.positive().map(|gb| gb * 1024.0));
        let variant = self.chip_variant.get().filter(|variant| *variant != "base").unwrap_or_default();
        let chip = self.chip_family.get().and_then(|family| Text::line(&format!("{family} {variant}")));
        let kind = match self.hw_class.get() {
            Some("DISCRETE_GPU") => Some(Text::new("Discrete GPU")),
            Some("UNIFIED") => Some(Text::new("Unified memory")),
            Some("CPU_ONLY") => Some(Text::new("CPU")),
            _ => self.hw_class.line(),
        };
        let gpu = found.get(key::GPU).or(chip);
        Setup::default()
            .with(key::VRAM, found.get(key::VRAM))
            .with(key::HARDWARE_TYPE, kind)
            .with(key::GPU, gpu)
            // The client counts the machine's GPUs, whether the server used them or not.
            .with(key::GPU_COUNT, count.filter(|count| *count == 1))
            .with(key::GPUS_PRESENT, count)
            .with(key::CPU, self.cpu.line())
            .with(key::RAM, self.ram_gb.or(self.unified_memory_gb).to(Gigabytes::new))
            .with(key::OS, self.os.line())
    }
}
