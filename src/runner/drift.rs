//! Whether the machine kept its speed. One that warms up or is shared slows down, and later cells then look worse. Pure.

use crate::model::{Measurement, Metric, Phase, Run, Status, Text, human};

/// In a shorter run, measuring one again would take too large a share of the time.
pub const LEAST_CELLS: usize = 4;
const MOST_PERCENT: f64 = 10.0;

/// Of the cells that were just measured, the one to measure again: the first valid one that generates, since a short
/// prefill varies by 10% on its own.
pub fn cell_to_repeat(run: &Run, measured: &[usize]) -> Option<usize> {
    let valid = measured.iter().copied().filter(|index| speed(&run.measurements[*index]).is_some());
    valid.min_by_key(|index| run.measurements[*index].phase == Phase::Prefill).filter(|_| measured.len() >= LEAST_CELLS)
}

/// The total of a rate only reflects that rate.
fn speed(cell: &Measurement) -> Option<f64> {
    let metric = if cell.phase == Phase::EndToEnd { Metric::PER_REQUEST } else { Metric::TOTAL };
    cell.outcome.figures().filter(|_| cell.outcome.status() == Status::Valid)?.value(metric)
}

/// `name` is that of the cell.
pub fn caveat(name: &str, first: &Measurement, again: &Measurement) -> Option<Text> {
    let (start, end) = (speed(first)?, speed(again)?);
    let percent = (end - start) / start * 100.0;
    let (start, end, change) = (human::speed(start), human::speed(end), human::change(percent));
    (percent.abs() > MOST_PERCENT).then(|| {
        Text::new(&format!(
            "The speed drifted during this run: {name} gave {start} tok/s at first and {end} at the end ({change}). \
             Differences between its cells may come from that, and not from their context or load."
        ))
    })
}
