//! Lets one build at a time into an output folder. The system drops the lock when a process dies.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub struct Lock {
    held: Option<File>,
    /// The folders made in order to lock, innermost first.
    made: Vec<PathBuf>,
}

impl Lock {
    pub fn take(folder: &Path) -> io::Result<Self> {
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && path.symlink_metadata().is_err();
        let mut lock =
            Self { held: None, made: folder.ancestors().take_while(is_missing).map(PathBuf::from).collect() };
        // The build that we waited for may have found nothing to do, and removed the folder again.
        while lock.held.is_none() || !folder.is_dir() {
            lock.held = None;
            fs::create_dir_all(folder)?;
            lock.held = Some(wait_for(folder)?);
        }
        Ok(lock)
    }
}

impl Drop for Lock {
    /// Folders that are still empty go again, so that a build that did nothing leaves nothing.
    fn drop(&mut self) {
        if cfg!(windows) {
            self.held = None;
        }
        self.made.iter().all(|folder| fs::remove_dir(folder).is_ok());
    }
}

#[cfg(not(windows))]
fn wait_for(folder: &Path) -> io::Result<File> {
    let handle = File::open(folder)?;
    // Some network file systems cannot lock a folder; building there unlocked beats not building.
    let _ = handle.lock();
    Ok(handle)
}

/// Windows cannot lock a folder, but can keep a file to one process and delete it when that ends.
#[cfg(windows)]
fn wait_for(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(DELETE_ON_CLOSE);
    loop {
        match options.open(folder.join(".speedmatrix-lock")) {
            Err(error) if error.raw_os_error() == Some(SHARING_VIOLATION) => {
                std::thread::sleep(std::time::Duration::from_millis(50));
            }
            opened => return opened,
        }
    }
}
