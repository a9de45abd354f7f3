//! Who wins: in each group of cells that differ only in setup, and over all the groups of a table.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::entry::Entry;
use super::measure::Measure;
use super::separate;
use super::space::{Axis, Space};
use super::table::{Axes, Place, Table};
use crate::analysis::{Estimate, Position, stars};
use crate::model::{Better, Phase, stats};

/// Without a deviation, a smaller lead than this is not called a win.
pub const UNMEASURED_NOISE: f64 = 0.02;

/// How the setups of a table rank in one measure and phase.
pub struct Standing {
    /// Its place among the study's measures.
    pub measure: usize,
    pub phase: Phase,
    /// At least two, the best first.
    pub ranks: Vec<Rank>,
    /// The contests that all of them have a valid figure in, and a cell of the first.
    pub shared: usize,
    pub example: (usize, usize),
    /// Setups that are not ranked, because they share no contest with the rest.
    pub left_out: usize,
    pub has_deviations: bool,
}

/// Which of a table's contests a standing rests on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    /// Those that all the ranked setups entered.
    Shared,
    /// The largest in the first column, for a table whose rows have too little in common for a mean.
    FirstColumn,
}

pub struct Rank {
    /// On the competing axes.
    pub place: Place,
    /// The geometric mean of its shares of the best.
    pub share: f64,
    /// The geometric mean of its figures.
    pub value: f64,
    pub deviation: Option<f64>,
    /// Whether it cannot be told from the first.
    pub is_level: bool,
    /// The contests that it won or tied in, and those that it took part in.
    pub wins: usize,
    pub entered: usize,
}

#[derive(Default)]
pub struct Outcome {
    pub standings: Vec<Standing>,
    /// Whether some contest has no winner because the figures only reflect the arrival rate.
    pub has_paced: bool,
    /// The keys, other than the axes, on which rivals differ.
    pub uneven: BTreeSet<Axis>,
}

/// Whether the best is marked along each row, and the axes whose levels compete.
pub fn competing(space: &Space, axes: &Axes) -> (bool, Vec<Axis>) {
    let setups = |axes: &[Axis]| axes.iter().copied().filter(|axis| !space.is_test(*axis)).collect::<Vec<_>>();
    let columns = setups(&axes.columns);
    if columns.is_empty() { (false, setups(&axes.rows)) } else { (true, columns) }
}

/// A valid figure in a contest.
struct Entrant {
    slot: (usize, usize),
    place: Place,
    estimate: Estimate,
    share: f64,
    is_best: bool,
}

/// Marks the best cells of the table.
pub fn hold(space: &Space, axes: &Axes, measures: &[Measure], table: &mut Table, basis: Basis) -> Outcome {
    let rivals = competing(space, axes).1;
    let fixed: Vec<Axis> = axes.all().into_iter().filter(|axis| !rivals.contains(axis)).collect();
    let mut groups = BTreeMap::<(Position, bool, Place), Vec<(usize, usize)>>::new();
    for (at, slot) in &table.slots {
        let is_rate = slot.entry.capacity.is_some_and(|reach| reach.is_rate);
        groups.entry((slot.entry.at, is_rate, slot.entry.place(space, &fixed))).or_default().push(*at);
    }
    groups.retain(|_, slots| slots.len() > 1);
    let mut outcome = Outcome::default();
    for slots in groups.values() {
        outcome.uneven.extend(separate::differing(space, slots.iter().map(|at| &table.slots[at].entry).collect()));
    }
    for (index, measure) in measures.iter().enumerate().filter(|(_, measure)| measure.better() != Better::Neither) {
        let mut by_phase = BTreeMap::<Phase, Vec<Vec<Entrant>>>::new();
        for ((at, ..), slots) in &groups {
            let valid = slots
                .iter()
                .filter_map(|at| Some((*at, &table.slots[at].entry, table.slots[at].scores[index].valid()?)));
            if valid.clone().any(|(_, entry, _)| measure.is_paced(entry)) {
                outcome.has_paced = true;
                continue;
            }
            let entrant = |(slot, entry, estimate): (_, &Entry, _)| Entrant {
                slot,
                place: entry.place(space, &rivals),
                estimate,
                share: 0.0,
                is_best: false,
            };
            let mut entrants: Vec<Entrant> = valid.map(entrant).collect();
            let Some(best) = judge(&mut entrants, measure.better()) else { continue };
            for entrant in &entrants {
                let Some(score) = table.slots.get_mut(&entrant.slot).map(|slot| &mut slot.scores[index]) else {
                    continue;
                };
                (score.is_best, score.share) = (entrant.is_best, Some(entrant.share));
                score.from_best = Some((entrant.estimate.value - best) / best * 100.0);
            }
            by_phase.entry(at.phase).or_default().push(entrants);
        }
        if basis == Basis::FirstColumn {
            by_phase.values_mut().for_each(keep_largest_of_first_column);
        }
        // Output speed is what people ask about first.
        let (prefill, output): (Vec<_>, Vec<_>) = by_phase.into_iter().partition(|(phase, _)| *phase == Phase::Prefill);
        outcome.standings.extend(
            output.into_iter().chain(prefill).filter_map(|(phase, contests)| standing(index, phase, &contests)),
        );
    }
    outcome
}

fn keep_largest_of_first_column(contests: &mut Vec<Vec<Entrant>>) {
    contests.retain(|entrants| entrants.iter().all(|entrant| entrant.slot.1 == 0));
    contests.sort_by_key(|entrants| Reverse(entrants.len()));
    contests.truncate(1);
}

/// Returns the best figure, unless there is nothing to win.
fn judge(entrants: &mut [Entrant], better: Better) -> Option<f64> {
    let by_value = |a: &Estimate, b: &Estimate| a.value.total_cmp(&b.value);
    let estimates = entrants.iter().map(|entrant| entrant.estimate);
    let best = if better == Better::Lower { estimates.min_by(by_value) } else { estimates.max_by(by_value) };
    let best = best.filter(|best| best.value > 0.0 && entrants.len() > 1)?;
    let stars = stars(&entrants.iter().map(|entrant| entrant.estimate).collect::<Vec<_>>(), better);
    for (entrant, has_star) in entrants.iter_mut().zip(stars) {
        let value = entrant.estimate.value;
        entrant.share = value.min(best.value) / value.max(best.value);
        entrant.is_best = has_star;
    }
    Some(best.value)
}

fn standing(measure: usize, phase: Phase, contests: &[Vec<Entrant>]) -> Option<Standing> {
    let mut records = BTreeMap::<&Place, BTreeMap<usize, &Entrant>>::new();
    for (number, entrants) in contests.iter().enumerate() {
        for entrant in entrants {
            records.entry(&entrant.place).or_default().insert(number, entrant);
        }
    }
    let mut records: Vec<_> = records.into_iter().collect();
    records.sort_by_key(|(_, entered)| Reverse(entered.len()));
    // From the most widely tested setup on, each is ranked if a contest is left that all so far have entered.
    let mut shared: BTreeSet<usize> = records.first()?.1.keys().copied().collect();
    let everyone = records.len();
    records.retain(|(_, entered)| {
        let joins = shared.iter().any(|number| entered.contains_key(number));
        shared.retain(|number| !joins || entered.contains_key(number));
        joins
    });
    let rank = |(place, entered): &(&Place, BTreeMap<usize, &Entrant>)| {
        let own = || shared.iter().map(|number| entered[number]);
        let geometric = |of: fn(&Entrant) -> f64| {
            stats::mean(&own().map(|entrant| of(entrant).ln()).collect::<Vec<_>>()).map(f64::exp)
        };
        let relative = own().filter_map(|entrant| Some(entrant.estimate.noise? / entrant.estimate.value));
        let deviation = stats::mean(&relative.filter(|share| share.is_finite()).collect::<Vec<_>>());
        let value =
            if shared.len() == 1 { own().next()?.estimate.value } else { geometric(|entrant| entrant.estimate.value)? };
        Some(Rank {
            place: (*place).clone(),
            share: geometric(|entrant| entrant.share)?,
            value,
            deviation: deviation.map(|share| share * value),
            is_level: false,
            wins: entered.values().filter(|entrant| entrant.is_best).count(),
            entered: entered.len(),
        })
    };
    let mut ranks: Vec<Rank> = records.iter().filter_map(rank).collect();
    ranks.sort_by(|a, b| b.share.total_cmp(&a.share));
    let (first, first_deviation) =
        ranks.first().filter(|_| ranks.len() > 1).map(|rank| (rank.value, rank.deviation))?;
    for rank in &mut ranks {
        let noise = match (first_deviation, rank.deviation) {
            (None, None) => UNMEASURED_NOISE * first,
            (a, b) => a.unwrap_or(0.0).hypot(b.unwrap_or(0.0)),
        };
        rank.is_level = (rank.value - first).abs() <= noise;
    }
    Some(Standing {
        measure,
        phase,
        shared: shared.len(),
        example: contests[*shared.first()?].first()?.slot,
        left_out: everyone - ranks.len(),
        has_deviations: ranks.iter().take(2).any(|rank| rank.deviation.is_some()),
        ranks,
    })
}
