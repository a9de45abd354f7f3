//! Measurements arranged by phase, context and load, with repeats folded into one cell.

use super::economy::Economy;
use super::noise::Estimate;
use crate::model::{ByMetric, Counts, Figures, Load, Measurement, Metric, Phase, Run, Statistic, Status, Tokens};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    pub phase: Phase,
    pub context: Option<Tokens>,
    pub load: Load,
}

impl Position {
    pub fn of(measurement: &Measurement) -> Self {
        Self { phase: measurement.phase, context: measurement.context, load: measurement.load }
    }
}

#[derive(Debug, Clone)]
pub struct Cell {
    pub at: Position,
    /// The best status among the repeats. Only repeats that have it feed the estimates.
    pub status: Status,
    /// How many repeats ended worse.
    pub left_out: u32,
    /// Of the first repeat that counts.
    pub counts: Counts,
    pub pace: Pace,
    estimates: ByMetric<Estimate>,
}

/// What became of the requests that were to arrive at a rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Also under any other kind of load.
    KeptUp,
    /// The server completed far fewer a second.
    FellBehind,
    /// The client's cap on requests at once held them back, so the server never met the rate.
    Capped,
}

impl Cell {
    /// With figures for the `wanted` metrics, which are in the order of their table.
    pub(super) fn of(at: Position, repeats: &[&Measurement], economy: Economy, wanted: &[Metric]) -> Option<Self> {
        let status = repeats.iter().map(|repeat| repeat.outcome.status()).min()?;
        let kept = || repeats.iter().map(|repeat| &repeat.outcome).filter(|outcome| outcome.status() == status);
        let figures: Vec<_> = kept().filter_map(|outcome| outcome.figures()).collect();
        let cell = Self {
            at,
            status,
            left_out: (repeats.len() - kept().count()) as u32,
            counts: figures.first().map(|figures| figures.counts).unwrap_or_default(),
            pace: Pace::KeptUp,
            estimates: estimates(at.phase, &figures, economy, wanted),
        };
        Some(Self { pace: cell.pace_under(economy.request_cap), ..cell })
    }

    fn pace_under(&self, cap: Option<f64>) -> Pace {
        /// The wait for the last answer lowers the achieved rate even of a server with time to spare.
        const KEEPS_UP: f64 = 0.8;
        let Counts { completed, measured, avg_active, .. } = self.counts;
        let counted = completed.zip(measured).map(|(completed, seconds)| completed as f64 / seconds.get());
        let (Some(offered), Some(achieved)) = (self.at.load.rate(), self.value(Metric::REQUESTS).or(counted)) else {
            return Pace::KeptUp;
        };
        let is_behind = achieved < KEEPS_UP * offered.get();
        let seconds_each =
            (avg_active.map(|active| active.get() / achieved)).or(self.value(Metric::LATENCY).map(|ms| ms / 1000.0));
        // A rate keeps as many requests in flight as arrive while one lasts.
        let holds_back = |cap: f64| {
            completed.is_none_or(|completed| completed as f64 > cap)
                && seconds_each.map_or(is_behind, |seconds| offered.get() * seconds > cap)
        };
        match cap.is_some_and(holds_back) {
            true => Pace::Capped,
            false if is_behind => Pace::FellBehind,
            false => Pace::KeptUp,
        }
    }

    /// Those that it has a figure for.
    pub fn metrics(&self) -> impl Iterator<Item = Metric> {
        self.estimates.iter().map(|(metric, _)| metric)
    }

    pub fn is_valid(&self) -> bool {
        self.status == Status::Valid
    }

    /// What may be shown, with a mark if the cell is not valid.
    pub fn shown(&self, metric: Metric) -> Option<Estimate> {
        self.estimates.get(metric).copied()
    }

    /// What may be coloured, ranked and compared.
    pub fn valid(&self, metric: Metric) -> Option<Estimate> {
        self.shown(metric).filter(|_| self.is_valid())
    }

    /// Its main figure: the total, unless all that is known is the speed of each request, as in a server's log.
    pub fn speed_metric(&self) -> Metric {
        let lacks_total = self.shown(Metric::TOTAL).is_none() && self.shown(Metric::PER_REQUEST).is_some();
        if lacks_total { Metric::PER_REQUEST } else { Metric::TOTAL }
    }

    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.valid(metric).map(|estimate| estimate.value)
    }
}

fn estimates(phase: Phase, repeats: &[&Figures], economy: Economy, wanted: &[Metric]) -> ByMetric<Estimate> {
    let mut estimates = ByMetric::default();
    let mut found = Vec::new();
    let is_possible = |metric: &&Metric| metric.is_derived() || repeats.iter().any(|figures| figures.has(**metric));
    for metric in wanted.iter().filter(is_possible).copied() {
        found.clear();
        found.extend(repeats.iter().filter_map(|figures| economy.figure(phase, figures, metric)));
        let estimate = match metric.statistic {
            _ if found.is_empty() => continue,
            Statistic::Mean if repeats.iter().any(|figures| figures.stated(metric.bare()).is_some()) => {
                Estimate::of_request_means(&found)
            }
            _ => Estimate::of(&found, repeats.iter().any(|figures| figures.is_mean(metric))),
        };
        let Some(mut estimate) = estimate else { continue };
        if metric == Metric::TBT
            && let Some(speed) = estimates.get(Metric::PER_REQUEST)
        {
            estimate.take_noise_of_inverse(*speed);
        }
        estimates.insert(metric, estimate);
    }
    estimates
}

/// Every cell of a run, in table order.
#[derive(Debug, Clone, Default)]
pub struct Grid {
    pub cells: Vec<Cell>,
}

impl Grid {
    pub fn of(run: &Run) -> Self {
        let economy = Economy::of(&run.setup);
        let metrics = Vec::from_iter(Metric::every());
        let mut sorted: Vec<&Measurement> = run.measurements.iter().collect();
        sorted.sort_by_key(|measurement| measurement.position());
        let mut cells: Vec<Cell> = sorted
            .chunk_by(|a, b| a.position() == b.position())
            .filter_map(|repeats| Cell::of(Position::of(repeats[0]), repeats, economy, &metrics))
            .collect();
        cells.shrink_to_fit();
        Self { cells }
    }

    pub fn phase(&self, phase: Phase) -> &[Cell] {
        let start = self.cells.partition_point(|cell| cell.at.phase < phase);
        &self.cells[start..self.cells.partition_point(|cell| cell.at.phase <= phase)]
    }

    pub fn matrix(&self, phase: Phase) -> Option<Matrix<'_>> {
        let cells = self.phase(phase);
        let mut contexts: Vec<_> = cells.iter().map(|cell| cell.at.context).collect();
        let mut loads: Vec<_> = cells.iter().map(|cell| cell.at.load).collect();
        contexts.dedup();
        loads.sort_unstable();
        loads.dedup();
        (!cells.is_empty()).then_some(Matrix { phase, cells, contexts, loads })
    }

    /// The matrices of output speed: sustained decode, then end to end.
    pub fn generation(&self) -> impl Iterator<Item = Matrix<'_>> {
        [Phase::Decode, Phase::EndToEnd].into_iter().filter_map(|phase| self.matrix(phase))
    }
}

/// The cells of one phase.
pub struct Matrix<'a> {
    pub phase: Phase,
    pub cells: &'a [Cell],
    pub contexts: Vec<Option<Tokens>>,
    pub loads: Vec<Load>,
}

impl<'a> Matrix<'a> {
    pub fn get(&self, context: Option<Tokens>, load: Load) -> Option<&'a Cell> {
        let at = Position { phase: self.phase, context, load };
        self.cells.get(self.cells.binary_search_by_key(&at, |cell| cell.at).ok()?)
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.cells.iter().any(|cell| cell.shown(metric).is_some())
    }
}
