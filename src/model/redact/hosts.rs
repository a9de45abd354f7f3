//! Host names, IP addresses and e-mail addresses. Most words of a command have a dot or a colon, so these are told
//! word by word, from the lists below.

use std::net::{IpAddr, Ipv4Addr};
use std::ops::Range;

/// What to do with a word that may be a host, and may be something that was meant to be read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Doubt {
    /// For commands and errors.
    Hide,
    /// For a model's name, which may have a tag such as `mistral:2407` or a publisher such as `z.ai`.
    KeepNames,
    /// For notes, which link to the web: only what lies in a private network goes.
    Keep,
}

/// The word after one of these is a host, whatever it looks like. Letter case does not count.
#[rustfmt::skip]
const BEFORE_A_HOST: &[&str] = &[
    "://", "://<redacted>@", "host=", "hostname=", "-host ", "_host ", "-addr ", "-addr=", "_addr ", "_addr=",
    "-address ", "-address=", "_address ", "_address=", "enotfound ", "eai_again ", "resolve host: ", "tcp: lookup ",
    "connect to host ", "--rpc ", "rpc=", "rpc_servers=", "host_ip=", "_hosts=", "-hosts ", "-nodelist ", "-nodelist=",
];

/// A name that ends in one of these is a host. Endings that files have too, such as `py`, `rs` and `sh`, are left out.
#[rustfmt::skip]
const DOMAINS: &[&str] = &[
    "ai", "app", "arpa", "at", "au", "be", "biz", "br", "ca", "ch", "cloud", "cn", "co", "com", "corp", "cz", "de",
    "dev", "dk", "edu", "es", "eu", "fi", "fr", "gov", "hk", "il", "in", "internal", "intranet", "io", "it", "jp", "kr",
    "lan", "local", "localdomain", "me", "net", "nl", "no", "nz", "org", "ru", "se", "sg", "svc", "tech", "tw", "uk",
    "us", "xyz",
];

/// A name that ends in one of these is in a private network.
const PRIVATE_DOMAINS: &[&str] = &[
    ".corp",
    ".fritz.box",
    ".home.arpa",
    ".internal",
    ".intranet",
    ".lan",
    ".local",
    ".localdomain",
    ".svc",
    ".ts.net",
];

/// After one of these words, four numbers with dots are a version.
#[rustfmt::skip]
const BEFORE_A_VERSION: &[&str] = &[
    "adrenalin", "agesa", "amdgpu", "amdvlk", "bios", "build", "cann", "cublas", "cuda", "cudnn", "driver", "drivers",
    "firmware", "hip", "kernel", "linux", "mesa", "nccl", "oneapi", "openvino", "os", "radv", "release", "rocblas",
    "rocm", "sdk", "tensorrt", "vbios", "version", "vulkan",
];

/// These take `account@host`.
const REMOTE_SHELLS: &[&str] =
    &["autossh", "mosh", "plink", "pscp", "rsync", "scp", "sftp", "ssh", "ssh-copy-id", "sshfs"];

/// After a name that ends so, a number is a line and no port.
#[rustfmt::skip]
const FILES: &[&str] = &[
    "c", "cc", "cpp", "cu", "cuh", "go", "h", "hpp", "java", "jinja", "js", "json", "log", "m", "md", "metal", "mjs",
    "py", "pyx", "rs", "sh", "toml", "ts", "txt", "yaml", "yml",
];

/// These tell nothing about the user, and a command needs them to be repeated.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "codeberg.org", "docker.io", "docs.vllm.ai", "download.pytorch.org", "ghcr.io", "github.com", "gitlab.com", "hf.co",
    "host.docker.internal", "huggingface.co", "localhost", "modelscope.cn", "nvcr.io", "ollama.com", "pypi.org",
    "quay.io", "registry.ollama.ai", "wheels.vllm.ai",
];

/// The stretches to hide, which may overlap.
pub fn hosts(text: &str, doubt: Doubt) -> Vec<Range<usize>> {
    let named = runs(text, is_name_byte)
        .filter(|name| is_host(&text[..name.start], &text[name.clone()], &text[name.end..], doubt));
    let numbers = runs(text, |byte| byte.is_ascii_digit() || byte == b'.').filter_map(|run| ipv4_in(text, run));
    let with_colons = runs(text, |byte| byte.is_ascii_hexdigit() || byte == b':').filter_map(|run| ipv6_in(text, run));
    let is_hidden = |address: &Range<usize>| {
        let has_port = port(&text[address.end..]).is_some();
        doubt != Doubt::Keep || has_port || text[address.clone()].parse().is_ok_and(is_private)
    };
    named.chain(numbers.chain(with_colons).filter(is_hidden)).collect()
}

/// Where `ssh` and its kin connect to, with the account, and the `ann@gpu17` of a shell's prompt.
pub fn logins(text: &str, doubt: Doubt) -> Vec<Range<usize>> {
    /// The options of `ssh` that take a value.
    const WITH_VALUE: &str = "BbcDEeFIiJLlmOoPpQRSWw";
    let (mut logins, mut program, mut last) = (Vec::new(), None, 0..0);
    // Whether the next word that is no option is where `ssh` connects to.
    let mut awaits_host = false;
    for range in runs(text, |byte| is_name_byte(byte) || b"@/~$=".contains(&byte)) {
        let (word, gap, before) = (&text[range.clone()], &text[last.end..range.start], &text[last.clone()]);
        if gap.contains([';', '|', '&']) || (gap.contains('\n') && !gap.contains('\\')) {
            (program, awaits_host) = (None, false);
        }
        let option = before.strip_prefix('-').and_then(|letters| letters.chars().last());
        let is_value = option.is_some_and(|letter| WITH_VALUE.contains(letter)) || !gap.contains([' ', '\n']);
        let is_prompt = text[range.end..].starts_with(":~") || text[range.end..].starts_with(":/");
        let is_login = word.contains('@') && !word.starts_with("git@") && !word.contains('/');
        let is_bare_host = awaits_host && !word.starts_with('-') && (!is_value || matches!(option, Some('l' | 'J')));
        if (is_login && (program.is_some() || is_prompt)) || (is_bare_host && !["host", "localhost"].contains(&word)) {
            logins.push(range.clone());
        }
        awaits_host &= word.starts_with('-') || is_value;
        if REMOTE_SHELLS.contains(&word) {
            let is_command = word == "ssh" && text[range.end..].starts_with(' ');
            (program, awaits_host) = (Some(word), is_command && doubt != Doubt::Keep);
        }
        last = range;
    }
    logins
}

/// The list after `-H` or `--host` in an MPI command, such as `gpu1:2,gpu2:2`.
pub fn mpi_hosts(text: &str) -> Vec<Range<usize>> {
    let (mut lists, mut is_mpi, mut before) = (Vec::new(), false, "");
    for range in runs(text, |byte| is_name_byte(byte) || b":,".contains(&byte)) {
        let word = &text[range.clone()];
        if is_mpi && ["-H", "-host", "--host", "-hosts"].contains(&before) {
            let tells = |part: &str| {
                !["host", "localhost", "127.0.0.1", "0.0.0.0"].contains(&part) && part.parse::<u32>().is_err()
            };
            lists.extend(word.split([':', ',']).any(tells).then_some(range));
        }
        is_mpi |= ["mpirun", "mpiexec"].contains(&word);
        before = word;
    }
    lists
}

pub fn mail_addresses(text: &str) -> Vec<Range<usize>> {
    let is_address = |word: &Range<usize>| {
        text[word.clone()].rsplit_once('@').is_some_and(|(account, host)| {
            let has_domain = ending(host).is_some_and(|end| !FILES.contains(&end) && end != "gguf" && end != "png");
            let is_private = account != "git" && host != "localhost";
            !account.is_empty() && is_private && (has_domain || host.parse::<Ipv4Addr>().is_ok())
        })
    };
    runs(text, |byte| is_name_byte(byte) || b"@+%".contains(&byte)).filter(is_address).collect()
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.".contains(&byte)
}

/// The longest stretches of such bytes, without the dots at their ends.
fn runs(text: &str, belongs: fn(u8) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    text.as_bytes().split(move |byte| !belongs(*byte)).filter_map(move |run| {
        let start = next;
        next += run.len() + 1;
        Some(
            start + run.iter().position(|byte| *byte != b'.')?..start + run.iter().rposition(|byte| *byte != b'.')? + 1,
        )
    })
}

fn is_host(lead: &str, name: &str, rest: &str, doubt: Doubt) -> bool {
    if name.starts_with('-') || PUBLIC.contains(&name) || name.parse::<IpAddr>().is_ok() || lead.ends_with("hf://") {
        return false;
    }
    // A share on Windows, as `\\nas\models`.
    let starts_word = |before: &str| before.is_empty() || before.ends_with([' ', '\n', '=', '"', '\'', '`']);
    if lead.strip_suffix(r"\\").is_some_and(starts_word) && rest.starts_with('\\') && name.len() > 1 {
        return true;
    }
    if doubt == Doubt::Keep {
        let is_bare = !name.contains('.') && ["http://", "https://", "--host "].iter().any(|cue| lead.ends_with(cue));
        let is_file = lead.ends_with('.') || (lead.ends_with('/') && !lead.ends_with("//"));
        return is_bare || (!is_file && PRIVATE_DOMAINS.iter().any(|domain| name.ends_with(domain)));
    }
    let unquoted = lead.strip_suffix(['"', '\'']).unwrap_or(lead).as_bytes();
    let follows =
        |cue: &&str| unquoted[unquoted.len().saturating_sub(cue.len())..].eq_ignore_ascii_case(cue.as_bytes());
    if BEFORE_A_HOST.iter().any(follows) {
        return true;
    }
    let port = port(rest);
    let may_be_name = doubt == Doubt::KeepNames && (!rest.contains('/') || name.ends_with(".ai"));
    match ending(name) {
        Some(end) if FILES.contains(&end) => port.is_some() && name.matches('.').count() > 1 && !lead.ends_with('/'),
        Some(_) if may_be_name => PRIVATE_DOMAINS.iter().any(|domain| name.ends_with(domain)),
        Some(end) => port.is_some() || (DOMAINS.contains(&end.to_ascii_lowercase().as_str()) && !is_version(name)),
        None => {
            name.contains(|c: char| c.is_ascii_alphabetic())
                && !may_be_name
                && port.is_some_and(|port| port >= 1000 || matches!(port, 80 | 443))
        }
    }
}

/// The port at the start of what follows a host.
fn port(rest: &str) -> Option<u32> {
    let digits = rest.strip_prefix(':')?.split(|c: char| !c.is_ascii_alphanumeric()).next()?;
    digits.parse().ok().filter(|port| *port < 100_000)
}

fn is_private(address: IpAddr) -> bool {
    match address {
        // Tailscale gives out 100.64.0.0/10.
        IpAddr::V4(ip) => ip.is_private() || ip.is_link_local() || matches!(ip.octets(), [100, 64..128, ..]),
        IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
    }
}

/// The letters after the last dot.
fn ending(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(_, end)| end).filter(|end| end.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// As `0.11.dev`.
fn is_version(name: &str) -> bool {
    name.rsplit('.').nth(1).is_some_and(|label| label.bytes().all(|byte| byte.is_ascii_digit()))
}

fn ipv4_in(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let end = text[run.clone()].match_indices('.').nth(3).map_or(run.end, |(at, _)| run.start + at);
    let lead = &text[..run.start];
    let is_version = || {
        let near = &lead[lead.ceil_char_boundary(lead.len().saturating_sub(40))..];
        let mut words = near.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let is_announced = words.next().is_some_and(|word| BEFORE_A_VERSION.contains(&word.to_lowercase().as_str()));
        let is_plain =
            port(&text[end..]).is_none() && !lead.ends_with("//") && !text[run.start..].starts_with("192.168.");
        lead.ends_with("==")
            || lead.ends_with(char::is_alphabetic)
            || text[run.start..].starts_with("0.")
            || (is_plain && (is_announced || near.contains("version=")))
    };
    (tells_something(&text[run.start..end]) && !is_version()).then_some(run.start..end)
}

fn ipv6_in(text: &str, run: Range<usize>) -> Option<Range<usize>> {
    let is_in_word = text[run.end..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
    let address = text[run.clone()].trim_end_matches(':');
    // A word before the address may end in a colon of its own.
    let mut readings = [Some(address), address.split_once(':').map(|(_, rest)| rest)].into_iter().flatten();
    let found = readings.find(|reading| reading.parse::<IpAddr>().is_ok())?;
    let end = run.start + address.len();
    (!is_in_word && tells_something(found)).then_some(end - found.len()..end)
}

/// Loopback and `0.0.0.0` do not.
fn tells_something(address: &str) -> bool {
    address.parse::<IpAddr>().is_ok_and(|ip| !ip.is_loopback() && !ip.is_unspecified())
}
