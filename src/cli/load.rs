//! Reads the runs that a command names, and tells the user about their files.

use std::path::Path;

use anyhow::ensure;

use super::output;
use crate::catalog::{Catalog, Severity};
use crate::render::Subject;

#[derive(Default)]
pub struct Loaded {
    pub runs: Vec<Subject>,
    pub has_damage: bool,
}

impl Loaded {
    pub fn from(paths: &[impl AsRef<Path>]) -> anyhow::Result<Self> {
        let mut loaded = Self::default();
        for path in paths {
            let catalog = Catalog::open_part(path.as_ref())?;
            let (runs, problems) = catalog.visit(|entry| Subject::new(entry.slug, entry.name, entry.run));
            output::problems(&problems);
            loaded.has_damage |= problems.iter().any(|problem| problem.severity == Severity::Damaged);
            loaded.runs.extend(runs);
        }
        let named: Vec<String> = paths.iter().map(|path| path.as_ref().display().to_string()).collect();
        ensure!(
            !loaded.runs.is_empty(),
            "{}: no speed test could be read; name a result file or a folder of them",
            named.join(", ")
        );
        Ok(loaded)
    }
}

/// Result files are only ever read. An earlier export in JSON is one too, so it is refused like any other.
pub fn refuse_overwriting(out: Option<&Path>) -> anyhow::Result<()> {
    let Some(out) = out.filter(|out| out.is_file()) else { return Ok(()) };
    let is_result = crate::formats::read_file(out).is_ok();
    ensure!(!is_result, "{}: this file holds a result; remove it first, or give --out another name", out.display());
    Ok(())
}
