//! What one measurement found: figures by metric and statistic, and the counts behind them.

use super::by_metric::ByMetric;
use super::metric::{Metric, Statistic};
use super::stats;
use super::units::{Positive, Seconds, Tokens};

/// A value in its metric's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Figure {
    pub value: f64,
    /// The standard deviation of the samples, where the tool gives it.
    pub deviation: Option<f64>,
    /// How many repetitions or requests the value is drawn from, where the tool says.
    pub samples: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Figures {
    /// Each value is one that its metric admits.
    stated: ByMetric<Figure>,
    pub counts: Counts,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Counts {
    pub avg_active: Option<Positive>,
    pub completed: Option<u64>,
    pub failed: Option<u64>,
    /// The real size of one prompt, where it differs from the nominal context.
    pub prompt_tokens: Option<Tokens>,
    pub output_tokens: Option<Tokens>,
    pub measured: Option<Seconds>,
}

impl Figures {
    pub fn new(counts: Counts) -> Self {
        Self { stated: ByMetric::default(), counts }
    }

    /// Does nothing if the value is missing or cannot be true of the metric.
    pub fn set(&mut self, metric: Metric, value: Option<impl Into<f64>>) {
        let Some(value) = value.map(Into::into).filter(|value| metric.admits(*value)) else { return };
        self.stated.insert(metric, Figure { value, deviation: None, samples: None });
    }

    pub fn with(mut self, metric: Metric, value: Option<impl Into<f64>>) -> Self {
        self.set(metric, value);
        self
    }

    /// Adds to a figure that is already set. One sample has no deviation, whatever the tool prints.
    pub fn set_spread(&mut self, metric: Metric, deviation: Option<f64>, samples: Option<u64>) {
        let Some(figure) = self.stated.get_mut(metric) else { return };
        figure.deviation =
            deviation.filter(|deviation| deviation.is_finite() && *deviation >= 0.0 && samples != Some(1));
        figure.samples = samples.and_then(|samples| u32::try_from(samples).ok()).filter(|samples| *samples > 0);
    }

    /// Sets the median and the mean, and each percentile that has enough samples to mean something.
    pub fn set_samples(&mut self, metric: Metric, samples: &[f64]) {
        self.set(metric, stats::median(samples));
        self.set(metric.at(Statistic::Mean), stats::mean(samples));
        for (statistic, share, needed) in
            [(Statistic::P90, 0.9, 10), (Statistic::P95, 0.95, 20), (Statistic::P99, 0.99, 100)]
        {
            if samples.len() >= needed {
                self.set(metric.at(statistic), stats::percentile(samples, share));
            }
        }
    }

    /// Takes over all of the other's figures, but not its counts.
    pub fn extend(&mut self, other: &Self) {
        for (metric, figure) in other.iter() {
            self.set(metric, Some(figure.value));
            self.set_spread(metric, figure.deviation, figure.samples.map(u64::from));
        }
    }

    /// What these hold besides all of `part`; `None` if they disagree with it.
    pub fn beyond(&self, part: &Self) -> Option<Self> {
        let holds_all = part.iter().all(|(metric, figure)| self.stated(metric) == Some(figure));
        let stated = self.iter().filter(|(metric, _)| part.stated(*metric).is_none()).collect();
        (holds_all && self.counts == part.counts).then(|| Self { stated, counts: Counts::default() })
    }

    /// With all its statistics.
    pub fn remove(&mut self, metric: Metric) {
        self.stated = self.iter().filter(|(own, _)| own.bare() != metric.bare()).collect();
    }

    /// Only what was recorded under exactly this metric and statistic.
    pub fn stated(&self, metric: Metric) -> Option<Figure> {
        self.stated.get(metric).copied()
    }

    /// A bare metric is the median, or the mean where the tool gives no median.
    pub fn get(&self, metric: Metric) -> Option<Figure> {
        self.stated(if self.is_mean(metric) { metric.at(Statistic::Mean) } else { metric })
    }

    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.get(metric).map(|figure| figure.value)
    }

    /// Whether the value is a mean where a reader would expect a median.
    pub fn is_mean(&self, metric: Metric) -> bool {
        metric.is_bare() && self.stated(metric).is_none() && self.stated(metric.at(Statistic::Mean)).is_some()
    }

    /// In any statistic.
    pub fn has(&self, metric: Metric) -> bool {
        self.stated.contains_any(metric)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Metric, Figure)> {
        self.stated.iter().map(|(metric, own)| (metric, *own))
    }
}
