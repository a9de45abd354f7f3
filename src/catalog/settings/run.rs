//! The settings that bear on results, each file laid over those above it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;

use super::better_names::BetterNames;
use super::document::Document;
use super::facts::Facts;
use super::ignored::Ignored;
use super::keys::{self, FACT_TABLES, FOLDER_FILE};
use super::pattern::{Origin, Pattern};
use super::read::ReadRule;
use super::site::{self, SiteSettings};
use super::value::{self, Flag, List, Loose, Scalar, Setting};
use crate::catalog::problem::Problem;
use crate::catalog::{handwritten, slug};
use crate::model::{Date, Statistic, Text};

#[derive(Clone, Default)]
pub struct Settings {
    pub title: Option<Text>,
    pub slug: Option<String>,
    pub tags: Option<Vec<Text>>,
    pub draft: bool,
    /// `None` merges where the format and the file names say that it is one run.
    pub merge: Option<Merge>,
    pub facts: Facts,
    pub targets: Targets,
    /// From the outermost file to the nearest.
    pub names: Vec<Arc<BetterNames>>,
    /// These two run from the outermost folder to the nearest.
    pub patterns: Vec<Arc<Pattern>>,
    ignored: Vec<Arc<Ignored>>,
    /// Every `[[read]]`, in the same order.
    pub rules: Vec<Arc<ReadRule>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Merge {
    Never,
    /// With the other files of the folder.
    Folder,
    /// With every file that gives this name.
    Named(Text),
}

/// `[capacity]`, in tok/s and ms. Here 0 means no limit, and `None` the default.
#[derive(Debug, Clone, Copy, Default)]
pub struct Targets {
    pub min_tok_s: Option<f64>,
    pub max_ttft: Option<f64>,
    /// Of the TTFT.
    pub statistic: Option<Statistic>,
}

/// Where a settings file lies, which decides what it may hold.
pub enum Scope<'a> {
    /// In the results folder, so it describes the site too.
    Root(&'a mut SiteSettings),
    /// Above the results folder, so any site that it describes is another.
    Above,
    /// In a folder within the results folder.
    Below,
    /// Beside one result.
    Result,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TopKeys {
    title: Setting<String>,
    slug: Setting<Slug>,
    date: Setting<Date>,
    tags: Option<List>,
    draft: Option<Flag>,
    merge: Setting<Merge>,
    pattern: Option<List>,
    ignore: Option<List>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CapacityTable {
    min_tok_s: Setting<f64>,
    max_ttft_ms: Setting<f64>,
    statistic: Setting<Statistic>,
}

struct Slug(String);

impl Scalar for Slug {
    const EXPECTED: &str = "up to 80 letters, digits, `-`, `_` and `.`, with a letter or digit at each end, \
                            and neither a secret nor a reserved name such as `con`";

    fn parse(text: &str) -> Option<Self> {
        let (text, slug) = (text.trim(), text.trim().to_ascii_lowercase());
        (slug::is_usable(&slug) && Text::new(text).as_str() == text).then_some(Self(slug))
    }
}

impl Scalar for Merge {
    const EXPECTED: &str = "true, false or a name in quotes";

    fn parse(text: &str) -> Option<Self> {
        match value::flag(text) {
            Some(true) => Some(Self::Folder),
            Some(false) => Some(Self::Never),
            None => Text::line(text).map(Self::Named),
        }
    }
}

impl Settings {
    /// These settings, overridden by a nearer file, whose paths start from the absolute `folder`.
    /// The error says where the file is wrong, and what to do.
    pub fn with_file(
        &self,
        path: &Path,
        folder: &Path,
        scope: Scope,
        problems: &mut Vec<Problem>,
    ) -> Result<Self, String> {
        let text = handwritten::checked_text(path, problems)?;
        let (mut document, mut settings) = (Document::parse(path, &text)?, self.clone());
        let read = settings.read(&mut document, folder, scope);
        problems.extend(document.into_warnings());
        read.map(|()| settings)
    }

    /// As [`Settings::with_file`], for a folder's file that is yet to be written.
    pub fn with_text(&self, text: &str, folder: &Path) -> Result<Self, String> {
        let mut settings = self.clone();
        settings.read(&mut Document::parse(folder, text)?, folder, Scope::Below).map(|()| settings)
    }

    fn read(&mut self, document: &mut Document, folder: &Path, scope: Scope) -> Result<(), String> {
        if matches!(scope, Scope::Result) {
            let advice = format!("Move it to a {FOLDER_FILE}");
            ["pattern", "ignore", "read"].iter().for_each(|key| document.discard(key, Some(&advice)));
        }
        if let Scope::Root(site) = scope {
            *site = SiteSettings::read(document)?;
        } else {
            let advice = format!("Move it to the {FOLDER_FILE} at the top of the results folder");
            let advice = Some(advice.as_str()).filter(|_| !matches!(scope, Scope::Above));
            site::TABLES.iter().for_each(|table| document.discard(table, advice));
        }
        self.read_facts(document)?;
        self.names.extend(BetterNames::read(document)?.map(Arc::new));
        self.rules.extend(ReadRule::all_in(document, folder)?.into_iter().map(Arc::new));

        let capacity: CapacityTable = document.table("capacity")?;
        capacity.min_tok_s.apply(&mut self.targets.min_tok_s, Some);
        capacity.max_ttft_ms.apply(&mut self.targets.max_ttft, Some);
        capacity.statistic.apply(&mut self.targets.statistic, Some);

        let top: TopKeys = document.rest()?;
        top.title.apply(&mut self.title, |title| Text::line(&title));
        top.slug.apply(&mut self.slug, |slug| Some(slug.0));
        top.date.apply(&mut self.facts.date, Some);
        top.merge.apply(&mut self.merge, Some);
        if let Some(List(tags)) = top.tags {
            self.tags = Some(tags.iter().filter_map(|tag| Text::line(tag)).collect());
        }
        self.draft = document.has_stray_draft() || top.draft.map_or(self.draft, |draft| draft.0);
        if let Some(List(patterns)) = top.pattern {
            self.add_patterns(patterns, folder, document)?;
        }
        if let Some(List(lines)) = top.ignore {
            let ignored = Ignored::new(folder, &lines).map_err(|expected| document.refusal("ignore", expected))?;
            self.ignored.push(Arc::new(ignored));
        }
        Ok(())
    }

    fn read_facts(&mut self, document: &mut Document) -> Result<(), String> {
        for table in FACT_TABLES.into_iter().chain(["params"]) {
            for (field, value) in document.table::<BTreeMap<String, Loose>>(table)? {
                let name = format!("{table}.{field}");
                let known = keys::facts().find(|known| known.path == (table, &field)).map(|known| known.key);
                let stated = match (if table == "params" { Some(field.as_str()) } else { known }, value) {
                    (Some(key), Loose::One(value)) => self.facts.state(key, &value),
                    (Some(_), _) => Err("one value: a number, true, false or text in quotes"),
                    (None, _) => {
                        document.mark_unknown(name);
                        continue;
                    }
                };
                stated.map_err(|expected| document.refusal(&name, expected))?;
            }
        }
        Ok(())
    }

    fn add_patterns(&mut self, mut patterns: Vec<String>, folder: &Path, document: &Document) -> Result<(), String> {
        patterns.retain(|pattern| !pattern.trim().is_empty());
        if patterns.is_empty() {
            self.patterns.clear();
        }
        let origin = Origin { file: document.path.into(), place: document.place_of("pattern"), folder: folder.into() };
        for written in patterns {
            let pattern = Pattern::new(&written, origin.clone());
            self.patterns.push(Arc::new(pattern.map_err(|expected| document.refusal("pattern", &expected))?));
        }
        Ok(())
    }

    /// The patterns that stand in this very folder.
    pub fn patterns_in(&self, folder: &Path) -> impl Iterator<Item = &Arc<Pattern>> {
        self.patterns.iter().filter(move |pattern| pattern.origin.folder == folder)
    }

    /// What the first matching pattern of each settings file reads from an absolute path. The nearer file wins a key.
    pub fn captures(&self, path: &Path) -> Vec<(String, String)> {
        let lists = self.patterns.chunk_by(|a, b| a.origin.folder == b.origin.folder);
        let captures = lists.filter_map(|list| list.iter().find_map(|pattern| pattern.captures(path)));
        captures.flatten().collect::<BTreeMap<_, _>>().into_iter().collect()
    }

    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        self.ignore_verdict(path, is_folder) == Some(true)
    }

    /// The nearest list that mentions an absolute path decides. `None` if none does.
    pub fn ignore_verdict(&self, path: &Path, is_folder: bool) -> Option<bool> {
        self.ignored.iter().rev().find_map(|list| list.ignores(path, is_folder))
    }
}

/// Whether a TOML file has keys and we know them all, unlike another tool's file.
pub fn looks_like_ours(path: &Path) -> bool {
    let text = handwritten::text(path).unwrap_or_default();
    let Ok(mut document) = Document::parse(path, &text) else { return false };
    let is_read = Settings::default().read(&mut document, path, Scope::Result).is_ok();
    text.contains('=') && is_read && document.into_warnings().is_empty()
}
