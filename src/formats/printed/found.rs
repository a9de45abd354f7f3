//! A table or block as it stands in a text, before any tool's meaning is given to it.

use super::above::Above;
use super::grid::Grid;
use super::outline::Section;

pub struct Found<T> {
    pub line: usize,
    pub section: Section,
    pub above: Above,
    pub content: T,
}

impl<T> Found<T> {
    pub fn with<U>(&self, content: U) -> Found<U> {
        Found { line: self.line, section: self.section.clone(), above: self.above.clone(), content }
    }
}

pub type FoundGrid = Found<Grid>;

/// The `label: value` lines of a block, with labels in lower case.
#[derive(Default)]
pub struct Block(Vec<(String, String)>);

impl Block {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(label, value)| (label.as_str(), value.as_str()))
    }

    pub fn get(&self, label: &str) -> Option<&str> {
        self.iter().find(|(own, _)| *own == label).map(|(_, value)| value)
    }

    /// For a text that ends within the last line. The tools print two decimals, so a number with fewer was cut.
    pub fn drop_cut_number(&mut self) {
        let is_whole = |value: &str| value.split_once('.').is_some_and(|(_, decimals)| decimals.len() >= 2);
        self.0.pop_if(|(_, value)| !is_whole(value) && !value.contains(' '));
    }

    /// The first value of a label counts.
    pub fn add(&mut self, label: String, value: &str) {
        if self.get(&label).is_none() {
            self.0.push((label, value.into()));
        }
    }
}
