//! Puts nearly equal input lengths in one row. Serving benchmarks record a mean, which differs a little per cell.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Measurement, Outcome, Phase, Tokens};

/// No length is further than this from its row's.
const TOLERANCE: f64 = 0.03;

/// What people ask for is a multiple of one of these. The roundest comes first.
const STEPS: [u64; 8] = [1024, 1000, 512, 500, 256, 128, 100, 64];

pub fn align(measurements: &mut [Measurement]) {
    // The other phases are timed at exact lengths.
    let is_mean = |measurement: &Measurement| measurement.phase == Phase::EndToEnd;
    let lengths = measurements.iter().filter(|m| is_mean(m)).filter_map(|m| m.context).map(|tokens| tokens.0);
    let rows = rows(&lengths.collect());
    for measurement in measurements.iter_mut().filter(|m| is_mean(m)) {
        let real = measurement.context;
        let Some(row) = real.and_then(|real| rows.get(&real.0).filter(|row| **row != real.0)) else { continue };
        measurement.context = Some(Tokens(*row));
        if let Outcome::Valid(figures) | Outcome::Queued(figures, _) | Outcome::Partial(figures, _) =
            &mut measurement.outcome
        {
            figures.prompt_tokens = figures.prompt_tokens.or(real);
        }
    }
}

/// The row of each length.
fn rows(lengths: &BTreeSet<u64>) -> BTreeMap<u64, u64> {
    let mut rows = BTreeMap::new();
    let sorted: Vec<u64> = lengths.iter().copied().collect();
    let mut pending = vec![sorted.as_slice()];
    while let Some(lengths) = pending.pop() {
        if let Some(row) = row_for(lengths) {
            rows.extend(lengths.iter().map(|length| (*length, row)));
        } else if let Some(widest_gap) = (1..lengths.len()).max_by(|a, b| gap(lengths, *a).total_cmp(&gap(lengths, *b)))
        {
            pending.extend([&lengths[..widest_gap], &lengths[widest_gap..]]);
        }
    }
    rows
}

fn gap(lengths: &[u64], index: usize) -> f64 {
    lengths[index] as f64 / lengths[index - 1] as f64
}

/// The length that stands for all of these, which are sorted, if one can.
fn row_for(lengths: &[u64]) -> Option<u64> {
    let (least, most) = (*lengths.first()?, *lengths.last()?);
    let fits = |row: &u64| [least, most].iter().all(|end| end.abs_diff(*row) as f64 <= TOLERANCE * *row as f64);
    // Such a length was asked for, so two of them are two rows however close.
    let exact: Vec<u64> = lengths.iter().copied().filter(|length| length % 256 == 0 || length % 500 == 0).collect();
    match exact[..] {
        _ if least == most => Some(least),
        [only] => Some(only).filter(fits),
        [] => {
            let middle = least.midpoint(most);
            let round = STEPS.map(|step| middle.saturating_add(step / 2) / step * step);
            // Of the two conventions, 1,000 and 1,024, the nearer is the one in use.
            let by_roundness = round.chunks(2).filter_map(|pair| pair.iter().min_by_key(|row| row.abs_diff(middle)));
            by_roundness.copied().chain([middle]).find(fits)
        }
        _ => None,
    }
}
