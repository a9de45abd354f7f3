//! llm-inference-bench, and the two files that wrap it.

use serde_json::{Value, json};

use super::{assert_mentions, only_run, sample, table, with};

fn matrix(changes: Value) -> [Value; 1] {
    [with(&sample("llm-inference-bench.json")[0], changes)]
}

/// A file of one cell, with these changes to the cell.
fn one_cell(changes: Value) -> [Value; 1] {
    let cell = with(&sample("llm-inference-bench.json")[0]["results"][0], changes);
    let metadata = json!({ "concurrency_levels": [1], "context_lengths": [8192] });
    matrix(json!({ "metadata": metadata, "prefill": null, "results": [cell] }))
}

#[test]
fn the_whole_grid_is_read_or_rebuilt() {
    assert_eq!(
        table(&matrix(json!({}))),
        [
            "prefill,8192,1,valid,10200,,800,,,1,,",
            "prefill,32768,1,valid,8150,,4000,,,1,,",
            "decode,8192,1,valid,120,125,62.5,8,1,0,3600,30",
            "decode,8192,4,looped,,,,,,0,0,",
            "decode,8192,16,queued,900,125,62.5,8,9.5,0,27000,30",
            "decode,32768,1,valid,100,125,62.5,8,1,0,3000,30",
            "decode,32768,4,not_run,,,,,,,,",
            "decode,32768,16,over_capacity,,,,,,,,",
        ]
    );
    let run = only_run(&matrix(json!({})));
    assert_eq!(run["measurements"][7]["reason"], "needs 540,672 tokens, the cache holds 300,000");
    assert_eq!(run["measurements"][2]["ttft_p99_ms"], 250.0);
}

/// Only a file that holds nothing else is read in one pass.
#[test]
fn a_result_reads_the_same_alone_and_after_a_log_line() {
    let text = super::fixture("formats/llm-inference-bench.json");
    let [alone, logged] =
        ["", "INFO starting\n"].map(|log| super::show(format!("{log}{text}"), "json").exits(0).json());
    assert_eq!(alone["measurements"].as_array().unwrap().len(), 8);
    assert_eq!(alone, logged);
}

#[test]
fn the_setup_is_taken_from_metadata_and_log() {
    let run = only_run(&matrix(json!({})));
    assert_eq!(run["date"], "2026-03-04T05:06:07");
    assert_eq!(run["model"], json!({ "served_name": "finch" }));
    let hardware = json!({ "gpu": "L40S", "gpu_count": 2, "gpus_present": 2, "vram_gb": 48.0, "os": "Linux" });
    assert_eq!(run["hardware"], hardware);
    let engine = json!({
        "name": "vllm", "version": "0.12.3", "context_limit_tokens": 65536, "kv_budget_tokens": 300000,
        "kv_budget_source": "given by the user",
    });
    assert_eq!(run["engine"], engine);
    let method = json!({
        "tool": "llm-inference-bench", "tool_version": "0.6.2", "decode_test": "Fixed duration", "duration_s": 30.0,
        "prefill_mode": "Measured during decode warm-up", "max_output_tokens": 1024, "ttft_cache": "warm",
    });
    assert_eq!(run["method"], method);
}

#[test]
fn the_clients_hardware_is_not_passed_off_as_the_servers() {
    let hardware = |changes| only_run(&matrix(changes))["hardware"].clone();
    assert_eq!(hardware(json!({ "metadata": { "server": "http://192.0.2.7:8000" } })), Value::Null);
    assert_eq!(hardware(json!({ "metadata": { "server": "http://127.0.0.1.example.org" } })), Value::Null);
    assert_eq!(hardware(json!({ "hardware_run_summary": { "gpu_util_max_pct": 1 } })), Value::Null);
    for unproven in [json!({ "gpu_util_avg_pct": 49 }), json!(null)] {
        let hardware = hardware(json!({ "hardware_run_summary": unproven }));
        assert_eq!((&hardware["gpu_count"], &hardware["gpus_present"]), (&Value::Null, &json!(2)));
    }
}

#[test]
fn ttft_is_called_warm_only_where_it_was() {
    let cache = |file: [Value; 1]| only_run(&file)["method"]["ttft_cache"].clone();
    let mut uncached = matrix(json!({}));
    uncached[0]["results"][1]["ttft_p50"] = 3.9.into();
    assert_eq!(cache(uncached), Value::Null);
    assert_eq!(cache(one_cell(json!({ "context_tokens": 0 }))), Value::Null);
    assert_eq!(cache(one_cell(json!({}))), "warm");
}

#[test]
fn each_marker_gives_its_status() {
    for (changes, status, reason) in [
        (json!({ "aggregate_tps": -1 }), "over_capacity", "KV cache"),
        (json!({ "aggregate_tps": -2 }), "not_run", "skipped"),
        (json!({ "aggregate_tps": -3, "num_errors": 1 }), "looped", "repeating"),
        (json!({ "loop_detected": true }), "looped", "repeating"),
        (json!({ "aggregate_tps": -4, "failure_reason": "HTTP 500 from http://10.1.2.3:8000" }), "failed", "HTTP 500"),
        (json!({ "aggregate_tps": 0 }), "failed", "no rate"),
        (json!({ "num_errors": 2, "capacity_limited": true }), "partial", "2 requests failed"),
        (json!({ "capacity_limited": null, "queue_fraction": 0.5 }), "queued", "queue"),
        (json!({ "underfilled": true, "queue_fraction": 0.5 }), "valid", "slightly fewer"),
        (json!({ "aggregate_source": "openai_stream_chunks_fallback" }), "valid", "chunks"),
    ] {
        let cell = &only_run(&one_cell(changes))["measurements"][0];
        assert_eq!(cell["status"], status);
        assert_mentions(cell, reason);
        assert!(!cell.to_string().contains("10.1.2.3"));
    }
}

#[test]
fn a_file_from_before_0_4_has_only_a_mean_per_request() {
    let cell = json!({
        "concurrency": 4, "context_tokens": 0, "aggregate_tps": 200, "per_request_avg_tps": 50, "ttft_p50": 0.5,
        "total_tokens": 7000, "num_completed": 4, "num_errors": 0,
    });
    let file = [json!({ "metadata": { "engine": "sglang", "model": "finch" }, "results": [cell] })];
    assert_eq!(table(&file), ["decode,0,4,valid,200,50,500,,,,7000,"]);
    let run = only_run(&file);
    assert_eq!(run["measurements"][0]["per_request_statistic"], "mean");
    assert_eq!(run["engine"], Value::Null, "those versions call any unknown server SGLang");
}

#[test]
fn bursts_are_end_to_end() {
    let mut file = one_cell(json!({}));
    file[0]["burst_results"] = file[0]["results"].clone();
    let phases = |file: &[Value]| table(file).iter().map(|row| row[..6].to_owned()).collect::<Vec<_>>();
    assert_eq!(phases(&file), ["decode", "end_to"]);
    assert_eq!(
        phases(&[with(&one_cell(json!({}))[0], json!({ "metadata": { "decode_mode": "request-count" } }))]),
        ["end_to"]
    );
}

#[test]
fn prefill_rates_that_cannot_be_true_are_withheld() {
    let statuses = |rates: &[f64]| {
        let rows = rates.iter().zip(1..).map(|(rate, k)| ((k * 8000).to_string(), json!({ "tok_per_sec": rate })));
        let mut file = matrix(json!({ "metadata": { "prefill_only": true }, "results": [] }));
        file[0]["prefill"] = rows.collect();
        table(&file).iter().map(|row| row.split(',').nth(3).unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(statuses(&[2000.0, 2500.0, 244_000.0, 0.0]), ["valid", "valid", "implausible", "not_run"]);
    assert_eq!(statuses(&[100.0, 9000.0]), ["valid", "valid"]);
    assert_eq!(statuses(&[1e6]), ["implausible"]);
}

#[test]
fn a_forced_token_is_a_caveat() {
    assert_mentions(&only_run(&matrix(json!({ "metadata": { "forced_token_id": 0 } })))["caveats"], "forced");
}

#[test]
fn localmaxxing_adds_the_setup() {
    let run = only_run(&sample("localmaxxing.json"));
    let model = json!({ "id": "acme/finch-8b", "served_name": "finch", "revision": "main", "quantization": "FP8" });
    assert_eq!(run["model"], model);
    let hardware = json!({
        "type": "Discrete GPU", "gpu": "L40S", "gpu_count": 1, "gpus_present": 1, "vram_gb": 48.0,
        "cpu": "Example CPU", "ram_gb": 128.0, "os": "linux",
    });
    assert_eq!(run["hardware"], hardware);
    assert_eq!(run["engine"]["commit"], "0a1b2c3");
    assert_eq!(run["engine"]["launch_command"], "vllm serve acme/finch-8b --max-num-seqs 8");
    assert_eq!(run["measurements"][0]["total_tok_s"], 120.0);
}

#[test]
fn lil_bench_adds_the_setup_and_the_skipped_cells() {
    let bundle = sample("lil-bench.json");
    assert_eq!(
        table(&bundle),
        [
            "prefill,131072,1,over_capacity,,,,,,,,",
            "decode,8192,1,valid,120,125,62.5,8,1,0,3600,30",
            "decode,8192,16,not_run,,,,,,,,",
        ]
    );
    let run = only_run(&bundle);
    let hardware = json!({ "gpu": "L40S", "gpu_count": 2, "gpus_present": 4, "vram_gb": 48.0, "cpu": "Example CPU", "ram_gb": 128.0 });
    assert_eq!(run["hardware"], hardware);
    let command = r#"vllm serve acme/finch-8b --tensor-parallel-size 2 --speculative-config '{"method": "mtp"}'"#;
    assert_eq!(run["engine"]["launch_command"], command);
}
