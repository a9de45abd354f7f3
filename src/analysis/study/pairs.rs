//! Sets of runs that differ in one key, and in no other subject, setting or test.

use std::collections::{BTreeMap, BTreeSet};

use super::setups::Classes;
use super::space::Space;
use crate::analysis::Position;
use crate::analysis::apart::*;
use crate::model::{Group, Role};

/// Keys that always change together, and the sets of classes that differ only in them.
pub struct Contrast {
    /// Those that name the rivals, the most telling first.
    pub keys: Vec<Axis>,
    /// The key that the rivals' sources stand for, where it left runs with several possible partners.
    pub instead_of: Option<Axis>,
    pub sets: Vec<Vec<usize>>,
}

struct Search<'s, 'a> {
    space: &'s Space<'a>,
    classes: &'s Classes<'a>,
    /// Of each class, only those that vary among the classes of its model.
    values: Vec<Values>,
    models: Vec<Vec<usize>>,
}

pub fn contrasts(space: &Space, classes: &Classes) -> Vec<Contrast> {
    let search = Search::of(space, classes);
    let size = |sets: &[Vec<usize>]| sets.iter().map(Vec::len).sum::<usize>();
    let mut contrasts = Vec::new();
    let mut of_sources = vec![search.by_source(None, &search.like(&[SOURCE]))];
    for bundle in search.bundles() {
        let like = search.like(&bundle);
        let sets = search.paired(&like, &bundle);
        if 2 * size(&sets) >= size(&like) {
            contrasts.push(Contrast { keys: search.naming(&bundle), instead_of: None, sets });
            continue;
        }
        // Most runs have several possible partners. Their names may say what was compared.
        let by_source = search.by_source(Some(bundle[0]), &search.like(&[&[SOURCE], &bundle[..]].concat()));
        if size(&by_source.sets) > size(&sets) && space.role(bundle[0]) != Role::Version {
            of_sources.push(by_source);
        } else {
            contrasts.push(Contrast { keys: search.naming(&bundle), instead_of: None, sets });
        }
    }
    // One that spans a key has all the runs that are alike without it, and sets more of them against each other.
    let weight = |contrast: &Contrast| size(&contrast.sets) * (1 + usize::from(contrast.instead_of.is_some()));
    contrasts.extend(of_sources.into_iter().max_by_key(weight));
    contrasts.retain(|contrast| !contrast.sets.is_empty());
    contrasts
}

impl<'s, 'a> Search<'s, 'a> {
    fn of(space: &'s Space<'a>, classes: &'s Classes<'a>) -> Self {
        let mut values = classes.values.clone();
        let mut models = split(&values, &Vec::from_iter(0..values.len()), BASE_MODEL);
        models.retain(|model| model.len() > 1);
        for model in &models {
            let shared = common(model.iter().map(|class| &values[*class][..]));
            model.iter().for_each(|class| values[*class].retain(|own| shared.binary_search(own).is_err()));
        }
        Self { space, classes, values, models }
    }

    fn level(&self, class: usize, axis: Axis) -> Level {
        level_in(&self.classes.values[class], axis)
    }

    /// Keys are in one bundle if they part the runs of every model in the same way.
    fn bundles(&self) -> Vec<Vec<Axis>> {
        let space = self.space;
        let mut partings = BTreeMap::<Axis, Vec<Vec<usize>>>::new();
        for model in &self.models {
            for axis in variations(space, &self.values, model).iter().filter(|it| it.is_difference).map(|it| it.axis) {
                let mut parts = split(&self.values, model, axis);
                parts.sort_unstable();
                partings.entry(axis).or_default().extend(parts);
            }
        }
        let mut bundles = BTreeMap::<_, Vec<Axis>>::new();
        for (axis, parts) in partings {
            if matches!(space.role(axis), Role::Subject | Role::Setting | Role::Version) {
                bundles.entry(parts).or_default().push(axis);
            }
        }
        let mut bundles = Vec::from_iter(bundles.into_values());
        bundles.iter_mut().for_each(|bundle| bundle.sort_by_key(|axis| space.preference(*axis)));
        bundles.retain(|bundle| space.group(bundle[0]) != Some(Group::Method));
        let flags: Vec<Axis> = bundles.concat().into_iter().filter(|axis| space.tier(*axis) == Tier::Flag).collect();
        for bundle in bundles.iter_mut().filter(|bundle| space.group(bundle[0]) == Some(Group::Custom)) {
            let spelling = flags.iter().filter(|flag| !bundle.contains(flag) && self.follows(**flag, bundle[0]));
            bundle.extend(spelling.collect::<Vec<_>>());
        }
        bundles
    }

    /// Whether the runs of a model that have one value of the owner's key also have one value of the flag.
    fn follows(&self, flag: Axis, key: Axis) -> bool {
        let mut alike = self.models.iter().flat_map(|model| split(&self.classes.values, model, key));
        alike.all(|same| {
            self.level(same[0], key) == Level::Missing
                || same.iter().all(|class| self.level(*class, flag) == self.level(same[0], flag))
        })
    }

    /// Without the keys that only spell out another: a version, a flag of the command, a machine's parts.
    fn naming(&self, bundle: &[Axis]) -> Vec<Axis> {
        const MOST: usize = 3;
        let adds = |axis: &&Axis| {
            let tier = self.space.tier(**axis);
            matches!(tier, Tier::Subject | Tier::Setting) || (tier == Tier::Flag && self.space.tier(bundle[0]) == tier)
        };
        bundle[..1].iter().chain(bundle[1..].iter().filter(adds)).copied().take(MOST).collect()
    }

    /// The sets in which the bundle varies and nothing else that counts.
    fn like(&self, bundle: &[Axis]) -> Vec<Vec<usize>> {
        let (space, lead) = (self.space, bundle[0]);
        let counts = |axis: Axis| match space.role(axis) {
            _ if bundle.contains(&axis) => false,
            _ if axis == MODEL => !bundle.contains(&QUANTIZATION),
            _ if space.tier(axis) == Tier::Part => !bundle.contains(&MACHINE),
            // A commit or a build only spells out the engine's version.
            Role::Version
                if space.group(axis) == Some(Group::Engine)
                    && space.param(axis).is_some_and(|it| it.known().is_some()) =>
            {
                space.role(lead) == Role::Version && space.preference(axis) < space.preference(lead)
            }
            Role::Version | Role::Source => space.role(lead) == Role::Version,
            _ => true,
        };
        let takes_part = |class: &usize| space.has_default(lead) || self.level(*class, lead) != Level::Missing;
        let models = self.models.iter().map(|model| model.iter().copied().filter(takes_part).collect());
        self.parted(models.collect(), lead, |set| {
            let varying = variations(space, &self.values, set).into_iter();
            let first = varying.filter(|it| it.is_difference && counts(it.axis));
            Some(split(&self.values, set, first.min_by_key(|it| (it.is_partial, space.preference(it.axis)))?.axis))
        })
    }

    /// Where a run has several possible partners, only the one that is equal in all else will do.
    fn paired(&self, like: &[Vec<usize>], bundle: &[Axis]) -> Vec<Vec<usize>> {
        let (space, lead) = (self.space, bundle[0]);
        // The words that all sources with one value share are only their name for that value.
        let everyone = like.concat();
        let mut rest = BTreeMap::<usize, Vec<&str>>::new();
        for same in split(&self.classes.values, &everyone, lead) {
            let differing = differing_words(space, same.iter().map(|class| self.level(*class, SOURCE)));
            let words = |class: usize| space.words(self.level(class, SOURCE)).filter(|word| differing.contains(word));
            rest.extend(same.iter().map(|class| (*class, words(*class).collect())));
        }
        self.parted(like.to_vec(), lead, |set| {
            split(&self.values, set, lead).iter().find(|same| self.classes.overlap(same))?;
            // A file that has every value was made to compare them, whatever else has one of those values.
            let values = split(&self.values, set, lead).len();
            let has_all = |same: &Vec<usize>| split(&self.values, same, lead).len() == values;
            let (mut whole, others): (Vec<_>, Vec<_>) = split(&self.values, set, SOURCE).into_iter().partition(has_all);
            if !whole.is_empty() && whole.len() + others.len() > 1 {
                whole.push(others.concat());
                return Some(whole);
            }
            let mut by_words = BTreeMap::<_, Vec<usize>>::new();
            set.iter().for_each(|class| by_words.entry(&rest[class]).or_default().push(*class));
            if by_words.len() > 1 {
                return Some(by_words.into_values().collect());
            }
            let varying = variations(space, &self.values, set).into_iter().map(|it| it.axis);
            let other = varying.filter(|axis| *axis != SOURCE && !bundle.contains(axis));
            Some(
                other
                    .min_by_key(|axis| space.preference(*axis))
                    .map_or(Vec::new(), |axis| split(&self.values, set, axis)),
            )
        })
    }

    fn by_source(&self, instead_of: Option<Axis>, like: &[Vec<usize>]) -> Contrast {
        let stands_for = |set: &&Vec<usize>| {
            let is_one = |same: &Vec<usize>| {
                let varying = variations(self.space, &self.values, same);
                !varying.iter().any(|it| it.is_difference && Some(it.axis) == instead_of)
            };
            split(&self.values, set, SOURCE).iter().all(is_one)
        };
        let like: Vec<Vec<usize>> = like.iter().filter(stands_for).cloned().collect();
        Contrast { keys: vec![SOURCE], instead_of, sets: self.paired(&like, &[SOURCE]) }
    }

    /// Parts the sets until `part` leaves each whole, and keeps those in which two rivals have figures for one cell.
    fn parted(
        &self,
        mut pending: Vec<Vec<usize>>,
        lead: Axis,
        part: impl Fn(&[usize]) -> Option<Vec<Vec<usize>>>,
    ) -> Vec<Vec<usize>> {
        let mut sets = Vec::new();
        while let Some(set) = pending.pop() {
            if set.iter().all(|class| self.level(*class, lead) == self.level(set[0], lead)) {
                continue;
            }
            match part(&set) {
                Some(parts) => pending.extend(parts),
                None => sets.extend((!contested(self.classes, &set, lead).is_empty()).then_some(set)),
            }
        }
        sets.sort_unstable();
        sets
    }
}

/// The cells that two rivals of the set tried, and one of them has a valid figure for.
pub fn contested(classes: &Classes, set: &[usize], lead: Axis) -> BTreeSet<Position> {
    let mut cells = BTreeMap::<Position, (Level, bool, bool)>::new();
    for class in set {
        let level = level_in(&classes.values[*class], lead);
        for seen in &classes.cells[*class] {
            let (first, has_rival, is_valid) = cells.entry(seen.at).or_insert((level, false, false));
            *has_rival |= *first != level;
            *is_valid |= seen.cell.is_valid();
        }
    }
    cells.into_iter().filter(|(_, (_, has_rival, is_valid))| *has_rival && *is_valid).map(|(at, _)| at).collect()
}
