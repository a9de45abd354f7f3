//! `speedmatrix init`

use std::collections::BTreeSet;

use crate::finding::table;
use crate::merged::served;
use crate::support::{Project, cell, result};

/// Results that record nothing but an architecture.
fn project(names: &[&str]) -> Project {
    let project = Project::new();
    for (name, total) in names.iter().zip(50..) {
        project.write(&format!("results/{name}.json"), result("llama 8B", &[cell(0, 1, f64::from(total))]));
    }
    project
}

/// Runs `init`, and checks that its file works as it stands and moves no address.
#[track_caller]
fn init(project: &Project) -> toml::Table {
    let slugs = || project.rows("results").iter().map(|row| row["run"].clone()).collect::<BTreeSet<_>>();
    let before = slugs();
    project.run(&["init"]).exits(0).says("Wrote results/speedmatrix.toml");
    project.run(&["build", "--strict"]).exits(0);
    assert_eq!(slugs(), before);
    project.read("results/speedmatrix.toml").parse().unwrap()
}

fn pattern(settings: &toml::Table) -> String {
    settings.get("pattern").map_or(String::new(), |pattern| pattern.as_str().map_or(pattern.to_string(), String::from))
}

#[test]
fn the_pattern_follows_how_the_names_vary() {
    for (names, expected) in [
        (&["qwen3-8b__cuda", "qwen3-8b__vulkan", "gemma-3-4b__cuda"][..], "{model}__{backend}"),
        (&["run_awq_fast", "run_awq_slow", "run_own_mix_fast", "run_own_mix_slow"], ""),
        (&["llama-8b-Q4_K_M", "llama-8b-Q8_0", "llama-70b-Q4_K_M"], "{model}-{quantization:Q4_K_M|Q8_0}"),
        (&["h100/vllm-tp2", "h100/sglang-tp4", "a100/vllm-tp2"], "{gpu}/{engine}-tp{tp}"),
        (&["limit_250w_20260210", "limit_300w_20260301"], "limit_{watts}w_*"),
        (&["old-base-decode-20260210", "old-base-tuned-decode-20260210"], ""),
        (
            &["qwen/qwen3-4b/fp8", "qwen/qwen3-8b/fp8", "qwen/qwen3-8b/bf16", "gemma/gemma-3-4b/fp8"],
            "*/{model}/{quantization}",
        ),
        (&["a {b}_mtp", "a {b}_nomtp"], "a ?b?_{drafting}"),
        (&["2026-02-10", "2026-03-01"], ""),
        (&["q_run1", "q_run2"], ""),
        (&["alone"], ""),
    ] {
        assert_eq!(pattern(&init(&project(names))), expected, "{names:?}");
    }
}

#[test]
fn what_names_a_cell_or_is_recorded_is_not_captured() {
    let project = Project::new();
    for (engine, load, total) in [("vllm", 1, 40.0), ("vllm", 8, 200.0), ("sglang", 1, 42.0), ("sglang", 8, 190.0)] {
        project.write(&format!("results/DeepSeek-R1_{engine}_c{load}.json"), served(1024, load, total).to_string());
    }
    let settings = init(&project);
    assert_eq!(pattern(&settings), "DeepSeek-R1_{engine}_*");
}

#[test]
fn a_folder_of_logs_becomes_models_by_backends() {
    let project = Project::new();
    for (name, speed) in
        ["finch-7b__rocm", "finch-7b__vulkan", "wren-7b__rocm", "wren-7b__vulkan"].into_iter().zip(31..)
    {
        project.write(&format!("results/{name}__fa1.log"), table(900.5 + f64::from(speed), f64::from(speed) + 0.25));
    }
    let said = project.run(&["init", "--print"]).exits(0);
    said.says("Pattern: {model}__{backend}__fa1").says("backend: rocm and vulkan").says("No result names its GPU");
    init(&project);
    // The front page stays the site's own until the owner takes the study out of its comment.
    let text = project.read("results/speedmatrix.toml");
    let (settings, study) = text.split_at(text.find("# [[study]]").unwrap());
    assert!(!settings.contains("[[study]]"));
    project.write("results/speedmatrix.toml", settings.to_owned() + &study.replace("# ", ""));
    let rows = project.run(&["study", "results", "--name", "Backend", "--format", "csv"]).exits(0).rows();
    let decode = rows.iter().filter(|row| row["phase"] == "decode");
    let cells: BTreeSet<_> =
        decode.map(|row| format!("{} {} {}", row["base_model"], row["backend"], row["value"])).collect();
    let expected = ["finch-7b rocm 31.25", "finch-7b vulkan 32.25", "wren-7b rocm 33.25", "wren-7b vulkan 34.25"];
    assert_eq!(cells, expected.map(String::from).into());
}

#[test]
fn a_recorded_model_is_never_replaced() {
    let project = Project::new();
    for (name, total) in ["qwen3-8b__cuda", "qwen3-8b__vulkan", "gemma-3-4b__cuda"].into_iter().zip(50..) {
        let model = if name.starts_with('q') { "acme/Heron-8B" } else { "acme/Egret-4B" };
        project.write(&format!("results/{name}.json"), result(model, &[cell(0, 1, f64::from(total))]));
    }
    assert_eq!(pattern(&init(&project)), "*__{backend}");
}

#[test]
fn a_pattern_that_would_join_the_setups_of_a_file_is_dropped() {
    let project = Project::new();
    for (name, speed) in [("finch-7b__fast", 31.0), ("wren-7b__fast", 41.0)] {
        let other = table(800.0 + speed, speed + 1.0).replace("finch 7B", "finch 9B").replace("6.74 B", "9.01 B");
        project.write(&format!("results/{name}.log"), format!("{}\n{other}", table(900.0 + speed, speed)));
    }
    assert_eq!(pattern(&init(&project)), "");
}

#[test]
fn spellings_of_a_value_are_joined_and_like_models_only_suggested() {
    let project = Project::new();
    for (name, model, engine, total) in [("a", "Heron-8B", "TRT-LLM", 50.0), ("b", "Acme-Heron-8B", "trtllm", 60.0)] {
        let mut run: serde_json::Value = serde_json::from_str(&result(model, &[cell(0, 1, total)])).unwrap();
        run["engine"] = serde_json::json!({ "name": engine });
        project.write(&format!("results/{name}.json"), run.to_string());
    }
    assert_eq!(init(&project)["names"].to_string(), r#"{ engine = { TRT-LLM = ["trtllm"] } }"#);
    assert!(project.read("results/speedmatrix.toml").contains(r#"# "Heron-8B" = ["Acme-Heron-8B"]"#));
}

#[test]
fn paths_that_start_with_a_gpu_name_the_machine() {
    let names = ["rtx5090-first/day/out", "gfx1151-second-try/night/out", "gfx1151-x/day/out", "other/day/out"];
    assert_eq!(pattern(&init(&project(&names))), "{machine:gfx1151|rtx5090}-*/**");
}

#[test]
fn a_machine_in_some_models_names_leaves_the_others_to_their_paths() {
    let project = project(&["gfx1151-second-try/night/out", "gfx1151-x/day/out", "other/day/out"]);
    project.write("results/rtx5090-first/day/out.json", result("rtx5090:Heron-8B", &[cell(0, 1, 90.0)]));
    assert_eq!(pattern(&init(&project)), "{machine:gfx1151|rtx5090}-*/**");
}

#[test]
fn hardware_that_the_files_name_in_one_voice_is_stated() {
    let written = |lines: [&str; 2]| {
        let project = project(&["a"]);
        project.write("results/a.md", lines[0]);
        project.write("results/b.md", format!("{}\n\n| test | t/s |\n|-|-|\n| tg128 | 40.5 |\n", lines[1]));
        (init(&project)["hardware"].as_table().unwrap().to_string(), project.read("site/runs/a/index.html"))
    };
    let (table, page) = written(["**Hardware:** Kestrel Box 128GB", "- hardware: Kestrel Box 128GB"]);
    assert_eq!(table, "machine = \"Kestrel Box 128GB\"\n");
    assert!(!page.contains("hardware not recorded"));
    assert_eq!(written(["GPU: 2x RTX 4090"; 2]).0, "gpu = \"2x RTX 4090\"\n");
    assert_eq!(written(["Hardware: Kestrel Box", "Hardware: Merlin Box"]).0, "");
}

#[test]
fn missing_hardware_is_named_and_never_invented() {
    let project = project(&["a", "b"]);
    let mut known: serde_json::Value = serde_json::from_str(&project.read("results/a.json")).unwrap();
    known["hardware"] = serde_json::json!({ "gpu": "H100" });
    project.write("results/a.json", known.to_string());
    project.run(&["init", "--print"]).exits(0).says("1 of 2 runs name no GPU or CPU, such as b.json");
    assert_eq!(init(&project)["hardware"].as_table().unwrap().len(), 0);
}

#[test]
fn existing_settings_are_neither_overwritten_nor_cut_off() {
    let project = project(&["x/a", "x/b"]);
    project.write("results/speedmatrix.toml", "tags = 'mine'");
    for folder in ["results", "results/x"] {
        project.run(&["init", folder]).exits(2).says("results/speedmatrix.toml: these results have settings already");
    }
    assert!(project.run(&["init", "--print"]).exits(0).stdout.contains("[site]"));
    assert_eq!(
        (project.read("results/speedmatrix.toml").as_str(), project.files("results").len()),
        ("tags = 'mine'", 3)
    );
}

#[test]
fn without_results_nothing_is_written() {
    let project = Project::new();
    project.run(&["init"]).exits(2).says("results: no such file or folder");
    project.write("results/README.md", "Soon.").run(&["init"]).exits(2).says("no speed test found");
    project.run(&["init", "results/README.md"]).exits(2).says("name the folder");
    assert_eq!(project.files("results").len(), 1);
}
