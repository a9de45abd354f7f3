//! One cell of a matrix, measured once.

use super::{Millis, Positive, Records, RequestRate, Seconds, Speed, Text, Tokens, human, stats};

#[derive(Debug, Clone, PartialEq)]
pub struct Measurement {
    pub phase: Phase,
    /// `None` when the file does not tell, as when no request succeeded.
    pub context: Option<Tokens>,
    pub load: Load,
    pub outcome: Outcome,
    /// Sentences that qualify the figures without changing the status.
    pub remarks: Vec<Text>,
    /// What the figures were computed from, when the runner took them.
    pub records: Option<Box<Records>>,
}

impl Measurement {
    pub fn new(phase: Phase, context: Option<Tokens>, load: Load, outcome: Outcome) -> Self {
        Self { phase, context, load, outcome, remarks: Vec::new(), records: None }
    }

    /// Equal for repeats, and sorts in table order.
    pub fn position(&self) -> (Phase, Option<Tokens>, Load) {
        (self.phase, self.context, self.load)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Prefill,
    Decode,
    EndToEnd,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Prefill, Self::Decode, Self::EndToEnd];

    pub fn key(self) -> &'static str {
        match self {
            Self::Prefill => "prefill",
            Self::Decode => "decode",
            Self::EndToEnd => "end_to_end",
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Prefill => "Prefill",
            Self::Decode => "Sustained decode",
            Self::EndToEnd => "End to end",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Prefill => "Prompt tokens divided by the time to the first token, with a cold cache.",
            Self::Decode => "Output tokens per second once every request is generating.",
            Self::EndToEnd => {
                "Output tokens divided by a time that includes prefill, so not comparable with sustained decode."
            }
        }
    }
}

/// How hard the server was pushed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Load {
    /// This many requests were kept in flight.
    AtOnce(u32),
    /// Requests arrived at this rate, however many were still running.
    Rate(RequestRate),
    /// The file names neither, as for a replayed trace or an unlimited flood.
    Unstated,
}

impl Load {
    pub fn at_once(self) -> Option<u32> {
        match self {
            Self::AtOnce(requests) => Some(requests),
            _ => None,
        }
    }

    pub fn rate(self) -> Option<RequestRate> {
        match self {
            Self::Rate(rate) => Some(rate),
            _ => None,
        }
    }

    /// For a column head: `16`, `2.5 req/s`.
    pub fn label(self) -> String {
        match self {
            Self::AtOnce(requests) => human::count(requests.into()),
            Self::Rate(rate) => human::plain(rate.get()) + " req/s",
            Self::Unstated => "Not fixed".into(),
        }
    }

    /// For a sentence: `16 requests`.
    pub fn phrase(self) -> String {
        match self {
            Self::AtOnce(requests) => human::counted(requests as usize, "request"),
            Self::Rate(_) => self.label(),
            Self::Unstated => "no fixed load".into(),
        }
    }
}

/// Only the first three have figures, so a withheld cell has no speed to show by mistake.
/// Each `Text` is the reason in words, in lower case and without a full stop.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Valid(Figures),
    Queued(Figures, Text),
    Partial(Figures, Text),
    Looped(Text),
    OverCapacity(Text),
    Failed(Text),
    Implausible(Text),
    NotRun(Text),
}

impl Outcome {
    pub fn status(&self) -> Status {
        match self {
            Self::Valid(_) => Status::Valid,
            Self::Queued(..) => Status::Queued,
            Self::Partial(..) => Status::Partial,
            Self::Looped(_) => Status::Looped,
            Self::OverCapacity(_) => Status::OverCapacity,
            Self::Failed(_) => Status::Failed,
            Self::Implausible(_) => Status::Implausible,
            Self::NotRun(_) => Status::NotRun,
        }
    }

    /// The figures that may be shown, marked or not.
    pub fn figures(&self) -> Option<&Figures> {
        match self {
            Self::Valid(figures) | Self::Queued(figures, _) | Self::Partial(figures, _) => Some(figures),
            _ => None,
        }
    }

    pub fn reason(&self) -> Option<&Text> {
        match self {
            Self::Valid(_) => None,
            Self::Queued(_, reason)
            | Self::Partial(_, reason)
            | Self::Looped(reason)
            | Self::OverCapacity(reason)
            | Self::Failed(reason)
            | Self::Implausible(reason)
            | Self::NotRun(reason) => Some(reason),
        }
    }

    /// Completed requests and output tokens. Looped output is discarded, so it counts none of either.
    pub fn counts(&self) -> (Option<u64>, Option<Tokens>) {
        match (self, self.figures()) {
            (Self::Looped(_), _) => (Some(0), Some(Tokens(0))),
            (_, Some(figures)) => (figures.completed, figures.output_tokens),
            _ => (None, None),
        }
    }
}

/// In the order in which a status stands for a cell whose repeats disagree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Status {
    Valid,
    Queued,
    Partial,
    Looped,
    OverCapacity,
    Failed,
    Implausible,
    NotRun,
}

impl Status {
    pub const ALL: [Self; 8] = [
        Self::Valid,
        Self::Queued,
        Self::Partial,
        Self::Looped,
        Self::OverCapacity,
        Self::Failed,
        Self::Implausible,
        Self::NotRun,
    ];

    pub fn key(self) -> &'static str {
        self.words().0
    }

    pub fn label(self) -> &'static str {
        self.words().1
    }

    /// Follows the label and a colon in a legend.
    pub fn meaning(self) -> &'static str {
        self.words().2
    }

    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Valid => ("valid", "Valid", "measured as planned."),
            Self::Queued => (
                "queued",
                "Queued",
                "the server ran fewer requests at once than asked, so the figures describe a lighter load.",
            ),
            Self::Partial => ("partial", "Partly failed", "some requests failed; the figures cover the rest."),
            Self::Looped => ("looped", "Looped", "the output fell into repetition, so its speed is withheld."),
            Self::OverCapacity => (
                "over_capacity",
                "Over capacity",
                "skipped, because these requests would not fit the KV cache or the model's context.",
            ),
            Self::Failed => ("failed", "Failed", "the test gave no usable result."),
            Self::Implausible => {
                ("implausible", "Implausible", "the recorded figure cannot be true, so it is withheld.")
            }
            Self::NotRun => ("not_run", "Not run", "planned, but not measured."),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Figures {
    /// Output tokens of all requests per second; for prefill, prompt tokens per second.
    pub total: Option<Speed>,
    pub per_request: Option<Speed>,
    pub per_request_statistic: Statistic,
    pub ttft: Option<Latency>,
    pub tbt: Option<Latency>,
    pub avg_active: Option<Positive>,
    pub completed: Option<u64>,
    pub failed: Option<u64>,
    /// The real size of one prompt, where it differs from the nominal context.
    pub prompt_tokens: Option<Tokens>,
    pub output_tokens: Option<Tokens>,
    pub measured: Option<Seconds>,
}

/// How one figure was drawn from many requests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Statistic {
    #[default]
    Median,
    Mean,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Latency {
    pub typical: Millis,
    pub statistic: Statistic,
    pub p90: Option<Millis>,
    pub p95: Option<Millis>,
    pub p99: Option<Millis>,
}

impl Latency {
    pub fn median(typical: Millis) -> Self {
        Self { typical, statistic: Statistic::Median, p90: None, p95: None, p99: None }
    }

    pub fn mean(typical: Millis) -> Self {
        Self { statistic: Statistic::Mean, ..Self::median(typical) }
    }

    /// The median, and each percentile that has enough samples to mean something.
    pub fn of_samples(ms: &[f64]) -> Option<Self> {
        let tail =
            |share: f64, needed: usize| Millis::new(stats::percentile(ms, share).filter(|_| ms.len() >= needed)?);
        Some(Self {
            p90: tail(0.90, 10),
            p95: tail(0.95, 20),
            p99: tail(0.99, 100),
            ..Self::median(Millis::new(stats::median(ms)?)?)
        })
    }
}
