//! Which file `--resume` takes, and what it adds to it.

use super::*;

const QUICK: &str = "--duration 0.3 --max-tokens 1000";

/// Such as `decode 1024 2`, sorted. All must be valid.
#[track_caller]
fn cells(bench: &Bench) -> Vec<String> {
    let rows = bench.rows();
    rows.iter().for_each(|row| assert_status(row, "valid", ""));
    let mut cells: Vec<String> =
        rows.iter().map(|row| format!("{} {} {}", row["phase"], row["context_tokens"], row["concurrency"])).collect();
    cells.sort();
    cells
}

#[test]
fn a_run_of_the_empty_context_alone_resumes() {
    let bench = Bench::new(Setup::default());
    bench.run(&format!("--contexts 0 --concurrency 1 {QUICK}")).exits(0);
    bench.run("--resume --concurrency 2").exits(0);
    assert_eq!(cells(&bench), ["decode 0 1", "decode 0 2"]);
}

#[test]
fn phase_flags_choose_what_is_added() {
    let bench = Bench::new(Setup::default());
    bench.decode("--contexts 1k --duration 0.3").exits(0);
    for flags in ["", "--prefill-contexts 512", "--concurrency 8 --skip-prefill", "--contexts 2k --prefill-only", ""] {
        bench.run(&format!("--resume {flags} --dry-run")).exits(0);
        bench.run(&format!("--resume {flags}")).exits(0);
    }
    assert_eq!(cells(&bench), ["decode 1024 1", "decode 1024 8", "prefill 2048 1", "prefill 512 1"]);
    let method = &bench.file()["method"];
    assert!(method["prefill_mode"] == "Cold cache" && method["duration_s"] == 0.3, "{method}");
}

#[test]
fn decode_is_added_to_a_run_of_prefill_alone() {
    let bench = Bench::new(Setup::default());
    bench.run("--prefill-only --contexts 1k").exits(0);
    bench.run("--resume").exits(0);
    assert_eq!(cells(&bench), ["prefill 1024 1"]);
    bench.run(&format!("--resume --concurrency 1,4 {QUICK}")).exits(0);
    assert_eq!(cells(&bench), ["decode 1024 1", "decode 1024 4", "prefill 1024 1"]);
    assert!(bench.method_option("Prompts").starts_with("Shared"));
    bench.run("--resume --duration 1").exits(2).says("--duration: was 0.3, now 1");
}

#[test]
fn extra_fields_are_asked_for_again_if_redaction_changed_them() {
    for (name, value, is_kept) in [
        ("lora_path", "/home/me/lora", false),
        ("api_key", "fig-meadow-63", false),
        ("reasoning_effort", "minimal", true),
    ] {
        let bench = Bench::new(Setup::default());
        let extra = format!(r#"--extra-body {{"{name}":"{value}"}}"#);
        bench.decode(&format!("--duration 0.3 {extra}")).exits(0);
        assert_eq!(bench.project.read(OUT).contains(value), is_kept);
        if !is_kept {
            bench.run("--resume").exits(2).says("cannot resume without --extra-body");
        }
        bench.run(&format!("--resume --concurrency 2 {}", if is_kept { "" } else { &extra })).exits(0);
        assert!(bench.server.log.lock().unwrap().chats.iter().all(|chat| chat.body[name] == value));
    }
}

#[test]
fn a_run_in_a_subfolder_is_found_but_not_while_it_is_going() {
    const NESTED: &str = "results/qwen/run.json";
    let bench = Bench::timed(|chat, reply| {
        if chat.ordinal == 0 {
            reply.ttft = Duration::from_secs(600);
        }
    });
    let mut command = bench.project.command(&["run", "--url", &bench.server.url, "--out", NESTED]);
    command.args(with_decode_defaults("--duration 0.3").split_whitespace());
    let mut going = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| !bench.chats(MAX_TOKENS).is_empty());
    let resume =
        |more: &[&str]| Output::of(bench.project.command(&["run", "--url", &bench.server.url, "--resume"]).args(more));
    let refusals = [resume(&[]), resume(&["--out", NESTED])];
    going.kill().unwrap();
    going.wait().unwrap();
    for refusal in refusals {
        refusal.exits(2).says("another run is still writing");
    }
    resume(&[]).exits(0);
    assert_eq!(bench.project.rows(NESTED)[0]["status"], "valid");
    assert_eq!(bench.project.files("results").len(), 1);
}
