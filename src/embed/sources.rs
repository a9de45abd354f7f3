//! The runs that markers name, each path read once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::bail;

use crate::catalog::{Catalog, DraftsByFolder, Entry, Listings, Problem, Severity};
use crate::model::Text;

#[derive(Default)]
pub struct Sources {
    read: BTreeMap<PathBuf, Rc<Source>>,
    /// The paths that a marker named, whose warnings the user hears.
    named: BTreeSet<PathBuf>,
    listings: Listings,
    drafts: DraftsByFolder,
}

pub struct Source {
    pub entries: Vec<Entry>,
    /// For its settings.
    pub catalog: Catalog,
    /// For each result file, the places of its runs among the entries.
    by_file: BTreeMap<Text, Vec<usize>>,
    damage: Vec<Problem>,
    other_problems: Vec<Problem>,
}

impl Sources {
    /// What lies at a path, which must be a speed test or more, and none of it damaged.
    pub fn at(&mut self, path: &Path) -> anyhow::Result<Rc<Source>> {
        let source = self.read(path)?;
        refuse(source.damage.iter())?;
        if source.entries.is_empty() {
            refuse(source.other_problems.iter().filter(|_| path.is_file()))?;
            bail!("{}: holds no speed test", path.display());
        }
        self.named.insert(path.into());
        Ok(source)
    }

    /// The runs of a file as the site shows them: whole, where the file holds only some cells of a sweep.
    pub fn runs_of_file(&mut self, path: &Path) -> anyhow::Result<Vec<Entry>> {
        let file = self.at(path)?;
        if !file.entries.iter().any(|entry| entry.merges) {
            return Ok(file.entries.clone());
        }
        let all = self.read(&file.catalog.root)?;
        let own_sources = file.entries.iter().flat_map(|entry| &entry.run.sources);
        let places: BTreeSet<&usize> = own_sources.filter_map(|source| all.by_file.get(source)).flatten().collect();
        let whole: Vec<Entry> = places.into_iter().map(|place| all.entries[*place].clone()).collect();

        // A damaged file under the folder that the sweep's files share may be one of its cells.
        let mut paths =
            whole.iter().flat_map(|entry| &entry.run.sources).map(|source| file.catalog.root.join(source.as_str()));
        let first = paths.next().unwrap_or_default();
        let others: Vec<_> = paths.collect();
        let shared = first.ancestors().skip(1).find(|folder| others.iter().all(|path| path.starts_with(folder)));
        let is_near = |problem: &&Problem| shared.is_some_and(|folder| problem.path.starts_with(folder));
        refuse(all.damage.iter().filter(is_near))?;
        Ok(if whole.is_empty() { file.entries.clone() } else { whole })
    }

    fn read(&mut self, path: &Path) -> anyhow::Result<Rc<Source>> {
        if let Some(source) = self.read.get(path) {
            return Ok(source.clone());
        }
        let catalog = Catalog::open_part_with(path, &mut self.listings)?;
        refuse(catalog.mind_all_drafts(&mut self.drafts)?.iter())?;
        let (entries, problems) = catalog.visit(|entry| entry);
        let mut by_file = BTreeMap::<Text, Vec<usize>>::new();
        for (place, entry) in entries.iter().enumerate() {
            entry.run.sources.iter().for_each(|file| by_file.entry(file.clone()).or_default().push(place));
        }
        let (damage, other_problems) = problems.into_iter().partition(|problem| problem.severity == Severity::Damaged);
        let source = Rc::new(Source { entries, catalog, by_file, damage, other_problems });
        self.read.insert(path.into(), source.clone());
        Ok(source)
    }

    pub fn into_warnings(self) -> Vec<Problem> {
        let problems =
            self.named.iter().filter_map(|path| self.read.get(path)).flat_map(|source| &source.other_problems);
        let warnings: BTreeSet<&Problem> = problems.filter(|problem| problem.severity == Severity::Warning).collect();
        warnings.into_iter().cloned().collect()
    }
}

fn refuse<'a>(mut problems: impl Iterator<Item = &'a Problem>) -> anyhow::Result<()> {
    match problems.next() {
        Some(problem) => bail!("{}: {}", problem.path.display(), problem.message),
        None => Ok(()),
    }
}
