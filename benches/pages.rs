//! Builds a site of 100 models, one of which has 200 setups, and exits 1 if a page is too heavy to send.
//!
//! Sizes owe nothing to the profile, so `cargo test --bench pages` measures the same with a debug binary.
//! `SPEEDMATRIX` names another binary to measure.
#![allow(clippy::unwrap_used)]

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

const MOST_BYTES: usize = 40_000;

const FAMILIES: [&str; 10] =
    ["Finch", "Heron-Coder", "wren", "Swift-VL", "Osprey-Next", "kestrel", "Ibis-Flash", "Tern", "plover", "Rook-Mini"];
const QUANTIZATIONS: [(&str, f64); 4] = [("Q4_K_M", 0.61), ("Q5_K_M", 0.71), ("Q8_0", 1.06), ("BF16", 2.0)];
const BACKENDS: [&str; 5] = ["vulkan-radv", "vulkan-amdvlk", "rocm-6.4.4", "rocm-7.2.3", "rocm-nightly"];
const MICRO_BATCHES: [u32; 5] = [128, 256, 512, 1024, 2048];

fn main() -> ExitCode {
    let folder = tempfile::tempdir().unwrap();
    write_results(&folder.path().join("results"));
    let binary = env::var_os("SPEEDMATRIX").unwrap_or(env!("CARGO_BIN_EXE_speedmatrix").into());
    let built = Command::new(fs::canonicalize(binary).unwrap()).arg("build").current_dir(&folder).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    let mut has_missed = false;
    for (name, path, rows, list) in [
        ("The front page of 100 models", "index.html", 103, "id=\"all-runs\""),
        ("A model's page of 200 setups", "models/finch-1b-instruct/index.html", 200, "id=\"runs\""),
    ] {
        let page = without_list(&fs::read_to_string(folder.path().join("site").join(path)).unwrap(), list);
        assert_eq!(page.matches("<th scope=\"row\"").count(), rows, "{path}");
        let mut packed = GzEncoder::new(Vec::new(), Compression::default());
        packed.write_all(page.as_bytes()).unwrap();
        let size = packed.finish().unwrap().len();
        has_missed |= size > MOST_BYTES;
        let verdict = if size > MOST_BYTES { "MISSED" } else { "met" };
        println!("{name}: {:.1} KB gzipped, at most {}   {verdict}", size as f64 / 1e3, MOST_BYTES / 1000);
    }
    ExitCode::from(u8::from(has_missed))
}

/// The list of runs ends where the snippets begin, or else with the page's content.
fn without_list(page: &str, start: &str) -> String {
    let (before, rest) = page.split_once(start).unwrap();
    before.to_owned() + &rest[rest.find("id=\"embed\"").or(rest.find("</main>")).unwrap()..]
}

/// The first model has 4 quantizations with 50 setups each. Every other has one, on five backends.
fn write_results(results: &Path) {
    fs::create_dir(results).unwrap();
    let mut noise = Noise(1);
    for number in 0..100 {
        let billions = 1 + number * 7 % 120;
        let model = format!("{}-{billions}B-Instruct", FAMILIES[number % FAMILIES.len()]);
        let (quantizations, setups) = if number == 0 { (0..4, 50) } else { (number % 4..number % 4 + 1, 5) };
        for (quantization, bytes) in &QUANTIZATIONS[quantizations] {
            for setup in 0..setups {
                let (backend, micro_batch, has_flash) = (BACKENDS[setup % 5], MICRO_BATCHES[setup / 5 % 5], setup < 25);
                let size = billions as f64 * bytes;
                let params = json!({
                    "model": format!("{model}-{quantization}"), "parameters_b": billions, "weights_gb": size,
                    "gpu": "Radeon 8060S", "engine": "llama.cpp", "backend": backend, "n_ubatch": micro_batch,
                    "flash_attn": has_flash,
                });
                let cells = cells(200.0 / size, &mut noise);
                let run = json!({ "format": "speedmatrix", "version": 1, "params": params, "measurements": cells });
                let name =
                    format!("{model}-{quantization}__{backend}__ub{micro_batch}__fa{}.json", u8::from(has_flash));
                fs::write(results.join(name), run.to_string()).unwrap();
            }
        }
    }
}

/// Enough tests for all five columns and all three charts.
fn cells(pace: f64, noise: &mut Noise) -> Vec<Value> {
    let decode = [(0, 1, 1.0), (16384, 1, 0.8), (32768, 1, 0.6), (0, 4, 3.0), (0, 16, 7.0)];
    let prefill = [(512, 1, 20.0), (16384, 1, 14.0), (32768, 1, 9.0)];
    let tests = decode.map(|test| ("decode", test)).into_iter().chain(prefill.map(|test| ("prefill", test)));
    let cell = |(phase, (context, load, factor)): (_, (u32, u32, f64))| {
        let total = pace * factor * (0.7 + 0.3 * noise.next());
        json!({
            "phase": phase, "context_tokens": context, "concurrency": load, "status": "valid",
            "total_tok_s": total, "total_stddev": total * 0.03 * noise.next(), "total_samples": 5,
        })
    };
    tests.map(cell).collect()
}

/// Figures without a pattern, which would compress better than real ones.
struct Noise(u64);

impl Noise {
    fn next(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f64 / f64::from(1 << 24)
    }
}
