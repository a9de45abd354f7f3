//! The runs that markers name, each path read once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::bail;

use crate::catalog::{Catalog, ComparisonSettings, Entry, Problem, Severity};

#[derive(Default)]
pub struct Sources {
    read: BTreeMap<PathBuf, Rc<Source>>,
    warnings: Vec<Problem>,
}

pub struct Source {
    pub entries: Vec<Entry>,
    pub comparisons: Vec<ComparisonSettings>,
    root: PathBuf,
    problems: Vec<Problem>,
}

impl Sources {
    /// What lies at a path, which must be a speed test or more, and none of it damaged.
    pub fn at(&mut self, path: &Path) -> anyhow::Result<Rc<Source>> {
        let source = self.read(path)?;
        refuse(source.problems.iter().filter(|problem| problem.severity == Severity::Damaged))?;
        if source.entries.is_empty() {
            refuse(source.problems.iter().filter(|_| path.is_file()))?;
            bail!("{}: holds no speed test", path.display());
        }
        self.warnings.extend(source.problems.iter().filter(|problem| problem.severity == Severity::Warning).cloned());
        Ok(source)
    }

    /// The runs of a file as the site shows them: whole, where the file holds only some cells of a sweep.
    pub fn runs_of_file(&mut self, path: &Path) -> anyhow::Result<Vec<Entry>> {
        let file = self.at(path)?;
        if !file.entries.iter().any(|entry| entry.merges) {
            return Ok(file.entries.clone());
        }
        let all = self.read(&file.root)?;
        let own_sources: Vec<_> = file.entries.iter().flat_map(|entry| &entry.run.sources).collect();
        let holds_file = |entry: &&Entry| entry.run.sources.iter().any(|source| own_sources.contains(&source));
        let whole: Vec<Entry> = all.entries.iter().filter(holds_file).cloned().collect();

        // A damaged file under the folder that the sweep's files share may be one of its cells.
        let mut paths = whole.iter().flat_map(|entry| &entry.run.sources).map(|source| file.root.join(source.as_str()));
        let first = paths.next().unwrap_or_default();
        let others: Vec<_> = paths.collect();
        let shared = first.ancestors().skip(1).find(|folder| others.iter().all(|path| path.starts_with(folder)));
        let is_near = |problem: &&Problem| shared.is_some_and(|folder| problem.path.starts_with(folder));
        refuse(all.problems.iter().filter(|problem| problem.severity == Severity::Damaged).filter(is_near))?;
        Ok(if whole.is_empty() { file.entries.clone() } else { whole })
    }

    fn read(&mut self, path: &Path) -> anyhow::Result<Rc<Source>> {
        if let Some(source) = self.read.get(path) {
            return Ok(source.clone());
        }
        let catalog = Catalog::open_part(path)?;
        let (entries, problems) = catalog.visit(|entry| entry);
        let source = Rc::new(Source { entries, comparisons: catalog.site.comparisons, root: catalog.root, problems });
        self.read.insert(path.into(), source.clone());
        Ok(source)
    }

    pub fn into_warnings(mut self) -> Vec<Problem> {
        self.warnings.sort();
        self.warnings.dedup();
        self.warnings
    }
}

fn refuse<'a>(mut problems: impl Iterator<Item = &'a Problem>) -> anyhow::Result<()> {
    match problems.next() {
        Some(problem) => bail!("{}: {}", problem.path.display(), problem.message),
        None => Ok(()),
    }
}
