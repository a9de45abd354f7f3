//! `ollama run --verbose`. It has no JSON, so these rows come only from its printed blocks.

use serde::Deserialize;

use crate::formats::draft::Draft;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Count, Number, Words};
use crate::formats::part::{Part, by_setup};
use crate::formats::verdict::judge_finished;
use crate::model::{Counts, Figures, Load, Measurement, Metric, Phase, Seconds, Statistic, Text, Tokens, key};

const NAME: &str = "ollama run";
/// With fewer, the time of a prompt is mostly that of starting on it.
const FEWEST_PROMPT_TOKENS: u64 = 128;

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "ollama run --verbose gives the server's own timing of one request, with whatever prompt was typed. \
              A prompt of under 128 tokens, or one that may have been cached, gives no prefill speed.",
        drives: "A server, with one request",
        total: "The server's count of tokens over its own time",
        per_request: "The same as the total",
        ttft: "Not measured",
    }),
    recognises: |object| object.has("ollama_verbose"),
    marks: "",
    read: |objects| by_setup(objects.iter().map(|object| Ok(object.parse::<Row>()?.part()))),
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Row {
    model: Words,
    prompt_eval_count: Count,
    prompt_eval_rate: Number,
    prompt_eval_seconds: Number,
    eval_count: Count,
    eval_rate: Number,
    eval_seconds: Number,
}

impl Row {
    fn part(&self) -> Part {
        let mut draft = Draft::new(NAME);
        draft.model(self.model.get());
        draft.run.setup.set(key::ENGINE, Text::line("ollama"));
        let prompt = self.prompt_eval_count.tokens();
        let cell = |phase, figures| Measurement::new(phase, prompt, Load::AtOnce(1), judge_finished(figures));
        let counts =
            |seconds: Number| Counts { completed: Some(1), measured: seconds.to(Seconds::new), ..Counts::default() };
        if prompt >= Some(Tokens(FEWEST_PROMPT_TOKENS)) && self.prompt_eval_rate.positive().is_some() {
            let figures = Figures::new(counts(self.prompt_eval_seconds)).with(Metric::TOTAL, self.prompt_eval_rate.0);
            draft.run.measurements.push(cell(Phase::Prefill, figures));
        }
        let figures = Figures::new(Counts { output_tokens: self.eval_count.tokens(), ..counts(self.eval_seconds) })
            .with(Metric::TOTAL, self.eval_rate.0)
            .with(Metric::PER_REQUEST, self.eval_rate.0)
            .with(Metric::TBT.at(Statistic::Mean), self.eval_rate.positive().map(|speed| 1000.0 / speed));
        draft.run.measurements.push(cell(Phase::Decode, figures));
        // A block names no machine, so blocks of two files may be of two.
        draft.finish(false)
    }
}
