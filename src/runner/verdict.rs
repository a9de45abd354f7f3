//! From what was seen to a status, a reason and remarks. Pure.

use super::sustain::Observation;
use super::trace::{self, Counting, Trace};
use crate::model::{Ending, Figures, Outcome, Phase, Records, RequestRecord, Text, Window, human, stats};

/// Beyond this many requests a cell keeps only its figures, so that short outputs cannot bloat the file.
const MAX_RECORDS: usize = 2048;
/// Faster than this for one request, with the stream idle nearly all the time, is a buffer emptying.
const BURST_TOK_S: f64 = 5000.0;

pub struct Verdict {
    pub outcome: Outcome,
    pub remarks: Vec<Text>,
    pub records: Option<Records>,
}

impl Verdict {
    pub fn failed(reason: Text) -> Self {
        Self::withheld(Outcome::Failed(reason))
    }

    pub fn withheld(outcome: Outcome) -> Self {
        Self { outcome, remarks: Vec::new(), records: None }
    }

    fn measured(outcome: Outcome, remarks: impl IntoIterator<Item = Option<Text>>, records: Records) -> Self {
        let records = Some(records).filter(|records| records.requests.len() <= MAX_RECORDS);
        Self { outcome, remarks: remarks.into_iter().flatten().collect(), records }
    }
}

/// How the server counted when the run began.
#[derive(Debug, Clone, Copy)]
pub struct Calibration {
    pub counting: Counting,
    pub tokens_per_event: f64,
}

pub fn prefill(context: u64, traces: &[Trace], lag: Option<Text>) -> Verdict {
    let failures = Failures::among(traces);
    let mut requests: Vec<RequestRecord> = traces.iter().map(|trace| trace.record(1.0)).collect();
    // The wait of a failed sample is no cold prefill.
    requests.iter_mut().filter(|request| request.ending == Ending::Failed).for_each(|request| request.progress.clear());
    let records = Records { window: None, requests };
    let figures = records.figures(Phase::Prefill);
    let remarks = [off_target(context, &figures), lag];
    match failures {
        _ if figures.total.is_none() => Verdict::failed(Failures::or_silence(failures)),
        Some(failures) => Verdict::measured(Outcome::Partial(figures, failures.reason()), remarks, records),
        None => Verdict::measured(Outcome::Valid(figures), remarks, records),
    }
}

pub fn decode(context: u64, seen: Observation, calibration: Calibration) -> Verdict {
    if seen.traces.iter().any(|trace| trace.looped) {
        return Verdict::withheld(Outcome::Looped(Text::new(
            "the output kept repeating the same text, in two attempts",
        )));
    }
    let mut failures = Failures::among(&seen.traces);
    let Some(window) = seen.window else { return Verdict::failed(Failures::or_silence(failures)) };
    let scale = trace::tokens_per_event(&seen.traces).unwrap_or(calibration.tokens_per_event);
    let mut records =
        Records { window: Some(window), requests: seen.traces.iter().map(|trace| trace.record(scale)).collect() };

    let gauges = median_gauges(&seen);
    let queued_by_gauges = gauges.filter(|(running, waiting)| *waiting >= 1.0 && *running < seen.lanes as f64);
    // A request that the scheduler has set aside is silent too, but it has not failed.
    if queued_by_gauges.is_none() {
        fail_stalled(&mut records, window, &mut failures);
    }
    let figures = records.figures(Phase::Decode);
    let active = figures.avg_active.map_or(0.0, |active| active.get());
    if figures.total.is_none() || mostly_from_failed(&records, &figures) {
        return Verdict::failed(Failures::or_silence(failures));
    }
    if active < 0.1 * seen.lanes as f64 && figures.per_request.is_none_or(|speed| speed.get() > BURST_TOK_S) {
        return Verdict::failed(Text::new("each reply arrived all at once, as when a proxy buffers the stream"));
    }

    let remarks = [
        off_target(context, &figures),
        cold_cache(context, &records),
        other_traffic(gauges, seen.lanes),
        worse_counting(&seen.traces, calibration.counting),
        seen.lag,
    ];
    let queued = match queued_by_gauges {
        Some((running, _)) => Some(running),
        None => never_all_at_once(&records, window, seen.lanes, active).then_some(active),
    };
    let outcome = match (failures, queued) {
        (Some(failures), _) => Outcome::Partial(figures, failures.reason()),
        (None, Some(running)) => {
            let running = human::plain((running * 10.0).round() / 10.0);
            Outcome::Queued(figures, Text::new(&format!("the server ran {running} of {} requests at once", seen.lanes)))
        }
        (None, None) => Outcome::Valid(figures),
    };
    Verdict::measured(outcome, remarks, records)
}

struct Failures {
    count: usize,
    of: usize,
    first: Text,
}

impl Failures {
    fn among(traces: &[Trace]) -> Option<Self> {
        let mut failures = traces.iter().filter_map(|trace| trace.failure.as_ref());
        let first = failures.next()?.message.clone();
        Some(Self { count: 1 + failures.count(), of: traces.len(), first })
    }

    fn reason(self) -> Text {
        let (count, of) = (human::count(self.count as u64), human::counted(self.of, "request"));
        Text::new(&format!("{count} of {of} failed: {}", self.first))
    }

    fn or_silence(failures: Option<Self>) -> Text {
        failures.map_or_else(|| Text::new("no token arrived in the timed window"), Self::reason)
    }
}

/// The window usually closes long before the timeout, so a stream that has gone quiet is caught here.
fn fail_stalled(records: &mut Records, window: Window, failures: &mut Option<Failures>) {
    let of = records.requests.len();
    for request in records.requests.iter_mut().filter(|request| request.ending == Ending::Cut) {
        let (Some(first), Some(last)) = (request.progress.first(), request.progress.last()) else { continue };
        let usual_gap = (last.at - first.at) / last.tokens.0.max(1) as f64;
        let silence = window.end - last.at;
        if silence > f64::max(2.0, (window.end - window.start) / 4.0).max(20.0 * usual_gap) {
            request.ending = Ending::Failed;
            let first = Text::new(&format!("the stream stalled for the last {}", human::seconds(silence)));
            failures.get_or_insert(Failures { count: 0, of, first }).count += 1;
        }
    }
}

fn mostly_from_failed(records: &Records, figures: &Figures) -> bool {
    let requests = records.requests.iter().filter(|request| request.ending != Ending::Failed).cloned().collect();
    let sound = Records { window: records.window, requests }.figures(Phase::Decode);
    sound.output_tokens.map(|tokens| tokens.0 * 2) < figures.output_tokens.map(|tokens| tokens.0)
}

/// A low average alone may only mean that short requests spend their time starting up.
fn never_all_at_once(records: &Records, window: Window, lanes: usize, active: f64) -> bool {
    let span = |request: &RequestRecord| {
        let (first, last) = (request.progress.first()?.at, request.progress.last()?.at);
        Some((first, if request.ending == Ending::Cut { last.max(window.end) } else { last }))
    };
    let spans: Vec<(f64, f64)> = records.requests.iter().filter_map(span).collect();
    let mut changes: Vec<(f64, i64)> = spans.iter().flat_map(|&(first, last)| [(first, 1), (last, -1)]).collect();
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut generating, mut time_at_full_load) = (0, 0.0);
    for pair in changes.windows(2) {
        generating += pair[0].1;
        if generating >= lanes as i64 {
            time_at_full_load += pair[1].0 - pair[0].0;
        }
    }
    // A slot's handover can look like a moment of overlap.
    let lengths: Vec<f64> = spans.iter().map(|(first, last)| last - first).collect();
    active < lanes as f64 - 0.5 && stats::median(&lengths).is_some_and(|length| time_at_full_load < length / 10.0)
}

/// Running and waiting.
fn median_gauges(seen: &Observation) -> Option<(f64, f64)> {
    let (running, waiting): (Vec<f64>, Vec<f64>) = seen.gauges.iter().map(|now| (now.running, now.waiting)).unzip();
    stats::median(&running).zip(stats::median(&waiting))
}

fn other_traffic(gauges: Option<(f64, f64)>, lanes: usize) -> Option<Text> {
    let (running, _) = gauges.filter(|(running, _)| *running >= lanes as f64 + 1.0)?;
    let running = human::plain(running);
    Text::line(&format!(
        "The server reported {running} requests running, not {lanes}, so it was also doing other work."
    ))
}

fn off_target(context: u64, figures: &Figures) -> Option<Text> {
    let real = figures.prompt_tokens?.0;
    (context > 0 && real.abs_diff(context) * 20 > context)
        .then(|| Text::new(&format!("The prompt had {} tokens, not {}.", human::count(real), human::count(context))))
}

fn cold_cache(context: u64, records: &Records) -> Option<Text> {
    let is_cold = |request: &RequestRecord| Some(request.cached_tokens?.0 * 2 < request.prompt_tokens?.0);
    let known: Vec<bool> = records.requests.iter().filter_map(is_cold).collect();
    let cold = known.iter().filter(|cold| **cold).count();
    (context > 0 && cold * 2 >= known.len().max(1)).then(|| {
        let of = human::counted(known.len(), "request");
        Text::new(&format!("The prompt cache was cold for {cold} of {of}, so TTFT includes prefill."))
    })
}

fn worse_counting(traces: &[Trace], promised: Counting) -> Option<Text> {
    // A request that was cut after a chunk or two may not have had its first count yet.
    let worst = traces.iter().filter(|trace| trace.events > 2).map(Trace::counting).max()?;
    (promised.caveat().is_none() && worst.caveat().is_some())
        .then(|| Text::new("Some requests had no running count from the server, so their tokens are estimated."))
}
