//! A run made ready for showing: its cells, and the words that name it.

use super::labels::Labels;
use super::sheet::{long, reasons};
use crate::analysis::{Grid, Matrix, Position};
use crate::model::{Group, Load, Measurement, ModelName, Phase, Run, Setup, Text, engine, human, key};

#[derive(Debug, Clone)]
pub struct Subject {
    pub slug: String,
    /// The run's path in the results folder, which tells runs with one title apart.
    pub name: Text,
    /// With its measurements in table order.
    pub run: Run,
    pub grid: Grid,
    /// Of a sweep over more contexts than a matrix can show.
    short_grid: Option<Grid>,
    /// By the one name that its GPU has everywhere.
    hardware: Option<String>,
    pub(super) labels: Labels,
    pub(super) cautions: Vec<String>,
}

impl Subject {
    pub fn new(slug: String, name: Text, mut run: Run) -> Self {
        run.measurements.sort_by_key(Measurement::position);
        run.setup.add_launch_flags();
        let grid = Grid::of(&run);
        let labels = Labels::of(&grid.cells);
        let cautions = reasons::cautions(&run, &grid, &labels);
        let (gpu, present) = (run.setup.recorded(key::GPU), run.setup.get(key::GPUS_PRESENT));
        let cards = gpu.zip(present).map(|(gpu, present)| engine::cards_among(gpu, present));
        // The machine of a run that failed may be only that of the runs around it.
        let machine = match run.measurements.iter().any(|cell| cell.outcome.figures().is_some()) {
            true => run.setup.text(key::MACHINE),
            false => run.setup.recorded(key::MACHINE),
        };
        let hardware = hardware_name(&run.setup, run.setup.text(key::GPU).map(|gpu| engine::gpu_name(gpu)), cards)
            .or_else(|| machine.map(Text::to_string));
        Self { slug, name, short_grid: long::shortened(&grid), hardware, labels, cautions, grid, run }
    }

    /// The cells that a matrix shows: all of them, or a sweep's at a few of its contexts.
    pub(super) fn shown(&self) -> &Grid {
        self.short_grid.as_ref().unwrap_or(&self.grid)
    }

    pub(super) fn repeats(&self, at: Position) -> &[Measurement] {
        let all = &self.run.measurements;
        &all[all.partition_point(|m| Position::of(m) < at)..all.partition_point(|m| Position::of(m) <= at)]
    }

    /// Without its publisher or folder.
    pub fn model(&self) -> Option<&str> {
        let full = self.run.setup.text(key::MODEL).or(self.run.setup.text(key::SERVED_MODEL))?;
        let last = full.rsplit(['/', '\\']).find(|part| !part.is_empty())?;
        Some(last.strip_suffix(".gguf").unwrap_or(last))
    }

    /// `2× RTX 4090 24GB`, or else the CPU or the machine's name.
    pub fn hardware(&self) -> Option<String> {
        self.hardware.clone()
    }

    /// With the GPU as the file spells it. Published addresses are made from this, so it may never change.
    pub fn recorded_hardware(&self) -> Option<String> {
        let setup = &self.run.setup;
        hardware_name(setup, setup.recorded(key::GPU).map(Text::to_string), setup.get(key::GPUS_PRESENT))
    }

    /// As [`Self::model`], but never the address or placeholder that it was served under.
    pub(super) fn model_name(&self) -> Option<&str> {
        let base = || self.run.setup.text(key::BASE_MODEL).map(Text::as_str);
        self.model().and_then(|name| if ModelName::is_stand_in(name) { base() } else { Some(name) })
    }

    /// What the title begins with: the user's own, or else the model.
    pub(super) fn heading(&self) -> &str {
        self.run.title.as_deref().or_else(|| self.model_name()).unwrap_or_else(|| self.short_name())
    }

    /// The user's title, or else the name of the file.
    pub(super) fn short_name(&self) -> &str {
        self.run.title.as_deref().unwrap_or_else(|| self.name.rsplit('/').next().unwrap_or(&self.name))
    }

    pub(super) fn heading_hardware(&self) -> Option<&str> {
        self.hardware.as_deref().filter(|_| self.run.title.is_none())
    }

    pub fn title(&self) -> String {
        self.heading().to_owned() + &self.heading_hardware().map_or(String::new(), |hardware| format!(" on {hardware}"))
    }

    /// `None` where it would only repeat the heading.
    pub(super) fn path(&self) -> Option<&str> {
        Some(self.name.as_str()).filter(|path| !path.eq_ignore_ascii_case(self.heading()))
    }

    /// What no other run with this title has: its variant and its path.
    /// It takes no look at the others, so a page stays as it is when results are added.
    pub(super) fn apart(&self) -> Option<String> {
        Some(joined([self.run.variant.as_deref(), self.path()].into_iter().flatten())).filter(|text| !text.is_empty())
    }

    /// `sglang · 0.5.6 · BF16`, led by the model and hardware when the user's title stands in for them,
    /// and followed by the first few parameters that the user has named.
    pub(super) fn setup_words(&self) -> Vec<String> {
        const MOST_PARAMETERS: usize = 4;
        let setup = &self.run.setup;
        let displaced =
            [self.model_name(), self.hardware.as_deref()].map(|part| part.filter(|_| self.run.title.is_some()));
        let known = [key::ENGINE, key::ENGINE_VERSION, key::QUANTIZATION].map(|key| setup.text(key).map(Text::as_str));
        // A table in a document has its heading as a parameter, and as its title or variant too.
        let (title, variant) = (self.run.title.as_deref(), self.run.variant.as_deref());
        let is_said = |value: &str| {
            Some(value) == title || Some(value) == variant || value == joined(title.into_iter().chain(variant))
        };
        let named = setup.options(Group::Custom).filter(|param| !is_said(param.value.text()));
        let named = named.map(|param| format!("{} {}", param.label(), param.value));
        displaced.into_iter().chain(known).flatten().map(String::from).chain(named.take(MOST_PARAMETERS)).collect()
    }

    /// The setup and the variant.
    pub(super) fn subtitle(&self) -> String {
        joined(self.setup_words().iter().map(String::as_str).chain(self.run.variant.as_deref()))
    }

    /// Says what a title should name and cannot.
    pub(super) fn unrecorded(&self) -> impl Iterator<Item = &'static str> {
        let model = self.model().is_none().then_some("model not recorded");
        let engine = self.run.setup.text(key::ENGINE).is_none().then_some("engine not recorded");
        [engine, model, self.hardware.is_none().then_some("hardware not recorded")].into_iter().flatten()
    }

    /// With what, and when.
    pub(super) fn occasion(&self) -> impl Iterator<Item = String> {
        let tool = self.run.setup.text(key::TOOL).map(|tool| format!("measured with {tool}"));
        tool.into_iter().chain(self.run.date.map(|date| date.day()))
    }

    /// `3 contexts (8K–27K) × 8 concurrency levels (1–128) · prefill at 8K, 16K`
    pub(super) fn extent(&self) -> String {
        let several = self.grid.generation().count() > 1;
        let generation = self.grid.generation().map(|matrix| match matrix.phase {
            Phase::EndToEnd if several => format!("end to end {}", self.matrix_extent(&matrix)),
            _ => self.matrix_extent(&matrix),
        });
        let prefill = self.grid.matrix(Phase::Prefill).map(|matrix| {
            let contexts: Vec<&str> = matrix.contexts.iter().map(|context| self.labels.context(*context)).collect();
            match contexts.len() {
                ..=6 => format!("prefill at {}", contexts.join(", ")),
                _ => format!("prefill at {}", span(&contexts, "length")),
            }
        });
        generation.chain(prefill).collect::<Vec<_>>().join(" · ")
    }

    fn matrix_extent(&self, matrix: &Matrix) -> String {
        if let [only] = matrix.cells {
            return format!("{} at {}", only.at.load.phrase(), self.labels.context_phrase(only.at.context));
        }
        let contexts: Vec<&str> = matrix.contexts.iter().map(|context| self.labels.context(*context)).collect();
        if let [only] = matrix.loads[..] {
            return format!("{} at {}", only.phrase(), span(&contexts, "context"));
        }
        let kind = |noun: &str, is_of_kind: fn(&Load) -> bool| {
            let loads: Vec<String> = matrix.loads.iter().copied().filter(is_of_kind).map(Load::label).collect();
            (!loads.is_empty()).then(|| span(&loads, noun))
        };
        let loads = [
            kind("concurrency level", |load| load.at_once().is_some()),
            kind("arrival rate", |load| load.rate().is_some()),
            matrix.loads.contains(&Load::Unstated).then(|| Load::Unstated.phrase()),
        ];
        format!("{} × {}", span(&contexts, "context"), human::list(&loads.into_iter().flatten().collect::<Vec<_>>()))
    }
}

fn hardware_name(setup: &Setup, gpu: Option<String>, present: Option<u32>) -> Option<String> {
    let Some(gpu) = gpu else { return setup.text(key::CPU).map(Text::to_string) };
    let vram = setup.get(key::VRAM).filter(|_| !gpu.contains("GB"));
    let gpu = gpu + &vram.map_or(String::new(), |vram| format!(" {}GB", human::plain(vram.get())));
    Some(match (setup.get(key::GPU_COUNT), present) {
        (Some(used @ 2..), _) if gpu.contains(" + ") => format!("{used} GPUs: {gpu}"),
        (Some(used @ 2..), _) => format!("{used}× {gpu}"),
        // The bare name would read as one GPU.
        (None, Some(present @ 2..)) => format!("{gpu} ({present} in the machine)"),
        _ => gpu,
    })
}

fn joined<'a>(parts: impl Iterator<Item = &'a str>) -> String {
    parts.collect::<Vec<_>>().join(" · ")
}

fn span<S: AsRef<str>>(labels: &[S], noun: &str) -> String {
    let range = match labels {
        [first, .., last] => format!("{}–{}", first.as_ref(), last.as_ref()),
        _ => human::list(labels),
    };
    format!("{} ({range})", human::counted(labels.len(), noun))
}
