//! Some tools measure more contexts than a matrix can show. A chart shows them all, and the matrix a few.

use super::Note;
use crate::analysis::{Cell, Grid, Matrix};
use crate::model::{Metric, Phase, Tokens, human};
use crate::render::chart::{Axis, COLOURS, Chart, Point, Series};

/// Up to this many contexts, a matrix shows them all.
const MOST_ROWS: usize = 24;

/// The most steps between the first and the last row of a short matrix.
const STEPS: u64 = 8;

pub fn is_long(matrix: &Matrix) -> bool {
    matrix.contexts.len() > MOST_ROWS
}

/// The grid with each long matrix cut to a few contexts. `None` if it has none.
pub fn shortened(grid: &Grid) -> Option<Grid> {
    let has_many_cells = |phase: &Phase| grid.phase(*phase).len() > MOST_ROWS;
    let long = Phase::ALL.into_iter().filter(has_many_cells).filter_map(|phase| grid.matrix(phase)).filter(is_long);
    let kept: Vec<(Phase, Vec<Tokens>)> = long.map(|matrix| (matrix.phase, chosen_contexts(&matrix))).collect();
    let is_kept = |cell: &&Cell| match (kept.iter().find(|(phase, _)| *phase == cell.at.phase), cell.at.context) {
        (Some((_, contexts)), Some(context)) => contexts.contains(&context),
        _ => true,
    };
    (!kept.is_empty()).then(|| Grid { cells: grid.cells.iter().filter(is_kept).cloned().collect() })
}

/// The first and the last, and between them the one nearest to each round length.
fn chosen_contexts(matrix: &Matrix) -> Vec<Tokens> {
    let all: Vec<Tokens> = matrix.contexts.iter().flatten().copied().collect();
    let (Some(first), Some(last)) = (all.first(), all.last()) else { return all };
    let nearest = |round: Tokens| all.iter().copied().min_by_key(|context| context.0.abs_diff(round.0));
    let mut chosen: Vec<Tokens> = round_lengths(*first, *last).filter_map(nearest).chain([*first, *last]).collect();
    chosen.sort_unstable();
    chosen.dedup();
    chosen
}

/// The multiples of one power of two that lie from `first` to `last`.
fn round_lengths(first: Tokens, last: Tokens) -> impl Iterator<Item = Tokens> {
    let step = ((last.0 - first.0) / STEPS).next_power_of_two();
    (first.0.div_ceil(step)..=last.0 / step).map(move |multiple| Tokens(multiple * step))
}

/// Says what the short matrix leaves out.
pub fn note(whole: &Matrix, short: &Matrix) -> Option<Note> {
    let is_hidden = |cell: &&Cell| short.get(cell.at.context, cell.at.load).is_none();
    let invalid = match whole.cells.iter().filter(|cell| !cell.is_valid()).filter(is_hidden).count() {
        0 => String::new(),
        count => format!(" Left out and not valid: {}.", human::counted(count, "cell")),
    };
    let (shown, all) = (short.contexts.len(), human::count(whole.contexts.len() as u64));
    let text = format!("{shown} of {all} contexts are listed, each as measured; the CSV has them all.{invalid}");
    is_long(whole).then(|| Note::new(whole.phase.label(), text))
}

/// A line for each load, over every context.
pub fn chart(matrix: &Matrix, metric: Metric, caption: String) -> Option<Chart> {
    let (first, last) = (matrix.contexts.iter().find_map(|context| *context)?, (*matrix.contexts.last()?)?);
    let round = round_lengths(first, last).map(|context| (context.0 as f64, human::context(context)));
    let unlabelled = |context: Tokens| (context.0 as f64, String::new());
    let x = Axis::at([unlabelled(first)].into_iter().chain(round).chain([unlabelled(last)]).collect(), false)?;
    let point = |cell: &Cell| Some(Point { x: cell.at.context?.0 as f64, y: cell.value(metric)?, ..Point::default() });
    let lines = matrix.loads.iter().step_by(matrix.loads.len().div_ceil(COLOURS)).map(|load| Series {
        label: if matrix.loads.len() > 1 { load.phrase() } else { String::new() },
        colour: None,
        points: matrix.cells.iter().filter(|cell| cell.at.load == *load).map(point).collect(),
    });
    let series: Vec<Series> = lines.collect();
    let y = Axis::from_zero(Series::heights(&series))?;
    let caption = if metric.unit() == "ms" { caption + ", in ms" } else { caption };
    Some(Chart::lines(matrix.phase.label().into(), x.named("Context"), y, series).remarked([caption]))
}
