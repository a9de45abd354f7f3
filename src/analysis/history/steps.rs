//! What the runs of one series are held against, and which cells to follow. `days` numbers each run's day.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::comparison::{Fate, Pair, Side};
use crate::analysis::grid::{Cell, Position};
use crate::analysis::lengths::Lengths;
use crate::model::{Metric, Phase, Status};

/// The earlier run that one phase of a run is held against.
#[derive(Debug, Clone, Copy)]
pub struct StepBase {
    pub phase: Phase,
    /// The last run of an earlier day in which most of its cells were valid.
    pub previous: Option<usize>,
}

/// For each run, each phase that it tried.
pub fn bases(runs: &[Side], days: &[usize]) -> Vec<Vec<StepBase>> {
    let lengths = Lengths::of(runs.iter().copied());
    // The runs of earlier days in which each cell was valid, in rising order.
    let mut valid_in = BTreeMap::<Position, Vec<usize>>::new();
    let mut all = Vec::new();
    for day in days.chunk_by(|a, b| a == b) {
        let of_day = all.len()..all.len() + day.len();
        for (_, cells) in &runs[of_day.clone()] {
            let of_phase = |phase: Phase| {
                let tried = cells.iter().filter(|cell| cell.at.phase == phase && cell.status != Status::NotRun);
                tried.clone().next()?;
                let earlier: Vec<_> = tried.filter_map(|cell| valid_in.get(&lengths.position(cell))).collect();
                let shared = |run: &usize| earlier.iter().filter(|runs| runs.binary_search(run).is_ok()).count();
                let latest: BTreeSet<usize> = earlier.iter().filter_map(|runs| runs.last().copied()).collect();
                Some(StepBase { phase, previous: latest.into_iter().max_by_key(shared) })
            };
            all.push([Phase::Decode, Phase::EndToEnd, Phase::Prefill].into_iter().filter_map(of_phase).collect());
        }
        for run in of_day {
            for cell in runs[run].1.iter().filter(|cell| has_speed(cell)) {
                valid_in.entry(lengths.position(cell)).or_default().push(run);
            }
        }
    }
    all
}

/// One cell, from the first day that gave its speed to the last that tried it. A day's newest run speaks for it.
pub struct Trend<'a> {
    /// It has a change of speed, or is lost.
    pub pair: Pair<'a>,
    pub first: usize,
    pub last: usize,
}

/// In table order.
pub fn trends<'a>(runs: &[Side<'a>], days: &[usize]) -> Vec<Trend<'a>> {
    let lengths = Lengths::of(runs.iter().copied());
    let mut trends = BTreeMap::<Position, Trend>::new();
    for (run, (_, cells)) in runs.iter().enumerate() {
        for cell in cells.iter().filter(|cell| cell.status != Status::NotRun) {
            let at = lengths.position(cell);
            match trends.get_mut(&at) {
                Some(trend) if days[trend.first] < days[run] => (trend.pair.new, trend.last) = (Some(cell), run),
                _ if has_speed(cell) => {
                    trends.insert(at, Trend { pair: Pair { at, base: Some(cell), new: None }, first: run, last: run });
                }
                _ => {}
            }
        }
    }
    let has_news = |pair: &Pair| pair.change(Metric::TOTAL).is_some() || pair.fate().is_some_and(Fate::is_loss);
    trends.into_values().filter(|trend| has_news(&trend.pair)).collect()
}

fn has_speed(cell: &Cell) -> bool {
    cell.value(Metric::TOTAL).is_some()
}

/// The cells to chart: up to four that `moved`. Then the newest run gives its lightest load, its heaviest and one prefill
/// length, each from the cells that most runs have, and so does the newest run that no chart shows yet.
pub fn tracked_cells(runs: &[Side], lengths: &Lengths, moved: impl Iterator<Item = Position>) -> Vec<Position> {
    const MOST: usize = 6;
    const MOST_MOVED: usize = 4;
    let positions = |(_, cells): &Side| -> Vec<Position> {
        cells.iter().filter(|cell| has_speed(cell)).map(|cell| lengths.position(cell)).collect()
    };
    let runs: Vec<Vec<Position>> = runs.iter().map(positions).collect();
    let mut count = BTreeMap::<Position, usize>::new();
    runs.iter().flatten().for_each(|at| *count.entry(*at).or_default() += 1);
    let mut tracked: Vec<Position> = Vec::new();
    for run in runs.iter().rev() {
        for is_prefill in [false, true] {
            let cells = run.iter().filter(|at| (at.phase == Phase::Prefill) == is_prefill && count[at] > 1);
            if cells.clone().any(|at| tracked.contains(at)) {
                continue;
            }
            let lightest = cells.clone().min_by_key(|at| (Reverse(count[at]), at.phase, at.load, at.context));
            let heaviest = cells.min_by_key(|at| (Reverse(count[at]), Reverse(at.load), at.phase, at.context));
            let heaviest = heaviest.filter(|_| !is_prefill && heaviest != lightest);
            tracked.extend(lightest.into_iter().chain(heaviest).take(MOST - tracked.len()));
        }
    }
    let mut seen = BTreeSet::new();
    let moved = moved.map(|at| Position { context: lengths.row(at.context), ..at });
    let moved: Vec<Position> = moved.filter(|at| count.contains_key(at) && seen.insert(*at)).take(MOST_MOVED).collect();
    tracked.retain(|at| !moved.contains(at));
    moved.into_iter().chain(tracked).take(MOST).collect()
}
