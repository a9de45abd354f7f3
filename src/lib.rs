//! Measure LLM inference speed and publish the results as a static site.

mod catalog;
mod cli;
mod formats;
mod model;

#[doc(hidden)]
pub use cli::main as run_command_line;
