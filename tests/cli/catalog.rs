//! Finding results, and their slugs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use crate::support::{Project, cell, result};

/// Each file's total is its place in the list, from 1.
fn project(names: &[&str]) -> Project {
    let project = Project::new();
    for (name, total) in names.iter().zip(1..) {
        project.write(&format!("results/{name}"), result("m", &[cell(0, 1, f64::from(total))]));
    }
    project
}

/// In the order of the files.
fn slugs(project: &Project, path: &str) -> Vec<String> {
    let rows = project.rows(path).into_iter();
    let by_total = rows.map(|row| (row["total_tok_s"].parse::<f64>().unwrap() as u32, row["run"].clone()));
    by_total.collect::<BTreeMap<_, _>>().into_values().collect()
}

#[test]
fn finds_results_by_extension_outside_hidden_folders_and_sites() {
    let project =
        project(&["a.json", "b.JSON", "c.jsonl", "d.txt", ".git/e.json", "._a.json", "site/runs/a/data.json"]);
    project.write("results/site/.speedmatrix-files", "");
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(result("m", &[cell(0, 1, 9.0)]).as_bytes()).unwrap();
    project.write("results/g.Json.GZ", packed.finish().unwrap());
    let initials: String = slugs(&project, "results").iter().map(|slug| &slug[..1]).collect();
    assert_eq!(initials, "abcg");
    assert_eq!(project.rows("results/d.txt").len(), 1);
}

#[test]
fn a_missing_folder_says_what_to_do() {
    Project::new().run(&["show", "results"]).exits(2).says("results: no such file or folder. Name a result file");
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_never_in_circles() {
    let project = project(&["real/a.json", "../elsewhere/b.json", "../beside.json"]);
    for (target, link) in
        [("real", "results/latest"), ("..", "results/real/up"), ("..", "results/out"), ("self", "results/self")]
            .into_iter()
            .chain([("../elsewhere", "results/more"), ("../results", "elsewhere/back")])
    {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(slugs(&project, "results"), ["real--a", "more--b"]);
}

/// Published URLs depend on these staying as they are.
#[test]
fn slugs_are_frozen() {
    let project =
        project(&["qwen/fp8.json", "qwen-fp8.json", "lfm2.5_vl.json", "Qwen 3/FP8.json", "a.jsonl", "模型.json"]);
    assert_eq!(
        slugs(&project, "results"),
        ["qwen--fp8", "qwen-fp8", "lfm2.5_vl", "qwen-3--fp8-da7f6377", "a-e8ae8d42", "run-e876b3b6"]
    );
}

#[test]
fn any_path_has_a_safe_slug_of_its_own_whatever_lies_beside_it() {
    let long = |end| format!("{}{end}.json", "long-".repeat(30));
    let (long_a, long_b) = (format!("a/{}", long("x")), format!("b/{}", long("x")));
    let names = [
        "a/b.json",
        "a--b.json",
        "a b.json",
        "a-b.json",
        "a-b.jsonl",
        "a-/b.json",
        "a/-b.json",
        "_a.json",
        "é.json",
        "è.json",
        "a%20b.json",
        "a#b.json",
        "index.html.json",
        "x/a..json",
        &long_a,
        &long_b,
    ];
    let together = slugs(&project(&names), "results");
    assert_eq!(together.iter().collect::<BTreeSet<_>>().len(), names.len());
    for (name, slug) in names.iter().zip(&together) {
        assert_eq!(slugs(&project(&[name]), &format!("results/{name}")), [slug.as_str()]);
        assert!(
            slug.len() <= 80 && slug.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_' | '.')),
            "{slug}"
        );
        assert!(!slug.starts_with(['_', '.', '-']) && !slug.ends_with('.') && !slug.ends_with(".html"), "{slug}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_other_systems_confuse_or_reserve_get_other_slugs() {
    let found = slugs(&project(&["a.json", "A.json", "con.json", "com1.x.json"]), "results");
    assert_eq!(found[0], "a");
    for (slug, start) in found[1..].iter().zip(["a-", "con-", "com1-x-"]) {
        assert!(slug.starts_with(start), "{slug}");
    }
}

#[test]
fn a_file_named_after_another_s_slug_does_not_take_it() {
    let slug = slugs(&project(&["a b.json"]), "results").remove(0);
    let both = slugs(&project(&["a b.json", &format!("{slug}.json")]), "results");
    assert!(both[0] == slug && both[1] != slug);
}

#[test]
fn a_slug_setting_never_takes_another_run_s_url() {
    let project = project(&["a.json", "b.json", "c.json", "d.json"]);
    project.write("results/a.toml", "slug = 'b'").write("results/c.toml", "slug = 'Best'");
    project.write("results/d.toml", "slug = 'best'");
    assert_eq!(slugs(&project, "results"), ["a", "b", "best", "d"]);
    let output = project.run(&["show", "results", "--format", "csv"]);
    output.says("a.json: another run has the slug `b`").says("d.json: another run has the slug `best`");
}

#[test]
fn a_file_finds_its_results_folder_by_its_settings() {
    let project = project(&["../data/x/results/a.json"]);
    project.write("data/speedmatrix.toml", "");
    assert_eq!(slugs(&project, "data/x/results/a.json"), slugs(&project, "data"));
    project.write("data/x/speedmatrix.toml", "[site]");
    assert_eq!(slugs(&project, "data/x/results/a.json"), ["results--a"]);
}

#[test]
fn secrets_and_home_folders_in_file_names_stay_private() {
    let token = format!("hf_{}", "Planted0Ab".repeat(4));
    for name in [
        format!("{token}.json"),
        format!("qwen_{token}_c8.json"),
        format!("qwen-{token}/a.json"),
        "api_key=planted.json".into(),
        "SERVE--api_key=planted-BENCH--x=1/a.json".into(),
        "home/planted/a.json".into(),
        "backup/Users/planted/a.json".into(),
        "_home_planted_models_qwen/a.json".into(),
        "vllm--home-planted-qwen.json".into(),
    ] {
        let project = project(&[&name]);
        for format in ["csv", "json"] {
            let shown = project.run(&["show", "results", "--format", format]).exits(0).stdout;
            assert!(!shown.to_lowercase().contains("planted"), "{name}: {shown}");
        }
    }
    assert_eq!(slugs(&project(&["home-lab/32-users-chat.json"]), "results"), ["home-lab--32-users-chat"]);
}
