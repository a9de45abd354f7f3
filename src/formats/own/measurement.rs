//! A measurement on the wire. Its stored status is believed only as far as its figures bear it out.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::fields::{self, Aspect};
use super::records::{self, Stored};
use crate::formats::fault::Fault;
use crate::formats::json::{Count, List, Number, Object, Scalar};
use crate::formats::verdict::judge;
use crate::model::{
    Counts, Figures, Load, Measurement, Metric, Outcome, Phase, Positive, RequestRate, Seconds, Statistic, Status, Text,
};

/// Records take more room in memory than on disk, so a larger file gives only their figures.
const MAX_BYTES_WITH_RECORDS: usize = 32 << 20;

#[derive(Default)]
pub struct WireMeasurement<'a> {
    phase: Scalar,
    context_tokens: Count,
    concurrency: Count,
    request_rate: Number,
    status: Scalar,
    reason: Scalar,
    figures: Vec<(Metric, Aspect, f64)>,
    /// The metrics whose bare field holds a mean.
    means: Vec<Metric>,
    avg_active_requests: Number,
    measured_s: Number,
    counts: Counts,
    remarks: List<Scalar, 64>,
    records: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct FieldName<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for WireMeasurement<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

/// The figures' fields come from the table of metrics, so they cannot be derived from a struct.
impl<'de: 'a, 'a> Visitor<'de> for WireMeasurement<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a measurement")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = Vec::with_capacity(24);
        while let Some(FieldName(field)) = map.next_key()? {
            if seen.contains(&field) {
                return Err(de::Error::custom(format_args!("duplicate field `{field}`")));
            }
            match &*field {
                "phase" => self.phase = map.next_value()?,
                "context_tokens" => self.context_tokens = map.next_value()?,
                "concurrency" => self.concurrency = map.next_value()?,
                "request_rate" => self.request_rate = map.next_value()?,
                "status" => self.status = map.next_value()?,
                "reason" => self.reason = map.next_value()?,
                "avg_active_requests" => self.avg_active_requests = map.next_value()?,
                "measured_s" => self.measured_s = map.next_value()?,
                "completed_requests" => self.counts.completed = map.next_value::<Count>()?.0,
                "failed_requests" => self.counts.failed = map.next_value::<Count>()?.0,
                "prompt_tokens" => self.counts.prompt_tokens = map.next_value::<Count>()?.tokens(),
                "output_tokens" => self.counts.output_tokens = map.next_value::<Count>()?.tokens(),
                "remarks" => self.remarks = map.next_value()?,
                "records" => self.records = map.next_value()?,
                other => match fields::figure_of(other) {
                    Some((metric, Aspect::Statistic)) => {
                        let is_mean = matches!(map.next_value()?, Some(WireStatistic::Mean));
                        self.means.extend(is_mean.then_some(metric));
                    }
                    Some((metric, aspect)) => {
                        self.figures.extend(map.next_value::<Number>()?.0.map(|value| (metric, aspect, value)));
                    }
                    None => {
                        map.next_value::<IgnoredAny>()?;
                        continue;
                    }
                },
            }
            seen.push(field);
        }
        Ok(self)
    }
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
        let summary = self.summary();
        let recorded = records.as_ref().map(|stored| stored.records.figures(phase));
        if let Some(recorded) = &recorded
            && (summary.counts != Counts::default()
                || summary
                    .iter()
                    .any(|(metric, _)| Metric::BASIC.contains(&metric.bare()) || recorded.get(metric.bare()).is_some()))
        {
            return Err(fault("it holds both summary figures and `records`. Remove one of them".into()));
        }
        let earned = || match records.as_ref().zip(recorded) {
            Some((stored, recorded)) => judge_records(stored, recorded, &summary),
            None => self.impossible_figure().unwrap_or_else(|| judge(summary)),
        };
        Ok(Measurement {
            phase,
            context: self.context_tokens.tokens(),
            load,
            outcome: self.outcome(status, earned),
            remarks: lines(&self.remarks),
            records: records.filter(|_| object.size() <= MAX_BYTES_WITH_RECORDS).map(|stored| Box::new(stored.records)),
            date: None,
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
        let reason = || {
            self.reason
                .line()
                .map_or_else(|| Text::new("the file gives no reason"), |reason| reason.without_addresses())
        };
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

    fn stated(&self, metric: Metric, aspect: Aspect) -> Option<f64> {
        self.figures.iter().find(|stated| (stated.0, stated.1) == (metric, aspect)).map(|stated| stated.2)
    }

    fn impossible_figure(&self) -> Option<Outcome> {
        if self.stated(Metric::TOTAL, Aspect::Value) == Some(0.0) {
            return Some(Outcome::Failed(Text::new("the file gives a total of 0 tok/s")));
        }
        let basic =
            Metric::BASIC.map(|metric| (fields::name(metric, Aspect::Value), self.stated(metric, Aspect::Value)));
        let counts =
            [(Some("avg_active_requests"), self.avg_active_requests.0), (Some("measured_s"), self.measured_s.0)];
        basic.into_iter().chain(counts).find_map(|(key, figure)| {
            let value = figure.filter(|value| *value < 0.0 || value.is_infinite())?;
            let value = if value.is_finite() { format!("{value:?}") } else { "infinite".into() };
            Some(Outcome::Implausible(Text::new(&format!("the file gives {} as {value}", key?))))
        })
    }

    fn summary(&self) -> Figures {
        let mut figures = Figures::new(Counts {
            avg_active: self.avg_active_requests.to(Positive::new),
            measured: self.measured_s.to(Seconds::new),
            ..self.counts
        });
        for &(named, _, value) in self.figures.iter().filter(|stated| stated.1 == Aspect::Value) {
            let metric = if self.means.contains(&named) { named.at(Statistic::Mean) } else { named };
            let samples = Number(self.stated(named, Aspect::Samples)).rounded();
            figures.set(metric, Some(value));
            figures.set_spread(metric, self.stated(named, Aspect::Deviation), samples);
        }
        figures
    }
}

pub fn lines(list: &[Scalar]) -> Vec<Text> {
    list.iter().filter_map(Scalar::line).collect()
}

/// `beside` are the figures that records cannot give, such as power.
fn judge_records(stored: &Stored, mut figures: Figures, beside: &Figures) -> Outcome {
    if let Some(what) = stored.contradiction {
        return Outcome::Implausible(Text::new(what));
    }
    if figures.get(Metric::TOTAL).is_none() {
        return Outcome::Failed(Text::new("its records hold no tokens that could be timed"));
    }
    figures.extend(beside);
    judge(figures)
}

fn one_of<T: Copy>(field: &str, given: &Scalar, all: &[T], key: fn(T) -> &'static str) -> Result<T, String> {
    all.iter().copied().find(|choice| given.is(key(*choice))).ok_or_else(|| {
        let found = given.get().map_or("missing".into(), |text| format!("\"{}\"", Text::message(text)));
        let keys: Vec<_> = all.iter().copied().map(key).collect();
        format!("`{field}` is {found}. Write one of {}", keys.join(", "))
    })
}
