use super::{Bench, PUBLIC, SECRET, git, project, site_text};
use crate::support::{Output, Project, cell, result};

fn repository(rules: &str) -> Project {
    let project = project();
    git(&project, &["init", "--quiet"]);
    project.write(".gitignore", rules);
    project
}

#[test]
fn what_git_ignores_is_left_out_and_one_line_says_so() {
    let project = repository("private/\n*.out\n");
    project.write("results/private/a.json", SECRET.json()).write("results/b.out", SECRET.table());
    project.write("results/venv/.gitignore", "*").write("results/venv/lib/README.md", SECRET.table());
    project.write(".git/info/exclude", "mine.txt").write("results/deep/mine.txt", SECRET.table());
    for folder in ["results", "."] {
        let built = project.run(&["build", folder, "--strict"]).exits(0).says("b.out and 3 more").says("Built 1 run ");
        assert_eq!(built.stderr.matches("git ignores").count(), 1);
        assert!(PUBLIC.is_on(&project) && !SECRET.is_on(&project));
    }
    project.run(&["check"]).exits(0);
}

#[test]
fn a_tracked_file_is_never_left_out() {
    let (project, kept) = (repository("*.log\nruns/\n"), Bench { model: "lark", prefill: 811.4, decode: 37.6 });
    project.write("results/runs/kept.json", kept.json()).write("results/runs/loose.json", SECRET.json());
    git(&project, &["add", "--force", "results/public.log", "results/runs/kept.json"]);
    // As in a git hook.
    Output::of(project.command(&["build"]).env("GIT_INDEX_FILE", "elsewhere")).exits(0).says("runs/loose.json");
    assert!(PUBLIC.is_on(&project) && kept.is_on(&project) && !SECRET.is_on(&project));
}

#[test]
fn the_setting_takes_back_what_git_ignores() {
    let project = repository("*.log\nraw/\n");
    project.write("results/raw/a.json", SECRET.json());
    project.run(&["build"]).exits(2).says(r#"`ignore = ["!public.log"]`"#);
    project.write("results/speedmatrix.toml", "ignore = ['!*.log', '!raw/']");
    assert!(!project.run(&["build"]).exits(0).says("Built 2 runs").stderr.contains("git ignores"));
}

#[test]
fn a_folder_or_file_that_is_named_outright_is_read() {
    for rules in ["results/", "*"] {
        repository(rules).run(&["build"]).exits(0).says("Built 1 run ");
    }
    assert_eq!(repository("*.log").rows("results/public.log").len(), 2);
    let project = repository("results/\nscratch/");
    project.write("results/scratch/a.json", SECRET.json()).run(&["build"]).exits(0).says("Built 1 run ");
}

#[test]
fn notes_and_pictures_that_git_ignores_stay_at_home() {
    let project = repository("a.md\n*.png\n");
    project.write("results/a.json", result("finch", &[cell(0, 1, 55.0)])).write("results/a.md", "Ask Plover first.");
    project.write("results/public.md", "![The desk](desk.png)");
    project.run(&["show", "results/a.json", "--format", "png", "--out", "results/desk.png"]).exits(0);
    project.run(&["build"]).exits(0).says("desk.png is hidden or ignored");
    assert!(!site_text(&project).contains("Plover") && !site_text(&project).contains("picture-"));
}
