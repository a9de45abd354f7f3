//! The log of llama-server. It holds all the server's traffic, so it is read only where the owner asks for it.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value, json};

use super::above::{self, Above, Fact};
use super::command::Program;
use super::line::{after, unquoted, visible};
use super::numbers::{Custom, Numbers};
use super::outline::Section;
use super::regions::Regions;
use super::stream::Listener;
use super::table::{Printout, Rows, Skipped};
use super::tools::llama_log;
use super::tools::llama_timings::{PROMPT, add_timing, is_of_cli, timing};
use crate::formats::limits::MAX_MEASUREMENTS;
use crate::formats::readers::timed::LLAMA_SERVER;
use crate::model::{holds_secret, human};

/// Each gives a prefill and a decode measurement.
const MOST_REQUESTS: usize = MAX_MEASUREMENTS / 2;

#[derive(Default)]
pub struct ServerLog {
    pub holds_secret: bool,
    regions: Regions,
    /// A router starts a server for each model, and puts its port before each line.
    by_port: BTreeMap<Option<u16>, Server>,
    stopped: Vec<Server>,
    requests: usize,
    /// The line at which the requests passed the limit.
    overflow: Option<usize>,
}

/// From one start to the next.
#[derive(Default)]
struct Server {
    above: Above,
    requests: Vec<Request>,
    by_task: HashMap<u64, usize>,
    /// The request that the last line with a task was about. The lines of a block may not name theirs.
    current: Option<usize>,
    busy_slots: Vec<u64>,
    has_overlap: bool,
    has_one_slot: bool,
}

#[derive(Default)]
struct Request {
    line: usize,
    was_launched: bool,
    /// As the server counted them when the request came, and when it ended.
    prompt_tokens: Option<u64>,
    final_tokens: Option<u64>,
    timings: Vec<(&'static str, String)>,
    /// The share of drafted tokens that were accepted, and the tokens of a step.
    drafts: (Option<f64>, Option<f64>),
}

impl Listener for ServerLog {
    fn read(&mut self, first_line: usize, text: &str, line_break: char) {
        self.holds_secret = self.holds_secret || holds_secret(text);
        for (number, raw) in (first_line..).zip(text.split_terminator(line_break)) {
            if self.overflow.is_some() {
                return;
            }
            let line = visible(raw.trim_end_matches('\r'));
            if let Some(line) = self.regions.read(number, &line, false) {
                self.line(number, unquoted(&line));
            }
        }
    }

    fn is_within_table(&self) -> bool {
        self.overflow.is_none()
    }

    fn forget(&mut self) {}
}

impl ServerLog {
    fn line(&mut self, number: usize, text: &str) {
        let routed = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let routed = routed.and_then(|(port, rest)| Some((port.trim().parse::<u16>().ok()?, rest.trim_start())));
        let (port, text) = routed.map_or((None, text), |(port, rest)| (Some(port), rest));
        let server = self.by_port.entry(port).or_default();
        let before = server.requests.len();
        if server.read_request(number, text) {
            self.requests += server.requests.len() - before;
            self.overflow = (self.requests > MOST_REQUESTS).then_some(number);
        } else if Above::default().read(text) {
            if before > 0 {
                self.stopped.push(std::mem::take(server));
            }
            server.read_start(text);
        } else if let Some(slots) = number_after(text, "n_slots =") {
            server.has_one_slot = slots == 1.0;
        }
    }

    pub fn finish(self) -> Printout {
        let mut printout = Printout::default();
        if let Some(line) = self.overflow {
            let limit = human::count(MOST_REQUESTS as u64);
            printout
                .skipped
                .push(Skipped::damage(line, format!("the log passes the limit of {limit} requests. Split it")));
            return printout;
        }
        self.stopped.into_iter().chain(self.by_port.into_values()).for_each(|server| server.finish(&mut printout));
        printout.tables.retain(|table| !table.parts.is_empty());
        printout.tables.sort_by_key(|table| table.line);
        printout
    }
}

impl Server {
    fn read_start(&mut self, text: &str) {
        match above::fact(text) {
            Some((Fact::Build | Fact::BuildTag, _)) => self.above.forget_model(),
            // A draft model is loaded after the main one.
            Some((fact, _)) if self.above.get(fact).is_some() && !text.contains("loading model '") => return,
            _ => {}
        }
        self.above.read(text);
    }

    /// Whether the line is about a request.
    fn read_request(&mut self, number: usize, text: &str) -> bool {
        let (task, timing) =
            (number_after(text, "| task ").map(|task| task as u64), timing(text).filter(|_| !is_of_cli(text)));
        let is_launch = task.is_some() && text.contains("processing task");
        if task.is_some() {
            self.current = task.and_then(|task| self.by_task.get(&task).copied());
        }
        let has_prompt = self.current.is_none_or(|place| !self.requests[place].timings.is_empty());
        let is_first_word = self.current.is_none() && (task.is_some() || timing.is_some());
        if is_launch || is_first_word || (has_prompt && timing.is_some_and(|(label, _)| label == PROMPT)) {
            self.current = Some(self.requests.len());
            self.by_task.extend(task.zip(self.current));
            self.requests.push(Request { line: number, was_launched: is_launch, ..Request::default() });
        }
        let Some(request) = self.current.map(|place| &mut self.requests[place]) else { return false };
        let slot = number_after(text, ": id ").unwrap_or_default() as u64;
        let count =
            |cues: [&str; 2]| cues.into_iter().find_map(|cue| number_after(text, cue)).map(|count| count as u64);
        if is_launch {
            self.busy_slots.retain(|busy| *busy != slot);
            self.has_overlap |= !self.busy_slots.is_empty();
            self.busy_slots.push(slot);
        } else if let Some((label, value)) = timing.filter(|_| request.timings.len() < 2) {
            request.timings.push((label, value[..value.floor_char_boundary(200)].into()));
        } else if text.contains("stop processing") {
            self.busy_slots.retain(|busy| *busy != slot);
            request.final_tokens = count(["n_tokens =", "n_past ="]).filter(|_| !text.contains("truncated = 1"));
        } else if text.contains("new prompt") || text.contains("input truncated") {
            request.prompt_tokens = count(["task.n_tokens =", "n_prompt_tokens ="]);
        } else if let Some(rest) = after(text, "draft acceptance") {
            request.drafts = (number_after(rest, "="), number_after(rest, "mean len ="));
        } else {
            return task.is_some();
        }
        true
    }

    fn finish(self, printout: &mut Printout) {
        let command = self.above.command(Program::LlamaServer);
        let mut setup = llama_log::of_one_model(&self.above, command);
        llama_log::add_options(&mut setup, &self.above, command);
        let timed = || self.requests.iter().filter(|request| !request.timings.is_empty());
        let is_serial = !self.has_overlap && (self.has_one_slot || timed().all(|request| request.was_launched));
        setup.extend([("printed_by".into(), json!(LLAMA_SERVER)), ("requests".into(), json!(is_serial.then_some(1)))]);
        let mut numbers = Numbers::of([].into_iter(), Custom::Points);
        let read = Vec::from_iter(
            timed().filter_map(|request| Some((request.line, request.row(setup.clone(), &mut numbers)?))),
        );
        if let Some(&(line, _)) = read.first() {
            printout.add(line, &Section::default(), Rows { read, left_out: Vec::new() }, numbers.digits);
        }
    }
}

impl Request {
    fn row(&self, mut row: Map<String, Value>, numbers: &mut Numbers) -> Option<Value> {
        let timed =
            self.timings.iter().filter_map(|(label, value)| add_timing(&mut row, label, value, numbers)).count();
        // The prompt's timing leaves out what was cached. The last token of a reply never enters the cache.
        let output =
            self.timings.iter().find(|(label, _)| *label != PROMPT).and_then(|(_, value)| number_after(value, "/"));
        let context = self.prompt_tokens.or_else(|| (self.final_tokens?.saturating_add(1)).checked_sub(output? as u64));
        let (share, length) = self.drafts;
        let own = [
            ("context", json!(context)),
            ("acceptance_percent", json!(share.map(|share| 100.0 * share))),
            ("acceptance_length", json!(length)),
        ];
        row.extend(own.map(|(key, value)| (key.into(), value)));
        (timed > 0).then(|| row.into())
    }
}

/// `None` for a negative one, such as the task of an idle slot.
fn number_after(text: &str, cue: &str) -> Option<f64> {
    after(text, cue)?
        .split(|c: char| !c.is_ascii_digit() && c != '.')
        .next()?
        .parse()
        .ok()
        .filter(|number| *number < 1e15)
}
