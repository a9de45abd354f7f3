//! One setup of one file, and what it must share with another to be the same run.

use std::collections::BTreeMap;

use super::stem::{self, Stem};
use crate::catalog::Entry;
use crate::catalog::find::ResultFile;
use crate::catalog::names::without_extension;
use crate::catalog::settings::Merge;
use crate::formats::Part;
use crate::model::{Detail, Text};

/// The facts of a setup that the user worded.
const LABELS: [&str; 2] = ["Label", "Tag"];

pub struct Piece {
    /// With the settings applied.
    pub(super) part: Part,
    pub(super) stem: Stem,
    /// The stem, tool, model and private setup.
    kin: String,
    /// The rest of the setup that has to match, sorted.
    setup: Vec<Detail>,
    /// Whether the name says nothing of a cell, so that the run can have the URL that any lone file would.
    pub(super) keeps_path_slug: bool,
    pub(super) is_first_of_file: bool,
    merges: bool,
}

impl Piece {
    /// The part at `index` of the `count` in a file.
    pub fn new(mut part: Part, file: &ResultFile, index: usize, count: usize) -> Self {
        let merge = &file.settings.merge;
        let is_asked = matches!(merge, Merge::Folder | Merge::Named(_));
        let merges = is_asked || (*merge == Merge::Sweeps && part.sweeps);
        let (way, stem) = match merge {
            Merge::Named(name) => ("named", Stem { path: name.to_string(), names_cell: true, length: None }),
            Merge::Folder => ("folder", Stem::of_folder(&file.relative, &part.run)),
            _ if merges => ("sweep", Stem::of_file(&file.relative, &part.run)),
            _ => (file.relative.as_str(), Stem { path: without_extension(&file.relative).into(), ..Stem::default() }),
        };
        if merges {
            take_cell_out_of_labels(&mut part);
        }

        // Asking overrides what sets files apart, but the setups within a file were varied on purpose.
        let (mut setup, private) =
            if is_asked && count == 1 { (Vec::new(), 0) } else { (part.setup.clone(), part.private_setup) };
        setup.sort_unstable();
        let run = &part.run;
        let facts = [&run.method.tool, &run.model.id, &run.hardware.gpu, &run.engine.name];
        let facts = facts.map(|fact| fact.as_ref().map_or("", Text::as_str)).join("\n");
        let kin = format!("{way}\n{}\n{facts}\n{private}", stem.path);

        file.settings.apply_to(&mut part.run);
        let is_first_of_file = index == 0;
        let keeps_path_slug = is_first_of_file && !stem.names_cell;
        Self { part, stem, kin, setup, keeps_path_slug, is_first_of_file, merges }
    }

    /// Whether it may join pieces of other files.
    pub fn merges(&self) -> bool {
        self.merges
    }

    /// A run's slug is drawn from this, so it owes nothing to other files, nor to the facts in settings,
    /// which people correct.
    pub(super) fn identity(&self) -> String {
        self.setup.iter().fold(self.kin.clone(), |all, fact| format!("{all}\n{}={}", fact.name, fact.value))
    }

    /// Pieces with equal keys are one run.
    pub(super) fn key(&self, file: &ResultFile) -> (String, Vec<Detail>) {
        (self.kin_with_settings(file), self.setup.clone())
    }

    fn kin_with_settings(&self, ResultFile { settings, .. }: &ResultFile) -> String {
        format!("{}{:?}", self.kin, (settings.draft, &settings.model, &settings.hardware, &settings.engine))
    }

    fn has_figures(&self) -> bool {
        self.part.run.measurements.iter().any(|measurement| measurement.outcome.figures().is_some())
    }

    /// For the only piece of a file that merges with nothing.
    pub fn into_entry(self, file: &ResultFile) -> Entry {
        let (run, _) = super::combine::combine(vec![self.part]);
        super::entry(file.claimed_slug().into(), &[file], run)
    }
}

fn take_cell_out_of_labels(Part { run, setup, .. }: &mut Part) {
    setup.retain_mut(|fact| {
        !LABELS.contains(&fact.name.as_str())
            || Text::line(&stem::of_label(&fact.value, run)).map(|rest| fact.value = rest).is_some()
    });
}

/// A test in which every request failed records no lengths, so its setup is only a part of its sweep's.
/// It joins the one sweep that it fits, where its failure belongs in the matrix.
pub(super) fn adopt_failed(pieces: &mut [(&ResultFile, Piece)]) {
    let (failed, sound): (Vec<_>, Vec<_>) = pieces.iter_mut().partition(|(_, piece)| !piece.has_figures());
    if failed.is_empty() {
        return;
    }
    let mut sweeps = BTreeMap::<String, BTreeMap<&[Detail], &Piece>>::new();
    for (file, piece) in &sound {
        sweeps.entry(piece.kin_with_settings(file)).or_default().entry(&piece.setup).or_insert(piece);
    }
    for (file, piece) in failed.into_iter().filter(|(_, piece)| piece.merges && piece.part.sweeps) {
        let kin = sweeps.get(&piece.kin_with_settings(file)).into_iter().flat_map(BTreeMap::values);
        let fitting: Vec<_> = kin.filter(|sweep| piece.setup.iter().all(|fact| sweep.setup.contains(fact))).collect();
        let [sweep] = fitting[..] else { continue };
        piece.keeps_path_slug &= piece.setup == sweep.setup;
        piece.setup.clone_from(&sweep.setup);
        piece.part.setup.clone_from(&sweep.part.setup);
        piece.part.run.method.options.clone_from(&sweep.part.run.method.options);
        for measurement in &mut piece.part.run.measurements {
            measurement.context = measurement.context.or(piece.stem.length);
        }
    }
}
