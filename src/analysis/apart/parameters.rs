//! The keys of a set of runs and each run's values, all as numbers, so that thousands of runs compare quickly.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};

use crate::model::{Group, Load, Meaning, Param, Phase, Role, Run, Text, Tokens, Value, human, key};

/// A key, by its number.
pub type Axis = usize;

pub const PHASE: Axis = 0;
pub const CONTEXT: Axis = 1;
/// `concurrency` and `rate` are two readings of one axis.
pub const LOAD: Axis = 2;
pub const DATE: Axis = 3;
pub const RUN: Axis = 4;
/// Numbers the setups that nothing on a page tells apart. Nobody can ask for it, and a label shows it as a letter.
pub const LETTER: Axis = 5;
pub const SOURCE: Axis = 6;
pub const BASE_MODEL: Axis = 7;
pub const MODEL: Axis = 8;
pub const QUANTIZATION: Axis = 9;
pub const MACHINE: Axis = 10;

const FIRST_KEYS: [&str; 11] =
    ["phase", "context", "concurrency", "date", "run", "", "source", "base_model", "model", "quantization", "machine"];

/// A place on one axis.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// By its rank among the key's values.
    Value(u32),
    Phase(Phase),
    Context(Tokens),
    Load(Load),
    Missing,
}

/// A level on each of some axes.
pub type Place = Vec<Level>;

/// Ranks of values, in the order of their axes.
pub type Values = Vec<(Axis, u32)>;

pub fn level_in(values: &[(Axis, u32)], axis: Axis) -> Level {
    let place = values.binary_search_by_key(&axis, |(axis, _)| *axis);
    place.map_or(Level::Missing, |place| Level::Value(values[place].1))
}

/// What all of them record alike.
pub fn common<'v>(mut all: impl Iterator<Item = &'v [(Axis, u32)]>) -> Values {
    let mut common = all.next().unwrap_or_default().to_vec();
    all.for_each(|other| common.retain(|own| other.binary_search(own).is_ok()));
    common
}

/// The order in which keys are tried for telling things apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Model,
    Subject,
    /// A GPU or CPU, where the machines have one name.
    Part,
    Setting,
    /// Of a launch command, which often only spells out a setting.
    Flag,
    /// Each tool has its own idea of the model's name.
    Tool,
    /// A model's name as recorded, where its base and quantization are the same.
    Publisher,
    Test,
    Release,
    Source,
    /// An option of the test, which a name such as `chat` says better.
    Method,
    /// Builds often differ by the way, while the names of the files say what was compared.
    Build,
    Date,
    Commit,
    Never,
}

pub struct Parameters<'a> {
    keys: Vec<&'a str>,
    /// The first parameter with each key, which gives its name and unit.
    params: Vec<Option<&'a Param>>,
    /// Of each key, in rising order.
    values: Vec<Vec<Value>>,
    tiers: Vec<Tier>,
    of_run: Vec<Values>,
    /// As `of_run`, with only what tells setups apart.
    telling: Vec<Values>,
}

impl<'a> Parameters<'a> {
    pub fn of(runs: &[&'a Run]) -> Self {
        let mut keys = Vec::from(FIRST_KEYS);
        let mut params = vec![None::<&Param>; keys.len()];
        let mut axes: HashMap<&str, Axis> = keys.iter().copied().zip(0..).collect();
        // Values are numbered as they come, and ranked once all are known.
        let mut seen = vec![HashMap::<Value, u32>::new(); keys.len()];
        let (mut of_run, mut telling) = (Vec::with_capacity(runs.len()), Vec::with_capacity(runs.len()));
        for run in runs {
            let (mut own, mut own_telling) = (Vec::with_capacity(32), Vec::with_capacity(32));
            for (key, param) in keyed(run) {
                let axis = *axes.entry(key).or_insert_with(|| {
                    keys.push(key);
                    params.push(None);
                    seen.push(HashMap::new());
                    seen.len() - 1
                });
                let role = param.role();
                if params[axis].is_none_or(|first| role < first.role()) {
                    params[axis] = Some(param);
                }
                let value = (axis, number(&mut seen[axis], &param.value));
                own.push(value);
                own_telling.extend((role != Role::Description).then_some(value));
            }
            of_run.push(own);
            telling.push(own_telling);
        }
        let (values, ranks): (Vec<_>, Vec<_>) = seen.into_iter().map(ranked).unzip();
        for own in of_run.iter_mut().chain(&mut telling) {
            own.iter_mut().for_each(|(axis, value)| *value = ranks[*axis][*value as usize]);
            own.sort_unstable();
        }
        let mut all = Self { keys, params, values, tiers: Vec::new(), of_run, telling };
        all.tiers = all.axes().map(|axis| all.find_tier(axis)).collect();
        all.replace(DATE, runs.iter().map(|run| run.date.map(|date| date.day())));
        all
    }

    /// Gives every run a new value on the axis, or none. What tells setups apart stays as it was.
    pub fn replace(&mut self, axis: Axis, texts: impl Iterator<Item = Option<String>>) {
        let (mut seen, mut known) = (HashMap::new(), HashMap::<String, u32>::new());
        let mut number = |words| *known.entry(words).or_insert_with_key(|words| number(&mut seen, &text(words)));
        let numbers: Vec<Option<u32>> = texts.map(|words| words.map(&mut number)).collect();
        let (values, ranks) = ranked(seen);
        self.values[axis] = values;
        for (run, number) in numbers.into_iter().enumerate() {
            self.set(run, axis, number.map_or(Level::Missing, |number| Level::Value(ranks[number as usize])));
        }
    }

    pub fn set(&mut self, run: usize, axis: Axis, level: Level) {
        let own = &mut self.of_run[run];
        own.retain(|(other, _)| *other != axis);
        if let Level::Value(rank) = level {
            own.insert(own.partition_point(|(other, _)| *other < axis), (axis, rank));
        }
    }

    pub fn axes(&self) -> Range<Axis> {
        0..self.keys.len()
    }

    /// `None` if no run has the key.
    pub fn find(&self, key: &str) -> Option<Axis> {
        let axis = self.keys.iter().position(|own| *own == key)?;
        (axis < LETTER || self.params[axis].is_some()).then_some(axis)
    }

    pub fn key(&self, axis: Axis) -> &'a str {
        self.keys[axis]
    }

    pub fn param(&self, axis: Axis) -> Option<&'a Param> {
        self.params[axis]
    }

    pub fn group(&self, axis: Axis) -> Option<Group> {
        self.params[axis].map(Param::group)
    }

    pub fn role(&self, axis: Axis) -> Role {
        match self.params[axis] {
            _ if axis <= LOAD => Role::Test,
            _ if axis == MODEL => Role::Subject,
            Some(param) => param.role(),
            None => Role::Description,
        }
    }

    /// Whether two runs that differ in it are two setups.
    pub fn is_setup(&self, axis: Axis) -> bool {
        self.params[axis].is_some() && self.role(axis) != Role::Description
    }

    /// Whether a run without the key has its default, rather than an unknown value.
    pub fn has_default(&self, axis: Axis) -> bool {
        [SOURCE, LETTER].contains(&axis) || self.group(axis) == Some(Group::Launch)
    }

    pub fn settings(&self, run: usize) -> &[(Axis, u32)] {
        &self.of_run[run]
    }

    pub fn telling(&self, run: usize) -> &[(Axis, u32)] {
        &self.telling[run]
    }

    /// By run.
    pub fn all_telling(&self) -> &[Values] {
        &self.telling
    }

    pub fn setting(&self, run: usize, axis: Axis) -> Level {
        level_in(&self.of_run[run], axis)
    }

    pub fn value(&self, axis: Axis, level: Level) -> Option<&Value> {
        if let Level::Value(rank) = level { self.values[axis].get(rank as usize) } else { None }
    }

    pub fn has_value(&self, axis: Axis, value: &Value) -> bool {
        self.values[axis].binary_search(value).is_ok()
    }

    pub fn values(&self, axis: Axis) -> &[Value] {
        &self.values[axis]
    }

    /// Of a level of `source`.
    pub fn words(&self, level: Level) -> impl Iterator<Item = &str> {
        let source = self.value(SOURCE, level).map_or("", |value| value.text());
        word_spans(source).into_iter().map(|span| &source[span])
    }

    /// The words of a source that are kept, with the marks between those that stand together in the file's name.
    pub fn spelt(&self, level: Level, is_kept: impl Fn(&str) -> bool) -> Vec<&str> {
        let source = self.value(SOURCE, level).map_or("", |value| value.text());
        let mut kept = Vec::<Range<usize>>::new();
        for span in word_spans(source).into_iter().filter(|span| is_kept(&source[span.clone()])) {
            match kept.last_mut().filter(|last| ["-", "_"].contains(&&source[last.end..span.start])) {
                Some(last) => last.end = span.end,
                None => kept.push(span),
            }
        }
        kept.into_iter().map(|span| &source[span]).collect()
    }

    pub fn tier(&self, axis: Axis) -> Tier {
        self.tiers[axis]
    }

    fn find_tier(&self, axis: Axis) -> Tier {
        let key = self.keys[axis];
        let all_are = |test: fn(&str) -> bool| self.values[axis].iter().all(|value| test(value.text()));
        match (axis, self.role(axis)) {
            (BASE_MODEL, _) => Tier::Model,
            (MODEL, _) => Tier::Publisher,
            (DATE, _) => Tier::Date,
            (_, Role::Subject) if [key::GPU.0.key, key::CPU.0.key].contains(&key) => Tier::Part,
            (_, Role::Subject) => Tier::Subject,
            (_, Role::Setting) if self.group(axis) == Some(Group::Launch) => Tier::Flag,
            (_, Role::Setting) => Tier::Setting,
            (_, Role::Test) if key == key::TOOL.0.key => Tier::Tool,
            (_, Role::Test) if [key::WORKLOAD, key::OUTPUT_TOKENS.0.key].contains(&key) => Tier::Test,
            (_, Role::Test) => Tier::Method,
            (_, Role::Source) => Tier::Source,
            (_, Role::Version) if key.ends_with("commit") || all_are(is_hash) => Tier::Commit,
            (_, Role::Version) if all_are(|version| version.contains('.')) => Tier::Release,
            (_, Role::Version) => Tier::Build,
            (_, Role::Description) => Tier::Never,
        }
    }

    /// Lower for the keys that say more to a reader. It owes nothing to the order of the runs.
    pub fn preference(&self, axis: Axis) -> (Tier, usize, &'a str) {
        let main = [key::QUANTIZATION.0, key::MACHINE.0, key::ENGINE.0, key::BACKEND.0, key::ENGINE_VERSION.0];
        let rank = main.iter().position(|known| known.key == self.keys[axis]).unwrap_or(match self.group(axis) {
            Some(Group::Custom) => 5,
            _ => 6,
        });
        (self.tiers[axis], rank, self.keys[axis])
    }

    /// What a page calls the key.
    pub fn name(&self, axis: Axis) -> String {
        match self.params[axis] {
            _ if axis == BASE_MODEL || axis == MODEL => "Model".into(),
            _ if self.keys[axis] == key::ENGINE_VERSION.0.key => "Engine version".into(),
            _ if axis == SOURCE => "Setup".into(),
            Some(param) if self.keys[axis] != key::WORKLOAD => param.label().into(),
            _ => human::capitalized(self.keys[axis]),
        }
    }

    /// Under a heading that names the key: `512`, `on`, `24 GB`.
    pub fn shown(&self, axis: Axis, value: &Value) -> String {
        match (value.meaning(), key::known(self.keys[axis]).map(|known| known.kind)) {
            (Meaning::Flag(flag), _) => if flag { "on" } else { "off" }.into(),
            (Meaning::Number(size), Some(key::Kind::Gigabytes)) => human::plain(size) + " GB",
            (Meaning::Number(_), Some(key::Kind::Seconds)) => format!("{value} s"),
            _ => value.text().split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }
}

/// Without a model's id, the name that the server answered to is the model.
fn keyed(run: &Run) -> impl Iterator<Item = (&str, &Param)> {
    let stand_in = run.setup.param(key::SERVED_MODEL.0.key).filter(|_| run.setup.text(key::MODEL).is_none());
    let own = run.setup.iter().map(|param| (param.key(), param));
    own.chain(stand_in.map(|param| (key::MODEL.0.key, param))).filter(|(key, _)| !key::RESERVED.contains(key))
}

/// A number stays with the word before it, as in `rocm-7_2_3`.
fn word_spans(source: &str) -> Vec<Range<usize>> {
    let (mut spans, mut start) = (Vec::<Range<usize>>::new(), 0);
    for piece in source.split([' ', '-', '_']) {
        let is_number = piece.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        match spans.last_mut().filter(|last| is_number && ["-", "_"].contains(&&source[last.end..start])) {
            _ if piece.is_empty() => {}
            Some(last) => last.end = start + piece.len(),
            None => spans.push(start..start + piece.len()),
        }
        start += piece.len() + 1;
    }
    spans
}

fn is_hash(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The values in rising order, and the rank of each by the number that it had.
fn ranked(seen: HashMap<Value, u32>) -> (Vec<Value>, Vec<u32>) {
    let mut seen = Vec::from_iter(seen);
    seen.sort_unstable();
    let mut ranks = vec![0; seen.len()];
    (0..).zip(&seen).for_each(|(rank, (_, number))| ranks[*number as usize] = rank);
    (seen.into_iter().map(|(value, _)| value).collect(), ranks)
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
