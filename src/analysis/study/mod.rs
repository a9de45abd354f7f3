//! A folder of runs as one table: setups as rows and columns, the best marked.
//!
//! The runs span a [`Space`] of keys. `where` selects cells from it, repeats fold into entries, the entries are laid
//! out as tables, and the cells that differ only in setup compete.

mod contest;
mod entry;
mod measure;
mod pivot;
mod plan;
mod select;
mod separate;
mod source;
mod space;
mod table;
mod unasked;

pub use contest::{Outcome, Rank, Standing, UNMEASURED_NOISE};
pub use entry::Entry;
pub use measure::Measure;
pub use pivot::Study;
pub use plan::*;
pub use select::typed;
pub use source::Source;
pub use space::{Axis, CONTEXT, LOAD, Level, PHASE, RUN, Space};
pub use table::{Place, Score, Slot, Table};
pub use unasked::{Suggestion, suggest};

/// The entries of each setup, by position.
pub fn setups<'a>(space: &Space<'a>) -> Vec<Vec<Entry<'a>>> {
    let Ok(selection) = select::select(space, &Default::default(), &[PHASE]) else { return Vec::new() };
    let entries = entry::entries(space, selection.observations, &[]);
    entries.chunk_by(|a, b| a.setup == b.setup).map(<[_]>::to_vec).collect()
}
