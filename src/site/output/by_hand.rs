//! Files that the user added or changed, none of which a build may lose.

use std::fs;

use super::Output;
use super::error::cannot_write;
use crate::catalog::{Problem, Severity};
use crate::disk;

/// In the results folder, where a hidden folder is neither read nor published.
pub const EDITS_FOLDER: &str = ".edited";

/// Holds no figures, so the user's own may stand in for the generated one.
const NOT_FOUND_PAGE: &str = "404.html";

impl Output {
    pub(super) fn is_the_users(&self, path: &str, is_fresh: bool) -> bool {
        if self.manifest.lists(path) {
            !is_fresh && self.is_own_not_found_page(path)
        } else {
            self.root.join(path).symlink_metadata().is_ok()
        }
    }

    pub(super) fn is_own_not_found_page(&self, path: &str) -> bool {
        path == NOT_FOUND_PAGE && self.manifest.is_by_hand(&self.content_of(path))
    }

    /// Empty for a link, whose target is not the site's.
    fn content_of(&self, path: &str) -> Vec<u8> {
        let on_disk = self.root.join(path);
        if on_disk.is_symlink() { Vec::new() } else { fs::read(on_disk).unwrap_or_default() }
    }

    /// Before a file gets new content or goes. A page that was changed by hand cannot stay, since its figures would
    /// grow stale or belong to a draft, so it is kept outside the site.
    pub(super) fn make_way(&self, path: &str, new: &[u8]) -> anyhow::Result<()> {
        let old = self.content_of(path);
        self.state().turnover.note(path, &old, new);
        if self.manifest.is_by_hand(&old) {
            self.keep_outside(path, &old)?;
        }
        // A site may hold such versions beside their pages.
        let mut beside = format!("{path}.edited");
        while !old.is_empty() && !self.only_check && self.root.join(&beside).is_file() {
            self.keep_outside(path, &self.content_of(&beside))?;
            let on_disk = self.root.join(&beside);
            fs::remove_file(&on_disk).map_err(|error| cannot_write(&on_disk, error))?;
            beside += "~";
        }
        Ok(())
    }

    fn keep_outside(&self, path: &str, content: &[u8]) -> anyhow::Result<()> {
        let advice = "Make the change in the settings, notes or stylesheet";
        let Some(folder) = &self.edits else {
            self.warn(path, &format!("was changed by hand, and that version stays in the branch's history. {advice}"));
            return Ok(());
        };
        let mut copy = folder.join(path);
        while copy.symlink_metadata().is_ok() && fs::read(&copy).ok().as_deref() != Some(content) {
            copy.as_mut_os_string().push("~");
        }
        if self.only_check {
            self.warn(path, &format!("was changed by hand. A build will move that version to {}", copy.display()));
            return Ok(());
        }
        let saved = fs::create_dir_all(copy.parent().unwrap_or(folder))
            .and_then(|()| disk::save(&folder.join(".gitignore"), b"*\n"))
            .and_then(|()| disk::save(&copy, content));
        saved.map_err(|error| cannot_write(&copy, error))?;
        self.warn(path, &format!("was changed by hand, and that version is now {}. {advice}", copy.display()));
        Ok(())
    }

    pub(super) fn warn(&self, path: &str, message: &str) {
        let problem = Problem { path: self.root.join(path), severity: Severity::Warning, message: message.into() };
        self.state().changes.problems.push(problem);
    }
}
