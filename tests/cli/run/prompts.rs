//! What is sent: prompt lengths, cache state and request fields.

use std::collections::BTreeSet;

use serde_json::json;

use super::*;

/// The size of the prompt in each recorded request of a cell.
fn prompt_tokens(bench: &Bench, cell: usize) -> Vec<u64> {
    let requests = bench.file()["measurements"][cell]["records"]["requests"].as_array().unwrap().clone();
    requests.iter().map(|request| request["prompt_tokens"].as_u64().unwrap()).collect()
}

#[test]
fn prompts_are_sized_by_the_server_s_counts() {
    let bench = Bench::scripted(|_, reply| reply.prompt_tokens = reply.prompt_tokens * 17 / 10 + 200);
    bench.run("--prefill-only --contexts 512,32k").exits(0);
    for (cell, target) in [(0, 512), (1, 32_768)] {
        let sizes = prompt_tokens(&bench, cell);
        assert!(sizes.len() >= 3 && sizes.iter().all(|size| size.abs_diff(target) <= target / 100), "{sizes:?}");
    }
}

#[test]
fn a_prompt_at_the_context_limit_stays_inside_it() {
    let bench = Bench::new(engines::llama_cpp(1));
    bench.run("--contexts 3096 --prefill-contexts 4k --max-tokens 1000 --duration 0.5").exits(0);
    assert!(prompt_tokens(&bench, 0).iter().all(|size| (4000..4096).contains(size)));
    assert!(prompt_tokens(&bench, 1).iter().all(|size| (3000..=3096).contains(size)));
}

#[test]
fn prefill_is_the_median_of_cold_samples_that_no_run_repeats() {
    let bench = Bench::scripted(|chat, reply| {
        reply.ttft = Duration::from_millis(if chat.max_tokens == 1 && chat.ordinal == 1 { 1500 } else { 400 });
    });
    bench.run("--prefill-only --contexts 4000").exits(0);
    assert_about(&bench.row(), "total_tok_s", 9_000.0);
    assert_about(&bench.row(), "ttft_ms", 450.0);
    std::fs::remove_file(bench.project.path(OUT)).unwrap();
    bench.run("--prefill-only --contexts 4000").exits(0);
    let openings: BTreeSet<String> = bench.chats(1).iter().map(|chat| chat.prompt[..40].to_owned()).collect();
    assert_eq!(openings.len(), bench.chats(1).len());
}

#[test]
fn a_prefill_served_from_the_cache_is_not_believed() {
    let bench = Bench::scripted(|_, reply| reply.cached_tokens = Some(reply.prompt_tokens / 2));
    bench.run("--prefill-only --contexts 1000").exits(1);
    assert_status(&bench.row(), "failed", "the cache was not cold: it held 500 of a new prompt's 1,000 tokens");
}

#[test]
fn a_prompt_that_the_server_cut_fails_its_cells() {
    let bench = Bench::scripted(|_, reply| reply.prompt_tokens = reply.prompt_tokens.min(2048));
    bench.run("--contexts 1k,4k --concurrency 1 --duration 0.3").exits(1);
    assert_eq!(bench.statuses(), ["valid", "failed", "valid", "failed"]);
    for row in bench.rows().iter().filter(|row| row["status"] == "failed") {
        assert_status(row, "failed", "the server cut the prompt: it counted 2,048 of about 4,096 tokens");
    }
}

#[test]
fn decode_starts_warm_and_says_when_it_was_not() {
    let warm = Bench::new(Setup::default());
    assert!(!warm.decode("--contexts 1k --concurrency 2").exits(0).stderr.contains("cold"));
    assert_eq!(warm.file()["measurements"][0]["records"]["requests"][0]["cached_tokens"], 1023);
    assert_eq!(warm.file()["method"]["ttft_cache"], "warm");

    let cold = Bench::scripted(|_, reply| reply.cached_tokens = Some(0));
    cold.decode("--contexts 1k --concurrency 2").exits(0).says("The prompt cache was cold for 2 of 2 requests");
    assert_eq!(cold.file()["method"]["ttft_cache"], "cold");
}

#[test]
fn without_cached_counts_the_cache_is_judged_by_ttft_or_not_at_all() {
    for (caches, flags, state) in [
        (true, "--contexts 1k", json!("warm")),
        (false, "--contexts 0,1k", json!("cold")),
        // A slow network would look the same.
        (false, "--contexts 1k", json!(null)),
        (true, "--contexts 1k --skip-prefill", json!(null)),
    ] {
        let bench = Bench::scripted(move |chat, reply| {
            let is_cached = reply.cached_tokens.take() > Some(100) && caches;
            if reply.prompt_tokens > 900 && !is_cached && [1, MAX_TOKENS].contains(&chat.max_tokens) {
                reply.ttft = Duration::from_millis(700);
            }
        });
        bench.run(&format!("{flags} --concurrency 1 --duration 0.3 --max-tokens 1000")).exits(0);
        assert_eq!(bench.file()["method"]["ttft_cache"], state, "{flags}");
    }
}

#[test]
fn prompts_are_shared_unless_asked_to_be_distinct() {
    for (flag, prompts, word) in [("", 1, "Shared"), ("--distinct-prompts", 3, "Distinct")] {
        let bench = Bench::new(Setup::default());
        bench.decode(&format!("--contexts 256 --concurrency 3 --duration 0.3 {flag}")).exits(0);
        let sent: BTreeSet<String> = bench.chats(MAX_TOKENS).into_iter().map(|chat| chat.prompt).collect();
        assert_eq!(sent.len(), prompts);
        assert!(bench.method_option("Prompts").starts_with(word));
    }
}

#[test]
fn temperature_and_extra_fields_reach_the_server_and_the_result() {
    let bench = Bench::new(Setup::default());
    bench.decode(r#"--temperature 0 --extra-body {"top_k":5,"ignore_eos":null,"api_key":"fig-meadow-63"}"#).exits(0);
    let body = &bench.chats(MAX_TOKENS)[0].body;
    assert_eq!((&body["temperature"], &body["top_k"], body.get("ignore_eos")), (&json!(0.0), &json!(5), None));
    assert_eq!(bench.file()["method"]["temperature"], 0.0);
    assert_eq!(bench.method_option("End of text"), "Ends the request");
    let saved = bench.method_option("Extra request fields");
    assert!(saved.contains(r#""top_k":5"#) && !saved.contains("fig-meadow"), "{saved}");
}

#[test]
fn extra_fields_are_sent_whole_and_saved_without_their_free_text() {
    let bench = Bench::new(Setup::default());
    let fields = json!({
        "system": "Heron", "user": "ann@example.org", "stop": ["Plover"], "reasoning_effort": "high", "top_k": 5,
        "chat_template_kwargs": { "enable_thinking": false, "greeting": "Curlew" }, "metadata": { "desk": 7710044 },
    });
    bench.decode(&format!("--extra-body {fields}")).exits(0);
    assert_eq!(bench.chats(MAX_TOKENS)[0].body["system"], "Heron");
    let saved = bench.project.read(OUT);
    for private in ["Heron", "ann@", "Plover", "Curlew", "7710044"] {
        assert!(!saved.contains(private), "{private}");
    }
    let saved = bench.method_option("Extra request fields");
    for public in [r#""reasoning_effort":"high""#, r#""top_k":5"#, r#""enable_thinking":false"#] {
        assert!(saved.contains(public), "{saved}");
    }
}

#[test]
fn a_strict_server_is_asked_again_without_the_fields_that_it_refuses() {
    for refused in ["ignore_eos", "max_tokens", "stream_options"] {
        let bench = Bench::scripted(move |chat, reply| {
            reply.refusal = chat.body.get(refused).map(|_| (400, json!({ "error": "unknown field" }).to_string()));
        });
        bench.decode("--duration 0.3").exits(0);
        assert_eq!(bench.statuses(), ["valid"]);
        assert_eq!(bench.method_option("End of text") == "Ends the request", refused == "ignore_eos");
    }
}

#[test]
fn bad_options_are_refused_before_any_request() {
    let bench = Bench::new(Setup::default());
    for (flags, complaint) in [
        ("--contexts 2x", "such as 512 or 2k"),
        ("--contexts nan", "expected from 0 to"),
        ("--concurrency 0", "from 1 to 16384"),
        ("--duration inf", "from 0.1 to 86400"),
        ("--max-tokens 1", "expected from 2"),
        ("--prefill-only --skip-prefill", "cannot be used with"),
        ("--prefill-only --concurrency 2", "cannot be used with"),
        ("--extra-body [1]", "must be a JSON object"),
        (r#"--extra-body {"stream":false}"#, "cannot set \"stream\""),
    ] {
        bench.run(flags).exits(2).says(complaint);
    }
    assert!(bench.server.log.lock().unwrap().targets.is_empty());
    bench.run("--prefill-only --contexts 0").exits(2).says("nothing to measure");
}
