//! Which cells are marked, and what the answer says.

use serde_json::json;

use super::*;

#[test]
fn the_best_is_marked_along_rows_of_setups_and_else_down_columns() {
    let project = backends();
    let along = table(&project, "--rows model,concurrency --columns backend", "value best");
    assert_eq!(along, ["100 true", "80", "600 true", "400", "40", "50 true", "240 true", "120"]);
    let down = table(&project, "--rows model,backend --columns concurrency", "value best");
    assert_eq!(down, ["100 true", "600 true", "80", "400", "40", "240", "50", "120"]);
    let loads = table(&project, "--rows concurrency --where model=finch,backend=cuda", "value best");
    assert_eq!(loads, ["100", "600"]);
}

#[test]
fn figures_tie_within_their_combined_deviations() {
    let project = Project::new();
    for (threads, total) in [(4, 100.0), (6, 95.0), (8, 94.9)] {
        add(
            &project,
            &format!("t{threads}"),
            json!({ "threads": threads }),
            &[noisy(total, if threads == 4 { 3.0 } else { 4.0 })],
        );
    }
    assert_eq!(table(&project, "--rows threads", "threads best"), ["4 true", "6 true", "8"]);
    assert!(answer(&project, "--rows threads").starts_with("threads 4 and 6 tie for the fastest decode"));
    assert!(answer(&project, "--rows threads --where threads=6,8").starts_with("No clear winner in decode"));
}

#[test]
fn a_small_lead_measured_once_is_no_clear_win() {
    let project = Project::new();
    add(&project, "a", json!({ "kind": "a" }), &[decode(0, 1, 100.0)]);
    add(&project, "b", json!({ "kind": "b" }), &[decode(0, 1, 99.0)]);
    let text = answer(&project, "--rows kind");
    assert_eq!(text, "No clear winner in decode: a and b tie at up to 100.0 tok/s.");
}

#[test]
fn lower_is_better_for_times_and_a_queued_cell_never_wins() {
    let project = Project::new();
    let cell = |total, ttft: f64| with(decode(0, 8, total), json!({ "ttft_p95_ms": ttft }));
    add(&project, "a", json!({ "kind": "a" }), &[cell(100.0, 400.0)]);
    add(&project, "b", json!({ "kind": "b" }), &[cell(50.0, 300.0)]);
    add(
        &project,
        "c",
        json!({ "kind": "c" }),
        &[with(cell(900.0, 10.0), json!({ "status": "queued", "reason": "two ran" }))],
    );
    let lines = table(&project, "--rows kind --metric total,ttft:p95", "value status best");
    assert_eq!(lines, ["100 valid true", "400 valid", "50 valid", "300 valid true", "900 queued", "10 queued"]);
    assert_eq!(answer(&project, "--rows kind --metric ttft:p95"), "b has the lowest p95 TTFT at 300 ms, 25% below a.");
}

fn at_rate(rate: f64, achieved: f64, ttft_p95: f64) -> Value {
    json!({
        "phase": "end_to_end", "context_tokens": 1024, "request_rate": rate, "status": "valid",
        "total_tok_s": achieved * 200.0, "requests_per_s": achieved, "ttft_ms": 50, "ttft_p95_ms": ttft_p95,
    })
}

fn rates() -> Project {
    let project = Project::new();
    add(
        &project,
        "a",
        json!({ "kind": "a" }),
        &[at_rate(1.0, 0.97, 200.0), at_rate(2.0, 1.9, 900.0), at_rate(4.0, 2.5, 8000.0)],
    );
    add(
        &project,
        "b",
        json!({ "kind": "b" }),
        &[at_rate(1.0, 0.99, 300.0), at_rate(2.0, 1.5, 3000.0), at_rate(4.0, 1.5, 9000.0)],
    );
    project
}

#[test]
fn throughput_marks_no_winner_at_a_rate_that_a_server_keeps_up_with() {
    let project = rates();
    assert_eq!(table(&project, "--rows kind --columns rate", "rate best"), ["1", "2", "4 true", "1", "2", "4"]);
    assert!(answer(&project, "--rows kind --where rate=1").contains("only reflects the rate"));
}

#[test]
fn capacity_is_the_largest_load_within_the_targets() {
    let project = rates();
    let capacity = |targets: &str| {
        table(&project, &format!("--rows kind --metric capacity --capacity min_tok_s=0,{targets}"), "value best")
    };
    assert_eq!(capacity("max_ttft_ms=1000,statistic=p95"), ["2 true", "1"]);
    assert_eq!(capacity("max_ttft_ms=1000"), ["4 true", "4 true"]);
    assert_eq!(capacity("max_ttft_ms=250,statistic=p95"), ["1", ""]);
    assert_eq!(table(&backends(), "--rows model,backend --metric capacity", "value"), ["8", "8", "8", "1"]);
}

#[test]
fn different_methods_are_said_above_the_figures() {
    let project = Project::new();
    add(&project, "a", json!({ "kind": "a", "tool": "one" }), &[decode(0, 1, 100.0)]);
    add(&project, "b", json!({ "kind": "b", "tool": "other" }), &[decode(0, 1, 50.0)]);
    for flags in ["", " --compact"] {
        let text = study(&project, &format!("--rows kind --format markdown{flags}")).stdout;
        let caution = text.find("Benchmark tool (one and other), so these figures are not like for like").unwrap();
        assert!(caution < text.find("| kind |").unwrap(), "{text}");
    }
}

#[test]
fn charts_are_labelled_and_say_when_their_axis_is_cut() {
    let project = Project::new();
    for (name, base) in [("near", 1000.0), ("nearer", 1020.0), ("far", 100.0)] {
        add(&project, name, json!({ "kind": name }), &[1, 2, 4].map(|load| decode(0, load, base + f64::from(load))));
    }
    let chart = |flags: &str| {
        study(&project, &format!("--rows kind --columns concurrency --format svg {flags}")).exits(0).stdout
    };
    let close = chart("--where kind=near,nearer --chart");
    assert!(
        close.contains("does not start at 0") && close.contains(">nearer</text>") && close.contains("<polyline"),
        "{close}"
    );
    assert!(!chart("--chart line").contains("does not start at 0"));
    assert!(chart("--chart bar").contains(">3 of 3 ★</text>"));
    assert!(chart("--chart frontier").contains("tok/s of each request"));
    study(&project, "--rows kind --chart --format png --out chart.png").exits(0);
    assert!(std::fs::read(project.path("chart.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn a_tie_claims_no_lead_over_a_setup_that_is_as_close_to_it() {
    let project = Project::new();
    for (model, total) in [("finch", 100.0), ("heron", 98.1), ("wren", 97.9)] {
        add(&project, model, json!({ "model": model }), &[decode(0, 1, total)]);
    }
    assert_eq!(
        answer(&project, "--rows model"),
        "finch and heron tie for the fastest decode at up to 100.0 tok/s; the next is 2.1% behind."
    );
}

#[test]
fn workloads_neither_compete_nor_are_picked_over_when_they_are_no_axis() {
    let project = Project::new();
    for (gpu, workload, total) in [("A", "code", 100.0), ("A", "chat", 50.0), ("B", "chat", 60.0)] {
        let params = json!({ "model": "m", "gpu": gpu, "workload": workload });
        add(&project, &format!("{gpu}-{workload}"), params, &[decode(0, 1, total)]);
    }
    assert!(answer(&project, "--rows gpu --pick best").starts_with("B decodes fastest at 60.0 tok/s, 20% ahead of A"));
    std::fs::remove_file(project.path("results/A-chat.json")).unwrap();
    assert!(answer(&project, "--rows gpu").starts_with("No winner"));
}

#[test]
fn a_verdict_across_models_or_statistics_carries_a_caution() {
    let project = Project::new();
    add(&project, "a", json!({ "model": "small", "gpu": "A" }), &[decode(0, 1, 200.0)]);
    add(
        &project,
        "b",
        json!({ "model": "big", "gpu": "B" }),
        &[with(decode(0, 1, 40.0), json!({ "ttft_statistic": "mean" }))],
    );
    let compact = |flags: &str| study(&project, &format!("{flags} --compact --format markdown")).exits(0).stdout;
    assert!(compact("--rows gpu").contains("Models differ"));
    assert!(!compact("--rows model").contains("differ"));
    assert!(compact("--rows model --metric ttft").contains("Statistics differ"));
}

#[test]
fn a_server_that_falls_behind_a_rate_is_marked_beside_one_that_keeps_up() {
    let project = rates();
    assert!(answer(&project, "--rows kind --where rate=2").ends_with("In 1 cell the server fell behind its rate."));
    let table = study(&project, "--rows kind --where rate=2 --format markdown").exits(0).stdout;
    assert_eq!(table.lines().filter(|line| line.starts_with('|') && line.contains("fell behind")).count(), 1);
}

#[test]
fn an_answer_names_its_test_and_its_winners_failures() {
    let project = Project::new();
    let failed =
        json!({ "phase": "decode", "context_tokens": 0, "concurrency": 32, "status": "failed", "reason": "no memory" });
    add(&project, "a", json!({ "gpu": "A" }), &[decode(0, 1, 100.0), failed]);
    add(&project, "b", json!({ "gpu": "B" }), &[decode(0, 1, 90.0), decode(0, 32, 2000.0)]);
    assert_eq!(
        answer(&project, "--rows gpu --columns concurrency"),
        "A decodes fastest at 100.0 tok/s, 11% ahead of B, in the one test with rivals (at 1 request). \
         It has no valid figure in 1 test."
    );
}
