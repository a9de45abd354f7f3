//! What a gate says.

use super::changes::{Changes, from_to, name_in, status};
use super::phrases::PHRASES;
use crate::analysis::{Change, Fate, Gate, Limit, Pair, Regression};
use crate::model::{Metric, human};
use crate::render::Subject;

/// A line for each cell and figure.
pub struct GateReport {
    pub regressions: Vec<String>,
    /// Beyond a limit, but within the deviations.
    pub excused: Vec<String>,
}

pub fn gate_report(base: &Subject, new: &Subject, limits: &[Limit]) -> GateReport {
    let Changes { comparison, labels } = Changes::of(base, new);
    let gate = Gate::of(&comparison, limits);
    let figure = |pair: &Pair, metric: Metric, change: Change| {
        format!("{} {} ({})", name_in(pair.at.phase, metric), human::change(change.percent), from_to(metric, change))
    };
    let regression = |(pair, regression): &(Pair, Regression)| {
        let what = match *regression {
            Regression::Beyond(metric, change) => figure(pair, metric, change),
            Regression::Gone(Fate::LostSpeed) => format!("was valid, now {}", PHRASES.no_speed),
            Regression::Gone(_) => format!("was {}, now {}", status(pair.base), status(pair.new)),
            Regression::NoFigure(metric) => format!("{} is no longer recorded", metric.name()),
            Regression::Unreliable => "was valid, now most of its repeats are not".into(),
        };
        format!("{}: {what}", labels.cell(pair.at))
    };
    let excused = |(pair, metric, change): &(Pair, Metric, Change)| {
        format!(
            "{}: {} is within the deviations, so it counts as noise",
            labels.cell(pair.at),
            figure(pair, *metric, *change)
        )
    };
    GateReport {
        regressions: gate.regressions.iter().map(regression).collect(),
        excused: gate.excused.iter().map(excused).collect(),
    }
}
