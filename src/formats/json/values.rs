//! Scalars in every spelling that keeps their meaning. Each may be missing; one that could mean two things is an error.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Unexpected, Visitor};
use serde_json::value::RawValue;

use crate::formats::limits::{MAX_COUNT, MAX_TEXT_BYTES};
use crate::model::{Date, Text, Tokens};

/// A number, also in quotes. `null` and `NaN` are missing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Number(pub Option<f64>);

impl Number {
    /// As a unit of the model, such as `Speed::new`.
    pub fn to<T>(self, unit: impl FnOnce(f64) -> Option<T>) -> Option<T> {
        self.0.and_then(unit)
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0))
    }

    /// Most tools write 0 for "not measured".
    pub fn positive(self) -> Option<f64> {
        self.0.filter(|value| value.is_finite() && *value > 0.0)
    }

    /// For a count that was computed, such as a mean length.
    pub fn rounded(self) -> Option<u64> {
        self.0.filter(|value| (0.0..MAX_EXACT).contains(value)).map(|value| value.round() as u64)
    }
}

const MAX_EXACT: f64 = MAX_COUNT as f64;

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(NumberVisitor)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Number;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number such as 1234.5")
    }

    fn visit_f64<E>(self, value: f64) -> Result<Number, E> {
        Ok(Number(Some(value)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Number, E> {
        Ok(Number(Some(value as f64)))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Number, E> {
        Ok(Number(Some(value as f64)))
    }

    fn visit_unit<E>(self) -> Result<Number, E> {
        Ok(Number(None))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Number, E> {
        let text = text.trim();
        if ["", "nan", "none", "null", "n/a"].iter().any(|word| text.eq_ignore_ascii_case(word)) {
            return Ok(Number(None));
        }
        let value: f64 = text.parse().map_err(|_| E::invalid_value(Unexpected::Str(excerpt(text)), &self))?;
        Ok(Number(Some(value).filter(|value| !value.is_nan())))
    }
}

fn excerpt(text: &str) -> &str {
    &text[..text.floor_char_boundary(200)]
}

/// A whole number of 0 or more, also as `16.0` or `"16"`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Count(pub Option<u64>);

impl Count {
    pub fn tokens(self) -> Option<Tokens> {
        self.0.map(Tokens)
    }

    /// For a count of requests or devices, where 0 means "not set".
    pub fn nonzero(self) -> Option<u32> {
        self.0.and_then(|count| u32::try_from(count).ok()).filter(|count| *count > 0)
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Number::deserialize(input)?.0.filter(|value| value.is_finite()) {
            Some(value) if value.fract() != 0.0 || !(0.0..MAX_EXACT).contains(&value) => {
                Err(de::Error::invalid_value(Unexpected::Float(value), &"a whole number from 0 to 2^53"))
            }
            value => Ok(Self(value.map(|value| value as u64))),
        }
    }
}

/// `true` or `false`, also as 1 or 0, or in quotes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Flag(pub Option<bool>);

impl Flag {
    pub fn is_set(self) -> bool {
        self.0 == Some(true)
    }
}

impl<'de> Deserialize<'de> for Flag {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match <&RawValue>::deserialize(input)?.get().trim_matches('"') {
            "true" | "True" | "1" | "1.0" => Ok(Self(Some(true))),
            "false" | "False" | "0" | "0.0" => Ok(Self(Some(false))),
            "null" | "" => Ok(Self(None)),
            other => Err(de::Error::invalid_value(Unexpected::Other(excerpt(other)), &"true or false")),
        }
    }
}

/// A string, or a number or flag as it is written. A list or an object counts as missing.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Scalar(Option<String>);

impl Scalar {
    pub fn get(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn into_string(self) -> Option<String> {
        self.0
    }

    pub fn is(&self, text: &str) -> bool {
        self.get() == Some(text)
    }

    pub fn line(&self) -> Option<Text> {
        Text::line(self.get()?)
    }

    pub fn block(&self) -> Option<Text> {
        Text::block(self.get()?)
    }

    pub fn date(&self) -> Option<Date> {
        Date::parse(self.get()?)
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(input)?.get();
        let text = match raw.as_bytes() {
            [b'n' | b'[' | b'{', ..] => return Ok(Self(None)),
            bytes if bytes.len() > MAX_TEXT_BYTES => {
                return Err(de::Error::custom("this text is longer than the limit of 1 MiB"));
            }
            [b'"', ..] if raw.contains('\\') => unquote(raw),
            [b'"', ..] => raw.trim_matches('"').to_owned(),
            _ => raw.to_owned(),
        };
        Ok(Self(Some(text).filter(|text| !text.trim().is_empty())))
    }
}

/// Python writes half of a surrogate pair where it cut a string, which serde takes only as bytes.
fn unquote(raw: &str) -> String {
    struct Lossy;

    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }

    serde_json::Deserializer::from_str(raw).deserialize_bytes(Lossy).unwrap_or_default()
}

/// Whether a string holds anything, without keeping it.
pub struct NonEmpty(pub bool);

impl<'de> Deserialize<'de> for NonEmpty {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(!matches!(<&RawValue>::deserialize(input)?.get(), "\"\"" | "null")))
    }
}
