//! The figures that a matrix can show.

use super::{Figures, Latency, Speed, Statistic, human};

/// The figure that a matrix shows in its cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Metric {
    /// Output tokens per second across all requests.
    #[default]
    Total,
    /// Output tokens per second of one request.
    PerRequest,
    /// Time to first token.
    Ttft,
    /// Time between tokens.
    Tbt,
}

/// Everything that differs between metrics.
struct Definition {
    key: &'static str,
    label: &'static str,
    name: &'static str,
    caption: &'static str,
    meaning: &'static str,
    quantity: Quantity,
    show: fn(f64) -> String,
}

enum Quantity {
    /// In tok/s; more is better.
    Speed(fn(&Figures) -> Option<Speed>),
    /// In ms; less is better.
    Time(fn(&Figures) -> Option<Latency>),
}

impl Metric {
    pub(crate) const ALL: [Self; 4] = [Self::Total, Self::PerRequest, Self::Ttft, Self::Tbt];

    fn definition(self) -> &'static Definition {
        match self {
            Self::Total => &Definition {
                key: "total",
                label: "Total",
                name: "Total tok/s",
                caption: "total tok/s across all requests",
                meaning: "Output tokens of all requests together, per second. What the server delivers.",
                quantity: Quantity::Speed(|figures| figures.total),
                show: human::speed,
            },
            Self::PerRequest => &Definition {
                key: "per-request",
                label: "Per request",
                name: "Per request tok/s",
                caption: "tok/s of each request",
                meaning: "The speed of the median request once its first token has arrived. What one user sees. \
                          It is measured, so it need not equal the total divided by the requests.",
                quantity: Quantity::Speed(|figures| figures.per_request),
                show: human::speed,
            },
            Self::Ttft => &Definition {
                key: "ttft",
                label: "TTFT",
                name: "TTFT",
                caption: "time to first token, lower is better",
                meaning: "Time to first token: from sending a request to its first generated text, \
                          waiting in the server's queue included.",
                quantity: Quantity::Time(|figures| figures.ttft),
                show: human::wait,
            },
            Self::Tbt => &Definition {
                key: "tbt",
                label: "Between tokens",
                name: "Time between tokens",
                caption: "time between tokens, lower is better",
                meaning: "A request's generating time divided by the tokens that arrived in it. \
                          Percentiles are over requests, so they do not show single stalls.",
                quantity: Quantity::Time(|figures| figures.tbt),
                show: human::gap,
            },
        }
    }

    pub(crate) fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|metric| metric.key() == key)
    }

    /// As typed after `--metric`.
    pub(crate) fn key(self) -> &'static str {
        self.definition().key
    }

    /// On the switch.
    pub(crate) fn label(self) -> &'static str {
        self.definition().label
    }

    /// Over a column.
    pub(crate) fn name(self) -> &'static str {
        self.definition().name
    }

    /// Beside a matrix's heading.
    pub(crate) fn caption(self) -> &'static str {
        self.definition().caption
    }

    pub(crate) fn meaning(self) -> &'static str {
        self.definition().meaning
    }

    pub(crate) fn higher_is_better(self) -> bool {
        matches!(self.definition().quantity, Quantity::Speed(_))
    }

    /// Of [`Metric::value`].
    pub(crate) fn unit(self) -> &'static str {
        if self.higher_is_better() { "tok/s" } else { "ms" }
    }

    pub(crate) fn value(self, figures: &Figures) -> Option<f64> {
        match self.definition().quantity {
            Quantity::Speed(speed) => speed(figures).map(Speed::get),
            Quantity::Time(time) => time(figures).map(|latency| latency.typical.get()),
        }
    }

    pub(crate) fn latency(self, figures: &Figures) -> Option<Latency> {
        match self.definition().quantity {
            Quantity::Speed(_) => None,
            Quantity::Time(time) => time(figures),
        }
    }

    /// Whether the value is a mean where a reader would expect a median.
    pub(crate) fn is_mean(self, figures: &Figures) -> bool {
        let statistic = match self {
            Self::PerRequest => figures.per_request.map(|_| figures.per_request_statistic),
            _ => self.latency(figures).map(|latency| latency.statistic),
        };
        statistic == Some(Statistic::Mean)
    }

    /// `2,724.9` or `232 ms`: times change their unit, so they always carry it.
    pub(crate) fn show(self, value: f64) -> String {
        (self.definition().show)(value)
    }

    pub(crate) fn show_with_unit(self, value: f64) -> String {
        self.show(value) + if self.higher_is_better() { " tok/s" } else { "" }
    }
}
