//! Which runs measured the same thing on different days.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::analysis::comparison::{Side, is_flag, meaning};
use crate::model::{Date, Role, Setup, Text, key};

/// A test that runs past midnight is still one day's work.
const LEAST_SECONDS_BETWEEN_DAYS: i64 = 12 * 3600;

/// A run's subject, settings and test: what each key means.
type Signature<'a> = BTreeMap<&'a str, Cow<'a, str>>;

/// Numbers the days of these dates from 0.
pub fn days(dates: impl IntoIterator<Item = Date>) -> Vec<usize> {
    let (mut day, mut began) = (0, None::<Date>);
    let number = |date: Date| {
        let first = *began.get_or_insert(date);
        if date.seconds_since(first) >= LEAST_SECONDS_BETWEEN_DAYS && date.day() != first.day() {
            (day, began) = (day + 1, Some(date));
        }
        day
    };
    dates.into_iter().map(number).collect()
}

/// The runs of each subject with the same settings and test, the series that was measured last first.
/// A source that shares a day with another is followed only by its namesakes.
pub fn series(runs: &[Side], days: &[usize]) -> Vec<Vec<usize>> {
    let source = |run: usize| runs[run].0.text(key::SOURCE).map(Text::as_str);
    let mut signatures: Vec<Signature> = runs.iter().map(|(setup, _)| signature(setup)).collect();
    for namesakes in grouped(0..runs.len(), source) {
        let has_figures = |run: &usize| runs[*run].1.iter().any(|cell| cell.metrics().next().is_some());
        let (measured, failed): (Vec<usize>, Vec<usize>) = namesakes.into_iter().partition(has_figures);
        for key in recorded_for_a_time(&measured, runs, &signatures, days) {
            measured.iter().for_each(|run| drop(signatures[*run].remove(key)));
        }
        complete_failures(&failed, &measured, &mut signatures);
    }
    let mut all = Vec::new();
    for alike in grouped(0..runs.len(), |run| &signatures[run]) {
        let of_one_day = alike.chunk_by(|a, b| days[*a] == days[*b]);
        let crowded = of_one_day.filter(|day| day.iter().any(|run| source(*run) != source(day[0])));
        let rivals: HashSet<_> = crowded.flatten().map(|run| source(*run)).collect();
        all.extend(grouped(alike.iter().copied(), |run| rivals.get(&source(run))));
    }
    all.sort_by_key(|series| Reverse(series.last().copied()));
    all
}

fn signature(setup: &Setup) -> Signature<'_> {
    let params = setup.iter().filter(|param| matches!(param.role(), Role::Subject | Role::Setting | Role::Test));
    params.map(|param| (param.key(), meaning(param))).collect()
}

fn grouped<K: Eq + std::hash::Hash>(runs: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> Vec<Vec<usize>> {
    let mut groups = HashMap::<K, Vec<usize>>::default();
    runs.for_each(|run| groups.entry(key(run)).or_default().push(run));
    groups.into_values().collect()
}

/// The keys that a tool began or ceased to record, as a new version does. They have one value, and are unknown in the
/// other runs rather than different. A setting that comes and goes again, or within a day, was tried out.
fn recorded_for_a_time<'a>(
    namesakes: &[usize],
    runs: &[Side],
    signatures: &[Signature<'a>],
    days: &[usize],
) -> Vec<&'a str> {
    let mut holders = HashMap::<&str, Vec<usize>>::default();
    for (place, run) in namesakes.iter().enumerate() {
        signatures[*run].keys().for_each(|key| holders.entry(key).or_default().push(place));
    }
    let with_command = namesakes.iter().filter(|run| runs[**run].0.text(key::LAUNCH_COMMAND).is_some()).count();
    let is_unknown_elsewhere = |key: &str, places: &[usize]| {
        let (first, last, count) = (places[0], places[places.len() - 1], namesakes.len());
        let value = |place: usize| signatures[namesakes[place]].get(key);
        let is_new_day = |place: usize| days[namesakes[place - 1]] != days[namesakes[place]];
        let changed_once = || {
            let is_unbroken = last - first + 1 == places.len();
            is_unbroken && ((first == 0 && is_new_day(last + 1)) || (last + 1 == count && is_new_day(first)))
        };
        let Some(param) = runs[namesakes[first]].0.param(key) else { return false };
        let is_unset = is_flag(param) && with_command > places.len();
        (places.len() < count && !is_unset && places.iter().all(|place| value(*place) == value(first)))
            && (param.role() == Role::Test || changed_once())
    };
    holders.into_iter().filter(|(key, places)| is_unknown_elsewhere(key, places)).map(|(key, _)| key).collect()
}

/// A test that crashed records little. It has the setup of its namesakes, if they have one and nothing speaks against it.
fn complete_failures(failed: &[usize], measured: &[usize], signatures: &mut [Signature]) {
    let Some(&first) = measured.first().filter(|_| !failed.is_empty()) else { return };
    if measured.iter().all(|run| signatures[*run] == signatures[first]) {
        for run in failed {
            let agrees = |(key, own): (&&str, &Cow<str>)| signatures[first].get(key) == Some(own);
            if signatures[*run].iter().all(agrees) {
                signatures[*run] = signatures[first].clone();
            }
        }
    }
}
