//! The little that guessing needs to know of a run.

use std::collections::BTreeSet;

use crate::catalog::entry::Entry;
use crate::catalog::repeats::Cell;
use crate::model::{Measurement, Setup, Text, key};

pub struct Sample {
    /// Its files, from the results folder.
    pub files: Vec<Text>,
    pub setup: Setup,
    /// Those that have figures.
    pub cells: BTreeSet<Cell>,
}

impl Sample {
    pub fn of(Entry { run, .. }: &Entry) -> Self {
        let measured = run.measurements.iter().filter(|measurement| measurement.outcome.figures().is_some());
        let mut setup = run.setup.clone();
        // It repeats the path, of which the question is what it adds.
        setup.remove(key::SOURCE);
        Self { files: run.sources.clone(), setup, cells: measured.map(Measurement::position).collect() }
    }
}

pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> usize {
    items.into_iter().collect::<BTreeSet<_>>().len()
}
