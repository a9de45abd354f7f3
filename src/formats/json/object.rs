//! One JSON object of a file: cheap to recognise by its keys, and parsed once into a reader's own types.

use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::Words;
use super::outline::top_level_keys;
use crate::formats::fault::Fault;
use crate::model::Text;

pub struct Object<'a> {
    text: &'a str,
    offset: usize,
    keys: Vec<Range<usize>>,
    file_name: &'a str,
}

impl<'a> Object<'a> {
    pub(super) fn new(text: &'a str, offset: usize, keys: Vec<Range<usize>>) -> Self {
        Self { text, offset, keys, file_name: "" }
    }

    pub fn in_file(self, file_name: &'a str) -> Self {
        Self { file_name, ..self }
    }

    /// Some tools record a fact nowhere else.
    pub fn file_name(&self) -> &'a str {
        self.file_name
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Of the top level.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.keys.iter().filter_map(|key| self.text.get(key.clone()))
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys().any(|own| own == key)
    }

    pub fn has_all(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.has(key))
    }

    /// Whether the key occurs at any depth.
    pub fn mentions(&self, key: &str) -> bool {
        memchr::memmem::find(self.text.as_bytes(), format!("\"{key}\"").as_bytes()).is_some()
    }

    /// The top-level string, number or flag under `key`, as text.
    pub fn scalar(&self, key: &str) -> Option<String> {
        self.scalars(|own| own == key).next().map(|(_, value)| value)
    }

    /// Each top-level string, number or flag whose key is wanted.
    pub fn scalars(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'a str, String)> {
        let fields = self.fields().filter(move |(key, value)| wanted(key) && !value.starts_with(['[', '{']));
        fields.filter_map(|(key, value)| Some((key, first_value::<Words>(value)?.into_string()?)))
    }

    /// The JSON of each top-level object or list whose key is wanted.
    pub fn nested(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'a str, &'a str)> {
        let fields = self.fields().filter(move |(key, value)| wanted(key) && value.starts_with(['[', '{']));
        fields.filter_map(|(key, value)| Some((key, first_value::<&RawValue>(value)?.get())))
    }

    /// Each key, and the text from its value on.
    fn fields(&self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.keys.iter().filter_map(|key| {
            let value = self.text.get(key.end + 1..)?.trim_start().strip_prefix(':')?.trim_start();
            Some((self.text.get(key.clone())?, value))
        })
    }

    /// A value that [`Object::parse`] left raw, if it is an object.
    pub fn inner(&self, value: &'a RawValue) -> Option<Self> {
        let text = value.get();
        text.starts_with('{').then(|| Self::new(text, self.offset_of(text), top_level_keys(text)))
    }

    fn offset_of(&self, inner: &str) -> usize {
        self.offset + inner.as_ptr().addr().saturating_sub(self.text.as_ptr().addr())
    }

    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T, Fault> {
        parse_at(self.text, self.offset)
    }

    /// Parses a value that [`Object::parse`] left raw.
    pub fn parse_inner<T: Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T, Fault> {
        parse_at(value.get(), self.offset_of(value.get()))
    }

    pub fn check_syntax(&self) -> Result<(), Fault> {
        self.parse::<IgnoredAny>().map(drop)
    }

    /// A fault of this object as a whole.
    pub fn fault(&self, what_and_remedy: impl Into<String>) -> Fault {
        Fault::At(self.offset, what_and_remedy.into())
    }
}

fn first_value<'a, T: Deserialize<'a>>(text: &'a str) -> Option<T> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text)).ok()
}

pub(super) fn parse_at<'a, T: Deserialize<'a>>(text: &'a str, offset: usize) -> Result<T, Fault> {
    serde_json::from_str(text).map_err(|error| {
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
        Fault::At(offset + at, explain(&error, &text[..at]))
    })
}

fn explain(error: &serde_json::Error, before: &str) -> String {
    let whole = error.to_string();
    // The message may quote a value from the file.
    let what = Text::message(whole.rsplit_once(" at line ").map_or(&whole, |(what, _)| what));
    if error.is_eof() {
        "the file ends in the middle of its JSON, so it was cut off. Copy it again, or rerun the test".into()
    } else if error.is_syntax() {
        format!("not valid JSON: {what}. Correct it there, or save the result again")
    } else if what.contains("the limit") {
        what.to_string()
    } else {
        let field = last_key(before).filter(|_| !what.contains(" field `")).map(|key| format!("in `{key}`: "));
        format!("{}{what}. Correct it there, or save the result again", field.unwrap_or_default())
    }
}

/// The key of the value that `before` ends in, unless that value is an object.
fn last_key(before: &str) -> Option<Text> {
    let (head, value) = before.rsplit_once("\":")?;
    let key = head.rsplit_once('"')?.1;
    (!value.contains(['}', '\n']) && key.len() <= 64).then(|| Text::new(key))
}
