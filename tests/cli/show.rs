//! `show` and its formats.

use std::process::Stdio;

use pulldown_cmark::{Options, Parser};
use serde_json::json;

use crate::page::Page;
use crate::site::{gap, with};
use crate::support::{Output, Project, cell, result};

fn project(model: &str, reason: &str) -> Project {
    let project = Project::new();
    let cells = [
        with(cell(8192, 1, 212.04), json!({ "tbt_ms": 4.71 })),
        cell(8192, 2, 12_345.0),
        gap(8192, 4, "looped", reason),
    ];
    project.write("run.json", result(model, &cells)).write("run.toml", "[hardware]\ngpu = \"L4\"");
    project
}

fn show(project: &Project, format: &str, metric: &str) -> String {
    project.run(&["show", "run.json", "--format", format, "--metric", metric]).exits(0).stdout
}

/// What a reader sees of an export.
fn visible(project: &Project, format: &str, metric: &str) -> String {
    let text = show(project, format, metric);
    match format {
        "markdown" => rendered(&text).text("body"),
        "html" => Page::parse(&text).text("p, th, td, li"),
        "svg" => Page::parse(&text).text("text"),
        _ => text,
    }
}

fn rendered(markdown: &str) -> Page {
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        Parser::new_ext(markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION),
    );
    Page::parse(&html)
}

#[test]
fn every_export_names_its_run_metric_unit_statuses_and_reasons() {
    let project = project("org/demo", "the same line came 40 times");
    for format in ["table", "markdown", "html", "svg"] {
        for (metric, caption, figure) in [
            ("total", "total tok/s", "12.3K"),
            ("per-request", "tok/s of each request", "6,172.5"),
            ("ttft", "time to first token", "100 ms"),
            ("tbt", "time between tokens", "4.7 ms"),
        ] {
            let text = visible(&project, format, metric);
            for expected in ["demo on L4", caption, figure, "Looped: the output fell", "the same line came 40 times"] {
                assert!(text.contains(expected), "{expected} in {format}: {text}");
            }
        }
    }
}

#[test]
fn awkward_names_stay_text_in_every_export() {
    for name in ["a|b", "<b>x&amp;", "`a` *b* _c_ [d](e) ~~f~~ $g$", "=1+1", "通义千问", "a\\|b", "{{ x }}"] {
        let project = project(&name.replace('\\', ""), name);
        project.write("run.toml", format!("title = {}", json!(name)));
        for format in ["table", "markdown", "html", "svg"] {
            let text = visible(&project, format, "total");
            assert!(text.starts_with(name) && text.contains(&format!(": {name}.")), "{format}: {text}");
        }
        assert_eq!(rendered(&show(&project, "markdown", "total")).texts("tbody td").len(), 4);
        assert_eq!(project.rows("run.json")[2]["reason"], if name == "=1+1" { "'=1+1" } else { name });
        assert_eq!(serde_json::from_str::<serde_json::Value>(&show(&project, "json", "total")).unwrap()["title"], name);
        project.run(&["show", "run.json", "--format", "png", "--out", "run.png"]).exits(0);
    }
}

#[test]
fn control_characters_reach_no_export() {
    let project = project("a\u{1b}[31mb\u{7}\u{0}c\u{202e}d\ne", "x\u{1b}]0;title\u{7}y");
    for format in ["table", "markdown", "html", "svg", "csv", "json"] {
        let text = show(&project, format, "total");
        assert!(!text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}'), "{format}");
        assert!(format == "csv" || text.contains("abcd e"), "{format}");
    }
}

#[test]
fn csv_has_the_promised_columns_unrounded_and_empty_where_missing() {
    let text = show(&project("m", "repeats"), "csv", "total");
    let lines: Vec<&str> = text.lines().collect();
    let promised = "run,phase,context_tokens,concurrency,status,total_tok_s,per_request_tok_s,ttft_ms,tbt_ms,\
        avg_active_requests,completed_requests,output_tokens,measured_s,request_rate,failed_requests,prompt_tokens,\
        tok_s_per_gpu,cost_per_million_tokens,means,reason,remarks";
    assert!(lines[0].starts_with(promised));
    assert!(lines[1].starts_with("run,decode,8192,1,valid,212.04,212.04,100,4.71,,,,,"));
    assert!(lines[3].starts_with("run,decode,8192,4,looped,,,,,,0,0,,"));
}

#[test]
fn the_svg_and_html_stand_alone() {
    let project = project("m", "repeats");
    for format in ["svg", "html"] {
        let text = show(&project, format, "total").replace("http://www.w3.org/2000/svg", "");
        assert!(!["<script", "http", "url(", "@import"].iter().any(|outside| text.contains(outside)), "{format}");
    }
    assert_eq!(show(&project, "html", "total").lines().count(), 1);
}

#[test]
fn the_png_draws_tiles_and_text() {
    let pixels = |model: &str| {
        let project = project(model, "repeats");
        project.run(&["show", "run.json", "--format", "png", "--out", "run.png"]).exits(0);
        let file = std::io::Cursor::new(std::fs::read(project.path("run.png")).unwrap());
        let mut reader = png::Decoder::new(file).read_info().unwrap();
        let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels
    };
    let first = pixels("abc");
    for colour in [[0xea, 0xf2, 0xfb], [0x16, 0x3f, 0x7a], [0xfd, 0xf0, 0xd5]] {
        assert!(first.chunks(4).filter(|pixel| pixel[..3] == colour).count() > 10_000, "{colour:?}");
    }
    assert!(first != pixels("abd"));
}

#[test]
fn the_badge_names_its_cell_and_never_shows_an_invalid_one() {
    let project = project("m", "repeats");
    project.write("failed.json", result("n", &[gap(0, 1, "failed", "crashed")])).run(&["build", "."]).exits(0);
    let badge = |slug: &str| Page::parse(&project.read(&format!("site/runs/{slug}/badge.svg"))).texts("text");
    assert_eq!(badge("run"), ["m on L4", "12.3K tok/s decode, 2 at once"]);
    assert_eq!(badge("failed"), ["n", "no valid measurement"]);
}

#[test]
fn colour_is_used_only_where_it_is_wanted() {
    let project = project("m", "repeats");
    let coloured = |variables: &[(&str, &str)]| {
        let mut command = project.command(&["show", "run.json"]);
        Output::of(command.env_remove("NO_COLOR").envs(variables.iter().copied())).stdout.contains('\u{1b}')
    };
    assert!(coloured(&[("CLICOLOR_FORCE", "1")]));
    assert!(!coloured(&[]) && !coloured(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let project = project("m", "repeats");
    let output = Output::of(project.command(&["show", "run.json"]).stdout(Stdio::from(writer))).exits(0);
    assert_eq!(output.stderr, "");
}

#[test]
fn a_result_is_never_overwritten_by_its_export() {
    let project = project("m", "repeats");
    let before = project.read("run.json");
    project.run(&["show", "run.json", "--format", "json", "--out", "./run.json"]).exits(2);
    assert_eq!(project.read("run.json"), before);
}

#[test]
fn every_command_has_examples_and_completions() {
    let project = Project::new();
    let completions = project.run(&["completions", "bash"]).exits(0).stdout;
    for command in ["build", "show", "run", "embed", "compare", "serve", "publish"] {
        assert!(
            project.run(&[command, "--help"]).exits(0).stdout.contains(&format!("  speedmatrix {command}")),
            "{command}"
        );
        assert!(completions.contains(command));
    }
    project.run(&["show", "run.json", "--metric", "speed"]).exits(2).says("per-request");
}
