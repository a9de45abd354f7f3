//! Gives each run an address that no other run has.

use std::collections::HashSet;

use rayon::prelude::*;

use super::merge::Merged;
use super::problem::{Problem, Severity};
use super::slug;
use crate::model::Text;

/// The result files behind the page that an earlier build left at a slug. Empty if it left none there.
pub type Published<'a> = &'a (dyn Fn(&str) -> Vec<String> + Sync);

/// `taken` holds the slugs of the runs that stand alone, which are settled already.
pub fn assign(runs: &mut [Merged], taken: &HashSet<String>, published: Published, problems: &mut Vec<Problem>) {
    // The first in this order wins an address that two runs want. It favours the run that was likely there first.
    runs.sort_by_key(|run| {
        let (asks, date) = (run.wanted_slug.is_some(), run.entry.run.date);
        (run.is_printed(), run.entry.draft, asks, asks && date.is_none(), date, run.first_file.relative.as_str())
    });
    let fresh = slugs(runs, taken.clone(), vec![None; runs.len()]);
    let settled = slugs(runs, taken.clone(), kept(runs, &fresh, published));
    let (all_fresh, all_settled) = (HashSet::<_>::from_iter(&fresh), HashSet::<_>::from_iter(&settled));
    for ((run, slug), fresh) in runs.iter_mut().zip(&settled).zip(&fresh) {
        let lost = run.wanted_slug.as_ref().filter(|wanted| *wanted != slug);
        let warning = match lost.or(Some(fresh).filter(|fresh| *fresh != slug && all_settled.contains(fresh))) {
            Some(lost) => Some(format!(
                "another run has the slug `{lost}`, so this one is at `{slug}`. Give it a `slug` of its own"
            )),
            None => (!all_fresh.contains(slug)).then(|| {
                format!(
                    "its run keeps the published slug `{slug}`, but a build into an empty folder would give it \
                     `{fresh}`. Set `slug = \"{slug}\"` for this file"
                )
            }),
        };
        problems.extend(warning.map(|message| Problem::new(&run.first_file.path, Severity::Warning, message)));
        let entry = &mut run.entry;
        entry.aliases.retain(|alias| *alias != entry.slug);
        entry.aliases.insert(0, slug.clone());
        entry.slug.clone_from(slug);
    }
}

/// Each run gets what it keeps, else what its settings ask for, else what its files give it, else a spare slug.
fn slugs(runs: &[Merged], mut taken: HashSet<String>, mut kept: Vec<Option<String>>) -> Vec<String> {
    for slug in &mut kept {
        slug.take_if(|slug| !taken.insert(slug.clone()));
    }
    let mut first_free = |run: &Merged| {
        let mut slug = run.wanted_slug.clone().filter(|slug| !taken.contains(slug)).unwrap_or(run.entry.slug.clone());
        while !taken.insert(slug.clone()) {
            slug = spare(run, &slug, &run.first_file.relative);
        }
        slug
    };
    runs.iter().zip(kept).map(|(run, kept)| kept.unwrap_or_else(|| first_free(run))).collect()
}

fn spare(run: &Merged, slug: &str, file: &str) -> String {
    slug::with_fingerprint(&run.entry.name, &format!("{slug}\n{file}"))
}

/// For each run, the slug at which it is published already, unless its settings ask for another that is free.
fn kept(runs: &[Merged], fresh: &[String], published: Published) -> Vec<Option<String>> {
    let published_at = |run: &Merged| {
        let sources: HashSet<&str> = run.entry.run.sources.iter().map(Text::as_str).collect();
        let own = run.wanted_slug.iter().chain([&run.entry.slug]).chain(&run.other_slugs).cloned();
        let spares = run.files.iter().map(|file| spare(run, &run.entry.slug, &file.relative));
        own.chain(spares).find(|slug| published(slug).iter().any(|source| sources.contains(source.as_str())))
    };
    let mut kept: Vec<Option<String>> =
        runs.par_iter().map(|run| published_at(run).filter(|_| !run.entry.draft)).collect();
    let in_use: HashSet<String> = kept.iter().flatten().cloned().collect();
    for ((run, fresh), kept) in runs.iter().zip(fresh).zip(&mut kept) {
        kept.take_if(|_| run.wanted_slug.as_ref() == Some(fresh) && !in_use.contains(fresh));
    }
    kept
}
