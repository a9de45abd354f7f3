//! The names of a lineup's setups.

use std::collections::BTreeSet;

use crate::analysis::labels_of_groups;
use crate::analysis::lineup::{Contender, Group, Lineup, Row};
use crate::model::key::{self, Key};
use crate::model::{Text, human};

pub struct Named<'c, 'a> {
    pub lineup: Lineup<'c, 'a>,
    /// By group and row. Empty for a setup that stands alone and records nothing of how it ran.
    names: Vec<Vec<String>>,
    /// By group, the settings that most of its rows have and their names leave out.
    pub usual: Vec<BTreeSet<String>>,
}

impl<'c, 'a> Named<'c, 'a> {
    pub fn of(lineup: Lineup<'c, 'a>) -> Self {
        let setups = || lineup.groups.iter().flat_map(|group| &group.rows).map(|row| row.setup);
        let varies = |key: &Key<Text>| {
            let mut values = setups().filter_map(|setup| setup.param(key.0.key));
            values.next().is_some_and(|first| values.any(|other| other.value != first.value))
        };
        // Rows of different weights are read together, though they do not compete.
        let varying: Vec<Key<Text>> = [key::ENGINE, key::BACKEND].into_iter().filter(varies).collect();
        let (names, usual) = lineup.groups.iter().map(|group| names(group, &varying)).unzip();
        Self { lineup, names, usual }
    }

    /// Each group, with the names of its rows.
    pub fn groups(&self) -> impl Iterator<Item = (&Group<'c, 'a>, &[String])> + Clone {
        self.lineup.groups.iter().zip(self.names.iter().map(Vec::as_slice))
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Row<'c, 'a>, &str)> + Clone {
        self.groups().flat_map(|(group, names)| group.rows.iter().zip(names.iter().map(String::as_str)))
    }

    pub fn best_rows(&self) -> impl Iterator<Item = (&Row<'c, 'a>, &str)> + Clone {
        self.groups().map(|(group, names)| (group.best(), names[group.best].as_str()))
    }

    pub fn names(&self, group: usize) -> &[String] {
        &self.names[group]
    }
}

/// What tells each setup from its rivals. One without rivals is named by its engine and backend.
fn names<'a>(group: &Group<'_, 'a>, varying: &[Key<Text>]) -> (Vec<String>, BTreeSet<String>) {
    // The sources of a setup's runs may differ in their workloads, and a label has only what its runs share.
    let runs = |row: &Row<'_, 'a>| {
        let first = row.answers.iter().flatten().next().map_or(row.setup.runs[0], |reading| reading.run).run;
        let runs = row.setup.runs.iter().map(|source| source.run);
        runs.filter(|run| run.setup.text(key::SOURCE) == first.setup.text(key::SOURCE)).collect()
    };
    let labels = labels_of_groups(&group.rows.iter().map(runs).collect::<Vec<_>>());
    let is_alone = group.rows.len() == 1;
    let name = |(row, label): (&Row, crate::analysis::Label)| {
        let said = label.setup();
        let is_shared =
            |key: &&Key<Text>| group.rows.iter().all(|other| other.setup.get(**key) == row.setup.get(**key));
        let keys = if is_alone { &[key::ENGINE, key::BACKEND][..] } else { varying };
        let shared = keys.iter().filter(is_shared).filter_map(|key| row.setup.get(*key)).map(|value| value.to_string());
        let unsaid = gpus(row.setup).into_iter().chain(shared).filter(|part| !said.contains(part.as_str()));
        unsaid.chain(label.parts).collect::<Vec<_>>().join(" · ")
    };
    let usual = labels.iter().flat_map(|label| label.usual.clone()).collect();
    (group.rows.iter().zip(labels).map(name).collect(), usual)
}

/// A machine's name does not say how many of its GPUs were used.
fn gpus(setup: &Contender) -> Option<String> {
    setup.get(key::GPU_COUNT).filter(|count| *count > 1).map(|count| human::counted(count as usize, "GPU"))
}

/// `18.7 GB`
pub fn size(gigabytes: f64) -> String {
    if (0.01..0.995).contains(&gigabytes) {
        format!("{gigabytes:.2} GB")
    } else {
        format!("{} GB", human::tenths(gigabytes))
    }
}

/// `31B`, `1.7B`, `135M`
pub fn parameters(billions: f64) -> String {
    match billions {
        ..0.9995 => human::plain((billions * 1000.0).round()) + "M",
        ..9.95 => human::plain((billions * 10.0).round() / 10.0) + "B",
        _ => human::plain(billions.round()) + "B",
    }
}
