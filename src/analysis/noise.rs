//! What repeats say of a figure, and when two figures cannot be told apart.

use crate::model::{Better, Figure, stats};

/// Makes the median distance from the median equal to the standard deviation, for normal noise.
const TO_STANDARD_DEVIATION: f64 = 1.4826;

/// Two starts of one server differ by this much, however steady each is within itself.
pub const LEAST_MARGIN: f64 = 0.02;
/// Without a ceiling, one wild figure would tie with every other.
pub const MOST_MARGIN: f64 = 0.1;
/// Keeps a difference of exactly the margin from falling outside it by a rounding error.
const SLACK: f64 = 1e-9;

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
        let median = |values: &mut [f64]| stats::percentile_by_sorting(values, 0.5);
        let mut values: Vec<f64> = figures.iter().map(|figure| figure.value).collect();
        let (value, low, high) = (median(&mut values)?, *values.first()?, *values.last()?);
        // A median of distances, so that one stray repeat does not widen it.
        values.iter_mut().for_each(|repeat| *repeat = (*repeat - value).abs());
        let between = median(&mut values)? * TO_STANDARD_DEVIATION;
        let within = median(&mut figures.iter().filter_map(|figure| figure.deviation).collect::<Vec<_>>());
        let deviation = within.map_or(between, |within| within.max(between));
        Some(Self {
            value,
            low,
            high,
            deviation: Some(deviation),
            noise: Some(deviation),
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

    /// Whether the two differ by no more than their margin: their combined deviation, but from 2% to 10% of the
    /// better one.
    pub fn ties_with(&self, other: &Self, better: Better) -> bool {
        self.is_within(other, better, LEAST_MARGIN)
    }

    /// As [`Self::ties_with`], without the floor of 2%. The gate's limit is the user's own, and may be lower.
    pub fn is_within_noise_of(&self, other: &Self, better: Better) -> bool {
        self.is_within(other, better, 0.0)
    }

    fn is_within(&self, other: &Self, better: Better, least: f64) -> bool {
        let best = if better == Better::Lower { self.value.min(other.value) } else { self.value.max(other.value) };
        let combined = self.noise.unwrap_or(0.0).hypot(other.noise.unwrap_or(0.0));
        let margin = combined.max(least * best).min(MOST_MARGIN * best);
        (self.value - other.value).abs() <= margin * (1.0 + SLACK)
    }

    /// Whether chance moves it by more than any margin allows for.
    pub fn is_unsteady(&self) -> bool {
        self.noise.is_some_and(|noise| noise > MOST_MARGIN * self.value)
    }

    /// Where a tool gives a deviation for the speed alone, the time between tokens is often that speed turned over.
    /// It then has the same noise, or one change would get two verdicts.
    pub(super) fn take_noise_of_inverse(&mut self, speed: Self) {
        let is_inverse = (speed.value * self.value / 1000.0 - 1.0).abs() < 0.01;
        self.noise = self.noise.or(speed.noise.filter(|_| is_inverse).map(|noise| noise / speed.value * self.value));
    }
}

/// Which of these rivals get a star. Stars go down from the best, and stop at the first that does not tie with it.
pub fn stars(rivals: &[Estimate], better: Better) -> Vec<bool> {
    let merit = |it: &Estimate| if better == Better::Lower { -it.value } else { it.value };
    let noise = |it: &Estimate| it.noise.unwrap_or(0.0);
    let best = rivals.iter().max_by(|a, b| merit(a).total_cmp(&merit(b)).then(noise(a).total_cmp(&noise(b))));
    let beaten = rivals.iter().filter(|it| best.is_some_and(|best| !it.ties_with(best, better)));
    let first_beaten = beaten.map(merit).fold(f64::NEG_INFINITY, f64::max);
    rivals.iter().map(|it| merit(it) > first_beaten).collect()
}
