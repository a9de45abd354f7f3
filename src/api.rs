//! The library's public face. Everything here is promised for good, so it wraps the inner types.

use std::path::{Path, PathBuf};

use crate::catalog::{self, Catalog};
use crate::model;
use crate::render::{self, Format, Subject};
use crate::site;

/// Why nothing could be done. The message names the file and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(anyhow::Error);

/// The figure that a matrix shows in its cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Metric {
    /// Output tokens per second across all requests.
    #[default]
    Total,
    /// Output tokens per second of one request.
    PerRequest,
    /// Time to first token.
    Ttft,
    /// Time between tokens.
    Tbt,
}

/// One model on one setup, with its settings applied and its text redacted.
#[derive(Debug, Clone)]
pub struct Run(Subject);

impl Run {
    /// The run's folder under `runs/` on the site.
    pub fn slug(&self) -> &str {
        &self.0.slug
    }

    /// The heading of its page.
    pub fn title(&self) -> String {
        self.0.title()
    }

    /// What `speedmatrix show` writes. Every format but PNG is UTF-8.
    pub fn render(&self, format: Format, metric: Metric) -> Result<Vec<u8>, Error> {
        let metric = match metric {
            Metric::Total => model::Metric::TOTAL,
            Metric::PerRequest => model::Metric::PER_REQUEST,
            Metric::Ttft => model::Metric::TTFT,
            Metric::Tbt => model::Metric::TBT,
        };
        render::export(std::slice::from_ref(&self.0), format, metric).map_err(Error)
    }
}

/// Something about one file that did not stop the rest.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Problem {
    /// The file.
    pub path: PathBuf,
    /// What it cost.
    pub severity: Severity,
    /// What is wrong, where, and what to do. The wording may change.
    pub message: String,
}

/// What a [`Problem`] cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// The file is no speed test.
    Skipped,
    /// The file was used, but needs a look.
    Warning,
    /// Something is missing from the output because of it.
    Damaged,
}

/// What [`load`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// In slug order, drafts included. May be empty.
    pub runs: Vec<Run>,
    /// In path order.
    pub problems: Vec<Problem>,
}

/// Reads a result file, or every one under a folder, with the settings that a build would apply.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, Error> {
    let catalog = Catalog::open_part(path.as_ref()).map_err(Error)?;
    let (runs, problems) = catalog.visit(|entry| Run(Subject::new(entry.slug, entry.name, entry.run)));
    Ok(Loaded { runs, problems: problems.into_iter().map(public).collect() })
}

/// Start from the default, and set what you need.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The site's public address. Overrides the `base_url` setting.
    pub base_url: Option<String>,
}

/// What [`build`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Built {
    /// How many runs have a page.
    pub runs: usize,
    /// A damaged file is listed here, and the rest is still built.
    pub problems: Vec<Problem>,
}

/// Does what `speedmatrix build` does. Finding no run is an error, and leaves `out` as it was.
pub fn build(results: impl AsRef<Path>, out: impl AsRef<Path>, options: &BuildOptions) -> Result<Built, Error> {
    let catalog = Catalog::open(results.as_ref()).map_err(Error)?;
    let options = site::Options { base_url: options.base_url.clone(), ..site::Options::new(out.as_ref()) };
    let report = site::build(&catalog, &options).map_err(Error)?;
    Ok(Built { runs: report.runs, problems: report.problems.into_iter().map(public).collect() })
}

fn public(problem: catalog::Problem) -> Problem {
    let severity = match problem.severity {
        catalog::Severity::Skipped => Severity::Skipped,
        catalog::Severity::Advice | catalog::Severity::Warning => Severity::Warning,
        catalog::Severity::Damaged => Severity::Damaged,
    };
    Problem { path: problem.path, severity, message: problem.message }
}
