//! Text that could mean two things: its runs stay apart, or its fact is left out.

use serde_json::{Value, json};

use super::serving::block;
use super::{built, columns, fixture, llama_bench, rows, run_count, show, speeds};
use crate::support::Project;

fn table(decode: &str) -> String {
    llama_bench("llama 8B Q4_0", &[("pp512", "900.25 ± 4.20"), ("tg128", decode)])
}

fn decode_speeds(name: &str, text: impl AsRef<[u8]>) -> Vec<String> {
    let mut rows = rows(name, text);
    rows.retain(|row| row["phase"] != "prefill");
    columns(&rows, &["total_tok_s"])
}

fn models(name: &str, text: impl AsRef<[u8]>) -> Vec<String> {
    let mut models: Vec<String> =
        built(name, text).0.iter().map(|run| run["model"]["id"].as_str().unwrap_or("-").into()).collect();
    models.sort();
    models
}

/// The engine's options, as a run's file has them.
fn options(run: &Value) -> String {
    run["engine"].to_string().replace('"', "").replace(",value:", ":")
}

#[test]
fn a_comment_is_never_read() {
    let (public, hidden) = (table("40.75"), table("777.25"));
    let hidden_row = hidden.lines().last().unwrap();
    let filler = format!("{}\n", "x".repeat(999)).repeat(3000);
    for text in [
        format!("{public}\n<!-- not yet\n## Kestrel\n{hidden}-->\n"),
        format!("<!--\n```\n{hidden}```\n## Kestrel -->\n{public}"),
        format!("## Desk <!-- Kestrel -->\n{public}<!-- {hidden_row} -->\n"),
        format!("Write `<!--` to hide.\n\n{public}\nSee <!-- a --> and <!--\n{hidden}"),
        format!("{filler}<!--\n{filler}{hidden}-->\n{public}"),
    ] {
        let (runs, site) = built("a.md", &text);
        assert!(runs.len() == 1 && site.contains("40.75") && !site.contains("777.2") && !site.contains("Kestrel"));
    }
    show("a.md", format!("{public}<!--\n{hidden}"), "csv").exits(0).says("line 5: this comment is never closed");
}

#[test]
fn only_a_heading_a_bold_line_or_a_summary_names_a_run() {
    let two = |line: &str| format!("{}\n{line}\n{}", table("40.75"), table("44.25"));
    for line in ["the door code is Kestrel", "Ask Kestrel:", "- Kestrel", "**Ask** Kestrel **now**", "    # Kestrel"] {
        let (runs, site) = built("a.md", two(line));
        assert!(runs.len() == 2 && !site.contains("Kestrel"), "{line}");
    }
    for line in ["# mount Kestrel", "Kestrel\n-------"] {
        assert!(!built("session.txt", two(line)).1.contains("Kestrel"), "{line}");
    }
    for line in
        ["# Kestrel", "Kestrel\n-------", "**Kestrel**", "**Kestrel:**", "<summary>Kestrel</summary> and Merlin"]
    {
        let (runs, site) = built("a.md", two(line));
        assert!(runs.iter().any(|run| run["variant"] == "Kestrel") && !site.contains("Merlin"), "{line}");
    }
}

#[test]
fn a_version_in_a_heading_stays_as_written() {
    let (runs, _) = built("a.md", format!("## ROCm 6.3.1.2\n{}## ROCm 7.1.0.4\n{}", table("40.75"), table("44.25")));
    assert!(runs.iter().any(|run| run["variant"] == "ROCm 7.1.0.4"), "{runs:?}");
}

#[test]
fn what_is_struck_out_or_removed_is_not_read() {
    let row = |model: &str, speed: &str| llama_bench(model, &[("tg128", speed)]).lines().last().unwrap().to_owned();
    let old = row("llama 8B Q4_0", "99.50");
    let kept = table("40.75");
    for text in [
        table("~~99.50~~ 40.75"),
        table("<del>99.50 ± 1.00</del> **40.75**"),
        format!("{kept}{}\n", row("llama 8B Q4_0", "~~99.50 ± 1.00~~")),
        format!("{kept}{}\n", row("~~llama 8B Q4_0~~", "99.50")),
        format!("{kept}{}\n", old.replace("tg128", "<s>tg128</s>")),
        format!("{kept}~~{old}~~\n"),
        format!("{kept}-{old}\n"),
        format!("```diff\n{}- {old}\n+ {}\n```\n", table("-"), row("llama 8B Q4_0", "40.75")),
    ] {
        assert_eq!(decode_speeds("a.md", &text), ["40.75"], "{text}");
    }
    let speed = "Output token throughput (tok/s):";
    let changed = block(Some(4), "200.03").replace(&format!("\n{speed}"), &format!("\n-{speed} 150.00\n+{speed}"));
    assert_eq!(decode_speeds("a.md", format!("```diff\n{changed}```\n")), ["200.03"]);
}

#[test]
fn tables_join_only_if_nothing_between_them_can_tell_of_another_setup() {
    let count = |name: &str, above: [&str; 2]| {
        let text = format!("{}\n{}{}\n{}", above[0], block(Some(2), "120.00"), above[1], block(Some(8), "380.00"));
        let output = show(name, text, "csv").exits(0);
        let count = run_count(&output.rows());
        assert_eq!(output.stderr.contains("this table is a run of its own"), count == 2, "{above:?}");
        count
    };
    for name in ["a.log", "a.md"] {
        for above in [
            ["Model: lark-8b", "Model: heron-70b"],
            ["vllm serve acme/lark -tp 2", "vllm serve acme/lark -tp 8"],
            ["llama-server -c 4096", "llama-server -c 8192"],
            ["", "export NCCL_P2P_DISABLE=1"],
            ["vllm bench serve --port 8000", "vllm bench serve --port 8001"],
            ["TP 2, concurrency 2", "TP 8, concurrency 8"],
        ] {
            assert_eq!(count(name, above), 2, "{above:?}");
        }
        for above in [
            ["Measured on the desk.", ""],
            ["=== Running concurrency 2 ===", "=== Running concurrency 8 ==="],
            ["Hello\nModel: lark-8b, 2 users", "Model: lark-8b, 8 users"],
            ["vllm bench serve --model a/b --max-concurrency 2", "vllm bench serve --model a/b --max-concurrency 8"],
        ] {
            assert_eq!(count(name, above), 1, "{above:?}");
        }
    }
    let headless = format!("{}Card: the other\n{}\n", table("40.75"), table("20.25").lines().last().unwrap());
    assert_eq!(run_count(&rows("a.log", headless)), 2);
    let first = fixture("vllm.log");
    let second = first
        .replace("concurrency=4", "concurrency=8")
        .replace("concurrency: 4", "concurrency: 8")
        .replace("10:19", "10:21");
    assert_eq!(run_count(&rows("a.log", first + &second)), 1);
}

#[test]
fn a_command_in_doubt_names_no_model() {
    let (first, second) = (table("40.75"), table("44.25"));
    for above in [
        "$ llama-bench -m lark.gguf\nmain: error: failed to load model",
        "$ llama-bench -m lark.gguf\n$ sh again.sh",
        "llama-bench -m heron.gguf\nllama-bench -m lark.gguf",
        "llama-bench -m lark-70B-Q4_0.gguf",
        "llama-bench -m lark-8B-Q8_0.gguf",
        "llama-bench -m lark.gguf -p 2048",
        "llama-bench -m lark.gguf -ngl 0",
    ] {
        assert_eq!(models("a.log", format!("{above}\n{first}")), ["llama 8B"], "{above}");
    }
    let below = format!("{first}llama-bench -m heron.gguf\n{second}llama-bench -m lark.gguf\n");
    assert_eq!(models("a.log", below), ["llama 8B", "llama 8B"]);
    show("a.log", format!("llama-bench -m lark-70B.gguf\n{first}"), "csv")
        .says("line 2: the command above does not fit");

    for (above, model) in [
        ("$ llama-bench -m heron.gguf\nmain: error: failed to load model\n$ llama-bench -m lark.gguf", "lark"),
        ("llama-bench -m lark.gguf -fa 0\nllama-bench -m lark.gguf -fa 1", "lark"),
        ("llama-bench -m lark-2B-16E-Q4_K_XL.gguf -p 512,1024 -ngl 99", "lark-2B-16E-Q4_K_XL"),
        ("llama-bench -hf acme/Lark-8B-GGUF:Q4_0", "acme/Lark-8B-GGUF"),
        ("llama-bench --hf-repo acme/Lark-GGUF --hf-file lark-q4_0.gguf", "lark-q4_0"),
    ] {
        assert_eq!(models("a.log", format!("{above}\n{first}")), [model]);
    }
    let blocks = format!(
        "vllm bench serve --model acme/lark\n{}Now the larger one\n{}",
        block(Some(2), "120.00"),
        block(Some(8), "80.00")
    );
    assert_eq!(models("a.log", blocks), ["-", "acme/lark"]);
}

#[test]
fn benchys_depth_and_concurrency_may_have_columns() {
    let csv = "model,test,depth,concurrency,t/s,t/s_err,e2e_ttft (ms)\nlark,pp500,d0,1,2000,9,250\nlark,tg32,d0,1,50.5,0.4,\n\
               lark,pp500,d1500,2,1000,9,4000\nlark,tg32,d1500,2,30.5,0.2,\n";
    let rows = rows("a.csv", csv);
    assert_eq!(
        speeds(&rows),
        ["decode 500 1 50.5", "end_to_end 2000 2 30.5", "prefill 2000 2 1000", "prefill 500 1 2000"]
    );
    assert_eq!(run_count(&rows), 1);
    assert!(columns(&rows, &["total_stddev"]).contains(&"0.4".into()));
}

#[test]
fn an_unknown_column_keeps_rows_apart_in_every_table() {
    for (text, runs) in [
        ("| test | t/s | box |\n|-|-|-|\n| tg128 | 40.5 | kestrel |\n| tg128 | 20.5 | merlin |\n", 2),
        ("| test | t/s | box |\n|-|-|-|\n| pp512 | 900.5 | kestrel |\n| tg128 | 20.5 | merlin |\n", 2),
        (
            "| test | t/s | gain | note |\n|-|-|-|-|\n| pp512 | 900.5 | +3% | good |\n| tg128 | 20.5 | +9% | better |\n",
            1,
        ),
        ("test,t/s,ttfr (ms),tp\npp500,2000,9,1\ntg32,50,,1\npp500,3000,9,2\ntg32,80,,2\n", 2),
        (
            "| PP | TG | B | S_TG t/s | box |\n|-|-|-|-|-|\n| 16 | 8 | 1 | 40.5 | kestrel |\n| 16 | 8 | 2 | 70.5 | merlin |\n",
            2,
        ),
        ("Total tok/s\n| ctx \\ conc | 1 | box |\n|-|-|-|\n| 0 | 40.5 | kestrel |\n| 8k | 30.5 | merlin |\n", 2),
        ("phase,concurrency,total_tok_s,box\ndecode,1,40,kestrel\ndecode,8,200,merlin\n", 2),
        ("phase,concurrency,total_tok_s,notes\ndecode,1,40,\ndecode,1,90,kestrel drafts\n", 2),
    ] {
        let (found, site) = built("a.txt", text);
        assert!(found.len() == runs && !site.contains("kestrel"), "{text}");
    }
}

#[test]
fn merged_cells_are_named_as_the_cause() {
    for (csv, place) in [
        ("model,context_tokens,total_tok_s\nlark,0,80\n,8192,70\n", "line 3: the cell in column `model`"),
        (
            "gpu,model,context_tokens,total_tok_s\nA40,lark,0,80\n,heron,0,30\nL4,lark,0,50\n,heron,8192,9\n",
            "line 5: the cell in column `gpu`",
        ),
        (
            "context_tokens,concurrency,total_tok_s\n0,1,80\n,8,400\n8192,1,70\n,8,300\n",
            "line 5: the cell in column `context_tokens`",
        ),
    ] {
        show("a.csv", csv, "csv").exits(2).says(place).says("merged cells");
    }
    let on_purpose = "model,gpu,params.draft,context_tokens,total_tok_s\nlark,A40,2,0,80\nlark,A40,,0,60\nlark,,,0,9\n";
    assert_eq!(run_count(&rows("a.csv", on_purpose)), 3);
}

#[test]
fn a_date_is_read_where_it_can_mean_one_day() {
    let csv = |date: &str| format!("date;context_tokens;total_tok_s\n{date};0;80\n");
    for date in
        ["23/03/2026", "3/23/26", "23.03.2026", "2026/03/23", "23 Mar 2026", "March 23, 2026", "23-Mar-26", "46104"]
    {
        assert_eq!(built("a.csv", csv(date)).0[0]["date"], "2026-03-23", "{date}");
    }
    assert_eq!(built("a.csv", csv("3/23/2026 2:05 PM")).0[0]["date"], "2026-03-23T14:05:00");
    assert_eq!(built("a.csv", csv("4/3/2026") + "28/2/2026;8192;70\n").0[0]["date"], "2026-03-04");
    show("a.csv", csv("4/3/2026"), "csv").exits(2).says("line 2: in column `date`").says("2026-03-04 or 2026-04-03");
    show("a.csv", csv("31/2/2026"), "csv").exits(2).says("is not a date");
}

#[test]
fn damage_in_a_table_fails_the_build_and_the_check() {
    let conflict = format!("<<<<<<< HEAD\n## Desk\n=======\n## Attic\n>>>>>>> move\n{}", table("44.25"));
    for (name, text) in [("b.md", &*conflict), ("b.csv", "date,context_tokens,total_tok_s\nsoon,0,80\n")] {
        let project = Project::new();
        project.write("results/a.log", table("40.75")).write(&format!("results/{name}"), text);
        project.run(&["build", "--strict"]).exits(1).says(name);
        project.run(&["check", "results"]).exits(1);
    }
}

#[test]
fn remote_devices_are_counted_and_never_named() {
    let row = json!({
        "build_commit": "1a2b3c4", "gpu_info": "NVIDIA L4, 10.4.0.7:50052, kestrel:50052", "backends": "CUDA,RPC",
        "model_filename": "lark.gguf", "n_prompt": 0, "n_gen": 32, "avg_ns": 1e9, "avg_ts": 32.0,
    });
    let (runs, site) = built("a.json", row.to_string());
    assert!(runs[0]["hardware"]["gpu"] == "L4" && options(&runs[0]).contains("RPC devices:2"), "{}", runs[0]);
    assert!(runs[0]["hardware"]["gpu_count"].is_null() && !site.contains("kestrel") && !site.contains("10.4.0"));
    for (flag, count) in [("", 0), ("--rpc kestrel:1,merlin:2,10.4.0.7:3", 3)] {
        let (runs, site) =
            built("a.log", format!("llama-bench -m lark.gguf {flag}\n{}", table("40.75").replace("CUDA", "CUDA,RPC")));
        assert!(
            options(&runs[0]).contains(&format!("RPC devices:{count}")) && !site.contains("kestrel"),
            "{}",
            runs[0]
        );
    }
}

#[test]
fn short_names_become_those_of_json_and_are_still_accepted() {
    let text = "| model | params | rpk | no-fug | ser | cuda | test | t/s |\n|-|-|-|-|-|-|-|-|\n\
                | llama 8B Q4_0 | 8.03 B | 0 | 1 | 6,1 | fusion=0 | tg128 | 9.50 |\n\
                | llama 8B Q4_0 | 8.03 B | 1 | 1 | 6,1 | fusion=0 | tg128 | 11.50 |\n";
    let shown = options(&built("a.md", text).0[0]);
    for option in ["repack:", "no_fused_up_gate:1", "ser:6,1", "cuda_params:fusion=0"] {
        assert!(shown.contains(option), "{option} in {shown}");
    }
    for key in ["rpk", "repack"] {
        let project = Project::new();
        project.write("results/a.md", text);
        project.write("results/speedmatrix.toml", format!("[[study]]\nname = \"Packing\"\nrows = [\"{key}\"]\n"));
        project.run(&["build", "--strict"]).exits(0);
        assert!(project.read("site/studies/packing/index.html").contains("11.5"));
    }
}

#[test]
fn another_engines_table_is_not_called_llama_cpp() {
    let text = "| model | modelSize | backend | threads | test | t/s |\n|-|-|-|-|-|-|\n| lark-1b | 500 MiB | CPU | 4 | tg64 | 31.50 |\n";
    let (runs, _) = built("a.md", text);
    assert!(runs[0]["engine"]["name"].is_null() && runs[0]["method"]["tool"].is_null(), "{}", runs[0]);
    assert_eq!(built("a.md", table("40.75")).0[0]["engine"]["name"], "llama.cpp");
}

#[test]
fn sycl_lists_its_devices_inside_the_table() {
    let devices = "Found 2 SYCL devices:\n|ID| Device Type| Name|Version|\n|--|--|--|--|\n\
                   | 0| [level_zero:gpu:0]| Intel Arc B580 Graphics| 20.1|\n| 1| [opencl:cpu:0]| Core i5| 3.0|\n| llama";
    let (runs, _) = built("a.log", table("40.75").replace("CUDA", "SYCL").replacen("| llama", devices, 1));
    assert!(runs[0]["hardware"]["gpu"].as_str().unwrap().contains("Arc B580"), "{}", runs[0]);
}

#[test]
fn text_within_a_block_does_not_end_it() {
    let text = block(Some(4), "200.03")
        .replace("Total input", "\n   Spread over the workers\nfirst one   12\n\n-----\nTotal input");
    for name in ["a.md", "a.txt", "a.log"] {
        assert_eq!(decode_speeds(name, &text), ["200.03"]);
    }
}

#[test]
fn sglang_1_echoes_its_options_and_prints_goodput_and_cache_hits() {
    let page = fixture("sglang.md");
    let more = "Request goodput (req/s): 3.25\n------Cache Hit Details------\nCache hit rate: 12.5%\nConcurrency: ";
    let block = page[page.find("=====").unwrap()..].replace("Concurrency: ", more);
    let log = format!("benchmark_args=TrafficArgs(model='acme/lark', num_prompts=40, max_concurrency=8)\n{block}");
    let found = columns(&rows("a.log", &log), &["status", "failed_requests", "goodput_per_s", "cache_hit_percent"]);
    assert_eq!((found, models("a.log", log)), (vec!["partial 10 3.25 12.5".into()], vec!["acme/lark".into()]));
}

#[test]
fn requests_that_waited_in_vllms_client_are_queued() {
    let status = |rate: Value, wait: f64| {
        let row = json!({
            "model_id": "lark", "duration": 50, "completed": 40, "request_rate": rate, "max_concurrency": 2,
            "output_throughput": 90.5, "median_ttft_ms": 150, "mean_client_queue_time_ms": wait,
        });
        columns(&rows("a.json", row.to_string()), &["status", "reason"]).concat()
    };
    assert!(status(json!(3), 4200.0).starts_with("queued requests waited 4.2 s in the client"));
    assert_eq!([status(json!(3), 0.4), status(json!("inf"), 4200.0)], ["valid -", "valid -"]);
    let log = block(Some(4), "200.03")
        .replace("Mean TTFT", "Request rate configured (RPS): 3.00\nMean Client Queue Time (ms): 4200.00\nMean TTFT");
    assert_eq!(rows("a.log", log)[0]["status"], "queued");
}

#[test]
fn ollamas_prefill_comes_from_cold_prompts_only() {
    let block = |above: &str, count: u32, cached: &str, rate: u32| {
        format!(
            "{above}\nSure.\nload duration: 9ms\nprompt eval count: {count} token(s)\n{cached}\
             prompt eval rate: {rate}.00 tokens/s\neval count: 90 token(s)\neval rate: 30.{} tokens/s\n",
            10 + rate % 89
        )
    };
    let (command, cached) = ("$ ollama run lark:8b --verbose", "prompt eval cached: 990 token(s)\n");
    let cold = block(command, 1000, "", 700);
    for (text, expected) in [
        (cold.clone() + &block(command, 1000, cached, 60), &["700"][..]),
        (block(command, 1000, cached, 60) + &cold, &["700"]),
        (cold.clone() + &block(command, 1000, "", 9000), &["700"]),
        (cold.clone() + &block(">>> Go on", 1100, "", 9000), &["700"]),
        (cold.clone() + &block(command, 1000, "", 710).replace("9ms", "4.2s"), &["700", "710"]),
        (block(command, 1000, "", 30_000), &[]),
    ] {
        let mut rows = rows("a.txt", &text);
        assert_eq!(run_count(&rows), 1, "{text}");
        rows.retain(|row| row["phase"] == "prefill");
        assert_eq!(columns(&rows, &["total_tok_s"]), expected, "{text}");
    }
}

#[test]
fn a_matrix_under_a_heading_about_decode_holds_totals() {
    let page = |headings: &str| format!("{headings}\n\n| ctx \\ conc | 1 | 4 |\n|-|-|-|\n| 0 | 60.5 | 200.5 |\n");
    for headings in ["## Decode matrices", "# Power limits\n## Decode\n### Two cards"] {
        assert_eq!(speeds(&rows("a.md", page(headings))), ["decode 0 1 60.5", "decode 0 4 200.5"]);
    }
    for headings in ["## Decode latency", "# Latency\n## Decode", "# Per request\n## Decode"] {
        show("a.md", page(headings), "csv").exits(2);
    }
}

#[test]
fn sglangs_acceptance_has_one_meaning() {
    let acceptance = |version: &str, rate: f64| {
        let file = json!({
            "metadata": { "engine": "sglang", "concurrency_levels": [1] }, "event_log": [format!("engine SGLang {version}")],
            "results": [{
                "concurrency": 1, "context_tokens": 0, "aggregate_tps": 50.0,
                "server_spec_accept_rate": rate, "server_spec_accept_length": 2.5,
            }],
        });
        rows("a.json", file.to_string())[0]["acceptance_percent"].clone()
    };
    assert_eq!([acceptance("0.5.10.post1", 0.625), acceptance("0.5.11", 0.5), acceptance("unknown", 0.625)], ["50"; 3]);
    assert_eq!(acceptance("unknown", 0.5), "");
}
