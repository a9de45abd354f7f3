//! Setups as rows under a reader's questions: the best one for each of several weights, or all of them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::contender::{Contender, Reading};
use super::question::{Column, Question};
use super::test::Test;
use crate::analysis::{Estimate, stars};
use crate::model::Better;
use crate::model::key::{Key, Typed};

/// A column that fewer than one row in this many can fill is left out.
const RARE: usize = 4;
const MOST_SPLITS: usize = 2;

pub struct Lineup<'c, 'a> {
    pub columns: Vec<Column>,
    /// One for each model's weights on each machine. A model's stand together, and the fastest come first.
    pub groups: Vec<Group<'c, 'a>>,
}

/// The setups that ran the same weights on the same machine.
pub struct Group<'c, 'a> {
    /// Never empty. The fastest come first.
    pub rows: Vec<Row<'c, 'a>>,
    /// The row that stands for them all: of those that tie for the fastest, the one that fills the most columns,
    /// and then the one that is best among them in most.
    pub best: usize,
    /// How many competed for the fastest, and how many of those tie for it.
    pub rivals: usize,
    pub tied: usize,
}

pub struct Row<'c, 'a> {
    pub setup: &'c Contender<'a>,
    /// By column.
    pub answers: Vec<Option<&'c Reading<'a>>>,
}

#[derive(Clone, Copy)]
pub struct Lead {
    pub group: usize,
    pub column: usize,
    /// How many setups of all the groups competed, and how many of those tie for it.
    pub rivals: usize,
    pub tied: usize,
}

impl<'c, 'a> Lineup<'c, 'a> {
    /// For a table that shows each group's best row.
    pub fn of_best(setups: &[&'c Contender<'a>]) -> Self {
        let groups = by_weights(setups);
        let all = Self::under(Column::chosen_by(groups.iter().map(Vec::as_slice)), &groups);
        let filled = |column: usize| all.groups.iter().filter(|group| group.best().answers[column].is_some()).count();
        let most = (0..all.columns.len()).map(filled).max().unwrap_or(0);
        let is_common = |column: &usize| filled(*column) == most || RARE * filled(*column) >= groups.len();
        let kept: Vec<Column> = (0..all.columns.len()).filter(is_common).map(|column| all.columns[column]).collect();
        if kept.len() == all.columns.len() { all } else { Self::under(kept, &groups) }
    }

    /// For a table that shows every row. Figures of different tests cannot compete, so a column that holds them is
    /// split while there is room.
    pub fn of_all(setups: &[&'c Contender<'a>]) -> Self {
        let groups = by_weights(setups);
        let mut lineup = Self::under(Column::chosen_by(setups.chunks(1)), &groups);
        for _ in 0..MOST_SPLITS {
            let Some((place, test)) = lineup.most_common_stray() else { break };
            lineup.columns.insert(place + 1, Column { test, ..lineup.columns[place] });
            // The first column stays, since it decides who is fastest.
            lineup.columns[1..].sort_by_key(|column| (column.question, column.test.length()));
            lineup = Self::under(lineup.columns, &groups);
        }
        lineup
    }

    /// A test that stands in a column beside another test of the same weights, and that column.
    fn most_common_stray(&self) -> Option<(usize, Test)> {
        let mut counts = BTreeMap::<_, usize>::new();
        for (place, column) in self.columns.iter().enumerate().filter(|(_, it)| it.question != Question::Peak) {
            for tests in self.groups.iter().map(|group| Vec::from_iter(group.entrants(place).map(|it| it.test))) {
                // Where no two took the same test, a column of its own would bring no star either.
                let is_mixed = (2..tests.len()).contains(&BTreeSet::from_iter(&tests).len());
                let strays = tests.into_iter().filter(|test| is_mixed && *test != column.test);
                strays.for_each(|test| *counts.entry((place, test)).or_default() += 1);
            }
        }
        counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(stray, _)| stray)
    }

    fn under(columns: Vec<Column>, groups: &[Vec<&'c Contender<'a>>]) -> Self {
        let mut groups: Vec<Group> = groups.iter().map(|setups| Group::of(setups, &columns)).collect();
        groups.sort_by_cached_key(|group| group.best().order());
        let mut first = BTreeMap::new();
        for (place, group) in groups.iter().enumerate() {
            first.entry(group.best().setup.model).or_insert(place);
        }
        groups.sort_by_key(|group| first[&group.best().setup.model]);
        Self { columns, groups }
    }

    pub fn column(&self, question: Question) -> Option<usize> {
        self.columns.iter().position(|column| column.question == question)
    }

    pub fn best_rows(&self) -> impl Iterator<Item = &Row<'c, 'a>> + Clone {
        self.groups.iter().map(Group::best)
    }

    /// Who is fastest, in the first column that has a valid figure.
    pub fn lead(&self) -> Option<Lead> {
        let rows = self.groups.iter().enumerate().flat_map(|(group, it)| it.rows.iter().map(move |row| (group, row)));
        let (groups, rows): (Vec<usize>, Vec<&Row>) = rows.unzip();
        (0..self.columns.len()).find_map(|column| {
            let (leaders, rivals) = fastest(&rows, self.columns[column], column);
            Some(Lead { group: groups[*leaders.first()?], column, rivals, tied: leaders.len() })
        })
    }
}

impl<'c, 'a> Group<'c, 'a> {
    fn of(setups: &[&'c Contender<'a>], columns: &[Column]) -> Self {
        let row = |setup: &&'c Contender<'a>| Row {
            setup,
            answers: columns.iter().map(|column| column.answer(setup, columns)).collect(),
        };
        let mut rows: Vec<Row> = setups.iter().map(row).collect();
        rows.sort_by_cached_key(Row::order);
        let all: Vec<&Row> = rows.iter().collect();
        let leaders = columns.iter().enumerate().map(|(place, column)| fastest(&all, *column, place));
        let (leaders, rivals) = leaders.into_iter().find(|(_, rivals)| *rivals > 0).unwrap_or_default();
        let filled = |row: &usize| {
            let answers = rows[*row].answers.iter().flatten();
            Reverse((answers.clone().filter(|reading| reading.valid().is_some()).count(), answers.count()))
        };
        let (tied, mut wins) = (Vec::from_iter(leaders.iter().map(|row| &rows[*row])), vec![0; rows.len()]);
        for (place, column) in columns.iter().enumerate().filter(|_| tied.len() > 1) {
            fastest(&tied, *column, place).0.into_iter().for_each(|winner| wins[leaders[winner]] += 1);
        }
        let best = leaders
            .iter()
            .copied()
            .min_by_key(|row| (filled(row), Reverse(wins[*row])))
            .or((0..rows.len()).min_by_key(filled));
        Self { best: best.unwrap_or(0), rivals, tied: leaders.len(), rows }
    }

    pub fn best(&self) -> &Row<'c, 'a> {
        &self.rows[self.best]
    }

    /// A fact about the weights, which a setup that failed to load them may not record.
    pub fn get<T: Typed>(&self, key: Key<T>) -> Option<T> {
        std::iter::once(self.best()).chain(&self.rows).find_map(|row| row.setup.get(key))
    }

    /// The readings of a column that have a valid figure.
    pub fn entrants(&self, column: usize) -> impl Iterator<Item = &'c Reading<'a>> + Clone {
        self.rows.iter().filter_map(move |row| row.answers[column].filter(|it| it.valid().is_some()))
    }

    /// For each row, whether its figure is the best or ties with it. `None` unless two or more have a valid figure,
    /// all of one test.
    pub fn stars(&self, column: usize) -> Option<Vec<bool>> {
        let valid = self.entrants(column);
        let test = valid.clone().next()?.test;
        let estimates: Vec<Estimate> = valid.clone().filter_map(Reading::valid).collect();
        if estimates.len() < 2 || valid.clone().any(|reading| reading.test != test || reading.is_paced) {
            return None;
        }
        let mut starred = stars(&estimates, Better::Higher).into_iter();
        Some(self.rows.iter().map(|row| row.valid(column).and_then(|_| starred.next()).unwrap_or(false)).collect())
    }
}

impl Row<'_, '_> {
    pub fn valid(&self, column: usize) -> Option<Estimate> {
        self.answers[column]?.valid()
    }

    /// The fastest first, column by column. The bits of positive numbers sort as the numbers do.
    fn order(&self) -> Reverse<Vec<Option<u64>>> {
        Reverse((0..self.answers.len()).map(|column| Some(self.valid(column)?.value.to_bits())).collect())
    }
}

/// The rows that tie for the best figure, that one first, and how many competed. Only those of the test nearest to
/// the column's do, except for a peak, which each setup reaches at its own load.
fn fastest(rows: &[&Row], column: Column, place: usize) -> (Vec<usize>, usize) {
    let mut entrants: Vec<_> = (rows.iter().enumerate())
        .filter_map(|(index, row)| Some((index, column.remoteness(row.answers[place]?.test), row.valid(place)?)))
        .collect();
    let nearest = entrants.iter().map(|(_, remoteness, _)| *remoteness).min();
    entrants.retain(|(_, remoteness, _)| column.question == Question::Peak || Some(*remoteness) == nearest);
    entrants.sort_by(|a, b| b.2.value.total_cmp(&a.2.value));
    let starred = stars(&entrants.iter().map(|(.., estimate)| *estimate).collect::<Vec<_>>(), Better::Higher);
    let leaders = entrants.iter().zip(starred).filter(|(_, has_star)| *has_star).map(|((index, ..), _)| *index);
    (leaders.collect(), entrants.len())
}

fn by_weights<'c, 'a>(setups: &[&'c Contender<'a>]) -> Vec<Vec<&'c Contender<'a>>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    setups.iter().for_each(|setup| groups.entry((setup.weights(), setup.machine)).or_default().push(*setup));
    groups.into_values().collect()
}
