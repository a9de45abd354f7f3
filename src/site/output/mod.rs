//! The output folder. Whenever a build stops, each file is whole, and the next build knows which are ours.
//!
//! A file's name goes on the manifest before the file appears, and it appears by a rename.

mod lock;
mod manifest;

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::ensure;

use crate::catalog::{Problem, Severity};
use lock::Lock;
use manifest::Manifest;

/// Ends the name of a file or folder that is still being written.
const UNFINISHED: &str = ".speedmatrix-part";

/// A place in the output folder cannot be written.
#[derive(Debug, thiserror::Error)]
#[error("{}", self.worded(&self.path, "folder with --out"))]
pub struct OutputError {
    pub path: PathBuf,
    /// With its remedy.
    fault: String,
    avoidable_elsewhere: bool,
}

impl OutputError {
    /// For a user who knows the place as `path`, and who can choose another `destination`.
    pub fn worded(&self, path: &Path, destination: &str) -> String {
        let message = format!("{}: {}", path.display(), self.fault);
        if self.avoidable_elsewhere { format!("{message}, or choose another {destination}") } else { message }
    }
}

pub struct File {
    name: String,
    content: Vec<u8>,
}

impl File {
    pub fn new(name: &str, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: content.into() }
    }
}

#[derive(Default)]
pub struct Changes {
    pub written: Vec<String>,
    pub removed: Vec<String>,
    pub problems: Vec<Problem>,
}

pub struct Output {
    root: PathBuf,
    only_check: bool,
    manifest: Manifest,
    state: Mutex<State>,
    _lock: Option<Lock>,
}

#[derive(Default)]
struct State {
    /// Every file of this build.
    current: Vec<String>,
    changes: Changes,
    /// Folders known to exist and not to be links.
    real_folders: HashSet<String>,
}

impl Output {
    /// Waits for any other build of the same folder. If nothing is put, nothing is left behind.
    pub fn open(root: &Path, only_check: bool) -> anyhow::Result<Self> {
        let lock = (!only_check).then(|| Lock::take(root)).transpose().map_err(|error| cannot_write(root, error))?;
        let manifest = Manifest::read(root).map_err(|error| cannot_write(root, error))?;
        let index = root.join("index.html");
        ensure!(
            manifest.lists("index.html") || index.symlink_metadata().is_err(),
            OutputError {
                path: index,
                fault: "speedmatrix did not write this file and will not replace it; move it".into(),
                avoidable_elsewhere: true,
            }
        );
        let output = Self { root: root.into(), only_check, manifest, state: Mutex::default(), _lock: lock };
        ["assets", "compare", "history", "method", "runs"]
            .iter()
            .try_for_each(|folder| output.is_real(folder).map(drop))?;
        Ok(output)
    }

    /// The content of a file that an earlier build wrote.
    pub fn existing(&self, folder: &str, name: &str) -> Option<Vec<u8>> {
        let path = joined(folder, name);
        self.manifest.lists(&path).then(|| fs::read(self.root.join(path)).ok())?
    }

    /// Makes these files of `folder` hold this content, touching only those that differ.
    pub fn put(&self, folder: &str, files: &[File]) -> anyhow::Result<()> {
        let exists = folder.is_empty() || self.is_real(folder)?;
        let (mut current, mut stale) = (Vec::with_capacity(files.len()), Vec::new());
        for file in files {
            let path = joined(folder, &file.name);
            let on_disk = self.root.join(&path);
            let is_fresh = exists && holds(&on_disk, &file.content);
            if exists && !self.manifest.lists(&path) && on_disk.symlink_metadata().is_ok() {
                if !is_fresh {
                    let message =
                        "speedmatrix did not write this file, so it stays; remove it to get the generated one";
                    let problem = Problem { path: on_disk, severity: Severity::Warning, message: message.into() };
                    self.state().changes.problems.push(problem);
                }
                continue;
            }
            if !is_fresh {
                stale.push((path.clone(), file));
            }
            current.push(path);
        }
        if !self.only_check && !stale.is_empty() {
            let paths = stale.iter().map(|(path, _)| path.as_str());
            self.manifest.announce(paths).map_err(|error| cannot_write(&self.root, error))?;
            if exists { self.replace(&stale)? } else { self.create(folder, files)? }
        }
        let mut state = self.state();
        state.current.extend(current);
        state.changes.written.extend(stale.into_iter().map(|(path, _)| path));
        Ok(())
    }

    /// Removes what earlier builds wrote and this one did not.
    pub fn finish(self) -> anyhow::Result<Changes> {
        let (mut current, mut changes) = {
            let mut state = self.state();
            (std::mem::take(&mut state.current), std::mem::take(&mut state.changes))
        };
        current.sort_unstable();
        changes.written.sort_unstable();
        changes.problems.sort();
        if self.manifest.was_interrupted && !self.only_check {
            self.clear_unfinished();
        }
        for path in self.manifest.without(&current) {
            if self.remove(path).map_err(|error| cannot_write(&self.root.join(path), error))? {
                changes.removed.push(path.into());
            }
        }
        if !self.only_check {
            self.manifest.save(&current).map_err(|error| cannot_write(&self.root, error))?;
        }
        Ok(changes)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the folder exists. A link is refused, because writing through it could reach any file.
    fn is_real(&self, folder: &str) -> anyhow::Result<bool> {
        if let Some((parent, _)) = folder.rsplit_once('/') {
            let is_known = self.state().real_folders.contains(parent);
            if !is_known && !self.is_real(parent)? {
                return Ok(false);
            }
            self.state().real_folders.insert(parent.into());
        }
        let path = self.root.join(folder);
        let Ok(metadata) = path.symlink_metadata() else { return Ok(false) };
        ensure!(
            metadata.is_dir(),
            OutputError {
                path,
                fault: "a link or a file stands where the site needs a folder; move it".into(),
                avoidable_elsewhere: false,
            }
        );
        Ok(true)
    }

    fn replace(&self, files: &[(String, &File)]) -> anyhow::Result<()> {
        files.iter().try_for_each(|(path, file)| {
            let path = self.root.join(path);
            write_whole(&path, &file.content).map_err(|error| cannot_write(&path, error))
        })
    }

    /// A new folder is filled under another name, so that one rename serves all its files.
    fn create(&self, folder: &str, files: &[File]) -> anyhow::Result<()> {
        let path = self.root.join(folder);
        let part = unfinished(&path);
        let fill = || {
            fs::create_dir(&part).or_else(|_| {
                discard(&part);
                fs::create_dir_all(&part)
            })?;
            files.iter().try_for_each(|file| write_new(&part.join(&file.name), &file.content))?;
            fs::rename(&part, &path)
        };
        fill().inspect_err(|_| discard(&part)).map_err(|error| cannot_write(&path, error))
    }

    /// Whether there was a file to remove. Its folders go too once they are empty.
    fn remove(&self, path: &str) -> io::Result<bool> {
        let is_reachable = path.rsplit_once('/').is_none_or(|(folder, _)| self.is_real(folder).unwrap_or(false));
        let on_disk = self.root.join(path);
        let is_there = is_reachable && on_disk.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
        if is_there && !self.only_check {
            fs::remove_file(&on_disk)?;
            let mut folders = on_disk.ancestors().skip(1).take(path.matches('/').count());
            folders.all(|folder| fs::remove_dir(folder).is_ok());
        }
        Ok(is_there)
    }

    fn clear_unfinished(&self) {
        let entries = walkdir::WalkDir::new(&self.root).max_depth(3).into_iter().flatten();
        let parts = entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(UNFINISHED));
        parts.map(|entry| entry.path().to_owned()).collect::<Vec<_>>().iter().for_each(|part| discard(part));
    }
}

fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { [folder, "/", name].concat() }
}

fn holds(path: &Path, content: &[u8]) -> bool {
    // One byte more, to notice a longer file.
    let mut found = Vec::with_capacity(content.len() + 1);
    let read = fs::File::open(path).and_then(|file| file.take(content.len() as u64 + 1).read_to_end(&mut found));
    read.is_ok() && found == content
}

fn unfinished(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(UNFINISHED);
    name.into()
}

/// Never follows a link.
fn write_new(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::File::create_new(path)?.write_all(content)
}

/// Replaces `path` in one step.
pub fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    let part = unfinished(path);
    let written = write_new(&part, content).or_else(|error| {
        if error.kind() != ErrorKind::AlreadyExists {
            return Err(error);
        }
        discard(&part);
        write_new(&part, content)
    });
    written.and_then(|()| fs::rename(&part, path)).inspect_err(|_| discard(&part))
}

/// What cannot be removed now is found again by the next build.
fn discard(part: &Path) {
    let _ = fs::remove_file(part).or_else(|_| fs::remove_dir_all(part));
}

fn cannot_write(path: &Path, error: io::Error) -> anyhow::Error {
    let (remedy, avoidable_elsewhere) = match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            ("free some space and build again", false)
        }
        ErrorKind::AlreadyExists | ErrorKind::NotADirectory => ("it must be a folder, so move it", true),
        _ => ("make it writable", true),
    };
    OutputError { path: path.into(), fault: format!("cannot write: {error}; {remedy}"), avoidable_elsewhere }.into()
}
