//! A run made of its pieces, whose slug and variant still depend on the other runs.

use super::combine::combine;
use super::piece::Piece;
use crate::catalog::entry::Entry;
use crate::catalog::file::ResultFile;
use crate::catalog::{names, notes};
use crate::formats::Sizes;
use crate::model::Detail;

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
    /// The path that its files share, apart from what names their cells.
    pub(super) stem: String,
    /// The facts that all its files record alike.
    pub(super) setup: Vec<Detail>,
    pub(super) sizes: Sizes,
}

impl<'a> Merged<'a> {
    /// The pieces come in path order. `None` if there are none.
    pub(super) fn of(mut pieces: Vec<Piece<'a>>) -> Option<Self> {
        let first_file = pieces.first()?.file;
        let oldest = pieces.iter().min_by_key(|piece| piece.seniority())?;
        let (stem, merges, slug, unshown) =
            (oldest.stem.path.clone(), oldest.merges(), oldest.slug(), oldest.unshown());
        let mut files: Vec<&ResultFile> = pieces.iter().map(|piece| piece.file).collect();
        files.dedup_by_key(|file| &file.path);
        let mut other_slugs: Vec<String> = pieces.iter().map(Piece::slug).filter(|other| *other != slug).collect();
        other_slugs.dedup();
        let wanted_slug = pieces.iter().find_map(|piece| {
            let wanted = piece.file.settings.slug.as_ref()?;
            Some(if piece.is_first_of_file { wanted.clone() } else { piece.fingerprinted(wanted) })
        });
        let pictures = pieces.iter_mut().flat_map(|piece| std::mem::take(&mut piece.pictures)).collect();
        let (run, setup, sizes) = combine(pieces.into_iter().map(|piece| piece.part).collect());
        let mut entry = Entry { merges, unshown, ..Entry::new(slug, &files, run, notes::unambiguous(pictures)) };
        if files.len() > 1 {
            entry.name = names::public(if stem.is_empty() { "sweep" } else { &stem });
            entry.aliases.push(stem.clone());
        }
        Some(Self { entry, files, first_file, wanted_slug, other_slugs, stem, setup, sizes })
    }

    pub fn is_printed(&self) -> bool {
        self.files.iter().all(|file| file.is_printed)
    }
}
