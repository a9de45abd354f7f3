//! What engines and drivers call things, for the readers and the runner alike.

mod gpus;
mod sglang;
mod weights;

pub use gpus::{GpuName, cards_among, cpu_name, from_mib, gpu_name, gpus_present};
pub use sglang::{SGLANG_OPTIONS, SglangLayout, sglang_acceptance};
pub use weights::{ModelName, Weights, billions, file_name, gguf_name, is_quantization};
