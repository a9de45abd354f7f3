//! Where one shell word or quoted string ends.

use std::ops::Range;

pub struct Word {
    /// What to hide: the inside of a quoted string, or else the whole word.
    pub value: Range<usize>,
    pub end: usize,
}

impl Word {
    pub fn bare(value: Range<usize>) -> Self {
        Self { end: value.end, value }
    }
}

/// The word that begins at `start`. Outside quotes it also ends at any character of `stops`.
pub fn word_at(text: &str, start: usize, stops: &str) -> Word {
    let mut at = start;
    let mut only_string = None;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        if c.is_whitespace() || stops.contains(c) || ends_word(rest) {
            break;
        }
        if let Some((opening, closing)) = quotes(rest) {
            if at > start && closes_outer_string(text, at, opening) {
                break;
            }
            let inside = at + opening.len()..string_end(text, at + opening.len(), closing);
            let end = inside.end + if text[inside.end..].starts_with(closing) { closing.len() } else { 0 };
            only_string = (at == start && !opening.starts_with('$')).then_some((inside, end));
            at = end;
        } else {
            let escaped = rest.strip_prefix('\\').and_then(|after| after.chars().next());
            at += c.len_utf8() + escaped.map_or(0, char::len_utf8);
        }
    }
    match only_string {
        Some((value, end)) if end == at => Word { value, end },
        _ => Word::bare(start..at),
    }
}

/// Punctuation can be part of a password, so it ends the word only when nothing of the word follows.
fn ends_word(rest: &str) -> bool {
    if let Some(next_line) = rest.strip_prefix("\\\n") {
        return next_line.is_empty() || next_line.starts_with([' ', '\t', '\n', '-']);
    }
    let next_variable =
        rest.strip_prefix([',', ';']).map(|next| next.trim_start_matches(|c: char| c.is_ascii_uppercase() || c == '_'));
    if next_variable.is_some_and(|after| after.starts_with('=') && rest.len() - after.len() > 2) {
        return true;
    }
    let ahead = &rest[..rest.floor_char_boundary(16)];
    let after = ahead.trim_start_matches([';', '&', '|', ',', ')', ']', '}', '`']);
    let after = if after.len() < ahead.len() { after.trim_start_matches(['.', '"', '\'']) } else { after };
    let punctuation = ahead.len() - after.len();
    rest.starts_with("&&") || (punctuation > 0 && rest[punctuation..].chars().next().is_none_or(char::is_whitespace))
}

fn quotes(rest: &str) -> Option<(&'static str, &'static str)> {
    #[rustfmt::skip]
    const PAIRS: [(&str, &str); 14] = [
        ("'\\''", "'\\''"), ("'\"'\"'", "'\"'\"'"),
        ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'"), ("\\\"", "\\\""), ("“", "”"), ("‘", "’"),
        ("$(", ")"), ("${{", "}}"), ("${", "}"), ("$'", "'"), ("`", "`"),
    ];
    PAIRS.into_iter().find(|(opening, _)| rest.starts_with(opening))
}

/// As the last quote of `sh -c "serve --api-key abc"` does.
fn closes_outer_string(text: &str, at: usize, quote: &str) -> bool {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(4096))..at];
    let next = text[at + quote.len()..].chars().next();
    let nothing_follows = next.is_none_or(|c| c.is_whitespace() || ",;)]}\"'".contains(c));
    let after = &text[at + quote.len()..];
    nothing_follows && (before.matches(quote).count() % 2 == 1 || ends_word(after) || !after.contains(quote))
}

/// A string that never closes ends with its line.
fn string_end(text: &str, start: usize, closing: &str) -> usize {
    let mut chars = text[start..].char_indices();
    while let Some((offset, c)) = chars.next() {
        if text[start + offset..].starts_with(closing) {
            return start + offset;
        }
        if c == '\\' && closing != "'" {
            chars.next();
        }
    }
    text[start..].find('\n').map_or(text.len(), |length| start + length)
}
