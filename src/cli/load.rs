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

/// Result files are only ever read, so an export must not land on one that it came from.
pub fn refuse_overwriting(out: Option<&Path>, inputs: &[impl AsRef<Path>]) -> anyhow::Result<()> {
    let Some(out) = out else { return Ok(()) };
    let Ok(target) = out.canonicalize() else { return Ok(()) };
    let is_inside =
        inputs.iter().any(|input| input.as_ref().canonicalize().is_ok_and(|input| target.starts_with(input)));
    let is_result = is_inside && crate::formats::read_file(&target).is_ok();
    ensure!(!is_result, "{}: this is a result that is being read; give --out another name", out.display());
    Ok(())
}
