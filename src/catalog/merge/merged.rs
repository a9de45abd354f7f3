//! A run made of its pieces, whose slug and variant still depend on the other runs.

use std::collections::{BTreeMap, HashMap};

use super::combine::combine;
use super::days;
use super::piece::Piece;
use crate::catalog::entry::Entry;
use crate::catalog::file::ResultFile;
use crate::catalog::{names, notes};
use crate::formats::Signature;
use crate::model::{ModelName, Text};

pub struct Merged<'a> {
    /// Until addresses are assigned, it has the slug of its oldest piece.
    pub entry: Entry,
    /// In path order.
    pub files: Vec<&'a ResultFile>,
    pub first_file: &'a ResultFile,
    /// What the `slug` setting asks for.
    pub wanted_slug: Option<String>,
    /// The slugs that it would have if another of its pieces were the oldest.
    pub other_slugs: Vec<String>,
    /// What all its files record alike.
    pub(super) signature: Signature,
}

impl<'a> Merged<'a> {
    /// A run for each time that the setup was tested. The pieces come in path order.
    pub(super) fn of_setup(pieces: Vec<Piece<'a>>) -> impl Iterator<Item = Self> {
        let mut oldest_slug = pieces.iter().min_by_key(|piece| piece.seniority()).map(Piece::slug);
        let runs: Vec<_> = by_source(pieces).into_iter().flat_map(days::split).collect();
        let is_one_of_several = runs.len() > 1;
        runs.into_iter().filter_map(move |pieces| Self::of(pieces, oldest_slug.take(), is_one_of_several))
    }

    fn of(mut pieces: Vec<Piece<'a>>, slug: Option<String>, is_one_of_several: bool) -> Option<Self> {
        let first_file = pieces.first()?.file;
        let oldest = pieces.iter().min_by_key(|piece| piece.seniority())?.clone();
        let is_later = slug.is_none();
        let (stem, slug) = (
            oldest.stem.path.clone(),
            slug.unwrap_or_else(|| oldest.claim.later_slug(oldest.file, &oldest.stem, oldest.part.run.date)),
        );
        let mut files: Vec<&ResultFile> = pieces.iter().map(|piece| piece.file).collect();
        files.dedup_by_key(|file| &file.path);
        let mut other_slugs: Vec<String> =
            pieces.iter().map(Piece::slug).filter(|other| *other != slug && !is_later).collect();
        other_slugs.dedup();
        let wanted_slug = pieces.iter().find_map(|piece| {
            let wanted = piece.file.settings.slug.as_ref()?;
            (piece.is_first_of_file || !is_later)
                .then(|| if piece.is_first_of_file { wanted.clone() } else { piece.claim.fingerprinted(wanted) })
        });
        let pictures = pieces.iter_mut().flat_map(|piece| std::mem::take(&mut piece.pictures)).collect();
        let (run, signature) = combine(pieces.into_iter().map(|piece| piece.part).collect());
        let mut entry = oldest.entry(slug, &files, run, notes::unambiguous(pictures));
        if files.len() > 1 {
            entry.name = names::public(if stem.is_empty() { "sweep" } else { &stem });
            entry.aliases.extend((!is_later).then(|| stem.clone()));
        }
        if let Some(date) =
            entry.run.date.filter(|_| is_one_of_several && (files.len() > 1 || oldest.source.date.is_none()))
        {
            entry.name = Text::new(&format!("{} {}", entry.name, date.day()));
        }
        Some(Self { entry, files, first_file, wanted_slug, other_slugs, signature })
    }

    pub fn is_printed(&self) -> bool {
        self.files.iter().all(|file| file.is_printed)
    }
}

/// `fa_0` and `fa_1` look like a length and a load. If they measure the same cell, they are two setups.
/// That of the oldest piece comes first.
fn by_source(pieces: Vec<Piece>) -> Vec<Vec<Piece>> {
    let (words, mut sources) = (|piece: &Piece| ModelName::identity(&piece.source.long), HashMap::new());
    let mut is_other = |piece: &Piece| {
        let (own, mut cells) = (words(piece), piece.part.run.measurements.iter());
        cells.any(|cell| *sources.entry(cell.position()).or_insert_with(|| own.clone()) != own)
    };
    if pieces.len() == 1 || !pieces.iter().any(|piece| !piece.is_asked_to_merge() && is_other(piece)) {
        return vec![pieces];
    }
    let mut setups = BTreeMap::<String, Vec<Piece>>::new();
    pieces.into_iter().for_each(|piece| setups.entry(words(&piece)).or_default().push(piece));
    let mut setups = Vec::from_iter(setups.into_values());
    setups.sort_by_key(|pieces| pieces.iter().map(Piece::seniority).min());
    setups
}
