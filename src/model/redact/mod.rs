//! Takes secrets and home directories out of free text, and leaves every other character alone.
//! Where text can be read two ways, the reading that hides more wins.

mod names;
mod places;
mod shapes;
mod values;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

pub use names::is_secret_name;
pub use places::hide_addresses;

pub const REDACTED: &str = "<redacted>";

pub fn redact(text: &str) -> String {
    let text = replace(text, secrets(text), REDACTED);
    replace(&text, places::homes(&text), "$HOME")
}

/// Whether a file's text holds a secret anywhere, also in fields that no reader copies.
/// Files are large and secrets rare, so only the surroundings of a few cues are examined.
pub fn holds_secret(text: &str) -> bool {
    const BEFORE: usize = 80;
    const AFTER: usize = 400;
    static CUES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let cues = names::CUES.iter().chain(shapes::CUES).copied().chain(shapes::prefixes());
        AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(cues).ok()
    });
    let mut examined = 0;
    CUES.iter().flat_map(|cues| cues.find_iter(text)).any(|cue| {
        let is_a_name = cue.pattern().as_usize() < names::CUES.len();
        if cue.end() + AFTER / 2 < examined || (is_a_name && !is_secret_name(names::name_around(text, cue.start()))) {
            return false;
        }
        examined = cue.end() + AFTER;
        let start = text.floor_char_boundary(cue.start().saturating_sub(BEFORE));
        let mut window = &text[start..text.floor_char_boundary(examined)];
        if start > 0 {
            window = window.trim_start_matches(names::is_name_char);
        }
        secrets(window).into_iter().any(|secret| is_real(&window[secret]))
    })
}

fn secrets(text: &str) -> Vec<Range<usize>> {
    let mut found = values::of_secret_names(text);
    found.extend(shapes::find(text));
    found
}

/// References and placeholders are redacted like any value, but are no cause for a warning.
fn is_real(value: &str) -> bool {
    const PLACEHOLDERS: [&str; 6] = ["empty", "none", "null", "dummy", "redacted", "[redacted]"];
    value.len() >= 4
        && !value.starts_with(['$', '<', '*', '%', '{', ' '])
        && !PLACEHOLDERS.iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Overlapping spans become one replacement.
fn replace(text: &str, mut spans: Vec<Range<usize>>, replacement: &str) -> String {
    spans.sort_by_key(|span| span.start);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans {
        if let Some(between) = text.get(copied..span.start) {
            result += between;
            result += replacement;
        }
        copied = copied.max(text.ceil_char_boundary(span.end));
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests;
