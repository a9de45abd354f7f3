//! Our own result format, as `docs/result-format.md` describes it.

mod measurement;
mod read;
mod records;
#[cfg(test)]
mod round_trip;
mod write;

pub use read::read;
pub use write::{to_json, to_json_with_records};

pub const NAME: &str = "speedmatrix";
const VERSION: u64 = 1;
