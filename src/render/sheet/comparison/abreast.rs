//! Three or more runs side by side: a table for each metric, with a column for each run.

use std::collections::BTreeSet;

use super::changes::{self, Changes, PHASES};
use super::phrases::{PHRASES, fill};
use crate::analysis::{Cell, Fate, Overall, Pair, Position};
use crate::model::{Metric, Phase, human};
use crate::render::sheet::{Column, Row, Table, Tile, Tone};

pub fn tables(all: &[Changes], names: &[String], metrics: &[Metric]) -> Vec<Table> {
    let table = |metric: &Metric| {
        let phases = PHASES.into_iter().filter(|phase| changes::applies(*phase, *metric));
        Table {
            heading: metric.name().into(),
            caption: fill(PHRASES.caption_beside, &[&names[0]]),
            row_axis: PHRASES.cell.into(),
            columns: names.iter().cloned().map(Column::from).collect(),
            rows: phases.flat_map(|phase| rows(all, phase, *metric)).collect(),
            ..Table::default()
        }
    };
    let text = |row: &Row| -> Vec<String> {
        [&*row.label].into_iter().chain(row.tiles.iter().flat_map(Tile::lines)).map(String::from).collect()
    };
    // With one request at a time, its speed only repeats the total.
    let mut shown = BTreeSet::new();
    let is_news = |table: &Table| table.rows.iter().filter(|row| shown.insert(text(row))).count() > 0;
    metrics.iter().map(table).filter(is_news).collect()
}

pub fn short_name(phase: Phase) -> &'static str {
    if phase == Phase::Decode { "Decode" } else { phase.label() }
}

/// Each cell that two runs have, and then the overall change.
fn rows(all: &[Changes], phase: Phase, metric: Metric) -> Vec<Row> {
    let places: BTreeSet<Position> = all.iter().flat_map(|it| it.comparison.phase(phase)).map(|pair| pair.at).collect();
    let row = |at: Position| {
        let pairs: Vec<Option<&Pair>> = all.iter().map(|changes| changes.comparison.get(at)).collect();
        let base = pairs.iter().flatten().find_map(|pair| pair.base);
        let tried: Vec<&Cell> = base.into_iter().chain(pairs.iter().flatten().filter_map(|pair| pair.new)).collect();
        let others = pairs.iter().map(|pair| pair.map_or_else(Tile::blank, |pair| beside(pair, metric)));
        (tried.len() > 1 && tried.iter().any(|cell| cell.shown(metric).is_some())).then(|| {
            let label = format!("{} {}", short_name(phase), all[0].labels.place(at));
            Row::new(label, [own(base, metric)].into_iter().chain(others).collect())
        })
    };
    let overall: Vec<Option<Overall>> = all.iter().map(|changes| changes.comparison.overall(phase, metric)).collect();
    let tile = |overall: Overall| Tile {
        mark: overall.verdict.key().into(),
        ..Tile::word(&human::change(overall.percent), Tone::of_verdict(overall.verdict))
    };
    let last = overall.iter().flatten().any(|overall| overall.cells > 1).then(|| {
        let tiles = [&None].into_iter().chain(&overall).map(|overall| overall.map_or_else(Tile::blank, tile));
        Row::new(fill(PHRASES.overall, &[short_name(phase)]), tiles.collect())
    });
    places.into_iter().filter_map(row).chain(last).collect()
}

/// The figure leads, with its change below.
fn beside(pair: &Pair, metric: Metric) -> Tile {
    let tile = changes::tile(pair, metric);
    match pair.shown_change(metric) {
        Some(change) => Tile { main: metric.show(change.new.value), sub: tile.main.clone(), ..tile },
        None if pair.fate().is_some_and(Fate::is_loss) => tile,
        None => own(pair.new, metric),
    }
}

/// A run's own figure or status.
fn own(cell: Option<&Cell>, metric: Metric) -> Tile {
    let Some(cell) = cell else { return Tile::blank() };
    let status = changes::status(Some(cell));
    match cell.shown(metric).map(|estimate| metric.show(estimate.value)) {
        Some(figure) if cell.is_valid() => Tile::word(&figure, Tone::Neutral),
        Some(figure) => Tile { mark: status.into(), ..Tile::word(&figure, Tone::Marked) },
        None if cell.is_valid() => Tile::blank(),
        None => Tile::word(&status, Tone::Skipped),
    }
}
