//! One quick pass over a JSON object, before it is parsed. It finds the object's end and its keys, enforces
//! the nesting limit, which serde does not in ignored fields, and repairs `NaN`, which serde refuses.

use std::ops::Range;

use crate::formats::limits::MAX_DEPTH;

/// No format has nearly this many keys at its top level.
const MAX_KEYS: usize = 1024;

pub enum Outline {
    /// The length, and where the keys of the top level are.
    Closed(usize, Vec<Range<usize>>),
    TooDeep(usize),
    Open,
}

pub fn repair_and_outline(text: &mut [u8], outer_depth: usize) -> Outline {
    let mut walk = Walk { outer_depth, ..Walk::default() };
    loop {
        match walk.proceed(text) {
            Some(outline) => return outline,
            None => walk.at = quote_non_finite(text, walk.at) + 1,
        }
    }
}

/// For an object that is repaired already.
pub fn top_level_keys(text: &str) -> Vec<Range<usize>> {
    let mut walk = Walk::default();
    loop {
        match walk.proceed(text.as_bytes()) {
            Some(Outline::Closed(_, keys)) => return keys,
            Some(_) => return Vec::new(),
            None => walk.at += 1,
        }
    }
}

static MATTERS: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'"' | b'{' | b'}' | b'[' | b']' | b'N' | b'n' | b'I' | b'i');
        byte += 1;
    }
    table
};

#[derive(Default)]
struct Walk {
    at: usize,
    depth: usize,
    outer_depth: usize,
    keys: Vec<Range<usize>>,
}

impl Walk {
    /// `None` when it stops at a bare word, which may need repair.
    fn proceed(&mut self, text: &[u8]) -> Option<Outline> {
        let mut at = self.at;
        while let Some(skipped) = text[at..].iter().position(|byte| MATTERS[usize::from(*byte)]) {
            at += skipped;
            match text[at] {
                b'"' => {
                    let Some(end) = string_end(text, at) else { break };
                    let is_key = self.depth == 1 && text[end + 1..].trim_ascii_start().starts_with(b":");
                    if is_key && self.keys.len() < MAX_KEYS {
                        self.keys.push(at + 1..end);
                    }
                    at = end;
                }
                b'{' | b'[' if self.outer_depth + self.depth == MAX_DEPTH => return Some(Outline::TooDeep(at)),
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth <= 1 => return Some(Outline::Closed(at + 1, std::mem::take(&mut self.keys))),
                b'}' | b']' => self.depth -= 1,
                _ => {
                    self.at = at;
                    return None;
                }
            }
            at += 1;
        }
        Some(Outline::Open)
    }
}

pub fn string_end(text: &[u8], opening_quote: usize) -> Option<usize> {
    let mut at = opening_quote + 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// Turns Python's and C's bare words for non-finite numbers into strings that `Number` reads.
/// Each keeps its length, so that no copy is needed and columns stay right. Returns its last offset.
fn quote_non_finite(text: &mut [u8], at: usize) -> usize {
    const SPELLINGS: [(&[u8], &[u8]); 7] = [
        (b"Infinity", b"\"inf\"   "),
        (b"-Infinity", b"\"-inf\"   "),
        (b"NaN", b"\"\" "),
        (b"nan", b"\"\" "),
        (b"-nan", b"\"\"  "),
        (b"inf", b"\"\" "),
        (b"-inf", b"\"\"  "),
    ];
    let start = at - usize::from(text[..at].ends_with(b"-"));
    match SPELLINGS.iter().find(|(bare, _)| text[start..].starts_with(bare)) {
        Some((_, quoted)) => {
            text[start..start + quoted.len()].copy_from_slice(quoted);
            start + quoted.len() - 1
        }
        None => at,
    }
}
