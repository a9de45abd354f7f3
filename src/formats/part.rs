//! What a reader gives: the rows of a file, joined by setup.

use std::collections::HashMap;

use super::fault::Fault;
use super::json::Object;
use super::limits::{MAX_MEASUREMENTS_A_FILE, MAX_SETUPS};
use super::signature::Signature;
use super::sizes::Sizes;
use crate::model::{Date, Failure, Measurement, Run, human};

/// The measurements of one setup in one file.
#[derive(Debug, Clone)]
pub struct Part {
    pub run: Run,
    /// Apart from load, input length and date. Parts are cells of one run only if theirs are equal.
    pub signature: Signature,
    /// Parts are cells of one run only if these agree.
    pub sizes: Sizes,
    /// The date of its first row, which appending to the file does not change.
    pub started: Option<Date>,
    /// Whether the tool spreads one matrix over several files, which then merge unasked.
    pub sweeps: bool,
    /// Why the tool did not finish its table.
    pub stopped: Option<Failure>,
}

impl Part {
    /// A whole matrix, which merges with nothing unless asked.
    pub(super) fn whole(run: Run, place_in_file: u64) -> Self {
        let (signature, sizes) = (Signature { private: place_in_file, ..Signature::default() }, Sizes::default());
        Self { started: run.date, run, signature, sizes, sweeps: false, stopped: None }
    }

    /// The setup stays that of the first row, and the date becomes that of the latest.
    fn add(&mut self, row: Self) {
        self.sizes.add(&row.sizes);
        self.stopped = self.stopped.or(row.stopped);
        self.started = self.started.into_iter().chain(row.started).min();
        self.run.date = self.run.date.max(row.run.date);
        self.run.measurements.extend(row.run.measurements);
        for caveat in row.run.caveats {
            if !self.run.caveats.contains(&caveat) {
                self.run.caveats.push(caveat);
            }
        }
    }
}

/// Joins the rows of a file that have the same setup.
pub fn by_setup(rows: impl Iterator<Item = Result<Part, Fault>>) -> Result<Vec<Part>, Fault> {
    let mut parts: Vec<Part> = Vec::new();
    let mut places = HashMap::<_, Vec<usize>>::new();
    for row in within_limit(rows) {
        let row = row?;
        let alike = places.entry(row.signature.sorted()).or_default();
        match alike.iter().copied().find(|place| parts[*place].sizes.agree_with(&row.sizes)) {
            Some(place) => parts[place].add(row),
            None if parts.len() == MAX_SETUPS => {
                return Err(Fault::Whole(format!("has more than the limit of {MAX_SETUPS} setups a file. Split it")));
            }
            None => {
                alike.push(parts.len());
                parts.push(row);
            }
        }
    }
    parts.iter_mut().for_each(|part| part.run.measurements.sort_by_key(Measurement::position));
    Ok(parts)
}

/// As [`by_setup`], for a format whose objects hold several rows each.
pub fn by_setup_of_each(
    objects: &[Object],
    parts: fn(&Object) -> Result<Vec<Part>, Fault>,
) -> Result<Vec<Part>, Fault> {
    by_setup(objects.iter().map(parts).flat_map(|parts| match parts {
        Ok(parts) => parts.into_iter().map(Ok).collect(),
        Err(fault) => vec![Err(fault)],
    }))
}

/// For a format whose objects each hold a whole matrix. They merge only when asked, even within a file.
pub fn whole_runs(objects: &[Object], read: fn(&Object) -> Result<Run, Fault>) -> Result<Vec<Part>, Fault> {
    let part = |(object, place_in_file)| Ok(Part::whole(read(object)?, place_in_file));
    within_limit(objects.iter().zip(0..).map(part)).collect()
}

/// Fails once the parts of one file hold too much together: a few bytes can declare a large grid.
pub fn within_limit(parts: impl Iterator<Item = Result<Part, Fault>>) -> impl Iterator<Item = Result<Part, Fault>> {
    let mut measurements = 0;
    parts.map(move |part| {
        let part = part?;
        measurements += part.run.measurements.len();
        if measurements > MAX_MEASUREMENTS_A_FILE {
            let limit = human::count(MAX_MEASUREMENTS_A_FILE as u64);
            return Err(Fault::Whole(format!("has more than the limit of {limit} measurements a file. Split it")));
        }
        Ok(part)
    })
}
