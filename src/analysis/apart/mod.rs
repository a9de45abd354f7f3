//! What tells runs apart, and what to call them side by side.

mod fewest;
mod label;
mod parameters;

pub use fewest::{Step, differing_words, fewest, split};
pub use label::{Label, Naming, labels, labels_of_groups, shortened, telling_keys};
pub use parameters::*;
