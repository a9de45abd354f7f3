//! A file for each format. To add one, define its `FORMAT` in a new file and name that file below.

use super::fault::Fault;
use super::json::Object;
use super::{Part, Tool};

pub struct Format {
    /// `None` for a format that wraps another tool's result, or holds none.
    pub tool: Option<Tool>,
    /// Asked about every JSON object of every file, so it looks at keys and does not parse.
    pub recognises: fn(&Object) -> bool,
    /// Gets all the objects of one file that it recognised, and gives a part for each setup.
    pub read: fn(&[Object]) -> Result<Vec<Part>, Fault>,
}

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
    llama_benchy,
    guidellm,
    aiperf,
}
