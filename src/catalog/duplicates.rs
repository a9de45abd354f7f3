//! What a file manager or a browser leaves beside a result: `x - Copy.json`, `x copy.json`, `x (1).json`.

use std::collections::HashMap;
use std::path::Path;

use super::entry::Entry;
use super::file::ResultFile;
use super::merge::Piece;
use super::names;
use crate::model::Text;

/// The original of each such file, both by their names among a run's sources.
pub struct Duplicates(HashMap<Text, Text>);

impl Duplicates {
    /// A duplicate has the bytes of a file whose name it continues with a space or a bracket, in whatever language.
    pub fn among<'a>(files: impl Iterator<Item = &'a ResultFile> + Clone) -> Self {
        let mut paths = HashMap::<&str, &Path>::new();
        let mut originals = HashMap::new();
        for file in files.clone().filter(|file| file.relative.contains([' ', '('])) {
            if paths.is_empty() {
                paths.extend(files.clone().map(|file| (file.relative.as_str(), file.path.as_path())));
            }
            let stem = names::without_extension(&file.relative);
            let shorter = |(at, _)| format!("{}{}", &stem[..at], &file.relative[stem.len()..]);
            let is_same =
                |name: &String| paths.get(name.as_str()).is_some_and(|path| have_same_bytes(path, &file.path));
            let original = stem.match_indices([' ', '(']).map(shorter).find(is_same);
            originals.extend(original.map(|original| (names::public(&file.relative), names::public(&original))));
        }
        Self(originals)
    }

    /// A closing `(1)` is a counter, so the piece would join its original as a second sample.
    pub fn is_false_repeat(&self, piece: &Piece) -> bool {
        let is_counted = |name: &Text| {
            let counter = names::without_extension(name).strip_suffix(')').and_then(|name| name.rsplit_once('('));
            counter.is_some_and(|(_, number)| number.parse::<u32>().is_ok())
        };
        piece.merges() && piece.sources().iter().any(|name| self.0.contains_key(name) && is_counted(name))
    }

    /// Such a run keeps its page, whose address may be published.
    pub fn mark(&self, entry: &mut Entry) {
        let originals: Option<Vec<&Text>> = entry.run.sources.iter().map(|name| self.0.get(name)).collect();
        if let Some([original, ..]) = originals.as_deref() {
            entry.is_duplicate = true;
            entry.run.caveats.push(Text::new(&format!("This is a copy of {original}, so no table counts it.")));
        }
    }
}

fn have_same_bytes(a: &Path, b: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
    size(a) == size(b) && std::fs::read(a).is_ok_and(|a| std::fs::read(b).is_ok_and(|b| a == b))
}
