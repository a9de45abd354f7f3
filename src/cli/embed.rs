//! `speedmatrix embed`

use std::path::PathBuf;

use super::{Finish, output};
use crate::embed::Plan;
use crate::model::human;

const EXAMPLES: &str = "\
Markers, each on a line of its own:
  <!-- speedmatrix: results/qwen/fp8.json metric=ttft format=markdown -->
  <!-- /speedmatrix -->

The path is relative to the Markdown file, and a folder gives a table of its runs.
What to show: run=SLUG, compare=NAME, study=NAME, model=NAME or machine=NAME
How: metric=ttft (or any other metric), format=markdown|svg|chart|html, compact=true

Examples:
  speedmatrix embed README.md docs/speed.md
  speedmatrix embed --check README.md";

/// Refresh the matrices inside Markdown files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Markdown files with markers
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Write nothing, and exit 1 if anything is stale
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let mut warnings = Vec::new();
    let plan = Plan::of(&args.files, &mut warnings)?;
    output::problems(&warnings);
    if plan.markers == 0 {
        output::warning("no markers found. `speedmatrix embed --help` shows how to write one");
    } else if plan.stale.is_empty() {
        output::message(&format!("Up to date: {}.", human::counted(plan.markers, "marker")));
    } else if args.check {
        for stale in &plan.stale {
            let line = stale.line.map(|line| format!(": line {line}")).unwrap_or_default();
            output::message(&format!("stale: {}{line}", stale.path.display()));
        }
        output::message("Run `speedmatrix embed` on these files without --check.");
        return Ok(Finish::NeedsAttention);
    } else {
        plan.apply()?.for_each(|path| output::message(&format!("Updated {}", path.display())));
    }
    Ok(Finish::Done)
}
