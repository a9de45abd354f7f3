//! Describes a file that no reader knows, if its fields look like speeds. It never guesses what they mean.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::source::{self, Row, Source};
use super::tree::Node;
use crate::formats::json::{Found, Scanner};
use crate::formats::other_files;
use crate::model::{Text, key};

const MOST_JSON_BYTES: u64 = 8 << 20;
/// A table shows its shape in its first lines.
const MOST_TABLE_BYTES: u64 = 32 << 10;
const MOST_DEPTH: usize = 4;

/// A field with one of these among its words holds a speed, or the time of one.
#[rustfmt::skip]
const SPEED_WORDS: [&str; 18] = [
    "tps", "t_s", "tok_s", "toks", "tok_sec", "tok_per_s", "tok_per_sec", "tokens_s", "tokens_sec", "tokens_per_s",
    "tokens_per_sec", "per_second", "throughput", "ttft", "tpot", "eval_rate", "eval_duration", "tokenspersecond",
];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub each: Option<Text>,
    pub fields: Vec<Text>,
    /// Those of the fields that look like speeds.
    pub speeds: Vec<Text>,
}

impl Shape {
    pub fn of_file(path: &Path, is_json: bool) -> Option<Self> {
        let (mut bytes, limit) = (Vec::new(), if is_json { MOST_JSON_BYTES } else { MOST_TABLE_BYTES });
        File::open(path).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
        let (name, is_cut) = (path.to_string_lossy(), bytes.len() as u64 == limit);
        let text = source::text_of(bytes, &name).ok()?;
        Self::of(if is_cut { &text[..=text.rfind('\n')?] } else { &text }, &name)
    }

    pub fn of(text: &str, name: &str) -> Option<Self> {
        // What a known tool writes beside its result needs no mapping.
        if text.trim_start().starts_with('{')
            && let Ok(Some(Found::Object(object))) = Scanner::new(text, name).find_next()
            && other_files::describe(&object).is_some()
        {
            return None;
        }
        let source = Source::of(text, name, &[]).ok()?;
        let mut paths = Vec::new();
        if let Source::Json(tree) = &source {
            lists_in(tree.branches(None).ok()?.first()?.node, "", 0, &mut paths);
        }
        // Rows also see the fields around them, so a list counts only if it adds a speed of its own.
        let whole = Self::at(&source, None);
        let is_finer = |shape: &Self| {
            let is_own = |speed: &Text| whole.as_ref().is_none_or(|whole| !whole.speeds.contains(speed));
            shape.speeds.iter().any(is_own)
        };
        paths.iter().filter_map(|path| Self::at(&source, Some(path))).find(is_finer).or(whole)
    }

    fn at(source: &Source, each: Option<&str>) -> Option<Self> {
        let rows = source.rows(each).ok()?.ok()?;
        let fields = rows.first()?.fields();
        let has_number = |field: &str, row: &Row| {
            row.get(field)
                .is_some_and(|value| value.text().is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit())))
        };
        let speeds = fields.iter().filter(|field| is_speed(field) && rows.iter().any(|row| has_number(field, row)));
        let speeds: Vec<Text> = speeds.map(|field| Text::message(field)).collect();
        let fields = fields.iter().map(|field| Text::message(field)).collect();
        (!speeds.is_empty()).then(|| Self { each: each.map(Text::new), fields, speeds })
    }
}

fn is_speed(field: &str) -> bool {
    let words = format!("_{}_", key::of_name(field).replace('.', "_"));
    SPEED_WORDS.iter().any(|word| words.contains(&format!("_{word}_")))
}

/// The paths of the lists of objects, and of the objects whose members are all alike, the outer ones first.
fn lists_in(object: Node, path: &str, depth: usize, paths: &mut Vec<String>) {
    const MOST_PATHS: usize = 16;
    let joined = |key: &str| if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") };
    let keys = |node: Node| node.children().map(|(key, _)| key.to_owned()).collect::<Vec<_>>();
    let members: Vec<(&str, Node)> = object.children().filter(|(_, node)| node.is_object() || node.is_list()).collect();
    if depth == MOST_DEPTH || paths.len() >= MOST_PATHS || !object.is_object() {
        return;
    }
    // The statistics of several metrics are alike too, and are no rows.
    let is_keyed = members.len() > 1
        && members.iter().all(|(key, node)| node.is_object() && !is_speed(key) && keys(*node) == keys(members[0].1));
    if is_keyed {
        paths.push(if path.is_empty() { "*".into() } else { path.into() });
        return lists_in(members[0].1, &joined("*"), depth + 1, paths);
    }
    for (key, node) in members {
        let first = node.children().next().map(|(_, first)| first).filter(|first| node.is_list() && first.is_object());
        paths.extend(first.filter(|_| paths.len() < MOST_PATHS).map(|_| joined(key)));
        lists_in(first.unwrap_or(node), &joined(key), depth + 1, paths);
    }
}
