//! The pages of the site. Each is a typed view of finished text; its template only loops and branches.

pub mod assets;
mod browser_data;
mod capacity;
mod compare;
mod details;
mod feeds;
mod history;
mod matrix;
mod measurements;
mod method;
mod run;
mod run_index;
mod run_list;
mod setup;
pub(super) mod share;
mod stats;
pub(super) mod table;

use askama::Template;
use pulldown_cmark::HeadingLevel;

pub use browser_data::{Shard, shards};
pub use compare::{ComparisonLink, compare_index, comparison};
pub use feeds::{feed, sitemap};
pub use history::{Histories, histories};
pub use method::method;
pub use run::{Beside, run};
pub use run_list::run_list;
pub use share::marker_path;

use super::markdown;
pub use super::markdown::{Html, Illustration};
use super::sheet::Sheet;
use crate::model::Text;
use assets::Asset;

/// What every page knows about the site.
pub struct Site {
    pub title: String,
    /// Markdown.
    pub description: Option<Text>,
    /// Ends in a slash.
    pub base_url: Option<String>,
    /// What a marker calls the folder of results.
    pub results: String,
    /// The user's own.
    pub stylesheet: Option<Asset>,
}

impl Site {
    pub(super) fn introduction(&self) -> Option<Html> {
        self.description.as_ref().map(|description| markdown::to_html(description, HeadingLevel::H2))
    }
}

/// What surrounds a page's content.
pub(super) struct Frame<'a> {
    pub site: &'a Site,
    /// From the top of the site: empty, or ending in a slash.
    pub folder: String,
    pub title: String,
    pub description: String,
    pub script: Option<&'static Asset>,
    pub has_card: bool,
    /// Whether it has a second link for the keyboard, past its tables.
    pub skips_to_runs: bool,
}

pub(super) struct NavLink {
    pub folder: &'static str,
    pub label: &'static str,
    /// The value of `aria-current`: for this very page, or for one in its folder.
    pub current: Option<&'static str>,
}

impl<'a> Frame<'a> {
    pub fn new(
        site: &'a Site,
        folder: impl Into<String>,
        title: impl Into<String>,
        description: impl Into<String>,
    ) -> Self {
        let (folder, title, description) = (folder.into(), title.into(), description.into());
        Self { site, folder, title, description, script: None, has_card: false, skips_to_runs: false }
    }

    /// Links are relative and name `index.html`, so that they work from disk and under any prefix.
    pub fn root(&self) -> &'static str {
        match self.folder.matches('/').count() {
            0 => "",
            1 => "../",
            _ => "../../",
        }
    }

    pub fn url(&self) -> Option<String> {
        self.site.base_url.as_ref().map(|base| format!("{base}{}", self.folder))
    }

    pub fn styles(&self) -> impl Iterator<Item = &Asset> {
        std::iter::once(&*assets::SITE_STYLES).chain(&self.site.stylesheet)
    }

    pub fn nav(&self) -> [NavLink; 6] {
        let pages = [
            ("models/", "Models"),
            ("machines/", "Machines"),
            ("studies/", "Studies"),
            ("compare/", "Compare"),
            ("history/", "History"),
            ("method/", "Method"),
        ];
        let current =
            |folder| self.folder.strip_prefix(folder).map(|rest| if rest.is_empty() { "page" } else { "true" });
        pages.map(|(folder, label)| NavLink { folder, label, current: current(folder) })
    }
}

pub(super) fn finish(page: &impl Template) -> anyhow::Result<String> {
    finish_in(String::with_capacity(4096), page)
}

fn finish_in(mut html: String, page: &impl Template) -> anyhow::Result<String> {
    page.render_into(&mut html)?;
    html.push('\n');
    Ok(html)
}

/// A sheet alone, for an iframe. It lives beside the page that it links to.
pub(super) fn embed(sheet: &Sheet) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "embed.html")]
    struct Page<'a> {
        sheet: &'a Sheet,
        styles: &'a Asset,
        script: &'a Asset,
    }
    finish(&Page { sheet, styles: &assets::EMBED_STYLES, script: &assets::EMBED_SCRIPT })
}

/// Hosts serve it at any depth, so it can load nothing by a relative path.
pub fn not_found(site: &Site, home: Option<&str>) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "404.html")]
    struct Page<'a> {
        site: &'a Site,
        home: Option<&'a str>,
    }
    finish(&Page { site, home })
}
