//! `--param`, and results that an earlier release recorded.

use super::*;

#[test]
fn a_loop_over_a_parameter_ends_in_a_study() {
    let project = Project::new();
    for (batch, tok_s) in [(64, 50.0), (512, 200.0)] {
        let server = Bench::timed(move |_, reply| reply.tok_s = tok_s).server;
        let mut command = project.command(&["run", "--url", &server.url, "--param", &format!("n-ubatch={batch}")]);
        Output::of(command.args(with_decode_defaults("").split_whitespace()))
            .exits(0)
            .says(&format!("n_ubatch={batch}"));
    }
    let rows = project.run(&["study", "results", "--rows", "n_ubatch", "--format", "csv"]).exits(0).rows();
    assert_eq!(rows.iter().map(|row| &*row["n_ubatch"]).collect::<Vec<_>>(), ["64", "512"]);
    assert_about(&rows[0], "value", 50.0);
    assert_about(&rows[1], "value", 200.0);
}

#[test]
fn parameters_outrank_the_server_hide_secrets_and_survive_a_resume() {
    let bench = Bench::new(engines::sglang());
    bench.decode("--duration 0.3 --param quantization=AWQ --param limit_w=300 --param hf_token=fig-meadow-63").exits(0);
    assert_eq!(bench.file()["model"]["quantization"], "AWQ");
    assert!(!bench.project.read(OUT).contains("fig-meadow"));
    bench.run("--resume").exits(2).says("quantization: was AWQ, now fp8").says("give any --param again");
    bench.run("--resume --param quantization=AWQ --param limit_w=250").exits(2).says("limit_w: was 300, now 250");
    bench.run("--resume --param quantization=AWQ --concurrency 2").exits(0).says("limit_w=300");
}

#[test]
fn a_parameter_that_cannot_be_recorded_is_refused() {
    let bench = Bench::new(Setup::default());
    for (flags, complaint) in [
        ("--param ubatch", "takes KEY=VALUE"),
        ("--param ubatch=", "--param ubatch must be"),
        ("--param gpu_count=many", "must be a whole number above 0"),
        ("--param concurrency=4", "cannot set concurrency"),
        ("--param output_tokens=4", "cannot set output_tokens"),
        ("--param a-b=1 --param a_b=2", "a_b is given twice"),
    ] {
        bench.run(flags).exits(2).says(complaint);
    }
    assert!(bench.server.log.lock().unwrap().targets.is_empty());
}

/// The first release wrote this file against the same mock. It has no key for `--distinct-prompts`.
#[test]
fn a_stored_result_that_lacks_one_of_its_options_opens_whole_and_gets_no_cells_of_another_method() {
    const STORED: &str = include_str!("released/interrupted.json");
    let bench = Bench::new(engines::sglang());
    bench.project.write(OUT, STORED);
    assert_eq!(bench.statuses(), ["valid", "valid", "not_run", "over_capacity"]);
    let refused = bench.run(&format!("--resume --proxy {} --kv-budget 5000", bench.server.url)).exits(2);
    refused.says("Prompts: was Distinct for each request in flight, now Shared").says("start a new run");
    assert_eq!(bench.project.read(OUT), STORED);
}
