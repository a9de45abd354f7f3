//! What tells runs apart, and what to call them side by side.

mod fewest;
mod fit;
mod label;
mod parameters;

pub use fewest::{Step, Variation, differing_words, fewest, split, variations};
pub use fit::shortened;
pub use label::{Label, Naming, PLAIN, labels, labels_of_groups, telling_keys};
pub use parameters::*;
