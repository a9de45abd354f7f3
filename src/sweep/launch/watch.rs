//! Waits for the processes of a launch and ends them. It keeps a record of them, for the call after a kill.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use serde::{Deserialize, Serialize};

use crate::disk;
use crate::model::human;
use crate::sweep::children::{Children, Started};
use crate::sweep::interrupts::{Interrupted, Interrupts};

pub const TICK: Duration = Duration::from_millis(10);
/// Between asking a process to end and killing it.
const GRACE: Duration = Duration::from_secs(10);
/// Listing the processes costs a little, so it is done seldom once a launch has settled.
const RECORD_AT_LEAST_EVERY: Duration = Duration::from_secs(10);

/// Enough to make the launch's `stop` again. Its commands may hold secrets, so they are not recorded.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Launched {
    pub name: String,
    pub setting: Vec<usize>,
    pub port: u16,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    launched: Launched,
    processes: BTreeSet<(i32, String)>,
}

pub struct Watch {
    /// Not the runner's, which changes limits that a server would inherit.
    pub runtime: tokio::runtime::Runtime,
    pub interrupts: Interrupts,
    children: Children,
    record: Record,
    record_file: PathBuf,
}

impl Watch {
    pub fn new(record_file: PathBuf) -> anyhow::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let runtime = runtime.context("cannot start the network runtime")?;
        let interrupts = runtime.block_on(async { Interrupts::catch() }).context("cannot catch Ctrl-C")?;
        Ok(Self { runtime, interrupts, children: Children::new(), record: Record::default(), record_file })
    }

    /// Makes ours what a killed call left running.
    pub fn take_over(&mut self) -> Option<Launched> {
        self.record = serde_json::from_slice(&std::fs::read(&self.record_file).ok()?).ok()?;
        self.children.known.clone_from(&self.record.processes);
        Some(self.record.launched.clone()).filter(|launched| !launched.name.contains(std::path::is_separator))
    }

    pub fn begin(&mut self, launched: Launched) {
        self.record.launched = launched;
    }

    pub fn start(&mut self, command: Command) -> std::io::Result<Started> {
        let started = self.children.start(command)?;
        self.keep_record();
        Ok(started)
    }

    /// Asks until there is an answer. `None` when the time is up.
    pub fn until<T>(
        &mut self,
        limit: Duration,
        ask: impl FnMut(&mut Children) -> Option<T>,
    ) -> Result<Option<T>, Interrupted> {
        self.unless_interrupted(0, limit, ask)
    }

    /// Waits for a command that cleans up, which the interruption that it cleans up after does not stop.
    pub fn outlast(&mut self, command: Started, limit: Duration) -> Option<ExitStatus> {
        self.patiently(limit, |children| children.status(command))
    }

    pub fn end_all(&mut self) {
        const KILLED_WITHIN: Duration = Duration::from_secs(2);
        self.children.ask_to_end();
        if self.patiently(GRACE, |children| children.running().is_empty().then_some(())).is_none() {
            self.children.kill();
            self.kill_within(KILLED_WITHIN);
        }
    }

    /// A process that is killed inside a GPU's driver takes a while to go, and one of another user does not go.
    pub fn finish(&mut self, limit: Duration) -> anyhow::Result<()> {
        self.kill_within(limit);
        let left: Vec<String> = self.children.running().iter().map(i32::to_string).collect();
        if !left.is_empty() {
            bail!("cannot end process {}. End it yourself, or add a `stop` that can", human::list(&left));
        }
        self.children.forget();
        self.record = Record::default();
        let _ = std::fs::remove_file(&self.record_file);
        Ok(())
    }

    /// Again and again, in case one of them starts another meanwhile.
    fn kill_within(&mut self, limit: Duration) {
        self.patiently(limit, |children| {
            let are_gone = children.running().is_empty();
            if !are_gone {
                children.kill();
            }
            are_gone.then_some(())
        });
    }

    fn patiently<T>(&mut self, limit: Duration, ask: impl FnMut(&mut Children) -> Option<T>) -> Option<T> {
        self.unless_interrupted(self.interrupts.count().max(1), limit, ask).ok().flatten()
    }

    fn unless_interrupted<T>(
        &mut self,
        times: usize,
        limit: Duration,
        mut ask: impl FnMut(&mut Children) -> Option<T>,
    ) -> Result<Option<T>, Interrupted> {
        let (began, mut record_at) = (Instant::now(), 5 * TICK);
        loop {
            if let Some(answer) = ask(&mut self.children) {
                return Ok(Some(answer));
            }
            let waited = began.elapsed();
            if self.interrupts.count() > times {
                return Err(Interrupted);
            } else if waited > limit {
                return Ok(None);
            } else if waited > record_at {
                self.keep_record();
                record_at = waited + waited.min(RECORD_AT_LEAST_EVERY);
            }
            std::thread::sleep((waited / 20).clamp(TICK / 5, 5 * TICK));
        }
    }

    fn keep_record(&mut self) {
        self.children.running();
        if !self.record.launched.name.is_empty() {
            self.record.processes.clone_from(&self.children.known);
            // It matters only after a kill, so a full disk is left for saving the result to report.
            let _ = disk::replace(&self.record_file, &serde_json::to_vec(&self.record).unwrap_or_default());
        }
    }
}
