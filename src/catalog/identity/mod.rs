//! Says of each run which model, which machine and which setup it is, with one name for each in the whole folder.

mod machines;
mod models;
mod spelling;

use super::entry::Entry;
use crate::model::Setup;

pub fn assign(entries: &mut [Entry]) {
    // A draft takes names from the published runs, and gives them none.
    let published = || entries.iter().filter(|entry| !entry.draft).map(|entry| &entry.run.setup);
    let (models, machines) = (models::Models::of(published()), machines::Machines::of(published()));
    for (sitting, entry) in entries.iter_mut().enumerate() {
        let setup: &mut Setup = &mut entry.run.setup;
        models.name(setup, entry.states_quantization);
        machines.name(setup);
        entry.sitting = sitting;
    }
}
