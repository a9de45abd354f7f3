//! Measurements arranged by phase, context and load, with repeats folded into one cell.

use crate::model::{Load, Measurement, Metric, Phase, Status, Tokens, stats};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

/// One metric over the repeats of a cell, in the metric's unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    /// The median of the repeats.
    pub value: f64,
    pub low: f64,
    pub high: f64,
    pub samples: u32,
    /// Whether the tool averaged over requests, where most give a median.
    pub is_mean: bool,
}

#[derive(Debug, Clone)]
pub struct Cell {
    pub at: Position,
    /// The best status among the repeats. Only repeats that have it feed the readings.
    pub status: Status,
    /// How many repeats ended worse.
    pub left_out: u32,
    readings: [Option<Reading>; Metric::ALL.len()],
}

impl Cell {
    fn of(repeats: &[&Measurement]) -> Option<Self> {
        let status = repeats.iter().map(|repeat| repeat.outcome.status()).min()?;
        let kept = || repeats.iter().map(|repeat| &repeat.outcome).filter(|outcome| outcome.status() == status);
        let reading = |metric: Metric| {
            let figures = || kept().filter_map(|outcome| outcome.figures());
            let values: Vec<f64> = figures().filter_map(|figures| metric.value(figures)).collect();
            Some(Reading {
                value: stats::median(&values)?,
                low: values.iter().copied().reduce(f64::min)?,
                high: values.iter().copied().reduce(f64::max)?,
                samples: values.len() as u32,
                is_mean: figures().any(|figures| metric.is_mean(figures)),
            })
        };
        let left_out = (repeats.len() - kept().count()) as u32;
        Some(Self { at: Position::of(repeats.first()?), status, left_out, readings: Metric::ALL.map(reading) })
    }

    pub fn is_valid(&self) -> bool {
        self.status == Status::Valid
    }

    /// What may be shown, with a mark if the cell is not valid.
    pub fn shown(&self, metric: Metric) -> Option<Reading> {
        self.readings[metric as usize]
    }

    /// What may be coloured, ranked and compared.
    pub fn valid(&self, metric: Metric) -> Option<Reading> {
        self.shown(metric).filter(|_| self.is_valid())
    }

    pub fn value(&self, metric: Metric) -> Option<f64> {
        self.valid(metric).map(|reading| reading.value)
    }
}

/// Every cell of a run, in table order.
#[derive(Debug, Clone, Default)]
pub struct Grid {
    pub cells: Vec<Cell>,
}

impl Grid {
    pub fn of(measurements: &[Measurement]) -> Self {
        let mut sorted: Vec<&Measurement> = measurements.iter().collect();
        sorted.sort_by_key(|measurement| measurement.position());
        let mut cells: Vec<Cell> = sorted.chunk_by(|a, b| a.position() == b.position()).filter_map(Cell::of).collect();
        cells.shrink_to_fit();
        Self { cells }
    }

    pub fn get(&self, at: Position) -> Option<&Cell> {
        self.cells.get(self.cells.binary_search_by_key(&at, |cell| cell.at).ok()?)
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

    /// The cells of each context, by rising load.
    pub fn rows(&self) -> impl Iterator<Item = &'a [Cell]> + use<'a> {
        self.cells.chunk_by(|a, b| a.at.context == b.at.context)
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.cells.iter().any(|cell| cell.shown(metric).is_some())
    }
}
