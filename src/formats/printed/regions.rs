//! What a text holds but does not say: comments, what `embed` wrote, struck-out words and the old side of a diff.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::line::{is_rule, unquoted};
use super::stream::has_cue;

#[derive(Default)]
pub struct Regions {
    pub is_embedded: bool,
    /// The line at which an open comment starts, and whether it seems to hold a result.
    pub comment: Option<(usize, bool)>,
    /// The line at which the first git conflict starts.
    pub conflict: Option<usize>,
    /// From a line that holds only `<del>` to the tag that closes it.
    is_struck: bool,
    /// In a code block that is marked as one, or in a part that starts with `@@`.
    is_in_diff: bool,
    is_in_hunk: bool,
}

impl Regions {
    /// What is left of the line, if it counts at all.
    pub fn read<'a>(&mut self, number: usize, line: &'a str, is_in_fence: bool) -> Option<Cow<'a, str>> {
        let text = unquoted(line);
        // A marker in a code block is an example.
        let marker = text.strip_prefix("<!--").and_then(|rest| rest.trim_end().strip_suffix("-->"));
        match marker.filter(|_| self.is_embedded || !is_in_fence).map(|marker| marker.replace(' ', "")) {
            Some(marker) if marker.starts_with("speedmatrix:") => self.is_embedded = true,
            Some(marker) if marker == "/speedmatrix" => self.is_embedded = false,
            _ if line.starts_with("<<<<<<< ") => self.conflict = self.conflict.or(Some(number)),
            _ if is_in_fence && text.starts_with("```") => self.comment = None,
            _ => {}
        }
        if self.is_embedded {
            return None;
        }
        let line = self.new_side(line, text)?;
        let line = if self.comment.is_some() || line.contains("<!--") {
            self.uncommented(number, line)?.into()
        } else {
            Cow::from(line)
        };
        if self.is_struck {
            self.is_struck = !line.contains("</del>") && !line.contains("</strike>");
            return None;
        }
        self.is_struck = !is_in_fence && matches!(line.trim(), "<del>" | "<strike>");
        if line.contains("~~") || line.contains("</") { unstruck(&line).map(Cow::Owned) } else { Some(line) }
    }

    fn new_side<'a>(&mut self, line: &'a str, text: &'a str) -> Option<&'a str> {
        if let Some(language) = text.strip_prefix("```").or_else(|| text.strip_prefix("~~~")) {
            self.is_in_diff = ["diff", "patch"].contains(&language.trim_matches(['`', '~', ' ']));
        }
        self.is_in_hunk =
            text.starts_with("@@ -") || (self.is_in_hunk && (line.is_empty() || line.starts_with([' ', '+', '-'])));
        let Some(rest) = text.strip_prefix(['-', '+']).filter(|_| !is_rule(text)) else { return Some(line) };
        let is_changed_row = rest.trim_start().starts_with('|') && rest.ends_with('|');
        if self.is_in_diff || self.is_in_hunk || is_changed_row {
            text.starts_with('+').then_some(rest)
        } else {
            Some(line)
        }
    }

    fn uncommented(&mut self, number: usize, mut rest: &str) -> Option<String> {
        let mut kept = String::new();
        loop {
            if let Some((_, holds_result)) = &mut self.comment {
                *holds_result = *holds_result || has_cue(rest.as_bytes());
                let Some((_, after)) = rest.split_once("-->") else { break };
                (self.comment, rest) = (None, after);
            }
            let (before, after) = rest.split_once("<!--").unwrap_or((rest, ""));
            // Between backticks, the sign is only quoted.
            if before.len() == rest.len() || (before.ends_with('`') && before.matches('`').count() % 2 == 1) {
                kept += rest;
                break;
            }
            kept += before;
            (self.comment, rest) = (Some((number, false)), after);
        }
        Some(kept).filter(|kept| !kept.trim().is_empty())
    }
}

/// A struck figure leaves its cell empty. Any other cell that is struck whole takes its row along.
fn unstruck(line: &str) -> Option<String> {
    static STRUCK: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i)~~([^~]+)~~|<(?:del|s|strike)>(.*?)</(?:del|s|strike)>").ok());
    let mut is_row_struck = false;
    let kept = STRUCK.as_ref()?.replace_all(line, |found: &Captures| {
        let span = found.get(0).map_or(0..0, |span| span.range());
        let struck = found.get(1).or(found.get(2)).map_or("", |struck| struck.as_str());
        let (before, after) =
            (line[..span.start].trim_end_matches([' ', '*']), line[span.end..].trim_start_matches([' ', '*']));
        let is_edge = |c: Option<char>| c.is_none_or(|c| "|\t,;".contains(c));
        let is_figure = struck.trim_start_matches('*').starts_with(|c: char| c.is_ascii_digit()) && before.len() > 1;
        is_row_struck |=
            struck.contains('|') || (!is_figure && is_edge(before.chars().last()) && is_edge(after.chars().next()));
        ""
    });
    (!is_row_struck).then(|| kept.into_owned())
}
