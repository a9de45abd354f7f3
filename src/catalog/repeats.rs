//! Which measurements of one setup are repeats, and which are a new test of it.

use std::collections::{BTreeMap, HashMap};

use crate::model::{Date, Load, Phase, Tokens};

/// Repeats lie less than this far apart from first to last, unless their names count them.
const SITTING_SECONDS: i64 = 12 * 3600;
/// Mean input lengths this near each other are one cell.
const NEAR: f64 = 0.03;

pub type Cell = (Phase, Option<Tokens>, Load);

/// What a file's name says of when it was measured.
#[derive(Debug, Clone, Default)]
pub struct Serial {
    /// Such as `run2`.
    pub counter: Option<String>,
    /// Its dates and times, as written.
    pub stamp: String,
}

/// Cells that were measured together.
pub struct Occasion<'a> {
    pub date: Option<Date>,
    pub serial: &'a Serial,
    pub cells: Vec<Cell>,
}

fn is_same_sitting(a: Date, b: Date) -> bool {
    a.seconds_since(b).abs() < SITTING_SECONDS
}

/// The places of the occasions in each sitting, the oldest first. In a sitting, a cell comes twice only as a repeat.
pub fn sittings(occasions: &[Occasion]) -> Vec<Vec<usize>> {
    // Counted files that are otherwise named alike stay together, however long they took.
    let mut starts = HashMap::<&str, Option<Date>>::new();
    for occasion in occasions.iter().filter(|occasion| occasion.serial.counter.is_some()) {
        let start = starts.entry(&occasion.serial.stamp).or_insert(occasion.date);
        *start = occasion.date.min(*start);
    }
    let start = |Occasion { date, serial, .. }: &Occasion| {
        serial.counter.as_ref().and_then(|_| starts.get(serial.stamp.as_str()).copied()).unwrap_or(*date)
    };
    let mut order: Vec<usize> = (0..occasions.len()).collect();
    order.sort_by_key(|at| (start(&occasions[*at]), &occasions[*at].serial.stamp, occasions[*at].date));
    let follows = |a: &usize, b: &usize| match (start(&occasions[*a]), start(&occasions[*b])) {
        (Some(a), Some(b)) => is_same_sitting(a, b),
        (None, None) => occasions[*a].serial.stamp == occasions[*b].serial.stamp,
        _ => false,
    };
    let (mut sittings, mut open) = (Vec::new(), Sitting::default());
    for day in order.chunk_by(follows) {
        // A cell that is new on a day when the others are measured again belongs with those.
        let mut is_new = day.iter().any(|at| !open.takes(&occasions[*at]));
        for at in day {
            if std::mem::take(&mut is_new) || !open.takes(&occasions[*at]) {
                sittings.push(std::mem::take(&mut open).places);
            }
            open.add(*at, &occasions[*at]);
        }
    }
    sittings.push(open.places);
    sittings
}

#[derive(Default)]
struct Sitting<'a> {
    places: Vec<usize>,
    cells: BTreeMap<(Phase, Load, Option<u64>), Measured<'a>>,
}

/// How a cell has been measured so far.
struct Measured<'a> {
    first: (Option<Date>, &'a str),
    /// Each with the stamp beside it.
    counters: HashMap<&'a str, &'a str>,
    has_uncounted: bool,
}

impl<'a> Sitting<'a> {
    fn takes(&self, occasion: &Occasion) -> bool {
        let alike = |(phase, context, load): &Cell| {
            let scaled = |share: f64| (*phase, *load, context.map(|tokens| (tokens.0 as f64 * share) as u64));
            self.cells.range(scaled(1.0 - NEAR)..=scaled(1.0 + NEAR))
        };
        occasion.cells.iter().flat_map(alike).all(|(_, measured)| measured.is_repeated_by(occasion))
    }

    fn add(&mut self, place: usize, Occasion { date, serial, cells }: &Occasion<'a>) {
        self.places.push(place);
        for (phase, context, load) in cells {
            let new = || Measured { first: (*date, &serial.stamp), counters: HashMap::new(), has_uncounted: false };
            let measured = self.cells.entry((*phase, *load, context.map(|tokens| tokens.0))).or_insert_with(new);
            measured.counters.extend(serial.counter.as_deref().map(|counter| (counter, serial.stamp.as_str())));
            measured.has_uncounted |= serial.counter.is_none();
        }
    }
}

impl Measured<'_> {
    fn is_repeated_by(&self, Occasion { date, serial, .. }: &Occasion) -> bool {
        let is_near = match (self.first, date) {
            ((Some(first), _), Some(date)) => is_same_sitting(first, *date),
            // SGLang's names have a day without a year.
            ((None, stamp), None) => stamp == serial.stamp,
            _ => false,
        };
        match serial.counter.as_deref().map(|counter| self.counters.get(counter)) {
            None => is_near,
            Some(None) => is_near || !self.has_uncounted,
            // Whoever counts from the start again has begun a new test.
            Some(Some(stamp)) => is_near && *stamp == serial.stamp,
        }
    }
}
