//! Pure functions from runs to answers. Only valid measurements feed them, and nothing is interpolated.

mod capacity;
mod comparison;
mod economy;
mod facts;
mod grid;
mod headline;
mod history;
mod launch;

pub use capacity::{Capacity, Obstacle, Targets};
pub use comparison::{Change, Comparison, Pair, Verdict};
pub use economy::Economy;
pub use facts::{Difference, Fact, Group, differences, facts, setup_facts};
pub use grid::{Cell, Grid, Matrix, Position, Reading};
pub use headline::Headline;
pub use history::tracked_cells;
