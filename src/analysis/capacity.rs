//! The largest load that a setup serves well enough. `assets/capacity.js` is held to the same test cases.

use super::grid::{Cell, Grid, Pace};
use crate::model::{Load, Metric, Phase, Statistic, Status};

/// What each request is owed. `None` is no limit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Targets {
    pub min_tok_s: Option<f64>,
    pub max_ttft_ms: Option<f64>,
    /// The TTFT that `max_ttft_ms` applies to.
    pub statistic: Statistic,
}

impl Targets {
    /// From settings, where a target that is left out has its default and 0 is no limit.
    pub fn new(min_tok_s: Option<impl Into<f64>>, max_ttft_ms: Option<impl Into<f64>>) -> Self {
        let limit = |value: f64| (value > 0.0).then_some(value);
        Self {
            min_tok_s: limit(min_tok_s.map_or(30.0, Into::into)),
            max_ttft_ms: limit(max_ttft_ms.map_or(2000.0, Into::into)),
            statistic: Statistic::Median,
        }
    }

    pub fn with_statistic(self, statistic: Option<Statistic>) -> Self {
        Self { statistic: statistic.unwrap_or(self.statistic), ..self }
    }

    pub fn ttft(self) -> Metric {
        Metric::TTFT.at(self.statistic)
    }

    /// `None` for a cell that meets the targets.
    pub fn obstacle(self, cell: &Cell) -> Option<Obstacle> {
        if !cell.is_valid() {
            return Some(Obstacle::Status(cell.status));
        }
        if cell.pace == Pace::Capped {
            return Some(Obstacle::Capped);
        }
        let speed = self.min_tok_s.map(|least| (cell.value(Metric::PER_REQUEST), least));
        let ttft = self.max_ttft_ms.map(|most| (cell.value(self.ttft()), most));
        match (speed, ttft) {
            (Some((Some(speed), least)), _) if speed < least => Some(Obstacle::TooSlow),
            (_, Some((Some(ttft), most))) if ttft > most => Some(Obstacle::TooLate),
            (Some((None, _)), _) | (_, Some((None, _))) => Some(Obstacle::Unmeasured),
            _ => None,
        }
    }

    /// The cell of the largest load that meets the targets, among cells of one context and one kind of load.
    pub fn largest_load<'a>(self, cells: impl IntoIterator<Item = &'a Cell>) -> Option<&'a Cell> {
        self.capacity(cells).best
    }

    /// As [`Targets::largest_load`], with what stands in the way of a larger one.
    pub fn capacity<'a>(self, cells: impl IntoIterator<Item = &'a Cell>) -> Capacity<'a> {
        let mut cells: Vec<&Cell> = cells.into_iter().filter(|cell| has_capacity(cell)).collect();
        cells.sort_by_key(|cell| (cell.at.load, cell.at.phase));
        let loads: Vec<_> = cells.chunk_by(|a, b| a.at.load == b.at.load).filter_map(|load| self.judge(load)).collect();
        let best = loads.iter().rposition(|(_, obstacle)| obstacle.is_none());
        let higher = &loads[best.map_or(0, |index| index + 1)..];
        let mut above: Vec<_> = higher.iter().filter_map(|(cell, obstacle)| Some((*cell, (*obstacle)?))).collect();
        if let Some(limit) = above.iter().position(|(_, obstacle)| obstacle.is_limit()) {
            above.truncate(limit + 1);
        }
        let lower = loads[..best.unwrap_or(0)].iter();
        let below = lower.filter_map(|(cell, obstacle)| Some((*cell, obstacle.filter(|obstacle| obstacle.is_miss())?)));
        Capacity { best: best.map(|index| loads[index].0), below: below.collect(), above }
    }

    /// The cell that speaks for a load which several phases measured: a miss in any of them counts.
    fn judge<'a>(self, cells: &[&'a Cell]) -> Option<(&'a Cell, Option<Obstacle>)> {
        cells.iter().map(|cell| (*cell, self.obstacle(cell))).min_by_key(|(_, obstacle)| match obstacle {
            Some(obstacle) if obstacle.is_miss() => 0,
            None => 1,
            Some(_) => 2,
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Obstacle {
    TooSlow,
    TooLate,
    Status(Status),
    /// A rate that was never offered in full.
    Capped,
    /// Valid, but without the figure that a target is about.
    Unmeasured,
}

impl Obstacle {
    fn is_miss(self) -> bool {
        matches!(self, Self::TooSlow | Self::TooLate)
    }

    /// Whether it shows a limit of the setup, rather than a hole in the test.
    pub fn is_limit(self) -> bool {
        self.is_miss() || self == Self::Status(Status::OverCapacity)
    }
}

pub struct Capacity<'a> {
    /// The largest measured load that meets the targets.
    pub best: Option<&'a Cell>,
    /// The smaller loads that miss them all the same.
    pub below: Vec<(&'a Cell, Obstacle)>,
    /// The loads above it, up to the first limit. Empty at the edge of the test.
    pub above: Vec<(&'a Cell, Obstacle)>,
}

/// Whether the cell generates tokens under a known load.
pub fn has_capacity(cell: &Cell) -> bool {
    cell.at.phase != Phase::Prefill && cell.at.load != Load::Unstated
}

/// The cells of each answer, by rising load: one context and one kind of load, in any phase that generates.
pub fn load_series(grid: &Grid) -> Vec<Vec<&Cell>> {
    let kind = |cell: &Cell| (cell.at.load.rate().is_some(), cell.at.context);
    let mut cells: Vec<&Cell> = grid.cells.iter().filter(|cell| has_capacity(cell)).collect();
    cells.sort_by_key(|cell| (kind(cell), cell.at.load, cell.at.phase));
    cells.chunk_by(|a, b| kind(a) == kind(b)).map(Vec::from).collect()
}
