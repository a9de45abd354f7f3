//! AIPerf's `input_config`, which also holds keys and headers, and leaves out options that were not set.
//! `input` and `loadgen` are of versions up to 0.8; `models`, `datasets` and `phases` took their place.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::formats::draft::Draft;
use crate::formats::json::{Count, Flag, List, Number, Scalar, or_empty};
use crate::formats::serving::{Pace, unstreamed};
use crate::model::{Figures, Group, Load, Metric, Text};

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
pub struct Config<'a> {
    #[serde(borrow, deserialize_with = "or_empty")]
    endpoint: Endpoint<'a>,
    #[serde(borrow)]
    input: Option<Data<'a>>,
    loadgen: Option<Stage>,
    #[serde(deserialize_with = "or_empty")]
    models: Models,
    #[serde(borrow)]
    datasets: List<Data<'a>>,
    phases: List<Stage>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Endpoint<'a> {
    model_names: List<Scalar>,
    r#type: Scalar,
    streaming: Flag,
    url: Scalar,
    urls: List<Scalar>,
    #[serde(borrow)]
    extra: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Models {
    items: List<Named>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Named {
    name: Scalar,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Data<'a> {
    #[serde(alias = "path")]
    file: Scalar,
    #[serde(alias = "dataset")]
    public_dataset: Scalar,
    fixed_schedule: Flag,
    #[serde(borrow, alias = "prompts", deserialize_with = "or_empty")]
    prompt: Prompt<'a>,
    #[serde(borrow)]
    prefix_prompts: Option<&'a RawValue>,
    #[serde(borrow)]
    osl: Option<&'a RawValue>,
    #[serde(borrow, alias = "image")]
    images: Option<&'a RawValue>,
    #[serde(borrow)]
    extra: Option<&'a RawValue>,
    #[serde(borrow)]
    turns: Option<&'a RawValue>,
    #[serde(borrow, deserialize_with = "or_empty")]
    conversation: Conversation<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Conversation<'a> {
    #[serde(borrow)]
    turn: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Prompt<'a> {
    #[serde(borrow, alias = "isl")]
    input_tokens: Option<&'a RawValue>,
    #[serde(borrow, alias = "osl")]
    output_tokens: Option<&'a RawValue>,
    #[serde(borrow)]
    prefix_prompt: Option<&'a RawValue>,
    #[serde(borrow)]
    sequence_distribution: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Stage {
    name: Scalar,
    kind: Scalar,
    #[serde(alias = "request_rate_mode")]
    r#type: Scalar,
    arrival_pattern: Scalar,
    exclude_from_results: Flag,
    concurrency: Count,
    #[serde(alias = "request_rate")]
    rate: Number,
    user_centric_rate: Number,
    /// A rate that changes during the test.
    #[serde(alias = "request_rate_series")]
    rate_series: Option<IgnoredAny>,
    #[serde(alias = "request_count")]
    requests: Count,
    #[serde(alias = "benchmark_duration")]
    duration: Scalar,
}

impl Stage {
    fn is_warm_up(&self) -> bool {
        self.kind.is("warmup") || self.name.is("warmup") || self.exclude_from_results.is_set()
    }
}

/// A length is a number, or a distribution with a mean.
fn mean_length(length: Option<&RawValue>) -> Number {
    #[derive(Deserialize)]
    struct Distribution {
        #[serde(alias = "value")]
        mean: Number,
    }
    let json = length.map_or("null", RawValue::get);
    let mean = serde_json::from_str(json).map(|distribution: Distribution| distribution.mean);
    mean.or_else(|_| serde_json::from_str(json)).unwrap_or_default()
}

impl Config<'_> {
    /// Beside its result, the tool writes one for each phase into `phases/NAME/`. Only that folder tells which phase a
    /// file is of. The error says what the file is, if it is not to be published.
    pub fn keep_phase_of(&mut self, path: &str) -> Result<(), &'static str> {
        let [_, name, "phases"] = path.rsplit(['/', '\\']).take(3).collect::<Vec<_>>()[..] else { return Ok(()) };
        let Some(phase) = self.phases.iter().find(|phase| phase.name.is(name)) else { return Ok(()) };
        if phase.is_warm_up() {
            return Err("the warm-up of an AIPerf run");
        }
        if self.phases.iter().filter(|phase| !phase.is_warm_up()).count() == 1 {
            return Err("AIPerf's copy of its only measured phase; the result is two folders up");
        }
        self.phases.0.retain(|phase| phase.name.is(name));
        Ok(())
    }

    fn data(&self) -> Option<&Data<'_>> {
        self.datasets.first().or(self.input.as_ref())
    }

    pub fn asked_input(&self) -> Option<f64> {
        mean_length(self.data()?.prompt.input_tokens).positive()
    }

    pub fn describe(&self, draft: &mut Draft, figures: &Figures, mean_output: Option<f64>) {
        let endpoint = &self.endpoint;
        let names = endpoint.model_names.iter().chain(self.models.items.iter().map(|model| &model.name));
        draft.model(Some(&names.filter_map(Scalar::get).collect::<Vec<_>>().join(" + ")));
        let unset = Data::default();
        let data = self.data().unwrap_or(&unset);
        let is_synthetic = data.file.get().or(data.public_dataset.get()).is_none();
        match mean_length(data.prompt.output_tokens.or(data.osl)).rounded() {
            None if is_synthetic => draft.mean_output_length(mean_output),
            asked => draft.output_length(asked),
        }
        draft.method_option("Data set", data.public_dataset.get());
        draft.param(Group::Method, "Data set", (is_synthetic && self.asked_input().is_some()).then_some("synthetic"));
        draft.method_option("Endpoint type", endpoint.r#type.get());
        // The option is left out when it is off, and only streamed answers have a first token.
        if !endpoint.streaming.0.unwrap_or(figures.get(Metric::TTFT).is_some() || figures.get(Metric::TOTAL).is_none())
        {
            unstreamed(draft);
        }
        draft.private("file", data.file.get());
        endpoint.urls.iter().chain([&endpoint.url]).for_each(|url| draft.private("url", url.get()));
        for (name, json) in [
            ("extra", data.extra.or(endpoint.extra)),
            ("prefix", data.prefix_prompts.or(data.prompt.prefix_prompt)),
            ("images", data.images),
            ("lengths", data.prompt.sequence_distribution),
            ("turns", data.turns.or(data.conversation.turn)),
        ] {
            draft.private(name, json.map(RawValue::get));
        }
    }

    /// The load, and a remark on it.
    pub fn load(&self, draft: &mut Draft, figures: &Figures, was_stopped: bool) -> (Load, Option<Text>) {
        let mut stages = self.phases.iter().filter(|stage| !stage.is_warm_up()).chain(&self.loadgen);
        let unset = Stage::default();
        let stage = stages.next().unwrap_or(&unset);
        let is_replayed =
            stage.r#type.is("fixed_schedule") || self.data().is_some_and(|data| data.fixed_schedule.is_set());
        if is_replayed || stage.rate_series.is_some() || stages.next().is_some() {
            return (Load::Unstated, None);
        }
        // With nothing set, the tool sends one request at a time, unless its data holds a schedule.
        let rate = stage.rate.or(stage.user_centric_rate);
        let ran_alone = rate.0.is_none() && figures.counts.avg_active.is_some_and(|active| active.get() <= 1.0);
        let cap = stage.concurrency.nonzero().or(ran_alone.then_some(1));
        // A test that ran out of time had more requests under way than it counts.
        let ended = figures.counts.completed.filter(|_| !was_stopped && stage.duration.get().is_none());
        let requests = stage.requests.0.or(ended.map(|completed| completed + figures.counts.failed.unwrap_or(0)));
        let pace = Pace { rate, cap, requests };
        let load = pace.load(draft);
        let arrivals = stage.r#type.get().or(stage.arrival_pattern.get());
        draft.method_option("Arrivals", arrivals.filter(|_| load.rate().is_some()));
        (load, pace.remark(load))
    }
}
