//! A plan to results: launch each setting, measure it, stop it.
//!
//! `plan` reads the file, and `commands` turns one of its settings into words. `launch` runs those once. `trials`
//! decides what needs a launch and what a failure means, and `rounds` or `search` asks it for one trial after another.

mod children;
mod commands;
mod failed;
mod goal;
mod interrupts;
mod launch;
mod logs;
mod plan;
mod results;
mod rounds;
mod search;
mod space;
mod template;
mod trials;

use std::path::{Path, PathBuf};

pub use interrupts::Interrupted;
pub use plan::Plan;
pub use search::{Conclusion, Found};
pub use trials::{Event, Measured, Redo};

use launch::Launcher;
use logs::Logs;
use results::Results;
use trials::Trials;

/// What a call has to show, whether or not it got to the end.
pub struct Summary {
    /// The plan's results, with those of earlier calls.
    pub results: Vec<Measured>,
    /// One for each search that ended.
    pub found: Vec<Found>,
    pub launches: usize,
    pub logs: PathBuf,
    /// Why it ended early.
    pub stopped_by: Option<anyhow::Error>,
}

pub fn run(plan: &Plan, out: &Path, redo: Redo, report: &mut dyn FnMut(Event)) -> anyhow::Result<Summary> {
    let logs = Logs::open(out)?;
    let folder = logs.folder.clone();
    let mut launcher = Launcher::new(plan, logs)?;
    if launcher.end_leftovers()? {
        report(Event::Warning("an earlier call was killed, and what it left running has now been ended".into()));
    }
    let results = Results::open(out, &plan.name, redo == Redo::All)?;
    let mut trials = Trials::new(plan, launcher, results, redo, report);
    let mut found = Vec::new();
    let ended = match &plan.goal {
        Some(goal) => search::run(plan, goal, &mut trials, &mut found),
        None => rounds::run(plan, &mut trials),
    };
    let stopped_by = trials.finish(ended).err();
    Ok(Summary { launches: trials.launches, results: trials.into_results(), found, logs: folder, stopped_by })
}

/// A setting as a dry run shows it, without secrets.
pub struct Preview {
    pub label: String,
    pub commands: Vec<String>,
    /// The rounds that an earlier call has not measured.
    pub launches: usize,
}

/// Every setting, or with a goal those of the search's first pass.
pub fn preview(plan: &Plan, out: &Path, redo: Redo) -> anyhow::Result<Vec<Preview>> {
    let results = Results::open(out, &plan.name, redo == Redo::All)?;
    let rounds = if plan.goal.is_some() { 1 } else { plan.repeat };
    let preview = |setting| {
        let described = plan.describe(setting);
        let is_done = |round: &u32| {
            results.of(&described.trial(*round, None)).is_some_and(|saved| !saved.failed || redo != Redo::Failed)
        };
        let launches = (1..=rounds).filter(|round| !is_done(round)).count();
        Preview { label: described.label(), commands: plan.shown_commands(setting), launches }
    };
    Ok(plan.settings.iter().map(preview).collect())
}
