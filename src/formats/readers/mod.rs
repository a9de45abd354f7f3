//! A file for each format. To add one, define its `FORMAT` in a new file and name that file below.

pub mod llama_cpp;
pub mod timed;

use super::format::Format;
pub use llm_inference_bench::read_untouched;

macro_rules! formats {
    ($($file:ident,)*) => {
        $(pub mod $file;)*
        pub static FORMATS: &[&Format] = &[
            $(&$file::FORMAT,)*
            &timed::FORMATS[0], &timed::FORMATS[1], &timed::FORMATS[2], &timed::FORMATS[3], &timed::FORMATS[4],
        ];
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
    vllm_throughput,
}
