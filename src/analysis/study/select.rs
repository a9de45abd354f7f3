//! Which cells a study's `where` lets in, and in what order it wants their values.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::ValueList;
use super::space::Space;
use crate::analysis::apart::{Axis, CONTEXT, LOAD, Level, PHASE, RUN};
use crate::analysis::{Cell, Lengths, Position, are_near};
use crate::model::{Group, Load, Phase, RequestRate, Text, Tokens, Value, engine, key};

/// One cell of one run.
#[derive(Clone, Copy)]
pub struct Observation<'a> {
    pub run: usize,
    /// With the context of its row in place of its own.
    pub at: Position,
    pub cell: &'a Cell,
}

pub struct Selection<'a> {
    pub observations: Vec<Observation<'a>>,
    /// The levels that `where` lists, in its order.
    pub order: BTreeMap<Axis, Vec<Level>>,
    /// The runs that are left out only because they measured nothing but prefill.
    pub prefill_only: usize,
}

pub fn select<'a>(
    space: &Space<'a>,
    only: &BTreeMap<String, ValueList>,
    axes: &[Axis],
) -> Result<Selection<'a>, String> {
    let mut filters = Vec::new();
    for (key, words) in only {
        filters.push((space.axis(key)?, key.as_str(), words.0.as_slice()));
    }
    filters.sort_by_key(|(axis, ..)| *axis);
    let (of_cells, of_runs) = filters.split_at(filters.partition_point(|(axis, ..)| *axis <= LOAD));
    let mut order = BTreeMap::<Axis, Vec<Level>>::new();

    let mut runs: Vec<usize> = (0..space.sources.len()).collect();
    for (axis, key, words) in of_runs {
        let present = runs.iter().map(|run| space.setting(*run, *axis)).collect();
        let wanted = levels(space, (*axis, key), words, &present)?;
        runs.retain(|run| wanted.contains(&space.setting(*run, *axis)));
        order.insert(*axis, wanted);
    }

    let sources = || runs.iter().map(|run| (*run, &space.sources[*run]));
    let lengths = Lengths::of(sources().map(|(_, source)| (&source.run.setup, source.grid.cells.as_slice())));
    let observe = |run, cell: &'a Cell| Observation { run, at: lengths.position(cell), cell };
    let mut observations: Vec<_> =
        sources().flat_map(|(run, source)| source.cells().map(move |cell| observe(run, cell))).collect();

    let mut prefill_only = 0;
    let names_phase = axes.contains(&PHASE) || of_cells.iter().any(|(axis, ..)| *axis == PHASE);
    if !names_phase && observations.iter().any(|seen| seen.at.phase != Phase::Prefill) {
        let runs = observations.chunk_by(|a, b| a.run == b.run);
        prefill_only = runs.filter(|cells| cells.iter().all(|seen| seen.at.phase == Phase::Prefill)).count();
        observations.retain(|seen| seen.at.phase != Phase::Prefill);
    }
    // `concurrency` and `rate` together ask for the loads of either kind.
    for filters in of_cells.chunk_by(|a, b| a.0 == b.0) {
        let axis = filters[0].0;
        let level = |seen: &Observation| space.level(seen.run, seen.at, axis);
        let present = observations.iter().map(level).collect();
        let mut wanted = Vec::new();
        for (_, key, words) in filters {
            wanted.extend(levels(space, (axis, key), words, &present)?);
        }
        observations.retain(|seen| wanted.contains(&level(seen)));
        order.insert(axis, wanted);
    }
    Ok(Selection { observations, order, prefill_only })
}

/// The levels among those present that the words name. The error lists what there is.
pub fn levels(
    space: &Space,
    (axis, key): (Axis, &str),
    words: &[String],
    present: &BTreeSet<Level>,
) -> Result<Vec<Level>, String> {
    let found: Vec<Level> = words.iter().flat_map(|word| named(space, (axis, key), word, present)).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    const MOST_LISTED: usize = 24;
    let is_rate = key::of_name(key) == "rate";
    let of_its_kind = |level: &&Level| !matches!(level, Level::Load(load) if load.rate().is_some() != is_rate);
    let mut there: Vec<String> = present
        .iter()
        .filter(of_its_kind)
        .map(|level| typed(space, axis, *level))
        .filter(|word| !word.is_empty())
        .collect();
    if there.len() > MOST_LISTED {
        let more = there.split_off(MOST_LISTED).len();
        there.push(format!("and {more} more"));
    }
    let (key, words) = (Text::message(key), Text::message(&words.join(", ")));
    Err(match there.is_empty() {
        true => format!("`{key} = {words}` matches nothing: the cells that are left have no `{key}`"),
        false => format!("`{key} = {words}` matches nothing; the values are {}", there.join(", ")),
    })
}

fn named(space: &Space, (axis, key): (Axis, &str), word: &str, present: &BTreeSet<Level>) -> Vec<Level> {
    let word = Text::new(word);
    let number = Value::parse_length(word.clone()).number().filter(|number| *number >= 0.0);
    let exact = match axis {
        PHASE => Phase::ALL.into_iter().find(|phase| phase.key() == key::of_name(&word)).map(Level::Phase),
        CONTEXT => number.map(|length| Tokens(length as u64)).and_then(|length| {
            let rows =
                present.iter().filter_map(|level| if let Level::Context(row) = level { Some(*row) } else { None });
            rows.filter(|row| are_near(*row, length)).min_by_key(|row| row.0.abs_diff(length.0)).map(Level::Context)
        }),
        LOAD if key::of_name(key) == "rate" => {
            Value::parse(word.clone()).number().and_then(RequestRate::new).map(|rate| Level::Load(Load::Rate(rate)))
        }
        LOAD => number.filter(|count| count.fract() == 0.0).map(|count| Level::Load(Load::AtOnce(count as u32))),
        _ => return named_values(space, axis, &word, present),
    };
    exact.filter(|level| present.contains(level)).into_iter().collect()
}

/// The value itself, or failing that those that read like it: in another letter case, or a model without its publisher.
fn named_values(space: &Space, axis: Axis, word: &Text, present: &BTreeSet<Level>) -> Vec<Level> {
    let matching = |test: &dyn Fn(&Value) -> bool| -> Vec<Level> {
        present.iter().copied().filter(|level| space.value(axis, *level).is_some_and(test)).collect()
    };
    let parsed = Value::parse(word.clone());
    let exact = matching(&|value| *value == parsed || value.text() == word);
    if !exact.is_empty() {
        return exact;
    }
    if let Some(run) = space.sources.iter().position(|source| axis == RUN && source.slug == word.as_str()) {
        return vec![space.setting(run, RUN)];
    }
    // `[names]` and the tidying of a GPU's name leave the earlier names valid.
    let is_named = |value: &Value| {
        let names = [value.text().as_str(), engine::gguf_name(value.text())];
        // `0.90` finds 0.9, where no value is written just so.
        *value == parsed
            || (value.number().is_some() && value.number() == parsed.number())
            || names.iter().any(|name| name.eq_ignore_ascii_case(word))
    };
    let named = (0..space.sources.len()).filter(|run| {
        let param = space.sources[*run].run.setup.param(space.key(axis));
        param.is_some_and(|param| param.names().any(is_named))
    });
    let mut found: BTreeSet<Level> = named.map(|run| space.setting(run, axis)).collect();
    let gpu = (space.group(axis) == Some(Group::Hardware)).then(|| engine::gpu_name(word));
    found.extend(matching(&|value| {
        is_named(value) || gpu.as_ref().is_some_and(|gpu| gpu.eq_ignore_ascii_case(value.text()))
    }));
    found.intersection(present).copied().collect()
}

/// A level as `where` takes it and CSV gives it. Empty if it has no such form.
pub fn typed(space: &Space, axis: Axis, level: Level) -> String {
    match level {
        Level::Value(_) => space.value(axis, level).map(Value::to_string).unwrap_or_default(),
        Level::Phase(phase) => phase.key().into(),
        Level::Context(tokens) => tokens.0.to_string(),
        Level::Load(Load::AtOnce(requests)) => requests.to_string(),
        Level::Load(Load::Rate(rate)) => rate.get().to_string(),
        Level::Load(Load::Unstated) | Level::Missing => String::new(),
    }
}
