//! The front page, and the pages of models and machines.

use serde_json::{Value, json};

use super::{gap, with};
use crate::page::{Page, assert_links_hold};
use crate::support::{Project, Row, cell};

pub fn prefill(context: u64, total: f64) -> Value {
    json!({ "phase": "prefill", "context_tokens": context, "concurrency": 1, "status": "valid", "total_tok_s": total })
}

pub fn add(project: &Project, name: &str, params: Value, cells: &[Value]) {
    let run = json!({ "format": "speedmatrix", "version": 1, "params": params, "measurements": cells });
    project.write(&format!("results/{name}.json"), run.to_string());
}

pub fn built(project: &Project, folder: &str) -> Page {
    project.run(&["build"]).exits(0);
    page(project, folder)
}

pub fn page(project: &Project, folder: &str) -> Page {
    Page::parse(&project.read(&format!("site/{folder}index.html")))
}

pub fn data(project: &Project, folder: &str, fields: &str) -> Vec<String> {
    let text = project.read(&format!("site/{folder}data.csv"));
    let line = |row: Row| fields.split(' ').map(|field| row[field].as_str()).collect::<Vec<_>>().join(" ");
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(|row| line(row.unwrap()).trim().to_owned()).collect()
}

/// finch in two quantizations and heron in one, each on two backends. vulkan loses its device with heron at 32K.
fn shelf() -> Project {
    let project = Project::new();
    for (model, size, backend, short, long, prompt) in [
        ("finch-8B-Q4_K_M", 4.9, "cuda", 100.0, 70.0, 2000.0),
        ("finch-8B-Q4_K_M", 4.9, "vulkan", 90.0, 60.0, 2500.0),
        ("finch-8B-Q8_0", 8.5, "cuda", 60.0, 45.0, 1900.0),
        ("finch-8B-Q8_0", 8.5, "vulkan", 50.0, 40.0, 2400.0),
        ("heron-70B-Q4_K_M", 42.5, "cuda", 15.0, 11.0, 300.0),
        ("heron-70B-Q4_K_M", 42.5, "vulkan", 15.2, 0.0, 350.0),
    ] {
        let params = json!({ "model": model, "weights_gb": size, "backend": backend, "gpu": "L40S" });
        let long = if long > 0.0 { cell(32768, 1, long) } else { gap(32768, 1, "failed", "device lost") };
        add(&project, &format!("{model}_{backend}"), params, &[cell(0, 1, short), long, prefill(512, prompt)]);
    }
    project
}

#[test]
fn the_front_page_says_what_was_tested_and_gives_each_weights_one_setup() {
    let project = shelf();
    let front = built(&project, "");
    assert_eq!(front.text(".answer"), "2 models of 5 to 43 GB on L40S decode at 15.0 to 100.0 tok/s for one user.");
    assert_eq!(
        front.rows("#overview tr"),
        [
            "Model | Quantization | Weights | Setup | Decode empty context | Decode at 32K | Prefill 512 tokens",
            "finch-8B | Q4_K_M | 4.9 GB | cuda (best of 2) | 100.0 | 70.0 | 2,000.0",
            "finch-8B | Q8_0 | 8.5 GB | cuda (best of 2) | 60.0 | 45.0 | 1,900.0",
            // vulkan is a little faster, but ties, and has no figure at 32K.
            "heron-70B | Q4_K_M | 42.5 GB | cuda (2 of 2 tie) | 15.0 | 11.0 | 300.0",
        ]
    );
    assert!(!front.has("#overview td.best"));
    assert_eq!(front.attributes("#overview tbody th", "data-folded")[0], "Q4_K_M · 4.9 GB · cuda (best of 2)");
    assert_eq!(front.texts(".growth .w1040 a").len(), 3);
    assert_eq!(front.rows("#failures tbody tr"), ["heron-70B · Q4_K_M | vulkan | Decode at 32K | Device lost"]);
    for folder in ["models/", "studies/at-a-glance/", "machines/l40s/"] {
        assert_eq!(page(&project, folder).rows("#overview tr"), front.rows("#overview tr"), "{folder}");
    }
    assert_eq!(data(&project, "studies/at-a-glance/", "setup value")[..3], ["cuda 100", "cuda 70", "cuda 2000"]);
    assert_links_hold(&project.files("site"));
}

#[test]
fn findings_and_failures_stand_above_the_table() {
    let front = built(&shelf(), "");
    assert_eq!(front.texts(".findings .card > a"), ["cuda", "vulkan", "1 of 6 runs"]);
    assert_eq!(front.texts(".findings p")[2], "Device lost.");
}

#[test]
fn failures_are_laid_to_what_most_of_them_share() {
    let project = Project::new();
    for (number, model) in ["finch", "heron", "wren", "swift"].into_iter().enumerate() {
        let speed = [cell(0, 1, 50.0 + number as f64)];
        add(&project, &format!("{model}_cuda"), json!({ "model": model, "backend": "cuda" }), &speed);
        let failed = [gap(0, 1, "failed", "out of memory")];
        let cells = if number == 0 { &speed } else { &failed };
        add(&project, &format!("{model}_sycl"), json!({ "model": model, "backend": "sycl" }), cells);
    }
    let card = built(&project, "").texts(".findings .card").pop().unwrap();
    assert_eq!(card, "Failures sycl All 3 runs with a failure used it: out of memory.");
}

#[test]
fn a_models_setups_compete_among_equal_weights() {
    let project = shelf();
    let finch = built(&project, "models/finch-8b/");
    assert_eq!(
        finch.text(".answer"),
        "Fastest as Q4_K_M with cuda: 100.0 tok/s for one user, and 70.0 at 32K. With vulkan, it reads prompts 25% faster."
    );
    assert_eq!(finch.texts("td.best b"), ["★ 100.0", "★ 70.0", "★ 2,500.0", "★ 60.0", "★ 45.0", "★ 2,400.0"]);
    let starred = data(&project, "models/finch-8b/", "best value").into_iter().filter(|it| it.starts_with("true"));
    assert_eq!(Vec::from_iter(starred), ["100", "70", "2500", "60", "45", "2400"].map(|it| format!("true {it}")));
    assert!(finch.text(".growth").contains("Decode tok/s, each on its best setup"));
    assert_eq!(finch.texts("#runs tbody a").len(), 4);
    assert_eq!(page(&project, "models/heron-70b/").texts("td.fail"), ["Device lost"]);
    for file in ["table.md", "table.svg", "chart.svg", "embed.html"] {
        assert!(project.read(&format!("site/models/finch-8b/{file}")).replace('\\', "").contains("Q8_0"), "{file}");
    }
}

#[test]
fn a_figure_of_another_test_says_so() {
    let project = Project::new();
    for (name, model, context, total) in
        [("a", "finch", 0, 50.0), ("b", "finch", 1024, 60.0), ("c", "heron", 0, 20.0), ("d", "wren", 2048, 90.0)]
    {
        add(&project, name, json!({ "model": model, "backend": name }), &[cell(context, 1, total)]);
    }
    assert_eq!(built(&project, "").texts("#overview td.even"), ["90.0 at 2K", "50.0", "20.0"]);
}

#[test]
fn a_figure_of_another_tool_says_so() {
    let project = Project::new();
    for (model, tool, total) in [("a", "one", 40.0), ("b", "one", 30.0), ("c", "one", 20.0), ("d", "two", 10.0)] {
        add(&project, model, json!({ "model": model, "tool": tool }), &[cell(0, 1, total)]);
    }
    let front = built(&project, "");
    assert_eq!(front.texts("#overview td.even"), ["40.0", "30.0", "20.0", "10.0 two"]);
    assert!(front.text("#overview .cautions").contains("Methods differ"));
}

#[test]
fn a_column_that_few_rows_have_is_left_out() {
    let project = Project::new();
    for number in 1..=5 {
        let cells = [cell(0, 1, 10.0), cell(0, 8, 60.0), cell(0, 16, 50.0), prefill(512, 100.0)];
        add(&project, &format!("m{number}"), json!({ "model": number }), &cells[..if number == 1 { 4 } else { 3 }]);
    }
    let front = built(&project, "");
    assert_eq!(front.rows("#overview thead tr"), ["Model | Decode empty context | Peak 8 users"]);
    assert!(page(&project, "models/1/").text("#overview thead").contains("Prefill"));
}

#[test]
fn prefill_at_a_depth_is_called_what_it_is() {
    let project = Project::new();
    let line =
        |test: &str, speed: f64| format!("| finch 8B Q8_0 | 8 GiB | 8 B | CUDA | 99 | {test} | {speed} ± 0.1 |\n");
    let head = "| model | size | params | backend | ngl | test | t/s |\n| --- | --- | --- | --- | --- | --- | --- |\n";
    let tests = [("pp2048", 900.0), ("tg32", 50.0), ("pp2048 @ d32768", 400.0), ("tg32 @ d32768", 30.0)];
    project.write("results/run.md", head.to_owned() + &tests.map(|(test, speed)| line(test, speed)).concat());
    assert_eq!(
        built(&project, "models/finch-8b/").texts("th.figure"),
        ["Decode empty context", "Decode at 32K", "Prefill 2K tokens", "Prefill 2K on top of 32K"]
    );
}

fn two_machines() -> Project {
    let project = Project::new();
    for (model, gpu, total) in [
        ("finch-Q4_0", "L40S", 150.0),
        ("finch-Q8_0", "L40S", 90.0),
        ("finch-Q8_0", "T4", 30.0),
        ("heron-Q8_0", "L40S", 20.0),
        ("heron-Q8_0", "T4", 16.0),
        ("wren-Q8_0", "T4", 300.0),
    ] {
        add(&project, &format!("{gpu}/{model}"), json!({ "model": model, "gpu": gpu }), &[cell(0, 1, total)]);
    }
    project
}

#[test]
fn machines_are_compared_only_on_the_weights_that_they_share() {
    let project = two_machines();
    let finch = built(&project, "models/finch/");
    assert_eq!(
        finch.text(".answer"),
        "Fastest on L40S as Q4_0: 150.0 tok/s for one user. As Q8_0, that machine is 3.0 times as fast as T4."
    );
    assert_eq!(finch.texts(".lineup h2"), ["Setups on L40S", "Setups on T4"]);
    assert!(page(&project, "models/heron/").text(".answer").ends_with("that machine is 25% faster than T4."));
    let machines = page(&project, "machines/");
    assert!(machines.text(".answer").starts_with("L40S "));
    assert_eq!(
        data(&project, "machines/", "base_model machine value best")[..2],
        ["finch L40S 90 true", "finch T4 30"]
    );
    assert_eq!(page(&project, "").texts(".findings .card > a"), ["L40S"]);
    assert!(!machines.text("table").contains("wren"));
    assert_eq!(page(&project, "machines/t4/").texts("#overview tbody th"), ["wren", "finch", "heron"]);
}

#[test]
fn every_run_leads_to_its_model_and_its_machine() {
    let project = two_machines();
    add(&project, "bare", json!({}), &[cell(0, 1, 5.0)]);
    add(&project, "plus", json!({ "model": "heron+" }), &[cell(0, 1, 5.0)]);
    let built = project.run(&["build", "--strict", "--base-url", "https://example.org/"]).exits(0);
    built.says("2 of 8 runs name no machine").says("1 of 8 runs names no model");
    let links = |slug: &str| page(&project, &format!("runs/{slug}/")).attributes("#topics a", "href");
    assert_eq!(links("bare"), ["../../models/unnamed-model/index.html"]);
    assert_eq!(links("plus"), ["../../models/heron-plus/index.html"]);
    let run = page(&project, "models/wren/").attributes("#runs tbody a", "href").remove(0);
    assert_eq!(links(run.split('/').nth(3).unwrap()), ["../../models/wren/index.html", "../../machines/t4/index.html"]);
    for folder in ["models/", "models/wren/", "machines/", "machines/t4/", "studies/at-a-glance/"] {
        assert!(project.read("site/sitemap.xml").contains(&format!("https://example.org/{folder}<")), "{folder}");
    }
    assert_links_hold(&project.files("site"));
}

#[test]
fn a_site_of_one_model_opens_as_its_page_does() {
    let project = Project::new();
    for (name, total) in [("plain", 100.0), ("drafted", 150.0), ("tuned", 104.0), ("both", 160.0)] {
        add(&project, name, json!({ "model": "m" }), &[cell(0, 1, total)]);
    }
    let front = built(&project, "");
    assert_eq!(front.texts("#overview tbody th"), ["both", "drafted", "tuned", "plain"]);
    assert_eq!(front.text(".answer"), "Fastest with both: 160.0 tok/s for one user. That is 6.7% ahead of drafted.");
    assert_eq!(front.text(".answer"), page(&project, "models/m/").text(".answer"));
    assert!(front.text(".sub").starts_with("m · 4 runs"));
}

#[test]
fn a_site_of_three_runs_has_a_sentence_and_its_cautions_but_no_table() {
    let project = Project::new();
    add(&project, "a", json!({ "model": "finch", "tool": "one" }), &[cell(0, 1, 120.0)]);
    add(&project, "b", json!({ "model": "heron", "tool": "two" }), &[cell(0, 1, 100.0)]);
    add(&project, "c", json!({ "model": "wren", "tool": "two" }), &[gap(0, 1, "failed", "crashed")]);
    let front = built(&project, "");
    assert_eq!(front.text(".answer"), "3 models were tested. 2 of them decode at 100.0 to 120.0 tok/s for one user.");
    assert!(front.text(".cautions").contains("Methods differ"));
    assert!(!front.has("table.study"));
    assert_eq!(page(&project, "models/wren/").text(".answer"), "No test gave a valid speed: crashed.");
}

#[test]
fn the_owners_study_opens_the_page_and_the_models_follow() {
    let project = shelf();
    project.write("results/speedmatrix.toml", "[[study]]\nname = 'Backends'\nrows = 'model'\ncolumns = 'backend'");
    let front = built(&project, "");
    let answers = front.texts(".answer");
    assert!(answers[0].starts_with("Backends") && answers[1].starts_with("2 models"), "{answers:?}");
    assert_eq!(front.texts("#overview tbody tr").len(), 3);
}

#[test]
fn show_adds_parameters_as_columns_and_a_wrong_key_is_told_in_the_terminal() {
    let project = shelf();
    project.write("results/heron-70B-Q4_K_M_cuda.toml", "[params]\nscore = 81.5");
    project.write("results/speedmatrix.toml", "[site]\nshow = ['score', 'scor']");
    project.run(&["build", "--strict"]).exits(1).says("names `scor`, which no run has; did you mean `score`?");
    let rows = page(&project, "").rows("#overview tr");
    assert!(rows[0].contains("| Setup | Score | Decode") && rows[1].contains("| — |") && rows[3].contains("| 81.5 |"));
}

#[test]
fn the_newest_day_stands_in_the_table_and_the_older_in_the_list_of_runs() {
    let project = Project::new();
    for (day, total) in [("2026-01-01", 50.0), ("2026-02-01", 40.0)] {
        let run = json!({ "format": "speedmatrix", "version": 1, "model": { "id": "m" }, "hardware": { "gpu": "T4" } });
        let run = with(run, json!({ "engine": { "name": "vllm" } }));
        let run = with(run, json!({ "date": day, "measurements": [cell(0, 1, total)] }));
        project.write(&format!("results/{day}/run.json"), run.to_string());
    }
    let model = built(&project, "models/m/");
    assert_eq!(model.texts("#overview td.even"), ["40.0"]);
    assert_eq!(model.texts("#runs tbody td:last-child"), ["2026-02-01", "2026-01-01"]);
    assert!(model.text("#history").contains("−20"));
}

#[test]
fn markers_give_the_tables_of_the_pages() {
    let project = two_machines();
    project.run(&["build"]).exits(0);
    let embed = |options: &str| {
        project.write("README.md", format!("<!-- speedmatrix: results {options} -->\n<!-- /speedmatrix -->\n"));
        project.run(&["embed", "README.md"])
    };
    for (options, folder) in [
        ("model=Finch", "models/finch"),
        ("machine=t4", "machines/t4"),
        ("study=\"At a glance\"", "studies/at-a-glance"),
    ] {
        embed(options).exits(0);
        assert!(
            project.read("README.md").contains(project.read(&format!("site/{folder}/table.md")).trim()),
            "{options}"
        );
    }
    assert!(page(&project, "models/finch/").text("#embed").contains("<!-- speedmatrix: results model=finch -->"));
    embed("model=finch format=chart").exits(0);
    assert_eq!(project.read("README-finch-chart.svg"), project.read("site/models/finch/chart.svg"));
    embed("model=fnich").exits(2).says("no model is named \"fnich\"; there is finch, heron and wren");
    embed("machine=t4 metric=ttft").exits(2).says("remove `metric`");
    let glance = project.run(&["study", "--name", "At a glance", "--format", "csv"]).exits(0);
    assert_eq!(glance.stdout, project.read("site/studies/at-a-glance/data.csv"));
    let changed = project.run(&["study", "--name", "At a glance", "--metric", "ttft", "--format", "csv"]).exits(0);
    assert!(changed.rows().iter().all(|row| row["metric"] == "ttft"));
}

#[test]
fn a_draft_is_on_no_page_of_a_model_or_a_machine() {
    let project = two_machines();
    project.write("results/T4/wren-Q8_0.toml", "draft = true").run(&["build"]).exits(0);
    for (name, bytes) in project.files("site") {
        assert!(!name.contains("wren") && !String::from_utf8_lossy(&bytes).contains("wren"), "{name}");
    }
}

#[test]
fn a_column_of_two_tests_is_split_so_that_its_setups_can_compete() {
    let project = Project::new();
    for (backend, context, total) in [("a", 0, 50.0), ("b", 0, 40.0), ("c", 1024, 60.0)] {
        add(&project, backend, json!({ "model": "m", "backend": backend }), &[cell(context, 1, total)]);
    }
    assert_eq!(
        built(&project, "models/m/").rows("#overview tr"),
        ["Setup | Decode empty context | Decode at 1K", "a | ★ 50.0 | —", "b | 40.0 −20% | —", "c | — | 60.0"]
    );
}

#[test]
fn a_sweep_of_output_lengths_is_one_setup_at_the_usual_length() {
    let project = Project::new();
    for (backend, pace) in [("cuda", 100.0), ("vulkan", 80.0)] {
        let row = |(tokens, share): (u32, f64)| {
            let row =
                json!({ "model_filename": "m.gguf", "backends": backend, "build_commit": "abc1234", "n_prompt": 0 });
            with(row, json!({ "n_gen": tokens, "avg_ts": pace * share, "stddev_ts": 0.1, "avg_ns": 1e9 }))
        };
        project
            .write(&format!("results/{backend}.json"), json!([(1, 1.1), (128, 1.0), (2048, 0.8)].map(row)).to_string());
    }
    let model = built(&project, "models/m/");
    assert_eq!(model.texts("#overview tbody b"), ["★ 100.0", "80.0"]);
    assert_eq!(
        model.text(".legend"),
        "Max output: the table has 128 tokens. The list of runs also has 1 token and 2,048 tokens."
    );
    assert_eq!(model.texts("#runs tbody a").len(), 6);
}

#[test]
fn the_workloads_of_one_setup_share_its_row_and_do_not_compete() {
    let project = Project::new();
    project.write("results/speedmatrix.toml", "pattern = '*/*-{workload}'");
    for (setup, pace) in [("plain", 50.0), ("drafted", 80.0)] {
        add(&project, &format!("{setup}/60-chat"), json!({ "model": "m" }), &[cell(0, 1, pace)]);
        add(&project, &format!("{setup}/70-rag"), json!({ "model": "m" }), &[cell(8192, 1, pace - 10.0)]);
    }
    assert_eq!(
        built(&project, "").rows("#overview tbody tr"),
        ["drafted | ★ 80.0 | ★ 70.0", "plain | 50.0 −38% | 40.0 −43%"]
    );
}

#[test]
fn a_median_of_repeats_leads_to_the_run_that_came_nearest() {
    let project = Project::new();
    for (folder, total) in [("20260101-090000", 15.0), ("20260101-090500", 19.0), ("20260101-091000", 18.0)] {
        add(&project, &format!("{folder}/result"), json!({ "model": "m" }), &[cell(0, 1, total)]);
    }
    project.run(&["build"]).exits(0);
    assert_eq!(data(&project, "models/m/", "value run"), ["18 20260101-091000--result"]);
}

#[test]
fn a_finding_that_leaves_out_the_fastest_setup_is_no_headline() {
    let project = Project::new();
    for (backend, tuned, total) in [("cuda", "no", 100.0), ("vulkan", "no", 80.0), ("sycl", "yes", 150.0)] {
        add(&project, backend, json!({ "model": "m", "backend": backend, "tuned": tuned }), &[cell(0, 1, total)]);
    }
    let front = built(&project, "");
    assert!(front.text(".answer").starts_with("Fastest with sycl: 150.0 tok/s"), "{}", front.text(".answer"));
    assert!(!front.has("#studies") && !page(&project, "models/m/").has(".findings .card"));
    let is_told = |bytes: &[u8]| String::from_utf8_lossy(bytes).contains("A faster setup is left out");
    assert!(project.files("site").iter().any(|(name, bytes)| name.contains("backend-for-m") && is_told(bytes)));
}

#[test]
fn settings_that_must_match_get_no_card_each() {
    let project = Project::new();
    let types = ["f16", "q8", "q4"];
    for (keys, values) in types.into_iter().flat_map(|keys| types.map(|values| (keys, values))) {
        let total = if keys == values { 800.0 } else { 40.0 } + if keys == "q4" { 10.0 } else { 0.0 };
        let params = json!({ "model": "m", "type_k": keys, "type_v": values });
        add(&project, &format!("{keys}-{values}"), params, &[prefill(512, total), prefill(4096, total)]);
    }
    add(&project, "more", json!({ "model": "m", "type_k": "q4", "type_v": "q5" }), &[prefill(512, 90.0)]);
    add(&project, "less", json!({ "model": "m", "type_k": "q8", "type_v": "q5" }), &[prefill(512, 30.0)]);
    let cards = built(&project, "").texts(".findings .card");
    assert!(cards.iter().all(|card| !card.contains("type_k, for")), "{cards:?}");
    assert!(project.files("site").keys().any(|name| name.contains("type_k-for-m")));
}

#[test]
fn a_total_for_several_users_does_not_fill_a_gap_in_the_figures_for_one() {
    let project = Project::new();
    let for_two = with(prefill(16384, 9000.0), json!({ "concurrency": 2 }));
    add(&project, "a", json!({ "model": "a" }), &[prefill(512, 300.0), for_two]);
    for model in ["b", "c", "d"] {
        add(&project, model, json!({ "model": model }), &[prefill(512, 200.0), prefill(16384, 100.0)]);
    }
    assert_eq!(built(&project, "").rows("#overview tbody tr")[0], "a | 300.0 | —");
}

#[test]
fn split_columns_go_from_short_to_long() {
    let project = Project::new();
    for (backend, prompt) in [("a", 4096), ("b", 4096), ("c", 4096), ("d", 1024)] {
        let cells = [cell(0, 1, 50.0), prefill(prompt, 900.0)];
        add(&project, backend, json!({ "model": "m", "backend": backend }), &cells);
    }
    assert_eq!(built(&project, "").texts("th.figure")[1..], ["Prefill 1K tokens", "Prefill 4K tokens"]);
}

#[test]
fn served_names_label_setups_by_the_fields_in_which_they_differ() {
    let project = Project::new();
    for (name, model, total) in [("a", "lab:finch-8B-Q8_0", 50.0), ("b", "lab:rocm:finch-8B-Q8_0", 60.0)] {
        add(&project, name, json!({ "model": model }), &[cell(0, 1, total)]);
    }
    assert_eq!(built(&project, "models/finch-8b/").texts("#overview tbody th"), ["rocm", "default"]);
}

fn llama_bench(project: &Project, name: &str, test: Value) {
    let row = json!({ "model_filename": "m.gguf", "backends": "CUDA", "build_commit": "abc1234", "avg_ns": 1e9 });
    project.write(
        &format!("results/{name}.json"),
        json!([with(with(row, json!({ "stddev_ts": 0.1 })), test)]).to_string(),
    );
}

#[test]
fn runs_of_one_setup_are_named_by_their_contexts() {
    let project = Project::new();
    for depth in [32768, 65536] {
        let test = json!({ "n_prompt": 0, "n_gen": 32, "n_depth": depth, "avg_ts": 20.0 });
        llama_bench(&project, &format!("cuda_longctx{depth}"), test);
    }
    let mut names = built(&project, "models/m/").texts("#runs tbody a");
    names.sort();
    assert_eq!(names, ["32K context", "64K context"]);
}

#[test]
fn a_file_named_for_its_decode_test_shares_a_row_with_its_prefill() {
    let project = Project::new();
    llama_bench(&project, "cuda-tg128", json!({ "n_prompt": 0, "n_gen": 128, "avg_ts": 50.0 }));
    llama_bench(&project, "cuda-prefill", json!({ "n_prompt": 512, "n_gen": 0, "avg_ts": 900.0 }));
    let rows = built(&project, "models/m/").rows("#overview tbody tr");
    assert!(rows.len() == 1 && rows[0].ends_with("50.0 | 900.0"), "{rows:?}");
}
