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
    assert_eq!(
        study.texts(".answer")[1],
        "cuda has the fastest decode, 73% ahead of vulkan, averaged over the 2 tests that both ran."
    );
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
        "batch for finch: batch 512 has the fastest decode at 100.0 tok/s, 11% ahead of batch 256."
    );

    measure("finch", 1024, 120.0);
    project.run(&["build"]).exits(0);
    assert_eq!(unasked(&project), slugs);
    assert!(page(&project, "").text(".answer").contains("batch 1024 has the fastest"));

    project.write("results/speedmatrix.toml", "[site]\nauto_studies = false").run(&["build"]).exits(0);
    assert!(unasked(&project).is_empty());
}

#[test]
fn the_front_page_has_a_row_for_each_setup_fastest_first() {
    let project = backends();
    project.run(&["build"]).exits(0);
    let front = page(&project, "");
    assert_eq!(front.texts("#overview tbody th"), ["finch cuda", "finch vulkan", "heron vulkan", "heron cuda"]);
    assert_eq!(front.texts("#overview td.best b"), ["★ 100.0", "★ 600.0"]);
    assert!(!front.has("#overview .cautions"));

    add(&project, "other", json!({ "model": "wren", "tool": "another" }), &[decode(0, 1, 500.0)]);
    project.run(&["build"]).exits(0);
    assert!(page(&project, "").text("#overview .cautions").contains("Methods differ"));
}

#[test]
fn runs_that_differ_only_in_their_names_stay_apart_on_the_front_page() {
    let project = Project::new();
    for (name, total) in [("plain", 100.0), ("drafted", 150.0), ("tuned", 101.0), ("both", 160.0)] {
        add(&project, name, json!({ "model": "m" }), &[decode(0, 1, total)]);
    }
    project.run(&["build"]).exits(0);
    assert_eq!(page(&project, "").texts("#overview tbody th"), ["both", "drafted", "tuned", "plain"]);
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
fn the_front_page_answers_for_its_first_column_whatever_else_the_setups_ran() {
    let project = Project::new();
    add(&project, "a", json!({ "model": "finch" }), &[decode(0, 1, 100.0), decode(0, 8, 200.0)]);
    add(&project, "b", json!({ "model": "heron" }), &[decode(0, 1, 80.0), decode(0, 8, 600.0)]);
    add(&project, "c", json!({ "model": "wren" }), &[decode(0, 1, 60.0), decode(0, 8, 300.0)]);
    add(&project, "d", json!({ "model": "swift" }), &[decode(0, 8, 900.0)]);
    project.run(&["build"]).exits(0);
    assert_eq!(
        page(&project, "").text(".answer"),
        "finch has the fastest decode at 100.0 tok/s, 25% ahead of heron, among the 3 setups measured at 0 context and 1 request. \
         Another setup leads in one other test."
    );
}

#[test]
fn a_site_of_three_runs_says_what_won_by_name_and_how_they_differed() {
    let project = Project::new();
    add(&project, "plain", json!({ "model": "m", "tool": "one" }), &[decode(0, 1, 120.0)]);
    add(&project, "short", json!({ "model": "m", "tool": "two" }), &[decode(0, 1, 100.0)]);
    add(&project, "long", json!({ "model": "m", "tool": "two" }), &[decode(0, 1, 90.0)]);
    project.run(&["build"]).exits(0);
    let front = page(&project, "");
    assert!(front.text(".answer").starts_with("plain has the fastest decode at 120.0 tok/s, 20% ahead of short"));
    assert!(front.text(".cautions").contains("Methods differ"));
    assert!(!front.has("table.study"));
}

#[test]
fn where_one_option_varies_at_a_time_a_row_names_only_that_option() {
    let project = Project::new();
    let usual = json!({ "model": "m", "batch": 512, "layers": 24, "threads": 8, "slots": 1 });
    add(&project, "usual", usual.clone(), &[noisy(20.0, 0.1)]);
    for (key, total) in [("layers", 30.0), ("batch", 21.0), ("threads", 19.0), ("slots", 18.0)] {
        add(&project, key, with(usual.clone(), json!({ key: 32 })), &[noisy(total, 0.1)]);
    }
    project.run(&["build"]).exits(0);
    let front = page(&project, "");
    assert_eq!(
        front.texts("#overview tbody th"),
        ["layers 32", "batch 32", "usual settings", "threads 32", "slots 32"]
    );
    assert_eq!(front.text("#overview thead th:first-child"), "unless stated: batch 512, layers 24, slots 1, threads 8");
    // Each of the site's own studies holds two runs in five, and so does not speak for it.
    assert!(front.text(".answer").starts_with("layers 32 has the fastest decode at 30.0 tok/s, 43% ahead of batch 32"));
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
    assert!(front.text(".answer").starts_with("Batch: batch 12 has the fastest decode at 120.0 tok/s"));
    assert_eq!(front.texts("#lead tbody th"), ["1", "2", "3", "4", "5", "6", "7", "12"]);
    assert_eq!(front.text("#lead .links"), "All 12 rows");
    assert!(front.text(".sub").ends_with("12 values of batch · hardware not recorded"));
}
