//! `speedmatrix build`

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::{Finish, output};
use crate::catalog::{Catalog, Severity};
use crate::model::human;
use crate::site::{self, Options, Progress, Report};

const EXAMPLES: &str = "\
Examples:
  speedmatrix build
  speedmatrix build benchmarks --out public --base-url https://example.org/speed/
  speedmatrix build --check --strict";

/// Build the site from a folder of results
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder of result files
    #[arg(default_value = "results")]
    results: PathBuf,
    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "site")]
    out: PathBuf,
    /// The site's public address; adds canonical links, a sitemap, a feed and link previews
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Exit 1 on a warning too
    #[arg(long)]
    strict: bool,
    /// Write nothing, and exit 1 if the site is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let catalog = Catalog::open(&args.results)?;
    let options = Options { base_url: args.base_url.clone(), check: args.check, ..Options::new(&args.out) };
    let progress = ProgressLine::new(catalog.file_count());
    let report = site::build_with_progress(&catalog, &options, |done| progress.show(done));
    progress.clear();
    let report = report?;

    output::problems(&report.problems);
    report.advice.iter().filter(|_| !args.check).for_each(|line| output::message(line));
    let is_stale = args.check && !(report.written.is_empty() && report.removed.is_empty());
    if is_stale {
        list_stale(&report, &args);
    }
    let removed = report.removed_runs();
    if !args.check && !removed.is_empty() {
        // The results may only seem gone, as on a drive that is not mounted.
        output::message(&format!(
            "Removed {}: {}",
            human::counted(removed.len(), "run page"),
            output::some_of(&removed)
        ));
    }
    output::message(&summary(&report, &args, is_stale));
    let has_warnings = args.strict && report.count(Severity::Warning) > 0;
    Ok(Finish::attention_if(report.count(Severity::Damaged) > 0 || has_warnings || is_stale))
}

fn list_stale(report: &Report, args: &Args) {
    const MOST: usize = 20;
    let stale =
        report.written.iter().map(|path| ("stale", path)).chain(report.removed.iter().map(|path| ("left over", path)));
    stale.take(MOST).for_each(|(how, path)| output::message(&format!("{how}: {}", args.out.join(path).display())));
}

fn summary(report: &Report, args: &Args, is_stale: bool) -> String {
    let (runs, out) = (human::counted(report.runs, "run"), args.out.display());
    let files = |count: usize| human::counted(count, "file");
    let outcome = match (args.check, is_stale) {
        (true, true) => {
            format!(
                "{out} is out of date in {}; run `speedmatrix build`",
                files(report.written.len() + report.removed.len())
            )
        }
        (true, false) => format!("{out} is up to date with {runs}"),
        (false, _) => format!("Built {runs} into {}", args.out.join("index.html").display()),
    };
    let (skipped, damaged) = (report.count(Severity::Skipped), report.count(Severity::Damaged));
    let warnings = report.count(Severity::Warning);
    let counts = [
        (!args.check).then(|| format!("{} written", files(report.written.len()))),
        (!args.check && !report.removed.is_empty()).then(|| format!("{} removed", report.removed.len())),
        (report.drafts > 0).then(|| format!("{} left out", human::counted(report.drafts, "draft"))),
        (skipped > 0).then(|| format!("{} skipped", files(skipped))),
        (damaged > 0).then(|| format!("{} damaged", files(damaged))),
        (warnings > 0).then(|| human::counted(warnings, "warning")),
    ];
    let counts: Vec<String> = counts.into_iter().flatten().collect();
    if counts.is_empty() { outcome } else { format!("{outcome} ({})", counts.join(", ")) }
}

/// Says nothing during a short build. A terminal gets one line that updates; a log, a line now and then.
struct ProgressLine {
    files: usize,
    is_terminal: bool,
    next: Mutex<Instant>,
}

impl ProgressLine {
    fn new(files: usize) -> Self {
        let next = Mutex::new(Instant::now() + Duration::from_secs(1));
        Self { files, is_terminal: std::io::stderr().is_terminal(), next }
    }

    fn show(&self, done: Progress) {
        let Some(mut next) = self.next.try_lock().ok().filter(|next| Instant::now() >= **next) else { return };
        *next = Instant::now() + Duration::from_millis(if self.is_terminal { 100 } else { 5000 });
        let line = match done {
            Progress::Read(runs) => {
                format!("Reading: {} so far, of {}", human::counted(runs, "run"), human::counted(self.files, "file"))
            }
            Progress::Written { runs, of } => {
                format!("Writing: {} of {}", human::count(runs as u64), human::counted(of, "run"))
            }
        };
        let _ = if self.is_terminal {
            write!(std::io::stderr(), "{line:60}\r")
        } else {
            writeln!(std::io::stderr(), "{line}")
        };
    }

    fn clear(self) {
        if self.is_terminal {
            let _ = write!(std::io::stderr(), "{:60}\r", "");
        }
    }
}
