//! `vllm bench serve`, `benchmark_serving.py` and `vllm bench sweep`: a flat object for each cell.

use serde::Deserialize;

use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Count, Number, Object, Scalar};
use crate::formats::part::{Part, by_setup};
use crate::formats::serving::{Batch, COMPUTED_ACTIVE, Pace, mean};
use crate::formats::words::is_among;
use crate::model::{
    Counts, Figures, Group, Load, Metric, Outcome, Positive, Seconds, Statistic, Text, Tokens, human, key,
};

const NAME: &str = "vllm bench serve";

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "vllm bench serve sends a fixed number of requests and divides their output by the time of the whole \
              test, which includes prefill, ramp-up and the wait for the last request.",
        drives: "A server, with a cap on requests at once or an arrival rate",
        total: "All output over the whole test, prefill included",
        per_request: "From the median time per output token",
        ttft: "Median, including the server's queue",
    }),
    recognises: |object| {
        object.has_all(&["duration", "completed", "output_throughput"])
            && (object.has("model_id") || object.has_all(&["tokenizer_id", "num_prompts"]))
    },
    marks: "model_id tokenizer_id backend endpoint_type output_throughput",
    read,
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Row {
    date: Scalar,
    model_id: Scalar,
    label: Scalar,
    backend: Scalar,
    endpoint_type: Scalar,
    num_prompts: Count,
    request_rate: Number,
    burstiness: Number,
    max_concurrency: Count,
    ramp_up_strategy: Scalar,
    duration: Number,
    completed: Count,
    failed: Count,
    total_input_tokens: Number,
    total_output_tokens: Number,
    output_throughput: Number,
    total_token_throughput: Number,
    request_throughput: Number,
    request_goodput: Number,
    /// As `benchmark_serving.py` misspells it.
    #[serde(rename = "request_goodput:")]
    old_request_goodput: Number,
    spec_decode_acceptance_rate: Number,
    spec_decode_acceptance_length: Number,
    max_concurrent_requests: Number,
    mean_client_queue_time_ms: Number,
    run_number: Scalar,
}

/// Fields that are read above, or are results.
const NOT_SETUP: &str = "date duration model_id tokenizer_id label backend endpoint_type burstiness completed failed \
    good_completed rtfx max_output_tokens_per_s max_concurrent_requests run_number num_prompts request_rate \
    max_concurrency benchmark_name total_input_tokens total_output_tokens total_input_text_tokens \
    total_input_vision_tokens spec_decode_acceptance_rate spec_decode_acceptance_length \
    spec_decode_draft_tokens spec_decode_accepted_tokens spec_decode_verified_tokens probe_completed probe_failed \
    probe_median_e2el_ms probe_p99_e2el_ms probe_max_e2el_ms diffusion_committed_throughput diffusion_steps_per_canvas \
    diffusion_committed_per_step diffusion_committed_tokens diffusion_denoising_steps diffusion_canvas_positions";

/// Names under which a number places a cell in its matrix.
const OF_THE_CELL: &str = "run concurrency conc qps rps rate input_len input_length isl context";

/// Lists that are results.
const SERIES: &str = "input_lens output_lens ttfts itls start_times generated_texts errors latencies queue_times \
    server_queue_times server_ttfts rps_change_events spec_decode_per_position_acceptance_rates";

/// Swept server options and `--metadata` keys that a page shows.
const ENGINE_OPTIONS: &str = "tensor_parallel_size pipeline_parallel_size data_parallel_size tp pp dp ep max_num_seqs \
    max_num_batched_tokens max_model_len gpu_memory_utilization kv_cache_dtype dtype block_size enforce_eager \
    enable_prefix_caching enable_chunked_prefill enable_expert_parallel attention_backend";

fn read(objects: &[Object]) -> Result<Vec<Part>, Fault> {
    let mut rows = objects.iter().map(|object| Ok((object.parse()?, object))).collect::<Result<Vec<(Row, _)>, _>>()?;
    rows.retain(|(row, _)| !row.is_warm_up());
    if rows.is_empty() {
        return Err(Fault::NoSpeedTest("the warm-up of a vLLM sweep".into()));
    }
    // A cell in which everything failed has no lengths. It belongs with the row before it.
    let mut output = rows.iter().find_map(|(row, _)| row.mean_output());
    by_setup(rows.iter().map(|(row, object)| {
        output = row.mean_output().or(output);
        row.part(object, output)
    }))
}

impl Row {
    fn is_warm_up(&self) -> bool {
        self.run_number.get().is_some_and(|number| number.starts_with('-'))
    }

    fn mean_output(&self) -> Option<f64> {
        mean(self.total_output_tokens, self.completed.0)
    }

    fn part(&self, object: &Object, mean_output: Option<f64>) -> Result<Part, Fault> {
        let mut draft = Draft::new(NAME);
        draft.model(self.model_id.get());
        draft.method_option("Label", self.label.get());
        let asked = added_fields(object, &mut draft);
        match asked.output {
            Some(_) => draft.output_length(asked.output),
            None => draft.mean_output_length(mean_output),
        }
        draft.method_option("Client protocol", self.backend.get().or(self.endpoint_type.get()));
        draft.method_option("Burstiness", self.burstiness.positive().filter(|value| *value != 1.0).map(human::plain));
        draft.run.date = self.date.date();
        draft.run.setup.set(key::DECODE_TEST, Some(Text::new("Fixed request count")));

        let failed = self.failed.0.or_else(|| self.num_prompts.0?.checked_sub(self.completed.0?));
        let requests = failed.zip(self.completed.0).map(|(failed, completed)| failed + completed);
        let pace = Pace { rate: self.request_rate, cap: self.max_concurrency.nonzero(), requests };
        let load = if self.ramp_up_strategy.get().is_some() { Load::Unstated } else { pace.load(&mut draft) };
        let mean_input = mean(self.total_input_tokens, self.completed.0).or(asked.input.map(|tokens| tokens as f64));
        let mut batch = Batch::new(load, mean_input, self.figures(failed));
        batch.read_latencies(object, "e2el", &mut draft)?;
        batch.figures.counts.avg_active = self.mean_in_flight(&batch.figures);
        if batch.figures.counts.avg_active.is_some() {
            batch.remark(COMPUTED_ACTIVE);
        }
        // A replayed trace sends each request at its own time, but its file is like that of a test with no rate.
        let is_far_below = |peak: &f64| load.at_once().is_some_and(|load| *peak < 0.5 * f64::from(load));
        if let Some(peak) = self.max_concurrent_requests.positive().filter(is_far_below).filter(|_| failed == Some(0)) {
            batch.load = Load::Unstated;
            batch.remark(&format!("At most {peak} ran at once, so the requests followed a schedule, such as a trace."));
        }
        batch.remarks.extend(pace.remark(batch.load));
        let mut cell = batch.finish();
        if let (Outcome::Valid(figures), Load::Rate(_)) = (&cell.outcome, cell.load)
            && let Some(reason) = self.wait_in_client(figures)
        {
            cell.outcome = Outcome::Queued(figures.clone(), reason);
        }
        draft.run.measurements.push(cell);
        Ok(draft.finish(true))
    }

    /// A request that arrives while the cap is full waits before its clock starts.
    fn wait_in_client(&self, figures: &Figures) -> Option<Text> {
        const SHORTEST_MS: f64 = 20.0;
        let noticed = figures.value(Metric::TTFT).map_or(SHORTEST_MS, |ttft| SHORTEST_MS.max(ttft / 4.0));
        let wait = human::seconds(self.mean_client_queue_time_ms.0.filter(|wait| *wait > noticed)? / 1000.0);
        Some(Text::new(&format!("requests waited {wait} in the client on average, which their latencies leave out")))
    }

    fn mean_in_flight(&self, figures: &Figures) -> Option<Positive> {
        let seconds = figures.value(Metric::LATENCY.at(Statistic::Mean))? / 1000.0;
        Positive::new(seconds * self.completed.0? as f64 / self.duration.positive()?)
    }

    fn figures(&self, failed: Option<u64>) -> Figures {
        let counts = Counts {
            completed: self.completed.0,
            failed,
            output_tokens: self.total_output_tokens.rounded().map(Tokens),
            measured: self.duration.to(Seconds::new),
            ..Counts::default()
        };
        Figures::new(counts)
            .with(Metric::TOTAL, self.output_throughput.0)
            .with(Metric::COMBINED, self.total_token_throughput.0)
            .with(Metric::REQUESTS, self.request_throughput.0)
            .with(Metric::GOODPUT, self.request_goodput.or(self.old_request_goodput).0)
            .with(Metric::ACCEPTANCE, self.spec_decode_acceptance_rate.0)
            .with(Metric::ACCEPTANCE_LENGTH, self.spec_decode_acceptance_length.0)
    }
}

#[derive(Default)]
struct AskedLengths {
    input: Option<u64>,
    output: Option<u64>,
}

/// `--metadata` and a sweep both add fields at the top level, under names of the user's choice.
fn added_fields(object: &Object, draft: &mut Draft) -> AskedLengths {
    let mut asked = AskedLengths::default();

    for (field, text) in object.scalars(|_| true) {
        let name =
            field.trim_start_matches("metadata.").trim_start_matches(['-', '_']).replace('-', "_").to_lowercase();
        let count = || Number(text.parse().ok()).rounded();
        let value = Some(text.as_str());
        match name.as_str() {
            "random_input_len" => asked.input = count(),
            "random_output_len" => asked.output = count(),
            "framework" | "engine" => draft.known(key::ENGINE, "Engine", value),
            "vllm_version" | "vllm_ver" | "engine_version" => draft.known(key::ENGINE_VERSION, "Version", value),
            "gpu" | "gpu_name" | "gpu_type" | "hardware" if count().is_none_or(|number| number > 64) => {
                draft.known(key::GPU, "GPU", value);
            }
            "gpu_count" | "num_gpus" => {
                draft.fact("GPUs", count().map(human::count));
                draft.run.setup.set(key::GPU_COUNT, Count(count()).nonzero());
            }
            "quantization" => draft.known(key::QUANTIZATION, "Quantization", value),
            "dataset_name" => draft.method_option("Data set", value),
            "ramp_up_strategy" | "ramp_up_start_rps" | "ramp_up_end_rps" => draft.method_option(&name, value),
            "best_of" | "use_beam_search" if matches!(value, Some("1" | "1.0" | "false")) => {}
            "spec_decode_num_drafts" => draft.engine_option("Speculative decoding", Some("Yes")),
            "dataset" | "output_len" | "osl" | "random_range_ratio" | "random_prefix_len" | "ignore_eos" => {
                draft.unknown_option(Group::Method, &name, &text);
            }
            name if is_among(name, NOT_SETUP) || (is_among(name, OF_THE_CELL) && is_amount(&text)) => {}
            name if is_among(name, ENGINE_OPTIONS) => draft.engine_option(name, value),
            name => draft.unknown_option(Group::Engine, name, &text),
        }
    }
    if object.has("run_number") {
        object.nested(|key| !is_among(key, SERIES)).for_each(|(name, json)| draft.private_json(name, json));
    }
    asked
}

/// `8`, `inf` or `32k`.
fn is_amount(text: &str) -> bool {
    text.trim_end_matches(['k', 'K']).parse::<f64>().is_ok()
}
