//! What llama.cpp logs around a table, under the names that llama-bench's JSON has for it.

use serde_json::{Map, Value};

use crate::formats::printed::above::{Above, Device, Fact};
use crate::formats::printed::command::{Command, Program};
use crate::formats::readers::llama_cpp::OPTIONS;
use crate::model::engine::gguf_name;

/// The command, unless an earlier table followed it.
pub fn command(above: &Above) -> Option<&Command> {
    above.command(Program::LlamaCpp).filter(|_| !above.is_command_shared)
}

/// For a program that loads one model, and logs its name.
pub fn of_one_model(above: &Above, command: Option<&Command>) -> Map<String, Value> {
    let mut row = Map::new();
    let name = above.get(Fact::ModelName);
    add_model(&mut row, above, command);
    if !row.is_empty() || name.is_some() {
        let words = [name, above.get(Fact::ModelQuantization)].map(Option::unwrap_or_default);
        row.insert("model_type".into(), words.join(" ").trim().into());
    }
    add_machine(&mut row, above, command);
    row
}

/// For a program that prints no options beside its result.
pub fn add_options(row: &mut Map<String, Value>, above: &Above, command: Option<&Command>) {
    #[rustfmt::skip]
    const NAMES: [&[&str]; 8] = [
        &["ngl", "n_gpu_layers", "gpu_layers"], &["t", "threads"], &["b", "batch_size"], &["ub", "ubatch_size"],
        &["fa", "flash_attn"], &["ctk", "cache_type_k"], &["ctv", "cache_type_v"], &["ncmoe", "n_cpu_moe"],
    ];
    let given = OPTIONS.iter().zip(NAMES).filter_map(|(key, names)| Some((*key, command?.get_any(names)?)));
    add_build(row, above.get(Fact::BuildTag));
    let logged = above.get(Fact::GpuLayers).map(|layers| ("n_gpu_layers", layers));
    let is_plain = |value: &str| value.len() <= 8 && value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    row.extend(given.chain(logged).filter(|(_, value)| is_plain(value)).map(|(key, value)| (key.into(), value.into())));
}

/// Adds the build and the GPUs to a row, as far as it does not have them.
pub fn add_machine(row: &mut Map<String, Value>, above: &Above, command: Option<&Command>) {
    add_build(row, above.get(Fact::Build));
    let remote = command.filter(|command| command.has("rpc")).map(|command| command.get("rpc"));
    let is_built_for_rpc = row.get("backends").and_then(Value::as_str).is_some_and(|list| list.contains("RPC"));
    let count = remote.map_or(command.filter(|_| is_built_for_rpc).map(|_| 0), |list| Some(list?.split(',').count()));
    row.extend(count.map(|count| ("rpc_devices".into(), count.into())));
    let text = |key| row.get(key).and_then(Value::as_str);
    let devices = used(&above.devices, text("backends"), text("devices"));
    if let Some(first) = devices.first() {
        let names: Vec<&str> = devices.iter().map(|device| device.name.as_str()).collect();
        row.entry("backends").or_insert(first.backend.into());
        row.entry("gpu_info").or_insert(names.join(", ").into());
    }
}

/// From the log, or else from the command.
pub fn add_model(row: &mut Map<String, Value>, above: &Above, command: Option<&Command>) {
    let logged = above.get(Fact::ModelFile).map(|file| ("model_filename", file));
    row.extend(logged.or_else(|| model_of(command?)).map(|(key, name)| (key.into(), name.into())));
}

/// With its key.
fn model_of(command: &Command) -> Option<(&'static str, &str)> {
    let file = command.get_any(&["m", "model", "hff", "hf_file"]).filter(|file| file.ends_with(".gguf"));
    let repository = || command.get_any(&["hf", "hfr", "hf_repo"]).map(|name| ("model_repository", name));
    file.map(|file| ("model_filename", file)).or_else(repository).filter(|(_, name)| !name.contains(','))
}

/// Whether a row of llama-bench's table cannot have come from the command.
pub fn contradicts(row: &Value, command: &Command) -> bool {
    #[rustfmt::skip]
    const OPTIONS: [(&str, &str); 8] = [
        ("p", "n_prompt"), ("n", "n_gen"), ("d", "n_depth"), ("ngl", "n_gpu_layers"), ("t", "n_threads"),
        ("b", "n_batch"), ("ub", "n_ubatch"), ("fa", "flash_attn"),
    ];
    let number = |key: &str| row[key].as_u64().or_else(|| row[key].as_str()?.parse().ok());
    // `-pg` has lengths of its own, and a test of one kind has none of the other.
    let is_one_kind = number("n_prompt") == Some(0) || number("n_gen") == Some(0);
    let differs = |(option, key): &(&str, &str)| {
        let asked: Vec<u64> = command.get(option)?.split(',').map(|value| value.parse().ok()).collect::<Option<_>>()?;
        let own = number(key).filter(|own| !["p", "n"].contains(option) || (is_one_kind && *own > 0))?;
        Some(!asked.contains(&own))
    };
    let name = model_of(command).map_or("", |(_, name)| gguf_name(name)).to_uppercase();
    let text = |key: &str| row[key].as_str().unwrap_or_default().to_uppercase();
    let other_bits = bits(&name).zip(bits(&text("model_type"))).is_some_and(|(named, own)| named != own);
    OPTIONS.iter().any(|option| differs(option) == Some(true))
        || other_bits
        || is_other_size(&name, &text("model_n_params"))
}

/// The 4 of `Q4_K_XL`, `IQ4_NL` or `MXFP4`. A mixed type has other letters in the table than in its file's name.
fn bits(name: &str) -> Option<u32> {
    name.rsplit(['-', '.', ' ', ':']).find_map(|word| {
        let rest = ["IQ", "TQ", "Q", "BF", "F", "MXFP"].iter().find_map(|start| word.strip_prefix(start))?;
        rest.split('_').next()?.parse().ok()
    })
}

/// Whether the name has a size such as `70B`, far from the `counted` one. With `16E`, it is that of one expert.
fn is_other_size(name: &str, counted: &str) -> bool {
    let numbers =
        |unit| name.split(['-', '_', ':']).filter_map(move |word| word.strip_suffix(unit)?.parse::<f64>().ok());
    let Some(counted) = counted.strip_suffix(" B").and_then(|billions| billions.parse::<f64>().ok()) else {
        return false;
    };
    // Some write `1_5B` for 1.5.
    let has_fraction = name.split('_').skip(1).any(|rest| rest.get(1..2) == Some("B"));
    numbers('E').count() == 0
        && !has_fraction
        && numbers('B').map(|size| !(0.5..2.0).contains(&(size / counted))).min() == Some(true)
}

fn add_build(row: &mut Map<String, Value>, text: Option<&str>) {
    if let Some((commit, number)) = text.and_then(build) {
        row.entry("build_commit").or_insert(commit.into());
        row.entry("build_number").or_insert(number.into());
    }
}

/// llama-bench prints `3c585b3 (6000)`, and the other programs `6000 (3c585b3)` or `b6000-3c585b3`.
fn build(text: &str) -> Option<(&str, u32)> {
    let bracketed =
        || text.split_once('(').and_then(|(first, rest)| Some((first.trim(), rest.split_once(')')?.0.trim())));
    let (first, second) = bracketed().or_else(|| text.strip_prefix('b')?.split_once('-'))?;
    let is_commit = |word: &str| word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let (commit, number) = if is_commit(first) { (first, second) } else { (second, first) };
    Some((commit, number.parse().ok()?)).filter(|_| is_commit(commit))
}

/// The log lists every device of every backend that was built in, used or not.
fn used<'a>(devices: &'a [Device], backends: Option<&str>, chosen: Option<&str>) -> Vec<&'a Device> {
    let is_of = |device: &Device, name: &str| {
        // ROCm once went by the name of CUDA, in the table or in the log.
        let family = |name: &str| {
            ["ROCm", "HIP", "MUSA"].iter().fold(name.replace("MTL", "Metal"), |name, alias| name.replace(alias, "CUDA"))
        };
        family(name).contains(&family(device.backend))
    };
    let mut used: Vec<&Device> =
        devices.iter().filter(|device| backends.is_none_or(|name| is_of(device, name))).collect();
    if let Some(chosen) = chosen.filter(|chosen| *chosen != "auto") {
        let is_named = |device: &Device, name: &str| {
            is_of(device, name) && name.trim_start_matches(|c: char| !c.is_ascii_digit()).parse() == Ok(device.index)
        };
        used.retain(|device| chosen.split('/').any(|name| is_named(device, name)));
        return used;
    }
    // Vulkan lists again the GPUs that CUDA or ROCm has, and takes an integrated one only if there is no other.
    if used.iter().any(|device| device.backend != "Vulkan") {
        used.retain(|device| device.backend != "Vulkan");
    }
    if used.iter().any(|device| !device.is_integrated) {
        used.retain(|device| !device.is_integrated);
    }
    used
}
