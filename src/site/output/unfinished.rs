//! Folders that are still being written, and what a killed build leaves of them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::File;
use crate::disk;

const SUFFIX: &str = ".speedmatrix-part";

/// A new folder is filled under another name, so that one rename serves all its files. Dropping it discards them.
pub struct NewFolder {
    path: PathBuf,
    part: PathBuf,
}

impl NewFolder {
    pub fn start(path: &Path) -> io::Result<Self> {
        let mut part = path.as_os_str().to_owned();
        part.push(SUFFIX);
        let new = Self { path: path.into(), part: part.into() };
        fs::create_dir(&new.part).or_else(|_| {
            discard(&new.part);
            fs::create_dir_all(&new.part)
        })?;
        Ok(new)
    }

    /// Into the folder itself if `subfolder` is empty.
    pub fn write(&self, subfolder: &str, files: &[File]) -> io::Result<()> {
        let folder = self.part.join(subfolder);
        if !subfolder.is_empty() {
            fs::create_dir_all(&folder)?;
        }
        files.iter().try_for_each(|file| fs::File::create_new(folder.join(&file.name))?.write_all(&file.content))
    }

    pub fn finish(&self) -> io::Result<()> {
        fs::rename(&self.part, &self.path)
    }
}

impl Drop for NewFolder {
    fn drop(&mut self) {
        discard(&self.part);
    }
}

pub fn clear(root: &Path) {
    let entries = walkdir::WalkDir::new(root).max_depth(3).into_iter().flatten();
    let parts = entries.filter(|entry| {
        let name = entry.file_name().to_string_lossy();
        name.ends_with(SUFFIX) || disk::is_leftover(&name)
    });
    parts.map(|entry| entry.path().to_owned()).collect::<Vec<_>>().iter().for_each(|part| discard(part));
}

/// What cannot be removed now is found again by the next build.
fn discard(part: &Path) {
    let _ = fs::remove_file(part).or_else(|_| fs::remove_dir_all(part));
}
