//! Measures how late the client itself is, by a timer that shares the threads that read the streams.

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

pub struct LagWatch {
    stop: oneshot::Sender<()>,
    task: JoinHandle<Option<Text>>,
}

impl LagWatch {
    pub fn start() -> Self {
        let (stop, mut stopped) = oneshot::channel();
        let task = tokio::spawn(async move {
            let (mut worst, mut sum, mut ticks) = (0.0, 0.0, 0.0);
            while stopped.try_recv() == Err(oneshot::error::TryRecvError::Empty) {
                let before = Instant::now();
                sleep(TICK).await;
                let late_ms = before.elapsed().saturating_sub(TICK + TIMER_SLACK).as_secs_f64() * 1000.0;
                (worst, sum, ticks) = (late_ms.max(worst), sum + late_ms, ticks + 1.0);
            }
            (worst >= NOTABLE_WORST_MS || sum / ticks >= NOTABLE_MEAN_MS).then(|| {
                Text::new(&format!(
                    "The client lagged by up to {} ({} on average), so latencies may read high and speeds low.",
                    human::wait(worst),
                    human::gap(sum / ticks),
                ))
            })
        });
        Self { stop, task }
    }

    /// A remark for the cell, if the lag could show in its figures.
    pub async fn finish(self) -> Option<Text> {
        drop(self.stop);
        self.task.await.ok()?
    }
}
