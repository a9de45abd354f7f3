//! Reads what a client measured, as `speedmatrix show` would.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::catalog::Catalog;
use crate::formats;
use crate::model::{Run, Text};
use crate::runner::{Secrets, UNMISTAKABLE_LENGTH};
use crate::sweep::logs::Files;

const MOST_BYTES: u64 = 256 << 20;

/// The error says why there is no run.
pub fn read(files: &Files, is_printed: bool, secrets: &[String]) -> Result<Vec<Run>, Text> {
    // A shorter one may also be a figure.
    let secrets = Secrets::new(secrets.iter().map(String::as_str).filter(|it| it.len() >= UNMISTAKABLE_LENGTH));
    let of_text = |text: &str| runs(&Catalog::of_input(secrets.remove_from(text).into_bytes()));
    if files.out.is_dir() {
        return runs(&Catalog::open(&files.out).map_err(|error| Text::message(&error.to_string()))?);
    }
    if !is_printed && files.out.exists() {
        return of_text(&text_of(&files.out));
    }
    // llama.cpp names the GPUs on standard error, and Ollama prints its figures there.
    let (printed, logged) = (text_of(&files.printed), text_of(&files.client));
    let together = || of_text(&format!("{logged}\n{printed}"));
    if printed.trim_start().starts_with(['{', '[']) { of_text(&printed).or_else(|_| together()) } else { together() }
}

fn text_of(path: &Path) -> String {
    let mut bytes = Vec::new();
    // What cannot be read holds no result.
    let _ = File::open(path).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes));
    formats::decode(&bytes).into()
}

fn runs(catalog: &Catalog) -> Result<Vec<Run>, Text> {
    let (runs, problems) = catalog.visit(|mut entry| {
        entry.run.setup.retain(|param| !param.is_derived());
        Run { sources: Vec::new(), ..entry.run }
    });
    match problems.first() {
        _ if !runs.is_empty() => Ok(runs),
        Some(problem) => Err(Text::message(&format!("its output {}", problem.message))),
        None => Err(Text::new("its output holds no result")),
    }
}
