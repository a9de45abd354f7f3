//! What counts as one setup in a table, and what its rows are called.

use serde_json::json;

use super::*;
use crate::page::Page;

fn dated(project: &Project, name: &str, date: &str, cells: &[Value]) {
    let run = json!({ "format": "speedmatrix", "version": 1, "date": date, "params": { "model": "m" }, "measurements": cells });
    project.write(&format!("results/{name}.json"), run.to_string());
}

#[test]
fn runs_that_differ_only_in_name_are_named_by_the_words_that_differ() {
    let project = Project::new();
    for (name, total) in
        [("lab__rocm7.1.1__fa1", 673.0), ("lab__rocm7.1.1__hblt0__fa1", 39.0), ("lab__vulkan_radv__fa1", 50.0)]
    {
        add(&project, name, json!({ "model": "finch" }), &[decode(0, 1, total)]);
    }
    assert_eq!(table(&project, "--rows model", "value"), ["673", "39", "50"]);
    assert_eq!(
        row_names(&project, "--rows model"),
        ["finch · rocm7.1.1", "finch · rocm7.1.1 hblt0", "finch · vulkan_radv"]
    );
}

#[test]
fn a_word_that_no_column_explains_makes_a_row_in_which_the_columns_still_compete() {
    let project = Project::new();
    for (backend, option, total) in
        [("cuda", "", 100.0), ("cuda", "-graphs", 130.0), ("hip", "", 110.0), ("hip", "-graphs", 120.0)]
    {
        let params = json!({ "model": "finch", "backend": backend });
        add(&project, &format!("{backend}{option}"), params, &[decode(0, 1, total)]);
    }
    let flags = "--rows model --columns backend";
    assert_eq!(row_names(&project, flags), ["finch", "finch · graphs"]);
    assert_eq!(table(&project, flags, "value best"), ["100", "110 true", "130 true", "120"]);
}

#[test]
fn versions_of_one_engine_stand_beside_the_other_engine() {
    let project = Project::new();
    for (name, engine, version, total) in
        [("a", "vllm", "0.9.0", 90.0), ("b", "vllm", "0.10.0", 110.0), ("c", "sglang", "0.5.1", 100.0)]
    {
        add(
            &project,
            name,
            json!({ "model": "m", "engine": engine, "engine_version": version }),
            &[decode(0, 1, total)],
        );
    }
    assert_eq!(
        answer(&project, "--rows model --columns engine"),
        "vllm · version 0.10.0 decodes fastest at 110.0 tok/s, 10% ahead of sglang."
    );
}

#[test]
fn a_short_and_a_long_test_share_a_row_and_what_only_one_records_is_named() {
    let project = Project::new();
    for (backend, total) in [("rocm", 50.0), ("radv", 60.0)] {
        add(&project, &format!("m__{backend}"), json!({ "model": "m" }), &[decode(0, 1, total)]);
        let params = json!({ "model": "m", "n_ubatch": 2048 });
        add(&project, &format!("m__{backend}__longctx32768"), params, &[decode(32_768, 1, total / 2.0)]);
    }
    let flags = "--rows model --columns context";
    assert_eq!(row_names(&project, flags), ["m · radv", "m · rocm"]);
    assert_eq!(table(&project, flags, "value"), ["60", "30", "50", "25"]);
    assert!(notes(&project, flags).contains("n_ubatch 2048 for 32K context"), "{}", notes(&project, flags));
}

#[test]
fn different_cells_of_different_setups_do_not_share_a_row() {
    let project = Project::new();
    add(&project, "one", json!({ "model": "m", "threads": 4 }), &[decode(0, 1, 50.0)]);
    add(&project, "two", json!({ "model": "m", "threads": 8 }), &[decode(8192, 1, 40.0)]);
    assert_eq!(row_names(&project, "--rows model --columns context"), ["m · threads 4", "m · threads 8"]);
}

#[test]
fn a_table_shows_the_newest_test_of_a_setup_and_counts_the_others() {
    let project = Project::new();
    for (day, total) in [("01", 100.0), ("08", 95.0), ("15", 80.0)] {
        dated(&project, &format!("nightly-2026-03-{day}"), &format!("2026-03-{day}"), &[decode(0, 1, total)]);
    }
    assert_eq!(table(&project, "--rows model", "value samples"), ["80 1"]);
    assert!(notes(&project, "--rows model").contains("2 earlier runs"));
    assert_eq!(table(&project, "--rows date", "date value"), ["2026-03-01 100", "2026-03-08 95", "2026-03-15 80"]);
}

#[test]
fn a_failed_cell_gives_its_reason() {
    let project = Project::new();
    let failed = json!({ "phase": "decode", "context_tokens": 0, "concurrency": 1, "status": "failed", "reason": "out of memory" });
    add(&project, "a", json!({ "backend": "a" }), &[decode(0, 1, 50.0)]);
    add(&project, "b", json!({ "backend": "b" }), &[failed]);
    let text = study(&project, "--rows backend --format markdown").exits(0).stdout;
    assert!(
        text.lines().any(|line| line.starts_with("| **b** ") && line.to_lowercase().contains("out of memory")),
        "{text}"
    );
}

#[test]
fn a_column_of_different_tests_is_split_so_that_no_star_hangs_below_a_plain_figure() {
    let project = Project::new();
    for (backend, context, total) in [("a", 512, 1400.0), ("b", 512, 1301.0), ("c", 8192, 1284.0), ("d", 8192, 900.0)] {
        add(&project, backend, json!({ "backend": backend }), &[decode(context, 1, total)]);
    }
    assert_eq!(table(&project, "--rows backend", "context best"), ["512 true", "512", "8192 true", "8192"]);
    let text = study(&project, "--rows backend --format markdown").exits(0).stdout;
    let head = text.lines().find(|line| line.starts_with("| Backend")).unwrap();
    assert!(head.contains("512") && head.contains("8K"), "{text}");
}

#[test]
fn models_that_nobody_set_against_each_other_do_not_compete() {
    let lines = table(&backends(), "--rows backend --where concurrency=1", "model backend best");
    assert_eq!(lines, ["acme/finch cuda true", "acme/finch vulkan", "acme/heron cuda", "acme/heron vulkan true"]);
}

#[test]
fn versions_that_are_equal_only_as_numbers_are_two_rows() {
    let project = Project::new();
    add(&project, "a", json!({ "rocm": "7.1" }), &[decode(0, 1, 50.0)]);
    add(&project, "b", json!({ "rocm": "7.10" }), &[decode(0, 1, 60.0)]);
    add(&project, "c", json!({ "rocm": "0.9" }), &[decode(0, 1, 70.0)]);
    assert_eq!(table(&project, "--rows rocm --where rocm=7.1,7.10", "rocm value"), ["7.1 50", "7.10 60"]);
    assert_eq!(table(&project, "--rows rocm --where rocm=0.90", "value"), ["70"]);
}

#[test]
fn where_takes_a_value_by_its_old_name_or_its_new_one() {
    let project = backends();
    project.write("results/speedmatrix.toml", "[names.backend]\n\"CUDA 13\" = \"cuda\"");
    let values = |name: &str| {
        let filter = format!("backend={name}");
        project.run(&["study", "--rows", "model", "--where", &filter, "--format", "csv"]).exits(0).stdout
    };
    assert!(values("cuda").contains(",600,") && !values("cuda").contains(",400,"));
    assert_eq!(values("cuda"), values("CUDA 13"));
}

#[test]
fn a_long_label_keeps_what_is_rare_and_takes_a_letter_only_if_it_must() {
    let project = Project::new();
    let keys = ["prefix_caching", "chunked_prefill", "speculative_tokens", "scheduler_steps"];
    let usual: Value = keys.iter().map(|key| (*key, 2)).collect();
    add(&project, "a", with(usual.clone(), json!({ "model": "m" })), &[decode(0, 1, 20.0)]);
    for (name, key) in ["b", "c", "d", "e"].into_iter().zip(keys) {
        add(&project, name, with(usual.clone(), json!({ "model": "m", key: 32 })), &[decode(0, 1, 21.0)]);
    }
    let names = row_names(&project, "--rows model");
    assert!(
        keys.iter().all(|key| names.iter().filter(|name| name.contains(&format!("{key} 32"))).count() == 1),
        "{names:?}"
    );
    assert!(names.iter().all(|name| name.chars().count() <= "m · ".len() + 48 && !name.ends_with(')')), "{names:?}");

    let project = Project::new();
    for middle in ["a", "b"] {
        let template = format!("{}{middle}{}", "x".repeat(40), "y".repeat(40));
        add(&project, middle, json!({ "template": template }), &[decode(0, 1, 20.0)]);
    }
    let names = row_names(&project, "--rows template");
    assert!(names[0].ends_with("y (A)") && names[1].ends_with("y (B)") && names[0].chars().count() <= 48, "{names:?}");
}

#[test]
fn a_run_is_not_named_by_its_path() {
    let project = Project::new();
    add(&project, "lab/spring/cuda/result", json!({ "model": "m" }), &[decode(0, 1, 20.0)]);
    add(&project, "lab/spring/hip/result", json!({ "model": "m" }), &[decode(0, 1, 30.0)]);
    assert_eq!(row_names(&project, "--rows run"), ["cuda · result", "hip · result"]);
    assert_eq!(row_names(&project, "--rows model"), ["m · cuda", "m · hip"]);
}

#[test]
fn an_unknown_model_or_machine_is_a_caution_and_an_unknown_option_of_the_test_is_none() {
    let project = Project::new();
    add(&project, "a", json!({ "model": "m", "gpu": "L4", "kind": "a", "temperature": 0.5 }), &[decode(0, 1, 20.0)]);
    add(&project, "b", json!({ "model": "m", "kind": "b" }), &[decode(0, 1, 30.0)]);
    let text = study(&project, "--rows kind --compact --format markdown").exits(0).stdout;
    assert!(
        text.contains("Machine not recorded") && text.contains("1 of the 2 runs") && !text.contains("Methods"),
        "{text}"
    );
}

#[test]
fn advice_goes_to_the_terminal_and_the_page_only_gives_the_range() {
    let project = Project::new();
    for (name, total) in [("a-run1", 100.0), ("a-run2", 60.0)] {
        add(&project, name, json!({ "model": "m" }), &[decode(0, 1, total)]);
    }
    project.write("results/speedmatrix.toml", "[[study]]\nname = 'Speed'\nrows = ['model']");
    project.run(&["build", "--strict"]).exits(0).says("count as repeats").says("[params]");
    let page = Page::parse(&project.read("site/studies/speed/index.html"));
    assert!(page.text(".cautions").contains("range from 60.0 to 100.0"));
    assert!(!page.text("main").contains("[params]"));
}
