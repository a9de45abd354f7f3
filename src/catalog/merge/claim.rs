//! All that a merged run's address is drawn from. Published URLs depend on every detail here.
//!
//! It holds nothing from other files or from corrections in settings, so that neither moves an address.

use super::stem::Stem;
use crate::catalog::file::ResultFile;
use crate::catalog::{names, slug};
use crate::formats::Signature;
use crate::model::{Date, Run, Text, key};

#[derive(Clone)]
pub struct Claim {
    /// The way the file merges, and the tool, model, GPU, engine and private setup that it records.
    pub origin: String,
    /// The text from which a fingerprint is made.
    seed: String,
    /// Whether the file's name says nothing of a cell, so that the run can have the address of a lone file.
    pub keeps_path_slug: bool,
}

impl Claim {
    /// `run` is as its file records it, and `signature` is sorted.
    pub fn new(way: &str, stem: &Stem, run: &Run, signature: &Signature, is_first_of_file: bool) -> Self {
        let recorded =
            [key::TOOL, key::MODEL, key::GPU, key::ENGINE].map(|key| run.setup.text(key).map_or("", Text::as_str));
        let origin = format!("{way}\n{}\n{}", recorded.join("\n"), signature.private);
        let seed = format!("{}\n{origin}", stem.path);
        let mut claim = Self { origin, seed, keeps_path_slug: is_first_of_file && !stem.names_cell };
        claim.add(signature);
        claim
    }

    pub fn add(&mut self, signature: &Signature) {
        self.seed.extend(signature.entries.iter().flat_map(|(name, value)| ["\n", name, "=", value]));
    }

    pub fn fingerprinted(&self, name: &str) -> String {
        slug::with_fingerprint(name, &self.seed)
    }

    /// The slug of the first run of a setup, if this is its oldest file.
    pub fn slug(&self, file: &ResultFile, stem: &Stem) -> String {
        if self.keeps_path_slug { file.path_slug.clone() } else { self.fingerprinted(&names::public(&stem.path)) }
    }

    /// The slug of any other run that starts with this file.
    pub fn later_slug(&self, file: &ResultFile, stem: &Stem, date: Option<Date>) -> String {
        let day = date.map(Date::day).unwrap_or_default();
        let seed = format!("{}\n{day}\n{}", self.seed, file.relative);
        slug::with_fingerprint(&format!("{}-{day}", names::public(&stem.path)), &seed)
    }
}
