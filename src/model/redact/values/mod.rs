//! Finds the values that follow a secret's name, in shell, JSON, YAML, TOML, headers and URLs.

use std::ops::Range;

use super::names::{is_credential_kind, is_name_char, is_secret_name};

mod word;

use word::{Word, word_at};

pub fn of_secret_names(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut at = 0;
    while let Some(offset) = text[at..].find(is_name_char) {
        let start = at + offset;
        at = text[start..].find(|c| !is_name_char(c)).map_or(text.len(), |length| start + length);
        let name = Name { text, start, end: at };
        if name.is_secret() {
            let values = if name.is_flag() { name.flag_values() } else { name.assigned_values() };
            at = values.last().map_or(at, |last| last.value.end.max(at));
            found.extend(values.into_iter().map(|word| word.value).filter(|value| !value.is_empty()));
        }
    }
    found
}

struct Name<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

impl<'a> Name<'a> {
    fn spelling(&self) -> &'a str {
        &self.text[self.start..self.end]
    }

    /// What stands before the name on its line.
    fn lead(&self) -> &'a str {
        line_before(self.text, self.start)
    }

    fn in_query(&self) -> bool {
        self.lead().ends_with(['?', '&']) && !self.lead().ends_with("&&")
    }

    fn is_secret(&self) -> bool {
        let after_command = |command: &str| self.lead().contains(command);
        match self.spelling() {
            "-u" | "--user" => after_command("curl "),
            "-p" => after_command(" login ") && !after_command(" run "),
            "sig" | "signature" | "Signature" | "X-Amz-Signature" => self.in_query(),
            name => is_secret_name(name),
        }
    }

    /// Word processors turn `--` into a dash.
    fn is_flag(&self) -> bool {
        self.spelling().starts_with('-') || self.lead().ends_with(['–', '—'])
    }

    /// The quote that opens just before the name.
    fn quote(&self) -> Option<char> {
        self.lead().chars().next_back().filter(|c| matches!(c, '"' | '\''))
    }

    /// Where the name ends, past its closing quote if it has one.
    fn outer_end(&self) -> usize {
        let closed = self.quote().and_then(|quote| self.text[self.end..].trim_start_matches('\\').strip_prefix(quote));
        closed.map_or(self.end, |rest| self.text.len() - rest.len())
    }

    fn flag_values(&self) -> Vec<Word> {
        let end = self.outer_end();
        let rest = &self.text[end..];
        if rest.trim_start_matches(' ').starts_with(['=', ':']) {
            return self.assigned_values();
        }
        if rest.starts_with('`') && !rest[1..].starts_with('\n') {
            return Vec::new(); // Markdown that only mentions the flag
        }
        // vLLM takes any number of keys after one flag.
        let takes_many = self.spelling().to_ascii_lowercase().replace(['-', '_'], "").contains("apikey");
        let stops = if rest.starts_with(',') { ",]" } else { "" };
        let mut values: Vec<Word> = Vec::new();
        let mut at = end;
        while let Some(start) = self.next_argument(at, values.is_empty()) {
            let word = word_at(self.text, start, stops);
            let value = &self.text[word.value.clone()];
            if word.end == start || is_flag(value) || (!values.is_empty() && is_next_part_of_command(value)) {
                break;
            }
            at = word.end;
            values.push(word);
            if !takes_many {
                break;
            }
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
                let same_block = indent(next) > 0 && indent(next) >= indent(self.lead());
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

    fn assigned_values(&self) -> Vec<Word> {
        let end = self.outer_end();
        let after_name = self.text[end..].trim_start_matches([']', '*']);
        let spaced = after_name.trim_start_matches([' ', '\t']);
        let Some(separator) = [":=", ":-", "?=", "=>", "=", ":"].into_iter().find(|sign| spaced.starts_with(sign))
        else {
            return self.unsigned_value().into_iter().collect();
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
            let is_prose = separator == ":" && self.is_ordinary_word() && !self.stands_like_a_credential(word);
            !is_prose && !is_flag(value) && !matches!(value, "null" | "None" | "true" | "false" | "True" | "False")
        });
        values
    }

    fn values_at(&self, start: usize, after_colon: bool) -> Vec<Word> {
        let rest = &self.text[start..];
        let line = rest.split('\n').next().unwrap_or_default();
        let quoted_name = self.outer_end() > self.end;
        let is_quoted = rest.trim_start_matches('\\').starts_with(['"', '\'']);
        if rest.starts_with('[') && !line.starts_with("[REDACTED") {
            return self.array_items(start + 1);
        }
        if after_colon && matches!(line.trim(), "" | "|" | ">" | "|-" | ">-") {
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
            () => "",
        };
        vec![word_at(self.text, start, stops)]
    }

    fn array_items(&self, mut at: usize) -> Vec<Word> {
        let mut items = Vec::new();
        loop {
            let start = self.text.len() - self.text[at..].trim_start_matches([',', ' ', '\t', '\n']).len();
            let word = word_at(self.text, start, ",]{");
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

    /// `ENV KEY value`, and Kubernetes' `name: KEY` followed by `value: …`.
    fn unsigned_value(&self) -> Option<Word> {
        let command = self.lead().split_whitespace().next_back()?;
        let mut rest = self.text[self.outer_end()..].trim_start_matches([',', ' ', '\t', '\n']);
        if !matches!(command, "ENV" | "setenv" | "setx" | "-x" | "-gx" | "-Ux") {
            let after_key = rest.trim_start_matches(['"', '\'']).strip_prefix("value")?;
            rest = after_key.trim_start_matches(['"', '\'']).strip_prefix(':')?.trim_start();
        }
        let word = word_at(self.text, self.text.len() - rest.len(), "");
        (!is_flag(&self.text[word.value.clone()])).then_some(word)
    }

    /// As in "time to first token: 37 ms".
    fn is_ordinary_word(&self) -> bool {
        matches!(self.spelling(), "key" | "Key" | "token" | "Token")
            && !self.lead().split_whitespace().next_back().is_some_and(is_credential_kind)
    }

    fn stands_like_a_credential(&self, word: &Word) -> bool {
        let value = &self.text[word.value.clone()];
        let is_a_field = self.quote().is_some() || matches!(self.lead().trim_start(), "" | "- ");
        let is_mixed = value.contains(|c: char| c.is_ascii_digit()) && value.contains(char::is_alphabetic);
        !value.contains(' ') && (is_a_field || (value.len() >= 8 && is_mixed))
    }
}

/// Bounded, so that one endless line costs no more than many short ones.
fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(400))..at];
    near.rsplit('\n').next().unwrap_or(near)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// A generated key can begin with a dash too, but does not read like an option.
fn is_flag(word: &str) -> bool {
    let name = word.split(['=', ' ']).next().unwrap_or(word);
    let is_lower_case = name.chars().all(|c| is_name_char(c) && !c.is_ascii_uppercase());
    name.starts_with('-') && (name.len() <= 5 || (is_lower_case && name.starts_with("--")))
}

/// After a first key: a model, a path, a redirection or the next YAML key rather than another key.
fn is_next_part_of_command(word: &str) -> bool {
    let is_path = word.contains('/') && word.contains(['-', '.', ':']);
    let is_redirection = word.trim_start_matches(['1', '2']).starts_with(['>', '<']) && word != super::REDACTED;
    is_path || is_redirection || word.ends_with(':') || word.starts_with(['#', '&', '|', ';'])
}
