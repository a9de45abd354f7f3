//! Home directories, hosts and addresses.

use std::net::{IpAddr, SocketAddr};
use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

const HOST: &str = "<host>";

/// The part of each path up to and including the account's name.
pub fn homes(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (at, _) in text.match_indices(['/', '\\']) {
        let rest = &text[at + 1..];
        let is_top = !text[..at].ends_with(is_segment_char);
        let windows_or_mac = under(rest, "Users").or_else(|| under(rest, "users").filter(|_| is_top));
        let end = if let Some(account) = windows_or_mac.or_else(|| under(rest, "home")) {
            let length = account_length(account, windows_or_mac.is_some());
            (length > 0).then_some(text.len() - account.len() + length)
        } else {
            // After a colon, `/root` is the container's side of a volume and must stay as it is.
            let is_root = rest.strip_prefix("root").is_some_and(|after| !after.starts_with(is_segment_char));
            let stands_first = !text[..at].ends_with(|c| is_segment_char(c) || ":/})~>".contains(c));
            (is_root && stands_first && text[at..].starts_with('/')).then_some(at + 5)
        };
        found.extend(end.and_then(|end| Some(path_start(text, at)?..end)));
    }
    found
}

fn under<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let numbered = path.strip_prefix(folder)?.trim_start_matches(|c: char| c.is_ascii_digit());
    Some(numbered.strip_prefix(['/', '\\'])?.trim_start_matches('\\'))
}

fn is_segment_char(c: char) -> bool {
    c.is_alphanumeric() || "._-@+".contains(c)
}

/// Windows accounts are often a full name with spaces.
fn account_length(path: &str, windows: bool) -> usize {
    let up_to = |belongs: fn(char) -> bool| path.find(|c| !belongs(c)).unwrap_or(path.len());
    let spaced = up_to(|c| is_segment_char(c) || c == ' ');
    if windows && path[spaced..].starts_with(['\\', '/']) && is_full_name(&path[..spaced]) {
        return spaced;
    }
    path[..up_to(is_segment_char)].trim_end_matches('.').len()
}

fn is_full_name(words: &str) -> bool {
    words.split(' ').skip(1).all(|word| word.starts_with(char::is_uppercase))
}

/// Where the absolute path that runs through `at` begins. `None` for web addresses and relative paths.
fn path_start(text: &str, at: usize) -> Option<usize> {
    const LONGEST: usize = 256;
    let near = text.ceil_char_boundary(at.saturating_sub(LONGEST));
    let start = near + text[near..at].trim_end_matches(|c| is_segment_char(c) || c == '/' || c == '\\').len();
    let (before, path) = text.split_at(start);
    if let Some(scheme) = before.strip_suffix(':') {
        let letters = scheme.len() - scheme.trim_end_matches(|c| is_segment_char(c) || c == '/').len();
        let is_drive = letters == 1 && scheme.ends_with(|c: char| c.is_ascii_alphabetic());
        if is_drive {
            return Some(start - 2);
        }
        if path.starts_with("//") {
            return scheme.ends_with("file").then_some(start + 2).filter(|start| *start <= at);
        }
    }
    let follows_port = path.starts_with(|c: char| c.is_ascii_digit());
    let already_home = before.ends_with(['$', '~', '}']);
    let is_absolute = path.starts_with(['/', '\\', '-']) || path.starts_with("..");
    (is_absolute && !follows_port && !already_home).then(|| start + path.find(['/', '\\']).unwrap_or(0))
}

/// Hides hosts in URLs, `name:port` pairs and IP addresses. Loopback and `0.0.0.0` tell nothing, and stay.
pub fn hide_addresses(text: &str) -> String {
    static CANDIDATES: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let after_a_cue = r#"(://(?:<redacted>@)?|\bhost(?:name)?=['"]?|[-_](?:host|addr|address)[ =])([\w.-]+)"#;
        let with_a_port = r"\b([A-Za-z][\w.-]*):\d{4,5}\b|\b([\w.-]+\.(?:corp|internal|lan|local))\b";
        let numeric = r"(?:==)?\b\d{1,3}(?:\.\d{1,3}){3}\b|[0-9a-fA-F]*:[0-9a-fA-F]*:[0-9a-fA-F:]*[0-9a-fA-F]\b";
        Regex::new(&format!("{after_a_cue}|{with_a_port}|{numeric}")).ok()
    });
    let Some(candidates) = &*CANDIDATES else { return HOST.into() };
    let hidden = candidates.replace_all(text, |found: &Captures| {
        let whole = &found[0];
        match (found.get(2), found.get(3).or(found.get(4))) {
            (Some(host), _) if !tells_nothing(host.as_str()) => format!("{}{HOST}", &found[1]),
            (_, Some(host)) if !tells_nothing(host.as_str()) => format!("{HOST}{}", &whole[host.len()..]),
            (None, None) if address(whole).is_some() && !tells_nothing(whole) => HOST.into(),
            _ => whole.to_owned(),
        }
    });
    hidden.into_owned()
}

fn address(host: &str) -> Option<IpAddr> {
    host.parse().ok().or_else(|| host.parse::<SocketAddr>().ok().map(|socket| socket.ip()))
}

fn tells_nothing(host: &str) -> bool {
    host == "localhost" || address(host).is_some_and(|ip| ip.is_loopback() || ip.is_unspecified())
}
