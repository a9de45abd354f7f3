use serde_json::{Value, json};

use crate::site::{gap, with};
use crate::support::{Output, Project, cell, result};

fn gate(base: &[Value], new: &[Value], flags: &str) -> Output {
    let project = Project::new();
    project.write("base.json", result("m", base)).write("new.json", result("m", new));
    project.run(&["compare", "base.json", "new.json"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

fn one(more: Value) -> [Value; 1] {
    [with(cell(0, 1, 100.0), more)]
}

#[test]
fn one_cold_repeat_excuses_no_drop() {
    let repeats = |speeds: [f64; 3]| speeds.map(|speed| cell(0, 1, speed));
    gate(&repeats([30.0, 100.0, 101.0]), &repeats([35.0; 3]), "--max-drop 5").exits(1).says("−65.0%");
}

#[test]
fn the_tools_own_deviation_counts_and_what_it_excuses_is_said() {
    let bench = |speed: f64| {
        let row = json!({ "build_commit": "0a1b2c3", "build_number": 7000, "model_filename": "wren.gguf", "n_prompt": 0, "n_gen": 128 });
        let samples = [speed - 4.0, speed, speed + 4.0];
        let times = samples.map(|speed| (128e9 / speed) as u64);
        let figures = json!({ "avg_ts": speed, "stddev_ts": 4.0, "samples_ts": samples, "avg_ns": times[1], "samples_ns": times });
        json!([with(row, figures)]).to_string()
    };
    let project = Project::new();
    project.write("a.json", bench(100.0)).write("b.json", bench(97.6)).write("c.json", bench(90.0));
    let output = project.run(&["compare", "a.json", "b.json", "--max-drop", "2"]).exits(0);
    assert!(!output.stdout.contains("One sample"), "{}", output.stdout);
    output.says("−2.4% (100.0 to 97.6) is within the deviations");
    project.run(&["compare", "a.json", "c.json", "--max-drop", "2"]).exits(1);
}

#[test]
fn no_spread_excuses_more_than_a_tenth() {
    let run = |speed: f64, deviation: f64| {
        [with(cell(0, 1, speed), json!({ "total_stddev": deviation, "per_request_tok_s": null }))]
    };
    gate(&run(100.0, 0.2), &run(50.0, 55.0), "--max-drop 5").exits(1).says("−50.0%");
    // As after a cold first sample.
    gate(&run(820.0, 400.0), &run(600.0, 1.0), "--max-drop 5").exits(1).says("−26.8%");
    gate(&run(100.0, 40.0), &run(89.0, 1.0), "--max-drop 5").exits(1);
    gate(&run(100.0, 40.0), &run(91.0, 1.0), "--max-drop 5").exits(0).says("counts as noise");
}

#[test]
fn a_limit_below_the_least_margin_holds() {
    let output = gate(&[cell(0, 1, 100.0)], &[cell(0, 1, 98.5)], "--max-drop 1").exits(1).says("−1.5%");
    assert!(output.stdout.contains("noise"), "{}", output.stdout);
}

#[test]
fn the_spread_between_requests_excuses_only_its_standard_error() {
    let run = |mean: f64| one(json!({ "ttft_mean_ms": mean, "ttft_mean_stddev": 400, "ttft_mean_samples": 400 }));
    gate(&run(200.0), &run(400.0), "--limit ttft:mean=5").exits(1).says("+100.0%");
    gate(&run(200.0), &run(220.0), "--limit ttft:mean=5").exits(0).says("counts as noise");
}

#[test]
fn a_queued_cell_that_fails_and_a_cell_without_its_speed_are_named() {
    let [one, eight] = [cell(0, 1, 100.0), cell(0, 8, 700.0)];
    let run = |more: Value| [one.clone(), with(eight.clone(), more)];
    let queued = run(json!({ "status": "queued" }));
    gate(&queued, &[one.clone(), gap(0, 8, "failed", "crashed")], "--max-drop 5")
        .exits(1)
        .says("8 requests at 0 context: was queued, now failed");
    gate(&queued, &queued[..1], "--max-drop 5").exits(0);
    gate(&run(json!({})), &run(json!({ "total_tok_s": null, "per_request_tok_s": null })), "--max-drop 5")
        .exits(1)
        .says("8 requests at 0 context: was valid, now without a speed");
    gate(&run(json!({})), &run(json!({ "per_request_tok_s": null })), "--max-drop 5")
        .exits(1)
        .says("8 requests at 0 context: Per request tok/s is no longer recorded");
}

#[test]
fn a_limit_follows_its_metrics_direction() {
    let run = |tail: f64, acceptance: f64| one(json!({ "ttft_p95_ms": tail, "acceptance_percent": acceptance }));
    let flags = "--limit ttft:p95=20 --limit acceptance=10%";
    gate(&run(200.0, 50.0), &run(240.0, 45.0), flags).exits(0).says("no ttft:p95 got worse by more than 20%");
    gate(&run(200.0, 50.0), &run(100.0, 90.0), flags).exits(0);
    gate(&run(200.0, 50.0), &run(250.0, 50.0), flags).exits(1).says("TTFT p95 +25.0% (200 ms to 250 ms)");
    gate(&run(200.0, 50.0), &run(250.0, 40.0), flags)
        .exits(1)
        .says("2 regressions against --limit ttft:p95=20 --limit");
    gate(&run(200.0, 50.0), &run(450.0, 50.0), "--limit ttft:p95=150 --max-drop 5").exits(0);
    for share in [30, 70] {
        let hits = |share: u32| one(json!({ "cache_hit_percent": share }));
        gate(&hits(50), &hits(share), "--limit cache-hit=20").exits(1);
    }
    gate(&one(json!({ "goodput_per_s": 2 })), &one(json!({ "goodput_per_s": 0 })), "--limit goodput=50").exits(1);
}

#[test]
fn a_limit_that_nothing_can_be_judged_by_never_passes() {
    let (plain, tailed) = (one(json!({})), one(json!({ "ttft_p95_ms": 200 })));
    gate(&tailed, &plain, "--max-drop 5 --limit ttft:p95=20")
        .exits(2)
        .says("--limit ttft:p95=20 cannot be judged")
        .says("they share total, per-request, ttft");
    let queued = one(json!({ "status": "queued" }));
    gate(&queued, &queued, "--max-drop 5").exits(2);
    gate(&queued, &queued, "--metric total").exits(0);
    gate(&tailed, &[gap(0, 1, "failed", "crashed")], "--limit ttft:p95=20").exits(1).says("now failed");
}

#[test]
fn a_mistyped_limit_is_refused_with_the_remedy() {
    let run = one(json!({}));
    gate(&run, &run, "--limit ttft").exits(2).says("ttft:p95=20");
    gate(&run, &run, "--limit tttf=5").exits(2).says("did you mean `ttft`");
    for amount in ["-5", "NaN", ""] {
        gate(&run, &run, &format!("--limit ttft={amount}")).exits(2).says("a percentage of 0 or more");
    }
}
