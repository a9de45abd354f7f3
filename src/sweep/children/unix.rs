//! Each command leads a process group. A worker that leaves its group is still known by its descent.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{self, Pid, Signal, WaitOptions};

use super::Started;
use super::table::{self, Process};
use crate::model::Failure;

pub struct Children {
    leaders: Vec<Child>,
    /// By id and start. They stay ours when their parents die.
    pub known: BTreeSet<(i32, String)>,
    /// Our own, and those of the children that we were given, as by `exec`.
    other_groups: BTreeSet<i32>,
}

impl Children {
    pub fn new() -> Self {
        // Orphans then become our children, not init's. No child inherits this.
        #[cfg(target_os = "linux")]
        let _ = process::set_child_subreaper(Some(process::getpid()));
        let given = table::all().into_iter().filter(is_our_child).map(|child| child.group);
        let other_groups = given.chain([process::getpgrp().as_raw_pid()]).collect();
        Self { leaders: Vec::new(), known: BTreeSet::new(), other_groups }
    }

    pub fn start(&mut self, mut command: Command) -> io::Result<Started> {
        self.leaders.push(command.process_group(0).spawn()?);
        Ok(Started(self.leaders.len() - 1))
    }

    pub fn status(&mut self, started: Started) -> Option<ExitStatus> {
        self.leaders.get_mut(started.0)?.try_wait().ok()?
    }

    /// The ids of those that still run. Brings `known` up to date.
    pub fn running(&mut self) -> Vec<i32> {
        self.look().into_iter().filter(|process| !process.has_ended).map(|process| process.id).collect()
    }

    pub fn ask_to_end(&mut self) {
        // One that is stopped, as for asking the terminal for a password, must run to end.
        self.send(&[Signal::TERM, Signal::CONT]);
    }

    pub fn kill(&mut self) {
        self.send(&[Signal::KILL]);
    }

    /// For when they have ended.
    pub fn forget(&mut self) {
        self.leaders.clear();
        for pid in self.look().into_iter().filter(is_our_child).filter_map(|child| Pid::from_raw(child.id)) {
            let _ = process::waitpid(Some(pid), WaitOptions::NOHANG);
        }
    }

    /// Once to each, since llama.cpp takes a second signal as an order to skip its cleaning up.
    fn send(&mut self, signals: &[Signal]) {
        let groups: BTreeSet<i32> = self.look().into_iter().map(|process| process.group).collect();
        for group in groups.into_iter().filter(|group| *group > 1).filter_map(Pid::from_raw) {
            // One that is gone needs no signal, and one that we may not end is reported later.
            signals.iter().for_each(|signal| _ = process::kill_process_group(group, *signal));
        }
    }

    fn look(&mut self) -> Vec<Process> {
        let mut others = table::all();
        others.retain(|process| !self.other_groups.contains(&process.group));
        let is_known = |process: &mut Process| self.known.contains(&(process.id, process.start.clone()));
        let mut ours: Vec<Process> = others.extract_if(.., |it| is_our_child(it) || is_known(it)).collect();
        let mut next = 0;
        while let Some(&Process { id, group, .. }) = ours.get(next) {
            ours.extend(others.extract_if(.., |other| other.parent == id || other.group == group));
            next += 1;
        }
        self.known = ours.iter().map(|process| (process.id, process.start.clone())).collect();
        ours
    }
}

/// A launch that ends in a panic leaves nothing either.
impl Drop for Children {
    fn drop(&mut self) {
        self.kill();
    }
}

fn is_our_child(process: &Process) -> bool {
    process.parent == process::getpid().as_raw_pid()
}

/// What the way of a process's end tells. A shell or a container passes a signal on as 128 more.
pub fn failure_of(status: ExitStatus) -> Option<Failure> {
    let signal = status.signal().or(status.code().filter(|code| (129..160).contains(code)).map(|code| code - 128))?;
    let is_from_outside = [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP].map(Signal::as_raw).contains(&signal);
    Some(if is_from_outside { Failure::Killed } else { Failure::Crashed })
}
