//! What a speed is worth per GPU, per joule and in money. Unknown facts give no figure.

use crate::model::{Figure, Figures, Metric, Phase, Price, Setup, Value, key};

/// What a setup adds to the figures of its measurements.
#[derive(Debug, Clone, Copy, Default)]
pub struct Economy {
    gpus: Option<u32>,
    price_per_hour: Option<Price>,
    pub(super) request_cap: Option<f64>,
}

impl Economy {
    pub fn of(setup: &Setup) -> Self {
        let request_cap =
            setup.value(key::REQUEST_CAP).and_then(|cap| Value::parse_length(cap.text().clone()).number());
        Self { gpus: setup.get(key::GPU_COUNT), price_per_hour: setup.get(key::PRICE_PER_HOUR), request_cap }
    }

    /// Any metric of a measurement, whether it is recorded or derived.
    pub fn figure(self, phase: Phase, figures: &Figures, metric: Metric) -> Option<Figure> {
        if metric.is_derived() { self.derived(phase, figures, metric) } else { figures.get(metric) }
    }

    fn derived(self, phase: Phase, figures: &Figures, metric: Metric) -> Option<Figure> {
        let total = figures.get(Metric::TOTAL)?;
        let value = match metric {
            Metric::TOKENS_PER_JOULE => total.value / figures.value(Metric::POWER)?,
            Metric::PER_GPU => total.value / f64::from(self.gpus?),
            Metric::COST if phase != Phase::Prefill => self.price_per_hour?.get() / (total.value * 3600.0 / 1e6),
            _ => return None,
        };
        let deviation = total.deviation.map(|deviation| deviation / total.value * value);
        metric.admits(value).then_some(Figure { value, deviation, ..total })
    }
}
