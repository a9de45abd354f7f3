//! Bytes to runs: a file per format, recognised by content.

mod damage;
mod dates;
mod draft;
mod encoding;
mod fault;
mod format;
mod json;
mod lengths;
mod limits;
pub mod mapped;
mod other_files;
mod own;
mod part;
pub mod printed;
mod readers;
mod recognise;
mod serving;
mod signature;
mod sizes;
mod summary;
mod unknown;
mod verdict;
mod words;

use std::path::Path;

pub use encoding::decode;
pub use fault::ReadError;
pub use format::Tool;
pub use lengths::OUTPUT_TOKENS;
pub use limits::check_limits;
pub use own::{to_json, to_json_with_records};
pub use part::Part;
pub use signature::Signature;
pub use sizes::Sizes;

use crate::model::holds_secret;

/// What one file holds.
#[derive(Debug, Default)]
pub struct Contents {
    /// One for each setup in the file; never empty.
    pub parts: Vec<Part>,
    /// Each says what is wrong, where in the file, and what to do. The caller adds the path.
    pub warnings: Vec<String>,
}

pub fn tools() -> impl Iterator<Item = &'static Tool> {
    readers::FORMATS.iter().filter_map(|format| format.tool.as_ref())
}

/// Reads a result file, within the size limit.
pub fn read_file(path: &Path) -> Result<Contents, ReadError> {
    let whole_path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    read_bytes(encoding::load(path)?, &whole_path.to_string_lossy())
}

/// The text that [`read_file`] reads results from.
pub fn text_of_file(path: &Path) -> Result<String, ReadError> {
    Ok(decode(&encoding::unpack(encoding::load(path)?)?).into_owned())
}

/// Reads the content of a result file. `path` is never opened or published; some tools record a fact only in it.
pub fn read_bytes(bytes: Vec<u8>, path: &str) -> Result<Contents, ReadError> {
    let bytes = encoding::unpack(bytes)?;
    let text = decode(&bytes);
    let secret_warning = holds_secret(&text).then(|| fault::SECRET_WARNING.to_owned());
    let findings = recognise::read(&text, path);
    let findings = damage::unless_in_conflict(findings, &text).map_err(|fault| fault.locate(&text))?;
    findings.parts.iter().try_for_each(|part| check_limits(&part.run))?;
    let losses = findings.losses.into_iter().map(|loss| loss.locate(&text).to_string());
    Ok(Contents { parts: findings.parts, warnings: losses.chain(secret_warning).collect() })
}
