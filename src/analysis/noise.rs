//! What repeats say of a figure, and when two figures cannot be told apart.

use crate::model::{Figure, stats};

/// Makes the median distance from the median equal to the standard deviation, for normal noise.
const TO_STANDARD_DEVIATION: f64 = 1.4826;

/// Of two repeats further apart than this share of their middle, one strayed, and nothing tells which.
const WIDEST_PAIR: f64 = 0.1;

/// One metric over the repeats of a cell, in the metric's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    /// The median of the repeats.
    pub value: f64,
    pub low: f64,
    pub high: f64,
    /// The tool's own, or a robust one from the repeats if that is larger.
    pub deviation: Option<f64>,
    /// How far the value may be off by chance. It is the deviation, where that says so.
    pub noise: Option<f64>,
    /// The measurements behind it.
    pub repeats: u32,
    /// As `repeats`, but counting each of the tool's own samples.
    pub samples: u32,
    /// Whether the tool averaged over requests, where most give a median.
    pub is_mean: bool,
}

impl Estimate {
    /// Of one sample.
    pub fn bare(value: f64, is_mean: bool) -> Self {
        Self { value, low: value, high: value, deviation: None, noise: None, repeats: 1, samples: 1, is_mean }
    }

    pub fn of(figures: &[Figure], is_mean: bool) -> Option<Self> {
        if let [Figure { value, deviation, samples }] = *figures {
            let samples = samples.unwrap_or(1);
            return Some(Self { deviation, noise: deviation, samples, ..Self::bare(value, is_mean) });
        }
        let values: Vec<f64> = figures.iter().map(|figure| figure.value).collect();
        let value = stats::median(&values)?;
        // A median of distances, so that one stray repeat does not widen it.
        let distances: Vec<f64> = values.iter().map(|repeat| (repeat - value).abs()).collect();
        let between = stats::median(&distances)? * TO_STANDARD_DEVIATION;
        let within = stats::median(&figures.iter().filter_map(|figure| figure.deviation).collect::<Vec<_>>());
        let deviation = within.map_or(between, |within| within.max(between));
        let has_stray = matches!(values[..], [one, other] if (one - other).abs() > WIDEST_PAIR * value);
        Some(Self {
            value,
            low: values.iter().copied().reduce(f64::min)?,
            high: values.iter().copied().reduce(f64::max)?,
            deviation: Some(deviation),
            noise: if has_stray { within } else { Some(deviation) },
            repeats: values.len() as u32,
            samples: figures.iter().map(|figure| figure.samples.unwrap_or(1)).fold(0, u32::saturating_add),
            is_mean,
        })
    }

    /// For means whose deviations are over requests. Requests differ by nature, often by as much as their mean,
    /// so the noise of that mean is only its standard error.
    pub fn of_request_means(figures: &[Figure]) -> Option<Self> {
        let error = |figure: &Figure| Some(figure.deviation? / f64::from(figure.samples?).sqrt());
        if let [only] = figures {
            return Some(Self { noise: error(only), ..Self::of(figures, false)? });
        }
        let errors: Vec<Figure> = figures.iter().map(|figure| Figure { deviation: error(figure), ..*figure }).collect();
        Some(Self { noise: Self::of(&errors, false)?.noise, ..Self::of(figures, false)? })
    }

    /// Whether the two differ by no more than their deviations combined.
    pub fn ties_with(&self, other: &Self) -> bool {
        (self.value - other.value).abs() <= self.noise.unwrap_or(0.0).hypot(other.noise.unwrap_or(0.0))
    }

    /// Where a tool gives a deviation for the speed alone, the time between tokens is often that speed turned over.
    /// It then has the same noise, or one change would get two verdicts.
    pub(super) fn take_noise_of_inverse(&mut self, speed: Self) {
        let is_inverse = (speed.value * self.value / 1000.0 - 1.0).abs() < 0.01;
        self.noise = self.noise.or(speed.noise.filter(|_| is_inverse).map(|noise| noise / speed.value * self.value));
    }
}
