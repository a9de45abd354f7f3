//! A rebuild must end as a first build does.

use std::fs;

use serde_json::{Value, json};

use super::with;
use crate::support::{Project, cell};

fn run(batch: Value, day: &str, cell: Value) -> String {
    let params = json!({ "model": "finch", "gpu": "L40S", "engine": "vllm", "batch": batch });
    let measurements = [cell, crate::support::cell(0, 4, 160.0)];
    json!({ "format": "speedmatrix", "version": 1, "date": day, "params": params, "measurements": measurements })
        .to_string()
}

fn built() -> Project {
    let project = Project::new();
    project.write("results/a.json", run(json!(512), "2026-03-01", cell(0, 1, 50.0))).run(&["build"]).exits(0);
    project
}

#[track_caller]
fn assert_rebuild_equals_first_build(project: &Project, flags: &[&str], step: &str) {
    project.run(&[&["build"], flags].concat()).exits(0);
    project.run(&[&["build", "--out", "first"], flags].concat()).exits(0);
    assert!(project.files("site") == project.files("first"), "{step}");
    fs::remove_dir_all(project.path("first")).unwrap();
}

#[test]
fn whatever_a_page_is_made_from_makes_it_again() {
    let project = built();
    let changed = |more| run(json!(512), "2026-03-01", with(cell(0, 1, 50.0), more));
    for (file, content) in [
        ("a.json", changed(json!({ "ttft_p99_ms": 250 }))),
        ("a.json", changed(json!({ "ttft_p99_ms": 250, "total_stddev": 2, "total_samples": 3 }))),
        ("a.json", changed(json!({ "remarks": ["The fans were loud."] }))),
        ("a.json", changed(json!({ "status": "queued", "reason": "one waited" }))),
        ("a.json", changed(json!({}))),
        ("a.toml", "title = \"Renamed\"".into()),
        ("a.toml", "tags = [\"night\"]".into()),
        ("a.toml", "[params]\nwindow = \"32k\"".into()),
        ("a.toml", "[params]\nwindow = 32768".into()),
        ("a.toml", "[capacity]\nmin_tok_s = 45".into()),
        ("a.toml", "[capacity]\nmin_tok_s = 60".into()),
        ("a.toml", String::new()),
        ("rig.png", "one picture".into()),
        ("a.md", "![The rig](rig.png)".into()),
        ("rig.png", "another picture".into()),
        ("a.md", "No picture".into()),
        // The first gives the run a study, and the second a history.
        ("b.json", run(json!(1024), "2026-03-01", cell(0, 1, 70.0))),
        ("c.json", run(json!(512), "2026-03-02", cell(0, 1, 51.0))),
        ("speedmatrix.toml", "[[study]]\nname = \"Batches\"\nrows = [\"batch\"]".into()),
        ("speedmatrix.toml", "[site]\ntitle = \"Ours\"".into()),
        ("own.css", "h1 { color: red }".into()),
        ("speedmatrix.toml", "[site]\nstylesheet = \"own.css\"".into()),
        ("own.css", "h1 { color: blue }".into()),
    ] {
        project.write(&format!("results/{file}"), &content);
        assert_rebuild_equals_first_build(&project, &[], &format!("{file}: {content}"));
    }
    for url in ["https://example.org/one", "https://example.org/two"] {
        assert_rebuild_equals_first_build(&project, &["--base-url", url], url);
    }
    assert_rebuild_equals_first_build(&project, &[], "no base URL");
}

#[test]
fn a_file_that_was_lost_emptied_or_given_other_line_endings_is_made_again() {
    let project = built();
    fs::remove_file(project.path("site/runs/a/badge.svg")).unwrap();
    assert_rebuild_equals_first_build(&project, &[], "lost");
    project.write("site/runs/a/data.csv", "");
    assert_rebuild_equals_first_build(&project, &[], "emptied");
    project.write("site/runs/a/matrix.md", project.read("site/runs/a/matrix.md").replace('\n', "\r\n"));
    assert_rebuild_equals_first_build(&project, &[], "line endings");
}

#[test]
fn a_figure_changed_by_hand_does_not_stay() {
    let project = built();
    let page = project.read("site/runs/a/index.html");
    project.write("site/runs/a/index.html", page.replace("160.0", "960.0"));
    project.run(&["build"]).says("changed by hand");
    assert_eq!(project.read("site/runs/a/index.html"), page);
}
