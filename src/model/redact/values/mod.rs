//! Finds the values that follow a secret's name, in shell, JSON, YAML, TOML, headers and URLs.

use std::ops::Range;

use super::names::{is_credential_kind, is_name_char, is_secret_name};

mod assigned;
mod flags;
mod unsigned;
mod word;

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

    /// As `lead`, with the lines that it continues.
    fn command_so_far(&self) -> &'a str {
        let near = &self.text[self.text.ceil_char_boundary(self.start.saturating_sub(400))..self.start];
        let break_before = near.rmatch_indices('\n').find(|(at, _)| !near[..*at].ends_with('\\'));
        break_before.map_or(near, |(at, _)| &near[at + 1..])
    }

    fn pipes_a_password(&self) -> bool {
        let line = first_line(&self.text[self.end..self.text.floor_char_boundary(self.end + 400)]);
        line.split_once('|').is_some_and(|(_, command)| command.contains("-stdin") || command.contains("--with-token"))
    }

    fn in_query(&self) -> bool {
        self.lead().ends_with(['?', '&']) && !self.lead().ends_with("&&")
    }

    fn is_secret(&self) -> bool {
        let after_command = |command: &str| self.command_so_far().contains(command);
        match self.spelling() {
            "echo" => self.pipes_a_password(),
            "--user" => after_command("curl "),
            name if name.starts_with("-u") && after_command("curl ") => true,
            "-p" => after_command(" login ") && !after_command(" run "),
            "sig" | "signature" | "Signature" | "X-Amz-Signature" => self.in_query(),
            name => is_secret_name(name),
        }
    }

    /// Word processors turn `--` into a dash.
    fn is_flag(&self) -> bool {
        self.spelling().starts_with('-') || self.spelling() == "echo" || self.lead().ends_with(['–', '—'])
    }

    /// The quote that opens just before the name.
    fn quote(&self) -> Option<char> {
        self.lead().chars().next_back().filter(|c| matches!(c, '"' | '\'' | '`'))
    }

    /// Where the name ends, past its closing quote if it has one.
    fn outer_end(&self) -> usize {
        let closed = self.quote().and_then(|quote| self.text[self.end..].trim_start_matches('\\').strip_prefix(quote));
        closed.map_or(self.end, |rest| self.text.len() - rest.len())
    }

    /// As in "time to first token: 37 ms".
    fn is_ordinary_word(&self) -> bool {
        matches!(self.spelling(), "key" | "Key" | "token" | "Token")
            && !self.lead().split_whitespace().next_back().is_some_and(is_credential_kind)
    }
}

/// Bounded, so that one endless line costs no more than many short ones.
fn line_before(text: &str, at: usize) -> &str {
    let near = &text[text.ceil_char_boundary(at.saturating_sub(400))..at];
    near.rsplit('\n').next().unwrap_or(near)
}

fn first_line(text: &str) -> &str {
    text.split('\n').next().unwrap_or(text)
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
