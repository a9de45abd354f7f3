//! Commands that print their result, what they are given, and whose fault a failure is.

use super::{Lab, OUT, assert_has};

#[test]
fn a_value_reaches_the_program_as_one_word_whatever_it_holds() {
    let values =
        ["two words", "it's \"quoted\"", "a; touch pwned", "$(touch pwned) `touch pwned`", "{port} {cache}", "*"];
    let lab = Lab::new(&format!(
        r#"command = '''sh words.sh {{text}} --text={{text}} {{cache}} '{{"a": {{"b": 1}}}}' {{other}} ~/x'''
           [vary]
           text = {}
           cache = {{ q8 = "-ctk 'q8 0'" }}"#,
        toml::Value::from(values.to_vec())
    ));
    lab.0.write("words.sh", "printf '[%s]' \"$@\" >> words; echo >> words; sh bench.sh -s 10");
    crate::support::Output::of(lab.0.command(&["sweep", "plan.toml"]).env("HOME", "/nowhere")).exits(0);
    let expected = values
        .map(|text| format!(r#"[{text}][--text={text}][-ctk][q8 0][{{"a": {{"b": 1}}}}][{{other}}][/nowhere/x]"#));
    assert_eq!(lab.lines("words"), expected);
    assert!(!lab.0.path("pwned").exists());

    // Pasted into a shell, each saved command gives the same words.
    lab.remove("words");
    for result in lab.results().values() {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", result["engine"]["launch_command"].as_str().unwrap()]).env("HOME", "/nowhere");
        crate::support::Output::of(shell.current_dir(lab.0.path(""))).exits(0);
    }
    assert_eq!(std::collections::BTreeSet::from_iter(lab.lines("words")), expected.into());
}

#[test]
fn each_round_has_another_order_and_the_rounds_are_repeats() {
    let lab = Lab::new("command = 'sh bench.sh -s {n}'\nrepeat = 3\n[vary]\nn = [10, 20, 30]");
    let swept = lab.sweep(&[]).exits(0).says("[4/9] n=30, round 2");
    let calls = lab.lines("calls").join(" ").replace("-s ", "");
    assert_eq!(calls, "10 20 30 30 20 10 20 30 10");
    assert_has(&swept.stdout, "Best for decode:\n  sh bench.sh -s 30\n");
    let rows = lab.0.run(&["study", "--rows", "n", "--format", "csv"]).exits(0).rows();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["samples"].as_str())), ["3"; 3], "{rows:?}");
}

#[test]
fn the_site_has_a_page_with_the_best_combination_its_command_and_the_failure() {
    let lab = Lab::new(
        "name = 'Two flags'\ncommand = 'sh bench.sh -s {n} {cache}'\n\
         [vary]\nn = [10, 20]\ncache = { f16 = '', q8 = '-s 5', q6 = '-s oom' }",
    );
    lab.sweep(&[]).exits(1);
    lab.0.run(&["build"]).exits(0);
    let site = lab.0.files("site/studies");
    let (_, page) =
        site.iter().find(|(name, _)| name.starts_with("two-flags") && name.ends_with("index.html")).unwrap();
    let page = crate::page::Page::parse(&String::from_utf8_lossy(page));
    assert_has(&page.text(".answer"), "25.0 tok/s");
    assert_has(&page.text("main"), "sh bench.sh -s 20 -s 5");
    assert_has(&page.text("main table"), "out of memory");
}

#[test]
fn the_tests_of_a_setting_share_its_row_and_a_failed_one_has_the_cell_of_its_test() {
    let lab = Lab::new(
        r#"command = "sh -c 'case \"$*\" in *20*4096) exit 139;; esac; sh bench.sh \"$@\"' - -s {n} {test}"
           [vary]
           n = [20, 10]
           test = { short = "", long = "-d 4096" }"#,
    );
    lab.sweep(&[]).exits(1);
    let results = lab.results();
    assert_eq!(Vec::from_iter(results.keys()), ["n-10_run1", "n-10_run2", "n-20_run1", "n-20_run2"]);
    assert!(results.values().all(|result| result["params"].get("test").is_none()));
    assert_eq!(results["n-10_run1"]["params"], results["n-10_run2"]["params"]);
    let failed = &results["n-20_run2"]["measurements"][0];
    assert_eq!((&failed["context_tokens"], &failed["reason"]), (&4096.into(), &"crashed".into()));
    let table = lab.0.run(&["study", "--rows", "n", "--columns", "context", "--format", "markdown"]).exits(0).stdout;
    assert_eq!(table.lines().filter(|line| line.starts_with('|')).count(), 4, "{table}");
}

#[test]
fn a_glob_takes_the_first_shard_and_each_model_has_its_own_winner() {
    let lab = Lab::new("");
    lab.0.write(
        "plans/models.toml",
        "command = 'sh ../bench.sh -m {model} -s {n}'\nexclude = [{ model = 'wren-Q8_0.gguf', n = 30 }]\n\
         [vary]\nmodel = { glob = 'models/*.gguf' }\nn = [10, 20, 30]",
    );
    for name in ["finch-Q4_0-00001-of-00002", "finch-Q4_0-00002-of-00002", "wren-Q8_0"] {
        lab.0.write(&format!("plans/models/{name}.gguf"), "");
    }
    let swept = lab.0.run(&["sweep", "plans/models.toml", "--out", OUT]).exits(0);
    assert_eq!(lab.lines("plans/calls").len(), 5);
    assert_has(&swept.stdout, "-m models/finch-Q4_0-00001-of-00002.gguf -s 30\n");
    assert_has(&swept.stdout, "-m models/wren-Q8_0.gguf -s 20\n");
    let wren = &lab.results()["wren-Q8_0_n-10_run1"]["model"];
    assert_eq!((&wren["id"], &wren["quantization"]), (&"wren".into(), &"Q8_0".into()));
}

#[test]
fn a_failure_takes_no_model_from_a_setting_with_other_weights() {
    let lab = Lab::new(
        "command = 'sh bench.sh {size}'\n[vary]\nsize = { small = '-m finch-Q4_0.gguf -s 9', big = '-m finch-Q8_0.gguf -s oom' }",
    );
    lab.sweep(&[]).exits(1);
    let results = lab.results();
    assert_eq!(results["size-small_run1"]["model"]["quantization"], "Q4_0");
    assert_eq!(results["size-big_run1"]["model"]["quantization"], "Q8_0");
}

#[test]
fn a_command_that_dies_half_way_keeps_its_figures_and_one_that_prints_nothing_has_failed() {
    let lab = Lab::new(
        r#"command = "sh -c {how}"
           [vary.how]
           whole = "'sh bench.sh -s 9; sh bench.sh -s 5 -d 4096 | tail -1'"
           half = "'sh bench.sh -s 9; kill -KILL $$'"
           quiet = "true""#,
    );
    lab.sweep(&[]).exits(1);
    assert_eq!(lab.cells("how-half_run1"), ["valid", "failed: killed"]);
    assert_eq!(lab.cells("how-quiet_run1"), ["failed: ended without a result"; 2]);
}

#[test]
fn three_failures_in_a_row_are_the_settings_own_if_the_last_good_one_still_works() {
    let lab = Lab::new(
        "command = 'sh bench.sh {n}'\n[vary]\nn = { a = '-s 1', b = '-s oom', c = '-s oom', d = '-s oom', e = '-s 2' }",
    );
    lab.sweep(&[]).exits(1).says("Launching n=a again");
    assert_eq!(lab.lines("calls"), ["-s 1", "-s oom", "-s oom", "-s oom", "-s 1", "-s 2"]);
    assert_eq!(lab.results().len(), 5);
}

#[test]
fn a_machine_that_breaks_stops_the_sweep_and_no_setting_is_blamed() {
    let lab = Lab::new("command = 'sh bench.sh -s {n}'\nstop = 'touch broken'\n[vary]\nn = [1, 2, 3, 4, 5, 6]");
    let swept = lab.sweep(&[]).exits(1).says("so the machine is at fault").says("  cudaMalloc failed: out of memory");
    assert_eq!(lab.lines("calls"), ["-s 1", "-s 2", "-s 3", "-s 4", "-s 1"]);
    assert_eq!(Vec::from_iter(lab.results().keys()), ["n-1_run1"]);
    assert!(!swept.stdout.contains("sh bench.sh"), "{}", swept.stdout);
}

#[test]
fn where_nothing_works_it_stops_after_five() {
    let lab = Lab::new("command = 'sh bench.sh -s oom {n}'\n[vary]\nn = [1, 2, 3, 4, 5, 6]");
    lab.sweep(&[]).exits(2).says("the first five launches all failed").says("  cudaMalloc failed");
    assert_eq!((lab.lines("calls").len(), lab.results().len()), (5, 0));
}

#[test]
fn neither_git_nor_a_check_takes_the_logs() {
    let lab = Lab::new("command = 'sh bench.sh -s 10'");
    lab.sweep(&[]).exits(0);
    assert!(lab.0.files(OUT).contains_key(".sweep/result_run1.printed.log"));
    let git = |arguments: &[&str]| {
        let mut git = std::process::Command::new("git");
        crate::support::Output::of(git.args(arguments).current_dir(lab.0.path(""))).exits(0).stdout
    };
    git(&["init", "-q"]);
    assert_eq!(git(&["ls-files", "--others", "--exclude-standard", "results"]), "results/plan/result_run1.json\n");
    assert_eq!(lab.0.rows("results").len(), 1);
}
