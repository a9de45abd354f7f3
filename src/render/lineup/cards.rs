//! What the runs show, in up to three cards above the table.

use std::collections::BTreeSet;

use super::failures;
use crate::analysis::lineup::Contender;
use crate::analysis::study::Study;
use crate::render::study::Brief;

const MOST: usize = 3;

pub struct Card {
    /// `Backend, for decode`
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
) -> Vec<Card> {
    let failures = failures::card(setups);
    let (mut news, mut echoes, mut topics) = (Vec::<Card>::new(), Vec::new(), BTreeSet::new());
    for (study, link) in findings.filter(|(study, _)| topics.insert(study.plan.name.clone())).take(MOST) {
        let start = news.len();
        for Brief { topic, winner, detail } in Brief::all(study) {
            let card = Card { topic, name: winner, text: detail, link: link.clone() };
            // That the same setup wins again is less news than another finding.
            if news.get(start).is_some_and(|first| first.name == card.name) {
                echoes.push(card)
            } else {
                news.push(card)
            }
        }
    }
    news.into_iter().chain(echoes).take(MOST - usize::from(failures.is_some())).chain(failures).collect()
}
