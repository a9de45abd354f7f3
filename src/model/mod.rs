//! What a speed test is, independent of any file format or output.

mod date;
pub mod human;
mod measurement;
mod metric;
mod records;
mod redact;
mod run;
pub mod stats;
mod text;
mod units;

pub use date::Date;
pub use measurement::{Figures, Latency, Load, Measurement, Outcome, Phase, Statistic, Status};
pub use metric::Metric;
pub use records::{Checkpoint, Ending, Records, RequestRecord, Window};
pub use redact::{REDACTED, holds_secret};
pub use run::{CacheState, Detail, Engine, Hardware, Method, Model, Run};
pub use text::Text;
pub use units::{Gigabytes, Millis, Positive, Price, RequestRate, Seconds, Speed, Tokens};
