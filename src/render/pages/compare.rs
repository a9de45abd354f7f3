//! The page of a named comparison, and the page on which the browser compares any runs.

use std::collections::BTreeMap;

use askama::Template;

use super::browser_data::{self, Shard};
use super::share::Share;
use super::{Frame, Site, assets, finish};
use crate::analysis::{Lengths, Matrix};
use crate::model::{Load, Metric, Phase};
use crate::render::chart::Chart;
use crate::render::chart::kinds::{self, Line};
use crate::render::labels::Labels;
use crate::render::markdown::Html;
use crate::render::sheet::comparison::changes::Changes;
use crate::render::sheet::comparison::phrases::PHRASES;
use crate::render::sheet::comparison::{self, changes};
use crate::render::sheet::{Sheet, Tone};
use crate::render::{Subject, names};

pub struct ComparisonLink {
    pub slug: String,
    pub name: String,
    pub runs: String,
}

impl ComparisonLink {
    pub fn new(slug: &str, name: &str, runs: &[&Subject]) -> Self {
        Self { slug: slug.into(), name: name.into(), runs: names::side_by_side(runs).join(" · ") }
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

struct Card<'a> {
    role: &'static str,
    slug: &'a str,
    name: &'a str,
    about: Vec<String>,
    /// The change from the base in each phase.
    outcomes: Vec<(Phase, Vec<(String, Tone)>)>,
}

impl<'a> Card<'a> {
    fn of(subject: &'a Subject, name: &'a str, from_base: Option<&Changes>) -> Self {
        let outcome = |phase: Phase| Some((phase, changes::pills(from_base?.comparison.summary(phase)?)));
        Self {
            role: if from_base.is_some() { PHRASES.compared } else { PHRASES.base },
            slug: &subject.slug,
            name,
            about: [subject.title(), comparison::about(subject)]
                .into_iter()
                .filter(|line| !line.is_empty() && line != name)
                .collect(),
            outcomes: changes::PHASES.into_iter().filter_map(outcome).collect(),
        }
    }
}

/// The first run is the base.
pub fn comparison(site: &Site, link: &ComparisonLink, runs: &[&Subject]) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "comparison.html")]
    struct Page<'a> {
        frame: Frame<'a>,
        sheet: Sheet,
        cards: Vec<Card<'a>>,
        charts: Vec<Chart>,
        share: Share,
    }
    let frame = Frame::new(site, format!("compare/{}/", link.slug), &link.name, &link.runs);
    let embedded = comparison::sheet(Some(&link.name), runs, Some(Metric::TOTAL));
    let names = names::side_by_side(runs);
    let all = Changes::all(runs);
    let card = |run: usize| Card::of(runs[run], &names[run], run.checked_sub(1).map(|other| &all[other]));
    finish(&Page {
        share: Share::of_sheet(
            &frame,
            &embedded,
            "matrix.svg",
            Some(format!("{} compare={}", site.results, link.slug)),
        ),
        frame: Frame { script: Some(&assets::RUN_SCRIPT), ..frame },
        sheet: comparison::sheet(Some(&link.name), runs, None),
        cards: (0..runs.len()).map(card).collect(),
        charts: overlaid_charts(runs, &names),
    })
}

/// A chart for each context that at least two runs measured. A run has the same colour in all of them.
fn overlaid_charts(runs: &[&Subject], names: &[String]) -> Vec<Chart> {
    let lengths = Lengths::of(runs.iter().map(|subject| changes::side(subject)));
    let labels = Labels::of(runs.iter().flat_map(|subject| &subject.grid.cells));
    let matrices = |phase: Phase| -> Vec<(usize, Matrix)> {
        runs.iter().enumerate().filter_map(|(run, subject)| Some((run, subject.grid.matrix(phase)?))).collect()
    };
    let mut charts = Vec::new();
    for phase in [Phase::Decode, Phase::EndToEnd] {
        let mut rows = BTreeMap::<_, Vec<Line>>::new();
        for (run, matrix) in matrices(phase) {
            for context in &matrix.contexts {
                let line = Line::of_row(names[run].clone(), &matrix, *context).coloured(run);
                rows.entry(lengths.row(*context)).or_default().push(line);
            }
        }
        let row_labels = Labels::of_contexts(rows.keys().flatten().copied());
        charts.extend(rows.iter().filter(|(_, lines)| lines.len() > 1).filter_map(|(context, lines)| {
            let title = format!("{}: total tok/s at {}", phase.label(), row_labels.context_phrase(*context));
            kinds::against_load(title, lines).filter(|chart| chart.plot().is_some_and(|plot| plot.series.len() > 1))
        }));
    }
    for (phase, title) in
        [(Phase::Decode, "Sustained decode: tok/s of one request"), (Phase::Prefill, "Prefill: prompt tok/s")]
    {
        let line =
            |(run, matrix): &(usize, _)| Line::of_column(names[*run].clone(), matrix, Load::AtOnce(1)).coloured(*run);
        let lines: Vec<Line> = matrices(phase).iter().map(line).collect();
        charts.extend(kinds::against_context(title, &lines, &labels, 2).filter(|_| lines.len() > 1));
    }
    charts
}
