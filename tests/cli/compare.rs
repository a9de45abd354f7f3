//! `compare`, and the comparisons of a site.

use serde_json::{Value, json};

use crate::page::{Page, assert_links_hold};
use crate::site::{gap, with};
use crate::support::{Output, Project, cell, result};

fn pair(base: &[Value], new: &[Value]) -> Project {
    let project = Project::new();
    project.write("results/base.json", result("m", base)).write("results/new.json", result("m", new));
    project
}

fn compare(project: &Project, more: &[&str]) -> Output {
    project.run(&[&["compare", "results/base.json", "results/new.json"], more].concat())
}

fn gate(base: &[Value], new: &[Value]) -> Output {
    compare(&pair(base, new), &["--max-drop", "5"])
}

#[test]
fn the_gate_passes_a_gain_noise_and_a_drop_of_exactly_the_limit() {
    gate(&[cell(0, 1, 100.0)], &[cell(0, 1, 150.0)]).exits(0).says("Passed");
    gate(&[80.0, 100.0, 120.0].map(|speed| cell(0, 1, speed)), &[cell(0, 1, 91.0)]).exits(0);
    gate(&[cell(0, 1, 0.7 * 100.0)], &[cell(0, 1, 0.7 * 95.0)]).exits(0);
}

#[test]
fn the_gate_fails_a_drop_in_any_speed_of_any_cell() {
    let base = [cell(0, 1, 100.0), cell(0, 2, 100.0)];
    gate(&base, &[cell(0, 1, 900.0), cell(0, 2, 94.0)])
        .exits(1)
        .says("2 requests at 0 context: Total tok/s −6.0% (100.0 to 94.0)");
    gate(&base[..1], &[with(cell(0, 1, 100.0), json!({ "per_request_tok_s": 80 }))]).exits(1).says("Per request");
    let prefill = |speed| [with(cell(512, 1, speed), json!({ "phase": "prefill" }))];
    gate(&prefill(900.0), &prefill(800.0)).exits(1).says("prefill at 512");
}

#[test]
fn the_gate_fails_a_lost_cell() {
    let base = [cell(0, 1, 100.0), cell(0, 2, 100.0)];
    gate(&base, &[cell(0, 1, 100.0), gap(0, 2, "looped", "repeats")]).exits(1).says("was valid, now looped");
    gate(&base, &base[..1]).exits(1).says("now not measured");
    gate(&base[..1], &[gap(0, 1, "failed", "crashed")]).exits(1);
    compare(&pair(&base, &base[..1]), &[]).exits(0);
}

#[test]
fn the_gate_fails_a_cell_whose_repeats_mostly_fail() {
    let failed = gap(0, 1, "failed", "crashed");
    let output =
        gate(&[cell(0, 1, 100.0)], &[cell(0, 1, 100.0), failed.clone(), failed]).exits(1).says("most of its repeats");
    assert!(output.stdout.contains("Repeats that were not valid are left out at 0 × 1"));
}

#[test]
fn a_remark_on_a_cell_travels_with_the_comparison() {
    let project = pair(&[cell(0, 1, 100.0)], &[with(cell(0, 1, 50.0), json!({ "remarks": ["The client lagged."] }))]);
    assert!(compare(&project, &[]).exits(0).stdout.contains("new: At 0 × 1: The client lagged."));
}

#[test]
fn a_mean_against_a_median_is_a_difference_of_method() {
    let project = pair(&[cell(0, 1, 100.0)], &[with(cell(0, 1, 100.0), json!({ "ttft_statistic": "mean" }))]);
    assert_eq!(compare(&project, &["--format", "json"]).exits(0).json()["methods_differ"], true);
}

#[test]
fn runs_with_nothing_in_common_never_pass() {
    gate(&[cell(0, 1, 100.0)], &[cell(1024, 1, 100.0)]).exits(2).says("no valid cell in common");
    gate(&[cell(0, 1, 100.0)], &[with(cell(0, 1, 100.0), json!({ "phase": "end_to_end" }))]).exits(2);
    gate(&[gap(0, 1, "failed", "crashed")], &[cell(0, 1, 100.0)]).exits(2);
}

#[test]
fn only_what_differed_is_listed() {
    let project = pair(&[cell(0, 1, 100.0)], &[cell(0, 1, 110.0)]);
    let settings = |version: &str, command: &str| {
        format!("[hardware]\ngpu = \"L4\"\n[engine]\nversion = \"{version}\"\nlaunch_command = \"{command}\"")
    };
    project.write("results/base.toml", settings("1", "A=1 B=1 serve --tp 2 --x=1 --old"));
    project.write("results/new.toml", settings("2", "B=1 A=2 serve --x 1 --tp 4"));
    let found = compare(&project, &["--format", "json"]).exits(0).json();
    let rows = found["differences"].as_array().unwrap().iter();
    let rows: Vec<String> =
        rows.map(|row| ["name", "base", "new"].map(|key| row[key].as_str().unwrap()).join(" | ")).collect();
    assert_eq!(rows, ["Version | 1 | 2", "--old | set | not set", "--tp | 2 | 4", "A | 1 | 2"]);
    assert_eq!(found["methods_differ"], false);
}

#[test]
fn every_format_gives_the_change_and_its_cautions() {
    let project = pair(&[cell(0, 1, 100.0)], &[]);
    let run = json!({ "format": "speedmatrix", "version": 1, "method": { "tool": "other" }, "measurements": [cell(0, 1, 110.0)] });
    project.write("results/new.json", run.to_string());
    for format in ["table", "markdown", "html"] {
        let text = compare(&project, &["--format", format]).exits(0).stdout;
        for expected in ["+10.0%", "100.0 to 110.0", "geometric mean of 1 shared cell", "One sample", "Methods differ"]
        {
            assert!(text.contains(expected), "{expected} in {text}");
        }
    }
    let row = &compare(&project, &["--format", "csv"]).exits(0).rows()[0];
    assert_eq!(
        ["metric", "base", "new", "change_percent", "verdict"].map(|key| &row[key]),
        ["total", "100", "110", "10", "better"]
    );
}

#[test]
fn a_folder_of_several_runs_is_refused() {
    pair(&[cell(0, 1, 1.0)], &[cell(0, 1, 1.0)])
        .run(&["compare", "results", "results/new.json"])
        .exits(2)
        .says("holds 2 runs");
}

#[test]
fn runs_of_one_request_stand_side_by_side_in_one_table() {
    let speed = |cell: Value| with(cell, json!({ "ttft_ms": null }));
    let prefill = |total| speed(with(cell(512, 1, total), json!({ "phase": "prefill" })));
    let project =
        pair(&[speed(cell(0, 1, 50.0)), prefill(900.0)], &[gap(0, 1, "failed", "crashed"), speed(cell(8192, 1, 30.0))]);
    project.write(
        "results/third.json",
        result("m", &[speed(cell(0, 1, 50.5)), speed(cell(8192, 1, 40.0)), prefill(990.0)]),
    );
    project.write("results/speedmatrix.toml", "[[compare]]\nname = 'all'\nruns = ['base', 'new', 'third']");
    project.run(&["build"]).exits(0);
    assert_eq!(
        Page::parse(&project.read("site/compare/all/index.html")).rows(".changes tr"),
        [
            "Cell | base | new | third",
            "Decode 0 × 1 | 50.0 | Lost now failed | 50.5 +1.0% noise",
            "Decode 8K × 1 | — | 30.0 | 40.0",
            "Prefill 512 | 900.0 | — | 990.0 +10.0% better",
        ]
    );
}

#[test]
fn a_named_comparison_gets_a_page_with_matrices_charts_and_embeds() {
    let run = |factor: f64| [cell(0, 1, 100.0 * factor), cell(0, 2, 150.0 * factor)];
    let project = pair(&run(1.0), &run(1.5));
    project.write("results/third.json", result("m", &run(0.5)));
    project.write(
        "results/speedmatrix.toml",
        "[[compare]]\nname = \"Three ways\"\nruns = [\"base.json\", \"new\", \"third\"]",
    );
    project.run(&["build"]).exits(0);
    let page = Page::parse(&project.read("site/compare/three-ways/index.html"));
    assert_eq!(page.texts(".changes h2"), ["Total tok/s", "Per request tok/s", "TTFT"]);
    assert_eq!(
        page.rows(".changes section:first-child tr"),
        [
            "Cell | base | new | third",
            "Decode 0 × 1 | 100.0 | 150.0 +50.0% better | 50.0 −50.0% worse",
            "Decode 0 × 2 | 150.0 | 225.0 +50.0% better | 75.0 −50.0% worse",
            "Decode, overall | — | +50.0% better | −50.0% worse",
        ]
    );
    assert_eq!(page.texts(".w320 [font-weight]"), ["new", "base", "third"]);
    assert!(project.read("site/compare/three-ways/matrix.svg").contains("+50.0%"));
    assert_links_hold(&project.files("site"));

    project.write("results/third.toml", "draft = true").run(&["build"]).exits(1).says("\"third\" is a draft");
    assert!(!project.path("site/compare/three-ways").exists());
}
