//! A file for each format. To add one, define its `FORMAT` in a new file and name that file below.

pub mod llama_cpp;

use super::format::Format;
pub use llm_inference_bench::read_untouched;

macro_rules! formats {
    ($($file:ident,)*) => {
        $(mod $file;)*
        pub static FORMATS: &[&Format] = &[$(&$file::FORMAT),*];
    };
}

// The first that recognises an object reads it.
formats! {
    speedmatrix,
    llm_inference_bench,
    lil_bench,
    localmaxxing,
    vllm,
    sglang,
    llama_bench,
    llama_batched_bench,
    llama_sweep_bench,
    llama_benchy,
    guidellm,
    aiperf,
    ollama,
}
