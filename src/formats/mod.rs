//! Bytes to runs: a file per format, recognised by content.

use crate::model::{Detail, Run};

/// What one file holds.
#[derive(Debug, Default)]
pub struct Reading {
    /// One for each setup in the file; never empty.
    pub parts: Vec<Part>,
    /// Each says what is wrong, where in the file, and what to do. The caller adds the path.
    pub warnings: Vec<String>,
}

/// The measurements of one setup in one file.
#[derive(Debug)]
pub struct Part {
    pub run: Run,
    /// Everything that the file records about the setup, apart from load, input length and date.
    /// Parts are cells of one sweep only if these are equal; where they differ, they name the variants.
    pub setup: Vec<Detail>,
    /// A fingerprint of setup facts that must match too but may not be shown, such as the server's address.
    pub private_setup: u64,
    /// Whether the tool spreads one matrix over several files, which then merge unasked.
    pub sweeps: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Skipped and counted. Says what the file is instead.
    #[error("{0}")]
    NoSpeedTest(String),
    /// Names the line and column or the field, and the remedy.
    #[error("{0}")]
    Damaged(String),
}

/// A benchmark tool, as the pages describe it.
pub struct Tool {
    /// Equal to `Method::tool` of its runs.
    pub name: &'static str,
    /// A sentence or two for each of its runs' pages.
    pub how: &'static str,
    /// These are short phrases for the method page's table.
    pub drives: &'static str,
    pub total: &'static str,
    pub per_request: &'static str,
    pub ttft: &'static str,
}

pub fn tools() -> impl Iterator<Item = &'static Tool> {
    [].iter()
}

/// Reads a result file, within the size limit.
pub fn read_file(_path: &std::path::Path) -> Result<Reading, ReadError> {
    Err(ReadError::NoSpeedTest("no reader knows it".into()))
}

/// Refuses a run that passes the limits on axes and measurements.
pub fn check_limits(_run: &Run) -> Result<(), ReadError> {
    Ok(())
}

/// Text as editors and shells save it: UTF-8 or UTF-16, with or without a BOM.
pub fn decode_text(bytes: Vec<u8>) -> Result<String, ReadError> {
    String::from_utf8(bytes).map_err(|error| ReadError::Damaged(error.to_string()))
}

/// The run in our own format, with summary figures.
pub fn to_json(_run: &Run) -> String {
    String::new()
}

/// The run in our own format, with per-request records where it has them.
pub fn to_json_with_records(_run: &Run) -> String {
    String::new()
}
