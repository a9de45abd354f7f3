use serde_json::{Value, json};

use crate::support::Project;

fn sweep() -> Project {
    let row = |(batch, threads): (u32, u32)| {
        json!({
            "build_commit": "0a1b2c3", "build_number": 7000, "model_filename": "wren.gguf", "n_prompt": 0, "n_gen": 128,
            "n_ubatch": batch, "n_threads": threads, "avg_ts": batch + threads, "stddev_ts": 0.1,
        })
    };
    let project = Project::new();
    project.write("bench.json", Value::from_iter([(64, 4), (64, 8), (128, 4), (128, 8)].map(row)).to_string());
    project
}

#[test]
fn the_message_for_a_file_of_several_runs_lists_names_that_work() {
    let project = sweep();
    let message = project.run(&["compare", "bench.json", "bench.json"]).exits(2).says("holds 4 runs").stderr;
    let names = message.lines().filter_map(|line| shlex::split(line.strip_prefix("  ")?)?.into_iter().next());
    let speed = |name: String| {
        let output = project.run(&["compare", "bench.json:n_ubatch=64,n_threads=4", &name, "--format", "csv"]).exits(0);
        assert!(name.contains("n_ubatch=") && name.contains("n_threads="), "{name}");
        output.rows()[0]["new"].parse::<u32>().unwrap()
    };
    let mut speeds: Vec<u32> = names.map(speed).collect();
    speeds.sort_unstable();
    assert_eq!(speeds, [68, 72, 132, 136]);
}

#[test]
fn a_side_may_be_a_slug_and_must_fit_one_run() {
    let project = sweep();
    let slug = format!("bench.json:{}", project.rows("bench.json")[0]["run"]);
    project.run(&["compare", &slug, &slug]).exits(0);
    project.run(&["compare", &slug, "bench.json:n_ubatch=64"]).exits(2).says("holds 2 runs that fit \"n_ubatch=64\"");
    project.run(&["compare", &slug, "bench.json:n_ubatch=1"]).exits(2).says("has no run called \"n_ubatch=1\"");
}
