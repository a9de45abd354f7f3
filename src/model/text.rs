//! Free text that is safe to publish.

use std::fmt;
use std::ops::Deref;

use super::redact::{self, Doubt, REDACTED, Style};

/// Text without secrets, home directories or control characters. Every constructor redacts, so a
/// run cannot hold text that went round it. It still needs escaping for each output.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(Box<str>);

/// The key of the fields that `run --extra-body` adds to each request.
pub const REQUEST_FIELDS: &str = "extra_request_fields";

/// A message from a server can be a whole page.
const MESSAGE_CHARS: usize = 300;

impl Text {
    /// One line, such as a name or a reason of our own wording.
    pub fn new(text: &str) -> Self {
        let text = redact::redact(printable(text), Style::Strict);
        let has_breaks = memchr::memchr2(b'\n', b'\t', text.as_bytes()).is_some();
        Self(if has_breaks { text.replace(['\n', '\t'], " ") } else { text }.trim().into())
    }

    /// A number is no secret, so it skips the search for one.
    pub fn of_number(number: f64) -> Self {
        Self(number.to_string().into())
    }

    /// As [`Text::new`], but `None` when blank.
    pub fn line(text: &str) -> Option<Self> {
        Self::new(text).unless_blank()
    }

    /// A command, which keeps its lines but not its hosts and addresses. `None` when blank.
    pub fn block(text: &str) -> Option<Self> {
        Self::lines(text, Style::Strict).map(|command| command.without_addresses())
    }

    /// Notes and descriptions as their author wrote them. They lose their comments and private hosts too.
    pub fn markdown(text: &str) -> Option<Self> {
        let shown = Self::prose(&redact::without_comments(&printable(text)))?;
        Some(Self(redact::hide_addresses(&shown, Doubt::Keep).into()))
    }

    /// Sentences, which keep their lines and links, and lose only what looks like a secret.
    pub fn prose(text: &str) -> Option<Self> {
        Self::lines(text, Style::Prose)
    }

    fn lines(text: &str, style: Style) -> Option<Self> {
        Self(redact::redact(printable(text), style).trim_start_matches('\n').trim_end().into()).unless_blank()
    }

    /// What a server or another tool said, shortened, and without the hosts and addresses that errors quote.
    pub fn message(text: &str) -> Self {
        let whole = Self::new(text).without_addresses();
        match whole.char_indices().nth(MESSAGE_CHARS) {
            Some((end, _)) => Self::new(&format!("{}…", &whole[..end])),
            None => whole,
        }
    }

    /// The value of a named option, which is a secret if the name says so.
    pub fn value_of(name: &str, value: &str) -> Option<Self> {
        Self::line(if redact::is_secret_option(name, value) { REDACTED } else { value })
    }

    /// For text that a machine wrote, where nobody chose to publish an address.
    pub fn without_addresses(&self) -> Self {
        Self(redact::hide_addresses(&self.0, Doubt::Hide).into())
    }

    /// What may be published of a value that a tool recorded under a key. `None` if that is all of it.
    pub fn as_recorded(&self, key: &str) -> Option<Self> {
        let may_name_host =
            self.contains(['.', ':', '@']) || ["host", "addr", "rpc"].iter().any(|cue| key.contains(cue));
        let public = if key == REQUEST_FIELDS {
            redact::request_fields(self)
        } else if may_name_host && !matches!(self.as_str(), "true" | "false") && self.parse::<f64>().is_err() {
            let doubt = match key {
                // It is there to be followed.
                "repository" => Doubt::Keep,
                _ if key.ends_with("model") => Doubt::KeepNames,
                _ => Doubt::Hide,
            };
            // The key tells a version from an address, and a bare host from any other word.
            redact::hide_addresses(&format!("{key}={self}"), doubt).split_once('=')?.1.into()
        } else {
            return None;
        };
        (public != self.as_str()).then(|| Self(public.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn unless_blank(self) -> Option<Self> {
        (!self.0.is_empty()).then_some(self)
    }
}

/// Drops what could steer a terminal, break XML or reorder the text around it.
/// Runs before redaction, so that an invisible character cannot hide a secret's name.
fn printable(text: &str) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.into();
    }
    let mut kept = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\n' | '\t' => kept.push(c),
            '\r' if chars.peek() == Some(&'\n') => {}
            '\r' | '\u{b}' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}' => kept.push('\n'),
            '\u{1b}' if chars.next_if_eq(&'[').is_some() => {
                while chars.next_if(|c| c.is_ascii_digit() || *c == ';').is_some() {}
                chars.next_if(char::is_ascii_alphabetic);
            }
            '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {}
            _ if c.is_control() => {}
            _ => kept.push(c),
        }
    }
    kept
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Text {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Text {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}
