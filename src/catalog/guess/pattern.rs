//! Guesses a `pattern` from how the paths of a folder vary.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::fields::{self, Field};
use super::meaning::NamePart;
use super::sample::{Sample, distinct};
use super::words::{self, Sort};
use crate::catalog::names::without_extension;
use crate::catalog::settings::{Origin, Pattern};
use crate::model::key;

/// Stands in a run's name for what differs between its files.
const ANY: char = '*';
const SEPARATORS: [char; 3] = ['-', '_', ' '];

#[derive(Default)]
pub struct GuessedPatterns {
    pub patterns: Vec<String>,
    /// In the order of the patterns.
    pub captured: Vec<Captured>,
}

pub struct Captured {
    pub key: String,
    pub values: BTreeSet<String>,
}

impl GuessedPatterns {
    fn of(patterns: Vec<String>, runs: &[Sample]) -> Self {
        let (all, mut captured) = (compiled(&patterns), Vec::<Captured>::new());
        for (key, value) in runs.iter().filter_map(|run| run.files.first()).flat_map(|file| captures(&all, file)) {
            match captured.iter_mut().find(|captured| captured.key == key) {
                Some(captured) => drop(captured.values.insert(value)),
                None => captured.push(Captured { key, values: [value].into() }),
            }
        }
        Self { patterns, captured }
    }

    /// As a line of TOML.
    pub fn setting(&self) -> Option<String> {
        let value = match &self.patterns[..] {
            [] => return None,
            [one] => toml::Value::from(one.as_str()),
            list => toml::Value::from(list.to_vec()),
        };
        Some(format!("pattern = {value}\n"))
    }
}

/// A pattern for each depth of folders. Nobody can check a long list, or wants one for a few of the files.
pub fn of_names(runs: &[Sample]) -> GuessedPatterns {
    const MOST: usize = 3;
    const LONGEST: usize = 100;
    let mut by_depth = BTreeMap::<_, Vec<&Sample>>::new();
    for run in runs {
        by_depth.entry(run.files.first().map(|file| file.matches('/').count())).or_default().push(run);
    }
    let (mut patterns, mut covered) = (Vec::new(), 0);
    for (list, count) in by_depth.values().filter_map(|runs| Some((guess(runs)?, runs.len()))) {
        if list.iter().all(|pattern| pattern.len() <= LONGEST) {
            patterns.extend(list);
            covered += count;
        }
    }
    GuessedPatterns::of(if patterns.len() <= MOST && 2 * covered > runs.len() { patterns } else { Vec::new() }, runs)
}

/// Where no file records other hardware, the paths may start with it, and have nothing else in common.
pub fn of_machines(runs: &[Sample]) -> GuessedPatterns {
    let (mut machines, mut endings) = (BTreeSet::new(), BTreeSet::new());
    for file in runs.iter().flat_map(|run| &run.files) {
        let Some(end) = file.find(['-', '_', '/']).filter(|end| words::sort(&[&file[..*end]]) == Some(Sort::Gpu))
        else {
            continue;
        };
        machines.insert(&file[..end]);
        let (mark, has_folder) = (&file[end..=end], file.contains('/'));
        endings.insert(if mark == "/" {
            "/**".into()
        } else {
            format!("{mark}*{}", if has_folder { "/**" } else { "" })
        });
    }
    let is_named = |run: &&Sample| run.files.iter().any(|file| machines.iter().any(|name| file.starts_with(name)));
    let are_most_named = 2 * runs.iter().filter(is_named).count() > runs.len();
    let agrees = |run: &Sample| {
        run.setup.text(key::MACHINE).is_none_or(|own| !is_named(&run) || run.files[0].starts_with(own.as_str()))
    };
    endings.retain(|_| are_most_named && runs.iter().all(agrees));
    let machine = choice(key::MACHINE.0.key, &Vec::from_iter(machines));
    GuessedPatterns::of(endings.into_iter().map(|ending: String| format!("{machine}{ending}")).collect(), runs)
}

fn compiled(patterns: &[String]) -> Vec<Pattern> {
    patterns.iter().filter_map(|pattern| Pattern::new(pattern, Origin::default()).ok()).collect()
}

fn captures(patterns: &[Pattern], file: &str) -> Vec<(String, String)> {
    patterns.iter().find_map(|pattern| pattern.captures(Path::new(file))).unwrap_or_default()
}

/// A stretch of a pattern.
enum Token<'a> {
    Text(String),
    Key { key: String, values: Field<'a> },
}

/// For runs whose files lie equally deep.
fn guess(runs: &[&Sample]) -> Option<Vec<String>> {
    let names = names(runs);
    let depth = names.iter().map(Vec::len).min()?;
    let is_recorded_model = |values: &Field| {
        let models = runs.iter().map(|run| words::plain(run.setup.text(key::MODEL).map_or("", |model| model.as_str())));
        models.zip(values).all(|(model, value)| model.contains(&words::plain(value)) && !value.contains(ANY))
    };
    let mut parts: Vec<Field> = Vec::new();
    for level in 0..depth {
        let (segment, is_folder) = (names.iter().map(|name| name[level].as_str()).collect(), level + 1 < depth);
        parts.extend(fields::split(segment, &is_recorded_model));
        parts.extend(is_folder.then(|| vec!["/"; runs.len()]));
    }
    let tokens = tokens(&parts, runs);
    let keys = tokens.iter().filter(|token| matches!(token, Token::Key { .. })).count();
    // A key matches as little as it can. Where that cuts a name in the wrong place, the last keys list their words.
    (0..=keys)
        .filter(|_| keys > 0)
        .map(|listed| written(&tokens, keys - listed))
        .find(|list| reads(list, &tokens, runs))
}

/// The segments of each run's name. A file that is named like the cells of a run gets that run's name,
/// even if it could not join it.
fn names(runs: &[&Sample]) -> Vec<Vec<String>> {
    let shape = |segment: &str| segment.replace(|c: char| c.is_ascii_digit(), "");
    let mut names: Vec<Vec<String>> = runs.iter().map(|run| shared_name(run)).collect();
    let mut sweeps = BTreeMap::<String, BTreeSet<String>>::new();
    for (name, file) in names.iter().zip(runs).filter_map(|(name, run)| Some((name, run.files.first()?))) {
        for (shared, own) in
            name.iter().zip(without_extension(file).split('/')).filter(|(shared, _)| shared.contains(ANY))
        {
            sweeps.entry(shape(own)).or_default().insert(shared.clone());
        }
    }
    for segment in names.iter_mut().flatten() {
        let fits = |sweep: &&String| {
            sweep.split_once(ANY).is_some_and(|(start, end)| segment.starts_with(start) && segment.ends_with(end))
        };
        if let Some(sweep) = sweeps.get(&shape(segment)).and_then(|sweeps| sweeps.iter().find(fits)) {
            segment.clone_from(sweep);
        }
    }
    names
}

/// The segments of the path that a run's files share, with [`ANY`] from the first word that differs to the last.
fn shared_name(run: &Sample) -> Vec<String> {
    let paths: Vec<Vec<&str>> = run.files.iter().map(|file| without_extension(file).split('/').collect()).collect();
    let segments = |level: usize| paths.iter().filter_map(|path| path.get(level).copied()).collect::<Vec<_>>();
    (0..paths.first().map_or(0, Vec::len)).map(|level| shared_words(&segments(level))).collect()
}

fn shared_words(names: &[&str]) -> String {
    let Some(first) = names.first().filter(|_| distinct(names) > 1) else {
        return names.first().copied().unwrap_or("").into();
    };
    let is_whole = |rest: &str| rest.is_empty() || rest.starts_with(SEPARATORS);
    let breaks = || first.match_indices(SEPARATORS).map(|(at, _)| at).chain([first.len()]);
    let start = breaks().rfind(|at| names.iter().all(|name| name.strip_prefix(&first[..*at]).is_some_and(is_whole)));
    // The separator stays if every name has it, so that the pattern shows where the cell's words begin.
    let with_separator = |at: usize| first.get(..=at).filter(|start| names.iter().all(|name| name.starts_with(start)));
    let start = start.map_or("", |at| with_separator(at).unwrap_or(&first[..at]));
    let end = breaks().map(|at| &first[at..]).find(|end| names.iter().all(|name| name[start.len()..].ends_with(end)));
    format!("{start}{ANY}{}", end.unwrap_or(""))
}

fn tokens<'a>(parts: &[Field<'a>], runs: &[&Sample]) -> Vec<Token<'a>> {
    let named: Vec<Field> = parts.iter().map(|values| values.iter().map(|value| before_any(value)).collect()).collect();
    let meant: Vec<_> = named.iter().map(|values| NamePart { values, runs }.key_by_words()).collect();
    let files = distinct(runs.iter().map(|run| &run.files));
    // A folder for each family says nothing that the folder for each model does not.
    let is_implied = |values: &Field, key: &Option<String>| {
        let mut others = named
            .iter()
            .zip(&meant)
            .filter(|(other, other_key)| if key.is_some() { key == *other_key } else { distinct(*other) < files });
        others.any(|(other, _)| {
            distinct(other) > distinct(values) && distinct(other.iter().zip(values)) == distinct(other)
        })
    };
    let (mut tokens, mut keys) = (Vec::new(), Vec::<String>::new());
    for ((values, named), by_words) in parts.iter().zip(&named).zip(&meant) {
        let part = NamePart { values: named, runs };
        if distinct(values) == 1 {
            tokens.push(Token::Text(values[0].replace(['{', '}', '\\'], "?")));
        } else if let Some(key) = (by_words.clone().or_else(|| part.key_by_runs()))
            .filter(|key| !keys.contains(key) && !named.contains(&"") && distinct(named) > 1)
            .filter(|_| part.is_news() && !is_implied(named, by_words))
        {
            let is_labelled = words::sort(values).is_none() && key != "model";
            let (before, after) = words::label(values).filter(|_| is_labelled).unwrap_or_default();
            let values = values.iter().map(|value| &value[before.len()..value.len() - after.len()]).collect();
            keys.push(key.clone());
            tokens.extend([Token::Text(before.into()), Token::Key { key, values }, Token::Text(after.into())]);
        } else {
            tokens.push(Token::Text(format!("{}{ANY}", common_start(named))));
        }
    }
    // The next result will have another date.
    if let Some(Token::Text(ending)) = tokens.last_mut()
        && let Some(start) = words::before_closing_date(ending)
    {
        *ending = format!("{start}{ANY}");
    }
    tokens
}

/// What a value says before the part that differs between the files of its run.
fn before_any(value: &str) -> &str {
    value.split_once(ANY).map_or(value, |(before, _)| before.trim_end_matches(SEPARATORS))
}

/// The label of numbers such as `ub512`, or the value that all the others go on from.
fn common_start<'a>(values: &Field<'a>) -> &'a str {
    let shortest = values.iter().min_by_key(|value| value.len()).copied().unwrap_or("");
    let is_start =
        |start: &&str| values.iter().all(|value| value.starts_with(start)) && !start.contains(['{', '}', '\\']);
    words::label(values).map(|(before, _)| before).or(Some(shortest)).filter(is_start).unwrap_or("")
}

/// The patterns, in which the keys from number `first_listed` on list their words.
/// A value that is followed by the cells of a run gets a pattern before the general one.
fn written(tokens: &[Token], first_listed: usize) -> Vec<String> {
    let (mut patterns, mut number) = (vec![String::new()], 0);
    for token in tokens {
        let forms = match token {
            Token::Text(text) => vec![text.clone()],
            Token::Key { key, values } => {
                let (open, closed): (Field, Field) = values.iter().partition(|value| value.contains(ANY));
                let general = if number < first_listed { format!("{{{key}}}") } else { choice(key, &closed) };
                number += 1;
                let forms = [(choice(key, &open) + "*", !open.is_empty()), (general, !closed.is_empty())];
                forms.into_iter().filter_map(|(form, is_used)| is_used.then_some(form)).collect()
            }
        };
        patterns = patterns.iter().flat_map(|start| forms.iter().map(move |form| format!("{start}{form}"))).collect();
        patterns.truncate(8);
    }
    patterns.iter().map(|pattern| without_double_stars(pattern)).collect()
}

/// The longest word comes first, as the first that fits is taken.
fn choice(key: &str, values: &Field) -> String {
    let mut words: Field = values.iter().map(|value| before_any(value)).collect();
    words.sort_unstable_by_key(|word| (std::cmp::Reverse(word.len()), *word));
    words.dedup();
    format!("{{{key}:{}}}", words.join("|"))
}

fn without_double_stars(pattern: &str) -> String {
    let mut characters: Vec<char> = pattern.chars().collect();
    characters.dedup_by(|a, b| *a == ANY && *b == ANY);
    let mut pattern: String = characters.into_iter().collect();
    // A name with fewer parts at its end matches too.
    while let Some(start) =
        pattern.strip_suffix(ANY).map(|start| start.trim_end_matches(SEPARATORS)).filter(|start| start.ends_with(ANY))
    {
        pattern = start.into();
    }
    pattern
}

/// Whether the patterns read the intended values from every file.
fn reads(patterns: &[String], tokens: &[Token], runs: &[&Sample]) -> bool {
    let patterns = compiled(patterns);
    runs.iter().enumerate().all(|(place, run)| {
        let intended = tokens.iter().filter_map(|token| match token {
            Token::Key { key, values } => Some((key.clone(), before_any(values[place]).to_owned())),
            Token::Text(_) => None,
        });
        let intended: Vec<_> = intended.collect();
        run.files.iter().all(|file| captures(&patterns, file) == intended)
    })
}
