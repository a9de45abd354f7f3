//! What a sweep ends with: the table, the answer and the command to copy.

use std::collections::HashSet;
use std::path::Path;

use crate::analysis::Estimate;
use crate::analysis::study::{self, Study};
use crate::catalog::Catalog;
use crate::cli::output;
use crate::model::{Metric, Phase, Text, human, key};
use crate::render::Subject;
use crate::render::study::{Terms, terminal};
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
        is_own.then(|| (Terms::of(&entry), Subject::new(entry.slug, entry.name, entry.run)))
    });
    let sources = runs.iter().flatten().map(|(terms, subject)| terms.source(subject)).collect();
    let mut text = String::new();
    match layout(plan, runs.iter().flatten().map(|(_, subject)| subject)).and_then(|it| Study::of(&it, sources)) {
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
            text += "\nThis is the best that the search found. It changes one key at a time, so it can miss keys that pay only together.\n";
        }
    }
    Ok(text)
}

/// The settings are the rows and the cells the columns. Each model has a table of its own, so that models do not compete.
fn layout<'a>(plan: &Plan, runs: impl Iterator<Item = &'a Subject> + Clone) -> Result<study::Plan, String> {
    let differs = |key: &&str| runs.clone().map(|it| it.run.setup.value(key)).collect::<HashSet<_>>().len() > 1;
    let of_weights = [key::BASE_MODEL.0.key, key::QUANTIZATION.0.key];
    let settings: Vec<String> = plan.keys().filter(|key| key != key::MODEL.0.key).collect();
    let weights: Vec<&str> =
        of_weights.into_iter().filter(|key| !settings.iter().any(|own| own == key)).filter(differs).collect();
    let (rows, tabs) = match (settings.is_empty(), weights.is_empty()) {
        (false, _) => (settings.join(","), weights.join(",")),
        (true, false) => (weights.join(","), String::new()),
        (true, true) => ("tool".into(), String::new()),
    };
    let cells = || runs.clone().flat_map(|it| &it.run.measurements);
    let has_loads = cells().map(|cell| cell.load).collect::<HashSet<_>>().len() > 1;
    let columns = if has_loads { "phase,context,concurrency" } else { "phase,context" };
    let metric = plan.goal.map_or(Metric::TOTAL, |goal| goal.metric);
    let mut layout = study::Plan { name: plan.name.to_string(), ..study::Plan::default() };
    let keys = [("rows", rows.as_str()), ("tabs", &tabs), ("columns", columns), ("metric", metric.key())];
    keys.into_iter().try_for_each(|(key, words)| layout.set(key, words))?;
    Ok(layout)
}

/// For each table, the command of the setting that leads in each phase. Where one leads in all, it is given once.
fn winners(study: &Study) -> String {
    let (mut text, rivals) = (String::new(), study.competing().1);
    for (table, verdicts) in &study.tables {
        let command = |slot: &study::Slot| study.space.sources[slot.entry.run()].run.setup.text(key::LAUNCH_COMMAND);
        let mut leaders: Vec<(Vec<Phase>, &Text)> = Vec::new();
        for standing in &verdicts.standings {
            let place = standing.ranks.first().map(|first| &first.place);
            let slot = table.slots.values().find(|slot| Some(&slot.entry.place(&study.space, &rivals)) == place);
            let Some(command) = slot.and_then(command) else { continue };
            match leaders.iter_mut().find(|(_, other)| *other == command) {
                Some((phases, _)) => phases.push(standing.phase),
                None => leaders.push((vec![standing.phase], command)),
            }
        }
        // Nothing competes where all other settings failed.
        if leaders.is_empty() {
            let valid = table.slots.values().filter(|slot| slot.scores.iter().any(|score| score.valid().is_some()));
            if let [only] = Vec::from_iter(valid.filter_map(command).collect::<HashSet<_>>())[..] {
                text += &format!("\nThe only setting that gave figures:\n  {only}\n");
            }
        }
        for (phases, command) in leaders {
            let phases: Vec<String> = phases.iter().map(|phase| phase.key().replace('_', " ")).collect();
            text += &format!("\nBest for {}:\n  {command}\n", human::list(&phases));
        }
    }
    text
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
