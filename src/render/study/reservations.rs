//! The sentences that follow an answer where its first one would flatter the winner.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{Words, percent};
use crate::analysis::study::{Rank, Score, Standing, Table};
use crate::model::{Status, human};

/// Setups that are level on average may be far apart in each test.
pub fn widest_gap(table: &Table, standing: &Standing) -> String {
    const WORTH_SAYING: f64 = 0.05;
    let of_phase = table.slots_of(standing.phase);
    let beaten = of_phase.map(|slot| &slot.scores[standing.measure]).filter(|score| !score.is_best);
    let gap = beaten.filter_map(|score| Some(1.0 - score.share?)).fold(0.0, f64::max);
    if standing.shared > 1 && gap >= WORTH_SAYING {
        format!(" In single tests they are up to {} apart.", percent(gap))
    } else {
        String::new()
    }
}

fn scores_of(words: &Words, table: &Table, standing: &Standing, ranks: &[&Rank]) -> Vec<Score> {
    let rivals = words.study.competing().1;
    let of_phase = table.slots_of(standing.phase);
    let places: BTreeSet<_> = ranks.iter().map(|rank| &rank.place).collect();
    let own = of_phase.filter(|slot| places.contains(&slot.entry.place(words.space(), &rivals)));
    own.map(|slot| slot.scores[standing.measure]).collect()
}

/// A test that a winner failed is left out of the ranking, which flatters it.
pub fn failures(words: &Words, table: &Table, standing: &Standing, winners: &[&Rank]) -> String {
    let scores = scores_of(words, table, standing, winners);
    let failed = scores.iter().filter(|score| ![Status::Valid, Status::NotRun].contains(&score.status));
    match (failed.count(), winners.len()) {
        (0, _) => String::new(),
        (failed, 1) => format!(" It has no valid figure in {}.", human::counted(failed, "other test")),
        (failed, _) => format!(" They have no valid figure in {}.", human::counted(failed, "other cell")),
    }
}

/// An average can hide a test in which a winner is no use.
fn weak_spot(words: &Words, table: &Table, standing: &Standing, winners: &[&Rank]) -> String {
    const FAR_BEHIND: f64 = 0.5;
    match scores_of(words, table, standing, winners).iter().filter_map(|score| score.share).fold(1.0, f64::min) {
        least if least < FAR_BEHIND => {
            let who = if winners.len() == 1 { "it" } else { "one of them" };
            format!(" In one test {who} reaches only {} of the best.", percent(least))
        }
        _ => String::new(),
    }
}

/// A sentence for where the table would seem to contradict its winners.
pub fn losses(words: &Words, table: &Table, standing: &Standing, winners: &[&Rank]) -> String {
    if !words.study.is_overview() {
        let seldom = match winners {
            [only] if 2 * only.wins < only.entered => {
                format!(" It is the best in only {} of its {} tests.", only.wins, only.entered)
            }
            _ => String::new(),
        };
        return seldom + &weak_spot(words, table, standing, winners);
    }
    let rivals = words.study.competing().1;
    let mut is_won = BTreeMap::<usize, bool>::new();
    for ((_, column), slot) in table.slots.iter().filter(|(_, slot)| slot.scores[standing.measure].is_best) {
        let place = slot.entry.place(words.space(), &rivals);
        *is_won.entry(*column).or_default() |= winners.iter().any(|winner| winner.place == place);
    }
    match is_won.values().filter(|is_won| !**is_won).count() {
        0 => String::new(),
        1 => " Another setup leads in one other test.".into(),
        lost => format!(" Others lead in {lost} other tests."),
    }
}
