//! A second call measures what is new, and overwrites nothing.

use super::{Lab, OUT, assert_has};

fn plan(flags: &str, values: &str) -> String {
    format!("command = 'sh bench.sh -s {{n}} {flags}'\n[vary]\nn = [{values}]")
}

/// The calls that one more sweep makes. No file that was there may change.
#[track_caller]
fn calls_of(lab: &Lab, flags: &[&str], code: i32) -> Vec<String> {
    let (before, done) = (lab.results(), lab.lines("calls").len());
    lab.sweep(flags).exits(code);
    let after = lab.results();
    assert!(before.iter().all(|(name, result)| after[name] == *result));
    lab.lines("calls").split_off(done)
}

fn repeats(lab: &Lab) -> Vec<String> {
    let rows = lab.0.run(&["study", "--rows", "n", "--format", "csv"]).exits(0).rows();
    rows.iter().map(|row| format!("{} × {}", row["samples"], row["value"])).collect()
}

#[test]
fn only_new_values_new_rounds_and_deleted_results_are_measured() {
    let lab = Lab::new(&plan("", "10, 20"));
    lab.sweep(&[]).exits(0);
    let again = lab.sweep(&[]).exits(0).says("Nothing new to measure");
    assert_has(&again.stdout, "sh bench.sh -s 20");
    lab.0.write("plan.toml", plan("", "5, 20, 10"));
    assert_has(&lab.sweep(&["--dry-run"]).exits(0).stdout, "n=20  (done)");
    assert_eq!(calls_of(&lab, &[], 0), ["-s 5"]);
    lab.remove(&format!("{OUT}/n-20_run1.json"));
    assert_eq!(calls_of(&lab, &[], 0), ["-s 20"]);
    lab.0.write("plan.toml", format!("repeat = 2\n{}", plan("", "5, 20, 10")));
    assert_eq!(calls_of(&lab, &[], 0), ["-s 10", "-s 20", "-s 5"]);
}

#[test]
fn retry_tries_only_the_failed() {
    let lab = Lab::new(&format!("stop = 'touch broken'\n{}", plan("", "10, 20")));
    lab.sweep(&[]).exits(1).says("--retry");
    lab.remove("broken");
    assert_eq!(calls_of(&lab, &[], 1), [""; 0]);
    assert_eq!(calls_of(&lab, &["--retry"], 0), ["-s 20"]);
    assert_eq!(calls_of(&lab, &["--retry"], 0), [""; 0]);
}

#[test]
fn again_gives_new_runs_that_are_no_repeats_of_the_old() {
    let lab = Lab::new(&format!("repeat = 2\n{}", plan("", "10")));
    lab.sweep(&[]).exits(0);
    lab.0.write("bench.sh", lab.0.read("bench.sh").replace("speed=0", "speed=5"));
    // A result's date is to the second, and tells which is the newer.
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_eq!(calls_of(&lab, &["--again"], 0).len(), 2);
    assert_eq!(calls_of(&lab, &[], 0), [""; 0]);
    assert_eq!((lab.results().len(), repeats(&lab)), (4, vec!["2 × 15".into()]));
}

#[test]
fn a_changed_command_is_measured_beside_the_old_but_a_changed_secret_is_no_change() {
    let lab = Lab::new(&plan("--hf-token first-secret", "10"));
    lab.sweep(&[]).exits(0);
    lab.0.write("plan.toml", plan("--hf-token other-secret", "10"));
    assert_eq!(calls_of(&lab, &[], 0), [""; 0]);
    lab.0.write("plan.toml", plan("-s 7", "10"));
    assert_eq!(calls_of(&lab, &[], 0), ["-s 10 -s 7"]);
    assert_eq!(repeats(&lab), [" × 17", " × 10"]);
    lab.0.write("plan.toml", plan("--hf-token third-secret", "10"));
    assert_eq!(calls_of(&lab, &[], 0), [""; 0]);
}

#[test]
fn another_file_of_the_same_name_stays() {
    let lab = Lab::new(&plan("", "10"));
    lab.0.write(&format!("{OUT}/n-10_run1.json"), crate::support::result("other", &[crate::support::cell(0, 1, 3.0)]));
    assert_eq!(calls_of(&lab, &[], 0), ["-s 10"]);
    assert_eq!(lab.results().len(), 2);
}
