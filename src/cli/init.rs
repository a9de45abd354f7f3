//! `speedmatrix init`

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::{Finish, output};
use crate::catalog::guess::{self, Captured, GuessedPatterns, GuessedStudy, Sample};
use crate::catalog::{Catalog, FOLDER_FILE, Severity};
use crate::disk;
use crate::model::{human, key};

const EXAMPLES: &str = "\
Examples:
  speedmatrix init
  speedmatrix init benchmarks --print";

/// Write a speedmatrix.toml with a pattern and studies guessed from the results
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
    // A second file with studies would cut the folder off from the settings above it.
    if let Some(existing) = Catalog::nearest_settings(&results).filter(|_| !print) {
        bail!("{}: these results have settings already. Add --print to see what init would write", existing.display());
    }
    // The settings are published, so they must not name a draft.
    let (runs, problems) = Catalog::open(&results)?.visit(|entry| (!entry.draft).then(|| Sample::of(entry)));
    let mut runs: Vec<Sample> = runs.into_iter().flatten().collect();
    output::problems(&problems);
    ensure!(
        !runs.is_empty(),
        "{folder}: no speed test found; put result files there, or measure a server with `speedmatrix run`"
    );

    let patterns = guess::patterns(&mut runs);
    let studies = guess::studies(&runs, &patterns.captured);
    let (gap, path) = (missing_hardware(&runs), results.join(FOLDER_FILE));
    let text = settings(&patterns, gap.as_deref(), &studies)?;
    if print {
        output::data(text.as_bytes())?;
    } else {
        let written = disk::stage(&path, text.as_bytes()).and_then(|file| Ok(file.persist_noclobber(&path)?));
        written.with_context(|| format!("{}: cannot write; add --print to see the settings", path.display()))?;
    }
    output::message(&report(runs.len(), &patterns, gap.as_deref(), &studies));
    if !print {
        output::message(&next_step(&path, &results));
    }
    Ok(Finish::attention_if(problems.iter().any(|problem| problem.severity == Severity::Damaged)))
}

/// Says which runs do not tell their GPU, if any. A run that names only a CPU is taken to have none.
fn missing_hardware(runs: &[Sample]) -> Option<String> {
    let lacks = |run: &&Sample| run.setup.text(key::GPU).or(run.setup.text(key::CPU)).is_none();
    let example = runs.iter().find(lacks)?.files.first()?;
    Some(match runs.iter().filter(lacks).count() {
        count if count == runs.len() => "No result names its GPU or CPU.".into(),
        count => format!(
            "{} of {} name no GPU or CPU, such as {example}.",
            human::count(count as u64),
            human::counted(runs.len(), "run")
        ),
    })
}

fn settings(patterns: &GuessedPatterns, gap: Option<&str>, studies: &[GuessedStudy]) -> anyhow::Result<String> {
    let mut text = String::from("# Guessed by `speedmatrix init`. Change whatever is wrong.\n\n");
    match &patterns.patterns[..] {
        [] => {
            text += "# Reads parameters from each result's path, without its extension.\n# pattern = \"{model}_{backend}\"\n"
        }
        list => {
            text += "# Reads parameters from each result's path. If you rename a {key}, rename it below too.\n";
            if list.iter().any(|pattern| pattern.contains('|')) {
                text += "# A {key:a|b} matches only the words listed, so add new ones there.\n";
            }
            patterns.captured.iter().try_for_each(|captured| writeln!(text, "#   {}", examples(captured)))?;
            writeln!(text, "pattern = {}", one_or_list(list))?;
        }
    }
    text += "\n# Files and folders to leave out, as in .gitignore.\n# ignore = [\"scratch/\"]\n";
    text += "\n[site]\n# title = \"Speed tests\"\n# base_url = \"https://example.org/speed/\"\n";
    if let Some(gap) = gap {
        writeln!(text, "\n# {gap}")?;
        text += "# This table overrides every run. For only some, put it in a speedmatrix.toml in their folder.\n";
        text += "[hardware]\n# gpu = \"RTX 4090\"\n# gpu_count = 1\n# cpu = \"Ryzen 9 7950X\"\n";
    }
    for GuessedStudy { name, rows, columns, tabs, only, metric } in studies {
        writeln!(text, "\n[[study]]\nname = {}", quoted(name))?;
        for (key, axes) in
            [("rows", rows), ("columns", columns), ("tabs", tabs)].iter().filter(|(_, axes)| !axes.is_empty())
        {
            writeln!(text, "{key} = {}", quoted_list(axes))?;
        }
        if let Some(metric) = metric {
            writeln!(text, "metric = {}", quoted(metric.key()))?;
        }
        if !only.is_empty() {
            let only: Vec<_> = only.iter().map(|(key, values)| format!("{key} = {}", one_or_list(values))).collect();
            writeln!(text, "where = {{ {} }}", only.join(", "))?;
        }
    }
    Ok(text)
}

fn report(runs: usize, patterns: &GuessedPatterns, gap: Option<&str>, studies: &[GuessedStudy]) -> String {
    let mut lines = vec![format!("Read {}.", human::counted(runs, "run"))];
    lines.extend(patterns.patterns.iter().map(|pattern| format!("Pattern: {pattern}")));
    lines.extend(patterns.captured.iter().map(|captured| format!("  {}", examples(captured))));
    lines.extend(
        patterns.patterns.is_empty().then(|| "No pattern: none was found that adds to what the files record.".into()),
    );
    lines.extend(gap.map(|gap| format!("Hardware: {gap} State it under [hardware].")));
    lines.extend(studies.iter().map(|study| {
        let by = if study.columns.is_empty() { String::new() } else { format!(" by {}", human::list(&study.columns)) };
        format!("Study \"{}\": {}{by}", study.name, human::list(&study.rows))
    }));
    lines.extend(studies.is_empty().then(|| "No study: the runs have no setups to compare yet.".into()));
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

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn one_or_list(items: &[String]) -> String {
    if let [one] = items { quoted(one) } else { quoted_list(items) }
}

fn quoted_list(items: &[String]) -> String {
    toml::Value::from(items.to_vec()).to_string()
}
