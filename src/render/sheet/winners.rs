//! What the stars of a table add up to, where its columns compete. `assets/table.js` does the same for what is shown.

use std::collections::BTreeMap;

use super::{Column, Kind, Table, Tile, Tone};
use crate::model::human;

impl Table {
    /// Puts a column of winners first, if some rival has a star.
    pub fn with_winners(mut self, small: &str) -> Self {
        if self.rows.iter().any(|row| rivals(&self.columns, &row.tiles).any(|(_, tile)| tile.tone == Tone::Best)) {
            for row in &mut self.rows {
                row.tiles.insert(0, winner(&self.columns, &row.tiles));
            }
            self.columns.insert(0, Column::new(super::Label::new("Winner", small), Kind::Winner));
        }
        self
    }

    /// For each column, in how many of its contests it has a star. Empty where that is plain to see.
    pub fn wins(&self) -> Vec<String> {
        const LEAST_ROWS: usize = 3;
        let has_winners = self.columns.iter().any(|column| column.kind == Kind::Winner);
        if !has_winners || self.rows.len() < LEAST_ROWS || self.cut_from.is_some() {
            return Vec::new();
        }
        let count = |(index, column): (usize, &Column)| {
            let tiles = || self.rows.iter().map(|row| &row.tiles[index]);
            match tiles().filter(|tile| contest(tile).is_some()).count() {
                _ if column.kind != Kind::Figure => String::new(),
                0 => human::MISSING.into(),
                entered => format!("{} of {entered}", tiles().filter(|tile| tile.tone == Tone::Best).count()),
            }
        };
        self.columns.iter().enumerate().map(count).collect()
    }
}

fn contest(tile: &Tile) -> Option<usize> {
    tile.figure?.contest
}

fn rivals<'a>(columns: &'a [Column], tiles: &'a [Tile]) -> impl Iterator<Item = (&'a str, &'a Tile)> {
    columns.iter().zip(tiles).filter_map(|(column, tile)| Some((column.rival.as_deref()?, tile)))
}

/// The rival with most stars, and of several such the one whose starred figures are best.
fn winner(columns: &[Column], tiles: &[Tile]) -> Tile {
    let mut records = BTreeMap::<&str, (usize, f64, std::cmp::Reverse<usize>)>::new();
    for (place, (rival, tile)) in rivals(columns, tiles).enumerate() {
        let Some(figure) = tile.figure else { continue };
        let (stars, merit, _) = records.entry(rival).or_insert((0, 1.0, std::cmp::Reverse(place)));
        if tile.tone == Tone::Best {
            *stars += 1;
            *merit *= if figure.is_lower_better { figure.value.recip() } else { figure.value };
        }
    }
    let first = records.iter().reduce(|first, other| if other.1 > first.1 { other } else { first });
    let Some((name, (stars, ..))) = first.filter(|(_, (stars, ..))| *stars > 0 || records.len() == 1) else {
        return Tile::text(human::MISSING, "");
    };
    let mut contests: Vec<usize> = rivals(columns, tiles).filter_map(|(_, tile)| contest(tile)).collect();
    contests.sort_unstable();
    contests.dedup();
    let tied = records.values().filter(|record| record.0 == *stars).count() - 1;
    let remarks = [
        (*stars == 0).then(|| "no rival".into()),
        (contests.len() > 1).then(|| format!("{stars} of {}", contests.len())),
        (tied > 0).then(|| format!("+{tied} tied")),
    ];
    Tile::text(name, Vec::from_iter(remarks.into_iter().flatten()).join(", "))
}
