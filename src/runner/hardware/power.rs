//! The mean power of the GPUs that a server uses.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use super::card::State;
use super::gpus::Gpus;
use crate::model::{Text, human, stats};

/// Where processes cannot be seen, a GPU is in use if a cell makes it this many points busier than it was.
const BUSIER_PERCENT: f64 = 10.0;
/// A GPU that holds this much may hold a part of the model.
const LOADED_MEMORY_SHARE: f64 = 0.2;

#[derive(Clone)]
pub struct Wattmeter {
    pub(super) gpus: Arc<Gpus>,
    /// `None` leaves each cell to tell.
    pub(super) in_use: Option<Vec<usize>>,
    /// How many the engine says that it uses.
    pub(super) count: Option<u32>,
    pub(super) idle: Vec<State>,
}

/// Samples on a thread of its own, until it is dropped.
pub struct PowerWatch {
    meter: Wattmeter,
    samples: Receiver<(Instant, Vec<State>)>,
    _stop: Sender<()>,
}

pub struct Power {
    /// `None` if the remark says why not.
    pub watts: Option<f64>,
    pub remark: Option<Text>,
}

impl Wattmeter {
    pub fn watch(&self, every: Duration) -> PowerWatch {
        let ((stop, stopped), (sender, samples), gpus) = (mpsc::channel(), mpsc::channel(), self.gpus.clone());
        let wanted = self.in_use.clone().unwrap_or_else(|| gpus.candidates());
        std::thread::spawn(move || {
            while stopped.recv_timeout(every) == Err(RecvTimeoutError::Timeout) {
                let (began, states) = (Instant::now(), gpus.states(&wanted));
                _ = sender.send((began + began.elapsed() / 2, states));
            }
        });
        PowerWatch { meter: self.clone(), samples, _stop: stop }
    }
}

impl PowerWatch {
    /// `None` unless every GPU in use told its power while `timed` lasted.
    pub fn finish(self, timed: Range<Instant>) -> Option<Power> {
        let Wattmeter { gpus, in_use, count, idle } = self.meter;
        let timed = self.samples.try_iter().filter(|(at, _)| timed.contains(at));
        let samples: Vec<Vec<State>> = timed.map(|(_, states)| states).collect();
        let mean = |gpu: usize, field: fn(&State) -> Option<f64>| {
            stats::mean(&samples.iter().filter_map(|states| field(states.get(gpu)?)).collect::<Vec<_>>())
        };
        let busier = |gpu: &usize| {
            let both = mean(*gpu, |state| state.busy_percent).zip(idle[*gpu].busy_percent);
            both.is_some_and(|(now, before)| now >= before + BUSIER_PERCENT)
        };
        let is_known = in_use.is_some();
        let used: Vec<usize> = in_use.unwrap_or_else(|| gpus.candidates().into_iter().filter(busier).collect());
        let each: Vec<f64> = used.iter().map(|gpu| mean(*gpu, |state| state.watts)).collect::<Option<_>>()?;
        let watts = each.into_iter().reduce(|sum, watts| sum + watts)?;

        let found = human::counted(used.len(), "GPU");
        if let Some(count) = count.filter(|count| *count as usize != used.len()) {
            let remark = format!(
                "Power is left out: the server uses {count} GPUs, but {found} showed it. Name them with --gpus."
            );
            return Some(Power { watts: None, remark: Text::line(&remark) });
        }
        let is_loaded = |gpu: &usize| mean(*gpu, State::memory_share) >= Some(LOADED_MEMORY_SHARE);
        let is_doubtful =
            !is_known && count.is_none() && gpus.candidates().iter().any(|gpu| !used.contains(gpu) && is_loaded(gpu));
        let doubt = is_doubtful.then(|| {
            format!("Power is that of the {found} that this cell made busier, though another had memory in use.")
        });
        let package = used.iter().any(|gpu| gpus.cards[*gpu].is_in_processor);
        let package = package.then(|| "Power is that of the whole package, the processor's cores included.".into());
        let remarks: Vec<String> = package.into_iter().chain(doubt).collect();
        Some(Power { watts: Some(watts), remark: Text::line(&remarks.join(" ")) })
    }
}
