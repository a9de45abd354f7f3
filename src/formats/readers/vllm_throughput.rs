//! `vllm bench throughput`: all requests at once, without a server. Its JSON has no speed of the output alone.

use serde::Deserialize;

use crate::formats::draft::Draft;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Count, Number, Object, Scalar};
use crate::formats::part::{Part, by_setup};
use crate::formats::verdict::judge;
use crate::model::{Counts, Figures, Group, Load, Measurement, Metric, Phase, Seconds, Text, key};

const NAME: &str = "vllm bench throughput";
/// What a log may tell of the engine.
pub const OPTIONS: [&str; 7] = [
    "tensor_parallel_size",
    "pipeline_parallel_size",
    "data_parallel_size",
    "dtype",
    "kv_cache_dtype",
    "enforce_eager",
    "max_num_seqs",
];

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "vllm bench throughput hands all its requests to the engine at once, without a server, and divides their \
              tokens by the time of the whole test. The engine decides how many run together.",
        drives: "The engine alone, all requests at once",
        total: "All output over the whole test, prefill included; only in its log",
        per_request: "Not measured",
        ttft: "Not measured",
    }),
    recognises: |object| object.has_all(&["elapsed_time", "num_requests", "total_num_tokens", "tokens_per_second"]),
    marks: "total_num_tokens",
    read: |objects| by_setup(objects.iter().map(|object| Ok(object.parse::<Row>()?.part(object)))),
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Row {
    elapsed_time: Number,
    num_requests: Count,
    requests_per_second: Number,
    /// Of prompts and output together.
    tokens_per_second: Number,
    /// The tool writes none of the rest, but its log may have them.
    output_tokens_per_second: Number,
    total_output_tokens: Count,
    input_len: Count,
    output_len: Count,
    model: Scalar,
    dataset_name: Scalar,
    quantization: Scalar,
    vllm_version: Scalar,
}

const RESULTS: [&str; 8] = [
    "elapsed_time",
    "num_requests",
    "total_num_tokens",
    "requests_per_second",
    "tokens_per_second",
    "output_tokens_per_second",
    "total_output_tokens",
    "input_len",
];
const NAMED: [&str; 5] = ["output_len", "model", "dataset_name", "quantization", "vllm_version"];

impl Row {
    fn part(&self, object: &Object) -> Part {
        let mut draft = Draft::new(NAME);
        draft.model(self.model.get());
        draft.known(key::QUANTIZATION, "Quantization", self.quantization.get());
        draft.known(key::ENGINE_VERSION, "Version", self.vllm_version.get());
        draft.run.setup.set(key::ENGINE, self.vllm_version.get().map(|_| Text::new("vllm")));
        draft.method_option("Data set", self.dataset_name.get());
        draft.output_length(self.output_len.0);
        for (key, value) in object.scalars(|key| !RESULTS.contains(&key) && !NAMED.contains(&key)) {
            if OPTIONS.contains(&key) {
                draft.engine_option(key, Some(value));
            } else {
                draft.unknown_option(Group::Engine, key, &value);
            }
        }
        let counts = Counts {
            completed: self.num_requests.0,
            output_tokens: self.total_output_tokens.tokens(),
            measured: self.elapsed_time.to(Seconds::new),
            ..Counts::default()
        };
        let figures = Figures::new(counts)
            .with(Metric::TOTAL, self.output_tokens_per_second.0)
            .with(Metric::COMBINED, self.tokens_per_second.0)
            .with(Metric::REQUESTS, self.requests_per_second.0);
        let remark = "The file gives only a combined speed, which counts the prompts too. It is no output speed.";
        let remarks = Vec::from_iter(figures.get(Metric::TOTAL).is_none().then(|| Text::new(remark)));
        let cell = Measurement::new(Phase::EndToEnd, self.input_len.tokens(), Load::Unstated, judge(figures));
        draft.run.measurements.push(Measurement { remarks, ..cell });
        draft.finish(true)
    }
}
