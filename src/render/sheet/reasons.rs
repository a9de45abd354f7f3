//! What the measurements say of themselves. Cells with the same words share a line.

use std::collections::BTreeMap;

use super::Note;
use crate::analysis::{Grid, Position};
use crate::model::{Measurement, Metric, Run, Status, drift};
use crate::render::labels::{Labels, sentence};

/// Why a measurement is not valid, or a remark on its figures.
pub struct Said {
    /// Remarks count as valid: they do not explain a status.
    pub status: Status,
    pub note: Note,
}

/// The reasons first, then the remarks. `grid` is the one that the reader sees.
pub fn all<'a>(measurements: impl IntoIterator<Item = &'a Measurement>, grid: &Grid, labels: &Labels) -> Vec<Said> {
    let measurements = Vec::from_iter(measurements);
    let repeats = measurements.chunk_by(|a, b| a.position() == b.position());
    let drifts = Vec::from_iter(repeats.filter_map(|repeats| Some((Position::of(repeats[0]), drift_of(repeats)?))));
    let mut groups: BTreeMap<(Status, &str), Vec<Position>> = BTreeMap::new();
    drifts.iter().for_each(|(at, remark)| groups.entry((Status::Valid, remark)).or_default().push(*at));
    for measurement in measurements {
        let reason = measurement.outcome.reason().map(|reason| (measurement.outcome.status(), reason.as_str()));
        for said in reason.into_iter().chain(measurement.remarks.iter().map(|remark| (Status::Valid, remark.as_str())))
        {
            groups.entry(said).or_default().push(Position::of(measurement));
        }
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|((status, _), positions)| (*status == Status::Valid, *status, positions.first().copied()));
    let name_phase = !groups.is_empty() && grid.generation().count() > 1;
    let said = |((status, words), mut positions): ((Status, &str), Vec<Position>)| {
        positions.dedup();
        let cells = || labels.cells(&positions, name_phase);
        let note = match status {
            Status::Valid => Note::new(
                stretch(&positions, grid, labels).unwrap_or_else(|| format!("At {}", cells())),
                sentence(words),
            ),
            _ => Note::new(format!("{} at {}", status.label(), cells()), words.trim_end_matches('.').to_owned() + "."),
        };
        Said { status, note }
    };
    groups.into_iter().map(said).collect()
}

/// Of one cell's repeats, which are in the order in which they were taken.
pub fn drift_of(repeats: &[&Measurement]) -> Option<String> {
    let valid = repeats.iter().filter(|repeat| repeats.len() > 1 && repeat.outcome.status() == Status::Valid);
    drift::remark(&Vec::from_iter(valid.filter_map(|repeat| repeat.outcome.figures()?.value(Metric::TOTAL))), "repeat")
}

/// A short name for the positions, if they are all the figures of a phase, or of several contexts in a row.
fn stretch(positions: &[Position], grid: &Grid, labels: &Labels) -> Option<String> {
    const LEAST_CONTEXTS: usize = 4;
    let [first, .., last] = positions else { return None };
    let with_figures =
        || grid.phase(first.phase).iter().filter(|cell| cell.shown(Metric::TOTAL).is_some()).map(|cell| cell.at);
    if with_figures().eq(positions.iter().copied()) {
        return Some(first.phase.label().into());
    }
    let between = with_figures().filter(|at| (first.context..=last.context).contains(&at.context));
    let is_long = positions.chunk_by(|a, b| a.context == b.context).count() >= LEAST_CONTEXTS;
    (is_long && between.eq(positions.iter().copied())).then(|| {
        format!("{} from {} to {}", first.phase.label(), labels.context(first.context), labels.context(last.context))
    })
}

/// What to know about a run whose own page is not at hand, as in a comparison or ranking.
pub fn cautions(run: &Run, grid: &Grid, labels: &Labels) -> Vec<String> {
    const MOST_REMARKS: usize = 4;
    let thinned = grid.cells.iter().filter(|cell| cell.is_valid() && cell.left_out > 0);
    let thinned: Vec<Position> = thinned.map(|cell| cell.at).collect();
    let left_out = (!thinned.is_empty())
        .then(|| format!("Repeats that were not valid are left out at {}.", labels.cells(&thinned, true)));
    let has_repeats = run.measurements.len() > grid.cells.len();
    let remarked = run.measurements.iter().filter(|measurement| has_repeats || !measurement.remarks.is_empty());
    let remarks = all(remarked, grid, labels).into_iter().filter(|said| said.status == Status::Valid);
    let remarks = remarks.take(MOST_REMARKS).map(|said| format!("{}: {}", said.note.term, said.note.text));
    run.caveats.iter().map(|caveat| sentence(caveat)).chain(left_out).chain(remarks).collect()
}
