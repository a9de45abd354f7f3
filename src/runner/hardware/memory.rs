//! How full the GPUs are. A driver frees a server's memory some time after the server has ended.

use std::rc::Rc;

use super::card::State;
use super::gpus::Gpus;

pub struct GpuMemory {
    gpus: Option<Rc<Gpus>>,
    states: Vec<State>,
}

impl GpuMemory {
    pub fn now() -> Self {
        Self { gpus: Gpus::detect().map(Rc::new), states: Vec::new() }.again()
    }

    pub fn again(&self) -> Self {
        let states = self.gpus.as_ref().map(|gpus| gpus.states(&gpus.candidates()));
        Self { gpus: self.gpus.clone(), states: states.unwrap_or_default() }
    }

    /// The number of a GPU that holds more than it did, by over this share of its memory.
    pub fn fuller_than(&self, before: &Self, share: f64) -> Option<usize> {
        let grew = |gpu: &usize| {
            let [now, before] = [self, before].map(|memory| memory.states.get(*gpu)?.memory_share());
            now.zip(before).is_some_and(|(now, before)| now > before + share)
        };
        self.gpus.as_ref()?.candidates().into_iter().find(grew)
    }
}
