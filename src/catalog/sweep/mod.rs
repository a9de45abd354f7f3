//! Cells spread over files become runs. A wrong merge invents a number, so whatever is in doubt stays apart.

mod combine;
mod failed;
mod groups;
mod marks;
mod piece;
mod rows;
mod stem;
mod variant;

use std::collections::HashSet;

use rayon::prelude::*;

use super::find::ResultFile;
use super::names::{self, without_extension};
use super::{Entry, Problem, Severity, Targets, slug};
use crate::formats;
use crate::model::{Detail, Run};
pub use piece::Piece;

/// The pieces of one run, in path order.
type Group<'a> = Vec<(&'a ResultFile, Piece)>;

/// A run whose slug and variant still depend on the others.
struct Candidate<'a> {
    entry: Entry,
    first_file: &'a ResultFile,
    /// What the `slug` setting asks for. Until that is granted, the entry has the slug that its files give it.
    wanted_slug: Option<String>,
    /// The path that its files share, apart from what names their cells.
    stem: String,
    setup: Vec<Detail>,
}

/// Merges pieces into runs, with slugs that are not `taken`.
pub fn entries(pieces: Group, taken: HashSet<String>, problems: &mut Vec<Problem>) -> Vec<Entry> {
    let merged: Vec<_> = groups::of(pieces).into_par_iter().filter_map(candidate).collect();
    let mut candidates = Vec::with_capacity(merged.len());
    for candidate in merged {
        match formats::check_limits(&candidate.entry.run) {
            Ok(()) => candidates.push(candidate),
            Err(error) => {
                let message =
                    format!("with the rest of its sweep: {error}. Set `merge = false` to keep the files apart");
                problems.push(Problem::new(&candidate.first_file.path, Severity::Damaged, message));
            }
        }
    }
    variant::name_variants(&mut candidates);
    settle_slugs(&mut candidates, taken, problems);
    candidates.into_iter().map(|candidate| candidate.entry).collect()
}

fn candidate(group: Group) -> Option<Candidate> {
    let first_file = group.first()?.0;
    let (senior_file, senior) = group.iter().min_by_key(|(_, piece)| piece.seniority())?;
    let mut files: Vec<&ResultFile> = group.iter().map(|(file, _)| *file).collect();
    files.dedup_by_key(|file| &file.path);
    let (stem, merges, slug) = (senior.stem.path.clone(), senior.merges(), senior.slug(senior_file));
    let wanted_slug = group.iter().find_map(|(file, piece)| {
        let wanted = file.settings.slug.as_ref()?;
        Some(if piece.is_first_of_file { wanted.clone() } else { piece.fingerprinted(wanted) })
    });
    let (run, setup) = combine::combine(group.into_iter().map(|(_, piece)| piece.part).collect());
    let mut entry = entry(slug, &files, run);
    entry.merges = merges;
    if files.len() > 1 {
        entry.name = names::public(if stem.is_empty() { "sweep" } else { &stem });
        entry.aliases.push(stem.clone());
    }
    Some(Candidate { entry, first_file, wanted_slug, stem, setup })
}

/// `files` is not empty.
fn entry(slug: String, files: &[&ResultFile], run: Run) -> Entry {
    let paths = files.iter().flat_map(|file| [&file.relative, without_extension(&file.relative)]);
    let targets = || files.iter().map(|file| file.settings.targets);
    Entry {
        name: names::public_without_extension(files.first().map_or("", |file| &file.relative)),
        aliases: [slug.as_str()].into_iter().chain(paths).map(String::from).collect(),
        slug,
        draft: files.iter().any(|file| file.settings.draft),
        merges: false,
        targets: Targets {
            min_tok_s: targets().find_map(|targets| targets.min_tok_s),
            max_ttft: targets().find_map(|targets| targets.max_ttft),
        },
        run,
    }
}

/// A slug that comes from a path beats one from a setting, and then the older run wins, so that a newcomer
/// does not take a URL that is in use.
fn settle_slugs(candidates: &mut [Candidate], mut taken: HashSet<String>, problems: &mut Vec<Problem>) {
    candidates.sort_by_key(|candidate| {
        let Entry { draft, run, .. } = &candidate.entry;
        (*draft, candidate.wanted_slug.is_some(), run.date, candidate.first_file.relative.as_str())
    });
    for Candidate { entry, first_file, wanted_slug, .. } in candidates {
        let mut slug = wanted_slug.clone().filter(|wanted| !taken.contains(wanted)).unwrap_or(entry.slug.clone());
        while !taken.insert(slug.clone()) {
            slug = slug::with_fingerprint(&entry.name, &format!("{slug}\n{}", first_file.relative));
        }
        if let Some(wanted) = wanted_slug.as_ref().filter(|wanted| **wanted != slug) {
            let message =
                format!("another run has the slug `{wanted}`, so this one is at `{slug}`. Give it a `slug` of its own");
            problems.push(Problem::new(&first_file.path, Severity::Warning, message));
        }
        entry.aliases.retain(|alias| *alias != entry.slug);
        entry.aliases.insert(0, slug.clone());
        entry.slug = slug;
    }
}
