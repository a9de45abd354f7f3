//! Applies a table of rules to a text, in time that grows only with its length.
//!
//! A fast search finds the cues, and the patterns run only there. They see a bounded stretch around the cue, and a
//! value, which may be of any length, is read once.

use std::ops::Range;
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, MatchKind};
use regex_lite::Regex;

use super::judge::{Found, Style};
use super::names::{self, Certainty, Name};
use super::rules::{Cue, PARTS, Rule};

/// How many bytes may lie between a cue and its value.
const REACH: usize = 600;

pub struct Scanner {
    rules: Vec<Compiled>,
    literals: AhoCorasick,
    /// For the pieces of secrets' names. One search for more than 64 cues is several times slower than two.
    names: Option<AhoCorasick>,
}

struct Compiled {
    rule: &'static Rule,
    before: Option<Pattern>,
    sign: Pattern,
    value: Pattern,
    next: Option<Pattern>,
}

/// One place in a text at which rules are tried.
struct Place<'a> {
    text: &'a str,
    cue: Range<usize>,
    name: Option<Name<'a>>,
    style: Style,
}

impl Scanner {
    #[expect(clippy::expect_used, reason = "the cues are constants")]
    pub fn new(rules: &'static [Rule]) -> Self {
        let has_names = rules.iter().any(|rule| rule.cue.literals().is_empty());
        let mut literals: Vec<&str> = rules.iter().flat_map(|rule| rule.cue.literals()).copied().collect();
        literals.sort_unstable();
        literals.dedup();
        let search =
            |cues| AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(cues).expect("valid cues");
        let (literals, names) = (search(&literals[..]), has_names.then(|| search(names::CUES)));
        Self { rules: rules.iter().map(Compiled::new).collect(), literals, names }
    }

    /// The stretches to hide, in no order. They may overlap.
    pub fn find<'a>(&'a self, text: &'a str, style: Style) -> impl Iterator<Item = Range<usize>> + 'a {
        // For each kind of cue, where the last value ended. All names are one kind.
        let mut read_to = std::collections::BTreeMap::new();
        let literals = self.literals.find_iter(text).map(|hit| (hit, Some(hit.pattern())));
        let names = self.names.iter().flat_map(move |names| names.find_iter(text)).map(|hit| (hit, None));
        literals.chain(names).flat_map(move |(hit, literal)| {
            let mut spans = Vec::new();
            if read_to.get(&literal).is_none_or(|end| *end <= hit.start())
                && let Some(place) = Place::at(text, hit.range(), literal.is_none(), style)
            {
                let mut rules = self.rules.iter().filter(|compiled| place.has(compiled.rule.cue));
                let end = rules.find_map(|compiled| compiled.apply(&place, &mut spans));
                read_to.insert(literal, end.unwrap_or(place.cue.end));
            }
            spans
        })
    }
}

impl Cue {
    fn literals(self) -> &'static [&'static str] {
        match self {
            Self::After(literals) | Self::Prefix(literals) => literals,
            _ => &[],
        }
    }
}

impl<'a> Place<'a> {
    fn at(text: &'a str, hit: Range<usize>, is_in_name: bool, style: Style) -> Option<Self> {
        if is_in_name {
            let (cue, name) = Name::around(text, hit)?;
            return Some(Self { text, cue, name: Some(name), style });
        }
        let is_in_word = text[hit.clone()].starts_with(char::is_alphabetic)
            && text[..hit.start].ends_with(|c: char| c.is_ascii_alphanumeric())
            && !text[..hit.start].ends_with("\\n");
        (!is_in_word).then_some(Self { text, cue: hit, name: None, style })
    }

    fn has(&self, cue: Cue) -> bool {
        match (cue, &self.name) {
            (Cue::After(literals) | Cue::Prefix(literals), None) => literals.contains(&&self.text[self.cue.clone()]),
            (Cue::Name, Some(_)) => true,
            (Cue::Word, Some(name)) => name.certainty == Certainty::Word && !name.is_flag,
            (Cue::Flag, Some(name)) => name.is_flag,
            (Cue::KeyList, Some(name)) => name.takes_many(),
            (Cue::Quoted, Some(name)) => name.is_quoted,
            (Cue::Plural, Some(name)) => name.spelling.ends_with(['s', 'S']),
            _ => false,
        }
    }

    fn lead(&self, rule: &Rule) -> Range<usize> {
        let start = self.text.ceil_char_boundary(self.cue.start.saturating_sub(rule.lead));
        let space = self.text[start..self.cue.start].rfind([' ', '\n']).filter(|_| matches!(rule.cue, Cue::Prefix(_)));
        space.map_or(start, |space| start + space + 1)..self.cue.start
    }

    fn after(&self, sign: &Pattern, from: usize) -> Option<usize> {
        let (whole, mark) = sign.find(self.text, from..self.text.floor_char_boundary(from + REACH))?;
        Some(mark.map_or(whole.end, |mark| mark.start))
    }

    fn value(&self, value: &Pattern, from: usize) -> Option<Range<usize>> {
        value.find(self.text, from..self.text.len()).map(|(whole, group)| group.unwrap_or(whole))
    }
}

impl Compiled {
    fn new(rule: &'static Rule) -> Self {
        let anchored = |source| Pattern::new(r"\A", source, "");
        Self {
            rule,
            before: rule.before.map(|source| Pattern::new("", source, r"\z")),
            sign: anchored(rule.sign),
            value: anchored(rule.value),
            next: rule.next.map(anchored),
        }
    }

    /// `None` if the rule does not fit. Otherwise adds what it hides to `spans`, and says how far that goes.
    fn apply(&self, place: &Place, spans: &mut Vec<Range<usize>>) -> Option<usize> {
        let Place { text, cue, .. } = place;
        let start = place.after(&self.sign, cue.end)?;
        let earlier = match &self.before {
            Some(before) => before.find(text, place.lead(self.rule))?.1,
            None => None,
        };
        let mut value = place.value(&self.value, start)?;
        let found = |value: &Range<usize>, is_first| {
            let inside = unquoted(text, value.clone());
            let is_quoted = inside != *value;
            let (name, style, after) = (place.name.as_ref(), place.style, &text[value.end..]);
            let found = Found { value: &text[inside.clone()], name, style, is_quoted, is_first, after };
            found.is_secret(self.rule.when).then_some(inside)
        };
        if let Cue::Prefix(_) = self.rule.cue {
            let is_hidden = value.is_empty() || found(&value, true).is_some();
            spans.extend(is_hidden.then(|| earlier.map_or(cue.start, |path| path.start)..value.end));
            return Some(value.end);
        }
        spans.extend(earlier.and_then(|value| found(&value, true)));
        let mut end = cue.end;
        while let Some(secret) = found(&value, end == cue.end) {
            spans.push(secret);
            end = value.end;
            let next = self.next.as_ref().and_then(|next| place.value(&self.value, place.after(next, end)?));
            let Some(next) = next else { break };
            value = next;
        }
        Some(end)
    }
}

/// The inside of a value that is one quoted string, even one that never closes.
fn unquoted(text: &str, value: Range<usize>) -> Range<usize> {
    const QUOTES: [&str; 9] = ["'\\''", "'\"'\"'", "\"\"\"", "'''", "\\\"", "\"", "'", "`", "“"];
    let word = &text[value.clone()];
    let Some(opening) = QUOTES.into_iter().find(|quote| word.starts_with(quote)) else { return value };
    let (rest, closing) = (&word[opening.len()..], if opening == "“" { "”" } else { opening });
    let inside = rest.strip_suffix(closing).or(Some(rest).filter(|rest| !rest.contains(closing)));
    inside.map_or(value.clone(), |inside| value.start + opening.len()..value.start + opening.len() + inside.len())
}

/// Compiled when first needed, which for most patterns and most folders is never.
struct Pattern {
    pieces: [&'static str; 3],
    regex: OnceLock<Regex>,
}

impl Pattern {
    fn new(start: &'static str, source: &'static str, end: &'static str) -> Self {
        Self { pieces: [start, source, end], regex: OnceLock::new() }
    }

    /// The match, and the first group that took part in it.
    #[expect(clippy::expect_used, reason = "the patterns are constants, and a test uses each")]
    fn find(&self, text: &str, within: Range<usize>) -> Option<(Range<usize>, Option<Range<usize>>)> {
        let [start, source, end] = self.pieces;
        if source.is_empty() {
            return Some((within.start..within.start, None));
        }
        let regex = self.regex.get_or_init(|| {
            let whole = PARTS.iter().fold(source.to_owned(), |source, (name, part)| source.replace(name, part));
            Regex::new(&format!("(?s){start}(?:{whole}){end}")).expect("a valid pattern")
        });
        let groups = regex.captures(&text[within.clone()])?;
        let mut ranges = groups.iter().flatten().map(|group| within.start + group.start()..within.start + group.end());
        Some((ranges.next()?, ranges.next()))
    }
}
