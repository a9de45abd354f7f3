//! Which flags, variables and keys name a secret. In this field most "tokens" are text, not credentials.

use std::ops::Range;

/// Every secret's name holds one of these. With a cue of under three letters, the search is several times slower.
#[rustfmt::skip]
pub const CUES: &[&str] = &[
    "key", "Key", "KEY", "oken", "OKEN", "ecret", "ECRET", "pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "pat",
    "Pat", "PAT", "uth", "UTH", "dential", "DENTIAL", "ookie", "OOKIE", "-hft",
];

/// Before `key` or `token`, these make it a credential whatever follows.
#[rustfmt::skip]
const CREDENTIAL_KINDS: &[&str] = &[
    "access", "admin", "api", "auth", "bearer", "client", "gh", "github", "gitlab", "hf", "hub", "huggingface",
    "license", "master", "openai", "private", "refresh", "secret", "session",
];

/// Before `key` or `token`, these make it part of the model's text or of a data set.
#[rustfmt::skip]
const TEXT_KINDS: &[&str] = &[
    "audio", "bos", "cache", "cls", "column", "end", "eos", "eot", "first", "forced", "image", "input", "inter", "last",
    "mask", "max", "min", "multi", "next", "num", "output", "pad", "per", "prompt", "public", "second", "sep", "sort",
    "special", "start", "stop", "think", "unk", "video",
];

/// Anywhere in a name, these make a number after it a count.
const COUNTS: &[&str] = &["draft", "max", "min", "n", "num", "per", "spec", "speculative", "total"];

/// A name that ends so tells where a secret is or how it is used.
const ABOUT_A_SECRET: &[&str] =
    &["dir", "enabled", "file", "length", "name", "path", "required", "stdin", "ttl", "type"];

/// After `KEY` or `TOKEN` in a variable's name, these make it a quantity.
#[rustfmt::skip]
const QUANTITIES: &[&str] = &[
    "budget", "cache", "count", "dim", "id", "ids", "interval", "latency", "len", "limit", "pool", "ratio", "scale",
    "size", "threshold", "timeout", "usage", "value",
];

/// A flag that holds one of these is a switch, and takes no value.
const SWITCHES: &[&str] = &["allow", "disable", "enable", "no", "skip"];

/// Generated text can be one endless word.
const LONGEST_HALF: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// `key` or `token` alone.
    Word,
    /// As `draft_token` or `secret`.
    Likely,
    /// As `api_key` or `password`.
    Certain,
}

/// The name of a secret.
pub struct Name<'a> {
    pub spelling: &'a str,
    pub certainty: Certainty,
    pub is_flag: bool,
    /// Whether a quote opens right before it.
    pub is_quoted: bool,
}

impl<'a> Name<'a> {
    pub fn new(spelling: &'a str) -> Option<Self> {
        let has_cue = CUES.iter().any(|cue| spelling.contains(cue));
        Some(Self::after("", spelling, has_cue.then(|| certainty(spelling))??))
    }

    fn after(lead: &str, spelling: &'a str, certainty: Certainty) -> Self {
        let is_qualified = lead.ends_with(' ') && ends_in_credential_kind(lead.trim_end(), true);
        Self {
            spelling,
            certainty: if certainty == Certainty::Word && is_qualified { Certainty::Certain } else { certainty },
            // Word processors turn `--` into a dash.
            is_flag: spelling.starts_with('-') || lead.ends_with(['–', '—']),
            is_quoted: lead.ends_with(['"', '\'', '`']),
        }
    }

    /// The name of which a cue is part, and its place.
    pub fn around(text: &'a str, cue: Range<usize>) -> Option<(Range<usize>, Self)> {
        if is_about_tokens(text, &cue) {
            return None;
        }
        let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        let (before, after) = text.as_bytes().split_at(cue.start);
        let mut start = cue.start - before.iter().rev().take(LONGEST_HALF).take_while(belongs).count();
        let end = cue.start + after.iter().take(LONGEST_HALF).take_while(belongs).count();
        // In a JSON string, a line break is `\n`.
        start += usize::from(start < cue.start && text[..start].ends_with('\\') && text[start..].starts_with('n'));
        let spelling = &text[start..end];
        Some((start..end, Self::after(&text[..start], spelling, certainty(spelling)?)))
    }

    pub fn takes_many(&self) -> bool {
        self.is_flag && words(self.spelling).replace(' ', "").contains("apikey")
    }

    pub fn is_variable(&self) -> bool {
        self.spelling.contains('_') || !self.spelling.contains(char::is_lowercase)
    }

    /// Whether the value is a quantity, as in `MAX_NEW_TOKEN=128`. In prose, any short number is.
    pub fn counts(&self, value: &str, is_prose: bool) -> bool {
        let is_number = value.len() <= 9 && value.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let has = |list: &[&str]| words(self.spelling).split(' ').any(|word| list.contains(&word));
        let is_short = is_prose && value.len() <= 5;
        self.certainty < Certainty::Certain && is_number && has(&["key", "token"]) && (is_short || has(COUNTS))
    }
}

/// Result files say `tokens` and `token_…` hundreds of times, so those are dismissed before any slower work.
fn is_about_tokens(text: &str, cue: &Range<usize>) -> bool {
    &text[cue.clone()] == "oken"
        && matches!(text.as_bytes()[cue.end..], [b's' | b'i', ..] | [b'_', b'a'..=b'z', ..])
        && text[..cue.start]
            .strip_suffix(['t', 'T'])
            .is_none_or(|lead| !ends_in_credential_kind(lead.strip_suffix(['_', '-', '.']).unwrap_or(lead), false))
}

fn ends_in_credential_kind(text: &str, as_whole_word: bool) -> bool {
    let last = text.as_bytes().last().map(u8::to_ascii_lowercase);
    CREDENTIAL_KINDS.iter().filter(|kind| kind.as_bytes().last() == last.as_ref()).any(|kind| {
        let (lead, end) = text.as_bytes().split_at(text.len().saturating_sub(kind.len()));
        end.eq_ignore_ascii_case(kind.as_bytes())
            && !(as_whole_word && lead.last().is_some_and(u8::is_ascii_alphabetic))
    })
}

fn certainty(name: &str) -> Option<Certainty> {
    use Certainty::{Certain, Likely, Word};
    match name {
        "key" | "Key" | "token" | "Token" => return Some(Word),
        // llama.cpp's short form of --hf-token
        "-hft" | "--pass" | "SSHPASS" => return Some(Certain),
        _ => {}
    }
    let spelled = words(name);
    let words: Vec<&str> = spelled.split_whitespace().collect();
    let is_switch = name.starts_with('-') && words.iter().any(|word| SWITCHES.contains(word));
    if is_switch || ABOUT_A_SECRET.contains(words.last()?) {
        return None;
    }
    let is_shouted = name != "PWD" && !name.contains(|c: char| c.is_ascii_lowercase());
    let of_word = |(index, word): (usize, &&str)| {
        let before = index.checked_sub(1).map_or("", |index| words[index]);
        let (is_last, is_credential) = (index + 1 == words.len(), CREDENTIAL_KINDS.contains(&before));
        let singular = word.strip_suffix('s').unwrap_or(word);
        let glued_kind = singular.strip_suffix("key").or_else(|| singular.strip_suffix("token"));
        match *word {
            _ if matches!(singular, "key" | "token") && is_credential => Some(Certain),
            "key" | "token" | "keys" if TEXT_KINDS.contains(&before) => None,
            "key" | "token" if is_last => Some(Likely),
            "key" | "token" | "keys" if is_shouted => {
                words[index..].iter().all(|after| !QUANTITIES.contains(after)).then_some(Likely)
            }
            "auth" | "cookie" => is_last.then_some(Likely),
            "authorization" => is_last.then_some(Certain),
            "pass" | "pwd" | "pat" => (is_last && (is_shouted || is_credential)).then_some(Certain),
            _ if glued_kind.is_some_and(|start| ends_in_credential_kind(start, false)) => Some(Certain),
            _ if ["password", "passwd", "passphrase"].iter().any(|end| singular.ends_with(end)) => Some(Certain),
            _ if singular.ends_with("secret") || singular.ends_with("credential") => {
                Some(if words.len() > 1 || is_shouted || name.starts_with('-') { Certain } else { Likely })
            }
            _ => None,
        }
    };
    words.iter().enumerate().filter_map(of_word).max()
}

/// `--adminApiKey2` becomes `admin api key`.
fn words(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut after_lower_case = false;
    for c in name.chars() {
        if after_lower_case && c.is_ascii_uppercase() {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        after_lower_case = c.is_ascii_lowercase();
    }
    words
}
