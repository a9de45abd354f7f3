//! Where a measurement stands in a matrix: its phase and its load.

use super::human;
use super::units::RequestRate;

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
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
