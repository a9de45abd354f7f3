//! One setup of one file, and what it must share with another to be the same run.

use super::stem::Stem;
use crate::catalog::Entry;
use crate::catalog::find::ResultFile;
use crate::catalog::names::without_extension;
use crate::catalog::settings::Merge;
use crate::formats::Part;
use crate::model::Text;

pub struct Piece {
    /// With the settings applied.
    pub(super) part: Part,
    pub(super) stem: String,
    /// Equal among the pieces of a run. Its slug is drawn from this, so it owes nothing to other files, nor to
    /// the facts in settings, which people correct.
    pub(super) identity: String,
    /// Whether the name says nothing of a cell, so that the run can have the URL that any lone file would.
    pub(super) keeps_path_slug: bool,
    pub(super) is_first_of_file: bool,
    merges: bool,
}

impl Piece {
    /// The part at `index` of the `count` in a file.
    pub fn new(mut part: Part, file: &ResultFile, index: usize, count: usize) -> Self {
        let merge = &file.settings.merge;
        let is_asked = matches!(merge, Merge::Folder | Merge::Named(_));
        let merges = is_asked || (*merge == Merge::Sweeps && part.sweeps);
        let stem = match merge {
            Merge::Named(name) => Stem { path: name.to_string(), names_cell: true },
            Merge::Folder => Stem::of_folder(&file.relative, &part.run),
            Merge::Sweeps if part.sweeps => Stem::of_file(&file.relative, &part.run),
            _ => Stem { path: without_extension(&file.relative).into(), names_cell: false },
        };

        let run = &part.run;
        let way = match merge {
            Merge::Named(_) => "named",
            Merge::Folder => "folder",
            _ if merges => "sweep",
            _ => &file.relative,
        };
        let facts = [&run.method.tool, &run.model.id, &run.hardware.gpu, &run.engine.name];
        let mut identity = vec![way, &stem.path];
        identity.extend(facts.map(|fact| fact.as_ref().map_or("", Text::as_str)));
        let mut identity = identity.join("\n");
        // Asking overrides what sets files apart, but the setups within a file were varied on purpose.
        if !is_asked || count > 1 {
            let mut setup: Vec<_> = part.setup.iter().map(|fact| format!("\n{}={}", fact.name, fact.value)).collect();
            setup.sort_unstable();
            identity.extend(setup);
            identity += &format!("\n{}", part.private_setup);
        }

        file.settings.apply_to(&mut part.run);
        let is_first_of_file = index == 0;
        let keeps_path_slug = is_first_of_file && !stem.names_cell;
        Self { part, stem: stem.path, identity, keeps_path_slug, is_first_of_file, merges }
    }

    /// Whether it may join pieces of other files.
    pub fn merges(&self) -> bool {
        self.merges
    }

    /// Pieces with equal keys are one run.
    pub(super) fn key(&self, file: &ResultFile) -> (String, bool, String) {
        let settings = &file.settings;
        let facts = format!("{:?}", (&settings.model, &settings.hardware, &settings.engine));
        (self.identity.clone(), settings.draft, facts)
    }

    /// For the only piece of a file that merges with nothing.
    pub fn into_entry(self, file: &ResultFile) -> Entry {
        let (run, _) = super::combine::combine(vec![self.part]);
        super::entry(file.claimed_slug().into(), &[file], run)
    }
}
