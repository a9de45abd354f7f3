//! A plan with a goal. `benches/sweep.rs` measures how good the search is under noise.

use super::{Lab, assert_has};

fn lab(vary: &str) -> Lab {
    Lab::new(&format!(
        "command = 'sh bench.sh -s {{a}} -s {{b}} {{model}}'\ngoal = {{ phase = 'decode' }}\n[vary]\n{vary}"
    ))
}

#[test]
fn it_moves_one_key_at_a_time_and_takes_the_gain_from_fresh_turns() {
    let lab = lab("model = { finch = '' }\na = [100, 130, 'oom']\nb = [0, 20, 10]");
    let swept = lab.sweep(&[]).exits(1);
    let calls: Vec<String> = lab.lines("calls").iter().map(|call| call.replace("-s ", "")).collect();
    let trials = ["100 0", "130 0", "oom 0", "130 20", "130 10", "100 20", "oom 20"];
    let turns = ["130 20", "100 0", "100 0", "130 20", "130 20", "100 0"];
    assert_eq!(calls, [&trials[..], &turns].concat());
    assert_has(&swept.stdout, "a=130 b=20 gives 150.0 tok/s where the start gives 100.0 tok/s: +50.0%, from 3 fresh");
    assert_has(&swept.stdout, "took 13 launches for 9 possible settings.\n  sh bench.sh -s 130 -s 20\n");
    assert_has(&swept.stdout, "the best that the search found");
    assert_eq!(lab.results().len(), 13);

    assert_eq!(lab.sweep(&[]).exits(1).stdout, swept.stdout);
    assert_eq!(lab.lines("calls").len(), 13);
}

#[test]
fn a_lucky_trial_and_a_lead_within_the_margin_are_no_gain() {
    let lab = lab("model = { finch = '' }\na = [1000]\nb = [0, 15]");
    lab.0.write("bench.sh", lab.0.read("bench.sh").replace("speed=0", "speed=$(($(wc -l < calls) == 2 ? 500 : 0))"));
    let swept = lab.sweep(&[]).exits(0);
    assert_has(&swept.stdout, "No gain: nothing beat the start, a=1000 b=0, beyond the margin");
    assert_has(&swept.stdout, "\n  sh bench.sh -s 1000 -s 0\n");
}

#[test]
fn each_model_has_its_own_search_also_from_a_start_that_fails() {
    let lab = lab("model = { finch = '', wren = '-s 1000' }\na = ['oom', 10, 20]\nb = ['oom', 2, 1]");
    let swept = lab.sweep(&[]).exits(1);
    assert_has(&swept.stdout, "model=finch\na=20 b=2 gives 22.0 tok/s, and the start gave no figure");
    assert_has(&swept.stdout, "model=wren\na=20 b=2 gives 1,022.0 tok/s");
}

#[test]
fn a_goal_may_be_a_time_and_the_keys_of_for_each_are_not_searched() {
    let lab = Lab::new(
        "command = 'sh bench.sh -s {a} -s {b}'\ngoal = { metric = 'tbt' }\nfor_each = ['b']\n[vary]\na = [10, 40]\nb = [0, 10]",
    );
    let swept = lab.sweep(&[]).exits(0);
    assert_has(&swept.stdout, "b=0\na=40 gives 25.0 ms where the start gives 100");
    assert_has(&swept.stdout, "b=10\na=40 gives 20.0 ms where the start gives 50.0 ms: −60.0%");
}

#[test]
fn a_goal_that_no_cell_meets_stops_the_search_at_once_with_those_that_there_are() {
    let lab = Lab::new("command = 'sh bench.sh -s {a}'\ngoal = { context = '8k' }\n[vary]\na = [10, 40]");
    lab.sweep(&[]).exits(1).says("names no cell").says("phase = \"decode\", context = 0, concurrency = 1");
    assert_eq!(lab.lines("calls").len(), 1);
}

#[test]
fn our_runner_measures_only_the_goal_s_cell_unless_told_otherwise() {
    let lab = Lab::new("serve = 'sh server.sh --port {port}'\ngoal = { context = '8k', concurrency = 4 }");
    let listed = lab.sweep(&["--dry-run"]).exits(0).stdout;
    assert_has(&listed, "--concurrency 4 --contexts 8192 --skip-prefill");
}
