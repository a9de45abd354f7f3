//! JSON whose values keep their place and their spelling, and are parsed only where a mapping looks.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use serde_json::value::RawValue;

use super::source::Value;
use crate::formats::fault::Fault;
use crate::formats::json::syntax_fault;
use crate::model::{Text, human};

/// Of lists within lists, and of the fields that are listed.
const MOST_DEPTH: usize = 4;
const MOST_FIELDS: usize = 400;

pub struct Tree<'a> {
    text: &'a str,
    /// The file's one value, or one for each of its lines.
    tops: Vec<Span>,
    line_ends: Vec<usize>,
}

struct Span {
    range: Range<usize>,
    children: OnceCell<Children>,
}

#[derive(Default)]
struct Children {
    /// A list's items have no keys.
    in_order: Vec<(String, Span)>,
    by_key: HashMap<String, usize>,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    text: &'a str,
    span: &'a Span,
}

/// A value, with the objects around it and the keys that led to it, each from the outermost on.
#[derive(Clone)]
pub struct Branch<'a> {
    pub node: Node<'a>,
    around: Vec<Node<'a>>,
    keys: Vec<&'a str>,
}

impl<'a> Tree<'a> {
    pub fn of(text: &'a str) -> Result<Self, Fault> {
        let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>();
        let tops = values.map(|raw| Some(Span::of(raw.ok()?, text))).collect::<Option<_>>();
        let invalid = || syntax_fault(text).unwrap_or(Fault::At(0, "not valid JSON. Save it again".into()));
        Ok(Self {
            text,
            tops: tops.ok_or_else(invalid)?,
            line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        })
    }

    pub fn line_of(&self, node: Node) -> usize {
        self.line_ends.partition_point(|end| *end < node.span.range.start) + 1
    }

    /// The rows. Lists on the way are walked through, and `*` stands for every key. The error has the remedy.
    pub fn branches(&self, each: Option<&str>) -> Result<Vec<Branch<'_>>, String> {
        let tops = self.tops.iter().map(|span| Node { text: self.text, span });
        let mut branches = items(tops.map(|node| Branch { node, around: Vec::new(), keys: Vec::new() }).collect());
        let Some(mut rest) = each.map(|each| each.trim().trim_matches(['{', '}', '.'])) else { return Ok(branches) };
        while !rest.is_empty() && !branches.is_empty() {
            let has = |name: &str| name == "*" || branches.iter().any(|branch| branch.node.child(name).is_some());
            let Some((name, after)) = splits(rest).find(|(name, _)| has(name)) else {
                return Err(self.no_list(branches[0].node, rest));
            };
            let step = |branch| if name == "*" { members(branch) } else { Vec::from_iter(Branch::inner(branch, name)) };
            branches = branches.iter().flat_map(step).collect();
            branches.retain(|branch| branch.node.raw() != "null");
            if after.is_empty() && name == "*" {
                return Ok(items(branches));
            }
            rest = after;
            branches = if rest.is_empty() { branches } else { items(branches) };
        }
        let (objects, others): (Vec<_>, Vec<_>) = branches.into_iter().partition(|branch| branch.node.is_object());
        Ok(items(objects.iter().flat_map(members).chain(others).collect()))
    }

    fn no_list(&self, object: Node, wanted: &str) -> String {
        let lists = object.children().filter(|(key, node)| !key.is_empty() && node.is_nested());
        let lists: Vec<&str> = lists.map(|(key, _)| key).take(MOST_FIELDS).collect();
        let remedy = match human::nearest(wanted, lists.iter().copied()).or(lists.first().copied()) {
            Some(near) => format!("Did you mean `{}`?", Text::message(near)),
            None => "Remove `each` to read the whole object as a row".into(),
        };
        format!("line {}: has no `{}`, which `each` names. {remedy}", self.line_of(object), Text::message(wanted))
    }
}

/// Each way to take a key off a dotted path, the longest first, since a key may hold dots.
fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    [(path, "")].into_iter().chain(path.rmatch_indices('.').map(|(dot, _)| (&path[..dot], &path[dot + 1..])))
}

/// With each list replaced by its items.
fn items(mut branches: Vec<Branch>) -> Vec<Branch> {
    for _ in 0..MOST_DEPTH {
        let mut flat = Vec::with_capacity(branches.len());
        for branch in branches {
            match branch.node.is_list() {
                true => flat.extend(branch.node.children().map(|(_, node)| Branch { node, ..branch.clone() })),
                false => flat.push(branch),
            }
        }
        branches = flat;
    }
    branches
}

/// Beside objects, a plain value says something of them all, and is no row.
fn members<'a>(object: &Branch<'a>) -> Vec<Branch<'a>> {
    let has_nested = object.node.children().any(|(_, node)| node.is_nested());
    let members = object.node.children().filter(|(_, node)| node.is_nested() == has_nested);
    let around = [&object.around[..], &[object.node]].concat();
    members
        .map(|(key, node)| Branch { node, around: around.clone(), keys: [&object.keys[..], &[key]].concat() })
        .collect()
}

impl<'a> Branch<'a> {
    fn inner(&self, key: &str) -> Option<Self> {
        let around = [&self.around[..], &[self.node]].concat();
        Some(Self { node: self.node.child(key)?, around, keys: self.keys.clone() })
    }

    pub fn has_itself(&self, field: &str) -> bool {
        self.node.at(field).is_some()
    }

    pub fn get(&self, field: &str) -> Option<Value<'a>> {
        if let Some(found) = [self.node].iter().chain(self.around.iter().rev()).find_map(|node| node.at(field)) {
            return Some(found.value());
        }
        let key = match field.strip_prefix("@key") {
            None => return (field == "@value").then(|| self.node.value()),
            Some("") => self.keys.last(),
            Some(number) => self.keys.get(number.parse::<usize>().ok()?.checked_sub(1)?),
        };
        Some(Value::Text((*key?).into()))
    }

    pub fn fields(&self) -> Vec<String> {
        let mut fields = Vec::from_iter(self.keys.last().map(|_| "@key".to_owned()));
        fields.extend((!self.node.is_nested()).then(|| "@value".into()));
        // The objects around it also hold the other rows, which are passed over.
        let mut inner = self.node;
        self.node.list_fields("", 0, &|_| true, &mut fields);
        for node in self.around.iter().rev() {
            let is_keyed = self.keys.iter().any(|key| node.child(key).is_some_and(|child| child.holds(inner)));
            node.list_fields("", 0, &|child| !(child.holds(inner) || (is_keyed && child.is_nested())), &mut fields);
            inner = *node;
        }
        let mut seen = std::collections::HashSet::new();
        fields.retain(|field| seen.insert(field.clone()));
        fields
    }
}

impl Span {
    fn of(raw: &RawValue, text: &str) -> Self {
        let start = raw.get().as_ptr().addr() - text.as_ptr().addr();
        Self { range: start..start + raw.get().len(), children: OnceCell::new() }
    }
}

impl<'a> Node<'a> {
    fn raw(self) -> &'a str {
        &self.text[self.span.range.clone()]
    }

    pub fn is_object(self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn is_list(self) -> bool {
        self.raw().starts_with('[')
    }

    fn is_nested(self) -> bool {
        self.is_object() || self.is_list()
    }

    fn holds(self, other: Self) -> bool {
        self.span.range.contains(&other.span.range.start)
    }

    fn parsed(self) -> &'a Children {
        self.span.children.get_or_init(|| {
            let mut raw: Vec<(String, &RawValue)> = if self.is_object() {
                serde_json::from_str::<HashMap<_, _>>(self.raw()).unwrap_or_default().into_iter().collect()
            } else {
                let items = serde_json::from_str::<Vec<_>>(self.raw()).unwrap_or_default();
                items.into_iter().map(|item| (String::new(), item)).collect()
            };
            raw.sort_unstable_by_key(|(_, raw)| raw.get().as_ptr());
            let keys = raw.iter().map(|(key, _)| key.clone()).zip(0..).filter(|_| self.is_object());
            let by_key = keys.collect();
            Children { in_order: raw.into_iter().map(|(key, raw)| (key, Span::of(raw, self.text))).collect(), by_key }
        })
    }

    pub fn children(self) -> impl Iterator<Item = (&'a str, Self)> {
        self.parsed().in_order.iter().map(move |(key, span)| (key.as_str(), Self { span, ..self }))
    }

    /// An item of a list goes by its number, from 0.
    fn child(self, key: &str) -> Option<Self> {
        let place = if self.is_list() { key.parse().ok()? } else { *self.parsed().by_key.get(key)? };
        Some(Self { span: &self.parsed().in_order.get(place)?.1, ..self })
    }

    /// Whatever lies below a `null` is empty too.
    fn at(self, path: &str) -> Option<Self> {
        splits(path).find_map(|(key, rest)| {
            let child = self.child(key)?;
            if rest.is_empty() || child.raw() == "null" { Some(child) } else { child.at(rest) }
        })
    }

    fn value(self) -> Value<'a> {
        match self.raw() {
            _ if self.is_nested() => Value::Nested,
            "null" => Value::Text("".into()),
            raw @ ("true" | "false") => Value::Text(raw.into()),
            raw if raw.starts_with('"') => Value::Text(serde_json::from_str::<String>(raw).unwrap_or_default().into()),
            raw => Value::Number(raw),
        }
    }

    fn list_fields(self, prefix: &str, depth: usize, is_listed: &dyn Fn(Self) -> bool, fields: &mut Vec<String>) {
        let children = self.children().filter(|_| self.is_object()).take(MOST_FIELDS);
        for (key, child) in children.filter(|(_, child)| is_listed(*child) && !child.is_list()) {
            if fields.len() >= MOST_FIELDS {
                return;
            } else if !child.is_object() {
                fields.push(format!("{prefix}{key}"));
            } else if depth < MOST_DEPTH {
                child.list_fields(&format!("{prefix}{key}."), depth + 1, &|_| true, fields);
            }
        }
    }
}
