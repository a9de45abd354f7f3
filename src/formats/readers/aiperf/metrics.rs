//! AIPerf's metrics. Each names its unit, and one that was not measured is left out.

use serde::Deserialize;

use crate::formats::json::{Number, Scalar};
use crate::formats::summary::Summary;
use crate::model::{Counts, Figures, Metric, Positive, Seconds, Statistic, Text, Tokens};

#[derive(Deserialize, Default)]
#[serde(default, expecting = "an object")]
pub struct Metrics {
    pub output_token_throughput: Option<Reported>,
    output_token_throughput_per_user: Option<Reported>,
    total_token_throughput: Option<Reported>,
    #[serde(alias = "ttft")]
    time_to_first_token: Option<Reported>,
    /// One value for each request, like vLLM's TPOT.
    inter_token_latency: Option<Reported>,
    inter_chunk_latency: Option<Reported>,
    request_latency: Option<Reported>,
    request_throughput: Option<Reported>,
    goodput: Option<Reported>,
    spec_decode_overall_draft_acceptance_rate: Option<Reported>,
    spec_decode_token_weighted_acceptance_length: Option<Reported>,
    overall_usage_prompt_cache_read_pct: Option<Reported>,
    nvidia_total_gpu_power: Option<Reported>,
    amd_total_gpu_power: Option<Reported>,
    pub effective_concurrency: Option<Reported>,
    pub request_count: Option<Reported>,
    pub error_request_count: Option<Reported>,
    pub input_sequence_length: Option<Reported>,
    pub output_sequence_length: Option<Reported>,
    total_osl: Option<Reported>,
    benchmark_duration: Option<Reported>,
}

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a metric")]
pub struct Reported {
    unit: Scalar,
    avg: Number,
    p50: Number,
    p90: Number,
    p95: Number,
    p99: Number,
    max: Number,
    std: Number,
    count: Number,
}

/// A metric that is a single value has it here too.
pub fn average(metric: &Option<Reported>) -> Number {
    metric.as_ref().map(|metric| metric.avg).unwrap_or_default()
}

impl Reported {
    fn summary(&self) -> Summary {
        let Self { avg: mean, p50: median, p90, p95, p99, max, std: deviation, count, .. } = *self;
        Summary { median, mean, p90, p95, p99, max, deviation, samples: count.rounded() }
    }

    /// The milliseconds in one of its units.
    fn milliseconds(&self) -> Result<f64, String> {
        match self.unit.get().unwrap_or_default().trim().to_lowercase().as_str() {
            "ns" | "nanoseconds" => Ok(1e-6),
            "us" | "µs" | "microseconds" => Ok(1e-3),
            "ms" | "milliseconds" => Ok(1.0),
            "s" | "sec" | "seconds" => Ok(1e3),
            other => Err(format!("a time has the unit \"{}\". Write ns, us, ms or sec", Text::message(other))),
        }
    }
}

fn measured(metric: &Option<Reported>) -> Option<&Reported> {
    metric.as_ref().filter(|metric| metric.summary().is_measured())
}

impl Metrics {
    /// The sum over all the GPUs that the tool watched. Only recent versions give it.
    pub fn watts(&self) -> Option<f64> {
        let vendors = [&self.nvidia_total_gpu_power, &self.amd_total_gpu_power];
        vendors.into_iter().filter_map(|power| average(power).positive()).reduce(|sum, watts| sum + watts)
    }

    pub fn figures(&self, completed: Option<u64>, failed: Option<u64>) -> Result<Figures, String> {
        let mut figures = Figures::default()
            .with(Metric::TOTAL, average(&self.output_token_throughput).0)
            .with(Metric::COMBINED, average(&self.total_token_throughput).0)
            .with(Metric::REQUESTS, average(&self.request_throughput).0)
            .with(Metric::GOODPUT, average(&self.goodput).0)
            .with(Metric::ACCEPTANCE, average(&self.spec_decode_overall_draft_acceptance_rate).0)
            .with(Metric::ACCEPTANCE_LENGTH, average(&self.spec_decode_token_weighted_acceptance_length).0)
            .with(Metric::CACHE_HIT, average(&self.overall_usage_prompt_cache_read_pct).0);
        if let Some(speeds) = &self.output_token_throughput_per_user {
            speeds.summary().add_to(&mut figures, Metric::PER_REQUEST, 1.0);
        }
        for (metric, times) in [
            (Metric::TTFT, &self.time_to_first_token),
            (Metric::TBT, &self.inter_token_latency),
            (Metric::STALL, &self.inter_chunk_latency),
            (Metric::LATENCY, &self.request_latency),
        ] {
            if let Some(times) = measured(times) {
                times.summary().add_to(&mut figures, metric, times.milliseconds()?);
            }
        }
        let mean_latency = figures.value(Metric::LATENCY.at(Statistic::Mean));
        let in_flight = mean_latency.zip(figures.value(Metric::REQUESTS)).map(|(ms, rate)| ms / 1000.0 * rate);
        let unit = measured(&self.benchmark_duration).map(Reported::milliseconds).transpose()?;
        let seconds = average(&self.benchmark_duration).0.zip(unit).map(|(time, unit)| time * (unit / 1000.0));
        figures.counts = Counts {
            avg_active: average(&self.effective_concurrency).0.or(in_flight).and_then(Positive::new),
            completed,
            failed,
            prompt_tokens: None,
            output_tokens: average(&self.total_osl).rounded().map(Tokens),
            measured: seconds.and_then(Seconds::new),
        };
        Ok(figures)
    }
}
