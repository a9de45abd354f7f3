//! The values after `=` or `:`, in shell, JSON, YAML, TOML, headers and URLs.

use super::word::{Word, word_at};
use super::{Name, first_line, indent, is_flag};

impl Name<'_> {
    pub(super) fn assigned_values(&self) -> Vec<Word> {
        let end = self.outer_end();
        let in_powershell = self.lead().ends_with("{env:");
        let after_name = self.text[end..].trim_start_matches(|c| c == ']' || c == '*' || (c == '}' && in_powershell));
        let spaced = after_name.trim_start_matches([' ', '\t']);
        let Some(separator) = [":=", ":-", "?=", "=>", "=", ":"].into_iter().find(|sign| spaced.starts_with(sign))
        else {
            return self.unsigned_values();
        };
        let mut rest = &spaced[separator.len()..];
        // In a shell, `KEY= command` sets nothing.
        if separator != "=" || spaced.len() < after_name.len() || self.is_flag() {
            rest = rest.strip_prefix("** ").unwrap_or(rest).trim_start_matches([' ', '\t']);
        }
        rest = rest.strip_prefix("\\\n").map_or(rest, str::trim_start);
        let scheme = ["Bearer ", "bearer ", "Basic ", "Token "].into_iter().find_map(|word| rest.strip_prefix(word));
        let start = self.text.len() - scheme.unwrap_or(rest).len();
        let mut values = self.values_at(start, separator == ":");
        values.retain(|word| {
            let value = &self.text[word.value.clone()];
            let is_worded = separator == ":" || spaced.len() < after_name.len();
            let is_prose = is_worded && self.is_ordinary_word() && !self.stands_like_a_credential(word);
            let is_switch = matches!(value, "0" | "1") && !self.is_flag();
            let is_nothing = matches!(value, "null" | "None" | "true" | "false" | "True" | "False");
            !(is_prose || is_switch || is_nothing || is_flag(value))
        });
        values
    }

    fn values_at(&self, start: usize, after_colon: bool) -> Vec<Word> {
        let rest = &self.text[start..];
        let line = first_line(rest);
        let quoted_name = self.outer_end() > self.end;
        let is_quoted = rest.trim_start_matches('\\').starts_with(['"', '\'']);
        let holds_many = self.spelling().ends_with(['s', 'S']);
        if (rest.starts_with('[') && !line.starts_with("[REDACTED")) || (holds_many && rest.starts_with(['(', '{'])) {
            return self.array_items(start + 1);
        }
        if after_colon && opens_a_block(line) {
            return self.indented_lines(start + line.len());
        }
        if after_colon && rest.starts_with('{') {
            return Vec::new(); // its own keys decide
        }
        // `-e "KEY=two words"`
        if let Some(length) = self.quote().filter(|_| !quoted_name && !is_quoted).and_then(|quote| line.find(quote)) {
            let value = line[..length].trim_end_matches('\\');
            if !value.contains(" -") {
                return vec![Word::bare(start..start + value.len())];
            }
        }
        // YAML takes the rest of the line.
        let lead = self.lead().trim_start();
        if !is_quoted && (lead == "- " || (lead.is_empty() && after_colon)) && !line.contains(" --") {
            let value = line.split(" #").next().unwrap_or(line).trim_end_matches([' ', ',', '\\']);
            return vec![Word::bare(start..start + value.len())];
        }
        let stops = match () {
            () if self.in_query() => "&#",
            () if quoted_name || self.lead().ends_with("${") => ",}",
            () if self.lead().ends_with("export ") => ";",
            () => "",
        };
        vec![word_at(self.text, start, stops)]
    }

    fn array_items(&self, mut at: usize) -> Vec<Word> {
        let mut items = Vec::new();
        loop {
            let start = self.text.len() - self.text[at..].trim_start_matches([',', ':', ' ', '\t', '\n']).len();
            let is_string = self.text[start..].starts_with(['"', '\'']);
            let word = word_at(self.text, start, if is_string { ",]{}):" } else { ",]{})" });
            if word.end == start {
                return items;
            }
            at = word.end;
            items.push(word);
        }
    }

    /// YAML's block text and lists. A nested mapping is left to its own keys.
    fn indented_lines(&self, line_end: usize) -> Vec<Word> {
        let mut at = line_end + 1;
        let mut items = Vec::new();
        for line in self.text.get(at..).unwrap_or_default().split('\n') {
            let listed = line.trim_start().strip_prefix("- ").filter(|_| indent(line) >= indent(self.lead()));
            let value = listed.unwrap_or(line).trim_start();
            let is_nested = listed.is_some() || indent(line) > indent(self.lead());
            if !is_nested || value.contains(": ") || value.ends_with(':') {
                break;
            }
            items.push(Word::bare(at + line.len() - value.len()..at + line.trim_end().len()));
            at += line.len() + 1;
        }
        items.retain(|word| !word.value.is_empty());
        items
    }

    fn stands_like_a_credential(&self, word: &Word) -> bool {
        let value = &self.text[word.value.clone()];
        let is_a_field = self.quote().is_some() || matches!(self.lead().trim_start(), "" | "- ");
        let is_mixed = value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
        let is_label = value.contains(' ') || (value.contains('/') && value.contains('.'));
        !is_label && (is_a_field || (value.len() >= 8 && is_mixed))
    }
}

/// Nothing, or YAML's `|` or `>` with their modifiers, before any comment.
fn opens_a_block(line: &str) -> bool {
    let value = line.split('#').next().unwrap_or(line).trim();
    let modifiers = value.strip_prefix(['|', '>']);
    let is_comment = line.trim().is_empty() || line.trim_start().starts_with("# ");
    is_comment || modifiers.is_some_and(|modifiers| modifiers.chars().all(|c| matches!(c, '+' | '-' | '1'..='9')))
}
