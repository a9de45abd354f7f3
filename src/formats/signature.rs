//! What a file records of a setup, in its reader's words.
//!
//! It decides which rows are one run, and published addresses are drawn from it. So a reader may change its parameters
//! freely, but nothing that it puts here.

use xxhash_rust::xxh3::xxh3_64;

use crate::model::Text;

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signature {
    /// Names and values, in the reader's order.
    pub entries: Vec<(Text, Text)>,
    /// A hash of what must match too but may not be shown, such as the server's address.
    pub private: u64,
}

impl Signature {
    /// Returns the value, redacted. Adds nothing if the name or the value is blank.
    pub fn add(&mut self, name: &str, value: &str) -> Option<Text> {
        let value = Text::value_of(name, value)?;
        self.entries.push((Text::line(name)?, value.clone()));
        Some(value)
    }

    /// The order of the calls does not matter.
    pub fn add_private(&mut self, text: &str) {
        self.private = self.private.wrapping_add(xxh3_64(text.as_bytes()));
    }

    pub fn get(&self, name: &str) -> Option<&Text> {
        self.entries.iter().find(|(own, _)| own.as_str() == name).map(|(_, value)| value)
    }

    /// Changes the value of an entry that is there.
    pub fn replace(&mut self, name: &str, value: &Text) {
        self.entries.iter_mut().filter(|(own, _)| own.as_str() == name).for_each(|(_, own)| own.clone_from(value));
    }

    pub fn without(mut self, name: &str) -> Self {
        self.entries.retain(|(own, _)| own.as_str() != name);
        self
    }

    /// Equal for two rows of one setup.
    pub fn sorted(&self) -> Self {
        let mut sorted = self.clone();
        sorted.entries.sort_unstable();
        sorted
    }
}
