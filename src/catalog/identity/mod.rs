//! Says of each run which model, which machine and which setup it is, with one name for each in the whole folder.

mod machines;
mod models;
mod setups;
mod spelling;
mod titles;

use rayon::prelude::*;

pub use spelling::Spellings;

use super::entry::Entry;
use crate::model::{Setup, Text, key};

pub fn assign(entries: &mut [Entry]) {
    entries.par_iter_mut().for_each(|entry| {
        entry.run.setup.add_launch_flags();
        entry.give_better_names();
    });
    let (models, machines) = (models::Models::of(published(entries)), machines::Machines::of(published(entries)));
    let mut backends = Spellings::default();
    for backend in published(entries).filter_map(|setup| setup.text(key::BACKEND)) {
        backends.add(backend.to_lowercase(), backend);
    }
    entries.par_iter_mut().for_each(|entry| {
        respell_backend(&mut entry.run.setup, &backends);
        models.name(&mut entry.run.setup, entry.provenance.states_quantization);
        machines.name_gpu(&mut entry.run.setup);
        entry.give_better_names();
        machines::name_machine(&mut entry.run.setup);
        entry.give_better_names();
    });
    setups::tell_apart(entries);
    setups::number_sittings(entries);
    titles::name_variants(entries);
    titles::make_unique(entries);
}

/// A draft takes names from the published runs, and gives them none.
fn published(entries: &[Entry]) -> impl Iterator<Item = &Setup> {
    entries.iter().filter(|entry| !entry.draft).map(|entry| &entry.run.setup)
}

/// Otherwise `Vulkan` from a log and `vulkan` from a file's name would be rivals.
fn respell_backend(setup: &mut Setup, backends: &Spellings) {
    if let Some(name) = setup.text(key::BACKEND).and_then(|own| Text::line(backends.of(&own.to_lowercase(), own))) {
        setup.rename(key::BACKEND, name);
    }
}
