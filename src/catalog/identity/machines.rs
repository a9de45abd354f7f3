//! `machine`, and one name for each GPU.

use std::collections::{BTreeSet, HashMap};

use super::spelling::Spellings;
use crate::catalog::names::without_extension;
use crate::model::engine::{GpuName, cpu_name};
use crate::model::{ModelName, Run, Setup, Status, Text, human, key};

pub struct Machines {
    spellings: Spellings,
    /// The named GPU that each generic name stands for.
    named: HashMap<String, String>,
}

impl Machines {
    pub fn of<'a>(setups: impl Iterator<Item = &'a Setup>) -> Self {
        let recorded: BTreeSet<&Text> = setups.filter_map(|setup| setup.text(key::GPU)).collect();
        let mut spellings = Spellings::default();
        recorded.into_iter().map(|gpu| GpuName::of(gpu)).for_each(|gpu| spellings.add(gpu.identity(), &gpu.name));
        let cards: BTreeSet<&str> = spellings.all().flat_map(|gpus| gpus.split(" + ")).collect();
        let (generic, named): (Vec<_>, Vec<_>) = cards.into_iter().map(GpuName::of).partition(GpuName::is_generic);
        let only_match = |gpu: &GpuName| {
            let mut matches = named.iter().filter(|named| gpu.may_stand_for(named));
            let only = matches.next().filter(|_| matches.next().is_none())?;
            // Drivers that name two different chips cannot both mean it.
            let chips = generic.iter().filter(|other| other.name.contains('(') && other.may_stand_for(only));
            (chips.count() < 2).then(|| (gpu.name.clone(), only.name.clone()))
        };
        Self { named: generic.iter().filter_map(only_match).collect(), spellings }
    }

    /// A log that failed may end before it lists its GPU. That makes it no run on the CPU, or on another machine.
    pub fn name_gpu(&self, Run { setup, measurements, sources, caveats, .. }: &mut Run) {
        if setup.text(key::GPU).is_none() && measurements.iter().all(|it| it.outcome.status() == Status::Failed) {
            let mut gpus = self.spellings.all().filter(|name| !self.named.contains_key(*name));
            let is_stated = setup.text(key::HARDWARE_TYPE).is_some();
            setup
                .derive(key::MACHINE, gpus.next().filter(|_| gpus.next().is_none() && !is_stated).and_then(Text::line));
        }
        if let Some(gpu) = setup.text(key::GPU).map(|gpu| GpuName::of(gpu)) {
            let name = self.spellings.of(&gpu.identity(), &gpu.name);
            if let Some(name) = Text::line(self.named.get(name).map_or(name, String::as_str)) {
                setup.rename(key::GPU, name);
            }
            let are_alike = setup.recorded(key::GPU).is_some_and(|names| !names.contains('+'));
            let mut spread = spread_over(setup).filter(|_| are_alike && setup.get(key::GPU_COUNT).is_none());
            let named = spread.and_then(|_| count_in(sources.first()?)).filter(|_| gpu.count.is_none());
            // The name may tell what was meant and the list what happened, so neither is believed.
            if let Some((named, found)) = named.zip(spread.take_if(|found| named.is_some_and(|it| it != *found))) {
                let named = human::counted(named as usize, "GPU");
                caveats.push(Text::new(&format!(
                    "The file's name says {named}, but llama-bench found {found}, and by default it uses them all."
                )));
            }
            setup.derive(key::GPU_COUNT, gpu.count.or(spread));
        }
    }
}

/// Unless it is told otherwise, llama-bench spreads a model over all the GPUs of its backend.
fn spread_over(setup: &Setup) -> Option<u32> {
    let is_plain = setup.text(key::TOOL)?.as_str() == "llama-bench"
        && !setup.text(key::BACKEND)?.contains([',', '+'])
        && setup.value("n_gpu_layers")?.number() != Some(0.0)
        && ["tensor_split", "devices"].iter().all(|key| setup.value(key).is_none());
    setup.get(key::GPUS_PRESENT).filter(|_| is_plain)
}

/// The last number of GPUs that a path gives: `1gpu`, `dual-gpu`, or `single` at the end of a name or a field.
fn count_in(path: &str) -> Option<u32> {
    let path = without_extension(path).to_lowercase();
    path.rsplit('/').flat_map(|name| name.rsplit("__")).find_map(|field| {
        let before_gpu = field.rsplit_once("gpu").map(|(before, _)| before.trim_end_matches(['-', '_', ' ']));
        let count = |text: &str, takes_digit: bool| {
            let word = text.rsplit(['-', '_', ' ']).next()?;
            let spelt = ["single", "dual", "triple", "quad"].into_iter().zip(1..).find(|(name, _)| *name == word);
            let digit = || word.trim_end_matches('x').parse().ok().filter(|n| takes_digit && (1..=16).contains(n));
            spelt.map(|(_, count)| count).or_else(digit)
        };
        count(field, false).or_else(|| count(before_gpu?, true))
    })
}

pub fn name_machine(setup: &mut Setup) {
    let (gpu, cpu) = (setup.get(key::GPU), setup.text(key::CPU).and_then(|cpu| Text::line(&cpu_name(cpu))));
    let is_cpu_only = setup.text(key::HARDWARE_TYPE).is_some_and(|kind| kind.eq_ignore_ascii_case("CPU"));
    let name = if is_cpu_only { cpu } else { gpu.or(cpu).or_else(|| in_front_of_model(setup)) };
    setup.derive(key::MACHINE, name);
}

/// A proxy for several machines calls a model `rtx5090:Qwen3-8B`.
fn in_front_of_model(setup: &Setup) -> Option<Text> {
    let name = setup.recorded(key::MODEL).or(setup.recorded(key::SERVED_MODEL))?;
    let (server, _) = name.split_once(':').filter(|(server, _)| !ModelName::of(name).short.starts_with(server))?;
    GpuName::of(server).maker().and(Text::line(server))
}
