//! The table of models, and a model's table of setups.

use std::collections::BTreeMap;

use super::address::Topic;
use super::heads;
use super::names::{self, Named};
use crate::analysis::Position;
use crate::analysis::lineup::{self, Contender, Group, Question, Reading, Test};
use crate::analysis::study::Score;
use crate::model::{Metric, Phase, Status, human, key};
use crate::render::sheet::{Column, Label, Row, Table, Tile, Tone};
use crate::render::study;

/// A longer reason for a failure is left to the cell's details.
const LONGEST_REASON: usize = 24;
/// Where a figure differs in one of these from most of its column, its cell says so.
const METHOD_KEYS: [&str; 2] = [key::TOOL.0.key, key::WORKLOAD];
pub const NOT_RECORDED: &str = "Not recorded";

/// A row for each model's weights on each machine. Models do not compete, so it has bars and no stars.
pub fn of_models(named: &Named, show: &[String]) -> Table {
    let groups = &named.lineup.groups;
    let mut parameters = BTreeMap::new();
    for (group, billions) in groups.iter().filter_map(|group| Some((group, group.get(key::PARAMETERS_B)?))) {
        parameters.entry(group.best().setup.model).or_insert_with(|| names::parameters(billions));
    }
    let row = |group: &Group| {
        let setup = group.best().setup;
        let link = Topic::Model.link(Topic::Model.name_of(setup).unwrap_or_default());
        let label = Label::new(link.name, parameters.get(&setup.model).map_or("", String::as_str));
        Row { link: Some(link.href), ..Row::new(label, Vec::new()) }
    };
    let mut table = Table { row_axis: "Model".into(), rows: groups.iter().map(row).collect(), ..Table::default() };
    let best: Vec<&lineup::Row> = named.lineup.best_rows().collect();
    let quantizations = best.iter().map(|row| Some(Tile::text(row.setup.quantization?, "")));
    add(&mut table, Column::text("Quantization"), quantizations);
    let sizes = groups.iter().map(|group| group.get(key::WEIGHTS_GB).map(f64::from));
    add(&mut table, Column::number("Weights"), sizes.map(|size| Some(Tile::number(names::size(size?), size?))));
    if best.iter().any(|row| row.setup.machine != best[0].setup.machine) {
        let machine = |name| Tile { link: Some(Topic::Machine.link(name).href), ..Tile::text(name, "") };
        add(&mut table, Column::text("Machine"), best.iter().map(|row| row.setup.machine.map(machine)));
    }
    let links: Vec<Option<String>> = table.rows.iter().map(|row| row.link.clone()).collect();
    let setups = named.groups().zip(links).map(|((group, names), link)| {
        let among = match (group.rows.len(), group.tied) {
            (1, _) => String::new(),
            (all, _) if group.rivals < 2 => format!("(1 of {all})"),
            (all, 1) => format!("(best of {all})"),
            (all, tied) => format!("({tied} of {all} tie)"),
        };
        let tile = Tile { link: link.filter(|_| group.rows.len() > 1), ..Tile::text(&names[group.best], among) };
        Some(tile).filter(|tile| !tile.main.is_empty())
    });
    add(&mut table, Column::text("Setup"), setups);
    add_shown(&mut table, show, &best);
    for place in 0..named.lineup.columns.len() {
        let most = highest(best.iter().copied(), place);
        let answers = best.iter().map(|row| row.answers[place]);
        add_figures(&mut table, named.lineup.columns[place], answers, |_, reading| Tile {
            bar: bar(reading, most),
            ..tile(reading, None, 0)
        });
    }
    table.with_filters(best.iter().flat_map(|row| row.setup.runs.iter().copied()))
}

/// A row for each setup of one model on one machine. Those that ran the same weights compete.
pub fn of_setups(named: &Named, show: &[String]) -> Table {
    let groups = &named.lineup.groups;
    let all: Vec<&lineup::Row> = named.rows().map(|(row, _)| row).collect();
    let page = |row: &lineup::Row| {
        let run = row.answers.iter().flatten().next().map_or(row.setup.runs[0], |reading| reading.run);
        format!("runs/{}/index.html", run.slug)
    };
    let mut table = Table::default();
    if let [only] = &groups[..]
        && only.rows.len() > 1
    {
        table.row_axis = "Setup".into();
        table.rows = named.rows().map(|(row, name)| Row { link: Some(page(row)), ..Row::new(name, vec![]) }).collect();
    } else {
        table.row_axis = "Weights".into();
        let rows = |group: &Group| vec![Row::new(weights(group), Vec::new()); group.rows.len()];
        table.rows = groups.iter().flat_map(rows).collect();
        let setup =
            |(row, name): (_, &str)| (!name.is_empty()).then(|| Tile { link: Some(page(row)), ..Tile::text(name, "") });
        add(&mut table, Column::text("Setup"), named.rows().map(setup));
    }
    add_shown(&mut table, show, &all);
    let columns = &named.lineup.columns;
    for (place, column) in columns.iter().enumerate() {
        let ranks = groups.iter().enumerate().flat_map(|(number, group)| {
            let best = highest(group.rows.iter(), place);
            let (stars, contest) = (group.stars(place), number * columns.len() + place);
            (0..group.rows.len()).map(move |row| (stars.as_ref().map(|stars| (stars[row], best)), contest))
        });
        let ranks: Vec<_> = ranks.collect();
        // Where nothing competes, the bars are free to show the whole column.
        let most = ranks.iter().all(|(rank, _)| rank.is_none()).then(|| highest(all.iter().copied(), place));
        add_figures(&mut table, *column, all.iter().map(|row| row.answers[place]), |row, reading| {
            let tile = tile(reading, ranks[row].0, ranks[row].1);
            Tile { bar: most.map_or(tile.bar, |most| bar(reading, most)), ..tile }
        });
    }
    table.with_filters(all.iter().flat_map(|row| row.setup.runs.iter().copied()))
}

fn highest<'r>(rows: impl Iterator<Item = &'r lineup::Row<'r, 'r>>, column: usize) -> f64 {
    rows.filter_map(|row| row.valid(column)).map(|estimate| estimate.value).fold(0.0, f64::max)
}

fn bar(reading: &Reading, most: f64) -> Option<u32> {
    reading.speed().map(|speed| (speed / most * 100.0).round() as u32)
}

/// `Q4_K_M` with its size.
pub fn weights(group: &Group) -> Label {
    let size = group.get(key::WEIGHTS_GB).map(|size| names::size(size.get()));
    Label::new(group.best().setup.quantization.unwrap_or(NOT_RECORDED), size.unwrap_or_default())
}

/// A column of text, unless no row has any.
fn add(table: &mut Table, column: Column, tiles: impl Iterator<Item = Option<Tile>>) {
    let tiles: Vec<Option<Tile>> = tiles.collect();
    if tiles.iter().any(Option::is_some) {
        table.columns.push(column);
        for (row, tile) in table.rows.iter_mut().zip(tiles) {
            row.tiles.push(tile.unwrap_or_else(|| Tile::text(human::MISSING, "")));
        }
    }
}

/// The parameters that `[site] show` names.
fn add_shown(table: &mut Table, show: &[String], rows: &[&lineup::Row]) {
    let setups: Vec<&Contender> = rows.iter().map(|row| row.setup).collect();
    for key in show {
        let params = || setups.iter().map(|setup| setup.param(key));
        let Some(first) = params().flatten().next() else { continue };
        let label = if first.known().is_some() { first.label().into() } else { human::capitalized(first.label()) };
        let is_number = params().flatten().all(|param| param.value.number().is_some());
        let tiles = params().map(|param| match (param?.shown(), param?.value.number()) {
            (text, Some(number)) if is_number => Some(Tile::number(text, number)),
            (text, _) => Some(Tile::text(text, "")),
        });
        if table.columns.iter().all(|column| *column.label != *label) {
            add(table, if is_number { Column::number(label) } else { Column::text(label) }, tiles);
        }
    }
}

/// A figure from another test than its column's says so.
fn add_figures<'r, 'a: 'r>(
    table: &mut Table,
    column: lineup::Column,
    answers: impl Iterator<Item = Option<&'r Reading<'a>>> + Clone,
    tile: impl Fn(usize, &Reading) -> Tile,
) {
    let (readings, usual) = (answers.clone().flatten(), column.test);
    let names_test = column.question != Question::Peak
        || 2 * readings.clone().filter(|reading| reading.test == usual).count() > readings.clone().count();
    // Peaks are reached in many tests. The head has what those share, and each cell the rest.
    let has_phase = readings.clone().all(|it| it.test.at.phase == usual.at.phase);
    let has_context = has_phase && readings.clone().all(|it| it.test.at.context == usual.at.context);
    let shared = Test { at: Position { context: usual.at.context.filter(|_| has_context), ..usual.at }, ..usual };
    let is_bare = !has_phase || (!has_context && usual.at.phase == Phase::Decode);
    let head = if names_test { heads::head(column) } else { heads::peak((!is_bare).then_some(shared)) };
    table.columns.push(Column::figure(head));
    let keys = METHOD_KEYS.into_iter().filter(|key| names_test || *key != key::WORKLOAD);
    let methods = Vec::from_iter(keys.map(|key| (key, most_common(readings.clone().filter_map(|it| method(it, key))))));
    let length = |reading: &Reading| Some(reading.run.run.setup.get(key::OUTPUT_TOKENS)?.0);
    let usual_length = most_common(readings.clone().filter_map(length)).filter(|_| names_test && !usual.is_prefill());
    for (index, (row, answer)) in table.rows.iter_mut().zip(answers).enumerate() {
        row.tiles.push(answer.map_or(Tile { details: "Not measured".into(), ..Tile::blank() }, |reading| {
            let test = match (names_test, has_context) {
                (true, _) => heads::departure(reading.test, usual),
                (false, true) => heads::load(reading.test),
                _ if has_phase => heads::whole(reading.test).replace(", end to end", ""),
                _ => heads::whole(reading.test),
            };
            let others =
                methods.iter().filter_map(|(key, usual)| method(reading, key).filter(|own| Some(*own) != *usual));
            // A much shorter answer is often only a check that the model runs.
            let short = length(reading).filter(|own| Some(own.saturating_mul(4)) <= usual_length);
            let short = short.map(|own| human::counted(own as usize, "output token"));
            marked(tile(index, reading), [test.as_str()].into_iter().chain(others).chain(short.as_deref()))
        }));
    }
}

fn marked<'m>(tile: Tile, marks: impl IntoIterator<Item = &'m str>) -> Tile {
    let marks = marks.into_iter().map(String::from).chain([tile.mark.to_string()]).filter(|mark| !mark.is_empty());
    Tile { mark: Vec::from_iter(marks).join(" · ").into(), ..tile }
}

fn method<'a>(reading: &Reading<'a>, key: &str) -> Option<&'a str> {
    reading.run.run.setup.value(key).map(|value| value.text().as_str())
}

fn most_common<V: Ord>(values: impl Iterator<Item = V>) -> Option<V> {
    let mut counts = BTreeMap::<V, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
}

/// `rank` is whether it has a star, and the best figure that it competes with.
fn tile(reading: &Reading, rank: Option<(bool, f64)>, contest: usize) -> Tile {
    let share = reading.speed().zip(rank).map(|(speed, (_, best))| speed / best);
    let score = Score {
        estimate: reading.estimate,
        status: reading.status,
        is_best: rank.is_some_and(|(has_star, _)| has_star),
        contest,
        share,
        from_best: share.map(|share| (share - 1.0) * 100.0),
        change: None,
        is_base: false,
    };
    let tile = study::tile(Metric::TOTAL, &score, reading.run.slug);
    match reading.reason.map(|reason| human::capitalized(reason)) {
        Some(reason) if reading.status == Status::Failed && reason.chars().count() <= LONGEST_REASON => {
            Tile { run: tile.run, ..Tile::word(&reason, Tone::Error) }
        }
        Some(reason) => Tile { details: reason, ..tile },
        None => tile,
    }
}
