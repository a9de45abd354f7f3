//! Which contexts of different runs are the same test. A length that was measured differs a little from run to run.
//! `assets/arithmetic.js` is held to the same test cases.

use std::collections::{BTreeMap, BTreeSet};

use super::grid::{Cell, Position};
use crate::model::{Load, Phase, Setup, Tokens, key};

const TOLERANCE: f64 = 1.05;
/// Two tokenizers can count the same prompts this far apart.
const REPLAY_TOLERANCE: f64 = 1.25;

/// The row that each context stands in.
#[derive(Debug, Default)]
pub struct Lengths(BTreeMap<Tokens, Tokens>);

/// Neighbouring lengths that are one test.
#[derive(Default)]
struct Row {
    lengths: Vec<Tokens>,
    /// Each run that has one of them, by its place in the list, and where in its matrix.
    uses: BTreeSet<(usize, Phase, Load)>,
    replays: BTreeSet<Option<String>>,
}

impl Row {
    fn can_take(&self, longer: &Self) -> bool {
        let (least, most) = (self.lengths[0], longer.lengths[longer.lengths.len() - 1]);
        let is_one_replay = self.replays == longer.replays && self.replays.len() == 1 && !self.replays.contains(&None);
        let is_near = are_near(least, most) || (is_one_replay && ratio(least, most) <= REPLAY_TOLERANCE);
        is_near && self.uses.is_disjoint(&longer.uses)
    }
}

impl Lengths {
    /// Contexts within 5% share a row, and so do those of one [`replay`], unless one run has both at the same load.
    /// The nearest neighbours join first.
    pub fn of<'a>(runs: impl IntoIterator<Item = (&'a Setup, &'a [Cell])>) -> Self {
        let runs = Vec::from_iter(runs);
        if are_all_apart(runs.iter().flat_map(|(_, cells)| cells.iter().filter_map(|cell| cell.at.context))) {
            return Self::default();
        }
        let mut rows = BTreeMap::<Tokens, Row>::new();
        for (run, (setup, cells)) in runs.into_iter().enumerate() {
            for (length, cell) in cells.iter().filter_map(|cell| Some((cell.at.context?, cell))) {
                let row = rows.entry(length).or_insert_with(|| Row { lengths: vec![length], ..Row::default() });
                row.uses.insert((run, cell.at.phase, cell.at.load));
                row.replays.insert(replay(setup, cell));
            }
        }
        let mut gaps: Vec<(Tokens, Tokens)> = rows.keys().copied().zip(rows.keys().copied().skip(1)).collect();
        gaps.sort_by(|a, b| ratio(a.0, a.1).total_cmp(&ratio(b.0, b.1)));
        for (below, above) in gaps {
            let Some(longer) = rows.remove(&above) else { continue };
            match rows.range_mut(..=below).next_back() {
                Some((_, row)) if row.can_take(&longer) => {
                    row.lengths.extend(longer.lengths);
                    row.uses.extend(longer.uses);
                    row.replays.extend(longer.replays);
                }
                _ => drop(rows.insert(above, longer)),
            }
        }
        let named = rows.values().flat_map(|row| row.lengths.iter().zip(std::iter::repeat(roundest(&row.lengths))));
        Self(named.map(|(length, name)| (*length, name)).collect())
    }

    pub fn row(&self, context: Option<Tokens>) -> Option<Tokens> {
        context.map(|length| self.0.get(&length).copied().unwrap_or(length))
    }

    /// Where a cell stands among those of the other runs.
    pub fn position(&self, cell: &Cell) -> Position {
        Position { context: self.row(cell.at.context), ..cell.at }
    }
}

/// As they are wherever people chose them.
fn are_all_apart(lengths: impl Iterator<Item = Tokens>) -> bool {
    let mut distinct = BTreeSet::new();
    distinct.extend(lengths);
    distinct.iter().zip(distinct.iter().skip(1)).all(|(shorter, longer)| ratio(*shorter, *longer) > REPLAY_TOLERANCE)
}

pub fn are_near(a: Tokens, b: Tokens) -> bool {
    ratio(a.min(b), a.max(b)) <= TOLERANCE
}

fn ratio(least: Tokens, most: Tokens) -> f64 {
    if least == most { 1.0 } else { most.0 as f64 / least.0 as f64 }
}

/// Names the data set and the number of requests of a cell whose prompts came from a data set, so that nobody chose
/// their length. vLLM records no data set; there, answers of unequal length tell that one was used.
pub fn replay(setup: &Setup, cell: &Cell) -> Option<String> {
    let completed = cell.counts.completed.filter(|completed| *completed > 0 && cell.at.phase == Phase::EndToEnd)?;
    let length = cell.counts.prompt_tokens.or(cell.at.context)?.0;
    let name = setup.value(key::WORKLOAD).map(|name| name.text().to_lowercase());
    let is_data_set = match &name {
        Some(name) => !["random", "synthetic", "generated"].iter().any(|word| name.contains(word)),
        None => cell.counts.output_tokens.is_some_and(|tokens| !tokens.0.is_multiple_of(completed)),
    };
    let is_round = length.is_multiple_of(50) || length.is_multiple_of(64);
    let requests = completed.saturating_add(cell.counts.failed.unwrap_or(0));
    (is_data_set && !is_round).then(|| format!("{requests} {}", name.unwrap_or_default()))
}

/// The roundest number from the first of these to the last, which no other row can have.
fn roundest(lengths: &[Tokens]) -> Tokens {
    let (least, most) = (lengths[0].0, lengths[lengths.len() - 1].0);
    let steps = (0..40).map(|power| 1u64 << power).chain((1..12).map(|power| 10u64.pow(power)));
    let fitting = steps.filter(|step| least < most && most / step * step >= least).max();
    Tokens(fitting.map_or(least, |step| most / step * step))
}
