//! What runs are called beside each other: the owner's titles, or else their labels.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Subject;
use crate::analysis;
use crate::model::key;

/// A name for each, no two alike.
pub fn side_by_side(runs: &[&Subject]) -> Vec<String> {
    let labels = analysis::labels(&runs.iter().map(|subject| &subject.run).collect::<Vec<_>>());
    let labels = labels.iter().zip(runs).map(|(label, subject)| (label.to_string(), subject));
    let labels: Vec<String> =
        labels.map(|(label, subject)| if label.is_empty() { subject.heading().into() } else { label }).collect();
    let titled = |(subject, label): (&&Subject, &String)| subject.run.title.as_deref().unwrap_or(label).to_owned();
    let titles: Vec<String> = runs.iter().zip(&labels).map(titled).collect();
    if titles.iter().collect::<HashSet<_>>().len() == runs.len() { titles } else { labels }
}

/// What a run's row in the list and its title say anyway.
pub fn evident(subject: &Subject) -> [Option<String>; 4] {
    let text = |key| subject.run.setup.text(key).map(|text| text.to_string());
    [Some(subject.heading().into()), subject.hardware(), text(key::QUANTIZATION), text(key::ENGINE)]
}

/// For each run of a site, its label among those that agree with it in all that is [`evident`].
pub fn among_all(runs: &[&Subject]) -> Vec<Vec<String>> {
    let mut groups = HashMap::<_, Vec<usize>>::default();
    runs.iter().enumerate().for_each(|(place, subject)| groups.entry(evident(subject)).or_default().push(place));
    let labelled = groups.into_values().collect::<Vec<_>>().into_par_iter().map(|alike| {
        let setups = setups(runs, alike);
        let own = |places: &Vec<usize>| places.iter().map(|place| &runs[*place].run).collect();
        let labels = analysis::labels_of_groups(&setups.iter().map(own).collect::<Vec<_>>());
        setups.into_iter().zip(labels).collect::<Vec<_>>()
    });
    let mut all = vec![Vec::new(); runs.len()];
    for (places, label) in labelled.flatten().collect::<Vec<_>>() {
        let parts: Vec<String> = label.model.into_iter().chain(label.parts).collect();
        places.into_iter().for_each(|place| all[place] = parts.clone());
    }
    all
}

/// Namesakes that measured different cells, as a short and a long test do, share a label. Their cells tell them apart.
fn setups(runs: &[&Subject], mut alike: Vec<usize>) -> Vec<Vec<usize>> {
    let source = |place: &usize| runs[*place].run.setup.text(key::SOURCE);
    // A letter goes by the order, which must be the same on every page.
    alike.sort_by_key(|place| (source(place), &runs[*place].slug));
    let split = |namesakes: &[usize]| {
        let mut seen = HashSet::default();
        let are_apart = namesakes.iter().flat_map(|place| &runs[*place].grid.cells).all(|cell| seen.insert(cell.at));
        namesakes.chunks(if are_apart { namesakes.len() } else { 1 }).map(<[usize]>::to_vec).collect::<Vec<_>>()
    };
    alike.chunk_by(|a, b| source(a) == source(b)).flat_map(split).collect()
}
