//! `speedmatrix init`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::{Finish, output};
use crate::analysis::study::{Plan, Study, findings};
use crate::catalog::guess::{Alike, Captured, Guess};
use crate::catalog::{Catalog, Entry, FOLDER_FILE, Severity, Survey, Unmapped};
use crate::disk;
use crate::model::{human, key};
use crate::render::Subject;
use crate::render::study::StudyInputs;

const EXAMPLES: &str = "\
Examples:
  speedmatrix init
  speedmatrix init benchmarks --print";

/// Write a speedmatrix.toml with what the results' names add to what they record
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder of result files
    #[arg(default_value = "results")]
    results: PathBuf,
    /// Print the settings instead of writing them, to add them to a file that you have
    #[arg(long)]
    print: bool,
}

pub fn run(Args { results, print }: Args) -> anyhow::Result<Finish> {
    let folder = results.display();
    ensure!(!results.is_file(), "{folder}: this is a file; name the folder that holds your results");
    // A second file with a `[site]` would cut the folder off from the settings above it.
    if let Some(existing) = Catalog::nearest_settings(&results).filter(|_| !print) {
        bail!("{}: these results have settings already. Add --print to see what init would write", existing.display());
    }
    // The settings are published, so they must not name a draft.
    let Survey { answers: runs, problems, unmapped, .. } =
        Catalog::open(&results)?.survey(|entry| (!entry.draft).then_some(entry));
    let runs: Vec<Entry> = runs.into_iter().flatten().collect();
    output::problems(&problems);
    ensure!(
        !runs.is_empty() || !unmapped.is_empty(),
        "{folder}: no speed test found; put result files there, or measure a server with `speedmatrix run`"
    );

    let guess = Guess::of(&results, runs);
    let (gap, path) = (missing_hardware(&guess.runs), results.join(FOLDER_FILE));
    let mut text = settings(&guess, gap.as_deref())?;
    text.extend(unmapped.iter().map(Unmapped::mapping).map(|mapping| format!("\n{mapping}")));
    if print {
        output::data(text.as_bytes())?;
    } else {
        let written = disk::stage(&path, text.as_bytes()).and_then(|file| Ok(file.persist_noclobber(&path)?));
        written.with_context(|| format!("{}: cannot write; add --print to see the settings", path.display()))?;
    }
    output::message(&report(&guess, gap.as_deref()));
    if !unmapped.is_empty() {
        let tables = human::counted(unmapped.len(), "commented [[read]] table");
        output::message(&format!("Your own files: {tables} to complete."));
    }
    if !print {
        output::message(&next_step(&path, &results));
    }
    Ok(Finish::attention_if(problems.iter().any(|problem| problem.severity == Severity::Damaged)))
}

/// Says which runs do not tell their GPU, if any. A run that names only a CPU is taken to have none.
fn missing_hardware(runs: &[Entry]) -> Option<String> {
    let lacks = |entry: &&Entry| entry.run.setup.text(key::MACHINE).is_none();
    let example = runs.iter().find(lacks)?.run.sources.first()?;
    Some(match runs.iter().filter(lacks).count() {
        count if count == runs.len() => "No result names its GPU or CPU.".into(),
        count => format!(
            "{} of {} name no GPU or CPU, such as {example}.",
            human::count(count as u64),
            human::counted(runs.len(), "run")
        ),
    })
}

fn settings(Guess { patterns, hardware, joined, doubtful, runs }: &Guess, gap: Option<&str>) -> anyhow::Result<String> {
    let mut text = String::from("# Guessed by `speedmatrix init`. Change whatever is wrong.\n\n");
    text += "# Reads parameters from each result's path, without its extension.\n";
    if patterns.patterns.iter().any(|pattern| pattern.contains('|')) {
        text += "# A {key:a|b} matches only the words listed, so add new ones there.\n";
    }
    patterns.captured.iter().try_for_each(|captured| writeln!(text, "#   {}", examples(captured)))?;
    text += patterns.setting().as_deref().unwrap_or("# pattern = \"{model}_{backend}\"\n");
    text += "\n# Files and folders to leave out, as in .gitignore.\n# ignore = [\"scratch/\"]\n";
    text += "\n[site]\n# title = \"Speed tests\"\n# base_url = \"https://example.org/speed/\"\n";
    if let Some(line) = hardware {
        writeln!(text, "\n# As the files name it. This table overrides every run.\n[hardware]\n{line}")?;
    } else if let Some(gap) = gap {
        writeln!(text, "\n# {gap}")?;
        text += "# This table overrides every run. For only some, put it in a speedmatrix.toml in their folder.\n";
        text += "[hardware]\n# gpu = \"RTX 4090\"\n# gpu_count = 1\n# cpu = \"Ryzen 9 7950X\"\n";
    }
    if !joined.is_empty() {
        write!(text, "\n# Spellings of one value.\n{}", Alike::tables(joined))?;
    }
    if !doubtful.is_empty() {
        write!(
            text,
            "\n# Where these are one model, this gives them one page.\n{}",
            commented(&Alike::tables(doubtful))
        )?;
    }
    if let Some(plan) = first_finding(runs) {
        let advice = "The site makes studies like this by itself. One of your own opens the front page.";
        write!(text, "\n# {advice}\n{}", commented(&study(&plan)))?;
    }
    Ok(text)
}

/// The first that also makes a table of all the runs.
fn first_finding(runs: &[Entry]) -> Option<Plan> {
    let subject = |entry: &Entry| Subject::new(entry.slug.clone(), entry.name.clone(), entry.run.clone());
    let subjects: Vec<Subject> = runs.iter().map(subject).collect();
    let sources: Vec<_> =
        runs.iter().zip(&subjects).map(|(entry, subject)| StudyInputs::of(entry).source(subject)).collect();
    let mut plans = findings(&sources, |_| false).into_iter().map(|finding| finding.study.plan);
    plans.find(|plan| Study::of(&Plan { only: Default::default(), ..plan.clone() }, sources.clone()).is_ok())
}

fn study(Plan { name, rows, columns, tabs, .. }: &Plan) -> String {
    let axes =
        [("rows", rows), ("columns", columns), ("tabs", tabs)].into_iter().filter(|(_, keys)| !keys.0.is_empty());
    let axes: String = axes.map(|(axis, keys)| format!("{axis} = {}\n", toml::Value::from(keys.0.clone()))).collect();
    format!("[[study]]\nname = {}\n{axes}", toml::Value::from(name.as_str()))
}

fn commented(text: &str) -> String {
    text.lines().flat_map(|line| ["# ", line, "\n"]).collect()
}

fn report(Guess { patterns, hardware, joined, doubtful, runs }: &Guess, gap: Option<&str>) -> String {
    let mut lines = vec![format!("Read {}.", human::counted(runs.len(), "run"))];
    lines.extend(patterns.patterns.iter().map(|pattern| format!("Pattern: {pattern}")));
    lines.extend(patterns.captured.iter().map(|captured| format!("  {}", examples(captured))));
    lines.extend(
        patterns.patterns.is_empty().then(|| "No pattern: none was found that adds to what the files record.".into()),
    );
    lines.extend(
        joined
            .iter()
            .map(|Alike { key, name, others }| format!("One {key}: {name}, also spelt {}", human::list(others))),
    );
    lines.extend(doubtful.first().map(|Alike { name, others, .. }| {
        format!(
            "Names: some may be of one model, such as {name} and {}. See [names.base_model].",
            human::list(&others[..1])
        )
    }));
    lines.extend(hardware.iter().map(|line| format!("Hardware: {line}, as the files name it.")));
    lines.extend(gap.map(|gap| format!("Hardware: {gap} State it under [hardware].")));
    lines.join("\n")
}

fn next_step(written: &Path, results: &Path) -> String {
    format!("Wrote {}. Check its guesses, then run `speedmatrix serve {}`.", written.display(), results.display())
}

/// `backend: cuda, rocm, sycl and 2 more`
fn examples(Captured { key, values }: &Captured) -> String {
    const MOST: usize = 3;
    let mut shown: Vec<String> = values.iter().take(MOST).cloned().collect();
    shown.extend((values.len() > MOST).then(|| format!("{} more", values.len() - MOST)));
    format!("{key}: {}", human::list(&shown))
}
