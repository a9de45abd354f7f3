//! Drives the binary as a user would. A module per feature.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod catalog;
mod formats;
mod run;
mod settings;
mod support;
mod sweeps;
