//! The hardware that people name in a line such as `**Hardware:** DGX Spark`, above a table or in notes.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::catalog::entry::Entry;
use crate::catalog::names;
use crate::formats::decode;
use crate::model::{Text, key};

/// How far into a file such a line is looked for, in bytes.
const HEAD: u64 = 16 * 1024;

/// The setting goes for every run, so most must have such a line, and none another or hardware of its own.
pub fn setting(folder: &Path, runs: &[Entry]) -> Option<String> {
    if runs.iter().any(|entry| entry.run.setup.text(key::MACHINE).is_some()) {
        return None;
    }
    // Markdown beside a result is its notes, or a copy of its table with a heading.
    let said = |entry: &Entry| {
        let file = entry.run.sources.first()?;
        let beside = format!("{}.md", names::without_extension(file));
        let texts = [file.as_str(), &beside].into_iter().filter(|file| names::is_text(file));
        texts.filter_map(|file| head(&folder.join(file))).find_map(|text| stated_in(&text))
    };
    let lines: Vec<String> = runs.iter().filter_map(said).collect();
    let is_agreed = 2 * lines.len() > runs.len() && BTreeSet::from_iter(&lines).len() == 1;
    lines.into_iter().next().filter(|_| is_agreed)
}

fn head(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(HEAD).read_to_end(&mut bytes).ok()?;
    Some(decode(&bytes).into())
}

/// As a line of TOML. `None` if the text names several.
fn stated_in(text: &str) -> Option<String> {
    let bare = |text| str::trim_matches(text, |c: char| c.is_whitespace() || "*_`#>-".contains(c));
    let labelled = |wanted: &str| {
        let lines = text.lines().filter_map(|line| line.split_once(':'));
        let values = lines.filter(|(label, _)| bare(label).eq_ignore_ascii_case(wanted)).map(|(_, value)| bare(value));
        BTreeSet::from_iter(values.filter(|value| value.len() <= 64 && value.contains(char::is_alphabetic)))
    };
    let found = [("gpu", labelled("GPU")), ("machine", labelled("Hardware"))];
    let (key, mut values) = found.into_iter().find(|(_, values)| !values.is_empty())?;
    let value = Text::line(values.pop_first().filter(|_| values.is_empty())?)?;
    Some(format!("{key} = {}", toml::Value::from(value.as_str())))
}
