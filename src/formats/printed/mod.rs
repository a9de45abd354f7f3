//! What benchmark tools print, found among prose and logs: Markdown tables, blocks of text and CSV.
//!
//! `stream` passes over what can hold no result, and `scan` finds the tables and blocks in the rest. A file in `tools`
//! turns each into the JSON that its tool would have written, for that tool's reader. The caller then drops the copies
//! with [`SpeedIndex`], and joins what is left with [`parts`].

mod above;
mod beside;
mod between;
mod command;
mod copies;
mod found;
mod grid;
mod join;
mod line;
pub(super) mod numbers;
mod outline;
mod paragraph;
mod regions;
mod replies;
mod scan;
mod server_log;
mod stops;
mod stream;
mod table;
mod tools;
mod unknown;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use copies::{Recorded, SpeedIndex};
pub use join::parts;
pub use table::{Printout, Table};

use super::ReadError;
use super::fault::SECRET_WARNING;
use outline::Markup;

pub const EXTENSIONS: [&str; 6] = ["md", "txt", "log", "out", "csv", "tsv"];
const WRITTEN_BY_PROGRAMS: [&str; 4] = ["log", "out", "csv", "tsv"];

pub fn read_file(path: &Path) -> Result<Printout, ReadError> {
    read(File::open(path).map_err(unreadable)?, &path.file_name().unwrap_or_default().to_string_lossy())
}

/// Takes input of any size, in bounded memory.
pub fn read(input: impl Read, file_name: &str) -> Result<Printout, ReadError> {
    let is_kind = |kind: &str| file_name.split('.').skip(1).any(|extension| extension.eq_ignore_ascii_case(kind));
    let markup = match () {
        () if WRITTEN_BY_PROGRAMS.into_iter().any(is_kind) => Markup::None,
        () if is_kind("md") => Markup::All,
        () => Markup::Unmistakable,
    };
    let mut scanner = scan::Scanner::new(markup);
    let mut signs = stops::Signs::default();
    stream::feed(input, &mut stops::Watch { listener: &mut scanner, signs: &mut signs }).map_err(unreadable)?;
    let read = |items| if is_kind("md") { tools::read(items) } else { stops::read_log(items, &signs) };
    Ok(warn_of_secret(scanner.holds_secret, scanner.finish(read)))
}

/// The requests in a log of llama-server, which [`read`] passes over. Takes input of any size, in bounded memory.
pub fn read_server_log(input: impl Read) -> Result<Printout, ReadError> {
    let mut log = server_log::ServerLog::default();
    stream::feed(input, &mut log).map_err(unreadable)?;
    Ok(warn_of_secret(log.holds_secret, log.finish()))
}

pub fn read_server_file(path: &Path) -> Result<Printout, ReadError> {
    read_server_log(File::open(path).map_err(unreadable)?)
}

fn warn_of_secret(holds_secret: bool, mut printout: Printout) -> Printout {
    if holds_secret && !printout.tables.is_empty() {
        printout.warnings.push(SECRET_WARNING.into());
    }
    printout
}

fn unreadable(error: io::Error) -> ReadError {
    ReadError::Damaged(format!("cannot be read: {error}"))
}
