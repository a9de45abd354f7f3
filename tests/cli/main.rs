//! Drives the binary as a user would. A module per feature.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod catalog;
mod embed;
mod formats;
mod publish;
mod run;
mod serve;
mod settings;
mod support;
mod sweeps;
