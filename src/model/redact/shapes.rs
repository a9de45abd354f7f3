//! Secrets that give themselves away without a name.

use std::ops::Range;

/// Every shape without a prefix holds one of these.
pub const CUES: &[&str] = &["earer ", "://", "PRIVATE"];

/// A provider's prefix, and the fewest characters that follow it in a real token.
#[rustfmt::skip]
const PREFIXES: [(&str, usize); 22] = [
    ("hf_", 20), ("sk-", 8), ("sk_live_", 10), ("ghp_", 20), ("gho_", 20), ("ghu_", 20), ("ghs_", 20), ("ghr_", 20),
    ("github_pat_", 20), ("glpat-", 16), ("xoxb-", 10), ("xoxp-", 10), ("AKIA", 16), ("ASIA", 16), ("AIza", 30),
    ("nvapi-", 20), ("gsk_", 20), ("xai-", 30), ("r8_", 30), ("rpa_", 30), ("dckr_pat_", 16), ("eyJ", 30),
];

pub fn prefixes() -> impl Iterator<Item = &'static str> {
    PREFIXES.iter().map(|(prefix, _)| *prefix)
}

pub fn find(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut plain_until = 0;
    for (at, byte) in bytes.iter().enumerate() {
        let starts_word = byte.is_ascii_alphabetic() && (at == 0 || !bytes[at - 1].is_ascii_alphanumeric());
        if at < plain_until {
            continue;
        }
        let span = match byte {
            b':' => url_credentials(text, at),
            b'-' => private_key(text, at),
            _ if starts_word => provider_token(text, at).or_else(|| bearer_token(text, at)),
            _ => None,
        };
        if let Some(span) = span {
            plain_until = span.end;
            found.push(span);
        }
    }
    found
}

fn length_while(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

fn provider_token(text: &str, at: usize) -> Option<Range<usize>> {
    let (prefix, least) = PREFIXES.iter().find(|(prefix, _)| text[at..].starts_with(prefix))?;
    let rest = &text[at + prefix.len()..];
    let is_jwt = *prefix == "eyJ";
    let length = length_while(rest, |c| c.is_ascii_alphanumeric() || c == '_' || c == '-' || (is_jwt && c == '.'));
    let body = rest[..length].trim_end_matches('.');
    // `hf_hub_enable_transfer_2` is made of words; a token has a long unbroken stretch.
    let unbroken = body.split(['_', '-']).map(str::len).max().unwrap_or(0);
    let looks_random =
        unbroken >= 16 || (*prefix != "hf_" && body.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase()));
    (body.len() >= *least && looks_random).then_some(at..at + prefix.len() + body.len())
}

fn bearer_token(text: &str, at: usize) -> Option<Range<usize>> {
    text.get(at..at + 7).filter(|word| word.eq_ignore_ascii_case("bearer "))?;
    let rest = text[at + 7..].trim_start_matches(' ');
    let token =
        rest[..length_while(rest, |c| c.is_ascii_alphanumeric() || "-._~+/=".contains(c))].trim_end_matches('.');
    let is_prose = token.len() < 16 && token.chars().all(|c| c.is_ascii_lowercase());
    let start = text.len() - rest.len();
    (!is_prose).then_some(start..start + token.len())
}

/// `https://user:password@host`, where the password may hold `@` or `/`.
fn url_credentials(text: &str, at: usize) -> Option<Range<usize>> {
    const LONGEST: usize = 2048;
    let rest = text[at..].strip_prefix("://")?;
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let url = &rest[..length_while(rest, |c| !c.is_whitespace() && c != '"')];
    let authority = url.split('/').next()?;
    let end = authority.rfind('@').or_else(|| {
        let (_, port) = authority.rsplit_once(':').filter(|_| !authority.starts_with('['))?;
        url.find('@').filter(|_| !port.starts_with(|c: char| c.is_ascii_digit() || c == '$'))
    })?;
    (end > 0 && &url[..end] != "git").then_some(at + 3..at + 3 + end)
}

fn private_key(text: &str, at: usize) -> Option<Range<usize>> {
    const MARK: &str = "PRIVATE KEY-----";
    let rest = text[at..].strip_prefix("-----BEGIN ")?;
    let body = &rest[rest[..rest.floor_char_boundary(40)].find(MARK)? + MARK.len()..];
    let length = body.find(MARK).map_or(body.len(), |end| end + MARK.len());
    Some(at..text.len() - body.len() + length)
}
