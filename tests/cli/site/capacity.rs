use serde_json::{Value, json};

use super::{gap, project_with, with};
use crate::page::Page;
use crate::support::cell;

/// The browser's script is held to the same cases. A cell is `[requests, tok/s each, TTFT]` or `[requests, status]`.
#[test]
fn capacity_says_what_stopped_it() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../../fixtures/capacity.json")).unwrap();
    let row = |(context, case): (u64, &Value)| {
        let measurement = move |spec: &Value| match (spec[0].as_u64().unwrap() as u32, spec[1].as_str()) {
            (load, Some(status)) => gap(context, load, status, "a reason"),
            (load, None) => {
                with(cell(context, load, 100.0), json!({ "per_request_tok_s": spec[1], "ttft_ms": spec[2] }))
            }
        };
        case["cells"].as_array().unwrap().iter().map(measurement).collect::<Vec<_>>()
    };
    let page = Page::of_run(&project_with(&(0..).zip(&cases).flat_map(row).collect::<Vec<_>>()), "run");
    let expected =
        cases.iter().enumerate().map(|(context, case)| format!("{context} context {}", case["card"].as_str().unwrap()));
    assert_eq!(page.texts(".capacity .card"), expected.collect::<Vec<_>>());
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
    assert_eq!(page.text(".capacity .note"), "This run has no TTFT, so speed alone decides.");
}
