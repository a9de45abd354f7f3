//! The keys that a plan varies, and the settings that they span.

use super::template::Filling;

/// Chooses which cells are measured, and is no parameter.
pub const TEST: &str = "test";

pub struct Key {
    pub name: String,
    /// Never empty.
    pub choices: Vec<Choice>,
}

pub struct Choice {
    /// The value of the parameter.
    pub name: String,
    pub filling: Filling,
}

/// For each key, the place of its value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Setting(pub Vec<usize>);

impl Setting {
    pub fn with(&self, key: usize, choice: usize) -> Self {
        let mut changed = self.clone();
        changed.0[key] = choice;
        changed
    }
}

#[derive(Default)]
pub struct Space {
    pub keys: Vec<Key>,
    /// Each leaves out the settings that have one of these choices for each of these keys.
    pub excluded: Vec<Vec<(usize, Vec<usize>)>>,
}

impl Space {
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.keys.iter().position(|key| key.name == name)
    }

    pub fn first(&self) -> Setting {
        Setting(vec![0; self.keys.len()])
    }

    /// Whether the setting is one of this space's. One that an earlier call recorded need not be.
    pub fn holds(&self, setting: &Setting) -> bool {
        setting.0.len() == self.keys.len() && self.keys.iter().zip(&setting.0).all(|(key, at)| *at < key.choices.len())
    }

    pub fn choices(&self, setting: &Setting) -> impl Iterator<Item = (&str, &Choice)> {
        self.keys.iter().zip(&setting.0).map(|(key, choice)| (key.name.as_str(), &key.choices[*choice]))
    }

    pub fn allows(&self, setting: &Setting) -> bool {
        !self.excluded.iter().any(|rule| rule.iter().all(|(key, choices)| choices.contains(&setting.0[*key])))
    }

    /// How many ways there are to choose for these keys.
    pub fn count(&self, keys: &[usize]) -> usize {
        keys.iter().map(|key| self.keys[*key].choices.len()).fold(1, usize::saturating_mul)
    }

    /// `base` with every combination of these keys, the last of which changes fastest. Some may not be allowed.
    pub fn combinations<'a>(&'a self, base: &'a Setting, keys: &'a [usize]) -> impl Iterator<Item = Setting> + 'a {
        (0..self.count(keys)).map(move |mut number| {
            let mut setting = base.clone();
            for &key in keys.iter().rev() {
                let choices = self.keys[key].choices.len();
                (setting.0[key], number) = (number % choices, number / choices);
            }
            setting
        })
    }

    /// The setting with each of the tests that it is allowed.
    pub fn with_each_test(&self, setting: &Setting) -> Vec<Setting> {
        let test = Vec::from_iter(self.place_of(TEST));
        self.combinations(setting, &test).filter(|setting| self.allows(setting)).collect()
    }

    /// The setting with every other value of one key.
    pub fn others(&self, setting: &Setting, key: usize) -> Vec<Setting> {
        let choices = (0..self.keys[key].choices.len()).filter(|choice| *choice != setting.0[key]);
        let others = choices.map(|choice| setting.with(key, choice));
        others.filter(|other| !self.with_each_test(other).is_empty()).collect()
    }
}
