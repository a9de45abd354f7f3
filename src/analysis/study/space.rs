//! The keys that a set of runs can be arranged by, and each run's value under them.

use foldhash::{HashMap, HashMapExt};

use super::source::{Source, is_incidental};
use crate::analysis::Position;
use crate::model::{Group, Load, Param, Phase, Text, Tokens, Value, engine, human, key};

/// A key, by its place in [`Space::dimensions`].
pub type Axis = usize;

pub const PHASE: Axis = 0;
pub const CONTEXT: Axis = 1;
/// `concurrency` and `rate` are two readings of one axis.
pub const LOAD: Axis = 2;
pub const DATE: Axis = 3;
pub const RUN: Axis = 4;

/// A place on one axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// By its place in [`Dimension::values`].
    Value(u32),
    Phase(Phase),
    Context(Tokens),
    Load(Load),
    Missing,
}

pub struct Dimension<'a> {
    pub key: &'a str,
    /// The first parameter with this key, which gives its name and unit.
    pub param: Option<&'a Param>,
    /// In rising order.
    pub values: Vec<Value>,
}

impl Dimension<'_> {
    pub fn group(&self) -> Option<Group> {
        self.param.map(Param::group)
    }

    /// Whether two runs that differ in it are two setups.
    pub fn is_setup(&self) -> bool {
        self.group().is_some_and(|group| !is_incidental(self.key, group))
    }
}

pub struct Space<'a> {
    pub sources: Vec<Source<'a>>,
    pub dimensions: Vec<Dimension<'a>>,
    /// For each run, its values in the order of their axes.
    settings: Vec<Vec<(Axis, u32)>>,
}

impl<'a> Space<'a> {
    pub fn of(sources: Vec<Source<'a>>) -> Self {
        let own = |key| Dimension { key, param: None, values: Vec::new() };
        let mut dimensions = Vec::from(["phase", "context", "concurrency", "date", "run"].map(own));
        let mut axes = HashMap::<&str, Axis>::new();
        // Values are numbered as they come, and renumbered once their order is known.
        let mut seen = vec![HashMap::<Value, u32>::new(); dimensions.len()];
        let mut names = HashMap::<&str, usize>::new();
        sources.iter().for_each(|source| *names.entry(source.name).or_default() += 1);
        let mut gpus = HashMap::<&Text, Value>::new();
        let mut days = HashMap::<String, u32>::new();
        let mut settings = Vec::with_capacity(sources.len());
        for source in &sources {
            let mut own = Vec::with_capacity(32);
            for (key, param) in source.params() {
                let axis = *axes.entry(key).or_insert_with(|| {
                    dimensions.push(Dimension { key, param: Some(param), values: Vec::new() });
                    seen.push(HashMap::new());
                    seen.len() - 1
                });
                let written = param.value.text();
                let value = match key == key::GPU.0.key {
                    true => gpus.entry(written).or_insert_with(|| text(&engine::gpu_name(written))),
                    false => &param.value,
                };
                own.push((axis, number(&mut seen[axis], value)));
            }
            let day = |day| *days.entry(day).or_insert_with_key(|day| number(&mut seen[DATE], &text(day)));
            own.extend(source.run.date.map(|date| date.day()).map(day).map(|day| (DATE, day)));
            let name = if names[source.name] == 1 { source.name } else { source.slug };
            own.push((RUN, number(&mut seen[RUN], &text(name))));
            own.sort_unstable();
            settings.push(own);
        }
        let ranks: Vec<Vec<u32>> = dimensions.iter_mut().zip(seen).map(|(it, seen)| it.take_values(seen)).collect();
        settings.iter_mut().flatten().for_each(|(axis, value)| *value = ranks[*axis][*value as usize]);
        Self { sources, dimensions, settings }
    }

    /// The error suggests the nearest key.
    pub fn axis(&self, typed: &str) -> Result<Axis, String> {
        let wanted = key::of_name(typed);
        let found = self.dimensions.iter().position(|dimension| dimension.key == wanted);
        found.or((wanted == "rate").then_some(LOAD)).ok_or_else(|| {
            let keys = self.dimensions.iter().map(|dimension| dimension.key).chain(["rate"]);
            let typed = Text::message(typed);
            match human::nearest(&wanted, keys).filter(|_| key::known(&wanted).is_none()) {
                Some(near) => format!("no run has the key `{typed}`; did you mean `{near}`?"),
                None => format!(
                    "no run has the key `{typed}`. `speedmatrix study` lists the keys that vary; \
                     `pattern` and the settings add others"
                ),
            }
        })
    }

    pub fn settings(&self, run: usize) -> &[(Axis, u32)] {
        &self.settings[run]
    }

    /// Takes a run's name out of its settings, so that the axis `run` leaves it with its like.
    /// Returns what [`Self::restore_name`] needs.
    pub fn forget_name(&mut self, run: usize) -> Option<u32> {
        let place = self.settings[run].iter().position(|(axis, _)| *axis == RUN)?;
        Some(self.settings[run].remove(place).1)
    }

    pub fn restore_name(&mut self, run: usize, name: u32) {
        self.settings[run].push((RUN, name));
        self.settings[run].sort_unstable();
    }

    pub fn level(&self, run: usize, at: Position, axis: Axis) -> Level {
        match axis {
            PHASE => Level::Phase(at.phase),
            CONTEXT => at.context.map_or(Level::Missing, Level::Context),
            LOAD => Level::Load(at.load),
            _ => self.setting(run, axis),
        }
    }

    pub fn setting(&self, run: usize, axis: Axis) -> Level {
        let settings = &self.settings[run];
        let place = settings.binary_search_by_key(&axis, |(axis, _)| *axis);
        place.map_or(Level::Missing, |place| Level::Value(settings[place].1))
    }

    pub fn value(&self, axis: Axis, level: Level) -> Option<&Value> {
        if let Level::Value(place) = level { self.dimensions[axis].values.get(place as usize) } else { None }
    }

    /// Whether the axis says what was asked of a setup. Figures that differ along it never compete.
    pub fn is_test(&self, axis: Axis) -> bool {
        axis <= LOAD || [key::WORKLOAD, key::OUTPUT_TOKENS.0.key].contains(&self.dimensions[axis].key)
    }

    /// Lower for the keys that say more to a reader.
    pub fn preference(&self, axis: Axis) -> (u8, Axis) {
        let dimension = &self.dimensions[axis];
        let main = [key::MODEL.0, key::GPU.0, key::GPU_COUNT.0, key::QUANTIZATION.0, key::BACKEND.0, key::ENGINE.0];
        let rank = match dimension.group() {
            _ if main.iter().any(|known| known.key == dimension.key) => 0,
            Some(Group::Custom) => 1,
            Some(Group::Engine) if key::known(dimension.key).is_none() => 2,
            Some(Group::Launch) => 3,
            Some(Group::Method) => 5,
            Some(_) => 4,
            None => 6,
        };
        (rank, axis)
    }
}

impl Dimension<'_> {
    /// Returns the place of each value, by the number that it had.
    fn take_values(&mut self, seen: HashMap<Value, u32>) -> Vec<u32> {
        let mut seen = Vec::from_iter(seen);
        seen.sort_unstable();
        let mut ranks = vec![0; seen.len()];
        for (rank, (value, number)) in (0..).zip(seen) {
            ranks[number as usize] = rank;
            self.values.push(value);
        }
        ranks
    }
}

fn number(seen: &mut HashMap<Value, u32>, value: &Value) -> u32 {
    seen.get(value).copied().unwrap_or_else(|| {
        let next = seen.len() as u32;
        seen.insert(value.clone(), next);
        next
    })
}

fn text(words: &str) -> Value {
    Value::of_text(Text::new(words))
}
