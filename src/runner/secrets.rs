//! Values known to be private. Redaction goes by names and shapes; a server can echo a key with neither.

use crate::model::{REDACTED, Text};

/// A shorter value, such as the key `x`, also occurs inside harmless words.
pub const UNMISTAKABLE_LENGTH: usize = 8;

#[derive(Clone)]
pub struct Secrets {
    keys: Vec<String>,
    /// Parts of the server's address, and short headers. Either may well be the model's name too, so only messages lose them.
    address: Vec<String>,
}

impl Secrets {
    pub fn new<'a>(keys: impl IntoIterator<Item = &'a str>) -> Self {
        Self { keys: Vec::new(), address: Vec::new() }.and(keys)
    }

    pub fn and<'a>(mut self, keys: impl IntoIterator<Item = &'a str>) -> Self {
        self.keys.extend(keys.into_iter().map(String::from));
        self
    }

    pub fn hiding<'a>(self, address: impl IntoIterator<Item = &'a str>) -> Self {
        Self { address: address.into_iter().map(String::from).collect(), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    pub fn remove_from(&self, text: &str) -> String {
        self.keys.iter().fold(text.into(), |text, key| without(&text, key))
    }

    pub fn line(&self, text: &str) -> Option<Text> {
        Text::line(&self.remove_from(text))
    }

    pub fn message(&self, text: &str) -> Text {
        Text::message(&self.address.iter().fold(self.remove_from(text), |text, part| without(&text, part)))
    }
}

fn without(text: &str, secret: &str) -> String {
    if secret.is_empty() {
        return text.into();
    }
    let mut kept = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let in_word = text[..start].ends_with(char::is_alphanumeric) || text[end..].starts_with(char::is_alphanumeric);
        if secret.len() >= UNMISTAKABLE_LENGTH || !in_word {
            kept += &text[copied..start];
            kept += REDACTED;
            copied = end;
        }
    }
    kept + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_key_is_removed_only_where_it_stands_alone() {
        let secrets = Secrets::new(["x", "plumtree9"]);
        assert_eq!(secrets.remove_from("mixtral got x, Aplumtree9B"), "mixtral got <redacted>, A<redacted>B");
    }
}
