//! This machine's hardware, for a server that runs on it.

mod amd;
mod card;
mod gpus;
mod host;
mod memory;
mod nvidia;
mod power;
mod processes;
mod program;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use anyhow::ensure;
use card::State;
use gpus::Gpus;
pub use memory::GpuMemory;
pub use power::{PowerWatch, Wattmeter};

use crate::model::{Setup, Text, human};

pub struct Machine {
    port: u16,
    host: Setup,
    gpus: Option<Arc<Gpus>>,
    /// Judged once, by their memory, which a later look must not take for a change of hardware.
    likely: OnceLock<Vec<usize>>,
    /// Before any request, so that the server's work can be told from other work.
    idle: Vec<State>,
    given: Option<Vec<usize>>,
}

impl Machine {
    /// `None` unless the server runs on this machine. `given` are the GPUs that the user says are in use.
    pub fn behind(local_port: Option<u16>, given: Option<Vec<usize>>) -> anyhow::Result<Option<Self>> {
        let Some(port) = local_port.filter(|port| processes::is_served_here(*port)) else {
            ensure!(given.is_none(), "--gpus needs a server on this machine; for another, use --param gpu_count=N");
            return Ok(None);
        };
        let gpus = Gpus::detect().map(Arc::new);
        let present = gpus.as_ref().map_or(0, |gpus| gpus.cards.len());
        ensure!(
            given.iter().flatten().all(|gpu| *gpu < present),
            "--gpus counts from 0, as nvidia-smi and amd-smi do, and they list {}",
            human::counted(present, "GPU")
        );
        let idle = gpus.as_ref().map(|gpus| gpus.states(&gpus.candidates())).unwrap_or_default();
        Ok(Some(Self { port, host: host::describe(), gpus, likely: OnceLock::new(), idle, given }))
    }

    /// Those on which the process behind the port, or one that it started, is running. `None` if there is no telling.
    pub fn gpus_in_use(&self) -> Option<Vec<usize>> {
        let gpus = self.gpus.as_ref()?;
        self.given.clone().or_else(|| {
            let ours = processes::serving(self.port);
            let used = gpus.processes().into_iter().filter(|(_, process)| ours.contains(process));
            let used: BTreeSet<usize> = used.map(|(gpu, _)| gpu).collect();
            (!used.is_empty()).then(|| gpus.without_small(used.into_iter().collect()))
        })
    }

    /// The hardware, and what a reader must know of it.
    pub fn describe(&self, in_use: Option<&[usize]>) -> (Setup, Option<Text>) {
        let Some(gpus) = &self.gpus else { return (self.host.clone(), None) };
        let named = in_use.unwrap_or_else(|| self.likely.get_or_init(|| gpus.likely_in_use()));
        let mut setup = gpus.setup(named, in_use.is_some());
        setup.overlay(&self.host);
        let sliced = "The GPU is split by MIG, so the server had only a slice of it. \
                      Power is left out, because only that of the whole card is known.";
        (setup, named.iter().any(|gpu| gpus.cards[*gpu].is_sliced).then(|| Text::new(sliced)))
    }

    /// `count` is how many GPUs the engine says that it uses.
    pub fn wattmeter(&self, in_use: Option<Vec<usize>>, count: Option<u32>) -> Option<Wattmeter> {
        let gpus = self.gpus.clone().filter(|_| in_use.as_ref().is_none_or(|gpus| !gpus.is_empty()))?;
        Some(Wattmeter { gpus, in_use, count, idle: self.idle.clone() })
    }
}
