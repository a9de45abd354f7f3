//! Results in text files, broken links, published addresses and the pictures in notes.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::Stdio;

use img_parts::png::PngChunk;
use serde_json::{Value, json};

use crate::merged::served;
use crate::support::{Output, Project, cell, result};

/// As llama-bench prints a prefill and a decode test.
pub fn table(prefill: f64, decode: f64) -> String {
    format!(
        "| model | size | params | backend | ngl | test | t/s |\n| --- | ---: | ---: | --- | --: | ---: | ---: |\n\
         | finch 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA | 99 | pp512 | {prefill:.2} ± 4.10 |\n\
         | finch 7B Q4_0 | 3.56 GiB | 6.74 B | CUDA | 99 | tg128 | {decode:.2} ± 0.20 |\n"
    )
}

/// What `vllm bench serve` prints for [`served`].
fn block(concurrency: u64, total: f64) -> String {
    let prompts = concurrency * 10;
    format!(
        "Maximum request concurrency: {concurrency}\n============ Serving Benchmark Result ============\n\
         Successful requests: {prompts}\nBenchmark duration (s): {:.2}\nTotal input tokens: {}\n\
         Total generated tokens: {}\nRequest throughput (req/s): {:.2}\nOutput token throughput (tok/s): {total:.2}\n\
         ---------------Time to First Token----------------\nMean TTFT (ms): 90.00\nMedian TTFT (ms): 80.00\n\
         -----Time per Output Token (excl. 1st token)------\nMean TPOT (ms): 21.00\nMedian TPOT (ms): 20.00\n\
         ==================================================\n",
        (prompts * 128) as f64 / total,
        prompts * 1024,
        prompts * 128,
        total / 128.0,
    )
}

fn project(files: &[(&str, String)]) -> Project {
    let project = Project::new();
    for (name, content) in files {
        project.write(&format!("results/{name}"), content);
    }
    project
}

fn own(total: f64) -> String {
    result("m", &[cell(0, 1, total)])
}

/// The site's runs by their slugs.
fn published(project: &Project) -> BTreeMap<String, Value> {
    let files = project.files("site/runs").into_iter();
    files
        .filter_map(|(name, run)| {
            Some((name.strip_suffix("/data.json")?.into(), serde_json::from_slice(&run).unwrap()))
        })
        .collect()
}

/// Builds without a complaint, and gives each run's slug by its files.
#[track_caller]
fn build(project: &Project) -> BTreeMap<String, String> {
    let said = project.run(&["build", "--strict"]).exits(0).stderr;
    assert!(!said.contains("skipped"), "{said}");
    addresses(project)
}

fn addresses(project: &Project) -> BTreeMap<String, String> {
    let files = |run: &Value| {
        run["sources"].as_array().unwrap().iter().map(|file| file.as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    published(project).into_iter().map(|(slug, run)| (files(&run), slug)).collect()
}

#[track_caller]
fn sources(project: &Project) -> Vec<String> {
    build(project).into_keys().collect()
}

#[test]
fn tables_are_found_in_six_kinds_of_text_file() {
    let names = ["a.md", "b.TXT", "c.log", "d.out", "e.csv", "f.tsv", "g.rst", ".h.md"];
    let files: Vec<_> =
        names.into_iter().zip(1..).map(|(name, n)| (name, table(900.5, 30.25 + f64::from(n)))).collect();
    let project = project(&files);
    assert_eq!(sources(&project), names[..6]);
    assert_eq!(project.rows("results/g.rst").len(), 2);
    assert_eq!(project.rows("results/c.log")[0]["run"], build(&project)["c.log"]);
    assert_eq!(
        sources(project.write("results/speedmatrix.toml", "ignore = ['*.log', '*.[ct]sv', '*.out']")),
        names[..2]
    );
}

#[test]
fn other_text_is_passed_over_in_silence_with_whatever_lies_beside_it() {
    let project = project(&[
        ("a.json", own(50.0)),
        ("README.md", "# Tests\n\n| a | b |\n|---|---|\n| 1 | 2 |\n".into()),
        ("server.log", "HF_TOKEN=planted-1\n{\"cut\": ".into()),
        ("server.toml", "[broken".into()),
        ("power.csv", "time,watts\n1,300\n".into()),
        ("empty.txt", String::new()),
    ]);
    project.write("results/binary.out", [0x7f, b'E', b'L', b'F', 0, 0xff, 0xfe]);
    assert_eq!(sources(&project), ["a.json"]);
    let said = project.run(&["show", "results/README.md"]).exits(2).says("README.md").stderr;
    assert!(!said.contains("not valid JSON"), "{said}");
}

#[test]
fn an_unreadable_table_is_an_error_only_in_a_file_named_outright_that_has_nothing_else() {
    let header: String = table(1.0, 1.0).lines().take(2).flat_map(|line| [line, "\n"]).collect();
    let both = format!("{header}\nAgain:\n\n{}", table(900.5, 31.25));
    let project = project(&[("a.json", own(50.0)), ("crash.md", format!("loading\n{header}")), ("both.md", both)]);
    project.run(&["build", "--strict"]).exits(0).says("skipped").says("crash.md: line 2");
    project.run(&["show", "results/crash.md"]).exits(2).says("error: results/crash.md: line 2");
    project.run(&["show", "results/both.md"]).exits(0).says("both.md: line 1");
}

#[test]
fn markdown_beside_a_result_is_its_notes_unless_it_is_the_result() {
    let project = project(&[
        ("a.json", own(50.0)),
        ("a.md", table(900.5, 31.25)),
        ("b.log", table(901.5, 32.25)),
        ("b.md", "A warm room.".into()),
        ("c.log", table(902.5, 33.25)),
        ("c.md", format!("Host: planted\n\n{}", table(902.5, 33.25))),
        ("d.json", json!({ "config": 1 }).to_string()),
        ("d.md", table(903.5, 34.25)),
    ]);
    project.run(&["build"]).exits(0);
    let notes: BTreeMap<_, _> = (published(&project).into_values())
        .map(|run| {
            (run["sources"][0].as_str().unwrap().to_owned(), run["notes"].as_str().map(|notes| notes[..7].to_owned()))
        })
        .collect();
    assert_eq!(json!(notes), json!({ "a.json": "| model", "b.log": "A warm ", "c.log": null, "d.md": null }));
}

#[test]
fn a_copy_in_any_folder_counts_once_and_json_wins() {
    let project = project(&[
        ("z.json", served(1024, 4, 100.123).to_string()),
        ("a.log", block(4, 100.123)),
        ("b.txt", table(900.5, 31.25)),
        ("README.md", format!("{}\nAnd new:\n\n{}", block(4, 100.123), table(800.5, 21.25))),
        ("c.md", table(900.5, 31.25)),
        ("one-equal-row.md", table(900.5, 35.25)),
        ("elsewhere/b.txt", table(900.5, 31.25)),
    ]);
    assert_eq!(sources(&project), ["README.md", "b.txt", "one-equal-row.md", "z.json"]);
    assert_eq!(project.rows("results").len(), 7);
}

#[test]
fn one_equal_speed_is_a_copy_only_under_the_same_name() {
    let row: String = table(900.5, 1.0).lines().take(3).flat_map(|line| [line, "\n"]).collect();
    let project = project(&[("a.log", row.clone()), ("a.txt", row.clone()), ("b.log", row)]);
    assert_eq!(sources(&project), ["a.log", "b.log"]);
}

#[test]
fn our_own_export_adds_nothing_wherever_it_lies() {
    let typed = "model,phase,context_tokens,concurrency,total_tok_s\nwren,decode,0,1,41.5\nwren,decode,0,4,120.5\n";
    let project = project(&[
        ("x/a.json", own(50.0)),
        ("x/q_c4.json", served(1019, 4, 100.123).to_string()),
        ("x/q_c8.json", served(1027, 8, 150.123).to_string()),
        ("y/b.log", table(900.5, 31.25)),
        ("z/typed.csv", typed.into()),
    ]);
    let before = build(&project);
    assert_eq!(before.len(), 4);
    let export = project.run(&["show", "results", "--format", "csv"]).exits(0).stdout;
    project.write("results/all.csv", &export).write("results/zz/again.csv", &export);
    assert_eq!(build(&project), before);
}

#[test]
fn printed_blocks_merge_as_their_json_would() {
    let project = project(&[
        ("q_c1.log", block(1, 40.5)),
        ("q_c4.log", block(4, 100.5)),
        ("r_c4.log", block(4, 90.5)),
        ("whole.txt", block(1, 41.5) + &block(8, 151.5)),
    ]);
    assert_eq!(sources(&project), ["q_c1.log q_c4.log", "r_c4.log", "whole.txt"]);
}

#[test]
fn a_text_file_never_takes_or_moves_the_address_of_json() {
    let project = project(&[
        ("q_c8.json", served(1024, 8, 150.5).to_string()),
        ("named/z.json", own(50.0)),
        ("named/speedmatrix.toml", "slug = 'best'".into()),
    ]);
    let before = build(&project);
    for (name, content) in
        [("q.log", block(2, 70.5)), ("q_c1.log", block(1, 40.5)), ("named/a.md", table(900.5, 31.25))]
    {
        project.write(&format!("results/{name}"), content);
    }
    std::fs::remove_dir_all(project.path("site")).unwrap();
    project.run(&["build"]).exits(0).says("a.md: another run has the slug `best`");
    let after = addresses(&project);
    assert!(after.len() == 4 && before.iter().all(|(files, slug)| after[files] == *slug), "{after:?}");
}

#[test]
fn a_dash_reads_standard_input() {
    let piped = |input: &str| {
        let project = Project::new();
        let mut command = project.command(&["show", "-", "--format", "csv"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    };
    let totals =
        |input: &str| piped(input).exits(0).rows().iter().map(|row| row["total_tok_s"].clone()).collect::<Vec<_>>();
    assert_eq!(totals(&table(900.5, 31.25)), ["900.5", "31.25"]);
    assert_eq!(totals(&own(50.5)), ["50.5"]);
    piped("error: no such model").exits(2).says("standard input: ");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_whose_target_is_gone_is_damage() {
    let project = project(&[("a.json", own(50.0)), ("../disk/b.json", own(60.0))]);
    std::os::unix::fs::symlink("../disk", project.path("results/llama.cpp")).unwrap();
    assert_eq!(sources(&project), ["a.json", "llama.cpp/b.json"]);
    std::fs::rename(project.path("disk"), project.path("unmounted")).unwrap();
    project.run(&["build"]).exits(1).says("llama.cpp: is a link whose target is gone");
    assert_eq!(sources(project.write("results/speedmatrix.toml", "ignore = 'llama.cpp/'")), ["a.json"]);
    std::os::unix::fs::symlink("rotated.log", project.path("results/latest.log")).unwrap();
    project.run(&["build", "--strict"]).exits(0).says("latest.log: cannot be read");
}

fn dated(concurrency: u64, date: &str) -> String {
    let mut file = served(1024, concurrency, 100.0 + concurrency as f64);
    file["date"] = json!(date);
    file.to_string()
}

#[test]
fn a_published_sweep_keeps_its_address_against_an_older_newcomer() {
    let project = project(&[("q_c1.json", dated(1, "20260821-000000")), ("q_c2.json", dated(2, "20260821-000000"))]);
    let slug = build(&project)["q_c1.json q_c2.json"].clone();
    project.write("results/q_c8.json", dated(8, "20260701-000000")).write("results/q_c8.toml", "hardware.gpu = 'A100'");
    project.run(&["build"]).exits(0).says(&format!("q_c8.json: another run has the slug `{slug}`"));
    let both = addresses(&project);
    assert_eq!((both.len(), &both["q_c1.json q_c2.json"]), (2, &slug));
    project.run(&["build", "--check"]).exits(0);

    // The remedy settles it for a fresh build too.
    project.write("results/q_c8.toml", "slug = 'a100'\nhardware.gpu = 'A100'");
    let settled = build(&project);
    assert_eq!([&settled["q_c1.json q_c2.json"], &settled["q_c8.json"]], [&slug, "a100"]);
    std::fs::remove_dir_all(project.path("site")).unwrap();
    assert_eq!(build(&project), settled);
}

#[test]
fn a_published_address_survives_a_namesake_and_an_older_cell() {
    let project =
        project(&[("a.json", own(50.0)), ("a.toml", "slug = 'b'".into()), ("q_c4.json", dated(4, "20260821-000000"))]);
    let slug = build(&project)["q_c4.json"].clone();
    project.write("results/b.json", own(60.0)).write("results/q.json", dated(1, "20260701-000000"));
    project
        .run(&["build"])
        .exits(0)
        .says("b.json: another run has the slug `b`")
        .says(&format!("Set `slug = \"{slug}\"`"));
    let after = addresses(&project);
    assert_eq!([&after["a.json"], &after["q.json q_c4.json"]], ["b", &slug]);

    project.write("results/a.toml", "slug = 'c'").write("results/q.toml", format!("slug = '{slug}'"));
    assert_eq!(build(&project).into_values().collect::<Vec<_>>(), ["c", "b", &slug]);
}

#[test]
fn a_dated_run_wins_a_slug_against_an_undated_one() {
    let project =
        project(&[("a.json", own(50.0)), ("b.json", own(60.0)), ("speedmatrix.toml", "slug = 'best'".into())]);
    project.write("results/b.toml", "date = 2026-02-10").run(&["build"]).exits(0).says("a.json: another run has");
    assert_eq!(addresses(&project)["b.json"], "best");
}

#[test]
fn no_two_runs_have_one_name() {
    let project =
        project(&[("a.json", own(50.0)), ("a.jsonl", own(60.0)), ("b.json", format!("{}\n{}", own(70.0), own(80.0)))]);
    project.run(&["build"]).exits(0);
    let pages = project.files("site/runs").into_iter().filter(|(name, _)| name.ends_with("index.html"));
    let title = |page: Vec<u8>| {
        String::from_utf8(page).unwrap().split("</title>").next().unwrap().rsplit('>').next().unwrap().to_owned()
    };
    assert_eq!(pages.map(|(_, page)| title(page)).collect::<BTreeSet<_>>().len(), 4);
}

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n";

#[test]
fn notes_show_pictures_from_inside_the_results_only() {
    let notes = "![](plot.png) ![](../shared/my%20plot.PNG) ![](https://example.org/a.png)\n\n\
                 ![](../../outside.png) ![](/etc/hosts) ![](.hidden.png) ![](private.png) ![](text.png) \
                 ![](drawing.svg) ![](gone.png) ![](link.png)";
    let project = project(&[
        ("x/a.json", own(50.0)),
        ("x/a.md", notes.into()),
        ("speedmatrix.toml", "ignore = 'private.*'".into()),
    ]);
    for (name, mark) in [("x/plot.png", "one"), ("shared/my plot.PNG", "two")]
        .into_iter()
        .chain(["../outside.png", "x/.hidden.png", "x/private.png"].map(|name| (name, "planted")))
    {
        project
            .write(&format!("results/{name}"), [PNG, &PngChunk::new(*b"IDAT", mark.into()).encoder().bytes()].concat());
    }
    project.write("results/x/text.png", "planted").write("results/x/drawing.svg", "<svg>planted</svg>");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../../outside.png", project.path("results/x/link.png")).unwrap();
    project
        .run(&["build", "--strict"])
        .exits(0)
        .says("a.md: the picture ../../outside.png lies outside the results folder");

    let page = scraper::Html::parse_document(&project.read("site/runs/x--a/index.html"));
    let images = scraper::Selector::parse("img[src^=picture]").unwrap();
    let shown = page
        .select(&images)
        .map(|image| project.files("site/runs/x--a")[image.attr("src").unwrap()][PNG.len() + 8..][..3].to_vec());
    assert_eq!(shown.collect::<Vec<_>>(), [b"one", b"two"]);
    assert!(project.files("site").values().all(|file| !String::from_utf8_lossy(file).contains("planted")));
}
