//! `[vary]`, `exclude` and `for_each`.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{bail, ensure};

use super::field::{self, Field};
use crate::model::engine::file_name;
use crate::model::{Param, Text, human, key};
use crate::sweep::space::{Choice, Key, Space, TEST};
use crate::sweep::template::{self, Filling};

/// A sweep fills these in itself.
const BUILT_IN: [&str; 3] = ["port", "out", "url"];

pub fn space(vary: &[Field], exclude: Option<&Field>, folder: &Path) -> anyhow::Result<Space> {
    let mut space = Space::default();
    for field in vary {
        let is_twice = space.keys.iter().any(|other| key::of_name(&other.name) == key::of_name(field.name));
        ensure!(!is_twice, field.error("is another spelling of a key above. Keep one"));
        space.keys.push(read_key(field, folder)?);
    }
    for rule in exclude.map(Field::items).unwrap_or_default() {
        let conditions = rule.fields()?.iter().map(|field| condition(field, &space)).collect::<Result<Vec<_>, _>>()?;
        space.excluded.push(conditions);
    }
    Ok(space)
}

/// All keys but the model, the test and those of `for_each`.
pub fn searched(space: &Space, for_each: Option<&Field>) -> anyhow::Result<Vec<usize>> {
    let mut fixed: Vec<usize> = ["model", TEST].into_iter().filter_map(|name| space.place_of(name)).collect();
    for item in for_each.map(Field::items).unwrap_or_default() {
        fixed.push(place_of(&item.text()?, &item, space)?);
    }
    Ok((0..space.keys.len()).filter(|key| !fixed.contains(key)).collect())
}

fn read_key(field: &Field, folder: &Path) -> anyhow::Result<Key> {
    let name = key::of_name(field.name);
    ensure!(!BUILT_IN.contains(&field.name), field.error("is filled in by the sweep. Give this key another name"));
    ensure!(
        !key::RESERVED.contains(&name.as_str()),
        field.error("is what a result says itself. Call it `test` if it chooses the cells, or give it another name")
    );
    let value = |value: String| Choice { name: value.clone(), filling: Filling::Value(value) };
    let named = |named: &Field| {
        let filling = Filling::Named { text: named.text()?, words: named.words()? };
        anyhow::Ok(Choice { name: named.name.into(), filling })
    };
    let choices: Vec<Choice> = match field.is_table().then(|| field.fields()).transpose()?.as_deref() {
        Some([glob]) if glob.name == "glob" => files(glob, folder)?.into_iter().map(value).collect(),
        Some(names) => names.iter().map(named).collect::<Result<_, _>>()?,
        None => field.items().iter().map(|item| item.text().map(value)).collect::<Result<_, _>>()?,
    };
    ensure!(!choices.is_empty(), field.error("has no value to try"));
    let mut names = HashSet::new();
    for choice in &choices {
        ensure!(
            !choice.name.trim().is_empty(),
            field.error("has an empty value. Give the values names, as in { off = \"\", on = \"--fast\" }")
        );
        ensure!(names.insert(&choice.name), field.error("has a value twice. Use `repeat` to measure again"));
        Param::stated(field.name, &choice.name).map_err(|expected| field.error(&format!("must be {expected}")))?;
    }
    Ok(Key { name: field.name.into(), choices })
}

/// Spelt from the plan's folder or from `~`, as the pattern is.
fn files(glob: &Field, folder: &Path) -> anyhow::Result<Vec<String>> {
    let mut files = Vec::new();
    for item in glob.items() {
        let typed = item.text()?;
        let (base, spelt, rest) = match typed.strip_prefix("~/") {
            Some(rest) => (template::at_home("~").into(), "~/", rest),
            None => (folder.to_owned(), "", typed.as_str()),
        };
        let pattern = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(rest);
        let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let paths = glob::glob_with(&pattern.to_string_lossy(), options);
        let paths = paths.map_err(|error| item.error(&format!("is no pattern: {}", error.msg)))?.flatten();
        let spell = |path: &Path| format!("{spelt}{}", path.strip_prefix(&base).unwrap_or(path).display());
        let mut found: Vec<String> = paths.map(|path| spell(&path)).filter(|path| !is_later_shard(path)).collect();
        ensure!(!found.is_empty(), item.error("matches no file. Paths are from the plan's folder"));
        found.sort_by(|a, b| human::natural_order(a, b));
        files.extend(found);
    }
    Ok(files)
}

/// As `finch-00002-of-00003.gguf`. An engine is given the first, and finds the others.
fn is_later_shard(path: &str) -> bool {
    let number = file_name(path).rsplit_once("-of-").and_then(|(before, after)| {
        let digits = before.rsplit('-').next().filter(|digits| digits.len() == 5)?;
        after.get(..5)?.parse::<u32>().and(digits.parse::<u32>()).ok()
    });
    number.is_some_and(|number| number > 1)
}

fn condition(field: &Field, space: &Space) -> anyhow::Result<(usize, Vec<usize>)> {
    let key = place_of(field.name, field, space)?;
    let mut places = Vec::new();
    for item in field.items() {
        let (typed, before) = (item.text()?, places.len());
        let choices = space.keys[key].choices.iter().enumerate();
        let meant = choices.filter(|(_, choice)| choice.name == typed || file_name(&choice.name) == typed);
        places.extend(meant.map(|(place, _)| place));
        ensure!(places.len() > before, item.error("in `exclude` has a value that [vary] does not list. Correct it"));
    }
    Ok((key, places))
}

fn place_of(name: &str, field: &Field, space: &Space) -> anyhow::Result<usize> {
    let Some(place) = space.place_of(name) else {
        let keys: Vec<&str> = space.keys.iter().map(|key| key.name.as_str()).collect();
        let advice = field::instead(name, &keys);
        bail!(field.error(&format!("is unknown here: [vary] has no key `{}`. {advice}", Text::new(name))));
    };
    Ok(place)
}
