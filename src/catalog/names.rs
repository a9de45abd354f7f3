//! File names as they may be published.

use std::sync::LazyLock;

use regex_lite::Regex;

use crate::model::Text;

const EXTENSIONS: [&str; 4] = [".json", ".jsonl", ".json.gz", ".jsonl.gz"];

/// `None` unless the name ends as a result file's does, in any letter case.
pub fn split_extension(name: &str) -> Option<(&str, &str)> {
    EXTENSIONS.iter().find_map(|extension| {
        let (stem, end) = name.split_at_checked(name.len().checked_sub(extension.len())?)?;
        end.eq_ignore_ascii_case(extension).then_some((stem, end))
    })
}

/// Also for a file that was named outright, whatever its extension.
pub fn without_extension(path: &str) -> &str {
    let other = || path.rsplit_once('.').filter(|(stem, end)| !stem.is_empty() && !end.contains('/'));
    split_extension(path).or_else(other).map_or(path, |(stem, _)| stem)
}

/// A relative path without the secrets and home folders in it.
pub fn public(path: &str) -> Text {
    /// Tools name files after a model's path, with its slashes replaced: `_home_ann_models_qwen`.
    static FLATTENED_HOME: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(^|[/=_-])(?:_+(?:home|Users)_+[^_/]+|-+(?:home|Users)-+[^-/]+)|(^|/)(?:home|Users)/[^/]+(/)").ok()
    });
    match (path.contains("home") || path.contains("Users")).then(|| FLATTENED_HOME.as_ref()).flatten() {
        Some(home) => Text::new(&home.replace_all(path, "${1}${2}$$HOME${3}")),
        None => Text::new(path),
    }
}

pub fn public_without_extension(path: &str) -> Text {
    public(without_extension(path))
}
