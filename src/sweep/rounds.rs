//! Tries every setting, in rounds whose order changes, so that a machine that warms up favours none.

use super::plan::Plan;
use super::trials::{Trial, Trials};

pub fn run(plan: &Plan, trials: &mut Trials) -> anyhow::Result<()> {
    let described: Vec<_> = plan.settings.iter().map(|setting| plan.describe(setting)).collect();
    let mut wanted = Vec::new();
    for round in 1..=plan.repeat {
        for place in order(plan.settings.len(), round) {
            let (setting, described) = (plan.settings[place].clone(), described[place].clone());
            let trial = Trial { id: described.trial(round, None), setting, described, round };
            if !trials.recall(&trial) {
                wanted.push(trial);
            }
        }
    }
    wanted.iter().enumerate().try_for_each(|(done, trial)| trials.measure(trial, wanted.len() - done))
}

/// Every second round is the one before it backwards, which cancels a steady drift. Each such pair starts elsewhere.
fn order(count: usize, round: u32) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.rotate_left((round as usize - 1) / 2 * (count.saturating_sub(1) / 2) % count.max(1));
    if round.is_multiple_of(2) {
        order.reverse();
    }
    order
}
