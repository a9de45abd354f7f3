//! What is learnt about a server, and how single fields of its pages are read.

use serde_json::Value;

use crate::model::engine::{self, Weights};
use crate::model::{Group, Param, Setup, Text, Tokens, key};
use crate::runner::client::Client;

#[derive(Default)]
pub struct Server {
    pub setup: Setup,
    /// The most requests that it runs at once.
    pub slots: Option<u64>,
    pub is_budget_guessed: bool,
    pub caveats: Vec<Text>,
    /// It passes requests on to another machine.
    pub is_elsewhere: bool,
    pub uses_no_gpu: bool,
}

impl Server {
    pub fn set_budget(&mut self, budget: Tokens, source: &str) {
        self.setup.set(key::KV_BUDGET, Some(budget));
        self.setup.set(key::KV_BUDGET_SOURCE, Text::line(source));
        self.is_budget_guessed = false;
    }

    /// Fills in what the name or path of the weights tells.
    pub fn set_weights(&mut self, client: &Client, name: &str) {
        let Weights { model, quantization, revision } = Weights::of(name);
        for (key, value) in [(key::MODEL, Some(model)), (key::QUANTIZATION, quantization), (key::REVISION, revision)] {
            self.setup.set(key, value.and_then(|value| client.secrets.line(&value)));
        }
    }

    /// Copies the named settings that have a plain value.
    pub fn set_options(&mut self, client: &Client, settings: &Value, names: &[&str]) {
        let option =
            |name: &&str| Param::option(Group::Engine, name, &client.secrets.remove_from(&plain(&settings[name])?));
        self.setup.extend(names.iter().filter_map(option));
    }
}

/// A hub's `owner/name` as it is, and a path without its folders.
pub fn shown_name(client: &Client, name: &str) -> Option<Text> {
    client.secrets.line(&if name.ends_with(".gguf") { engine::file_name(name).into() } else { Weights::of(name).model })
}

/// A string, number or flag, without quotes.
pub fn plain(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Servers write 0 and -1 for "not set".
pub fn positive(value: &Value) -> Option<u64> {
    value.as_u64().filter(|number| (1..1 << 40).contains(number))
}

pub fn tokens(value: &Value) -> Option<Tokens> {
    positive(value).map(Tokens)
}

pub fn text(client: &Client, value: &Value) -> Option<Text> {
    client.secrets.line(value.as_str()?)
}

/// Empty unless the value is a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
