//! A lil-bench bundle: an llm-inference-bench result, with the server's command, its hardware and the test's plan.

use std::borrow::Cow;

use serde::Deserialize;

use super::llm_inference_bench::Document;
use crate::formats::fault::Fault;
use crate::formats::format::Format;
use crate::formats::json::{Count, Flag, List, Number, Object, Scalar, or_empty};
use crate::formats::part::whole_runs;
use crate::model::engine::{from_mib, gpus_present};
use crate::model::{Load, Measurement, Outcome, Phase, Run, Setup, Status, Text, key};

pub static FORMAT: Format = Format {
    tool: None,
    recognises: |object| object.scalar("schema").is_some_and(|schema| schema.starts_with("lil-bench-result/")),
    marks: "lil-bench-result/1",
    read: |objects| whole_runs(objects, read),
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Bundle {
    status: Scalar,
    started: Scalar,
    #[serde(deserialize_with = "or_empty")]
    server: Server,
    #[serde(deserialize_with = "or_empty")]
    hardware: Inventory,
    plan: List<Step>,
    #[serde(deserialize_with = "or_empty")]
    results: Results,
    #[serde(deserialize_with = "or_empty")]
    client: Client,
    #[serde(deserialize_with = "or_empty")]
    summary: Clocks,
    #[serde(deserialize_with = "or_empty")]
    analysis: Analysis,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Client {
    /// Set only if the server really had other requests.
    allow_busy: Flag,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Clocks {
    throttle_verdict: Scalar,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Analysis {
    overclock: List<Tuning>,
}

/// A sign that a GPU did not run at its stock settings.
#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Tuning {
    gpu: Scalar,
    detail: Scalar,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Results {
    #[serde(deserialize_with = "or_empty")]
    bench: Document,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Server {
    argv: List<Scalar>,
    model: Scalar,
    #[serde(deserialize_with = "or_empty")]
    api: Api,
    #[serde(deserialize_with = "or_empty")]
    options: Parallelism,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Api {
    version: Scalar,
    model_id: Scalar,
    max_model_len: Count,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "kebab-case", expecting = "an object")]
struct Parallelism {
    tensor_parallel_size: Scalar,
    pipeline_parallel_size: Scalar,
    data_parallel_size: Scalar,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Inventory {
    gpus: List<Gpu>,
    cpu: Option<Cpu>,
    memory: Option<Memory>,
    tuning: List<Tuning>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Gpu {
    name: Scalar,
    memory_total_mib: Number,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Cpu {
    lscpu: Option<Lscpu>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Lscpu {
    #[serde(rename = "Model name")]
    model_name: Scalar,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Memory {
    mem_total_mib: Number,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Step {
    kind: Scalar,
    status: Scalar,
    reason: Scalar,
    concurrency: Count,
    context: Count,
    requested_context: Count,
}

fn read(object: &Object) -> Result<Run, Fault> {
    let bundle: Bundle = object.parse()?;
    let mut run = bundle.results.bench.run(|what| object.fault(what)).map_err(|fault| match fault {
        Fault::NoSpeedTest(_) => {
            let status = Text::message(bundle.status.get().unwrap_or("unknown"));
            Fault::NoSpeedTest(format!("a lil-bench run without measurements (status: {status})"))
        }
        fault => fault,
    })?;
    let server = &bundle.server;
    run.date = bundle.started.date().or(run.date);
    let setup = &mut run.setup;
    setup.set(key::MODEL, server.model.line());
    setup.set(key::SERVED_MODEL, setup.get(key::SERVED_MODEL).or(server.api.model_id.line()));
    setup.set(key::ENGINE_VERSION, server.api.version.line());
    setup.set(key::CONTEXT_LIMIT, server.api.max_model_len.tokens());
    let words: Vec<_> = server.argv.iter().map(|word| shell_word(word.get().unwrap_or_default())).collect();
    setup.set(key::LAUNCH_COMMAND, Text::block(&words.join(" ")).map(|command| command.without_addresses()));
    bundle.add_hardware(setup);
    run.caveats.extend(bundle.warnings());
    bundle.plan.iter().filter(|step| step.status.is("skipped")).for_each(|step| step.explain(&mut run));
    run.measurements.sort_by_key(Measurement::position);
    Ok(run)
}

fn shell_word(word: &str) -> Cow<'_, str> {
    let is_safe = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=./:,@%+".contains(c));
    if is_safe { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
}

impl Bundle {
    /// What the tool itself warns of after a run.
    fn warnings(&self) -> impl Iterator<Item = Text> {
        let busy = self.client.allow_busy.is_set().then_some("The server had other requests when the test began.");
        let throttled = match self.summary.throttle_verdict.get() {
            Some("thermal") => Some("A GPU was throttled by heat during the test."),
            Some("hw_slowdown") => Some("A GPU's hardware slowed its clocks during the test."),
            Some("power_capped") => Some("A GPU was held back by its power limit during the test."),
            _ => None,
        };
        let tuned = self.hardware.tuning.iter().chain(self.analysis.overclock.iter()).filter_map(|tuning| {
            Some(Text::message(&format!("GPU {}: {}.", tuning.gpu.get()?, tuning.detail.get()?.trim_end_matches('.'))))
        });
        busy.into_iter().chain(throttled).map(Text::new).chain(tuned)
    }

    /// The bundle's inventory is better than what the inner result tells.
    fn add_hardware(&self, setup: &mut Setup) {
        let Inventory { gpus, cpu, memory, .. } = &self.hardware;
        let names: Vec<&str> = gpus.iter().filter_map(|gpu| gpu.name.get()).collect();
        if !names.is_empty() {
            setup.remove(key::VRAM);
            setup.overlay(&gpus_present(&names, gpus.first().and_then(|gpu| gpu.memory_total_mib.positive())));
        }
        let options = &self.server.options;
        let size = |option: &Scalar| option.get()?.parse::<u32>().ok();
        let used = size(&options.tensor_parallel_size).and_then(|tensor| {
            let others = [&options.pipeline_parallel_size, &options.data_parallel_size];
            others.into_iter().filter_map(size).try_fold(tensor, u32::checked_mul).filter(|count| *count > 0)
        });
        setup.set(key::GPU_COUNT, used);
        setup.set(key::CPU, cpu.as_ref().and_then(|cpu| cpu.lscpu.as_ref()?.model_name.line()));
        setup.set(key::RAM, memory.as_ref().and_then(|memory| memory.mem_total_mib.to(from_mib)));
    }
}

impl Step {
    /// Gives a skipped cell the reason from the plan, which the inner result does not know.
    fn explain(&self, run: &mut Run) {
        let phase = if self.kind.is("prefill") { Phase::Prefill } else { Phase::Decode };
        let context = self.context.tokens().or(self.requested_context.tokens());
        let reason = Text::message(self.reason.get().unwrap_or("skipped by the test's plan"));
        let lacks_room = reason.contains("KV") || reason.contains("max_model_len");
        let outcome = if lacks_room { Outcome::OverCapacity(reason) } else { Outcome::NotRun(reason) };
        let skipped = Measurement::new(phase, context, Load::AtOnce(self.concurrency.nonzero().unwrap_or(1)), outcome);
        match run.measurements.iter_mut().find(|cell| cell.position() == skipped.position()) {
            Some(cell) if matches!(cell.outcome.status(), Status::NotRun | Status::OverCapacity) => *cell = skipped,
            Some(_) => {}
            None => run.measurements.push(skipped),
        }
    }
}
