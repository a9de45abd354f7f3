//! The list of files that builds wrote, one path a line. Only these may be replaced or removed.

use std::collections::HashSet;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::catalog::SITE_MARKER;

const HEADER: &str = "# Files written by speedmatrix. A build replaces or removes only these.\n";

/// Stands in the list from a build's first change until its end.
const BUILDING: &str = "# building";

pub struct Manifest {
    path: PathBuf,
    text: String,
    listed: HashSet<String>,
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
        // A line without its end was cut short, and could name some other file.
        let lines = || text.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(str::trim_end);
        let listed = lines().filter(|line| stays_inside(line)).map(String::from).collect();
        let was_interrupted = lines().any(|line| line == BUILDING);
        Ok(Self { path, text, listed, was_interrupted, appending: Mutex::new(None) })
    }

    pub fn lists(&self, path: &str) -> bool {
        self.listed.contains(path)
    }

    /// What is listed but not among the sorted `current`.
    pub fn without(&self, current: &[String]) -> Vec<&str> {
        let mut gone: Vec<&str> =
            self.listed.iter().filter(|path| current.binary_search(path).is_err()).map(String::as_str).collect();
        gone.sort_unstable();
        gone
    }

    /// Lists files that are about to be written.
    pub fn announce<'a>(&self, paths: impl Iterator<Item = &'a str>) -> io::Result<()> {
        let lines: String = paths.filter(|path| !self.lists(path)).flat_map(|path| [path, "\n"]).collect();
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

    pub fn save(&self, current: &[String]) -> io::Result<()> {
        let was_added_to = self.appending.lock().unwrap_or_else(PoisonError::into_inner).take().is_some();
        let text: String = [HEADER].into_iter().chain(current.iter().flat_map(|path| [path, "\n"])).collect();
        if was_added_to || text != self.text { super::write_whole(&self.path, text.as_bytes()) } else { Ok(()) }
    }
}

/// The list may come from a git branch that others can write to.
fn stays_inside(path: &str) -> bool {
    path.split('/').all(|part| {
        let is_plain = part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte));
        is_plain && !part.is_empty() && (!part.starts_with('.') || path == ".nojekyll")
    })
}
