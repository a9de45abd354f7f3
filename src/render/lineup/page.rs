//! A report on a page.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use super::address::Topic;
use super::cards::Card;
use super::failures::{self, Failed};
use super::report::{Report, Section};
use super::sentence::Sentence;
use crate::analysis::labels;
use crate::model::{Group, Role, human, key};
use crate::render::Subject;
use crate::render::chart::Chart;
use crate::render::markdown::Html;
use crate::render::pages::share::Share;
use crate::render::pages::{Frame, Site, assets, finish, table};
use crate::render::sheet::Note;
use crate::render::study::few;

/// Longer lists start folded.
const FEW_LINES: usize = 8;
const MOST_FAILURES: usize = 200;
const MOST_RUNS: usize = 500;

/// What a page shows beside its report.
#[derive(Default)]
pub struct Beside<'a> {
    /// All the runs of its setups, with those that newer ones have replaced.
    pub runs: &'a [&'a Subject],
    pub cards: &'a [Card],
    pub history: Option<Html>,
}

/// Where a report's files are, for the links over its table.
pub struct Files {
    /// Leads from the page to their folder.
    pub path: String,
    pub has_chart: bool,
}

/// The sentence, the cards, the tables, the charts and the failures.
#[derive(Template)]
#[template(path = "parts/report.html")]
struct Body<'a> {
    root: &'a str,
    /// A model's findings follow its table, which is short and says more.
    is_of_one_model: bool,
    facts: Sentence,
    sentence: &'a Sentence,
    /// Those of the tables, where these are left out.
    cautions: Vec<Note>,
    cards: &'a [Card],
    tables: Vec<(&'a Section<'a, 'a>, Html)>,
    files: Option<Files>,
    charts: Vec<(&'static str, Vec<Chart>)>,
    failures: Vec<Failed>,
    more_failures: usize,
}

impl Body<'_> {
    fn href(&self, link: &str) -> String {
        if link.starts_with('#') { link.into() } else { [self.root, link].concat() }
    }
}

/// With `is_brief`, only the sentence and the cautions.
pub(in crate::render) fn body(
    report: &Report,
    beside: &Beside,
    root: &str,
    files: Option<Files>,
    is_brief: bool,
) -> anyhow::Result<Html> {
    let mut facts = Sentence::default();
    // The front page's heading is the site's title, which need not name the model.
    if root.is_empty() && report.is_of_one_model && report.setups.iter().any(|setup| setup.model.is_some()) {
        facts.link(Topic::Model.link(&report.title), true).say(" · ");
    }
    facts.0.extend(report.facts(beside.runs.len()).0);
    let mut body = Body {
        root,
        is_of_one_model: report.is_of_one_model,
        facts,
        sentence: &report.sentence,
        cautions: Vec::new(),
        cards: &[],
        tables: Vec::new(),
        files,
        charts: Vec::new(),
        failures: Vec::new(),
        more_failures: 0,
    };
    if is_brief {
        body.cautions = report.sheet().notes;
    } else {
        for (index, section) in report.sections.iter().enumerate() {
            let id = if report.is_of_one_model { format!("setups{}", index + 1) } else { "models".into() };
            body.tables.push((section, table::html(&section.table, &id, root)?));
        }
        body.failures = failures::list(&report.all, &report.setups);
        body.more_failures = body.failures.split_off(body.failures.len().min(MOST_FAILURES)).len();
        (body.cards, body.charts) = (beside.cards, report.charts(root));
    }
    Ok(Html(body.render()?))
}

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    frame: Frame<'a>,
    body: Html,
    hardware: Vec<(String, String)>,
    history: Option<&'a Html>,
    runs: Vec<RunLine<'a>>,
    run_count: usize,
    /// The query under which the front page lists its runs.
    search: Option<&'a str>,
    share: Option<Share>,
}

struct RunLine<'a> {
    slug: &'a str,
    name: String,
    tests: String,
    day: String,
}

/// A page with its files beside it.
pub fn with_files(
    site: &Site,
    folder: &str,
    report: &Report,
    beside: &Beside,
    frame_height: u32,
    has_chart: bool,
) -> anyhow::Result<String> {
    let title = if report.topic.is_some() { &report.title } else { "Models at a glance" };
    let frame = Frame::new(site, format!("{folder}/"), title, report.sentence.text());
    let slug = folder.rsplit('/').next().unwrap_or(folder);
    let marker = format!("{} {}={slug}", site.results, report.topic.map_or("study", Topic::key));
    finish(&Page {
        body: body(report, beside, frame.root(), Some(Files { path: String::new(), has_chart }), false)?,
        hardware: if report.topic == Some(Topic::Machine) { hardware(beside.runs) } else { Vec::new() },
        history: beside.history.as_ref(),
        runs: if report.is_of_one_model { run_lines(beside.runs) } else { Vec::new() },
        run_count: beside.runs.len(),
        search: report.topic.and(Some(&report.title)),
        share: Some(Share::new(&frame, ["table.svg", "embed.html"], frame_height, Some(marker))),
        frame: Frame { script: Some(&assets::STUDY_SCRIPT), ..frame },
    })
}

/// `models/`, whose files are those in the folder `files`.
pub fn models_page(site: &Site, report: &Report, beside: &Beside, files: Option<&str>) -> anyhow::Result<String> {
    let frame = Frame::new(site, "models/", "Models", report.sentence.text());
    let files = files.map(|folder| Files { path: format!("../{folder}/"), has_chart: false });
    finish(&Page {
        body: body(report, beside, frame.root(), files, false)?,
        hardware: Vec::new(),
        history: None,
        runs: Vec::new(),
        run_count: beside.runs.len(),
        search: None,
        share: None,
        frame: Frame { script: Some(&assets::STUDY_SCRIPT), ..frame },
    })
}

/// What the runs record of their hardware and of the software on it, with each value that a key has.
fn hardware(runs: &[&Subject]) -> Vec<(String, String)> {
    let software = [key::ENGINE.0, key::BACKEND.0, key::ENGINE_VERSION.0].map(|known| known.key);
    let (mut order, mut values) = (Vec::new(), BTreeMap::<&str, BTreeMap<_, _>>::new());
    for param in runs.iter().flat_map(|subject| subject.run.setup.iter()) {
        let is_of_machine = param.group() == Group::Hardware && param.key() != key::MACHINE.0.key;
        let is_driver = param.role() == Role::Version && param.key().contains("driver");
        if is_of_machine || is_driver || software.contains(&param.key()) {
            order.extend((!values.contains_key(param.key())).then_some(param));
            values.entry(param.key()).or_default().insert(&param.value, param);
        }
    }
    order.sort_by_key(|param| param.group());
    let fact = |param: &crate::model::Param| {
        let shown: BTreeSet<String> = values[param.key()].values().map(|param| param.shown()).collect();
        (human::capitalized(param.label()), few(Vec::from_iter(shown), 4))
    };
    order.into_iter().map(fact).collect()
}

/// The newest first.
fn run_lines<'a>(runs: &[&'a Subject]) -> Vec<RunLine<'a>> {
    let mut runs = runs.to_vec();
    runs.sort_by_key(|subject| Reverse(subject.run.date));
    runs.truncate(MOST_RUNS);
    let names = labels(&runs.iter().map(|subject| &subject.run).collect::<Vec<_>>());
    let line = |(subject, label): (&&'a Subject, crate::analysis::Label)| RunLine {
        slug: &subject.slug,
        name: if label.parts.is_empty() { subject.heading().into() } else { label.setup() },
        tests: subject.extent(),
        day: subject.run.date.map(|date| date.day()).unwrap_or_default(),
    };
    runs.iter().zip(names).map(line).collect()
}
