//! The page of a named comparison, and the page on which the browser compares any runs.

use askama::Template;

use super::browser_data::{self, Shard};
use super::share::Share;
use super::{Frame, Site, assets, finish};
use crate::model::{Load, Phase};
use crate::render::Subject;
use crate::render::chart::Chart;
use crate::render::chart::kinds::{self, Line};
use crate::render::labels::Labels;
use crate::render::markdown::Html;
use crate::render::sheet::{Sheet, comparison};

pub struct ComparisonLink {
    pub slug: String,
    pub name: String,
    pub runs: String,
}

impl ComparisonLink {
    pub fn new(slug: &str, name: &str, runs: &[&Subject]) -> Self {
        Self { slug: slug.into(), name: name.into(), runs: comparison::names(runs).join(" · ") }
    }
}

pub fn compare_index(site: &Site, comparisons: &[ComparisonLink], shards: &[Shard]) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "compare-index.html")]
    struct Page<'a> {
        frame: Frame<'a>,
        comparisons: &'a [ComparisonLink],
        vocabulary: Html,
    }
    let frame = Frame::new(site, "compare/", "Compare", "Runs side by side, cell by cell.");
    let frame = Frame { script: Some(&assets::COMPARE_SCRIPT), ..frame };
    finish(&Page { vocabulary: browser_data::vocabulary(frame.root(), shards), frame, comparisons })
}

/// The first run is the base.
pub fn comparison(site: &Site, link: &ComparisonLink, runs: &[&Subject]) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "comparison.html")]
    struct Page<'a> {
        frame: Frame<'a>,
        sheet: Sheet,
        runs: Vec<(String, &'a Subject)>,
        charts: Vec<Chart>,
        share: Share,
    }
    let frame = Frame::new(site, format!("compare/{}/", link.slug), &link.name, &link.runs);
    let runs_by_name: Vec<_> = comparison::names(runs).into_iter().zip(runs.iter().copied()).collect();
    finish(&Page {
        share: Share::of_comparison(&frame, &link.slug),
        frame: Frame { script: Some(&assets::RUN_SCRIPT), ..frame },
        sheet: comparison::sheet(Some(&link.name), runs, None),
        charts: overlaid_charts(&runs_by_name),
        runs: runs_by_name,
    })
}

/// A chart for each context that at least two runs measured, with a line for each run.
fn overlaid_charts(runs: &[(String, &Subject)]) -> Vec<Chart> {
    let labels = Labels::of(runs.iter().flat_map(|(_, subject)| &subject.grid.cells));
    let matrices = |phase: Phase| -> Vec<_> {
        runs.iter().filter_map(|(name, subject)| Some((name, subject.grid.matrix(phase)?))).collect()
    };
    let mut charts = Vec::new();
    for phase in [Phase::Decode, Phase::EndToEnd] {
        let matrices = matrices(phase);
        let mut contexts: Vec<_> = matrices.iter().flat_map(|(_, matrix)| matrix.contexts.clone()).collect();
        contexts.sort_unstable();
        let shared = contexts.chunk_by(PartialEq::eq).filter(|same| same.len() > 1).map(|same| same[0]);
        charts.extend(shared.filter_map(|context| {
            let line = |(name, matrix): &(&String, _)| Line::of_row((*name).clone(), matrix, context);
            let title = format!("{}: total tok/s at {}", phase.label(), labels.context_phrase(context));
            Some(Chart { title, ..kinds::against_load(&matrices.iter().map(line).collect::<Vec<_>>())? })
        }));
    }
    for (phase, title) in
        [(Phase::Decode, "Sustained decode: tok/s of one request"), (Phase::Prefill, "Prefill: prompt tok/s")]
    {
        let matrices = matrices(phase);
        let lines = matrices.iter().map(|(name, matrix)| Line::of_column((*name).clone(), matrix, Load::AtOnce(1)));
        charts.extend(
            kinds::against_context(title, &lines.collect::<Vec<_>>(), &labels, 2).filter(|_| matrices.len() > 1),
        );
    }
    charts
}
