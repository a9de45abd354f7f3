//! Builds the part of one row.

use super::lengths::{OUTPUT_TOKENS, is_usual, usual_length};
use super::part::Part;
use super::signature::Signature;
use super::sizes::Sizes;
use super::unknown::{Field, classify};
use super::words::whole;
use crate::model::key::{self, Key};
use crate::model::{Group, Param, Run, Text, Tokens, human};

/// A *fact* decides which rows are one run, and goes into that run's address: see [`Signature`].
/// A *parameter* is what pages and studies show. Most methods add both; [`Draft::param`] adds no fact.
pub struct Draft {
    pub run: Run,
    pub sizes: Sizes,
    signature: Signature,
}

impl Draft {
    pub fn new(tool: &str) -> Self {
        let mut run = Run::default();
        run.setup.set(key::TOOL, Some(Text::new(tool)));
        Self { run, sizes: Sizes::default(), signature: Signature::default() }
    }

    /// Returns the value, redacted.
    pub fn fact(&mut self, name: &str, value: Option<impl AsRef<str>>) -> Option<Text> {
        self.signature.add(name, value?.as_ref())
    }

    pub fn param(&mut self, group: Group, name: &str, value: Option<impl AsRef<str>>) {
        if let Some(param) = value.and_then(|value| Param::option(group, name, whole(value.as_ref()))) {
            self.run.setup.insert_beside(param);
        }
    }

    /// A parameter that all tools share, with the name of its fact.
    pub fn known(&mut self, key: Key<Text>, name: &str, value: Option<impl AsRef<str>>) {
        let value = self.fact(name, value);
        self.run.setup.set(key, value);
    }

    pub fn model(&mut self, id: Option<&str>) {
        self.known(key::MODEL, "Model", id);
    }

    pub fn engine_option(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        let value = self.fact(name, value.as_ref().map(|value| whole(value.as_ref())));
        self.param(Group::Engine, name, value);
    }

    pub fn method_option(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        let value = self.fact(name, value);
        self.param(Group::Method, name, value);
    }

    /// For a length that the test asked for.
    pub fn output_length(&mut self, tokens: Option<u64>) {
        self.method_option(OUTPUT_TOKENS, tokens.filter(|tokens| *tokens > 0).map(human::count));
    }

    /// For a limit that answers may stop short of.
    pub fn max_output(&mut self, tokens: Option<Tokens>) {
        self.fact("Max output", tokens.map(|tokens| human::count(tokens.0)));
        self.run.setup.set(key::OUTPUT_TOKENS, tokens);
    }

    /// For a file that has only the mean, which differs a little between the cells of one sweep.
    pub fn mean_output_length(&mut self, mean: Option<f64>) {
        let Some(mean) = mean.filter(|mean| *mean < 1e9) else { return };
        if !is_usual(mean) && (mean % 10.0 == 0.0 || mean % 16.0 == 0.0) {
            return self.output_length(Some(mean as u64));
        }
        self.fact(OUTPUT_TOKENS, Some(format!("about {}", human::count(usual_length(mean)))));
        self.sizes.mean_outputs.push(mean);
    }

    /// A fact that is never shown. The order of the calls and the layout of the JSON do not matter.
    pub fn private(&mut self, name: &str, value: Option<impl AsRef<str>>) {
        if let Some(value) = value {
            let mut key = format!("{name}=");
            key.extend(value.as_ref().split_whitespace());
            self.signature.add_private(&key);
        }
    }

    /// As [`Draft::private`], for a list or an object. An empty one is the same as none.
    pub fn private_json(&mut self, name: &str, json: &str) {
        const MOST_WORDS: usize = 1 << 16;
        let words = json.split(|c: char| c.is_whitespace() || "[]{},:\"".contains(c)).filter(|word| !word.is_empty());
        let words: Vec<&str> = words.take(MOST_WORDS).map(whole).collect();
        self.private(name, (!words.is_empty()).then(|| words.join(",")));
    }

    /// Takes all of another draft's facts as private ones.
    pub fn private_draft(&mut self, name: &str, other: &Self) {
        other.signature.entries.iter().for_each(|(own, value)| self.private(&format!("{name}.{own}"), Some(value)));
        self.private(name, Some(other.signature.private.to_string()));
    }

    /// Adds a field that no reader names as a fact, unless it is a result. Returns its value if a page may show it.
    pub fn unknown_field(&mut self, name: &str, value: &str) -> Option<Text> {
        let value = whole(value);
        match classify(name, value) {
            Field::Public => return self.fact(name, Some(value)),
            Field::Private => self.private(name, Some(value)),
            Field::OfOneCell => {}
        }
        None
    }

    /// As [`Draft::unknown_field`], and as a parameter if it may be shown.
    pub fn unknown_option(&mut self, group: Group, name: &str, value: &str) {
        let value = self.unknown_field(name, value);
        self.param(group, name, value);
    }

    pub fn finish(self, sweeps: bool) -> Part {
        let Self { mut run, mut sizes, signature } = self;
        run.measurements.iter_mut().for_each(|measurement| measurement.date = run.date);
        if let [cell] = &run.measurements[..] {
            sizes.set_load(cell.load);
        }
        Part { started: run.date, run, signature, sizes, sweeps, stopped: None }
    }
}
