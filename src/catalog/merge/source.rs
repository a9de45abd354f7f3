//! A run's `source`: what its path and its place in the file say, beyond its cell, date, model and versions.

use std::ops::Range;

use super::marks::{self, Kind};
use crate::catalog::names;
use crate::model::{Date, ModelName, Role, Run, Text, key};

/// Names that a tool gives every result or folder of results.
const FIXED_NAMES: [&str; 3] = ["profile_export_aiperf", "profile_export_genai_perf", "profile_runs"];

#[derive(Debug, Clone, Default)]
pub struct Source {
    /// The words, parted by spaces.
    pub short: String,
    /// With the words for its model and versions too, for where those alone tell two files apart.
    pub long: String,
    /// Whether a counter such as `run2` says that it is a repeat.
    pub is_counted: bool,
    /// The one nearest to the file's name.
    pub date: Option<Date>,
}

impl Source {
    pub fn of(relative: &str, run: &Run) -> Self {
        let path = names::public_without_extension(relative);
        let section = run.setup.value("section").map(|section| section.text().as_str());
        let segments: Vec<&str> = path.split('/').filter(|segment| !FIXED_NAMES.contains(segment)).collect();
        let (own, mut source, mut known) = (own_names(run), Self::default(), Vec::new());
        let (mut short, mut long) = (Vec::new(), Vec::new());
        for segment in segments.into_iter().chain(section).rev() {
            let marks = marks::find(segment, run, &known);
            source.is_counted |= marks.iter().any(|mark| matches!(mark.kind, Kind::Repeat | Kind::Counter));
            let mut dates = marks.iter().filter(|mark| mark.kind == Kind::Date);
            source.date = source.date.or_else(|| dates.find_map(|mark| Date::of_name(&segment[mark.span.clone()])));
            let mut cuts: Vec<_> = marks.iter().map(|mark| mark.span.clone()).collect();
            cuts.extend(marks::context_words(segment, run));
            long.push(words(segment, &mut cuts));
            cuts.extend(own_words(segment, &own, run));
            short.push(words(segment, &mut cuts));
            known.extend(marks);
        }
        let join = |segments: Vec<Vec<&str>>| segments.into_iter().rev().flatten().collect::<Vec<_>>().join(" ");
        Self { short: join(short), long: join(long), ..source }
    }

    pub fn text(&self) -> Option<Text> {
        Text::line(&self.short)
    }
}

/// The run's model and versions, each as its words in lower case.
fn own_names(run: &Run) -> Vec<(Vec<String>, bool)> {
    let split = |name: &str| pieces(name).map(|piece| name[piece].to_lowercase()).collect::<Vec<_>>();
    let models = [key::MODEL, key::SERVED_MODEL, key::BASE_MODEL].into_iter().filter_map(|key| run.setup.text(key));
    let models = models.flat_map(|name| [split(&ModelName::of(name).base), split(name)]).map(|words| (words, true));
    let versions = run.setup.iter().filter(|param| param.role() == Role::Version);
    let versions = versions.flat_map(|param| [param.value.to_string(), format!("v{}", param.value)]);
    models.chain(versions.map(|version| (split(&version), false))).collect()
}

/// The runs of letters and digits.
fn pieces(text: &str) -> impl Iterator<Item = Range<usize>> {
    let start = text.as_ptr().addr();
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(move |word| word.as_ptr().addr() - start..word.as_ptr().addr() - start + word.len())
}

/// Where a name spells out a version of the run, its quantization, or its model, of which people write the start.
fn own_words(name: &str, own: &[(Vec<String>, bool)], run: &Run) -> Vec<Range<usize>> {
    let pieces: Vec<_> = pieces(name).collect();
    let mut found = Vec::new();
    for (words, may_be_cut) in own {
        let whole = words.concat();
        let ends: Vec<usize> = (1..=words.len()).map(|count| words[..count].iter().map(String::len).sum()).collect();
        for start in 0..pieces.len() {
            let (mut spelt, mut longest) = (String::new(), None);
            for piece in &pieces[start..] {
                spelt += &name[piece.clone()].to_lowercase();
                if !whole.starts_with(&spelt) {
                    break;
                }
                if spelt == whole || (*may_be_cut && ends.contains(&spelt.len())) {
                    longest = Some(pieces[start].start..piece.end);
                }
            }
            found.extend(longest);
        }
    }
    let model = run.setup.text(key::MODEL).or(run.setup.text(key::SERVED_MODEL));
    let known = [model, run.setup.text(key::QUANTIZATION)].map(|text| ModelName::quantization_in(text?));
    let is_own = |word: &Range<usize>| match ModelName::quantization_in(&name[word.clone()]) {
        Some(quantization) => known.iter().flatten().any(|own| own.split('-').any(|part| part == quantization)),
        None => true,
    };
    found.extend(ModelName::weight_words_in(name).into_iter().filter(is_own));
    found
}

/// What is left between the cuts. A name with `__` is parted only there, and a number stays with the word before it.
fn words<'a>(name: &'a str, cuts: &mut [Range<usize>]) -> Vec<&'a str> {
    cuts.sort_by_key(|cut| cut.start);
    let (mut words, mut from, has_fields) = (Vec::<Range<usize>>::new(), 0, name.contains("__"));
    for cut in cuts.iter().chain([&(name.len()..name.len())]) {
        let mut follows_word = false;
        for piece in pieces(name.get(from..cut.start).unwrap_or("")).map(|piece| from + piece.start..from + piece.end) {
            let is_number = name[piece.clone()].split('.').all(|part| part.bytes().all(|byte| byte.is_ascii_digit()));
            let continues = |last: &&mut Range<usize>| match &name[last.end..piece.start] {
                "-" | "_" => has_fields || is_number,
                "." | "=" | "+" => true,
                _ => false,
            };
            match words.last_mut().filter(|_| follows_word).filter(continues) {
                Some(last) => last.end = piece.end,
                None => words.push(piece),
            }
            follows_word = true;
        }
        from = from.max(cut.end);
    }
    words.into_iter().map(|word| &name[word]).collect()
}
