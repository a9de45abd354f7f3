//! What each tool's files must share to be one run, and the address that the run gets.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{assert_mentions, documents, lines, only_run, runs, sample, with};
use crate::support::Project;

/// A file for each name, holding the first row of a sample with these changes.
fn folder(tool: &str, files: &[(&str, Value)]) -> Project {
    let project = Project::new();
    for (name, changes) in files {
        project.write(&format!("r/{name}.json"), with(&sample(tool)[0], changes.clone()).to_string());
    }
    project
}

fn runs_of(project: &Project) -> Vec<Value> {
    documents(&project.run(&["show", "r", "--format", "json"]).exits(0).stdout)
}

fn column(project: &Project, name: &str) -> Vec<String> {
    project.rows("r").iter().map(|row| row[name].clone()).collect()
}

fn slugs(project: &Project) -> BTreeSet<String> {
    column(project, "run").into_iter().collect()
}

/// How many runs two files give that are named as repeats.
fn run_count(tool: &str, first: Value, second: Value) -> usize {
    runs_of(&folder(tool, &[("b_run1", first), ("b_run2", second)])).len()
}

fn llama(prompt: u32, output: u32, depth: u32) -> Value {
    json!({ "n_prompt": prompt, "n_gen": output, "n_depth": depth })
}

/// A vLLM cell with these mean lengths.
fn served(concurrency: u32, input: f64, output: f64) -> Value {
    json!({
        "max_concurrency": concurrency, "total_input_tokens": (input * 40.0).round(),
        "total_output_tokens": (output * 40.0).round(),
    })
}

fn failed(concurrency: u32) -> Value {
    with(&served(concurrency, 0.0, 0.0), json!({ "completed": 0, "failed": 40, "output_throughput": 0 }))
}

fn later(cell: Value) -> Value {
    with(&cell, json!({ "date": "20260401-000000", "test_time": "2026-04-01T00:00:00Z" }))
}

#[test]
fn llama_bench_tests_of_other_sizes_are_no_repeats_across_files() {
    let count = |first, second| run_count("llama-bench.json", first, second);
    assert_eq!(count(llama(0, 32, 0), llama(0, 4096, 0)), 2);
    assert_eq!(count(llama(512, 0, 4096), llama(4608, 0, 0)), 2);
    assert_eq!(count(llama(512, 32, 0), llama(512, 128, 0)), 2);
    assert_eq!(count(llama(512, 0, 4096), llama(0, 128, 4096)), 1);
    assert_eq!(count(llama(512, 0, 4096), llama(512, 0, 0)), 1);
    assert_eq!(count(llama(512, 0, 0), llama(4096, 0, 0)), 1);

    let project = folder("llama-bench.json", &[("b_run1", llama(0, 32, 0)), ("b_run2", llama(0, 64, 0))]);
    let variants: BTreeSet<_> = runs_of(&project).iter().map(|run| run["variant"].to_string()).collect();
    assert_eq!(variants, [r#""32 output tokens""#, r#""64 output tokens""#].map(String::from).into());
    let forced = runs_of(project.write("r/speedmatrix.toml", "merge = true"));
    assert_mentions(&forced[0]["caveats"], "differ in: test sizes");
}

#[test]
fn a_field_is_a_result_only_if_its_value_looks_like_one() {
    let count = |key: &str, values: [&str; 2]| {
        runs(&values.map(|value| with(&sample("vllm.json")[0], json!({ key: value })))).len()
    };
    for (key, values) in [
        ("total_gpus", ["2", "8"]),
        ("spec_decode_method", ["none", "eagle"]),
        ("spec_decode_tokens", ["1", "3"]),
        ("latency_mode", ["low", "high"]),
        ("instance_id", ["a100", "h100"]),
        ("run_id", ["base", "tuned"]),
        ("think_time", ["1", "5"]),
        ("target_throughput", ["100", "200"]),
        ("threshold", ["0.00001", "0.00002"]),
        ("context", ["chat", "code"]),
    ] {
        assert_eq!(count(key, values), 2, "{key}");
    }
    for (key, values) in [
        ("seed", ["1", "2"]),
        ("job_id", ["4711", "4712"]),
        ("start_time", ["2026-03-04 05:06", "2026-03-04 05:09"]),
        ("p99.9_ttft_ms", ["0", "12.5"]),
        ("spec_decode_num_drafts", ["900", "950"]),
    ] {
        assert_eq!(count(key, values), 1, "{key}");
    }
}

#[test]
fn the_text_of_an_unknown_field_is_never_published() {
    for (tool, key) in [("vllm.json", "box"), ("vllm.json", "submitter"), ("llama-bench.json", "target")] {
        let two = runs(&["gpu-07", "gpu01.corp"].map(|text| with(&sample(tool)[0], json!({ key: text }))));
        assert_eq!(two.len(), 2);
        assert!(!lines(&two).contains("gpu-07") && !lines(&two).contains("corp"), "{two:?}");
    }
}

#[test]
fn lists_streaming_and_caps_are_setup() {
    let server = |info| json!({ "server_info": info });
    let count = |first, second| run_count("sglang.jsonl", server(first), server(second));
    assert_eq!(count(json!({}), json!({ "lora_paths": ["x"] })), 2);
    assert_eq!(count(json!({ "cuda_graph_bs": [1, 2] }), json!({ "cuda_graph_bs": [1, 2, 4] })), 2);
    assert_eq!(count(json!({}), json!({ "lora_paths": [], "internal_states": [{ "load": 3 }] })), 1);
    let routed = |size: u32| json!({ "prefill": [{ "page_size": size }], "decode": [{}] });
    assert_eq!(count(routed(1), routed(64)), 2);

    assert_eq!(run_count("aiperf.json", json!({}), json!({ "time_to_first_token": null })), 2);
    assert_eq!(run_count("vllm.json", json!({}), json!({ "median_tpot_ms": 0.001 })), 2);

    let item = &sample("guidellm.json")[0]["benchmarks"][2];
    let capped = |cap: u32| json!({ "benchmarks": [with(item, json!({ "config": { "strategy": { "max_concurrency": cap } } }))] });
    assert_eq!(run_count("guidellm.json", capped(8), capped(256)), 2);
}

#[test]
fn compare_names_the_settings_that_differed() {
    for (tool, base, new, named) in [
        ("llama-bench.json", json!({ "no_kv_offload": false }), json!({ "no_kv_offload": true }), "no_kv_offload"),
        ("llama-bench.json", json!({ "use_mmap": true }), json!({ "use_mmap": false }), "use_mmap"),
        ("llama-bench.json", json!({}), json!({ "tensor_split": "3.00/1.00" }), "3.00/1.00"),
        ("llama-bench.json", llama(4096, 0, 0), llama(512, 0, 3584), "the last 512"),
        ("vllm.json", json!({}), json!({ "num_speculative_tokens": 3 }), "num_speculative_tokens"),
        ("vllm.json", json!({}), json!({ "enable_lora": "True" }), "enable_lora"),
        ("sglang.jsonl", json!({}), json!({ "server_info": { "enable_torch_compile": true } }), "enable_torch_compile"),
    ] {
        let project = folder(tool, &[("base", base), ("new", new)]);
        let shown = project.run(&["compare", "r/base.json", "r/new.json"]).exits(0).stdout;
        assert!(shown.contains(named), "{named}: {shown}");
    }
    let defaults = with(&sample("llama-bench.json")[0], json!({ "use_mmap": true, "poll": 50, "model_size": 9 }));
    assert_eq!(only_run(&[defaults])["engine"], only_run(&sample("llama-bench.json")[..1])["engine"]);
}

#[test]
fn sglang_s_default_name_tells_how_many_were_sent() {
    let cell = |name, cap: Value| {
        let project = folder("sglang.jsonl", &[(name, json!({ "completed": 40, "max_concurrency": cap }))]);
        runs_of(&project)[0]["measurements"][0].clone()
    };
    for (cap, at_once) in [(Value::Null, 100), (json!(64), 64)] {
        let cell = cell("sglang_0101_100_2048_256", cap);
        assert_eq!([&cell["status"], &cell["reason"]], ["partial", "60 of 100 requests failed"]);
        assert_eq!(cell["concurrency"], at_once);
    }
    assert_mentions(&cell("sglang_0101_40_2048_256", Value::Null), "All 40 requests were sent together");
    let of_other_lengths = cell("sglang_0101_100_512_256", Value::Null);
    assert_eq!(of_other_lengths["status"], "valid");
    assert_mentions(&of_other_lengths, "does not say how many were sent");
    assert!(!of_other_lengths.to_string().contains("together"));
}

#[test]
fn aiperf_has_no_more_at_once_than_it_sent() {
    let at_once = |loadgen: Value| {
        let loadgen = with(&json!({ "concurrency": 64 }), loadgen);
        let changes = json!({ "request_count": { "avg": 10 }, "input_config": { "loadgen": loadgen } });
        column(&folder("aiperf.json", &[("a", changes)]), "concurrency")
    };
    assert_eq!(at_once(json!({ "request_count": 10 })), ["10"]);
    assert_eq!(at_once(json!({})), ["10"]);
    assert_eq!(at_once(json!({ "benchmark_duration": 30 })), ["64"]);
}

#[test]
fn a_mean_length_alone_has_a_round_row() {
    for (mean, row) in [(1023.0, 1024), (1010.2, 1024), (1011.9, 1024), (1002.0, 1000), (32_990.0, 32_768), (7.0, 7)] {
        let cell = &only_run(&[with(&sample("vllm.json")[0], served(4, mean, 128.0))])["measurements"][0];
        assert_eq!([&cell["context_tokens"], &cell["prompt_tokens"]], [row, mean.round() as u64]);
    }
    let exact = only_run(&[with(&sample("llama-bench.json")[0], llama(1010, 128, 0))]);
    assert_eq!(exact["measurements"][0]["context_tokens"], 1010);
}

#[test]
fn different_lengths_at_one_load_are_never_repeats() {
    for (lengths, rows) in [([1000.0, 1023.0], ["1000", "1024"]), ([1008.0, 1036.0], ["1008", "1024"])] {
        let files = [("run1", served(4, lengths[0], 128.0)), ("run2", served(4, lengths[1], 128.0))];
        assert_eq!(column(&folder("vllm.json", &files), "context_tokens"), rows);
    }
    let outputs = [1000.0, 1024.0].map(|tokens| served(4, 1024.0, tokens));
    assert_eq!(run_count("vllm.json", outputs[0].clone(), outputs[1].clone()), 2);
    let in_one_file = runs(&outputs.map(|cell| with(&sample("vllm.json")[0], cell)));
    assert_eq!(
        in_one_file.iter().map(|run| &run["variant"]).collect::<Vec<_>>(),
        ["1,000 output tokens", "1,024 output tokens"]
    );
}

#[test]
fn lengths_that_differ_by_chance_do_not_split_a_sweep() {
    let outputs = [("c1", 1, 215.3), ("c2", 2, 208.2), ("c4", 4, 219.9), ("c8", 8, 211.1), ("c16", 16, 213.6)];
    let runs = runs_of(&folder("vllm.json", &outputs.map(|(name, load, mean)| (name, served(load, 1024.0, mean)))));
    assert_eq!(runs.len(), 1);
    assert_eq!(runs[0]["params"]["mean_output_tokens"], 210);
    assert_eq!(run_count("vllm.json", served(4, 1024.0, 201.0), served(4, 1024.0, 225.0)), 2);

    let drawn = [("c1", 1, 470), ("c4", 4, 530), ("c16", 16, 497), ("c32", 32, 515)].map(|(name, load, mean)| {
        (name, json!({ "max_concurrency": load, "random_input_len": 1024, "total_input_tokens": 50 * mean }))
    });
    let project = folder("sglang.jsonl", &drawn);
    assert_eq!(column(&project, "context_tokens"), ["512"; 4]);
    assert_eq!(column(&project, "prompt_tokens"), ["470", "530", "497", "515"]);
}

#[test]
fn a_failed_cell_goes_where_its_name_puts_it() {
    for (sound, name, load, row) in [
        ("ctx4096_c8", "ctx8192_c8", 8, "8192"),
        ("m_4k_n40_c8", "m_8k_n40_c8", 8, "8192"),
        ("ctx8192_c8", "ctx8192_c16", 16, "4096"),
        ("c8_run1", "c8_run3", 8, "4096"),
        ("c8", "c16", 16, "4096"),
        ("c8_20260304", "c8_20260305", 8, ""),
    ] {
        let project = folder("vllm.json", &[(sound, served(8, 4096.0, 128.0)), (name, failed(load))]);
        assert_eq!(slugs(&project).len(), 1, "{name}");
        let rows = project.rows("r");
        assert_eq!(rows.iter().find(|row| row["status"] == "failed").unwrap()["context_tokens"], row, "{name}");
    }
    assert_eq!(slugs(&folder("vllm.json", &[("m_c8", served(8, 4096.0, 128.0)), ("m_8192_c8", failed(8))])).len(), 2);
}

#[test]
fn a_later_cell_never_moves_an_address() {
    let sound = |load| served(load, 1024.0, 128.0);
    for (tool, first, added) in [
        ("vllm.json", ("b_c16", sound(16)), ("b", sound(8))),
        ("vllm.json", ("b", sound(16)), ("b_c8", sound(8))),
        ("vllm.json", ("b_c16", failed(16)), ("b_c8", sound(8))),
        ("vllm.json", ("b_c16", sound(16)), ("b_c1", failed(1))),
        ("vllm.json", ("c8", served(8, 1024.0, 213.5)), ("c1", served(1, 1024.0, 211.5))),
        ("llama-bench.json", ("b_prefill", llama(512, 0, 0)), ("b_decode", llama(0, 128, 0))),
    ] {
        let before = slugs(&folder(tool, std::slice::from_ref(&first)));
        assert_eq!(slugs(&folder(tool, &[first, (added.0, later(added.1))])), before, "{}", added.0);
    }
}

/// People link to these. If this fails, the change moves published pages.
#[test]
fn the_address_of_each_tool_s_sweep_is_fixed() {
    let tools = ["vllm.json", "sglang.jsonl", "llama-bench.json", "llama-benchy.json", "guidellm.json", "aiperf.json"];
    let addresses = tools.map(|tool| {
        let project = Project::new();
        for name in ["r/q_run1.json", "r/q_run2.json"] {
            project.write(name, lines(&sample(tool)));
        }
        Vec::from_iter(slugs(&project)).join(" ")
    });
    assert_eq!(addresses, ["q-f9e62b45", "q-fccc9535", "q-ffde9659", "q-d020d974", "q-fb6d08d2", "q-a2b68090"]);
}

#[test]
fn a_fact_that_alone_tells_runs_apart_becomes_a_parameter() {
    let polled = |poll: Value| with(&llama(0, 32, 0), json!({ "poll": poll }));
    let runs = runs_of(&folder("llama-bench.json", &[("a", polled(json!(50))), ("b", polled(Value::Null))]));
    assert_eq!([&runs[0]["params"]["poll"], &runs[1]["params"]["poll"]], [&json!(50), &Value::Null]);
    let runs = runs_of(&folder("llama-bench.json", &[("a", llama(512, 0, 0)), ("b", llama(1024, 0, 0))]));
    assert_eq!(runs[0]["params"], runs[1]["params"]);
}
