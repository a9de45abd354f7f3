//! `speedmatrix sweep`

mod ending;
mod progress;

use std::path::{Path, PathBuf};

use super::{Finish, output, run};
use crate::catalog;
use crate::model::human;
use crate::sweep::{self, Interrupted, Plan, Redo, Summary};
use progress::Progress;

const EXAMPLES: &str = r#"A plan:
  serve = "llama-server -m model.gguf -ub {n_ubatch} -fa {flash_attn} --port {port}"
  [vary]
  n_ubatch = [256, 512, 1024]
  flash_attn = ["on", "off"]
  [run]
  contexts = [0, "8k"]

Examples:
  speedmatrix sweep tuning.toml --dry-run   List the commands
  speedmatrix sweep tuning.toml             Measure into results/tuning/, or go on from where it stopped"#;

/// Launch and measure each setting of a plan, and say which is best
///
/// A setting that fails is a result too. Running it again measures only what is not done.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The plan, in TOML. Its commands are run, so read one that is not yours
    plan: PathBuf,
    /// The folder for the results [default: results/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List the commands, and start nothing
    #[arg(long)]
    dry_run: bool,
    /// Also try again the settings that failed
    #[arg(long)]
    retry: bool,
    /// Measure everything anew, as after an upgrade; earlier results stay
    #[arg(long, conflicts_with = "retry")]
    again: bool,
}

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let plan = Plan::read(&args.plan, run::read_options)?;
    let out = args.out.clone().unwrap_or_else(|| Path::new("results").join(catalog::slug_of_title(&plan.name)));
    let redo = match (args.again, args.retry) {
        (true, _) => Redo::All,
        (_, true) => Redo::Failed,
        _ => Redo::Nothing,
    };
    if args.dry_run {
        return dry_run(&plan, &out, redo);
    }
    let mut progress = Progress::new(&plan);
    let mut summary = sweep::run(&plan, &out, redo, &mut |event| progress.show(event))?;
    let stopped_by = match summary.stopped_by.take() {
        Some(error) if summary.results.is_empty() && !error.is::<Interrupted>() => return Err(error),
        stopped_by => stopped_by,
    };
    output::styled(&ending::text(&plan, &out, &summary, stopped_by.is_none())?)?;
    Ok(conclude(&args, &out, &summary, stopped_by))
}

fn dry_run(plan: &Plan, out: &Path, redo: Redo) -> anyhow::Result<Finish> {
    let previews = sweep::preview(plan, out, redo)?;
    let mut text = String::new();
    for preview in &previews {
        text += &format!("{}{}\n", preview.label, if preview.launches == 0 { "  (done)" } else { "" });
        text.extend(preview.commands.iter().map(|command| format!("  {command}\n")));
    }
    let settings = human::counted(previews.len(), "setting");
    let launches = launches(previews.iter().map(|preview| preview.launches).sum());
    let extent = match plan.goal {
        Some(_) => format!("The search begins with these {settings}, and follows whatever is better"),
        None => format!("{settings} in {}", human::counted(plan.repeat as usize, "round")),
    };
    text +=
        &format!("\n{extent}: {launches} to do, into {}.\nDry run: nothing was started or written.\n", out.display());
    output::data(text.as_bytes())?;
    Ok(Finish::Done)
}

fn conclude(args: &Args, out: &Path, summary: &Summary, stopped_by: Option<anyhow::Error>) -> Finish {
    let failed = summary.results.iter().filter(|result| result.failed).count();
    let word = |path: &Path| human::shell_word(&path.to_string_lossy());
    let out_flag = args.out.as_deref().map(|out| format!(" --out {}", word(out))).unwrap_or_default();
    let command = format!("speedmatrix sweep {}{out_flag}", word(&args.plan));
    let results = human::counted(summary.results.len(), "result");
    output::message(&match summary.launches {
        0 if stopped_by.is_none() => format!("\nNothing new to measure: {results} in {}", out.display()),
        count => format!("\n{results} in {}, after {}", out.display(), launches(count)),
    });
    if failed > 0 {
        output::warning(&format!("{failed} of them failed; the logs are in {}", summary.logs.display()));
    }
    match &stopped_by {
        Some(error) if error.is::<Interrupted>() => output::warning("interrupted"),
        Some(error) => output::error(&format!("{error:#}")),
        None if summary.launches == 0 => output::message(&format!("To measure anew:  {command} --again")),
        None => {}
    }
    if stopped_by.is_some() {
        output::message(&format!("To go on:         {command}"));
    } else if failed > 0 {
        output::message(&format!("To try them anew: {command} --retry"));
    }
    if !summary.results.is_empty() {
        let folder = if out.starts_with("results") { String::new() } else { format!(" {}", word(out)) };
        output::message(&format!("To see the pages: speedmatrix serve{folder}"));
    }
    Finish::attention_if(stopped_by.is_some() || failed > 0)
}

fn launches(count: usize) -> String {
    format!("{} {}", human::count(count as u64), if count == 1 { "launch" } else { "launches" })
}
