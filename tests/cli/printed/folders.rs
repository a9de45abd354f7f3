//! Text files in a results folder: what is passed over, what counts once, and what names a run.

use std::io::Write;
use std::process::Stdio;

use super::{built, fixture, llama_bench, rows, run_count, speeds};
use crate::support::{Project, cell, result};

const MODEL: &str = "llama 8B Q4_0";

fn table(speed: &str) -> String {
    llama_bench(MODEL, &[("pp512", "1200.50 ± 10.25"), ("tg128", speed)])
}

#[test]
fn text_without_a_result_is_passed_over_in_silence() {
    let project = Project::new();
    project.write("results/a.json", result("finch", &[cell(0, 1, 50.0)]));
    let before = project.run(&["build"]).exits(0).stderr;
    project.write(
        "results/README.md",
        "# Tests\n\n| Test | tok/s |\n|---|---|\n| long prompt | 40 |\n\nThe eval rate: good\n\n| Concurrency | Total tok/s |\n|-|-|\n| 8 | 9000 |\n",
    );
    project.write("results/server.log", "Successful requests: 12\nslot 0 | tg = 45.2 t/s\n--api-key Zq9Zq9Zq9Zq9\n");
    project.write("results/load.csv", "concurrency,queued,gpu_util\n4,120,97\n").write("results/empty.txt", "");
    project.write("results/core.out", [0xff, 0xfe, 0, 0xd8, 7, 0x80]);
    let after = project.run(&["build", "--strict"]).exits(0).stderr;
    assert_eq!(after.lines().count(), before.lines().count(), "{after}");
    assert_eq!(project.rows("results").len(), 1);
}

#[test]
fn an_unreadable_table_is_skipped_with_its_line() {
    let project = Project::new();
    project
        .write("results/a.md", table("45.75"))
        .write("results/b.md", format!("loading\n{}", llama_bench(MODEL, &[])));
    project.run(&["build"]).exits(0).says("line 2: the table has no rows");
    project.write("c.md", format!("{}\n## Next\n{}", table("45.75"), llama_bench(MODEL, &[])));
    project.run(&["show", "c.md"]).exits(0).says("line 7: the table has no rows");
}

#[test]
fn a_table_that_equals_other_results_counts_once_and_json_wins() {
    let project = Project::new();
    project.write("results/z.json", fixture("llama-bench-twin.json"));
    let json = project.rows("results");
    project.write("results/a.log", fixture("llama-bench.md")).write("results/README.md", fixture("llama-bench.md"));
    assert_eq!(project.rows("results"), json);

    let project = Project::new();
    project.write("results/b.md", table("45.75 ± 0.10")).write("results/a.log", table("45.75 ± 0.10"));
    assert!(project.rows("results").iter().all(|row| row["run"].starts_with('a')));
    project.write("results/c.txt", table("45.76 ± 0.10")).write("results/other/a.log", table("45.75 ± 0.10"));
    assert_eq!(project.rows("results").len(), 4);
}

#[test]
fn a_block_beside_its_json_counts_once_with_or_without_the_lines_above() {
    let json = serde_json::json!({
        "model_id": "acme/finch-8b", "duration": 25.596, "completed": 40, "max_concurrency": 4,
        "total_input_tokens": 40960, "total_output_tokens": 5120, "output_throughput": 200.0312, "median_ttft_ms": 295.168,
    });
    let (project, log) = (Project::new(), fixture("vllm.log"));
    project.write("results/c4.json", json.to_string()).write("results/bench.log", &log);
    project.write("results/pasted.txt", &log[log.find("=====").unwrap()..]);
    assert_eq!(speeds(&project.rows("results")), ["end_to_end 1024 4 200.0312"]);
    project.write("results/bench.log", log.replace("295.17", "301.17"));
    assert_eq!(project.rows("results").len(), 2);
}

#[test]
fn one_equal_speed_is_a_coincidence() {
    let project = Project::new();
    project.write("results/a.log", llama_bench(MODEL, &[("tg128", "7.85 ± 0.00")]));
    project.write("results/b.log", llama_bench("qwen3 8B Q4_0", &[("tg128", "7.85 ± 0.00")]));
    assert_eq!(project.rows("results").len(), 2);
}

#[test]
fn what_we_wrote_adds_nothing() {
    let project = Project::new();
    project.write("results/gpu/a.log", fixture("llm-inference-bench.log")).write("results/b.md", table("45.75"));
    let before = project.rows("results");
    let export = project.run(&["show", "results", "--format", "csv"]).exits(0).stdout;
    project.write("results/exports/all.csv", &export);
    project.write("results/exports/all.md", project.run(&["show", "results", "--format", "markdown"]).exits(0).stdout);
    project.write(
        "results/README.md",
        format!("<!-- speedmatrix: b.md -->\n\n{}\n<!-- /speedmatrix -->\n", table("1.25")),
    );
    assert_eq!(project.rows("results"), before);
}

#[test]
fn the_nearest_heading_names_a_run_and_no_gpu_carries_over() {
    let page = format!(
        "# Our machines\n\n## Desk\n\n### Results\n\n```\n  Device 0: NVIDIA RTX A2000, compute capability 8.6\n{}```\n\n\
         <details><summary>Under the stairs</summary>\n\n{}\n</details>\n\n## Attic\n\n{}",
        table("45.75"),
        table("30.50"),
        table("20.25")
    );
    let (runs, _) = built("a.md", page);
    let named =
        |name: &str| runs.iter().find(|run| run["variant"] == name).unwrap_or_else(|| panic!("{name}: {runs:?}"));
    assert_eq!(named("Desk")["hardware"]["gpu"], "RTX A2000");
    assert!(
        named("Attic")["hardware"]["gpu"].is_null() && named("Desk · Under the stairs")["hardware"]["gpu"].is_null()
    );
}

#[test]
fn a_result_is_found_anywhere_in_a_large_log() {
    let noise = format!("INFO slot 0 | {} | tg = 45.20 t/s\n", "0123456789".repeat(300)).repeat(1000);
    let vllm = fixture("vllm.log").replace("Starting main", &format!("{}Starting main", &noise[..noise.len() / 10]));
    let cut = table("45.75") + "| llama";
    let project = Project::new();
    project.write("a.log", format!("{noise}{vllm}{noise}{cut}"));
    let line = 2100 + fixture("vllm.log").lines().count() + 5;
    let rows =
        project.run(&["show", "a.log", "--format", "csv"]).exits(0).says(&format!("line {line}: left out")).rows();
    assert_eq!(speeds(&rows), ["decode 0 1 45.75", "end_to_end 1024 4 200.03", "prefill 512 1 1200.5"]);
}

#[test]
fn a_tool_can_be_piped_in() {
    let project = Project::new();
    let mut command = project.command(&["show", "-", "--format", "png", "--out", "card.png"]);
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(table("45.75").as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert!(std::fs::read(project.path("card.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_table_that_is_printed_twice_counts_once() {
    let rows = rows("a.log", table("45.75") + "\n" + &table("45.75"));
    assert_eq!((rows.len(), run_count(&rows)), (2, 1));
}

#[test]
fn neither_side_of_a_git_conflict_is_read() {
    let (ours, theirs) = (table("45.75"), table("50.25"));
    let last = |table: &str| table.lines().last().unwrap().to_owned();
    let conflict = format!("<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> faster", last(&ours), last(&theirs));
    let project = Project::new();
    project.write("a.md", ours.replace(&last(&ours), &conflict));
    project.run(&["show", "a.md"]).exits(2).says("line 4: the file holds a git conflict");
}

#[test]
fn a_run_keeps_its_address_when_its_file_gains_tables() {
    let first = format!("# Our machines\n\n## Desk\n\n{}", table("45.75"));
    let more = format!("{first}\n{}\n## Attic\n\n{}", table("30.50"), table("20.25"));
    let address =
        |text: &str| rows("a.md", text).into_iter().find(|row| row["total_tok_s"] == "45.75").unwrap()["run"].clone();
    assert_eq!(address(&first), address(&more));
    assert_eq!(run_count(&rows("a.md", more)), 3);
}

#[test]
fn an_ollama_block_is_a_copy_only_with_the_same_counts() {
    let block =
        |tokens| format!("prompt eval count: 20 token(s)\neval count: {tokens} token(s)\neval rate: 9.50 tokens/s\n");
    let project = Project::new();
    project.write("results/a.log", block(300)).write("results/b.md", block(300)).write("results/c.log", block(410));
    assert_eq!(project.rows("results").len(), 2);
}
