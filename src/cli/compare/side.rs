//! One side of a comparison: `PATH`, or `PATH:RUN` where the path holds several runs.

use std::path::Path;

use anyhow::bail;

use crate::analysis;
use crate::cli::load::Loaded;
use crate::model::{Param, human};
use crate::render::Subject;

const MOST_LISTED: usize = 30;

/// The run, and whether a file under its path is damaged.
pub fn load(side: &Path) -> anyhow::Result<(Subject, bool)> {
    let (path, name) = split(side);
    let Loaded { mut runs, has_damage } = Loaded::from(&[path])?;
    let chosen = name.map_or_else(|| (0..runs.len()).collect(), |name| named(&runs, name));
    let path = path.display();
    let (problem, listed) = match (&chosen[..], name) {
        ([run], _) => return Ok((runs.swap_remove(*run), has_damage)),
        ([], Some(name)) => (format!("has no run called \"{name}\""), (0..runs.len()).collect()),
        (_, Some(name)) => (format!("holds {} runs that fit \"{name}\"", chosen.len()), chosen),
        (_, None) => (format!("holds {} runs", runs.len()), chosen),
    };
    let keys = analysis::telling_keys(&runs.iter().map(|subject| &subject.run).collect::<Vec<_>>());
    let line = |run: &usize| {
        format!(
            "\n  {}  ({})",
            human::shell_word(&format!("{path}:{}", name_of(&runs, *run, &keys))),
            describe(&runs[*run])
        )
    };
    let more =
        listed.len().checked_sub(MOST_LISTED + 1).map(|more| format!("\n  and {} more", human::count(more as u64 + 1)));
    let lines: String = listed.iter().take(MOST_LISTED).map(line).chain(more).collect();
    bail!("{path}: {problem}; name one as PATH:RUN, by its parameters, slug or title:{lines}")
}

fn describe(subject: &Subject) -> String {
    subject.run.variant.as_ref().map_or_else(|| subject.title(), |variant| format!("{}, {variant}", subject.title()))
}

/// A path that exists is never split, so colons in file names and after drive letters are safe.
fn split(side: &Path) -> (&Path, Option<&str>) {
    let text = side.to_str().filter(|_| !side.exists()).unwrap_or_default();
    let mut parts = text.rmatch_indices(':').map(|(colon, _)| (Path::new(&text[..colon]), Some(&text[colon + 1..])));
    parts.find(|(path, _)| path.exists()).unwrap_or((side, None))
}

fn named(runs: &[Subject], name: &str) -> Vec<usize> {
    let has = |subject: &Subject, pair: &str| {
        let wanted = pair.split_once('=').and_then(|(key, value)| Param::stated(key.trim(), value).ok());
        wanted.is_some_and(|wanted| subject.run.setup.value(wanted.key()) == Some(&wanted.value))
    };
    let fits = |subject: &Subject| {
        let words = [subject.run.title.as_deref(), subject.run.variant.as_deref(), Some(&subject.name)];
        words.contains(&Some(name)) || name.split(',').all(|pair| has(subject, pair))
    };
    let by_slug = runs.iter().position(|subject| subject.slug == name);
    by_slug.map_or_else(|| (0..runs.len()).filter(|run| fits(&runs[*run])).collect(), |run| vec![run])
}

/// A run's parameters if they name it alone, or else its slug.
fn name_of(runs: &[Subject], run: usize, keys: &[&str]) -> String {
    let pairs = keys.iter().filter_map(|key| Some(format!("{key}={}", runs[run].run.setup.value(key)?)));
    let name = pairs.collect::<Vec<_>>().join(",");
    if named(runs, &name) == [run] { name } else { runs[run].slug.clone() }
}
