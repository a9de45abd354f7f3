//! Maps values to a share of an axis, and chooses its ticks.

use std::ops::Range;

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use crate::model::human;

/// Values that all lie above this share of the highest would be one band on an axis from 0.
const CLOSE: f64 = 0.6;

pub struct Axis {
    name: String,
    is_log: bool,
    range: Range<f64>,
    /// In rising order. One without a label is not drawn.
    ticks: Vec<(f64, String)>,
}

impl Axis {
    /// From zero to a round number, so that distances are true to ratios.
    pub fn from_zero(values: impl Iterator<Item = f64>) -> Option<Self> {
        Self::round(0.0..values.reduce(f64::max)?)
    }

    /// Starts above zero if the values are too close to be told apart otherwise.
    pub fn close(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let Range { start: least, end: most } = span(values.clone())?;
        // A little room, so that the lowest point does not read as nothing.
        let cut = Self::round(least - 0.1 * (most - least)..most).filter(|_| least > CLOSE * most);
        cut.or_else(|| Self::from_zero(values))
    }

    /// Logarithmic when the values span more than a factor of ten.
    pub fn fitting(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let Range { start: least, end: most } = span(values.clone())?;
        if most / least > 10.0 && least > 0.0 { Self::logarithmic(values) } else { Self::from_zero(values) }
    }

    pub fn logarithmic(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let Range { start: least, end: most } = span(values).filter(|span| span.start > 1e-9 && span.end < 1e15)?;
        let digits: &[f64] = match most / least {
            ..50.0 => &[1.0, 2.0, 5.0],
            ..2000.0 => &[1.0, 3.0],
            _ => &[1.0],
        };
        let round: Vec<f64> =
            (-9..=15).flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powi(power))).collect();
        let first = round.iter().rposition(|value| *value <= least)?;
        let last = round.iter().position(|value| *value >= most)?.max(first + 1);
        let ticks = round.get(first..=last)?.iter().map(|value| (*value, label(*value, *value)));
        Self::at(ticks.collect(), true)
    }

    /// With ticks at the given values, in rising order.
    pub fn at(ticks: Vec<(f64, String)>, is_log: bool) -> Option<Self> {
        let range = ticks.first()?.0..ticks.last()?.0;
        let axis = Self { name: String::new(), is_log, range, ticks };
        let length = axis.scaled(axis.range.end) - axis.scaled(axis.range.start);
        (length.is_normal() && length > 0.0).then_some(axis)
    }

    /// Round numbers that cover a range. `None` for a range that plotters would hang on.
    fn round(range: Range<f64>) -> Option<Self> {
        let length = range.end - range.start;
        (length.is_normal() && length > range.end * 1e-6 && (1e-9..1e15).contains(&range.end)).then_some(())?;
        let step = match RangedCoordf64::from(range.clone()).key_points(6)[..] {
            [first, second, ..] => second - first,
            _ => length,
        };
        let (first, last) = ((range.start / step).floor() as i64, (range.end / step - 1e-9).ceil() as i64);
        let ticks = (first..=last).map(|index| index as f64 * step).map(|value| (value, label(value, step)));
        Self::at(ticks.collect(), false)
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn in_unit(mut self, unit: &str) -> Self {
        self.ticks.iter_mut().for_each(|(_, label)| *label = format!("{label} {unit}"));
        self
    }

    /// What stands under it, when it runs across.
    pub(super) fn name(&self) -> String {
        if self.is_log && !self.name.is_empty() { format!("{}, log scale", self.name) } else { self.name.clone() }
    }

    /// What a reader must know of it, when it runs up.
    pub(super) fn remark(&self) -> Option<&'static str> {
        (self.range.start > 0.0).then_some(if self.is_log { "Log scale." } else { "The axis does not start at 0." })
    }

    fn scaled(&self, value: f64) -> f64 {
        if self.is_log { value.ln() } else { value }
    }

    /// From 0 to 1, whatever the value.
    pub(super) fn share(&self, value: f64) -> f64 {
        let low = self.scaled(self.range.start);
        let share = (self.scaled(value) - low) / (self.scaled(self.range.end) - low);
        if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }

    pub(super) fn ticks(&self) -> impl Iterator<Item = (f64, &str)> {
        let labelled = self.ticks.iter().filter(|(_, label)| !label.is_empty());
        labelled.map(|(value, label)| (self.share(*value), label.as_str()))
    }
}

fn span(values: impl Iterator<Item = f64> + Clone) -> Option<Range<f64>> {
    Some(values.clone().reduce(f64::min)?..values.reduce(f64::max)?)
}

/// With as many digits as tell it from a value one step away.
fn label(value: f64, step: f64) -> String {
    match step {
        _ if value == 0.0 => "0".into(),
        1e6.. => human::plain((value / 1e6).round()) + "M",
        1e3.. => human::plain((value / 1e3).round()) + "K",
        0.99.. => human::count(value.round() as u64),
        _ => format!("{value:.*}", (-step.log10() - 1e-6).ceil() as usize),
    }
}
