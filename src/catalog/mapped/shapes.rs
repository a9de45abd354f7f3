//! The files that gave no run though their fields look like speeds, and a mapping to start from.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use rayon::prelude::*;

use crate::catalog::find::FoundFile;
use crate::catalog::names;
use crate::catalog::problem::{Problem, Severity};
use crate::catalog::settings::FOLDER_FILE;
use crate::formats::mapped::Shape;
use crate::model::{Role, Text, human, key};

/// Files of one shape.
pub struct Unmapped {
    /// From the results folder.
    files: Vec<String>,
    /// The fewest lines of `.gitignore` that name them and nothing else.
    patterns: Vec<String>,
    shape: Shape,
}

impl Unmapped {
    /// The `unread` ones are among `all`.
    pub fn among(unread: &[&FoundFile], all: &[FoundFile]) -> Vec<Self> {
        let shape = |file: &&FoundFile| {
            let is_json = names::is_json(&file.relative);
            let is_table = [".csv", ".tsv"].iter().any(|end| file.relative.to_lowercase().ends_with(end));
            (is_json || is_table).then(|| Shape::of_file(&file.path, is_json))?
        };
        let shapes: Vec<Option<Shape>> = unread.par_iter().map(shape).collect();
        let mut groups = BTreeMap::<_, (Shape, Vec<String>)>::new();
        for (file, shape) in unread.iter().zip(shapes).filter_map(|(file, shape)| Some((file, shape?))) {
            let kind = (shape.each.clone(), shape.speeds.clone(), names::is_json(&file.relative));
            groups.entry(kind).or_insert((shape, Vec::new())).1.push(file.relative.clone());
        }
        let mut counts = BTreeMap::<String, usize>::new();
        for pattern in all.iter().filter(|_| !groups.is_empty()).flat_map(|file| patterns_for(&file.relative)) {
            *counts.entry(pattern).or_default() += 1;
        }
        let of_group =
            |(shape, files): (Shape, Vec<String>)| Self { patterns: fewest_patterns(&files, &counts), files, shape };
        groups.into_values().map(of_group).collect()
    }

    /// As comments. Only the owner knows what a figure means, so none is filled in.
    pub fn mapping(&self) -> String {
        let Shape { each, fields, speeds } = &self.shape;
        let quoted = |text: &str| toml::Value::from(text).to_string();
        let patterns: Vec<String> = self.patterns.iter().map(|pattern| quoted(&names::public(pattern))).collect();
        let is_param = |field: &&Text| {
            (key::known(field).is_some() && key::role(field) != Role::Source) || field.as_str() == "date"
        };
        let params: Vec<String> =
            fields.iter().filter(is_param).map(|field| format!("{field} = \"{{{field}}}\"")).collect();
        let listed = |fields: &[Text]| fields.iter().map(|field| format!("{{{field}}}")).collect::<Vec<_>>().join(" ");
        let lines = [
            Some(format!("These look like speeds: {}", listed(speeds))),
            Some(format!("All fields: {}", listed(fields))),
            Some("Keep the phases that were measured, and replace each FIELD. A time needs its unit.".into()),
            Some("[[read]]".into()),
            Some(format!("files = {}", if let [one] = &patterns[..] { one.clone() } else { format!("[{}]", patterns.join(", ")) })),
            each.as_ref().map(|each| format!("each = {}", quoted(each))),
            Some(format!("params = {{ {} }}", if params.is_empty() { r#"model = "{FIELD}""#.into() } else { params.join(", ") })),
            Some(r#"prefill = { context = "{FIELD}", total = "{FIELD}" }"#.into()),
            Some(r#"decode = { context = "{FIELD}", concurrency = "{FIELD}", total = "{FIELD}" }"#.into()),
            Some(r#"end_to_end = { context = "{FIELD}", concurrency = "{FIELD}", total = "{FIELD}", ttft = "{FIELD} ms" }"#.into()),
        ];
        lines.into_iter().flatten().map(|line| format!("# {line}\n")).collect()
    }
}

/// One line for all of them.
pub fn hint(root: &Path, unmapped: &[Unmapped]) -> Option<Problem> {
    let files = || unmapped.iter().flat_map(|group| &group.files);
    let (first, others) = (files().min()?, files().count() - 1);
    let others = (others > 0).then(|| format!(" and {} more", human::count(others as u64)));
    let message = format!(
        "passed over what looks like speeds in a shape of your own: {first}{}. Say what the fields mean with `[[read]]` \
         in {FOLDER_FILE}; `speedmatrix init --print` gives a start",
        others.unwrap_or_default()
    );
    Some(Problem::new(root, Severity::Skipped, message))
}

/// From the widest to the file's own path.
fn patterns_for(relative: &str) -> [String; 4] {
    let escaped = |text: &str| {
        text.chars().flat_map(|c| "\\*?[]{}!#".contains(c).then_some('\\').into_iter().chain([c])).collect::<String>()
    };
    let (folder, name) = relative.split_at(relative.rfind('/').map_or(0, |slash| slash + 1));
    let extension = &name[names::without_extension(name).len()..];
    let [folder, name] = [folder, name].map(escaped);
    [format!("*{extension}"), format!("/{folder}*{extension}"), format!("**/{name}"), format!("/{folder}{name}")]
}

/// `counts` says how many files of the whole folder each pattern names.
fn fewest_patterns(files: &[String], counts: &BTreeMap<String, usize>) -> Vec<String> {
    let mut own = BTreeMap::<String, usize>::new();
    files.iter().flat_map(|file| patterns_for(file)).for_each(|pattern| *own.entry(pattern).or_default() += 1);
    let best = |file: &String| {
        let [wide @ .., path] = patterns_for(file);
        let fitting = wide.into_iter().filter(|pattern| own[pattern] > 1 && own.get(pattern) == counts.get(pattern));
        fitting.max_by_key(|pattern| own[pattern]).unwrap_or(path)
    };
    let mut seen = HashSet::new();
    files.iter().map(best).filter(|pattern| seen.insert(pattern.clone())).collect()
}
