//! The "Serving Benchmark Result" of vLLM and SGLang.

use super::{built, columns, fixture, rows, run_count, show, speeds};

/// The block alone, with this cap and speed.
pub fn block(cap: Option<u32>, speed: &str) -> String {
    let log = fixture("vllm.log").replace("200.03", speed);
    let cap = cap.map_or(String::new(), |cap| format!("Maximum request concurrency: {cap}\n"));
    log[log.find("=====").unwrap()..].replace("Benchmark duration", &format!("{cap}Benchmark duration"))
}

#[test]
fn a_block_is_one_cell_with_the_load_and_model_from_above() {
    let log = fixture("vllm.log");
    let rows = show("a.log", &log, "csv").exits(0).says("holds a key").rows();
    assert_eq!(speeds(&rows), ["end_to_end 1024 4 200.03"]);
    let figures = ["ttft_ms", "ttft_p99_ms", "tbt_ms", "stall_p99_ms", "combined_tok_s", "completed_requests"];
    assert_eq!(columns(&rows, &figures), ["295.17 512.9 17.52 88.46 1800.27 40"]);
    let (runs, site) = built("a.log", log);
    assert_eq!(runs[0]["model"]["id"], "acme/finch-8b");
    assert!(!site.contains("Zq9") && !site.contains("gpu17"));
}

#[test]
fn neither_a_peak_nor_a_mean_is_the_load() {
    assert_eq!(speeds(&rows("a.txt", block(None, "200.03"))), ["end_to_end 1024 - 200.03"]);
    let uncapped = fixture("sglang.md")
        .replace("Max reqeuest concurrency", "")
        .replace("--max-concurrency 8", "--max-concurrency $N");
    assert_eq!(columns(&rows("a.md", uncapped), &["concurrency", "avg_active_requests"]), ["- 7.41"]);
}

#[test]
fn sglang_counts_failures_against_the_command_and_takes_0_for_missing() {
    let rows = rows("a.md", fixture("sglang.md"));
    let found =
        columns(&rows, &["context_tokens", "concurrency", "status", "failed_requests", "total_tok_s", "latency_ms"]);
    assert_eq!(found, ["512 8 partial 2 320.11 1475.3"]);
    assert_ne!(rows[0]["tbt_ms"], "0");
    assert_eq!(built("a.md", fixture("sglang.md")).0[0]["model"]["id"], "acme/finch-8b");
}

#[test]
fn a_rate_is_the_load_in_all_its_digits() {
    let log = fixture("vllm.log").replace("rate: inf", "rate: 0.125");
    let log = log.replace("Benchmark duration", "Request rate configured (RPS): 0.12\nBenchmark duration");
    assert_eq!(columns(&rows("a.log", log), &["concurrency", "request_rate"]), ["- 0.125"]);
}

#[test]
fn blocks_of_other_loads_are_one_run_also_under_headings_that_name_them() {
    let blocks = [(1, "60.00"), (8, "380.00")];
    let log: String = blocks.iter().map(|(cap, speed)| block(Some(*cap), speed)).collect();
    let prose =
        blocks.map(|(cap, speed)| format!("## Concurrency {cap}\n```\n{}```\n", block(Some(cap), speed))).concat();
    for rows in [rows("a.log", log), rows("a.md", prose)] {
        assert_eq!((rows.len(), run_count(&rows)), (2, 1));
    }
}

#[test]
fn before_and_after_never_share_a_run() {
    let side = |label, cap, speed| format!("**{label}**\n```\n{}```\n\n", block(Some(cap), speed));
    let thread = [("main", 1, "60.00"), ("patched", 1, "70.00"), ("main", 8, "380.00"), ("patched", 8, "440.00")];
    let (runs, _) = built("a.md", thread.map(|(label, cap, speed)| side(label, cap, speed)).concat());
    let totals = |name: &str| {
        let run = runs.iter().find(|run| run["variant"] == name).unwrap();
        run["measurements"]
            .as_array()
            .unwrap()
            .iter()
            .map(|cell| cell["total_tok_s"].as_f64().unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!((totals("main"), totals("patched")), (vec![60.0, 380.0], vec![70.0, 440.0]));
    assert_eq!(run_count(&rows("a.log", block(Some(1), "60.00") + &block(Some(1), "70.00"))), 2);
}

#[test]
fn a_command_for_another_load_is_not_used() {
    let text = format!(
        "vllm bench serve --model acme/finch-8b --num-prompts 10 --max-concurrency 2\n{}",
        block(None, "99.00")
    );
    assert_eq!(speeds(&rows("a.txt", &text)), ["end_to_end 1024 - 99"]);
    show("a.txt", &text, "csv").exits(0).says("line 2: the command above does not fit");
    assert!(!built("a.txt", text).1.contains("finch-8b"));
}

#[test]
fn the_prefixes_of_logs_change_nothing() {
    for prefix in ["2026-02-10T10:19:11.1234567Z ", "[2026-02-10 10:19:11] ", "bench-1  | ", "(Bench pid=7) ", "# "] {
        let log: String = fixture("vllm.log").lines().map(|line| format!("{prefix}{line}\n")).collect();
        assert_eq!(
            columns(&rows("a.log", log), &["concurrency", "total_tok_s", "stall_ms"]),
            ["4 200.03 16.11"],
            "{prefix}"
        );
    }
}

#[test]
fn blocks_that_cannot_be_read_say_why() {
    let whole = block(Some(4), "200.03");
    show("a.log", &whole[..whole.find("Output token").unwrap()], "csv")
        .exits(2)
        .says("line 1: the block has no output speed");
    let beside: String = whole.lines().map(|line| format!("{line:<55}{line}\n")).collect();
    show("a.log", beside, "csv").exits(2).says("side by side");
}
