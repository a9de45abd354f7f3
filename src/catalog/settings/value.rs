//! One value of a settings file, read as leniently as is unambiguous. An empty string unsets an inherited value.

use std::borrow::Cow;
use std::path::Path;

use toml::Spanned;
use toml::de::DeValue;

use super::Merge;
use crate::catalog::{read, slug};
use crate::model::{Date, Text};

/// What the value must be. It never quotes the value, which may be a secret.
pub type Expected = Cow<'static, str>;

pub struct Value<'a> {
    pub toml: &'a Spanned<DeValue<'a>>,
    /// The whole file.
    pub source: &'a str,
    pub path: &'a Path,
}

impl Value<'_> {
    /// A number comes as it was typed, so that `version = 0.10` keeps its zero.
    fn scalar(&self) -> Option<&str> {
        match self.toml.get_ref() {
            DeValue::String(text) => Some(text),
            DeValue::Array(_) | DeValue::Table(_) => None,
            _ => self.source.get(self.toml.span()),
        }
    }

    /// `Ok(None)` for an empty string.
    fn parsed<T>(&self, expected: &'static str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>, Expected> {
        match self.scalar().ok_or(expected)?.trim() {
            "" => Ok(None),
            text => Ok(Some(parse(text).ok_or(expected)?)),
        }
    }

    pub fn line(&self) -> Result<Option<Text>, Expected> {
        Ok(Text::line(self.scalar().ok_or("text in quotes")?))
    }

    pub fn block(&self) -> Result<Option<Text>, Expected> {
        Ok(Text::block(self.scalar().ok_or("text in quotes")?))
    }

    /// A list, or its only item.
    pub fn strings(&self) -> Result<Vec<String>, Expected> {
        let items = self.toml.get_ref().as_array().map_or(std::slice::from_ref(self.toml), |items| items);
        let strings = items.iter().map(|toml| Value { toml, ..*self }.scalar().map(String::from));
        Ok(strings.collect::<Option<_>>().ok_or(r#"a list of text, such as ["a", "b"]"#)?)
    }

    pub fn lines(&self) -> Result<Vec<Text>, Expected> {
        Ok(self.strings()?.iter().filter_map(|line| Text::line(line)).collect())
    }

    pub fn flag(&self) -> Result<bool, Expected> {
        match self.scalar().map(|text| text.trim().to_lowercase()).as_deref() {
            Some("true" | "yes" | "on" | "1") => Ok(true),
            Some("false" | "no" | "off" | "0") => Ok(false),
            _ => Err("true or false".into()),
        }
    }

    pub fn merge(&self) -> Result<Merge, Expected> {
        match (self.flag(), self.line()) {
            (Ok(true), _) => Ok(Merge::Folder),
            (Ok(false), _) => Ok(Merge::Never),
            (_, Ok(name)) => Ok(name.map_or(Merge::Sweeps, Merge::Named)),
            _ => Err("true, false or a name in quotes".into()),
        }
    }

    /// Zero is how people write "none", as for the GPUs of a machine without one.
    pub fn quantity<T>(&self, unit: fn(f64) -> Option<T>) -> Result<Option<T>, Expected> {
        Ok(self.parsed("a number without a unit, such as 96 or 2.5", number)?.and_then(unit))
    }

    pub fn count(&self) -> Result<Option<u32>, Expected> {
        let whole = |text: &str| number(text).filter(|n| n.fract() == 0.0 && *n <= f64::from(u32::MAX));
        Ok(self.parsed("a whole number, such as 2", whole)?.map(|n| n as u32).filter(|n| *n > 0))
    }

    pub fn date(&self) -> Result<Option<Date>, Expected> {
        self.parsed("a date such as 2026-02-10 or 2026-02-10T10:19:11", Date::parse)
    }

    pub fn slug(&self) -> Result<Option<String>, Expected> {
        const EXPECTED: &str = "up to 80 letters, digits, `-`, `_` and `.`, with a letter or digit at each end, \
                                and neither a secret nor a reserved name such as `con`";
        self.parsed(EXPECTED, |text| {
            Some(text.to_ascii_lowercase()).filter(|slug| slug::is_usable(slug) && Text::new(text).as_str() == text)
        })
    }

    pub fn base_url(&self) -> Result<Option<String>, Expected> {
        self.parsed("the site's address, such as \"https://example.org/speed/\", without a login or a query", |text| {
            let (host, _) = text
                .strip_prefix("https://")
                .or(text.strip_prefix("http://"))
                .map(|rest| rest.split_once('/').unwrap_or((rest, "")))?;
            let is_odd = |c: char| c.is_whitespace() || c.is_control() || "?#\"<>\\".contains(c);
            (!host.is_empty() && !host.contains('@') && !text.contains(is_odd)).then(|| text.into())
        })
    }

    /// The content of the file named. It is published, so nothing but a stylesheet will do.
    pub fn stylesheet(&self) -> Result<Option<String>, Expected> {
        let css = |name: &str| name.to_lowercase().ends_with(".css").then(|| self.path.with_file_name(name));
        let Some(path) = self.parsed("the path of a .css file", css)? else { return Ok(None) };
        let unreadable = |fault| format!("a path from this folder to a stylesheet, but {} {fault}", path.display());
        Ok(Some(read::text(&path).map_err(unreadable)?))
    }
}

fn number(text: &str) -> Option<f64> {
    text.replace('_', "").parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
}
