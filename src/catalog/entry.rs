//! A run and its place on the site.

use super::file::ResultFile;
use super::names;
use super::notes::Picture;
use super::settings::Targets;
use crate::model::{Run, Text, key};

#[derive(Debug, Clone)]
pub struct Entry {
    pub slug: String,
    /// The short name that people know the run by: its path without the extension, or its sweep's.
    /// No two runs have both the same name and the same variant.
    pub name: Text,
    /// The names by which a `[[compare]]` may list the run: its slug and its files, with and without extension.
    pub aliases: Vec<String>,
    pub draft: bool,
    /// Whether other files of the results folder may hold more cells of this run.
    pub merges: bool,
    pub targets: Targets,
    /// Those that its notes show.
    pub pictures: Vec<Picture>,
    /// A fingerprint of the setup that its files record, with what no page shows, such as the server's address.
    /// Runs with equal parameters are repeats only if this is equal too.
    pub unshown: u64,
    /// Equal for runs that are repeats of each other. Only their figures may give a median.
    pub sitting: usize,
    /// Whether settings or a pattern give it, which is stronger than the model's name.
    pub(super) states_quantization: bool,
    pub run: Run,
}

impl Entry {
    /// `files` is not empty.
    pub(super) fn new(slug: String, files: &[&ResultFile], run: Run, pictures: Vec<Picture>) -> Self {
        let paths = files.iter().flat_map(|file| [&file.relative, names::without_extension(&file.relative)]);
        let targets = || files.iter().map(|file| file.settings.targets);
        Self {
            name: names::public_without_extension(files.first().map_or("", |file| &file.relative)),
            aliases: [slug.as_str()].into_iter().chain(paths).map(String::from).collect(),
            slug,
            draft: files.iter().any(|file| file.settings.draft),
            merges: false,
            targets: Targets {
                min_tok_s: targets().find_map(|targets| targets.min_tok_s),
                max_ttft: targets().find_map(|targets| targets.max_ttft),
                statistic: targets().find_map(|targets| targets.statistic),
            },
            pictures,
            unshown: 0,
            sitting: 0,
            states_quantization: files.iter().any(|file| file.states(key::QUANTIZATION.0.key)),
            run,
        }
    }
}
