//! The run page.

use askama::Template;
use pulldown_cmark::HeadingLevel;

use super::capacity::CapacityView;
use super::matrix::MatrixView;
use super::measurements::Measurements;
use super::setup::SetupView;
use super::share::Share;
use super::stats::{self, Stat};
use super::{Frame, Site, assets, finish_in};
use crate::analysis::{Cell, Matrix, Targets};
use crate::formats;
use crate::model::{Load, Metric, Phase, human, key};
use crate::render::chart::{self, Chart};
use crate::render::labels::sentence;
use crate::render::lineup::{Link, Topic};
use crate::render::markdown::{self, Html, Illustration};
use crate::render::sheet::heat::Scale;
use crate::render::sheet::{self, Note, Tile, notes};
use crate::render::subject::Subject;

/// Prefill is one row of cards, or else a matrix like the others.
const MOST_PREFILL_CARDS: usize = 6;

/// What a run's page needs to know of the files beside it.
pub struct Beside<'a> {
    /// What an iframe needs for `embed.html`.
    pub frame_height: u32,
    /// Those of the notes.
    pub pictures: Vec<Illustration<'a>>,
    /// The name and slug of each study that the run is part of.
    pub studies: &'a [(String, String)],
    /// The folder of the history that the run is part of.
    pub history: Option<&'a str>,
}

#[derive(Template)]
#[template(path = "run.html")]
struct Page<'a> {
    frame: Frame<'a>,
    subject: &'a Subject,
    subtitle: String,
    extent: String,
    /// The pages of its model and its machine.
    topics: Vec<Link<'a>>,
    studies: &'a [(String, String)],
    history: Option<&'a str>,
    caveats: Vec<String>,
    stats: Vec<Stat>,
    matrices: Vec<MatrixView>,
    prefill: Vec<PrefillCard>,
    prefill_notes: Vec<Note>,
    capacity: Option<CapacityView>,
    charts: Vec<Chart>,
    notes: Option<Html>,
    setup: SetupView<'a>,
    how: Option<&'static str>,
    measurements: Measurements,
    share: Share,
}

struct PrefillCard {
    label: String,
    tile: Tile,
    /// The bar's length, against the fastest card.
    percent: Option<u32>,
}

pub fn run(site: &Site, subject: &Subject, targets: Targets, beside: &Beside) -> anyhow::Result<String> {
    let run = &subject.run;
    let stats = stats::all(subject);
    let summary = stats.iter().map(|stat| format!("{}: {} {}, {}.", stat.label, stat.figure, stat.unit, stat.place));
    let title = subject.title() + &subject.apart().map_or(String::new(), |apart| format!(" · {apart}"));
    let frame = Frame::new(site, format!("runs/{}/", subject.slug), title, summary.collect::<Vec<_>>().join(" "));
    let mut subtitle = subject.setup_words();
    subtitle.extend(subject.unrecorded().map(String::from));
    let subtitle = subtitle.join(" · ");

    let generation: Vec<Matrix> = subject.shown().generation().collect();
    let capacity = CapacityView::of(subject, subject.shown(), targets);
    let meets = |cell: &Cell| capacity.as_ref().is_some_and(|capacity| capacity.meets(cell));
    let view = |matrix: &Matrix| MatrixView::of(subject, matrix, meets);
    let prefill = subject.grid.phase(Phase::Prefill);
    let prefill_matrix = subject.shown().matrix(Phase::Prefill).filter(|_| prefill.len() > MOST_PREFILL_CARDS);
    let prefill = if prefill_matrix.is_some() { &[] } else { prefill };
    let tool = run.setup.text(key::TOOL);
    let page = Page {
        share: Share::of_run(&frame, subject, beside.frame_height),
        frame: Frame { script: Some(&assets::RUN_SCRIPT), has_card: true, ..frame },
        subject,
        subtitle: if subject.setup_words().is_empty() { human::capitalized(&subtitle) } else { subtitle },
        studies: beside.studies,
        history: beside.history,
        extent: subject.extent(),
        topics: [Topic::Model, Topic::Machine].iter().filter_map(|it| Some(it.link(it.name_in(&run.setup)?))).collect(),
        caveats: run.caveats.iter().map(|caveat| sentence(caveat)).collect(),
        // The cards of a single cell say it all.
        stats: if subject.grid.cells.len() > 1 { stats } else { Vec::new() },
        matrices: generation.iter().chain(&prefill_matrix).map(view).collect(),
        prefill: prefill_cards(subject, prefill),
        prefill_notes: notes::statuses(prefill)
            .chain(notes::spreads(prefill, &[Metric::TOTAL]))
            .chain(notes::said_of(subject, prefill).into_iter().map(|said| said.note))
            .collect(),
        capacity,
        charts: charts(subject, &generation),
        notes: run.notes.as_ref().map(|notes| markdown::illustrated(notes, HeadingLevel::H3, &beside.pictures)),
        setup: SetupView::of(run),
        how: formats::tools().find(|known| tool.is_some_and(|tool| tool.as_str() == known.name)).map(|tool| tool.how),
        measurements: Measurements::of(subject),
    };
    finish_in(String::with_capacity(64 * 1024), &page)
}

/// A matrix of one column has its chart beside it instead.
fn charts(subject: &Subject, matrices: &[Matrix]) -> Vec<Chart> {
    let of_each = matrices.iter().filter(|matrix| matrix.loads.len() > 1).flat_map(|matrix| {
        let charts = chart::kinds::of_matrix(matrix, &subject.labels).into_iter();
        charts.map(move |chart| match matrix.phase {
            Phase::Decode if matrices.len() == 1 => chart,
            phase => Chart { title: format!("{} ({})", chart.title, phase.label().to_lowercase()), ..chart },
        })
    });
    of_each.collect()
}

fn prefill_cards(subject: &Subject, cells: &[Cell]) -> Vec<PrefillCard> {
    let scale = Scale::of(cells, Metric::TOTAL);
    let card = |cell: &Cell| {
        let context = subject.labels.context_phrase(cell.at.context);
        PrefillCard {
            label: if cell.at.load == Load::AtOnce(1) {
                context
            } else {
                format!("{context}, {}", cell.at.load.phrase())
            },
            tile: sheet::run::tile(Some(cell), Metric::TOTAL, scale),
            percent: cell.value(Metric::TOTAL).zip(scale).map(|(speed, scale)| scale.percent(speed)),
        }
    };
    cells.iter().map(card).collect()
}
