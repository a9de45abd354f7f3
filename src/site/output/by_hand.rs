//! Files that the user added or changed, none of which a build may lose.

use std::fs;

use super::Output;
use super::error::cannot_write;
use crate::catalog::{Problem, Severity};
use crate::disk;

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
    /// grow stale, so it is copied aside.
    pub(super) fn make_way(&self, path: &str, new: &[u8]) -> anyhow::Result<()> {
        let old = self.content_of(path);
        self.state().turnover.note(path, &old, new);
        if !self.manifest.is_by_hand(&old) {
            return Ok(());
        }
        let mut copy = format!("{path}.edited");
        while self.root.join(&copy).symlink_metadata().is_ok() && self.content_of(&copy) != old {
            copy += "~";
        }
        let copy = self.root.join(copy);
        let name = copy.file_name().unwrap_or_default().display();
        if self.only_check {
            self.warn(path, &format!("was changed by hand. A build will move that version to {name}"));
            return Ok(());
        }
        disk::save(&copy, &old).map_err(|error| cannot_write(&copy, error))?;
        let advice = "Make the change in the settings, notes or stylesheet, then remove the copy";
        self.warn(path, &format!("was changed by hand, and that version is now {name} beside it. {advice}"));
        Ok(())
    }

    pub(super) fn warn(&self, path: &str, message: &str) {
        let problem = Problem { path: self.root.join(path), severity: Severity::Warning, message: message.into() };
        self.state().changes.problems.push(problem);
    }
}
