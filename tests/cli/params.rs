//! `pattern`, `[params]` and `ignore`, and the settings of the site that other commands use.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::merged::served;
use crate::support::{Output, Project, cell, result};

fn project(settings: &str, names: &[&str]) -> Project {
    let project = Project::new();
    project.write("results/speedmatrix.toml", settings);
    for name in names {
        project.write(&format!("results/{name}"), result("recorded", &[cell(0, 1, 50.0)]));
    }
    project
}

fn show(project: &Project, path: &str) -> Output {
    project.run(&["show", path, "--format", "json"])
}

/// Each run by its first file.
fn runs(output: &Output) -> BTreeMap<String, Value> {
    let documents = serde_json::Deserializer::from_str(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    let runs = documents.flat_map(|run| run.as_array().cloned().unwrap_or(vec![run]));
    runs.map(|run| (run["sources"][0].as_str().unwrap().to_owned(), run)).collect()
}

/// The parameters that the result file does not record.
fn stated(run: &Value) -> Value {
    let mut params = run["params"].clone();
    params.as_object_mut().unwrap().remove("model");
    params
}

fn found(project: &Project) -> Vec<String> {
    let output = show(project, "results").exits(0);
    assert_eq!(output.stderr, "");
    runs(&output).into_keys().collect()
}

#[test]
fn a_pattern_matches_the_whole_path_and_as_little_as_it_can() {
    for (pattern, name, expected) in [
        ("{a}_{b}", "x_y_z.json", json!({ "a": "x", "b": "y_z" })),
        ("{a}_{b:mtp|nomtp}", "x_y_nomtp.jsonl", json!({ "a": "x_y", "b": "nomtp" })),
        ("{a}__fa1*", "x__fa1.json", json!({ "a": "x" })),
        ("??-{a}-?.?", "11-rate-sweep-0.5.json", json!({ "a": "rate-sweep" })),
        ("**/{a}/{b}", "1/2/3/4.json", json!({ "a": 3, "b": 4 })),
        ("**/{a}", "top.json", json!({ "a": "top" })),
        ("./{Power Limit}W (x+y)/**", "300W (x+y)/a/b.json", json!({ "power_limit": 300 })),
        (r"{a}\{b}", "größe/模型.json", json!({ "a": "größe", "b": "模型" })),
        ("{a}", "in/folder.json", json!({})),
        ("{a}-x", "a-x-y.json", json!({})),
        ("a.{b}", "a-b.json", json!({})),
    ] {
        let run = show(&project(&format!("pattern = '{pattern}'"), &[name]), "results").exits(0).json();
        assert_eq!(stated(&run), expected, "{pattern}");
    }
}

#[test]
fn the_first_pattern_that_matches_counts_and_nearer_files_add_to_it() {
    let project = project("pattern = ['{machine}/old-{a}', '{machine}/{b}']", &["m1/old-x.json", "m2/y-z.json"]);
    project.write("results/m2/speedmatrix.toml", "pattern = '{b}-{c}'");
    let all = runs(&show(&project, "results").exits(0));
    assert_eq!(stated(&all["m1/old-x.json"]), json!({ "machine": "m1", "a": "x" }));
    assert_eq!(stated(&all["m2/y-z.json"]), json!({ "machine": "m2", "b": "y", "c": "z" }));
    assert_eq!(show(&project, "results/m2/y-z.json").exits(0).json()["params"], all["m2/y-z.json"]["params"]);

    project.write("results/m2/speedmatrix.toml", "pattern = ''");
    assert_eq!(stated(&show(&project, "results/m2").exits(0).json()), json!({}));
}

#[test]
fn settings_beat_the_path_which_beats_the_file() {
    let settings = "pattern = '{model}_{gpu}_{gpu_count}_{date}_{watts}'\n\
                    [hardware]\ngpu = 'Stated'\n[params]\nwatts = 250\ndriver = 580.60\necc = true\ncpu = 'Epyc'";
    let project = project(settings, &["finch_named_2_20260210_300.json"]);
    project.write("results/finch_named_2_20260210_300.toml", "[params]\necc = ''");
    let run = show(&project, "results").exits(0).json();
    assert_eq!([&run["model"]["id"], &run["date"]], ["finch", "2026-02-10"]);
    assert_eq!(run["hardware"], json!({ "gpu": "Stated", "gpu_count": 2, "cpu": "Epyc" }));
    assert_eq!((&run["params"]["watts"], &run["params"]["ecc"]), (&json!(250), &Value::Null));
    project.run(&["build"]).exits(0);
    let page = project.files("site/runs").into_iter().find(|(name, _)| name.ends_with("index.html")).unwrap().1;
    assert!(String::from_utf8(page).unwrap().contains("580.60"));
}

#[test]
fn a_path_gives_the_load_only_where_the_file_has_none() {
    let project = project("pattern = 'users-{concurrency}'", &["users-4.json"]);
    let mut unstated = cell(0, 8, 100.0);
    unstated["concurrency"] = Value::Null;
    let rows = project.write("results/users-8.json", result("m", &[unstated])).rows("results");
    assert_eq!(rows.iter().map(|row| &row["concurrency"]).collect::<Vec<_>>(), ["1", "8"]);
}

#[test]
fn files_whose_captures_differ_are_never_one_run_and_other_addresses_stay() {
    let project = Project::new();
    for (name, total) in [("q_run1_c1", 100.0), ("q_run1_c2", 150.0), ("q_run2_c1", 101.0)] {
        project.write(&format!("results/{name}.json"), served(1024, name[8..].parse().unwrap(), total).to_string());
    }
    let slug = project.rows("results")[0]["run"].clone();
    project.write("results/speedmatrix.toml", "pattern = '{weights}_*'\n[params]\nauthor = 'lab'");
    assert!(project.rows("results").iter().all(|row| row["run"] == slug));
    for merge in ["", "merge = true"] {
        project.write("results/speedmatrix.toml", format!("pattern = 'q_run{{attempt}}_*'\n{merge}"));
        assert_eq!(found(&project), ["q_run1_c1.json", "q_run2_c1.json"]);
    }
}

#[test]
fn a_pattern_that_matches_nothing_or_misreads_is_a_warning() {
    let project = project("\npattern = ['{a}.json', '{gpu_count}-*']", &["two-x.json"]);
    let output = show(&project, "results").exits(0);
    output
        .says(r#"speedmatrix.toml: line 2, column 11: the pattern "{a}.json" matches no result"#)
        .says(r#"without the extension, such as "two-x""#)
        .says(r#"two-x.json: `pattern` reads "two" as `gpu_count`, which must be a whole number"#);
    assert!(!show(&project, "results/two-x.json").exits(0).stderr.contains("matches no result"));
    project.write("results/two-x.toml", "pattern = '{b}'");
    show(&project, "results").exits(0).says("`pattern` is ignored here. Move it to a speedmatrix.toml");
}

#[test]
fn a_bad_pattern_list_or_parameter_names_its_place() {
    for (settings, error) in [
        ("pattern = '{a'", "line 1, column 11: `pattern` must be written with a `}` for every `{`"),
        ("pattern = 'a}{b}'", "a `}` for every `{`"),
        ("pattern = '{}'", "one name in each pair of braces"),
        ("pattern = '{a|b}'", "one name in each pair of braces"),
        ("pattern = '{a}/{a}'", "another name for {a}"),
        ("pattern = '{run}'", "another name for {run}"),
        ("pattern = { a = 1 }", "`pattern` must be a list of text"),
        ("ignore = ['[z-a]']", "`ignore` must be a list of lines as in .gitignore"),
        ("[params]\nlist = [1, 2]", "line 2, column 8: `params.list` must be one value"),
        ("[params]\ngpu_count = 'many'", "`params.gpu_count` must be a whole number"),
        ("[params]\nphase = 'decode'", "`params.phase` must be given another name"),
        ("[capacity]\nstatistic = 'p42'", r#"line 2, column 13: `capacity.statistic` must be "median", "mean""#),
        ("[site]\nauto_studies = 'some'", "`site.auto_studies` must be true or false"),
        ("[check]\nrequire = [['gpu']]", "`check.require` must be a list"),
        ("[[study]]\nname = 'x'", "missing field `rows`"),
        ("[[study]]\nname = 'x'\nrows = []", "line 1, column 1: give this `[[study]]` a `name` and one or more `rows`"),
        ("[[study]]\nname = 'x'\nrows = 'gpu'\npick = 'worst'", "line 4, column 8: `study.pick`"),
        ("study = [{ name = 'A b', rows = 'gpu' }, { name = 'a-b', rows = 'cpu' }]", "has the address `a-b`"),
    ] {
        show(&project(settings, &["a.json"]), "results").exits(2).says(error);
    }
}

#[test]
fn parameters_hide_secrets_and_only_a_plain_draft_key_hides_the_run() {
    let settings = "pattern = '{name}={value}'\n[params]\nhf_token = 'planted-1'\ndrafting = true";
    let project = project(settings, &["api_key=planted-2.json"]);
    project.run(&["build"]).exits(0);
    assert!(project.files("site").values().all(|file| !String::from_utf8_lossy(file).contains("planted")));
    project
        .write("results/speedmatrix.toml", "[params]\ndraft = true")
        .run(&["build"])
        .exits(2)
        .says("every run is a draft");
}

#[test]
fn a_study_marks_a_results_folder_and_has_its_keys_checked() {
    let project = project("[hardware]\ngpu = 'outside'", &["lab/a.json"]);
    project.write("results/lab/speedmatrix.toml", "[[study]]\nname = 'x'\nrows = ['model']\ncolums = ['gpu']");
    let output = show(&project, "results/lab/a.json").exits(0);
    let run = output.says("line 4, column 1: unknown key `study.colums` is ignored. Did you mean `columns`").json();
    assert_eq!((&run["sources"], &run["hardware"]["gpu"]), (&json!(["a.json"]), &Value::Null));
}

#[test]
fn ignore_works_as_gitignore_does_from_any_folder() {
    let names = ["a.json", "_try.json", "x/_try.json", "x/_keep.json", "x/a.json", "x/top.json", "top.json"];
    let project = project("ignore = ['_*', 'scratch/', '/top.json', 'a.md']", &names);
    project.write("results/x/speedmatrix.toml", "ignore = ['!_keep.json', './a.json']");
    project.write("results/x/a.toml", "title = 'Unused'").write("results/a.md", "Private.");
    project.write("results/x/scratch/bad.json", "{\"format\": \"speedmatrix\", ");
    project.write("results/x/scratch/speedmatrix.toml", "[broken");
    assert_eq!(found(&project), ["a.json", "x/_keep.json", "x/top.json"]);
    assert_eq!(show(&project, "results/a.json").exits(0).json()["notes"], Value::Null);
    assert_eq!(project.rows("results/_try.json").len(), 1);
}

#[test]
fn ignoring_a_settings_file_does_not_publish_a_draft() {
    let project = project("ignore = '*.toml'", &["a.json"]);
    project.write("results/a.toml", "draft = true").run(&["build"]).exits(2).says("every run is a draft");
}
