//! Keeps a result to one run at a time. The system drops the lock when a process dies.
//!
//! The result is replaced after each cell, so the lock is on a hidden file beside it.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

pub struct Lock {
    path: PathBuf,
    _held: File,
}

impl Lock {
    pub fn take(result: &Path) -> anyhow::Result<Self> {
        let path = beside(result);
        loop {
            let file = File::options().write(true).create(true).truncate(false).open(&path);
            let file = file.with_context(|| format!("cannot write {}", path.display()))?;
            ensure!(!is_held(&file), "another run is still writing it; wait for that one, or stop it");
            // A run that was just ending has removed the file that we opened.
            if path.exists() {
                return Ok(Self { path, _held: file });
            }
        }
    }

    pub fn is_taken(result: &Path) -> bool {
        File::open(beside(result)).is_ok_and(|file| is_held(&file))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // One that stays behind locks nothing.
        let _ = fs::remove_file(&self.path);
    }
}

/// Takes the lock if it is free. Some network file systems have no locks, and measuring there beats not measuring.
fn is_held(file: &File) -> bool {
    matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

fn beside(result: &Path) -> PathBuf {
    result.with_file_name(OsString::from_iter([".".as_ref(), result.file_name().unwrap_or_default(), ".lock".as_ref()]))
}
