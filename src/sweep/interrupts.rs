//! Ctrl-C and its kin. What we launch is in a process group of its own and does not get them, so we must pass them on.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// Counts them. The first ends the sweep in good order, and each further one cuts a wait short.
#[derive(Clone, Default)]
pub struct Interrupts(Arc<AtomicUsize>);

impl Interrupts {
    /// Call within a runtime.
    pub fn catch() -> std::io::Result<Self> {
        let interrupts = Self::default();
        for mut signal in signals()? {
            let count = interrupts.0.clone();
            tokio::spawn(async move {
                while signal.recv().await.is_some() {
                    count.fetch_add(1, Ordering::Relaxed);
                }
            });
        }
        Ok(interrupts)
    }

    pub fn check(&self) -> Result<(), Interrupted> {
        if self.count() > 0 { Err(Interrupted) } else { Ok(()) }
    }

    pub fn count(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

#[cfg(unix)]
fn signals() -> std::io::Result<Vec<tokio::signal::unix::Signal>> {
    use tokio::signal::unix::{SignalKind, signal};
    let hangup = (!is_under_nohup()).then(SignalKind::hangup);
    [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::quit()]
        .into_iter()
        .chain(hangup)
        .map(signal)
        .collect()
}

/// Catching a hangup would undo `nohup`. Only Linux tells which signals are ignored, but `nohup` leaves no terminal.
#[cfg(unix)]
fn is_under_nohup() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    ignored.map_or_else(|| !std::io::IsTerminal::is_terminal(&std::io::stderr()), |ignored| ignored & 1 == 1)
}

#[cfg(windows)]
fn signals() -> std::io::Result<[tokio::signal::windows::CtrlC; 1]> {
    Ok([tokio::signal::windows::ctrl_c()?])
}
