//! Answers count wins.

use serde_json::json;

use super::*;

const BY_BACKEND: &str = "--rows base_model,quantization --columns backend";

/// radv leads on every model in Q4_0, and is far behind in BF16.
fn weights() -> Project {
    let project = Project::new();
    for (model, quantization, radv, rocm) in [
        ("finch", "Q4_0", 57.0, 50.0),
        ("heron", "Q4_0", 57.0, 50.0),
        ("wren", "Q4_0", 57.0, 50.0),
        ("finch", "BF16", 10.0, 25.0),
        ("heron", "BF16", 15.0, 25.0),
    ] {
        for (backend, total) in [("radv", radv), ("rocm", rocm)] {
            let params = json!({ "model": model, "quantization": quantization, "backend": backend });
            add(&project, &format!("{model}-{quantization}-{backend}"), params, &[decode(0, 1, total)]);
        }
    }
    project
}

#[test]
fn the_most_wins_decide_and_the_value_that_the_losses_share_is_named() {
    let text = "radv decodes fastest on 3 of 5 weights. On BF16 it falls up to 60% behind rocm.";
    assert_eq!(answer(&weights(), BY_BACKEND), text);
}

#[test]
fn a_setup_that_ran_one_row_does_not_shrink_the_base() {
    let project = weights();
    let before = answer(&project, BY_BACKEND);
    add(&project, "sycl", json!({ "model": "wren", "quantization": "Q4_0", "backend": "sycl" }), &[decode(0, 1, 20.0)]);
    assert_eq!(answer(&project, BY_BACKEND), before);
}

#[test]
fn rows_are_called_what_they_are() {
    let project = backends();
    let text = |flags: &str| answer(&project, &format!("--columns backend {flags}"));
    assert_eq!(
        text("--rows model --where concurrency=8"),
        "cuda decodes fastest on both models. It leads vulkan by up to 2.0 times."
    );
    assert!(text("--rows concurrency --where model=finch").starts_with("cuda decodes fastest at both loads."));
    assert_eq!(
        text("--rows model,concurrency"),
        "cuda decodes fastest in 3 of 4 tests. On heron at 1 request it falls 20% behind vulkan."
    );
}

#[test]
fn equal_counts_are_settled_by_the_mean_or_are_a_tie() {
    let project = Project::new();
    add(&project, "a", json!({ "gpu": "A" }), &[decode(0, 1, 100.0), decode(8192, 1, 20.0)]);
    add(&project, "b", json!({ "gpu": "B" }), &[decode(0, 1, 50.0), decode(8192, 1, 40.0)]);
    add(&project, "c", json!({ "gpu": "C" }), &[decode(0, 1, 90.0), decode(8192, 1, 40.0)]);
    assert_eq!(
        answer(&project, "--rows gpu --columns context --where gpu=A,B"),
        "A and B tie for the fastest decode: each is best at 1 of 2 contexts. At worst, at 0 context, B falls 50% behind A."
    );
    assert_eq!(
        answer(&project, "--rows gpu --columns context --where gpu=A,C"),
        "C decodes fastest at 1 of 2 contexts. At 0 context it falls 10% behind A. A is best as often, but behind on average."
    );
}

#[test]
fn a_wild_figure_ties_with_its_neighbour_and_is_marked_but_never_with_a_far_one() {
    let project = Project::new();
    for (kind, total, deviation) in [("wild", 300.0, 310.0), ("good", 280.0, 2.0), ("slow", 3.0, 0.1)] {
        add(&project, kind, json!({ "kind": kind }), &[noisy(total, deviation)]);
    }
    assert_eq!(table(&project, "--rows kind", "kind best"), ["good true", "slow", "wild true"]);
    let text = study(&project, "--rows kind --format markdown").exits(0).stdout;
    let marked: Vec<&str> = text.lines().filter(|line| line.starts_with('|') && line.contains("unsteady")).collect();
    assert!(marked.len() == 1 && marked[0].contains("wild"), "{text}");
}

#[test]
fn stars_stop_at_the_first_figure_that_does_not_tie() {
    let project = Project::new();
    for (kind, total, deviation) in [("a", 24.65, 0.001), ("b", 24.64, 0.001), ("c", 23.9, 0.001), ("d", 23.0, 9.0)] {
        add(&project, kind, json!({ "kind": kind }), &[noisy(total, deviation)]);
    }
    assert_eq!(table(&project, "--rows kind", "kind best"), ["a true", "b true", "c", "d"]);
}

#[test]
fn a_sentence_names_two_setups_and_counts_the_others() {
    let project = Project::new();
    for (kind, total) in [("a", 100.0), ("b", 99.8), ("c", 99.5), ("d", 99.0), ("e", 80.0)] {
        add(&project, kind, json!({ "kind": kind }), &[decode(0, 1, total)]);
    }
    assert_eq!(
        answer(&project, "--rows kind"),
        "a, b and 2 more tie for the fastest decode at up to 100.0 tok/s; the next is 20% behind."
    );
}

/// One test of llama-bench, from the speeds of its samples.
fn samples(speeds: &[f64]) -> String {
    let count = speeds.len() as f64;
    let mean = speeds.iter().sum::<f64>() / count;
    let deviation = (speeds.iter().map(|speed| (speed - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    let times: Vec<f64> = speeds.iter().map(|speed| (128e9 / speed).round()).collect();
    let row = json!({
        "build_commit": "abc1234", "model_filename": "finch.gguf", "n_prompt": 0, "n_gen": 128,
        "avg_ts": mean, "stddev_ts": deviation, "samples_ns": times,
    });
    json!([row]).to_string()
}

#[test]
fn a_remark_says_why_the_samples_are_unsteady() {
    let shown =
        |speeds: &[f64]| Project::new().write("a.json", samples(speeds)).run(&["show", "a.json"]).exits(0).stdout;
    let cold = shown(&[10.0, 100.0, 101.0, 99.0, 100.0]);
    assert!(cold.contains("first sample was 90% slower") && cold.contains("unsteady"), "{cold}");
    assert!(shown(&[100.0, 92.0, 85.0, 77.0, 70.0]).contains("samples fell in order, by 30%"));
    for speeds in [[100.0, 60.0, 95.0, 70.0, 99.0], [100.0, 100.0, 99.0, 99.0, 50.0], [99.0, 100.0, 101.0, 100.0, 99.0]]
    {
        assert!(!shown(&speeds).contains("as after") && !shown(&speeds).contains("fell"), "{speeds:?}");
    }
}

#[test]
fn repeats_that_fall_in_order_are_said_to() {
    let shown = |totals: [f64; 5]| {
        let project = Project::new();
        add(&project, "a", json!({}), &totals.map(|total| decode(0, 1, total)));
        project.run(&["show", "results"]).exits(0).stdout
    };
    assert!(shown([300.0, 295.0, 260.0, 230.0, 210.0]).contains("repeats fell in order, by 30%"));
    assert!(!shown([300.0, 210.0, 260.0, 295.0, 230.0]).contains("fell"));
}

#[test]
fn a_wide_spread_does_not_excuse_a_fall_and_the_gate_has_no_floor() {
    let noisy = |total: f64, deviation: f64| {
        let mut cell = noisy(total, deviation);
        cell.as_object_mut().unwrap().remove("per_request_tok_s");
        cell
    };
    let gate = |base: Value, new: Value, limit: &str| {
        let project = Project::new();
        add(&project, "a", json!({}), &[base]);
        add(&project, "b", json!({}), &[new]);
        project.run(&["compare", "results/a.json", "results/b.json", "--max-drop", limit]).code
    };
    assert_eq!(gate(noisy(120.0, 0.2), noisy(60.0, 65.0), "5"), Some(1));
    assert_eq!(gate(noisy(100.0, 0.1), noisy(98.5, 0.1), "1"), Some(1));
    assert_eq!(gate(noisy(100.0, 5.0), noisy(94.0, 5.0), "5"), Some(0));
}

#[test]
fn rows_that_the_winner_did_not_run_are_not_passed_off_as_losses() {
    let project = weights();
    for backend in ["rocm", "sycl"] {
        let params = json!({ "model": "swift", "quantization": "Q4_0", "backend": backend });
        add(&project, &format!("swift-{backend}"), params, &[decode(0, 1, 20.0)]);
    }
    assert_eq!(
        answer(&project, &format!("{BY_BACKEND} --where quantization=Q4_0")),
        "radv decodes fastest on 3 of 4 models. It was not measured in 1 of them. It leads rocm by up to 14%."
    );
}
