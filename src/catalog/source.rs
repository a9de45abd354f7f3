//! A run's `source`: what its path and its place in the file say, beyond its cell, date, model and versions.

use std::ops::Range;

use super::marks::{self, Kind};
use super::names;
use super::repeats::Serial;
use crate::model::{Date, ModelName, Phase, Role, Run, Text, key};

/// Names that a tool gives every result or folder of results.
const FIXED_NAMES: [&str; 4] = ["summary", "profile_export_aiperf", "profile_export_genai_perf", "profile_runs"];

#[derive(Debug, Clone, Default)]
pub struct Source {
    /// Spelt as in the path, with a space for `/` and `__`.
    pub short: String,
    /// With the words for its model and versions too, for where those alone tell two files apart.
    pub long: String,
    pub serial: Serial,
    /// The words that were left out for giving a length or a phase, in lower case and sorted.
    pub cell_words: Vec<String>,
    /// The one nearest to the file's name.
    pub date: Option<Date>,
}

impl Source {
    pub fn of(relative: &str, run: &Run) -> Self {
        let path = names::public_without_extension(relative);
        let section = run.setup.value("section").map(|section| section.text().as_str());
        let segments: Vec<&str> = path.split('/').filter(|segment| !FIXED_NAMES.contains(segment)).collect();
        let (own, mut source, mut known) = (own_names(run), Self::default(), Vec::new());
        let is_one_served_cell = matches!(&run.measurements[..], [cell] if cell.phase == Phase::EndToEnd);
        let (mut short, mut long) = (Vec::new(), Vec::new());
        for segment in segments.into_iter().chain(section).rev() {
            let mut marks = marks::find(segment, run, &known);
            // Nearly every matrix has a context of 0 and a load of 1, so these are more likely switches or versions.
            marks.retain(|mark| !matches!(&segment[mark.span.clone()], "0" | "1") || is_one_served_cell);
            let mut found = marks::test_words(segment, run, &marks);
            found.splice(..0, marks.iter().map(|mark| (mark.kind, mark.span.clone())));
            found.iter().for_each(|(kind, word)| source.note(*kind, &segment[word.clone()]));
            let mut cuts: Vec<_> = found.into_iter().map(|(_, word)| word).collect();
            long.push(without(segment, &mut cuts));
            cuts.extend(own_words(segment, &own, run));
            cuts.extend(marks::output_words(segment, run));
            short.push(without(segment, &mut cuts));
            known.extend(marks);
        }
        source.cell_words.sort();
        let join = |segments: Vec<String>| {
            segments.into_iter().rev().filter(|words| !words.is_empty()).collect::<Vec<_>>().join(" ")
        };
        Self { short: join(short), long: join(long), ..source }
    }

    fn note(&mut self, kind: Kind, word: &str) {
        match kind {
            Kind::Repeat | Kind::Counter => self.serial.counter.get_or_insert_default().push_str(word),
            Kind::Length | Kind::Phase => self.cell_words.push(word.to_lowercase()),
            Kind::Date => {
                let date = Date::of_name(word);
                self.date = self.date.or(date);
                // After its month and day, SGLang has the number of requests.
                self.serial.stamp += if date.is_some() { word } else { word.split('_').next().unwrap_or(word) };
            }
            Kind::Load | Kind::Requests => {}
        }
    }

    pub fn text(&self) -> Option<Text> {
        Text::line(&self.short)
    }
}

/// The run's model, versions and stated machine, each as its words in lower case, and whether its start will do for it.
fn own_names(run: &Run) -> Vec<(Vec<String>, bool)> {
    let split = |name: &str| pieces(name).map(|piece| name[piece].to_lowercase()).collect::<Vec<_>>();
    let models = [key::MODEL, key::SERVED_MODEL, key::BASE_MODEL].into_iter().filter_map(|key| run.setup.text(key));
    // The start of an architecture's name may be all that tells two models apart.
    let spellings = |name: &Text| {
        [
            ModelName::of(name).base.as_str(),
            &ModelName::of(name).short,
            if name.contains('/') { name.as_str() } else { "" },
        ]
        .map(|own| (split(own), !ModelName::is_architecture(name)))
    };
    let models = models.flat_map(spellings);
    let versions = run.setup.iter().filter(|param| param.role() == Role::Version || param.key() == key::MACHINE.0.key);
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

/// What is left between the cuts, as it would be written if they had never been there.
fn without(name: &str, cuts: &mut [Range<usize>]) -> String {
    cuts.sort_by_key(|cut| cut.start);
    let (mut left, mut from, mut has_field_end) = (String::new(), 0, false);
    let is_mark = |c: char| !c.is_alphanumeric() && c != '+';
    for cut in cuts.iter().chain([&(name.len()..name.len())]) {
        let between = name.get(from..cut.start).unwrap_or("");
        let (words, before) = (between.trim_matches(is_mark), between.trim_start_matches(is_mark));
        let marks = &between[..between.len() - before.len()];
        has_field_end |= marks.contains("__");
        if !words.is_empty() {
            let mark = marks.chars().last().filter(|mark| !has_field_end && "-_.".contains(*mark)).unwrap_or(' ');
            left.extend((!left.is_empty()).then_some(mark));
            left += words;
            has_field_end = before[words.len()..].contains("__");
        }
        from = from.max(cut.end);
    }
    left.split("__").flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}
