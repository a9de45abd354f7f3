//! `[names]`: gives a value a better name, and joins values that mean the same.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

use regex_lite::Regex;

use super::document::Document;
use super::value::List;
use crate::catalog::problem::Problem;
use crate::model::key::{self, Kind};
use crate::model::{Param, Text, Value};

/// The rules of one file, by key. Those without a wildcard come first, and then the longest.
pub struct BetterNames {
    /// Each with the number of its line.
    rules: BTreeMap<String, Vec<(Regex, usize)>>,
    lines: Vec<Line>,
}

struct Line {
    name: Value,
    is_used: AtomicBool,
    if_unused: Problem,
}

impl BetterNames {
    pub fn read(document: &mut Document) -> Result<Option<Self>, String> {
        let (mut rules, mut lines) = (BTreeMap::new(), Vec::new());
        for (typed, names) in document.table::<BTreeMap<String, BTreeMap<String, List>>>("names")? {
            let (key, place) = (key::of_name(&typed), format!("names.{typed}"));
            let known = key::known(&key);
            if known.is_some_and(|known| known.kind != Kind::Line) || key::RESERVED.contains(&key.as_str()) {
                return Err(document.refusal(&place, "a parameter whose values are names, such as `backend`"));
            }
            let mut own = Vec::new();
            for (name, List(values)) in names {
                let refusal = |expected| document.refusal(&format!("{place}.{name}"), expected);
                let better = Text::line(&name).ok_or_else(|| refusal("given a name"))?;
                let better = if known.is_some() { Value::of_text(better) } else { Value::parse(better) };
                for value in values {
                    let regex = regex_lite::escape(value.trim()).replace(r"\*", ".*").replace(r"\?", ".");
                    let regex = Regex::new(&format!("(?i)^{regex}$")).map_err(|_| refusal("shorter"))?;
                    own.push(((value.contains(['*', '?']), usize::MAX - value.len()), regex, lines.len()));
                }
                let advice = "matches no run's value. Put the new name on the left, and the recorded one on the right";
                let if_unused = document.warning(&format!("{place}.{name}"), advice);
                lines.push(Line { name: better, is_used: AtomicBool::new(false), if_unused });
            }
            own.sort_by_key(|(rank, ..)| *rank);
            rules.insert(key, own.into_iter().map(|(_, regex, line)| (regex, line)).collect());
        }
        Ok((!rules.is_empty()).then_some(Self { rules, lines }))
    }

    /// Any name that the value has had counts, so that asking again gives the same answer.
    pub fn of(&self, param: &Param) -> Option<&Value> {
        let rules = self.rules.get(param.key())?;
        let (_, line) = param.names().find_map(|name| rules.iter().find(|(regex, _)| regex.is_match(name.text())))?;
        self.lines[*line].is_used.store(true, Ordering::Relaxed);
        Some(&self.lines[*line].name)
    }

    /// A warning for each line that has named nothing so far.
    pub fn unused(&self) -> impl Iterator<Item = Problem> {
        self.lines.iter().filter(|line| !line.is_used.load(Ordering::Relaxed)).map(|line| line.if_unused.clone())
    }
}
