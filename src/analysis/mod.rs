//! Pure functions from runs to answers. Only valid measurements feed them, and nothing is interpolated.

pub mod apart;
mod capacity;
mod comparison;
mod economy;
mod grid;
mod headline;
mod history;
mod lengths;
pub mod lineup;
mod noise;
pub mod study;
mod trim;

pub use apart::{Label, labels, labels_of_groups, telling_keys};
pub use capacity::*;
pub use comparison::*;
pub use economy::*;
pub use grid::*;
pub use headline::*;
pub use history::*;
pub use lengths::*;
pub use noise::*;
pub use trim::*;
