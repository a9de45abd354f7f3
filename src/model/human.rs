//! Numbers as people read them. `assets/numbers.js` rounds the same way.

use std::cmp::Ordering;

use compact_str::{CompactString, format_compact};

use super::units::Tokens;

/// Stands for a figure that was not measured.
pub const MISSING: &str = "—";

/// Text of a few characters, such as a figure. It needs no allocation, and a page has hundreds.
pub type ShortText = CompactString;

/// `81,742`
pub fn count(value: u64) -> String {
    grouped(value).into()
}

fn grouped(value: u64) -> ShortText {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value);
    let first = (digits.len() - 1) % 3 + 1;
    (first..digits.len()).step_by(3).fold(digits[..first].into(), |text, at| text + "," + &digits[at..at + 3])
}

/// `1 request`, `16 requests`
pub fn counted(value: usize, noun: &str) -> String {
    [grouped(value as u64).as_str(), " ", noun, if value == 1 { "" } else { "s" }].concat()
}

/// `2,724.9`. A measured value never reads as zero.
pub fn tenths(value: f64) -> ShortText {
    tenths_of(value, "")
}

fn tenths_of(value: f64, unit: &'static str) -> ShortText {
    const TENTHS: [&str; 10] = [".0", ".1", ".2", ".3", ".4", ".5", ".6", ".7", ".8", ".9"];
    match (value * 10.0).round() as u64 {
        _ if value >= 1e15 => format_compact!("{value:.1e}{unit}"),
        0 if value > 0.0 => format_compact!("<0.1{unit}"),
        tenths => grouped(tenths / 10) + TENTHS[(tenths % 10) as usize] + unit,
    }
}

/// `30`, `1.5`, `0.25`: a setting rather than a measurement, so without padding.
pub fn plain(value: f64) -> String {
    if value.fract() == 0.0 && (0.0..1e15).contains(&value) {
        count(value as u64)
    } else if (0.01..1e15).contains(&value) {
        let text = format!("{value:.2}");
        text.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        format!("{value:.1e}")
    }
}

/// For a command that the user will paste. A leading `~/` and a `name=` stay outside the quotes, where they work.
pub fn shell_word(word: &str) -> String {
    let name =
        word.find('=').filter(|end| word[..*end].chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c)));
    let (name, value) = word.split_at(name.map_or(0, |end| end + 1));
    let (home, rest) = value.split_at(if value.starts_with("~/") { 2 } else { 0 });
    let quoted = shlex::Quoter::new().allow_nul(true).quote(rest).unwrap_or(rest.into());
    format!("{name}{home}{quoted}")
}

/// `2,724.9`, then `11.6K`, then `1.2M`.
pub fn speed(tok_s: f64) -> ShortText {
    if tok_s < 9_999.95 {
        tenths(tok_s)
    } else if tok_s < 999_950.0 {
        tenths_of(tok_s / 1e3, "K")
    } else {
        tenths_of(tok_s / 1e6, "M")
    }
}

/// `2,619 ms`, then `12.3 s`.
pub fn wait(ms: f64) -> ShortText {
    if ms < 0.95 {
        gap(ms)
    } else if ms < 9_999.5 {
        grouped(ms.round() as u64) + " ms"
    } else {
        seconds(ms / 1000.0)
    }
}

/// `4.7 ms`
pub fn gap(ms: f64) -> ShortText {
    tenths_of(ms, " ms")
}

/// `30.0 s`
pub fn seconds(value: f64) -> ShortText {
    tenths_of(value, " s")
}

/// `1,332`, `24.5`, `2.41`, `0.0775`: three digits, for a figure of any size.
pub fn significant(value: f64) -> ShortText {
    match value {
        0.0 => "0".into(),
        99.95..1e15 => grouped(value.round() as u64),
        9.995.. => tenths(value),
        0.9995.. => format_compact!("{value:.2}"),
        0.09995.. => format_compact!("{value:.3}"),
        0.001.. => format_compact!("{value:.4}"),
        _ => format_compact!("{value:.2e}"),
    }
}

/// `61.5%`
pub fn percent(value: f64) -> ShortText {
    tenths_of(value, "%")
}

/// `1.80`, or `0.0432`: two decimals, or three digits for small amounts.
pub fn money(amount: f64) -> ShortText {
    match amount {
        0.1..1e9 => format_compact!("{amount:.2}"),
        0.01..0.1 => format_compact!("{amount:.4}"),
        0.001..0.01 => format_compact!("{amount:.5}"),
        _ => format_compact!("{amount:.2e}"),
    }
}

/// `+4.2%`, `−11.0%`, `0.0%`
pub fn change(percent: f64) -> String {
    match percent {
        _ if percent.abs() < 0.05 => "0.0%".into(),
        ..0.0 => format!("−{}%", tenths(-percent)),
        _ => format!("+{}%", tenths(percent)),
    }
}

/// `512`, `1.5K`, `32K`, counting K = 1,024. Close lengths can share a label; an axis tells them apart.
pub fn context(tokens: Tokens) -> String {
    if tokens.0 < 1024 {
        return count(tokens.0);
    }
    let k = tokens.0 as f64 / 1024.0;
    if k >= 10.0 || ((k * 10.0).round() as u64).is_multiple_of(10) {
        count(k.round() as u64) + "K"
    } else {
        format!("{}K", tenths(k))
    }
}

/// `8`, `8 and 16`, `8, 16 and 32`
pub fn list<S: AsRef<str>>(items: &[S]) -> String {
    let mut text = String::new();
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            text += if index + 1 == items.len() { " and " } else { ", " };
        }
        text += item.as_ref();
    }
    text
}

pub fn capitalized(text: &str) -> String {
    let mut chars = text.chars();
    let mut capitalized = String::with_capacity(text.len() + 1);
    capitalized.extend(chars.next().into_iter().flat_map(char::to_uppercase));
    capitalized + chars.as_str()
}

/// Alphabetical in any letter case, but `v9` before `v10`. Only equal texts are equal.
pub fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &[u8]) -> impl Iterator<Item = (u8, usize, &[u8])> {
        text.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()).map(|part| match part {
            [b'0'..=b'9', ..] => {
                let digits = &part[part.iter().take_while(|digit| **digit == b'0').count()..];
                (b'0', digits.len(), digits)
            }
            _ => (part[0].to_ascii_lowercase(), 0, &[][..]),
        })
    }
    // What both start with decides nothing, unless it ends within a number.
    let shared = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let start = a.as_bytes()[..shared].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1);
    parts(&a.as_bytes()[start..]).cmp(parts(&b.as_bytes()[start..])).then_with(|| a.cmp(b))
}

/// The word that was probably meant, if one is close.
pub fn nearest<'a>(typed: &str, words: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |word: &str| strsim::jaro_winkler(typed, word).max(if word.contains(typed) { 0.85 } else { 0.0 });
    let scored = words.into_iter().map(|word| (likeness(word), word)).filter(|(score, _)| *score > 0.8);
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, word)| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_change_where_rounding_reaches_them() {
        assert_eq!(speed(9_999.94), "9,999.9");
        assert_eq!(speed(9_999.96), "10.0K");
        assert_eq!(speed(999_960.0), "1.0M");
        assert_eq!(wait(9_999.4), "9,999 ms");
        assert_eq!(wait(9_999.6), "10.0 s");
    }

    #[test]
    fn small_values_do_not_read_as_zero() {
        assert_eq!(speed(0.01), "<0.1");
        assert_eq!(wait(0.3), "0.3 ms");
        assert_eq!(plain(0.001), "1.0e-3");
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!(
            [0, 999, 1000, 1_002_003, u64::MAX].map(count),
            ["0", "999", "1,000", "1,002,003", "18,446,744,073,709,551,615"]
        );
        assert_eq!([0.0, 0.5, 999.96, 123_456.7].map(tenths), ["0.0", "0.5", "1,000.0", "123,456.7"]);
    }

    #[test]
    fn contexts_count_in_units_of_1024() {
        let labels = [0, 512, 1024, 1536, 8190, 32_704].map(|n| context(Tokens(n)));
        assert_eq!(labels, ["0", "512", "1K", "1.5K", "8K", "32K"]);
    }
}
