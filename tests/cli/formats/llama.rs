//! llama-bench, llama-batched-bench and llama-benchy.

use serde_json::{Value, json};

use super::{assert_mentions, lines, only_run, runs, sample, show, table, with};

fn variants(rows: &[Value]) -> Vec<String> {
    let mut variants: Vec<_> = runs(rows).iter().map(|run| run["variant"].as_str().unwrap().to_owned()).collect();
    variants.sort();
    variants
}

#[test]
fn llama_bench_gives_three_phases_and_no_ttft() {
    let rows = sample("llama-bench.json");
    assert_eq!(
        table(&rows),
        [
            "prefill,512,1,valid,4096,,,,,2,,0.25",
            "prefill,4608,1,valid,2048,,,,,2,,0.5",
            "decode,0,1,valid,80,80,,12.5,,2,256,3.2",
            "decode,4096,1,valid,64,64,,15.625,,2,256,4",
            "end_to_end,512,1,valid,64,,,,,2,256,4",
        ]
    );
    let run = only_run(&rows);
    assert_eq!(run["model"], json!({ "id": "finch-8b", "quantization": "Q4_K_M" }));
    assert_eq!(run["hardware"], json!({ "gpu": "L40S", "gpu_count": 1, "gpus_present": 1, "cpu": "Example CPU" }));
    assert_eq!((&run["engine"]["version"], &run["engine"]["commit"]), (&json!("b7000"), &json!("0a1b2c3")));
    assert_mentions(&run["measurements"], "Only 512 new prompt tokens were timed; the rest");
    assert_mentions(&run["measurements"], r#""tbt_statistic":"mean""#);
}

#[test]
fn llama_bench_splits_on_any_setting_and_on_test_sizes() {
    let rows = sample("llama-bench.json");
    let pair = |row: &Value, change| [row.clone(), with(row, change)];
    assert_eq!(variants(&pair(&rows[1], json!({ "n_ubatch": 64 }))), ["n_ubatch 512", "n_ubatch 64"]);
    assert_eq!(variants(&pair(&rows[1], json!({ "n_gen": 32 }))), ["128 output tokens", "32 output tokens"]);
    assert_eq!(variants(&pair(&rows[2], json!({ "n_prompt": 64 }))), ["last 512 tokens timed", "last 64 tokens timed"]);
    let swept = with(&rows[1], json!({ "later_setting": 0 }));
    assert_eq!(variants(&pair(&swept, json!({ "later_setting": 1 }))), ["later_setting 0", "later_setting 1"]);
    assert_eq!(runs(&pair(&rows[1], json!({ "note": "checked" }))).len(), 1);
    assert_eq!(runs(&pair(&with(&rows[1], json!({ "avg_watts": 290 })), json!({ "avg_watts": 300 }))).len(), 1);
    assert_eq!(runs(&pair(&rows[0], json!({ "n_prompt": 64 }))).len(), 1);
}

#[test]
fn llama_bench_counts_only_gpus_known_to_be_used() {
    let count = |mut change: Value| {
        change["gpu_info"] = "Card (rev 1, 48 GB), Card (rev 1, 48 GB), Card (rev 1, 48 GB)".into();
        let run = only_run(&[with(&sample("llama-bench.json")[0], change)]);
        assert_eq!(run["hardware"]["gpus_present"], 3);
        run["hardware"]["gpu_count"].as_u64()
    };
    assert_eq!(count(json!({})), None);
    assert_eq!(count(json!({ "devices": "CUDA0/CUDA2" })), Some(2));
    assert_eq!(count(json!({ "split_mode": "none" })), Some(1));
    assert_eq!(count(json!({ "split_mode": "none", "n_gpu_layers": 0 })), None);
}

#[test]
fn llama_bench_names_a_model_by_its_file() {
    let change = json!({ "model_filename": r"C:\Users\private\Finch-8B-UD-Q4_K_XL-00001-of-00003.gguf" });
    let run = only_run(&[with(&sample("llama-bench.json")[0], change)]);
    assert_eq!(run["model"], json!({ "id": "Finch-8B-UD-Q4_K_XL", "quantization": "Q4_K_XL" }));
}

#[test]
fn llama_batched_bench_gives_a_matrix_with_its_gaps() {
    assert_eq!(
        table(&sample("llama-batched-bench.jsonl")),
        [
            "prefill,512,1,valid,2000,,,,,1,,0.256",
            "prefill,512,4,valid,2000,,,,,4,,1.024",
            "prefill,2048,1,valid,2000,,,,,1,,1.024",
            "decode,512,1,valid,50,50,,20,1,1,100,2",
            "decode,512,4,valid,160,40,,25,4,4,400,2.5",
            "decode,2048,1,valid,25,25,,40,1,1,100,4",
            "decode,2048,4,over_capacity,,,,,,,,",
        ]
    );
}

#[test]
fn llama_batched_bench_with_a_shared_prompt_prefills_it_once() {
    let rows = sample("llama-batched-bench.jsonl");
    let shared: Vec<_> = rows.iter().map(|row| with(row, json!({ "is_pp_shared": 1 }))).collect();
    let table = table(&shared).join("\n");
    assert!(!table.contains("prefill,512,4"), "{table}");
    assert_eq!(
        variants(&[rows[0].clone(), with(&rows[0], json!({ "tg": 50 }))]),
        ["100 output tokens", "50 output tokens"]
    );
}

#[test]
fn a_bare_nan_from_c_is_a_cell_without_figures() {
    let row = lines(&sample("llama-batched-bench.jsonl")[..1]).replace("\"speed_tg\":50.0", "\"speed_tg\":-nan");
    assert_eq!(show(row, "csv").exits(0).rows()[1]["status"], "not_run");
}

#[test]
fn llama_benchy_is_sustained_only_for_one_request() {
    assert_eq!(
        table(&sample("llama-benchy.json")),
        [
            "prefill,2000,1,valid,4000,,500,,,3,,",
            "prefill,2000,2,valid,4200,,900,,,4,,",
            "decode,2000,1,valid,60,50,500,20,,3,,",
            "end_to_end,2000,2,valid,75,40,900,25,,4,,",
        ]
    );
}

fn benchy(changes: &[Value]) -> [Value; 1] {
    let report = &sample("llama-benchy.json")[0];
    let rows: Vec<_> = changes.iter().map(|change| with(&report["benchmarks"][0], change.clone())).collect();
    [with(report, json!({ "benchmarks": rows }))]
}

#[test]
fn llama_benchy_with_caching_takes_each_phase_from_its_own_row() {
    let load = json!({ "context_size": 8000, "is_context_prefill_phase": true, "tg_throughput": { "mean": 1 } });
    let rows = table(&benchy(&[load, json!({ "context_size": 8000 })]));
    assert_eq!(rows, ["prefill,8000,1,valid,16000,,500,,,3,,", "decode,10000,1,valid,60,50,500,20,,3,,"]);
}

#[test]
fn llama_benchy_shows_the_requests_that_it_dropped() {
    assert_eq!(table(&benchy(&[json!({ "concurrency": 2 })]))[1], "end_to_end,2000,2,partial,60,50,500,20,,3,,");
    let mut no_sample = benchy(&[json!({})]);
    no_sample[0]["benchmarks"][0]["tg_throughput"] = Value::Null;
    assert_eq!(table(&no_sample)[1], "decode,2000,1,failed,,,,,,,,");
    assert_eq!(table(&benchy(&[json!({ "tg_throughput": null })])).len(), 1, "a missing metric is no failure");
}

#[test]
fn llama_benchy_splits_on_sizes_that_are_no_axis() {
    assert_eq!(runs(&benchy(&[json!({}), json!({ "prompt_size": 512 })])).len(), 1);
    assert_eq!(runs(&benchy(&[json!({}), json!({ "prompt_size": 512, "context_size": 1488 })])).len(), 2);
    assert_eq!(runs(&benchy(&[json!({}), json!({ "response_size": 512 })])).len(), 2);
}
