//! This machine's hardware, for a server that runs on it.

mod gpus;
mod host;
mod power;
mod processes;
mod program;

use std::collections::BTreeSet;

use anyhow::ensure;
pub use gpus::GPU_CORES;
use gpus::{Gpus, State};
pub use power::{PowerWatch, Wattmeter};

use crate::model::{Setup, human};

pub struct Machine {
    port: u16,
    host: Setup,
    gpus: Option<Gpus>,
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
        let gpus = Gpus::detect();
        let present = gpus.as_ref().map_or(0, Gpus::count);
        ensure!(
            given.iter().flatten().all(|gpu| *gpu < present),
            "--gpus counts from 0, as nvidia-smi and amd-smi do, and they list {}",
            human::counted(present, "GPU")
        );
        let idle = gpus.as_ref().map(|gpus| gpus.vendor.states()).unwrap_or_default();
        Ok(Some(Self { port, host: host::describe(), gpus, idle, given }))
    }

    /// Those on which the process behind the port, or one that it started, is running. `None` if there is no telling.
    pub fn gpus_in_use(&self) -> Option<Vec<usize>> {
        let vendor = self.gpus.as_ref()?.vendor;
        self.given.clone().or_else(|| {
            let ours = processes::serving(self.port);
            let used = vendor.processes().into_iter().filter(|(_, process)| ours.contains(process));
            let used: BTreeSet<usize> = used.map(|(gpu, _)| gpu).collect();
            (!used.is_empty()).then(|| used.into_iter().collect())
        })
    }

    pub fn setup(&self, in_use: Option<&[usize]>) -> Setup {
        let mut setup = self.gpus.as_ref().map(|gpus| gpus.setup(in_use)).unwrap_or_default();
        setup.overlay(&self.host);
        setup
    }

    /// `count` is how many GPUs the engine says that it uses.
    pub fn wattmeter(&self, in_use: Option<Vec<usize>>, count: Option<u32>) -> Option<Wattmeter> {
        let vendor = self.gpus.as_ref()?.vendor;
        let can_tell = !self.idle.is_empty() && in_use.as_ref().is_none_or(|gpus| !gpus.is_empty());
        can_tell.then(|| Wattmeter { vendor, in_use, count, idle: self.idle.clone() })
    }
}
