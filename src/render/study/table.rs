//! One tab of a study as a table.

use std::collections::BTreeSet;

use super::wording::{Wording, few, figure, measure_name, opening};
use crate::analysis::study::{Axis, CONTEXT, LOAD, Level, Measure, PHASE, Score, Slot, Table};
use crate::model::{Better, Load, Metric, Phase, ShortText, Status, human};
use crate::render::sheet::{self, Column, Figure, Filter, Label, Row, Tile, Tone};

const LONGEST_REASON: usize = 24;
/// Of the setups that `pick` chose from, a cell leads to a comparison of so many.
const MOST_COMPARED: usize = 6;

pub fn table(words: &Wording, table: &Table) -> sheet::Table {
    let study = words.study;
    let (axes, measures) = (&study.axes, &study.measures);
    let shown: Vec<Axis> = study.plan.show.0.iter().filter_map(|key| study.space.axis(key).ok()).collect();
    let row = |(row, place): (usize, &Vec<Level>)| {
        let mut tiles: Vec<Tile> = shown.iter().map(|axis| parameter(words, table, row, *axis)).collect();
        for at in (0..table.columns.len()).map(|column| (row, column)) {
            tiles.extend((0..measures.len()).map(|measure| match table.slots.get(&at) {
                Some(slot) => slot_tile(words, slot, measure),
                None => Tile { details: "Not measured".into(), ..Tile::blank() },
            }));
        }
        Row::new(Label::of_parts(&words.parts(&axes.rows, place)), tiles)
    };
    let parameter_column = |axis: &Axis| match study.space.values(*axis).iter().all(|it| it.number().is_some()) {
        true => Column::number(words.axis(*axis)),
        false => Column::text(words.axis(*axis)),
    };
    let made = sheet::Table {
        heading: opening(&caption(words, table)),
        row_axis: if axes.rows.is_empty() { "Run".into() } else { words.axes(&axes.rows) },
        column_axis: if axes.columns == [PHASE, CONTEXT, LOAD] { String::new() } else { words.axes(&axes.columns) },
        columns: shown.iter().map(parameter_column).chain(figure_columns(words, table)).collect(),
        rows: table.rows.iter().enumerate().map(row).collect(),
        filters: test_filters(words, table),
        has_base: !study.base.is_empty(),
        ..sheet::Table::default()
    };
    let runs = table.slots.values().flat_map(|slot| &slot.entry.runs).map(|run| &study.space.sources[*run]);
    made.with_filters(runs).with_winners(&if measures.len() > 1 { measure_name(measures[0]) } else { String::new() })
}

/// The first measure decides a row's winner.
fn figure_columns(words: &Wording, table: &Table) -> Vec<Column> {
    let (study, (is_along_rows, rivals)) = (words.study, words.study.competing());
    let axes = &study.axes.columns;
    let mut phases = vec![BTreeSet::new(); table.columns.len()];
    for ((_, column), slot) in &table.slots {
        phases[*column].insert(slot.entry.at.phase);
    }
    let hides_phase = !study.axes.all().contains(&PHASE) && only_phase(words, table).is_none();
    let column = |place: &[Level], phases: &BTreeSet<Phase>, index: usize| {
        let mut parts = if axes.is_empty() { Vec::new() } else { words.parts(axes, place) };
        parts.extend((study.measures.len() > 1 || parts.is_empty()).then(|| measure_name(study.measures[index])));
        parts.extend(phases.first().filter(|_| hides_phase && phases.len() == 1).map(|it| it.label().to_lowercase()));
        let own: Vec<Level> = axes.iter().zip(place).filter(|it| rivals.contains(it.0)).map(|it| *it.1).collect();
        let rival = (is_along_rows && index == 0).then(|| words.name(&rivals, &own));
        Column { rival, ..Column::figure(Label::of_parts(&parts)) }
    };
    let measures = 0..study.measures.len();
    let places = table.columns.iter().zip(&phases);
    places.flat_map(|(place, phases)| measures.clone().map(|index| column(place, phases, index))).collect()
}

/// The values that a row's runs have for a key of `show`.
fn parameter(words: &Wording, table: &Table, row: usize, axis: Axis) -> Tile {
    let slots = table.slots.range((row, 0)..(row + 1, 0)).map(|(_, slot)| slot.entry.level(words.space(), axis));
    let levels: BTreeSet<Level> = slots.filter(|level| *level != Level::Missing).collect();
    let Some(first) = levels.first() else { return Tile::text(human::MISSING, "") };
    let text = few(levels.iter().map(|level| words.level(axis, *level)).collect(), 2);
    match words.space().value(axis, *first).and_then(|value| value.number()) {
        Some(number) => Tile::number(text, number),
        None => Tile::text(text, ""),
    }
}

/// The phase, context and load belong to cells, so the filters of the runs do not have them.
fn test_filters(words: &Wording, table: &Table) -> Vec<Filter> {
    let filter = |axis: Axis| {
        let levels = table.slots.values().map(|slot| Some(slot.entry.level(words.space(), axis)));
        let levels: Vec<_> = levels.flat_map(|level| std::iter::repeat_n(level, words.study.measures.len())).collect();
        Filter::new(words.space().key(axis), &words.axis(axis), &levels, |level| words.level(axis, level))
    };
    [PHASE, CONTEXT, LOAD].into_iter().filter_map(filter).collect()
}

/// The one level that every cell of a table has on an axis.
fn only_level(words: &Wording, table: &Table, axis: Axis) -> Option<Level> {
    let mut levels = table.slots.values().map(|slot| slot.entry.level(words.space(), axis));
    levels.next().filter(|first| levels.all(|level| level == *first))
}

fn only_phase(words: &Wording, table: &Table) -> Option<Phase> {
    if let Some(Level::Phase(phase)) = only_level(words, table, PHASE) { Some(phase) } else { None }
}

/// The figure, and the test where the axes do not name it.
fn caption(words: &Wording, table: &Table) -> String {
    let (study, phase) = (words.study, only_phase(words, table));
    let figure = match study.measures[..] {
        [measure] => Some(words.caption(measure, phase)),
        _ if study.measures.contains(&Measure::Capacity) => {
            Some(format!("capacity is {}", words.caption(Measure::Capacity, phase)))
        }
        _ => phase.map(|phase| phase.label().to_lowercase()),
    };
    let fixed = [LOAD, CONTEXT].into_iter().filter(|axis| !study.axes.all().contains(axis)).filter_map(|axis| {
        let level = only_level(words, table, axis)
            .filter(|level| ![Level::Missing, Level::Load(Load::Unstated)].contains(level))?;
        (phase != Some(Phase::Prefill) || level != Level::Load(Load::AtOnce(1))).then(|| words.phrase(axis, level))
    });
    let parts: Vec<String> = figure.into_iter().chain(fixed).collect();
    if parts.is_empty() { "figures".into() } else { parts.join(", ") }
}

fn slot_tile(words: &Wording, slot: &Slot, measure: usize) -> Tile {
    let (score, measure) = (&slot.scores[measure], words.study.measures[measure]);
    let reach = slot.entry.capacity.filter(|_| measure == Measure::Capacity);
    let slug = words.space().sources[reach.map_or(slot.entry.run(), |reach| reach.run)].slug;
    let mut tile = match (measure, reach) {
        (Measure::Capacity, Some(_)) if score.estimate.is_none() => Tile::word("No load meets them", Tone::Skipped),
        _ => scored(measure, score, reach.is_some_and(|reach| reach.is_rate)),
    };
    if !words.study.base.is_empty() {
        tile.sub =
            if score.is_base { "base".into() } else { score.change.map(human::change).unwrap_or_default().into() };
    }
    // A reason is a few words, or else a sentence that would not fit a cell.
    if let Some(reason) = slot.entry.reason(words.space()).filter(|_| reach.is_none()) {
        match score.estimate.is_none() && reason.chars().count() <= LONGEST_REASON {
            true => tile.sub = reason.as_str().into(),
            false => tile.details = [tile.details.as_str(), reason].join(" ").trim().into(),
        }
    }
    if score.estimate.is_some_and(|estimate| estimate.is_unsteady()) {
        let repeats = slot.entry.measurements(words.space());
        let remarks = repeats.iter().flat_map(|repeat| &repeat.remarks).map(|remark| remark.to_string());
        let remarks = BTreeSet::from_iter(remarks.chain(sheet::reasons::drift_of(&repeats)));
        remarks.iter().for_each(|remark| tile.details.extend([" · ", remark]));
    }
    let is_behind = slot.entry.falls_behind() && reach.is_none() && score.status == Status::Valid;
    let marks = [
        tile.mark.to_string(),
        if reach.is_some_and(|reach| reach.is_open) { "highest tried" } else { "" }.into(),
        if is_behind { "fell behind" } else { "" }.into(),
        words.picked(slot).unwrap_or_default(),
    ];
    let marks: Vec<String> = marks.into_iter().filter(|mark| !mark.is_empty()).collect();
    let others = slot.passed_over.iter().take(MOST_COMPARED - 1).map(|run| words.space().sources[*run].slug);
    let link = (!slot.passed_over.is_empty())
        .then(|| others.fold(format!("compare/index.html?run={slug}"), |link, other| link + "&run=" + other));
    Tile { mark: marks.join(" · ").into(), run: Some(slug.into()), link, ..tile }
}

/// A figure with its star or its distance from the best.
pub fn tile(metric: Metric, score: &Score, slug: &str) -> Tile {
    Tile { run: Some(slug.into()), ..scored(Measure::Metric(metric), score, false) }
}

fn scored(measure: Measure, score: &Score, is_rate: bool) -> Tile {
    let Some(estimate) = score.estimate else {
        return if Tone::of_status(score.status).is_word() { Tile::status(score.status) } else { Tile::blank() };
    };
    let status = (score.status != Status::Valid).then(|| score.status.label());
    let marks = [status, estimate.is_unsteady().then_some("unsteady"), estimate.is_mean.then_some("mean")];
    let marks: Vec<&str> = marks.into_iter().flatten().collect();
    let deviation = estimate.deviation.map(|deviation| match measure {
        Measure::Metric(metric) if (0.005..0.095).contains(&deviation) && metric.unit() == Metric::TOTAL.unit() => {
            format!("± {deviation:.2}")
        }
        Measure::Metric(metric) if deviation > 0.0 => format!("± {}", metric.show(deviation)),
        _ => "± 0".into(),
    });
    Tile {
        main: ShortText::new(if score.is_best { "★ " } else { "" }) + &figure(measure, estimate.value, is_rate),
        sub: score.from_best.filter(|_| !score.is_best).map(distance).unwrap_or_default().into(),
        mark: marks.join(" · ").into(),
        bar: score.share.filter(|_| !score.is_best).map(|share| (share * 100.0).round() as u32),
        details: deviation.unwrap_or_default(),
        figure: score.valid().map(|estimate| Figure {
            value: estimate.value,
            noise: estimate.noise,
            contest: score.share.map(|_| score.contest),
            is_lower_better: measure.better() == Better::Lower,
        }),
        ..Tile::word("", if score.is_best { Tone::Best } else { Tone::of_status(score.status) })
    }
}

/// `−7%`, and from twice on `2.3× lower`. `assets/table.js` has the same.
fn distance(percent: f64) -> String {
    let ratio = 1.0 + percent / 100.0;
    let way = if ratio > 1.0 { "higher" } else { "lower" };
    match ratio.max(ratio.recip()) {
        factor @ 2.0..9.95 => format!("{}× {way}", human::tenths(factor)),
        factor @ 9.95.. if ratio > 0.0 => format!("{}× {way}", human::count(factor.round() as u64)),
        _ => format!("{}{}%", if percent < 0.0 { "−" } else { "+" }, percent.abs().round()),
    }
}
