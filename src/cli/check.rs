//! `speedmatrix check`

use std::path::PathBuf;

use super::{Finish, output};
use crate::check;

const EXAMPLES: &str = "\
Writes nothing, and exits 1 for damage, a secret, a table that cannot be read, a JSON file that is no result,
a copy of another result, a run with no valid cell, an implausible figure, or a key that `[check] require` misses.

Examples:
  speedmatrix check
  speedmatrix check results/qwen --format markdown > comment.md";

/// Check results before they are merged
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder of results, or a folder or file in it
    #[arg(default_value = "results")]
    results: PathBuf,
    /// With markdown, a summary for a pull request goes to standard output too
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Markdown,
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let report = check::check(&args.results)?;
    output::problems(&report.warnings);
    for finding in &report.findings {
        output::error(&format!("{}: {}", finding.path.display(), finding.text()));
    }
    output::message(&report.verdict());
    if args.format == Format::Markdown {
        output::data(check::markdown(&report).as_bytes())?;
    }
    Ok(Finish::attention_if(!report.findings.is_empty()))
}
