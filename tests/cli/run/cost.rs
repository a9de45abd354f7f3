//! Speculative acceptance and cache hits, from what each engine tells.

use super::*;

/// Each counter rises with the requests that the server has received, from far above 0.
fn with_metrics(mut setup: Setup, more: &str) -> Bench {
    *setup.pages.get_mut("/metrics").unwrap() += more;
    Bench::new(setup)
}

fn sglang_of(version: &str) -> Setup {
    let mut setup = engines::sglang();
    setup.pages.insert("/server_info".into(), setup.pages["/server_info"].replace("0.5.9", version));
    setup
}

#[track_caller]
fn assert_figures(row: &Row, expected: [(&str, f64); 3]) {
    for (column, value) in expected {
        assert!((number(row, column) - value).abs() < value / 50.0, "{column} should be {value} in {row:?}");
    }
}

#[test]
fn vllm_s_counters_give_each_cell_their_change() {
    let series = |name: &str, zeros: &str, engines: u32| {
        let rising = (0..engines).map(|engine| format!("vllm:{name}_total{{engine=\"{engine}\"}} $received{zeros}\n"));
        rising.collect::<String>() + &format!("vllm:{name}_total{{engine=\"idle\"}} 77777\n")
    };
    let counters = [
        series("spec_decode_num_drafts", "0", 2),
        series("spec_decode_num_draft_tokens", "00", 1),
        series("spec_decode_num_accepted_tokens", "0", 6),
        series("prefix_cache_queries", "000", 1),
        series("prefix_cache_hits", "00", 3),
    ];
    let bench = with_metrics(engines::vllm(""), &counters.concat());
    bench.decode("--concurrency 2 --rates 3 --max-tokens 100").exits(0).says("Acceptance 60");
    for row in bench.rows() {
        assert_figures(&row, [("acceptance_percent", 60.0), ("acceptance_length", 4.0), ("cache_hit_percent", 30.0)]);
    }
}

#[test]
fn sglang_s_counters_and_gauges_give_them_too() {
    let metrics = "sglang:spec_accept_rate{tp_rank=\"0\"} 0.7\nsglang:spec_accept_rate{tp_rank=\"1\"} 0.7\n\
                   sglang:spec_accept_length{tp_rank=\"0\"} 3.1\nsglang:spec_accept_length{tp_rank=\"1\"} 0\n\
                   sglang:prompt_tokens_total $received000\nsglang:cached_tokens_total{cache_source=\"device\"} $received00\n\
                   sglang:cached_tokens_total{cache_source=\"host\"} $received00\n\
                   sglang:generation_tokens_total $received00\nsglang:spec_verify_calls_total{a=\"1\"} $received0\n\
                   sglang:spec_verify_calls_total{a=\"2\"} $received0\n";
    let bench = with_metrics(sglang_of("0.5.11"), metrics);
    bench.decode("--rates 1 --duration 2 --max-tokens 150").exits(0);
    // Its counters miss the requests that a window cuts off, so only the rate's length comes from them.
    for (row, length) in bench.rows().iter().zip([3.1, 5.0]) {
        assert_figures(row, [("acceptance_percent", 70.0), ("acceptance_length", length), ("cache_hit_percent", 20.0)]);
    }
}

#[test]
fn sglang_s_acceptance_has_one_meaning_in_every_version() {
    // Half of the drafts are accepted in each case.
    for (version, rate, length) in
        [("0.5.10.post1", 0.75, 1.5), ("0.5.11", 0.5, 1.5), ("0.5.9", 0.625, 2.5), ("0.0.0.dev1+g0a1b2c3", 0.625, 2.5)]
    {
        let bench = with_metrics(
            sglang_of(version),
            &format!("sglang:spec_accept_rate {rate}\nsglang:spec_accept_length {length}\n"),
        );
        bench.decode("").exits(0);
        assert!((number(&bench.row(), "acceptance_percent") - 50.0).abs() < 1e-6, "{version}");
    }
}

#[test]
fn hits_in_a_kv_connector_count_as_cache_hits() {
    // Of 1,000 tokens for each request, those that the server's own cache has are not asked for outside.
    for (own, outside) in [([10, 0], [10, 9]), ([10, 5], [5, 4]), ([0, 0], [10, 9])] {
        let series = |name: &str, hundreds: u32| -> String {
            (0..hundreds).map(|part| format!("vllm:{name}_total{{part=\"{part}\"}} $received00\n")).collect()
        };
        let cache = |name: &str, [asked, hits]: [u32; 2]| {
            series(&format!("{name}_queries"), asked) + &series(&format!("{name}_hits"), hits)
        };
        let bench =
            with_metrics(engines::vllm(""), &(cache("prefix_cache", own) + &cache("external_prefix_cache", outside)));
        bench.decode("").exits(0);
        assert!((number(&bench.row(), "cache_hit_percent") - 90.0).abs() < 1e-6, "{own:?} {outside:?}");
    }
}

#[test]
fn llama_cpp_s_timings_give_them_for_the_requests_themselves() {
    let script = |_: &Chat, reply: &mut Reply| {
        (reply.running_usage, reply.running_timings, reply.tokens_per_chunk) = (false, true, 4);
        reply.drafts = Some(|tokens| (tokens / 4 * 5, tokens / 4 * 3));
    };
    let bench = Bench::new(Setup { script: Box::new(script), ..engines::llama_cpp(2) });
    bench.decode("--contexts 1k --concurrency 2").exits(0);
    assert_figures(
        &bench.row(),
        [("acceptance_percent", 60.0), ("acceptance_length", 4.0), ("cache_hit_percent", 99.9)],
    );
}

#[test]
fn a_server_that_drafts_nothing_has_no_acceptance() {
    let idle = [
        (
            engines::vllm(""),
            "vllm:spec_decode_num_draft_tokens_total 500\nvllm:spec_decode_num_accepted_tokens_total 400\n",
        ),
        (engines::sglang(), "sglang:spec_accept_rate 0\nsglang:spec_accept_length 0\n"),
    ];
    for (setup, metrics) in idle {
        let bench = with_metrics(setup, metrics);
        bench.decode("").exits(0);
        assert!(!bench.project.read(OUT).contains("acceptance"));
    }
}
