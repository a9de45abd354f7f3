//! The sheet of one run.

use super::heat::Scale;
use super::{Column, Row, Sheet, Table, Tile, Tone, load_axis, load_labels, long, notes};
use crate::analysis::{Cell, Estimate, Matrix};
use crate::model::{Metric, Phase, human};
use crate::render::subject::Subject;

/// Fewer figures show their course without one.
const LEAST_CONTEXTS_FOR_A_CHART: usize = 12;

pub fn sheet(subject: &Subject, metric: Metric) -> Sheet {
    let mut facts = vec![subject.subtitle()];
    facts.extend(subject.unrecorded().map(String::from).chain(subject.occasion()));
    facts.extend(subject.path().map(String::from));
    facts.retain(|fact| !fact.is_empty());
    let mut sheet = Sheet {
        title: subject.title(),
        subtitle: facts.join(" · "),
        notes: notes::for_export(subject, metric),
        ..Sheet::default()
    };
    for phase in [Phase::Decode, Phase::EndToEnd, Phase::Prefill] {
        let Some(whole) = subject.grid.matrix(phase) else { continue };
        let metric = if phase == Phase::Prefill && !prefill_has(&whole, metric) { Metric::TOTAL } else { metric };
        // A server's log has only the speed of each request, and an offline test may have only a combined one.
        let speeds = [Metric::TOTAL, Metric::PER_REQUEST, Metric::COMBINED];
        let metric = speeds.into_iter().find(|speed| metric == Metric::TOTAL && whole.has(*speed)).unwrap_or(metric);
        if whole.contexts.len() >= LEAST_CONTEXTS_FOR_A_CHART {
            sheet.charts.extend(long::chart(&whole, metric, caption(&whole, metric)));
        }
        let short = long::is_long(&whole).then(|| subject.shown().matrix(phase)).flatten();
        sheet.notes.extend(short.as_ref().and_then(|short| long::note(&whole, short)));
        sheet.tables.push(table(subject, short.as_ref().unwrap_or(&whole), metric));
    }
    sheet
}

/// Figures about output tokens say nothing of prefill.
pub fn prefill_has(matrix: &Matrix, metric: Metric) -> bool {
    ![Metric::PER_REQUEST, Metric::COST].contains(&metric.bare()) && matrix.has(metric)
}

/// One load at several contexts reads best as a row, and so does prefill.
fn table(subject: &Subject, matrix: &Matrix, metric: Metric) -> Table {
    let scale = Scale::of(matrix.cells, metric);
    let upright = table_of(subject, matrix, |cell| tile(cell, metric, scale));
    let upright = Table { caption: caption(matrix, metric), ..upright };
    let lies_flat = match matrix.loads.len() {
        1 if matrix.phase != Phase::Prefill => matrix.contexts.len() > 3,
        loads => matrix.phase == Phase::Prefill && (loads == 1 || matrix.contexts.len() <= 10),
    };
    if lies_flat { transposed(upright) } else { upright }
}

/// A row for each context, and a column for each load.
pub fn table_of<T>(subject: &Subject, matrix: &Matrix, view: impl Fn(Option<&Cell>) -> T) -> Table<T> {
    let row = |context: &_| {
        let cells = matrix.loads.iter().map(|load| view(matrix.get(*context, *load)));
        Row::new(subject.labels.context(*context), cells.collect())
    };
    Table {
        heading: matrix.phase.label().into(),
        row_axis: "Context".into(),
        column_axis: load_axis(&matrix.loads),
        columns: load_labels(&matrix.loads).into_iter().map(Column::figure).collect(),
        rows: matrix.contexts.iter().map(row).collect(),
        ..Table::default()
    }
}

/// A matrix with its loads as rows.
pub fn transposed(table: Table) -> Table {
    Table { row_axis: "Requests".into(), ..table.turned() }
}

pub fn caption(matrix: &Matrix, metric: Metric) -> String {
    let is_mean = |cell: &Cell| cell.shown(metric).is_some_and(|estimate| estimate.is_mean);
    let caption = match (matrix.phase, metric) {
        (Phase::Prefill, Metric::TOTAL) => "prompt tok/s by context length",
        (Phase::EndToEnd, Metric::TOTAL) => "total output tok/s, prefill time included",
        _ => metric.caption(),
    };
    [caption, if matrix.cells.iter().any(is_mean) { " (mean)" } else { "" }].concat()
}

/// With a second figure under the first.
pub fn tile(cell: Option<&Cell>, metric: Metric, scale: Option<Scale>) -> Tile {
    let Some(cell) = cell else { return Tile::blank() };
    let tile = bare_tile(cell, metric, scale);
    let second = notes::second_figure(metric);
    match cell.shown(second).filter(|_| !tile.tone.is_word()) {
        Some(ttft) if second == Metric::TTFT => Tile { sub: second.show(ttft.value) + " TTFT", ..tile },
        Some(total) => Tile { sub: second.show_with_unit(total.value), ..tile },
        None => tile,
    }
}

pub fn bare_tile(cell: &Cell, metric: Metric, scale: Option<Scale>) -> Tile {
    let tone = Tone::of_status(cell.status);
    if tone.is_word() {
        return Tile::status(cell.status);
    }
    let status = if cell.is_valid() { "" } else { cell.status.label() };
    let Some(estimate) = cell.shown(metric) else { return Tile { mark: status.into(), ..Tile::blank() } };
    let has_spread = cell.is_valid() && (estimate.repeats + cell.left_out > 1 || estimate.deviation.is_some());
    Tile {
        main: metric.show(estimate.value),
        mark: if has_spread { spread(estimate, cell.left_out).into() } else { status.into() },
        tone: scale.filter(|_| cell.is_valid()).map_or(tone, |scale| Tone::Heat(scale.step(estimate.value))),
        ..Tile::word("", tone)
    }
}

/// `±1.2%, n=3` for repeats, or `n=1 of 3` when the others were not valid. `SD 1.2%, n=5` is the tool's own.
fn spread(estimate: Estimate, left_out: u32) -> String {
    // Rounded up, so that a small spread never reads as none.
    let share = |part: f64| match part {
        0.0 => human::percent(0.0),
        _ => human::percent((part * 1000.0 / estimate.value).ceil() / 10.0),
    };
    let of_all = if left_out > 0 { format!(" of {}", estimate.repeats + left_out) } else { String::new() };
    let spread = match (estimate.repeats, estimate.deviation) {
        _ if estimate.value == 0.0 => String::new(),
        (2.., _) => format!("±{}, n={}{of_all}", share((estimate.high - estimate.low) / 2.0), estimate.repeats),
        _ if left_out > 0 => format!("n=1{of_all}"),
        (_, Some(deviation)) => format!("SD {}{}", share(deviation), sample_count(estimate)),
        (_, None) => String::new(),
    };
    if estimate.is_unsteady() && !spread.is_empty() { spread + ", unsteady" } else { spread }
}

/// `, n=5`, where the tool says how many samples it took.
pub fn sample_count(estimate: Estimate) -> String {
    Some(estimate.samples).filter(|samples| *samples > 1).map_or(String::new(), |samples| format!(", n={samples}"))
}
