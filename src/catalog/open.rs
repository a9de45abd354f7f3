//! Finds the files under a path that the user named, and reads their settings.

use std::collections::{HashMap, HashSet, hash_map};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use rayon::prelude::*;

use super::file::ResultFile;
use super::find::{self, Folder, Found, FoundFile};
use super::listing::Listing;
use super::mapped::FactRows;
use super::names;
use super::problem::Problem;
use super::root::Place;
use super::settings::SiteSettings;
use crate::model::{Run, Text};

/// The result files under a path, found but not read yet.
pub struct Catalog {
    pub site: SiteSettings,
    /// The folder that slugs and names are relative to.
    pub root: PathBuf,
    pub(super) absolute_root: PathBuf,
    pub(super) found: Found,
    /// The files that are expected to hold a result: JSON files, or the one that was named outright.
    /// A text file gets its settings only once it turns out to hold one, so that other tools' files cause no errors.
    pub(super) expected: Vec<ResultFile>,
    pub(super) source: Source,
}

pub(super) enum Source {
    Folder,
    /// It is read by its content, whatever its extension.
    File,
    Piped(Vec<u8>),
}

/// Remembers the folders around single files, so that opening many files of one folder lists it once.
#[derive(Default)]
pub struct Listings {
    starts: HashMap<PathBuf, Start>,
    /// By the folder that was walked for them.
    facts: HashMap<PathBuf, Arc<FactRows>>,
}

/// A named folder, or the folder of a named file.
struct Start {
    site: SiteSettings,
    root: PathBuf,
    absolute_root: PathBuf,
    folder: Folder,
    listing: Listing,
    problems: Vec<Problem>,
}

impl Start {
    fn at(place: &Place, root: PathBuf) -> anyhow::Result<Self> {
        let mut problems = Vec::new();
        let (settings, site) = place.settings(&root, &mut problems)?;
        let folder = Folder::of(place, &root, settings);
        let listing =
            Listing::of(&place.folder).with_context(|| format!("{}: cannot be listed", folder.path.display()))?;
        Ok(Self { site, root: place.shown(&root), absolute_root: root, folder, listing, problems })
    }

    fn catalog(&self, mut found: Found, source: Source, known: &mut HashMap<PathBuf, Arc<FactRows>>) -> Catalog {
        let facts = match self.folder.top_of_facts().filter(|top| found.top.as_deref() != Some(top)) {
            Some(top) => known.entry(top.into()).or_insert_with(|| Arc::new(FactRows::of(&all_under(top)))).clone(),
            None => Arc::new(FactRows::of(&found)),
        };
        facts.add_to_files(&mut found);
        found.facts = facts;
        let expected = found.files.par_iter().filter(|file| source.expects(file)).map(|file| {
            let mut problems = Vec::new();
            (ResultFile::new(file, &mut problems), problems)
        });
        let (expected, problems): (Vec<_>, Vec<_>) = expected.unzip();
        found.problems.extend(problems.into_iter().flatten().chain(self.problems.iter().cloned()));
        Catalog {
            site: self.site.clone(),
            root: self.root.clone(),
            absolute_root: self.absolute_root.clone(),
            found,
            expected: expected.into_iter().flatten().collect(),
            source,
        }
    }
}

/// For the files of facts in a folder around the results, whose settings are known to be sound.
pub(super) fn all_under(folder: &Path) -> Found {
    let here = std::env::current_dir().unwrap_or_default();
    let shown = folder.strip_prefix(here).ok().filter(|below| *below != Path::new("")).unwrap_or(folder);
    let start = Place::of(shown).and_then(|place| Start::at(&place, place.root()));
    start.map(|start| find::under(&start.folder, &start.listing)).unwrap_or_default()
}

impl Source {
    pub fn expects(&self, file: &FoundFile) -> bool {
        !matches!(self, Self::Folder) || names::is_json(&file.relative) || !file.rules.is_empty()
    }
}

impl Catalog {
    /// Opens a folder as a results folder, or one file of the results folder around it.
    /// Settings in the folders above apply either way.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Self::within(path, Place::root, &mut Listings::default())
    }

    /// As [`Catalog::open`], but a folder too counts as part of the results folder around it.
    pub fn open_part(path: &Path) -> anyhow::Result<Self> {
        Self::open_part_with(path, &mut Listings::default())
    }

    pub fn open_part_with(path: &Path, listings: &mut Listings) -> anyhow::Result<Self> {
        Self::within(path, Place::results_folder, listings)
    }

    fn within(path: &Path, root_of: fn(&Place) -> PathBuf, listings: &mut Listings) -> anyhow::Result<Self> {
        let start = || Place::of(path).and_then(|place| Start::at(&place, root_of(&place)));
        let is_file = path.metadata().is_ok_and(|metadata| !metadata.is_dir());
        let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| is_file) else {
            let start = start()?;
            return Ok(start.catalog(find::under(&start.folder, &start.listing), Source::Folder, &mut listings.facts));
        };
        let start = match listings.starts.entry(folder.into()) {
            hash_map::Entry::Occupied(known) => known.into_mut(),
            hash_map::Entry::Vacant(unknown) => unknown.insert(start()?),
        };
        Ok(start.catalog(Found::of_file(start.folder.file(name, &start.listing)), Source::File, &mut listings.facts))
    }

    /// What arrived on standard input. It lies in no folder, so no settings apply.
    pub fn of_input(bytes: Vec<u8>) -> Self {
        let file = FoundFile { path: "standard input".into(), relative: "stdin".into(), ..FoundFile::default() };
        let mut expected = Vec::from_iter(ResultFile::new(&file, &mut Vec::new()));
        expected.iter_mut().for_each(|file| file.path_slug.clone_from(&file.relative));
        Self {
            site: SiteSettings::default(),
            root: PathBuf::new(),
            absolute_root: PathBuf::new(),
            found: Found { files: vec![file], ..Found::default() },
            expected,
            source: Source::Piped(bytes),
        }
    }

    /// The nearest `speedmatrix.toml` in or above a folder.
    pub fn nearest_settings(folder: &Path) -> Option<PathBuf> {
        let place = Place::of(folder).ok()?;
        let file = place.settings_files.first()?;
        Some(place.shown(file.parent()?).join(file.file_name()?))
    }

    /// Every file that may hold a result, and that is not ignored.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.found.files.iter().map(|file| file.path.as_path())
    }

    /// Those of [`Catalog::paths`] that a `[[read]]` names, each with a way to read its runs again.
    pub fn mapped_files(&self) -> HashMap<&Path, impl Fn() -> Vec<Run> + Sync> {
        let mapped = self.found.files.iter().filter(|file| !file.rules.is_empty());
        mapped
            .map(|file| {
                (file.path.as_path(), || file.parts().unwrap_or_default().into_iter().map(|part| part.run).collect())
            })
            .collect()
    }

    /// How many files may hold a result. Notes are not counted.
    pub fn file_count(&self) -> usize {
        let notes: HashSet<_> = self.expected.iter().filter_map(|file| file.notes.as_ref()).collect();
        self.found.files.iter().filter(|file| !notes.contains(&file.path)).count()
    }

    /// The name that a file of this catalog has among a run's `sources`.
    pub fn source_name(&self, path: &Path) -> Text {
        let segments = path.strip_prefix(&self.root).unwrap_or(path).iter().map(|name| name.to_string_lossy());
        names::public(&segments.collect::<Vec<_>>().join("/"))
    }
}
