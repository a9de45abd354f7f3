//! The list of runs, and the feed that names them as it does.

use serde_json::json;

use super::{gap, with};
use crate::page::Page;
use crate::support::{Project, cell, result};

#[test]
fn a_short_and_a_long_test_share_a_label_and_a_failed_run_says_so() {
    let project = Project::new();
    for (name, output, measured) in [
        ("rocm", 128, cell(0, 1, 50.0)),
        ("rocm_longctx8192", 32, cell(8192, 1, 40.0)),
        ("vulkan", 128, cell(0, 1, 55.0)),
        ("vulkan_longctx8192", 32, gap(8192, 1, "failed", "crashed")),
    ] {
        let run = serde_json::from_str(&result("m", &[measured])).unwrap();
        let run = with(run, json!({ "date": "2026-03-01", "method": { "max_output_tokens": output } }));
        project.write(&format!("results/{name}.json"), run.to_string());
    }
    project.run(&["build", "--base-url", "https://example.org/"]).exits(0);
    let page = Page::parse(&project.read("site/index.html"));
    assert_eq!(page.texts(".runs td:first-child span"), ["rocm", "rocm", "vulkan", "vulkan"]);
    assert_eq!(page.texts(".runs td:nth-child(6)"), ["50.0 0 × 1", "40.0 8K × 1", "55.0 0 × 1", "Failed 8K × 1"]);
    assert!(project.read("site/feed.xml").contains("<title>m · vulkan</title>"));
}
