//! One cell of a matrix, measured once.

use super::date::Date;
use super::figures::Figures;
use super::position::{Load, Phase};
use super::records::Records;
use super::text::Text;
use super::units::Tokens;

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
    /// Where each row of a file has a date of its own.
    pub date: Option<Date>,
}

impl Measurement {
    pub fn new(phase: Phase, context: Option<Tokens>, load: Load, outcome: Outcome) -> Self {
        Self { phase, context, load, outcome, remarks: Vec::new(), records: None, date: None }
    }

    /// Equal for repeats, and sorts in table order.
    pub fn position(&self) -> (Phase, Option<Tokens>, Load) {
        (self.phase, self.context, self.load)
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
            (_, Some(figures)) => (figures.counts.completed, figures.counts.output_tokens),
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
                "the server did not hold the load steadily as asked, so the figures may describe a lighter one.",
            ),
            Self::Partial => {
                ("partial", "Partly failed", "some requests failed or stalled; the figures cover what arrived.")
            }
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
