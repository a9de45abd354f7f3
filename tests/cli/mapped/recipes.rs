//! The recipes of docs/own-files.md, as they are written there.

use super::{columns, params};
use crate::page::Page;
use crate::support::Project;

/// Each block of the section is a file, named by the line above it.
fn recipe(heading: &str) -> Project {
    let manual = include_str!("../../../docs/own-files.md").replace("\r\n", "\n");
    let section = manual.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    let (project, stretches) = (Project::new(), Vec::from_iter(section.split("```")));
    for pair in stretches.chunks_exact(2) {
        let name = pair[0].trim_end().lines().last().unwrap().trim_matches('`');
        project.write(name, pair[1].split_once('\n').unwrap().1);
    }
    project.run(&["build", "--strict"]).exits(0);
    project.run(&["check"]).exits(0);
    project
}

#[test]
fn a_spreadsheet() {
    let project = recipe("A spreadsheet");
    assert_eq!(
        columns(&project.rows("results"), "concurrency total_tok_s ttft_ms means"),
        ["1 131.4 90 ttft", "8 702.5 310 ttft"]
    );
    assert_eq!(params(&project, "results", "model gpu"), ["Wren-8B RTX 4090"]);
}

#[test]
fn the_replies_of_ollamas_api() {
    let rows = recipe("The replies of Ollama").rows("results");
    let expected = ["decode 1000 40", "decode 1000 42"];
    assert_eq!(columns(&rows, "phase context_tokens total_tok_s"), expected);
}

#[test]
fn evalscope() {
    let project = recipe("evalscope");
    let (cell, next) = ("results/wren/parallel_8_number_80", "results/wren/parallel_16_number_160");
    for name in ["benchmark_summary.json", "benchmark_args.json"] {
        let content = project.read(&format!("{cell}/{name}")).replace(": 8,", ": 16,").replace(": 80", ": 160");
        project.write(&format!("{next}/{name}"), content.replace("498.6", "801.2"));
    }
    let figures = columns(&project.rows("results"), "concurrency context_tokens total_tok_s ttft_ms latency_mean_ms");
    assert_eq!(figures, ["16 1024 801.2 162.4 4060", "8 1024 498.6 162.4 4060"]);
    assert_eq!(params(&project, "results", "model tool"), ["lab/Wren-8B evalscope"]);
}

#[test]
fn quality_against_speed() {
    let project = recipe("Quality against speed");
    let page = Page::parse(&project.read("site/studies/quality-against-speed/index.html"));
    let (table, chart) = (page.text("table"), page.text("figure.plot"));
    assert!(["81.5", "80.1", "22.4", "170.9"].iter().all(|figure| table.contains(figure)), "{table}");
    assert!(chart.contains("IQ1_S") && chart.to_lowercase().contains("score"), "{chart}");
    assert!(project.read("site/index.html").contains("22.4"));
}
