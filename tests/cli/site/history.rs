use crate::page::{Page, assert_links_hold};
use crate::support::{Project, cell, result};

fn add(project: &Project, name: &str, speed: f64, settings: &str) {
    project.write(&format!("results/{name}.json"), result("m", &[cell(0, 1, speed)]));
    project.write(&format!("results/{name}.toml"), settings);
}

#[test]
fn a_history_follows_one_setup_by_date_and_marks_what_changed() {
    let project = Project::new();
    let shared =
        "[hardware]\ngpu = \"L4\"\n[engine]\nname = \"vllm\"\nversion = \"1.0\"\nlaunch_command = \"serve --tp 1\"";
    project.write("results/speedmatrix.toml", shared);
    add(&project, "c-first", 100.0, "date = 2026-01-01");
    add(&project, "a-second", 110.0, "date = 2026-02-01\n[engine]\nversion = \"1.1\"");
    add(&project, "b-third", 99.0, "date = 2026-03-01\n[engine]\nversion = \"1.1\"\nlaunch_command = \"serve --tp=2\"");
    add(&project, "undated", 500.0, "");
    add(&project, "other-gpu", 700.0, "date = 2026-04-01\n[hardware]\ngpu = \"H100\"");
    project.run(&["build"]).exits(0);

    let links = Page::parse(&project.read("site/history/index.html")).attributes(".entry a", "href");
    assert_eq!(links.len(), 1);
    let page = Page::parse(&project.read(&format!("site/history/{}", links[0])));
    assert_eq!(
        page.rows(".steps tbody tr"),
        [
            "2026-01-01 | c-first | 100.0 | — | —",
            "2026-02-01 | a-second | 110.0 | +10.0% better | Version: 1.0 → 1.1",
            "2026-03-01 | b-third | 99.0 | −10.0% worse | --tp: 1 → 2"
        ]
    );
    assert_eq!(page.attributes("a.pill", "href")[1], "../../compare/index.html?run=a-second&run=b-third");
    assert_eq!(page.texts("svg .s1 title")[0], "2026-02-01: 110.0 tok/s (Version: 1.0 → 1.1)");
    assert_links_hold(&project.files("site"));
}

#[test]
fn unknown_hardware_is_not_taken_for_the_same_hardware() {
    let project = Project::new();
    add(&project, "a", 100.0, "date = 2026-01-01\n[engine]\nname = \"vllm\"");
    add(&project, "b", 900.0, "date = 2026-02-01\n[engine]\nname = \"vllm\"");
    project.run(&["build"]).exits(0);
    assert!(!Page::parse(&project.read("site/history/index.html")).has(".entry"));
}
