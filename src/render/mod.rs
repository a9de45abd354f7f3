//! Runs to text, pictures and pages.
//!
//! A [`Subject`] becomes a `Sheet` of finished text, which every export only lays out.

mod chart;
mod export;
mod labels;
pub mod lineup;
mod markdown;
mod names;
pub mod pages;
mod picture;
mod sheet;
pub mod study;
mod subject;

use anyhow::bail;

pub use export::csv::runs as csv;
pub use names::among_all as labels_among_all;
pub use picture::{Card, badge, badge_labels};
pub use sheet::comparison::{compare, gate_report};
pub use subject::Subject;

use crate::formats;
use crate::model::Metric;
use sheet::Sheet;

/// A form in which runs can be shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A heatmap for the terminal, coloured with ANSI codes.
    #[default]
    Table,
    /// One row for each measurement, unrounded.
    Csv,
    /// The result format of speedmatrix.
    Json,
    /// Plain Markdown tables.
    Markdown,
    /// A self-contained image that follows the reader's theme.
    Svg,
    /// A fragment with styles of its own.
    Html,
    /// A bitmap.
    Png,
}

impl Format {
    pub(crate) const ALL: [Self; 7] =
        [Self::Table, Self::Csv, Self::Json, Self::Markdown, Self::Svg, Self::Html, Self::Png];

    /// As typed after `--format`.
    pub(crate) fn key(self) -> &'static str {
        match self {
            Self::Table => "table",
            Self::Csv => "csv",
            Self::Json => "json",
            Self::Markdown => "markdown",
            Self::Svg => "svg",
            Self::Html => "html",
            Self::Png => "png",
        }
    }

    pub(crate) fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.key() == key)
    }
}

/// What an export shows of each run.
#[derive(Debug, Clone, Copy)]
pub struct Look {
    pub metric: Metric,
    /// Figures only, and the cautions as one line.
    pub is_compact: bool,
}

impl From<Metric> for Look {
    fn from(metric: Metric) -> Self {
        Self { metric, is_compact: false }
    }
}

impl Look {
    fn sheet(self, subject: &Subject) -> Sheet {
        sheet::run::sheet(subject, self.metric).compact_if(self.is_compact)
    }
}

/// The matrices of the runs, one run after another.
pub fn export(runs: &[Subject], format: Format, look: impl Into<Look>) -> anyhow::Result<Vec<u8>> {
    let look = look.into();
    match format {
        Format::Csv => csv(runs),
        Format::Json => Ok(runs.iter().map(|subject| formats::to_json(&subject.run)).collect::<String>().into()),
        _ => lay_out(&runs.iter().map(|subject| look.sheet(subject)).collect::<Vec<_>>(), format),
    }
}

/// A line for each run, with its headline figures. With the site's base URL, each leads to its run's page.
pub fn export_linked_summary(
    runs: &[Subject],
    format: Format,
    base_url: Option<&str>,
    is_compact: bool,
) -> anyhow::Result<Vec<u8>> {
    lay_out(&[sheet::summary::sheet(runs, base_url).compact_if(is_compact)], format)
}

/// The change from the first run to each of the others, in one metric or in all.
pub fn export_comparison(
    title: Option<&str>,
    runs: &[&Subject],
    format: Format,
    metric: Option<Metric>,
) -> anyhow::Result<Vec<u8>> {
    match (format, runs) {
        (Format::Csv, [base, new]) => export::csv::comparison(base, new, metric),
        (Format::Json, [base, new]) => export::comparison_json::write(base, new, metric),
        _ => lay_out(&[sheet::comparison::sheet(title, runs, metric)], format),
    }
}

/// The terminal heatmap of one run, with ANSI colours, folded to `width` columns.
pub fn terminal(subject: &Subject, look: impl Into<Look>, width: Option<usize>) -> String {
    export::terminal::write(&look.into().sheet(subject), width)
}

/// As [`terminal`], for the change from the first run to the others.
pub fn terminal_comparison(runs: &[&Subject], metric: Option<Metric>, width: Option<usize>) -> String {
    export::terminal::write(&sheet::comparison::sheet(None, runs, metric), width)
}

/// The exports that stand beside a page, all from one sheet.
pub struct MatrixFiles {
    sheet: Sheet,
    picture: picture::Picture,
}

impl MatrixFiles {
    fn new(sheet: Sheet) -> Self {
        Self { picture: picture::Picture::of(std::slice::from_ref(&sheet)), sheet }
    }

    pub fn of(subject: &Subject) -> Self {
        Self::new(sheet::run::sheet(subject, Metric::TOTAL))
    }

    pub fn of_comparison(title: &str, runs: &[&Subject]) -> Self {
        Self::new(sheet::comparison::sheet(Some(title), runs, Some(Metric::TOTAL)))
    }

    pub fn markdown(&self) -> String {
        export::markdown::write(&self.sheet)
    }

    pub fn svg(&self) -> anyhow::Result<String> {
        self.picture.svg()
    }

    /// What an iframe needs for the embed page.
    pub fn frame_height(&self) -> u32 {
        self.picture.frame_height()
    }

    pub fn embed_page(&self) -> anyhow::Result<String> {
        pages::embed(&self.sheet)
    }

    pub fn card(&self) -> Card {
        Card::of(&self.sheet)
    }
}

fn lay_out(sheets: &[Sheet], format: Format) -> anyhow::Result<Vec<u8>> {
    let each = |write: &dyn Fn(&Sheet) -> String| sheets.iter().map(write).collect::<Vec<_>>().join("\n").into_bytes();
    Ok(match format {
        Format::Table => each(&|sheet| export::terminal::write(sheet, None)),
        Format::Markdown => each(&export::markdown::write),
        Format::Html => export::html::write(sheets)?.into(),
        Format::Svg => picture::svg(sheets)?.into(),
        Format::Png => picture::png(sheets)?,
        Format::Csv | Format::Json => bail!("this cannot be shown as {}; use markdown, html or svg", format.key()),
    })
}
