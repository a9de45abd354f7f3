//! The front page.

use askama::Template;

use super::page::{self, Beside, Files};
use super::report::Report;
use crate::render::markdown::Html;
use crate::render::pages::{Frame, Site, assets, finish};
use crate::render::study::{Summaries, Summary};

/// So few runs are taken in at a glance, and need no table of models.
const FEW_RUNS: usize = 3;

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    frame: Frame<'a>,
    introduction: Option<Html>,
    /// The study whose answer opens the page.
    lead: Option<&'a Summary>,
    report: Option<Html>,
    studies: &'a [Summary],
    list: Html,
}

/// `report` is of all models, or of the only one, and `files` is its folder.
pub fn front_page(
    site: &Site,
    (report, beside, files): (&Report, &Beside, Option<&str>),
    studies: &Summaries,
    list: Html,
) -> anyhow::Result<String> {
    let is_small = beside.runs.len() <= FEW_RUNS;
    let shown = &studies.studies[..if is_small && studies.first_leads { studies.studies.len() } else { studies.asked }];
    let lead = shown.first().filter(|_| studies.first_leads);
    let files = files.map(|folder| Files { path: format!("{folder}/"), has_chart: false });
    let has_report = !is_small || lead.is_none();
    let frame = Frame::new(site, "", &site.title, report.sentence.text());
    finish(&Page {
        frame: Frame { script: Some(&assets::INDEX_SCRIPT), skips_to_runs: true, ..frame },
        introduction: site.introduction(),
        lead,
        report: has_report.then(|| page::body(report, beside, "", files, is_small)).transpose()?,
        studies: shown,
        list,
    })
}
