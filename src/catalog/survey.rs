//! Reads a catalog's files and hands over their runs.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::address::{self, Published};
use super::copies::Copy;
use super::duplicates::Duplicates;
use super::entry::Entry;
use super::file::{self, ResultFile};
use super::find::FoundFile;
use super::mapped::{self, Absences, Unmapped};
use super::merge::{self, Piece};
use super::open::Catalog;
use super::problem::{Problem, Severity};
use super::{identity, names, printed, read};
use crate::formats::mapped::Absent;

pub struct Survey<T> {
    /// In slug order.
    pub answers: Vec<T>,
    /// In path order, as are the copies.
    pub problems: Vec<Problem>,
    pub copies: Vec<Copy>,
    /// Those of the problems that are about a table which was recognised, and skipped.
    pub unread_tables: Vec<Problem>,
    /// What might be read with a `[[read]]`.
    pub unmapped: Vec<Unmapped>,
}

/// What is left of one file after the first pass.
struct Visited<'a> {
    done: Option<Entry>,
    /// The pieces that may merge, or whose address depends on other files.
    waiting: Vec<Piece<'a>>,
    absent: Vec<(usize, Absent)>,
    problems: Vec<Problem>,
}

impl Catalog {
    /// Reads the runs in parallel and hands each to `keep`.
    /// The answers come in slug order, and the problems in path order.
    pub fn visit<T: Send>(&self, keep: impl Fn(Entry) -> T + Sync) -> (Vec<T>, Vec<Problem>) {
        self.visit_for_site(&|_| Vec::new(), keep)
    }

    /// As [`Catalog::visit`], but an address that is published stays with its run.
    pub fn visit_for_site<T: Send>(
        &self,
        published: Published,
        keep: impl Fn(Entry) -> T + Sync,
    ) -> (Vec<T>, Vec<Problem>) {
        let Survey { answers, problems, .. } = self.read(published, keep);
        (answers, problems)
    }

    /// As [`Catalog::visit`], and tells which printed tables were left out as copies.
    pub fn survey<T: Send>(&self, keep: impl Fn(Entry) -> T + Sync) -> Survey<T> {
        self.read(&|_| Vec::new(), keep)
    }

    fn read<T: Send>(&self, published: Published, keep: impl Fn(Entry) -> T + Sync) -> Survey<T> {
        let (json, texts): (Vec<&FoundFile>, Vec<_>) =
            self.found.files.iter().partition(|file| self.source.expects(file));
        let drafts = self.drafts();
        let mut done = Vec::with_capacity(self.expected.len());
        let (mut waiting, mut problems) = (Vec::new(), self.found.problems.clone());
        problems.extend_from_slice(drafts.orphans());
        let (mut visited, mut absences) = (self.read_expected(), Absences::default());
        for (file, visited) in self.expected.iter().zip(&mut visited) {
            absences.add(&self.found, &file.path, &file.rules, std::mem::take(&mut visited.absent));
            problems.append(&mut visited.problems);
        }
        let refused = absences.report(&mut problems);
        for (_, visited) in self.expected.iter().zip(visited).filter(|(file, _)| !refused.contains(file.path.as_path()))
        {
            done.extend(visited.done);
            waiting.extend(visited.waiting);
        }

        // Markdown beside a JSON result is its notes, whatever it holds.
        let skipped = problems.iter().filter(|problem| problem.severity == Severity::Skipped);
        let skipped: HashSet<&Path> = skipped.map(|problem| problem.path.as_path()).collect();
        let results = json.iter().filter(|file| !skipped.contains(file.path.as_path()));
        let notes: HashSet<&Path> = results.filter_map(|file| file.notes.as_deref()).collect();
        let texts: Vec<&FoundFile> = texts.into_iter().filter(|file| !notes.contains(file.path.as_path())).collect();
        let mut unread: Vec<&FoundFile> =
            json.iter().copied().filter(|file| skipped.contains(file.path.as_path())).collect();
        let mut of_texts = Vec::new();
        let printed = printed::read(&texts, &json, drafts, &mut of_texts);
        let unread_tables = of_texts.iter().filter(|problem| problem.severity == Severity::Skipped).cloned().collect();
        problems.extend(of_texts);
        let with_tables: HashSet<&Path> = printed.with_tables.iter().map(|file| file.path.as_path()).collect();
        unread.extend(texts.iter().filter(|file| !with_tables.contains(file.path.as_path())));
        unread.retain(|file| file.rules.is_empty() && !drafts.has(file));
        let unmapped = Unmapped::among(&unread, &self.found.files);
        problems.extend(mapped::hint(&self.root, &unmapped).into_iter().chain(mapped::unmatched(&self.found)));
        problems.extend(file::unused_settings(&self.found, &[json, printed.with_tables].concat()));
        let needless: HashSet<&Path> =
            printed.copies.iter().filter(|copy| copy.line.is_none()).map(|copy| &*copy.path).collect();
        waiting.retain(|piece| !needless.contains(piece.path()));
        let (files, parts): (Vec<_>, Vec<_>) = printed.results.into_iter().unzip();
        for (file, parts) in files.iter().zip(parts) {
            waiting.extend(read::pieces(file, parts, self, &mut problems));
        }

        let duplicates = Duplicates::among(self.expected.iter().chain(&files));
        waiting.retain(|piece| !duplicates.is_false_repeat(piece));
        let mut runs = merge::runs(waiting, &mut problems);
        address::assign(&mut runs, &done.iter().map(|done| done.slug.clone()).collect(), published, &mut problems);
        done.extend(runs.into_iter().map(|run| run.entry));
        done.par_sort_unstable_by(|a, b| a.slug.cmp(&b.slug));
        done.iter_mut().for_each(|entry| duplicates.mark(entry));
        identity::assign(&mut done);
        self.add_facts(&mut done, &mut problems);
        problems.sort();
        problems.dedup();
        Survey {
            answers: done.into_par_iter().map(&keep).collect(),
            problems,
            copies: printed.copies,
            unread_tables,
            unmapped,
        }
    }

    /// Only the whole results folder shows that a row of facts or a line of `[names]` is of no use.
    fn add_facts(&self, entries: &mut [Entry], problems: &mut Vec<Problem>) {
        let (facts, whole) = (&self.found.facts, self.found.top.as_deref().filter(|top| *top == self.absolute_root));
        let matters = |problem: &&Problem| whole.is_some() || problem.severity == Severity::Damaged;
        problems.extend(facts.problems.iter().filter(matters).cloned());
        facts.add_to_runs(entries, whole, problems);
        let mut seen = HashSet::new();
        let names = entries.iter().filter(|_| whole.is_some()).flat_map(|entry| &entry.provenance.settings.names);
        problems.extend(names.filter(|names| seen.insert(Arc::as_ptr(names))).flat_map(|names| names.unused()));
    }

    /// A file whose run depends on no other is finished at once.
    fn read_expected(&self) -> Vec<Visited<'_>> {
        let (mut claims, mut stems) = (HashMap::<&str, usize>::new(), HashMap::<&str, usize>::new());
        for file in &self.expected {
            *claims.entry(file.claimed_slug()).or_default() += 1;
            *stems.entry(names::without_extension(&file.relative)).or_default() += 1;
        }
        let named = |file: &ResultFile, mut entry: Entry| {
            if stems.get(names::without_extension(&file.relative)) != Some(&1) {
                entry.name = names::public(&file.relative);
            }
            entry
        };
        let visited = self.expected.par_iter().with_max_len(8).map(|file| {
            let mut problems = Vec::new();
            let (parts, absent) = read::parts(file, &self.source, &mut problems);
            let mut waiting = read::pieces(file, parts, self, &mut problems);
            let is_final = waiting.len() == 1 && claims.get(file.claimed_slug()) == Some(&1);
            let alone = waiting.pop_if(|piece| is_final && piece.is_whole());
            Visited { done: alone.map(|piece| named(file, piece.into_entry())), waiting, absent, problems }
        });
        visited.collect()
    }
}
