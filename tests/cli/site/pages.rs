//! Pages say what they are, offer the figures that they have, and suit the shape of their run.

use serde_json::{Value, json};

use super::{gap, project_with, with};
use crate::page::{Page, assert_links_hold};
use crate::support::{Project, cell, result};

fn file(project: &Project, path: &str) -> Page {
    Page::parse(&project.read(&format!("site/{path}")))
}

fn show(project: &Project, format: &str, more: &[&str]) -> String {
    project.run(&[&["show", "results/run.json", "--format", format], more].concat()).exits(0).stdout
}

fn run_with(more: Value) -> String {
    with(serde_json::from_str(&result("m", &[cell(0, 1, 50.0)])).unwrap(), more).to_string()
}

#[test]
fn runs_of_one_model_differ_in_heading_row_and_embed() {
    let project = Project::new();
    let deep = "a-rather-long-folder-name/another-long-folder-name/decode";
    for (folder, version) in [("tuned", "0.9"), ("stock", "0.8")] {
        let more = json!({ "date": "2026-03-04", "engine": { "name": "vllm", "version": version } });
        project.write(&format!("results/lab/{folder}/{deep}.json"), run_with(more));
        project.write(&format!("results/lab/{folder}/{deep}.toml"), format!("slug = '{folder}'"));
    }
    let page = Page::of_run(&project, "tuned");
    assert_eq!(page.text("h1"), format!("m lab/tuned/{deep}"));
    assert_eq!(page.text(".eyebrow"), "Speed test · 2026-03-04");
    assert_eq!(page.text(".sub.strong"), "vllm · 0.9 · hardware not recorded");
    let subtitle = format!("vllm · 0.9 · hardware not recorded · 2026-03-04 · lab/tuned/{deep}");
    assert_eq!(file(&project, "runs/tuned/embed.html").text(".sm-sub"), subtitle);
    assert!(file(&project, "runs/tuned/matrix.svg").text("text").contains("lab/tuned/"));

    let index = file(&project, "index.html");
    assert_eq!(index.texts(".runs td:first-child span"), ["version 0.8", "version 0.9"]);
    assert_eq!(index.texts(".runs td:nth-child(3)"), ["vllm 0.8", "vllm 0.9"]);
}

#[test]
fn a_row_names_the_parameters_that_vary_among_runs_of_its_title() {
    let project = Project::new();
    for (name, seqs) in [("a", 64), ("b", 128)] {
        let command = format!("vllm serve --max-num-seqs {seqs} --seed 1");
        project.write(&format!("results/{name}.json"), run_with(json!({ "engine": { "launch_command": command } })));
    }
    let page = Page::of_run(&project, "a");
    assert_eq!(
        file(&project, "index.html").texts(".runs td:first-child span"),
        ["--max-num-seqs 64", "--max-num-seqs 128"]
    );
    assert!(page.rows("#command dl div").contains(&"max_num_seqs | 64".into()));
}

#[test]
fn one_gpu_has_one_name() {
    let project = Project::new();
    for (name, gpu, present) in [("a", "NVIDIA H100", 1), ("b", "H100", 1), ("c", "AMD Radeon Graphics + H100", 2)] {
        project.write(
            &format!("results/{name}.json"),
            run_with(json!({ "hardware": { "gpu": gpu, "gpus_present": present } })),
        );
    }
    assert_eq!(Page::of_run(&project, "a").text("h1"), "m on H100 a");
    assert_eq!(file(&project, "index.html").texts(".runs td:nth-child(2)"), ["H100"; 3]);
}

#[test]
fn the_switch_offers_the_metrics_that_have_data_and_no_others() {
    let more = json!({ "ttft_p95_ms": 480, "per_request_p99_tok_s": 99, "power_w": 400, "acceptance_percent": 0 });
    let page = Page::of_run(&project_with(&[with(cell(0, 1, 50.0), more), cell(0, 2, 90.0)]), "run");
    let offered = ["total", "per-request", "ttft", "ttft:p95", "power", "tokens-per-joule", "acceptance"];
    assert_eq!(page.attributes(".switch input", "value"), offered);
    assert_eq!(
        page.texts("#decode td:nth-child(2) button b"),
        ["50.0", "50.0", "100 ms", "480 ms", "400", "0.125", "0.0%"]
    );
    assert_eq!(page.texts("#decode td:nth-child(3) button b"), ["90.0", "45.0", "100 ms", "—", "—", "—", "—"]);
    assert!(page.text("#decode-0-0").contains("TTFT 100 ms p95 480 ms Power, W 400"));
}

#[test]
fn a_single_cell_shows_all_its_figures_at_once() {
    let more = json!({ "ttft_p95_ms": 480, "ttft_mean_ms": 150, "ttft_mean_stddev": 30, "power_w": 400 });
    let page = Page::of_run(&project_with(&[with(cell(1024, 4, 200.0), more)]), "run");
    assert_eq!(page.text("#decode .head p"), "4 requests at 1K context");
    assert_eq!(
        page.texts("#decode .card"),
        [
            "Total tok/s 200.0",
            "Per request tok/s 50.0",
            "Power, W 400",
            "Tokens per joule 0.500",
            "TTFT 100 ms mean 150 ms SD 30 ms p95 480 ms"
        ]
    );

    let queued = with(cell(0, 4, 200.0), json!({ "status": "queued", "reason": "two ran" }));
    assert_eq!(Page::of_run(&project_with(&[queued]), "run").texts("#decode .card")[0], "Total tok/s 200.0 Queued");
}

#[test]
fn one_column_is_bars_in_proportion() {
    let page =
        Page::of_run(&project_with(&[cell(0, 1, 80.0), cell(1024, 1, 60.0), gap(2048, 1, "failed", "x")]), "run");
    assert_eq!(page.attributes("#decode .m0.bar", "style"), ["--bar:100%", "--bar:75%"]);
    assert_eq!(page.texts("#decode tbody tr:last-child button"), ["Failed"]);
}

#[test]
fn a_tools_own_deviation_shows_and_is_explained() {
    let sampled = with(cell(0, 1, 50.0), json!({ "total_stddev": 0.75, "total_samples": 5 }));
    let project = project_with(&[sampled, cell(0, 2, 90.0)]);
    let page = Page::of_run(&project, "run");
    assert_eq!(page.texts("#decode button .m0"), ["50.0 100 ms TTFT SD 1.5%, n=5", "90.0 100 ms TTFT"]);
    assert!(page.text("#decode-0-0").contains("Total tok/s 50.0 SD 0.750, n=5"));
    assert_eq!(page.texts("#decode .legend b"), ["SD:"]);
    assert!(show(&project, "markdown", &[]).contains("SD 1.5%, n=5"));
}

#[test]
fn the_legend_of_a_queued_cell_fits_its_reason() {
    let reason = "the load was not steady when the warm-up timed out";
    let queued = with(cell(0, 4, 90.0), json!({ "status": "queued", "reason": reason }));
    let project = project_with(&[cell(0, 1, 50.0), queued]);
    for text in [Page::of_run(&project, "run").text("#decode .legend"), show(&project, "table", &[])] {
        assert!(text.contains(&format!("Queued at 0 × 4: {reason}.")) && !text.contains("fewer"), "{text}");
    }
}

#[test]
fn cautions_stand_above_the_figures_in_every_form() {
    let project = Project::new();
    let more = json!({ "phase": "end_to_end", "remarks": ["The stream stalled."] });
    let cells = [with(cell(0, 1, 51.5), more), gap(0, 2, "failed", "crashed")];
    project.write("results/run.json", run_with(json!({ "caveats": ["The GPU was busy."], "measurements": cells })));
    for format in ["table", "markdown", "html", "svg"] {
        let text = show(&project, format, &[]);
        let text = if matches!(format, "html" | "svg") { Page::parse(&text).text("p, li, td, text") } else { text };
        let (above, below) = text.split_once("51.5").unwrap();
        for caution in ["The GPU was busy.", "includes prefill", "The stream stalled."] {
            assert!(above.contains(caution), "{caution} in {format}: {text}");
        }
        assert!(below.contains("crashed"), "{format}");
    }
}

#[test]
fn a_remark_on_many_contexts_in_a_row_is_one_short_line() {
    let remarked = |step: u64| with(cell(step * 1024, 1, 40.0), json!({ "remarks": ["The cache was warm."] }));
    let cells: Vec<Value> = [cell(0, 1, 50.0)].into_iter().chain((1..=12).map(remarked)).collect();
    let markdown = show(&project_with(&cells), "markdown", &[]);
    assert!(markdown.contains("> **Sustained decode from 1K to 12K:** The cache was warm.\n"), "{markdown}");
    assert!(markdown.contains("| **12K** | **40.0**"), "{markdown}");
}

#[test]
fn a_metric_that_the_run_lacks_is_said_to_be_missing() {
    let text = show(&project_with(&[cell(0, 1, 50.0)]), "table", &["--metric", "power"]);
    assert!(text.contains("Power: not recorded in this run."), "{text}");
}

#[test]
fn a_wide_matrix_folds_and_loses_no_figure() {
    let project = project_with(&(1..=14).map(|load| cell(0, load, 1000.0 + f64::from(load))).collect::<Vec<_>>());
    project.run(&["build"]).exits(0);
    let figures: Vec<String> = (1..=14).map(|load| format!("1,0{load:02}.0")).collect();
    let embed = file(&project, "runs/run/embed.html");
    assert_eq!((embed.texts("table").len(), embed.texts("td b")), (2, figures.clone()));
    let picture = file(&project, "runs/run/matrix.svg");
    assert_eq!(picture.attributes("svg", "width"), ["600"]);
    assert_eq!(picture.texts("text").into_iter().filter(|text| text.starts_with("1,0")).collect::<Vec<_>>(), figures);
}

#[test]
fn a_sweep_gets_a_chart_of_every_depth_and_a_short_matrix() {
    let depth = |step: u64| match step {
        7 => gap(step * 256, 1, "failed", "crashed"),
        _ => cell(step * 256, 1, 400.0 - step as f64),
    };
    let prefill = |step: u64| with(cell(step * 256, 1, 2000.0), json!({ "phase": "prefill" }));
    let project = project_with(&(0..250).map(depth).chain((0..250).map(prefill)).collect::<Vec<_>>());
    let page = Page::of_run(&project, "run");
    let depths = ["0", "8K", "16K", "24K", "32K", "40K", "48K", "56K", "63,744"];
    assert_eq!(page.texts("#decode tbody th"), depths);
    assert_eq!(page.texts("#prefill tbody th"), depths);
    assert_eq!(
        page.texts("#decode button .m0 b"),
        ["400.0", "368.0", "336.0", "304.0", "272.0", "240.0", "208.0", "176.0", "151.0"]
    );
    let segments =
        page.attributes("#decode .w520 polyline", "points").into_iter().map(|line| line.matches(' ').count() - 1);
    assert_eq!(segments.collect::<Vec<_>>(), [6, 241]);
    assert_eq!(page.rows("#measurements tbody tr").len(), 500);

    let markdown = show(&project, "markdown", &[]);
    assert!(markdown.lines().count() < 20 && markdown.contains("9 of 250 contexts"), "{markdown}");
    assert!(markdown.contains("Left out and not valid: 1 cell."), "{markdown}");
    assert_eq!(file(&project, "runs/run/matrix.svg").texts("polyline").len(), 3);
    assert_eq!(file(&project, "runs/run/embed.html").texts("img").len(), 2);
    assert_eq!(project.rows("results").len(), 500);
}

#[test]
fn a_badge_keeps_its_figure_whole_and_says_when_there_is_a_caveat() {
    let project = Project::new();
    let more = json!({ "model": { "id": "Long-Model-Name-".repeat(9) }, "caveats": ["The GPU was busy."] });
    project.write("results/run.json", run_with(more)).run(&["build"]).exits(0);
    let badge = file(&project, "runs/run/badge.svg");
    let texts = badge.texts("text");
    assert!(texts[0].starts_with("Long-") && texts[0].contains('…'), "{texts:?}");
    assert_eq!(texts[1], "50.0 tok/s decode, 1 request (!)");
    assert!(badge.text("title").ends_with("peak 50.0 tok/s, 1 request at 0 context. The GPU was busy."));
    assert!(badge.attributes("svg", "width")[0].parse::<u32>().unwrap() <= 420);
}

#[test]
fn notes_show_the_picture_beside_them_and_link_to_no_missing_one() {
    let project = project_with(&[cell(0, 1, 50.0)]);
    project.run(&["show", "results/run.json", "--format", "png", "--out", "results/plot.png"]).exits(0);
    project.write(
        "results/run.md",
        "[![The plot](plot.png)](https://example.org/) ![Again](./plot.png) ![Gone](gone.png)",
    );
    let page = Page::of_run(&project, "run");
    assert_eq!(page.attributes("#notes img", "alt"), ["The plot", "Again"]);
    assert_eq!(page.attributes("#notes a", "href"), ["https://example.org/"]);
    assert_eq!(page.text("#notes .prose"), "Gone");
    let site = project.files("site");
    let copy = &site[&format!("runs/run/{}", page.attributes("#notes img", "src")[0])];
    assert_eq!(*copy, std::fs::read(project.path("results/plot.png")).unwrap());
    assert_links_hold(&site);
}

#[test]
fn a_compact_sheet_is_figures_and_one_line_of_cautions() {
    let project = Project::new();
    let queued = with(cell(0, 4, 90.0), json!({ "status": "queued", "reason": "two ran" }));
    let cells = [cell(0, 1, 50.0), cell(0, 1, 52.0), queued, gap(0, 8, "failed", "crashed")];
    project.write("results/run.json", run_with(json!({ "caveats": ["The GPU was busy."], "measurements": cells })));
    let markdown = show(&project, "markdown", &["--compact"]);
    let lines: Vec<&str> = markdown.lines().filter(|line| !line.is_empty()).collect();
    assert!(lines[0].ends_with("Sustained decode · total tok/s across all requests · columns: requests at once"));
    assert!(lines[1].starts_with("> **Note:** The GPU was busy. Queued: the server did not hold"), "{markdown}");
    let figures = "| **0** | 51.0 | 90.0<br><sub>Queued</sub> | *Failed* |";
    assert_eq!(lines[2..], ["| Context | 1 | 4 | 8 |", "|:--|--:|--:|--:|", figures]);
}

#[test]
fn a_folders_table_links_to_its_runs_once_the_site_has_an_address() {
    let project = project_with(&[cell(0, 1, 50.0)]);
    let marker = |form: &str| format!("<!-- speedmatrix: results format={form} -->\n<!-- /speedmatrix -->\n");
    let embedded = |form: &str| {
        project.write("README.md", marker(form)).run(&["embed", "README.md"]).exits(0);
        project.read("README.md")
    };
    assert!(embedded("markdown").contains("| run | 50.0 (0 × 1) |"));
    project.write("results/speedmatrix.toml", "[site]\nbase_url = 'https://example.org/speed(2)'");
    assert!(embedded("markdown").contains("| [run](https://example.org/speed%282%29/runs/run/) | 50.0 (0 × 1) |"));
    assert_eq!(Page::parse(&embedded("html")).attributes("td a", "href"), ["https://example.org/speed(2)/runs/run/"]);
}
