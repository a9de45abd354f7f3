//! Nothing is left running, however a sweep ends.

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::Signal;

use super::{Lab, is_running};
use crate::run::{signal, wait_until};

const STOP: &str = "stop = 'sh -c \"echo {mode} >> stopped\"'\n[vary]\nmode = ['fine', 'slow']";

#[test]
fn a_worker_that_ignores_the_signal_to_end_is_killed() {
    let lab = Lab::serving("--mode stubborn", "");
    lab.sweep(&[]).exits(0);
    assert_eq!((lab.lines("ids").len(), lab.still_running()), (2, Vec::new()));
}

#[test]
#[cfg(target_os = "linux")]
fn a_worker_that_left_its_group_and_its_parent_is_ended() {
    let lab = Lab::serving("--mode daemon", "");
    lab.sweep(&[]).exits(0);
    assert_eq!((lab.lines("ids").len(), lab.still_running()), (2, Vec::new()));
}

#[test]
fn a_child_that_the_sweep_was_born_with_is_left_alone() {
    let lab = Lab::new("command = 'sh bench.sh -s 10'");
    let script = "sleep 600 >/dev/null 2>&1 & echo $! > ids; exec \"$0\" sweep plan.toml";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_speedmatrix")]).current_dir(lab.0.path(""));
    crate::support::Output::of(&mut shell).exits(0);
    let [id] = lab.still_running().try_into().unwrap();
    rustix::process::kill_process(rustix::process::Pid::from_raw(id.parse().unwrap()).unwrap(), Signal::KILL).unwrap();
}

#[test]
fn ctrl_c_ends_the_server_runs_stop_and_loses_no_finished_result() {
    let lab = Lab::serving("--mode {mode}", STOP);
    lab.0.write("hold", "");
    let mut sweep = lab.sweep_until_waiting();
    signal(&sweep, Signal::INT);
    assert_eq!(sweep.wait().unwrap().code(), Some(1));
    assert_eq!(lab.still_running(), [""; 0]);
    assert_eq!(lab.lines("stopped"), ["fine", "slow"]);
    assert_eq!(Vec::from_iter(lab.results().keys()), ["mode-fine_run1"]);
}

#[test]
fn a_request_to_end_does_the_same() {
    for ending in [Signal::TERM, Signal::QUIT] {
        let lab = Lab::new("command = 'sh -c \"echo $$ >> ids; : > waiting; exec sleep 600\"'");
        let mut sweep = lab.sweep_until_waiting();
        signal(&sweep, ending);
        assert_eq!(sweep.wait().unwrap().code(), Some(1));
        assert!(lab.still_running().is_empty() && lab.results().is_empty());
    }
}

#[test]
fn under_nohup_a_closed_terminal_does_not_end_it() {
    let lab = Lab::new("command = 'sh -c \": > waiting; until [ -e go ]; do sleep 0.02; done; sh bench.sh -s 10\"'");
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' HUP; exec \"$0\" sweep plan.toml >log 2>&1", env!("CARGO_BIN_EXE_speedmatrix")]);
    let mut sweep = shell.current_dir(lab.0.path("")).spawn().unwrap();
    wait_until(|| lab.0.path("waiting").exists());
    signal(&sweep, Signal::HUP);
    lab.0.write("go", "");
    assert_eq!(sweep.wait().unwrap().code(), Some(0));
}

#[test]
fn the_call_after_a_kill_ends_what_was_left_and_measures_only_the_rest() {
    let lab = Lab::serving("--mode {mode}", STOP);
    lab.0.write("hold", "");
    let mut sweep = lab.sweep_until_waiting();
    lab.sweep(&[]).exits(2).says("another sweep is writing");
    sweep.kill().unwrap();
    sweep.wait().unwrap();
    let first = lab.results();
    assert_eq!(lab.still_running().len(), 1);

    lab.remove("hold");
    lab.sweep(&[]).exits(0).says("what it left running has now been ended").says("[1/1] mode=slow");
    assert_eq!(lab.still_running(), [""; 0]);
    assert_eq!(lab.lines("stopped"), ["fine", "slow", "slow"]);
    assert_eq!((lab.lines("launches").len(), lab.results().len()), (3, 2));
    assert_eq!(lab.results()["mode-fine_run1"], first["mode-fine_run1"]);
}

#[test]
fn a_process_that_has_come_to_have_a_recorded_id_is_left_alone() {
    let lab = Lab::new("command = 'sh bench.sh -s 10'");
    let mut other = Command::new("sleep").arg("600").process_group(0).spawn().unwrap();
    let launched = serde_json::json!({ "name": "result_run1", "setting": [], "port": 1 });
    let record = serde_json::json!({ "launched": launched, "processes": [[other.id(), "an earlier start"]] });
    lab.0.write("results/plan/.sweep/running.json", record.to_string());
    lab.sweep(&[]).exits(0).says("an earlier call was killed");
    assert!(is_running(&other.id().to_string()));
    other.kill().unwrap();
    other.wait().unwrap();
}

#[test]
fn a_command_that_takes_too_long_is_ended_with_all_that_it_started() {
    let lab = Lab::new("command = 'sh -c \"sleep 600 & echo $! >> ids; wait\"'\ntimeout = 1");
    lab.sweep(&[]).exits(1);
    assert_eq!(lab.cells("result_run1"), ["failed: timed out"]);
    assert_eq!(lab.still_running(), [""; 0]);
}

#[test]
fn the_next_launch_waits_until_the_gpu_s_memory_is_free() {
    let lab =
        Lab::new("command = 'sh -c \"cat asked >> seen; echo 3 > asked; sh bench.sh -s {n}\"'\n[vary]\nn = [1, 2]");
    // Its memory stays full for three readings after each launch.
    let smi = r#"#!/bin/sh
        left=$(cat asked); used=100
        case "$1" in *memory.used*) [ "$left" -gt 0 ] && { used=20000; echo $((left - 1)) > asked; } ;; esac
        echo "${1#*=}" | sed "s/memory.used/$used/; s/memory.total/24000/; s/^name/Stand-in/; s/,/, /g""#;
    lab.0.write("asked", "0\n").write("smi", smi);
    // Another test's fork could hold a file that this process wrote open, and so keep it from running.
    let install =
        "mkdir bin; cp smi bin/nvidia-smi; chmod +x bin/nvidia-smi; PATH=$PWD/bin:$PATH exec \"$0\" sweep plan.toml";
    let mut shell = Command::new("sh");
    shell.args(["-c", install, env!("CARGO_BIN_EXE_speedmatrix")]).current_dir(lab.0.path(""));
    crate::support::Output::of(&mut shell).exits(0);
    assert_eq!(lab.lines("seen"), ["0", "0"]);
}
