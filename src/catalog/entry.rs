//! A run and its place on the site.

use std::sync::Arc;

use super::file::ResultFile;
use super::names;
use super::notes::Picture;
use super::settings::{Settings, Targets};
use super::source::Source;
use crate::model::{Run, Text, key};

#[derive(Clone)]
pub struct Entry {
    pub slug: String,
    /// The short name that people know the run by: its path without the extension, or its run's.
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
    /// Equal for runs that are repeats of each other. Only their figures may give a median.
    pub sitting: usize,
    /// Whether its file is a file manager's copy of another. It has a page, but no part in any study.
    pub is_duplicate: bool,
    pub(super) provenance: Provenance,
    pub run: Run,
}

/// What a run's oldest file says of it, beyond its parameters.
#[derive(Clone)]
pub(super) struct Provenance {
    pub settings: Arc<Settings>,
    pub source: Source,
    pub place_in_file: usize,
    /// Whether the run is all of one file, which merges with no other.
    pub is_whole_file: bool,
    /// The path that its files share, apart from what names their cells.
    pub stem: String,
    /// A fingerprint of the setup that it records, with what no page shows, such as the server's address.
    pub unshown: u64,
    /// Whether settings or a pattern give it, which is stronger than the model's name.
    pub states_quantization: bool,
}

impl Entry {
    pub(super) fn folder(&self) -> &str {
        self.provenance.stem.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub(super) fn give_better_names(&mut self) {
        for param in self.run.setup.iter_mut() {
            if let Some(name) = self.provenance.settings.names.iter().rev().find_map(|names| names.of(param)) {
                param.rename(name.clone());
            }
        }
    }

    /// The source with the words for the model and its versions, unless the user has said what it is.
    pub(super) fn long_source(&self) -> &str {
        match self.run.setup.param(key::SOURCE.0.key) {
            Some(source) if !source.is_derived() || source.recorded() != &source.value => source.value.text(),
            _ => &self.provenance.source.long,
        }
    }

    /// `files` is not empty.
    pub(super) fn new(
        slug: String,
        files: &[&ResultFile],
        run: Run,
        pictures: Vec<Picture>,
        provenance: Provenance,
    ) -> Self {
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
            sitting: 0,
            is_duplicate: false,
            provenance,
            run,
        }
    }
}
