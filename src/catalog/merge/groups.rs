//! Sorts pieces into runs.

use std::collections::{BTreeMap, BTreeSet};

use super::piece::Piece;
use super::{failed, stopped};
use crate::formats::{OUTPUT_TOKENS, Sizes};
use crate::model::{Load, Text};

/// How far apart the usual output lengths of two halves of one run may be.
const OUTPUT_SPREAD: f64 = 1.15;
/// The same, where both halves have one load, so that joining them would make repeats.
const OUTPUT_SPREAD_OF_REPEATS: f64 = 1.05;

/// Each group is one setup, with its pieces in the order in which they came.
pub(super) fn of(mut pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    stopped::complete(&mut pieces);
    join_near_outputs(&mut pieces);
    failed::adopt(&mut pieces);
    let mut groups = BTreeMap::<_, Vec<Piece>>::new();
    for piece in pieces {
        groups.entry(piece.key()).or_default().push(piece);
    }
    groups.into_values().flat_map(split_by_sizes).collect()
}

/// Each piece, from the oldest on, joins the first run that its sizes agree with.
fn split_by_sizes(group: Vec<Piece>) -> Vec<Vec<Piece>> {
    let mut by_age: Vec<_> = group.into_iter().enumerate().collect();
    by_age.sort_by_key(|(_, piece)| piece.seniority());
    let mut runs = Vec::<(Sizes, Vec<_>)>::new();
    for (place, mut piece) in by_age {
        match runs.iter_mut().find(|(sizes, _)| piece.is_forced || sizes.agree_with(&piece.part.sizes)) {
            Some((sizes, run)) => {
                sizes.add(&piece.part.sizes);
                run.push((place, piece));
            }
            None => {
                if !runs.is_empty() {
                    piece.claim.add(&piece.part.sizes.signature());
                }
                runs.push((piece.part.sizes.clone(), vec![(place, piece)]));
            }
        }
    }
    let in_path_order = runs.into_iter().map(|(_, run)| BTreeMap::from_iter(run).into_values().collect());
    in_path_order.collect()
}

/// The pieces of a run whose mean output lengths round to one step.
#[derive(Default)]
struct Step<'a, 'file> {
    pieces: Vec<&'a mut Piece<'file>>,
    sizes: Sizes,
    loads: BTreeSet<Load>,
}

impl Step<'_, '_> {
    fn is_near(&self, other: &Self) -> bool {
        let spread = if self.loads.is_disjoint(&other.loads) { OUTPUT_SPREAD } else { OUTPUT_SPREAD_OF_REPEATS };
        let means = self.sizes.usual_output().zip(other.sizes.usual_output());
        means.is_some_and(|(a, b)| a.max(b) <= spread * a.min(b))
    }
}

/// A setup holds the mean output length, rounded to a step. The cells of one run may round to two neighbouring
/// steps, and this gives them the same one.
fn join_near_outputs(pieces: &mut [Piece]) {
    let mut sweeps = BTreeMap::<_, BTreeMap<Text, Step>>::new();
    for piece in pieces.iter_mut().filter(|piece| piece.part.sizes.usual_output().is_some()) {
        let Some(output) = piece.signature.get(OUTPUT_TOKENS).cloned() else { continue };
        let (key, signature) = piece.key();
        let step = sweeps.entry((key, signature.without(OUTPUT_TOKENS))).or_default().entry(output).or_default();
        step.sizes.add(&piece.part.sizes);
        step.loads.extend(piece.part.run.measurements.iter().map(|measurement| measurement.load));
        step.pieces.push(piece);
    }
    for steps in sweeps.into_values() {
        let mut unjoined = Vec::<(Text, Step)>::new();
        for (output, step) in steps {
            let Some(near) = unjoined.iter().position(|(_, other)| step.is_near(other)) else {
                unjoined.push((output, step));
                continue;
            };
            // Only pairs, so that no chain of steps joins lengths that are far apart.
            let (output, _) = unjoined.remove(near);
            for piece in step.pieces {
                piece.signature.replace(OUTPUT_TOKENS, &output);
                piece.part.signature.replace(OUTPUT_TOKENS, &output);
            }
        }
    }
}
