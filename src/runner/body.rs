//! The JSON of a request.

use serde_json::{Map, Value, json};

use super::prompt::Prompt;
use super::stream::Request;

/// Keys that `--extra-body` may not set, because the measurement depends on them.
pub const RESERVED_KEYS: [&str; 7] =
    ["model", "messages", "stream", "n", "max_tokens", "max_completion_tokens", "temperature"];

/// Which optional fields a server accepts. Strict ones refuse what they do not know.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// The fields that open-source engines add for benchmarks.
    Extended,
    Standard,
    /// Standard, with `max_completion_tokens` in place of `max_tokens`.
    Renamed,
    Minimal,
}

impl Dialect {
    pub const RICHEST_FIRST: [Self; 4] = [Self::Extended, Self::Standard, Self::Renamed, Self::Minimal];
}

#[derive(Clone)]
pub struct Template {
    pub model: String,
    pub dialect: Dialect,
    /// llama.cpp's stand-in for running usage. vLLM would log a warning about it for every request.
    pub asks_for_timings: bool,
    pub temperature: Option<f64>,
    pub extra: Map<String, Value>,
}

impl Template {
    pub fn request(&self, prompt: Prompt, max_tokens: u64) -> Request {
        let mut body = self.options();
        body["model"] = json!(self.model);
        body["messages"] = json!([{ "role": "user", "content": prompt.text() }]);
        body[if self.dialect == Dialect::Renamed { "max_completion_tokens" } else { "max_tokens" }] = json!(max_tokens);
        Request { body: body.to_string().into(), max_tokens }
    }

    pub fn ignores_end_of_text(&self) -> bool {
        self.options()["ignore_eos"] == true
    }

    fn options(&self) -> Value {
        let mut body = json!({ "stream": true });
        if self.dialect != Dialect::Minimal {
            body["stream_options"] = json!({ "include_usage": true });
        }
        if self.dialect == Dialect::Extended {
            body["stream_options"]["continuous_usage_stats"] = json!(true);
            body["ignore_eos"] = json!(true);
            if self.asks_for_timings {
                body["timings_per_token"] = json!(true);
            }
        }
        if let Some(temperature) = self.temperature {
            body["temperature"] = json!(temperature);
        }
        patch(&mut body, &self.extra);
        body
    }
}

/// A JSON merge patch: objects merge, and null removes a key.
fn patch(target: &mut Value, changes: &Map<String, Value>) {
    let Value::Object(target) = target else { return };
    for (key, change) in changes {
        match (target.get_mut(key), change) {
            (_, Value::Null) => drop(target.remove(key)),
            (Some(inner @ Value::Object(_)), Value::Object(changes)) => patch(inner, changes),
            _ => drop(target.insert(key.clone(), change.clone())),
        }
    }
}
