//! One setup of one file, and what it must share with another to be the same run.

use xxhash_rust::xxh3::xxh3_64;

use super::combine::combine;
use super::source::Source;
use super::stem::{self, Stem};
use crate::catalog::entry::Entry;
use crate::catalog::file::ResultFile;
use crate::catalog::names::{self, without_extension};
use crate::catalog::notes::Picture;
use crate::catalog::settings::Merge;
use crate::catalog::slug;
use crate::formats::{OUTPUT_TOKENS, Part};
use crate::model::{Date, Detail, Text, key};

/// The facts of a setup that the user worded.
const LABELS: [&str; 2] = ["Label", "Tag"];

pub struct Piece<'a> {
    pub(super) file: &'a ResultFile,
    /// With the settings applied.
    pub(super) part: Part,
    pub(super) pictures: Vec<Picture>,
    pub(super) stem: Stem,
    /// The way it merges, and the tool, model, GPU, engine and private setup that its file records.
    origin: String,
    /// The rest of the recorded setup, sorted.
    pub(super) setup: Vec<Detail>,
    /// The text from which a slug's fingerprint is made. It holds nothing from other files or from settings,
    /// so that neither a new file nor a correction moves an address.
    identity: String,
    /// Whether the file's name says nothing of a cell, so that the run can have the address of a lone file.
    keeps_path_slug: bool,
    pub(super) is_first_of_file: bool,
    /// Whether the `merge` setting overrides what its file records.
    pub(super) is_forced: bool,
    merges: bool,
}

impl<'a> Piece<'a> {
    /// The part at `index` of the `count` in a file.
    pub fn new(mut part: Part, file: &'a ResultFile, index: usize, count: usize, pictures: Vec<Picture>) -> Self {
        let merge = &file.settings.merge;
        let is_asked = matches!(merge, Some(Merge::Folder | Merge::Named(_)));
        let merges = is_asked || (merge.is_none() && part.sweeps);
        let (way, stem) = match merge {
            Some(Merge::Named(name)) => ("named", Stem { path: name.to_string(), names_cell: true, ..Stem::default() }),
            Some(Merge::Folder) => ("folder", Stem::of_folder(&file.relative, &part.run)),
            _ if merges => ("sweep", Stem::of_file(&file.relative, &part.run)),
            _ => (file.relative.as_str(), Stem { path: without_extension(&file.relative).into(), ..Stem::default() }),
        };
        if merges {
            take_cell_out_of_labels(&mut part);
        }

        // `merge` overrides what sets files apart, but the setups within one file were varied on purpose.
        let is_forced = is_asked && count == 1;
        let (mut setup, private) = if is_forced { (Vec::new(), 0) } else { (part.setup.clone(), part.private_setup) };
        setup.sort_unstable();
        let facts = [key::TOOL, key::MODEL, key::GPU, key::ENGINE];
        let facts = facts.map(|fact| part.run.setup.text(fact).map_or("", Text::as_str)).join("\n");
        let origin = format!("{way}\n{facts}\n{private}");
        let identity = setup.iter().fold(format!("{}\n{origin}", stem.path), with_fact);

        file.correct(&mut part.run);
        let source = Source::of(&file.relative, &part.run);
        part.run.setup.derive(key::SOURCE, source.text());
        part.run.date = part.run.date.or(source.date);
        // No output holds them, and every run is in memory at once.
        part.run.measurements.iter_mut().for_each(|measurement| measurement.records = None);
        let is_first_of_file = index == 0;
        let keeps_path_slug = is_first_of_file && !stem.names_cell;
        Self {
            file,
            part,
            pictures,
            stem,
            origin,
            setup,
            identity,
            keeps_path_slug,
            is_first_of_file,
            is_forced,
            merges,
        }
    }

    /// Whether it may join pieces of other files.
    pub fn merges(&self) -> bool {
        self.merges
    }

    /// For when another run has the same stem and setup.
    pub(super) fn add_sizes_to_identity(&mut self) {
        self.identity =
            self.part.sizes.facts().fold(std::mem::take(&mut self.identity), |all, fact| with_fact(all, &fact));
    }

    pub(super) fn fingerprinted(&self, name: &str) -> String {
        slug::with_fingerprint(name, &self.identity)
    }

    /// The slug that its run gets if this is the oldest piece.
    pub(super) fn slug(&self) -> String {
        if self.keeps_path_slug {
            self.file.path_slug.clone()
        } else {
            self.fingerprinted(&names::public(&self.stem.path))
        }
    }

    /// Sorts the oldest piece first. That one gives its run a slug, so cells measured later do not move it.
    pub(super) fn seniority(&self) -> (bool, Option<Date>, bool, bool) {
        (self.file.is_printed, self.part.started, !self.has_figures(), !self.keeps_path_slug)
    }

    /// Pieces with equal keys are one run, if their sizes agree.
    pub(super) fn key(&self) -> (String, Vec<Detail>) {
        (self.key_without_setup(&self.stem), self.setup.clone())
    }

    pub(super) fn key_without_setup(&self, stem: &Stem) -> String {
        // A printed table could regroup a sweep of JSON files and so move it. It joins one only on request.
        let stays_apart = self.file.is_printed && !self.is_forced;
        format!("{}\n{}\n{stays_apart}{}", stem.path, self.origin, self.file.stated_setup())
    }

    /// See [`Entry::unshown`]. A mean output length differs by chance, so it is left out.
    pub(super) fn unshown(&self) -> u64 {
        // In a file of whole matrices, the private setup only numbers them.
        let private = if self.part.sweeps && !self.is_forced { self.part.private_setup } else { 0 };
        let facts = self.setup.iter().filter(|fact| fact.name.as_str() != OUTPUT_TOKENS);
        xxh3_64(facts.fold(private.to_string(), with_fact).as_bytes())
    }

    pub(super) fn has_figures(&self) -> bool {
        self.part.run.measurements.iter().any(|measurement| measurement.outcome.figures().is_some())
    }

    /// For the only piece of a file that merges with nothing.
    pub fn into_entry(self) -> Entry {
        let unshown = self.unshown();
        let (run, ..) = combine(vec![self.part]);
        Entry { unshown, ..Entry::new(self.file.claimed_slug().into(), &[self.file], run, self.pictures) }
    }
}

fn take_cell_out_of_labels(Part { run, setup, .. }: &mut Part) {
    setup.retain_mut(|fact| {
        !LABELS.contains(&fact.name.as_str())
            || Text::line(&stem::of_label(&fact.value, run)).map(|rest| fact.value = rest).is_some()
    });
}

fn with_fact(identity: String, fact: &Detail) -> String {
    format!("{identity}\n{}={}", fact.name, fact.value)
}
