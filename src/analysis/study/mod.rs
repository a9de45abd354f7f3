//! A folder of runs as one table: setups as rows and columns, the best marked.
//!
//! The runs span a [`Space`] of keys. `where` selects cells from it, the cells gather into setups, keys join the axes
//! until no two setups share a place, and the cells that differ only in setup compete.

mod contest;
mod entry;
mod findings;
mod join;
mod measure;
mod pairs;
mod pivot;
mod plan;
mod select;
mod setups;
mod space;
mod swept;
mod table;

pub use super::apart::{
    Axis, BASE_MODEL, CONTEXT, LETTER, LOAD, Level, MACHINE, MODEL, PHASE, Place, QUANTIZATION, RUN, SOURCE,
};
pub use contest::{Entrant, Rank, Standing, Verdicts};
pub use entry::Entry;
pub use findings::{Finding, findings, findings_of_each_model};
pub use measure::Measure;
pub use pivot::Study;
pub use plan::*;
pub use select::typed;
pub use setups::setups;
pub use space::{Source, Space};
pub use swept::{of_sweep, sweeps};
pub use table::{Score, Slot, Table};
