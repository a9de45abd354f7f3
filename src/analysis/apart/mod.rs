//! What tells runs apart, and what to call them side by side.

mod fewest;
mod label;
mod parameters;

pub use fewest::{Step, Variation, differing_words, fewest, split, variations};
pub use label::{Label, Naming, PLAIN, labels, labels_of_groups, shortened, telling_keys};
pub use parameters::*;
