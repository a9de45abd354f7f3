use serde_json::{Value, json};

use super::{gap, project_with, with};
use crate::page::Page;
use crate::support::cell;

/// The browser's script is held to the same cases. A cell is `[requests, tok/s each or status, TTFT, other fields]`.
#[test]
fn capacity_says_what_stopped_it() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../../fixtures/capacity.json")).unwrap();
    let row = |(context, case): (u64, &Value)| {
        let measurement = move |spec: &Value| {
            let figures = with(cell(context, 1, 100.0), json!({ "per_request_tok_s": spec[1], "ttft_ms": spec[2] }));
            let cell = spec[1].as_str().map_or(figures, |status| gap(context, 1, status, "a reason"));
            with(with(cell, json!({ "concurrency": spec[0] })), spec.get(3).cloned().unwrap_or(json!({})))
        };
        case["cells"].as_array().unwrap().iter().map(measurement).collect::<Vec<_>>()
    };
    let page = Page::of_run(&project_with(&(0..).zip(&cases).flat_map(row).collect::<Vec<_>>()), "run");
    let expected: Vec<&str> = cases.iter().map(|case| case["card"].as_str().unwrap()).collect();
    let cards = page.texts(".capacity b").into_iter().zip(page.texts(".capacity small"));
    assert_eq!(cards.map(|(answer, why)| format!("{answer} {why}")).collect::<Vec<_>>(), expected);
    assert_eq!(page.texts(".capacity .card span").last().unwrap(), "15 context, by arrival rate");
    assert_eq!(page.texts(".capacity").len(), 1);
}

#[test]
fn the_peak_is_over_both_phases_and_names_its_own() {
    let project = project_with(&[cell(2048, 1, 90.0), with(cell(2048, 16, 800.0), json!({ "phase": "end_to_end" }))]);
    let page = Page::of_run(&project, "run");
    assert_eq!(page.texts(".stats p")[1], "Peak total 800.0 tok/s 16 requests at 2K context, end to end");
    assert_eq!(page.texts(".capacity b"), ["16 requests"]);
    let badge = project.read("site/runs/run/badge.svg");
    assert!(badge.contains("800.0") && badge.contains("end to end"), "{badge}");
}

#[test]
fn the_targets_are_a_setting_and_a_queued_cell_never_meets_them() {
    let queued = with(cell(0, 8, 4000.0), json!({ "status": "queued", "reason": "4 ran" }));
    let project = project_with(&[cell(0, 1, 90.0), cell(0, 4, 200.0), queued]);
    assert_eq!(Page::of_run(&project, "run").text(".capacity b"), "4 requests");
    project.write("results/speedmatrix.toml", "[capacity]\nmin_tok_s = 60");
    let page = Page::of_run(&project, "run");
    assert_eq!(page.text(".capacity b"), "1 request");
    assert_eq!(page.attributes(".capacity input", "value"), ["60", "2000"]);
}

#[test]
fn a_run_without_ttft_is_judged_by_speed_and_says_so() {
    let page = Page::of_run(&project_with(&[with(cell(0, 2, 90.0), json!({ "ttft_ms": null }))]), "run");
    assert_eq!(page.text(".capacity b"), "2 requests");
    assert_eq!(page.text(".capacity > .note"), "This run has no TTFT, so speed alone decides.");
}

#[test]
fn a_percentile_of_ttft_can_be_the_target_and_a_run_without_it_says_so() {
    let rate = |rate: f64, tail: u32| {
        let load = json!({ "phase": "end_to_end", "concurrency": null, "request_rate": rate, "ttft_p95_ms": tail });
        with(cell(1024, 1, 10.0), load)
    };
    let project = project_with(&[rate(0.3, 900), rate(0.7, 4900), rate(1.0, 7200)]);
    project.write("results/speedmatrix.toml", "[capacity]\nmin_tok_s = 0\nmax_ttft_ms = 5000\nstatistic = 'p95'");
    let page = Page::of_run(&project, "run");
    assert_eq!(
        page.text(".capacity .card :is(b, small)"),
        "0.7 req/s 10.0 tok/s each. 1 req/s misses TTFT p95 (7,200 ms)."
    );
    project.write("results/run.toml", "[capacity]\nstatistic = 'p99'");
    let page = Page::of_run(&project, "run");
    assert_eq!(page.text(".capacity b"), "1 req/s");
    assert_eq!(page.text(".capacity > .note"), "This run has no p99 of TTFT, so the target applies to its median.");
}

#[test]
fn a_rate_that_a_cap_held_back_meets_no_target() {
    let project = crate::support::Project::new();
    let test = |rate: f64, achieved: f64, seconds_each: f64| {
        json!({
            "backend": "vllm", "model_id": "finch", "num_prompts": 200, "completed": 200, "max_concurrency": 20,
            "request_rate": rate, "request_throughput": achieved, "duration": 200.0 / achieved,
            "total_input_tokens": 200_000, "total_output_tokens": 20_000, "output_throughput": achieved * 100.0,
            "median_ttft_ms": 90, "median_tpot_ms": 20, "mean_e2el_ms": seconds_each * 1000.0,
        })
    };
    project.write("results/rate-1.json", test(1.0, 0.98, 5.0).to_string());
    project.write("results/rate-8.json", test(8.0, 2.0, 9.5).to_string());
    project.run(&["build"]).exits(0);
    let page = Page::of_run(&project, &project.rows("results")[0]["run"]);
    assert_eq!(page.text(".capacity b"), "1 req/s");
    assert!(page.text(".capacity small").contains("8 req/s held back by the test's cap"));
}

#[test]
fn a_run_of_one_request_has_no_capacity() {
    let page = Page::of_run(&project_with(&[cell(0, 1, 90.0), cell(8192, 1, 80.0)]), "run");
    assert_eq!(page.texts(".capacity"), [""; 0]);
}
