//! Per-request records on the wire.

use serde::Deserialize;

use crate::formats::json::{Count, Number, Samples};
use crate::model::{Checkpoint, Ending, Records, RequestRecord, Tokens, Window};

#[derive(Deserialize)]
#[serde(expecting = "an object with `requests`")]
pub struct WireRecords {
    window: Option<WireWindow>,
    #[serde(default)]
    requests: Samples<Request>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `start_s` and `end_s`")]
struct WireWindow {
    start_s: Time,
    end_s: Time,
}

#[derive(Deserialize)]
#[serde(expecting = "a request")]
struct WireRequest {
    sent_s: Time,
    #[serde(default)]
    prompt_tokens: Count,
    #[serde(default)]
    cached_tokens: Count,
    ending: WireEnding,
    #[serde(default)]
    progress: Samples<(Time, Total)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum WireEnding {
    Completed,
    Cut,
    Failed,
}

#[derive(Deserialize)]
#[serde(try_from = "Number")]
struct Time(f64);

impl TryFrom<Number> for Time {
    type Error = &'static str;

    fn try_from(number: Number) -> Result<Self, Self::Error> {
        number.0.filter(|seconds| seconds.is_finite()).map(Self).ok_or("a time in seconds is missing")
    }
}

#[derive(Deserialize)]
#[serde(try_from = "Count")]
struct Total(Tokens);

impl TryFrom<Count> for Total {
    type Error = &'static str;

    fn try_from(count: Count) -> Result<Self, Self::Error> {
        count.tokens().map(Self).ok_or("a count of tokens is missing")
    }
}

/// Converted as it is parsed, so that a long list is never in memory twice.
#[derive(Deserialize)]
#[serde(from = "WireRequest")]
struct Request(RequestRecord);

impl From<WireRequest> for Request {
    fn from(wire: WireRequest) -> Self {
        Self(RequestRecord {
            sent: wire.sent_s.0,
            prompt_tokens: wire.prompt_tokens.tokens(),
            cached_tokens: wire.cached_tokens.tokens(),
            progress: wire.progress.iter().map(|(at, total)| Checkpoint { at: at.0, tokens: total.0 }).collect(),
            ending: match wire.ending {
                WireEnding::Completed => Ending::Completed,
                WireEnding::Cut => Ending::Cut,
                WireEnding::Failed => Ending::Failed,
            },
        })
    }
}

impl From<WireRecords> for Records {
    fn from(wire: WireRecords) -> Self {
        Self {
            window: wire.window.map(|window| Window { start: window.start_s.0, end: window.end_s.0 }),
            requests: wire.requests.0.into_iter().map(|request| request.0).collect(),
        }
    }
}

/// Why these records cannot be what a client saw.
pub fn contradiction(records: &Records) -> Option<&'static str> {
    if records.window.is_some_and(|window| window.end < window.start) {
        return Some("its window ends before it starts");
    }
    records.requests.iter().find_map(|request| {
        if request.progress.first().is_some_and(|first| first.at < request.sent) {
            Some("a request received tokens before it was sent")
        } else if !request.progress.is_sorted_by(|a, b| a.at <= b.at && a.tokens <= b.tokens) {
            Some("a request's times or token counts run backwards")
        } else {
            None
        }
    })
}

/// The checkpoints that the figures depend on: the first, the last, and those beside an edge of the window.
pub fn needed(progress: &[Checkpoint], window: Option<Window>) -> impl Iterator<Item = &Checkpoint> {
    let side = move |point: &Checkpoint| window.map(|window| (point.at > window.start, point.at > window.end));
    progress.chunk_by(move |a, b| side(a) == side(b)).flat_map(|stretch| {
        let last = stretch.last().filter(|_| stretch.len() > 1);
        stretch.first().into_iter().chain(last)
    })
}
