//! The values of a flag: `--api-key one two`.

use super::word::{Word, word_at};
use super::{Name, first_line, indent, is_flag};
use crate::model::REDACTED;

/// After a flag, these begin a sentence about it.
#[rustfmt::skip]
const PROSE: &[&str] = &[
    "and", "argument", "as", "can", "flag", "for", "if", "in", "is", "must", "on", "option", "or", "so", "then", "to",
    "was", "when", "with",
];

impl Name<'_> {
    pub(super) fn flag_values(&self) -> Vec<Word> {
        let end = self.outer_end();
        let rest = &self.text[end..];
        let is_assigned = rest.trim_start_matches(' ').starts_with(['=', ':']);
        let only_mentioned = self.text[self.end..].starts_with('`') && !self.text[self.end..].starts_with("`\n");
        if only_mentioned && !is_assigned && !rest.starts_with(" `") {
            return Vec::new();
        }
        // vLLM takes any number of keys after one flag.
        let takes_many =
            self.spelling().to_ascii_lowercase().replace(['-', '_'], "").contains("apikey") && !only_mentioned;
        let stops = if rest.starts_with(',') { ",]" } else { "" };
        let mut values = if is_assigned { self.assigned_values() } else { Vec::new() };
        while takes_many && !values.is_empty() || !is_assigned && values.is_empty() {
            let Some(start) = self.next_argument(values.last().map_or(end, |last| last.end), values.is_empty()) else {
                break;
            };
            let word = word_at(self.text, start, stops);
            let value = &self.text[word.value.clone()];
            let is_beyond = !values.is_empty() && is_next_part_of_command(value);
            if word.end == start || is_flag(value) || is_beyond || PROSE.contains(&value) {
                break;
            }
            values.push(word);
        }
        values
    }

    /// Skips spaces, commas, line continuations, comments and YAML's list dashes.
    fn next_argument(&self, from: usize, is_first: bool) -> Option<usize> {
        let mut rest = &self.text[from..];
        let mut continued = false;
        loop {
            rest = rest.trim_start_matches(|c: char| c == ',' || (c.is_whitespace() && c != '\n'));
            let line = rest.split('\n').next()?;
            if matches!(line.trim_end(), "\\" | "`" | "^") || line.starts_with("# ") {
                continued |= !line.starts_with('#');
                rest = &rest[line.len()..];
            } else if let Some(next) = rest.strip_prefix('\n') {
                let same_block = indent(next) > 0 && indent(next) >= indent(self.lead()) && is_lone_value(next);
                let listed = self.lead().trim_start().starts_with("- ") && next.trim_start().starts_with("- ");
                let in_array = self.text[from..].starts_with(',');
                if !(is_first || continued || same_block || (listed && indent(next) == indent(self.lead())) || in_array)
                {
                    return None;
                }
                rest = next.trim_start_matches([' ', '\t']);
                rest = rest.strip_prefix("- ").unwrap_or(rest);
            } else {
                let start = self.text.len() - rest.len();
                return (start > from && !rest.starts_with([']', ')', '}'])).then_some(start);
            }
        }
    }
}

/// In a folded YAML block, a line that holds one more argument rather than the next command or setting.
fn is_lone_value(lines: &str) -> bool {
    let mut words = first_line(lines).split_whitespace().filter(|word| *word != "-");
    let is_value =
        |word: &str| !word.trim_end_matches('=').contains('=') && !matches!(word, "done" | "else" | "fi" | "wait");
    words.next().is_some_and(is_value) && words.next().is_none_or(is_flag)
}

/// After a first key: a model, a path, a redirection or the next YAML key rather than another key.
/// No base64 alphabet has both `/` and `-`.
fn is_next_part_of_command(word: &str) -> bool {
    let is_path =
        word.contains('/') && (word.contains(['-', ':']) || word.starts_with(['.', '~']) || word.ends_with(".gguf"));
    let is_redirection = word.trim_start_matches(['1', '2']).starts_with(['>', '<']) && word != REDACTED;
    is_path || is_redirection || word.ends_with(':') || word.starts_with(['#', '&', '|', ';'])
}
