//! The few tests that answer a reader's questions, and each setup's answer to them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::contender::{Contender, Reading};
use super::test::{SHORT, Test};
use crate::model::{Phase, Tokens};

/// A long context is at least this, and at least twice the short one.
const LEAST_LONG: Tokens = Tokens(4096);
/// Among long contexts that are about equally common, the nearest to this one is shown.
const USUAL_LONG: Tokens = Tokens(32_768);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Question {
    /// For one user.
    Decode,
    LongDecode,
    Prefill,
    LongPrefill,
    /// The highest total for many users.
    Peak,
}

impl Question {
    /// The question for short contexts that a test bears on.
    fn of(test: Test) -> Self {
        match (test.is_prefill(), test.is_for_one() || test.is_per_request) {
            (true, _) => Self::Prefill,
            (false, true) => Self::Decode,
            (false, false) => Self::Peak,
        }
    }
}

/// A question, with the test by which most setups answer it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    pub question: Question,
    pub test: Test,
}

impl Column {
    /// Each voter is some setups, and has one vote for every test that any of them took.
    pub(super) fn chosen_by<'c, 'a: 'c>(voters: impl Iterator<Item = &'c [&'c Contender<'a>]>) -> Vec<Self> {
        let mut votes = BTreeMap::<Test, usize>::new();
        for setups in voters {
            let readings = setups.iter().flat_map(|setup| &setup.readings);
            let single = readings.filter(|reading| Question::of(reading.test) != Question::Peak);
            let peak = Reading::fastest(setups.iter().filter_map(|setup| peak(setup)));
            let tests: BTreeSet<Test> = single.chain(peak).map(|reading| reading.test).collect();
            tests.into_iter().for_each(|test| *votes.entry(test).or_default() += 1);
        }
        let of = |question| votes.iter().filter(move |(test, _)| Question::of(**test) == question);
        let longer = |short: Test| {
            let least = LEAST_LONG.0.max(short.at.context.map_or(0, |length| length.0.saturating_mul(2)));
            of(Question::of(short)).filter(move |(test, _)| {
                (test.at.phase, test.at.load) == (short.at.phase, short.at.load)
                    && test.at.context >= Some(Tokens(least))
            })
        };
        let decode = common(of(Question::Decode)).min_by_key(|test| {
            (test.at.load, test.at.phase == Phase::EndToEnd, test.at.context.is_none(), test.at.context)
        });
        let long_decode = decode.and_then(|short| common(longer(short)).min_by_key(|test| near(*test, USUAL_LONG)));
        let lightest = of(Question::Prefill).map(|(test, _)| test.at.load).min();
        let prefill = common(of(Question::Prefill).filter(|(test, _)| Some(test.at.load) == lightest))
            .min_by_key(|test| (test.distance(Some(SHORT)), Reverse(test.at.context)));
        let long = long_decode.and_then(Test::length).unwrap_or(USUAL_LONG);
        let long_prefill = prefill.and_then(|short| common(longer(short)).min_by_key(|test| near(*test, long)));
        let peak = of(Question::Peak).max_by_key(|(_, votes)| **votes).map(|(test, _)| *test);
        let columns = [
            (Question::Decode, decode),
            (Question::LongDecode, long_decode),
            (Question::Prefill, prefill),
            (Question::LongPrefill, long_prefill),
            (Question::Peak, peak),
        ];
        columns.into_iter().filter_map(|(question, test)| Some(Self { question, test: test? })).collect()
    }

    /// The setup's reading of the column's test, or else the nearest that no other of `all` is nearer to.
    pub(super) fn answer<'c, 'a>(self, setup: &'c Contender<'a>, all: &[Self]) -> Option<&'c Reading<'a>> {
        if self.question == Question::Peak {
            return peak(setup);
        }
        let is_of_kind = |test: Test| Question::of(test) == Question::of(self.test);
        let is_nearest = |test: Test| {
            let kin = all.iter().filter(|column| is_of_kind(column.test));
            kin.min_by_key(|column| (column.test != test, test.distance(column.test.length()))) == Some(&self)
        };
        let own = setup.readings.iter().filter(|reading| is_of_kind(reading.test));
        // A total for several users stands in only for a setup that never took the column's load.
        let has_load = own.clone().any(|reading| reading.test.at.load == self.test.at.load);
        let own = own.filter(|it| is_nearest(it.test) && (!has_load || it.test.at.load == self.test.at.load));
        own.min_by_key(|reading| self.remoteness(reading.test))
    }

    /// Least for its own test.
    pub(super) fn remoteness(self, test: Test) -> impl Ord + Copy + use<> {
        let (own, other) = (self.test.at, test.at);
        let gap = own.context.zip(other.context).map(|(own, other)| own.0.abs_diff(other.0));
        let distance = (test.distance(self.test.length()), gap.unwrap_or(u64::MAX));
        (test != self.test, own.load != other.load, own.phase != other.phase, distance, test)
    }
}

/// The tests that have nearly as many votes as any.
fn common<'v>(votes: impl Iterator<Item = (&'v Test, &'v usize)> + Clone) -> impl Iterator<Item = Test> {
    let most = votes.clone().map(|(_, votes)| *votes).max().unwrap_or(0);
    votes.filter(move |(_, votes)| **votes * 10 >= most * 7).map(|(test, _)| *test)
}

fn near(test: Test, length: Tokens) -> impl Ord {
    (test.distance(Some(length)), Reverse(test.at.context))
}

/// Where no load gave a valid figure, the lightest tells why.
fn peak<'c, 'a>(setup: &'c Contender<'a>) -> Option<&'c Reading<'a>> {
    let mut loaded = setup.readings.iter().filter(|reading| Question::of(reading.test) == Question::Peak);
    Reading::fastest(loaded.clone()).or_else(|| loaded.next())
}
