//! GuideLLM from 0.2 on: an item for each load. The settings have moved twice; the metrics have not.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::formats::draft::Draft;
use crate::formats::fault::Fault;
use crate::formats::format::{Format, Tool};
use crate::formats::json::{Cells, Count, Number, Object, Scalar, or_empty};
use crate::formats::part::{Part, by_setup, by_setup_of_each};
use crate::formats::serving::{Batch, Pace};
use crate::formats::summary::Summary;
use crate::model::{
    Counts, Date, Figures, Group, Load, Measurement, Metric, Positive, RequestRate, Seconds, Tokens, human, key, stats,
};

const NAME: &str = "GuideLLM";

pub static FORMAT: Format = Format {
    tool: Some(Tool {
        name: NAME,
        how: "GuideLLM loads a server with a fixed number of streams or an arrival rate, and takes the mean output \
              rate of a window in which new requests keep prefilling.",
        drives: "A server, with a number of streams or an arrival rate",
        total: "Mean output rate of the window, prefill included",
        per_request: "From the median time between tokens",
        ttft: "Median, including the server's queue",
    }),
    recognises: |object| {
        object.has("benchmarks") && object.mentions("time_to_first_token_ms") && object.mentions("type_")
    },
    marks: "metadata benchmarks profile",
    read: |objects| by_setup_of_each(objects, parts),
};

#[derive(Deserialize, Default)]
#[serde(default)]
struct Report<'a> {
    metadata: Option<Metadata>,
    /// 0.4 to 0.6.
    #[serde(borrow)]
    args: Option<Source<'a>>,
    /// From 0.7.
    #[serde(borrow)]
    config: Option<Scenario<'a>>,
    #[serde(borrow)]
    benchmarks: Cells<Item<'a>>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Metadata {
    guidellm_version: Scalar,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Scenario<'a> {
    #[serde(borrow)]
    spec: Option<Source<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Source<'a> {
    #[serde(borrow)]
    data: Option<&'a RawValue>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a benchmark")]
struct Item<'a> {
    /// This and the next three are of 0.2 and 0.3.
    args: Option<Config>,
    worker: Option<Backend>,
    #[serde(borrow)]
    request_loader: Option<Source<'a>>,
    request_totals: Option<Totals>,
    config: Option<Config>,
    #[serde(deserialize_with = "or_empty")]
    metrics: Metrics,
    start_time: Number,
    duration: Number,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Config {
    strategy: Option<Strategy>,
    backend: Option<Backend>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Strategy {
    type_: Scalar,
    streams: Count,
    rate: Number,
    max_concurrency: Count,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Backend {
    #[serde(alias = "backend_model")]
    model: Scalar,
    #[serde(alias = "backend_target")]
    target: Scalar,
    request_format: Scalar,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default, expecting = "an object")]
struct Totals {
    successful: Count,
    errored: Count,
    incomplete: Count,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
struct Metrics {
    request_totals: Option<Totals>,
    output_tokens_per_second: Option<ByOutcome>,
    tokens_per_second: Option<ByOutcome>,
    requests_per_second: Option<ByOutcome>,
    request_goodput: Option<ByOutcome>,
    /// In seconds.
    request_latency: Option<ByOutcome>,
    request_concurrency: Option<ByOutcome>,
    prompt_token_count: Option<ByOutcome>,
    output_token_count: Option<ByOutcome>,
    time_to_first_token_ms: Option<ByOutcome>,
    /// Not `time_per_output_token_ms`, which includes TTFT from 0.4 on.
    inter_token_latency_ms: Option<ByOutcome>,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default, expecting = "an object")]
struct ByOutcome {
    successful: Option<Distribution>,
    total: Option<Distribution>,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default, expecting = "an object")]
struct Distribution {
    mean: Number,
    median: Number,
    std_dev: Number,
    count: Number,
    total_sum: Number,
    percentiles: Option<Percentiles>,
}

#[derive(Deserialize, Default, Clone, Copy)]
#[serde(default, expecting = "an object")]
struct Percentiles {
    p90: Number,
    p95: Number,
    p99: Number,
}

fn successful(metric: Option<ByOutcome>) -> Distribution {
    metric.and_then(|metric| metric.successful).unwrap_or_default()
}

fn total(metric: Option<ByOutcome>) -> Distribution {
    metric.and_then(|metric| metric.total).unwrap_or_default()
}

impl Distribution {
    fn summary(self) -> Summary {
        let Percentiles { p90, p95, p99 } = self.percentiles.unwrap_or_default();
        let Self { median, mean, std_dev: deviation, count, .. } = self;
        Summary { median, mean, p90, p95, p99, deviation, samples: count.rounded(), ..Summary::default() }
    }
}

fn parts(object: &Object) -> Result<Vec<Part>, Fault> {
    let report: Report = object.parse()?;
    let source = report.args.as_ref().or(report.config.as_ref().and_then(|config| config.spec.as_ref()));
    let is_poisson = report.benchmarks.iter().filter_map(Item::strategy).any(|strategy| strategy.type_.is("poisson"));
    let mean_output =
        report.benchmarks.iter().find_map(|item| successful(item.metrics.output_token_count).mean.positive());
    let usual_cap = report.benchmarks.iter().find_map(Item::cap);
    let row = shared_row(&report.benchmarks);
    by_setup(report.benchmarks.iter().map(|item| {
        let mut draft = Draft::new(NAME);
        if let Some(backend) = item.config.as_ref().and_then(|config| config.backend.as_ref()).or(item.worker.as_ref())
        {
            draft.model(backend.model.get());
            draft.private("target", backend.target.get());
            draft.private("request_format", backend.request_format.get());
        }
        match item.request_loader.as_ref().or(source).and_then(|source| source.data) {
            Some(data) => data_options(data.get(), &mut draft),
            None => draft.mean_output_length(mean_output),
        }
        draft.method_option("Arrivals", is_poisson.then_some("Poisson"));
        draft.method_option("Most requests at once", item.cap().or(usual_cap).map(|cap| human::count(cap.into())));
        let version = report.metadata.as_ref().and_then(|metadata| metadata.guidellm_version.get());
        draft.known(key::TOOL_VERSION, "Tool version", version);
        draft.run.date = item.start_time.to(Date::from_unix_seconds);
        let measurement = item.batch().finish();
        draft.run.measurements.push(Measurement { context: row.or(measurement.context), ..measurement });
        Ok(draft.finish(true))
    }))
}

/// The items of a report draw on the same data, so their mean lengths differ only by chance. If that is
/// by little, they are one row of the matrix.
fn shared_row(items: &[Item]) -> Option<Tokens> {
    let means: Vec<f64> = items.iter().filter_map(Item::mean_prompt).collect();
    let middle = stats::median(&means).filter(|middle| means.iter().all(|mean| (mean - middle).abs() <= 0.1 * middle));
    Number(middle).rounded().map(Tokens)
}

/// The data set is a path, `prompt_tokens=256,output_tokens=128`, or the same as JSON. Split into words, the last two
/// read alike.
fn data_options(json: &str, draft: &mut Draft) {
    let words = json.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c)).filter(|word| !word.is_empty());
    let words: Vec<&str> = words.take(4096).map(|word| word.strip_suffix(".0").unwrap_or(word)).collect();
    let output = words.windows(2).find(|pair| pair[0] == "output_tokens").and_then(|pair| pair[1].parse().ok());
    draft.output_length(output);
    draft.param(Group::Method, "Data set", words.contains(&"prompt_tokens").then_some("synthetic"));
    // Each length of a prompt is a row of the matrix, and so no part of the setup.
    let setup = words.iter().zip([""].iter().chain(&words)).filter(|(_, before)| !before.starts_with("prompt_tokens"));
    draft.private("data", Some(setup.map(|(word, _)| *word).collect::<Vec<_>>().join(",")));
}

impl Item<'_> {
    fn strategy(&self) -> Option<&Strategy> {
        self.config.as_ref().or(self.args.as_ref())?.strategy.as_ref()
    }

    fn totals(&self) -> Totals {
        self.metrics.request_totals.or(self.request_totals).unwrap_or_default()
    }

    fn pace(&self) -> Pace {
        let Totals { successful, errored, incomplete } = self.totals();
        let requests = successful.0.map(|count| count + errored.0.unwrap_or(0) + incomplete.0.unwrap_or(0));
        Pace { rate: Number(None), cap: self.strategy().and_then(|strategy| strategy.streams.nonzero()), requests }
    }

    fn load(&self) -> Option<Load> {
        let strategy = self.strategy()?;
        match strategy.type_.get()? {
            "synchronous" => Some(Load::AtOnce(1)),
            "concurrent" => self.pace().at_once().map(Load::AtOnce),
            "constant" | "poisson" => strategy.rate.to(RequestRate::new).map(Load::Rate),
            _ => None,
        }
    }

    /// For the strategies that do not fix the number of requests at once.
    fn cap(&self) -> Option<u32> {
        self.strategy()?.max_concurrency.nonzero().filter(|_| self.load().and_then(Load::at_once).is_none())
    }

    fn mean_prompt(&self) -> Option<f64> {
        let lengths = self.metrics.prompt_token_count;
        successful(lengths).mean.positive().or(total(lengths).mean.positive())
    }

    fn batch(&self) -> Batch {
        let metrics = &self.metrics;
        let totals = self.totals();
        let counts = Counts {
            avg_active: total(metrics.request_concurrency).mean.to(Positive::new),
            completed: totals.successful.0,
            failed: totals.errored.0,
            output_tokens: successful(metrics.output_token_count).total_sum.rounded().map(Tokens),
            measured: self.duration.to(Seconds::new),
            ..Counts::default()
        };
        // Of a rate, only the mean is of use: its median is of rates from one instant to the next.
        let mut figures = Figures::new(counts)
            .with(Metric::TOTAL, total(metrics.output_tokens_per_second).mean.0)
            // Before version 0.4 this figure counts each prompt twice.
            .with(Metric::COMBINED, self.config.as_ref().and(total(metrics.tokens_per_second).mean.0))
            .with(Metric::REQUESTS, successful(metrics.requests_per_second).mean.0)
            .with(Metric::GOODPUT, successful(metrics.request_goodput).mean.0);
        successful(metrics.time_to_first_token_ms).summary().add_to(&mut figures, Metric::TTFT, 1.0);
        successful(metrics.inter_token_latency_ms).summary().add_to(&mut figures, Metric::TBT, 1.0);
        successful(metrics.request_latency).summary().add_to(&mut figures, Metric::LATENCY, 1000.0);

        let mut batch = Batch::new(self.load().unwrap_or(Load::Unstated), self.mean_prompt(), figures);
        batch.remarks.extend(self.pace().remark(batch.load));
        batch.derive_per_request();
        if let Some(cut) = totals.incomplete.nonzero() {
            let cut = human::counted(cut as usize, "request");
            batch.remark(&format!("The time limit cut off {cut}, whose tokens count only towards the total speed."));
        }
        batch
    }
}
