//! `speedmatrix run`

mod args;
mod file;
mod lock;
mod progress;
pub mod summary;

use std::path::Path;
use std::pin::pin;
use std::time::Duration;

use anyhow::Context;
pub use args::{Args, read_options};
use file::ResultFile;
use progress::Progress;

use super::{Finish, output};
use crate::formats;
use crate::model::{CacheState, Run, Status, human, key};
use crate::runner::{self, Meter, Target, Trouble, drift};

const REDRAW_EVERY: Duration = Duration::from_secs(1);

pub fn run(args: Args) -> anyhow::Result<Finish> {
    let runtime = runner::runtime().context("cannot start the network runtime")?;
    let finish = runtime.block_on(plan_and_measure(args));
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    finish
}

async fn plan_and_measure(args: Args) -> anyhow::Result<Finish> {
    let options = args.options()?;
    let out = args.out.as_deref();
    let (reopened, earlier) =
        if args.resume { Some(ResultFile::reopen(out)?) } else { ResultFile::check_new(out).map(|()| None)? }.unzip();

    let target = Target::connect(&args.connection(), options.clone(), earlier).await?;
    if let Some(note) = target.choice_note() {
        output::warning(note);
    }
    let (mut run, meter) = if args.dry_run {
        (target.preview().await?, None)
    } else {
        output::message("Connected. Sending a few short requests to see how the server counts tokens.");
        target.prepare().await.map(|(run, meter)| (run, Some(meter)))?
    };
    formats::check_limits(&run).context("the matrix is too large")?;
    if let Some(warning) = runner::too_few_arrivals(&run) {
        output::warning(&warning);
    }
    let mut file = reopened.unwrap_or_else(|| ResultFile::new(out, &run));
    let cells = runner::unfinished(&run, &options);
    let plan = summary::plan(&run, &cells, &file.path);
    let Some(meter) = meter else {
        output::data(format!("{plan}\n\nDry run: nothing was measured or written.\n").as_bytes())?;
        return Ok(Finish::Done);
    };
    file.save(&run)?;
    output::message(&format!("\n{plan}\n"));
    run.caveats.iter().for_each(|caveat| output::warning(caveat));

    let stop = measure(meter, &mut run, &cells, &mut file).await;
    output::styled(&format!("\n{}", summary::heatmap(run.clone(), output::width())))?;
    conclude(&run, &file, stop)
}

/// Why a run ended before its last cell.
enum Stop {
    Interrupted,
    Trouble(Trouble),
    CannotSave(anyhow::Error),
}

async fn measure(mut meter: Meter, run: &mut Run, cells: &[usize], file: &mut ResultFile) -> Option<Stop> {
    let mut progress = Progress::new(run, cells);
    let mut interrupt = pin!(tokio::signal::ctrl_c());
    let mut redraw = tokio::time::interval(REDRAW_EVERY);
    for &index in cells {
        let (cell, trouble) = {
            let mut measuring = pin!(meter.measure(run, index));
            loop {
                progress.draw(&run.measurements[index]);
                tokio::select! {
                    biased;
                    _ = &mut interrupt => return Some(Stop::Interrupted),
                    measured = &mut measuring => break measured,
                    _ = redraw.tick() => {}
                }
            }
        };
        if let Some(changed @ Trouble::ServerChanged(_)) = trouble {
            return Some(Stop::Trouble(changed));
        }
        runner::record(run, index, cell);
        if let Err(error) = file.save(run) {
            return Some(Stop::CannotSave(error));
        }
        progress.finish_cell(run, index);
        if let Some(trouble) = trouble {
            return Some(Stop::Trouble(trouble));
        }
    }
    drop(progress);
    // Every cell is saved by now, so whatever ends this check loses nothing.
    let index = drift::cell_to_repeat(run, cells)?;
    let name = summary::name(&run.measurements[index]);
    output::message(&format!("Measuring {name} again, to see whether the speed held."));
    let (again, _) = tokio::select! {
        biased;
        _ = &mut interrupt => return None,
        measured = meter.measure(run, index) => measured,
    };
    let caveat = drift::caveat(&name, &run.measurements[index], &again)?;
    output::warning(&caveat);
    run.caveats.push(caveat);
    file.save(run).err().map(Stop::CannotSave)
}

fn conclude(run: &Run, file: &ResultFile, stop: Option<Stop>) -> anyhow::Result<Finish> {
    let count = |status| run.measurements.iter().filter(|cell| cell.outcome.status() == status).count();
    let (failed, partial, not_run) = (count(Status::Failed), count(Status::Partial), count(Status::NotRun));
    let path = human::shell_word(&file.path.to_string_lossy());
    if run.setup.get(key::TTFT_CACHE) == Some(CacheState::Cold) && run.setup.text(key::DECODE_TEST).is_some() {
        output::warning("the server's prompt cache was cold, so decode TTFT includes prefill");
    }
    match &stop {
        Some(Stop::Interrupted) => {
            output::warning(&format!("interrupted with {} not run", human::counted(not_run, "cell")))
        }
        Some(Stop::Trouble(Trouble::ServerGone(why))) => output::error(&format!("the server stopped answering: {why}")),
        Some(Stop::Trouble(Trouble::ServerChanged(changes))) => output::error(&format!(
            "the server changed during the run, so the last cell was discarded:{changes}\n\
             Restore the earlier setup to resume, or start a new run."
        )),
        Some(Stop::CannotSave(error)) => {
            output::error(&format!(
                "{error:#}\nThe last cell is only in the table above. Earlier ones are in the file."
            ));
        }
        None if failed + partial > 0 => {
            output::warning(&format!("requests failed or stalled in {}", human::counted(failed + partial, "cell")));
        }
        None => {}
    }
    output::message(&format!("\nSaved {}", file.path.display()));
    if failed + partial + not_run > 0 {
        output::message(&format!("To finish it:     speedmatrix run --url URL --out {path} --resume"));
    }
    output::message(&match file.folder() {
        folder if folder.starts_with("results") => "To see its page:  speedmatrix serve".into(),
        folder if folder == Path::new(".") => {
            format!("To make its page: speedmatrix show {path} --format html --out run.html")
        }
        folder => format!("To see its page:  speedmatrix serve {}", human::shell_word(&folder.to_string_lossy())),
    });
    Ok(if stop.is_some() || failed + partial > 0 { Finish::NeedsAttention } else { Finish::Done })
}
