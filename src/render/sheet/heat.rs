//! The colour scale of a matrix.

use crate::analysis::Cell;
use crate::model::Metric;

pub const STEPS: u8 = 8;

/// Logarithmic over the valid cells. It spans at least a factor of two, so a 1% difference never looks large.
#[derive(Debug, Clone, Copy)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    /// This and the span are of the logarithms.
    middle: f64,
    span: f64,
}

impl Scale {
    /// A share or a goodput can be 0, which has no logarithm. It lies below the scale, and gets its first step.
    pub fn of(cells: &[Cell], metric: Metric) -> Option<Self> {
        let values = cells.iter().filter_map(|cell| cell.value(metric)).filter(|value| *value > 0.0);
        let (low, high) = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let (from, to) = (low.ln(), high.ln());
        Some(Self { low, high, middle: (from + to) / 2.0, span: (to - from).max(std::f64::consts::LN_2) })
    }

    pub fn step(self, value: f64) -> u8 {
        let share = 0.499 + (value.ln() - self.middle) / self.span;
        ((share * f64::from(STEPS)) as u8).min(STEPS - 1)
    }

    /// The length of a value's bar, against the largest.
    pub fn percent(self, value: f64) -> u32 {
        (value / self.high * 100.0).ceil() as u32
    }
}
