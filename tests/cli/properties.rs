//! Seeded property tests through the binary.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::site::{gap, with};
use crate::support::{Project, cell, result};

pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 50, ..ProptestConfig::default() }
}

/// `§` stands for the secret.
const CARRIERS: &[&str] = &[
    "--api-key §",
    "--api_key=§",
    "--admin-api-key '§'",
    "--api-key first \"§\"",
    "--hf-token \\\n  §",
    "HF_TOKEN=§ serve",
    "-e \"VLLM_API_KEY=§\"",
    "{\"password\": \"§\"}",
    "[\"--api-key\", \"§\"]",
    "Authorization: Bearer §",
    "https://user:§@example.org/x",
    "https://example.org/x?token=§",
    "hf_§§§",
    "sshpass -p § ssh x",
    "aws configure set aws_secret_access_key §",
    "GH_PAT=§",
    "/home/users/§/models",
    "/home/§/models",
    "C:\\Users\\§\\models",
];

fn any_number() -> impl Strategy<Value = f64> {
    prop_oneof![
        select(&[0.0, -1.0, 1.0, 100.0, 1e15, 1e15 + 1.0, f64::MAX, f64::MIN_POSITIVE, 5e-324][..]),
        (-300.0..300.0f64).prop_map(|power| 10f64.powf(power)),
        (-6.0..5.9f64).prop_map(|power| 10f64.powf(power)),
    ]
}

fn any_cell() -> impl Strategy<Value = Value> {
    let (contexts, loads) = (select(&[0, 1, 1024, 1025, 1 << 40][..]), select(&[1, 2, 3, 1000, 1_000_000][..]));
    let phases = select(&["decode", "decode", "prefill", "end_to_end"][..]);
    (phases, contexts, loads, [any_number(), any_number(), any_number()]).prop_map(
        |(phase, context, load, [total, each, ttft])| {
            with(
                cell(context, load, total),
                json!({ "phase": phase, "per_request_tok_s": each, "ttft_ms": ttft, "tbt_ms": each }),
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_planted_secret_survives_in_no_output(
        carrier in select(CARRIERS), secret in "Zq[0-9][a-zA-Z0-9]{8,20}", before in "[a-z ]{0,12}", after in "[a-z ]{0,12}"
    ) {
        let text = format!("{before} {} {after}", carrier.replace('§', &secret));
        let run = json!({
            "format": "speedmatrix", "version": 1, "title": text, "variant": text, "tags": [text], "caveats": [text], "notes": text,
            "model": { "id": text, "served_name": text }, "hardware": { "gpu": text, "os": text }, "method": { "tool": text },
            "engine": { "name": text, "repository": text, "launch_command": text },
            "measurements": [with(cell(0, 1, 50.0), json!({ "remarks": [text] })), gap(0, 2, "failed", &text)],
        });
        let project = Project::new();
        let quoted = json!(text);
        project.write("results/a.json", run.to_string()).write("results/b.json", result("m", &[cell(0, 1, 60.0)]));
        project.write("results/b.toml", format!("title = {quoted}\n[engine]\nlaunch_command = {quoted}")).write("results/b.md", &text);
        let site = format!("[site]\ntitle = {quoted}\ndescription = {quoted}\n[[compare]]\nname = {quoted}\nruns = [\"a\", \"b\"]");
        project.write("results/speedmatrix.toml", site);

        let commands: [&[&str]; 3] = [&["build"], &["show", "results"], &["compare", "results/a.json", "results/b.json"]];
        let said = commands.map(|args| project.run(args).exits(0)).map(|output| output.stdout + &output.stderr);
        let files = project.files("site").into_iter().map(|(name, content)| name + &String::from_utf8_lossy(&content));
        for output in files.chain(said) {
            prop_assert!(!output.to_lowercase().contains(&secret.to_lowercase()), "{output:.300}");
        }
    }

    #[test]
    fn no_page_or_chart_hangs_or_shows_nan_for_any_numbers(runs in [prop::collection::vec(any_cell(), 1..40), prop::collection::vec(any_cell(), 1..40)]) {
        let project = Project::new();
        for (day, cells) in (1..).zip(&runs) {
            project.write(&format!("results/r{day}.json"), result("m", cells)).write(&format!("results/r{day}.toml"), format!("date = 2026-01-0{day}"));
        }
        let settings = "[hardware]\ngpu = \"g\"\ngpu_count = 2\nprice_per_hour = 3\n[engine]\nname = \"e\"\n[[compare]]\nname = \"c\"\nruns = [\"r1\", \"r2\"]";
        project.write("results/speedmatrix.toml", settings).run(&["build"]).exits(0);
        for (name, content) in project.files("site").into_iter().filter(|(name, _)| !name.starts_with("assets/")) {
            let content = String::from_utf8_lossy(&content);
            let mut words = content.split(|c: char| !c.is_ascii_alphanumeric());
            prop_assert!(!words.any(|word| matches!(word, "NaN" | "inf" | "infM" | "2147483647" | "2147483648")), "{name}");
        }
    }
}
