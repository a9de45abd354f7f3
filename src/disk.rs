//! Replaces a user's file in one step, so that not even a power cut leaves half of it.
//!
//! A site has its own way: it can be built again, and waiting for the disk at each of its files would be slow.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

/// A finished file beside `path`, ready to take its place. It has the mode of `path`, or of any new file.
pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new()
        .prefix(".speedmatrix-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file.into_temp_path())
}
