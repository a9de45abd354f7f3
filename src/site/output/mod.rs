//! The output folder. Whenever a build stops, each file is whole, and the next build knows which are ours.
//!
//! A file's name goes on the manifest before the file appears, and it appears by a rename.

mod by_hand;
mod error;
mod lock;
mod manifest;
mod overlap;
mod sources;
mod unfinished;

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use anyhow::ensure;
use rayon::prelude::*;

use crate::catalog::{Catalog, Problem};
use crate::disk;
pub use by_hand::EDITS_FOLDER;
pub use error::OutputError;
use error::cannot_write;
use lock::Lock;
use manifest::{Listed, Manifest};
pub use overlap::refuse_overlap;
use sources::Turnover;
use unfinished::NewFolder;

const RUNS: &str = "runs";

/// A file of the site, before it is written.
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
    /// Where pages that were changed by hand go. A git branch needs no such place.
    edits: Option<PathBuf>,
    only_check: bool,
    manifest: Manifest,
    state: Mutex<State>,
    /// While the site gets its first runs.
    new_runs: OnceLock<NewFolder>,
    _lock: Option<Lock>,
}

#[derive(Default)]
struct State {
    /// Every file of this build.
    current: Vec<Listed>,
    changes: Changes,
    turnover: Turnover,
    /// Folders known to exist and not to be links.
    real_folders: HashSet<String>,
}

impl Output {
    /// Waits for any other build of the same folder. If nothing is put, nothing is left behind.
    pub fn open(root: &Path, edits: Option<PathBuf>, only_check: bool) -> anyhow::Result<Self> {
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
        let state = State { turnover: Turnover::after_losing(manifest.lost.clone()), ..State::default() };
        let output = Self {
            root: root.into(),
            edits,
            only_check,
            manifest,
            state: state.into(),
            new_runs: OnceLock::new(),
            _lock: lock,
        };
        ["assets", "compare", "history", "method", RUNS]
            .iter()
            .try_for_each(|folder| output.is_real(folder).map(drop))?;
        Ok(output)
    }

    /// The content of a file that an earlier build wrote.
    pub fn existing(&self, folder: &str, name: &str) -> Option<Vec<u8>> {
        let path = joined(folder, name);
        self.manifest.lists(&path).then(|| fs::read(self.root.join(path)).ok())?
    }

    /// The result files behind the page that an earlier build left at this address. Empty if there is none.
    pub fn sources_at(&self, slug: &str) -> Vec<String> {
        sources::listed_in(&self.existing(&format!("runs/{slug}"), sources::FILE).unwrap_or_default())
    }

    /// `fill` puts the folders of all runs. If the site had none, they appear together when it is done.
    pub fn with_runs<T>(&self, fill: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        if self.only_check || self.is_real(RUNS)? {
            return fill();
        }
        let path = self.root.join(RUNS);
        self.announce(std::iter::empty())?;
        let new = NewFolder::start(&path).map_err(|error| cannot_write(&path, error))?;
        let new = self.new_runs.get_or_init(|| new);
        let filled = fill()?;
        self.announce(self.state().current.iter().filter(|listed| self.among_new_runs(&listed.path).is_some()))?;
        new.finish().map_err(|error| cannot_write(&path, error))?;
        Ok(filled)
    }

    fn announce<'a>(&self, files: impl Iterator<Item = &'a Listed>) -> anyhow::Result<()> {
        self.manifest.announce(files).map_err(|error| cannot_write(&self.root, error))
    }

    /// Makes these files of `folder` hold this content, touching only those that differ.
    pub fn put(&self, folder: &str, files: &[File]) -> anyhow::Result<()> {
        let exists = folder.is_empty() || (self.among_new_runs(folder).is_none() && self.is_real(folder)?);
        let (mut current, mut stale) = (Vec::with_capacity(files.len()), Vec::new());
        for file in files {
            let path = joined(folder, &file.name);
            let is_fresh = exists && holds(&self.root.join(&path), &file.content);
            if exists && self.is_the_users(&path, is_fresh) {
                if !is_fresh {
                    self.warn(
                        &path,
                        "speedmatrix did not write this file, so it stays; remove it to get the generated one",
                    );
                }
                continue;
            }
            let listed = Listed::new(path, &file.content);
            if !is_fresh {
                if exists || !self.is_first_build() {
                    self.make_way(&listed.path, &file.content)?;
                }
                stale.push((listed.clone(), file));
            }
            current.push(listed);
        }
        if !self.only_check && !stale.is_empty() {
            if self.among_new_runs(folder).is_none() {
                self.announce(stale.iter().map(|(listed, _)| listed))?;
            }
            if exists { self.replace(&stale)? } else { self.create(folder, files)? }
        }
        let mut state = self.state();
        state.current.extend(current);
        state.changes.written.extend(stale.into_iter().map(|(listed, _)| listed.path));
        Ok(())
    }

    /// Removes what earlier builds wrote and this one did not. A file that had a page and now holds no result is
    /// added to `problems` as damage.
    pub fn finish(self, catalog: &Catalog, problems: &mut Vec<Problem>) -> anyhow::Result<Changes> {
        let mut current = std::mem::take(&mut self.state().current);
        current.par_sort_unstable();
        if self.manifest.was_interrupted && !self.only_check {
            unfinished::clear(&self.root);
        }
        for path in self.manifest.without(&current) {
            self.remove(path)?;
        }
        let State { mut changes, turnover, .. } = std::mem::take(&mut *self.state());
        changes.written.par_sort_unstable();
        changes.problems.sort();
        let lost = turnover.find_losses(catalog, problems);
        if !self.only_check {
            self.manifest.save(&current, &lost).map_err(|error| cannot_write(&self.root, error))?;
        }
        Ok(changes)
    }

    fn is_first_build(&self) -> bool {
        !self.manifest.lists("index.html")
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

    fn replace(&self, files: &[(Listed, &File)]) -> anyhow::Result<()> {
        files.iter().try_for_each(|(listed, file)| {
            let path = self.root.join(&listed.path);
            disk::replace(&path, &file.content).map_err(|error| cannot_write(&path, error))
        })
    }

    fn create(&self, folder: &str, files: &[File]) -> anyhow::Result<()> {
        let path = self.root.join(folder);
        let created = match self.among_new_runs(folder) {
            Some((runs, slug)) => runs.write(slug, files),
            None => NewFolder::start(&path).and_then(|new| new.write("", files).and_then(|()| new.finish())),
        };
        created.map_err(|error| cannot_write(&path, error))
    }

    fn among_new_runs<'a>(&self, folder: &'a str) -> Option<(&NewFolder, &'a str)> {
        self.new_runs.get().zip(folder.strip_prefix(RUNS)?.strip_prefix('/'))
    }

    /// Its folders go too once they are empty.
    fn remove(&self, path: &str) -> anyhow::Result<()> {
        let is_reachable = path.rsplit_once('/').is_none_or(|(folder, _)| self.is_real(folder).unwrap_or(false));
        let on_disk = self.root.join(path);
        let is_there = is_reachable && on_disk.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir());
        if !is_there || self.is_own_not_found_page(path) {
            return Ok(());
        }
        self.make_way(path, &[])?;
        if !self.only_check {
            fs::remove_file(&on_disk).map_err(|error| cannot_write(&on_disk, error))?;
            let mut folders = on_disk.ancestors().skip(1).take(path.matches('/').count());
            folders.all(|folder| fs::remove_dir(folder).is_ok());
        }
        self.state().changes.removed.push(path.into());
        Ok(())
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
