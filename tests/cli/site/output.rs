//! What a build does to the output folder.

use std::fs;
use std::time::{Duration, SystemTime};

use super::project_of;
use crate::page::{Page, assert_links_hold};
use crate::support::{Project, cell, result};

const BASE_URL: [&str; 3] = ["build", "--base-url", "https://example.org/speed"];

/// Dates every file far back, and returns a way to list those written since.
fn watch(project: &Project) -> impl Fn() -> Vec<String> {
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let path = |name: &String| project.path("site").join(name);
    for name in project.files("site").keys() {
        fs::File::options().write(true).open(path(name)).unwrap().set_modified(long_ago).unwrap();
    }
    move || {
        project
            .files("site")
            .into_keys()
            .filter(|name| path(name).metadata().unwrap().modified().unwrap() != long_ago)
            .collect()
    }
}

/// As if an earlier build had written the file.
fn list_content(project: &Project, content: &str) {
    let fingerprint = format!("#{:016x}\n", xxhash_rust::xxh3::xxh3_64(content.as_bytes()));
    project.write("site/.speedmatrix-files", project.read("site/.speedmatrix-files") + &fingerprint);
}

#[test]
fn two_builds_give_the_same_bytes_and_an_unchanged_one_touches_nothing() {
    let project = project_of(&["a", "deep/b"]);
    project.run(&BASE_URL).exits(0);
    project.run(&[&BASE_URL[..], &["--out", "other/place"]].concat()).exits(0);
    assert!(project.files("site") == project.files("other/place"));
    let touched = watch(&project);
    project.run(&BASE_URL).exits(0).says("0 files written");
    assert_eq!(touched(), [""; 0]);
}

#[test]
fn no_page_is_stale_after_a_result_setting_or_note_changes() {
    let project = project_of(&["a", "b"]);
    project.run(&BASE_URL).exits(0);
    for (index, (file, content)) in [
        ("results/a.json", result("a", &[cell(1024, 1, 51.0), cell(1024, 4, 160.0)])),
        ("results/a.toml", "title = \"Renamed\"".into()),
        ("results/a.md", "A note".into()),
        ("site/runs/a/index.html", "as an older binary wrote it".into()),
        ("site/runs/a/card.png", "as an older binary drew it".into()),
    ]
    .into_iter()
    .enumerate()
    {
        if file.starts_with("site/") {
            list_content(&project, &content);
        }
        project.write(file, content);
        project.run(&[&BASE_URL[..], &["--check"]].concat()).exits(1).says("out of date");
        let touched = watch(&project);
        project.run(&BASE_URL).exits(0);
        assert!(!touched().iter().any(|name| name.starts_with("runs/b/")));
        assert_eq!(touched().contains(&"runs/a/card.png".into()), [0, 1, 4].contains(&index), "{file}");
        project.run(&[&BASE_URL[..], &["--out", &format!("fresh-{index}")]].concat()).exits(0);
        assert!(project.files("site") == project.files(&format!("fresh-{index}")), "{file}");
    }
}

#[test]
fn check_writes_nothing() {
    let project = project_of(&["a"]);
    project.run(&["build", "--check"]).exits(1);
    assert!(!project.path("site").exists());
}

#[test]
fn pages_of_removed_results_go_and_the_users_files_stay() {
    let project = project_of(&["a", "b", "c"]);
    project.write("site/CNAME", "example.org").write("site/404.html", "mine");
    project.run(&["build"]).exits(0).says("404.html: speedmatrix did not write this file");
    project.write("site/runs/b/photo.jpg", "mine");
    ["b", "c"].iter().for_each(|name| fs::remove_file(project.path(&format!("results/{name}.json"))).unwrap());
    project.run(&["build"]).exits(0).says("Removed 2 run pages: runs/b/, runs/c/");
    assert_eq!(project.files("site/runs/b").into_keys().collect::<Vec<_>>(), ["photo.jpg"]);
    assert!(!project.path("site/runs/c").exists());
    assert_eq!((project.read("site/CNAME"), project.read("site/404.html")), ("example.org".into(), "mine".into()));
}

#[test]
fn someone_elses_site_is_not_overwritten() {
    let project = project_of(&["a"]);
    project.write("site/index.html", "mine").run(&["build"]).exits(2).says("--out");
    assert_eq!(project.files("site").len(), 1);
}

#[test]
fn a_damaged_file_is_named_and_the_rest_is_built() {
    let project = project_of(&["a"]);
    project.write("results/bad.json", "{\"format\": \"speedmatrix\",\n \"version\": 1,, }");
    project.write("results/package.json", "{\"name\": \"x\"}");
    project.run(&["build"]).exits(1).says("bad.json").says("line 2").says("1 file skipped, 1 file damaged");
    assert!(project.path("site/runs/a/index.html").exists());
}

#[test]
fn a_warning_fails_only_a_strict_build() {
    let project = project_of(&["a"]);
    project.write("results/a.toml", "titel = \"x\"").run(&["build"]).exits(0);
    project.run(&["build", "--strict"]).exits(1).says("title");
}

#[test]
fn no_results_is_exit_2_and_leaves_the_site_as_it_was() {
    let project = project_of(&["a"]);
    project.run(&["build"]).exits(0);
    let before = project.files("site");
    project.write("results/a.toml", "draft = true").run(&["build"]).exits(2).says("draft");
    ["a.json", "a.toml"].iter().for_each(|name| fs::remove_file(project.path("results").join(name)).unwrap());
    project.run(&["build"]).exits(2).says("speedmatrix run");
    project.run(&["build", "missing"]).exits(2).says("missing");
    project.run(&["build", "--out", "new/site"]).exits(2);
    assert!(project.files("site") == before);
    assert!(!project.path("new").exists());
}

#[test]
fn the_output_may_not_be_or_contain_the_results_but_may_lie_inside_them() {
    let project = project_of(&["a"]);
    for out in ["results", ".", "results/..", "nowhere/../results"] {
        project.run(&["build", "--out", out]).exits(2).says("contains the results");
    }
    for _ in 0..2 {
        project.run(&["build", "--out", "results/site"]).exits(0).says("Built 1 run");
    }
}

#[test]
fn the_output_may_not_be_a_folder_of_results() {
    let project = project_of(&["a", "qwen/deep/b"]);
    project.write("elsewhere/c.json", project.read("results/a.json"));
    let before = project.files("");
    for out in ["results/qwen", "results/qwen/deep", "elsewhere"] {
        project.run(&["build", "--out", out]).exits(2).says("this folder holds results");
    }
    assert!(project.files("") == before);
    project.write("docs/package.json", "{}").run(&["build", "--out", "docs"]).exits(0).says("Built 2 runs");
}

#[test]
fn ones_own_404_page_stays() {
    let project = project_of(&["a"]);
    project.run(&["build"]).exits(0);
    project.write("site/404.html", "mine");
    for args in [&["build"][..], &BASE_URL] {
        project.run(args).exits(0).says("404.html: speedmatrix did not write this file, so it stays");
        assert_eq!(project.read("site/404.html"), "mine");
    }
    fs::remove_file(project.path("site/404.html")).unwrap();
    project.run(&["build", "--strict"]).exits(0);
    assert!(project.read("site/404.html").contains("Page not found"));
}

#[test]
fn a_page_changed_by_hand_is_kept_outside_the_site_whether_it_is_replaced_or_removed() {
    let project = project_of(&["a", "b"]);
    project.run(&["build"]).exits(0);
    let page = project.read("site/runs/a/index.html");
    project.write("site/runs/a/index.html", "first").write("site/runs/b/matrix.md", "mine");
    fs::remove_file(project.path("results/b.json")).unwrap();
    let before = project.files("site");
    project.run(&["build", "--check"]).exits(1).says("index.html: was changed by hand");
    assert!(project.files("site") == before);

    project.write("site/runs/b/index.html.edited", "left beside its page");
    project.run(&["build"]).exits(0).says("now results/.edited/runs/a/index.html.").says("runs/b/matrix.md.");
    project.write("site/runs/a/index.html", "second").run(&["build"]).exits(0).says("runs/a/index.html~");
    let files = ["a/index.html", "a/index.html~", "b/matrix.md", "b/index.html"];
    let kept = files.map(|file| project.read(&format!("results/.edited/runs/{file}")));
    assert_eq!(kept, ["first", "second", "mine", "left beside its page"]);
    assert_eq!(project.read("site/runs/a/index.html"), page);
    assert!(project.files("site").keys().all(|file| !file.contains("edited") && !file.starts_with("runs/b/")));
    project.run(&["build", "--strict"]).exits(0);
}

#[test]
fn a_site_checked_out_with_other_line_endings_was_not_changed_by_hand() {
    let project = project_of(&["a"]);
    project.run(&["build"]).exits(0);
    let before = project.files("site");
    for (name, content) in &before {
        project.write(&format!("site/{name}"), String::from_utf8_lossy(content).replace('\n', "\r\n"));
    }
    project.run(&["build", "--strict"]).exits(0);
    assert!(project.files("site") == before);
}

#[test]
fn a_file_that_had_a_page_and_now_holds_no_result_is_damage_until_it_is_restored_or_removed() {
    let project = project_of(&["a"]);
    project.write("results/deep/b.jsonl", project.read("results/a.json")).write("results/leaks.jsonl", "");
    project.run(&["build"]).exits(0).says("Built 2 runs");
    project.write("results/deep/b.jsonl", "");
    for args in [&["build", "--check"][..], &["build"], &["build"]] {
        project.run(args).exits(1).says("b.jsonl: had a page").says("1 file skipped, 1 file damaged");
    }
    fs::remove_file(project.path("results/deep/b.jsonl")).unwrap();
    project.run(&["build"]).exits(0);
    project.write("results/deep/b.jsonl", "").run(&["build"]).exits(0).says("2 files skipped");
}

#[test]
fn a_printed_table_that_had_a_page_may_not_vanish_from_its_file_unless_that_is_ignored() {
    let project = project_of(&["a"]);
    let table =
        "| model | backend | test | t/s |\n|---|---|---|---|\n| llama 7B Q4_0 | CUDA | tg128 | 131.50 ± 0.25 |\n";
    project.write("results/bench.log", table).run(&["build"]).exits(0).says("Built 2 runs");
    project.write("results/bench.log", "error: out of memory").run(&["build"]).exits(1).says("bench.log: had a page");
    project.write("results/speedmatrix.toml", "ignore = [\"*.log\"]").run(&["build"]).exits(0);
}

#[test]
fn a_draft_is_nowhere_on_the_site() {
    let project = project_of(&["a"]);
    project.write("results/unannounced.json", crate::support::result("next", &[crate::support::cell(0, 1, 7.0)]));
    project.write("results/unannounced.toml", "draft = true").run(&BASE_URL).exits(0).says("1 draft left out");
    assert!(project.files("site").values().all(|content| !String::from_utf8_lossy(content).contains("unannounced")));
}

#[test]
fn a_base_url_adds_canonical_links_a_sitemap_a_feed_and_pictures() {
    let project = project_of(&["a", "undated"]);
    project.write("results/a.toml", "date = 2026-03-04").run(&BASE_URL).exits(0);
    let page = Page::parse(&project.read("site/runs/a/index.html"));
    assert_eq!(page.attributes("[rel=canonical]", "href"), ["https://example.org/speed/runs/a/"]);
    assert_eq!(page.attributes("[property='og:image']", "content"), ["https://example.org/speed/runs/a/card.png"]);
    assert!(page.text("#embed").contains("https://example.org/speed/runs/a/matrix.svg"));
    let picture = png::Decoder::new(std::io::Cursor::new(&project.files("site")["runs/a/card.png"]))
        .read_info()
        .unwrap()
        .info()
        .size();
    assert_eq!(picture, (1200, 630));
    let mut listed = Page::parse(&project.read("site/sitemap.xml")).texts("loc");
    listed.sort();
    let pages = [
        "",
        "compare/",
        "history/",
        "machines/",
        "method/",
        "models/",
        "models/a/",
        "models/undated/",
        "runs/a/",
        "runs/undated/",
        "studies/",
        "studies/at-a-glance/",
    ];
    assert_eq!(listed, pages.map(|page| format!("https://example.org/speed/{page}")));
    assert_eq!(Page::parse(&project.read("site/feed.xml")).texts("entry updated"), ["2026-03-04T00:00:00Z"]);
    assert_links_hold(&project.files("site"));

    project.run(&["build"]).exits(0);
    let top: Vec<String> = project.files("site").into_keys().filter(|name| !name.contains('/')).collect();
    assert_eq!(top, [".nojekyll", ".speedmatrix-files", "404.html", "index.html"]);
    for url in ["example.org", "javascript:x()", "https://me:secret@example.org/"] {
        assert!(!project.run(&["build", "--base-url", url]).exits(2).stderr.contains("secret"));
    }
}

#[test]
fn the_sites_own_title_description_and_stylesheet_are_used() {
    let project = project_of(&["a"]);
    project.write("results/mine.css", "h1 > b { color: red }");
    let settings = "[site]\ntitle = \"Our lab\"\ndescription = \"*Fresh* numbers\"\nstylesheet = \"mine.css\"";
    project.write("results/speedmatrix.toml", settings).run(&["build"]).exits(0);
    let page = Page::parse(&project.read("site/index.html"));
    assert_eq!((page.text("h1"), page.text(".intro em")), ("Our lab".into(), "Fresh".into()));
    assert!(page.attributes("[rel=stylesheet]", "href")[1].starts_with("assets/custom.css"));
    assert_eq!(project.read("site/assets/custom.css"), "h1 > b { color: red }");
}
