//! The studies that a set of runs makes by itself: each about one key, from runs that differ in nothing else.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use super::contest::Entrant;
use super::pairs::{Contrast, contested, contrasts};
use super::pivot::Study;
use super::plan::{Plan, ValueList};
use super::select::select;
use super::setups::Classes;
use super::space::{Source, Space};
use super::table::Slot;
use crate::analysis::apart::*;
use crate::analysis::{Estimate, Position};
use crate::model::{Better, Metric, Phase, Run, Text, Tokens, engine, human, key};

const MOST_FINDINGS: usize = 6;
/// Names that meet in this many rows were chosen to be compared.
const FEW_CONTESTS: usize = 5;
/// Of output, and as many of prefill.
const MOST_TABS: usize = 8;
const SHORT_PROMPT: Tokens = Tokens(512);
/// More rivals than this read better as rows, where they can be.
const FEW_COLUMNS: usize = 8;
const MOST_COLUMNS: usize = 24;
/// A finding of a very large folder shows its largest sets of like runs, up to about this many cells.
const MOST_CELLS: usize = 3000;

pub struct Finding<'a> {
    pub study: Study<'a>,
    /// What it is about. It owes nothing to which runs there are, so an address can be drawn from it.
    pub identity: String,
}

/// The few that cover the most runs, apart from those about a key that `is_taken` by a study of the owner's.
pub fn findings<'a>(sources: &[Source<'a>], is_taken: impl Fn(&str) -> bool) -> Vec<Finding<'a>> {
    let space = Space::of(sources.to_vec());
    let Ok(selection) = select(&space, &BTreeMap::new(), &[PHASE]) else { return Vec::new() };
    let classes = Classes::of(&space, &selection.observations, &[]);
    let mut contrasts = contrasts(&space, &classes);
    contrasts.retain(|it| !it.keys.iter().chain(&it.instead_of).any(|axis| is_taken(space.key(*axis))));
    let is_by_name = |it: &Contrast| it.keys == [SOURCE] && it.instead_of.is_none();
    // That smaller weights are faster is little news.
    let is_minor = |it: &Contrast| it.keys == [QUANTIZATION] || it.keys == [MODEL] || is_by_name(it);
    contrasts.sort_by_key(|it| (is_minor(it), Reverse(it.sets.concat().len()), space.preference(it.keys[0])));
    let finding = |contrast: &Contrast| {
        let mut sets: Vec<&[usize]> = contrast.sets.iter().map(Vec::as_slice).collect();
        sets.sort_by_key(|set| Reverse(set.len()));
        let of = |sets| finding(&space, &classes, &contrast.keys, sets);
        // Sets that have few rivals in common are no comparison together.
        let found = of(&sets).filter(|it| sets.len() == 1 || is_dense(&it.study)).or_else(|| of(&sets[..1]))?;
        // A few runs that differ in name are more often copies or unlike tests than an experiment.
        let is_beaten = |slot: &Slot| slot.scores[0].share.is_some() && !slot.scores[0].is_best;
        let is_broad = 4 * found.study.runs().count() >= sources.len() || contests(&found.study) >= FEW_CONTESTS;
        (contrast.keys != [SOURCE] || (is_broad && found.study.slots().any(is_beaten))).then_some(found)
    };
    contrasts.iter().filter_map(finding).take(MOST_FINDINGS).collect()
}

/// The few largest among the findings of each model on one machine with one tool. Their addresses stay when a
/// second model is added, and the finding that spans both gets its own.
pub fn findings_of_each_model<'a>(sources: &[Source<'a>], is_taken: impl Fn(&str) -> bool) -> Vec<Finding<'a>> {
    let mut families = BTreeMap::<_, Vec<Source>>::new();
    sources.iter().for_each(|source| families.entry(family(source.run)).or_default().push(source.clone()));
    let mut families = Vec::from_iter(families.into_values().filter(|runs| (2..sources.len()).contains(&runs.len())));
    families.sort_by_key(|runs| Reverse(runs.len()));
    let is_taken = |key: &str| is_taken(key) || !is_of_one_family(key);
    let mut found: Vec<Finding> =
        families.iter().take(2 * MOST_FINDINGS).flat_map(|runs| findings(runs, is_taken)).collect();
    found.sort_by_cached_key(|it| (Reverse(it.study.runs().count()), it.identity.clone()));
    found.truncate(MOST_FINDINGS);
    found
}

/// The model, the machine and the tool as recorded. Published addresses are made from these.
fn family(run: &Run) -> [String; 3] {
    let text = |key| run.setup.recorded(key).map(|text| text.to_string());
    let machine = text(key::GPU).map(|gpu| engine::gpu_name(&gpu)).or(text(key::CPU));
    [text(key::MODEL).or(text(key::SERVED_MODEL)), machine, text(key::TOOL)].map(Option::unwrap_or_default)
}

fn is_of_one_family(key: &str) -> bool {
    ![key::SOURCE.0, key::MACHINE.0, key::MODEL.0].iter().any(|known| known.key == key)
}

/// Whether its tables are mostly filled, and some rival is in most rows of the first.
fn is_dense(study: &Study) -> bool {
    let tables = || study.tables.iter().map(|(table, _)| table);
    let room: usize = tables().map(|table| table.rows.len() * table.columns.len()).sum();
    let first = study.tables.iter().flat_map(|(_, verdicts)| &verdicts.standings).next();
    let is_shared = first.is_some_and(|it| it.ranks.iter().any(|rank| 2 * rank.entered > it.contests.len()));
    is_shared && 10 * study.slots().count() >= 3 * room && tables().all(|table| table.columns.len() <= MOST_COLUMNS)
}

/// Of its first answer.
fn contests(study: &Study) -> usize {
    study.tables.iter().flat_map(|(_, verdicts)| &verdicts.standings).next().map_or(0, |first| first.contests.len())
}

fn finding<'a>(space: &Space<'a>, classes: &Classes, keys: &[Axis], all_sets: &[&[usize]]) -> Option<Finding<'a>> {
    let mut sets = Vec::from_iter(all_sets.iter().map(|set| (*set, contested(classes, set, keys[0]))));
    keep_usual_tests(space, classes, &mut sets);
    drop_partial_variants(classes, keys[0], &mut sets);
    let (all, mut room) = (sets.len(), MOST_CELLS);
    sets.retain(|(set, cells)| {
        let has_room = room > 0;
        room = room.saturating_sub(set.len() * cells.len());
        has_room
    });
    let mut sets_at = BTreeMap::<Position, usize>::new();
    sets.iter().flat_map(|(_, cells)| cells).for_each(|at| *sets_at.entry(*at).or_default() += 1);
    let levels = |axis: Axis| {
        let classes = sets.iter().flat_map(|(set, _)| *set).map(|class| level_in(&classes.values[*class], axis));
        classes.collect::<BTreeSet<_>>().len()
    };
    let subjects = [BASE_MODEL, QUANTIZATION].into_iter().filter(|axis| !keys.contains(axis) && levels(*axis) > 1);
    let [tabs, rows, columns] = layout(keys, subjects.collect(), levels(keys[0]), &sets_at);
    let shown = main_tabs(space, &tabs, &sets_at);

    let mut cells = BTreeMap::<usize, (usize, Vec<Position>)>::new();
    for (pairing, (set, contested)) in sets.iter().enumerate() {
        let seen = set.iter().flat_map(|class| &classes.cells[*class]);
        for seen in seen.filter(|seen| contested.contains(&seen.at) && shown.contains(&seen.at)) {
            cells.entry(seen.run).or_insert((pairing, Vec::new())).1.push(seen.cell.at);
        }
    }
    let source = |(run, (pairing, only))| Source {
        only: Some(only),
        pairing: Some(pairing),
        ..Source::clone(&space.sources[run])
    };
    let sources: Vec<Source> = cells.into_iter().map(source).collect();

    let words = |axes: &[Axis]| ValueList(axes.iter().map(|axis| space.key(*axis).into()).collect());
    // Output speed is what people ask about first.
    let phases = ValueList([Phase::Decode, Phase::EndToEnd, Phase::Prefill].map(|phase| phase.key().into()).into());
    let (name, identity) = name(space, keys, &sources);
    let plan = Plan {
        name,
        tabs: words(&tabs),
        rows: words(&rows),
        columns: words(&columns),
        only: [("phase".into(), phases)].into(),
        notes: (sets.len() < all).then(|| {
            let [shown, all] = [sets.len(), all].map(|count| human::count(count as u64));
            format!("These are the {shown} largest of {all} sets of like runs.")
        }),
        ..Plan::default()
    };
    let mut study = Study::of(&plan, sources).ok()?;
    count_outrun(space, &mut study, keys[0]);
    if study.is_outrun() {
        const OUTRUN: &str = "A faster setup is left out, since it differs in more than this. Its model's page has it.";
        study.plan.notes = Some(study.plan.notes.take().map_or(OUTRUN.into(), |notes| format!("{notes} {OUTRUN}")));
    }
    study.tables.iter().any(|(_, verdicts)| !verdicts.standings.is_empty()).then_some(Finding { study, identity })
}

/// Tells each standing in how many contests a value of the key that found no partner beats the winners.
fn count_outrun(space: &Space, study: &mut Study, axis: Axis) {
    fn subject(run: &Run) -> [Option<&str>; 3] {
        [key::BASE_MODEL, key::MACHINE, key::TOOL].map(|key| run.setup.text(key).map(Text::as_str))
    }
    let name = space.key(axis);
    let rivals: HashSet<_> = study.runs().map(|source| source.run.setup.value(name)).collect();
    let is_left_out = |source: &&Source| {
        let value = source.run.setup.value(name);
        (value.is_some() || space.has_default(axis)) && !rivals.contains(&value)
    };
    let mut fastest = BTreeMap::<_, Estimate>::new();
    for source in space.sources.iter().filter(is_left_out) {
        for (at, speed) in source.cells().filter_map(|cell| Some((cell.at, cell.valid(Metric::TOTAL)?))) {
            let best = fastest.entry((subject(source.run), at)).or_insert(speed);
            if speed.value > best.value {
                *best = speed;
            }
        }
    }
    for (table, verdicts) in &mut study.tables {
        let is_beaten = |winner: &&Entrant| {
            let entry = &table.slots[&winner.slot].entry;
            let other = fastest.get(&(subject(study.space.sources[entry.run()].run), entry.cell.at));
            other.is_some_and(|it| it.value > winner.estimate.value && !it.ties_with(&winner.estimate, Better::Higher))
        };
        for standing in &mut verdicts.standings {
            standing.outrun = standing.contests.iter().map(|entrants| &entrants[0]).filter(is_beaten).count();
        }
    }
}

/// Leaves out a set that repeats another under other file names, with only some of its rivals. It would count one
/// model twice for those, and they would win by having run more.
fn drop_partial_variants(classes: &Classes, lead: Axis, sets: &mut Vec<(&[usize], BTreeSet<Position>)>) {
    let values = |class: &usize| &classes.values[*class][..];
    let describe = |(set, _): &(&[usize], _)| {
        let mut shared = common(set.iter().map(values));
        shared.retain(|(axis, _)| *axis != SOURCE);
        (shared, BTreeSet::from_iter(set.iter().map(|class| level_in(values(class), lead))))
    };
    let described = Vec::from_iter(sets.iter().map(describe));
    let mut by_model = BTreeMap::<Level, Vec<usize>>::new();
    described
        .iter()
        .enumerate()
        .for_each(|(set, it)| by_model.entry(level_in(&it.0, BASE_MODEL)).or_default().push(set));
    let is_variant = |set: usize| {
        let (shared, rivals) = &described[set];
        by_model[&level_in(shared, BASE_MODEL)].iter().any(|whole| {
            let (of_whole, all) = &described[*whole];
            all.len() > rivals.len()
                && all.is_superset(rivals)
                && of_whole.iter().all(|value| shared.contains(value))
                && sets[*whole].1.is_superset(&sets[set].1)
        })
    };
    let mut variants = Vec::from_iter((0..sets.len()).map(is_variant)).into_iter();
    sets.retain(|_| variants.next() != Some(true));
}

/// Where one cell was measured with several workloads or output lengths, keeps the sets of the commonest. Otherwise
/// each model would count once for every length.
fn keep_usual_tests(space: &Space, classes: &Classes, sets: &mut Vec<(&[usize], BTreeSet<Position>)>) {
    const USUAL_OUTPUT: f64 = 128.0;
    let [workload, output] = [key::WORKLOAD, key::OUTPUT_TOKENS.0.key].map(|key| space.find(key));
    let level = |set: &[usize], axis: Option<Axis>| {
        set.iter().filter_map(|class| Some(level_in(&classes.values[*class], axis?))).min().unwrap_or(Level::Missing)
    };
    let test = |set: &[usize]| (level(set, workload), level(set, output));
    let mut counts = BTreeMap::<Position, BTreeMap<_, usize>>::new();
    for (set, cells) in sets.iter() {
        cells.iter().for_each(|at| *counts.entry(*at).or_default().entry(test(set)).or_default() += 1);
    }
    let oddity = |length: Level| {
        let length = output.and_then(|axis| space.value(axis, length)?.number()).unwrap_or(USUAL_OUTPUT);
        (length / USUAL_OUTPUT).ln().abs().to_bits()
    };
    let usual =
        |at: &Position| counts[at].iter().min_by_key(|(test, sets)| (Reverse(**sets), oddity(test.1))).map(|it| *it.0);
    for (set, cells) in sets.iter_mut() {
        cells.retain(|at| at.phase == Phase::Prefill || usual(at) == Some(test(set)));
    }
    sets.retain(|(_, cells)| !cells.is_empty());
}

fn name(space: &Space, keys: &[Axis], sources: &[Source]) -> (String, String) {
    let key = space.key(keys[0]);
    let families = BTreeSet::from_iter(sources.iter().map(|source| family(source.run)));
    match families.first().filter(|_| families.len() == 1 && is_of_one_family(key)) {
        Some([model, machine, tool]) => {
            let name = if model.is_empty() { key.into() } else { format!("{key} for {}", engine::gguf_name(model)) };
            (name, [key, model, machine, tool].join("\n"))
        }
        None if keys[0] == MODEL => ("Weights".into(), key.into()),
        None => (space.name(keys[0]), key.into()),
    }
}

/// The tabs, rows and columns. Rivals stand side by side, unless they are many or there is one figure of each.
fn layout(keys: &[Axis], subjects: Vec<Axis>, rivals: usize, sets_at: &BTreeMap<Position, usize>) -> [Vec<Axis>; 3] {
    let positions = Vec::from_iter(sets_at.keys());
    let phases = || positions.chunk_by(|a, b| a.phase == b.phase);
    let varies = |differ: fn(&Position, &Position) -> bool| phases().any(|all| all.iter().any(|at| differ(all[0], at)));
    let contexts = varies(|a, b| a.context != b.context).then_some(CONTEXT);
    let mut tabs =
        Vec::from_iter([PHASE].into_iter().chain(contexts).chain(varies(|a, b| a.load != b.load).then_some(LOAD)));
    let (sets, tests) = (sets_at.values().copied().max().unwrap_or(0), phases().map(<[_]>::len).max().unwrap_or(0));
    if sets == 1 && subjects.is_empty() && (tests == 1 || rivals > FEW_COLUMNS) {
        let columns = Vec::from_iter(tabs.pop());
        return [tabs, keys.to_vec(), columns];
    }
    // Several models are rows enough. One or two are followed over their tests.
    let test = tabs.pop_if(|last| *last != PHASE && sets < 3);
    [tabs, subjects.into_iter().chain(test).collect(), keys.to_vec()]
}

/// The cells of the tabs that most runs take part in.
fn main_tabs(space: &Space, tabs: &[Axis], sets_at: &BTreeMap<Position, usize>) -> BTreeSet<Position> {
    let mut by_tab = BTreeMap::<Place, (usize, Vec<Position>)>::new();
    for (at, sets) in sets_at {
        let (most, cells) = by_tab.entry(tabs.iter().map(|axis| space.level(0, *at, *axis)).collect()).or_default();
        *most = (*most).max(*sets);
        cells.push(*at);
    }
    let mut by_tab = Vec::from_iter(by_tab.into_values());
    // The prefill of a few tokens tells little, and would be the first tab.
    let is_tiny = |at: &Position| at.phase == Phase::Prefill && at.context < Some(SHORT_PROMPT);
    if by_tab.iter().any(|(_, cells)| cells[0].phase == Phase::Prefill && !cells.iter().all(is_tiny)) {
        by_tab.retain(|(_, cells)| !cells.iter().all(is_tiny));
    }
    by_tab.sort_by_key(|(sets, cells)| {
        (cells[0].phase == Phase::Prefill, Reverse(*sets), cells[0].load, cells[0].context)
    });
    let of_kind = by_tab.chunk_by(|a, b| (a.1[0].phase == Phase::Prefill) == (b.1[0].phase == Phase::Prefill));
    let main = of_kind.flat_map(|tabs| tabs.iter().take(MOST_TABS).filter(|(sets, _)| 4 * sets >= tabs[0].0));
    main.flat_map(|(_, cells)| cells).copied().collect()
}
