//! Says of each run which model, which machine and which setup it is, with one name for each in the whole folder.

mod machines;
mod models;
mod setups;
mod spelling;
mod titles;

use std::collections::BTreeSet;

use rayon::prelude::*;

pub use spelling::Spellings;

use super::entry::Entry;
use crate::model::{Param, Setup, Text, key};

pub fn assign(entries: &mut [Entry]) {
    entries.par_iter_mut().for_each(|entry| {
        entry.run.setup.add_launch_flags();
        drop_idle_rpc(&mut entry.run.setup);
        entry.give_better_names();
    });
    let (models, machines) =
        (models::Models::of(published(entries), entries), machines::Machines::of(published(entries)));
    let software = [key::ENGINE, key::BACKEND].map(|key| {
        let mut spellings = Spellings::default();
        let names = BTreeSet::from_iter(published(entries).filter_map(|setup| setup.text(key)));
        names.into_iter().for_each(|name| spellings.add(name.to_lowercase(), name));
        (key, spellings)
    });
    entries.par_iter_mut().for_each(|entry| {
        software.iter().for_each(|(key, spellings)| respell(&mut entry.run.setup, *key, spellings));
        models.name(entry);
        machines.name_gpu(&mut entry.run);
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

/// llama-bench lists every backend of its build. Without a remote device, `Vulkan,RPC` is no rival of `Vulkan`.
fn drop_idle_rpc(setup: &mut Setup) {
    let is_idle = |param: &&mut Param| param.key() == "rpc_devices" && param.value.text().as_str() == "0";
    let Some(devices) = setup.iter_mut().find(is_idle) else { return };
    *devices = devices.clone().described();
    let others = setup.text(key::BACKEND).map(|all| Vec::from_iter(all.split(',').filter(|it| *it != "RPC")).join(","));
    if let Some(others) = others.as_deref().and_then(Text::line) {
        setup.rename(key::BACKEND, others);
    }
}

/// Otherwise `Vulkan` from a log and `vulkan` from a file's name would be rivals.
fn respell(setup: &mut Setup, key: key::Key<Text>, spellings: &Spellings) {
    if let Some(name) = setup.text(key).and_then(|own| Text::line(spellings.of(&own.to_lowercase(), own))) {
        setup.rename(key, name);
    }
}
