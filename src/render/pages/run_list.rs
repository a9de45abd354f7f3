//! The list of all runs, with its search, filters and ranking.

use std::cmp::Reverse;

use askama::Template;
use rayon::prelude::*;

use super::browser_data::{self, Shard};
use super::run_index::{self, IndexedRun};
use crate::analysis::apart::shortened;
use crate::analysis::{Cell, Headline};
use crate::model::{Phase, Text, human, key};
use crate::render::Subject;
use crate::render::markdown::Html;

/// Laying out more rows than this is slow. The rest stand in a `<noscript>`, from which the script takes them.
const FIRST_ROWS: usize = 100;

/// So few runs are taken in at a glance, and need no search, filters or ranking.
const FEW_RUNS: usize = 3;

/// A development version can fill three lines. It starts with its release, and ends in its commit or date.
const LONGEST_VERSION: usize = 21;

#[derive(Template)]
#[template(path = "parts/run-list.html")]
struct List<'a> {
    is_small: bool,
    count: String,
    first: &'a [Html],
    rest: &'a [Html],
    mixes_methods: bool,
    keys: Html,
    parameters: Html,
    vocabulary: Html,
}

#[derive(Template)]
#[template(path = "parts/run-row.html")]
struct Row<'a> {
    subject: &'a Subject,
    apart: String,
    hardware: Option<String>,
    engine: String,
    version: Option<String>,
    date: Option<String>,
    tool: Option<&'a Text>,
    figures: [Option<Figure>; 3],
}

struct Figure {
    /// The speed, or else the status.
    text: human::ShortText,
    is_speed: bool,
    place: String,
    is_end_to_end: bool,
}

/// The newest run comes first. It is for the top of the site, and needs `assets::INDEX_SCRIPT`.
pub fn run_list(runs: &[&Subject], labels: &[Vec<String>], shards: &[Shard]) -> anyhow::Result<Html> {
    let mut labelled = Vec::from_iter(runs.iter().copied().zip(labels));
    labelled.sort_by_key(|(subject, _)| Reverse(subject.run.date));
    let (runs, labels): (Vec<_>, Vec<_>) = labelled.into_iter().unzip();
    let row = |(subject, label): (&&Subject, &&Vec<String>)| Row::of(subject, label).render().map(Html);
    let rows = runs.par_iter().zip(&labels).map(row).collect::<askama::Result<Vec<Html>>>()?;
    let keys: Vec<_> = runs.par_iter().zip(&labels).map(|(subject, label)| IndexedRun::of(subject, label)).collect();
    let mut methods = keys.iter().filter(|keys| keys.phase.is_some()).map(|keys| (keys.tool, keys.phase));
    let (first, rest) = rows.split_at(rows.len().min(FIRST_ROWS));
    let list = List {
        is_small: runs.len() <= FEW_RUNS,
        count: human::counted(runs.len(), "run"),
        first,
        rest,
        mixes_methods: methods.next().is_some_and(|first| methods.any(|method| method != first)),
        keys: browser_data::inline(&keys),
        parameters: browser_data::inline(&run_index::parameters(&runs)),
        vocabulary: browser_data::vocabulary("", shards),
    };
    Ok(Html(list.render()?))
}

impl<'a> Row<'a> {
    fn of(subject: &'a Subject, label: &[String]) -> Self {
        let (setup, headline) = (&subject.run.setup, Headline::of(&subject.grid));
        let figure = |cell: Option<&Cell>| {
            let (at, metric) = (cell?.at, cell?.speed_metric());
            let speed = cell?.value(metric);
            Some(Figure {
                text: speed.map_or(cell?.status.label().into(), human::speed),
                is_speed: speed.is_some(),
                place: subject.labels.place_of(at, metric),
                is_end_to_end: at.phase == Phase::EndToEnd,
            })
        };
        // A run without a speed says why.
        let failed = |is_prefill: bool| {
            subject.grid.cells.iter().find(|cell| (cell.at.phase == Phase::Prefill) == is_prefill && !cell.is_valid())
        };
        let cells = [
            headline.one_request.or(headline.per_request),
            headline.peak.or_else(|| failed(false)),
            headline.peak_prefill.or_else(|| failed(true)),
        ];
        let model = subject.model_name().filter(|_| subject.run.title.is_some());
        let engine = [key::ENGINE, key::QUANTIZATION].into_iter().filter_map(|key| setup.text(key));
        let date = subject.run.date.map(|date| date.day());
        let label = label.iter().map(String::as_str).filter(|part| ![date.as_deref(), model].contains(&Some(part)));
        Self {
            subject,
            apart: model.into_iter().chain(label).collect::<Vec<_>>().join(" · "),
            hardware: subject.hardware(),
            engine: engine.map(Text::as_str).collect::<Vec<_>>().join(" · "),
            version: setup.text(key::ENGINE_VERSION).map(|version| shortened(version, LONGEST_VERSION)),
            date,
            tool: setup.text(key::TOOL),
            figures: cells.map(figure),
        }
    }
}
