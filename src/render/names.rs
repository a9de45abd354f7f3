//! What runs are called beside each other: the owner's titles, or else their labels.

use foldhash::{HashMap, HashSet};

use super::Subject;
use crate::analysis;
use crate::model::{Run, key};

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
    let mut all = vec![Vec::new(); runs.len()];
    for mut alike in groups.into_values().filter(|alike| alike.len() > 1) {
        // A letter goes by the order, which must be the same on every page.
        alike.sort_by_key(|place| &runs[*place].slug);
        let own: Vec<&Run> = alike.iter().map(|place| &runs[*place].run).collect();
        for (place, label) in alike.iter().zip(analysis::labels(&own)) {
            all[*place] = label.model.into_iter().chain(label.parts).collect();
        }
    }
    all
}
