//! Cells spread over files become runs. A wrong merge invents a number, so whatever is in doubt stays apart.

mod claim;
mod combine;
mod days;
mod failed;
mod groups;
mod hidden;
mod merged;
mod piece;
mod rows;
mod stem;
mod stopped;

use rayon::prelude::*;

use super::problem::{Problem, Severity};
use crate::formats;
pub use merged::Merged;
pub use piece::Piece;

pub fn runs<'a>(pieces: Vec<Piece<'a>>, problems: &mut Vec<Problem>) -> Vec<Merged<'a>> {
    let mut runs: Vec<Merged> = groups::of(pieces).into_par_iter().flat_map_iter(Merged::of_setup).collect();
    runs.retain(|run| {
        let Err(error) = formats::check_limits(&run.entry.run) else { return true };
        let severity = if run.is_printed() { Severity::Skipped } else { Severity::Damaged };
        let message = format!("with the rest of its run: {error}. Set `merge = false` to keep the files apart");
        problems.push(Problem::new(&run.first_file.path, severity, message));
        false
    });
    hidden::show_differences(&mut runs);
    runs
}
