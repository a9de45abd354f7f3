//! Order statistics.

/// The value `share` (0 to 1) of the way through `values`, interpolated linearly.
pub fn percentile(values: &[f64], share: f64) -> Option<f64> {
    percentile_by_sorting(&mut values.to_vec(), share)
}

/// As [`percentile`], without a copy.
pub fn percentile_by_sorting(values: &mut [f64], share: f64) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let position = values.len().checked_sub(1)? as f64 * share;
    let (place, fraction) = (position as usize, position - position as usize as f64);
    let (below, above) = (*values.get(place)?, *values.get(place + usize::from(fraction > 0.0))?);
    Some(if fraction > 0.0 { below + (above - below) * fraction } else { below })
}

pub fn median(values: &[f64]) -> Option<f64> {
    percentile(values, 0.5)
}

pub fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}
