//! llama-bench, llama-benchy, llama-batched-bench and llama-sweep-bench.

use super::{built, columns, fixture, llama_bench, rows, run_count, show, speeds};
use crate::support::Row;

const MODEL: &str = "llama 8B Q4_K - Medium";
const TESTS: [(&str, &str); 2] = [("pp512", "1200.50 ± 10.25"), ("tg128", "45.75 ± 0.00")];
const SPEEDS: [&str; 2] = ["decode 0 1 45.75", "prefill 512 1 1200.5"];

#[test]
fn markdown_gives_the_figures_of_the_json_of_the_same_test() {
    let rounded = |rows: Vec<Row>| {
        let figure = |row: &Row, name: &str| row[name].parse().map_or("-".into(), |value: f64| format!("{value:.2}"));
        let line = |row: &Row| match row["phase"].as_str() {
            "end_to_end" => format!("{} both {}", row["context_tokens"], figure(row, "combined_tok_s")),
            phase => format!(
                "{} {phase} {} {}",
                row["context_tokens"],
                figure(row, "total_tok_s"),
                figure(row, "total_stddev")
            ),
        };
        rows.iter().map(line).collect::<std::collections::BTreeSet<_>>()
    };
    let printed = rounded(rows("a.md", fixture("llama-bench.md")));
    assert_eq!(printed.len(), 6);
    assert_eq!(printed, rounded(rows("a.json", fixture("llama-bench-twin.json"))));
}

#[test]
fn a_test_of_both_kinds_is_no_decode_speed_but_iks_is() {
    let table =
        llama_bench(MODEL, &[("pp 300", "900.00"), ("pp300+tg100", "200.00 ± 1.00"), ("tg100@pp2048", "40.50")]);
    assert_eq!(speeds(&rows("a.md", table)), ["decode 2048 1 40.5", "end_to_end 300 1 50", "prefill 300 1 900"]);
}

#[test]
fn the_lines_around_a_table_give_the_gpu_the_build_and_the_model() {
    let log = format!(
        "$ llama-bench -m /home/kim/Finch-8B-UD-Q4_K_XL.gguf --host gpu17.example.com:50052\n\
         ggml_cuda_init: found 1 CUDA devices:\n  Device 0: NVIDIA RTX A2000, compute capability 8.6, VMM: yes\n\
         ggml_vulkan: 0 = Intel(R) UHD Graphics (Mesa) | uma: 1 | fp16: 1\n{}\nbuild: 1a2b3c4d (6000)\n",
        llama_bench(MODEL, &TESTS)
    );
    let (runs, site) = built("a.log", log);
    let run = &runs[0];
    assert_eq!(
        (&run["model"]["id"], &run["model"]["quantization"]),
        (&"Finch-8B-UD-Q4_K_XL".into(), &"Q4_K_XL".into())
    );
    assert_eq!((&run["hardware"]["gpu"], &run["hardware"]["gpu_count"]), (&"RTX A2000".into(), &1.into()));
    assert_eq!((&run["engine"]["version"], &run["engine"]["commit"]), (&"b6000".into(), &"1a2b3c4d".into()));
    assert!(!site.contains("gpu17") && !site.contains("/kim"));
}

#[test]
fn only_the_devices_in_use_are_named() {
    let devices =
        "ggml_vulkan: 0 = Intel(R) UHD Graphics (Mesa) | uma: 1\nggml_vulkan: 1 = Radeon RX 7600 (radv) | uma: 0\n";
    let gpu = |table: String| built("a.log", format!("{devices}{table}")).0[0]["hardware"]["gpu"].to_string();
    let table = llama_bench(MODEL, &TESTS);
    assert!(gpu(table.replace("CUDA", "Vulkan")).contains("RX 7600"));
    assert!(gpu(table.replace("CUDA", "Vulkan").replace("ngl", "dev").replace("| 99", "| Vulkan0")).contains("UHD"));
    assert_eq!(gpu(table.replace("CUDA", "CPU")), "null");
}

#[test]
fn a_wrong_size_class_gives_way_to_the_count_of_parameters() {
    assert_eq!(built("a.md", fixture("llama-bench.md")).0[0]["model"]["id"], "llama 135M");
    assert_eq!(built("a.md", llama_bench(MODEL, &TESTS)).0[0]["model"]["id"], "llama 8B");
}

#[test]
fn a_swept_option_gives_a_run_for_each_value() {
    let rows = rows("a.csv", fixture("llama-bench.csv"));
    assert_eq!((rows.len(), run_count(&rows)), (4, 2));
    assert!(columns(&rows, &["total_tok_s", "total_stddev"]).contains(&"81.138633 2.268233".into()));
}

#[test]
fn options_that_a_spreadsheet_respelt_keep_their_values() {
    let clean = fixture("llama-bench.csv");
    let setup = |csv: &str| show("a.csv", csv, "json").exits(0).stdout;
    for (from, to) in
        [("\"2048\"", "\"2,048\""), ("\"2048\"", "\"2 048\""), ("\"1\"", "\"1.0\""), ("\"0.00\"", "\"0\"")]
    {
        assert_eq!(setup(&clean.replace(from, to)), setup(&clean), "{to}");
    }
    let (header, rows) = clean.split_once('\n').unwrap();
    assert_eq!(setup(&format!("{}\n{rows}", header.replace('_', " ").to_uppercase())), setup(&clean));
}

#[test]
fn a_crash_keeps_the_rows_before_it() {
    let cut =
        llama_bench(MODEL, &TESTS) + "| llama 8B Q4_K - Medium | 4.58 GiB | 8.03 B | CUDA | 99 | tg128 @ d4096 | 4";
    assert_eq!(speeds(&show("a.log", cut, "csv").exits(0).says("line 5: left out").rows()), SPEEDS);
    let csv = fixture("llama-bench.csv");
    let cut = &csv[..csv.rfind("22.77").unwrap() + 2];
    assert_eq!(show("a.csv", cut, "csv").exits(0).says("line 5: left out").rows().len(), 3);
    assert_eq!(show("a.csv", csv.lines().next().unwrap(), "csv").exits(0).rows()[0]["status"], "failed");
}

#[test]
fn log_lines_between_rows_do_not_end_a_table() {
    let table = llama_bench(MODEL, &TESTS).replace("|\n| llama", "|\nllama-bench: benchmark 1/2: starting\n\n| llama");
    for name in ["a.log", "a.txt"] {
        let rows = rows(name, &table);
        assert_eq!((speeds(&rows), run_count(&rows)), (SPEEDS.map(String::from).into(), 1));
    }
}

#[test]
fn tables_that_were_trimmed_or_joined_by_hand() {
    let trimmed = "Test | t/s\n--- | ---\nPP512 | **1,200.5**\ntg128 | 45.75 t/s (+3%)\n";
    assert_eq!(speeds(&rows("a.md", trimmed)), SPEEDS);
    let table = llama_bench(MODEL, &TESTS);
    assert_eq!(speeds(&rows("a.md", table.lines().skip(2).collect::<Vec<_>>().join("\n"))), SPEEDS);
    assert_eq!(speeds(&rows("a.md", table.replace("| 99 |", "| 99 | 1 |"))), SPEEDS);

    let sides = "| model | test | t/s (main) | t/s (patched) | Speedup |\n|-|-|-|-|-|\n\
                 | llama 8B Q4_0 | tg128 | 40.00 | 50.00 | 1.25 |\n| | pp512 | 900.00 | 990.00 | 1.10 |\n";
    let (runs, _) = built("a.md", sides);
    let patched = runs.iter().find(|run| run["variant"] == "patched").unwrap();
    assert_eq!((runs.len(), &patched["measurements"][0]["total_tok_s"]), (2, &990.0.into()));
}

#[test]
fn benchys_rows_pair_up_and_a_loaded_context_is_its_prefill() {
    let rows = rows("a.md", fixture("llama-benchy.md"));
    assert_eq!(
        columns(&rows, &["phase", "context_tokens", "concurrency", "total_tok_s", "ttft_ms"]),
        [
            "decode 4500 1 45.5 300",
            "decode 500 1 50.25 250",
            "end_to_end 500 4 140.75 610",
            "prefill 4000 1 2000 2000",
            "prefill 500 1 2000 250",
            "prefill 500 4 2400.5 610",
        ]
    );
    let run = &built("a.md", fixture("llama-benchy.md")).0[0];
    assert_eq!((&run["date"], &run["method"]["tool_version"]), (&"2026-02-10T10:19:11".into(), &"0.4.0".into()));
}

#[test]
fn benchys_csv_and_its_trimmed_table() {
    let csv = "model,test_name,t_s_mean,t_s_std,e2e_ttft_mean,e2e_ttft_std\n\
               finch,pp500 @ d100,2100.5,3.5,300.0,1.5\nfinch,tg32 @ d100,50.125,0.25,,\n";
    let found = columns(&rows("a.csv", csv), &["phase", "context_tokens", "total_tok_s", "ttft_ms"]);
    assert_eq!(found, ["decode 600 50.125 300", "prefill 600 2000 300"]);
    let trimmed = "| test | t/s |\n|-|-|\n| pp500 (c2) | 2100.5 |\n| tg32 (c2) | 90.5 |\n";
    assert_eq!(speeds(&rows("a.md", trimmed)), ["end_to_end 500 2 90.5", "prefill 500 2 2100.5"]);
    show("a.md", "| test | t/s |\n|-|-|\n| tg32 (c2) | 90.5 |\n", "csv")
        .exits(2)
        .says("line 3: its context is not known");
}

#[test]
fn benchys_figures_are_withheld_where_their_own_row_contradicts_them() {
    let table = "| test | t/s (total) | t/s (req) | peak t/s | ttfr (ms) | est_ppt (ms) | e2e_ttft (ms) |\n|-|-|-|-|-|-|-|\n\
        | pp4000 (c2) | 2000.5 | 1100.5 | | 38000 | 37800 | 38000 |\n| tg64 (c2) | 0.52 | 0.3 | 30 | | | |\n\
        | pp4000 (c3) | 90000.5 | | | 120 | 0.00 ± 0.00 | 120 |\n| tg64 (c3) | 4.5 | 1.6 | 90 | | | |\n\
        | pp4000 (c4) | 70000.5 | 60.5 | | 50000 | 49800 | 50000 |\n| tg64 (c4) | 3.5 | 0.1 | 9 | | | |\n\
        | pp4000 (c5) | 400.5 | | | 3 | 0.00 ± 0.00 | 45000 |\n\
        | tg64 @ d1000 (c1) | 2.5 | 2.5 | 35 | | | |\n| tg64 @ d2000 (c1) | 30.5 | 30.5 | 35 | | | |\n\
        | pp4000 @ d4000 (c1) | 100.5 | 100.5 | | 80000 | 79800 | 80000 |\n| tg64 @ d4000 (c1) | 1.5 | 1.5 | 35 | | | |\n";
    assert_eq!(
        columns(&rows("a.md", table), &["phase", "context_tokens", "concurrency", "status", "total_tok_s", "ttft_ms"]),
        [
            "decode 5000 1 implausible - -",
            "decode 6000 1 valid 30.5 -",
            "decode 8000 1 valid 1.5 80000",
            "end_to_end 4000 2 valid 0.52 38000",
            "end_to_end 4000 3 valid 4.5 -",
            "end_to_end 4000 4 implausible - -",
            "prefill 4000 2 valid 2000.5 38000",
            "prefill 4000 3 implausible - -",
            "prefill 4000 4 implausible - -",
            "prefill 4000 5 valid 400.5 45000",
            "prefill 8000 1 valid 100 80000",
        ]
    );
}

#[test]
fn a_row_may_have_lost_its_empty_cells() {
    let table = "test | t/s | ttfr (ms) | e2e_ttft (ms)\n-|-|-|-\npp500 | 2100.5 | 240.0 | 250.0\ntg32 | 50.25 | |\n";
    assert_eq!(speeds(&rows("a.md", table)), ["decode 500 1 50.25", "prefill 500 1 2000"]);
}

#[test]
fn batched_bench_gives_totals_by_sequences() {
    let rows = rows("a.log", fixture("llama-batched-bench.log"));
    let decode: Vec<String> = speeds(&rows).into_iter().filter(|row| row.starts_with("decode")).collect();
    assert_eq!(decode, ["decode 16 1 26.87", "decode 16 2 29.49", "decode 32 1 34.26", "decode 32 2 36.92"]);
}

#[test]
fn a_shared_prompt_shows_in_the_cache_that_a_row_needs() {
    let table = "PP TG B N_KV S_PP t/s S_TG t/s\n128 32 1 160 700.00 40.00\n128 32 4 256 705.00 90.00\n";
    assert_eq!(
        speeds(&rows("a.txt", table)),
        ["decode 128 1 40", "decode 128 4 90", "prefill 128 1 700", "prefill 128 1 705"]
    );
}

#[test]
fn a_sweep_of_hundreds_of_depths_reads_alike_as_a_table_and_as_jsonl() {
    let steps = || (0..300).map(|step| (512 * step, 2000 - step, 400 - step));
    let table: String =
        steps().map(|(depth, pp, tg)| format!("| 512 | 128 | {depth} | {pp}.50 | {tg}.25 |\n")).collect();
    let table = format!(
        "llama_model_loader: loaded meta data with 9 pairs from /m/Finch-8B-IQ4_XS.gguf (version GGUF V3)\n\
         main: n_kv_max = 153600, n_ubatch = 512\n\n| PP | TG | N_KV | S_PP t/s | S_TG t/s |\n|--|--|--|--|--|\n{table}"
    );
    let line = |(depth, pp, tg)| {
        format!(
            "{{\"n_kv_max\": 153600, \"pp\": 512, \"tg\": 128, \"n_kv\": {depth}, \"speed_pp\": {pp}.5, \"speed_tg\": {tg}.25 }}\n"
        )
    };
    let found = speeds(&rows("a.txt", &table));
    assert_eq!(found, speeds(&rows("a.jsonl", steps().map(line).collect::<String>())));
    assert_eq!(found.len(), 600);
    assert!(found.contains(&"decode 512 1 399.25".into()) && found.contains(&"prefill 1024 1 1999.5".into()));
    assert_eq!(built("a.txt", table).0[0]["model"]["id"], "Finch-8B-IQ4_XS");
}
