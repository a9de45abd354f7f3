//! The fields that a user added to each request. They set the test apart, but may hold a prompt or name a person.

use serde_json::Value;

use super::REDACTED;

/// The text of a field whose name ends in one of these words is the name of a choice.
#[rustfmt::skip]
const CHOICES: &[&str] = &[
    "backend", "choice", "effort", "format", "level", "method", "modalities", "mode", "policy", "reasoning", "role",
    "samplers", "side", "strategy", "summary", "think", "thinking", "tier", "truncation", "type", "verbosity",
];

/// Not even a number is kept of these.
const PERSONAL: &[&str] = &["email", "identifier", "metadata", "phone", "user", "user_id"];

/// JSON with its numbers, flags and the names of choices, and only the length of any other text.
pub fn request_fields(json: &str) -> String {
    let fields = serde_json::Deserializer::from_str(json).into_iter::<Value>().next().and_then(Result::ok);
    match fields.map(|fields| (public("", &fields), fields)) {
        Some((public, fields)) if public == fields => json.into(),
        Some((public, _)) => public.to_string(),
        None => REDACTED.into(),
    }
}

fn public(name: &str, value: &Value) -> Value {
    match value {
        _ if PERSONAL.contains(&name) && !value.is_null() => REDACTED.into(),
        Value::String(text) if text.starts_with(REDACTED) || is_choice(name, text) => value.clone(),
        // The length keeps runs with different prompts apart.
        Value::String(text) => format!("{REDACTED} ({} characters)", text.chars().count()).into(),
        Value::Array(items) => items.iter().map(|item| public(name, item)).collect(),
        Value::Object(fields) => {
            let shown = |name: &str| if is_word(name) { name.to_owned() } else { REDACTED.into() };
            fields.iter().map(|(name, value)| (shown(name), public(name, value))).collect()
        }
        _ => value.clone(),
    }
}

fn is_choice(name: &str, text: &str) -> bool {
    name.rsplit('_').next().is_some_and(|last| CHOICES.contains(&last)) && is_word(text)
}

fn is_word(text: &str) -> bool {
    text.len() <= 40 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}
