//! One setup, with its speed in every test that it took.

use foldhash::HashMap;

use super::test::Test;
use super::variants;
use crate::analysis::study::{self, Entry, Source, Space};
use crate::analysis::{Estimate, Position};
use crate::model::key::{self, Key, Typed};
use crate::model::{Load, Metric, Param, Status, Text};

pub struct Contender<'a> {
    /// Its `base_model`.
    pub model: Option<&'a str>,
    pub quantization: Option<&'a str>,
    /// Tells apart weights of one model and quantization that differ in size. 0 for the smallest.
    size_rank: usize,
    pub machine: Option<&'a str>,
    /// Those that its readings come from; never empty.
    pub runs: Vec<&'a Source<'a>>,
    /// In table order.
    pub readings: Vec<Reading<'a>>,
    /// Readings of the same cells with less usual options of the test.
    pub variants: Vec<Reading<'a>>,
}

/// The speed in one test, or why there is none.
pub struct Reading<'a> {
    pub test: Test,
    pub run: &'a Source<'a>,
    /// Where it stands in that run, whose context may be a little off the test's.
    pub cell: Position,
    pub estimate: Option<Estimate>,
    pub status: Status,
    pub reason: Option<&'a Text>,
    /// Whether the figure only reflects how fast requests were sent.
    pub is_paced: bool,
}

pub fn contenders<'a>(sources: &'a [Source<'a>]) -> Vec<Contender<'a>> {
    let space = Space::of(sources.to_vec());
    let contender = |entries: Vec<Entry<'a>>| {
        let mut runs: Vec<usize> = entries.iter().flat_map(|entry| entry.runs.iter().copied()).collect();
        runs.sort_unstable();
        runs.dedup();
        let runs: Vec<&Source> = runs.into_iter().map(|run| &sources[run]).collect();
        let text = |key| runs.iter().find_map(|source| source.run.setup.text(key)).map(Text::as_str);
        Contender {
            model: text(key::BASE_MODEL),
            quantization: text(key::QUANTIZATION),
            size_rank: 0,
            machine: text(key::MACHINE),
            readings: entries
                .iter()
                .map(|entry| Reading::of(entry, &sources[entry.run()], entry.reason(&space)))
                .collect(),
            runs,
            variants: Vec::new(),
        }
    };
    let mut setups = variants::joined(study::setups(&space).into_iter().map(contender).collect());
    let mut namesakes = HashMap::<_, Vec<_>>::default();
    setups.iter_mut().for_each(|setup| namesakes.entry(setup.weights()).or_default().push(setup));
    namesakes.into_values().for_each(|mut setups| rank_sizes(&mut setups));
    setups
}

/// One type, such as `Q4_K_M`, is mixed in several ways, and the files then differ in size and in speed.
fn rank_sizes(setups: &mut [&mut Contender]) {
    let size = |setup: &Contender| setup.get(key::WEIGHTS_GB).map(f64::from);
    // The bits of positive numbers sort as the numbers do. Those without a size come last.
    setups.sort_by_cached_key(|setup| size(setup).map_or(u64::MAX, f64::to_bits));
    let (mut rank, mut last, mut by_name) = (0, None, HashMap::default());
    for setup in setups.iter_mut() {
        let name = setup.param(key::MODEL.0.key).map(|name| name.value.text().as_str());
        let Some(size) = size(setup) else {
            setup.size_rank = by_name.get(&name).copied().unwrap_or(0);
            continue;
        };
        rank += usize::from(last.replace(size).is_some_and(|last| size - last > f64::max(0.01 * last, 0.02)));
        setup.size_rank = rank;
        by_name.insert(name, rank);
    }
    // Where a name says `UD`, that is what tells them apart.
    let mut names = HashMap::default();
    names.extend(setups.iter().filter(|_| rank > 0).filter_map(|it| Some((it.size_rank, it.dynamic_quantization()?))));
    setups
        .iter_mut()
        .for_each(|setup| setup.quantization = names.get(&setup.size_rank).copied().or(setup.quantization));
}

impl<'a> Contender<'a> {
    pub fn weights(&self) -> (Option<&'a str>, Option<&'a str>, usize) {
        (self.model, self.quantization, self.size_rank)
    }

    /// `UD-Q4_K_M`, if the model's name has that.
    fn dynamic_quantization(&self) -> Option<&'a str> {
        let (name, wanted) = (self.param(key::MODEL.0.key)?.value.text(), format!("UD-{}", self.quantization?));
        name.matches(wanted.as_str()).next()
    }

    /// As the first of its runs that records it has it.
    pub fn param(&self, key: &str) -> Option<&'a Param> {
        self.runs.iter().find_map(|source| source.run.setup.param(key))
    }

    pub fn get<T: Typed>(&self, key: Key<T>) -> Option<T> {
        T::from_value(&self.param(key.0.key)?.value)
    }

    pub fn is_nameless_failure(&self) -> bool {
        self.model.is_none() && self.has_only_failures()
    }

    pub fn has_only_failures(&self) -> bool {
        self.readings.iter().all(|reading| reading.status == Status::Failed)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Reading<'a>> + Clone {
        self.readings.iter().chain(&self.variants).filter(|reading| reading.status == Status::Failed)
    }
}

impl<'a> Reading<'a> {
    fn of(entry: &Entry<'a>, run: &'a Source<'a>, reason: Option<&'a Text>) -> Self {
        let cell = Position { context: entry.length, ..entry.at };
        let metric = entry.cell.speed_metric();
        let is_per_request = metric != Metric::TOTAL && cell.load != Load::AtOnce(1);
        let own = Test { is_per_request, ..Test::of(cell, &run.run.setup) };
        Self {
            // Lengths that are near share a test, but one on top of a depth must stay apart from that depth.
            test: if own.depth.is_some() { own } else { Test { at: entry.at, ..own } },
            run,
            cell,
            estimate: entry.cell.shown(metric),
            status: entry.cell.status,
            reason,
            is_paced: entry.at.load.rate().is_some() && !entry.falls_behind(),
        }
    }

    /// What may win, and be drawn.
    pub fn valid(&self) -> Option<Estimate> {
        self.estimate.filter(|_| self.status == Status::Valid)
    }

    pub fn speed(&self) -> Option<f64> {
        self.valid().map(|estimate| estimate.value)
    }

    pub fn fastest<'r>(readings: impl Iterator<Item = &'r Self>) -> Option<&'r Self> {
        let valid = readings.filter(|reading| reading.speed().is_some());
        valid.reduce(|best, reading| if reading.speed() > best.speed() { reading } else { best })
    }
}
