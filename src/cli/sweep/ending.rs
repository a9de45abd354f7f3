//! What a sweep ends with: the table, the answer and the command to copy.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use crate::analysis::Estimate;
use crate::analysis::study::{self, Slot, Study};
use crate::catalog::Catalog;
use crate::cli::output;
use crate::model::{Metric, Phase, Text, human, key};
use crate::render::Subject;
use crate::render::study::{StudyInputs, terminal};
use crate::sweep::{Conclusion, Found, Plan, Summary};

/// A sweep that is not `is_whole` has a table so far, but no winner.
pub fn text(plan: &Plan, out: &Path, summary: &Summary, is_whole: bool) -> anyhow::Result<String> {
    if summary.results.is_empty() {
        return Ok(String::new());
    }
    let catalog = Catalog::open_part(out)?;
    let own: HashSet<Text> = summary.results.iter().map(|result| catalog.source_name(&result.path)).collect();
    let (runs, _) = catalog.visit(|entry| {
        let is_own = entry.run.sources.iter().any(|source| own.contains(source));
        is_own.then(|| (StudyInputs::of(&entry), Subject::new(entry.slug, entry.name, entry.run)))
    });
    let sources = runs.iter().flatten().map(|(study_inputs, subject)| study_inputs.source(subject)).collect();
    let mut text = String::new();
    match study::of_sweep(&plan.name, sources) {
        Ok(study) => {
            text += &format!("\n{}", terminal(&study, false, output::width()));
            if is_whole && plan.goal.is_none() {
                text += &winners(&study);
            }
        }
        Err(why) => output::warning(&format!("the results are saved, but make no table: {why}")),
    }
    if let Some(goal) = plan.goal {
        text.extend(summary.found.iter().map(|found| of_search(found, goal.metric)));
        if summary.found.iter().any(|found| found.best.is_some()) {
            text += "\nThis is the best that the search found. Keys that pay only together can be missed.\n";
        }
    }
    Ok(text)
}

/// For each model, the command of the setting that leads in each phase. One that leads in several is given once.
fn winners(study: &Study) -> String {
    let mut leaders: Vec<(Vec<Phase>, &Text)> = Vec::new();
    for (table, verdicts) in &study.tables {
        let first = verdicts.standings.first().and_then(|standing| {
            let leader = standing.ranks.first()?;
            standing.contests.iter().flatten().find(|entrant| entrant.place == leader.place)
        });
        // Where all other settings failed, nothing competes.
        let mut valid = table.slots.values().filter(|slot| slot.scores.iter().any(|score| score.valid().is_some()));
        let is_alone = BTreeSet::from_iter(valid.clone().map(|slot| command(study, slot))).len() == 1;
        let slot = first.map(|first| &table.slots[&first.slot]).or_else(|| valid.next().filter(|_| is_alone));
        let Some((phase, command)) = slot.and_then(|slot| Some((slot.entry.at.phase, command(study, slot)?))) else {
            continue;
        };
        match leaders.iter_mut().find(|(_, other)| *other == command) {
            Some((phases, _)) => phases.push(phase),
            None => leaders.push((vec![phase], command)),
        }
    }
    let lines = leaders.iter().map(|(phases, command)| {
        let phases: Vec<String> = phases.iter().map(|phase| phase.key().replace('_', " ")).collect();
        format!("\nBest for {}:\n  {command}\n", human::list(&phases))
    });
    lines.collect()
}

fn command<'a>(study: &Study<'a>, slot: &Slot) -> Option<&'a Text> {
    study.space.sources[slot.entry.run()].run.setup.text(key::LAUNCH_COMMAND)
}

fn of_search(found: &Found, metric: Metric) -> String {
    let show = |figure: &Estimate| metric.show_with_unit(figure.value);
    let (setting, command) = found.best.clone().unwrap_or_default();
    let verdict = match &found.conclusion {
        Conclusion::Gain { start, best } => format!(
            "{setting} gives {} where the start gives {}: {}, from {} fresh launches of each.",
            show(best),
            show(start),
            human::change((best.value / start.value - 1.0) * 100.0),
            best.repeats
        ),
        Conclusion::NoGain { start } => {
            format!("No gain: nothing beat the start, {setting}, beyond the margin. It gives {}.", show(start))
        }
        Conclusion::StartFailed { best } => format!("{setting} gives {}, and the start gave no figure.", show(best)),
        Conclusion::NothingWorked => "No setting gave a valid figure for the goal.".into(),
    };
    format!(
        "\n{}{verdict}\nThe search took {} for {}.\n{}",
        found.subject.as_ref().map(|subject| format!("{subject}\n")).unwrap_or_default(),
        super::launches(found.launches),
        human::counted(found.settings, "possible setting"),
        command.map(|command| format!("  {command}\n")).unwrap_or_default(),
    )
}
