//! The names of models, machines and other values.

use serde_json::{Value, json};

use super::{table, values};
use crate::page::Page;
use crate::support::{Project, cell, result};

/// A result for each set of sections.
fn project(runs: impl IntoIterator<Item = Value>) -> Project {
    let project = Project::new();
    for (mut run, number) in runs.into_iter().zip(0..) {
        (run["format"], run["version"]) = (json!("speedmatrix"), json!(1));
        run["measurements"] = json!([cell(0, 1, 50.0 + f64::from(number))]);
        project.write(&format!("results/{}.json", char::from(b'a' + number)), run.to_string());
    }
    project
}

fn of_models(names: &[&str]) -> Project {
    project(names.iter().map(|name| json!({ "model": { "id": name } })))
}

fn of_gpus(names: &[&str]) -> Project {
    project(names.iter().map(|name| json!({ "model": { "id": "m" }, "hardware": { "gpu": name } })))
}

#[test]
fn the_weights_of_one_model_share_its_name_and_keep_their_quantization() {
    let names = [
        "acme/Heron-1.5-8B-AWQ",
        "Heron-1.5-8B-UD-Q4_K_XL-00001-of-00003.gguf",
        "mlx-community/heron_1_5_8b-4bit",
        "heron1.5:8b-q8_0",
        "lab:Heron-1.5-8B-NVFP4",
        "Heron-1.5-8B.i1-IQ2XXS",
        "Heron-1.5-8B-GPTQ-Int4",
        "Heron-1.5-8B-GGUF",
    ];
    let expected = ["", "4bit", "AWQ", "GPTQ-INT4", "IQ2_XXS", "NVFP4", "Q4_K_XL", "Q8_0"];
    assert_eq!(
        values(&of_models(&names), "base_model,quantization"),
        expected.map(|name| format!("Heron-1.5-8B | {name}"))
    );
}

#[test]
fn any_other_word_makes_a_model_of_its_own() {
    let names = ["heron-1.3b", "heron-13b", "heron-13b-chat", "heron-13b-FP8-coder", "Q3-heron"];
    assert_eq!(
        values(&of_models(&names), "base_model"),
        ["Q3-heron", "heron-1.3b", "heron-13b", "heron-13b-chat", "heron-13b-coder"]
    );
}

#[test]
fn a_served_name_stands_for_the_one_model_that_had_it() {
    let known = |id: &str, served: &str| json!({ "model": { "id": id, "served_name": served } });
    let served = |name: &str| json!({ "model": { "served_name": name } });
    let runs =
        [known("acme/Heron-8B", "fast"), served("fast"), known("X-1B", "any"), known("Y-1B", "any"), served("any")];
    let expected = ["Heron-8B | a", "Heron-8B | b", "X-1B | c", "Y-1B | d", "any | e"];
    assert_eq!(values(&project(runs), "base_model,source"), expected);
}

#[test]
fn a_mixed_quantization_comes_from_the_name_with_or_without_a_pattern() {
    let project = Project::new();
    project.write(
        "results/Finch-7B-UD-Q4_K_XL__vulkan.log",
        table("llama 7B Q4_K - Medium", "Vulkan", &[("tg128", 40.0)]),
    );
    let keys = "base_model,quantization,weights_gb,parameters_b";
    assert_eq!(values(&project, keys), ["llama 7B | Q4_K_XL | 3.82 | 6.74"]);
    project.write("results/speedmatrix.toml", "pattern = '{model}__{backend}'");
    assert_eq!(values(&project, keys), ["Finch-7B | Q4_K_XL | 3.82 | 6.74"]);
    project.write(
        "results/speedmatrix.toml",
        "pattern = '{model}__*'\n[params]\nquantization = 'mine'\nbase_model = 'Own'",
    );
    assert_eq!(values(&project, "base_model,quantization"), ["Own | mine"]);
}

#[test]
fn one_computer_is_one_machine_whatever_its_drivers_call_it() {
    let spellings = [
        "AMD Radeon AI PRO R9700",
        "AMD Radeon Graphics",
        "AMD Radeon Graphics (RADV GFX1201)",
        "2x Radeon AI PRO R9700",
    ];
    let project = of_gpus(&[&spellings[..], &["NVIDIA GeForce RTX 4090", "rtx4090"]].concat());
    assert_eq!(
        values(&project, "machine,gpu_count"),
        ["GeForce RTX 4090 | ", "Radeon AI PRO R9700 | ", "Radeon AI PRO R9700 | 2"]
    );
    assert_eq!(project.run(&["show", "results/b.json", "--format", "json"]).json()["hardware"]["gpu"], spellings[1]);
}

#[test]
fn a_generic_name_stays_where_it_could_be_another_chip() {
    assert_eq!(values(&of_gpus(&["Radeon Graphics", "Radeon RX 7600", "Radeon RX 9070"]), "machine").len(), 3);
    assert_eq!(values(&of_gpus(&["AMD Radeon Graphics (RADV RENOIR)", "Radeon RX 7600"]), "machine").len(), 2);
    let project = of_gpus(&["Radeon Graphics", "Radeon Unreleased"]);
    assert_eq!(values(project.write("results/b.toml", "draft = true"), "machine"), ["Radeon Graphics"]);
}

#[test]
fn without_a_gpu_the_machine_is_the_cpu_or_the_server_in_a_model_s_name() {
    let cpu = json!({ "hardware": { "cpu": "Intel(R) Xeon(R) Gold 6338 CPU @ 2.00GHz" } });
    let project = project([cpu, json!({ "model": { "id": "rtx5090:Heron-8B" } })]);
    assert_eq!(values(&project, "machine"), ["Intel Xeon Gold 6338", "rtx5090"]);
}

fn backends(names: &[&str]) -> Project {
    let project = Project::new();
    for (name, speed) in names.iter().zip(40..) {
        project.write(&format!("results/{name}.log"), table("finch 7B Q4_0", "ROCm", &[("tg128", f64::from(speed))]));
    }
    project
}

#[test]
fn better_names_move_no_address_and_either_name_selects() {
    let project = backends(&["rocm6_4_4", "rocm7-nightly", "rocm7-alpha"]);
    let slugs = || Vec::from_iter(project.rows("results").into_iter().map(|row| row["run"].clone()));
    let before = slugs();
    let settings = "pattern = '{backend}'\n[names.backend]\n'ROCm 6.4.4' = 'rocm6_4_4'\n'ROCm 7' = ['ROCM7-*']\n\
                    [names.base_model]\nFinch = 'finch*'";
    project.write("results/speedmatrix.toml", settings).run(&["build", "--strict"]).exits(0);
    assert_eq!(slugs(), before);
    assert_eq!(values(&project, "base_model,backend"), ["Finch | ROCm 6.4.4", "Finch | ROCm 7"]);
    for name in ["backend=rocm6_4_4", "backend=ROCm 6.4.4"] {
        let rows =
            project.run(&["study", "results", "--rows", "backend", "--where", name, "--format", "csv"]).exits(0).rows();
        assert_eq!(Vec::from_iter(rows.iter().map(|row| row["value"].as_str())), ["40"]);
    }
    // Joined values are still two setups.
    let rows = project.run(&["study", "results", "--rows", "backend", "--format", "csv"]).exits(0).rows();
    assert_eq!(rows.len(), 3);
}

#[test]
fn only_names_can_be_renamed() {
    let project = backends(&["a"]);
    project.write("results/speedmatrix.toml", "[names.gpu_count]\ntwo = 2");
    project.run(&["build"]).exits(2).says("`names.gpu_count` must be a parameter whose values are names");
    project.write("results/speedmatrix.toml", "[names.drafting]\nDrafting = 'on'").run(&["build"]).exits(0);
}

#[test]
fn text_is_a_number_only_if_it_is_written_as_one() {
    let project = backends(&["rocm-7.1", "rocm-7.10", "rocm-7.2"]);
    assert_eq!(
        values(project.write("results/speedmatrix.toml", "pattern = 'rocm-{rocm}'"), "rocm"),
        ["7.1", "7.10", "7.2"]
    );
}

#[test]
fn a_source_is_the_path_without_cell_date_counter_model_and_version() {
    let project = Project::new();
    let log = |test, speed| table("finch 7B Q4_0", "ROCm", &[(test, speed)]) + "\nbuild: 1a2b3c4d (8300)\n";
    project.write(
        "results/2026-03-01/Finch-7B-Q4_0__rocm7.1.1__hblt0__longctx4096__2gpu_run2.log",
        log("tg32 @ d4096", 30.0),
    );
    project.write("results/lab/finch-7b_b8300_mtp2_d8192_warm.log", log("tg32 @ d8192", 20.0));
    assert_eq!(values(&project, "source"), ["lab mtp2_warm", "rocm7.1.1 hblt0 2gpu"]);
    assert_eq!(values(&project, "date"), ["", "2026-03-01"]);
}

#[test]
fn a_line_of_names_that_matches_nothing_gets_a_warning() {
    let project = backends(&["a"]);
    project.write("results/sub/b.json", result("m", &[cell(0, 1, 9.0)]));
    project.write("results/speedmatrix.toml", "[names.backend]\nHIP = 'rocm'\nvulkan = 'Vulkan 1.4'");
    let output =
        project.run(&["build", "--strict"]).exits(1).says("line 3, column 1: `names.backend.vulkan` matches no");
    assert!(!output.stderr.contains("HIP"), "{}", output.stderr);
    // A part of the folder cannot tell.
    assert_eq!(project.run(&["show", "results/sub"]).exits(0).stderr, "");
}

#[test]
fn an_engine_has_one_spelling() {
    let project = project(["vllm", "vLLM", "VLLM"].map(|name| json!({ "engine": { "name": name } })));
    assert_eq!(values(&project, "engine"), ["vLLM"]);
}

/// A result at each path, of the model with that name.
fn at_paths(runs: &[(&str, &str)]) -> Project {
    let project = Project::new();
    for ((path, model), speed) in runs.iter().zip(40..) {
        project.write(&format!("results/{path}.json"), result(model, &[cell(0, 1, f64::from(speed))]));
    }
    project
}

#[test]
fn an_address_or_a_placeholder_leaves_the_model_to_the_path() {
    let project = at_paths(&[
        ("Heron-8B-Q8_0-split/llama-benchy/result", "localhost:8080"),
        ("rtx5090-Wren2-Q2_K/result", "proxy:8080:localhost:8080"),
        ("Heron-8B-Q8_0-tuned/result", "Heron-8B"),
        ("Finch-3B/result", "/model"),
        ("monday/result", "localhost:8080"),
        ("Swift-70B/result", "heron:13b"),
    ]);
    let expected = [" | ", "Finch-3B | ", "Heron-8B | Q8_0", "Wren2 | Q2_K", "heron:13b | "];
    assert_eq!(values(&project, "base_model,quantization"), expected);
    project.run(&["build"]).exits(0);
    let front = Page::parse(&project.read("site/index.html"));
    assert!(!front.text("tbody").contains("localhost"), "{}", front.text("tbody"));
    let heron = Page::parse(&project.read("site/models/heron-8b/index.html"));
    assert!(!heron.text("tbody").contains("localhost"), "{}", heron.text("tbody"));
}

#[test]
fn how_weights_were_served_is_no_part_of_their_model() {
    let names = ["Heron-8B-Q8_0", "Heron-8B-Q8_0-131072", "Heron-8B-Q8_0-multigpu", "Heron-8B-Q8_0-196k-tp2"];
    let project = of_models(&[&names[..], &["Heron-8B-128k-Q8_0", "Heron-8B-Q8_0-2507"]].concat());
    assert_eq!(values(&project, "base_model"), ["Heron-8B", "Heron-8B-128k", "Heron-8B-2507"]);
    project.run(&["build"]).exits(0);
    let page = Page::parse(&project.read("site/models/heron-8b/index.html"));
    assert_eq!(page.texts("#overview tbody th"), ["196k-tp2", "multigpu", "131072", "default"]);
}

#[test]
fn a_folder_completes_the_name_of_an_instruct_model_and_gives_the_quantization() {
    let project = at_paths(&[
        ("heron-8b-it/bf16/serve", "acme/Heron-8B-it"),
        ("heron-8b-it/bf16-v2/chat", "heron-8b"),
        ("heron-8b-it/awq/chat", "other/Heron-8B-AWQ"),
        ("base/chat", "acme/Heron-8B"),
        ("Wren-3B-FP8/chat", "wren-3b"),
        ("Wren-3B-FP8/draft", "finch-1b"),
        ("kv-cache/fp8/chat", "swift-7b"),
        ("fp8-vs-bf16/chat", "swift-7b"),
    ]);
    let expected =
        ["Heron-8B | ", "Heron-8B-it | AWQ", "Heron-8B-it | BF16", "finch-1b | ", "swift-7b | ", "wren-3b | FP8"];
    assert_eq!(values(&project, "base_model,quantization"), expected);
}

#[test]
fn repetitions_and_a_range_of_lengths_in_a_name_split_no_setup() {
    let project = Project::new();
    let log = |rows: &[(&str, f64)]| table("finch 7B Q4_0", "ROCm", rows);
    project.write("results/tuned-tg128-r5.log", log(&[("tg128", 30.0)]));
    project.write("results/tuned-tg128-r20.log", log(&[("tg128", 31.0)]));
    project.write("results/tuned-prefill-512-8192-r3.log", log(&[("pp512", 900.0), ("pp8192", 700.0)]));
    project.write("results/r9700-tg128.log", log(&[("tg128", 20.0)]));
    assert_eq!(values(&project, "source"), ["r9700", "tuned"]);
    project.run(&["build"]).exits(0);
    let rows = Page::parse(&project.read("site/index.html")).rows("#overview tbody tr");
    assert_eq!(rows[0], "tuned | ★ 30.5 | 900.0 | 700.0");
}

#[test]
fn a_count_of_gpus_that_the_name_disputes_is_unknown() {
    let devices =
        "ggml_vulkan: 0 = Radeon RX 7900 XTX (radv) | uma: 0\nggml_vulkan: 1 = Radeon RX 7900 XTX (radv) | uma: 0\n";
    for (name, count) in
        [("a__single", ""), ("1gpu/a", ""), ("single/a-dual-gpu", "2"), ("a__dual", "2"), ("single-user", "2")]
    {
        let project = Project::new();
        let log = devices.to_owned() + &table("finch 7B Q4_0", "Vulkan", &[("tg128", 30.0)]);
        project.write(&format!("results/{name}.log"), log).run(&["build"]).exits(0);
        let front = Page::parse(&project.read("site/index.html")).text("main");
        assert_eq!(front.contains("2 GPUs") || front.contains("2× "), count == "2", "{name}: {front}");
        assert_eq!(front.contains("name says 1 GPU, but llama-bench found 2"), count.is_empty(), "{name}: {front}");
    }
}

#[test]
fn weights_of_one_type_but_of_other_sizes_do_not_compete() {
    let project = Project::new();
    project.write("results/speedmatrix.toml", "pattern = '{model}__{backend}'");
    for (name, size, speed) in [
        ("Heron-8B-Q4_K_M__cuda", "4.50", 80.0),
        ("Heron-8B-Q4_K_M__sycl", "4.51", 40.0),
        ("Heron-8B-UD-Q4_K_M__cuda", "4.75", 60.0),
        ("Heron-8B-UD-Q4_K_M__rocm", "4.75", 54.0),
    ] {
        let log = table("heron 8B Q4_K - Medium", "CUDA", &[("tg128", speed)]).replace("3.56", size);
        project.write(&format!("results/{name}.log"), log);
    }
    project.run(&["build"]).exits(0);
    let rows = Page::parse(&project.read("site/models/heron-8b/index.html")).rows("#overview tbody tr");
    let plain = ["Q4_K_M 4.8 GB | cuda | ★ 80.0", "Q4_K_M 4.8 GB | sycl | 40.0 2.0× lower"];
    assert_eq!(rows, [plain, ["UD-Q4_K_M 5.1 GB | cuda | ★ 60.0", "UD-Q4_K_M 5.1 GB | rocm | 54.0 −10%"]].concat());
}

#[test]
fn a_path_may_leave_out_the_active_size_of_a_recorded_model() {
    let project = at_paths(&[("Heron-30B-Q8_0/result", "localhost:8080"), ("b", "Heron-30B-A3B")]);
    assert_eq!(values(&project, "base_model"), ["Heron-30B-A3B"]);
    assert_eq!(values(&of_models(&["Heron-30B", "Heron-30B-A3B"]), "base_model").len(), 2);
}
