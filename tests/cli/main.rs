//! Drives the binary as a user would. A module per feature.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod architecture;
mod catalog;
mod compare;
mod embed;
mod formats;
mod page;
mod properties;
mod publish;
mod run;
mod serve;
mod settings;
mod show;
mod site;
mod support;
mod sweeps;
