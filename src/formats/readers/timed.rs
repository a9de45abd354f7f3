//! Programs that print how long one request took. They have no JSON, so these rows come only from printed text.

use serde::Deserialize;

use super::llama_cpp;
use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Count, Number, Object, Scalar};
use crate::formats::part::{Part, by_setup};
use crate::formats::verdict::judge;
use crate::model::{Counts, Figures, Load, Measurement, Metric, Phase, Seconds, Statistic, Text, Tokens, human, key};

pub const OLLAMA: &str = "ollama run";
pub const LLAMA_CLI: &str = "llama-cli";
pub const LLAMA_SERVER: &str = "llama-server";
pub const MLX_BENCHMARK: &str = "mlx_lm.benchmark";
pub const MLX_GENERATE: &str = "mlx_lm.generate";

/// With fewer, the time of a prompt is mostly that of starting on it.
const FEWEST_PROMPT_TOKENS: u64 = 128;
/// With fewer, it shows that the first token is counted but not timed.
const FEWEST_OUTPUT_TOKENS: u64 = 20;

const ONE_REQUEST: Tool = Tool {
    name: "",
    how: "",
    drives: "The engine alone, one request",
    total: "The engine's count of tokens over its own time",
    per_request: "The same as the total",
    ttft: "Not measured",
};

macro_rules! format_of {
    ($name:ident, $tool:expr) => {
        Format {
            tool: Some(Tool { name: $name, ..$tool }),
            recognises: |object| object.scalar("printed_by").is_some_and(|tool| tool == $name),
            marks: "",
            read: |objects| by_setup(objects.iter().map(|object| part($name, object))),
        }
    };
}

#[rustfmt::skip]
pub static FORMATS: [Format; 5] = [
    format_of!(OLLAMA, Tool {
        how: "ollama run --verbose gives the server's own timing of one request, with whatever prompt was typed. \
              A prompt of under 128 tokens, or one that may have been cached, gives no prefill speed.",
        drives: "A server, with one request",
        ..ONE_REQUEST
    }),
    format_of!(LLAMA_CLI, Tool {
        how: "llama-cli and llama-completion time one reply to whatever prompt was given, without the time for \
              sampling. A prompt of under 128 tokens, or of unknown length, gives no prefill speed.",
        ..ONE_REQUEST
    }),
    format_of!(LLAMA_SERVER, Tool {
        how: "llama-server logs its own timing of each request that it served. These are no planned test: unless the \
              log shows that they ran one at a time, their load is unknown.",
        drives: "A server, with whatever its clients sent",
        total: "Only where requests ran one at a time",
        per_request: "The server's count of tokens over its own time",
        ..ONE_REQUEST
    }),
    format_of!(MLX_BENCHMARK, Tool {
        how: "mlx_lm.benchmark times the engine itself on random tokens, after a warm-up. Its trials are repeats.",
        drives: "The engine alone, a fixed number of sequences",
        per_request: "Total / sequences",
        ttft: "Computed from the prefill speed of one sequence",
        ..ONE_REQUEST
    }),
    format_of!(MLX_GENERATE, Tool {
        how: "mlx_lm.generate times one reply to whatever prompt was given, without a warm-up. A prompt of under 128 \
              tokens, or of unknown length, gives no prefill speed.",
        ttft: "Computed from the prefill speed",
        ..ONE_REQUEST
    }),
];

#[derive(Deserialize, Default)]
#[serde(default)]
struct Row {
    model: Scalar,
    /// How many ran together, if that is known.
    requests: Count,
    /// The whole prompt, of which `prompt_tokens` were computed now.
    context: Count,
    prompt_tokens: Count,
    prompt_speed: Number,
    prompt_seconds: Number,
    output_tokens: Count,
    output_speed: Number,
    output_seconds: Number,
    acceptance_percent: Number,
    acceptance_length: Number,
    peak_memory_gb: Number,
    is_mean_of_trials: Count,
}

fn part(tool: &str, object: &Object) -> Result<Part, Fault> {
    let row: Row = object.parse()?;
    let mut draft = Draft::new(tool);
    if [LLAMA_CLI, LLAMA_SERVER].contains(&tool) {
        llama_cpp::describe(&mut draft, object);
        llama_cpp::OPTIONS.iter().for_each(|key| draft.engine_option(key, object.scalar(key)));
    } else {
        draft.model(row.model.get());
        draft.run.setup.set(key::ENGINE, Text::line(if tool == OLLAMA { "ollama" } else { "mlx-lm" }));
    }
    if tool == MLX_BENCHMARK {
        draft.max_output(row.output_tokens.tokens());
    }
    draft.run.measurements.extend(row.prefill(tool).into_iter().chain(row.decode(tool)));
    // A block names no machine, so blocks of two files may be of two.
    Ok(draft.finish(false))
}

impl Row {
    fn cell(&self, phase: Phase, figures: Figures, remarks: [Option<String>; 3]) -> Measurement {
        let load = self.requests.nonzero().map_or(Load::Unstated, Load::AtOnce);
        let averaged = self.is_mean_of_trials.nonzero().map(|_| "The speed is the mean of the tool's trials.".into());
        let remarks = remarks.into_iter().flatten().chain(averaged).map(|remark| Text::new(&remark)).collect();
        Measurement { remarks, ..Measurement::new(phase, self.context.tokens(), load, judge(figures)) }
    }

    fn counts(&self, seconds: Number) -> Counts {
        let completed = self.requests.0.or(Some(1)).filter(|_| self.is_mean_of_trials.0.is_none());
        Counts { completed, measured: seconds.to(Seconds::new), ..Counts::default() }
    }

    fn prefill(&self, tool: &str) -> Option<Measurement> {
        // A benchmark's prompt has the length that was asked for.
        let is_long = self.prompt_tokens.0 >= Some(FEWEST_PROMPT_TOKENS) || tool == MLX_BENCHMARK;
        let speed = self.prompt_speed.positive().filter(|_| is_long)?;
        let is_to_first_token = [MLX_BENCHMARK, MLX_GENERATE].contains(&tool) && self.requests.0 == Some(1);
        let ttft = self.prompt_tokens.0.filter(|_| is_to_first_token).map(|tokens| 1000.0 * tokens as f64 / speed);
        let figures =
            Figures::new(self.counts(self.prompt_seconds)).with(Metric::TOTAL, Some(speed)).with(Metric::TTFT, ttft);
        let is_partial = self.prompt_tokens.0 < self.context.0;
        let remarks = [
            ttft.map(|_| "TTFT is computed from the prefill speed.".into()),
            is_partial.then(|| "Only the end of the prompt was timed; the rest was in the cache.".into()),
            self.is_one_of_many(tool).then(|| "This is the speed of one prompt. Others may have run beside it.".into()),
        ];
        Some(self.cell(Phase::Prefill, figures, remarks))
    }

    fn decode(&self, tool: &str) -> Option<Measurement> {
        let speed = self.output_speed.positive()?;
        let (total, each) = match self.requests.nonzero() {
            Some(requests) => (Some(speed), Some(speed / f64::from(requests))),
            None if self.is_one_of_many(tool) => (None, Some(speed)),
            None => (Some(speed), None),
        };
        let counts = self.counts(self.output_seconds);
        let output_tokens =
            self.output_tokens.0.zip(counts.completed).map(|(each, count)| Tokens(each.saturating_mul(count)));
        let figures = Figures::new(Counts { output_tokens, ..counts })
            .with(Metric::TOTAL, total)
            .with(Metric::PER_REQUEST, each)
            .with(Metric::TBT.at(Statistic::Mean), each.map(|speed| 1000.0 / speed))
            .with(Metric::ACCEPTANCE, self.acceptance_percent.0)
            .with(Metric::ACCEPTANCE_LENGTH, self.acceptance_length.0);
        let is_short = tool != LLAMA_CLI && self.output_tokens.0.is_some_and(|tokens| tokens < FEWEST_OUTPUT_TOKENS);
        let remarks = [
            (self.requests.0 > Some(1)).then(|| "Per-request speed is the total divided by the requests.".into()),
            is_short.then(|| "The reply was so short that its speed may be too high.".into()),
            self.peak_memory_gb.positive().map(|size| format!("Memory peaked at {} GB.", human::tenths(size))),
        ];
        Some(self.cell(Phase::Decode, figures, remarks))
    }

    fn is_one_of_many(&self, tool: &str) -> bool {
        tool == LLAMA_SERVER && self.requests.0.is_none()
    }
}
