//! Drives the binary as a user would. A module per feature.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod architecture;
mod catalog;
mod check;
mod compare;
mod embed;
mod finding;
mod formats;
#[cfg(unix)]
mod guide;
mod identity;
mod init;
mod mapped;
mod merged;
mod page;
mod params;
mod printed;
mod privacy;
mod properties;
mod publish;
mod run;
mod safety;
mod serve;
mod settings;
mod show;
mod site;
mod study;
mod support;
#[cfg(unix)]
mod sweep;
mod verdicts;
