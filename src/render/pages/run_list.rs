//! The list of all runs, with its search, filters and ranking.

use std::cmp::Reverse;

use askama::Template;
use rayon::prelude::*;

use super::browser_data::{self, Shard};
use super::distinction::{self, Distinction};
use super::filters::Filter;
use crate::analysis::{Cell, Headline};
use crate::model::{Metric, Phase, Text, human, key};
use crate::render::markdown::Html;
use crate::render::subject::Subject;

/// Laying out more rows than this is slow. The rest stand in a `<noscript>`, from which the script takes them.
const FIRST_ROWS: usize = 100;

/// So few runs are taken in at a glance, and need no search, filters or ranking.
const FEW_RUNS: usize = 3;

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
    path: &'a str,
    hardware: Option<String>,
    engine: String,
    version: Option<String>,
    date: Option<String>,
    tool: Option<&'a Text>,
    figures: [Option<Figure>; 3],
}

struct Figure {
    speed: human::ShortText,
    place: String,
    is_end_to_end: bool,
}

/// What the script searches, filters and sorts a row by.
struct Keys<'a> {
    slug: &'a str,
    run: &'a str,
    text: String,
    model: Option<&'a str>,
    hardware: Option<String>,
    engine: Option<&'a str>,
    tool: Option<&'a str>,
    tags: Vec<&'a str>,
    date: Option<String>,
    phase: Option<u8>,
    one: Option<f32>,
    peak: Option<f32>,
    prefill: Option<f32>,
}

/// As a list, because the names would be a quarter of a large index.
impl serde::Serialize for Keys<'_> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { slug, run, text, model, hardware, engine, tool, tags, date, phase, one, peak, prefill } = self;
        (slug, run, text, model, hardware, engine, tool, tags, date, phase, one, peak, prefill).serialize(serializer)
    }
}

/// The newest run comes first. It is for the top of the site, and needs `assets::INDEX_SCRIPT`.
pub fn run_list(runs: &[&Subject], shards: &[Shard]) -> anyhow::Result<Html> {
    let mut runs = runs.to_vec();
    runs.sort_by_key(|subject| Reverse(subject.run.date));
    let filters = Filter::all(&runs);
    let distinctions = distinction::all(&runs, &filters);
    let row = |(subject, distinction): (&&Subject, _)| Row::of(subject, distinction).render().map(Html);
    let rows = runs.par_iter().zip(&distinctions).map(row).collect::<askama::Result<Vec<Html>>>()?;
    let keys: Vec<Keys> = runs.par_iter().map(|subject| Keys::of(subject)).collect();
    let mut methods = keys.iter().filter(|keys| keys.phase.is_some()).map(|keys| (keys.tool, keys.phase));
    let (first, rest) = rows.split_at(rows.len().min(FIRST_ROWS));
    let list = List {
        is_small: runs.len() <= FEW_RUNS,
        count: human::counted(runs.len(), "run"),
        first,
        rest,
        mixes_methods: methods.next().is_some_and(|first| methods.any(|method| method != first)),
        keys: browser_data::inline(&keys),
        parameters: browser_data::inline(&filters),
        vocabulary: browser_data::vocabulary("", shards),
    };
    Ok(Html(list.render()?))
}

impl<'a> Row<'a> {
    fn of(subject: &'a Subject, distinction: &'a Distinction) -> Self {
        let (setup, headline) = (&subject.run.setup, Headline::of(&subject.grid));
        let figure = |cell: Option<&Cell>| {
            let (at, speed) = (cell?.at, human::speed(cell?.value(Metric::TOTAL)?));
            Some(Figure { speed, place: subject.labels.place(at), is_end_to_end: at.phase == Phase::EndToEnd })
        };
        let model = subject.model().filter(|_| subject.run.title.is_some());
        let engine = [key::ENGINE, key::QUANTIZATION].into_iter().filter_map(|key| setup.text(key));
        Self {
            subject,
            apart: distinction.settings.iter().map(String::as_str).chain(model).collect::<Vec<_>>().join(" · "),
            path: &distinction.path,
            hardware: subject.hardware(),
            engine: engine.map(Text::as_str).collect::<Vec<_>>().join(" · "),
            version: setup.text(key::ENGINE_VERSION).map(|version| without_its_middle(version)),
            date: subject.run.date.map(|date| date.day()),
            tool: setup.text(key::TOOL),
            figures: [headline.one_request, headline.peak, headline.peak_prefill].map(figure),
        }
    }
}

impl<'a> Keys<'a> {
    fn of(subject: &'a Subject) -> Self {
        let run = &subject.run;
        let headline = Headline::of(&subject.grid);
        let total = |cell: Option<&Cell>| Some(cell?.value(Metric::TOTAL)? as f32);
        let searched = [key::MODEL, key::ENGINE_VERSION, key::QUANTIZATION].map(|key| run.setup.text(key));
        let searched = searched.into_iter().flatten().chain(&run.variant).chain([&subject.name]).map(Text::as_str);
        Self {
            slug: &subject.slug,
            run: subject.heading(),
            text: searched.collect::<Vec<_>>().join("\n"),
            model: subject.model(),
            hardware: subject.hardware(),
            engine: run.setup.text(key::ENGINE).map(Text::as_str),
            tool: run.setup.text(key::TOOL).map(Text::as_str),
            tags: run.tags.iter().map(Text::as_str).collect(),
            date: run.date.map(|date| date.to_string()),
            phase: headline.peak.map(|cell| cell.at.phase as u8),
            one: total(headline.one_request),
            peak: total(headline.peak),
            prefill: total(headline.peak_prefill),
        }
    }
}

/// A development version can fill three lines. It starts with its release, and ends in its commit or date.
fn without_its_middle(version: &str) -> String {
    const KEPT_AT_EACH_END: usize = 10;
    let letters: Vec<char> = version.chars().collect();
    if letters.len() <= 2 * KEPT_AT_EACH_END + 1 {
        return version.into();
    }
    letters[..KEPT_AT_EACH_END].iter().chain(&['…']).chain(&letters[letters.len() - KEPT_AT_EACH_END..]).collect()
}
