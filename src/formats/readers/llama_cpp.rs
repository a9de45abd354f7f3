//! The model, machine and build, as llama.cpp's tools name them.

use crate::formats::draft::Draft;
use crate::formats::json::{Number, Object};
use crate::formats::words::whole;
use crate::model::engine::{billions, file_name, gguf_name, gpus_present, is_quantization};
use crate::model::{Date, Gigabytes, Group, Setup, Text, key};

/// The fields that [`describe`] reads, apart from options.
pub const FIELDS: &str = "build_commit build_number cpu_info gpu_info backends model_filename model_type test_time \
    model_repository rpc_devices";

/// What the log or the command of one request may tell.
pub const OPTIONS: [&str; 8] =
    ["n_gpu_layers", "n_threads", "n_batch", "n_ubatch", "flash_attn", "type_k", "type_v", "n_cpu_moe"];

/// Any of the fields may be missing.
pub fn describe(draft: &mut Draft, row: &Object) {
    let (path, model_type) = (row.scalar("model_filename"), row.scalar("model_type"));
    // Only a printed result has this, from the `-hf owner/name:type` of its command.
    let repository = row.scalar("model_repository");
    let of_hub = repository.as_deref().and_then(|name| name.split(':').next());
    draft.model(path.as_deref().map(gguf_name).or(of_hub).or(model_type.as_deref().map(architecture_and_size)));
    draft.private("model_filename", path.as_ref());
    draft.known(
        key::QUANTIZATION,
        "Quantization",
        quantization(path.as_deref().or(repository.as_deref()), model_type.as_deref()),
    );
    let billions = |field| row.scalar(field).and_then(|amount| billions(&amount));
    draft.run.setup.set(key::PARAMETERS_B, billions("model_n_params"));
    draft.run.setup.set(key::WEIGHTS_GB, billions("model_size").and_then(Gigabytes::new));
    draft.run.date = row.scalar("test_time").and_then(|time| Date::parse(&time));

    let remote = rpc_devices(row);
    draft.fact("RPC devices", remote.filter(|count| *count > 0).map(|count| count.to_string()));
    draft.param(Group::Engine, "RPC devices", remote.map(|count| count.to_string()));
    let hardware = hardware(row, remote > Some(0));
    draft.fact("GPU", hardware.text(key::GPU));
    draft.run.setup.overlay(&hardware);
    draft.private("gpu_info", row.scalar("gpu_info"));
    draft.known(key::CPU, "CPU", row.scalar("cpu_info").as_deref().map(without_libraries));

    draft.run.setup.set(key::ENGINE, Some(Text::new("llama.cpp")));
    draft.run.setup.set(key::BACKEND, backend_of_flags(row));
    draft.known(key::BACKEND, "Backend", row.scalar("backends"));
    // A shallow clone calls itself build 1.
    let build = Number(row.scalar("build_number").and_then(|build| build.parse().ok())).rounded();
    draft.known(key::ENGINE_VERSION, "Version", build.filter(|build| *build > 1).map(|build| format!("b{build}")));
    draft.known(key::COMMIT, "Commit", row.scalar("build_commit"));
}

fn is(row: &Object, key: &str, value: &str) -> bool {
    row.scalar(key).is_some_and(|own| whole(&own) == value)
}

/// Old builds and ik_llama.cpp have a flag for each backend in place of `backends`.
fn backend_of_flags(row: &Object) -> Option<Text> {
    let mut backends = [("cuda", "CUDA"), ("vulkan", "Vulkan"), ("metal", "Metal"), ("sycl", "SYCL")].into_iter();
    backends.find(|(flag, _)| is(row, flag, "true") || is(row, flag, "1")).map(|(_, name)| Text::new(name))
}

/// A device on another machine is listed by its address.
fn is_remote(name: &str) -> bool {
    name.starts_with("RPC") || name.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}

/// `None` unless the row tells, which it need not for a build without RPC.
fn rpc_devices(row: &Object) -> Option<usize> {
    let count = |list: String| list.split([',', '/']).filter(|name| is_remote(name.trim())).count();
    let chosen = row.scalar("devices").filter(|list| list != "auto");
    let listed = chosen.or_else(|| row.scalar("gpu_info")).map(count);
    let is_built_in = row.scalar("backends").is_some_and(|list| list.contains("RPC"));
    let of_command = row.scalar("rpc_devices").and_then(|count| count.parse().ok());
    // A printed table has its GPUs from the log, which lists only those of this machine.
    let is_printed = !row.has("avg_ns");
    listed.filter(|count| *count > 0 || (is_built_in && !is_printed)).or(of_command)
}

fn hardware(row: &Object, has_remote: bool) -> Setup {
    let Some(listing) = row.scalar("gpu_info").filter(|_| !is(row, "devices", "none")) else {
        let is_cpu = is(row, "devices", "none") || is(row, "backends", "CPU") || is(row, "backends", "BLAS");
        return Setup::default().with(key::HARDWARE_TYPE, is_cpu.then(|| Text::new("CPU")));
    };
    // Builds from before the `backends` field put a slash between GPUs.
    let mut names = split_outside_brackets(&listing, if row.scalar("backends").is_some() { ',' } else { '/' });
    names.retain(|name| !is_remote(name));
    let present = gpus_present(&names, None);
    let are_alike = names.iter().all(|name| Some(name) == names.first());
    let used = match row.scalar("devices") {
        _ if is(row, "n_gpu_layers", "0") || !are_alike || has_remote => None,
        _ if is(row, "split_mode", "none") => Some(1),
        Some(list) if list != "auto" => u32::try_from(list.split('/').count()).ok(),
        _ => present.get(key::GPUS_PRESENT).filter(|count| *count == 1),
    };
    present.with(key::GPU_COUNT, used)
}

/// `llama 8B` from `llama 8B Q4_K - Medium`.
fn architecture_and_size(model_type: &str) -> &str {
    let end = model_type.match_indices(' ').find(|(at, _)| is_quantization(&model_type[at + 1..]));
    end.map_or(model_type, |(at, _)| &model_type[..at])
}

/// `Q4_K_M` from `llama 8B Q4_K - Medium`. The file's name comes first, as mixed types like `Q4_K_XL` show only there.
fn quantization(path: Option<&str>, model_type: Option<&str>) -> Option<String> {
    let mut words = file_name(path.unwrap_or_default()).split(['-', '.', ':']);
    words.rfind(|word| word.contains('_') && is_quantization(word)).map(String::from).or_else(|| {
        let model_type = model_type?;
        let sizes = [("- Small", "_S"), ("- Medium", "_M"), ("- Large", "_L")];
        let size = sizes.iter().find(|(words, _)| model_type.contains(words)).map_or("", |(_, suffix)| suffix);
        Some(format!("{}{size}", model_type.split(' ').rfind(|word| is_quantization(word))?))
    })
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0i32;
    let parts = text.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == separator && depth <= 0
    });
    parts.map(str::trim).collect()
}

/// `cpu_info` lists a BLAS library as if it were one more processor, as in `Accelerate, Apple M2`.
fn without_libraries(cpu_info: &str) -> &str {
    const LIBRARIES: [&str; 6] = ["Accelerate, ", "BLAS, ", "BLIS, ", "MKL, ", "NVPL, ", "OpenBLAS, "];
    LIBRARIES.iter().find_map(|library| cpu_info.strip_prefix(library)).unwrap_or(cpu_info)
}
