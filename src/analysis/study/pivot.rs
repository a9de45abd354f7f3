//! A plan and some runs to a finished study.

use std::collections::{BTreeMap, BTreeSet};

use super::contest::{self, Verdicts};
use super::entry::{self, Entry};
use super::measure::{self, Measure};
use super::plan::{Plan, ValueList};
use super::select::{self, Observation, select};
use super::space::{Source, Space};
use super::table::{self, Axes, Layout, Slot, Table};
use super::{join, setups};
use crate::analysis::Targets;
use crate::analysis::apart::{Axis, LOAD, Level};
use crate::model::{Metric, Text, human};

const MOST_CELLS: usize = 10_000;

pub struct Study<'a> {
    pub plan: Plan,
    pub space: Space<'a>,
    pub axes: Axes,
    pub measures: Vec<Measure>,
    pub targets: Targets,
    pub base: BTreeMap<Axis, Level>,
    /// One for each tab, with who won in it. Never empty.
    pub tables: Vec<(Table<'a>, Verdicts)>,
    /// How many runs are left out because they measured only prefill.
    pub prefill_only: usize,
}

impl<'a> Study<'a> {
    /// The error says what is wrong with the plan, and what to write instead.
    pub fn of(plan: &Plan, sources: Vec<Source<'a>>) -> Result<Self, String> {
        if plan.rows.0.is_empty() && sources.iter().all(|source| source.pairing.is_none()) {
            return Err("`rows` is empty; name a key, such as model".into());
        }
        Self::within(plan, sources, MOST_CELLS)
    }

    fn within(plan: &Plan, sources: Vec<Source<'a>>, most_cells: usize) -> Result<Self, String> {
        let mut space = Space::of(sources);
        let mut axes = axes(&space, plan)?;
        let measures = measures(&plan.metric)?;
        let selection = select(&space, &plan.only, &axes.all())?;
        let first = selection.observations.first().ok_or("no run has a measurement")?;
        let targets = measure::targets(&plan.capacity, space.sources[first.run].targets)?;

        let mut entries = setups::entries(&space, &selection.observations, &axes.all(), &measures);
        if measures.contains(&Measure::Capacity) {
            entry::add_capacity(&mut entries, targets);
        }
        if measures == [Measure::Capacity] && !axes.all().contains(&LOAD) {
            entry::without_loads(&mut entries);
        }
        refuse_empty(&measures, &entries, &selection.observations)?;
        if plan.pick.is_none() {
            refuse_size(entries.len() * measures.len(), most_cells)?;
        }

        join::tests(&space, &entries, &mut axes);
        if plan.pick.is_none() {
            join::setups(&mut space, &entries, &mut axes);
        }
        let base = base(&space, plan, &axes, &entries)?;
        let layout =
            Layout { space: &space, axes: &axes, order: &selection.order, measures: &measures, pick: plan.pick };
        let mut tables = layout.tables(entries);
        refuse_size(
            tables.iter().map(|table| table.rows.len() * table.columns.len() * measures.len()).sum(),
            most_cells,
        )?;
        if !base.is_empty() {
            table::add_changes(&space, &mut tables, &axes.all(), &base);
        }
        let judged = |mut table| {
            let verdicts = contest::hold(&space, &axes, &measures, &mut table);
            (table, verdicts)
        };
        let (tables, prefill_only) = (tables.into_iter().map(judged).collect(), selection.prefill_only);
        Ok(Self { plan: plan.clone(), space, axes, measures, targets, base, tables, prefill_only })
    }

    /// The same cells under another plan. Its runs are paired as in a finding only while its axes stay.
    pub fn replanned(&self, plan: &Plan) -> Result<Self, String> {
        let is_same = [&plan.tabs, &plan.rows, &plan.columns] == [&self.plan.tabs, &self.plan.rows, &self.plan.columns];
        let source = |own: &Source<'a>| Source { pairing: own.pairing.filter(|_| is_same), ..own.clone() };
        Self::within(
            plan,
            self.space.sources.iter().map(source).collect(),
            if is_same { usize::MAX } else { MOST_CELLS },
        )
    }

    /// Of a finding: whether a setup that it had to leave out beats the winners in half of its first answer.
    pub fn is_outrun(&self) -> bool {
        let first = self.tables.iter().find_map(|(_, verdicts)| verdicts.standings.first());
        first.is_some_and(|standing| 2 * standing.outrun >= standing.contests.len())
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot<'a>> + Clone {
        self.tables.iter().flat_map(|(table, _)| table.slots.values())
    }

    /// The runs that have a figure in it.
    pub fn runs(&self) -> impl Iterator<Item = &Source<'a>> {
        let runs: BTreeSet<usize> = self.slots().flat_map(|slot| slot.entry.runs.iter().copied()).collect();
        runs.into_iter().map(|run| &self.space.sources[run])
    }

    /// The levels that its cells have on an axis.
    pub fn levels(&self, axis: Axis) -> BTreeSet<Level> {
        // Most axes have few levels, so this is faster than `collect`, which sorts every cell's.
        let mut levels = BTreeSet::new();
        levels.extend(self.slots().map(|slot| slot.entry.level(&self.space, axis)));
        levels
    }

    /// Whether the best is marked along each row, and the axes whose levels compete.
    pub fn competing(&self) -> (bool, Vec<Axis>) {
        (self.axes.is_along_rows, self.axes.rivals.clone())
    }
}

fn axes(space: &Space, plan: &Plan) -> Result<Axes, String> {
    let mut used = Vec::new();
    let mut of = |keys: &ValueList| {
        let mut axes = Vec::new();
        for key in &keys.0 {
            let axis = space.axis(key)?;
            match used.contains(&axis) {
                // `concurrency` and `rate` side by side are one axis.
                true if axis == LOAD && axes.contains(&axis) => {}
                true => {
                    return Err(format!(
                        "`{}` is an axis twice; keep it in one of rows, columns and tabs",
                        Text::message(key)
                    ));
                }
                false => {
                    used.push(axis);
                    axes.push(axis);
                }
            }
        }
        Ok(axes)
    };
    let (rows, columns) = (of(&plan.rows)?, of(&plan.columns)?);
    Ok(Axes::new(space, of(&plan.tabs)?, rows, columns))
}

fn measures(words: &ValueList) -> Result<Vec<Measure>, String> {
    let mut measures = Vec::new();
    for word in &words.0 {
        let measure = Measure::parse(word)?;
        measures.extend((!measures.contains(&measure)).then_some(measure));
    }
    Ok(if measures.is_empty() { vec![Measure::Metric(Metric::TOTAL)] } else { measures })
}

fn base(space: &Space, plan: &Plan, axes: &Axes, entries: &[Entry]) -> Result<BTreeMap<Axis, Level>, String> {
    let level = |(key, words): (&String, &ValueList)| {
        let axis = space.axis(key)?;
        if !axes.all().contains(&axis) {
            return Err(format!(
                "the base names `{}`, which is no axis; add it to rows, columns or tabs",
                Text::message(key)
            ));
        }
        let present = entries.iter().map(|entry| entry.level(space, axis)).collect();
        match select::levels(space, (axis, key), &words.0, &present)?[..] {
            [level] => Ok((axis, level)),
            _ => Err(format!("the base's `{}` matches several values; name one in full", Text::message(key))),
        }
    };
    plan.base.iter().map(level).collect()
}

fn refuse_empty(measures: &[Measure], entries: &[Entry], observations: &[Observation]) -> Result<(), String> {
    if entries.is_empty() {
        return Err(
            "capacity needs cells with a number of requests at once or an arrival rate, and these have neither".into(),
        );
    }
    let has =
        |measure: &Measure| *measure == Measure::Capacity || entries.iter().any(|entry| measure.of(entry).0.is_some());
    if measures.iter().any(has) {
        return Ok(());
    }
    let there: BTreeSet<Metric> = observations.iter().flat_map(|seen| seen.cell.metrics()).collect();
    if there.is_empty() {
        // Every cell failed or was skipped, which is worth a table of its own.
        return Ok(());
    }
    let there: Vec<&str> = there.into_iter().map(Metric::key).collect();
    Err(format!("none of these cells has `{}`; they have {}", measures[0].key(), there.join(", ")))
}

fn refuse_size(cells: usize, most: usize) -> Result<(), String> {
    if cells <= most {
        return Ok(());
    }
    let [cells, most] = [cells, most].map(|count| human::count(count as u64));
    Err(format!("it would have {cells} cells, and the limit is {most}. Narrow it with `where`, or use `pick`"))
}
