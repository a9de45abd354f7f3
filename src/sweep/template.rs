//! Commands as words, with `{key}` in them. Splitting comes first, so no value can add a word or reach a shell.

use std::collections::BTreeMap;

/// How far a name's words may use other names.
const DEEPEST: usize = 3;

/// What stands for a `{key}`.
#[derive(Debug, Clone)]
pub enum Filling {
    /// Stays within its word, whatever it holds.
    Value(String),
    /// The plan's own text, which may use other keys. As a word by itself it becomes `words`.
    Named { text: String, words: Vec<String> },
}

pub type Fillings<'a> = BTreeMap<&'a str, &'a Filling>;

/// As a POSIX shell would, but with nothing expanded. The error completes "this command".
pub fn split(command: &str) -> Result<Vec<String>, String> {
    let joined = command.replace("\\\r\n", "").replace("\\\n", "").replace("\r\n", "\n");
    // There a backslash parts folders.
    let joined = if cfg!(windows) { joined.replace('\\', r"\\") } else { joined };
    let words = shlex::split(&joined).ok_or("has a quote that is not closed")?;
    match words.iter().find(|word| ["|", "||", "&&", "&", ">", ">>", "2>", "&>", "2>&1"].contains(&word.as_str())) {
        Some(sign) => Err(format!("has `{sign}`, but no shell runs it. Put it in a script, or write sh -c '…'")),
        None => Ok(words),
    }
}

pub fn placeholder(key: &str) -> String {
    format!("{{{key}}}")
}

pub fn fill_words(words: &[String], fillings: &Fillings) -> Vec<String> {
    words_within(words, fillings, DEEPEST)
}

pub fn fill(text: &str, fillings: &Fillings) -> String {
    text_within(text, fillings, DEEPEST)
}

fn words_within(words: &[String], fillings: &Fillings, depth: usize) -> Vec<String> {
    let of_word = |word: &String| match word.strip_prefix('{').and_then(|key| fillings.get(key.strip_suffix('}')?)) {
        Some(Filling::Named { words, .. }) if depth > 0 => words_within(words, fillings, depth - 1),
        _ => vec![text_within(word, fillings, depth)],
    };
    words.iter().flat_map(of_word).collect()
}

fn text_within(text: &str, fillings: &Fillings, depth: usize) -> String {
    let mut pieces = text.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(key, rest)| Some((fillings.get(key)?, rest))) {
            Some((Filling::Value(value), rest)) => filled.extend([value, rest]),
            Some((Filling::Named { text, .. }, rest)) if depth > 0 => {
                filled.extend([&text_within(text, fillings, depth - 1), rest]);
            }
            _ => filled.extend(["{", piece]),
        }
    }
    filled
}

/// With the home folder in place of a leading `~`.
pub fn at_home(word: &str) -> String {
    let rest = word.strip_prefix('~').filter(|rest| rest.is_empty() || rest.starts_with(std::path::is_separator));
    rest.zip(std::env::home_dir()).map_or_else(|| word.into(), |(rest, home)| format!("{}{rest}", home.display()))
}

/// The name and value of a word such as `CUDA_VISIBLE_DEVICES=0`.
pub fn variable(word: &str) -> Option<(&str, &str)> {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    word.split_once('=').filter(|(name, _)| is_name(name))
}
