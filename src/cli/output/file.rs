//! The file behind `--out`, which may replace an earlier export but not what someone measured or wrote.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, bail};

use crate::disk;
use crate::formats;
use crate::formats::printed::{self, Printout};

/// Files that end so hold data, perhaps of a tool that speedmatrix cannot read.
const DATA: [&str; 9] = ["csv", "gz", "json", "jsonl", "log", "out", "tsv", "yaml", "yml"];

pub fn save(file: &Path, export: &[u8]) -> anyhow::Result<()> {
    if let Some(what) = at_stake(file, export) {
        bail!("{}: this file holds {what}; remove it first, or give --out another name", file.display());
    }
    disk::save(file, export)
        .with_context(|| format!("{}: cannot write; name a file in a folder that you may write to", file.display()))
}

/// What replacing the file would lose.
fn at_stake(named: &Path, export: &[u8]) -> Option<&'static str> {
    let file = named.canonicalize().ok().filter(|file| file.is_file())?;
    let mut start = Vec::new();
    File::open(&file).ok()?.take(4096).read_to_end(&mut start).ok()?;
    let old = formats::decode(&start);
    let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
    let is_json = old.trim_start().starts_with(['{', '[']) && extension != "md";
    let is_data = is_json || DATA.iter().any(|data| extension == *data) || named.iter().any(|part| part == "results");
    if old.trim().is_empty() {
        None
    } else if is_result(&file) {
        Some("a result")
    } else if extension == "toml" {
        Some("settings")
    } else if extension == "md" && (is_notes(named) || is_notes(&file)) {
        Some("the notes of a result")
    } else if is_data && !begins_alike(&old, &formats::decode(export)) {
        Some("something other than an earlier export of this kind")
    } else {
        None
    }
}

/// Our own CSV can be read as a result, but is an export.
fn is_result(file: &Path) -> bool {
    let has_table = |printout: Printout| printout.tables.iter().any(|table| table.export_of.is_none());
    formats::read_file(file).is_ok() || printed::read_file(file).is_ok_and(has_table)
}

/// `a.md` and `a.json.md` are the notes of `a.json`.
fn is_notes(file: &Path) -> bool {
    let lower = |name: Option<&OsStr>| name.unwrap_or_default().to_string_lossy().to_lowercase();
    let prefix = lower(file.file_stem()) + ".";
    let Ok(siblings) = file.with_file_name(".").read_dir() else { return false };
    siblings.flatten().map(|sibling| sibling.path()).any(|sibling| {
        let name = lower(sibling.file_name()) + ".";
        let is_named_so =
            name.strip_prefix(&prefix).is_some_and(|rest| rest.replace("gz.", "").matches('.').count() <= 1);
        is_named_so && sibling.is_file() && is_result(&sibling)
    })
}

/// A table's header may have gained columns at its end, or have other axes at its start. Pictures differ from their
/// size on. Our JSON format is never replaced, since a damaged result begins as a whole one does.
fn begins_alike(old: &str, new: &str) -> bool {
    let head = |text: &str| text.lines().find(|line| line.trim().len() > 1).unwrap_or_default().trim().to_owned();
    let (old, new) = (head(old), head(new));
    let last_columns = |header: &str| header.rsplit(',').take(6).map(String::from).collect::<Vec<_>>();
    let is_same_markup = old.starts_with('<') && old.split(' ').next() == new.split(' ').next();
    let is_same_table =
        (old.matches(',').count() > 5 && new.starts_with(&old)) || last_columns(&old) == last_columns(&new);
    !old.starts_with("\"format\"") && (is_same_markup || is_same_table)
}
