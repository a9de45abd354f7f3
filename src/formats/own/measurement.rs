//! A measurement on the wire. Its stored status is believed only as far as its figures bear it out.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::read::lines;
use super::records::{self, Stored};
use crate::formats::fault::Fault;
use crate::formats::json::{Count, List, Number, Object, Words};
use crate::formats::verdict::judge;
use crate::model::{
    Figures, Latency, Load, Measurement, Millis, Outcome, Phase, Positive, RequestRate, Seconds, Speed, Statistic,
    Status, Text,
};

/// Records take more room in memory than on disk, so a larger file gives only their figures.
const MAX_BYTES_WITH_RECORDS: usize = 32 << 20;

#[derive(Deserialize, Default)]
#[serde(default, expecting = "a measurement")]
pub struct WireMeasurement<'a> {
    phase: Words,
    context_tokens: Count,
    concurrency: Count,
    request_rate: Number,
    status: Words,
    reason: Words,
    total_tok_s: Number,
    per_request_tok_s: Number,
    per_request_statistic: Option<WireStatistic>,
    ttft_ms: Number,
    ttft_statistic: Option<WireStatistic>,
    ttft_p90_ms: Number,
    ttft_p95_ms: Number,
    ttft_p99_ms: Number,
    tbt_ms: Number,
    tbt_statistic: Option<WireStatistic>,
    tbt_p90_ms: Number,
    tbt_p95_ms: Number,
    tbt_p99_ms: Number,
    avg_active_requests: Number,
    completed_requests: Count,
    failed_requests: Count,
    prompt_tokens: Count,
    output_tokens: Count,
    measured_s: Number,
    remarks: List<Words, 64>,
    #[serde(borrow)]
    records: Option<&'a RawValue>,
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "snake_case")]
enum WireStatistic {
    Median,
    Mean,
}

impl<'a> WireMeasurement<'a> {
    pub fn read(&self, index: usize, object: &Object<'a>) -> Result<Measurement, Fault> {
        let fault = |what: String| Fault::Whole(format!("measurement {}: {what}", index + 1));
        let phase = one_of("phase", &self.phase, &Phase::ALL, Phase::key).map_err(fault)?;
        let status = one_of("status", &self.status, &Status::ALL, Status::key).map_err(fault)?;
        let load = self.load().map_err(|what| fault(what.into()))?;
        let records = self.records.map(|raw| records::read(object, raw)).transpose()?;
        if records.is_some() && self.summary() != Figures::default() {
            return Err(fault("it holds both summary figures and `records`. Remove one of them".into()));
        }
        let earned = || match &records {
            Some(records) => judge_records(records, phase),
            None => self.impossible_figure().unwrap_or_else(|| judge(self.summary())),
        };
        Ok(Measurement {
            phase,
            context: self.context_tokens.tokens(),
            load,
            outcome: self.outcome(status, earned),
            remarks: lines(&self.remarks),
            records: records.filter(|_| object.size() <= MAX_BYTES_WITH_RECORDS).map(|stored| Box::new(stored.records)),
        })
    }

    fn load(&self) -> Result<Load, &'static str> {
        // An infinite rate is how Python tools say "no rate".
        match (self.concurrency.0, self.request_rate.0.filter(|rate| *rate != f64::INFINITY)) {
            (None, None) => Ok(Load::Unstated),
            (Some(_), None) => {
                self.concurrency.nonzero().map(Load::AtOnce).ok_or("`concurrency` must be from 1 to 4,294,967,295")
            }
            (None, Some(rate)) => RequestRate::new(rate).map(Load::Rate).ok_or("`request_rate` must be above 0"),
            (Some(_), Some(_)) => Err("it holds both `concurrency` and `request_rate`. Remove one of them"),
        }
    }

    fn outcome(&self, status: Status, earned: impl FnOnce() -> Outcome) -> Outcome {
        let reason = || self.reason.line().unwrap_or_else(|| Text::new("the file gives no reason"));
        match status {
            Status::Valid => earned(),
            Status::Queued | Status::Partial => match earned() {
                Outcome::Valid(figures) | Outcome::Partial(figures, _) if status == Status::Queued => {
                    Outcome::Queued(figures, reason())
                }
                Outcome::Valid(figures) | Outcome::Partial(figures, _) => Outcome::Partial(figures, reason()),
                Outcome::Failed(_) if self.reason.get().is_some() => Outcome::Failed(reason()),
                withheld => withheld,
            },
            Status::Looped => Outcome::Looped(reason()),
            Status::OverCapacity => Outcome::OverCapacity(reason()),
            Status::Failed => Outcome::Failed(reason()),
            Status::Implausible => Outcome::Implausible(reason()),
            Status::NotRun => Outcome::NotRun(reason()),
        }
    }

    fn impossible_figure(&self) -> Option<Outcome> {
        if self.total_tok_s.0 == Some(0.0) {
            return Some(Outcome::Failed(Text::new("the file gives a total of 0 tok/s")));
        }
        let figures = [
            ("total_tok_s", self.total_tok_s),
            ("per_request_tok_s", self.per_request_tok_s),
            ("ttft_ms", self.ttft_ms),
            ("tbt_ms", self.tbt_ms),
            ("avg_active_requests", self.avg_active_requests),
            ("measured_s", self.measured_s),
        ];
        figures.iter().find_map(|(key, figure)| {
            let value = figure.0.filter(|value| *value < 0.0 || value.is_infinite())?;
            let value = if value.is_finite() { format!("{value:?}") } else { "infinite".into() };
            Some(Outcome::Implausible(Text::new(&format!("the file gives {key} as {value}"))))
        })
    }

    fn summary(&self) -> Figures {
        Figures {
            total: self.total_tok_s.to(Speed::new),
            per_request: self.per_request_tok_s.to(Speed::new),
            per_request_statistic: statistic(self.per_request_statistic),
            ttft: latency(self.ttft_ms, self.ttft_statistic, [self.ttft_p90_ms, self.ttft_p95_ms, self.ttft_p99_ms]),
            tbt: latency(self.tbt_ms, self.tbt_statistic, [self.tbt_p90_ms, self.tbt_p95_ms, self.tbt_p99_ms]),
            avg_active: self.avg_active_requests.to(Positive::new),
            completed: self.completed_requests.0,
            failed: self.failed_requests.0,
            prompt_tokens: self.prompt_tokens.tokens(),
            output_tokens: self.output_tokens.tokens(),
            measured: self.measured_s.to(Seconds::new),
        }
    }
}

fn judge_records(stored: &Stored, phase: Phase) -> Outcome {
    if let Some(what) = stored.contradiction {
        return Outcome::Implausible(Text::new(what));
    }
    let figures = stored.records.figures(phase);
    match figures.total {
        Some(_) => judge(figures),
        None => Outcome::Failed(Text::new("its records hold no tokens that could be timed")),
    }
}

fn one_of<T: Copy>(field: &str, given: &Words, all: &[T], key: fn(T) -> &'static str) -> Result<T, String> {
    all.iter().copied().find(|choice| given.is(key(*choice))).ok_or_else(|| {
        let found = given.get().map_or("missing".into(), |text| format!("\"{}\"", Text::message(text)));
        let keys: Vec<_> = all.iter().copied().map(key).collect();
        format!("`{field}` is {found}. Write one of {}", keys.join(", "))
    })
}

fn statistic(wire: Option<WireStatistic>) -> Statistic {
    match wire {
        None | Some(WireStatistic::Median) => Statistic::Median,
        Some(WireStatistic::Mean) => Statistic::Mean,
    }
}

fn latency(typical: Number, kind: Option<WireStatistic>, tails: [Number; 3]) -> Option<Latency> {
    let [p90, p95, p99] = tails.map(|tail| tail.to(Millis::new));
    Some(Latency { typical: typical.to(Millis::new)?, statistic: statistic(kind), p90, p95, p99 })
}
