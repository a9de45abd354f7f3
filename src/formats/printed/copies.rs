//! People keep a test's log beside its JSON, and paste its table into a README. It is still one test.

use std::collections::{BTreeMap, BTreeSet};

use super::numbers::Digits;
use crate::model::engine::gpu_name;
use crate::model::{Figure, Figures, Group, Measurement, Metric, Param, Phase, Run, Setup, Tokens, key};

/// A cell is looked up by these.
const SPEEDS: [Metric; 3] = [Metric::TOTAL, Metric::COMBINED, Metric::PER_REQUEST];
/// Tables print two decimals, so a figure of JSON with no more than that may be rounded too.
const USUAL_STEP: f64 = 0.01;
/// Bounds the search where thousands of runs have one speed.
const MOST_ALIKE: usize = 256;

/// A run, and the digits that were printed of it. JSON has none.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    pub run: &'a Run,
    pub digits: Option<&'a Digits>,
}

/// Each cell as the place of its run and its own. Figures above 0 sort as their bits do.
type CellsBySpeed = BTreeMap<(Metric, u64), Vec<(usize, usize)>>;

/// Printed runs, by their speeds.
#[derive(Default)]
pub struct SpeedIndex<'a> {
    runs: Vec<Recorded<'a>>,
    /// Each precision is searched on its own.
    by_speed: BTreeMap<u64, CellsBySpeed>,
}

impl<'a> SpeedIndex<'a> {
    /// Runs are numbered in the order in which they are added. Returns how many of its cells can be found.
    pub fn add(&mut self, own: Recorded<'a>) -> usize {
        let mut cells = BTreeSet::new();
        for (cell, metric, speed, step) in own.speeds() {
            let alike = self.by_speed.entry(step.to_bits()).or_default().entry((metric, speed.to_bits())).or_default();
            alike.push((self.runs.len(), cell));
            cells.insert(cell);
        }
        self.runs.push(own);
        cells.len()
    }

    /// The runs and cells that the other run holds too, where nothing that both record differs.
    pub fn held_by(&self, other: Recorded) -> BTreeSet<(usize, usize)> {
        let mut held = BTreeSet::new();
        for (other_cell, metric, speed, step) in other.speeds() {
            let near = self.by_speed.iter().flat_map(|(own_step, by_speed)| {
                let reach = step.max(f64::from_bits(*own_step)) * 0.51 + speed * 1e-9;
                by_speed.range((metric, (speed - reach).max(0.0).to_bits())..=(metric, (speed + reach).to_bits()))
            });
            let is_held = |(run, cell): &(usize, usize)| {
                let own = self.runs[*run];
                let cells = (&own.run.measurements[*cell], &other.run.measurements[other_cell]);
                let days = own.run.date.zip(other.run.date);
                is_same_cell(cells.0, cells.1)
                    && cells
                        .0
                        .outcome
                        .figures()
                        .zip(cells.1.outcome.figures())
                        .is_some_and(|(first, second)| own.agrees(first, other, second))
                    && days.is_none_or(|(own, other)| own.days_since(other) == 0)
                    && setups_agree(&own.run.setup, &other.run.setup)
            };
            held.extend(near.flat_map(|(_, cells)| cells).take(MOST_ALIKE).copied().filter(is_held));
        }
        held
    }
}

impl Recorded<'_> {
    /// What the last digit of a figure is worth. `None` if it was computed from rounded ones, and so is not JSON's.
    fn step(&self, value: f64) -> Option<f64> {
        let is_rounded = (value / USUAL_STEP - (value / USUAL_STEP).round()).abs() < 1e-6;
        self.digits.map_or(Some(if is_rounded { USUAL_STEP } else { 0.0 }), |digits| digits.step(value))
    }

    /// Each with its cell and its step.
    fn speeds(&self) -> impl Iterator<Item = (usize, Metric, f64, f64)> {
        let cells = self.run.measurements.iter().enumerate();
        cells.flat_map(move |(cell, measurement)| {
            SPEEDS.into_iter().filter_map(move |metric| {
                let speed = measurement.outcome.figures()?.value(metric)?;
                Some((cell, metric, speed, self.step(speed)?))
            })
        })
    }

    /// Whether all the figures that both have are equal, to the digits of the coarser one.
    fn agrees(&self, figures: &Figures, other: Recorded, others: &Figures) -> bool {
        let are_equal = |(own, their): (f64, f64)| {
            let step = self.step(own).zip(other.step(their)).map(|(own, their)| own.max(their));
            step.is_none_or(|step| (own - their).abs() <= step / 2.0 + 1e-9 * own)
        };
        let is_shared = |(metric, own): (Metric, Figure)| {
            others.stated(metric).is_none_or(|their| {
                are_equal((own.value, their.value)) && own.deviation.zip(their.deviation).is_none_or(are_equal)
            })
        };
        let outputs = figures.counts.output_tokens.zip(others.counts.output_tokens);
        // Ollama prints its times to the nanosecond, where two requests may well have one speed.
        let is_spelt_out = |(own, their): &(f64, f64)| self.step(*own).or(other.step(*their)).is_none();
        let times = figures.counts.measured.map(f64::from).zip(others.counts.measured.map(f64::from));
        outputs.is_none_or(|(own, their)| own == their)
            && times.filter(is_spelt_out).is_none_or(|(own, their)| own == their)
            && figures.iter().all(is_shared)
    }
}

/// Text gives a context roughly, as `97k`. A block without the lines above it gives no load, and only a mean length.
fn is_same_cell(cell: &Measurement, other: &Measurement) -> bool {
    let is_near = |(Tokens(own), Tokens(other)): (Tokens, Tokens)| own.abs_diff(other) <= own.max(other) / 20;
    let is_in_place = cell.context.zip(other.context).is_none_or(is_near) && cell.load == other.load;
    let is_block = cell.phase == Phase::EndToEnd && cell.outcome.counts().1.and(other.outcome.counts().1).is_some();
    cell.phase == other.phase && (is_block || is_in_place)
}

/// Whether nothing that both record differs. The options of the test are left out, as text seldom tells them.
fn setups_agree(own: &Setup, other: &Setup) -> bool {
    // A table describes its model in words, where JSON names a file. It also lists only the GPUs in use.
    let is_described = |setup: &Setup| setup.text(key::MODEL).is_some_and(|model| model.contains(' '));
    let agrees = |param: &Param| {
        let Some(their) = other.value(param.key()).filter(|their| **their != param.value) else { return true };
        let (own_text, their_text) = (param.value.text(), their.text());
        let is_near = |(own, their): (f64, f64)| (own - their).abs() <= 0.02 * own.max(their) + 0.01;
        match param.key() {
            "model" | "quantization" if is_described(own) != is_described(other) => true,
            "gpu" => gpu_name(own_text).split(" + ").any(|gpu| gpu_name(their_text).split(" + ").any(|its| its == gpu)),
            "parameters_b" | "weights_gb" => param.value.number().zip(their.number()).is_none_or(is_near),
            "gpus_present" => true,
            _ => param.group() == Group::Method || own_text.eq_ignore_ascii_case(their_text),
        }
    };
    own.iter().all(agrees)
}
