//! Which files become one run.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{Project, cell, result};

/// One cell as `vllm bench serve` saves it.
pub fn served(input: u64, concurrency: u64, total: f64) -> Value {
    let prompts = concurrency * 10;
    json!({
        "date": "20260210-101911", "backend": "vllm", "model_id": "example/DeepSeek-R1", "tokenizer_id": "example/t",
        "num_prompts": prompts, "request_rate": "inf", "max_concurrency": concurrency, "completed": prompts,
        "duration": (prompts * 128) as f64 / total, "total_input_tokens": prompts * input,
        "total_output_tokens": prompts * 128, "request_throughput": total / 128.0, "output_throughput": total,
        "mean_ttft_ms": 90.0, "median_ttft_ms": 80.0, "mean_tpot_ms": 21.0, "median_tpot_ms": 20.0,
    })
}

/// Name, input length and concurrency.
type File<'a> = (&'a str, u64, u64);

/// Each file's total is 100 and its place in the list.
fn project(files: &[File]) -> Project {
    let project = Project::new();
    for ((name, input, concurrency), total) in files.iter().zip(100..) {
        project.write(&format!("results/{name}.json"), served(*input, *concurrency, f64::from(total)).to_string());
    }
    project
}

/// The number of measurements under each slug.
fn runs(project: &Project) -> BTreeMap<String, usize> {
    let mut runs = BTreeMap::new();
    for row in project.rows("results") {
        *runs.entry(row["run"].clone()).or_default() += 1;
    }
    runs
}

fn sizes(project: &Project) -> Vec<usize> {
    let mut sizes: Vec<usize> = runs(project).into_values().collect();
    sizes.sort_unstable();
    sizes
}

fn only_run(project: &Project) -> Value {
    project.run(&["show", "results", "--format", "json"]).exits(0).json()
}

#[test]
fn names_that_differ_in_load_length_date_or_counter_are_one_sweep() {
    for files in [
        [("q_conc4", 1024, 4), ("q_conc64", 1024, 64)],
        [("q-c4", 1024, 4), ("q-c8", 1024, 8)],
        [("qwen_4", 1024, 4), ("qwen_8", 1024, 8)],
        [("4", 1024, 4), ("8", 1024, 8)],
        [("q-24C", 1024, 24), ("q-48C", 1024, 48)],
        [("q_4users", 1024, 4), ("q_8users", 1024, 8)],
        [("tp4_isl1024_osl128_conc4", 1024, 4), ("tp4_isl2048_osl128_conc8", 2048, 8)],
        [("in1024out128c4", 1024, 4), ("in2048out128c8", 2048, 8)],
        [("qwen_1k1k_c4", 1024, 4), ("qwen_8k1k_c4", 8192, 4)],
        [("qwen_1024x128", 1024, 4), ("qwen_2048x128", 2048, 4)],
        [("n40_c4", 1024, 4), ("n80_c8", 1024, 8)],
        [("q-run1", 1024, 4), ("q-run2", 1024, 4)],
        [("q", 1024, 4), ("q_rerun2", 1024, 4)],
        [("q", 1024, 4), ("q (1)", 1024, 4)],
        [("001_c4", 1024, 4), ("002_c8", 1024, 8)],
        [("q_2026-02-10T10-19-11", 1024, 4), ("q_2026-02-11T08-00-00", 1024, 8)],
        [
            ("vllm-infqps-concurrency4-q-20260210-101911", 1024, 4),
            ("vllm-infqps-concurrency8-q-20260210-102500", 1024, 8),
        ],
        [("sglang_0210_40_1024_128", 1024, 4), ("sglang_0211_80_2048_128", 2048, 8)],
        [("deepseek-r1_c1", 1024, 1), ("deepseek-r1_c2", 1024, 2)],
        [("q-concurrency4/out", 1024, 4), ("q-concurrency8/out", 1024, 8)],
        [("isl1024/c4/run1/out", 1024, 4), ("isl2048/c8/run2/out", 2048, 8)],
        [("c4/profile_runs/trial_0001/out", 1024, 4), ("c4/profile_runs/trial_0002/out", 1024, 4)],
        [
            ("SERVE--max_num_seqs=8-BENCH--max_concurrency=4-random_input_len=1024/run=0", 1024, 4),
            ("SERVE--max_num_seqs=8-BENCH--max_concurrency=8-random_input_len=2048/run=1", 2048, 8),
        ],
    ] {
        assert_eq!(sizes(&project(&files)), [2], "{files:?}");
    }
}

#[test]
fn names_that_differ_in_anything_else_stay_apart() {
    for files in [
        [("sglang_3090_inf", 1024, 4), ("sglang_5090_inf", 1024, 4)],
        [("qwen_4090", 4096, 4), ("qwen_5090", 5120, 4)],
        [("rtx_4000", 4000, 4), ("rtx_6000", 6000, 4)],
        [("conc64", 1024, 64), ("conc64_gmu090", 1024, 64)],
        [("tp4", 1024, 4), ("tp8", 1024, 8)],
        [("tp_4", 1024, 4), ("tp_8", 1024, 8)],
        [("4_gpus", 1024, 4), ("8_gpus", 1024, 8)],
        [("qwen-4b", 1024, 4), ("qwen-8b", 1024, 8)],
        [("qwen_4_c4", 1024, 4), ("qwen_8_c8", 1024, 8)],
        [("q_c4096", 1024, 4), ("q_c8192", 1024, 4)],
        [("q_ctx8192", 1024, 4), ("q_ctx16384", 1024, 4)],
        [("max_batch_4", 1024, 4), ("max_batch_8", 1024, 8)],
        [("max_model_len_1024", 1024, 4), ("max_model_len_2048", 2048, 4)],
        [("q-v0.4", 1024, 4), ("q-v0.8", 1024, 8)],
        [("q_3fc4", 1024, 4), ("q_3fc8", 1024, 8)],
        [("SERVE--limit=4/run=0", 1024, 4), ("SERVE--limit=8/run=0", 1024, 8)],
        [("gpu/070", 1024, 4), ("gpu/090", 1024, 4)],
        [("070_c4", 1024, 4), ("090_c4", 1024, 4)],
        [("q_c8_1", 1024, 8), ("q_c8_2", 1024, 8)],
        [("h100/c4", 1024, 4), ("a100/c8", 1024, 8)],
        [("2026-02-10/c4", 1024, 4), ("2026-03-10/c4", 1024, 4)],
        [("trial_1/c4", 1024, 4), ("trial_2/c4", 1024, 4)],
        [("run1/out/c4", 1024, 4), ("run2/out/c4", 1024, 4)],
    ] {
        assert_eq!(sizes(&project(&files)), [1, 1], "{files:?}");
    }
}

#[test]
fn a_sweep_lists_its_files_and_keeps_its_url_as_results_are_added() {
    let project = project(&[("q_c8", 1024, 8)]);
    let slug = project.rows("results")[0]["run"].clone();
    project.write("results/q_c1.json", served(1024, 1, 40.0).to_string());
    assert_eq!(only_run(&project)["sources"], json!(["q_c1.json", "q_c8.json"]));

    let mut other = served(1024, 2, 70.0);
    other["model_id"] = json!("another");
    project.write("results/q_c2.json", other.to_string()).write("results/speedmatrix.toml", "hardware.gpu = 'H100'");
    assert_eq!((runs(&project)[&slug], sizes(&project)), (2, vec![1, 2]));
    assert_eq!(project.rows("results/q_c1.json")[0]["run"], slug);
}

#[test]
fn siblings_are_titled_by_what_differs() {
    let variants = |project: &Project| {
        let shown = project.run(&["show", "results", "--format", "json"]).exits(0).stdout;
        let runs = serde_json::Deserializer::from_str(&shown).into_iter::<Value>().map(Result::unwrap);
        let runs = runs.flat_map(|run| run.as_array().cloned().unwrap_or(vec![run]));
        runs.map(|run| run["variant"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(variants(&project(&[("q_3090_fp8_c4", 1024, 4), ("q_5090_fp8_c4", 1024, 4)])), ["q_3090", "q_5090"]);

    let lines = ["x", "y"].map(|label| {
        let mut line = served(1024, 4, 100.0);
        line["label"] = json!(label);
        line.to_string()
    });
    let titles = variants(Project::new().write("results/all.json", lines.join("\n")));
    assert_eq!(titles.iter().map(|title| title.to_lowercase()).collect::<Vec<_>>(), ["label x", "label y"]);
}

#[test]
fn nearly_equal_input_lengths_share_a_row_in_any_order() {
    let lengths = [1019, 1027, 1031, 1100, 8000, 8192];
    let expected = [(1019, 1024), (1027, 1024), (1031, 1024), (1100, 1100), (8000, 8000), (8192, 8192)];
    for order in [[0, 1, 2, 3, 4, 5], [5, 2, 4, 0, 3, 1]] {
        let names = order.map(|place| format!("run{place}"));
        let files: Vec<File> = names.iter().zip(lengths).map(|(name, length)| (name.as_str(), length, 4)).collect();
        let run = only_run(&project(&files));
        let rows = run["measurements"].as_array().unwrap().iter().map(|cell| {
            let row = cell["context_tokens"].as_u64().unwrap();
            (cell["prompt_tokens"].as_u64().unwrap_or(row), row)
        });
        assert_eq!(rows.collect::<BTreeSet<_>>(), expected.into());
    }
}

#[test]
fn a_summary_of_the_same_runs_adds_no_repeats() {
    let project = project(&[("c4/run=0", 1024, 4), ("c4/run=1", 1024, 4)]);
    project.write("results/c4/summary.json", json!([served(1024, 4, 100.0), served(1024, 4, 101.0)]).to_string());
    assert_eq!(sizes(&project), [2]);
}

#[test]
fn settings_that_give_other_facts_or_hide_a_file_keep_it_apart() {
    for settings in ["hardware.gpu = 'A100'", "engine.launch_command = 'serve --tp 2'", "draft = true", "merge = false"]
    {
        let (project, mut slower) = (project(&[("c1", 1024, 1), ("c2", 1024, 2)]), served(1024, 4, 102.0));
        // With equal figures, the others would be held back as copies of the draft.
        for field in ["mean_ttft_ms", "median_ttft_ms", "mean_tpot_ms", "median_tpot_ms"] {
            slower[field] = json!(slower[field].as_f64().unwrap() + 7.5);
        }
        project.write("results/c4.json", slower.to_string());
        let slug = project.rows("results")[0]["run"].clone();
        assert_eq!(runs(project.write("results/c4.toml", settings))[&slug], 2, "{settings}");
    }
}

#[test]
fn one_file_s_title_slug_and_notes_go_for_its_sweep() {
    let project = project(&[("c1", 1024, 1), ("c2", 1024, 2)]);
    project.write("results/c2.toml", "title = 'Mine'\nslug = 'mine'").write("results/c2.md", "Warm room.");
    let run = only_run(&project);
    assert_eq!([&run["title"], &run["notes"]], ["Mine", "Warm room."]);
    assert_eq!(runs(&project), [("mine".to_owned(), 2)].into());
}

#[test]
fn the_merge_setting_overrides_either_way() {
    let project = project(&[("a/low_c1", 1024, 1), ("a/low_c2", 1024, 2), ("a/high", 1024, 64), ("b/high", 1024, 32)]);
    assert_eq!(sizes(&project), [1, 1, 2]);
    for (merge, expected) in [("false", &[1, 1, 1, 1][..]), ("true", &[1, 3]), ("'all'", &[4])] {
        assert_eq!(sizes(project.write("results/speedmatrix.toml", format!("merge = {merge}"))), expected);
    }
}

#[test]
fn a_forced_merge_says_what_differed() {
    let project = project(&[("a", 1024, 1)]);
    let mut other = served(1024, 2, 70.0);
    other["label"] = json!("tuned");
    project.write("results/b.json", other.to_string()).write("results/speedmatrix.toml", "merge = true");
    let caveats = only_run(&project)["caveats"].to_string().to_lowercase();
    assert!(caveats.contains("merged on request from files that differ in: label"), "{caveats}");
}

#[test]
fn whole_matrices_merge_only_when_asked_and_never_across_models() {
    let project = Project::new();
    for (name, model, total) in [("run1", "m", 50.0), ("run2", "m", 52.0), ("run3", "other", 90.0)] {
        project.write(&format!("results/{name}.json"), result(model, &[cell(0, 1, total)]));
    }
    assert_eq!(sizes(&project), [1, 1, 1]);
    assert_eq!(sizes(project.write("results/speedmatrix.toml", "merge = true")), [1, 2]);
}

#[test]
fn a_merged_run_is_held_to_the_limits() {
    let project = Project::new();
    for (name, loads) in [("a", 1..200), ("b", 200..400)] {
        let cells: Vec<_> = loads.map(|load| cell(0, load, 500.0)).collect();
        project.write(&format!("results/{name}.json"), result("m", &cells));
    }
    project.write("results/speedmatrix.toml", "merge = true").run(&["show", "results"]).exits(2).says("256");
}

#[test]
fn a_label_that_spells_out_the_cell_does_not_split_the_sweep() {
    let project = Project::new();
    for (label, concurrency) in [("base_c4", 4), ("base_c8", 8), ("tuned_c16", 16)] {
        let mut file = served(1024, concurrency, 100.0);
        file["label"] = json!(label);
        project.write(&format!("results/c{concurrency}.json"), file.to_string());
    }
    assert_eq!(sizes(&project), [1, 2]);
}

#[test]
fn a_cell_in_which_everything_failed_stays_in_its_sweep() {
    let project = project(&[("isl1024_c4", 1024, 4), ("isl8192_c4", 8192, 4)]);
    let slug = project.rows("results")[0]["run"].clone();
    let mut failed = served(8192, 256, 1.0);
    for field in ["completed", "total_input_tokens", "total_output_tokens", "output_throughput"] {
        failed[field] = json!(0);
    }
    let rows = project.write("results/isl8192_c256.json", failed.to_string()).rows("results");
    let fields = ["run", "context_tokens", "concurrency", "status"];
    assert_eq!(fields.map(|field| rows[2][field].as_str()), [&slug, "8192", "256", "failed"]);
    assert_eq!(only_run(&project)["caveats"], Value::Null);
}

#[test]
fn a_sweep_that_crossed_midnight_is_like_any_other_but_one_over_days_says_so() {
    let until = |date: &str| {
        let mut last = served(1024, 8, 150.0);
        last["date"] = json!(date);
        only_run(project(&[("c4", 1024, 4)]).write("results/c8.json", last.to_string()))
    };
    let (same_day, overnight, later) = (until("20260210-230000"), until("20260211-001000"), until("20260301-000000"));
    assert_eq!([&overnight["params"], &later["params"]], [&same_day["params"]; 2]);
    assert_eq!(overnight["caveats"], Value::Null);
    assert_eq!(later["caveats"], json!(["The cells were measured from 2026-02-10 to 2026-03-01."]));
}
