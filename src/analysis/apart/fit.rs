//! Makes labels short enough, and still unlike each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashMapExt};

use super::label::{BETWEEN, Label, PLAIN};
use super::parameters::*;
use crate::model::key;

/// In characters, beside the model's name.
const LONGEST: usize = 48;
/// Leaves room for ` (ABC)`.
const LONGEST_WITH_LETTER: usize = LONGEST - 6;
/// Of one part, where the label is too long.
pub const LONGEST_AMONG_OTHERS: usize = 24;
/// Of the name of a GPU or CPU.
const SHORTEST_PART: usize = 8;

#[derive(Default)]
pub struct Draft {
    pub model: Option<String>,
    pub pieces: Vec<Piece>,
}

/// What a label keeps or drops as a whole: a parameter, or one word of a source.
#[derive(Clone)]
pub struct Piece {
    pub axis: Axis,
    pub text: String,
}

/// Cuts each label to its length, and gives letters to those that then read alike.
pub fn fit(all: &Parameters, mut drafts: Vec<Draft>) -> Vec<Label> {
    let length = |pieces: &[Piece]| parts(pieces).join(BETWEEN).chars().count();
    let is_main = |piece: &Piece| [key::ENGINE.0.key, key::BACKEND.0.key].contains(&all.key(piece.axis));
    for Draft { pieces, .. } in &mut drafts {
        let said = Vec::from_iter(pieces.iter().filter(|it| is_main(it)).map(|it| it.text.to_lowercase()));
        pieces.retain(|it| it.axis != SOURCE || !said.contains(&it.text.to_lowercase()));
        // `ROCm` adds nothing to `rocm7.1.1`.
        let words = Vec::from_iter(pieces.iter().filter(|it| it.axis == SOURCE).map(|word| word.text.to_lowercase()));
        let is_spelt_out = |piece: &Piece| {
            piece.text.len() > 2 && words.iter().any(|word| word.starts_with(&piece.text.to_lowercase()))
        };
        let has_more = pieces.len() > 1;
        pieces.retain(|it| {
            it.axis == SOURCE || !(is_spelt_out(it) || (has_more && it.axis == MODEL && it.text == PLAIN))
        });
    }
    let is_crowded = drafts.iter().any(|draft| length(&draft.pieces) > LONGEST);
    let mut counts = HashMap::<(Option<&str>, Axis, &str), usize>::new();
    for draft in &drafts {
        for piece in &draft.pieces {
            *counts.entry((draft.model.as_deref(), piece.axis, &piece.text)).or_default() += 1;
        }
    }
    let mut usual = HashMap::<(Option<&str>, Axis), (usize, Reverse<&str>)>::new();
    for ((model, axis, text), count) in counts.iter().filter(|((_, axis, _), _)| *axis > SOURCE) {
        let most = usual.entry((*model, *axis)).or_insert((0, Reverse("")));
        *most = (*count, Reverse(*text)).max(*most);
    }
    let within = |draft: &Draft, longest: usize| {
        let (mut pieces, mut left_out) = (draft.pieces.clone(), Vec::new());
        // A key's usual value goes first, since the others then still say how they differ from it. It goes from all
        // labels or none, so that they can be read against each other.
        let is_usual = |piece: &Piece| {
            usual
                .get(&(draft.model.as_deref(), piece.axis))
                .is_some_and(|(count, text)| *count > 1 && text.0 == piece.text)
        };
        if is_crowded || length(&pieces) > longest {
            // The plain name of a model has no piece that could say how it differs.
            let may_go = |piece: &mut Piece| piece.axis != MODEL && !is_main(piece) && is_usual(piece);
            left_out.extend(pieces.extract_if(.., may_go).map(|piece| piece.text));
        }
        if pieces.is_empty() {
            pieces.extend(draft.pieces.first().cloned());
        } else if !left_out.is_empty() && pieces.iter().all(|piece| piece.axis == SOURCE) {
            pieces.insert(0, Piece { axis: LETTER, text: PLAIN.into() });
        }
        // Without its CPU, a label would read as that of the usual one.
        let excess = length(&pieces).saturating_sub(longest);
        if let Some(part) = pieces.iter_mut().find(|piece| piece.axis > SOURCE && all.tier(piece.axis) == Tier::Part)
            && let Some(room @ SHORTEST_PART..) = part.text.chars().count().checked_sub(excess)
        {
            part.text = shortened(&part.text, room);
        }
        // Then what many have. A folder's words go before a file's, and a minor key before a main one.
        let count = |piece: &Piece| {
            counts.get(&(draft.model.as_deref(), piece.axis, piece.text.as_str())).copied().unwrap_or(drafts.len())
        };
        let mut counts: Vec<usize> = pieces.iter().map(count).collect();
        if pieces.len() > 1 && length(&pieces) > longest {
            pieces.iter_mut().for_each(|piece| piece.text = shortened(&piece.text, LONGEST_AMONG_OTHERS));
        }
        while pieces.len() > 1 && length(&pieces) > longest {
            let has_settings = pieces.iter().any(|piece| piece.axis > SOURCE && !is_main(piece));
            let commonest = pieces.iter().enumerate().max_by_key(|(index, piece)| {
                let order = if [SOURCE, RUN].contains(&piece.axis) { usize::MAX - index } else { *index };
                // One long value would take the room of several short ones.
                let may_go =
                    if piece.axis == SOURCE { has_settings } else { piece.axis > SOURCE && counts[*index] > 1 };
                let is_long = may_go && piece.text.chars().count() > LONGEST / 3;
                (piece.axis > LOAD, !is_main(piece), is_long, counts[*index], order)
            });
            let index = commonest.map_or(0, |(index, _)| index);
            pieces.remove(index);
            counts.remove(index);
        }
        let parts = parts(&pieces).iter().map(|part| shortened(part, longest)).collect();
        Label { model: draft.model.clone(), parts, usual: left_out }
    };
    let mut labels: Vec<Label> = drafts.iter().map(|draft| within(draft, LONGEST)).collect();
    let alike = |labels: &[Label]| {
        let mut alike = BTreeMap::<String, Vec<usize>>::new();
        let text = |label: &Label| Some(label.to_string()).filter(|text| !text.is_empty()).unwrap_or(PLAIN.into());
        labels.iter().enumerate().for_each(|(index, label)| alike.entry(text(label)).or_default().push(index));
        alike.into_values().filter(|same| same.len() > 1).collect::<Vec<_>>()
    };
    alike(&labels).into_iter().flatten().for_each(|index| labels[index] = within(&drafts[index], LONGEST_WITH_LETTER));
    for same in alike(&labels) {
        for (number, index) in same.into_iter().enumerate() {
            match labels[index].parts.last_mut() {
                Some(last) => *last += &format!(" ({})", letters(number)),
                None => labels[index].parts.push(format!("setup {}", letters(number))),
            }
        }
    }
    for label in labels.iter_mut().filter(|label| label.model.is_none() && label.parts.is_empty()) {
        label.parts.push(PLAIN.into());
    }
    labels
}

/// The words of a source make one part.
pub fn parts(pieces: &[Piece]) -> Vec<String> {
    let parts = pieces.chunk_by(|a, b| a.axis == SOURCE && b.axis == SOURCE);
    parts.map(|part| Vec::from_iter(part.iter().map(|piece| piece.text.as_str())).join(" ")).collect()
}

/// Without its middle, since names differ at either end. Words stay whole where they can.
pub fn shortened(text: &str, longest: usize) -> String {
    let (count, half) = (text.chars().count(), (longest - 1) / 2);
    if count <= longest {
        return text.into();
    }
    let end = String::from_iter(text.chars().skip(count - half));
    let end = end.split_once(' ').map_or(&end[..], |(_, words)| words);
    let start = String::from_iter(text.chars().take(longest - 1 - end.chars().count()));
    format!("{}…{end}", start.rsplit_once(' ').filter(|(words, _)| words.len() >= half).map_or(&start[..], |it| it.0))
}

/// `A` to `Z`, then `AA`.
fn letters(number: usize) -> String {
    let last = char::from(b'A' + (number % 26) as u8);
    if number < 26 { last.into() } else { format!("{}{last}", letters(number / 26 - 1)) }
}
