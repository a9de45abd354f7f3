//! What the order of some speeds shows that their deviation does not.

use super::{human, stats};

/// Speeds that lie closer together than this need no explaining.
const NOTABLE: f64 = 0.1;
/// A steady fall may pause, or rise by this much.
const WOBBLE: f64 = 1.02;
/// Fewer fall in order too often by chance.
const LEAST_FOR_A_FALL: usize = 4;

/// A sentence about speeds in the order in which they were taken. `noun` is what one of them is called.
pub fn remark(speeds: &[f64], noun: &str) -> Option<String> {
    let [first, rest @ ..] = speeds else { return None };
    let (usual, last) = (stats::median(rest).filter(|_| rest.len() > 1)?, rest.last()?);
    let share = |part: f64| human::count((part * 100.0).round() as u64);
    let is_low = |speed: f64, against: f64| speed < (1.0 - NOTABLE) * against;
    let are_steady = rest.iter().all(|speed| (speed - usual).abs() <= NOTABLE * usual);
    if are_steady && rest.iter().all(|speed| is_low(*first, *speed)) {
        let behind = share(1.0 - first / usual);
        return Some(format!("The first {noun} was {behind}% slower than the others, as after a cold start."));
    }
    let falls = speeds.windows(2).all(|pair| pair[1] <= WOBBLE * pair[0]);
    // One stray at either end is no trend.
    let is_gradual = speeds.windows(2).all(|pair| pair[0] - pair[1] < 0.8 * (first - last));
    (speeds.len() >= LEAST_FOR_A_FALL && falls && is_gradual && is_low(*last, *first)).then(|| {
        let fall = share(1.0 - last / first);
        format!("The {noun}s fell in order, by {fall}% from the first to the last, as when a machine heats up.")
    })
}
