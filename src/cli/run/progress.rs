//! On a terminal, a matrix that fills in. Elsewhere, a line for each cell.

use std::io::Write;
use std::time::Instant;

use terminal_size::{Height, Width, terminal_size_of};

use super::summary;
use crate::cli::output;
use crate::model::{Measurement, Outcome, Run, Text, stats};

pub struct Progress {
    /// The least time that each cell takes, in the order of measuring.
    least_seconds: Vec<f64>,
    /// Seconds, for each finished cell.
    took: Vec<f64>,
    cell_began: Instant,
    /// Drawn anew only when a cell ends, to keep work out of the timed windows.
    matrix: String,
    lines_on_screen: usize,
}

impl Progress {
    pub fn new(run: &Run, cells: &[usize]) -> Self {
        let least_seconds = cells.iter().map(|&index| summary::least_seconds(run, &run.measurements[index])).collect();
        Self { least_seconds, took: Vec::new(), cell_began: Instant::now(), matrix: matrix(run), lines_on_screen: 0 }
    }

    pub fn draw(&mut self, current: &Measurement) {
        let Some(screen) = screen() else { return };
        let counter = self.counter(self.took.len() + 1);
        let status = format!("{counter} measuring {}{}", summary::name(current), self.time_left());
        // The cursor cannot go back above the top of the screen, so a matrix that is too tall loses its end.
        let room = screen.rows.saturating_sub(3);
        let lines: Vec<&str> = self.matrix.lines().take(room).chain(["", &status]).collect();
        let frame = lines.join("\n") + "\n";
        erase(std::mem::replace(&mut self.lines_on_screen, lines.len()));
        // Without wrapping, a line of text is a line of the screen however narrow that is.
        steer("\x1b[?7l");
        let _ = anstream::stderr().write_all(frame.as_bytes());
        steer("\x1b[?7h");
    }

    pub fn finish_cell(&mut self, run: &Run, index: usize) {
        self.took.push(self.cell_began.elapsed().as_secs_f64());
        self.cell_began = Instant::now();
        self.matrix = matrix(run);
        if screen().is_none() {
            let (cell, counter) = (&run.measurements[index], self.counter(self.took.len()));
            output::message(&format!(
                "{counter} {}{}: {}",
                summary::name(cell),
                self.time_left(),
                summary::result(cell)
            ));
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
}

impl Drop for Progress {
    fn drop(&mut self) {
        erase(self.lines_on_screen);
    }
}

struct Screen {
    columns: usize,
    rows: usize,
}

/// `None` unless standard error is a terminal that can move its cursor.
fn screen() -> Option<Screen> {
    let (Width(columns), Height(rows)) = terminal_size_of(std::io::stderr())?;
    std::env::var_os("TERM")
        .is_none_or(|term| term != "dumb")
        .then_some(Screen { columns: columns.into(), rows: rows.into() })
}

fn matrix(run: &Run) -> String {
    let Some(screen) = screen() else { return String::new() };
    let mut run = run.clone();
    for cell in &mut run.measurements {
        if let Outcome::NotRun(reason) = &mut cell.outcome {
            *reason = Text::new("still to come");
        }
    }
    summary::heatmap(run, Some(screen.columns))
}

fn erase(lines: usize) {
    if lines > 0 {
        steer(&format!("\r\x1b[{lines}A\x1b[J"));
    }
}

/// Past `anstream`, which drops cursor movements along with colours under `NO_COLOR`.
fn steer(sequence: &str) {
    let _ = std::io::stderr().write_all(sequence.as_bytes());
}
