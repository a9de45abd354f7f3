//! A plan and some runs to a finished study.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::contest::{self, Basis, Outcome};
use super::entry::{self, Entry};
use super::measure::{self, Measure};
use super::plan::{Plan, Words};
use super::select::{self, Observation, select};
use super::separate;
use super::source::Source;
use super::space::{Axis, CONTEXT, LOAD, Level, PHASE, RUN, Space};
use super::table::{self, Axes, Layout, Slot, Table};
use crate::analysis::Targets;
use crate::model::{Metric, Text, human};

pub const MOST_CELLS: usize = 10_000;

pub struct Study<'a> {
    pub plan: Plan,
    pub space: Space<'a>,
    pub axes: Axes,
    /// The last of the rows' axes, which were added so that no cell mixes setups.
    pub joined: Vec<Axis>,
    pub measures: Vec<Measure>,
    pub targets: Targets,
    pub base: BTreeMap<Axis, Level>,
    /// One for each tab, with who won in it. Never empty.
    pub tables: Vec<(Table<'a>, Outcome)>,
    twins: Twins,
}

/// Whether runs that record the same setup are repeats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Twins {
    Repeats,
    /// Nobody has said so, and their names may be all that tells two experiments apart.
    Apart,
}

impl<'a> Study<'a> {
    /// The error says what is wrong with the plan, and what to write instead.
    pub fn of(plan: &Plan, sources: Vec<Source<'a>>) -> Result<Self, String> {
        if plan.rows.0.is_empty() {
            return Err("`rows` is empty; name a key, such as model".into());
        }
        Self::within(plan, sources, Twins::Repeats, MOST_CELLS)
    }

    pub(super) fn within(
        plan: &Plan,
        sources: Vec<Source<'a>>,
        twins: Twins,
        most_cells: usize,
    ) -> Result<Self, String> {
        let mut space = Space::of(sources);
        let mut axes = axes(&space, plan)?;
        let measures = measures(&plan.metric)?;
        let selection = select(&space, &plan.only, &axes.all())?;
        let first = selection.observations.first().ok_or("no run has a measurement")?;
        let targets = measure::targets(&plan.capacity, space.sources[first.run].targets)?;

        let (mut identity, mut forgotten) = (axes.all(), Vec::new());
        if twins == Twins::Apart {
            forgotten = name_only_twins(&mut space, &selection.observations);
            identity.push(RUN);
        }
        let mut entries = entry::entries(&space, selection.observations, &identity);
        if measures.contains(&Measure::Capacity) {
            entry::add_capacity(&mut entries, targets);
        }
        if measures == [Measure::Capacity] && !axes.all().contains(&LOAD) {
            entry::without_loads(&mut entries);
        }
        refuse_empty(&measures, &entries)?;
        if plan.pick.is_none() {
            refuse_size(entries.len() * measures.len(), most_cells)?;
        }

        let joined = separate::joining(&space, &entries, &axes.all(), plan.pick.is_some());
        axes.rows.extend(&joined);
        // A row with nothing else to go by needs its name after all.
        for (run, name) in forgotten.into_iter().filter(|_| joined.contains(&RUN)) {
            if axes.rows.iter().all(|axis| space.setting(run, *axis) == Level::Missing) {
                space.restore_name(run, name);
            }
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
        if twins == Twins::Apart {
            tables.iter_mut().for_each(Table::put_fastest_first);
        }
        let basis = if twins == Twins::Apart { Basis::FirstColumn } else { Basis::Shared };
        let judged = |mut table| {
            let outcome = contest::hold(&space, &axes, &measures, &mut table, basis);
            (table, outcome)
        };
        let tables = tables.into_iter().map(judged).collect();
        Ok(Self { plan: plan.clone(), space, axes, joined, measures, targets, base, tables, twins })
    }

    /// The same cells under another plan.
    pub fn replanned(&self, plan: &Plan) -> Result<Self, String> {
        let most_cells = if *plan == self.plan { usize::MAX } else { MOST_CELLS };
        Self::within(plan, self.space.sources.clone(), self.twins, most_cells)
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot<'a>> + Clone {
        self.tables.iter().flat_map(|(table, _)| table.slots.values())
    }

    pub fn is_overview(&self) -> bool {
        self.twins == Twins::Apart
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

    /// The keys that differ between cells without being an axis.
    pub fn also_differing(&self) -> Vec<Axis> {
        let tests = [PHASE, CONTEXT, LOAD].into_iter().filter(|axis| self.levels(*axis).len() > 1);
        let mut differing: Vec<Axis> =
            tests.chain(separate::differing(&self.space, self.slots().map(|slot| &slot.entry).collect())).collect();
        let axes = self.axes.all();
        differing.retain(|axis| !axes.contains(axis));
        differing.sort_by_key(|axis| self.space.dimensions[*axis].key != crate::model::key::TOOL.0.key);
        differing
    }

    /// Whether the best is marked along each row, and the axes whose levels compete.
    pub fn competing(&self) -> (bool, Vec<Axis>) {
        contest::competing(&self.space, &self.axes)
    }
}

fn axes(space: &Space, plan: &Plan) -> Result<Axes, String> {
    let mut used = Vec::new();
    let mut of = |keys: &Words| {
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
    Ok(Axes { rows: of(&plan.rows)?, columns: of(&plan.columns)?, tabs: of(&plan.tabs)? })
}

fn measures(words: &Words) -> Result<Vec<Measure>, String> {
    let mut measures = Vec::new();
    for word in &words.0 {
        let measure = Measure::parse(word)?;
        measures.extend((!measures.contains(&measure)).then_some(measure));
    }
    Ok(if measures.is_empty() { vec![Measure::Metric(Metric::TOTAL)] } else { measures })
}

fn base(space: &Space, plan: &Plan, axes: &Axes, entries: &[Entry]) -> Result<BTreeMap<Axis, Level>, String> {
    let level = |(key, words): (&String, &Words)| {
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

/// Leaves the axis `run` only to the runs that share a setup and a cell with another. Returns the others' names.
fn name_only_twins(space: &mut Space, observations: &[Observation]) -> Vec<(usize, u32)> {
    let setups = entry::setups(space, &[]);
    let mut first = HashMap::with_capacity(observations.len());
    let mut twins = HashSet::new();
    for seen in observations {
        let other = *first.entry((setups[seen.run], seen.at)).or_insert(seen.run);
        twins.extend([other, seen.run].into_iter().filter(|_| other != seen.run));
    }
    let single = (0..space.sources.len()).filter(|run| !twins.contains(run));
    single.filter_map(|run| Some((run, space.forget_name(run)?))).collect()
}

fn refuse_empty(measures: &[Measure], entries: &[Entry]) -> Result<(), String> {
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
    let there: BTreeSet<Metric> = entries.iter().flat_map(|entry| entry.cell.metrics()).collect();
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
