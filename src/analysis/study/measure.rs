//! What a study shows in its cells, and the figure that an entry has for it.

use super::entry::Entry;
use super::plan::CapacityPlan;
use crate::analysis::{Estimate, Targets};
use crate::model::{Better, Figure, Load, Metric, Statistic, Status, Text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Metric(Metric),
    /// The largest measured load that meets the targets.
    Capacity,
}

impl Measure {
    pub fn parse(word: &str) -> Result<Self, String> {
        if word.trim().eq_ignore_ascii_case("capacity") {
            return Ok(Self::Capacity);
        }
        Metric::parse(word)
            .map(Self::Metric)
            .map_err(|why| format!("`metric = {}`: {why}; a study also takes capacity", Text::message(word)))
    }

    pub fn key(self) -> String {
        match self {
            Self::Metric(metric) => metric.key().into(),
            Self::Capacity => "capacity".into(),
        }
    }

    pub fn better(self) -> Better {
        match self {
            Self::Metric(metric) => metric.better(),
            Self::Capacity => Better::Higher,
        }
    }

    /// What may be shown, and the status that marks it.
    pub fn of(self, entry: &Entry) -> (Option<Estimate>, Status) {
        match self {
            Self::Metric(metric) => (entry.cell.shown(metric), entry.cell.status),
            Self::Capacity => {
                let value = entry.capacity.and_then(|reach| match reach.load? {
                    Load::AtOnce(requests) => Some(f64::from(requests)),
                    load => load.rate().map(f64::from),
                });
                (
                    value.and_then(|value| Estimate::of(&[Figure { value, deviation: None, samples: None }], false)),
                    Status::Valid,
                )
            }
        }
    }

    /// Whether the figure only reflects how fast requests were sent.
    pub fn is_paced(self, entry: &Entry) -> bool {
        let throughputs = [Metric::TOTAL, Metric::COMBINED, Metric::REQUESTS, Metric::PER_GPU, Metric::COST];
        matches!(self, Self::Metric(metric) if throughputs.contains(&metric))
            && entry.at.load.rate().is_some()
            && !entry.falls_behind()
    }
}

/// The plan's targets over those of the settings. A target of 0 is no limit.
pub fn targets(plan: &CapacityPlan, settings: Targets) -> Result<Targets, String> {
    let limit = |name: &str, stated: Option<f64>, usual: Option<f64>| match stated {
        Some(limit) if !(limit.is_finite() && limit >= 0.0) => Err(format!("`capacity.{name}` must be 0 or more")),
        Some(limit) => Ok(Some(limit).filter(|limit| *limit > 0.0)),
        None => Ok(usual),
    };
    let statistic = plan.statistic.as_deref().map(|word| {
        let known = Statistic::from_key(word)
            .filter(|statistic| Metric::TTFT.statistics().any(|it| it.statistic == *statistic));
        known.ok_or("`capacity.statistic` must be median, mean, p90, p95 or p99")
    });
    Ok(Targets {
        min_tok_s: limit("min_tok_s", plan.min_tok_s, settings.min_tok_s)?,
        max_ttft_ms: limit("max_ttft_ms", plan.max_ttft_ms, settings.max_ttft_ms)?,
        statistic: statistic.transpose()?.unwrap_or(settings.statistic),
    })
}
