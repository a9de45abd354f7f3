//! Who wins: in each group of cells that differ only in setup, and over all the groups of a table.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::measure::Measure;
use super::space::Space;
use super::table::{Axes, Table};
use crate::analysis::apart::{Axis, Place, variations};
use crate::analysis::{Estimate, stars};
use crate::model::{Better, Phase, stats};

/// How the setups of a table rank in one measure and phase.
pub struct Standing {
    /// Its place among the study's measures.
    pub measure: usize,
    pub phase: Phase,
    /// Never empty. Each has two entrants or more, the best first.
    pub contests: Vec<Vec<Entrant>>,
    /// The leaders first, then by their wins.
    pub ranks: Vec<Rank>,
    /// In a finding, the contests in which a setup that it had to leave out beats the best.
    pub outrun: usize,
}

/// A valid figure in a contest.
pub struct Entrant {
    /// Its row and column.
    pub slot: (usize, usize),
    /// On the competing axes.
    pub place: Place,
    pub estimate: Estimate,
    /// How much of the best figure it reaches, from 0 to 1.
    pub share: f64,
    pub is_best: bool,
}

pub struct Rank {
    /// On the competing axes.
    pub place: Place,
    /// The contests that it won or tied in, and those that it took part in.
    pub wins: usize,
    pub entered: usize,
    /// Whether the answer names it. In a single contest, that is whether it has a star.
    pub leads: bool,
}

#[derive(Default)]
pub struct Verdicts {
    pub standings: Vec<Standing>,
    /// Whether some contest has no winner because the figures only reflect the arrival rate.
    pub has_paced: bool,
    /// The keys of which rivals record different values.
    pub uneven: BTreeSet<Axis>,
}

/// Marks the best cells of the table.
pub fn hold(space: &Space, axes: &Axes, measures: &[Measure], table: &mut Table) -> Verdicts {
    let fixed = axes.fixed();
    let mut groups = BTreeMap::<(Place, bool), Vec<(usize, usize)>>::new();
    for (at, slot) in &table.slots {
        let is_rate = slot.entry.capacity.is_some_and(|reach| reach.is_rate);
        groups.entry((slot.entry.place(space, &fixed), is_rate)).or_default().push(*at);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_unstable();
    let mut verdicts = Verdicts::default();
    let mut rivals = BTreeSet::<Vec<usize>>::new();
    for (index, measure) in measures.iter().enumerate() {
        // Output speed is what people ask about first.
        let mut by_phase = BTreeMap::<(bool, Phase), Vec<Vec<Entrant>>>::new();
        for (number, slots) in groups.iter().enumerate() {
            let mut entrants = Vec::new();
            for at in slots {
                let Some(slot) = table.slots.get_mut(at) else { continue };
                slot.scores[index].contest = number * measures.len() + index;
                let Some(estimate) = slot.scores[index].valid() else { continue };
                let place = slot.entry.place(space, &axes.rivals);
                entrants.push(Entrant { slot: *at, place, estimate, share: 0.0, is_best: false });
            }
            if entrants.len() < 2 || measure.better() == Better::Neither {
                continue;
            }
            if entrants.iter().any(|entrant| measure.is_paced(&table.slots[&entrant.slot].entry)) {
                verdicts.has_paced = true;
                continue;
            }
            let Some(best) = judge(&mut entrants, measure.better()) else { continue };
            for entrant in &entrants {
                let Some(slot) = table.slots.get_mut(&entrant.slot) else { continue };
                let score = &mut slot.scores[index];
                (score.is_best, score.share) = (entrant.is_best, Some(entrant.share));
                score.from_best = Some((entrant.estimate.value - best) / best * 100.0);
            }
            rivals.insert(slots.iter().map(|at| table.slots[at].entry.run()).collect());
            let phase = table.slots[&entrants[0].slot].entry.at.phase;
            by_phase.entry((phase == Phase::Prefill, phase)).or_default().push(entrants);
        }
        verdicts.standings.extend(by_phase.into_iter().map(|((_, phase), contests)| Standing {
            measure: index,
            phase,
            ranks: ranks(&contests),
            contests,
            outrun: 0,
        }));
    }
    for runs in rivals {
        let varying = variations(space, space.all_telling(), &runs).into_iter();
        verdicts.uneven.extend(varying.filter(|it| it.is_difference).map(|it| it.axis));
    }
    verdicts
}

/// Puts the best first and returns its figure, unless there is nothing to win.
fn judge(entrants: &mut [Entrant], better: Better) -> Option<f64> {
    let sign = if better == Better::Lower { 1.0 } else { -1.0 };
    entrants.sort_by(|a, b| (sign * a.estimate.value).total_cmp(&(sign * b.estimate.value)));
    let best = Some(entrants.first()?.estimate.value).filter(|best| *best > 0.0)?;
    let stars = stars(&entrants.iter().map(|entrant| entrant.estimate).collect::<Vec<_>>(), better);
    for (entrant, has_star) in entrants.iter_mut().zip(stars) {
        let value = entrant.estimate.value;
        (entrant.share, entrant.is_best) = (value.min(best) / value.max(best), has_star);
    }
    Some(best)
}

/// Most wins lead. Equal counts are settled by the geometric mean over the contests that they share, or are a tie.
fn ranks(contests: &[Vec<Entrant>]) -> Vec<Rank> {
    let mut records = BTreeMap::<&Place, BTreeMap<usize, &Entrant>>::new();
    for (number, entrants) in contests.iter().enumerate() {
        for entrant in entrants {
            records.entry(&entrant.place).or_default().insert(number, entrant);
        }
    }
    let wins = |record: &BTreeMap<usize, &Entrant>| record.values().filter(|entrant| entrant.is_best).count();
    let most = records.values().map(wins).max().unwrap_or(0);
    let level: Vec<_> = records.iter().filter(|(_, record)| wins(record) == most).collect();
    let is_shared = |number: &usize| level.iter().all(|(_, record)| record.contains_key(number));
    let shared: Vec<usize> = (0..contests.len()).filter(is_shared).collect();
    let means: Option<Vec<Estimate>> =
        level.iter().map(|(_, record)| mean_share(shared.iter().map(|number| record[number]))).collect();
    // Stars that were given in every shared contest are not taken back by a mean.
    let always_tie = level.iter().all(|(_, record)| shared.iter().all(|number| record[number].is_best));
    let leads = means.filter(|_| !always_tie).map_or(vec![true; level.len()], |means| stars(&means, Better::Higher));
    let leaders: BTreeSet<&Place> = level.iter().zip(leads).filter(|(_, leads)| *leads).map(|(it, _)| *it.0).collect();
    let mut ranks = Vec::from_iter(records.iter().map(|(place, record)| {
        let leads = leaders.contains(place);
        let rank = Rank { place: (*place).clone(), wins: wins(record), entered: record.len(), leads };
        (rank, mean_share(record.values().copied()).map_or(0.0, |mean| mean.value))
    }));
    let order = |rank: &Rank| Reverse((rank.leads, rank.wins));
    ranks.sort_by(|a, b| order(&a.0).cmp(&order(&b.0)).then(b.1.total_cmp(&a.1)));
    ranks.into_iter().map(|(rank, _)| rank).collect()
}

/// The geometric mean of their shares of the best, with their mean noise.
fn mean_share<'e>(entrants: impl Iterator<Item = &'e Entrant> + Clone) -> Option<Estimate> {
    let share = stats::mean(&entrants.clone().map(|entrant| entrant.share.ln()).collect::<Vec<_>>())?.exp();
    let noises = entrants.filter_map(|entrant| Some(entrant.estimate.noise? / entrant.estimate.value));
    let noise = stats::mean(&noises.filter(|noise| noise.is_finite()).collect::<Vec<_>>());
    Some(Estimate { noise: noise.map(|noise| noise * share), ..Estimate::bare(share, false) })
}
