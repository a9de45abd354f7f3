use serde_json::{Value, json};

use super::{gap, with};
use crate::page::{Page, assert_links_hold};
use crate::support::{Project, cell, result};

fn project() -> Project {
    let project = Project::new();
    project.write("results/speedmatrix.toml", "[hardware]\ngpu = 'L4'\n[engine]\nname = 'vllm'");
    project
}

fn add(project: &Project, name: &str, cells: &[Value], settings: &str) {
    project.write(&format!("results/{name}.json"), result("m", cells));
    project.write(&format!("results/{name}.toml"), settings);
}

/// Builds, and opens the only history.
fn history(project: &Project) -> Page {
    project.run(&["build"]).exits(0);
    let links = Page::parse(&project.read("site/history/index.html")).attributes(".entry a", "href");
    assert_eq!(links.len(), 1);
    Page::parse(&project.read(&format!("site/history/{}", links[0])))
}

/// The runs are called `day-1`, `day-2` and so on.
fn daily(runs: &[&[Value]]) -> Page {
    let project = project();
    for (cells, day) in runs.iter().zip(1..) {
        add(&project, &format!("day-{day}"), cells, &format!("date = 2026-03-{day:02}"));
    }
    history(&project)
}

fn changes(page: &Page) -> Vec<String> {
    page.texts(".steps td:nth-child(2)")
}

fn prefill(speed: f64) -> Value {
    with(cell(8192, 1, speed), json!({ "phase": "prefill" }))
}

#[test]
fn a_history_leads_with_its_trend_and_links_to_and_from_its_runs() {
    let project = project();
    let engine = |version, tp| format!("\n[engine]\nversion = '{version}'\nlaunch_command = 'serve --tp {tp}'");
    add(&project, "c-first", &[cell(0, 1, 100.0)], &("date = 2026-01-01".to_owned() + &engine("1.0", 1)));
    add(&project, "a-second", &[cell(0, 1, 110.0)], &("date = 2026-02-01".to_owned() + &engine("1.1", 1)));
    add(&project, "b-third", &[cell(0, 1, 99.0)], &("date = 2026-03-01".to_owned() + &engine("1.1", 2)));
    add(&project, "undated", &[cell(0, 1, 500.0)], "");
    add(&project, "other-gpu", &[cell(0, 1, 700.0)], "date = 2026-04-01\n[hardware]\ngpu = 'H100'");
    let page = history(&project);
    assert_eq!(
        page.text("section:first-of-type .outcome"),
        "Sustained decode −1.0% worse 2026-01-01 to 2026-03-01; changed: Version, --tp"
    );
    assert_eq!(
        page.rows(".steps tbody tr"),
        [
            "b-third 2026-03-01 | Sustained decode −10.0% worse | --tp: 1 → 2 | 99.0",
            "a-second 2026-02-01 | Sustained decode +10.0% better | Version: 1.0 → 1.1 | 110.0",
            "c-first 2026-01-01 | Sustained decode first measurement | — | 100.0",
        ]
    );
    assert_eq!(page.attributes(".steps .outcome a", "href")[0], "../../compare/index.html?run=a-second&run=b-third");
    assert_eq!(page.texts("svg a")[1], "a-second, 2026-02-01: 110.0 tok/s (Version: 1.0 → 1.1)");
    assert_eq!(page.attributes("svg a", "href")[1], "../../runs/a-second/index.html");
    let links_there =
        |run| Page::parse(&project.read(&format!("site/runs/{run}/index.html"))).has("main a[href*='history/m-']");
    assert_eq!(["a-second", "undated", "other-gpu"].map(links_there), [true, false, false]);
    assert_links_hold(&project.files("site"));
}

#[test]
fn a_step_passes_over_a_run_that_failed() {
    let page =
        daily(&[&[cell(0, 1, 100.0)], &[gap(0, 1, "failed", "crashed")], &[cell(0, 1, 50.0)], &[cell(0, 1, 51.0)]]);
    assert_eq!(
        changes(&page)[..3],
        [
            "Sustained decode +2.0% better",
            "Sustained decode −50.0% worse against day-1 of 2026-03-01",
            "Sustained decode 1 of 1 cell lost"
        ]
    );
    assert_eq!(page.text(".trend .pill"), "−49.0% worse");
}

#[test]
fn prefill_and_decode_files_that_alternate_each_meet_their_own() {
    let page = daily(&[&[prefill(1000.0)], &[cell(0, 1, 100.0)], &[prefill(500.0)], &[cell(0, 1, 110.0)]]);
    assert_eq!(
        changes(&page)[..2],
        [
            "Sustained decode +10.0% better against day-2 of 2026-03-02",
            "Prefill −50.0% worse against day-1 of 2026-03-01"
        ]
    );
}

#[test]
fn lost_cells_and_every_phase_are_stated() {
    let run = |speed: f64, rest: Option<f64>, prompt: f64| {
        let more = [2, 4].map(|load| rest.map_or(gap(0, load, "failed", "crashed"), |speed| cell(0, load, speed)));
        [&more[..], &[cell(0, 1, speed), prefill(prompt)]].concat()
    };
    let page = daily(&[&run(100.0, Some(800.0), 1000.0), &run(101.0, None, 400.0), &run(100.0, Some(100.0), 400.0)]);
    assert_eq!(
        changes(&page)[..2],
        [
            "Sustained decode −75.0% worse against day-1 of 2026-03-01 Prefill 0.0% same",
            "Sustained decode 2 of 3 cells lost +1.0% in the rest Prefill −60.0% worse"
        ]
    );
}

#[test]
fn the_trend_begins_at_the_first_run_even_if_that_measured_less() {
    let grown = [cell(0, 1, 80.0), cell(0, 2, 150.0), cell(0, 4, 300.0)];
    let newest = [cell(0, 1, 80.0), cell(0, 2, 150.0), gap(0, 4, "failed", "crashed")];
    assert_eq!(
        daily(&[&[cell(0, 1, 40.0)], &grown, &newest]).text(".trend .outcome"),
        "Sustained decode 1 of 3 cells lost +100.0% in the rest 2026-03-01 to 2026-03-03; 1 of 2 cells shared"
    );
}

#[test]
fn each_setup_has_a_series() {
    let settings = [
        (["[model]\nquantization = 'BF16'", "[model]\nquantization = 'FP8'"], ["FP8", "BF16"]),
        (
            ["[engine]\nlaunch_command = 'serve'", "[engine]\nlaunch_command = 'serve --spec 3'"],
            ["--spec 3", "no --spec"],
        ),
    ];
    for ([slow, fast], labels) in settings {
        let project = project();
        for (day, share) in [(1, 1.0), (2, 0.9), (3, 0.8)] {
            add(&project, &format!("{day}-a"), &[cell(0, 1, 100.0 * share)], &format!("date = 2026-03-0{day}\n{slow}"));
            add(&project, &format!("{day}-b"), &[cell(0, 1, 160.0 * share)], &format!("date = 2026-03-0{day}\n{fast}"));
        }
        let page = history(&project);
        assert_eq!(page.texts(".trend h3"), labels);
        assert_eq!(page.texts(".w320 [font-weight]"), labels);
        assert_eq!(page.texts(".trend .pill"), ["−20.0% worse"; 2]);
        assert!(!page.text(".steps").contains("better"));
    }
}

#[test]
fn output_lengths_of_one_file_are_series_of_their_own() {
    let project = project();
    for (day, share) in [(1, 1.0), (2, 0.8)] {
        let row = |(tokens, speed): (u32, f64)| {
            json!({
                "build_commit": "0a1b2c3", "build_number": 7000, "model_filename": "wren.gguf", "n_prompt": 0,
                "n_gen": tokens, "avg_ts": speed * share, "stddev_ts": 0.1, "test_time": format!("2026-03-0{day}T10:00:00Z"),
            })
        };
        project.write(
            &format!("results/day-{day}.json"),
            Value::from_iter([(128, 160.0), (512, 100.0)].map(row)).to_string(),
        );
    }
    assert_eq!(history(&project).texts(".trend .pill"), ["−20.0% worse"; 2]);
}

#[test]
fn zones_and_numbers_in_names_count_in_the_order() {
    let project = project();
    add(&project, "tokyo", &[cell(0, 1, 100.0)], "date = 2026-03-02T08:00:00+09:00");
    add(&project, "seattle", &[cell(0, 1, 50.0)], "date = 2026-03-01T20:00:00-08:00");
    add(&project, "v9", &[cell(0, 1, 55.0)], "date = 2026-03-05");
    add(&project, "v10", &[cell(0, 1, 66.0)], "date = 2026-03-05");
    let page = history(&project);
    assert_eq!(page.texts(".steps td:first-child a"), ["v10", "v9", "seattle", "tokyo"]);
    assert_eq!(page.texts(".steps a .pill"), ["+20.0% better", "+10.0% better", "−50.0% worse"]);
}

#[test]
fn the_newest_runs_are_charted_when_the_test_has_moved() {
    let (old, new) = ([cell(8192, 1, 100.0)], |context, speed| [cell(context, 1, speed)]);
    let page = daily(&[&old, &old, &old, &new(16_384, 60.0), &new(16_000, 30.0)]);
    assert_eq!(page.texts("figcaption b"), ["1 request at 16K context: tok/s", "1 request at 8K context: tok/s"]);
    assert_eq!(
        page.texts(".card:first-child .w520 a"),
        ["day-4, 2026-03-04: 60.0 tok/s", "day-5, 2026-03-05: 30.0 tok/s"]
    );
    assert_eq!(page.text(".trend .outcome"), "Sustained decode −50.0% worse 2026-03-04 to 2026-03-05");
}

#[test]
fn spellings_of_one_gpu_share_a_history_at_the_address_of_its_oldest_run() {
    let project = project();
    for (day, gpu) in [(1, "NVIDIA H100"), (2, "NVIDIA H100"), (3, "H100"), (4, "H100")] {
        add(
            &project,
            &format!("day-{day}"),
            &[cell(0, 1, 100.0)],
            &format!("date = 2026-03-0{day}\n[hardware]\ngpu = '{gpu}'"),
        );
    }
    history(&project);
    let page = Page::parse(&project.read("site/history/m-b0a5f24f/index.html"));
    assert_eq!((page.text("h1").as_str(), changes(&page).len()), ("m on H100 with vllm", 4));
    assert_eq!(project.files("site/history").len(), 2);
}

#[test]
fn an_amd_gpu_is_one_with_or_without_its_makers_name() {
    let project = project();
    for (day, gpu) in [(1, "AMD Instinct MI300X"), (2, "Instinct MI300X")] {
        add(
            &project,
            &format!("day-{day}"),
            &[cell(0, 1, 100.0)],
            &format!("date = 2026-03-0{day}\n[hardware]\ngpu = '{gpu}'"),
        );
    }
    project.run(&["build"]).exits(0);
    let entries = Page::parse(&project.read("site/history/index.html")).texts(".entry");
    assert!(entries.len() == 1 && entries[0].contains("m on Instinct MI300X"), "{entries:?}");
}

#[test]
fn unknown_hardware_is_not_taken_for_the_same_hardware() {
    let project = Project::new();
    add(&project, "a", &[cell(0, 1, 100.0)], "date = 2026-01-01\n[engine]\nname = \"vllm\"");
    add(&project, "b", &[cell(0, 1, 900.0)], "date = 2026-02-01\n[engine]\nname = \"vllm\"");
    project.run(&["build"]).exits(0);
    assert!(!Page::parse(&project.read("site/history/index.html")).has(".entry"));
}
