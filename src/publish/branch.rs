//! A remote branch as a folder: fetched, changed by a build, and pushed as one more commit.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use tempfile::TempDir;

use super::git::Git;
use crate::model::Text;

/// For a machine, such as a CI runner, on which git has no user.
const STAND_IN_USER: [(&str, &str); 4] = [
    ("GIT_AUTHOR_NAME", "speedmatrix"),
    ("GIT_AUTHOR_EMAIL", "speedmatrix@localhost"),
    ("GIT_COMMITTER_NAME", "speedmatrix"),
    ("GIT_COMMITTER_EMAIL", "speedmatrix@localhost"),
];

pub struct Branch {
    /// Talks to the remote, from the current folder.
    git: Git,
    /// Works on `folder`.
    staging: Git,
    remote: String,
    reference: String,
    /// `None` when the remote has no such branch yet.
    tip: Option<String>,
    folder: PathBuf,
    _scratch: TempDir,
}

pub struct Change {
    pub kind: ChangeKind,
    pub path: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Added,
    Changed,
    Removed,
}

impl Branch {
    pub fn fetch(remote: &str, name: &str) -> anyhow::Result<Self> {
        let scratch =
            tempfile::Builder::new().prefix("speedmatrix-").tempdir().context("cannot make a temporary folder")?;
        let scratch_path = std::path::absolute(scratch.path())?;
        let reference = format!("refs/heads/{}", name.trim_start_matches("refs/heads/"));
        let is_valid =
            !name.starts_with('-') && name != "HEAD" && Git::here().ask(&["check-ref-format", &reference])?.is_some();
        ensure!(is_valid, "`{name}` cannot be the name of a branch. Choose another with --branch");

        let (git, git_dir) = repository(&scratch_path)?;
        let remote = resolve(&git, remote)?;
        let is_checked_out = git
            .run(&["worktree", "list", "--porcelain"])?
            .lines()
            .any(|line| line.strip_prefix("branch ") == Some(&reference));
        let refusal =
            format!("`{name}` is checked out, and the site needs a branch of its own. Choose another with --branch");
        ensure!(!is_checked_out, refusal);
        let unreachable = || format!("cannot fetch from {}", Text::new(&remote));
        let tip = remote_tip(&git, &remote, &reference).with_context(unreachable)?;
        // CI checks a branch out by its commit.
        let is_detached = git.ask(&["symbolic-ref", "--quiet", "HEAD"])?.is_none();
        ensure!(!is_detached || tip != git.ask(&["rev-parse", "--verify", "--quiet", "HEAD"])?, refusal);

        let folder = scratch_path.join("site");
        std::fs::create_dir(&folder).context("cannot make a temporary folder")?;
        let staging = Git::in_repository(&git_dir).in_work_tree(&folder, &scratch_path.join("index"));
        if let Some(tip) = &tip {
            let fetch =
                ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc"];
            git.run(&[&fetch[..], &["--", &remote, &reference]].concat()).with_context(unreachable)?;
            staging
                .run(&["read-tree", "--reset", "-u", "--no-recurse-submodules", tip])
                .context("cannot unpack the branch")?;
        }
        Ok(Self { git, staging, remote, reference, tip, folder, _scratch: scratch })
    }

    /// Holds the branch's files.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes the folder as it is now, and says how it differs from the branch.
    pub fn stage(&self) -> anyhow::Result<Vec<Change>> {
        let before = self.staging.run(&["write-tree"])?;
        // Forced, because the user's ignore rules are about their sources.
        self.staging.run(&["add", "--all", "--force", "."]).context("cannot add the site to git")?;
        let listed = self.staging.run(&["diff-index", "--cached", "--name-status", "--no-renames", "-z", &before])?;
        let fields: Vec<&str> = listed.split('\0').collect();
        let kind = |letter| match letter {
            "A" => ChangeKind::Added,
            "D" => ChangeKind::Removed,
            _ => ChangeKind::Changed,
        };
        Ok(fields.chunks_exact(2).map(|pair| Change { kind: kind(pair[0]), path: pair[1].into() }).collect())
    }

    /// Commits what is staged on top of the branch, and returns the commit.
    pub fn push(&self, message: &str) -> anyhow::Result<String> {
        let tree = self.staging.run(&["write-tree"])?;
        let mut committer = self.git.clone();
        if committer.ask(&["var", "GIT_AUTHOR_IDENT"])?.and(committer.ask(&["var", "GIT_COMMITTER_IDENT"])?).is_none() {
            committer = STAND_IN_USER.into_iter().fold(committer, |git, (name, value)| git.with_variable(name, value));
        }
        let mut commit = vec!["commit-tree", &tree, "-m", message];
        commit.extend(self.tip.iter().flat_map(|tip| ["-p", tip]));
        // Unlike `git commit`, `commit-tree` does not look at this setting.
        if self.git.ask(&["config", "--type=bool", "commit.gpgSign"])?.as_deref() == Some("true") {
            commit.push("-S");
        }
        let commit = committer.run(&commit).context("cannot commit the site")?;

        let refspec = format!("{commit}:{}", self.reference);
        let push = ["push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", "--", &self.remote, &refspec];
        if let Err(said) = self.git.run(&push) {
            let has_moved = remote_tip(&self.git, &self.remote, &self.reference).is_ok_and(|tip| tip != self.tip);
            let remedy = if has_moved { " Someone else pushed to the branch meanwhile: publish again." } else { "" };
            bail!("the push to {} failed.{remedy} Git said:\n{said}", Text::new(&self.remote));
        }
        Ok(commit)
    }
}

/// The user's repository, whose configuration may hold the credentials, or else an empty one.
fn repository(scratch: &Path) -> anyhow::Result<(Git, PathBuf)> {
    if let Some(git_dir) = Git::here().ask(&["rev-parse", "--absolute-git-dir"])? {
        return Ok((Git::here(), git_dir.into()));
    }
    let git_dir = scratch.join("repository");
    let git = Git::in_repository(&git_dir);
    git.run(&["init", "--quiet", "--bare"]).context("cannot make a temporary repository")?;
    Ok((git, git_dir))
}

/// A remote's name, a URL, or a path made absolute: git would take a relative one from the repository's top.
fn resolve(git: &Git, remote: &str) -> anyhow::Result<String> {
    ensure!(!remote.starts_with('-'), "a remote cannot start with `-`");
    if git.run(&["remote"])?.lines().any(|name| name == remote) {
        return Ok(remote.into());
    }
    if Path::new(remote).exists() {
        return Ok(std::path::absolute(remote)?.to_string_lossy().into());
    }
    ensure!(
        remote.contains([':', '/', '\\']),
        "there is no git remote `{0}` here. Add it with `git remote add {0} URL`, or give --remote a URL",
        Text::new(remote)
    );
    Ok(remote.into())
}

fn remote_tip(git: &Git, remote: &str, reference: &str) -> anyhow::Result<Option<String>> {
    let listed = git.run(&["ls-remote", "--", remote, reference])?;
    let mut references = listed.lines().filter_map(|line| line.split_once('\t'));
    Ok(references.find(|(_, name)| *name == reference).map(|(commit, _)| commit.into()))
}
