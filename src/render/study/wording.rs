//! What a study calls its axes and their levels.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::apart::{Label, Naming, shortened};
use crate::analysis::lineup::Test;
use crate::analysis::study::*;
use crate::model::{Load, Metric, Phase, Tokens, Value, engine, human, key};
use crate::render::labels::{Labels, prompt};

/// The labels of all places on some axes, with or without the names of their keys.
type Named = BTreeMap<(Vec<Axis>, bool), BTreeMap<Place, Label>>;

pub struct Wording<'s, 'a> {
    pub study: &'s Study<'a>,
    contexts: Labels,
    /// The contexts at which every figure is of one prompt on top of an earlier one, with their names.
    prompts: BTreeMap<Tokens, String>,
    /// A label depends on the others beside it, so all are made when the first is asked for.
    named: RefCell<Named>,
}

impl<'s, 'a> Wording<'s, 'a> {
    pub fn of(study: &'s Study<'a>) -> Self {
        let contexts = Labels::of_contexts(study.slots().filter_map(|slot| slot.entry.at.context));
        let mut tests = BTreeMap::<Tokens, BTreeSet<Option<String>>>::new();
        for entry in study.slots().map(|slot| &slot.entry) {
            let test = Test::of(entry.cell.at, &study.space.sources[entry.run()].run.setup);
            // A test that failed may not say what it timed.
            if let Some(row) = entry.at.context.filter(|_| test.depth.is_some() || entry.cell.is_valid()) {
                tests.entry(row).or_default().insert(test.depth.map(|_| prompt(test)));
            }
        }
        tests.retain(|_, names| names.len() == 1);
        let prompts = tests.into_iter().filter_map(|(row, mut names)| Some((row, names.pop_first()??))).collect();
        Self { study, contexts, prompts, named: RefCell::default() }
    }

    pub fn space(&self) -> &Space<'a> {
        &self.study.space
    }

    /// Over the levels of an axis.
    pub fn axis(&self, axis: Axis) -> String {
        if axis != LOAD {
            return self.space().name(axis);
        }
        let loads: BTreeSet<Load> = self.study.slots().map(|slot| slot.entry.at.load).collect();
        crate::render::sheet::load_axis(&Vec::from_iter(loads))
    }

    /// Many keys are no heading, and each label names its own.
    pub fn axes(&self, axes: &[Axis]) -> String {
        const MOST: usize = 3;
        let mut names: Vec<String> = axes.iter().filter(|axis| **axis != LETTER).map(|axis| self.axis(*axis)).collect();
        if names.len() > MOST {
            names.splice(1.., ["Setup".into()]);
        }
        names.dedup();
        if names.is_empty() && !axes.is_empty() { "Setup".into() } else { names.join(" · ") }
    }

    /// Under a heading that names the axis: `512`, `8K`.
    pub fn level(&self, axis: Axis, level: Level) -> String {
        if axis <= LOAD { self.test(axis, level, true) } else { self.label(&[axis], &[level], true).to_string() }
    }

    /// On its own: `n_ubatch 512`, `8K context`, `vulkan`.
    pub fn phrase(&self, axis: Axis, level: Level) -> String {
        if axis <= LOAD { self.test(axis, level, false) } else { self.name(&[axis], &[level]) }
    }

    /// One of a list of values, in a note.
    pub fn value(&self, axis: Axis, value: &Value) -> String {
        const LONGEST: usize = 48;
        let shown = self.space().shown(axis, value);
        shortened(if axis == MODEL { engine::gguf_name(&shown) } else { &shown }, LONGEST)
    }

    fn test(&self, axis: Axis, level: Level, is_bare: bool) -> String {
        let context = if let Level::Context(row) = level { Some(row) } else { None };
        match level {
            Level::Phase(phase) => phase.label().into(),
            Level::Context(row) if self.prompts.contains_key(&row) => self.prompts[&row].clone(),
            Level::Load(load) if is_bare => load.label(),
            Level::Load(load) => load.phrase(),
            _ if is_bare || axis != CONTEXT => self.contexts.context(context).into(),
            _ => self.contexts.context_phrase(context),
        }
    }

    fn label(&self, axes: &[Axis], place: &[Level], is_bare: bool) -> Label {
        let mut named = self.named.borrow_mut();
        let labels = named.entry((axes.to_vec(), is_bare)).or_insert_with(|| {
            let places: BTreeSet<Place> = self.study.slots().map(|slot| slot.entry.place(self.space(), axes)).collect();
            let test = |axis, level| self.test(axis, level, is_bare);
            let naming = Naming { all: self.space(), axes, is_bare, test: &test };
            let labels = naming.labels(&places.iter().map(Vec::as_slice).collect::<Vec<_>>());
            places.into_iter().zip(labels).collect()
        });
        labels.get(place).cloned().unwrap_or_default()
    }

    /// The parts of a row's or a column's label. With several axes, each part speaks for itself.
    pub fn parts(&self, axes: &[Axis], place: &[Level]) -> Vec<String> {
        if let ([PHASE, CONTEXT, LOAD], [Level::Phase(phase), context, Level::Load(load)]) = (axes, place) {
            return self.whole_test(*phase, *context, *load);
        }
        let Label { model, mut parts, .. } =
            self.label(axes, place, axes.iter().filter(|axis| **axis != LETTER).count() == 1);
        let before_model = axes.iter().take_while(|axis| ![MODEL, BASE_MODEL].contains(axis)).count();
        if let Some(model) = model {
            parts.insert(before_model.min(parts.len()), model);
        }
        parts
    }

    fn whole_test(&self, phase: Phase, context: Level, load: Load) -> Vec<String> {
        let context = self.phrase(CONTEXT, context);
        match (phase, load) {
            (Phase::Prefill, Load::AtOnce(1)) => vec!["Prefill".into(), context],
            (Phase::Prefill, load) => vec!["Prefill".into(), context, load.phrase()],
            (Phase::Decode, load) => vec![format!("Decode, {}", load.phrase()), context],
            (Phase::EndToEnd, load) => vec![human::capitalized(&load.phrase()), context, "end to end".into()],
        }
    }

    /// A phrase for each axis, as a tab has.
    pub fn phrases(&self, axes: &[Axis], place: &[Level]) -> Vec<String> {
        axes.iter().zip(place).map(|(axis, level)| self.phrase(*axis, *level)).collect()
    }

    /// In a sentence or a chart.
    pub fn name(&self, axes: &[Axis], place: &[Level]) -> String {
        if axes.is_empty() { String::new() } else { self.label(axes, place, false).to_string() }
    }

    /// Names the setup that `pick` chose, and counts those that it chose from: `vulkan, best of 3`.
    pub fn picked(&self, slot: &Slot) -> Option<String> {
        let runs = [slot.entry.run()].into_iter().chain(slot.passed_over.iter().copied());
        let runs = Vec::from_iter(runs.map(|run| self.space().sources[run].run));
        let label = (runs.len() > 1).then(|| crate::analysis::labels(&runs).swap_remove(0))?;
        let which = if self.study.plan.pick == Some(Pick::Latest) { "newest" } else { "best" };
        Some(format!("{label}, {which} of {}", human::count(runs.len() as u64)))
    }

    /// `19 models × 5 backends`, with commas where not every combination was measured.
    pub fn extents(&self) -> Option<String> {
        let count = |axes: &[Axis]| {
            self.study.slots().map(|slot| slot.entry.place(self.space(), axes)).collect::<BTreeSet<_>>().len()
        };
        let setups =
            self.study.axes.all().into_iter().filter(|axis| !self.space().is_test(*axis) && count(&[*axis]) > 1);
        let (named, other): (Vec<Axis>, Vec<Axis>) = setups.partition(|axis| self.noun(*axis).is_some());
        let counts = named.iter().filter_map(|axis| Some((count(&[*axis]), self.noun(*axis)?)));
        let counts = Vec::from_iter(counts.chain((!other.is_empty()).then(|| (count(&other), "setup"))));
        let is_full =
            counts.iter().fold(1, |all: usize, it| all.saturating_mul(it.0)) == count(&[named, other].concat());
        let extents: Vec<String> = counts.into_iter().map(|(count, noun)| human::counted(count, noun)).collect();
        (!extents.is_empty()).then(|| if is_full { extents.join(" × ") } else { human::list(&extents) })
    }

    fn noun(&self, axis: Axis) -> Option<&'a str> {
        let nouns = [key::MODEL.0, key::BACKEND.0, key::ENGINE.0, key::QUANTIZATION.0, key::MACHINE.0];
        match self.space().key(axis) {
            _ if axis == BASE_MODEL => Some("model"),
            _ if axis == MODEL && self.study.levels(BASE_MODEL).len() < self.study.levels(MODEL).len() => {
                Some("weight")
            }
            key if key == key::GPU.0.key => Some("GPU"),
            key if key == key::ENGINE_VERSION.0.key => Some("version"),
            key => nouns.iter().any(|known| known.key == key).then_some(key),
        }
    }

    /// Names the figure and its unit. `phase` is `None` where there are several.
    pub fn caption(&self, measure: Measure, phase: Option<Phase>) -> String {
        match (measure, phase) {
            (Measure::Capacity, _) => format!("the largest measured load with {}", self.targets()),
            (Measure::Metric(Metric::TOTAL), Some(Phase::Prefill)) => "prompt tok/s".into(),
            (Measure::Metric(Metric::TOTAL), Some(Phase::EndToEnd)) => {
                "total output tok/s, prefill time included".into()
            }
            (Measure::Metric(Metric::TOTAL), Some(Phase::Decode)) => "total decode tok/s".into(),
            (Measure::Metric(Metric::TOTAL), None) => "total tok/s".into(),
            (Measure::Metric(metric), _) => metric.caption().into(),
        }
    }

    fn targets(&self) -> String {
        let targets = self.study.targets;
        let speed = targets.min_tok_s.map(|least| format!("at least {} tok/s a request", human::plain(least)));
        let wait = targets
            .max_ttft_ms
            .map(|most| format!("{} TTFT within {} s", targets.statistic.key(), human::plain(most / 1000.0)));
        let both: Vec<String> = speed.into_iter().chain(wait).collect();
        if both.is_empty() { "valid figures".into() } else { both.join(" and ") }
    }
}

/// A caption at the start of a line, where `p95` keeps its small letter.
pub fn opening(caption: &str) -> String {
    if caption.starts_with("p9") { caption.into() } else { human::capitalized(caption) }
}

/// Over a column.
pub fn measure_name(measure: Measure) -> String {
    match measure {
        Measure::Metric(metric) => metric.name().into(),
        Measure::Capacity => "Capacity".into(),
    }
}

/// A figure without its unit, unless the unit varies.
pub fn figure(measure: Measure, value: f64, is_rate: bool) -> String {
    match measure {
        Measure::Metric(metric) => metric.show(value).into(),
        Measure::Capacity if is_rate => human::plain(value) + " req/s",
        Measure::Capacity => human::plain(value) + " at once",
    }
}

/// `a, b, c and 4 more`
pub fn few(mut items: Vec<String>, most: usize) -> String {
    if items.len() > most + 1 {
        let more = items.split_off(most).len();
        items.push(format!("{more} more"));
    }
    human::list(&items)
}

/// `4.2%`, `12%`
pub fn percent(share: f64) -> String {
    if share < 0.0995 {
        human::percent(share * 100.0).into()
    } else {
        human::count((share * 100.0).round() as u64) + "%"
    }
}
