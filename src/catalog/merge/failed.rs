//! A test in which every request failed records no lengths, so its setup is only a part of its run's.
//! It joins the one run that it fits, where its failure belongs in the matrix.

use std::collections::BTreeMap;

use super::piece::Piece;
use super::rows;
use super::stem::Stem;
use crate::formats::Signature;
use crate::model::{Group, Load, Tokens};

/// The pieces that have figures: first by everything that a failed piece can still match, then by their full setup.
type SoundRuns<'a> = BTreeMap<String, BTreeMap<&'a Signature, Vec<&'a Piece<'a>>>>;

pub(super) fn adopt(pieces: &mut [Piece]) {
    let (failed, sound): (Vec<_>, Vec<_>) = pieces.iter_mut().partition(|piece| !piece.has_figures());
    if failed.is_empty() {
        return;
    }
    let mut runs = SoundRuns::new();
    for piece in &sound {
        runs.entry(piece.key_without_setup(&piece.stem)).or_default().entry(&piece.signature).or_default().push(piece);
    }
    for piece in failed.into_iter().filter(|piece| piece.merges() && piece.part.sweeps && piece.part.stopped.is_none())
    {
        let Some((stem, others @ [first, ..])) = home(piece, &runs) else { continue };
        piece.signature.clone_from(&first.signature);
        piece.part.signature.clone_from(&first.part.signature);
        let options = [Group::Engine, Group::Method].into_iter().flat_map(|group| first.part.run.setup.options(group));
        piece.part.run.setup.extend(options.cloned());
        for measurement in &mut piece.part.run.measurements {
            measurement.context = measurement.context.or_else(|| context(&stem, measurement.load, others));
        }
        piece.stem = stem;
        piece.read_source();
    }
}

/// The others that a piece fits, and the stem under which it does.
fn home<'a>(piece: &Piece, runs: &'a SoundRuns) -> Option<(Stem, &'a [&'a Piece<'a>])> {
    let fitting = |stem: Stem| {
        let setups = runs.get(&piece.key_without_setup(&stem))?.iter();
        let mut fitting =
            setups.filter(|(setup, _)| piece.signature.entries.iter().all(|entry| setup.entries.contains(entry)));
        let (_, others) = fitting.next().filter(|_| fitting.next().is_none())?;
        Some((stem, others.as_slice()))
    };
    fitting(piece.stem.clone()).or_else(|| {
        let run = &piece.part.run;
        let has_length = run.measurements.iter().any(|measurement| measurement.context.is_some());
        let stems = if has_length { Vec::new() } else { Stem::with_any_length(&piece.file.relative, run) };
        // A number is its length only where the run's other names have one too.
        stems.into_iter().filter_map(fitting).find(|(_, others)| others.iter().any(|other| other.stem.length.is_some()))
    })
}

/// The row for a failed cell: that of the files with the same length in their names, if they agree on one,
/// or else the length in its own name.
fn context(stem: &Stem, load: Load, others: &[&Piece]) -> Option<Tokens> {
    let namesakes = others.iter().filter(|other| other.stem.length == stem.length);
    let mut cells: Vec<_> = namesakes.flat_map(|other| &other.part.run.measurements).collect();
    if cells.iter().any(|cell| cell.load == load) {
        // This load worked before, so unless the name says otherwise, it may have failed at another length.
        cells.retain(|cell| cell.load == load && (stem.is_repeat || stem.length.is_some()));
    }
    let lengths = || cells.iter().filter_map(|cell| cell.context);
    let shared = lengths().min().filter(|least| lengths().all(|length| rows::is_near(length.0, least.0)));
    shared.or(stem.length)
}
