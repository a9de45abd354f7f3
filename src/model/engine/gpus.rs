//! GPUs, which each driver and tool names in its own way.

use std::collections::BTreeSet;

use crate::model::setup::{Setup, key};
use crate::model::text::Text;
use crate::model::units::Gigabytes;

/// The hardware of a machine that lists these GPUs. It says nothing about how many of them a server used.
/// Addresses are drawn from the name, so it stays nearly as listed; [`gpu_name`] gives the one to show.
pub fn gpus_present(names: &[&str], each_mib: Option<f64>) -> Setup {
    let names: Vec<&str> = names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect();
    let models: BTreeSet<&str> = names.iter().map(|name| name.strip_prefix("NVIDIA ").unwrap_or(name)).collect();
    Setup::default()
        .with(key::VRAM, each_mib.filter(|_| models.len() == 1).and_then(from_mib))
        .with(key::GPUS_PRESENT, u32::try_from(names.len()).ok().filter(|count| *count > 0))
        .with(key::GPU, Text::line(&Vec::from_iter(models).join(" + ")))
}

/// To the whole number that the part is sold by: 97,887 MiB is 96 GB.
pub fn from_mib(mib: f64) -> Option<Gigabytes> {
    Gigabytes::new((mib / 1024.0).round())
}

/// What a GPU's name says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GpuName {
    /// See [`gpu_name`].
    pub name: String,
    /// People write it into the name: `2x RTX 4090`.
    pub count: Option<u32>,
}

impl GpuName {
    pub fn of(recorded: &str) -> Self {
        let is_times = |c| matches!(c, 'x' | 'X' | '×');
        let number = |text: &str| text.trim().parse::<u32>().ok().filter(|count| (1..=128).contains(count));
        let before = recorded.split_once(is_times).and_then(|(count, name)| Some((number(count)?, name)));
        let after = || {
            let (name, count) = recorded.rsplit_once(is_times).filter(|(name, _)| name.ends_with(' '))?;
            Some((number(count)?, name))
        };
        let counted = before.or_else(after).filter(|(_, name)| !name.trim().is_empty() && !name.contains('+'));
        Self { name: gpu_name(counted.map_or(recorded, |(_, name)| name)), count: counted.map(|(count, _)| count) }
    }

    /// Equal for all spellings, such as `GeForce RTX 4090` and `rtx4090`.
    pub fn identity(&self) -> String {
        let name = self.name.to_lowercase();
        let words = name.split(|c: char| !c.is_alphanumeric() && c != '+');
        let is_brand = |word: &str| ["geforce", "tesla", "radeon", "instinct", "intel", "graphics"].contains(&word);
        let is_generic = self.is_generic();
        words.filter(|word| is_generic || !is_brand(word)).collect()
    }

    /// What a driver calls a chip that it does not know.
    pub fn is_generic(&self) -> bool {
        ["Radeon Graphics", "Intel Graphics", "Graphics Device"].contains(&self.without_chip())
    }

    pub fn is_integrated(&self) -> bool {
        is_integrated(&self.name)
    }

    pub fn maker(&self) -> Option<&'static str> {
        const STARTS: [(&str, &str); 4] = [
            ("AMD", "radeon instinct rx mi r9 gfx"),
            ("Intel", "intel arc"),
            ("Apple", "apple"),
            (
                "NVIDIA",
                "geforce rtx gtx quadro tesla titan jetson a1 a2 a3 a4 a5 a6 a8 b1 b2 b3 gb gh h1 h2 h8 l2 l4 t4 v1 p1 p4",
            ),
        ];
        let name = self.name.to_lowercase();
        STARTS
            .iter()
            .find(|(_, starts)| starts.split(' ').any(|start| name.starts_with(start)))
            .map(|(maker, _)| *maker)
    }

    fn without_chip(&self) -> &str {
        self.name.split(" (").next().unwrap_or(&self.name)
    }

    /// Whether this generic name could be a driver's for the named GPU.
    pub fn may_stand_for(&self, named: &Self) -> bool {
        const SMALL_CHIPS: [&str; 9] =
            ["RENOIR", "RAVEN", "RAPHAEL", "REMBRANDT", "PHOENIX", "GFX90C", "GFX1035", "GFX1036", "GFX1103"];
        let is_small = SMALL_CHIPS.iter().any(|chip| self.name.contains(chip));
        self.maker().unwrap_or("NVIDIA") == named.maker().unwrap_or("") && (!is_small || is_integrated(&named.name))
    }
}

/// Without trade marks, clock rate and number of cores.
pub fn cpu_name(recorded: &str) -> String {
    let plain = recorded.replace("(R)", "").replace("(TM)", "");
    let model = plain.split(" @ ").next().unwrap_or(&plain).split_whitespace();
    let is_filler =
        |word: &&str| ["CPU", "Processor"].contains(word) || word.ends_with("-Core") || word.ends_with("-Cores");
    let words: Vec<&str> = model.filter(|word| !is_filler(word)).collect();
    if words.is_empty() { recorded.into() } else { words.join(" ") }
}

/// One spelling for display and grouping: without vendor or driver, and without the processor's own graphics when a
/// card stands beside them. `recorded` may list several models, joined by ` + `.
pub fn gpu_name(recorded: &str) -> String {
    if !recorded.contains('+') {
        return model_name(recorded);
    }
    let mut models: BTreeSet<String> = recorded.split(" + ").map(model_name).collect();
    if !models.iter().all(|model| is_integrated(model)) {
        models.retain(|model| !is_integrated(model));
    }
    Vec::from_iter(models).join(" + ")
}

/// How many of the `present` GPUs of a machine its [`gpu_name`] stands for.
pub fn cards_among(recorded: &str, present: u32) -> u32 {
    if !recorded.contains('+') {
        return present;
    }
    let integrated = recorded.split(" + ").filter(|model| is_integrated(model)).count();
    if integrated == recorded.split(" + ").count() { present } else { present.saturating_sub(integrated as u32) }
}

/// Whether it is the graphics of a desktop or laptop processor, which drivers list beside the card that does the work.
/// Chips made to run models, such as the Radeon 8060S, do not count.
fn is_integrated(name: &str) -> bool {
    let name = model_name(name);
    let is_mobile_radeon = |word: &str| word.len() == 4 && word.ends_with("0M");
    match name.split(' ').collect::<Vec<_>>()[..] {
        ["Radeon", "Graphics", ..] | ["Radeon", "Vega", _, "Graphics"] | ["Ryzen" | "llvmpipe", ..] => true,
        ["Intel", "Graphics" | "HD" | "UHD" | "Iris" | "Xe", ..] | ["Intel", "Arc", "Graphics", ..] => true,
        ["Radeon", model, ..] => is_mobile_radeon(model),
        _ => false,
    }
}

fn model_name(listed: &str) -> String {
    const DRIVERS: [&str; 5] = ["RADV", "radv", "AMD ", "NVIDIA", "Intel open-source"];
    let plain = if listed.contains('(') { &listed.replace("(R)", "").replace("(TM)", " ") } else { listed };
    let mut pieces = plain.split('(').map(str::trim);
    let mut words: Vec<&str> = pieces.next().unwrap_or_default().split_whitespace().collect();
    if words.len() > 1 && ["NVIDIA", "AMD"].iter().any(|vendor| words[0].eq_ignore_ascii_case(vendor)) {
        words.remove(0);
    }
    let mut name = words.join(" ");
    // Many chips are all called "Radeon Graphics", and only the driver's note tells them apart.
    let is_generic = name == "Radeon Graphics";
    for note in pieces {
        match note.strip_prefix("RADV ") {
            Some(chip) if is_generic => name += &format!(" ({chip}"),
            _ if DRIVERS.iter().any(|driver| note.starts_with(driver)) => {}
            _ => name += &format!(" ({note}"),
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::{cards_among, gpu_name};

    #[test]
    fn integrated_graphics_count_only_when_alone() {
        assert_eq!(cards_among("AMD Radeon Graphics + Radeon RX 7900 XTX", 3), 2);
        assert_eq!(cards_among("AMD Radeon Graphics", 1), 1);
    }

    #[test]
    fn one_gpu_has_one_name() {
        for (recorded, name) in [
            ("NVIDIA H100", "H100"),
            ("AMD Radeon 8060S Graphics (RADV GFX1151) (radv)", "Radeon 8060S Graphics"),
            ("AMD Radeon 8060S Graphics (AMD open-source driver)", "Radeon 8060S Graphics"),
            ("AMD Radeon Graphics + Radeon RX 7900 XTX", "Radeon RX 7900 XTX"),
            ("GeForce RTX 4090 + Intel(R) UHD Graphics 770", "GeForce RTX 4090"),
            ("AMD Radeon 780M + NVIDIA GeForce RTX 4060 + GeForce RTX 4060", "GeForce RTX 4060"),
            ("Intel(R) Arc(TM) A770 Graphics + Intel(R) Graphics (RPL-S)", "Intel Arc A770 Graphics"),
            ("AMD Radeon Graphics (RADV RENOIR)", "Radeon Graphics (RENOIR)"),
            ("AMD Radeon 8060S Graphics + NVIDIA GeForce RTX 5090", "GeForce RTX 5090 + Radeon 8060S Graphics"),
            ("H100 (PCIe)", "H100 (PCIe)"),
        ] {
            assert_eq!(gpu_name(recorded), name);
            assert_eq!(gpu_name(name), name);
        }
    }
}
