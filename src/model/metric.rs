//! Every kind of figure, in one table. A new row is all that flags, files, pages and studies need.

use std::sync::LazyLock;

use super::human::{self, ShortText};

/// What is measured, and which statistic of it: `total`, `ttft:p95`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Metric {
    row: Row,
    pub statistic: Statistic,
}

/// How one figure is drawn from many requests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Statistic {
    /// What a bare key means. It also stands for the one figure of a metric that has no spread over requests.
    #[default]
    Median,
    Mean,
    P90,
    P95,
    P99,
    Max,
}

impl Statistic {
    pub const ALL: [Self; 6] = [Self::Median, Self::Mean, Self::P90, Self::P95, Self::P99, Self::Max];

    pub fn key(self) -> &'static str {
        ["median", "mean", "p90", "p95", "p99", "max"][self as usize]
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|statistic| statistic.key().eq_ignore_ascii_case(key))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Better {
    Higher,
    Lower,
    Neither,
}

struct Definition {
    /// As typed after `--metric`.
    key: &'static str,
    /// Its name in result files and CSV, in two parts between which a statistic goes.
    column: (&'static str, &'static str),
    label: &'static str,
    name: &'static str,
    /// In a sentence.
    noun: &'static str,
    caption: &'static str,
    meaning: &'static str,
    unit: &'static str,
    better: Better,
    show: fn(f64) -> ShortText,
    statistics: &'static [Statistic],
    /// The values that can be true. Where 0 is not among them, tools write it for "not measured".
    admits: fn(f64) -> bool,
    /// Whether it is computed from other figures and the setup, and so never stored.
    is_derived: bool,
}

const OVER_REQUESTS: &[Statistic] =
    &[Statistic::Median, Statistic::Mean, Statistic::P90, Statistic::P95, Statistic::P99];

const SPEED: Definition = Definition {
    key: "",
    column: ("", ""),
    label: "",
    name: "",
    noun: "",
    caption: "",
    meaning: "",
    unit: "tok/s",
    better: Better::Higher,
    show: human::speed,
    statistics: &[Statistic::Median],
    admits: |value| value.is_normal() && value > 0.0,
    is_derived: false,
};
const TIME: Definition =
    Definition { unit: "ms", better: Better::Lower, show: human::wait, statistics: OVER_REQUESTS, ..SPEED };
const RATE: Definition = Definition { unit: "req/s", show: human::significant, ..SPEED };
const SHARE: Definition =
    Definition { unit: "%", show: human::percent, admits: |value| (0.0..=100.0).contains(&value), ..SPEED };

macro_rules! metrics {
    ($($name:ident = $definition:expr;)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        enum Row { $($name),+ }

        static TABLE: &[Definition] = &[$($definition),+];

        #[allow(dead_code, reason = "a metric is whole without code that names it")]
        impl Metric {
            $(pub const $name: Self = Self { row: Row::$name, statistic: Statistic::Median };)+
            /// The bare metrics, in the order of the table.
            pub const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}

// CSV columns follow this order and may not move, so a new metric goes last.
metrics! {
    TOTAL = Definition {
        key: "total", column: ("total", "_tok_s"), label: "Total", name: "Total tok/s",
        noun: "total speed", caption: "total tok/s across all requests",
        meaning: "Output tokens of all requests together, per second. What the server delivers.",
        ..SPEED
    };
    PER_REQUEST = Definition {
        key: "per-request", column: ("per_request", "_tok_s"), label: "Per request", name: "Per request tok/s",
        noun: "speed per request", caption: "tok/s of each request",
        meaning: "The speed of the median request once its first token has arrived. What one user sees. \
                  It is measured, so it need not equal the total divided by the requests.",
        statistics: OVER_REQUESTS, ..SPEED
    };
    TTFT = Definition {
        key: "ttft", column: ("ttft", "_ms"), label: "TTFT", name: "TTFT",
        noun: "TTFT", caption: "time to first token, lower is better",
        meaning: "Time to first token: from sending a request to its first generated text, \
                  waiting in the server's queue included.",
        ..TIME
    };
    TBT = Definition {
        key: "tbt", column: ("tbt", "_ms"), label: "Between tokens", name: "Time between tokens",
        noun: "time between tokens", caption: "time between tokens, lower is better",
        meaning: "A request's generating time divided by the tokens that arrived in it. \
                  Percentiles are over requests, so they do not show single stalls.",
        show: human::gap, ..TIME
    };
    LATENCY = Definition {
        key: "latency", column: ("latency", "_ms"), label: "Latency", name: "Request latency",
        noun: "latency", caption: "time of a whole request, lower is better",
        meaning: "From sending a request to its last token. It grows with the length of the answer.",
        ..TIME
    };
    STALL = Definition {
        key: "stall", column: ("stall", "_ms"), label: "Stall", name: "Gap between chunks",
        noun: "gap between chunks", caption: "gap between two chunks of a stream, lower is better",
        meaning: "The gap between two chunks of one stream, which may each hold several tokens. \
                  Its tail is what a user sees as a stutter.",
        show: human::gap, statistics: &Statistic::ALL, ..TIME
    };
    COMBINED = Definition {
        key: "combined", column: ("combined", "_tok_s"), label: "Combined", name: "Combined tok/s",
        noun: "combined speed", caption: "prompt and output tok/s together",
        meaning: "Prompt and output tokens together, per second. Long prompts raise it, so it is no decode speed.",
        ..SPEED
    };
    REQUESTS = Definition {
        key: "requests", column: ("requests", "_per_s"), label: "Requests", name: "Requests per second",
        noun: "request rate", caption: "completed requests per second",
        meaning: "Requests that completed, per second.",
        ..RATE
    };
    GOODPUT = Definition {
        key: "goodput", column: ("goodput", "_per_s"), label: "Goodput", name: "Goodput, req/s",
        noun: "goodput", caption: "requests per second that met the tool's targets",
        meaning: "Requests that completed within the latency targets given to the benchmark tool, per second.",
        admits: |value| value.is_finite() && value >= 0.0, ..RATE
    };
    POWER = Definition {
        key: "power", column: ("power", "_w"), label: "Power", name: "Power, W",
        noun: "power", caption: "watts of all GPUs, lower is better",
        meaning: "What all the GPUs drew, as a mean over the cell. The rest of the machine is not counted.",
        unit: "W", better: Better::Lower, show: human::significant, ..SPEED
    };
    TOKENS_PER_JOULE = Definition {
        key: "tokens-per-joule", column: ("tokens_per_joule", ""), label: "Tokens per joule", name: "Tokens per joule",
        noun: "energy efficiency", caption: "tokens per joule of GPU energy",
        meaning: "The total speed divided by the power of the GPUs.",
        unit: "tok/J", show: human::significant, is_derived: true, ..SPEED
    };
    ACCEPTANCE = Definition {
        key: "acceptance", column: ("acceptance", "_percent"), label: "Acceptance", name: "Draft acceptance",
        noun: "draft acceptance", caption: "share of drafted tokens that were accepted",
        meaning: "In speculative decoding, the share of drafted tokens that the model accepted. \
                  It depends on the text.",
        ..SHARE
    };
    ACCEPTANCE_LENGTH = Definition {
        key: "acceptance-length", column: ("acceptance_length", ""), label: "Accepted length",
        name: "Tokens per draft step", noun: "accepted length",
        caption: "tokens per step of speculative decoding",
        meaning: "In speculative decoding, the tokens that one step yields on average, the model's own included.",
        unit: "tokens", show: human::significant, ..SPEED
    };
    CACHE_HIT = Definition {
        key: "cache-hit", column: ("cache_hit", "_percent"), label: "Cache hits", name: "Cache hits",
        noun: "share of cache hits", caption: "share of prompt tokens found in the cache",
        meaning: "The share of prompt tokens that the server found in its cache, and so did not compute.",
        better: Better::Neither, ..SHARE
    };
    PER_GPU = Definition {
        key: "per-gpu", column: ("tok_s_per_gpu", ""), label: "Per GPU", name: "Tok/s per GPU",
        noun: "speed per GPU", caption: "total tok/s for each GPU in use",
        meaning: "The total speed divided by the GPUs that the server used.",
        is_derived: true, ..SPEED
    };
    COST = Definition {
        key: "cost", column: ("cost_per_million_tokens", ""), label: "Cost", name: "Cost per 1M tokens",
        noun: "cost", caption: "cost of a million output tokens, lower is better",
        meaning: "The machine's price per hour over the output tokens of an hour, with the server busy throughout.",
        unit: "per 1M tokens", better: Better::Lower, show: human::money, is_derived: true, ..SPEED
    };
}

impl Metric {
    /// Those that nearly every tool gives.
    pub const BASIC: [Self; 4] = [Self::TOTAL, Self::PER_REQUEST, Self::TTFT, Self::TBT];

    fn definition(self) -> &'static Definition {
        &TABLE[self.row()]
    }

    /// Its place in the table.
    pub(super) fn row(self) -> usize {
        self.row as usize
    }

    /// Every metric with each of its statistics, in order.
    pub fn every() -> impl Iterator<Item = Self> {
        Self::ALL.iter().flat_map(|metric| metric.statistics())
    }

    /// This metric with each statistic that it can have, the bare one first.
    pub fn statistics(self) -> impl Iterator<Item = Self> {
        self.definition().statistics.iter().map(move |statistic| self.at(*statistic))
    }

    pub const fn at(self, statistic: Statistic) -> Self {
        Self { statistic, ..self }
    }

    pub const fn bare(self) -> Self {
        self.at(Statistic::Median)
    }

    pub fn is_bare(self) -> bool {
        self.statistic == Statistic::Median
    }

    /// Reads `ttft` or `ttft:p95`. The error says what there is instead.
    pub fn parse(text: &str) -> Result<Self, String> {
        let typed = text.trim().to_lowercase().replace('_', "-");
        let (key, statistic) = typed.split_once(':').unwrap_or((&typed, "median"));
        let keys = || Self::ALL.iter().map(|metric| metric.definition().key);
        let Some(metric) = Self::ALL.iter().find(|metric| metric.definition().key == key) else {
            let hint = human::nearest(key, keys()).map_or(String::new(), |near| format!("did you mean `{near}`? "));
            return Err(format!("there is no such metric; {hint}use one of {}", keys().collect::<Vec<_>>().join(", ")));
        };
        metric.statistics().find(|metric| metric.statistic.key() == statistic).ok_or_else(|| {
            let choices: Vec<&str> = metric.statistics().map(Self::key).collect();
            format!("`{key}` has no such statistic; use {}", choices.join(", "))
        })
    }

    fn joined(self, before: &str, separator: &str, after: &str) -> String {
        let statistic = if self.is_bare() { ["", ""] } else { [separator, self.statistic.key()] };
        [before, statistic[0], statistic[1], after].concat()
    }

    fn names(self) -> &'static Names {
        static NAMES: LazyLock<Vec<[Names; Statistic::ALL.len()]>> =
            LazyLock::new(|| Metric::ALL.iter().map(|row| Statistic::ALL.map(|of| Names::of(row.at(of)))).collect());
        &NAMES[self.row()][self.statistic as usize]
    }

    /// As typed after `--metric`.
    pub fn key(self) -> &'static str {
        &self.names().key
    }

    /// In result files and CSV: `ttft_p95_ms`.
    pub fn column(self) -> String {
        let (stem, unit) = self.definition().column;
        self.joined(stem, "_", unit)
    }

    /// Of something said about the figure: `ttft_mean_stddev`.
    pub fn column_of(self, what: &str) -> String {
        self.joined(self.definition().column.0, "_", "_") + what
    }

    /// On a switch.
    pub fn label(self) -> &'static str {
        &self.names().label
    }

    /// Over a column.
    pub fn name(self) -> &'static str {
        &self.names().name
    }

    /// Beside a matrix's heading.
    pub fn caption(self) -> &'static str {
        &self.names().caption
    }

    /// In a sentence, without the statistic.
    pub fn noun(self) -> &'static str {
        self.definition().noun
    }

    pub fn meaning(self) -> &'static str {
        self.definition().meaning
    }

    pub fn unit(self) -> &'static str {
        self.definition().unit
    }

    pub fn better(self) -> Better {
        self.definition().better
    }

    pub fn is_derived(self) -> bool {
        self.definition().is_derived
    }

    pub fn admits(self, value: f64) -> bool {
        (self.definition().admits)(value) && self.definition().statistics.contains(&self.statistic)
    }

    /// `2,724.9`, `232 ms` or `61.5%`: times change their unit, so they always carry it.
    pub fn show(self, value: f64) -> ShortText {
        (self.definition().show)(value)
    }

    pub fn show_with_unit(self, value: f64) -> ShortText {
        match self.unit() {
            "ms" | "%" => self.show(value),
            unit => self.show(value) + " " + unit,
        }
    }
}

/// What a metric is called, with its statistic.
struct Names {
    key: String,
    label: String,
    name: String,
    caption: String,
}

impl Names {
    fn of(metric: Metric) -> Self {
        let Definition { key, label, name, caption, .. } = *metric.definition();
        Self {
            key: metric.joined(key, ":", ""),
            label: metric.joined(label, " ", ""),
            name: metric.joined(name, " ", ""),
            caption: if metric.is_bare() { caption.into() } else { format!("{} {caption}", metric.statistic.key()) },
        }
    }
}
