//! Finds a good setting in few launches: one key at a time, round and round until nothing changes.
//!
//! It remembers nothing itself. A later call takes the same steps over the saved results, and so arrives where it was.

use std::collections::HashMap;

use anyhow::bail;

use super::commands::Described;
use super::goal::Goal;
use super::plan::Plan;
use super::space::Setting;
use super::trials::{Trial, Trials};
use crate::analysis::{Estimate, Grid, Position};
use crate::model::{Better, Figure, Text};

/// Of the winner and of the start. As many again follow if the gain is too near the margin to be sure of.
const LEAST_TURNS: u32 = 3;
/// A gain of this share needs no more turns, if it is beyond the margin at all.
const CLEAR_GAIN: f64 = 0.05;

/// How one search ended.
pub struct Found {
    /// The values that it was for, as of the model. `None` if it is the only search.
    pub subject: Option<String>,
    pub conclusion: Conclusion,
    /// The setting to use, and its command.
    pub best: Option<(String, Option<Text>)>,
    /// Also those of earlier calls.
    pub launches: usize,
    pub settings: usize,
}

pub enum Conclusion {
    /// From fresh figures, and beyond the margin.
    Gain {
        start: Estimate,
        best: Estimate,
    },
    /// Nothing was better than the start beyond the margin.
    NoGain {
        start: Estimate,
    },
    /// The start gave no figure to gain on.
    StartFailed {
        best: Estimate,
    },
    NothingWorked,
}

struct Search<'a, 'b> {
    plan: &'a Plan,
    goal: &'a Goal,
    trials: &'a mut Trials<'b>,
    /// Of each setting's first launch.
    figures: HashMap<Setting, Option<f64>>,
    cell: Option<Position>,
    launches: usize,
    /// The least that the searches after this one need.
    launches_after: usize,
}

pub fn run(plan: &Plan, goal: &Goal, trials: &mut Trials, found: &mut Vec<Found>) -> anyhow::Result<()> {
    for (place, start) in plan.starts.iter().enumerate() {
        let launches_after = plan.settings.len() / plan.starts.len() * (plan.starts.len() - place - 1);
        let mut search =
            Search { plan, goal, trials, figures: HashMap::new(), cell: None, launches: 0, launches_after };
        let best = search.climb(start)?;
        let (best, conclusion) = search.conclude(start, &best)?;
        let is_searched = |name: &str| plan.searched.iter().any(|key| plan.space.keys[*key].name == name);
        let best = best.map(|best| plan.describe(best));
        found.push(Found {
            subject: plan.describe(start).label_of(|key| !is_searched(key)).filter(|_| plan.starts.len() > 1),
            best: best.map(|best| (best.label_of(is_searched).unwrap_or_else(|| best.label()), best.launch_command)),
            launches: search.launches,
            settings: plan.space.count(&plan.searched),
            conclusion,
        });
    }
    Ok(())
}

impl Search<'_, '_> {
    fn climb(&mut self, start: &Setting) -> anyhow::Result<Setting> {
        let Plan { space, searched, .. } = self.plan;
        let mut best = self.first_that_works(start)?;
        loop {
            let before = best.clone();
            for &key in searched {
                for other in space.others(&best, key) {
                    let (figure, to_beat) = (self.figure(&other, &best)?, self.figure(&best, &best)?);
                    if figure.is_some_and(|figure| to_beat.is_none_or(|to_beat| self.is_better(figure, to_beat))) {
                        best = other;
                    }
                }
            }
            if best == before {
                return Ok(best);
            }
        }
    }

    /// Nothing tells which key a start fails by, so all move on together. The start again, if that does not help.
    fn first_that_works(&mut self, start: &Setting) -> anyhow::Result<Setting> {
        let Plan { space, searched, .. } = self.plan;
        let choices = |key: usize| space.keys[key].choices.len();
        for step in 0..searched.iter().map(|key| choices(*key)).max().unwrap_or(1) {
            let moved = |setting: Setting, key: &usize| setting.with(*key, (start.0[*key] + step) % choices(*key));
            let setting = searched.iter().fold(start.clone(), moved);
            if self.figure(&setting, start)?.is_some() {
                return Ok(setting);
            }
        }
        Ok(start.clone())
    }

    /// The best of many noisy figures is partly luck, so a gain is taken only from new ones, measured in turns.
    fn conclude<'s>(
        &mut self,
        start: &'s Setting,
        best: &'s Setting,
    ) -> anyhow::Result<(Option<&'s Setting>, Conclusion)> {
        let of_one = |figure| estimate(&[figure]);
        let Some(first_of_start) = self.figure(start, best)? else {
            return Ok(match self.figure(best, best)?.and_then(of_one) {
                Some(figure) => (Some(best), Conclusion::StartFailed { best: figure }),
                None => (None, Conclusion::NothingWorked),
            });
        };
        let (pair, turns) = ([best, start], self.plan.repeat.max(LEAST_TURNS));
        let mut fresh = [Vec::new(), Vec::new()];
        let mut gain = None;
        for last_turn in [turns, 2 * turns].into_iter().filter(|_| best != start) {
            for turn in last_turn - turns..last_turn {
                let order = if turn % 2 == 0 { [0, 1] } else { [1, 0] };
                for (done, side) in order.into_iter().enumerate() {
                    let (against, left) = (self.plan.describe(pair[1 - side]), 2 * (last_turn - turn) as usize - done);
                    fresh[side].extend(self.measure(pair[side], turn + 2, Some(&against), left)?);
                }
            }
            // A winner that fails now and then is none.
            let best = estimate(&fresh[0]).filter(|_| fresh[0].len() == last_turn as usize);
            gain = best.zip(estimate(&fresh[1])).filter(|(best, start)| {
                self.is_better(best.value, start.value) && !best.ties_with(start, self.goal.metric.better())
            });
            if gain.is_none_or(|(best, start)| (best.value / start.value - 1.0).abs() > CLEAR_GAIN) {
                break;
            }
        }
        Ok(match (gain, estimate(&fresh[1]), estimate(&fresh[0])) {
            (Some((figure, start)), ..) => (Some(best), Conclusion::Gain { start, best: figure }),
            (None, None, Some(figure)) => (Some(best), Conclusion::StartFailed { best: figure }),
            (None, figure, _) => match figure.or(of_one(first_of_start)) {
                Some(figure) => (Some(start), Conclusion::NoGain { start: figure }),
                None => (None, Conclusion::NothingWorked),
            },
        })
    }

    fn is_better(&self, figure: f64, than: f64) -> bool {
        if self.goal.metric.better() == Better::Lower { figure < than } else { figure > than }
    }

    /// Of the setting's first launch. What is untried around `best` is the least that is left to do.
    fn figure(&mut self, setting: &Setting, best: &Setting) -> anyhow::Result<Option<f64>> {
        if let Some(figure) = self.figures.get(setting) {
            return Ok(*figure);
        }
        let around = self.plan.searched.iter().flat_map(|key| self.plan.space.others(best, *key));
        let left = around.filter(|other| other != setting && !self.figures.contains_key(other)).count() + 1;
        let figure = self.measure(setting, 1, None, left)?;
        self.figures.insert(setting.clone(), figure);
        Ok(figure)
    }

    /// `None` unless the goal's cell is valid.
    fn measure(
        &mut self,
        setting: &Setting,
        round: u32,
        against: Option<&Described>,
        left: usize,
    ) -> anyhow::Result<Option<f64>> {
        let (mut runs, mut is_whole) = (Vec::new(), true);
        let tests = self.plan.space.with_each_test(setting);
        for (done, setting) in tests.iter().cloned().enumerate() {
            let described = self.plan.describe(&setting);
            let trial = Trial { id: described.trial(round, against), setting, described, round };
            self.trials.measure(&trial, left * tests.len() - done + self.launches_after)?;
            self.launches += 1;
            let saved = self.trials.result(&trial);
            is_whole &= saved.is_some_and(|saved| !saved.failed);
            runs.extend(saved.into_iter().flat_map(|saved| saved.runs.clone()));
        }
        let cell = match (self.cell, self.goal.cell_among(runs.iter().flat_map(|run| &run.measurements))) {
            (Some(cell), _) => cell,
            (None, Ok(cell)) if is_whole => *self.cell.insert(cell),
            (None, Ok(cell)) => cell,
            (None, Err(error)) if is_whole && !tests.is_empty() => return Err(error),
            (None, Err(_)) => return Ok(None),
        };
        let cells = runs.iter().flat_map(|run| Grid::of(run).cells);
        let cells: Vec<_> = cells.filter(|other| other.at == cell && other.is_valid()).collect();
        match &cells[..] {
            [] => Ok(None),
            [only] if only.value(self.goal.metric).is_some() => Ok(only.value(self.goal.metric)),
            [_] => bail!("`goal` asks for {}, which these results do not have", self.goal.metric.key()),
            _ => bail!("one launch measures the cell of `goal` for several setups. Put their values under [vary]"),
        }
    }
}

fn estimate(values: &[f64]) -> Option<Estimate> {
    let figures: Vec<Figure> =
        values.iter().map(|value| Figure { value: *value, deviation: None, samples: None }).collect();
    Estimate::of(&figures, false)
}
