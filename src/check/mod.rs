//! What should keep a folder of other people's results from being merged.

mod files;
mod finding;
mod markdown;
mod runs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::catalog::{Catalog, Problem, Severity, Survey};
use crate::formats;
use crate::model;
use crate::site;
use finding::{Finding, Kind, Report};
pub use markdown::summary as markdown;

/// Writes nothing. A folder or file inside a results folder is judged by that folder's settings.
pub fn check(path: &Path) -> anyhow::Result<Report> {
    let catalog = Catalog::open_part(path)?;
    let Survey { answers, mut problems, copies, unread_tables, .. } =
        catalog.survey(|entry| runs::check(&catalog, entry));
    if path.is_dir() && !answers.is_empty() {
        problems.extend(damage_in_a_build(path)?);
        problems.sort();
        problems.dedup();
    }
    let runs = answers.len();
    let (published, findings): (Vec<Vec<PathBuf>>, Vec<Vec<Finding>>) = answers.into_iter().unzip();
    let mut findings: Vec<Finding> = findings.into_iter().flatten().collect();
    findings.extend(files::check(&catalog, published.into_iter().flatten().collect()));
    findings.extend(copies.iter().filter_map(files::copied_table));

    let noticed = problems.iter().map(|problem| &problem.path).chain(copies.iter().map(|copy| &copy.path));
    let (secrets, unsearched) = secrets_in(noticed.collect());
    let with_secrets: BTreeSet<&Path> = secrets.iter().map(|finding| finding.path.as_path()).collect();
    let (mut warnings, unread_tables) = (Vec::new(), BTreeSet::from_iter(unread_tables));
    for problem in problems {
        let found = |kind, message| Finding { path: problem.path.clone(), line: None, kind, message };
        match problem.severity {
            Severity::Damaged => findings.push(found(Kind::Damage, problem.message.clone())),
            Severity::Skipped if unread_tables.contains(&problem) => {
                let remedy = "Or list the file under `ignore` in speedmatrix.toml";
                findings.push(found(Kind::UnreadTable, format!("{}. {remedy}", problem.message)));
            }
            Severity::Skipped if is_json(&problem.path) => {
                let remedy = "Remove it, or list it under `ignore` in speedmatrix.toml";
                findings.push(found(Kind::NoResult, format!("{}. {remedy}", problem.message)));
            }
            // The findings say the same as the warning of a secret, and give the line.
            Severity::Warning if with_secrets.contains(problem.path.as_path()) => {}
            Severity::Warning if unsearched.contains(&problem.path) => {
                findings.push(found(Kind::Damage, problem.message.clone()));
            }
            Severity::Advice | Severity::Skipped | Severity::Warning => warnings.push(problem),
        }
    }
    findings.extend(secrets);
    findings.sort();
    findings.dedup_by(|a, b| a.kind == Kind::Copy && (&a.path, a.line, a.kind) == (&b.path, b.line, b.kind));
    anyhow::ensure!(
        runs > 0 || !findings.is_empty(),
        "{}: no speed test found; name a result file or a folder of them",
        path.display()
    );
    Ok(Report { runs, findings, warnings })
}

/// A comparison or a study that names what is not there shows only when its page is made.
fn damage_in_a_build(folder: &Path) -> anyhow::Result<Vec<Problem>> {
    let catalog = Catalog::open(folder)?;
    if catalog.site.comparisons.is_empty() && catalog.site.studies.is_empty() {
        return Ok(Vec::new());
    }
    let empty = tempfile::tempdir()?;
    let options = site::Options { check: true, ..site::Options::new(empty.path()) };
    let problems = match site::build(&catalog, &options) {
        Ok(report) => report.problems,
        Err(error) => error.downcast::<site::NoRuns>()?.problems,
    };
    Ok(problems.into_iter().filter(|problem| problem.severity == Severity::Damaged).collect())
}

/// Every file that was read and holds a secret has a problem already, so only those are read again. Also returns the
/// files that are too large for that, whose warnings may be of a secret.
fn secrets_in(paths: BTreeSet<&PathBuf>) -> (Vec<Finding>, BTreeSet<PathBuf>) {
    const MESSAGE: &str = "holds a key, token or password. Remove it, and replace it if the file has been shared";
    let search = |path: &&PathBuf| formats::text_of_file(path).map(|text| model::lines_with_secrets(&text));
    let searched: Vec<_> = paths.par_iter().filter(|path| path.is_file()).map(|path| (*path, search(path))).collect();
    let (mut findings, mut unsearched) = (Vec::new(), BTreeSet::new());
    for (path, lines) in searched {
        let at = |line| Finding { path: path.clone(), line: Some(line), kind: Kind::Secret, message: MESSAGE.into() };
        match lines {
            Ok(lines) => findings.extend(lines.into_iter().map(at)),
            Err(_) => unsearched.extend([path.clone()]),
        }
    }
    (findings, unsearched)
}

fn is_json(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    [".json", ".jsonl"].iter().any(|extension| name.trim_end_matches(".gz").ends_with(extension))
}
