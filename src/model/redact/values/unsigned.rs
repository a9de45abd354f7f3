//! Values with no `=` or `:` after the name: `ENV KEY value`, `set("KEY", "value")`, table rows, Kubernetes' lists.

use std::ops::Range;

use super::word::{Word, word_at};
use super::{Name, first_line, indent, is_flag};

/// How far from its name a list item's value may stand.
const REACH: usize = 600;

impl Name<'_> {
    pub(super) fn unsigned_values(&self) -> Vec<Word> {
        let lead = self.lead().trim_end_matches(['"', '\'', '`', '\\', ' ']);
        if lead.trim_end_matches(['"', '\'', '\\', ':']).to_ascii_lowercase().ends_with("name") && lead.ends_with(':') {
            return self.value_of_item();
        }
        let rest = self.text[self.outer_end()..].trim_start_matches([' ', '\t']);
        let mut words = lead.split_whitespace().filter(|word| !word.starts_with(['-', '/']));
        let (value, stops) = if matches!(words.next_back(), Some("ENV" | "set" | "setenv" | "setx")) {
            (Some(rest).filter(|_| !self.spelling().contains(|c: char| c.is_ascii_lowercase())), "")
        } else if lead.ends_with('(') && self.quote().is_some() {
            (rest.strip_prefix(','), ",)")
        } else if lead.ends_with('|') && !self.is_ordinary_word() {
            (rest.strip_prefix('|'), "|")
        } else {
            (rest.strip_prefix("-Value "), "")
        };
        let word = value.map(|value| word_at(self.text, self.text.len() - value.trim_start_matches(' ').len(), stops));
        word.filter(|word| !is_flag(&self.text[word.value.clone()])).into_iter().collect()
    }

    /// The `value` that stands before or after this `name` in one item.
    fn value_of_item(&self) -> Vec<Word> {
        let item = self.item();
        let keys = self.text[item.clone()].match_indices("alue").filter_map(|(at, _)| {
            let start = (item.start + at)
                .checked_sub(1)
                .filter(|start| self.text.get(*start..*start + 1).is_some_and(|v| v.eq_ignore_ascii_case("v")))?;
            let key = Name { text: self.text, start, end: start + "value".len() };
            self.text[key.outer_end()..].starts_with(':').then_some(key)
        });
        keys.flat_map(|key| key.assigned_values()).collect()
    }

    /// The braces or the YAML list item around the name.
    fn item(&self) -> Range<usize> {
        let near = self.text.ceil_char_boundary(self.start.saturating_sub(REACH))
            ..self.text.floor_char_boundary(self.end + REACH);
        let (before, after) = (&self.text[near.start..self.start], &self.text[self.end..near.end]);
        if let Some(brace) = before.rfind(['{', '}']).filter(|at| before[*at..].starts_with('{')) {
            return near.start + brace..self.end + after.find('}').unwrap_or(after.len());
        }
        let mut line_starts = before.rmatch_indices('\n').map(|(at, _)| near.start + at + 1).chain([near.start]);
        let start =
            line_starts.find(|at| self.text[*at..].trim_start_matches(' ').starts_with("- ")).unwrap_or(self.start);
        let is_outside = |line: &str| indent(line) <= indent(&self.text[start..]) && line.trim_start().starts_with('-');
        let next_item = after.match_indices('\n').find(|(at, _)| is_outside(first_line(&after[at + 1..])));
        start..next_item.map_or(near.end, |(at, _)| self.end + at)
    }
}
