//! The names in a file, for reading and writing alike.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::model::{Group, Metric};

pub const NAME: &str = "speedmatrix";
pub const VERSION: u64 = 1;

/// The sections of a setup, each with the group of its `options`.
pub const SECTIONS: [(&str, Option<Group>); 4] =
    [("model", None), ("hardware", None), ("engine", Some(Group::Engine)), ("method", Some(Group::Method))];

/// What a field of a measurement says about a figure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aspect {
    Value,
    Deviation,
    Samples,
    /// Whether the value under the bare name is a median or a mean.
    Statistic,
}

/// The names of one metric's fields, in the order of [`Aspect`].
type Names = [String; 4];

static NAMES: LazyLock<HashMap<Metric, Names>> = LazyLock::new(|| {
    let names = |metric: Metric| {
        [metric.column(), metric.column_of("stddev"), metric.column_of("samples"), metric.column_of("statistic")]
    };
    Metric::every().filter(|metric| !metric.is_derived()).map(|metric| (metric, names(metric))).collect()
});

/// `None` for a metric that is never stored.
pub fn name(metric: Metric, aspect: Aspect) -> Option<&'static str> {
    Some(&NAMES.get(&metric)?[aspect as usize])
}

/// The figure that a field or CSV column is about.
pub fn figure_of(field: &str) -> Option<(Metric, Aspect)> {
    static FIELDS: LazyLock<HashMap<&str, (Metric, Aspect)>> = LazyLock::new(|| {
        let aspects = [Aspect::Value, Aspect::Deviation, Aspect::Samples, Aspect::Statistic];
        let fields = NAMES.iter().flat_map(|(metric, names)| aspects.map(|of| (&*names[of as usize], (*metric, of))));
        fields.collect()
    });
    FIELDS.get(field).copied()
}
