//! What `amd-smi` says, from ROCm 6.1 on.

use serde_json::Value;

use super::card::{Card, State, number};
use super::program::json_of;
use crate::model::engine::GpuName;

/// The graphics of desktop and laptop processors.
const SMALL_CHIPS: [&str; 10] =
    ["gfx902", "gfx90c", "gfx1033", "gfx1035", "gfx1036", "gfx1037", "gfx1103", "gfx1150", "gfx1152", "gfx1153"];

/// All Ryzen AI Max processors have this device, which older drivers call "Radeon Graphics".
const STRIX_HALO: &str = "0x1586";

pub fn cards() -> Vec<Card> {
    let mut cards: Vec<Card> = ask(&["static", "--asic", "--vram", "--json"]).iter().map(card).collect();
    if cards.iter().any(|card| card.is_in_processor) {
        // Its VRAM is only what the firmware sets aside, often 512 MB. Models go into the memory that it shares.
        for (card, gpu) in cards.iter_mut().zip(metrics()).filter(|(card, _)| card.is_in_processor) {
            card.mebibytes = card.mebibytes.into_iter().chain(number(&gpu["mem_usage"]["total_gtt"])).reduce(f64::max);
        }
    }
    cards
}

fn card(gpu: &Value) -> Card {
    let asic = &gpu["asic"];
    let listed = asic["market_name"].as_str().unwrap_or_default();
    let is_strix_halo = asic["device_id"] == STRIX_HALO;
    let model = match number(&asic["num_compute_units"]).filter(|_| is_strix_halo) {
        Some(40.0) => Some("8060S"),
        Some(32.0) => Some("8050S"),
        Some(16.0) => Some("8040S"),
        _ => None,
    };
    // A card that is newer than its driver is "Radeon Graphics" too, so the chip tells best.
    let is_small = match asic["target_graphics_version"].as_str().filter(|chip| chip.starts_with("gfx")) {
        Some(chip) => SMALL_CHIPS.contains(&chip),
        None => !is_strix_halo && listed.split(['[', ']']).any(|name| GpuName::of(name).is_integrated()),
    };
    let name = model.map_or(listed.into(), |model| format!("AMD Radeon {model} Graphics"));
    Card { is_small, is_in_processor: is_small || is_strix_halo, ..Card::new(&name, number(&gpu["vram"]["size"])) }
}

fn metrics() -> Vec<Value> {
    ask(&["metric", "--power", "--usage", "--mem-usage", "--json"])
}

pub fn states(cards: &[Card]) -> Vec<State> {
    let state = |(card, gpu): (&Card, Value)| {
        let first = |section: &str, names: [&str; 2]| names.into_iter().find_map(|name| number(&gpu[section][name]));
        let shared = number(&gpu["mem_usage"]["used_gtt"]).filter(|_| card.is_in_processor);
        State {
            watts: first("power", ["socket_power", "apu_average_socket_power"]),
            busy_percent: first("usage", ["gfx_activity", "apu_average_gfx_activity"]),
            used_mebibytes: number(&gpu["mem_usage"]["used_vram"]).map(|used| used + shared.unwrap_or(0.0)),
            all_mebibytes: card.mebibytes,
        }
    };
    cards.iter().zip(metrics()).map(state).collect()
}

pub fn processes(cards: &[Card]) -> Vec<(usize, u32)> {
    let mut found = Vec::new();
    for (gpu, (card, listing)) in cards.iter().zip(ask(&["process", "--json"])).enumerate() {
        let processes = listing["process_list"].as_array().into_iter().flatten().map(|entry| &entry["process_info"]);
        // A process is listed under every GPU that it can see, used or not.
        let holds = |process: &Value, kind: &str| number(&process["memory_usage"][kind]) > Some(0.0);
        let using = processes.filter(|it| holds(it, "vram_mem") || (card.is_in_processor && holds(it, "gtt_mem")));
        found.extend(using.filter_map(|process| Some((gpu, number(&process["pid"])? as u32))));
    }
    found
}

/// An entry for each GPU. ROCm 7 wraps the list that ROCm 6 prints bare.
fn ask(arguments: &[&str]) -> Vec<Value> {
    let json = json_of("amd-smi", arguments);
    json["gpu_data"].as_array().or(json.as_array()).cloned().unwrap_or_default()
}
