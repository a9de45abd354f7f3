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

/// As llama-bench writes it, with its default options unless `more` has others.
fn bench(day: u32, speed: f64, more: Value) -> Value {
    let row = json!({
        "build_commit": format!("0a1b2c{day}"), "build_number": 7000 + day, "model_filename": "wren.gguf", "n_prompt": 0,
        "n_gen": 128, "n_gpu_layers": 99, "avg_ts": speed, "stddev_ts": 0.1, "test_time": format!("2026-03-{day:02}T10:00:00Z"),
    });
    with(row, more)
}

fn of_benches(files: &[(&str, Vec<Value>)]) -> Page {
    let project = project();
    for (name, rows) in files {
        project.write(&format!("results/{name}.json"), json!(rows).to_string());
    }
    history(&project)
}

fn trends(page: &Page) -> Vec<String> {
    page.texts(".trend .outcome .pill")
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
    add(&project, "b-third", &[cell(0, 1, 99.0)], &("date = 2026-03-01".to_owned() + &engine("1.2", 1)));
    add(&project, "undated", &[cell(0, 1, 500.0)], "");
    add(&project, "other-gpu", &[cell(0, 1, 700.0)], "date = 2026-04-01\n[hardware]\ngpu = 'H100'");
    let page = history(&project);
    assert_eq!(
        page.text("section:first-of-type .outcome"),
        "Sustained decode −1.0% noise 2026-01-01 to 2026-03-01; changed: Version"
    );
    assert_eq!(
        page.rows(".steps tbody tr"),
        [
            "2026-03-01 version 1.2 | Sustained decode −10.0% worse | Version: 1.1 → 1.2 | 99.0",
            "2026-02-01 version 1.1 | Sustained decode +10.0% better | Version: 1.0 → 1.1 | 110.0",
            "2026-01-01 version 1.0 | Sustained decode first measurement | — | 100.0",
        ]
    );
    assert_eq!(page.attributes(".steps .outcome a", "href")[0], "../../compare/index.html?run=a-second&run=b-third");
    assert_eq!(page.texts(".w520 a")[1], "2026-02-01: 110.0 tok/s (Version: 1.0 → 1.1)");
    assert_eq!(page.attributes(".w520 a", "href")[1], "../../runs/a-second/index.html");
    let links_there =
        |run| Page::parse(&project.read(&format!("site/runs/{run}/index.html"))).has("main a[href*='history/m-']");
    assert_eq!(["a-second", "undated", "other-gpu"].map(links_there), [true, false, false]);
    assert_links_hold(&project.files("site"));
}

#[test]
fn a_step_passes_over_a_run_that_failed() {
    let page =
        daily(&[&[cell(0, 1, 100.0)], &[gap(0, 1, "failed", "crashed")], &[cell(0, 1, 50.0)], &[cell(0, 1, 52.0)]]);
    assert_eq!(
        changes(&page)[..3],
        [
            "Sustained decode +4.0% better",
            "Sustained decode −50.0% worse against 2026-03-01",
            "Sustained decode 1 of 1 cell lost"
        ]
    );
    assert_eq!(trends(&page), ["−48.0% worse"]);
}

#[test]
fn prefill_and_decode_files_that_alternate_each_meet_their_own() {
    let page = daily(&[&[prefill(1000.0)], &[cell(0, 1, 100.0)], &[prefill(500.0)], &[cell(0, 1, 110.0)]]);
    assert_eq!(
        changes(&page)[..2],
        ["Sustained decode +10.0% better against 2026-03-02", "Prefill −50.0% worse against 2026-03-01"]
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
            "Sustained decode −75.0% worse against 2026-03-01 Prefill 0.0% same",
            "Sustained decode 2 of 3 cells lost +1.0% in the rest Prefill −60.0% worse"
        ]
    );
}

#[test]
fn each_cell_s_trend_runs_from_the_first_day_that_measured_it() {
    let grown = [cell(0, 1, 80.0), cell(32_768, 1, 60.0), cell(0, 4, 300.0)];
    let newest = [cell(0, 1, 80.0), cell(32_768, 1, 30.0), gap(0, 4, "failed", "crashed")];
    let page = daily(&[&[cell(0, 1, 40.0)], &grown, &newest]);
    assert_eq!(
        page.texts(".trend .outcome"),
        [
            "Sustained decode at 0 × 4 lost 1 of 3 cells lost; 2026-03-02 to 2026-03-03",
            "Sustained decode at 32K × 1 −50.0% worse 1 of 3 cells fell; 2026-03-02 to 2026-03-03",
            "Sustained decode at 0 × 1 +100.0% better 1 of 3 cells rose; 2026-03-01 to 2026-03-03",
        ]
    );
    assert!(page.texts("figcaption b").contains(&"1 request at 32K context: tok/s".into()));
    assert_eq!(
        page.rows(".cell-trends tbody tr"),
        [
            "1 request at 0 context | 40.0 2026-03-01 | 80.0 2026-03-03 | +100.0% better",
            "4 requests at 0 context | 300.0 2026-03-02 | Failed 2026-03-03 | lost",
            "1 request at 32K context | 60.0 2026-03-02 | 30.0 2026-03-03 | −50.0% worse",
        ]
    );
}

#[test]
fn files_with_a_date_in_their_name_are_a_run_each() {
    for extension in ["json", "log"] {
        let project = project();
        for (day, speed) in [(1, 50.0), (8, 48.0), (15, 44.0), (22, 40.0)] {
            let table = format!(
                "| model | size | params | backend | ngl | test | t/s |\n| - | - | - | - | - | - | - |\n\
                 | wren 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA | 99 | tg128 | {speed:.2} ± 0.10 |\n"
            );
            let content = if extension == "log" { table } else { json!([bench(day, speed, json!({}))]).to_string() };
            project.write(&format!("results/weekly-2026-03-{day:02}.{extension}"), content);
        }
        let page = history(&project);
        assert_eq!(page.texts(".steps td.number"), ["40.0", "44.0", "48.0", "50.0"]);
        assert_eq!(trends(&page), ["−20.0% worse"]);
    }
}

#[test]
fn another_setting_is_never_a_step() {
    let few = || json!({ "n_gpu_layers": 12 });
    let page = of_benches(&[
        ("few", vec![bench(1, 30.0, few())]),
        ("all", vec![bench(2, 50.0, json!({}))]),
        ("again", vec![bench(3, 55.0, json!({}))]),
        ("fewer", vec![bench(4, 6.0, json!({ "n_gpu_layers": 2 }))]),
    ]);
    assert_eq!(trends(&page), ["+10.0% better"]);
    assert_eq!(page.texts(".trend h3"), ["n_gpu_layers 99"]);
    assert_eq!(page.texts("section:last-of-type td:nth-child(2)"), ["n_gpu_layers 2", "n_gpu_layers 12"]);
}

#[test]
fn sources_that_share_a_day_are_followed_only_by_their_namesakes() {
    let run = |day, speed| vec![bench(day, speed, json!({}))];
    let page = of_benches(&[
        ("2026-03-01/stock", run(1, 50.0)),
        ("2026-03-01/tuned", run(1, 80.0)),
        ("2026-03-02/stock", run(2, 45.0)),
        ("2026-03-03/other", run(3, 10.0)),
        ("2026-03-04/tuned", run(4, 100.0)),
    ]);
    assert_eq!(page.texts(".trend h3"), ["tuned", "stock"]);
    assert_eq!(trends(&page), ["+25.0% better", "−10.0% worse"]);
}

#[test]
fn an_option_that_a_new_version_records_continues_a_series_but_a_try_out_does_not() {
    let run = |day, speed, has_option| {
        vec![bench(day, speed, if has_option { json!({ "n_cpu_moe": 4 }) } else { json!({}) })]
    };
    let days = |options: [bool; 3]| {
        let [first, second, third] = options;
        of_benches(&[
            ("2026-03-01", run(1, 50.0, first)),
            ("2026-03-02", run(2, 20.0, second)),
            ("2026-03-03", run(3, 40.0, third)),
        ])
    };
    let steps = |page: &Page| page.texts(".steps a .pill");
    assert_eq!(steps(&days([false, true, true])), ["+100.0% better", "−60.0% worse"]);
    assert_eq!(steps(&days([false, true, false])), ["−20.0% worse"]);
    let named_apart = of_benches(&[("usual", run(1, 50.0, false)), ("offloaded", run(2, 20.0, true))]);
    assert!(!named_apart.has(".trend"));
}

#[test]
fn steps_are_between_days_and_a_day_s_newest_run_speaks_for_it() {
    let project = project();
    for (name, date, speed) in
        [("v1", "01T09:00", 50.0), ("v2", "01T15:00", 100.0), ("v3", "02T09:00", 90.0), ("v4", "02T10:00", 80.0)]
    {
        let settings = format!("date = 2026-03-{date}:00\n[engine]\nversion = '{name}'");
        add(&project, name, &[cell(0, 1, speed)], &settings);
    }
    let page = history(&project);
    assert_eq!(page.texts(".steps .pill"), ["−20.0% worse", "−10.0% worse", "first measurement", "first measurement"]);
    assert_eq!(trends(&page), ["−20.0% worse"]);
}

#[test]
fn a_session_that_runs_past_midnight_is_no_trend() {
    let project = project();
    add(&project, "vulkan", &[cell(0, 1, 100.0)], "date = 2026-03-01T23:40:00");
    add(&project, "rocm", &[cell(0, 1, 60.0)], "date = 2026-03-02T00:10:00");
    assert!(!history(&project).has(".trend"));
}

#[test]
fn each_setup_has_a_series() {
    let settings = [
        (["[model]\nquantization = 'BF16'", "[model]\nquantization = 'FP8'"], ["FP8", "BF16"]),
        (
            ["[engine]\nlaunch_command = 'serve'", "[engine]\nlaunch_command = 'serve --spec 3'"],
            ["--spec 3", "default"],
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
        assert_eq!(trends(&page), ["−20.0% worse"; 2]);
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
    assert_eq!(trends(&history(&project)), ["−20.0% worse"; 2]);
}

#[test]
fn zones_count_in_the_order() {
    let project = project();
    add(&project, "tokyo", &[cell(0, 1, 100.0)], "date = 2026-03-02T00:30:00+09:00");
    add(&project, "seattle", &[cell(0, 1, 50.0)], "date = 2026-03-01T20:00:00-08:00");
    assert_eq!(trends(&history(&project)), ["−50.0% worse"]);
}

#[test]
fn the_newest_runs_are_charted_when_the_test_has_moved() {
    let (old, new) = ([cell(8192, 1, 100.0)], |context, speed| [cell(context, 1, speed)]);
    let page = daily(&[&old, &old, &old, &new(16_384, 60.0), &new(16_000, 30.0)]);
    assert_eq!(page.texts("figcaption b"), ["1 request at 16K context: tok/s", "1 request at 8K context: tok/s"]);
    assert_eq!(page.texts(".card:first-child .w520 a"), ["2026-03-04: 60.0 tok/s", "2026-03-05: 30.0 tok/s"]);
    assert_eq!(
        page.text(".trend .outcome"),
        "Sustained decode at 16K × 1 −50.0% worse 1 of 2 cells fell; 2026-03-04 to 2026-03-05"
    );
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
    let page = Page::parse(&project.read("site/history/m-c08fbc96/index.html"));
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
fn unknown_hardware_is_taken_for_the_same_only_among_namesakes() {
    let project = Project::new();
    add(&project, "a", &[cell(0, 1, 100.0)], "date = 2026-01-01\n[engine]\nname = \"vllm\"");
    add(&project, "b", &[cell(0, 1, 900.0)], "date = 2026-02-01\n[engine]\nname = \"vllm\"");
    project.run(&["build"]).exits(0);
    assert!(!Page::parse(&project.read("site/history/index.html")).has(".entry"));
    add(&project, "a-2026-03-01", &[cell(0, 1, 80.0)], "[engine]\nname = \"vllm\"");
    let page = history(&project);
    assert_eq!(trends(&page), ["−20.0% worse"]);
    assert!(page.text(".caveat").starts_with("These runs do not name their machine."));
}
