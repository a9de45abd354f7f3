//! Takes secrets, home directories and hosts out of free text, and leaves every other character alone.
//! Where text can be read two ways, the reading that hides more wins. Start at the table in `rules`.

mod comments;
mod hosts;
mod judge;
mod names;
mod request;
mod rules;
mod scan;

use std::ops::Range;
use std::sync::LazyLock;

pub use comments::without_comments;
pub use hosts::Doubt;
pub use judge::{REDACTED, Style};
use names::Name;
pub use request::request_fields;
use scan::Scanner;

static SECRETS: LazyLock<Scanner> = LazyLock::new(|| Scanner::new(rules::SECRETS));
static HOMES: LazyLock<Scanner> = LazyLock::new(|| Scanner::new(rules::HOMES));
static ACCOUNTS: LazyLock<Scanner> = LazyLock::new(|| Scanner::new(rules::ACCOUNTS));

pub fn redact(text: String, style: Style) -> String {
    let secrets = SECRETS.find(&text, style).collect();
    let text = replace(text, secrets, REDACTED);
    if memchr::memchr3(b'/', b'\\', b'~', text.as_bytes()).is_none() {
        return text;
    }
    let homes = HOMES.find(&text, style).collect();
    let text = replace(text, homes, "$HOME");
    let accounts = ACCOUNTS.find(&text, style).collect();
    replace(text, accounts, "$USER")
}

pub fn hide_addresses(text: &str, doubt: Doubt) -> String {
    let text = replace(text.into(), [hosts::logins(text, doubt), hosts::mpi_hosts(text)].concat(), "<host>");
    let mail = if doubt == Doubt::Keep { Vec::new() } else { hosts::mail_addresses(&text) };
    let text = replace(text, mail, "<email>");
    let hosts = hosts::hosts(&text, doubt);
    replace(text, hosts, "<host>")
}

/// Whether the value of an option is a secret by the option's name.
pub fn is_secret_option(name: &str, value: &str) -> bool {
    Name::new(name).is_some_and(|name| !name.counts(value, false))
}

/// Where a command has secrets.
pub fn secrets_in(text: &str) -> Vec<Range<usize>> {
    SECRETS.find(text, Style::Strict).collect()
}

/// Whether a file's text holds a secret anywhere, also in fields that no reader copies.
pub fn holds_secret(text: &str) -> bool {
    secrets_in_file(text).next().is_some()
}

/// The lines, from 1 and in order, for which [`holds_secret`] holds.
pub fn lines_with_secrets(text: &str) -> Vec<usize> {
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(at, _)| at).collect();
    let lines = secrets_in_file(text).map(|secret| line_ends.partition_point(|end| *end < secret.start) + 1);
    lines.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// Any file may hold notes or generated text, so each is read as prose.
fn secrets_in_file(text: &str) -> impl Iterator<Item = Range<usize>> {
    SECRETS.find(text, Style::Prose).filter(|secret| !judge::is_placeholder(&text[secret.clone()]))
}

/// Overlapping spans become one replacement.
fn replace(text: String, mut spans: Vec<Range<usize>>, replacement: &str) -> String {
    if spans.is_empty() {
        return text;
    }
    spans.sort_by_key(|span| span.start);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans {
        if let Some(between) = text.get(copied..span.start) {
            result += between;
            result += replacement;
        }
        copied = copied.max(span.end);
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests;
