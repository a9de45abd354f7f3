//! What servers send, as pure functions of bytes. These files use nothing else in the crate.

pub mod chunk;
pub mod events;
pub mod metrics;
