//! The charts of runs, alone and together.

use super::{Axis, COLOURS, Chart, Point, Series};
use crate::analysis::{Cell, Matrix};
use crate::model::{Load, Metric, Tokens, human};
use crate::render::labels::Labels;

/// One line of a chart: a row of a matrix, with a slot for each of the matrix's loads.
pub struct Line<'a> {
    pub label: String,
    pub cells: Vec<Option<&'a Cell>>,
    colour: Option<usize>,
}

impl<'a> Line<'a> {
    /// Requests at once and arrival rates share no axis, so the chart takes whichever there are more of.
    pub fn of_row(label: String, matrix: &Matrix<'a>, context: Option<Tokens>) -> Self {
        let rates = matrix.loads.iter().filter(|load| load.rate().is_some()).count();
        let by_rate = rates > matrix.loads.iter().filter(|load| load.at_once().is_some()).count();
        let loads = matrix.loads.iter().filter(|load| amount(**load).is_some() && load.rate().is_some() == by_rate);
        Self { label, cells: loads.map(|load| matrix.get(context, *load)).collect(), colour: None }
    }

    pub fn of_column(label: String, matrix: &Matrix<'a>, load: Load) -> Self {
        Self { label, cells: matrix.contexts.iter().map(|context| matrix.get(*context, load)).collect(), colour: None }
    }

    pub fn coloured(self, colour: usize) -> Self {
        Self { colour: Some(colour), ..self }
    }

    fn valid(&self) -> impl Iterator<Item = &'a Cell> {
        self.cells.iter().flatten().copied().filter(|cell| cell.value(Metric::TOTAL).is_some())
    }
}

/// Against load where loads were varied, or else against context.
pub fn of_matrix(matrix: &Matrix, labels: &Labels) -> Vec<Chart> {
    let name = |context| {
        if matrix.contexts.len() > 4 { labels.context(context).into() } else { labels.context_phrase(context) }
    };
    let row = |context: &_| Line::of_row(name(*context), matrix, *context);
    let rows: Vec<Line> = matrix.contexts.iter().map(row).collect();
    let by_load: Vec<Chart> = [against_load("Total tok/s as requests are added".into(), &rows), trade_off(&rows)]
        .into_iter()
        .flatten()
        .collect();
    if !by_load.is_empty() {
        return by_load;
    }
    let columns: Vec<Line> = matrix.loads.iter().map(|load| Line::of_column(load.phrase(), matrix, *load)).collect();
    against_context("Total tok/s as the context grows", &columns, labels, 3).into_iter().collect()
}

pub fn against_load(title: String, lines: &[Line]) -> Option<Chart> {
    lines.iter().find(|line| line.valid().nth(1).is_some())?;
    let (series, remark) = series(lines, |cell, total| {
        let tooltip = [&cell.at.load.phrase(), ": ", &Metric::TOTAL.show_with_unit(total)].concat();
        Some(Point { x: amount(cell.at.load)?, y: total, tooltip, ..Point::default() })
    });
    let mut loads: Vec<Load> = lines.iter().flat_map(Line::valid).map(|cell| cell.at.load).collect();
    loads.sort_unstable();
    loads.dedup();
    let name = if loads.first()?.rate().is_some() { "Requests per second" } else { "Requests at once" };
    let ticks = loads.into_iter().filter_map(amount).map(|amount| (amount, human::plain(amount))).collect();
    let y = Axis::fitting(Series::heights(&series))?;
    Some(Chart::lines(title, Axis::at(ticks, true)?.named(name), y, series).remarked(remark))
}

pub fn trade_off(lines: &[Line]) -> Option<Chart> {
    lines.iter().find(|line| line.valid().filter(|cell| cell.value(Metric::PER_REQUEST).is_some()).nth(1).is_some())?;
    let (series, remark) = series(lines, |cell, total| {
        let each = cell.value(Metric::PER_REQUEST)?;
        let tooltip =
            [&cell.at.load.phrase(), ": ", &human::speed(each), " each, ", &human::speed(total), " total"].concat();
        Some(Point { x: each, y: total, tooltip, ..Point::default() })
    });
    let x = Axis::from_zero(Series::points(&series).map(|point| point.x))?.named("Per request tok/s");
    let y = Axis::from_zero(Series::heights(&series))?;
    Some(Chart::lines("Total tok/s against each request's speed".into(), x, y, series).remarked(remark))
}

pub fn against_context(title: &str, lines: &[Line], labels: &Labels, least_points: usize) -> Option<Chart> {
    lines.iter().find(|line| line.valid().count() >= least_points)?;
    let (series, remark) = series(lines, |cell, total| {
        let tooltip = labels.context_phrase(cell.at.context) + ": " + &Metric::TOTAL.show_with_unit(total);
        Some(Point { x: cell.at.context?.0 as f64, y: total, tooltip, ..Point::default() })
    });
    let mut contexts: Vec<Tokens> = lines.iter().flat_map(Line::valid).filter_map(|cell| cell.at.context).collect();
    contexts.sort_unstable();
    contexts.dedup();
    let ticks = contexts.into_iter().map(|tokens| (tokens.0 as f64, labels.context(Some(tokens)).into())).collect();
    let y = Axis::from_zero(Series::heights(&series))?;
    Some(Chart::lines(title.into(), Axis::at(ticks, false)?.named("Context"), y, series).remarked(remark))
}

/// Runs stand at equal distances, since several may share a day. The `x` of a point is near its run's place in `days`.
pub fn trend(title: String, days: Vec<String>, series: Vec<Series>) -> Option<Chart> {
    let mut ticks: Vec<(f64, String)> = days.into_iter().enumerate().map(|(place, day)| (place as f64, day)).collect();
    for place in (1..ticks.len()).rev() {
        if ticks[place].1 == ticks[place - 1].1 {
            ticks[place].1.clear();
        }
    }
    let places = || Series::points(&series).map(|point| point.x).chain(ticks.iter().map(|(place, _)| *place));
    let [first, last] = [places().reduce(f64::min)?, places().reduce(f64::max)?].map(|end| (end, String::new()));
    let ticks = [vec![first], ticks, vec![last]].concat();
    let y = Axis::from_zero(Series::heights(&series))?;
    Some(Chart::lines(title, Axis::at(ticks, false)?.named("Runs, in order of date"), y, series))
}

fn amount(load: Load) -> Option<f64> {
    load.rate().map(|rate| rate.get()).or(load.at_once().filter(|requests| *requests > 0).map(f64::from))
}

/// With too many lines, takes some spread evenly from the first to the last, and says so.
fn series(lines: &[Line], point: impl Fn(&Cell, f64) -> Option<Point>) -> (Vec<Series>, Option<String>) {
    let drawn: Vec<&Line> = lines.iter().filter(|line| line.valid().next().is_some()).collect();
    let count = drawn.len().min(COLOURS);
    let chosen = (0..count).map(|index| drawn[index * (drawn.len() - 1) / (count - 1).max(1)]);
    let series = chosen.map(|line| Series {
        label: line.label.clone(),
        colour: line.colour,
        points: line.cells.iter().map(|cell| point((*cell)?, (*cell)?.value(Metric::TOTAL)?)).collect(),
    });
    (series.collect(), (count < drawn.len()).then(|| format!("{count} of {} lines.", drawn.len())))
}
