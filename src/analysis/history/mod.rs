//! Runs over time: which form a series, what each is held against, and each cell's trend.
//! Every list of runs here is oldest first, and a run is named by its place in the list.

mod series;
mod steps;

pub use series::*;
pub use steps::*;
