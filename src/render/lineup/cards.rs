//! What the runs show, in up to three cards above the table.

use std::collections::BTreeSet;

use super::address::Topic;
use super::{failures, heads};
use crate::analysis::lineup::{Contender, Test};
use crate::analysis::study::{QUANTIZATION, Study};
use crate::render::study::Brief;

const MOST: usize = 3;
/// A finding about fewer than one run in this many does not speak for the page.
const NARROW: usize = 10;
/// A winner with a longer name makes no headline.
const LONGEST_NAME: usize = 40;

pub struct Card {
    /// `Backend, for decode · 1 user at 32K`
    pub topic: String,
    /// The winner.
    pub name: String,
    pub text: String,
    /// From the top of the site, or a place on the page.
    pub link: Option<String>,
}

/// `findings` come with their pages, the most telling first. Failures always get a card.
pub fn cards<'s, 'a: 's>(
    findings: impl Iterator<Item = (&'s Study<'a>, Option<String>)>,
    setups: &[&Contender],
    runs: usize,
) -> Vec<Card> {
    let failures = failures::card(setups, runs);
    let current: usize = setups.iter().map(|setup| setup.runs.len()).sum();
    let has_models = setups.iter().any(|setup| setup.model != setups[0].model);
    let (mut cards, mut topics) = (Vec::<(Interest, Card)>::new(), BTreeSet::new());
    // That smaller weights are faster is no news, and the table shows it.
    let is_news = |study: &Study| study.axes.rivals != [QUANTIZATION] && NARROW * study.runs().count() >= current;
    let keys = |study: &Study| Vec::from_iter(study.axes.rivals.iter().map(|axis| study.space.key(*axis).to_owned()));
    let broad = findings.filter(|(study, _)| is_news(study) && !study.is_outrun());
    for (study, link) in broad.filter(|(study, _)| topics.insert(keys(study))) {
        let models: BTreeSet<_> = study.runs().map(|source| Topic::Model.name_in(&source.run.setup)).collect();
        let model = models.first().copied().flatten().filter(|_| has_models && models.len() == 1);
        let start = cards.len();
        for Brief { topic, winner, detail, winners, tests } in Brief::all(study) {
            let interest = match cards.get(start) {
                _ if winners > 2 || winner.chars().count() > LONGEST_NAME => continue,
                _ if winners == 2 => Interest::TwoWinners,
                Some((_, first)) if first.name == winner => Interest::SameWinner,
                _ => Interest::Winner,
            };
            let topic = model.map_or(topic.clone(), |model| format!("{topic} of {model}"));
            let topic = Vec::from_iter([topic].into_iter().chain(shared(&tests))).join(" · ");
            cards.push((interest, Card { topic, name: winner, text: detail, link: link.clone() }));
        }
    }
    cards.sort_by_key(|(interest, _)| *interest);
    cards.into_iter().map(|(_, card)| card).take(MOST - usize::from(failures.is_some())).chain(failures).collect()
}

/// The load and the context of a card's figures, as far as all have the same. Its text counts the others.
fn shared(tests: &[Test]) -> Option<String> {
    let word = |name: fn(Test) -> String| {
        let names = BTreeSet::from_iter(tests.iter().copied().map(name));
        names.first().filter(|_| names.len() == 1).cloned()
    };
    let parts = Vec::from_iter(word(heads::load).into_iter().chain(word(heads::length)));
    (!parts.is_empty()).then(|| parts.join(", ").replace(", at ", " at "))
}

/// The most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Interest {
    Winner,
    /// In another phase of the same finding.
    SameWinner,
    TwoWinners,
}
