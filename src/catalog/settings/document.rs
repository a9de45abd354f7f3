//! Walks one settings file, and says where it is wrong.

use std::ops::Range;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys::{self, Key};
use super::value::Value;
use super::{FOLDER_FILE, Scope, Settings};
use crate::catalog::{ComparisonSettings, Problem, Severity, SiteSettings};
use crate::model::Text;

pub struct Document<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    pub problems: &'a mut Vec<Problem>,
}

/// A key with its value.
struct Line<'a> {
    /// Dotted.
    name: String,
    span: Range<usize>,
    value: &'a Spanned<DeValue<'a>>,
}

impl Document<'_> {
    pub fn apply(mut self, mut settings: Settings, mut scope: Scope) -> Result<Settings, String> {
        let root = DeTable::parse(self.text).map_err(|error| {
            let place = self.place(&error.span().unwrap_or_default());
            format!("{place}: {}. Correct the TOML there", error.message().trim_end().replace('\n', "; "))
        })?;
        for line in lines("", root.get_ref()) {
            match (line.name.as_str(), &mut scope) {
                ("site", Scope::Root(site)) => self.store_table(keys::SITE, site, &line)?,
                ("compare", Scope::Root(site)) => self.store_comparisons(site, &line)?,
                (name, Scope::Below) if keys::is_for_site(name) => self.warn(
                    &line.span,
                    &format!("`{name}` is ignored here. Move it to the {FOLDER_FILE} at the top of the results folder"),
                ),
                (name, _) if keys::is_for_site(name) => {}
                (name, _) if keys::is_table(name) => self.store_table(keys::RUN, &mut settings, &line)?,
                _ => self.store(keys::RUN, &mut settings, &line)?,
            }
        }
        if let Some(line) = self.stray_draft("", root.get_ref()) {
            self.warn(&line.span, "this is taken as `draft = true`, so that nothing is published by mistake");
            settings.draft = true;
        }
        Ok(settings)
    }

    fn store<T>(&mut self, keys: &[Key<T>], target: &mut T, line: &Line) -> Result<(), String> {
        let Some((name, store)) = keys.iter().find(|(name, _)| *name == line.name) else {
            self.warn_of_unknown(line);
            return Ok(());
        };
        store(target, &self.value(line))
            .map_err(|expected| format!("{}: `{name}` must be {expected}", self.place(&line.value.span())))
    }

    fn store_table<T>(&mut self, keys: &[Key<T>], target: &mut T, table: &Line) -> Result<(), String> {
        let name = &table.name;
        let Some(inner) = table.value.get_ref().as_table() else {
            return Err(format!("{}: write `{name}` as a heading, `[{name}]`, over its keys", self.place(&table.span)));
        };
        lines(name, inner).try_for_each(|line| self.store(keys, target, &line))
    }

    fn store_comparisons(&mut self, site: &mut SiteSettings, all: &Line) -> Result<(), String> {
        for value in all.value.get_ref().as_array().map_or(std::slice::from_ref(all.value), |tables| tables) {
            let mut comparison = ComparisonSettings { name: Text::new(""), slug: String::new(), runs: Vec::new() };
            let table = Line { name: all.name.clone(), span: value.span(), value };
            self.store_table(keys::COMPARE, &mut comparison, &table)?;
            let place = self.place(&table.span);
            if comparison.name.is_empty() || comparison.runs.len() < 2 {
                return Err(format!("{place}: give this `[[compare]]` a `name` and two or more `runs`"));
            }
            if site.comparisons.iter().any(|earlier| earlier.slug == comparison.slug) {
                return Err(format!(
                    "{place}: an earlier `[[compare]]` has the address `{}`. Rename one",
                    comparison.slug
                ));
            }
            site.comparisons.push(comparison);
        }
        Ok(())
    }

    /// A `draft = true` that is misspelt, or that slipped under a heading by being added at the end of the file.
    fn stray_draft<'t>(&self, name: &str, table: &'t DeTable<'t>) -> Option<Line<'t>> {
        lines(name, table).find_map(|line| match line.value.get_ref() {
            DeValue::Table(inner) => self.stray_draft(&line.name, inner),
            DeValue::Array(items) => {
                items.iter().find_map(|item| self.stray_draft(&line.name, item.get_ref().as_table()?))
            }
            _ => Some(line).filter(|line| {
                line.name != "draft"
                    && keys::nearest(&line.name) == Some("draft")
                    && self.value(line).flag() == Ok(true)
            }),
        })
    }

    fn warn_of_unknown(&mut self, line: &Line) {
        let suggestion = match line.value.get_ref() {
            DeValue::Table(_) => keys::nearest_table(&line.name).map(|table| format!("`[{table}]`")),
            _ => keys::nearest(&line.name).map(|key| match key.split_once('.') {
                Some((table, key)) => format!("`{key}` under `[{table}]`"),
                None if line.name.contains('.') => format!("`{key}`, above the first heading"),
                None => format!("`{key}`"),
            }),
        };
        let advice = suggestion.map_or("Remove it".into(), |known| format!("Did you mean {known}?"));
        self.warn(&line.span, &format!("unknown key `{}` is ignored. {advice}", Text::new(&line.name)));
    }

    fn value<'v>(&'v self, line: &Line<'v>) -> Value<'v> {
        Value { toml: line.value, source: self.text, path: self.path }
    }

    fn warn(&mut self, span: &Range<usize>, message: &str) {
        let message = format!("{}: {message}", self.place(span));
        self.problems.push(Problem::new(self.path, Severity::Warning, message));
    }

    fn place(&self, span: &Range<usize>) -> String {
        let before = self.text.get(..span.start).unwrap_or(self.text);
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        format!("line {}, column {column}", before.matches('\n').count() + 1)
    }
}

fn lines<'t>(table_name: &str, table: &'t DeTable<'t>) -> impl Iterator<Item = Line<'t>> {
    let dot = if table_name.is_empty() { "" } else { "." };
    table.iter().map(move |(key, value)| Line {
        name: format!("{table_name}{dot}{}", key.get_ref()),
        span: key.span(),
        value,
    })
}
