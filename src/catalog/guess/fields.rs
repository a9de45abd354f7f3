//! Cuts a set of names into the parts that vary by themselves.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::sample::distinct;
use super::words;
use crate::model::ModelName;

/// Whoever uses one of these means it to part the fields of a name, and every other separator to lie within one.
const DOUBLE: [&str; 2] = ["__", "--"];
const SINGLE: [&str; 5] = ["_", "-", "@", " ", "."];
/// How far from either end of a name a cut is tried.
const MAX_WORDS: usize = 12;

/// One part of every name, in the order of the names. It is a literal if they are all equal.
pub type Field<'a> = Vec<&'a str>;

/// The fields, put together, give the names again.
pub fn split<'a>(names: Field<'a>, is_recorded_model: &impl Fn(&Field) -> bool) -> Vec<Field<'a>> {
    let double = DOUBLE.into_iter().find(|separator| names.iter().all(|name| name.contains(separator)));
    split_at(names, double.as_ref().map_or(&SINGLE, std::slice::from_ref), is_recorded_model)
}

fn split_at<'a>(names: Field<'a>, separators: &[&'a str], is_model: &impl Fn(&Field) -> bool) -> Vec<Field<'a>> {
    if distinct(&names) == 1 || words::sort(&names).is_some() || is_model(&names) {
        return vec![names];
    }
    let cuts = separators.iter().flat_map(|separator| cuts(&names, separator));
    let Some(cut) = cuts.filter(|cut| cut.is_sound(&names)).min_by_key(Cut::cost) else { return vec![names] };
    let between = vec![vec![cut.separator; names.len()]];
    [split_at(cut.left, separators, is_model), between, split_at(cut.right, separators, is_model)].concat()
}

struct Cut<'a> {
    left: Field<'a>,
    separator: &'a str,
    right: Field<'a>,
    /// Whether every name has the separator equally often.
    is_regular: bool,
}

/// Each way to cut all the names at one separator, counted from the start or from the end.
fn cuts<'a>(names: &Field<'a>, separator: &'a str) -> Vec<Cut<'a>> {
    let places = |name: &&str| {
        let whole = words::unbreakable(name);
        let places = name.match_indices(separator).map(|(at, _)| at);
        let is_inside = |at: &usize| *at > 0 && at + separator.len() < name.len();
        places.filter(|at| is_inside(at) && !whole.iter().any(|word| word.contains(at))).collect::<Vec<_>>()
    };
    let places: Vec<Vec<usize>> = names.iter().map(places).collect();
    let counts: BTreeSet<usize> = places.iter().map(Vec::len).collect();
    let cut = |(nth, from_end): (usize, bool)| {
        let at = places.iter().map(|places| places[if from_end { places.len() - 1 - nth } else { nth }]);
        let (left, right) = names.iter().zip(at).map(|(name, at)| (&name[..at], &name[at + separator.len()..])).unzip();
        Cut { left, separator, right, is_regular: counts.len() == 1 }
    };
    (0..counts.first().map_or(0, |fewest| MAX_WORDS.min(*fewest)))
        .flat_map(|nth| [(nth, false), (nth, true)])
        .map(cut)
        .collect()
}

impl Cut<'_> {
    /// Whether one side is known for what it is, or the two sides occur in many of their combinations.
    fn is_sound(&self, names: &Field) -> bool {
        let (all, left, right) = (distinct(names), distinct(&self.left), distinct(&self.right));
        let is_known = |side: &Field| words::sort(side).is_some() || words::label(side).is_some();
        let are_crossed = left < all && right < all && (self.is_regular || 2 * all >= left * right);
        let breaks_model =
            self.left.iter().all(|name| ModelName::is_likely(name)) && self.right.iter().all(|rest| is_size(rest));
        !breaks_model
            && (DOUBLE.contains(&self.separator)
                || left == 1
                || right == 1
                || are_crossed
                || is_known(&self.left)
                || is_known(&self.right))
    }

    /// A cut with fewer different sides explains more. Of equal ones, the longest common ending goes first.
    fn cost(&self) -> (usize, Reverse<usize>) {
        let right = distinct(&self.right);
        (distinct(&self.left) + right, Reverse(if right == 1 { self.right[0].len() } else { 0 }))
    }
}

/// Whether a part of a name starts with a model's size or version, as `8B-Instruct` and `3.1-70b` do.
fn is_size(part: &str) -> bool {
    let first = part.split(['-', '_']).take(2).collect::<Vec<_>>().join("-");
    part.starts_with(|c: char| c.is_ascii_digit()) && ModelName::is_likely(&format!("x-{first}"))
}
