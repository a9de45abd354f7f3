//! One JSON object of a file, split into its fields. Recognising it needs only the keys, and a reader parses only
//! the values that it names.

use std::fmt;

use serde::de::value::MapDeserializer;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde::forward_to_deserialize_any;
use serde_json::value::RawValue;

use super::explain::explain;
use super::values::Scalar;
use crate::formats::fault::Fault;

/// No result has nearly this many fields. An object with more, such as a tokenizer's vocabulary, counts as empty.
const MAX_FIELDS: usize = 4096;

pub struct Object<'a> {
    text: &'a str,
    offset: usize,
    fields: Vec<(&'a str, &'a RawValue)>,
    path: &'a str,
}

impl<'a> Object<'a> {
    /// The object that `text` starts with. `offset` is its place in the file.
    pub(super) fn at_start_of(text: &'a str, offset: usize, path: &'a str) -> serde_json::Result<Self> {
        let mut values = serde_json::Deserializer::from_str(text).into_iter();
        let Fields(fields) = values.next().transpose()?.unwrap_or_default();
        Ok(Self { text: &text[..values.byte_offset()], offset, fields, path })
    }

    /// Of its file. Some tools record a fact nowhere else.
    pub fn path(&self) -> &'a str {
        self.path
    }

    pub fn size(&self) -> usize {
        self.text.len()
    }

    /// Of the top level.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        self.fields.iter().map(|(key, _)| *key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys().any(|own| own == key)
    }

    pub fn has_all(&self, keys: &[&str]) -> bool {
        keys.iter().all(|key| self.has(key))
    }

    /// The field `key`, as it is written.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.fields.iter().find(|(own, _)| *own == key).map(|(_, value)| value.get())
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
        let fields = self.fields.iter().filter(move |(key, value)| wanted(key) && !is_nested(value));
        fields.filter_map(|(key, value)| Some((*key, Scalar::deserialize(*value).ok()?.into_string()?)))
    }

    /// The JSON of each top-level object or list whose key is wanted.
    pub fn nested(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'a str, &'a str)> {
        let fields = self.fields.iter().filter(move |(key, value)| wanted(key) && is_nested(value));
        fields.map(|(key, value)| (*key, value.get()))
    }

    /// A value that [`Object::parse`] left raw, if it is an object.
    pub fn inner(&self, value: &'a RawValue) -> Option<Self> {
        Self::at_start_of(value.get(), self.offset_of(value), self.path).ok()
    }

    /// The field `key`, or the default if there is none.
    pub fn get<T: Deserialize<'a> + Default>(&self, key: &str) -> Result<T, Fault> {
        let Some((_, value)) = self.fields.iter().find(|(own, _)| *own == key) else { return Ok(T::default()) };
        T::deserialize(*value).map_err(|error| explain(&error, value.get(), self.offset_of(value), Some(key)))
    }

    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T, Fault> {
        // An error in one field does not know its place in the file. Parsing the whole text finds it.
        T::deserialize(self).or_else(|_| parse_at(self.text, self.offset))
    }

    /// Parses a value that [`Object::parse`] left raw.
    pub fn parse_inner<T: Deserialize<'a>>(&self, value: &'a RawValue) -> Result<T, Fault> {
        parse_at(value.get(), self.offset_of(value))
    }

    /// A fault of this object as a whole.
    pub fn fault(&self, what_and_remedy: impl Into<String>) -> Fault {
        Fault::At(self.offset, what_and_remedy.into())
    }

    fn offset_of(&self, value: &RawValue) -> usize {
        self.offset + value.get().as_ptr().addr().saturating_sub(self.text.as_ptr().addr())
    }
}

fn is_nested(value: &RawValue) -> bool {
    value.get().starts_with(['[', '{'])
}

fn parse_at<'a, T: Deserialize<'a>>(text: &'a str, offset: usize) -> Result<T, Fault> {
    serde_json::from_str(text).map_err(|error| explain(&error, text, offset, None))
}

/// A struct is given only the fields that it names, so per-request lists are not walked a second time.
impl<'a> Deserializer<'a> for &Object<'a> {
    type Error = serde_json::Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_map(MapDeserializer::new(self.fields.iter().copied()))
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, names: &[&str], visitor: V) -> serde_json::Result<V::Value> {
        visitor.visit_map(MapDeserializer::new(self.fields.iter().copied().filter(|(key, _)| names.contains(key))))
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

#[derive(Default)]
struct Fields<'a>(Vec<(&'a str, &'a RawValue)>);

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Fields<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut input: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = input.next_entry::<&RawValue, _>()? {
            if self.0.len() <= MAX_FIELDS {
                self.0.push((key.get().trim_matches('"'), value));
            }
        }
        Ok(if self.0.len() > MAX_FIELDS { Self::default() } else { self })
    }
}
