//! Which trials need a launch, and whether a failure is the setting's or the machine's.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::anyhow;

use super::commands::Described;
use super::failed::{self, Place};
use super::launch::{Attempt, Fault, Launcher};
use super::plan::Plan;
use super::results::{Results, Saved, has_figures};
use super::space::{Setting, TEST};
use crate::model::{Date, Failure, Load, Param, Phase, Run, Setup, Status, Text, engine, key};
use crate::runner::{self, Options};

/// So many failures in a row may be the machine's.
const SUSPICIOUS: usize = 3;
/// The same, where nothing has worked that could tell.
const HOPELESS: usize = 5;

/// Which of an earlier call's results are measured anew.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Redo {
    Nothing,
    Failed,
    All,
}

pub enum Event<'a> {
    /// `left` counts this launch and those that are sure to follow.
    Launching {
        label: &'a str,
        round: u32,
        left: usize,
    },
    Measured {
        runs: &'a [Run],
        took: Duration,
    },
    Failed {
        reason: Failure,
        detail: Option<&'a Text>,
        log: Option<&'a Path>,
    },
    /// After several failures in a row, this setting is launched again.
    CheckingMachine {
        label: &'a str,
    },
    Warning(String),
}

/// A result of the plan.
pub struct Measured {
    pub path: PathBuf,
    pub failed: bool,
}

#[derive(Clone)]
pub struct Trial {
    pub setting: Setting,
    pub described: Described,
    pub round: u32,
    pub id: String,
}

/// A failure that is not saved yet.
struct Held {
    trial: Trial,
    name: String,
    fault: Fault,
    /// What the client said of it, if anything.
    runs: Vec<Run>,
    options: Option<Options>,
    date: Date,
    /// Whether the machine has worked since.
    is_confirmed: bool,
}

pub struct Trials<'a> {
    launcher: Launcher<'a>,
    book: Book<'a>,
    redo: Redo,
    pub launches: usize,
    report: &'a mut dyn FnMut(Event),
}

/// What is known of the plan's trials.
struct Book<'a> {
    plan: &'a Plan,
    results: Results,
    /// Those that this call has met, in that order.
    done: Vec<(Trial, Saved)>,
    met: HashSet<String>,
    held: Vec<Held>,
}

impl<'a> Trials<'a> {
    pub fn new(
        plan: &'a Plan,
        launcher: Launcher<'a>,
        results: Results,
        redo: Redo,
        report: &'a mut dyn FnMut(Event),
    ) -> Self {
        let book = Book { plan, results, done: Vec::new(), met: HashSet::new(), held: Vec::new() };
        Self { launcher, book, redo, launches: 0, report }
    }

    /// Whether the trial needs no launch. An earlier call's result becomes one of this call's.
    pub fn recall(&mut self, trial: &Trial) -> bool {
        let Book { results, done, met, .. } = &mut self.book;
        let saved = results.of(&trial.id).filter(|saved| !saved.failed || self.redo != Redo::Failed);
        if let Some(saved) = saved
            && met.insert(trial.id.clone())
        {
            done.push((trial.clone(), saved.clone()));
        }
        met.contains(&trial.id)
    }

    /// `None` for a failure that is not saved yet.
    pub fn result(&self, trial: &Trial) -> Option<&Saved> {
        self.book.results.of(&trial.id)
    }

    /// Launches the trial unless it is done. `left` is for the report.
    pub fn measure(&mut self, trial: &Trial, left: usize) -> anyhow::Result<()> {
        if self.recall(trial) {
            return Ok(());
        }
        let Self { launcher, book, report, launches, .. } = self;
        report(Event::Launching { label: &trial.described.label(), round: trial.round, left });
        let (name, began) = (book.results.next_name(&trial.described), Instant::now());
        let ran = launcher.run(&trial.setting, &name, |attempt| {
            *launches += 1;
            if attempt.runs.iter().any(has_figures) || attempt.fault.is_none() {
                report(Event::Measured { runs: &attempt.runs, took: began.elapsed() });
            }
            if let Some(Fault { reason, detail, log, .. }) = &attempt.fault {
                report(Event::Failed { reason: *reason, detail: detail.as_ref(), log: log.as_deref() });
            }
            book.enter(trial, &name, attempt)
        });
        launcher.warnings.drain(..).for_each(|warning| report(Event::Warning(warning)));
        ran?;
        self.check_machine()
    }

    /// Failures that the machine may have caused are saved only if the sweep got to its end.
    pub fn finish(&mut self, ended: anyhow::Result<()>) -> anyhow::Result<()> {
        self.book.held.retain(|held| held.is_confirmed || ended.is_ok());
        let saved = std::mem::take(&mut self.book.held).into_iter().try_for_each(|held| self.book.save_failure(held));
        ended.and(saved)
    }

    pub fn into_results(self) -> Vec<Measured> {
        let measured = |(_, saved): (Trial, Saved)| Measured { path: saved.path, failed: saved.failed };
        self.book.done.into_iter().map(measured).collect()
    }

    fn check_machine(&mut self) -> anyhow::Result<()> {
        let in_a_row: Vec<&Held> = self.book.held.iter().filter(|held| !held.is_confirmed).collect();
        let good = self.book.done.iter().rev().find(|(_, saved)| saved.has_figures()).map(|(trial, _)| trial);
        let Some(good) = good.filter(|_| in_a_row.len() >= SUSPICIOUS) else {
            return match in_a_row.last().filter(|_| in_a_row.len() >= HOPELESS) {
                Some(last) => {
                    Err(stop("the first five launches all failed, so the plan or the machine is at fault", &last.fault))
                }
                None => Ok(()),
            };
        };
        let label = good.described.label();
        (self.report)(Event::CheckingMachine { label: &label });
        self.launches += 1;
        let fault = self.launcher.run(&good.setting, "check", |attempt| {
            Ok(attempt.fault.filter(|_| !attempt.runs.iter().any(has_figures)))
        })?;
        match fault {
            Some(fault) => {
                Err(stop(&format!("{label} worked before and fails now, so the machine is at fault"), &fault))
            }
            None => self.book.confirm(),
        }
    }
}

fn stop(why: &str, fault: &Fault) -> anyhow::Error {
    let detail = fault.detail.as_ref().map(|detail| format!(" ({detail})")).unwrap_or_default();
    let log = match &fault.log {
        Some(log) => format!("The end of {}:{}", log.display(), fault.end_of_log),
        None => "It logged nothing.".into(),
    };
    anyhow!("{why}. These failures are not saved.\nThe last one: {}{detail}. {log}", fault.reason.words())
}

impl Book<'_> {
    fn enter(&mut self, trial: &Trial, name: &str, attempt: Attempt) -> anyhow::Result<()> {
        let Attempt { mut runs, fault, options } = attempt;
        self.met.insert(trial.id.clone());
        match fault {
            Some(fault) if !runs.iter().any(has_figures) => {
                let (trial, name, date) = (trial.clone(), name.into(), Date::now());
                self.held.push(Held { trial, name, fault, runs, options, date, is_confirmed: false });
                return Ok(());
            }
            Some(fault) => {
                let expected = self.like(trial, true).filter(|_| options.is_none());
                let expected = expected.map(|(_, saved)| failed::places_of(&saved.runs)).unwrap_or_default();
                failed::cut_short(&mut runs, &expected, fault.reason);
                self.save(trial, name, runs, true)?;
            }
            None => self.save(trial, name, runs, false)?,
        }
        self.confirm()
    }

    /// The machine works, so the failures were their settings'. Each waits for a result that shows what its cells are.
    fn confirm(&mut self) -> anyhow::Result<()> {
        for held in std::mem::take(&mut self.held) {
            if self.like(&held.trial, true).is_some() {
                self.save_failure(held)?;
            } else {
                self.held.push(Held { is_confirmed: true, ..held });
            }
        }
        Ok(())
    }

    fn save_failure(&mut self, held: Held) -> anyhow::Result<()> {
        let Held { trial, name, fault, mut runs, options, date, .. } = held;
        // Our runner got as far as to describe the server and plan its cells.
        if options.is_some() && !runs.is_empty() {
            failed::cut_short(&mut runs, &BTreeSet::new(), fault.reason);
            return self.save(&trial, &name, runs, true);
        }
        let of_same_test = self.like(&trial, true);
        let like = of_same_test.or_else(|| self.like(&trial, false));
        let asked = options.as_ref().filter(|options| of_same_test.is_none() || options.names_its_cells());
        let places: BTreeSet<Place> = match (asked, of_same_test, like) {
            (Some(options), ..) => runner::asked_cells(options).iter().map(|cell| cell.position()).collect(),
            (_, Some((_, saved)), _) => failed::places_of(&saved.runs),
            (.., Some((_, saved))) => failed::places_of(&saved.runs).into_iter().map(|it| (it.0, None, it.2)).collect(),
            _ => failed::places_of(&runs),
        };
        let places = if places.is_empty() { [(Phase::Decode, None, Load::AtOnce(1))].into() } else { places };
        let setup = like.and_then(|(other, saved)| {
            let [other, own] = [other, &trial].map(|trial| self.plan.sample_commands(&trial.setting));
            Some(failed::shared_setup(&saved.runs.first()?.setup, &other, &own))
        });
        let mut setup = setup.or(runs.pop().map(|run| run.setup)).unwrap_or_default();
        if like.is_some_and(|(other, _)| model_of(other) != model_of(&trial)) {
            setup.retain(|param| param.group() != key::Group::Model && param.key() != key::QUANTIZATION.0.key);
        }
        options.iter().for_each(|options| setup.overlay(&options.params));
        self.save(&trial, &name, vec![failed::run(places, fault.reason, setup, date)], true)
    }

    /// The result with figures whose setting is nearest: a whole one if there is any, then one of the same model.
    fn like(&self, trial: &Trial, of_same_test: bool) -> Option<&(Trial, Saved)> {
        let test = |trial: &Trial| self.plan.space.place_of(TEST).map(|key| trial.setting.0[key]);
        let usable =
            |(other, saved): &&(Trial, Saved)| saved.has_figures() && (!of_same_test || test(other) == test(trial));
        self.done.iter().filter(usable).min_by_key(|(other, saved)| {
            let differences = other.setting.0.iter().zip(&trial.setting.0).filter(|(a, b)| a != b).count();
            (saved.failed, model_of(other) != model_of(trial), differences)
        })
    }

    fn save(&mut self, trial: &Trial, name: &str, mut runs: Vec<Run>, has_fault: bool) -> anyhow::Result<()> {
        describe(&mut runs, self.plan, &trial.described);
        let mut statuses = runs.iter().flat_map(|run| &run.measurements).map(|cell| cell.outcome.status());
        let failed = has_fault || statuses.any(|status| matches!(status, Status::Failed | Status::Partial));
        let saved = self.results.save(name, &trial.described.series, &trial.id, runs, failed)?;
        self.done.push((trial.clone(), saved));
        Ok(())
    }
}

fn model_of(trial: &Trial) -> Option<&str> {
    trial.described.params.iter().find(|(key, _)| key == "model").map(|(_, model)| model.as_str())
}

/// Gives the runs of one launch the plan's values and the launch command.
fn describe(runs: &mut [Run], plan: &Plan, described: &Described) {
    let recorded = Setup::differences(runs.iter().map(|run| &run.setup));
    // A value such as `256,512` makes llama-bench measure several setups, and each knows which it is.
    let differing: Vec<String> = recorded.iter().map(|param| param.key().to_owned()).collect();
    let params = described.params.iter().filter_map(|(key, value)| Param::stated(key, value).ok());
    let params: Vec<Param> = params.filter(|param| !differing.iter().any(|key| key == param.key())).collect();
    let keys: Vec<String> = described.params.iter().map(|(name, _)| key::of_name(name)).collect();
    let metric = plan.goal.map_or("", |goal| goal.metric.key());
    let about_plan = [(key::SWEEP_KEYS, keys.join(", ")), (key::SWEEP_METRIC, metric.into())];
    for run in runs {
        run.date = run.date.or(Some(Date::now()));
        // The file's name only repeats the parameters, so it must not tell setups apart.
        run.setup.set(key::SOURCE, Some(plan.name.clone()));
        run.setup.extend(about_plan.iter().filter_map(|(key, value)| Param::stated(key, value).ok()));
        run.setup.set(key::LAUNCH_COMMAND, described.launch_command.clone());
        for param in &params {
            let (value, model) = (param.value.text(), run.setup.text(key::MODEL));
            if param.key() != key::MODEL.0.key {
                run.setup.insert(param.clone());
            } else if !model.is_some_and(|model| model.contains(engine::gguf_name(value))) {
                failed::set_weights(&mut run.setup, value);
            }
        }
    }
}
