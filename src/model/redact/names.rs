//! Which flags, variables and keys name a secret. In this field most "tokens" are text, not credentials.

/// Every secret name holds one of these where a value follows it. The search is fast only while each has three
/// letters that are rare in result files, so `token` is known by its end.
#[rustfmt::skip]
pub const CUES: &[&str] = &[
    "key", "Key", "KEY", "ecret", "ECRET", "ssw", "ASS", "ssphrase", "dential", "DENTIAL", "uthorization",
    "TOKEN", "Token", "en\"", "en'", "en\\", "en=", "en:", "en ", "-hft",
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
    "mask", "max", "min", "next", "num", "output", "pad", "per", "prompt", "public", "second", "sep", "sort", "special",
    "start", "stop", "think", "unk", "video",
];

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

const ALWAYS_SECRET: &[&str] = &["secret", "password", "passwd", "passphrase", "credential"];

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Bounded, because generated text can be one endless word.
pub fn name_around(text: &str, at: usize) -> &str {
    let belongs = |byte: &&u8| is_name_char(char::from(**byte));
    let (before, after) = text.as_bytes().split_at(at);
    &text[at - before.iter().rev().take(64).take_while(belongs).count()
        ..at + after.iter().take(64).take_while(belongs).count()]
}

pub fn is_credential_kind(word: &str) -> bool {
    CREDENTIAL_KINDS.iter().any(|kind| word.eq_ignore_ascii_case(kind))
}

pub fn is_secret_name(name: &str) -> bool {
    if name == "-hft" {
        return true; // llama.cpp's short form of --hf-token
    }
    if !might_be_secret(name) {
        return false;
    }
    let spelled = separate_words(name);
    let words: Vec<&str> = spelled.split_whitespace().collect();
    let Some(last) = words.last() else { return false };
    if ABOUT_A_SECRET.contains(last) || (name.starts_with('-') && words.iter().any(|word| SWITCHES.contains(word))) {
        return false;
    }
    let shouted = name != "PWD" && !name.contains(|c: char| c.is_ascii_lowercase());
    words.iter().enumerate().any(|(index, word)| {
        let before = index.checked_sub(1).map_or("", |index| words[index]);
        let is_last = index + 1 == words.len();
        let singular = word.strip_suffix('s').unwrap_or(word);
        match (*word, singular) {
            ("key" | "token", _) if is_last => !TEXT_KINDS.contains(&before),
            ("key" | "token" | "keys", _) if shouted && !is_credential_kind(before) => {
                !TEXT_KINDS.contains(&before) && !words[index..].iter().any(|after| QUANTITIES.contains(after))
            }
            (_, "key" | "token") => is_credential_kind(before),
            ("auth" | "authorization" | "cookie", _) => is_last,
            ("pass" | "pwd" | "pat", _) => is_last && (shouted || is_credential_kind(before) || name == "--pass"),
            _ => {
                let glued = singular.strip_suffix("key").or_else(|| singular.strip_suffix("token"));
                glued.is_some_and(|start| CREDENTIAL_KINDS.iter().any(|kind| start.ends_with(kind)))
                    || ALWAYS_SECRET.iter().any(|secret| singular.ends_with(secret))
            }
        }
    })
}

/// Spares ordinary words the allocations above.
fn might_be_secret(name: &str) -> bool {
    const STEMS: [&[u8; 3]; 9] = [b"key", b"tok", b"sec", b"pas", b"pwd", b"pat", b"aut", b"cre", b"coo"];
    name.as_bytes().windows(3).any(|letters| STEMS.iter().any(|stem| letters.eq_ignore_ascii_case(*stem)))
}

/// `--adminApiKey2` becomes `admin api key`.
fn separate_words(name: &str) -> String {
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
