//! The studies that the site makes itself, from runs that differ in one key.

use serde_json::json;

use super::*;

/// The names of the findings, as `speedmatrix study` offers them.
fn findings(project: &Project) -> Vec<String> {
    let listing = project.run(&["study"]).exits(0).stdout;
    let names = listing.lines().filter_map(|line| line.split_once(" --name ")).map(|(_, name)| name.trim_matches('\''));
    names.filter(|name| *name != "At a glance").map(String::from).collect()
}

fn finding(project: &Project, name: &str) -> Value {
    project.run(&["study", "--name", name, "--format", "json"]).exits(0).json()
}

fn first_answer(project: &Project, name: &str) -> String {
    finding(project, name)["answers"][0]["text"].as_str().unwrap().into()
}

fn folder(runs: &[(&str, Value, f64)]) -> Project {
    let project = Project::new();
    for (name, params, total) in runs {
        add(&project, name, with(json!({ "model": "m" }), params.clone()), &[decode(0, 1, *total)]);
    }
    project
}

#[test]
fn a_finding_spans_models_and_a_model_s_own_keeps_its_address() {
    let run = |model: &str, backend: &str| json!({ "model": model, "backend": backend });
    let project = folder(&[("a", run("finch", "cuda"), 100.0), ("b", run("finch", "hip"), 80.0)]);
    project.run(&["build"]).exits(0);
    let before: Vec<String> =
        project.files("site/studies").into_keys().filter(|file| file.starts_with("backend-for-finch-")).collect();
    assert!(!before.is_empty());

    add(&project, "c", run("heron", "cuda"), &[decode(0, 1, 30.0)]);
    add(&project, "d", run("heron", "hip"), &[decode(0, 1, 20.0)]);
    assert_eq!(findings(&project), ["Backend"]);
    assert_eq!(first_answer(&project, "Backend"), "cuda decodes fastest on both models. It leads hip by up to 50%.");
    project.run(&["build"]).exits(0);
    assert!(before.iter().all(|file| project.path("site/studies").join(file).exists()));
}

#[test]
fn different_models_make_no_finding_and_neither_do_runs_that_differ_in_two_ways() {
    assert!(
        findings(&folder(&[("a", json!({ "model": "small" }), 90.0), ("b", json!({ "model": "big" }), 9.0)]))
            .is_empty()
    );
    let run = |threads: u32, tool: &str| json!({ "threads": threads, "tool": tool });
    assert!(findings(&folder(&[("a", run(4, "one"), 90.0), ("b", run(8, "two"), 9.0)])).is_empty());
}

#[test]
fn only_like_runs_are_paired() {
    let run = |threads: u32, batch: u32| json!({ "threads": threads, "batch": batch });
    let project = folder(&[("a", run(4, 1), 50.0), ("b", run(8, 1), 60.0), ("c", run(16, 2), 500.0)]);
    assert_eq!(findings(&project), ["threads for m"]);
    assert_eq!(
        first_answer(&project, "threads for m"),
        "threads 8 decodes fastest at 60.0 tok/s, 20% ahead of threads 4."
    );
}

#[test]
fn keys_that_always_change_together_make_one_finding() {
    let run = |size: u32| json!({ "batch": size, "micro": size / 2 });
    let project = folder(&[("a", run(512), 50.0), ("b", run(1024), 60.0)]);
    assert_eq!(findings(&project), ["batch for m"]);
    assert!(first_answer(&project, "batch for m").starts_with("batch 1024 · micro 512 decodes fastest"));
}

#[test]
fn a_version_that_differs_beside_the_backend_is_a_note_and_no_finding() {
    let run = |backend: &str, version: &str| json!({ "backend": backend, "engine_version": version });
    let project = folder(&[("a", run("hip", "b8460"), 121.0), ("b", run("vulkan", "b9010"), 100.0)]);
    assert_eq!(findings(&project), ["backend for m"]);
    assert!(finding(&project, "backend for m")["notes"].to_string().contains("Engine version (b8460 and b9010)"));
}

#[test]
fn a_finding_about_a_version_needs_equal_names_too() {
    let run = |version: &str| json!({ "engine_version": version });
    let named = folder(&[("hip", run("0.8.4"), 121.0), ("vulkan", run("0.9.0"), 100.0)]);
    assert_eq!(findings(&named), ["Setup"]);
    assert!(first_answer(&named, "Setup").starts_with("hip decodes fastest"));
    let alike = folder(&[("hip-0.8.4", run("0.8.4"), 121.0), ("hip-0.9.0", run("0.9.0"), 100.0)]);
    assert_eq!(findings(&alike), ["engine_version for m"]);
}

#[test]
fn runs_with_several_possible_partners_make_a_finding_about_their_names() {
    let project = Project::new();
    for (model, scale) in [("finch", 1.0), ("heron", 2.0)] {
        for (name, backend, total) in
            [("rocm6", "ROCm", 40.0), ("rocm7", "ROCm", 45.0), ("radv", "Vulkan", 50.0), ("amdvlk", "Vulkan", 30.0)]
        {
            add(
                &project,
                &format!("{model}__{name}"),
                json!({ "model": model, "backend": backend }),
                &[decode(0, 1, scale * total)],
            );
        }
    }
    assert_eq!(findings(&project), ["Setup"]);
    assert_eq!(first_answer(&project, "Setup"), "radv decodes fastest on both models. It leads rocm7 by up to 11%.");
}

#[test]
fn a_setting_that_only_failed_stays_in_the_table() {
    let project = folder(&[("a", json!({ "batch": 256 }), 50.0), ("b", json!({ "batch": 512 }), 60.0)]);
    let failed = json!({ "phase": "decode", "context_tokens": 0, "concurrency": 1, "status": "failed", "reason": "out of memory" });
    add(&project, "c", json!({ "model": "m", "batch": 4096 }), &[failed]);
    assert_eq!(finding(&project, "batch for m")["cells"][2]["status"], "failed");
}

#[test]
fn a_model_counts_once_however_many_output_lengths_it_ran() {
    let project = Project::new();
    for (model, backend, total) in
        [("finch", "a", 50.0), ("finch", "b", 40.0), ("heron", "a", 30.0), ("heron", "b", 20.0)]
    {
        for length in [1, 128, 4096] {
            let params = json!({ "model": model, "backend": backend, "output_tokens": length });
            add(
                &project,
                &format!("{model}-{backend}-o{length}"),
                params,
                &[decode(0, 1, total + f64::from(length) / 128.0)],
            );
        }
    }
    assert!(first_answer(&project, "Backend").starts_with("a decodes fastest on both models."));
    assert_eq!(finding(&project, "Backend")["cells"][0]["value"], 51.0);
}

#[test]
fn flags_that_only_spell_out_the_owner_s_key_do_not_hide_its_finding() {
    let run = |cache: &str, flags: &str| json!({ "cache": cache, "launch_command": format!("llama-server {flags}") });
    let project = folder(&[
        ("a", run("f16", ""), 50.0),
        ("b", run("q8", "-ctk q8_0 -ctv q8_0"), 60.0),
        ("c", run("q6", "-ctk q6_K"), 55.0),
    ]);
    assert_eq!(findings(&project), ["cache for m"]);
    assert!(first_answer(&project, "cache for m").starts_with("q8 decodes fastest"));
}
