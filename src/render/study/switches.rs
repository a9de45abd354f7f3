//! A switch for each key of a study's tabs, which is shorter than a row of all their combinations.

use std::cmp::Reverse;

use super::wording::Wording;
use crate::analysis::study::Level;

/// Each tab has switches of its own, so their markup grows faster than the tabs do.
const MOST_TABS: usize = 100;

pub struct Switch {
    pub name: String,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub value: String,
    /// The index of the tab that it leads to.
    pub tab: usize,
    pub is_chosen: bool,
}

/// The switches of each tab. With too many tabs there are none, and the page lists the tabs once.
pub fn all(words: &Wording) -> Vec<Vec<Switch>> {
    let axes = &words.study.axes.tabs;
    let tabs: Vec<&[Level]> = words.study.tables.iter().map(|(table, _)| &table.tab[..]).collect();
    let varying: Vec<usize> = (0..axes.len()).filter(|key| tabs.iter().any(|tab| tab[*key] != tabs[0][*key])).collect();
    let keys = if tabs.len() <= MOST_TABS { &varying[..] } else { &[] };
    let switch = |own: &[Level], key: usize| {
        let choice =
            |tab: usize| Choice { value: words.level(axes[key], tabs[tab][key]), tab, is_chosen: tabs[tab] == own };
        Switch { name: words.axis(axes[key]), choices: neighbours(&tabs, own, key).into_iter().map(choice).collect() }
    };
    tabs.iter().map(|own| keys.iter().map(|key| switch(own, *key)).collect()).collect()
}

/// One tab for each value that `key` has under the same earlier keys: the one that keeps most of the later keys,
/// and then the nearest context.
fn neighbours(tabs: &[&[Level]], own: &[Level], key: usize) -> Vec<usize> {
    let kin: Vec<usize> = (0..tabs.len()).filter(|tab| tabs[*tab][..key] == own[..key]).collect();
    let kept = |tab: &usize| tabs[*tab].iter().zip(own).filter(|(a, b)| a == b).count();
    // A prompt on top of 32K has a slightly longer context than decode at 32K.
    let apart = |tab: &usize| {
        tabs[*tab].iter().zip(own).find_map(|levels| match levels {
            (Level::Context(a), Level::Context(b)) => Some(a.0.abs_diff(b.0)),
            _ => None,
        })
    };
    let by_value = kin.chunk_by(|a, b| tabs[*a][key] == tabs[*b][key]);
    by_value.filter_map(|alike| alike.iter().copied().min_by_key(|tab| (Reverse(kept(tab)), apart(tab)))).collect()
}
