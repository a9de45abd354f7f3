//! What git ignores below a folder. People keep there what they would not share.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::{IncrementalIgnore, WalkBuilder};

/// Git sets these for its hooks, and they would point it away from the repository that is asked.
const HOOK_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// Paths are absolute.
#[derive(Default)]
pub struct GitIgnores {
    /// By the folder that was asked for, which is itself never ignored.
    rules: HashMap<PathBuf, IncrementalIgnore>,
    /// By repository, from its top. Git runs only once a rule has matched.
    tracked: HashMap<PathBuf, BTreeSet<PathBuf>>,
}

impl GitIgnores {
    /// Whether a rule names a path below `top`, and git tracks nothing at or below that path.
    pub fn ignores(&mut self, top: &Path, path: &Path, is_folder: bool) -> bool {
        let Ok(below) = path.strip_prefix(top) else { return false };
        let rules = self.rules.entry(top.into()).or_insert_with(|| rules_below(top));
        rules.matched(below, is_folder).is_ignore() && {
            let real = rules.root().join(below);
            !self.is_tracked(&real)
        }
    }

    fn is_tracked(&mut self, path: &Path) -> bool {
        let Some(top) = repository_around(path) else { return false };
        let tracked = self.tracked.entry(top.into()).or_insert_with(|| tracked_in(top));
        let below = path.strip_prefix(top).unwrap_or(path);
        // Whatever lies below a path sorts directly after it.
        tracked.range(below.to_path_buf()..).next().is_some_and(|next| next.starts_with(below))
    }
}

fn repository_around(path: &Path) -> Option<&Path> {
    path.ancestors().skip(1).find(|folder| folder.join(".git").exists())
}

fn rules_below(top: &Path) -> IncrementalIgnore {
    let top = top.canonicalize().unwrap_or_else(|_| top.into());
    let mut rules = rules_from(&top);
    let is_ignored_itself = || {
        let repository = repository_around(&top)?;
        Some(rules_from(repository).matched(top.strip_prefix(repository).ok()?, true).is_ignore())
    };
    // A rule such as `*` that ignores the folder names all that it holds too, yet the folder was asked for.
    if rules.matched("any name", false).is_ignore() && is_ignored_itself() == Some(true) {
        return WalkBuilder::new(&top).standard_filters(false).build_matchers().swap_remove(0);
    }
    rules
}

fn rules_from(folder: &Path) -> IncrementalIgnore {
    let mut builder = WalkBuilder::new(folder);
    // The user's global rules start from the top of the repository.
    builder.current_dir(repository_around(&folder.join("any name")).unwrap_or(folder));
    builder.hidden(false).ignore(false).build_matchers().swap_remove(0)
}

/// Empty if git cannot tell, so that nothing that a rule names is published in doubt.
fn tracked_in(repository: &Path) -> BTreeSet<PathBuf> {
    let mut git = Command::new("git");
    git.arg("-C").arg(repository).args(["-c", "core.fsmonitor=false", "ls-files", "-z"]).stdin(Stdio::null());
    let listed = HOOK_VARIABLES.iter().fold(&mut git, Command::env_remove).output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).split_terminator('\0').map(PathBuf::from).collect()
}
