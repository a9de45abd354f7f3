//! Leaves out the printed runs whose results another file holds.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::find::FoundFile;
use super::slug;
use crate::formats::printed::{Printout, Recorded, SpeedIndex, Table};
use crate::model::{Metric, Phase, Run};

/// A table that was left out, in whole or in part, because its results count already. A JSON file has no `line`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Copy {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub original: PathBuf,
}

/// Of two runs with the same figures, the one that ranks higher is the original.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank<'a> {
    /// The JSON of `vllm bench throughput` has none, but its log does.
    has_output_speed: bool,
    is_json: bool,
    /// 0 for the export of a text file, which is known by the fingerprints in its addresses, and 1 for another.
    nearness_to_tool: u8,
    facts: usize,
    cells: usize,
    /// Between equals, the file that was likelier pasted or collected from the other gives way.
    is_log: bool,
    is_no_readme: bool,
    runs_in_file: Reverse<usize>,
    path: Reverse<&'a Path>,
}

struct PrintedRun<'a> {
    table: &'a Table,
    run: &'a Run,
    rank: Rank<'a>,
    /// How many of its cells have a speed to compare.
    speeds: usize,
}

/// Both lists are in path order.
pub fn remove(texts: &mut [(&FoundFile, Printout)], json: &[&FoundFile]) -> Vec<Copy> {
    let mut copies = Vec::new();
    let mut originals = originals(texts, json, &mut copies).into_iter();
    for (file, Printout { tables, .. }) in texts {
        for Table { parts, line, .. } in &mut *tables {
            parts.retain(|_| {
                let Some(original) = originals.next().flatten() else { return true };
                copies.push(Copy { path: file.path.clone(), line: Some(*line), original });
                false
            });
        }
        tables.retain(|table| !table.parts.is_empty());
    }
    copies.sort();
    copies.dedup();
    copies
}

/// For each run of the texts, the file of which it is a copy. Adds the JSON files that a text makes needless.
fn originals(texts: &[(&FoundFile, Printout)], json: &[&FoundFile], copies: &mut Vec<Copy>) -> Vec<Option<PathBuf>> {
    let (mut index, mut printed) = (SpeedIndex::default(), Vec::new());
    for (file, Printout { tables, .. }) in texts {
        let is_address = |table: &Table| table.export_of.as_deref().is_some_and(slug::ends_in_fingerprint);
        let runs_in_file = Reverse(tables.iter().map(|table| table.parts.len()).sum());
        let exports_text = tables.iter().any(is_address);
        for (table, part) in tables.iter().flat_map(|table| table.parts.iter().map(move |part| (table, part))) {
            let nearness_to_tool = if table.export_of.is_some() { u8::from(!exports_text) } else { 2 };
            let rank = Rank { nearness_to_tool, runs_in_file, ..Rank::of(&file.path, &part.run) };
            let speeds = index.add(Recorded { run: &part.run, digits: Some(&table.digits) });
            printed.push(PrintedRun { table, run: &part.run, rank, speeds });
        }
    }
    if printed.is_empty() {
        return Vec::new();
    }

    // For each printed run, the cells that a file of a higher rank holds.
    let outranked = |other: Recorded, rank: Rank| {
        let is_lower = |(run, _): &(usize, usize)| printed[*run].rank < rank && printed[*run].rank.path != rank.path;
        Vec::from_iter(index.held_by(other).into_iter().filter(is_lower))
    };
    let by_texts = printed
        .par_iter()
        .map(|own| (own.rank, outranked(Recorded { run: own.run, digits: Some(&own.table.digits) }, own.rank)));
    // Reading these a second time spares a folder without tables from keeping its figures.
    let by_json = json.par_iter().map(|file| {
        let parts = file.parts().unwrap_or_default();
        let has_output_speed = parts.iter().any(|part| has_output_speed(&part.run));
        let rank = Rank { is_json: true, has_output_speed, ..Rank::of(&file.path, &Run::default()) };
        let runs = || parts.iter().map(|part| Recorded { run: &part.run, digits: None });
        let is_one_cell = runs().map(|own| own.run.measurements.len()).eq([1]);
        let logs = runs().filter(|_| is_one_cell && !has_output_speed).flat_map(|own| index.held_by(own));
        let log = logs.map(|(run, _)| printed[run].rank).filter(|log| *log > rank).max();
        let copy = log.map(|log| Copy { path: file.path.clone(), line: None, original: log.path.0.into() });
        ((rank, runs().flat_map(|own| outranked(own, rank)).collect()), copy)
    });
    let (by_json, needless): (Vec<_>, Vec<_>) = by_json.unzip();
    copies.extend(needless.into_iter().flatten());
    let mut holders = vec![BTreeMap::<&Path, (Rank, HashSet<usize>)>::new(); printed.len()];
    for (rank, held) in by_texts.chain(by_json).collect::<Vec<(Rank, Vec<_>)>>() {
        for (run, cell) in held {
            holders[run].entry(rank.path.0).or_insert((rank, HashSet::new())).1.insert(cell);
        }
    }
    let found: Vec<_> = printed.iter().zip(&holders).map(|(own, holders)| own.original(holders)).collect();

    // One equal speed, or a test that failed alike, is a coincidence unless the rest of its table is a copy too.
    let proven = printed.iter().zip(&found).filter(|(own, _)| !own.is_single_figure());
    let proven: HashMap<_, _> = proven.filter_map(|(own, found)| Some((own.place(), (*found)?))).collect();
    let judged = printed.iter().zip(found).map(|(own, found)| match (found, proven.get(&own.place())) {
        (Some(original), None) if own.is_single_figure() && !are_namesakes(own.rank.path.0, original) => None,
        (None, Some(original)) if own.speeds == 0 && own.table.export_of.is_some() => Some(*original),
        (found, _) => found,
    });
    judged.map(|original| original.map(Path::to_owned)).collect()
}

impl<'a> Rank<'a> {
    fn of(path: &'a Path, run: &Run) -> Self {
        Self {
            has_output_speed: has_output_speed(run),
            is_json: false,
            nearness_to_tool: 2,
            facts: run.setup.iter().count() + usize::from(run.date.is_some()),
            cells: run.measurements.len(),
            is_log: ["log", "out", "txt"]
                .iter()
                .any(|log| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(log))),
            is_no_readme: !path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("readme")),
            runs_in_file: Reverse(0),
            path: Reverse(path),
        }
    }
}

impl<'a> PrintedRun<'a> {
    /// One file has to hold all of it. Only an export's run may have been merged from several.
    fn original(&self, holders: &BTreeMap<&'a Path, (Rank<'a>, HashSet<usize>)>) -> Option<&'a Path> {
        let held: HashSet<_> = holders.values().flat_map(|(_, cells)| cells).collect();
        let is_merged = self.table.export_of.is_some() && held.len() == self.speeds;
        let whole = holders.values().filter(|(_, cells)| is_merged || cells.len() == self.speeds);
        whole.map(|(rank, _)| rank).max().map(|rank| rank.path.0)
    }

    /// Each run of an export is a table of its own.
    fn place(&self) -> (&'a Path, Option<usize>) {
        (self.rank.path.0, self.table.export_of.is_none().then_some(self.table.line))
    }

    /// Whether it is one row with one speed. A block also counts its output.
    fn is_single_figure(&self) -> bool {
        let [cell] = &self.run.measurements[..] else { return false };
        cell.phase != Phase::EndToEnd && cell.outcome.counts().1.is_none() && self.table.export_of.is_none()
    }
}

fn has_output_speed(run: &Run) -> bool {
    run.measurements.iter().filter_map(|cell| cell.outcome.figures()).any(|figures| figures.has(Metric::TOTAL))
}

fn are_namesakes(own: &Path, other: &Path) -> bool {
    own.file_stem() == other.file_stem() && own.extension() != other.extension()
}
