//! The settings of a whole site: `[site]`, `[[compare]]`, `[[study]]` and `[check]`.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;

use super::document::Document;
use super::value::{Flag, List, Setting};
use crate::analysis::study::Plan;
use crate::catalog::{handwritten, slug};
use crate::model::{Text, key};

/// A file that has one of these marks its folder as a results folder.
const MARKING_TABLES: [&str; 3] = ["site", "compare", "study"];
pub const TABLES: [&str; 4] = ["site", "compare", "study", "check"];

#[derive(Debug, Clone)]
pub struct SiteSettings {
    pub title: Option<Text>,
    /// Markdown.
    pub description: Option<Text>,
    pub base_url: Option<String>,
    /// The content of the user's stylesheet.
    pub stylesheet: Option<String>,
    pub comparisons: Vec<ComparisonSettings>,
    /// No two have names with the same slug.
    pub studies: Vec<Plan>,
    /// Whether the site makes studies of its own.
    pub auto_studies: bool,
    /// The keys that the tables of models and setups add as columns.
    pub show: Vec<String>,
    /// The keys that `check` asks of every run.
    pub required: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct ComparisonSettings {
    pub name: Text,
    pub slug: String,
    /// Two or more, each one of some entry's `aliases`. The first is the base.
    pub runs: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SiteTable {
    title: Setting<String>,
    description: Setting<String>,
    base_url: Setting<String>,
    stylesheet: Setting<String>,
    auto_studies: Option<Flag>,
    show: List,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CompareTable {
    name: Setting<String>,
    runs: List,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CheckTable {
    require: List,
}

impl Default for SiteSettings {
    fn default() -> Self {
        Self {
            title: None,
            description: None,
            base_url: None,
            stylesheet: None,
            comparisons: Vec::new(),
            studies: Vec::new(),
            auto_studies: true,
            show: Vec::new(),
            required: Vec::new(),
        }
    }
}

impl SiteSettings {
    pub(super) fn read(document: &mut Document) -> Result<Self, String> {
        let (site, check): (SiteTable, CheckTable) = (document.table("site")?, document.table("check")?);
        let url = site.base_url.value().map(|url| base_url(&url)).transpose();
        let styles = site.stylesheet.value().map(|name| stylesheet(document.path, name.trim())).transpose();
        let required = check.require.0.iter().filter_map(|name| Text::line(name));
        Ok(Self {
            title: site.title.value().and_then(|title| Text::line(&title)),
            description: site.description.value().and_then(|description| Text::markdown(&description)),
            base_url: url.map_err(|expected| document.refusal("site.base_url", expected))?,
            stylesheet: styles.map_err(|expected| document.refusal("site.stylesheet", &expected))?,
            comparisons: comparisons(document)?,
            studies: studies(document)?,
            auto_studies: site.auto_studies.is_none_or(|flag| flag.0),
            show: site.show.0.iter().filter_map(|name| Text::line(name)).map(|name| key::of_name(&name)).collect(),
            required: required.map(|name| key::of_name(&name)).collect(),
        })
    }
}

fn comparisons(document: &mut Document) -> Result<Vec<ComparisonSettings>, String> {
    let mut slugs = HashSet::new();
    let checked = |(place, table): (String, CompareTable)| {
        let runs: Vec<_> =
            table.runs.0.iter().map(|run| run.replace('\\', "/").trim_start_matches("./").into()).collect();
        let name = table.name.value().and_then(|name| Text::line(&name)).filter(|_| runs.len() >= 2);
        let name = name.ok_or(format!("{place}: give this `[[compare]]` a `name` and two or more `runs`"))?;
        Ok(ComparisonSettings { slug: unique_slug(&name, &mut slugs, "compare", &place)?, name, runs })
    };
    document.tables("compare")?.into_iter().map(checked).collect()
}

fn studies(document: &mut Document) -> Result<Vec<Plan>, String> {
    let mut slugs = HashSet::new();
    let checked = |(place, plan): (String, Plan)| {
        let name = Text::line(&plan.name).filter(|_| !plan.rows.0.is_empty());
        let name = name.ok_or(format!("{place}: give this `[[study]]` a `name` and one or more `rows`"))?;
        unique_slug(&name, &mut slugs, "study", &place)?;
        Ok(plan)
    };
    document.tables("study")?.into_iter().map(checked).collect()
}

fn unique_slug(name: &str, earlier: &mut HashSet<String>, table: &str, place: &str) -> Result<String, String> {
    let slug = slug::of_title(name);
    if !earlier.insert(slug.clone()) {
        return Err(format!("{place}: an earlier `[[{table}]]` has the address `{slug}`. Rename one"));
    }
    Ok(slug)
}

/// The site's public address, with one closing slash. The error completes "must be".
pub fn base_url(text: &str) -> Result<String, &'static str> {
    let is_plain = |url: &reqwest::Url| {
        let extras =
            [Some(url.username()).filter(|name| !name.is_empty()), url.password(), url.query(), url.fragment()];
        matches!(url.scheme(), "http" | "https") && extras.iter().all(Option::is_none)
    };
    let url = reqwest::Url::parse(text).ok().filter(is_plain);
    let url = url.ok_or("a plain web address without a login or query, such as https://example.org/speed/")?;
    Ok(format!("{}/", url.as_str().trim_end_matches('/')))
}

/// The content of the file named. It is published, so nothing but a stylesheet will do.
fn stylesheet(settings: &Path, name: &str) -> Result<String, String> {
    if !name.to_lowercase().ends_with(".css") {
        return Err("the path of a .css file".into());
    }
    let path = settings.with_file_name(name);
    handwritten::text(&path)
        .map_err(|fault| format!("a path from this folder to a stylesheet, but {} {fault}", path.display()))
}

pub fn marks_results_folder(path: &Path) -> bool {
    let text = handwritten::text(path).unwrap_or_default();
    Document::parse(path, &text).is_ok_and(|document| MARKING_TABLES.iter().any(|table| document.has(table)))
}
