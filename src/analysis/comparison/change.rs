//! Cell-by-cell change between two runs. `assets/arithmetic.js` is held to the same cases, in `tests/fixtures/`.

use std::collections::BTreeMap;

use crate::analysis::grid::{Cell, Position};
use crate::analysis::lengths::Lengths;
use crate::analysis::noise::Estimate;
use crate::model::{Better, Metric, Phase, Setup, Status};

/// What a comparison needs of a run.
pub type Side<'a> = (&'a Setup, &'a [Cell]);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Better,
    Worse,
    /// Of a metric that has no better direction.
    Changed,
    /// No larger than the margin of the two figures.
    Noise,
    Same,
}

impl Verdict {
    pub const ALL: [Self; 5] = [Self::Better, Self::Worse, Self::Changed, Self::Noise, Self::Same];

    pub fn key(self) -> &'static str {
        ["better", "worse", "changed", "noise", "same"][self as usize]
    }

    fn of(metric: Metric, percent: f64, is_noise: bool) -> Self {
        match (metric.better(), percent > 0.0) {
            // Below this, the change reads 0.0%.
            _ if percent.abs() < 0.05 => Self::Same,
            _ if is_noise => Self::Noise,
            (Better::Neither, _) => Self::Changed,
            (Better::Higher, true) | (Better::Lower, false) => Self::Better,
            _ => Self::Worse,
        }
    }

    pub fn is_change(self) -> bool {
        !matches!(self, Self::Noise | Self::Same)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Change {
    pub base: Estimate,
    pub new: Estimate,
    pub percent: f64,
    pub verdict: Verdict,
}

impl Change {
    /// `None` for a rise from 0, which is no percentage.
    fn of(metric: Metric, base: Estimate, new: Estimate) -> Option<Self> {
        let percent = if new.value == base.value { 0.0 } else { (new.value - base.value) / base.value * 100.0 };
        let verdict = Verdict::of(metric, percent, base.ties_with(&new, metric.better()));
        percent.is_finite().then_some(Self { base, new, percent, verdict })
    }

    /// Without a deviation on either side, noise cannot be told from change.
    pub fn has_deviation(self) -> bool {
        self.base.noise.or(self.new.noise).is_some()
    }
}

/// What became of a cell, apart from any change in its figures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    /// It was valid and no longer is, or it had figures and now has none.
    Lost,
    /// It is valid in both runs, but only the base has its total speed.
    LostSpeed,
    /// It was valid, and the new run did not try it.
    NotMeasured,
    /// The base tried it, and only the new run has it valid.
    Gained,
    /// It is valid in the new run, and the base did not try it.
    New,
}

impl Fate {
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Lost | Self::LostSpeed)
    }
}

/// One position, which at least one of the runs has. Each cell keeps its own context, which may differ a little.
#[derive(Debug, Clone, Copy)]
pub struct Pair<'a> {
    pub at: Position,
    pub base: Option<&'a Cell>,
    pub new: Option<&'a Cell>,
}

impl Pair<'_> {
    /// Between two valid cells. Only these changes count towards an overall change or a gate.
    pub fn change(&self, metric: Metric) -> Option<Change> {
        Change::of(metric, self.base?.valid(metric)?, self.new?.valid(metric)?)
    }

    /// As [`Pair::change`], where either cell may also be Queued or Partly failed.
    pub fn shown_change(&self, metric: Metric) -> Option<Change> {
        Change::of(metric, self.base?.shown(metric)?, self.new?.shown(metric)?)
    }

    pub fn fate(&self) -> Option<Fate> {
        let [base, new] = [self.base, self.new].map(|cell| cell.filter(|cell| cell.status != Status::NotRun));
        let has_total = |cell: &Cell| cell.value(Metric::TOTAL).is_some();
        let has_figures = |cell: &Cell| cell.metrics().next().is_some();
        match (base, new) {
            (Some(base), Some(new)) => match (base.is_valid(), new.is_valid()) {
                (true, true) => (has_total(base) && !has_total(new)).then_some(Fate::LostSpeed),
                (true, false) => Some(Fate::Lost),
                (false, true) => Some(Fate::Gained),
                (false, false) => (has_figures(base) && !has_figures(new)).then_some(Fate::Lost),
            },
            (Some(base), None) => base.is_valid().then_some(Fate::NotMeasured),
            (None, new) => new?.is_valid().then_some(Fate::New),
        }
    }

    /// For CSV and JSON: a verdict, `lost`, `gained` or `marked`. `None` where there is nothing to say of this metric.
    pub fn verdict_key(&self, metric: Metric) -> Option<&'static str> {
        let has = |cell: Option<&Cell>| cell.and_then(|cell| cell.shown(metric)).is_some();
        match (self.change(metric), self.fate()) {
            (Some(change), _) => Some(change.verdict.key()),
            (None, Some(Fate::Gained | Fate::New)) => has(self.new).then_some("gained"),
            (None, Some(_)) => has(self.base).then_some("lost"),
            (None, None) => self.shown_change(metric).map(|_| "marked"),
        }
    }
}

/// The geometric mean of a metric's ratios.
#[derive(Debug, Clone, Copy)]
pub struct Overall {
    pub percent: f64,
    pub cells: usize,
    /// Noise unless some cell moved that way by more than noise.
    pub verdict: Verdict,
}

/// One phase of a comparison, in brief.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    /// Of the total speed.
    pub overall: Option<Overall>,
    pub lost: usize,
    pub not_measured: usize,
    /// How many cells the base has.
    pub cells: usize,
}

pub struct Comparison<'a> {
    /// In table order.
    pub pairs: Vec<Pair<'a>>,
}

impl<'a> Comparison<'a> {
    pub fn of(base: Side<'a>, new: Side<'a>) -> Self {
        Self::in_rows(&Lengths::of([base, new]), base, new)
    }

    /// For one of several comparisons that stand side by side.
    pub fn in_rows(lengths: &Lengths, base: Side<'a>, new: Side<'a>) -> Self {
        let placed = |cells: &'a [Cell]| cells.iter().map(|cell| (lengths.position(cell), cell));
        let mut pairs: BTreeMap<_, _> =
            placed(base.1).map(|(at, cell)| (at, Pair { at, base: Some(cell), new: None })).collect();
        for (at, cell) in placed(new.1) {
            pairs.entry(at).or_insert(Pair { at, base: None, new: None }).new = Some(cell);
        }
        Self { pairs: pairs.into_values().collect() }
    }

    pub fn get(&self, at: Position) -> Option<&Pair<'a>> {
        self.pairs.get(self.pairs.binary_search_by_key(&at, |pair| pair.at).ok()?)
    }

    pub fn phase(&self, phase: Phase) -> impl Iterator<Item = &Pair<'a>> + Clone {
        self.pairs.iter().filter(move |pair| pair.at.phase == phase)
    }

    /// Whether there is any figure to set against another, or a loss to report.
    pub fn has_common_ground(&self) -> bool {
        let compares = |pair: &Pair| Metric::ALL.iter().any(|metric| pair.shown_change(*metric).is_some());
        self.pairs.iter().any(|pair| compares(pair) || pair.fate().is_some_and(Fate::is_loss))
    }

    pub fn overall(&self, phase: Phase, metric: Metric) -> Option<Overall> {
        let changes: Vec<Change> = self.phase(phase).filter_map(|pair| pair.change(metric)).collect();
        let logs: f64 = changes.iter().map(|change| (change.percent / 100.0).ln_1p()).sum();
        let percent = (logs / changes.len() as f64).exp_m1() * 100.0;
        let is_borne_out = |change: &Change| change.verdict.is_change() && (change.percent > 0.0) == (percent > 0.0);
        let verdict = Verdict::of(metric, percent, !changes.iter().any(is_borne_out));
        percent.is_finite().then_some(Overall { percent, cells: changes.len(), verdict })
    }

    /// `None` for a phase in which nothing was compared, lost or left unmeasured.
    pub fn summary(&self, phase: Phase) -> Option<Summary> {
        let fates = self.phase(phase).filter_map(Pair::fate);
        let summary = Summary {
            overall: self.overall(phase, Metric::TOTAL),
            lost: fates.clone().filter(|fate| fate.is_loss()).count(),
            not_measured: fates.filter(|fate| *fate == Fate::NotMeasured).count(),
            cells: self.phase(phase).filter(|pair| pair.base.is_some()).count(),
        };
        (summary.overall.is_some() || summary.lost + summary.not_measured > 0).then_some(summary)
    }
}
