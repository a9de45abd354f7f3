//! Gives each run a name and a variant that no other has.

use std::collections::{BTreeMap, HashMap};

use rayon::prelude::*;

use crate::analysis::labels;
use crate::catalog::entry::Entry;
use crate::model::{Text, key};

/// Runs of one model and tool, side by side in a folder, are titled by what differs between them.
pub fn name_variants(entries: &mut [Entry]) {
    let mut families = BTreeMap::<_, Vec<usize>>::new();
    for (at, entry) in entries.iter().enumerate().filter(|(_, entry)| !entry.provenance.is_whole_file) {
        let subject = [key::TOOL, key::MODEL, key::QUANTIZATION, key::MACHINE].map(|key| entry.run.setup.text(key));
        // Drafts are a family of their own, so that they leave no trace in published titles.
        families.entry((entry.folder(), entry.draft, subject, &entry.run.title)).or_default().push(at);
    }
    let families: Vec<Vec<usize>> = families.into_values().filter(|family| family.len() > 1).collect();
    let variants = |family: &Vec<usize>| labels(&Vec::from_iter(family.iter().map(|at| &entries[*at].run)));
    let variants: Vec<_> = families.par_iter().map(variants).collect();
    for (at, label) in families.into_iter().flatten().zip(variants.into_iter().flatten()) {
        let run = &mut entries[at].run;
        run.variant = run.variant.take().or_else(|| Text::line(&label.setup()));
    }
}

/// A run that is a whole file keeps its name, and so does the first of the others.
pub fn make_unique(entries: &mut [Entry]) {
    let mut counts = HashMap::<_, usize>::new();
    let (whole, others): (Vec<_>, Vec<_>) = entries.iter_mut().partition(|entry| entry.provenance.is_whole_file);
    for Entry { name, run, .. } in whole.into_iter().chain(others) {
        if let Some(file) = run.sources.first().filter(|_| counts.contains_key(&(name.clone(), run.variant.clone()))) {
            name.clone_from(file);
        }
        let count = counts.entry((name.clone(), run.variant.clone())).or_default();
        *count += 1;
        if *count > 1 {
            *name = Text::new(&format!("{name} ({count})"));
        }
    }
}
