//! A line for each launch, and one for each of its cells, so that the log of an unattended sweep reads well too.

use crate::cli::output;
use crate::cli::run::summary;
use crate::model::{Outcome, stats};
use crate::sweep::{Event, Plan};

pub struct Progress {
    is_search: bool,
    has_rounds: bool,
    launched: usize,
    /// Seconds, for each launch that measured something.
    took: Vec<f64>,
}

impl Progress {
    pub fn new(plan: &Plan) -> Self {
        Self { is_search: plan.goal.is_some(), has_rounds: plan.repeat > 1, launched: 0, took: Vec::new() }
    }

    pub fn show(&mut self, event: Event) {
        match event {
            Event::Launching { label, round, left } => self.launching(label, round, left),
            Event::Measured { runs, took } => {
                self.took.push(took.as_secs_f64());
                let cells = runs.iter().flat_map(|run| &run.measurements);
                for cell in cells.filter(|cell| !matches!(cell.outcome, Outcome::NotRun(_))) {
                    let result = summary::result(cell);
                    output::message(&format!(
                        "  {}: {}",
                        summary::name(cell),
                        result.lines().next().unwrap_or_default()
                    ));
                }
            }
            Event::Failed { reason, detail, log } => {
                let detail = detail.map(|detail| format!(" ({detail})")).unwrap_or_default();
                let log = log.map(|log| format!("; see {}", log.display())).unwrap_or_default();
                output::message(&format!("  Failed: {}{detail}{log}", reason.words()));
            }
            Event::CheckingMachine { label } => {
                output::message(&format!("Three failures in a row. Launching {label} again, to check the machine."));
            }
            Event::Warning(warning) => output::warning(&warning),
        }
    }

    fn launching(&mut self, label: &str, round: u32, left: usize) {
        self.launched += 1;
        let number = self.launched;
        let (counter, about) = match self.is_search {
            true => (format!("[{number}]"), "at least"),
            false => (format!("[{number}/{}]", number - 1 + left), "about"),
        };
        let round = match (self.is_search, round) {
            (true, 2..) => format!(", closing turn {}", round - 1),
            (false, _) if self.has_rounds => format!(", round {round}"),
            _ => String::new(),
        };
        let time =
            stats::mean(&self.took).map(|each| format!(" ({about} {} left)", summary::rough_time(each * left as f64)));
        output::message(&format!("{counter} {label}{round}{}", time.unwrap_or_default()));
    }
}
