//! A log whose tool stopped early tells little more than why. The files that are named like it tell the rest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::piece::Piece;
use crate::catalog::marks;
use crate::catalog::repeats::Cell;
use crate::model::{Failure, Load, Measurement, ModelName, Param, Phase, Role, Setup, Text, Tokens, key};

/// How many words at the end of a name are compared to find its test.
const LONGEST_ENDING: usize = 6;

pub(super) fn complete(pieces: &mut Vec<Piece>) {
    if pieces.iter().all(|piece| piece.part.stopped.is_none()) {
        return;
    }
    let (stopped, sound): (Vec<_>, Vec<_>) = pieces.iter_mut().partition(|piece| piece.part.stopped.is_some());
    // A draft must leave no trace in another run.
    let sound: Vec<&Piece> = sound
        .into_iter()
        .map(|piece| &*piece)
        .filter(|piece| !piece.file.settings.draft && piece.has_figures())
        .collect();
    let tools: BTreeSet<Text> = stopped.iter().map(|piece| tool(piece)).collect();
    let of_tool = |name: Text| {
        let own: Vec<&Piece> = sound.iter().copied().filter(|piece| tool(piece) == name).collect();
        (name, Namesakes::of(&own))
    };
    let namesakes: BTreeMap<_, _> = tools.into_iter().map(of_tool).collect();
    for piece in stopped {
        if let Some((namesakes, failure)) = namesakes.get(&tool(piece)).zip(piece.part.stopped) {
            namesakes.complete(piece, failure);
        }
    }
    pieces.retain(|piece| piece.part.stopped.is_none() || piece.part.run.setup.text(key::TOOL).is_some());
}

/// llama-bench's log may end before it tells whose it is.
fn tool(piece: &Piece) -> Text {
    piece.part.run.setup.get(key::TOOL).unwrap_or_else(|| Text::new("llama-bench"))
}

/// The pieces of one tool that have figures.
#[derive(Default)]
struct Namesakes<'a, 'file> {
    /// The words that give a length or a phase in some name, such as `d4096`.
    length_words: HashSet<String>,
    /// A piece with the usual cells, by the lengths in a name and the words that it ends with.
    tests: HashMap<(Vec<String>, Vec<String>), &'a Piece<'file>>,
    /// What all the pieces with a word in their names agree on, and their number.
    by_word: HashMap<String, (Setup, usize)>,
    /// `None` where files that are named alike are several runs.
    by_stem: HashMap<(&'a str, String), Option<&'a Piece<'file>>>,
}

impl<'a, 'file> Namesakes<'a, 'file> {
    fn of(pieces: &[&'a Piece<'file>]) -> Self {
        let (mut namesakes, mut tests) = (Self::default(), HashMap::<_, BTreeMap<_, (usize, _)>>::new());
        for piece in pieces {
            let (words, setup) = (words(piece), &piece.part.run.setup);
            namesakes.length_words.extend(piece.source.cell_words.iter().cloned());
            for ending in endings(&words) {
                let alike = tests.entry((piece.source.cell_words.clone(), ending)).or_default();
                alike.entry(cells(piece)).or_insert((0, *piece)).0 += 1;
            }
            for word in BTreeSet::from_iter(words) {
                let (agreed, count) = namesakes.by_word.entry(word).or_insert_with(|| (setup.clone(), 0));
                agreed.retain(|param| setup.value(param.key()) == Some(&param.value));
                *count += 1;
            }
            let only = namesakes.by_stem.entry((&piece.stem.path, piece.file.stated_setup())).or_insert(Some(piece));
            only.take_if(|only| !piece.file.is_printed || only.key() != piece.key());
        }
        let usual = |alike: BTreeMap<_, (usize, _)>| Some(alike.into_values().max_by_key(|(count, _)| *count)?.1);
        namesakes.tests = tests.into_iter().filter_map(|(name, alike)| Some((name, usual(alike)?))).collect();
        namesakes
    }

    fn complete(&self, piece: &mut Piece<'file>, failure: Failure) {
        let (lengths, length) = marks::lengths_in(&piece.file.relative, |word| self.length_words.contains(word));
        let mut words = words(piece);
        words.retain(|word| !lengths.contains(word));
        // Any program of llama.cpp may have written such a log, unless it is named just as the others are.
        if piece.part.run.setup.text(key::TOOL).is_none() && !words.iter().all(|word| self.by_word.contains_key(word)) {
            return;
        }
        let namesake = endings(&words).rev().find_map(|ending| self.tests.get(&(lengths.clone(), ending)).copied());
        let (own, has_figures) = (cells(piece), piece.has_figures());
        let mut missing = namesake.map(cells).unwrap_or_default();
        if has_figures {
            // Another test's cells say nothing of what this one had yet to do.
            missing = if own.is_subset(&missing) { &missing - &own } else { BTreeSet::new() };
            if missing.is_empty() {
                let caveat = format!("The tool stopped after these tests: {}.", failure.words());
                piece.part.run.caveats.push(Text::new(&caveat));
            }
        } else {
            piece.part.run.measurements.clear();
            missing.extend(namesake.is_none().then_some((Phase::Decode, length.map(Tokens), Load::AtOnce(1))));
        }
        let failed = |(phase, context, load)| Measurement::new(phase, context, load, failure.outcome());
        piece.part.run.measurements.extend(missing.into_iter().map(failed));
        piece.part.run.measurements.sort_by_key(Measurement::position);
        if has_figures {
            return;
        }
        // Its name may be that of the tables beside it, whose model it need not have.
        let mut known = if piece.is_alone_in_file { self.implied_by(&words) } else { Setup::default() };
        if let Some(namesake) = namesake {
            known.extend(namesake.part.run.setup.iter().filter(|param| param.role() == Role::Test).cloned());
            piece.part.sizes.clone_from(&namesake.part.sizes);
        }
        piece.fill_in(known);
        let merged = self.by_stem.get(&(piece.stem.path.as_str(), piece.file.stated_setup()));
        if let Some(Some(other)) = merged.filter(|_| piece.merges() && piece.is_alone_in_file) {
            piece.join(other);
        }
    }

    /// The subject and settings that go with the words of a name wherever else they stand.
    fn implied_by(&self, words: &[String]) -> Setup {
        let known: Vec<_> = words.iter().filter_map(|word| Some((word, self.by_word.get(word)?))).collect();
        let mut votes = BTreeMap::<&str, Vec<(&Param, bool, usize)>>::new();
        for (word, (agreed, count)) in &known {
            for param in agreed.iter().filter(|param| matches!(param.role(), Role::Subject | Role::Setting)) {
                let value = ModelName::identity(param.value.text());
                let (word, is_model_name) = (ModelName::identity(word), ModelName::is_likely(word));
                let says_it = value.contains(&word) || word.contains(&value) || (is_weights(param) && is_model_name);
                votes.entry(param.key()).or_default().push((param, says_it, *count));
            }
        }
        // A word that no other name has may change anything, so then only what the name spells out is believed.
        let new: Vec<&String> = words.iter().filter(|word| !self.by_word.contains_key(*word)).collect();
        let name = ModelName::identity(&words.join("-"));
        let is_credible = |param: &Param, says_it: bool| match param.key() {
            _ if new.is_empty() => true,
            "model" | "served_model" => {
                let has_field = known.iter().any(|(word, _)| ModelName::is_likely(word) && word.contains(['-', '_']));
                says_it && (has_field || name.contains(&ModelName::identity(&ModelName::of(param.value.text()).base)))
            }
            "quantization" => says_it && new.iter().all(|word| ModelName::quantization_in(word).is_none()),
            "gpu" | "cpu" => true,
            _ => says_it && param.value.number().is_none(),
        };
        let mut implied = Setup::default();
        for mut votes in votes.into_values() {
            votes.retain(|(param, says_it, _)| is_credible(param, *says_it));
            votes.sort_by_key(|(_, says_it, count)| Reverse((*says_it, *count)));
            let Some((best, says_it, count)) = votes.first() else { continue };
            let mut rivals = votes.iter().filter(|(param, ..)| param.value != best.value);
            if rivals.all(|rival| (*says_it && !rival.1) || (!is_weights(best) && *count >= 2 * rival.2)) {
                implied.insert((*best).clone());
            }
        }
        if implied.text(key::MODEL).is_none() {
            implied.remove(key::QUANTIZATION);
        }
        let is_same = |agreed: &&Setup| {
            [key::MODEL, key::QUANTIZATION]
                .iter()
                .all(|key| agreed.text(*key).is_some_and(|own| Some(own) == implied.text(*key)))
        };
        if let Some(weights) = known.iter().map(|(_, (agreed, _))| agreed).find(is_same) {
            implied.set(key::PARAMETERS_B, weights.get(key::PARAMETERS_B));
            implied.set(key::WEIGHTS_GB, weights.get(key::WEIGHTS_GB));
        }
        implied
    }
}

fn is_weights(param: &Param) -> bool {
    [key::MODEL, key::QUANTIZATION].iter().any(|key| key.0.key == param.key())
}

fn cells(piece: &Piece) -> BTreeSet<Cell> {
    piece.part.run.measurements.iter().map(Measurement::position).collect()
}

/// In lower case. Where a name has fields, parted by `__` or `/`, those are its words.
fn words(piece: &Piece) -> Vec<String> {
    let (name, has_fields) = (piece.source.long.to_lowercase(), piece.file.relative.contains("__"));
    let mut fields: Vec<&str> = name.split(' ').collect();
    let last = if has_fields { None } else { fields.pop() };
    fields
        .into_iter()
        .chain(last.into_iter().flat_map(|last| last.split(['-', '_'])))
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

/// From the empty one to the longest.
fn endings(words: &[String]) -> impl DoubleEndedIterator<Item = Vec<String>> {
    (0..=words.len().min(LONGEST_ENDING)).map(|count| words[words.len() - count..].to_vec())
}
