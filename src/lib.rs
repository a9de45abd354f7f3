//! Measure LLM inference speed and publish the results as a static site.

mod catalog;
mod cli;
mod formats;
mod model;
mod runner;

#[doc(hidden)]
pub use cli::main as run_command_line;
