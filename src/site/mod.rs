//! A catalog to a site on disk.

mod advice;
mod output;
mod routes;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{anyhow, bail};

use crate::catalog::{self, Catalog, Entry, Problem, Severity};
use crate::render::pages::{Site, assets::Asset};
use output::Output;
pub use output::OutputError;
use routes::{Content, LeftOut, Prepared};

pub struct Options {
    pub out: PathBuf,
    /// Overrides the setting.
    pub base_url: Option<String>,
    /// Only find what would change.
    pub check: bool,
    /// Include runs marked `draft`.
    pub drafts: bool,
    /// The site will be read at the root of some host, whatever its base URL.
    pub preview: bool,
    /// The folder is a copy of a git branch, which may hold anything beside the site.
    pub on_branch: bool,
}

impl Options {
    pub fn new(out: impl Into<PathBuf>) -> Self {
        Self { out: out.into(), base_url: None, check: false, drafts: false, preview: false, on_branch: false }
    }
}

pub struct Report {
    pub runs: usize,
    pub drafts: usize,
    /// Files that were (or under `check`, would be) written, by their path in the site.
    pub written: Vec<String>,
    pub removed: Vec<String>,
    pub problems: Vec<Problem>,
    /// What would make the pages better. Nothing is wrong, so no exit code depends on it.
    pub advice: Vec<String>,
}

impl Report {
    /// The folders, such as `runs/a/`, whose run page is gone.
    pub fn removed_runs(&self) -> Vec<String> {
        self.removed.iter().filter_map(|file| routes::run_of_page(file)).map(String::from).collect()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.problems.iter().filter(|problem| problem.severity == severity).count()
    }
}

/// The error of a build that found nothing that it may show. The site is as it was.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct NoRuns {
    message: String,
    /// Why the files that were there did not count.
    pub problems: Vec<Problem>,
}

pub fn build(catalog: &Catalog, options: &Options) -> anyhow::Result<Report> {
    build_with_progress(catalog, options, |_| {})
}

/// How many runs are done. All are read before any is written.
pub enum Progress {
    Read(usize),
    Written { runs: usize, of: usize },
}

/// `progress` is called from any thread.
pub fn build_with_progress(
    catalog: &Catalog,
    options: &Options,
    progress: impl Fn(Progress) + Sync,
) -> anyhow::Result<Report> {
    let site = describe(catalog, options)?;
    if let problems @ [_, ..] = catalog.mind_all_drafts(&mut catalog::DraftsByFolder::default())? {
        let message = "nothing was built, because a draft may lie under another name now".into();
        bail!(NoRuns { message, problems: problems.to_vec() });
    }
    if !options.on_branch {
        output::refuse_overlap(&catalog.root, &options.out)?;
    }
    let edits = (!options.on_branch).then(|| catalog.root.join(output::EDITS_FOLDER));
    let output = Output::open(&options.out, edits, options.check)?;

    let published = |slug: &str| output.sources_at(slug);
    let (read, written) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let one_more = |count: &AtomicUsize| count.fetch_add(1, Ordering::Relaxed) + 1;
    let (visited, mut problems) = catalog.visit_for_site(&published, |entry: Entry| {
        progress(Progress::Read(one_more(&read)));
        match entry.draft && !options.drafts {
            true => Err(LeftOut { slug: entry.slug, aliases: entry.aliases }),
            false => Ok(Prepared::of(entry)),
        }
    });
    let (mut runs, mut drafts) = (Vec::with_capacity(visited.len()), Vec::new());
    for run in visited {
        match run {
            Ok(run) => runs.push(run),
            Err(draft) => drafts.push(draft),
        }
    }
    if runs.is_empty() {
        bail!(NoRuns { message: nothing_found(&catalog.root, drafts.len()), problems });
    }

    let home = if options.preview { Some("/") } else { site.base_url.as_deref() };
    let count = runs.len();
    let setups: Vec<_> = runs.iter().map(Prepared::setup).collect();
    problems.extend(advice::unknown_columns(catalog, &setups));
    let advice = advice::gaps(catalog, &setups);
    let content = Content { site: &site, catalog, runs, drafts: &drafts, home };
    routes::write(content, &output, &mut problems, || {
        progress(Progress::Written { runs: one_more(&written), of: count })
    })?;
    let changes = output.finish(catalog, &mut problems)?;
    problems.extend(changes.problems);
    Ok(Report {
        runs: count,
        drafts: drafts.len(),
        written: changes.written,
        removed: changes.removed,
        problems,
        advice,
    })
}

fn describe(catalog: &Catalog, options: &Options) -> anyhow::Result<Site> {
    let settings = &catalog.site;
    let base_url =
        options.base_url.as_ref().or(settings.base_url.as_ref()).map(|url| catalog::base_url(url)).transpose();
    Ok(Site {
        title: settings.title.as_deref().unwrap_or("Speed tests").into(),
        description: settings.description.clone(),
        base_url: base_url.map_err(|expected| anyhow!("the base URL must be {expected}"))?,
        results: crate::render::pages::marker_path(&catalog.root),
        stylesheet: settings.stylesheet.clone().map(|styles| Asset::new("assets/custom.css", styles)),
    })
}

fn nothing_found(results: &Path, drafts: usize) -> String {
    let results = results.display();
    if drafts > 0 {
        return format!("{results}: every run is a draft; remove `draft = true` from the settings of those to publish");
    }
    format!(
        "{results}: no speed test found; put result files there, or measure a server with \
         `speedmatrix run --url http://localhost:8000`"
    )
}
