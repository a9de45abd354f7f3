//! Notices when the client itself holds the streams up.

use std::time::Duration;

use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use crate::model::{Text, human};

const TICK: Duration = Duration::from_millis(10);
/// Timers are this coarse even on an idle machine.
const TIMER_SLACK: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 2 });
const NOTABLE_WORST_MS: f64 = 100.0;
const NOTABLE_MEAN_MS: f64 = 5.0;
const NOTABLE_BUSY_SHARE: f64 = 0.9;

/// A timer on the threads that read the streams. It runs late when they stall or the machine is busy.
pub struct LagWatch {
    stop: oneshot::Sender<()>,
    task: JoinHandle<Lag>,
}

#[derive(Debug, Default)]
struct Lag {
    worst_ms: f64,
    mean_ms: f64,
    /// A timer can be punctual while streams wait their turn, so saturation is measured apart.
    busy_share: f64,
}

impl LagWatch {
    pub fn start() -> Self {
        let (stop, mut stopped) = oneshot::channel();
        let task = tokio::spawn(async move {
            let (began, busy_before) = (Instant::now(), busy_seconds());
            let (mut worst_ms, mut sum_ms, mut ticks) = (0.0, 0.0, 0.0);
            while stopped.try_recv() == Err(oneshot::error::TryRecvError::Empty) {
                let before = Instant::now();
                sleep(TICK).await;
                let late_ms = before.elapsed().saturating_sub(TICK + TIMER_SLACK).as_secs_f64() * 1000.0;
                (worst_ms, sum_ms, ticks) = (late_ms.max(worst_ms), sum_ms + late_ms, ticks + 1.0);
            }
            let busy_share = (busy_seconds() - busy_before) / began.elapsed().max(TICK).as_secs_f64();
            Lag { worst_ms, mean_ms: sum_ms / f64::max(ticks, 1.0), busy_share }
        });
        Self { stop, task }
    }

    /// A remark for the cell, if the lag could show in its figures.
    pub async fn finish(self) -> Option<Text> {
        drop(self.stop);
        self.task.await.ok()?.remark()
    }
}

impl Lag {
    fn remark(&self) -> Option<Text> {
        let what = if self.worst_ms >= NOTABLE_WORST_MS || self.mean_ms >= NOTABLE_MEAN_MS {
            format!("lagged by up to {} ({} on average)", human::wait(self.worst_ms), human::gap(self.mean_ms))
        } else if self.busy_share >= NOTABLE_BUSY_SHARE {
            format!("was busy {:.0}% of the time", self.busy_share.min(1.0) * 100.0)
        } else {
            return None;
        };
        Text::line(&format!("The client {what}, so these figures may show its limits and not the server's."))
    }
}

/// Of the average reading thread.
fn busy_seconds() -> f64 {
    let metrics = tokio::runtime::Handle::current().metrics();
    let threads = 0..metrics.num_workers();
    threads.map(|thread| metrics.worker_total_busy_duration(thread).as_secs_f64()).sum::<f64>()
        / metrics.num_workers() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lateness_or_saturation_is_remarked_and_jitter_is_not() {
        assert_eq!(Lag { worst_ms: 20.0, mean_ms: 0.2, busy_share: 0.5 }.remark(), None);
        assert!(Lag { worst_ms: 20.0, mean_ms: 6.0, ..Lag::default() }.remark().unwrap().contains("6.0 ms on average"));
        assert!(Lag { busy_share: 0.97, ..Lag::default() }.remark().unwrap().contains("busy 97% of the time"));
    }
}
