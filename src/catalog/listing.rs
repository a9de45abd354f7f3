//! What one folder holds, judged by the names alone.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::names::{self, without_extension};
use super::settings::FOLDER_FILE;

/// The file in which a build lists what it wrote. A folder that holds one is a site, not results.
pub const SITE_MARKER: &str = ".speedmatrix-files";

#[derive(Default)]
pub struct Listing {
    /// JSON files, and text files that may hold a printed result.
    pub results: Vec<OsString>,
    pub pictures: Vec<OsString>,
    /// Read only if a `[[read]]` names them.
    pub others: Vec<OsString>,
    /// Each with whether it is a link.
    pub folders: Vec<(OsString, bool)>,
    /// Links to something that is gone, which may have been a folder of results.
    pub broken_links: Vec<OsString>,
    pub is_site: bool,
    /// Settings and notes, by their names in lower case.
    companions: BTreeMap<String, Vec<OsString>>,
}

impl Listing {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let lower = name.to_string_lossy().to_lowercase();
            let (is_hidden, is_companion) =
                (lower.starts_with('.'), lower.ends_with(".toml") || lower.ends_with(".md"));
            listing.is_site |= lower == SITE_MARKER;
            if is_hidden && !is_companion {
                continue;
            }
            let own_kind = entry.file_type()?;
            let target = own_kind.is_symlink().then(|| std::fs::metadata(entry.path()));
            let kind = target.as_ref().and_then(|target| target.as_ref().ok()).map_or(own_kind, |to| to.file_type());
            if kind.is_dir() && !is_hidden {
                listing.folders.push((name, own_kind.is_symlink()));
                continue;
            }
            // A broken link counts as the file that its name suggests, so that reading it tells the user.
            if !kind.is_file() && !kind.is_symlink() {
                continue;
            }
            let is_gone = |error: io::Error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied);
            if !is_hidden && (names::is_json(&lower) || names::is_text(&lower)) {
                listing.results.push(name.clone());
            } else if names::is_picture(&lower) {
                listing.pictures.push(name.clone());
            } else if !is_companion && target.and_then(Result::err).is_some_and(is_gone) {
                listing.broken_links.push(name.clone());
            } else if !is_companion {
                listing.others.push(name.clone());
            }
            if is_companion {
                listing.companions.entry(lower).or_default().push(name);
            }
        }
        listing.folders.sort_unstable();
        Ok(listing)
    }

    /// Letter case counts only where it tells two files apart, so that every system finds the same.
    pub fn companion(&self, name: &str) -> Option<&OsString> {
        let names = self.companions.get(&name.to_lowercase())?;
        names.iter().find(|found| *found == name).or_else(|| names.iter().min())
    }

    /// `fp8.toml`, or `fp8.json.toml` where results share a stem.
    pub fn companion_of(&self, result: &str, extension: &str) -> Option<&OsString> {
        if self.companions.is_empty() {
            return None;
        }
        let found = [result, without_extension(result)]
            .into_iter()
            .find_map(|stem| self.companion(&format!("{stem}.{extension}")))?;
        Some(found).filter(|name| !name.eq_ignore_ascii_case(FOLDER_FILE) && *name != result)
    }

    /// Every TOML file but the folder's own settings.
    pub fn toml_files(&self) -> impl Iterator<Item = &OsString> {
        let others = self.companions.iter().filter(|(lower, _)| lower.ends_with(".toml") && *lower != FOLDER_FILE);
        others.flat_map(|(_, names)| names)
    }
}
