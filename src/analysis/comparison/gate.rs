//! Whether a new run stays within limits on how much worse it may be.

use super::change::{Change, Comparison, Fate, Pair};
use crate::analysis::grid::Cell;
use crate::model::{Better, Metric};

#[derive(Debug, Clone, PartialEq)]
pub struct Limit {
    /// A limit can be judged if one of them can.
    pub metrics: Vec<Metric>,
    pub percent: f64,
}

impl Limit {
    pub fn on_speeds(percent: f64) -> Self {
        Self { metrics: vec![Metric::TOTAL, Metric::PER_REQUEST], percent }
    }

    /// Whether some cell that both runs tried can pass or fail it.
    pub fn can_judge(&self, comparison: &Comparison) -> bool {
        let judges = |pair: &Pair, metric: Metric| {
            let is_lost = pair.fate().is_some_and(Fate::is_loss) && pair.verdict_key(metric).is_some();
            is_lost || pair.change(metric).is_some()
        };
        comparison.pairs.iter().any(|pair| self.metrics.iter().any(|metric| judges(pair, *metric)))
    }

    /// A metric with no better direction may move by the limit either way.
    fn is_exceeded(&self, metric: Metric, change: Change) -> bool {
        // Keeps a change of exactly the limit from failing by a rounding error.
        const SLACK: f64 = 1e-9;
        let worse_by = match metric.better() {
            Better::Higher => -change.percent,
            Better::Lower => change.percent,
            Better::Neither => change.percent.abs(),
        };
        worse_by > self.percent + SLACK
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Regression {
    Beyond(Metric, Change),
    /// The cell is lost, or the new run did not measure it.
    Gone(Fate),
    /// The cell is valid but has no such figure any more, though other cells of the new run do.
    NoFigure(Metric),
    /// The cell is still valid, but only by a minority of its repeats.
    Unreliable,
}

pub struct Gate<'a> {
    /// In table order.
    pub regressions: Vec<(Pair<'a>, Regression)>,
    /// Changes beyond a limit that pass only as noise.
    pub excused: Vec<(Pair<'a>, Metric, Change)>,
}

impl<'a> Gate<'a> {
    /// A cell that is gone fails whatever the limits are about.
    pub fn of(comparison: &Comparison<'a>, limits: &[Limit]) -> Self {
        let mut metrics: Vec<Metric> = limits.iter().flat_map(|limit| limit.metrics.clone()).collect();
        metrics.sort();
        metrics.dedup();
        metrics.retain(|metric| comparison.pairs.iter().any(|pair| pair.change(*metric).is_some()));
        let mut gate = Self { regressions: Vec::new(), excused: Vec::new() };
        for pair in &comparison.pairs {
            match pair.fate() {
                Some(Fate::Gained | Fate::New) => {}
                Some(fate) => gate.regressions.push((*pair, Regression::Gone(fate))),
                None => {
                    metrics.iter().for_each(|metric| gate.judge(*pair, *metric, limits));
                    gate.regressions.extend(has_become_unreliable(pair).then_some((*pair, Regression::Unreliable)));
                }
            }
        }
        gate
    }

    fn judge(&mut self, pair: Pair<'a>, metric: Metric, limits: &[Limit]) {
        let has_figure = |cell: Option<&Cell>| cell.and_then(|cell| cell.valid(metric)).is_some();
        if has_figure(pair.base) && !has_figure(pair.new) {
            self.regressions.push((pair, Regression::NoFigure(metric)));
        }
        let exceeds = |change: &Change| {
            limits.iter().any(|limit| limit.metrics.contains(&metric) && limit.is_exceeded(metric, *change))
        };
        match pair.change(metric).filter(exceeds) {
            Some(change) if change.base.is_within_noise_of(&change.new, metric.better()) => {
                self.excused.push((pair, metric, change))
            }
            Some(change) => self.regressions.push((pair, Regression::Beyond(metric, change))),
            None => {}
        }
    }
}

fn has_become_unreliable(pair: &Pair) -> bool {
    let is_reliable = |cell: &Cell| cell.valid(Metric::TOTAL).map(|total| total.repeats >= cell.left_out);
    pair.base.and_then(is_reliable) == Some(true) && pair.new.and_then(is_reliable) == Some(false)
}
