//! The GPUs of all vendors. A GPU's number is its place among them: NVIDIA's first, as their tool lists them, then AMD's.

use super::card::{Card, State, number};
use super::program::json_of;
use super::{amd, nvidia};
use crate::model::{Group, Param, Setup, engine, key};

/// Apple sells each chip with several numbers of them.
const GPU_CORES: &str = "gpu_cores";

/// A GPU that only drives a screen holds less than this.
const MODEL_MEBIBYTES: f64 = 1024.0;

pub struct Gpus {
    /// Never empty.
    pub cards: Vec<Card>,
    /// Where NVIDIA's end and where AMD's end. Apple's tell nothing but their names, except to root.
    ends: [usize; 2],
}

impl Gpus {
    pub fn detect() -> Option<Self> {
        let (nvidia, amd) = (nvidia::cards(), amd::cards());
        let ends = [nvidia.len(), nvidia.len() + amd.len()];
        let cards: Vec<Card> = if ends[1] == 0 { apple_cards() } else { nvidia.into_iter().chain(amd).collect() };
        (!cards.is_empty()).then_some(Self { cards, ends })
    }

    /// Without a processor's own graphics, if a card stands beside them.
    pub fn without_small(&self, mut gpus: Vec<usize>) -> Vec<usize> {
        if gpus.iter().any(|gpu| !self.cards[*gpu].is_small) {
            gpus.retain(|gpu| !self.cards[*gpu].is_small);
        }
        gpus
    }

    pub fn candidates(&self) -> Vec<usize> {
        self.without_small((0..self.cards.len()).collect())
    }

    /// For a server whose processes cannot be seen: the GPUs of each kind of which some hold enough memory for a model.
    pub fn likely_in_use(&self) -> Vec<usize> {
        let all = self.candidates();
        let states = self.states(&all);
        let loaded = all.iter().filter(|gpu| states[**gpu].used_mebibytes >= Some(MODEL_MEBIBYTES));
        let kinds: Vec<&String> = loaded.map(|gpu| &self.cards[*gpu].name).collect();
        all.iter().copied().filter(|gpu| kinds.is_empty() || kinds.contains(&&self.cards[*gpu].name)).collect()
    }

    /// Names these GPUs. Their number is that of the GPUs used only if they are known to be in use.
    pub fn setup(&self, named: &[usize], are_in_use: bool) -> Setup {
        let cards: Vec<&Card> = named.iter().map(|gpu| &self.cards[*gpu]).collect();
        let Some(first) = cards.first() else { return Setup::default() };
        let names: Vec<&str> = cards.iter().map(|card| card.name.as_str()).collect();
        let mebibytes = first.mebibytes.filter(|_| cards.iter().all(|card| card.mebibytes == first.mebibytes));
        let mut setup = engine::gpus_present(&names, mebibytes);
        if are_in_use {
            setup.set(key::GPUS_PRESENT, self.candidates().len().max(named.len()).try_into().ok());
            setup.set(key::GPU_COUNT, named.len().try_into().ok());
        }
        setup.extend(first.cores.and_then(|cores| Param::option(Group::Engine, GPU_CORES, &cores.to_string())));
        setup
    }

    /// One for each GPU. Only the tools that know of the `wanted` ones are asked, as each takes time.
    pub fn states(&self, wanted: &[usize]) -> Vec<State> {
        let [middle, end] = self.ends;
        let mut states = vec![State::default(); self.cards.len()];
        let mut ask = |range: std::ops::Range<usize>, tool: &dyn Fn() -> Vec<State>| {
            let told = if wanted.iter().any(|gpu| range.contains(gpu)) { tool() } else { Vec::new() };
            if told.len() == range.len() {
                states[range].copy_from_slice(&told);
            }
        };
        ask(0..middle, &nvidia::states);
        ask(middle..end, &|| amd::states(&self.cards[middle..end]));
        for (state, card) in states.iter_mut().zip(&self.cards) {
            state.watts = state.watts.filter(|watts| *watts > 0.0 && !card.is_sliced);
        }
        states
    }

    /// The number of a GPU, and the id of a process that runs on it.
    pub fn processes(&self) -> Vec<(usize, u32)> {
        let [middle, end] = self.ends;
        let nvidia = if middle > 0 { nvidia::processes() } else { Vec::new() };
        let amd = if end > middle { amd::processes(&self.cards[middle..end]) } else { Vec::new() };
        let amd = amd.into_iter().map(|(gpu, process)| (middle + gpu, process));
        nvidia.into_iter().filter(|(gpu, _)| *gpu < middle).chain(amd).collect()
    }
}

fn apple_cards() -> Vec<Card> {
    let profile = json_of("system_profiler", &["SPDisplaysDataType", "-json"]);
    let gpus = profile["SPDisplaysDataType"].as_array().into_iter().flatten();
    gpus.filter_map(|gpu| {
        Some(Card { cores: number(&gpu["sppci_cores"]), ..Card::new(gpu["sppci_model"].as_str()?, None) })
    })
    .collect()
}
