//! Finds the JSON objects in a file: alone, in a list or one to a line, among log lines.

use std::mem;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::Object;
use super::object::parse_at;
use super::outline::{Outline, repair_and_outline, string_end};
use crate::formats::fault::Fault;
use crate::formats::limits::MAX_DEPTH;

pub enum Piece<'a> {
    /// Its brackets match; its syntax is not checked yet.
    Object(Object<'a>),
    /// An object that follows other text on its line, and so may be part of a log message.
    Quoted(Object<'a>),
    /// The file ends inside the object or list that starts at this offset.
    CutOff(usize, Fault),
}

pub struct Scanner<'a> {
    rest: &'a mut [u8],
    offset: usize,
    /// Where each list that holds the rows began.
    open_lists: Vec<usize>,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a mut [u8]) -> Self {
        Self { rest: text, offset: 0, open_lists: Vec::new() }
    }

    pub fn next_piece(&mut self) -> Result<Option<Piece<'a>>, Fault> {
        loop {
            let skipped = match &*self.rest {
                [] => {
                    let list = mem::take(&mut self.open_lists).pop();
                    return Ok(list.map(|list| Piece::CutOff(self.offset, unclosed_list(list))));
                }
                [b' ' | b'\t' | b'\r' | b'\n' | b',', ..] => 1,
                [0xef, 0xbb, 0xbf, ..] => 3,
                [b'[', after @ ..] if opens_list(after) => {
                    if self.open_lists.len() == MAX_DEPTH {
                        return Err(too_deep(self.offset));
                    }
                    self.open_lists.push(self.offset);
                    1
                }
                [b']', ..] => {
                    self.open_lists.pop();
                    1
                }
                rest if opens_object(rest) => return self.object().map(Some),
                rest if is_fragment(rest) => {
                    let what = "this JSON lies outside any object. Look for a missing or stray bracket before it";
                    return Err(Fault::At(self.offset, what.into()));
                }
                _ => match self.log_line() {
                    Some(object) => return Ok(Some(Piece::Quoted(object))),
                    None => 0,
                },
            };
            self.advance(skipped);
        }
    }

    fn advance(&mut self, length: usize) -> &'a [u8] {
        let (passed, rest) = mem::take(&mut self.rest).split_at_mut(length);
        self.rest = rest;
        self.offset += length;
        passed
    }

    fn take_object(&mut self, length: usize, keys: Vec<Range<usize>>) -> Object<'a> {
        let offset = self.offset;
        Object::new(str::from_utf8(self.advance(length)).unwrap_or_default(), offset, keys)
    }

    fn object(&mut self) -> Result<Piece<'a>, Fault> {
        let start = self.offset;
        match repair_and_outline(self.rest, self.open_lists.len()) {
            Outline::Closed(length, keys) => Ok(Piece::Object(self.take_object(length, keys))),
            Outline::TooDeep(at) => Err(too_deep(start + at)),
            Outline::Open => {
                self.open_lists.clear();
                let rest = str::from_utf8(self.advance(self.rest.len())).unwrap_or_default();
                let fault = parse_at::<IgnoredAny>(rest, start).err().unwrap_or_else(|| unclosed_list(start));
                if holds_later_row(rest) { Err(fault) } else { Ok(Piece::CutOff(start, fault)) }
            }
        }
    }

    /// Passes a line that is not JSON, as far as an object that a logger may have put a prefix to.
    fn log_line(&mut self) -> Option<Object<'a>> {
        let end = line_length(self.rest);
        let brace = memchr::memchr(b'{', &self.rest[..end]).filter(|brace| opens_object(&self.rest[*brace..]));
        if let Some(brace) = brace {
            if self.rest[brace + 1..end].trim_ascii().is_empty() {
                self.advance(brace);
                return None;
            }
            if let Outline::Closed(length, keys) = repair_and_outline(&mut self.rest[brace..end], 0) {
                self.advance(brace);
                let object = self.take_object(length, keys);
                self.advance(end - brace - length);
                return Some(object);
            }
        }
        self.advance(end);
        None
    }
}

/// What is wrong with a text in which no object was found, if it is not JSON of another kind.
pub fn syntax_fault(text: &mut [u8]) -> Option<Fault> {
    if let Outline::TooDeep(at) = repair_and_outline(text, 0) {
        return Some(too_deep(at));
    }
    let text = str::from_utf8(text).ok()?;
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.any(|value| value.is_err()).then(|| parse_at::<IgnoredAny>(text, 0).err())?
}

fn too_deep(offset: usize) -> Fault {
    Fault::At(offset, format!("the nesting is deeper than the limit of {MAX_DEPTH} levels. Remove that field"))
}

fn unclosed_list(offset: usize) -> Fault {
    Fault::At(offset, "the file ends inside this list, so it was cut off. Copy it again, or rerun the test".into())
}

fn opens_object(text: &[u8]) -> bool {
    let after = text.strip_prefix(b"{").map(<[u8]>::trim_ascii_start);
    matches!(after, Some([] | [b'"' | b'}', ..]))
}

/// Tells a list of rows from `[INFO]`. Log lines may come between the bracket and the first row.
fn opens_list(after: &[u8]) -> bool {
    matches!(after.iter().find(|byte| !b" \t".contains(byte)), None | Some(b'{' | b']' | b'\r' | b'\n'))
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

/// The rest of an object that closed too early or lost its start. Passing over it would lose measurements in silence.
fn is_fragment(text: &[u8]) -> bool {
    let line = text[..line_length(text)].trim_ascii_end();
    let is_key = || string_end(line, 0).is_some_and(|end| line[end + 1..].starts_with(b":"));
    let first_key = || memchr::memmem::find(line, b"\":");
    let lost_its_start = || first_key().is_some_and(|key| !line[..key].contains(&b'{'));
    line.starts_with(b"}") || (line.starts_with(b"\"") && is_key()) || (line.ends_with(b"}") && lost_its_start())
}

/// Whether an unclosed object swallowed whole rows, and so is damage rather than the file's cut-off end.
fn holds_later_row(text: &str) -> bool {
    let Some(first_key) = text.split('"').nth(1) else { return false };
    let key = format!("\"{first_key}\"");
    text.match_indices(&key).skip(1).any(|(at, _)| text[..at].trim_end().ends_with('{'))
}
