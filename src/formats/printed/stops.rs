//! Tables that a tool began in a log and did not finish.

use std::ops::Range;

use super::above::{Above, Fact};
use super::found::{Found, FoundGrid};
use super::grid::{Grid, Separator};
use super::stream::Listener;
use super::table::{Printout, Rows};
use super::tools::{self, Item, Kind};
use crate::model::{Failure, Load, Measurement, Phase, Text, key};

const MOST_SIGNS: usize = 10_000;
const LONGEST_SHORT_LOG: usize = 64 << 10;

/// Notes the signs of failure in what another listener reads.
pub struct Watch<'a, L> {
    pub listener: &'a mut L,
    pub signs: &'a mut Signs,
}

#[derive(Default)]
pub struct Signs {
    /// Each with its line, and the model's file if the line names one.
    found: Vec<(usize, Failure, Option<String>)>,
    /// The whole text, if it is short and may be of a benchmark that never printed its header.
    short_log: Option<String>,
}

impl<L: Listener> Listener for Watch<'_, L> {
    fn read(&mut self, first_line: usize, text: &str, line_break: char) {
        if Failure::in_log(text).is_some() {
            let sign = |(number, line)| Some((number, Failure::in_log(line)?, model_file(line)));
            let room = MOST_SIGNS - self.signs.found.len();
            self.signs.found.extend((first_line..).zip(text.split_terminator(line_break)).filter_map(sign).take(room));
        }
        let is_short = first_line == 1 && text.len() < LONGEST_SHORT_LOG;
        self.signs.short_log = (is_short && text.contains("ggml_")).then(|| text.into());
        self.listener.read(first_line, text, line_break);
    }

    fn is_within_table(&self) -> bool {
        self.listener.is_within_table()
    }

    fn forget(&mut self) {
        self.listener.forget();
    }
}

fn model_file(line: &str) -> Option<String> {
    Some(line.split_once("model '")?.1.split_once('\'')?.0).filter(|file| file.ends_with(".gguf")).map(String::from)
}

/// As [`tools::read`], for what a program wrote: there, a table that ends early is a test that failed.
pub fn read_log(mut items: Vec<Item>, signs: &Signs) -> Printout {
    if let Some(log) = signs.short_log.as_deref().filter(|_| items.is_empty()) {
        return without_header(log, signs);
    }
    let stops = Stops::take(&mut items, signs);
    let mut printout = tools::read(items);
    stops.add_to(&mut printout);
    printout
}

/// The header is buffered, and lost in a crash. Such a log lists the devices, as all of llama.cpp's programs do, so its
/// run has no tool unless it names llama-bench.
fn without_header(log: &str, signs: &Signs) -> Printout {
    const OF_OTHERS: [&str; 7] = ["server", "srv ", "listening", "llama-cli", "perplexity", "llama_perf", "sampler"];
    let (mut stops, mut above) = (Stops::default(), Above::default());
    log.lines().for_each(|line| _ = above.read(line.trim()));
    if !above.devices.is_empty() && !OF_OTHERS.iter().any(|word| log.contains(word)) {
        let content = Grid::new("| test | t/s |", Separator::Bars);
        let sign = signs.within(0..usize::MAX).map(|(failure, file, _)| (failure, file));
        stops.add_empty(
            &Found { line: 1, section: Default::default(), above, content },
            sign.unwrap_or((Failure::NoResult, None)),
        );
        let parts = stops.empty.tables.iter_mut().flat_map(|table| &mut table.parts);
        parts
            .filter(|_| sign.is_none() || !log.contains("llama-bench"))
            .for_each(|part| part.run.setup.remove(key::TOOL));
    }
    stops.empty
}

#[derive(Default)]
struct Stops {
    /// Those without a row.
    empty: Printout,
    /// The first lines of those that have some rows.
    cut: Vec<(usize, Failure)>,
}

impl Stops {
    /// Takes the tables without a row out of the items.
    fn take(items: &mut Vec<Item>, signs: &Signs) -> Self {
        let mut stops = Self::default();
        let is_empty =
            |at: usize| items.get(at).and_then(of_llama_bench).is_some_and(|found| found.content.rows.is_empty());
        let mut free_from = 0;
        for (at, item) in items.iter().enumerate() {
            let Some(found) = of_llama_bench(item) else { continue };
            let next = items.get(at + 1).and_then(of_llama_bench).map_or(usize::MAX, |next| next.line);
            if let Some(last) = found.content.rows.last() {
                // The tool ends with its build. What stands before the next header may be that test's error.
                let is_open = found.above.get(Fact::Build).is_none() && !is_empty(at + 1);
                stops.cut.extend(
                    signs.within(last.line..next).filter(|_| is_open).map(|(failure, ..)| (found.line, failure)),
                );
                free_from = last.line;
            } else {
                // The error often comes before the header, which is buffered.
                let sign = signs.within(free_from..found.line).or_else(|| signs.within(found.line..next));
                let sign = if next == usize::MAX { signs.within(free_from..next) } else { sign };
                free_from = sign.map_or(found.line, |(_, _, last)| found.line.max(last + 1));
                stops.add_empty(found, sign.map_or((Failure::NoResult, None), |(failure, file, _)| (failure, file)));
            }
        }
        items.retain(|item| of_llama_bench(item).is_none_or(|found| !found.content.rows.is_empty()));
        stops
    }

    /// A stand-in row goes through the tool's reader, for the model and the devices.
    fn add_empty(&mut self, found: &FoundGrid, (failure, file): (Failure, Option<&str>)) {
        let mut rows = Rows::default();
        rows.push(found.line, Ok(tools::llama_bench::empty_row(found, file)));
        let digits = found.content.numbers(&[]).digits;
        for part in
            self.empty.add(found.line, &found.section, rows, digits).into_iter().flat_map(|table| &mut table.parts)
        {
            part.run.measurements = vec![Measurement::new(Phase::Decode, None, Load::AtOnce(1), failure.outcome())];
            part.run.setup.remove(key::OUTPUT_TOKENS);
            let steps = if found.content.has("b") { "llama-batched-bench" } else { "llama-sweep-bench" };
            part.run.setup.set(key::TOOL, found.content.has("n_kv").then(|| Text::new(steps)));
            (part.sizes, part.stopped) = (Default::default(), Some(failure));
        }
    }

    fn add_to(self, printout: &mut Printout) {
        for table in &mut printout.tables {
            let failure = self.cut.binary_search_by_key(&table.line, |(line, _)| *line).ok().map(|at| self.cut[at].1);
            if let Some(last) = table.parts.last_mut() {
                last.stopped = failure;
            }
        }
        printout.tables.extend(self.empty.tables);
        printout.tables.sort_by_key(|table| table.line);
    }
}

impl Signs {
    /// The best explanation in some lines, the model that they name, and the last of them with a sign.
    fn within(&self, lines: Range<usize>) -> Option<(Failure, Option<&str>, usize)> {
        let place = |line: usize| self.found.partition_point(|sign| sign.0 < line);
        let signs = self.found.get(place(lines.start)..place(lines.end))?;
        Some((signs.iter().map(|sign| sign.1).min()?, signs.iter().find_map(|sign| sign.2.as_deref()), signs.last()?.0))
    }
}

fn of_llama_bench(item: &Item) -> Option<&FoundGrid> {
    match item {
        Item::Grid(Kind::Tests, found) if found.content.has("backend") => Some(found),
        Item::Grid(Kind::LlamaBenchCsv | Kind::Steps, found) => Some(found),
        _ => None,
    }
}
