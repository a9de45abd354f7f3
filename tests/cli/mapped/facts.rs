use super::{params, project, show};
use crate::support::{Project, cell, result};

const META: &str =
    "[[read]]\nfiles = '**/meta.json'\nparams = { engine_version = '{server.version}', machine = '{box}' }\n";
const SCORES: &str = "[[read]]\nfiles = 'quality.csv'\nmatch = ['base_model', 'quantization']\n\
                      params = { base_model = '{model}', quantization = '{quant}', score = '{pass}' }\n";

fn with_runs(project: Project, runs: &[(&str, &str)]) -> Project {
    for ((name, model), speed) in runs.iter().zip(50..) {
        project.write(&format!("results/{name}.json"), result(model, &[cell(0, 1, speed.into())]));
    }
    project
}

#[test]
fn facts_reach_their_folder_and_below_and_rank_between_a_pattern_and_params() {
    let files = [
        ("a/meta.json", r#"{"server": {"version": 0.10}, "box": "Spark"}"#),
        ("b/meta.json", r#"{"box": "Halo"}"#),
        ("a/deep/z.toml", "params.machine = 'Mine'"),
    ];
    let runs = [("a/x", "x"), ("a/deep/y", "y"), ("a/deep/z", "z"), ("b/v", "v"), ("c/w", "w")];
    let project = with_runs(project(&format!("pattern = '{{machine}}/*'\n{META}"), &files), &runs);
    let expected = ["v - Halo", "w - c", "x 0.10 Spark", "y 0.10 Spark", "z 0.10 Mine"];
    assert_eq!(params(&project, "results", "model engine_version machine"), expected);
    for part in ["results/a/deep/y.json", "results/a/x.json"] {
        assert_eq!(params(&project, part, "engine_version machine"), ["0.10 Spark"]);
    }
    assert!(!project.run(&["check"]).exits(0).stderr.contains("meta.json"));
}

#[test]
fn matched_facts_join_by_any_spelling_and_split_no_setup() {
    let table =
        "model;quant;pass\nwren_8b;q4_k_m;80,5\nlab/Wren-8B;UD-Q2_K_XL;41\nLark;;70\nHeron;Q8_0;1\nIbis;Q8_0;2\n";
    let runs =
        [("x/a", "Wren-8B-Q4_K_M.gguf"), ("b", "Wren-8B-UD-Q2_K_XL.gguf"), ("c", "Wren-8B-Q8_0.gguf"), ("d", "l-7b")];
    let project =
        with_runs(project(&format!("{SCORES}[names.base_model]\nLark = 'l-*'"), &[("quality.csv", table)]), &runs);
    show(&project).exits(0).says("quality.csv: line 5: the row matches no run, nor do 1 more");
    let studied = project.run(&["study", "results", "--rows", "model,score", "--format", "csv"]).exits(0).rows();
    let scores = super::columns(&studied, "value score");
    assert_eq!(scores, ["50 80.5", "51 41", "52", "53 70"]);
    assert!(!project.run(&["show", "results/x/a.json"]).exits(0).stderr.contains("matches no run"));

    project.write("page.md", "<!-- speedmatrix: results/x rows=model,score -->\n<!-- /speedmatrix -->\n");
    project.run(&["embed", "page.md"]).exits(0);
    assert!(project.read("page.md").contains("80.5"));
}

#[test]
fn two_rows_that_disagree_about_a_run_are_an_error() {
    let table = "model,quant,pass\nWren,Q8_0,80\nwren,q8_0,80.0\n";
    let scores = with_runs(project(SCORES, &[("quality.csv", table)]), &[("a", "Wren-Q8_0.gguf")]);
    show(&scores).exits(0);
    scores.write("results/quality.csv", table.replace("80.0", "75"));
    show(&scores).exits(1).says("quality.csv: line 3: gives a run another `score` than line 2 of results/quality.csv");

    let files =
        [("meta.json", r#"{"server": {"version": "1"}, "box": "Spark"}"#), ("a/meta.json", r#"{"box": "Halo"}"#)];
    show(&with_runs(project(META, &files), &[("a/x", "x")]))
        .exits(1)
        .says("another `machine` than line 1 of results/a/meta.json");
}

#[test]
fn a_draft_of_facts_reaches_no_public_run() {
    let files = [("quality.csv", "model,quant,pass\nWren,Q8_0,61.37\n"), ("quality.toml", "draft = true")];
    let project = with_runs(project(SCORES, &files), &[("a", "Wren-Q8_0.gguf")]);
    project.run(&["build"]).exits(0);
    assert!(!project.read("site/runs/a/index.html").contains("61.37"));
    project.write("results/quality.toml", "").run(&["build"]).exits(0);
    assert!(project.read("site/runs/a/index.html").contains("61.37"));
}
