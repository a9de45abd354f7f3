use super::{Bench, PUBLIC, SECRET, git, project, site_text, table_of};
use crate::support::{Project, cell, result};

fn with_draft(name: &str, content: &str) -> Project {
    let project = project();
    project.write(&format!("results/{name}"), content).write("results/wip.toml", "draft = true");
    project
}

#[test]
fn a_copy_of_a_draft_is_held_back_wherever_it_lies_and_whatever_its_format() {
    let copies = [
        ("README.md", format!("# Notes\n\n{}", SECRET.table())),
        ("logs/old/z.log", SECRET.table()),
        ("backup/a.json", SECRET.json()),
        ("sheet.csv", SECRET.csv()),
        ("one-row.txt", table_of(&SECRET.rows()[1..])),
        ("renamed.md", Bench { model: "unnamed", ..SECRET }.table()),
    ];
    for (draft, content) in [("wip.log", SECRET.table()), ("wip.json", SECRET.json())] {
        let project = with_draft(draft, &content);
        for (name, content) in &copies {
            project.write(&format!("results/{name}"), content);
        }
        let mut built = project.run(&["build", "--strict"]).exits(1).says("Built 1 run ");
        for (name, _) in &copies {
            built = built.says(&format!("warning: results/{name}: repeats figures of the draft results/{draft}"));
        }
        assert!(PUBLIC.is_on(&project) && !SECRET.is_on(&project), "{draft}");
    }
}

#[test]
fn a_serving_block_and_an_export_are_known_for_the_drafts_that_they_repeat() {
    let json = r#"{"backend":"vllm","model_id":"lab/heron","num_prompts":40,"request_rate":"inf","max_concurrency":4,
        "duration":8.1264,"completed":40,"total_input_tokens":20480,"total_output_tokens":5120,
        "request_throughput":4.9222,"output_throughput":630.0453,"mean_ttft_ms":88.4127,"median_ttft_ms":81.0631}"#;
    let block = "============ Serving Benchmark Result ============\nSuccessful requests: 40\n\
        Benchmark duration (s): 8.13\nTotal input tokens: 20480\nTotal generated tokens: 5120\n\
        Request throughput (req/s): 4.92\nOutput token throughput (tok/s): 630.05\nMean TTFT (ms): 88.41\n\
        Median TTFT (ms): 81.06\n==================================================\n";
    let project = with_draft("wip.json", json);
    project.run(&["show", "results/wip.json", "--format", "csv", "--out", "results/export.csv"]).exits(0);
    project.write("results/logs/client.log", block);
    project.run(&["build"]).exits(0).says("client.log: repeats").says("export.csv: repeats").says("Built 1 run ");
    assert!(!site_text(&project).contains("630.0"));
}

#[test]
fn a_table_keeps_its_public_rows_and_notes_lose_a_drafts_table() {
    let (project, other) =
        (with_draft("wip.log", &SECRET.table()), Bench { model: "lark", prefill: 811.4, decode: 37.6 });
    project.write("results/all.md", table_of(&[other.rows(), SECRET.rows()].concat()));
    project.write("results/own.json", result("finch", &[cell(0, 1, 55.0)]));
    project.write("results/own.md", format!("Against the next one:\n\n{}", SECRET.table()));
    project.run(&["build"]).exits(0).says("all.md: repeats").says("own.md: repeats").says("Built 3 runs");
    assert!(other.is_on(&project) && !site_text(&project).contains("773.29"));
}

#[test]
fn notes_that_quote_a_drafts_speeds_in_any_form_are_held_back() {
    let project = with_draft("wip.json", &SECRET.json());
    let matrix = project.run(&["show", "results/wip.json", "--format", "markdown"]).exits(0).stdout;
    for notes in [
        &matrix,
        "The next card reads 9,371.6 tok/s, and writes 773.3.",
        "Sie liest 9.371,6 und schreibt 773,3 tok/s.",
        "| next | 9,372 | 773.3 |",
        "next,9371.64,773.3",
    ] {
        project.write("results/public.md", notes).run(&["build"]).exits(0).says("public.md: repeats");
        assert!(!site_text(&project).contains("773.3"));
    }
    project.write("results/public.md", "With driver 773.3, at 120.13 tok/s.").run(&["build", "--strict"]).exits(0);
}

#[test]
fn a_file_that_a_draft_holds_back_can_be_released() {
    let project = with_draft("wip.log", &SECRET.table());
    project.write("results/zz-final.log", SECRET.table());
    project.run(&["build"]).exits(0).says("`draft = false` in zz-final.toml");
    project.write("results/zz-final.toml", "draft = false");
    project.run(&["build", "--strict"]).exits(0).says("Built 2 runs");
    assert!(SECRET.is_on(&project) && !site_text(&project).contains("wip.log"));
}

#[test]
fn one_equal_speed_of_another_model_is_chance() {
    let project = with_draft("wip.log", &Bench { decode: PUBLIC.decode, ..SECRET }.table());
    project.run(&["build", "--strict"]).exits(0);
    assert!(PUBLIC.is_on(&project));
}

#[test]
fn drafts_that_are_ignored_or_have_damaged_settings_still_hold_their_copies_back() {
    for files in [
        [("speedmatrix.toml", "ignore = ['wip.log']"), ("wip.toml", "draft = true"), ("wip.log", "")],
        [("speedmatrix.toml", "ignore = ['old/']"), ("old/speedmatrix.toml", "draft = true"), ("old/wip.log", "")],
        [("speedmatrix.toml", ""), ("wip.toml", "draft = tru"), ("wip.log", "")],
    ] {
        let project = project();
        for (name, content) in files {
            project
                .write(&format!("results/{name}"), if name.ends_with("log") { SECRET.table() } else { content.into() });
        }
        project.write("results/README.md", SECRET.table()).run(&["build"]).says("README.md: repeats");
        assert!(PUBLIC.is_on(&project) && !SECRET.is_on(&project), "{files:?}");
    }
}

#[test]
fn a_part_of_the_results_is_held_against_the_drafts_of_the_whole() {
    let project = with_draft("wip.log", &SECRET.table());
    project.write("results/blog/a.log", PUBLIC.table()).write("results/blog/b.log", SECRET.table());
    project.run(&["build", "results/blog"]).exits(0).says("b.log: repeats figures of the draft results/wip.log");
    assert!(!SECRET.is_on(&project));
    project.write("README.md", "<!-- speedmatrix: results/blog/b.log -->\n<!-- /speedmatrix -->\n");
    project.run(&["embed", "README.md"]).exits(2).says("repeats figures of the draft");
    assert!(!project.read("README.md").contains("773"));
}

#[test]
fn a_draft_without_its_result_stops_everything_that_publishes() {
    let left_behind = [("none.txt", ""), ("wip.md", "Only its notes."), ("wip.log", "only the server's log")];
    let settings = ["draft = true", "title = 'Next'\nticket = 7\ndraft = 'yes'", "[params]\ndraft = true"];
    for ((name, content), settings) in left_behind.into_iter().zip(settings) {
        let project = with_draft("wip-v2.json", &SECRET.json());
        project.write(&format!("results/{name}"), content).write("results/wip.toml", settings);
        project.run(&["build"]).exits(2).says("results/wip.toml: has `draft = true`, but no result");
        assert!(!project.path("site").exists());
        project.run(&["check"]).exits(1).says("error: results/wip.toml");
        git(&project, &["init", "--quiet", "--bare", "pages.git"]);
        project.run(&["publish", "--remote", "pages.git"]).exits(2).says("wip.toml");
        assert!(project.files("pages.git/refs").is_empty());
    }
}

#[test]
fn an_empty_folder_of_drafts_and_another_tools_settings_stop_nothing() {
    let project = project();
    project
        .write("results/next/speedmatrix.toml", "draft = true")
        .write("results/dist.toml", "[release]\ndraft = true");
    project.run(&["build", "--strict"]).exits(0);
}

#[test]
fn init_names_no_draft() {
    let project = Project::new();
    for (index, name) in ["wren_cuda", "wren_vulkan", "wren_plover", "heron_cuda"].into_iter().enumerate() {
        let model = if name.starts_with("wren") { "wren" } else { "heron" };
        let bench = Bench { model, prefill: 900.5 + 70.0 * index as f64, decode: 31.5 + 9.0 * index as f64 };
        project.write(&format!("results/{name}.log"), bench.table());
    }
    project.write("results/wren_plover.toml", "draft = true").write("results/heron_cuda.toml", "draft = true");
    project.run(&["init"]).exits(0).says("Read 2 runs");
    let settings = project.read("results/speedmatrix.toml");
    assert!(!settings.contains("plover") && !settings.contains("heron"), "{settings}");
}
