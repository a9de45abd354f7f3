//! llama.cpp's timing lines, mlx_lm and `vllm bench throughput`.

use super::{built, columns, fixture, rows, run_count, show, speeds};
use crate::support::Project;

fn cli_block(prefix: &str, prompt: u32, runs: u32) -> String {
    format!(
        "{prefix}:        load time =     300.00 ms\n\
         {prefix}: prompt eval time =    1000.00 ms / {prompt:>5} tokens (    1.25 ms per token,   800.00 tokens per second)\n\
         {prefix}:        eval time =    2000.00 ms / {runs:>5} runs   (   20.00 ms per token,    50.25 tokens per second)\n"
    )
}

fn request(slot: u32, task: u32, timed: u32, whole: u32) -> String {
    format!(
        "slot print_timing: id  {slot} | task {task} | n_decoded = 50, tg = 99.00 t/s\n\
         prompt eval time = 400.00 ms / {timed} tokens (2.00 ms per token, 500.00 tokens per second)\n\
         \x20      eval time = 4000.00 ms / 100 tokens (40.00 ms per token, 25.{task:02} tokens per second)\n\
         slot release: id  {slot} | task {task} | stop processing: n_tokens = {}, truncated = 0\n",
        whole + 99
    )
}

fn launch(slot: u32, task: u32) -> String {
    format!("slot launch_slot_: id  {slot} | task {task} | processing task\n")
}

#[test]
fn real_output_of_llama_completion_names_its_model() {
    let (runs, _) = built("a.log", fixture("llama-completion.log"));
    assert_eq!((runs.len(), &runs[0]["model"]["id"]), (1, &"SmolLM2-135M-Instruct-Q8_0".into()));
    assert_eq!(speeds(&rows("a.log", fixture("llama-completion.log"))), ["decode 133 1 8.86", "prefill 133 1 66.43"]);
}

#[test]
fn a_real_servers_log_gives_the_timings_that_it_returned() {
    let expected = ["decode 133 1 26.85", "decode 265 1 9.3", "prefill 133 1 58.59", "prefill 265 1 49.69"];
    assert_eq!(speeds(&rows("a.log", fixture("llama-server.log"))), expected);
    let on_a_card = fixture("llama-server.log").replace("BLAS    : MKL", "CUDA0   : NVIDIA L4");
    assert_eq!(show("a.log", on_a_card, "json").exits(0).json()["hardware"]["gpu"], "L4");
}

#[test]
fn each_spelling_of_the_timing_lines_gives_prefill_and_decode() {
    for prefix in ["llama_print_timings", "llama_perf_context_print", "0.02.728.531 I common_perf_print"] {
        assert_eq!(speeds(&rows("a.log", cli_block(prefix, 800, 100))), ["decode 800 1 50.25", "prefill 800 1 800"]);
    }
    assert_eq!(speeds(&rows("a.log", cli_block("llama_print_timings", 12, 100))), ["decode 12 1 50.25"]);
    let oldest = "llama_print_timings: eval time = 4000.00 ms / 100 runs (40.00 ms per run)\n";
    assert_eq!(speeds(&rows("a.log", oldest)), ["decode - 1 25"]);
    let chat = "build      : b7400-1a2b3c4d5\nmodel      : lark-Q4_0.gguf\n\n> Hello\n\n## Dear Kestrel\nHello.\n\n\
                [ Prompt: 91.2 t/s | Generation: 33.4 t/s ]\n";
    assert_eq!(speeds(&rows("a.txt", chat)), ["decode - 1 33.4"]);
    let (runs, site) = built("a.txt", chat);
    assert!(
        runs[0]["engine"]["version"] == "b7400" && runs[0]["model"]["id"] == "lark-Q4_0" && !site.contains("Kestrel")
    );
}

#[test]
fn timing_lines_of_other_programs_are_no_test() {
    let block = cli_block("llama_perf_context_print", 800, 100);
    show("a.log", cli_block("llama_perf_context_print", 8000, 1).replace("2000.00", "0.00"), "csv").exits(2);
    let batched = fixture("llama-batched-bench.log");
    assert_eq!(rows("a.log", batched.clone() + &block), rows("a.log", batched));
    let project = Project::new();
    project
        .write("results/a.log", &block)
        .write("results/old.log", format!("HTTP server listening\n{}", block.replace("50.25", "9.75")));
    project
        .write("results/server.log", fixture("llama-server.log"))
        .write("results/README.md", request(0, 1, 200, 200));
    assert_eq!(speeds(&project.rows("results")), ["decode 800 1 50.25", "prefill 800 1 800"]);
}

#[test]
fn one_command_of_llama_cli_gives_repeats_and_another_a_run() {
    let run = |flags: &str, speed| {
        format!(
            "$ llama-cli -m lark.gguf {flags}\nA reply, {speed}.\n{}",
            cli_block("llama_print_timings", 12, 100).replace("50.25", speed)
        )
    };
    let rows = rows("a.log", run("-ngl 99", "50.25") + &run("-ngl 99", "51.25") + &run("-ngl 0", "8.25"));
    assert_eq!((rows.len(), run_count(&rows)), (3, 2));
}

#[test]
fn a_servers_log_gives_each_request_at_its_whole_context() {
    let names = ["phase", "context_tokens", "concurrency", "total_tok_s", "per_request_tok_s"];
    let (first, second) = (request(0, 1, 200, 6000), request(1, 2, 20, 20));
    let serial = [launch(0, 1), first.clone(), launch(1, 2), second.clone()].concat();
    let expected = ["decode 20 1 25.02 25.02", "decode 6000 1 25.01 25.01", "prefill 6000 1 500 -"];
    assert_eq!(columns(&rows("a.log", serial), &names), expected);
    for log in [[launch(0, 1), launch(1, 2), first.clone(), second.clone()].concat(), first.clone() + &second] {
        assert_eq!(
            columns(&rows("a.log", log), &names),
            ["decode 20 - - 25.02", "decode 6000 - - 25.01", "prefill 6000 - 500 -"]
        );
    }
    assert!(show("a.log", &first, "markdown").stdout.contains("25.0"));
    let shifted = first.replace("truncated = 0", "truncated = 1");
    assert_eq!(columns(&rows("a.log", shifted), &["context_tokens"]), ["-", "-"]);
    let drafted = second.replace(
        "slot release",
        "draft acceptance = 0.62500 (50 accepted / 80 generated), mean len = 2.50\nslot release",
    );
    assert_eq!(columns(&rows("a.log", drafted), &["acceptance_percent", "acceptance_length"]), ["62.5 2.5"]);
}

#[test]
fn each_start_of_a_server_is_a_run_with_its_own_model() {
    let start = |model: &str, task| {
        format!(
            "srv load_model: loading model '/home/kim/{model}.gguf'\n\
             llama_model_loader: loaded meta data with 9 pairs from /m/draft.gguf (version GGUF V3)\n{}",
            request(0, task, 20, 20)
        )
    };
    let routed = |port, log: String| log.lines().map(|line| format!("[{port}] {line}\n")).collect::<String>();
    for log in
        [start("lark", 1) + &start("heron", 2), routed(5001, start("lark", 1)) + &routed(5002, start("heron", 2))]
    {
        let page = show("a.log", &log, "markdown").exits(0).stdout;
        assert_eq!(run_count(&rows("a.log", &log)), 2);
        assert!(
            page.contains("lark") && page.contains("heron") && !page.contains("draft") && !page.contains("kim"),
            "{page}"
        );
    }
}

#[test]
fn mlx_trials_are_repeats_and_a_batch_gives_totals() {
    let rows = rows("a.md", fixture("mlx.md"));
    assert_eq!(
        columns(&rows, &["phase", "context_tokens", "concurrency", "total_tok_s", "per_request_tok_s", "ttft_ms"]),
        [
            "decode 1000 1 30.375 30.375 -",
            "decode 1000 1 32.125 32.125 -",
            "decode 1000 4 80.5 20.125 -",
            "decode 600 1 55.625 55.625 -",
            "prefill 1000 1 400 - 2500",
            "prefill 1000 1 500 - 2000",
            "prefill 1000 4 520.5 - -",
            "prefill 600 1 750 - 800",
        ]
    );
    let in_doubt = built("a.md", fixture("mlx.md")).1;
    assert!(!in_doubt.contains("Kestrel") && !in_doubt.contains("lark-3b"));
    let (runs, site) = built("a.txt", fixture("mlx.md"));
    assert!(runs.len() == 2 && site.contains("lark-8b-4bit") && site.contains("lark-3b-8bit"));
    assert!(!site.contains("Kestrel") && !site.contains("Merlin") && !site.contains("/kim"));
}

#[test]
fn mlx_averages_alone_take_their_place_from_the_command() {
    let averages = "Averages: prompt_tps=450.000, generation_tps=31.250, peak_memory=5.210\n";
    for (command, place) in
        [("mlx_lm.benchmark --model a/b -p 300 -b 2", "300 2"), ("mlx_lm benchmark --model a/b", "512 1"), ("", "- -")]
    {
        let expected = [format!("decode {place} 31.25"), format!("prefill {place} 450")];
        assert_eq!(speeds(&rows("a.txt", format!("{command}\n{averages}"))), expected);
    }
    let old = "Prompt: 88.125 tokens-per-sec\nGeneration: 21.500 tokens-per-sec\n";
    assert_eq!(speeds(&rows("a.txt", old)), ["decode - 1 21.5"]);
    let batch = "[batch_generate] Prompt: 900 tokens, 700.000 tokens-per-sec\n[batch_generate] Generation: 400 tokens, 90.500 tokens-per-sec\n";
    assert_eq!(speeds(&rows("a.txt", batch)), ["decode - - 90.5"]);
}

#[test]
fn vllms_offline_speed_counts_the_prompts_unless_its_log_tells_the_output() {
    let names =
        ["phase", "context_tokens", "concurrency", "status", "total_tok_s", "combined_tok_s", "completed_requests"];
    let json = r#"{"elapsed_time": 16.0, "num_requests": 60, "total_num_tokens": 36000, "requests_per_second": 3.75, "tokens_per_second": 2250.0}"#;
    assert_eq!(columns(&rows("a.json", json), &names), ["end_to_end - - valid - 2250 60"]);
    assert_eq!(
        columns(&rows("a.json", show("a.json", json, "json").stdout), &names),
        ["end_to_end - - valid - 2250 60"]
    );
    assert_eq!(
        columns(&rows("a.log", "Throughput: 3.75 requests/s, 2250.00 tokens/s\n"), &names),
        ["end_to_end - - valid - 2250 -"]
    );
    assert!(show("a.json", json, "markdown").stdout.contains("2,250"));
    let log = fixture("vllm-throughput.log");
    assert_eq!(columns(&rows("a.log", &log), &names), ["end_to_end 500 - valid 375 2250 60"]);
    let (runs, site) = built("a.log", &log);
    assert!(
        runs[0]["model"]["id"] == "acme/lark-8b"
            && runs[0]["engine"]["version"] == "0.11.0"
            && !site.contains("kestrel")
    );

    let project = Project::new();
    project.write("results/a.json", json).write("results/logs/a.log", log);
    assert_eq!(columns(&project.rows("results"), &names), ["end_to_end 500 - valid 375 2250 60"]);
}
