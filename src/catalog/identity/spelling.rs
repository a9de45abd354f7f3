//! Chooses one of the spellings of a name, whatever the order in which they come.

use std::cmp::Reverse;
use std::collections::HashMap;

#[derive(Default)]
pub struct Spellings(HashMap<String, String>);

impl Spellings {
    /// A maker's own spelling has capitals and points, which the names of files and folders often lack.
    pub fn add(&mut self, identity: String, spelling: &str) {
        fn merit(name: &str) -> impl Ord {
            let has_both_cases = name.contains(char::is_uppercase) && name.contains(char::is_lowercase);
            (has_both_cases, name.contains('.'), name.len(), !name.contains('_'), Reverse(name))
        }
        let best = self.0.entry(identity).or_insert_with(|| spelling.into());
        if merit(spelling) > merit(best) {
            *best = spelling.into();
        }
    }

    pub fn of<'a>(&'a self, identity: &str, spelling: &'a str) -> &'a str {
        self.0.get(identity).map_or(spelling, String::as_str)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.0.values().map(String::as_str)
    }
}
