//! A map from metrics to values. Pages look figures up thousands of times a run, so a lookup needs no search.

use super::metric::{Metric, Statistic};

const STATISTICS: usize = Statistic::ALL.len();
const _: () = assert!(Metric::ALL.len() * STATISTICS < u8::MAX as usize, "a place must fit a byte");

/// Beyond the end of any list of values.
const NOWHERE: u8 = u8::MAX;

#[derive(Debug, Clone)]
pub struct ByMetric<T> {
    /// By metric and statistic, where its value is.
    places: [[u8; STATISTICS]; Metric::ALL.len()],
    values: Vec<T>,
}

impl<T> Default for ByMetric<T> {
    fn default() -> Self {
        Self { places: [[NOWHERE; STATISTICS]; Metric::ALL.len()], values: Vec::new() }
    }
}

impl<T> ByMetric<T> {
    /// In any statistic.
    pub fn contains_any(&self, metric: Metric) -> bool {
        self.places[metric.row()] != [NOWHERE; STATISTICS]
    }

    pub fn get(&self, metric: Metric) -> Option<&T> {
        self.values.get(self.place(metric))
    }

    pub fn get_mut(&mut self, metric: Metric) -> Option<&mut T> {
        let place = self.place(metric);
        self.values.get_mut(place)
    }

    pub fn insert(&mut self, metric: Metric, value: T) {
        if let Some(old) = self.get_mut(metric) {
            *old = value;
        } else {
            self.places[metric.row()][metric.statistic as usize] = self.values.len() as u8;
            // A measurement has a few figures or about twenty, so doubling would waste a third of the room.
            self.values.reserve_exact(if self.values.len() == self.values.capacity() { 8 } else { 0 });
            self.values.push(value);
        }
    }

    /// In the order of the metrics.
    pub fn iter(&self) -> impl Iterator<Item = (Metric, &T)> {
        self.places.as_flattened().iter().enumerate().filter_map(|(index, place)| {
            let value = self.values.get(usize::from(*place))?;
            Some((Metric::ALL[index / STATISTICS].at(Statistic::ALL[index % STATISTICS]), value))
        })
    }

    fn place(&self, metric: Metric) -> usize {
        self.places[metric.row()][metric.statistic as usize].into()
    }
}

impl<T: PartialEq> PartialEq for ByMetric<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T> FromIterator<(Metric, T)> for ByMetric<T> {
    fn from_iter<I: IntoIterator<Item = (Metric, T)>>(values: I) -> Self {
        let mut map = Self::default();
        values.into_iter().for_each(|(metric, value)| map.insert(metric, value));
        map
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::{ByMetric, Metric};

    proptest! {
        #[test]
        fn it_behaves_as_an_ordered_map(metrics in prop::collection::vec(prop::sample::select(Vec::from_iter(Metric::every())), 0..60)) {
            let ours: ByMetric<usize> = metrics.iter().copied().zip(0..).collect();
            let plain: BTreeMap<Metric, usize> = metrics.into_iter().zip(0..).collect();
            prop_assert!(ours.iter().eq(plain.iter().map(|(metric, value)| (*metric, value))));
            prop_assert!(Metric::every().all(|metric| ours.get(metric) == plain.get(&metric)));
        }
    }
}
