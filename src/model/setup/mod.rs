//! A run's setup: one ordered map from keys to typed values.

pub mod key;
mod param;
mod value;

pub use key::{CacheState, Group, Role};
pub use param::Param;
pub use value::{Meaning, Value};

use super::launch;
use super::text::Text;
use key::{Key, Typed};

/// Each key once, in the order in which a page lists them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Setup(Vec<Param>);

impl Setup {
    pub fn iter(&self) -> impl Iterator<Item = &Param> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Param> {
        self.0.iter_mut()
    }

    /// The parameters that tell setups apart: all but the descriptions.
    pub fn telling(&self) -> impl Iterator<Item = &Param> {
        self.iter().filter(|param| param.role() != Role::Description)
    }

    pub fn param(&self, key: &str) -> Option<&Param> {
        self.iter().find(|param| param.key() == key)
    }

    pub fn value(&self, key: &str) -> Option<&Value> {
        self.param(key).map(|param| &param.value)
    }

    pub fn get<T: Typed>(&self, key: Key<T>) -> Option<T> {
        T::from_value(self.value(key.0.key)?)
    }

    pub fn text(&self, key: Key<Text>) -> Option<&Text> {
        self.value(key.0.key).map(Value::text)
    }

    /// As [`Setup::text`], before any better name was given to it.
    pub fn recorded(&self, key: Key<Text>) -> Option<&Text> {
        self.param(key.0.key).filter(|param| !param.is_derived()).map(|param| param.recorded().text())
    }

    /// Fills a key that has no value yet.
    pub fn derive<T: Typed>(&mut self, key: Key<T>, value: Option<T>) {
        let value = value.filter(|_| self.param(key.0.key).is_none());
        self.extend(value.map(|value| Param::of_known(key.0, value.into_value()).derived()));
    }

    /// Gives the value a better name, or fills the key if it has none.
    pub fn rename(&mut self, key: Key<Text>, name: Text) {
        match self.0.iter_mut().find(|param| param.key() == key.0.key) {
            Some(param) => param.rename(Value::of_text(name)),
            None => self.derive(key, Some(name)),
        }
    }

    /// Does nothing if the value is missing, so what was known stays known.
    pub fn set<T: Typed>(&mut self, key: Key<T>, value: Option<T>) {
        self.extend(value.map(|value| Param::of_known(key.0, value.into_value())));
    }

    pub fn with<T: Typed>(mut self, key: Key<T>, value: Option<T>) -> Self {
        self.set(key, value);
        self
    }

    /// A parameter that is there already keeps its name and place, and takes the new value.
    pub fn insert(&mut self, param: Param) {
        match self.0.iter_mut().find(|own| own.key() == param.key()) {
            Some(own) => own.take_value_of(param),
            None => self.0.insert(self.0.partition_point(|own| own.rank() <= param.rank()), param),
        }
    }

    /// For what a file records, none of which may be lost: a second option with one key gets a number.
    pub fn insert_beside(&mut self, param: Param) {
        let is_free = |key: &String| self.param(key).is_none();
        match self.param(param.key()) {
            None => self.insert(param),
            Some(own) if *own == param => {}
            Some(_) => {
                let key = (2..).map(|number| format!("{}_{number}", param.key())).find(is_free);
                self.extend(key.map(|key| param.with_key(key)));
            }
        }
    }

    pub fn retain(&mut self, keep: impl FnMut(&Param) -> bool) {
        self.0.retain(keep);
    }

    pub fn remove<T>(&mut self, key: Key<T>) {
        self.retain(|param| param.key() != key.0.key);
    }

    /// Lays a stronger source over this one.
    pub fn overlay(&mut self, stronger: &Self) {
        self.extend(stronger.iter().cloned());
    }

    /// The parameters of a group that are not known ones.
    pub fn options(&self, group: Group) -> impl Iterator<Item = &Param> {
        self.iter().filter(move |param| param.known().is_none() && param.group() == group)
    }

    /// Each flag and variable of the launch command.
    pub fn launch_flags(&self) -> impl Iterator<Item = Param> + use<> {
        let flags = self.text(key::LAUNCH_COMMAND).map(|command| launch::settings(command)).unwrap_or_default();
        flags.into_iter().filter_map(|(name, value)| Param::option(Group::Launch, &name, &value))
    }

    /// The flags are the weakest source, so they fill only the keys that nothing else gives.
    pub fn add_launch_flags(&mut self) {
        let flags: Vec<Param> = self.launch_flags().filter(|flag| self.param(flag.key()).is_none()).collect();
        flags.into_iter().for_each(|flag| self.insert_beside(flag));
    }

    /// What all the setups agree on. One that lacks a known parameter has no say on it.
    pub fn common<'a>(setups: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut common = Self::default();
        setups.clone().for_each(|setup| common.overlay(setup));
        common.retain(|param| {
            let agrees =
                |setup: &Self| setup.value(param.key()).map_or(param.known().is_some(), |own| *own == param.value);
            setups.clone().all(agrees)
        });
        common
    }

    /// For each key whose value is not the same in all the setups, the parameter as the first that has it names it.
    pub fn differences<'a>(setups: impl Iterator<Item = &'a Self> + Clone) -> Vec<&'a Param> {
        let mut tally = std::collections::HashMap::<&str, usize>::new();
        let (mut first, mut count) = (Vec::<(&Param, usize)>::new(), 0);
        for setup in setups {
            count += 1;
            for param in setup.iter() {
                let place = *tally.entry(param.key()).or_insert(first.len());
                if place == first.len() {
                    first.push((param, 0));
                }
                first[place].1 += usize::from(first[place].0.value == param.value);
            }
        }
        let mut differing: Vec<&Param> =
            first.into_iter().filter(|(_, same)| *same < count).map(|(param, _)| param).collect();
        differing.sort_by_key(|param| param.rank());
        differing
    }
}

impl Extend<Param> for Setup {
    fn extend<I: IntoIterator<Item = Param>>(&mut self, params: I) {
        params.into_iter().for_each(|param| self.insert(param));
    }
}
