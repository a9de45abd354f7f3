//! One setup of one file, and what it must share with another to be the same run.

use std::hash::BuildHasher;

use super::claim::Claim;
use super::combine::combine;
use super::stem::{self, Stem};
use crate::catalog::entry::{Entry, Provenance};
use crate::catalog::file::ResultFile;
use crate::catalog::names::without_extension;
use crate::catalog::notes::Picture;
use crate::catalog::settings::Merge;
use crate::catalog::source::Source;
use crate::formats::{OUTPUT_TOKENS, Part, Signature};
use crate::model::{Date, Measurement, ModelName, Run, Setup, Text, key};

/// The entries of a signature that the user worded.
const LABELS: [&str; 2] = ["Label", "Tag"];

#[derive(Clone)]
pub struct Piece<'a> {
    pub(super) file: &'a ResultFile,
    /// With the settings applied.
    pub(super) part: Part,
    pub(super) pictures: Vec<Picture>,
    pub(super) stem: Stem,
    pub(super) source: Source,
    place_in_file: usize,
    pub(super) is_alone_in_file: bool,
    /// What another must record to be the same run, sorted.
    pub(super) signature: Signature,
    pub(super) claim: Claim,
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
        let signature = if is_forced { Signature::default() } else { part.signature.sorted() };
        let claim = Claim::new(way, &stem, &part.run, &signature, index == 0);

        if count == 1 {
            take_quantization_from_path(&mut part.run, &file.relative);
        }
        file.correct(&mut part.run);
        // No output holds them, and every run is in memory at once.
        part.run.measurements.iter_mut().for_each(|measurement| measurement.records = None);
        let mut piece = Self {
            source: Source::default(),
            place_in_file: index,
            is_alone_in_file: count == 1,
            file,
            part,
            pictures,
            stem,
            signature,
            claim,
            is_first_of_file: index == 0,
            is_forced,
            merges,
        };
        piece.read_source();
        piece
    }

    /// What a path's words mean depends on the run's cells and model, so it is read again when those change.
    pub(super) fn read_source(&mut self) {
        let run = &mut self.part.run;
        self.source = Source::of(&self.file.relative, run);
        run.date = run.date.or(self.source.date);
    }

    /// For a log that stopped before it told its setup. Its settings stay stronger.
    pub(super) fn fill_in(&mut self, mut known: Setup) {
        let own = &mut self.part.run.setup;
        // The log has the model's file, but the run belongs with those that have only its architecture.
        if let Some(model) = known.text(key::MODEL).filter(|model| ModelName::is_architecture(model)) {
            own.set(key::MODEL, Some(model.clone()));
        }
        known.retain(|param| own.param(param.key()).is_none());
        own.overlay(&known);
        if self.is_alone_in_file {
            take_quantization_from_path(&mut self.part.run, &self.file.relative);
        }
        self.file.correct(&mut self.part.run);
        self.read_source();
        if self.file.settings.merge.is_none() {
            // Without its setup, which settings may have changed, so that they do not move its address.
            let cells = Run { measurements: self.part.run.measurements.clone(), ..Run::default() };
            self.stem = Stem::of_file(&self.file.relative, &cells);
        }
    }

    /// Makes a log without figures a part of another piece's run.
    pub(super) fn join(&mut self, other: &Self) {
        (self.claim, self.signature) = (other.claim.clone(), other.signature.clone());
        (self.part.signature, self.part.run.setup) = (other.part.signature.clone(), other.part.run.setup.clone());
        self.part.sizes = Default::default();
    }

    /// The same, for the cells of one day. Only the first day has what belongs to the file as a whole.
    pub(super) fn with_measurements(&self, measurements: Vec<Measurement>, is_first: bool) -> Self {
        let mut piece = self.clone();
        piece.part.run.date = measurements.iter().filter_map(|cell| cell.date).max().or(self.part.run.date);
        piece.part.run.measurements = measurements;
        piece.is_first_of_file &= is_first;
        piece
    }

    pub(super) fn is_asked_to_merge(&self) -> bool {
        matches!(self.file.settings.merge, Some(Merge::Folder | Merge::Named(_)))
    }

    /// Gives the run its source. If files merge on request, that is what their paths share.
    pub(super) fn entry(&self, slug: String, files: &[&ResultFile], mut run: Run, pictures: Vec<Picture>) -> Entry {
        let shared = || Source::of(&format!("{}.json", self.stem.path), &run);
        let source = if self.is_asked_to_merge() && files.len() > 1 { shared() } else { self.source.clone() };
        run.setup.derive(key::SOURCE, source.text());
        let provenance = Provenance {
            settings: self.file.settings.clone(),
            source,
            place_in_file: self.place_in_file,
            is_whole_file: self.is_alone_in_file && self.is_whole(),
            stem: self.stem.path.clone(),
            unshown: self.unshown(),
            states_quantization: self.file.states(key::QUANTIZATION.0.key),
        };
        Entry { merges: self.merges, ..Entry::new(slug, files, run, pictures, provenance) }
    }

    pub fn path(&self) -> &std::path::Path {
        &self.file.path
    }

    pub fn sources(&self) -> &[Text] {
        &self.part.run.sources
    }

    /// Whether it may join pieces of other files.
    pub fn merges(&self) -> bool {
        self.merges
    }

    /// The slug that its run gets if this is the oldest piece.
    pub(super) fn slug(&self) -> String {
        self.claim.slug(self.file, &self.stem)
    }

    /// Sorts the oldest piece first. That one gives its run a slug, so cells measured later do not move it.
    pub(super) fn seniority(&self) -> (bool, bool, Option<Date>, bool, bool) {
        let is_empty_log = self.part.stopped.is_some() && !self.has_figures();
        (self.file.is_printed, is_empty_log, self.part.started, !self.has_figures(), !self.claim.keeps_path_slug)
    }

    /// Pieces with equal keys are one run, if their sizes agree.
    pub(super) fn key(&self) -> (String, Signature) {
        (self.key_without_setup(&self.stem), self.signature.clone())
    }

    pub(super) fn key_without_setup(&self, stem: &Stem) -> String {
        // A printed table could regroup a run of JSON files and so move it. It joins one only on request.
        let stays_apart = self.file.is_printed && !self.is_forced;
        format!("{}\n{}\n{stays_apart}{}", stem.path, self.claim.origin, self.file.stated_setup())
    }

    /// See [`Provenance::unshown`]. A mean output length differs by chance, so it is left out.
    fn unshown(&self) -> u64 {
        let is_kept_apart = self.file.settings.merge == Some(Merge::Never);
        let recorded = (self.signature.clone().without(OUTPUT_TOKENS), is_kept_apart.then_some(&self.file.relative));
        foldhash::quality::FixedState::default().hash_one(recorded)
    }

    pub(super) fn has_figures(&self) -> bool {
        self.part.run.measurements.iter().any(|measurement| measurement.outcome.figures().is_some())
    }

    /// Whether it is a run by itself, whatever the other files hold.
    pub fn is_whole(&self) -> bool {
        !self.merges && !self.part.sweeps && self.part.stopped.is_none()
    }

    /// For the only piece of a file, if it is whole.
    pub fn into_entry(mut self) -> Entry {
        let measurements = std::mem::take(&mut self.part.run.measurements);
        let mut part = self.part.clone();
        part.run.measurements = measurements;
        let (run, ..) = combine(vec![part]);
        self.entry(self.file.claimed_slug().into(), &[self.file], run, self.pictures.clone())
    }
}

/// llama-bench's table calls a mixed type such as `Q4_K_XL` by its main one, and only the log's name knows better.
fn take_quantization_from_path(run: &mut Run, path: &str) {
    let is_bare = run.setup.text(key::MODEL).is_some_and(|model| ModelName::is_architecture(model));
    let named = is_bare.then(|| ModelName::quantization_in(path)).flatten().filter(|name| name.ends_with("XL"));
    let is_finer = |name: &String| run.setup.text(key::QUANTIZATION).is_some_and(|own| own.get(..2) == name.get(..2));
    run.setup.set(key::QUANTIZATION, named.filter(is_finer).map(|name| Text::new(&name)));
}

fn take_cell_out_of_labels(Part { run, signature, .. }: &mut Part) {
    signature.entries.retain_mut(|(name, value)| {
        !LABELS.contains(&name.as_str()) || Text::line(&stem::of_label(value, run)).map(|rest| *value = rest).is_some()
    });
}
