//! The cautions and the legend: what a reader must know before trusting a matrix.

use foldhash::{HashMap, HashMapExt};

use super::reasons::{self, Said};
use super::{Note, Tone};
use crate::analysis::Cell;
use crate::model::{CacheState, Metric, Phase, Status, key};
use crate::render::labels::sentence;
use crate::render::subject::Subject;

pub fn for_export(subject: &Subject, metric: Metric) -> Vec<Note> {
    /// More would push the figures out of sight.
    const MOST_REMARKS_ABOVE: usize = 3;
    let cells = &subject.shown().cells;
    let mut notes = caveats(subject);
    notes.extend(not_recorded(subject, metric));
    notes.extend((!subject.grid.phase(Phase::EndToEnd).is_empty()).then(|| end_to_end().into_caution()));
    let is_marked = |status: Status| Tone::of_status(status) == Tone::Marked;
    notes.extend(occurring(cells).map(|status| Note { is_caution: is_marked(status), ..meaning_of(status) }));
    let shows_ttft = metric.bare() == Metric::TTFT;
    let cache = ttft(subject).filter(|_| shows_ttft || second_figure(metric) == Metric::TTFT);
    notes.extend(cache.map(|note| Note { is_caution: shows_ttft, ..note }));
    notes.extend(spreads(cells, &[metric]));

    let said = said_of(subject, cells);
    let remarks = said.iter().filter(|said| said.status == Status::Valid).count();
    let are_above = remarks <= MOST_REMARKS_ABOVE;
    notes.extend((!are_above).then(|| Note::caution("Remarks", "read those under the tables before the figures.")));
    let placed = |said: Said| Note { is_caution: are_above && said.status == Status::Valid, ..said.note };
    notes.extend(said.into_iter().map(placed));
    merged(notes)
}

/// Notes that have one term and one place share a line.
pub fn merged(notes: impl IntoIterator<Item = Note>) -> Vec<Note> {
    let mut lines: Vec<Note> = Vec::new();
    let mut places = HashMap::new();
    for note in notes {
        let place = *places.entry((note.term.clone(), note.is_caution)).or_insert(lines.len());
        match lines.get_mut(place) {
            Some(line) => line.text.extend([" ", &note.text]),
            None => lines.push(note),
        }
    }
    lines
}

/// What a tile shows under its own figure.
pub fn second_figure(metric: Metric) -> Metric {
    if [Metric::TOTAL, Metric::PER_REQUEST].contains(&metric.bare()) { Metric::TTFT } else { Metric::TOTAL }
}

pub fn caveats(subject: &Subject) -> Vec<Note> {
    subject.run.caveats.iter().map(|caveat| Note::caution("Note", sentence(caveat))).collect()
}

/// Explains a matrix of dashes.
fn not_recorded(subject: &Subject, metric: Metric) -> Option<Note> {
    let cells = || subject.grid.cells.iter();
    let is_missing = cells().all(|cell| cell.shown(metric).is_none()) && cells().any(Cell::is_valid);
    is_missing.then(|| Note::caution(metric.label(), "not recorded in this run."))
}

/// Explains just the statuses that occur.
pub fn statuses(cells: &[Cell]) -> impl Iterator<Item = Note> {
    occurring(cells).map(meaning_of)
}

fn occurring(cells: &[Cell]) -> impl Iterator<Item = Status> {
    let occurs = |status: &Status| *status != Status::Valid && cells.iter().any(|cell| cell.status == *status);
    Status::ALL.into_iter().filter(occurs)
}

fn meaning_of(status: Status) -> Note {
    Note::new(status.label(), status.meaning())
}

pub fn end_to_end() -> Note {
    Note::new(
        "End to end",
        "the timed span includes prefill, so these speeds cannot be compared with sustained decode.",
    )
}

pub fn ttft(subject: &Subject) -> Option<Note> {
    let cache = subject.run.setup.get(key::TTFT_CACHE)?;
    let has_ttft = |phase| subject.grid.phase(phase).iter().any(|cell| cell.shown(Metric::TTFT).is_some());
    let text = match cache {
        CacheState::Warm if has_ttft(Phase::Prefill) => {
            "taken with a warm prompt cache, so it leaves out most of prefill; the cold figure is under Prefill."
        }
        CacheState::Warm => "taken with a warm prompt cache, so it leaves out most of prefill.",
        CacheState::Cold => "taken with a cold prompt cache, so it includes prefill.",
    };
    (has_ttft(Phase::Decode) || has_ttft(Phase::EndToEnd)).then(|| Note::new("TTFT", text))
}

/// Explains the marks that tiles of these metrics carry.
pub fn spreads(cells: &[Cell], metrics: &[Metric]) -> impl Iterator<Item = Note> + use<> {
    let estimates =
        || cells.iter().flat_map(|cell| metrics.iter().filter_map(move |metric| Some((cell, cell.valid(*metric)?))));
    let repeats = estimates().any(|(cell, estimate)| estimate.repeats + cell.left_out > 1).then(|| {
        Note::new("Repeats", "the median of n valid repeats; ± is half the distance from the lowest to the highest.")
    });
    let deviations = estimates()
        .any(|(_, estimate)| estimate.repeats == 1 && estimate.deviation.is_some())
        .then(|| Note::new("SD", "the standard deviation that the tool gives for its n repetitions or requests."));
    let unsteady = estimates().any(|(_, estimate)| estimate.is_unsteady()).then(unsteady);
    repeats.into_iter().chain(deviations).chain(unsteady)
}

pub fn unsteady() -> Note {
    Note::new("Unsteady", "its deviation is over 10% of the figure, which counts as it stands.")
}

/// The reasons and remarks of these cells' measurements.
pub fn said_of(subject: &Subject, cells: &[Cell]) -> Vec<Said> {
    reasons::all(cells.iter().flat_map(|cell| subject.repeats(cell.at)), subject.shown(), &subject.labels)
}
