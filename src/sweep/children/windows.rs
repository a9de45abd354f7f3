//! Each command runs in a job object, which Windows ends when we do, however that happens.

use std::collections::BTreeSet;
use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{ChildWrapper, CommandWrap, JobObject, KillOnDrop};

use super::Started;
use crate::model::Failure;

pub struct Children {
    jobs: Vec<Box<dyn ChildWrapper>>,
    /// Stays empty, since nothing outlives us.
    pub known: BTreeSet<(i32, String)>,
}

impl Children {
    pub fn new() -> Self {
        Self { jobs: Vec::new(), known: BTreeSet::new() }
    }

    pub fn start(&mut self, command: Command) -> io::Result<Started> {
        self.jobs.push(CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?);
        Ok(Started(self.jobs.len() - 1))
    }

    /// Of the command itself, whatever else its job still holds.
    pub fn status(&mut self, started: Started) -> Option<ExitStatus> {
        self.jobs.get_mut(started.0)?.inner_mut().try_wait().ok()?
    }

    pub fn running(&mut self) -> Vec<i32> {
        self.jobs.iter_mut().filter_map(|job| matches!(job.try_wait(), Ok(None)).then(|| job.id() as i32)).collect()
    }

    /// A job cannot be asked.
    pub fn ask_to_end(&mut self) {
        self.kill();
    }

    pub fn kill(&mut self) {
        self.jobs.iter_mut().for_each(|job| _ = job.start_kill());
    }

    pub fn forget(&mut self) {
        self.jobs.clear();
    }
}

/// The codes of exceptions have their highest bit set.
pub fn failure_of(status: ExitStatus) -> Option<Failure> {
    status.code().is_some_and(i32::is_negative).then_some(Failure::Crashed)
}
