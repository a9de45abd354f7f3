//! What the lines around a table say about it. Only these named facts are kept.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::command::{Command, Program};
use super::line::{after, first_word};

const LONGEST_FACT: usize = 1000;
const MOST_DEVICES: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// `3c585b3 (6000)`, in either order.
    Build,
    /// `b6000-3c585b3`
    BuildTag,
    /// `n_kv_max = 1024, n_batch = 2048`
    Options,
    ModelFile,
    ModelName,
    ModelQuantization,
    /// The 33 of `offloaded 33/49 layers to GPU`.
    GpuLayers,
    OllamaModel,
    /// `version=0.11.0, model='a/b', dtype=torch.bfloat16`
    VllmEngine,
    BenchyVersion,
    BenchyDate,
    /// The first word of what follows `Traffic request rate:`, and so on.
    Rate,
    Burstiness,
    Cap,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Device {
    /// As llama-bench names it.
    pub backend: &'static str,
    pub index: usize,
    pub name: String,
    pub is_integrated: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Above {
    facts: BTreeMap<Fact, String>,
    pub devices: Vec<Device>,
    command: Option<Rc<Command>>,
    /// Whether an earlier result followed the same command, which may then not be this one's.
    pub is_command_shared: bool,
    is_command_new: bool,
}

impl Above {
    /// Whether the line said anything.
    pub fn read(&mut self, line: &str) -> bool {
        if let Some(mut command) = Command::parse(line) {
            if let Some(earlier) = self.command.take().filter(|_| !self.is_command_shared) {
                command.rival(Rc::unwrap_or_clone(earlier));
            }
            *self = Self { command: Some(Rc::new(command)), is_command_new: true, ..Self::default() };
        } else if line.len() > LONGEST_FACT {
            return false;
        } else if let Some(device) = device(line) {
            // Each start of the program lists its devices anew.
            self.devices.retain(|own| own.backend != device.backend || own.index < device.index);
            self.devices.extend((self.devices.len() < MOST_DEVICES).then_some(device));
        } else if let Some((fact, value)) = fact(line) {
            self.set(fact, value);
        } else {
            return false;
        }
        true
    }

    /// Takes the line if it goes on with the command.
    pub fn continue_command(&mut self, line: &str) -> bool {
        self.command.as_mut().and_then(Rc::get_mut).is_some_and(|command| command.continue_with(line))
    }

    pub fn set(&mut self, fact: Fact, value: &str) {
        self.facts.insert(fact, value.into());
    }

    pub fn get(&self, fact: Fact) -> Option<&str> {
        self.facts.get(&fact).map(String::as_str)
    }

    pub fn command(&self, program: Program) -> Option<&Command> {
        self.command.as_deref().filter(|command| command.program == program)
    }

    /// The command, once after it was read.
    pub fn new_command(&mut self) -> Option<&Command> {
        self.command.as_deref().filter(|_| std::mem::take(&mut self.is_command_new))
    }

    pub fn forget_model(&mut self) {
        self.facts.retain(|fact, _| {
            ![Fact::ModelFile, Fact::ModelName, Fact::ModelQuantization, Fact::GpuLayers].contains(fact)
        });
    }

    pub fn forget_command(&mut self) {
        self.command = None;
    }

    /// Whether a person wrote a command that has no result yet.
    pub fn has_own_typed_command(&self) -> bool {
        self.command.as_ref().is_some_and(|command| !command.is_echo && !self.is_command_shared)
    }

    pub fn has_command(&self) -> bool {
        self.command.is_some()
    }

    /// For the result that starts here. Only the command may also hold for the next one.
    pub fn take(&mut self) -> Self {
        let next = Self { command: self.command.clone(), is_command_shared: true, ..Self::default() };
        std::mem::replace(self, next)
    }
}

pub fn fact(line: &str) -> Option<(Fact, &str)> {
    let assigned = |name| after(line, name)?.strip_prefix('=').map(str::trim);
    let starting = |start| line.strip_prefix(start).map(str::trim);
    let build = || starting("build:").or_else(|| assigned("main: build")).filter(|build| build.contains('('));
    let file = || Some(after(after(line, "loaded meta data with")?, " from ")?.rsplit_once(" (version")?.0);
    let date = || Some(starting("date:")?.split_once("| latency mode")?.0.trim());
    // The banner of later versions of llama-cli.
    let aligned = |name| starting(name)?.strip_prefix(": ").filter(|_| line.contains("   : "));
    let tag = || after(line, "build_info:").or_else(|| aligned("build")).filter(|tag| tag.starts_with('b'));
    let loaded = || after(line, "loading model '").and_then(|rest| rest.strip_suffix('\''));
    let layers = || Some(after(line.strip_suffix(" layers to GPU")?, ": offloaded ")?.split_once('/')?.0);
    (build().map(|build| (Fact::Build, build)))
        .or_else(|| Some((Fact::BuildTag, tag()?)))
        .or_else(|| {
            Some((Fact::ModelFile, loaded().or_else(|| aligned("model").filter(|file| file.ends_with(".gguf")))?))
        })
        .or_else(|| Some((Fact::GpuLayers, layers()?)))
        .or_else(|| Some((Fact::Options, &line[line.find("n_kv_max = ")?..])))
        .or_else(|| Some((Fact::ModelFile, file()?)))
        .or_else(|| Some((Fact::ModelName, assigned(": general.name")?)))
        .or_else(|| Some((Fact::ModelQuantization, assigned(": model ftype").or_else(|| assigned(": file type"))?)))
        .or_else(|| Some((Fact::BenchyVersion, first_word(starting("llama-benchy (")?).trim_end_matches(')'))))
        .or_else(|| Some((Fact::BenchyDate, date()?)))
}

fn device(line: &str) -> Option<Device> {
    let new = |backend, index: &str, name: &str| {
        Some(Device { backend, index: index.trim().parse().ok()?, name: name.trim().into(), is_integrated: false })
    };
    if let Some((index, rest)) = after(line, "ggml_vulkan:").and_then(|rest| rest.split_once(" = ")) {
        // The last brackets hold the driver, which the tool's JSON leaves out.
        let name = rest.split(" | ").next()?;
        let name = name.rsplit_once(" (").map_or(name, |(name, _)| name);
        return Some(Device { is_integrated: rest.contains("uma: 1"), ..new("Vulkan", index, name)? });
    }
    if let Some(name) = after(line, "GPU name:").filter(|_| line.contains("ggml_metal")) {
        let name = name.split_once('(').map_or(name, |(_, name)| name.trim_end_matches(')'));
        return new("Metal", "0", name).filter(|_| !name.starts_with("MTL"));
    }
    if let Some((index, rest)) = line.strip_prefix('|').and_then(|row| row.split_once('|')) {
        // SYCL lists each GPU again for OpenCL.
        let (kind, rest) = rest.split_once('|')?;
        return new("SYCL", index, rest.split('|').next()?)
            .filter(|_| kind.contains(":gpu:") && !kind.contains("opencl"));
    }
    if let Some((id, rest)) =
        after(line, "  - ").filter(|_| line.ends_with("MiB free)")).and_then(|rest| rest.split_once(": "))
    {
        let backends = [("CUDA", "CUDA"), ("ROCm", "ROCm"), ("Vulkan", "Vulkan"), ("SYCL", "SYCL"), ("MTL", "Metal")];
        let (index, backend) =
            backends.into_iter().find_map(|(start, backend)| Some((id.strip_prefix(start)?, backend)))?;
        return new(backend, index, rest.rsplit_once(" (")?.0);
    }
    let (index, rest) = after(line, "Device ")?.split_once(": ")?;
    let (name, details) = rest.split_once(", ")?;
    let backends = [("compute capability", "CUDA"), ("gfx", "ROCm")];
    new(backends.iter().find(|(start, _)| details.starts_with(start))?.1, index, name)
}
