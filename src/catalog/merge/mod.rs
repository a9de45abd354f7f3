//! Cells spread over files become runs. A wrong merge invents a number, so whatever is in doubt stays apart.

mod combine;
mod failed;
mod groups;
mod marks;
mod merged;
mod piece;
mod rows;
mod source;
mod stem;
mod variant;

use rayon::prelude::*;

use super::problem::{Problem, Severity};
use crate::formats;
pub use merged::Merged;
pub use piece::Piece;

pub fn runs<'a>(pieces: Vec<Piece<'a>>, problems: &mut Vec<Problem>) -> Vec<Merged<'a>> {
    let mut runs: Vec<Merged> = groups::of(pieces).into_par_iter().filter_map(Merged::of).collect();
    runs.retain(|run| {
        let Err(error) = formats::check_limits(&run.entry.run) else { return true };
        let severity = if run.is_printed() { Severity::Skipped } else { Severity::Damaged };
        let message = format!("with the rest of its sweep: {error}. Set `merge = false` to keep the files apart");
        problems.push(Problem::new(&run.first_file.path, severity, message));
        false
    });
    variant::name_variants(&mut runs);
    runs
}
