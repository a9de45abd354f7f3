//! The list of files that builds wrote. Only these may be replaced or removed.
//!
//! Each has a line with its path, then a comment line with a fingerprint of its content.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Write as _;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use xxhash_rust::xxh3::xxh3_64;

use crate::catalog::SITE_MARKER;
use crate::disk;

const HEADER: &str = "# Files written by speedmatrix. A build replaces or removes only these.\n";

/// Stands in the list from a build's first change until its end.
const BUILDING: &str = "# building";

const LOST: &str = "# had a page: ";

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    pub path: String,
    fingerprint: u64,
}

impl Listed {
    pub fn new(path: String, content: &[u8]) -> Self {
        Self { path, fingerprint: fingerprint(content) }
    }
}

#[derive(Default)]
pub struct Manifest {
    path: PathBuf,
    text: String,
    listed: BTreeSet<String>,
    /// Of whatever builds wrote. After a killed build, a file may hold either of two contents.
    fingerprints: HashSet<u64>,
    /// Result files that once had a page, and that the last build could not read.
    pub lost: BTreeSet<String>,
    pub was_interrupted: bool,
    /// Open once this build has added to the list.
    appending: Mutex<Option<fs::File>>,
}

impl Manifest {
    pub fn read(root: &Path) -> io::Result<Self> {
        let path = root.join(SITE_MARKER);
        if path.is_symlink() {
            return Err(io::Error::other(format!("{SITE_MARKER} is a link")));
        }
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            read => String::from_utf8_lossy(&read?).into_owned(),
        };
        let mut manifest = Self { path, ..Self::default() };
        // A line without its end was cut short, and could name some other file.
        for line in text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(str::trim_end) {
            manifest.listed.extend(stays_inside(line).then(|| line.into()));
            manifest
                .fingerprints
                .extend(line.strip_prefix('#').and_then(|digits| u64::from_str_radix(digits, 16).ok()));
            manifest.lost.extend(line.strip_prefix(LOST).map(String::from));
            manifest.was_interrupted |= line == BUILDING;
        }
        Ok(Self { text, ..manifest })
    }

    pub fn lists(&self, path: &str) -> bool {
        self.listed.contains(path)
    }

    /// Whether no build wrote this content of a listed file. A power cut can leave a file empty.
    pub fn is_by_hand(&self, content: &[u8]) -> bool {
        !content.is_empty() && !self.fingerprints.contains(&fingerprint(content))
    }

    /// What is listed but not among the sorted `current`.
    pub fn without(&self, current: &[Listed]) -> Vec<&str> {
        let is_gone = |path: &&String| current.binary_search_by(|listed| listed.path.cmp(path)).is_err();
        self.listed.iter().filter(is_gone).map(String::as_str).collect()
    }

    /// Lists files that are about to be written.
    pub fn announce<'a>(&self, files: impl Iterator<Item = &'a Listed>) -> io::Result<()> {
        let lines = lines(String::new(), files);
        let mut appending = self.appending.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *appending {
            Some(file) => file,
            unopened => {
                let mut file = fs::File::options().create(true).append(true).open(&self.path)?;
                // The space spoils a line that was cut short.
                file.write_all(format!(" #\n{BUILDING}\n").as_bytes())?;
                unopened.insert(file)
            }
        };
        file.write_all(lines.as_bytes())
    }

    pub fn save(&self, current: &[Listed], lost: &BTreeSet<String>) -> io::Result<()> {
        let head = lost.iter().fold(HEADER.to_owned(), |head, source| head + LOST + source + "\n");
        let text = lines(head, current.iter());
        let appending = || self.appending.lock().unwrap_or_else(PoisonError::into_inner);
        if appending().is_none() && text == self.text {
            return Ok(());
        }
        // So that the next build clears up, if this one is killed now.
        self.announce(std::iter::empty())?;
        appending().take();
        disk::replace(&self.path, text.as_bytes())
    }
}

fn lines<'a>(mut text: String, files: impl Iterator<Item = &'a Listed>) -> String {
    for Listed { path, fingerprint } in files {
        let _ = writeln!(text, "{path}\n#{fingerprint:016x}");
    }
    text
}

/// Git may check a site out with other line endings.
fn fingerprint(content: &[u8]) -> u64 {
    match memchr::memchr(b'\r', content) {
        None => xxh3_64(content),
        Some(_) => xxh3_64(&content.split(|byte| *byte == b'\r').collect::<Vec<_>>().concat()),
    }
}

/// The list may come from a git branch that others can write to.
fn stays_inside(path: &str) -> bool {
    path.split('/').all(|part| {
        let is_plain = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        is_plain && !part.is_empty() && (!part.starts_with('.') || path == ".nojekyll")
    })
}
