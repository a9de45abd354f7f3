//! Builds a part, keeping what a page shows and what sets runs apart in step.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use xxhash_rust::xxh3::xxh3_64;

use super::Part;
use super::fault::Fault;
use super::json::Object;
use super::limits::{MAX_SETUPS, within_limit};
use crate::model::{Detail, Measurement, Run, Text, human};

/// Whatever goes in through its methods becomes part of the setup, from which a sweep's URL is drawn.
pub struct Draft {
    pub run: Run,
    setup: Vec<Detail>,
    private_setup: u64,
}

impl Draft {
    pub fn new(tool: &str) -> Self {
        let mut run = Run::default();
        run.method.tool = Some(Text::new(tool));
        Self { run, setup: Vec::new(), private_setup: 0 }
    }

    pub fn model(&mut self, id: Option<&str>) {
        self.run.model.id = self.fact("Model", id);
    }

    /// Shown only in the title of a run that it sets apart. Returns the value, for a field of the run.
    pub fn fact(&mut self, name: &str, value: Option<impl AsRef<str>>) -> Option<Text> {
        let detail = Detail::new(name, value?.as_ref())?;
        let value = detail.value.clone();
        self.setup.push(detail);
        Some(value)
    }

    pub fn engine_option(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        let value = self.fact(name, value.as_ref().map(|value| whole(value.as_ref())));
        self.run.engine.options.extend(value.map(|value| Detail { name: Text::new(name), value }));
    }

    pub fn method_option(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        let value = self.fact(name, value);
        self.run.method.options.extend(value.map(|value| Detail { name: Text::new(name), value }));
    }

    /// For a length that the test asked for.
    pub fn output_length(&mut self, tokens: Option<u64>) {
        self.method_option("Output tokens", tokens.filter(|tokens| *tokens > 0).map(human::count));
    }

    /// Never shown. The order of the calls and the layout of the JSON do not matter.
    pub fn private(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        if let Some(value) = value {
            let mut key = format!("{name}=");
            key.extend(value.as_ref().split_whitespace());
            self.private_setup = self.private_setup.wrapping_add(xxh3_64(key.as_bytes()));
        }
    }

    /// For a field that we do not know, which may be a setting of a later version or the user's own note.
    /// Keeping runs apart for nothing costs a page; merging them wrongly invents a number.
    pub fn unknown_field(&mut self, name: &str, value: &str) {
        let value = whole(value);
        let lower = name.to_ascii_lowercase();
        let has_word = |list: &str| lower.split(['_', '.', '-', ':']).any(|word| is_among(word, list));
        let decimals = value.split_once('.').filter(|_| value.parse::<f64>().is_ok()).map_or(0, |(_, rest)| rest.len());
        if decimals > 4 || has_word(OF_ONE_CELL) || (name.ends_with("_id") && has_word(ID_OF_ONE_CELL)) {
            return;
        }
        if has_word(PRIVATE) || !is_plain(name) || !is_plain(value) {
            self.private(name, Some(value));
        } else {
            self.fact(name, Some(value));
        }
    }

    pub fn finish(self, sweeps: bool) -> Part {
        Part { run: self.run, setup: self.setup, private_setup: self.private_setup, sweeps }
    }
}

/// Words in the name of a field that holds a result or a clock.
const OF_ONE_CELL: &str = "avg mean median std stddev samples throughput goodput latency ttft tpot itl e2el \
    elapsed duration time timestamp date datetime started finished uuid pid seed";
const ID_OF_ONE_CELL: &str = "run benchmark request trace job instance session test result";
const PRIVATE: &str = "host hostname url uri addr address endpoint ip port server node machine cluster pod namespace \
    user username owner author email account path dir file filename prompt prompts text response";

/// Whether `word` is one of the words in `list`.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// A short name or number, as opposed to a sentence, a path or an address.
fn is_plain(text: &str) -> bool {
    let is_dotted_name = text.matches('.').count() > 1 && !text.starts_with(|c: char| c.is_ascii_digit() || c == 'v');
    text.len() <= 48
        && text.split(' ').count() <= 4
        && text.chars().all(|c| c.is_alphanumeric() || " ._-+".contains(c))
        && !is_dotted_name
        && Text::new(text).without_addresses().as_str() == text
}

/// `16.0` and `16` are one setting.
fn whole(value: &str) -> &str {
    value.strip_suffix(".0").filter(|digits| digits.parse::<i64>().is_ok()).unwrap_or(value)
}

/// Joins the rows of a file that have the same setup. The first tells the facts, the last the date.
pub fn by_setup(rows: impl Iterator<Item = Result<Part, Fault>>) -> Result<Vec<Part>, Fault> {
    let mut parts: Vec<Part> = Vec::new();
    let mut places = HashMap::new();
    for row in within_limit(rows) {
        let row = row?;
        let mut setup = row.setup.clone();
        setup.sort_unstable();
        match places.entry((setup, row.private_setup)) {
            Entry::Vacant(_) if parts.len() == MAX_SETUPS => {
                return Err(Fault::Whole(format!("has more than the limit of {MAX_SETUPS} setups a file. Split it")));
            }
            Entry::Vacant(place) => {
                place.insert(parts.len());
                parts.push(row);
            }
            Entry::Occupied(place) => {
                let run = &mut parts[*place.get()].run;
                run.date = run.date.max(row.run.date);
                run.method.options.retain(|option| row.run.method.options.contains(option));
                run.measurements.extend(row.run.measurements);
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
pub fn whole_runs(objects: &[Object], run: fn(&Object) -> Result<Run, Fault>) -> Result<Vec<Part>, Fault> {
    let part =
        |(object, private_setup)| Ok(Part { run: run(object)?, setup: Vec::new(), private_setup, sweeps: false });
    within_limit(objects.iter().zip(0..).map(part)).collect()
}
