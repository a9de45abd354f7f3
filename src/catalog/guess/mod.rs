//! Guesses the settings of a folder, for `init` to write down. A build never guesses.

mod alike;
mod fields;
mod hardware;
mod meaning;
mod pattern;
mod sample;
mod trial;
mod words;

use std::path::Path;

pub use alike::Alike;
pub use pattern::{Captured, GuessedPatterns};
use sample::Sample;

use super::entry::Entry;

pub struct Guess {
    pub patterns: GuessedPatterns,
    /// A line for `[hardware]`, from what the files say above their tables.
    pub hardware: Option<String>,
    /// Spellings of one value.
    pub joined: Vec<Alike>,
    /// Names that may be of one model, which only the owner knows.
    pub doubtful: Vec<Alike>,
    /// The runs as they are with these settings.
    pub runs: Vec<Entry>,
}

impl Guess {
    /// Each guess is tried on the folder, and kept only if its site is the better for it. `runs` has no drafts.
    pub fn of(folder: &Path, runs: Vec<Entry>) -> Self {
        let samples: Vec<Sample> = runs.iter().map(Sample::of).collect();
        let mut guess =
            Self { patterns: Default::default(), hardware: None, joined: Vec::new(), doubtful: Vec::new(), runs };
        for patterns in [pattern::of_names(&samples), pattern::of_machines(&samples)] {
            let tried = (!patterns.patterns.is_empty()).then(|| trial::runs(folder, &patterns, "", &guess.runs));
            if let Some(runs) = tried.flatten().filter(|runs| trial::merit(runs) > trial::merit(&guess.runs)) {
                (guess.patterns, guess.runs) = (patterns, runs);
                break;
            }
        }
        let mut tables = String::new();
        if let Some(line) = hardware::setting(folder, &guess.runs) {
            let table = format!("[hardware]\n{line}\n");
            if let Some(runs) = trial::runs(folder, &guess.patterns, &table, &guess.runs) {
                (guess.hardware, guess.runs, tables) = (Some(line), runs, table);
            }
        }
        let joined = alike::spellings(&guess.runs);
        tables += &Alike::tables(&joined);
        if let Some(runs) =
            (!joined.is_empty()).then(|| trial::runs(folder, &guess.patterns, &tables, &guess.runs)).flatten()
        {
            (guess.joined, guess.runs) = (joined, runs);
        }
        guess.doubtful = alike::models(&guess.runs);
        guess
    }
}
