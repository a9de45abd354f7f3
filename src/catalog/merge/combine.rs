//! The parts of one run, made into that run.

use std::collections::{BTreeMap, BTreeSet};

use super::rows;
use crate::formats::{Part, Signature, Sizes};
use crate::model::{Measurement, Run, Setup, Text};

/// The run, and what all its parts record alike.
pub fn combine(mut parts: Vec<Part>) -> (Run, Signature) {
    let sweeps = parts.iter().all(|part| part.sweeps);
    let (mut sizes, mut sizes_agree) = (Sizes::default(), true);
    for part in &parts {
        sizes_agree &= sizes.agree_with(&part.sizes);
        sizes.add(&part.sizes);
    }
    let is_alone = parts.len() == 1;
    let (mut run, setup) = match parts.pop_if(|_| is_alone) {
        Some(part) => (part.run, part.signature),
        None => merge(parts, sizes_agree),
    };
    let unstated: Vec<_> = sizes.method_options().filter(|size| run.setup.param(size.key()).is_none()).collect();
    run.setup.extend(unstated);
    if sweeps {
        rows::align(&mut run.measurements);
    }
    (run, setup)
}

fn merge(mut parts: Vec<Part>, sizes_agree: bool) -> (Run, Signature) {
    let measurements = without_copies(parts.iter_mut().map(|part| std::mem::take(&mut part.run.measurements)));
    let runs = || parts.iter().map(|part| &part.run);
    let mut run = Run {
        title: runs().find_map(|run| run.title.clone()),
        date: runs().filter_map(|run| run.date).max(),
        tags: distinct(runs().flat_map(|run| &run.tags)),
        notes: Text::prose(&join(&distinct(runs().flat_map(|run| &run.notes)), "\n\n")),
        caveats: distinct(runs().flat_map(|run| &run.caveats)),
        sources: distinct(runs().flat_map(|run| &run.sources)),
        variant: agreed(runs().filter_map(|run| run.variant.as_ref())),
        // A fact on which the parts disagree would be wrong for some cells, so it is left out.
        setup: Setup::common(runs().map(|run| &run.setup)),
        measurements,
    };

    if let Some((first, last)) = runs().filter_map(|run| run.date).min().zip(run.date)
        && last.days_since(first) > 0
    {
        run.caveats.push(Text::new(&format!("The cells were measured from {} to {}.", first.day(), last.day())));
    }
    let setup = shared(parts.iter().map(|part| &part.signature));
    let differing =
        parts.iter().flat_map(|part| &part.signature.entries).filter(|entry| !setup.entries.contains(entry));
    let sizes = (!sizes_agree).then(|| Text::new("test sizes"));
    let differing = join(&distinct(differing.map(|(name, _)| name).chain(&sizes)), ", ");
    if !differing.is_empty() {
        run.caveats.push(Text::new(&format!("Merged on request from files that differ in: {differing}.")));
    }
    (run, setup)
}

/// A measurement that a second file repeats to the last digit is a copy, as in a run's summary, not a repeat.
fn without_copies(files: impl Iterator<Item = Vec<Measurement>>) -> Vec<Measurement> {
    let mut cells = BTreeMap::<_, Vec<Measurement>>::new();
    for mut file in files {
        file.retain(|new| {
            !cells.get(&new.position()).is_some_and(|cell| cell.iter().any(|old| old.outcome == new.outcome))
        });
        for measurement in file {
            cells.entry(measurement.position()).or_default().push(measurement);
        }
    }
    cells.into_values().flatten().collect()
}

fn agreed<'a, T: PartialEq + Clone + 'a>(mut values: impl Iterator<Item = &'a T>) -> Option<T> {
    let first = values.next()?;
    values.all(|value| value == first).then(|| first.clone())
}

fn shared<'a>(mut signatures: impl Iterator<Item = &'a Signature>) -> Signature {
    let mut shared = signatures.next().cloned().unwrap_or_default();
    for signature in signatures {
        shared.entries.retain(|entry| signature.entries.contains(entry));
    }
    shared
}

/// In the order of first appearance.
fn distinct<'a>(texts: impl Iterator<Item = &'a Text>) -> Vec<Text> {
    let mut seen = BTreeSet::new();
    texts.filter(|text| seen.insert(*text)).cloned().collect()
}

fn join(texts: &[Text], separator: &str) -> String {
    texts.iter().map(Text::as_str).collect::<Vec<_>>().join(separator)
}
