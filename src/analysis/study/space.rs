//! The runs of a study, and the keys that they can be arranged by.

use std::ops::{Deref, DerefMut};

use foldhash::{HashMap, HashMapExt};

use crate::analysis::apart::{Axis, CONTEXT, LOAD, Level, PHASE, Parameters, RUN};
use crate::analysis::{Cell, Grid, Position, Targets};
use crate::model::{Run, Text, human, key};

/// A run as a study sees it.
#[derive(Clone)]
pub struct Source<'a> {
    pub slug: &'a str,
    /// What people know the run by.
    pub name: &'a str,
    pub run: &'a Run,
    pub grid: &'a Grid,
    /// Its `[capacity]` settings.
    pub targets: Targets,
    /// Equal for repeats. Only their figures may give a median.
    pub sitting: usize,
    /// The cells that take part, where a study was made for the folder and not asked for.
    pub only: Option<Vec<Position>>,
    /// In a finding, equal for the runs that differ only in what it is about.
    pub pairing: Option<usize>,
}

impl<'a> Source<'a> {
    pub fn cells(&self) -> impl Iterator<Item = &'a Cell> {
        self.grid.cells.iter().filter(|cell| self.only.as_ref().is_none_or(|only| only.contains(&cell.at)))
    }
}

pub struct Space<'a> {
    pub sources: Vec<Source<'a>>,
    parameters: Parameters<'a>,
}

impl<'a> Space<'a> {
    pub fn of(sources: Vec<Source<'a>>) -> Self {
        let mut parameters = Parameters::of(&sources.iter().map(|source| source.run).collect::<Vec<_>>());
        let mut names = HashMap::<&str, usize>::new();
        sources.iter().for_each(|source| *names.entry(source.name).or_default() += 1);
        let name = |source: &Source| Some(if names[source.name] == 1 { source.name } else { source.slug }.into());
        parameters.replace(RUN, sources.iter().map(name));
        Self { sources, parameters }
    }

    /// The error suggests the nearest key.
    pub fn axis(&self, typed: &str) -> Result<Axis, String> {
        let wanted = key::of_name(typed);
        self.find(&wanted).or((wanted == "rate").then_some(LOAD)).ok_or_else(|| {
            let keys = self.axes().map(|axis| self.key(axis)).filter(|key| self.find(key).is_some()).chain(["rate"]);
            let typed = Text::message(typed);
            match human::nearest(&wanted, keys).filter(|_| key::known(&wanted).is_none()) {
                Some(near) => format!("no run has the key `{typed}`; did you mean `{near}`?"),
                None => format!(
                    "no run has the key `{typed}`. `speedmatrix study` lists the keys that vary; \
                     `pattern` and the settings add others"
                ),
            }
        })
    }

    pub fn level(&self, run: usize, at: Position, axis: Axis) -> Level {
        match axis {
            PHASE => Level::Phase(at.phase),
            CONTEXT => at.context.map_or(Level::Missing, Level::Context),
            LOAD => Level::Load(at.load),
            _ => self.setting(run, axis),
        }
    }

    /// Whether the axis says what was asked of a setup. Figures that differ along it never compete.
    pub fn is_test(&self, axis: Axis) -> bool {
        axis <= LOAD || [key::WORKLOAD, key::OUTPUT_TOKENS.0.key].contains(&self.key(axis))
    }
}

impl<'a> Deref for Space<'a> {
    type Target = Parameters<'a>;

    fn deref(&self) -> &Self::Target {
        &self.parameters
    }
}

impl DerefMut for Space<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.parameters
    }
}
