//! Lists that may be `null`, and that stop at a limit instead of filling the memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use crate::formats::limits::{MAX_AXIS, MAX_MEASUREMENTS, MAX_SAMPLES, too_many_measurements};
use crate::model::human;

#[derive(Debug)]
pub struct List<T, const MAX: usize = 4096>(pub Vec<T>);

pub type Axis<T> = List<T, MAX_AXIS>;
pub type Cells<T> = List<T, MAX_MEASUREMENTS>;
pub type Samples<T> = List<T, MAX_SAMPLES>;

impl<T, const MAX: usize> Default for List<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T, const MAX: usize> Deref for List<T, MAX> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ListVisitor(PhantomData))
    }
}

struct ListVisitor<T, const MAX: usize>(PhantomData<T>);

impl<'de, T: Deserialize<'de>, const MAX: usize> Visitor<'de> for ListVisitor<T, MAX> {
    type Value = List<T, MAX>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a list")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(List::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = input.next_element()? {
            if items.len() == MAX {
                return Err(de::Error::custom(too_long(MAX)));
            }
            items.push(item);
        }
        Ok(List(items))
    }
}

fn too_long(limit: usize) -> String {
    match limit {
        MAX_AXIS => format!("this list has more than the limit of {limit} values an axis. Split it into smaller runs"),
        MAX_MEASUREMENTS => format!("this list {}", too_many_measurements()),
        _ => format!("this list has more than the limit of {} entries. Shorten it", human::count(limit as u64)),
    }
}
