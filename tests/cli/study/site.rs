//! Studies on the site: asked for, unasked, and the front page.

use serde_json::json;

use super::*;
use crate::page::{Page, assert_links_hold};

const SETTINGS: &str = r#"
[[study]]
name = "Backends"
rows = ["model"]
columns = ["backend"]
tabs = ["concurrency"]
notes = "Driver **580**."
"#;

fn page(project: &Project, folder: &str) -> Page {
    Page::parse(&project.read(&format!("site/{folder}index.html")))
}

fn unasked(project: &Project) -> Vec<String> {
    let files = project.files("site/studies");
    files
        .keys()
        .filter_map(|file| file.strip_suffix("/data.csv"))
        .filter(|slug| *slug != "at-a-glance")
        .map(String::from)
        .collect()
}

#[test]
fn a_study_has_its_page_its_files_and_links_both_ways() {
    let project = backends();
    project.write("results/speedmatrix.toml", SETTINGS).run(&["build"]).exits(0);
    let files = project.files("site/studies/backends").into_keys();
    let files: Vec<String> = files.filter(|file| !file.contains("request")).collect();
    assert_eq!(files, ["chart.svg", "data.csv", "embed.html", "index.html", "table.md", "table.svg"]);
    assert_links_hold(&project.files("site"));

    let study = page(&project, "studies/backends/");
    assert_eq!(study.texts("#tab-1-request .keys a"), ["1", "8"]);
    assert_eq!(study.texts(".answer")[1], "cuda decodes fastest on both models. It leads vulkan by up to 2.0 times.");
    assert_eq!(study.texts("td.best b"), ["★ 100.0", "★ 50.0", "★ 600.0", "★ 240.0"]);
    assert_eq!(study.attributes("td.best a", "href")[1], "../../runs/heron-vulkan/index.html");
    assert_eq!(study.text("#tab-8-requests .prose strong"), "580");
    assert!(project.read("site/studies/backends/table.md").contains("Driver 580."));
    assert!(Page::of_run(&project, "heron-cuda").has("a[href='../../studies/backends/index.html']"));
    assert_eq!(
        project.read("site/studies/backends/data.csv"),
        super::study(&project, "--name Backends --format csv").stdout
    );
}

#[test]
fn tabs_of_two_keys_have_a_switch_each_that_keeps_the_other_where_it_can() {
    let project = Project::new();
    for (backend, total) in [("cuda", 100.0), ("vulkan", 80.0)] {
        let cells =
            [(0, 1), (0, 8), (8192, 1), (8192, 4), (8192, 8)].map(|(context, load)| decode(context, load, total));
        add(&project, backend, json!({ "backend": backend }), &cells);
    }
    let settings = "[[study]]\nname = \"B\"\nrows = [\"backend\"]\ntabs = [\"phase\", \"context\", \"concurrency\"]";
    project.write("results/speedmatrix.toml", settings).run(&["build"]).exits(0);
    let study = page(&project, "studies/b/");
    let switches = |tab: &str| {
        let links = format!("#tab-decode-{tab} .keys a");
        let choices = study.texts(&links).into_iter().zip(study.attributes(&links, "href"));
        let choices = choices.map(|(value, target)| format!("{value}>{target}"));
        choices
            .collect::<Vec<_>>()
            .join(" ")
            .replace("#tab-decode-", "")
            .replace("-context", "")
            .replace("-requests", "")
    };
    assert_eq!(switches("0-context-8-requests"), "0>0-8 8K>8k-8 1>0-1-request 8>0-8");
    assert_eq!(switches("8k-context-4-requests"), "0>0-1-request 8K>8k-4 1>8k-1-request 4>8k-4 8>8k-8");
    assert_eq!(study.texts("#tab-decode-8k-context-4-requests [aria-current]"), ["8K", "4"]);
}

#[test]
fn a_wrong_study_is_damage_and_the_rest_is_built() {
    let project = backends();
    project.write("results/speedmatrix.toml", SETTINGS.replace("\"backend\"", "\"bakend\""));
    project
        .run(&["build"])
        .exits(1)
        .says("speedmatrix.toml")
        .says("[[study]] \"Backends\"")
        .says("did you mean `backend`?");
    assert!(project.path("site/runs/finch-cuda/index.html").exists());
}

#[test]
fn a_parameter_that_varies_gets_a_study_at_an_address_that_stays() {
    let project = Project::new();
    let measure = |model: &str, batch: u32, total: f64| {
        add(
            &project,
            &format!("{model}{batch}"),
            json!({ "model": model, "gpu": "L40S", "batch": batch }),
            &[noisy(total, 1.0)],
        );
    };
    measure("finch", 256, 90.0);
    measure("finch", 512, 100.0);
    measure("heron", 128, 500.0);
    project.run(&["build"]).exits(0);
    let slugs = unasked(&project);
    assert_eq!(slugs.len(), 1);
    assert_eq!(
        page(&project, "").text(".answer"),
        "batch for finch: batch 512 decodes fastest at 100.0 tok/s, 11% ahead of batch 256."
    );

    measure("finch", 1024, 120.0);
    project.run(&["build"]).exits(0);
    assert_eq!(unasked(&project), slugs);
    assert!(page(&project, &format!("studies/{}/", slugs[0])).text(".answer").contains("batch 1024 decodes fastest"));

    project.write("results/speedmatrix.toml", "[site]\nauto_studies = false").run(&["build"]).exits(0);
    assert!(unasked(&project).is_empty());
}

#[test]
fn a_site_of_three_runs_and_its_drafts_have_no_overview() {
    let project = backends();
    project.write("results/heron-vulkan.toml", "draft = true").run(&["build"]).exits(0);
    assert!(!page(&project, "").has("#overview"));
    assert!(project.files("site").values().all(|bytes| !String::from_utf8_lossy(bytes).contains("heron-vulkan")));
    assert_eq!(table(&project, "--rows model,backend --where concurrency=1", "value"), ["100", "80", "40"]);
}

#[test]
fn a_setup_that_ran_a_test_with_another_output_length_is_not_called_unmeasured() {
    let project = Project::new();
    for (backend, output_tokens, total) in [("a", 128, 90.0), ("b", 128, 80.0), ("c", 128, 70.0), ("d", 512, 60.0)] {
        let params = json!({ "model": "m", "backend": backend, "output_tokens": output_tokens });
        add(&project, backend, params, &[decode(0, 1, total), decode(0, 8, 4.0 * total)]);
    }
    project.run(&["build"]).exits(0);
    let front = page(&project, "");
    assert_eq!(front.texts("#overview tbody tr:last-child b"), ["60.0", "240.0"]);
    assert!(front.text("#overview .cautions").contains("Methods differ"));
}

#[test]
fn the_study_that_opens_the_front_page_shows_its_own_table_with_its_winner() {
    let project = Project::new();
    for batch in 1..=12 {
        add(
            &project,
            &format!("b{batch}"),
            json!({ "model": "m", "batch": batch }),
            &[noisy(10.0 * f64::from(batch), 1.0)],
        );
    }
    project.write("results/speedmatrix.toml", "[[study]]\nname = 'Batch'\nrows = ['batch']").run(&["build"]).exits(0);
    let front = page(&project, "");
    assert!(front.text(".answer").starts_with("Batch: batch 12 decodes fastest at 120.0 tok/s"));
    assert_eq!(front.texts("#lead tbody th"), ["1", "2", "3", "4", "5", "6", "7", "12"]);
    assert_eq!(front.text("#lead .links"), "All 12 rows");
    assert!(front.texts(".sub")[0].ends_with("12 setups · hardware not recorded"));
}
