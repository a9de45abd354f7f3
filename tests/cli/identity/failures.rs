//! Logs whose tool failed.

use super::{table, values};
use crate::support::Project;

const DEVICES: &str = "ggml_vulkan: 0 = Example GPU 9 (driver) | uma: 0 | fp16: 1\n";
const SHORT: [&str; 2] = ["pp512", "tg128"];
const LONG: [&str; 2] = ["pp2048 @ d32768", "tg32 @ d32768"];

/// Two models on two backends, each in a short and a long test.
fn project() -> Project {
    let (project, mut speed) = (Project::new(), 20.0);
    for (name, model) in [("Finch-7B-Q4_0", "finch 7B Q4_0"), ("Wren-7B-Q8_0", "wren 7B Q8_0")] {
        for backend in ["ROCm", "Vulkan"] {
            for (ending, tests) in [("", SHORT), ("__longctx32768", LONG)] {
                speed += 1.0;
                let text = table(model, backend, &[(tests[0], 20.0 * speed), (tests[1], speed)]);
                project.write(&format!("results/{name}__{}{ending}.log", backend.to_lowercase()), text);
            }
        }
    }
    project
}

fn header() -> String {
    table("", "", &[])
}

/// The phase, context and reason of each failed cell.
fn failed(project: &Project) -> Vec<String> {
    let rows = project.rows("results").into_iter().filter(|row| row["status"] == "failed");
    rows.map(|row| format!("{} {} {}", row["phase"], row["context_tokens"], row["reason"])).collect()
}

#[test]
fn the_reason_comes_from_a_fixed_list_and_the_cells_from_files_named_alike() {
    let project = project();
    for (said, reason) in [
        ("cudaMalloc failed: out of memory\nmain: error: failed to load model '/srv/acme/w.gguf'", "out of memory"),
        ("main: error: failed to create context with model '/srv/acme/w.gguf'", "could not load"),
        ("terminate called after throwing an instance of 'vk::DeviceLostError'", "device lost"),
        ("Segmentation fault (core dumped) at acme", "crashed"),
        ("bench.sh: line 4: 77 Killed", "killed"),
        ("acme job timed out", "timed out"),
        ("", "ended without a result"),
    ] {
        project.write("results/Wren-7B-Q8_0__vulkan__longctx32768.log", format!("{said}\n{}", header()));
        assert_eq!(failed(&project), [format!("prefill 34816 {reason}"), format!("decode 32768 {reason}")]);
        assert!(!project.run(&["show", "results", "--format", "json"]).stdout.contains("acme"));
    }
    project.run(&["build", "--strict"]).exits(0);
    project.run(&["check", "results"]).exits(0);
}

#[test]
fn a_failed_setup_has_its_place_in_a_table_even_if_none_of_its_tests_ran() {
    let project = project();
    for ending in ["", "__longctx32768"] {
        project.write(&format!("results/Wren-7B-Q8_0__vulkan{ending}.log"), header() + "ErrorOutOfDeviceMemory\n");
    }
    let args = ["--rows", "base_model,quantization", "--columns", "backend", "--where", "phase=decode,context=0"];
    let rows = project.run(&[&["study", "results", "--format", "csv"], &args[..]].concat()).exits(0).rows();
    let cells = rows.iter().map(|row| ["base_model", "quantization", "backend", "status"].map(|key| row[key].as_str()));
    assert_eq!(Vec::from_iter(cells.filter(|cell| cell[3] != "valid")), [["wren 7B", "Q8_0", "Vulkan", "failed"]]);
    assert_eq!(rows.len(), 4);
}

#[test]
fn a_failure_is_never_put_down_to_another_model() {
    let project = Project::new();
    project.write("results/llama-8b.log", table("llama 8B Q4_0", "CUDA", &[("tg128", 90.0)]));
    project.write("results/llama-70b.log", header() + "CUDA error: out of memory\n");
    assert_eq!(failed(&project), ["decode 0 out of memory"]);
    assert_eq!(values(&project, "base_model"), ["", "llama 8B"]);
    project.write("results/llama-70b.log", header() + "main: error: failed to load model 'm/Llama-70B-Q4_0.gguf'\n");
    assert_eq!(values(&project, "base_model"), ["Llama-70B", "llama 8B"]);
}

#[test]
fn a_length_that_never_worked_comes_from_the_name() {
    let project = project();
    project.write("results/Wren-7B-Q8_0__rocm__longctx65536.log", header() + "Killed\n");
    assert_eq!(failed(&project), ["decode 65536 killed"]);
}

#[test]
fn a_failed_cell_joins_the_run_of_its_other_lengths_and_moves_no_address() {
    let project = Project::new();
    project.write("results/q_d4096.log", table("finch 7B Q4_0", "CUDA", &[("tg128 @ d4096", 80.0)]));
    let slug = project.rows("results")[0]["run"].clone();
    let rows = project.write("results/q_d131072.log", header() + "out of memory\n").rows("results");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| [&row["run"], &row["status"]])),
        [[&slug, "valid"], [&slug, "failed"]]
    );
}

#[test]
fn a_crash_after_some_rows_fails_only_the_others() {
    let project = project();
    let cut = table("wren 7B Q8_0", "ROCm", &[(LONG[0], 333.0)]) + "Memory access fault by GPU node-1\n";
    assert_eq!(failed(project.write("results/Wren-7B-Q8_0__rocm__longctx32768.log", cut)), ["decode 32768 crashed"]);
}

#[test]
fn a_log_that_lost_its_header_counts_but_a_server_s_never_does() {
    let project = project();
    let crash = format!("{DEVICES}what(): vk::Queue::submit: ErrorDeviceLost\n");
    project.write("results/other-program.log", &crash);
    project.write("results/Finch-7B-Q4_0__vulkan.log", format!("main: server is listening\n{crash}"));
    assert_eq!(failed(&project), [""; 0]);
    assert_eq!(
        failed(project.write("results/Finch-7B-Q4_0__vulkan.log", crash)),
        ["prefill 512 device lost", "decode 0 device lost"]
    );
}
