use super::{READ_USERS, USERS, columns, project};
use crate::support::{Project, cell, result};

const NESTED: &str = r#"{"model": "wren", "results": [{"name": "code", "predicted_per_second": 41.5}]}"#;

#[test]
fn a_build_says_in_one_line_that_it_passed_over_speeds() {
    let files =
        [("users.csv", USERS), ("x/a.json", NESTED), ("power.csv", "second,watts\n1,250\n"), ("p.json", "{\"a\":1}")];
    let project = project("", &files);
    project.run(&["build"]).exits(2).says("users.csv and 1 more").says("`[[read]]`");
    project.write("results/own.json", result("finch", &[cell(0, 1, 55.0)]));
    assert_eq!(project.run(&["build", "--strict"]).exits(0).stderr.matches("[[read]]").count(), 1);
    project.write("results/speedmatrix.toml", format!("ignore = ['x/', 'power.csv']\n{READ_USERS}"));
    assert!(!project.run(&["build"]).exits(0).stderr.contains("[[read]]"));
}

#[test]
fn init_writes_a_commented_mapping_for_each_shape_and_guesses_no_figure() {
    let project = Project::new();
    project.write("results/x/a.json", NESTED).write("results/y/b.json", NESTED.replace("41.5", "20"));
    project.write("results/plover/users.csv", USERS).write("results/plover/speedmatrix.toml", "draft = true");
    let written = project.run(&["init", "--print"]).exits(0).says("1 commented [[read]] table").stdout;
    for line in ["# These look like speeds: {predicted_per_second}", "# files = \"*.json\"", "# each = \"results\""] {
        assert!(written.lines().any(|own| own == line), "{line}\n{written}");
    }
    assert!(!written.contains("plover") && !written.contains("\"{predicted_per_second}\""));

    let mapping =
        written.lines().skip_while(|line| *line != "# [[read]]").take(4).map(|line| format!("{}\n", &line[2..]));
    project.write("results/speedmatrix.toml", mapping.collect::<String>() + "decode.total = '{predicted_per_second}'");
    assert_eq!(columns(&project.rows("results"), "total_tok_s"), ["20", "41.5"]);
}

#[test]
fn check_and_embed_know_mapped_files() {
    let project = project(READ_USERS, &[("a.csv", USERS)]);
    project.run(&["check"]).exits(0).says("Checked 2 runs");
    project
        .write("page.md", "<!-- speedmatrix: results/a.csv -->\n<!-- /speedmatrix -->\n")
        .run(&["embed", "page.md"])
        .exits(0);
    assert!(project.read("page.md").contains("301.5"));
    project.write("results/again.csv", format!("{USERS}# HF_TOKEN=plumtree9\n"));
    project.run(&["check"]).exits(1).says("again.csv: repeats the figures of").says("again.csv: line 5: holds a key");
}

#[test]
fn a_mapped_file_that_becomes_a_draft_is_no_damage_and_its_log_is_no_second_run() {
    let settings = "[[read]]\nfiles = 'own.csv'\ndecode = { context = '{d}', concurrency = 1, total = '{tg}' }";
    let log = "| model | backend | test | t/s |\n|---|---|--:|--:|\n| wren 8B Q4_0 | CUDA | tg128 | 61.27 ± 0.11 |\n\
               | wren 8B Q4_0 | CUDA | tg128 @ d4096 | 55.83 ± 0.12 |\n";
    let project = project(settings, &[("own.csv", "d,tg\n0,61.27\n4096,55.83\n"), ("paste.txt", log)]);
    project
        .write("results/own2.json", result("finch", &[cell(0, 1, 9.0)]))
        .run(&["build"])
        .exits(0)
        .says("Built 2 runs");
    project.write("results/own.toml", "draft = true").run(&["build"]).exits(0).says("Built 1 run ");
}
