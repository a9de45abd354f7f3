//! `speedmatrix serve`

use std::path::PathBuf;

use super::{Finish, output};
use crate::model::human;
use crate::preview::{Preview, Rebuilt};

const EXAMPLES: &str = "\
Open pages reload when a result, a setting or a note changes. Nothing is written to site/.

Examples:
  speedmatrix serve
  speedmatrix serve data --port 0 --drafts";

/// Preview the site in a browser
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The folder of results
    #[arg(default_value = "results")]
    results: PathBuf,
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8420)]
    port: u16,
    /// Show the runs marked `draft` too
    #[arg(long)]
    drafts: bool,
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let ready = |address| {
        output::message("Serving until Ctrl-C at");
        // The preview is of use without stdout too.
        let _ = output::data(format!("http://{address}/\n").as_bytes());
    };
    Preview::bind(&args.results, args.port, args.drafts)?.serve(ready, tell)?;
    Ok(Finish::Done)
}

fn tell(rebuilt: &Rebuilt) {
    output::problems(&rebuilt.problems);
    match &rebuilt.runs {
        Ok(runs) => output::message(&format!("Built {}.", human::counted(*runs, "run"))),
        Err(error) => output::error(&format!("{error:#}")),
    }
}
