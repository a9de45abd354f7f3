//! What stands in which cell.

use serde_json::json;

use super::*;

#[test]
fn the_csv_has_a_line_for_each_cell_and_metric() {
    let output = study(
        &backends(),
        "--rows model --columns backend --where concurrency=8 --metric total,ttft --base backend=vulkan --format csv",
    );
    let lines: Vec<String> = output.exits(0).stdout.lines().take(4).map(String::from).collect();
    assert_eq!(
        lines,
        [
            "model,backend,metric,value,stddev,samples,status,best,change_percent,run",
            "acme/finch,cuda,total,600,,1,valid,true,50,finch-cuda",
            "acme/finch,cuda,ttft,800,,1,valid,true,0,finch-cuda",
            "acme/finch,vulkan,total,400,,1,valid,,0,finch-vulkan",
        ]
    );
}

#[test]
fn numbers_sort_as_numbers_and_where_sets_the_order() {
    let project = Project::new();
    for (name, batch) in [("b", json!(1024)), ("a-run1", json!("512")), ("c", json!("2k")), ("a-run2", json!(512))] {
        add(&project, name, json!({ "batch": batch }), &[decode(0, 1, 10.0)]);
    }
    assert_eq!(table(&project, "--rows batch", "batch samples"), ["512 2", "1024 1", "2k 1"]);
    assert_eq!(table(&project, "--rows batch --where batch=2048,512", "batch"), ["2k", "512"]);
}

#[test]
fn a_cell_never_mixes_setups() {
    let project = backends();
    let lines = table(&project, "--rows model --where concurrency=1", "model backend value");
    assert_eq!(lines, ["acme/finch cuda 100", "acme/finch vulkan 80", "acme/heron cuda 40", "acme/heron vulkan 50"]);
    assert_eq!(table(&project, "--rows model", "concurrency value")[..2], ["1 100", "8 600"]);
}

#[test]
fn only_the_fewest_keys_join_the_rows() {
    let project = Project::new();
    for (name, batch, micro) in [("a", 2048, 512), ("b", 2048, 1024), ("c", 4096, 4096)] {
        add(&project, name, json!({ "model": "m", "batch": batch, "micro": micro }), &[decode(0, 1, 10.0)]);
    }
    assert!(study(&project, "--rows model --format csv").stdout.starts_with("model,micro,metric,"));
    assert!(notes(&project, "--rows model").contains("Also differs: batch (2048 and 4096)."));
}

#[test]
fn runs_of_one_setup_are_repeats_and_a_stray_one_does_not_widen_the_spread() {
    let project = Project::new();
    for (name, total) in [("run1", 100.0), ("run2", 101.0), ("run3", 102.0), ("run4", 99.0), ("run5", 20.0)] {
        add(&project, name, json!({ "model": "m" }), &[decode(0, 1, total)]);
    }
    assert_eq!(table(&project, "--rows model", "value stddev samples"), ["100 1.4826 5"]);
    assert!(notes(&project, "--rows model").contains("Repeats disagree"));
}

#[test]
fn pick_chooses_among_setups_but_never_among_loads() {
    let project = backends();
    let lines = table(&project, "--rows model --pick best", "concurrency value run");
    assert_eq!(lines, ["1 100 finch-cuda", "8 600 finch-cuda", "1 50 heron-vulkan", "8 240 heron-cuda"]);
    let named = study(&project, "--rows model --pick best --where concurrency=1 --format markdown").stdout;
    assert!(named.contains("vulkan, best of 2"), "{named}");

    project
        .write("results/finch-vulkan.toml", "date = 2026-05-01")
        .write("results/finch-cuda.toml", "date = 2026-04-01");
    assert_eq!(table(&project, "--rows model --pick latest --where model=finch,concurrency=1", "value"), ["80"]);
}

#[test]
fn near_contexts_share_a_row_unless_one_setup_has_both() {
    let project = Project::new();
    add(
        &project,
        "a",
        json!({ "model": "a" }),
        &[decode(32_700, 1, 10.0), decode(1000, 1, 30.0), decode(1024, 1, 29.0)],
    );
    add(&project, "b", json!({ "model": "b" }), &[decode(33_100, 1, 20.0)]);
    let lines = table(&project, "--rows context --columns model", "context model best");
    assert_eq!(lines, ["1000 a", "1024 a", "32768 a", "32768 b true"]);
    assert_eq!(table(&project, "--rows model --where context=32k", "value"), ["10", "20"]);
    assert!(notes(&project, "--rows model --where context=32k").contains("32K stands for 32,700 to 33,100 tokens"));
}

#[test]
fn prefill_takes_part_only_when_asked_for_or_alone() {
    let project = Project::new();
    let prefill = with(decode(512, 1, 900.0), json!({ "phase": "prefill" }));
    add(&project, "a", json!({ "model": "a" }), &[decode(0, 1, 10.0), prefill.clone()]);
    add(&project, "b", json!({ "model": "b" }), &[prefill]);
    assert_eq!(table(&project, "--rows model", "value"), ["10"]);
    assert!(notes(&project, "--rows model").contains("1 run that measured only prefill"));
    assert_eq!(table(&project, "--rows model --where model=b", "value"), ["900"]);
    assert_eq!(
        table(&project, "--rows model --tabs phase", "phase value"),
        ["prefill 900", "prefill 900", "decode 10"]
    );
}

#[test]
fn a_mistake_says_what_there_is() {
    let project = backends();
    for (flags, message) in [
        ("--rows bakend", "did you mean `backend`?"),
        ("--rows model --where backend=metal", "the values are cuda, vulkan"),
        ("--rows model --where concurrency=2", "the values are 1, 8"),
        ("--rows model --metric power", "they have total, per-request, ttft"),
        ("--rows model --metric ttft:p50", "`ttft` has no such statistic"),
        ("--rows model --columns model", "an axis twice"),
        ("--rows model --base gpu=L40S", "no axis"),
        ("--rows model --where backend", "takes KEY=VALUE"),
        ("--name Speed", "no study is named \"Speed\""),
        ("--columns model", "give --rows or --name"),
    ] {
        study(&project, flags).exits(2).says(message);
    }
}

#[test]
fn more_than_ten_thousand_cells_are_refused() {
    let project = Project::new();
    for run in 0..101 {
        add(&project, &format!("r{run}"), json!({ "a": run, "b": run }), &[decode(0, 1, 10.0)]);
    }
    study(&project, "--rows a --columns b").exits(2).says("10,201 cells, and the limit is 10,000");
}

#[test]
fn without_flags_it_lists_what_varies_and_commands_that_work() {
    let project = backends();
    let listing = project.run(&["study"]).exits(0).stdout;
    assert!(listing.contains("cuda and vulkan") && !listing.contains("L40S"), "{listing}");
    let commands: Vec<&str> =
        listing.lines().filter_map(|line| line.trim().strip_prefix("speedmatrix study results --")).collect();
    assert!(commands.contains(&"rows backend --columns concurrency"), "{listing}");
    for command in commands {
        let args: Vec<String> = match command.strip_prefix("name ") {
            Some(name) => vec!["--name".into(), name.trim_matches('\'').into()],
            None => format!("--{command}").split(' ').map(String::from).collect(),
        };
        let table = project
            .run(&["study"].into_iter().chain(args.iter().map(String::as_str)).collect::<Vec<_>>())
            .exits(0)
            .stdout;
        assert!(table.contains("★") || table.starts_with("At a glance"), "{table}");
    }
}

#[test]
fn values_stay_text_in_every_format() {
    let project = Project::new();
    add(&project, "a", json!({ "who": "=<script>|x" }), &[decode(0, 1, 10.0)]);
    add(&project, "b", json!({ "who": "b", "api_key": "sk-abcdefghijklmnop1234" }), &[decode(0, 1, 5.0)]);
    for format in ["markdown", "html", "svg", "svg --chart"] {
        let text = study(&project, &format!("--rows who --format {format}")).exits(0).stdout;
        assert!(text.contains("script") && !text.contains("<script") && !text.contains("abcdefgh"), "{text}");
    }
    assert_eq!(table(&project, "--rows who", "who")[0], "'=<script>|x");
}
