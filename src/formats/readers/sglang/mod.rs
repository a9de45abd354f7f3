//! SGLang's `bench_serving`: a line for each cell, appended to whatever the file held.

mod server;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Count, List, NonEmpty, Number, Object, Scalar, or_empty};
use crate::formats::part::{Part, by_setup};
use crate::formats::serving::{Batch, Pace, mean};
use crate::model::engine::file_name;
use crate::model::{Counts, Figures, Group, Load, Metric, Positive, Seconds, Text, Tokens, human, key};

const NAME: &str = "SGLang bench_serving";

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "SGLang's bench_serving sends a fixed number of requests and divides their output by the time of the \
              whole test, prefill included. It records failed requests only when asked for details.",
        drives: "A server, with a cap on requests at once or an arrival rate",
        total: "All output over the whole test, prefill included",
        per_request: "From the median time per output token",
        ttft: "Median, including the server's queue",
    }),
    recognises: |object| {
        object.has("output_throughput")
            && (object.has("total_output_tokens_retokenized") || object.has_all(&["backend", "median_e2e_latency_ms"]))
    },
    marks: "backend dataset_name request_rate",
    read: |objects| by_setup(objects.iter().map(|object| object.parse::<Row>()?.part(object))),
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Row<'a> {
    tag: Scalar,
    /// The tool writes neither of these two, but a printed result may have them from its command.
    model_path: Scalar,
    num_prompts: Count,
    backend: Scalar,
    dataset_name: Scalar,
    request_rate: Scalar,
    max_concurrency: Count,
    sharegpt_output_len: Count,
    random_input_len: Number,
    random_output_len: Count,
    random_range_ratio: Number,
    #[serde(borrow)]
    server_info: Option<&'a RawValue>,
    duration: Number,
    completed: Count,
    successful_requests: Count,
    total_input_tokens: Number,
    total_output_tokens: Number,
    output_throughput: Number,
    concurrency: Number,
    total_output_tokens_retokenized: Number,
    total_throughput: Number,
    request_throughput: Number,
    request_goodput: Number,
    accept_length: Number,
    #[serde(deserialize_with = "or_empty")]
    cache_report: CacheReport,
    errors: List<NonEmpty, { usize::MAX }>,
    #[serde(deserialize_with = "or_empty")]
    steady_state: SteadyState,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct SteadyState {
    duration: Number,
    output_throughput: Number,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct CacheReport {
    cache_hit_rate_pct: Number,
}

impl<'a> Row<'a> {
    fn completed(&self) -> Option<u64> {
        self.completed.0.or(self.successful_requests.0)
    }

    /// The field may also hold the word `trace`.
    fn rate(&self) -> Number {
        Number(self.request_rate.get().and_then(|rate| rate.trim().parse().ok()))
    }

    fn is_random(&self) -> bool {
        self.dataset_name.get().is_some_and(|name| name.starts_with("random") || name == "image")
    }

    fn part(&self, object: &Object<'a>) -> Result<Part, Fault> {
        let mut draft = Draft::new(NAME);
        draft.method_option("Tag", self.tag.get());
        draft.method_option("Data set", self.dataset_name.get());
        // The `random_` options are written for every data set, used or not.
        if self.is_random() && self.random_output_len.0.is_some() {
            draft.max_output(self.random_output_len.tokens());
            draft.method_option("Length range ratio", self.random_range_ratio.0.map(human::plain));
        } else if self.dataset_name.is("sharegpt") {
            draft.output_length(self.sharegpt_output_len.0);
        } else {
            draft.mean_output_length(mean(self.total_output_tokens, self.completed()));
        }
        let data_options = object.scalars(|key| ["gsp_", "image_", "mooncake_"].iter().any(|set| key.starts_with(set)));
        data_options.for_each(|(key, value)| draft.unknown_option(Group::Method, key, &value));
        draft.method_option("Client protocol", self.backend.get());
        match self.server_info.and_then(|raw| object.inner(raw)) {
            Some(info) => server::describe(&info, &mut draft)?,
            None => draft.model(self.model_path.get()),
        }
        draft.run.setup.set(key::DECODE_TEST, Some(Text::new("Fixed request count")));
        let mut batch = self.batch(object, &mut draft)?;
        self.check_token_count(&mut batch, &mut draft);
        draft.run.measurements.push(batch.finish());
        Ok(draft.finish(true))
    }

    /// The tool records how many it sent only in its default name, such as `sglang_0210_100_1024_128.jsonl`.
    fn sent(&self, file_name: &str) -> Option<u64> {
        let name = file_name.split('.').next()?.strip_prefix(self.backend.get()?)?.strip_prefix('_')?;
        let [day, sent, rest] = name.splitn(3, '_').collect::<Vec<_>>()[..] else { return None };
        let data = match self.dataset_name.get()? {
            "sharegpt" => "sharegpt".into(),
            _ if self.is_random() => format!("{}_{}", self.random_input_len.rounded()?, self.random_output_len.0?),
            _ => return None,
        };
        let (month, day) = day.parse::<u16>().ok().filter(|_| day.len() == 4).map(|both| (both / 100, both % 100))?;
        sent.parse().ok().filter(|_| rest == data && (1..=12).contains(&month) && (1..=31).contains(&day))
    }

    fn failed(&self, file_name: &str) -> Option<u64> {
        let listed = (!self.errors.is_empty()).then(|| self.errors.iter().filter(|error| error.0).count() as u64);
        listed.or_else(|| self.num_prompts.0.or_else(|| self.sent(file_name))?.checked_sub(self.completed()?))
    }

    /// Lengths are drawn evenly from a share of the one asked for up to all of it.
    fn expected_input(&self) -> Option<f64> {
        let ratio = self.random_range_ratio.0.filter(|ratio| (0.0..=1.0).contains(ratio) && self.is_random())?;
        Some(self.random_input_len.positive()? * (1.0 + ratio) / 2.0)
    }

    fn batch(&self, object: &Object, draft: &mut Draft) -> Result<Batch, Fault> {
        let failed = self.failed(file_name(object.path()));
        let cap = self.max_concurrency.nonzero();
        // Unless failures are known, fewer completed requests than the cap do not show that fewer were sent.
        let requests = self.completed().filter(|_| cap.is_none() || failed.is_some());
        let pace = Pace { rate: self.rate(), cap, requests: requests.map(|completed| completed + failed.unwrap_or(0)) };
        let load = if self.request_rate.is("trace") { Load::Unstated } else { pace.load(draft) };

        let mut batch = Batch::new(load, mean(self.total_input_tokens, self.completed()), self.figures(failed));
        batch.expected_input = self.expected_input();
        batch.read_latencies(object, "e2e_latency", draft)?;
        if self.accept_length.positive().is_some() {
            batch.remark("The accepted length is the server's running mean, which may cover earlier tests too.");
            // These clients spread a chunk's gap over its tokens, which hides the stall.
            if self.backend.get().is_some_and(|backend| backend.starts_with("sglang")) {
                batch.figures.remove(Metric::STALL);
            }
        }
        if failed.is_some() {
            batch.remarks.extend(pace.remark(load));
        } else if cap.is_none() && load.at_once().is_some() {
            batch
                .remark("The load is the number of requests that completed. The file does not say how many were sent.");
        }
        if let Some(completed) =
            self.completed().filter(|done| Some(*done) < load.at_once().map(u64::from) && failed.is_none())
        {
            batch
                .remark(&format!("Only {completed} completed: fewer requests were sent than the cap, or some failed."));
        }
        if let (Some(speed), Some(seconds)) =
            (self.steady_state.output_throughput.positive(), self.steady_state.duration.positive())
        {
            let (speed, seconds) = (human::speed(speed), human::seconds(seconds));
            batch.remark(&format!("Without ramp-up and drain, but still with prefill: {speed} tok/s over {seconds}."));
        }
        Ok(batch)
    }

    /// When a server sends no token counts, the tool takes each answer to be as long as it asked for.
    fn check_token_count(&self, batch: &mut Batch, draft: &mut Draft) {
        const LEAST_SHARE: f64 = 0.8;
        let share = || Some(self.total_output_tokens_retokenized.0? / self.total_output_tokens.positive()?);
        if let Some(share) = share().filter(|share| *share < LEAST_SHARE) {
            batch.remark(&format!("The text that came back holds only {:.0}% of the counted tokens.", 100.0 * share));
            draft.run.caveats.push(Text::new(
                "The text that came back holds far fewer tokens than the tool counted, so its speeds may be too high.",
            ));
        }
    }

    fn figures(&self, failed: Option<u64>) -> Figures {
        let counts = Counts {
            avg_active: self.concurrency.to(Positive::new),
            completed: self.completed(),
            failed,
            output_tokens: self.total_output_tokens.rounded().map(Tokens),
            measured: self.duration.to(Seconds::new),
            ..Counts::default()
        };
        Figures::new(counts)
            .with(Metric::TOTAL, self.output_throughput.0)
            .with(Metric::COMBINED, self.total_throughput.0)
            .with(Metric::REQUESTS, self.request_throughput.0)
            .with(Metric::GOODPUT, self.request_goodput.0)
            .with(Metric::ACCEPTANCE_LENGTH, self.accept_length.0)
            .with(Metric::CACHE_HIT, self.cache_report.cache_hit_rate_pct.0)
    }
}
