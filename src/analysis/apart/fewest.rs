//! The fewest keys that tell things apart. A thing is a run or several, given as its values and named by its number.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashMapExt};

use super::parameters::{Axis, Level, Parameters, Tier, Values, level_in};

/// A key that was needed, and the groups of things that were still alike without it.
pub struct Step {
    pub axis: Axis,
    pub alike: Vec<Vec<usize>>,
}

/// Tells apart the things within each of the groups, as far as their values can. The most telling key comes first.
pub fn fewest(all: &Parameters, things: &[Values], mut groups: Vec<Vec<usize>>) -> Vec<Step> {
    groups.retain(|group| group.len() > 1);
    let after = |start: &[Vec<usize>], axes: &mut dyn Iterator<Item = &Axis>| {
        axes.fold(start.to_vec(), |groups, axis| still_alike(things, &groups, *axis))
    };
    let mut steps = Vec::new();
    while let Some((first, tier)) = most_telling(all, things, &groups) {
        let (mut chosen, mut rest) = (vec![first], still_alike(things, &groups, first));
        while let Some((axis, _)) = most_telling(all, things, &rest).filter(|(_, next)| *next == tier) {
            rest = still_alike(things, &rest, axis);
            chosen.push(axis);
        }
        // A later key can make an earlier one needless.
        let pairs = |groups: &[Vec<usize>]| groups.iter().map(|group| group.len() * (group.len() - 1)).sum::<usize>();
        for axis in chosen.clone() {
            if pairs(&after(&groups, &mut chosen.iter().filter(|other| **other != axis))) == pairs(&rest) {
                chosen.retain(|other| *other != axis);
            }
        }
        chosen.sort_by_key(|axis| all.preference(*axis));
        for axis in chosen {
            let rest = still_alike(things, &groups, axis);
            steps.push(Step { axis, alike: std::mem::replace(&mut groups, rest) });
        }
    }
    steps
}

/// Of the first tier in which things differ, the key that parts most of them. An unknown value is no difference, so
/// a key that only some things record comes after all that they say differently.
fn most_telling(all: &Parameters, things: &[Values], groups: &[Vec<usize>]) -> Option<(Axis, (bool, Tier))> {
    let (mut parted, mut one_sided) = (vec![0; all.axes().len()], vec![0; all.axes().len()]);
    for it in groups.iter().flat_map(|group| variations(all, things, group)) {
        *if it.is_difference { &mut parted[it.axis] } else { &mut one_sided[it.axis] } += it.parts - 1;
    }
    let offers = all.axes().filter(|axis| all.tier(*axis) != Tier::Never).filter_map(|axis| {
        let gain = if parted[axis] > 0 { parted[axis] } else { one_sided[axis] };
        let tier = (parted[axis] == 0 || all.tier(axis) >= Tier::Date, all.tier(axis));
        (gain > 0).then_some((tier, Reverse(gain), all.preference(axis), axis))
    });
    offers.min().map(|(tier, .., axis)| (axis, tier))
}

/// A key that is not the same for all of some things.
pub struct Variation {
    pub axis: Axis,
    /// Whether they are known to differ. Otherwise some record one value, and the rest none.
    pub is_difference: bool,
    /// Whether some lack it.
    pub is_partial: bool,
    /// How many levels there are.
    pub parts: usize,
}

pub fn variations(all: &Parameters, things: &[Values], group: &[usize]) -> Vec<Variation> {
    let mut values: Values = group.iter().flat_map(|thing| &things[*thing]).copied().collect();
    values.sort_unstable();
    let variation = |of_key: &[(Axis, u32)]| {
        let (axis, is_partial) = (of_key[0].0, of_key.len() < group.len());
        let recorded = of_key.chunk_by(|a, b| a == b).count();
        let is_difference = recorded > 1 || (is_partial && all.has_default(axis));
        Variation { axis, is_difference, is_partial, parts: recorded + usize::from(is_partial) }
    };
    values.chunk_by(|a, b| a.0 == b.0).map(variation).filter(|it| it.parts > 1).collect()
}

/// By their level on the axis, in its order.
pub fn split(things: &[Values], group: &[usize], axis: Axis) -> Vec<Vec<usize>> {
    let mut parts = BTreeMap::<Level, Vec<usize>>::new();
    group.iter().for_each(|thing| parts.entry(level_in(&things[*thing], axis)).or_default().push(*thing));
    parts.into_values().collect()
}

fn still_alike(things: &[Values], groups: &[Vec<usize>], axis: Axis) -> Vec<Vec<usize>> {
    groups.iter().flat_map(|group| split(things, group, axis)).filter(|part| part.len() > 1).collect()
}

/// The words that some of these sources have, and not all.
pub fn differing_words<'p>(all: &'p Parameters, sources: impl Iterator<Item = Level>) -> BTreeSet<&'p str> {
    let sources: BTreeSet<Level> = sources.collect();
    let mut counts = HashMap::<&str, usize>::new();
    for source in &sources {
        BTreeSet::from_iter(all.words(*source)).into_iter().for_each(|word| *counts.entry(word).or_default() += 1);
    }
    counts.into_iter().filter(|(_, count)| *count < sources.len()).map(|(word, _)| word).collect()
}
