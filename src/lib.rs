//! Measure LLM inference speed and publish the results as a static site.
//!
//! The library does three things: [`load`] runs, [`Run::render`] one, and [`build`] a site.
//!
//! ```
//! use speedmatrix::{BuildOptions, Format, Metric};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let folder = tempfile::tempdir()?;
//! let results = folder.path().join("results");
//! std::fs::create_dir(&results)?;
//! std::fs::write(results.join("demo.json"), r#"{
//!     "format": "speedmatrix", "version": 1, "model": {"id": "demo-8b"},
//!     "measurements": [
//!         {"phase": "decode", "context_tokens": 8192, "concurrency": 4, "status": "valid", "total_tok_s": 1234.5}
//!     ]
//! }"#)?;
//!
//! let loaded = speedmatrix::load(&results)?;
//! let table = loaded.runs[0].render(Format::Markdown, Metric::Total)?;
//! assert!(String::from_utf8(table)?.contains("| **8K** | **1,234.5** |"));
//!
//! let site = folder.path().join("site");
//! let built = speedmatrix::build(&results, &site, &BuildOptions::default())?;
//! assert_eq!(built.runs, 1);
//! assert!(site.join("runs/demo/index.html").exists());
//! # Ok(())
//! # }
//! ```

mod analysis;
mod api;
mod catalog;
mod check;
mod cli;
mod disk;
mod embed;
mod formats;
mod model;
mod preview;
mod publish;
mod render;
mod runner;
mod site;
mod sweep;

pub use api::{BuildOptions, Built, Error, Loaded, Metric, Problem, Run, Severity, build, load};
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use render::Format;
