//! The heatmap of the run page. Every metric is in the markup, and the switch only chooses which one shows.
//!
//! A matrix of one column is drawn as bars, and a matrix of one cell as a card for each metric.

use super::assets;
use super::details::{self, Figure};
use crate::analysis::{Cell, Matrix};
use crate::model::{Better, Metric, Phase, ShortText, Statistic, Status};
use crate::render::chart::Chart;
use crate::render::chart::kinds::{self, Line};
use crate::render::labels::capitalized;
use crate::render::sheet::heat::Scale;
use crate::render::sheet::{self, Column, Note, Table, Tile, Tone, long, notes};
use crate::render::subject::Subject;

pub struct MatrixView {
    pub phase: Phase,
    pub choices: Vec<Choice>,
    pub table: Table<Option<CellView>>,
    /// Speed against context, where the tiles do not show its course.
    pub charts: Vec<Chart>,
    pub notes: Vec<Note>,
}

/// An option of the switch.
pub struct Choice {
    pub metric: Metric,
    pub number: usize,
    pub caption: String,
    scale: Option<Scale>,
    pub key: Option<Key>,
}

/// The colour key.
pub struct Key {
    pub low: ShortText,
    pub high: ShortText,
    pub first_step: u8,
    pub steps: u8,
}

pub struct CellView {
    pub id: String,
    /// Among all the run's cells, by which scripts know it.
    pub index: usize,
    /// One for each choice, or a single word for them all.
    pub faces: Vec<Face>,
    pub meets_targets: bool,
    pub heading: String,
    pub status: &'static str,
    pub is_valid: bool,
    pub figures: Vec<Figure>,
    pub remarks: Vec<String>,
}

pub struct Face {
    /// That of the choice which shows it. `None` if it always shows.
    pub number: Option<usize>,
    pub tile: Tile,
}

impl MatrixView {
    /// `matrix` is one of those that the subject shows.
    pub fn of(subject: &Subject, matrix: &Matrix, meets_targets: impl Fn(&Cell) -> bool) -> Self {
        let metrics = offered(matrix);
        let choices: Vec<Choice> = metrics.iter().map(|metric| Choice::of(matrix, *metric)).collect();
        let cell_view = |cell: &Cell| {
            let repeats = subject.repeats(cell.at);
            let faces = faces(cell, &choices, matrix.loads.len() == 1);
            let texts: Vec<_> = metrics.iter().zip(&faces).map(|(metric, face)| (*metric, &face.tile.main)).collect();
            let row = matrix.contexts.partition_point(|context| *context < cell.at.context);
            let column = matrix.loads.partition_point(|load| *load < cell.at.load);
            CellView {
                id: format!("{}-{row}-{column}", matrix.phase.key()),
                index: subject.grid.cells.partition_point(|other| other.at < cell.at),
                meets_targets: meets_targets(cell),
                heading: capitalized(&subject.labels.cell(cell.at)),
                status: cell.status.label(),
                is_valid: cell.is_valid(),
                figures: details::figures(cell, repeats, &texts),
                faces,
                remarks: details::remarks(cell, repeats),
            }
        };
        let mut table = sheet::run::table_of(subject, matrix, |cell| cell.map(cell_view));
        if let [only] = matrix.loads[..] {
            table.columns = vec![Column::figure(capitalized(&only.phrase()))];
        }
        let whole = subject.grid.matrix(matrix.phase);
        let left_out = whole.as_ref().and_then(|whole| long::note(whole, matrix));
        let is_charted = matrix.loads.len() == 1 || left_out.is_some();
        Self {
            phase: matrix.phase,
            choices,
            table,
            charts: whole.filter(|_| is_charted).and_then(|whole| context_chart(subject, &whole)).into_iter().collect(),
            notes: notes::merged(left_out.into_iter().chain(legend(subject, matrix, &metrics))),
        }
    }

    pub fn only_cell(&self) -> Option<&CellView> {
        self.table.rows.first().filter(|_| self.table.rows.len() == 1 && self.has_bars())?.tiles.first()?.as_ref()
    }

    /// `4 requests at 1K context`, for a matrix of one cell.
    pub fn place(&self) -> String {
        let load = self.table.columns.first().map_or("", |column| &column.label);
        format!("{load} at {} context", self.table.rows.first().map_or("", |row| &row.label))
    }

    pub fn has_bars(&self) -> bool {
        self.table.columns.len() == 1
    }

    pub fn choices_by_metric(&self) -> impl Iterator<Item = &[Choice]> {
        self.choices.chunk_by(|a, b| a.metric.bare() == b.metric.bare())
    }
}

/// Those that some cell has a figure for, unless they only repeat another. Never empty.
fn offered(matrix: &Matrix) -> Vec<Metric> {
    let mut metrics: Vec<Metric> = Metric::every().filter(|metric| matrix.has(*metric)).collect();
    let has_median =
        |metric: Metric| matrix.cells.iter().any(|cell| cell.shown(metric).is_some_and(|figure| !figure.is_mean));
    let repeats_the_total = |metric: Metric| {
        matrix.cells.iter().all(|cell| {
            let [own, total] = [metric, Metric::TOTAL].map(|metric| cell.shown(metric).map(|figure| figure.value));
            own == total || own.map(|own| metric.show(own)) == total.map(|total| Metric::TOTAL.show(total))
        })
    };
    metrics.retain(|metric| match metric.statistic {
        _ if matrix.phase == Phase::Prefill && !sheet::run::prefill_has(matrix, *metric) => false,
        Statistic::Median => ![Metric::PER_REQUEST, Metric::PER_GPU].contains(metric) || !repeats_the_total(*metric),
        Statistic::Mean => has_median(metric.bare()),
        // The upper tail of a speed is its luckiest requests, which nobody plans by.
        _ => metric.better() == Better::Lower,
    });
    if metrics.is_empty() { vec![Metric::TOTAL] } else { metrics }
}

impl CellView {
    /// The figures that stand alone, then those with a spread or percentiles, so that cards of a row are alike in height.
    pub fn rows_of_cards(&self) -> impl Iterator<Item = Vec<&Figure>> {
        let (short, tall): (Vec<_>, Vec<_>) = self.figures.iter().partition(|figure| figure.more.len() < 3);
        [short, tall].into_iter().filter(|row| !row.is_empty())
    }
}

impl Choice {
    fn of(matrix: &Matrix, metric: Metric) -> Self {
        let scale = Scale::of(matrix.cells, metric);
        let key = scale.filter(|_| matrix.loads.len() > 1).and_then(|scale| {
            let (first_step, last_step) = (scale.step(scale.low), scale.step(scale.high));
            let (low, high) = (metric.show(scale.low), metric.show_with_unit(scale.high));
            (first_step < last_step).then(|| Key { low, high, first_step, steps: last_step - first_step + 1 })
        });
        Self { metric, number: assets::switch_number(metric), caption: sheet::run::caption(matrix, metric), scale, key }
    }
}

fn faces(cell: &Cell, choices: &[Choice], has_bar: bool) -> Vec<Face> {
    if Tone::of_status(cell.status).is_word() {
        return vec![Face { number: None, tile: Tile::status(cell.status) }];
    }
    let face = |&Choice { metric, number, scale, .. }: &Choice| {
        // A second figure under each of twenty metrics would double the page.
        let tile = match Metric::BASIC.contains(&metric) {
            true => sheet::run::tile(Some(cell), metric, scale),
            false => sheet::run::bare_tile(cell, metric, scale),
        };
        let bar = scale.filter(|_| has_bar).and_then(|scale| Some(scale.percent(cell.value(metric)?)));
        Face { number: Some(number), tile: Tile { bar, ..tile } }
    };
    choices.iter().map(face).collect()
}

fn context_chart(subject: &Subject, matrix: &Matrix) -> Option<Chart> {
    let columns: Vec<Line> = matrix.loads.iter().map(|load| Line::of_column(load.phrase(), matrix, *load)).collect();
    let title = match matrix.phase {
        Phase::Prefill => "Prompt tok/s as the context grows",
        _ => "Total tok/s as the context grows",
    };
    kinds::against_context(title, &columns, &subject.labels, 3)
}

/// A marked cell shows its figure, so its reason stands here. A word's reason is a tap away.
fn legend(subject: &Subject, matrix: &Matrix, metrics: &[Metric]) -> impl Iterator<Item = Note> {
    let qualifies_a_figure = |status: Status| !Tone::of_status(status).is_word();
    let said = notes::said_of(subject, matrix.cells).into_iter().filter(move |said| qualifies_a_figure(said.status));
    let has_ttft = matrix.phase != Phase::Prefill && metrics.contains(&Metric::TTFT);
    notes::statuses(matrix.cells)
        .chain((matrix.phase == Phase::EndToEnd).then(notes::end_to_end))
        .chain(notes::ttft(subject).filter(|_| has_ttft))
        .chain(notes::spreads(matrix.cells, metrics))
        .chain(said.map(|said| said.note))
}
