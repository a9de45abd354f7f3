//! What a table of several runs shows, and the snippets and badges beside it.

use serde_json::json;

use super::*;
use crate::page::{Page, assert_links_hold};

const TABBED: &str = "[[study]]\nname = 'B'\nrows = ['model']\ncolumns = ['backend']\ntabs = ['concurrency']\n";

fn built(project: &Project, settings: &str) -> Page {
    project.write("results/speedmatrix.toml", settings).run(&["build"]).exits(0);
    Page::parse(&project.read("site/studies/b/index.html"))
}

fn embedded(project: &Project, marker: &str) -> String {
    project.write("doc.md", marker).run(&["embed", "doc.md"]).exits(0);
    project.read("doc.md")
}

fn marker_of(page: &Page, section: &str) -> String {
    let marker = page.texts(&format!("{section} code")).into_iter().find(|code| code.starts_with("<!--"));
    marker.unwrap().replace("--> <!--", "-->\n<!--") + "\n"
}

/// Three models on three backends.
fn race() -> Project {
    let project = Project::new();
    let totals =
        [("finch", 4.5, [100.0, 93.0, 40.0]), ("heron", 70.0, [20.0, 20.1, 10.1]), ("wren", 1.2, [0.0, 0.0, 300.0])];
    for (model, size, totals) in totals {
        for (backend, total) in ["cuda", "rocm", "vulkan"].into_iter().zip(totals).filter(|(_, total)| *total > 0.0) {
            let params = json!({ "model": model, "backend": backend, "weights_gb": size, "license": "open" });
            add(
                &project,
                &format!("{model}-{backend}"),
                params,
                &[with(noisy(total, 0.2), json!({ "ttft_ms": 9000.0 / total }))],
            );
        }
    }
    project
}

#[test]
fn a_row_names_its_winner_and_a_cell_its_distance_from_the_best() {
    let page = built(&race(), "[[study]]\nname = 'B'\nrows = ['model']\ncolumns = ['backend']");
    assert_eq!(
        page.rows("table.study tbody tr, table.study tfoot tr"),
        [
            "finch | cuda | ★ 100.0 | 93.0 −7% | 40.0 2.5× lower",
            "heron | rocm +1 tied | ★ 20.0 | ★ 20.1 | 10.1 −50%",
            "wren | vulkan no rival | — | — | 300.0",
            "Best or tied |  | 2 of 2 | 1 of 2 | 0 of 2",
        ]
    );
    assert_eq!(page.attributes("td.best", "title")[0], "± 0.2");
}

#[test]
fn the_first_metric_decides_the_winner_and_a_longer_wait_is_a_factor() {
    let page =
        built(&race(), "[[study]]\nname = 'B'\nrows = ['model']\ncolumns = ['backend']\nmetric = ['ttft', 'total']");
    assert_eq!(page.text("th.winner"), "Winner TTFT");
    assert_eq!(page.texts("tbody .winner")[0], "cuda");
    assert!(page.rows("tbody tr")[0].contains("225 ms 2.5× higher"));
}

#[test]
fn a_row_of_several_tests_is_won_by_a_count() {
    let page = built(&backends(), "[[study]]\nname = 'B'\nrows = ['model']\ncolumns = ['concurrency', 'backend']");
    assert_eq!(page.texts("tbody .winner"), ["cuda 2 of 2", "cuda 1 of 2, +1 tied"]);
}

#[test]
fn rows_that_compete_have_no_winner_column() {
    let page = built(&backends(), "[[study]]\nname = 'B'\nrows = ['model', 'backend']\ncolumns = ['concurrency']");
    assert!(page.has("td.best") && !page.has(".winner"));
}

#[test]
fn parameters_become_columns_and_the_foot_of_a_scatter_chart() {
    let project = race();
    let plan = "[[study]]\nname = 'B'\nrows = ['model']\ncolumns = ['backend']\nshow = ['weights_gb', 'license']\n";
    let page = built(&project, &format!("{plan}chart = 'scatter'\nagainst = 'weights_gb'"));
    assert!(page.rows("tbody tr")[0].starts_with("finch | cuda | 4.5 GB | open | ★ 100.0"));
    assert!(
        project.read("site/studies/b/table.md").contains("| **heron** | rocm<br><sub>+1 tied</sub> | 70 GB | open |")
    );
    let points = page.texts(".w1040 title");
    assert_eq!(points.len(), 7);
    assert!(points.contains(&"finch · rocm: 93.0 at Weights 4.5 GB".into()), "{points:?}");
    assert!(project.read("site/studies/b/chart.svg").contains("against Weights"));

    study(&project, "--rows model --show weigths_gb").exits(2).says("did you mean `weights_gb`?");
    study(&project, "--rows model --chart scatter").exits(2).says("needs `against`");
    study(&project, "--rows model --against license").exits(2).says("none for `license`");
}

#[test]
fn each_tab_has_its_own_files_and_snippets() {
    let project = backends();
    let page = built(&project, TABBED);
    assert_links_hold(&project.files("site"));
    let figures = |file: &str| Page::parse(&project.read(&format!("site/studies/b/{file}"))).texts("td.best b");
    assert_eq!(figures("embed-8-requests.html"), ["★ 600.0", "★ 240.0"]);
    assert_eq!(figures("embed.html"), ["★ 100.0", "★ 50.0"]);
    assert!(project.read("site/studies/b/chart-8-requests.svg").contains("(8 requests)"));
    assert!(page.text("#tab-8-requests .snippets").contains("studies/b/embed-8-requests.html"));

    let text = embedded(&project, &marker_of(&page, "#tab-8-requests"));
    assert!(text.contains("(8 requests)") && text.contains("★ 600.0") && !text.contains("★ 100.0"), "{text}");
    assert_eq!(table(&project, "--name B --tab 1-request", "value"), ["100", "80", "40", "50"]);
    study(&project, "--name B --tab 4").exits(2).says("it has 1-request and 8-requests");
}

#[test]
fn a_head_names_the_phase_where_the_columns_differ_in_it() {
    let project = Project::new();
    let end_to_end = with(decode(0, 1, 70.0), json!({ "phase": "end_to_end" }));
    add(&project, "a", json!({ "model": "finch", "engine": "llama.cpp" }), &[decode(0, 1, 90.0)]);
    add(&project, "b", json!({ "model": "heron", "engine": "vllm" }), &[end_to_end]);
    let page = built(&project, "[[study]]\nname = 'B'\nrows = ['model']\ncolumns = ['engine']");
    assert_eq!(page.texts("thead .figure"), ["llama.cpp sustained decode", "vllm end to end"]);
}

#[test]
fn a_prompt_at_a_depth_is_called_so_and_goes_with_decode_at_that_depth() {
    let project = Project::new();
    let rows = ["pp512", "tg128", "pp2048 @ d32768", "tg128 @ d32768"]
        .map(|test| format!("| finch 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA | 99 | {test} | 50.00 ± 0.10 |\n"));
    let head = "| model | size | params | backend | ngl | test | t/s |\n| --- | --: | --: | --- | --: | --: | --: |\n";
    project.write("results/finch.md", head.to_owned() + &rows.concat());
    let page = built(&project, "[[study]]\nname = 'B'\nrows = ['model']\ntabs = ['phase', 'context']");
    let tab = "#tab-prefill-2k-on-top-of-32k";
    assert_eq!(page.texts(&format!("{tab} [aria-current]")), ["Prefill", "2K on top of 32K"]);
    assert!(page.has(&format!("{tab} .keys a[href='#tab-decode-32k-context']")));
    assert!(page.has(&format!("#tab-decode-32k-context .keys a[href='{tab}']")));
}

#[test]
fn a_runs_marker_embeds_that_run_alone_from_the_real_folder() {
    let project = Project::new();
    let run = |model: &str, total: f64| json!({ "format": "speedmatrix", "version": 1, "model": { "id": model }, "measurements": [decode(0, 1, total)] });
    project.write("our tests/gpu/both.jsonl", format!("{}\n{}\n", run("finch", 111.0), run("heron", 222.0)));
    project.run(&["build", "our tests/gpu"]).exits(0);
    let pages = project.files("site/runs").into_iter().filter(|(file, _)| file.ends_with("index.html"));
    let mut pages = pages.map(|(_, html)| Page::parse(&String::from_utf8_lossy(&html)));
    let marker = marker_of(&pages.find(|page| page.text("h1").starts_with("heron")).unwrap(), "#embed");
    assert!(marker.starts_with("<!-- speedmatrix: \"our tests/gpu\" run="), "{marker}");
    let text = embedded(&project, &marker);
    assert!(text.contains("222.0") && !text.contains("111.0"), "{text}");
}

#[test]
fn badges_of_one_model_keep_the_part_that_differs() {
    let project = Project::new();
    let setups = [("AWQ", "on"), ("AWQ", "off"), ("NVFP4", "on")];
    for (weights, mtp) in setups {
        let params = json!({ "model": format!("acme/Finch3_5-397B-A17B-Thinking-Preview-2607-{weights}"), "mtp": mtp });
        add(&project, &format!("{}-{mtp}-x", weights.to_lowercase()), params, &[decode(0, 128, 4000.0)]);
    }
    project.run(&["build"]).exits(0);
    for (weights, mtp) in setups {
        let badge = project.read(&format!("site/runs/{}-{mtp}-x/badge.svg", weights.to_lowercase()));
        let name = Page::parse(&badge).texts("text").remove(0);
        assert!(name.starts_with("Finch3_5") && name.ends_with(&format!("{weights} · mtp {mtp}")), "{name}");
    }
}

#[test]
fn a_note_stands_only_under_the_tabs_that_it_is_about() {
    let project = backends();
    let failed =
        json!({ "phase": "decode", "context_tokens": 0, "concurrency": 8, "status": "failed", "reason": "no" });
    add(
        &project,
        "wren-cuda",
        json!({ "model": "wren", "backend": "cuda", "gpu": "L40S" }),
        &[decode(0, 1, 9.0), failed],
    );
    let page = built(&project, TABBED);
    assert!(page.text("#tab-8-requests .legend").contains("Failed"));
    assert!(!page.text("#tab-1-request .legend").contains("Failed"));
}

#[test]
fn a_study_gives_the_command_of_its_winner() {
    let project = Project::new();
    for (batch, total) in [(256, 80.0), (512, 100.0)] {
        let params = json!({ "model": "finch", "batch": batch, "launch_command": format!("serve -b {batch}") });
        add(&project, &format!("b{batch}"), params, &[decode(0, 1, total)]);
    }
    let page = built(&project, "[[study]]\nname = 'B'\nrows = ['batch']");
    assert_eq!(page.rows(".command .code"), ["batch 512 | serve -b 512"]);
}

/// Of a page up to its list of runs.
fn gzipped_kilobytes(project: &Project, page: &str) -> f64 {
    let html = project.read(page);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut gzip, html.split("id=\"tools\"").next().unwrap().as_bytes()).unwrap();
    gzip.finish().unwrap().len() as f64 / 1e3
}

#[test]
fn pages_of_100_models_and_of_200_setups_stay_under_40_kb() {
    let (models, setups) = (Project::new(), Project::new());
    let mut seed = 1_u64;
    let mut cells = || {
        [("decode", 0, 60.0), ("decode", 32768, 40.0), ("prefill", 512, 1500.0), ("prefill", 32768, 500.0)].map(
            |test| {
                seed = seed * 48271 % 0x7fff_ffff;
                let total = test.2 * (0.2 + (seed % 100_000) as f64 / 50_000.0);
                with(
                    noisy(total, total * (seed % 293) as f64 / 1e4),
                    json!({ "phase": test.0, "context_tokens": test.1 }),
                )
            },
        )
    };
    for number in 0..200 {
        let (size, (weights, bytes)) = (number / 2 + 1, [("Q4_K_M", 0.6), ("Q8_0", 1.06)][number % 2]);
        let model = format!("{}-{size}B-Instruct-{weights}", ["Finch3", "Heron-2.5", "wren-4"][size % 3]);
        add(&models, &model, json!({ "model": model, "gpu": "L40S", "weights_gb": size as f64 * bytes }), &cells());
        let params = json!({ "model": format!("Finch-{weights}"), "backend": format!("rocm-7.{}", size % 10), "batch": size / 10 });
        add(&setups, &format!("finch-{weights}-rocm-7.{}-b{}", size % 10, size / 10), params, &cells());
    }
    for (project, page) in [(models, "site/index.html"), (setups, "site/models/finch/index.html")] {
        project.run(&["build"]).exits(0);
        assert_eq!(Page::parse(&project.read(page)).texts("table.study tbody tr").len(), 200);
        let size = gzipped_kilobytes(&project, page);
        assert!(size <= 40.0, "{page} has {size} KB");
    }
}
