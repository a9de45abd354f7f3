//! Server to run: discover the server, plan a matrix, and measure it cell by cell.

mod arrivals;
mod body;
mod cache;
mod change;
mod client;
mod clock;
mod cost;
mod discover;
pub mod drift;
mod gaps;
mod greeting;
mod hardware;
mod lag;
mod loops;
mod measure;
mod method;
mod options;
mod plan;
mod prompt;
mod prompt_file;
mod ready;
mod resume;
mod runtime;
mod secrets;
mod stream;
mod survey;
mod sustain;
mod target;
mod trace;
mod verdict;
mod wire;

pub use body::RESERVED_KEYS;
pub use client::{Connection, Endpoint};
pub use hardware::GpuMemory;
pub use measure::{Meter, Trouble};
pub use method::{TOOL, records_itself};
pub use options::Options;
pub use plan::{asked_cells, too_few_arrivals};
pub use prompt_file::PromptFile;
pub use ready::{taken_address, until_ready};
pub use runtime::runtime;
pub use secrets::{Secrets, UNMISTAKABLE_LENGTH};
pub use target::Target;

use crate::model::{Measurement, Run, Status, key};

/// The indexes of the cells to measure. Failed ones come last, in case they are what brought the server down.
pub fn unfinished(run: &Run, options: &Options) -> Vec<usize> {
    let with = |status| {
        let cells = run.measurements.iter().enumerate().filter(|(_, cell)| options.asks_for(cell.phase));
        cells.filter(move |(_, cell)| cell.outcome.status() == status).map(|(index, _)| index)
    };
    [Status::NotRun, Status::Partial, Status::Failed].into_iter().flat_map(with).collect()
}

/// Puts a measured cell in its place, and brings what the run says of its cells up to date.
pub fn record(run: &mut Run, index: usize, cell: Measurement) {
    let earlier = &mut run.measurements[index];
    // A second try that fails outright does not erase the figures of the first.
    if earlier.outcome.figures().is_none() || cell.outcome.status() != Status::Failed {
        *earlier = cell;
    }
    run.setup.remove(key::TTFT_CACHE);
    run.setup.set(key::TTFT_CACHE, cache::state(&run.measurements));
}
