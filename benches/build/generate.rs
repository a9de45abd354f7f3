//! Made-up llm-inference-bench files of a real size and shape: about 36 KB, 10 cells and 4 prefill rows each.

use serde_json::{Map, Value, json};

const GPUS: [&str; 4] = ["RTX 3090", "RTX 4090", "RTX 5090", "RTX PRO 6000"];
const PREFILL: [u64; 4] = [8192, 16384, 32768, 65536];

pub fn run(number: usize) -> String {
    let contexts = &[0, 16384, 32768][..2 + number % 2];
    let loads = &[1, 4, 16, 64][..];
    let pace = 80.0 + (number * 37 % 101) as f64 * 1.37;
    let cells = contexts.iter().flat_map(|context| loads.iter().map(move |load| cell(number, pace, *context, *load)));
    let prefill = PREFILL.map(|tokens| {
        let speed = (pace * 90.0 - tokens as f64 / 50.0).round();
        let row = json!({ "tok_per_sec": speed, "ttft_seconds": tokens as f64 / speed, "samples": 1, "method": "integrated_scout" });
        (tokens.to_string(), row)
    });
    let engine = if number.is_multiple_of(3) { "sglang" } else { "vllm" };
    let gpu = format!("0, NVIDIA {}, 580.1, 00000000:01:00.0, 5, 16, 450.00\n", GPUS[number % GPUS.len()]);
    let log = (0..40).map(|step| format!("12:00:{step:02} decode step {step} of the grid began with an empty queue"));
    let document = json!({
        "metadata": {
            "version": "0.6.2", "engine": engine, "model": format!("model-{}b", 1 + number % 7), "server": "localhost:8000",
            "timestamp": format!("2026-{:02}-{:02}T12:00:00.000000", 1 + number / 28 % 12, 1 + number % 28),
            "decode_mode": "duration", "prefill_mode": "integrated_decode_scout", "duration_per_test": 30.0,
            "max_tokens": 4096, "max_total_tokens": 2_400_000, "context_lengths": contexts, "concurrency_levels": loads,
        },
        "startup_diagnostics": { "uname": "Linux", "nvidia_smi_query": { "returncode": 0, "stdout": gpu } },
        "hardware_run_summary": hardware(),
        "event_log": log.collect::<Value>(),
        "prefill": Map::from_iter(prefill),
        "results": cells.collect::<Value>(),
    });
    format!("{document:#}")
}

fn cell(number: usize, pace: f64, context: u64, load: u64) -> Value {
    let each = pace / (1.0 + load as f64 / 41.0 + context as f64 / 170_000.0);
    let (total, ttft) = (each * load as f64, 0.031 * (load as f64).sqrt() + context as f64 / 310_000.0);
    let looped = number.is_multiple_of(5) && load == 16;
    let sample = json!({ "ttft": ttft, "latency": 0.0, "input_tokens": context, "output_tps_per_user": each, "completed": false });
    let mut cell = json!({
        "concurrency": load, "context_tokens": context, "benchmark_mode": "duration", "loop_detected": looped,
        "aggregate_tps": if looped { -3.0 } else { total }, "aggregate_source": "openai_continuous_usage",
        "measurement_seconds": 29.99 + ttft / 100.0, "client_output_tokens": (total * 30.0) as u64,
        "avg_running_reqs": load, "completed_request_count": load / 2, "num_errors": 0, "capacity_limited": false,
        "input_seq_len_avg": context + 77, "hardware_summary": hardware(), "request_samples": vec![sample; 5],
    });
    let figures = [
        ("ttft", ttft),
        ("inter_token_latency", 1.0 / each),
        ("chunk_inter_token_latency", 1.0 / each),
        ("output_tps_per_user", each),
        ("e2e_output_tps_per_user", each * 0.97),
        ("time_to_second_token", 1.1 / each),
        ("request_latency", 4096.0 / each),
    ];
    for (name, value) in figures {
        for (suffix, factor) in [("avg", 1.01), ("p50", 1.0), ("p90", 1.13), ("p99", 1.29)] {
            cell[format!("{name}_{suffix}")] = json!(value * factor);
        }
    }
    cell
}

fn hardware() -> Value {
    json!({
        "samples": 15, "gpu_count": 1, "gpu_util_avg_pct": 97.3, "gpu_util_max_pct": 100.0, "temp_avg_c": 66.1,
        "power_total_avg_w": 401.7, "vram_total_mb": 24564.0, "vram_used_avg_mb": 22810.4, "vram_used_max_mb": 22816.0,
    })
}
