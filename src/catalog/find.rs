//! Finds result files, and the settings and notes beside them, from directory listings alone.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::Context;
use rayon::prelude::*;

use super::names::{split_extension, without_extension};
use super::root::Place;
use super::settings::{self, FOLDER_FILE, Scope, Settings};
use super::{Problem, SITE_MARKER, Severity, slug};

pub struct ResultFile {
    pub path: PathBuf,
    /// From the root, with `/` on every system.
    pub relative: String,
    pub path_slug: String,
    pub settings: Arc<Settings>,
    pub notes: Option<PathBuf>,
}

impl ResultFile {
    /// The slug of the file's run, if that stands alone and no other file claims the same.
    pub fn claimed_slug(&self) -> &str {
        self.settings.slug.as_deref().unwrap_or(&self.path_slug)
    }
}

/// In path order. A file whose settings are damaged is left out, since they may correct it or hide it.
pub fn result_files(
    place: &Place,
    root: &Path,
    settings: Settings,
    problems: &mut Vec<Problem>,
) -> anyhow::Result<Vec<ResultFile>> {
    let below_root = place.folder.strip_prefix(root).unwrap_or(Path::new(""));
    let top = Folder {
        path: if place.is_folder { place.path.clone() } else { place.path.parent().unwrap_or(&place.path).into() },
        prefix: below_root.iter().map(|name| format!("{}/", name.to_string_lossy())).collect(),
        settings: Arc::new(settings),
    };
    let mut listing =
        Listing::of(&place.folder).with_context(|| format!("{}: cannot be listed", top.path.display()))?;
    let mut walk = Walk { problems, found: Vec::new(), links: VecDeque::new(), seen: HashSet::new() };
    if place.is_folder {
        walk.seen.extend(place.folder.canonicalize());
        walk.enter(&top, listing);
        walk.follow_links();
    } else {
        listing.results = place.path.file_name().map(Into::into).into_iter().collect();
        walk.take_files(&top, &listing);
    }
    let settled: Vec<_> = walk.found.into_par_iter().map(with_own_settings).collect();
    let mut files = Vec::with_capacity(settled.len());
    for (file, more) in settled {
        files.extend(file);
        problems.extend(more);
    }
    files.sort_unstable_by(|a, b| (&a.relative, &a.path).cmp(&(&b.relative, &b.path)));
    Ok(files)
}

fn with_own_settings((mut file, own): (ResultFile, Option<PathBuf>)) -> (Option<ResultFile>, Vec<Problem>) {
    let mut problems = Vec::new();
    if let Some(path) = own {
        match file.settings.with_file(&path, Scope::Below, &mut problems) {
            Ok(settings) => file.settings = Arc::new(settings),
            Err(fault) => {
                let message = format!("{fault}. Its result is left out until then");
                problems.push(Problem::new(&path, Severity::Damaged, message));
                return (None, problems);
            }
        }
    }
    (Some(file), problems)
}

struct Folder {
    path: PathBuf,
    /// Empty, or the path from the root with a closing `/`.
    prefix: String,
    settings: Arc<Settings>,
}

struct Walk<'a> {
    problems: &'a mut Vec<Problem>,
    /// Each with its own settings file.
    found: Vec<(ResultFile, Option<PathBuf>)>,
    /// Linked folders wait until the end, so that a folder with two names goes by its real one.
    links: VecDeque<Folder>,
    /// The real paths of the folders walked.
    seen: HashSet<PathBuf>,
}

impl Walk<'_> {
    fn enter(&mut self, folder: &Folder, listing: Listing) {
        self.take_files(folder, &listing);
        self.warn_of_stray_settings(folder, &listing);
        for (name, is_link) in listing.folders {
            let inner = Folder {
                path: folder.path.join(&name),
                prefix: format!("{}{}/", folder.prefix, name.to_string_lossy()),
                settings: folder.settings.clone(),
            };
            if is_link { self.links.push_back(inner) } else { self.descend(inner) }
        }
    }

    fn descend(&mut self, mut folder: Folder) {
        let listing = match Listing::of(&folder.path) {
            Ok(listing) if listing.is_site => return,
            Ok(listing) => listing,
            Err(error) => {
                let message = format!("cannot be listed: {error}");
                return self.problems.push(Problem::new(&folder.path, Severity::Damaged, message));
            }
        };
        if let Some(name) = listing.companion(FOLDER_FILE) {
            let path = folder.path.join(name);
            match folder.settings.with_file(&path, Scope::Below, self.problems) {
                Ok(settings) => folder.settings = Arc::new(settings),
                Err(fault) => {
                    let message = format!("{fault}. The results in its folder are left out until then");
                    return self.problems.push(Problem::new(&path, Severity::Damaged, message));
                }
            }
        }
        self.enter(&folder, listing);
    }

    /// A link into what was walked would repeat its runs, and a link to a folder around it would loop.
    fn follow_links(&mut self) {
        while let Some(link) = self.links.pop_front() {
            let Ok(real) = link.path.canonicalize() else { continue };
            if !self.seen.iter().any(|seen| real.starts_with(seen) || seen.starts_with(&real)) {
                self.seen.insert(real);
                self.descend(link);
            }
        }
    }

    fn take_files(&mut self, folder: &Folder, listing: &Listing) {
        for os_name in &listing.results {
            let name = os_name.to_string_lossy();
            let beside = |extension| listing.companion_of(&name, extension).map(|name| folder.path.join(name));
            let relative = format!("{}{name}", folder.prefix);
            let file = ResultFile {
                path: folder.path.join(os_name),
                path_slug: slug::of_file(&relative),
                relative,
                settings: folder.settings.clone(),
                notes: beside("md"),
            };
            self.found.push((file, beside("toml")));
        }
    }

    /// Settings left behind by a renamed result would silently stop correcting or hiding it.
    fn warn_of_stray_settings(&mut self, folder: &Folder, listing: &Listing) {
        let used: HashSet<_> =
            listing.results.iter().filter_map(|name| listing.companion_of(&name.to_string_lossy(), "toml")).collect();
        for (key, names) in &listing.companions {
            for name in names.iter().filter(|name| key.ends_with(".toml") && key != FOLDER_FILE && !used.contains(name))
            {
                let path = folder.path.join(name);
                if settings::looks_like_ours(&path) {
                    let message =
                        format!("applies to no result. Name it after a result file beside it, or {FOLDER_FILE}");
                    self.problems.push(Problem::new(&path, Severity::Warning, message));
                }
            }
        }
    }
}

#[derive(Default)]
struct Listing {
    results: Vec<OsString>,
    /// Settings and notes, by their names in lower case.
    companions: BTreeMap<String, Vec<OsString>>,
    /// Each with whether it is a link.
    folders: Vec<(OsString, bool)>,
    is_site: bool,
}

impl Listing {
    fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            let lower = name.to_string_lossy().to_lowercase();
            let is_companion = lower.ends_with(".toml") || lower.ends_with(".md");
            listing.is_site |= lower == SITE_MARKER;
            if lower.starts_with('.') && !is_companion {
                continue;
            }
            let own_kind = entry.file_type()?;
            // A broken link counts as a file, so that reading it tells the user.
            let linked = own_kind.is_symlink().then(|| fs::metadata(entry.path()).ok()).flatten();
            let kind = linked.map_or(own_kind, |metadata| metadata.file_type());
            if kind.is_dir() && !lower.starts_with('.') {
                listing.folders.push((name, own_kind.is_symlink()));
            } else if !kind.is_file() && !kind.is_symlink() {
                continue;
            } else if is_companion {
                listing.companions.entry(lower).or_default().push(name);
            } else if split_extension(&lower).is_some() {
                listing.results.push(name);
            }
        }
        listing.folders.sort_unstable();
        Ok(listing)
    }

    /// Letter case counts only where it tells two files apart, so that every system finds the same.
    fn companion(&self, name: &str) -> Option<&OsString> {
        let names = self.companions.get(&name.to_lowercase())?;
        names.iter().find(|found| *found == name).or_else(|| names.iter().min())
    }

    /// `fp8.toml`, or `fp8.json.toml` where results share a stem.
    fn companion_of(&self, result: &str, extension: &str) -> Option<&OsString> {
        if self.companions.is_empty() {
            return None;
        }
        let found = [result, without_extension(result)]
            .into_iter()
            .find_map(|stem| self.companion(&format!("{stem}.{extension}")))?;
        Some(found).filter(|name| !name.eq_ignore_ascii_case(FOLDER_FILE))
    }
}
