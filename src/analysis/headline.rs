//! The few cells that sum a run up.

use super::grid::{Cell, Grid};
use crate::model::{Load, Metric, Phase};

/// Each cell is valid. They may be of different phases, so each is shown with its own.
#[derive(Debug, Clone, Copy)]
pub struct Headline<'a> {
    /// At the shortest context, and of sustained decode if that has one.
    pub one_request: Option<&'a Cell>,
    /// Where no cell has a total output speed, the first that has one for each request.
    pub per_request: Option<&'a Cell>,
    /// The highest output speed, of sustained decode or end to end.
    pub peak: Option<&'a Cell>,
    pub peak_prefill: Option<&'a Cell>,
}

impl<'a> Headline<'a> {
    pub fn of(grid: &'a Grid) -> Self {
        let measured = |phase| grid.phase(phase).iter().filter(|cell| cell.value(Metric::TOTAL).is_some());
        let generating = || measured(Phase::Decode).chain(measured(Phase::EndToEnd));
        let faster = |best: &'a Cell, cell: &'a Cell| {
            if cell.value(Metric::TOTAL) > best.value(Metric::TOTAL) { cell } else { best }
        };
        let peak = generating().reduce(faster);
        let mut output = grid.phase(Phase::Decode).iter().chain(grid.phase(Phase::EndToEnd));
        Self {
            per_request: peak
                .is_none()
                .then(|| output.find(|cell| cell.value(Metric::PER_REQUEST).is_some()))
                .flatten(),
            one_request: generating().find(|cell| cell.at.load == Load::AtOnce(1)),
            peak,
            peak_prefill: measured(Phase::Prefill).reduce(faster),
        }
    }
}
