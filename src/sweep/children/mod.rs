//! The processes of one launch, and whatever they start. No other process is ever signalled.

#[cfg(unix)]
mod table;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::{Children, failure_of};
#[cfg(windows)]
pub use windows::{Children, failure_of};

/// A command that was started, until the launch is over.
#[derive(Clone, Copy)]
pub struct Started(usize);
