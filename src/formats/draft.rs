//! Builds a part, keeping what a page shows and what sets runs apart in step.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use xxhash_rust::xxh3::xxh3_64;

use super::Part;
use super::fault::Fault;
use crate::model::{Detail, Run, Text, human};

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
        let has_word =
            |list: &str| name.split(['_', '.', '-']).any(|word| list.split(' ').any(|w| w.eq_ignore_ascii_case(word)));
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
    for row in rows {
        let row = row?;
        let mut setup = row.setup.clone();
        setup.sort_unstable();
        match places.entry((setup, row.private_setup)) {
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
    Ok(parts)
}
