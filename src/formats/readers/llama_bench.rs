//! llama.cpp's `llama-bench`: a row for each test of the engine alone, with every setting repeated in it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::llama_cpp;
use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Count, Number, Object, Samples, Scalar};
use crate::formats::part::{Part, by_setup};
use crate::formats::verdict::judge_finished;
use crate::formats::words::{is_among, whole};
use crate::model::{
    Counts, Figures, Group, Load, Measurement, Metric, Phase, Seconds, Statistic, Text, Tokens, drift, human, key,
};

const NAME: &str = "llama-bench";

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "llama-bench times llama.cpp itself on one sequence of random tokens, with no server, tokenising or \
              sampling, and reports the mean of its repetitions. Its figures run higher than a server's.",
        drives: "The engine alone, one sequence",
        total: "Mean of the repetitions",
        per_request: "The same as the total",
        ttft: "Not measured",
    }),
    recognises: |object| object.has_all(&["n_prompt", "n_gen", "avg_ts"]),
    marks: "build_commit avg_ts",
    read,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Row {
    n_prompt: Count,
    n_gen: Count,
    n_depth: Count,
    /// Only ik_llama.cpp names the test.
    test: Scalar,
    avg_ns: Number,
    stddev_ns: Number,
    avg_ts: Number,
    stddev_ts: Number,
    samples_ns: Repetitions,
}

/// Summed as it is parsed, so that the samples of all rows are never in memory together.
#[derive(Deserialize, Default)]
#[serde(from = "Samples<Number>")]
struct Repetitions {
    count: u64,
    nanoseconds: f64,
    drift: Option<String>,
}

impl From<Samples<Number>> for Repetitions {
    fn from(samples: Samples<Number>) -> Self {
        let times = || samples.iter().filter_map(|ns| ns.positive());
        let drift = drift::remark(&times().map(f64::recip).collect::<Vec<_>>(), "sample");
        Self { count: samples.len() as u64, nanoseconds: times().sum(), drift }
    }
}

const ENGINE_OPTIONS: [&str; 9] =
    ["n_batch", "n_ubatch", "n_threads", "n_gpu_layers", "flash_attn", "type_k", "type_v", "n_cpu_moe", "split_mode"];
/// Their values may be long lists, or the address of a remote device.
const PLACEMENT: [&str; 3] = ["tensor_split", "devices", "tensor_buft_overrides"];
const LISTS: &str = "ser cuda_params";
const OF_THE_TEST: &str = "n_prompt n_gen n_depth test avg_ns stddev_ns avg_ts stddev_ts";

/// These are no parameters unless the file sweeps them. Builds keep adding options, and one at its default changes
/// nothing about a setup.
const DEFAULTS: &str = "cpu_strict=false poll=50 main_gpu=0 no_kv_offload=false use_mmap=true embeddings=false \
    use_direct_io=false no_op_offload=0 no_op_offload=false no_host=false fit_target=0 fit_min_ctx=0 load_mode=mmap \
    tensor_split=0.00 tensor_split=0 devices=auto tensor_buft_overrides=none ser=-1,0";

fn read(objects: &[Object]) -> Result<Vec<Part>, Fault> {
    let rows = objects.iter().map(Object::parse).collect::<Result<Vec<Row>, _>>()?;
    let outputs = Swept::of(rows.iter().filter_map(Row::generated));
    // Without depths, the prompt's size is the context, and so a row of the matrix.
    let has_depth = rows.iter().any(|row| row.prompt().is_some() && row.depth() > 0);
    let prompts = Swept::of(rows.iter().filter_map(Row::prompt).filter(|_| has_depth));
    let settings = unknown_settings(objects);
    let is_swept = |key: &&str| objects.windows(2).any(|pair| pair[0].raw(key) != pair[1].raw(key));
    let swept: BTreeSet<&str> = settings.iter().copied().chain(PLACEMENT).filter(is_swept).collect();
    by_setup(rows.iter().zip(objects).map(|(row, object)| {
        let mut draft = Draft::new(NAME);
        llama_cpp::describe(&mut draft, object);
        add_options(&mut draft, object, &settings, &swept);
        draft.sizes.outputs.extend(row.generated());
        draft.sizes.prompts.extend(row.prompt());
        draft.sizes.at_depth = row.prompt().is_some() && row.depth() > 0;
        // Each output size, and each prompt size at a depth, is a run of its own. So that a file with one of each is one
        // run, the rows of the first prompt size go with those of the first output size.
        let is_first = outputs.is_first(row.generated()) && prompts.is_first(row.prompt());
        let output = row.generated().or(outputs.first.filter(|_| is_first));
        let prompt = row.prompt().or(prompts.first.filter(|_| is_first));
        draft.run.setup.set(key::OUTPUT_TOKENS, output.map(Tokens));
        draft.fact("n_gen", output.filter(|_| outputs.vary).map(|tokens| tokens.to_string()));
        draft.fact("n_prompt", prompt.filter(|_| prompts.vary).map(|tokens| tokens.to_string()));
        let measurement = row
            .measurement()
            .ok_or_else(|| object.fault("this row has neither `n_prompt` nor `n_gen` above 0. Correct or remove it"))?;
        draft.run.measurements.push(measurement);
        Ok(draft.finish(true))
    }))
}

fn add_options(draft: &mut Draft, row: &Object, settings: &BTreeSet<&str>, swept: &BTreeSet<&str>) {
    for key in ENGINE_OPTIONS {
        draft.engine_option(key, row.scalar(key));
    }
    for (key, value) in row.scalars(|key| PLACEMENT.contains(&key)) {
        if is_default(key, &value) {
            draft.param(Group::Engine, key, swept.contains(key).then_some(value));
        } else if value.contains("RPC[") {
            draft.private(key, Some(value));
        } else {
            draft.engine_option(key, Some(value));
        }
    }
    for (key, value) in row.scalars(|key| settings.contains(key)) {
        let is_shown = !key.starts_with("model_") && (swept.contains(key) || !is_default(key, &value));
        let public = draft.unknown_field(key, &value).map(|value| value.to_string());
        // In a table, `cuda` is short for ik_llama.cpp's `cuda_params`. In JSON, it is a flag.
        let key = if key == "cuda" && value.contains('=') { "cuda_params" } else { key };
        let value = public.or(Some(value).filter(|value| is_among(key, LISTS) && is_list_of_numbers(value)));
        draft.param(Group::Engine, key::long_name(key), value.filter(|_| is_shown));
    }
}

/// As `7,1` or `fusion=1,offload-batch-size=32`.
fn is_list_of_numbers(value: &str) -> bool {
    value.split(',').all(|item| item.rsplit('=').next().is_some_and(|number| number.parse::<f64>().is_ok()))
}

fn is_default(key: &str, value: &str) -> bool {
    is_among(&format!("{key}={}", whole(value)), DEFAULTS)
}

/// The other fields that may be settings. A build writes each of its settings into every row, so a
/// field that only some of its rows have is somebody's note.
fn unknown_settings<'a>(objects: &[Object<'a>]) -> BTreeSet<&'a str> {
    let mut by_build = BTreeMap::<_, BTreeSet<&str>>::new();
    for object in objects {
        let keys: BTreeSet<_> = object.keys().collect();
        let shared = by_build.entry(object.scalar("build_commit")).or_insert_with(|| keys.clone());
        shared.retain(|key| keys.contains(key));
    }
    let is_named = |key: &str| {
        ENGINE_OPTIONS.contains(&key)
            || PLACEMENT.contains(&key)
            || is_among(key, OF_THE_TEST)
            || is_among(key, llama_cpp::FIELDS)
    };
    by_build.into_values().flatten().filter(|key| !is_named(key)).collect()
}

/// The prompt sizes, or the output sizes, of a file.
struct Swept {
    first: Option<u64>,
    vary: bool,
}

impl Swept {
    fn of(sizes: impl Iterator<Item = u64> + Clone) -> Self {
        Self { first: sizes.clone().next(), vary: sizes.collect::<BTreeSet<_>>().len() > 1 }
    }

    fn is_first(&self, size: Option<u64>) -> bool {
        !self.vary || size.is_none() || size == self.first
    }
}

impl Row {
    /// In ik_llama.cpp's `tg64@pp512`, the prompt only fills the cache, and is not timed.
    fn prompt_is_depth(&self) -> bool {
        self.test.get().is_some_and(|test| test.starts_with("tg") && test.contains("@pp"))
    }

    fn prompt(&self) -> Option<u64> {
        self.n_prompt.0.filter(|tokens| *tokens > 0 && !self.prompt_is_depth())
    }

    fn generated(&self) -> Option<u64> {
        self.n_gen.0.filter(|tokens| *tokens > 0)
    }

    fn depth(&self) -> u64 {
        self.n_depth.0.unwrap_or(0) + self.n_prompt.0.filter(|_| self.prompt_is_depth()).unwrap_or(0)
    }

    fn measurement(&self) -> Option<Measurement> {
        let phase = match (self.prompt(), self.generated()) {
            (None, None) => return None,
            (Some(_), None) => Phase::Prefill,
            (None, Some(_)) => Phase::Decode,
            (Some(_), Some(_)) => Phase::EndToEnd,
        };
        let outcome = judge_finished(self.figures(phase));
        let remarks = if outcome.figures().is_some() { self.remarks(phase) } else { Vec::new() };
        let context = Tokens(self.depth() + self.prompt().unwrap_or(0));
        Some(Measurement { remarks, ..Measurement::new(phase, Some(context), Load::AtOnce(1), outcome) })
    }

    fn figures(&self, phase: Phase) -> Figures {
        let repetitions = Some(self.samples_ns.count).filter(|count| *count > 0);
        let mut figures = Figures::new(Counts {
            completed: repetitions,
            output_tokens: self.generated().zip(repetitions).map(|(each, count)| Tokens(each.saturating_mul(count))),
            measured: Seconds::new(self.samples_ns.nanoseconds / 1e9),
            ..Counts::default()
        });
        let mut set = |metric, (mean, deviation): (Option<f64>, Option<f64>), scale: f64| {
            // Where the repetitions are not listed, a deviation of 0 may be that of a single one.
            let deviation = deviation.filter(|deviation| *deviation > 0.0 || repetitions.is_some());
            figures.set(metric, mean.map(|mean| mean * scale));
            figures.set_spread(metric, deviation.map(|deviation| deviation * scale), repetitions);
        };
        let output = self.generated().unwrap_or(0) as f64;
        let timed = self.prompt().unwrap_or(0) as f64 + output;
        let speed = (self.avg_ts.0, self.stddev_ts.0);
        let nanoseconds = self.avg_ns.positive().or(self.avg_ts.positive().map(|speed| timed * 1e9 / speed));
        let time = (nanoseconds, self.time_deviation(nanoseconds));
        match phase {
            Phase::Prefill => set(Metric::TOTAL, speed, 1.0),
            Phase::Decode => {
                set(Metric::TOTAL, speed, 1.0);
                set(Metric::PER_REQUEST.at(Statistic::Mean), speed, 1.0);
                set(Metric::TBT.at(Statistic::Mean), time, 1e-6 / output);
            }
            Phase::EndToEnd => {
                // Here the tool's speed adds prompt and output tokens together.
                let deviation = self.stddev_ts.0.map(|deviation| deviation * output / timed);
                set(Metric::TOTAL, (nanoseconds.map(|time| output / (time / 1e9)), deviation), 1.0);
                set(Metric::COMBINED, speed, 1.0);
                set(Metric::LATENCY.at(Statistic::Mean), time, 1e-6);
            }
        }
        figures
    }

    /// The tool sums squared nanoseconds in 64 bits, which overflow when samples take about 2 s. The speed's deviation
    /// is sound, and is about the same share of its figure.
    fn time_deviation(&self, nanoseconds: Option<f64>) -> Option<f64> {
        const SAFE_NS: f64 = 1e9;
        let stated = self.stddev_ns.0?;
        let of_speed = |time: f64| Some(self.stddev_ts.positive()? / self.avg_ts.positive()? * time);
        let expected = nanoseconds.filter(|time| *time > SAFE_NS).and_then(of_speed);
        Some(expected.filter(|expected| !(0.5..2.0).contains(&(stated / expected))).unwrap_or(stated))
    }

    fn remarks(&self, phase: Phase) -> Vec<Text> {
        let at_depth = self.prompt().filter(|_| self.depth() > 0).map(|new| {
            format!(
                "Only {} new prompt tokens were timed; the rest of the context was already in the cache.",
                human::count(new)
            )
        });
        let computed =
            (phase == Phase::EndToEnd).then_some("The total is computed from the output tokens and the mean time.");
        at_depth.as_deref().into_iter().chain(computed).chain(self.samples_ns.drift.as_deref()).map(Text::new).collect()
    }
}
