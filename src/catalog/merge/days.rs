//! Parts the pieces of one setup into a run for each time that it was tested.

use std::collections::BTreeMap;

use super::piece::Piece;
use crate::catalog::repeats::{self, Occasion};
use crate::model::{Date, Measurement};

/// The oldest run first, and the pieces of each in the order in which they came.
pub(super) fn split(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    if pieces.iter().any(Piece::is_asked_to_merge) {
        return vec![pieces];
    }
    let days: Vec<BTreeMap<Option<Date>, Vec<usize>>> = pieces.iter().map(rows_by_date).collect();
    let mut rows = Vec::new();
    let mut occasions = Vec::new();
    for (place, (piece, days)) in pieces.iter().zip(&days).enumerate() {
        for (date, own) in days {
            let cells = own.iter().map(|row| piece.part.run.measurements[*row].position()).collect();
            occasions.push(Occasion { date: *date, serial: &piece.source.serial, cells });
            rows.push((place, own));
        }
    }
    let sittings = repeats::sittings(&occasions);
    if sittings.len() < 2 {
        return vec![pieces];
    }
    let mut pieces = pieces;
    let mut all: Vec<Vec<Option<Measurement>>> =
        pieces.iter_mut().map(|piece| piece.part.run.measurements.drain(..).map(Some).collect()).collect();
    let mut is_first_of_piece = vec![true; pieces.len()];
    let run = |sitting: Vec<usize>| {
        let mut own = BTreeMap::<usize, Vec<Measurement>>::new();
        for (place, rows) in sitting.into_iter().map(|at| rows[at]) {
            own.entry(place).or_default().extend(rows.iter().filter_map(|row| all[place][*row].take()));
        }
        let piece = |(place, measurements): (usize, _)| {
            pieces[place].with_measurements(measurements, std::mem::take(&mut is_first_of_piece[place]))
        };
        own.into_iter().map(piece).collect()
    };
    sittings.into_iter().map(run).collect()
}

/// A file that is appended to holds the tests of many days.
fn rows_by_date(piece: &Piece) -> BTreeMap<Option<Date>, Vec<usize>> {
    let mut days = BTreeMap::<_, Vec<usize>>::new();
    for (row, measurement) in piece.part.run.measurements.iter().enumerate() {
        days.entry(measurement.date.or(piece.part.run.date)).or_default().push(row);
    }
    days
}
