//! Names for the things that are shown together.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use foldhash::{HashMap, HashMapExt};

use super::fewest::{Step, differing_words, fewest, split};
use super::fit::{Draft, LONGEST_AMONG_OTHERS, Piece, fit, parts};
use super::parameters::*;
use crate::model::{Group, Meaning, ModelName, Run, engine, human, key};

pub(super) const BETWEEN: &str = " · ";
/// For the one that has nothing of what the others add.
pub const PLAIN: &str = "default";
/// Names of files and folders that say nothing of a setup.
const FILLERS: [&str; 7] = ["result", "results", "benchmark", "benchmarks", "output", "log", "logs"];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label {
    /// `None` where the things are all of one model.
    pub model: Option<String>,
    /// The most telling first. Empty where the model says it all, or the thing stands alone.
    pub parts: Vec<String>,
    /// What it leaves out, for lack of room, because most of the things have it.
    pub usual: Vec<String>,
}

impl Label {
    /// Without the model.
    pub fn setup(&self) -> String {
        self.parts.join(BETWEEN)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Vec::from_iter(self.model.iter().chain(&self.parts).map(String::as_str)).join(BETWEEN))
    }
}

/// One for each run, and no two alike.
pub fn labels(runs: &[&Run]) -> Vec<Label> {
    labels_of_groups(&runs.iter().map(|run| vec![*run]).collect::<Vec<_>>())
}

/// As [`labels`], where each thing is several runs. It is named only by what they all record alike.
pub fn labels_of_groups(groups: &[Vec<&Run>]) -> Vec<Label> {
    let (all, things) = as_things(groups);
    let mut labels = vec![Label::default(); things.len()];
    let models = split(&things, &Vec::from_iter(0..things.len()), BASE_MODEL);
    for of_model in &models {
        let model = all.value(BASE_MODEL, level_in(&things[of_model[0]], BASE_MODEL)).filter(|_| models.len() > 1);
        let mut drafts: BTreeMap<usize, Draft> = (of_model.iter())
            .map(|thing| (*thing, Draft { model: model.map(|model| model.to_string()), pieces: Vec::new() }))
            .collect();
        let steps = fewest(&all, &things, vec![of_model.clone()]);
        let axes: Vec<Axis> = steps.iter().map(|step| step.axis).collect();
        let naming = Naming { all: &all, axes: &axes, is_bare: false, test: &|_, _| String::new() };
        let mut add = |axis: Axis, group: &[usize]| {
            let levels: Vec<Level> = group.iter().map(|thing| level_in(&things[*thing], axis)).collect();
            let stands_alone = group.iter().any(|thing| drafts[thing].pieces.is_empty());
            let mut pieces = naming.pieces(axis, &levels, stands_alone);
            if axis == MODEL {
                drop_shared_words(&mut pieces);
            }
            for (thing, pieces) in group.iter().zip(pieces) {
                drafts.entry(*thing).or_default().pieces.extend(pieces);
            }
        };
        for Step { axis, alike } in &steps {
            // A parameter is given for all that have it. The rest only for those that need it.
            match all.tier(*axis) < Tier::Source {
                true => add(*axis, of_model),
                false => alike.iter().for_each(|group| add(*axis, group)),
            }
        }
        if of_model.len() > 1 || (model.is_none() && models.len() > 1) {
            // One that records nothing of what the others differ in may still have a name of its own.
            let sources: Vec<Level> = of_model.iter().map(|thing| level_in(&things[*thing], SOURCE)).collect();
            for (draft, own) in drafts.values_mut().zip(naming.pieces(SOURCE, &sources, true)) {
                if draft.pieces.is_empty() && !axes.is_empty() || draft.model.is_none() && of_model.len() == 1 {
                    draft.pieces = own;
                }
            }
        }
        add_contexts(groups, &mut drafts);
        if things.len() > 1 {
            let fitted = fit(&all, drafts.into_values().collect());
            of_model.iter().zip(fitted).for_each(|(thing, label)| labels[*thing] = label);
        }
    }
    labels
}

/// Of the names `lab:finch-Q4` and `lab:rocm:finch-UD-Q4`, only `rocm` and `UD` tell anything.
fn drop_shared_words(names: &mut [Vec<Piece>]) {
    const MARKS: [char; 2] = [':', '-'];
    let words = |name: &Piece| BTreeSet::from_iter(name.text.split(MARKS).map(String::from));
    let shared = names.iter().flatten().map(words).reduce(|all, own| &all & &own).unwrap_or_default();
    if names.iter().flatten().all(|name| words(name) == shared) {
        return;
    }
    for name in names.iter_mut().flatten() {
        let own = name.text.split_inclusive(MARKS).filter(|word| !shared.contains(word.trim_end_matches(MARKS)));
        let own = String::from_iter(own);
        name.text = if own.is_empty() { PLAIN } else { own.trim_end_matches(MARKS) }.into();
    }
}

/// Runs of one setup that measured different contexts are named by those, which says more than a letter.
fn add_contexts(groups: &[Vec<&Run>], drafts: &mut BTreeMap<usize, Draft>) {
    let mut alike = BTreeMap::<Vec<String>, Vec<usize>>::new();
    drafts.iter().for_each(|(thing, draft)| alike.entry(parts(&draft.pieces)).or_default().push(*thing));
    let shortest = |thing: &usize| {
        let cells = groups[*thing].iter().flat_map(|run| &run.measurements);
        cells.filter_map(|cell| cell.context).min().map(|context| format!("{} context", human::context(context)))
    };
    for same in alike.into_values().filter(|same| same.len() > 1) {
        let texts: Vec<Option<String>> = same.iter().map(shortest).collect();
        if texts.iter().any(|text| *text != texts[0]) {
            for (thing, text) in same.into_iter().zip(texts) {
                drafts.entry(thing).or_default().pieces.extend(text.map(|text| Piece { axis: CONTEXT, text }));
            }
        }
    }
}

/// The fewest keys that tell the runs apart, the most telling first.
pub fn telling_keys<'a>(runs: &[&'a Run]) -> Vec<&'a str> {
    let (all, things) = as_things(&runs.iter().map(|run| vec![*run]).collect::<Vec<_>>());
    fewest(&all, &things, vec![(0..things.len()).collect()]).iter().map(|step| all.key(step.axis)).collect()
}

fn as_things<'a>(groups: &[Vec<&'a Run>]) -> (Parameters<'a>, Vec<Values>) {
    let all = Parameters::of(&groups.concat());
    let mut next = 0;
    let thing = |group: &Vec<&Run>| {
        let runs = next..next + group.len();
        next = runs.end;
        let mut values = common(runs.clone().map(|run| all.telling(run)));
        values
            .retain(|(axis, rank)| *axis != MODEL || !ModelName::is_stand_in(all.values(MODEL)[*rank as usize].text()));
        // The date has the lowest axis of all that a run can have.
        if let Some(Level::Value(day)) = runs.map(|run| all.setting(run, DATE)).max() {
            values.insert(0, (DATE, day));
        }
        values
    };
    let things = groups.iter().map(thing).collect();
    (all, things)
}

/// Names places whose keys have been chosen, as a table's rows are.
pub struct Naming<'n> {
    pub all: &'n Parameters<'n>,
    pub axes: &'n [Axis],
    /// Whether a heading names the key, so that `512` can stand for `n_ubatch 512`.
    pub is_bare: bool,
    /// Words a level of the phase, the context or the load.
    pub test: &'n dyn Fn(Axis, Level) -> String,
}

impl Naming<'_> {
    pub fn labels(&self, places: &[&[Level]]) -> Vec<Label> {
        let mut drafts: Vec<Draft> = places.iter().map(|_| Draft::default()).collect();
        for (index, axis) in self.axes.iter().copied().enumerate().filter(|(_, axis)| *axis != LETTER) {
            let levels: Vec<Level> = places.iter().map(|place| place[index]).collect();
            let stands_alone = drafts.iter().any(|draft| draft.model.is_none() && draft.pieces.is_empty());
            for (draft, mut pieces) in drafts.iter_mut().zip(self.pieces(axis, &levels, stands_alone)) {
                match axis {
                    MODEL | BASE_MODEL => draft.model = pieces.pop().map(|piece| piece.text).or(draft.model.take()),
                    _ => draft.pieces.extend(pieces),
                }
            }
        }
        let first = self.axes.first().copied().filter(|axis| *axis != LETTER && !self.all.has_default(*axis));
        for draft in drafts.iter_mut().filter(|draft| draft.model.is_none() && draft.pieces.is_empty()) {
            let text = |axis| if self.is_bare { "not recorded".into() } else { self.all.name(axis) + " not recorded" };
            draft.pieces.extend(first.map(|axis| Piece { axis, text: text(axis) }));
        }
        fit(self.all, drafts)
    }

    /// For each of the levels. With `stands_alone`, a source keeps a word even if it differs only by what it lacks.
    fn pieces(&self, axis: Axis, levels: &[Level], stands_alone: bool) -> Vec<Vec<Piece>> {
        let distinct: BTreeSet<Level> = levels.iter().copied().collect();
        let texts: BTreeMap<Level, Vec<String>> = match axis {
            SOURCE => self.source_words(&distinct, stands_alone),
            RUN => self.path_ends(&distinct),
            _ => {
                let values = distinct.iter().filter_map(|level| self.all.value(axis, *level));
                let ends: BTreeSet<&str> = values.clone().map(|value| path_end(axis, value.text(), 1)).collect();
                let depth = if ends.len() == values.count() { 1 } else { 2 };
                distinct.iter().map(|level| (*level, Vec::from_iter(self.phrase(axis, *level, depth)))).collect()
            }
        };
        levels
            .iter()
            .map(|level| texts[level].iter().map(|text| Piece { axis, text: text.clone() }).collect())
            .collect()
    }

    fn source_words(&self, sources: &BTreeSet<Level>, stands_alone: bool) -> BTreeMap<Level, Vec<String>> {
        let mut kept = differing_words(self.all, sources.iter().copied());
        let bare = sources.iter().find(|source| !self.all.words(**source).any(|word| kept.contains(word)));
        let bare = bare.filter(|_| stands_alone || sources.len() == 1);
        let says_nothing = |word: &str| {
            FILLERS.contains(&word)
                || self.all.values(MACHINE).iter().any(|name| name.text().eq_ignore_ascii_case(word))
        };
        kept.extend(bare.and_then(|bare| self.all.words(*bare).last()).filter(|word| !says_nothing(word)));
        let names = |source: &Level| self.all.value(SOURCE, *source).map_or("", |value| value.text()).split(' ');
        let mut uses = HashMap::<&str, usize>::new();
        sources.iter().flat_map(names).for_each(|name| *uses.entry(name).or_default() += 1);
        let own = |source: &Level| {
            let mut words = self.all.spelt(*source, |word| kept.contains(word));
            // Scraps of names say less than the whole name of a folder or file that no other has.
            words.retain(|word| !FILLERS.contains(word));
            words.dedup();
            if words.len().max(names(source).count() - 1) > 1 && words.iter().any(|word| !uses.contains_key(word)) {
                let only = names(source)
                    .find(|name| uses[name] == 1 && !FILLERS.contains(name) && name.len() <= LONGEST_AMONG_OTHERS);
                words = only.map_or(words, |name| vec![name]);
            }
            words.into_iter().map(String::from).collect()
        };
        sources.iter().map(|source| (*source, own(source))).collect()
    }

    /// Of each run's title or path, its last part and the folders that not all share.
    fn path_ends(&self, runs: &BTreeSet<Level>) -> BTreeMap<Level, Vec<String>> {
        let parts = |run: &Level| -> Vec<String> {
            let name = self.all.value(RUN, *run).map_or("", |name| name.text());
            name.replace("__", "/").split('/').filter(|part| !part.is_empty()).map(String::from).collect()
        };
        let mut names: BTreeMap<Level, Vec<String>> = runs.iter().map(|run| (*run, parts(run))).collect();
        let first = names.values().next().cloned().unwrap_or_default();
        let shared =
            |own: &Vec<String>| own.iter().zip(&first).take(own.len().max(1) - 1).take_while(|(a, b)| a == b).count();
        let shared = names.values().map(shared).min().unwrap_or(0);
        names.values_mut().for_each(|own| drop(own.drain(..shared)));
        names
    }

    /// `n_ubatch 512`, `2 GPUs`, `vulkan`. Of a path, the last `depth` parts.
    fn phrase(&self, axis: Axis, level: Level, depth: usize) -> Option<String> {
        if axis <= LOAD {
            return Some((self.test)(axis, level));
        }
        let (value, key) = (self.all.value(axis, level)?, self.all.key(axis));
        let text = path_end(axis, &self.all.shown(axis, value), depth).replace("__", " ");
        // A tool's own words, such as `auto` or `q8_0`, say little without the name of their option.
        let is_stated = self.all.group(axis).is_none_or(|group| group == Group::Custom);
        let is_shared = || self.axes.iter().any(|other| *other != axis && self.all.has_value(*other, value));
        let speaks = value.meaning() == Meaning::Text
            && (key::known(key).is_some() || key == key::WORKLOAD || (is_stated && !is_shared()));
        Some(match value.number() {
            _ if self.is_bare || [MODEL, BASE_MODEL, DATE].contains(&axis) => text,
            Some(count) if key == key::GPU_COUNT.0.key => human::counted(count as usize, "GPU"),
            Some(count) if key == key::OUTPUT_TOKENS.0.key => human::counted(count as usize, "output token"),
            _ if key == key::CPU.0.key => {
                let name = engine::cpu_name(&text);
                [" w/ ", " with ", ":"].iter().find_map(|mark| name.split_once(mark)).map_or(&*name, |it| it.0).into()
            }
            _ if key == key::TIMED_PROMPT => format!("{} tokens timed", text.trim_start_matches("the ")),
            _ if key == key::ENGINE_VERSION.0.key && !text.starts_with(char::is_alphabetic) => {
                format!("version {text}")
            }
            _ if self.all.tier(axis) == Tier::Commit => format!("commit {}", String::from_iter(text.chars().take(9))),
            _ if speaks && key != key::BUILD.0.key => text,
            _ => format!("{} {text}", self.all.name(axis)),
        })
    }
}

/// A model's name or a file's loses its folders. Other text with a slash, such as `3/1`, stays whole.
fn path_end(axis: Axis, text: &str, depth: usize) -> &str {
    let is_path = axis == MODEL || text.starts_with(['/', '~', '.']) || text.matches('/').count() > 1;
    let is_path = is_path && text.contains(char::is_alphabetic);
    match text.rmatch_indices('/').nth(depth - 1) {
        _ if axis == MODEL && depth == 1 => engine::gguf_name(text),
        Some((slash, _)) if is_path && slash + 1 < text.len() => &text[slash + 1..],
        _ => text,
    }
}
