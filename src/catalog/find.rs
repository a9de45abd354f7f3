//! Walks a results folder for the files that may hold results, and the settings and notes beside them.
//! It opens only each folder's `speedmatrix.toml`, whose `ignore` decides where the walk goes. Where that is silent,
//! git's rules do.

use std::collections::{BTreeSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::drafts::{Drafts, stated_draft};
use super::git::GitIgnores;
use super::listing::{Listing, SITE_MARKER};
use super::mapped::FactRows;
use super::problem::{Problem, Severity};
use super::root::Place;
use super::settings::{FOLDER_FILE, Facts, Pattern, ReadRule, Scope, Settings};
use crate::model::human;

#[derive(Default)]
pub struct Found {
    /// The folder that was walked, absolute.
    pub top: Option<PathBuf>,
    /// In path order.
    pub files: Vec<FoundFile>,
    /// Those from which a `[[read]]` takes facts, with only such rules. In path order.
    pub fact_files: Vec<FoundFile>,
    /// What those hold, and any others that bear on these results. The walk leaves this empty.
    pub facts: Arc<FactRows>,
    /// The `[[read]]` tables that stand in the folders walked.
    pub rules: Vec<Arc<ReadRule>>,
    /// Those that are left out but may be drafts, whose copies must be held back all the same.
    pub ignored_files: Vec<FoundFile>,
    /// The files and folders that are left out because git ignores them, absolute.
    pub ignored_by_git: BTreeSet<PathBuf>,
    /// Read when first needed.
    pub drafts: OnceLock<Arc<Drafts>>,
    /// The patterns that stand in the folders walked.
    pub patterns: Vec<Arc<Pattern>>,
    /// The TOML files that may be a result's own settings.
    pub toml_files: Vec<PathBuf>,
    /// The pictures and folder settings, which a build may read too.
    pub other_inputs: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Default)]
pub struct FoundFile {
    /// As the user would spell it.
    pub path: PathBuf,
    /// With links left as they are.
    pub absolute: PathBuf,
    /// From the results folder, with `/` on every system.
    pub relative: String,
    pub folder_settings: Arc<Settings>,
    pub own_settings: Option<PathBuf>,
    pub notes: Option<PathBuf>,
    /// Those that name it. If there are any, it is read by them alone.
    pub rules: Vec<Arc<ReadRule>>,
    /// What files of facts say of its folder.
    pub facts: Arc<Facts>,
}

impl Found {
    pub fn of_file(file: FoundFile) -> Self {
        let mut found = Self::default();
        found.add(file);
        found
    }

    fn add(&mut self, file: FoundFile) {
        let (for_facts, rules): (Vec<_>, Vec<_>) = file.rules.iter().cloned().partition(|rule| rule.gives_facts());
        let gives_only_facts = !for_facts.is_empty() && rules.is_empty();
        self.fact_files.extend((!for_facts.is_empty()).then(|| FoundFile { rules: for_facts, ..file.clone() }));
        self.files.extend((!gives_only_facts).then_some(FoundFile { rules, ..file }));
    }
}

pub struct Folder {
    pub path: PathBuf,
    absolute: PathBuf,
    /// Empty, or the path from the results folder with a closing `/`.
    prefix: String,
    /// The nearest folder that is read whatever git says: the named one, or one that `ignore` takes back.
    wanted: PathBuf,
    settings: Arc<Settings>,
}

impl Folder {
    /// The folder that the user named, or that holds the file that they named.
    pub fn of(place: &Place, root: &Path, settings: Settings) -> Self {
        let below_root = place.folder.strip_prefix(root).unwrap_or(Path::new(""));
        Self {
            path: if place.is_folder { place.path.clone() } else { place.path.parent().unwrap_or(&place.path).into() },
            absolute: place.folder.clone(),
            wanted: place.folder.clone(),
            prefix: below_root.iter().map(|name| format!("{}/", name.to_string_lossy())).collect(),
            settings: Arc::new(settings),
        }
    }

    pub fn file(&self, name: &OsStr, listing: &Listing) -> FoundFile {
        let text = name.to_string_lossy();
        let notes = listing.companion_of(&text, "md").filter(|notes| !self.ignores(notes, false));
        FoundFile {
            path: self.path.join(name),
            absolute: self.absolute.join(name),
            relative: format!("{}{text}", self.prefix),
            folder_settings: self.settings.clone(),
            // Settings are never ignored, since they may be what keeps a draft off the site.
            own_settings: listing.companion_of(&text, "toml").map(|name| self.path.join(name)),
            notes: notes.map(|name| self.path.join(name)),
            rules: self.rules_for(name).cloned().collect(),
            facts: Arc::default(),
        }
    }

    fn rules_for(&self, name: &OsStr) -> impl Iterator<Item = &Arc<ReadRule>> {
        self.settings.rules.iter().filter(move |rule| rule.names(&self.absolute.join(name)))
    }

    /// The outermost folder whose settings give facts to the results in this one.
    pub fn top_of_facts(&self) -> Option<&Path> {
        self.settings.rules.iter().find(|rule| rule.gives_facts()).map(|rule| rule.folder.as_path())
    }

    fn inner(&self, name: &OsStr) -> Self {
        let absolute = self.absolute.join(name);
        let is_taken_back = self.settings.ignore_verdict(&absolute, true) == Some(false);
        Self {
            path: self.path.join(name),
            prefix: format!("{}{}/", self.prefix, name.to_string_lossy()),
            wanted: if is_taken_back { absolute.clone() } else { self.wanted.clone() },
            absolute,
            settings: self.settings.clone(),
        }
    }

    fn ignores(&self, name: &OsStr, is_folder: bool) -> bool {
        self.settings.ignores(&self.absolute.join(name), is_folder)
    }
}

/// Everything in and below a folder.
pub fn under(top: &Folder, listing: &Listing) -> Found {
    let mut walk = Walk::default();
    walk.seen.extend(top.absolute.canonicalize());
    walk.enter(top, listing);
    walk.follow_links();
    for files in [&mut walk.found.files, &mut walk.found.fact_files] {
        files.sort_unstable_by(|a, b| (&a.relative, &a.path).cmp(&(&b.relative, &b.path)));
    }
    walk.found.top = Some(top.absolute.clone());
    walk.found.problems.extend(left_to_git(top, walk.left_to_git));
    walk.found
}

/// One line for all of them.
fn left_to_git(top: &Folder, mut names: Vec<String>) -> Option<Problem> {
    names.sort_unstable();
    let first = names.first()?;
    let others = (names.len() > 1).then(|| format!(" and {} more", human::count(names.len() as u64 - 1)));
    let message = format!(
        "what git ignores is left out: {first}{}. To read it, commit it, or take it back in {FOLDER_FILE}, as with \
         `ignore = [\"!{first}\"]`",
        others.unwrap_or_default()
    );
    Some(Problem::new(&top.path, Severity::Skipped, message))
}

#[derive(Default)]
struct Walk {
    found: Found,
    /// Linked folders wait until the end, so that a folder with two names goes by its real one.
    links: VecDeque<Folder>,
    /// The real paths of the top folder and of the linked folders that were walked.
    seen: BTreeSet<PathBuf>,
    git: GitIgnores,
    /// What git ignores and may have held results, from the results folder.
    left_to_git: Vec<String>,
}

impl Walk {
    fn enter(&mut self, folder: &Folder, listing: &Listing) {
        let mapped = listing.others.iter().filter(|name| folder.rules_for(name).next().is_some());
        let (results, ignored): (Vec<_>, Vec<_>) =
            listing.results.iter().chain(mapped).partition(|name| !self.leaves_out(folder, name, false));
        for name in &ignored {
            let file = folder.file(name, listing);
            self.left_to_git.extend(self.found.ignored_by_git.contains(&file.absolute).then(|| file.relative.clone()));
            self.found.ignored_files.push(file);
        }
        for name in results {
            let mut file = folder.file(name, listing);
            let is_ignored = |notes: &mut PathBuf| {
                notes.file_name().is_some_and(|name| self.found.ignored_by_git.contains(&folder.absolute.join(name)))
            };
            file.notes.take_if(is_ignored);
            self.found.add(file);
        }
        self.found.rules.extend(folder.settings.rules.iter().filter(|rule| rule.folder == folder.absolute).cloned());
        self.found.patterns.extend(folder.settings.patterns_in(&folder.absolute).cloned());
        for name in &listing.pictures {
            if !self.leaves_out(folder, name, false) {
                self.found.other_inputs.push(folder.path.join(name));
            }
        }
        self.found.toml_files.extend(listing.toml_files().map(|name| folder.path.join(name)));

        for name in &listing.broken_links {
            if !self.leaves_out(folder, name, true) {
                let remedy = "Mount or restore that, remove the link, or list it under `ignore`";
                let message = format!("is a link whose target is gone or closed to you. {remedy}");
                self.damage(&folder.path.join(name), message);
            }
        }
        for (name, is_link) in &listing.folders {
            let inner = folder.inner(name);
            if self.leaves_out(folder, name, true) {
                self.pass_over(inner, *is_link);
            } else if *is_link {
                self.links.push_back(inner);
            } else {
                self.descend(inner);
            }
        }
    }

    fn leaves_out(&mut self, folder: &Folder, name: &OsStr, is_folder: bool) -> bool {
        let path = folder.absolute.join(name);
        folder.settings.ignore_verdict(&path, is_folder).unwrap_or_else(|| {
            let is_ignored = self.git.ignores(&folder.wanted, &path, is_folder);
            self.found.ignored_by_git.extend(is_ignored.then_some(path));
            is_ignored
        })
    }

    /// An ignored folder is not walked, unless the settings files at its top show that it may hold drafts.
    fn pass_over(&mut self, mut folder: Folder, is_link: bool) {
        if self.found.ignored_by_git.contains(&folder.absolute) && !folder.path.join(SITE_MARKER).exists() {
            self.left_to_git.push(folder.prefix.clone());
        }
        let may_hold_drafts = |listing: Listing| {
            folder.settings.draft
                || (listing.toml_files().chain(listing.companion(FOLDER_FILE)))
                    .any(|name| stated_draft(&folder.path.join(name)) == Some(true))
        };
        if !is_link && Listing::of(&folder.path).is_ok_and(may_hold_drafts) {
            let mut walk = Self::default();
            folder.wanted.clone_from(&folder.absolute);
            walk.descend(folder);
            self.found.ignored_files.extend(walk.found.files.into_iter().chain(walk.found.ignored_files));
        }
    }

    fn descend(&mut self, mut folder: Folder) {
        let listing = match Listing::of(&folder.path) {
            Ok(listing) if listing.is_site => return,
            Ok(listing) => listing,
            Err(error) => return self.damage(&folder.path, format!("cannot be listed: {error}")),
        };
        if let Some(name) = listing.companion(FOLDER_FILE) {
            let path = folder.path.join(name);
            self.found.other_inputs.push(path.clone());
            match folder.settings.with_file(&path, &folder.absolute, Scope::Below, &mut self.found.problems) {
                Ok(settings) => folder.settings = Arc::new(settings),
                Err(fault) => {
                    return self.damage(&path, format!("{fault}. The results in its folder are left out until then"));
                }
            }
        }
        self.enter(&folder, &listing);
    }

    /// A link into what was walked would repeat its runs, and a link to a folder around it would loop.
    fn follow_links(&mut self) {
        while let Some(link) = self.links.pop_front() {
            let Ok(real) = link.path.canonicalize() else { continue };
            let leads_inside = real.ancestors().any(|above| self.seen.contains(above));
            // Whatever lies below a path sorts directly after it.
            let leads_around = self.seen.range(real.clone()..).next().is_some_and(|next| next.starts_with(&real));
            if !leads_inside && !leads_around {
                self.seen.insert(real);
                self.descend(link);
            }
        }
    }

    fn damage(&mut self, path: &Path, message: String) {
        self.found.problems.push(Problem::new(path, Severity::Damaged, message));
    }
}
