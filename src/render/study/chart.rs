//! Which charts make a table's point.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::study::{Axis, ChartKind, LOAD, Level, Measure, PHASE, Place, Slot, Standing, Table, Verdicts};
use crate::model::{Better, Load, Metric, Phase};
use crate::render::chart::{self, Bar, Chart, Marks, Point, Series};
use crate::render::study::rows::Rows;
use crate::render::study::wording::{Wording, figure, opening};

const MOST_LINES: usize = 8;
const MOST_BARS: usize = 16;

/// For each phase, since prefill and decode are too far apart for one axis. The first is the study's own.
pub fn charts(words: &Wording, table: &Table, verdicts: &Verdicts) -> Vec<Chart> {
    let wanted = words.study.plan.chart;
    if wanted == Some(ChartKind::Scatter) {
        return super::scatter::charts(words, table);
    }
    let mut phases: Vec<Phase> =
        Vec::from_iter(table.slots.values().map(|slot| slot.entry.at.phase).collect::<BTreeSet<_>>());
    phases.sort_by_key(|phase| *phase == Phase::Prefill);
    let slots = |phase: Phase| table.slots_of(phase).collect::<Vec<_>>();
    let plotted = phases.iter().filter_map(|phase| match wanted {
        None | Some(ChartKind::Line) => lines(words, &slots(*phase), *phase, wanted.is_some()),
        Some(ChartKind::Frontier) => frontier(words, &slots(*phase)).filter(|_| *phase != Phase::Prefill),
        Some(ChartKind::Bar | ChartKind::Scatter | ChartKind::None) => None,
    });
    let mut charts: Vec<Chart> = plotted.collect();
    // Bars of one test would only repeat a line over the same setups.
    let adds = |standing: &&Standing| {
        wanted != Some(ChartKind::None) && (charts.is_empty() || standing.contests.len() > 1 || standing.measure > 0)
    };
    let standings: Vec<&Standing> = verdicts.standings.iter().filter(adds).take(4).collect();
    charts.extend(standings.into_iter().map(|standing| bars(words, table, standing)));
    charts
}

fn position(words: &Wording, axis: Axis, level: Level) -> Option<f64> {
    match level {
        Level::Context(tokens) => Some(tokens.into()),
        Level::Load(Load::AtOnce(requests)) => Some(requests.into()),
        Level::Load(load) => load.rate().map(f64::from),
        _ => words.space().value(axis, level)?.number(),
    }
}

fn lines(words: &Wording, slots: &[&Slot], phase: Phase, is_asked: bool) -> Option<Chart> {
    let (study, space) = (words.study, words.space());
    let axes: Vec<Axis> = [&study.axes.columns[..], &study.axes.rows].concat();
    let levels = |axis: Axis| slots.iter().map(|slot| slot.entry.level(space, axis)).collect::<BTreeSet<_>>();
    let is_scale = |axis: &Axis| {
        let levels = levels(*axis);
        let kinds: BTreeSet<bool> = levels.iter().map(|level| matches!(level, Level::Load(Load::Rate(_)))).collect();
        levels.len() >= if is_asked { 2 } else { 3 }
            && kinds.len() == 1
            && levels.iter().all(|level| position(words, *axis, *level).is_some())
    };
    // With a test along the bottom, each line is a setup, and the highest line wins.
    let x = axes.iter().copied().filter(is_scale).min_by_key(|axis| !space.is_test(*axis))?;
    let rest: Vec<Axis> =
        axes.into_iter().filter(|axis| ![x, PHASE].contains(axis) && levels(*axis).len() > 1).collect();
    let mut by_line = BTreeMap::<Place, BTreeMap<Level, Point>>::new();
    for slot in slots {
        let (level, Some(estimate)) = (slot.entry.level(space, x), slot.scores[0].valid()) else { continue };
        let point = Point {
            x: position(words, x, level)?,
            y: estimate.value,
            deviation: estimate.deviation,
            ..Point::default()
        };
        by_line.entry(slot.entry.place(space, &rest)).or_default().insert(level, point);
    }
    by_line.values().find(|points| points.len() > 1).filter(|_| is_asked || by_line.len() <= 2 * MOST_LINES)?;
    let levels = levels(x);
    let line = |(place, points): (&Place, &BTreeMap<Level, Point>)| {
        // A level that the line lacks is skipped, but one that failed leaves a gap.
        let has_failed = |level: &Level| {
            slots.iter().any(|slot| slot.entry.level(space, x) == *level && slot.entry.place(space, &rest) == *place)
        };
        let points = levels.iter().filter_map(|level| {
            points.get(level).map(|point| Some(point.clone())).or(has_failed(level).then_some(None))
        });
        Series { label: words.name(&rest, place), colour: None, points: points.collect() }
    };
    let x_ticks: Vec<(f64, String)> =
        levels.iter().filter_map(|level| Some((position(words, x, *level)?, words.level(x, *level)))).collect();
    let (first, last) = (x_ticks.first()?.0, x_ticks.last()?.0);
    let is_x_log = first > 0.0 && last / first > 12.0;
    let measure = study.measures[0];
    let (series, remarks) = best_lines(by_line.iter().map(line).collect(), measure.better());
    let y = chart::Axis::close(Series::heights(&series))?;
    let unit = match measure {
        Measure::Metric(metric) if metric.unit() == "ms" => ", in ms",
        _ => "",
    };
    let title = opening(&words.caption(measure, Some(phase))) + unit;
    Some(Chart::lines(title, chart::Axis::at(x_ticks, is_x_log)?.named(words.axis(x)), y, series).remarked(remarks))
}

/// As many as can be told apart, with a remark if some are left out.
fn best_lines(mut series: Vec<Series>, better: Better) -> (Vec<Series>, Vec<String>) {
    let all = series.len();
    if all <= MOST_LINES {
        return (series, Vec::new());
    }
    let sign = if better == Better::Lower { -1.0 } else { 1.0 };
    let best = |line: &Series| line.points.iter().flatten().map(|point| sign * point.y).fold(f64::MIN, f64::max);
    series.sort_by(|a, b| best(b).total_cmp(&best(a)));
    series.truncate(MOST_LINES);
    (series, vec![format!("The best {MOST_LINES} of {all} lines.")])
}

/// What each setup gives all its users against what it gives one, as the load rises.
fn frontier(words: &Wording, slots: &[&Slot]) -> Option<Chart> {
    let (study, space) = (words.study, words.space());
    let varies =
        |axis: &Axis| slots.iter().any(|slot| slot.entry.level(space, *axis) != slots[0].entry.level(space, *axis));
    let rest: Vec<Axis> = study.axes.all().into_iter().filter(|axis| *axis != LOAD && varies(axis)).collect();
    let mut by_line = BTreeMap::<Place, BTreeMap<Load, Option<Point>>>::new();
    for entry in slots.iter().map(|slot| &slot.entry) {
        let speeds = entry.cell.value(Metric::PER_REQUEST).zip(entry.cell.valid(Metric::TOTAL));
        let point =
            speeds.map(|(x, total)| Point { x, y: total.value, deviation: total.deviation, ..Point::default() });
        by_line.entry(entry.place(space, &rest)).or_default().insert(entry.at.load, point);
    }
    by_line.retain(|_, points| points.values().any(Option::is_some));
    let series = by_line.into_iter().map(|(place, points)| Series {
        label: words.name(&rest, &place),
        colour: None,
        points: points.into_values().collect(),
    });
    let (series, mut remarks) = best_lines(series.collect(), Better::Higher);
    series.first()?;
    remarks.insert(0, "Each point is one load. Further up and to the right is better.".into());
    let x = chart::Axis::from_zero(Series::points(&series).map(|point| point.x))?.named("tok/s of each request");
    let y = chart::Axis::from_zero(Series::heights(&series))?;
    Some(Chart::lines("Total tok/s against the speed of one request".into(), x, y, series).remarked(remarks))
}

/// The figures of a single contest with the table's stars, or else each setup's wins, with a star for the answer's.
fn bars(words: &Wording, table: &Table, standing: &Standing) -> Chart {
    let (measure, rivals) = (words.study.measures[standing.measure], &words.study.axes.rivals);
    let (caption, rows) = (words.caption(measure, Some(standing.phase)), Rows::of(words, table, standing));
    let (title, scope, mut bars): (_, _, Vec<Bar>) = match &standing.contests[..] {
        [entrants] => {
            let is_rate = table.slots[&entrants[0].slot].entry.capacity.is_some_and(|reach| reach.is_rate);
            let bars = entrants.iter().map(|entrant| Bar {
                label: words.name(rivals, &entrant.place),
                value: entrant.estimate.value,
                deviation: entrant.estimate.deviation,
                shown: figure(measure, entrant.estimate.value, is_rate),
                is_best: entrant.is_best,
            });
            (opening(&caption), rows.place_of_only().map(|place| opening(&place) + "."), bars.collect())
        }
        contests => {
            let bars = standing.ranks.iter().map(|rank| Bar {
                label: words.name(rivals, &rank.place),
                value: rank.wins as f64,
                deviation: None,
                shown: format!("{} of {}", rank.wins, rank.entered),
                is_best: rank.leads,
            });
            let scope = format!("{}, {}.", opening(&caption), rows.count(contests.len()));
            ("How often each is best or tied".into(), Some(scope), bars.collect())
        }
    };
    let cut = (bars.len() > MOST_BARS).then(|| format!("The best {MOST_BARS} of {}.", bars.len()));
    bars.truncate(MOST_BARS);
    Chart { title, remarks: scope.into_iter().chain(cut).collect(), marks: Marks::Bars(bars) }
}
