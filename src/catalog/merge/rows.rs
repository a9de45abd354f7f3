//! Gives input lengths their rows. Serving benchmarks record a mean, which differs a little per cell and per run.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Load, Measurement, Tokens};

/// No length is further than this from its row's.
const TOLERANCE: f64 = 0.03;
/// Nor, when it is alone, further than this.
const ROUNDING: f64 = 0.02;
/// At one load, lengths further apart than this are two tests, not repeats.
const REPEATS: f64 = 0.015;

/// A length and a load that it was measured at.
type Cell = (u64, Load);

pub fn align(measurements: &mut [Measurement]) {
    // The tools that record no mean time exact lengths.
    if measurements.iter().filter_map(|m| m.outcome.figures()).all(|figures| figures.counts.prompt_tokens.is_none()) {
        return;
    }
    let cells: BTreeSet<Cell> = measurements.iter().filter_map(|m| Some((m.context?.0, m.load))).collect();
    let rows = rows(&Vec::from_iter(cells));
    for context in measurements.iter_mut().filter_map(|measurement| measurement.context.as_mut()) {
        *context = rows.get(&context.0).map_or(*context, |row| Tokens(*row));
    }
}

pub fn is_near(length: u64, row: u64) -> bool {
    is_within(TOLERANCE, length, row)
}

fn is_within(share: f64, length: u64, row: u64) -> bool {
    length.abs_diff(row) as f64 <= share * row as f64
}

/// The row of each length of these, which are sorted.
fn rows(cells: &[Cell]) -> BTreeMap<u64, u64> {
    let (mut pending, mut clusters) = (vec![cells], Vec::new());
    while let Some(cells) = pending.pop() {
        if let Some(row) = row_for(cells) {
            clusters.push((row, cells));
        } else if let Some(widest_gap) = (1..cells.len()).max_by(|a, b| gap(cells, *a).total_cmp(&gap(cells, *b))) {
            pending.extend([&cells[..widest_gap], &cells[widest_gap..]]);
        }
    }
    // Of two that round to one row, the nearer gets it and the other keeps its own length.
    clusters.sort_by_key(|(row, cells)| cells.iter().map(|(length, _)| (length.abs_diff(*row), *length)).min());
    let (mut rows, mut taken) = (BTreeMap::new(), BTreeSet::new());
    for (row, cells) in clusters {
        let row = if taken.insert(row) { row } else { cells[cells.len() / 2].0 };
        rows.extend(cells.iter().map(|(length, _)| (*length, row)));
    }
    rows
}

fn gap(cells: &[Cell], index: usize) -> f64 {
    cells[index].0 as f64 / cells[index - 1].0 as f64
}

/// The length that stands for all of these, which are sorted, if one can.
fn row_for(cells: &[Cell]) -> Option<u64> {
    let (least, most) = (cells.first()?.0, cells.last()?.0);
    if least == most {
        return Some(rounded(least));
    }
    let middle = least.midpoint(most);
    let fits = |row: &u64| is_near(least, *row) && is_near(most, *row);
    let mut shortest = BTreeMap::new();
    if !cells.iter().all(|(length, load)| is_within(REPEATS, *length, *shortest.entry(load).or_insert(*length))) {
        return None;
    }
    // Two lengths that were asked for are two rows however close.
    let asked: BTreeSet<u64> = cells.iter().filter_map(|(length, _)| asked(*length)).collect();
    match asked.len() {
        0 => [rounded(middle), middle].into_iter().find(fits),
        1 => asked.into_iter().find(fits),
        _ => None,
    }
}

/// Some tools leave out the token that starts a prompt, and others add it.
fn asked(length: u64) -> Option<u64> {
    (length.saturating_sub(1).max(1)..=length.saturating_add(1)).find(|near| near % 256 == 0 || near % 500 == 0)
}

/// The roundest number near a length. It depends on nothing else, so that two runs of one test can be compared.
fn rounded(length: u64) -> u64 {
    let to_digits = |base: u64, digits: u32| {
        let step = base.pow((length.max(1).ilog(base) + 1).saturating_sub(digits));
        length.saturating_add(step / 2) / step * step
    };
    let round = [(3, 1), (5, 2), (6, 3)].into_iter().find_map(|(bits, digits)| {
        let (binary, decimal) = (to_digits(2, bits), to_digits(10, digits));
        // 1,024 is asked for more often than 1,000, which therefore has to be all but exact.
        let is_decimal =
            is_within(ROUNDING / 4.0, length, decimal) && length.abs_diff(decimal) < length.abs_diff(binary);
        let choices = if is_decimal { [decimal, binary] } else { [binary, decimal] };
        choices.into_iter().find(|row| is_within(ROUNDING, length, *row))
    });
    asked(length).or(round).unwrap_or(length)
}
