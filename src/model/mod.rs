//! What a speed test is, independent of any file format or output.

mod by_metric;
mod date;
pub mod drift;
pub mod engine;
mod failure;
mod figures;
pub mod human;
mod launch;
mod measurement;
mod metric;
mod position;
mod records;
mod redact;
mod run;
mod setup;
pub mod stats;
mod text;
mod units;

pub use by_metric::ByMetric;
pub use date::Date;
pub use engine::ModelName;
pub use failure::Failure;
pub use figures::{Counts, Figure, Figures};
pub use human::ShortText;
pub use measurement::{Measurement, Outcome, Status};
pub use metric::{Better, Metric, Statistic};
pub use position::{Load, Phase};
pub use records::*;
pub use redact::*;
pub use run::Run;
pub use setup::{CacheState, Group, Meaning, Param, Role, Setup, Value, key};
pub use text::{REQUEST_FIELDS, Text};
pub use units::{Gigabytes, Millis, Positive, Price, RequestRate, Seconds, Tokens};
