//! On a terminal, a matrix that fills in. Elsewhere, a line for each cell.

use std::io::Write;
use std::time::Instant;

use terminal_size::{Height, terminal_size_of};

use super::summary;
use crate::cli::output;
use crate::model::{Measurement, Run, stats};

pub struct Progress {
    /// The least time that each cell takes, in the order of measuring.
    least_seconds: Vec<f64>,
    /// Seconds, for each finished cell.
    took: Vec<f64>,
    cell_began: Instant,
    lines_on_screen: usize,
}

impl Progress {
    pub fn new(run: &Run, cells: &[usize]) -> Self {
        let least_seconds = cells.iter().map(|&index| summary::least_seconds(run, &run.measurements[index])).collect();
        Self { least_seconds, took: Vec::new(), cell_began: Instant::now(), lines_on_screen: 0 }
    }

    pub fn draw(&mut self, run: &Run, current: &Measurement) {
        let Some(height) = terminal_height() else { return };
        let status =
            format!("{} measuring {}{}", self.counter(self.took.len() + 1), summary::name(current), self.time_left());
        let mut frame = format!("{}\n{status}\n", summary::heatmap(run));
        // The cursor cannot go back above the top of the screen.
        if frame.lines().count() >= height {
            frame = status + "\n";
        }
        self.erase();
        // Without wrapping, a line of text is a line of the screen however narrow that is.
        steer("\x1b[?7l");
        let _ = anstream::stderr().write_all(frame.as_bytes());
        steer("\x1b[?7h");
        self.lines_on_screen = frame.lines().count();
    }

    pub fn finish_cell(&mut self, cell: &Measurement) {
        self.took.push(self.cell_began.elapsed().as_secs_f64());
        self.cell_began = Instant::now();
        if terminal_height().is_none() {
            let (counter, time_left) = (self.counter(self.took.len()), self.time_left());
            output::message(&format!("{counter} {}{time_left}: {}", summary::name(cell), summary::result(cell)));
        }
    }

    fn counter(&self, number: usize) -> String {
        format!("[{number}/{}]", self.least_seconds.len())
    }

    fn time_left(&self) -> String {
        let Some((current, later)) = self.least_seconds[self.took.len()..].split_first() else { return String::new() };
        let current = (self.expected(*current) - self.cell_began.elapsed().as_secs_f64()).max(1.0);
        let seconds = current + later.iter().map(|least| self.expected(*least)).sum::<f64>();
        format!(" (about {} left)", summary::rough_time(seconds))
    }

    /// As long as the finished cells of its phase took, which are those with the same least time.
    fn expected(&self, least: f64) -> f64 {
        let alike = self.took.iter().zip(&self.least_seconds).filter(|(_, other)| **other == least);
        stats::median(&alike.map(|(took, _)| *took).collect::<Vec<_>>()).unwrap_or(least)
    }

    fn erase(&mut self) {
        if self.lines_on_screen > 0 {
            steer(&format!("\r\x1b[{}A\x1b[J", std::mem::take(&mut self.lines_on_screen)));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.erase();
    }
}

fn terminal_height() -> Option<usize> {
    let (_, Height(rows)) = terminal_size_of(std::io::stderr())?;
    std::env::var_os("TERM").is_none_or(|term| term != "dumb").then_some(rows.into())
}

/// Past `anstream`, which drops cursor movements along with colours under `NO_COLOR`.
fn steer(sequence: &str) {
    let _ = std::io::stderr().write_all(sequence.as_bytes());
}
