//! A parameter's value: a number, a flag or text.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::model::human;
use crate::model::text::Text;

/// Compares as what it means, so `512` equals `"512"` and `true` equals `1`, and reads as it was written.
#[derive(Debug, Clone)]
pub struct Value {
    written: Text,
    meaning: Meaning,
    /// Also of text such as `0.90`, which is no number but has a place among them.
    amount: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Meaning {
    Number(f64),
    Flag(bool),
    Text,
}

impl Value {
    /// A number or a flag if the text is written as one would be: `32k` is 32,768, but `7.10` is not 7.1.
    pub fn parse(written: Text) -> Self {
        let is = |words: [&str; 3]| words.iter().any(|word| written.eq_ignore_ascii_case(word));
        let amount = number(&written);
        let meaning = match amount {
            Some(number) if !has_idle_zeros(&written) => Meaning::Number(number),
            None if is(["true", "yes", "on"]) => Meaning::Flag(true),
            None if is(["false", "no", "off"]) => Meaning::Flag(false),
            _ => Meaning::Text,
        };
        Self { written, meaning, amount }
    }

    /// As [`Value::parse`], where a comma can only group thousands.
    pub fn parse_length(written: Text) -> Self {
        let amount = number(&written.replace(',', ""));
        Self { meaning: amount.map_or(Meaning::Text, Meaning::Number), written, amount }
    }

    /// Text even if it looks like a number, as the version 1.10 does.
    pub fn of_text(written: Text) -> Self {
        Self { written, meaning: Meaning::Text, amount: None }
    }

    pub fn of_number(number: f64) -> Self {
        Self { written: Text::of_number(number), meaning: Meaning::Number(number), amount: Some(number) }
    }

    pub fn text(&self) -> &Text {
        &self.written
    }

    pub fn meaning(&self) -> Meaning {
        self.meaning
    }

    /// For an axis or a sum. Two values with one number may still differ.
    pub fn number(&self) -> Option<f64> {
        self.amount
    }

    /// Tools write one switch as `true` in one version and `1` in the next.
    fn rank(&self) -> Option<f64> {
        match self.meaning {
            Meaning::Number(number) => Some(number + 0.0),
            Meaning::Flag(flag) => Some(f64::from(u8::from(flag))),
            Meaning::Text => None,
        }
    }
}

/// Only plain decimals: a commit such as `12e4` is no number, and a long serial would lose its last digits.
fn number(text: &str) -> Option<f64> {
    let (digits, scale) = text.strip_suffix(['k', 'K']).map_or((text, 1.0), |digits| (digits, 1024.0));
    let is_plain = digits.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte));
    let number = digits.parse::<f64>().ok().filter(|number| is_plain && number.abs() < 1e15)?;
    Some(number * scale)
}

/// Programs write whole numbers as `1.0` or `1.00`. Other zeros may matter, as in a version.
fn has_idle_zeros(text: &str) -> bool {
    let digits = text.trim_start_matches('-').trim_end_matches(['k', 'K']);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    (whole.len() > 1 && whole.starts_with('0')) || (fraction.ends_with('0') && !fraction.trim_matches('0').is_empty())
}

/// Numbers come first. Within text, numbers sort as numbers too.
impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        let spelling = |value: &Self| value.rank().is_none().then(|| value.written.clone());
        match (self.rank().or(self.amount), other.rank().or(other.amount)) {
            (Some(own), Some(theirs)) => own.total_cmp(&theirs).then_with(|| spelling(self).cmp(&spelling(other))),
            (None, None) => human::natural_order(&self.written, &other.written),
            (own, other) => own.is_none().cmp(&other.is_none()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank() && (self.rank().is_some() || self.written == other.written)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.rank() {
            Some(number) => number.to_bits().hash(state),
            None => self.written.hash(state),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.written)
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.meaning {
            Meaning::Number(number) if number.fract() == 0.0 && number.abs() < 1e18 => out.serialize_i64(number as i64),
            Meaning::Number(number) => out.serialize_f64(number),
            Meaning::Flag(flag) => out.serialize_bool(flag),
            Meaning::Text => out.serialize_str(&self.written),
        }
    }
}
