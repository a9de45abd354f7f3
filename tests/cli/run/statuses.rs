//! Every way in which a cell is not simply valid.

use serde_json::json;

use super::*;

fn refrain(index: usize) -> String {
    [" we", " must", " bring", " the", " boat", " home", " before", " dark."][index % 8].into()
}

#[test]
fn cells_that_cannot_fit_are_skipped_with_the_arithmetic() {
    let bench = Bench::new(engines::vllm(r#"kv_cache_size_tokens="10000""#));
    bench.decode("--contexts 2k,8k --concurrency 1,4 --duration 0.3").exits(0);
    let rows = bench.rows();
    assert_eq!(rows[0]["status"], "valid");
    assert_status(
        &rows[1],
        "over_capacity",
        "needs 12,192 tokens = 4 × (2,048 prompt + 1,000 output), the cache holds 10,000",
    );
    assert_status(
        &rows[2],
        "over_capacity",
        "needs 9,192 tokens = 8,192 prompt + 1,000 output, the model's context holds 8,192",
    );
    assert_eq!(bench.chats(MAX_TOKENS).len(), 1);
}

#[test]
fn a_loop_in_content_or_reasoning_is_tried_twice_and_withheld() {
    for field in ["content", "reasoning_content"] {
        let bench = Bench::timed(move |_, reply| (reply.field, reply.word, reply.tok_s) = (field, refrain, 1000.0));
        bench.decode("--duration 20").exits(0);
        let row = bench.row();
        assert_status(&row, "looped", "repeating");
        assert_eq!((&*row["total_tok_s"], &*row["ttft_ms"], &*row["output_tokens"]), ("", "", "0"));
        let [first, second] = &bench.chats(MAX_TOKENS)[..] else { panic!("expected two attempts") };
        assert_ne!(first.prompt, second.prompt);
        assert!(!bench.project.read(OUT).contains("boat"));
    }
}

#[test]
fn a_second_attempt_that_does_not_loop_stands() {
    let bench = Bench::timed(|chat, reply| {
        if chat.ordinal == 0 {
            (reply.word, reply.tok_s) = (refrain, 2000.0);
        }
    });
    bench.decode("").exits(0).says("A first attempt looped");
    assert_about(&bench.row(), "total_tok_s", 200.0);
}

#[test]
fn a_silent_queue_is_seen_from_the_streams() {
    let bench = Bench::new(engines::llama_cpp(2));
    bench.decode("--concurrency 2,4").exits(0);
    let rows = bench.rows();
    assert_eq!(rows[0]["status"], "valid");
    assert_status(&rows[1], "queued", "the server ran 2 of 4 requests at once");
    assert_about(&rows[1], "total_tok_s", 400.0);
}

#[test]
fn a_queue_of_short_requests_is_seen_too() {
    let bench = Bench::new(engines::ollama());
    bench.decode("--concurrency 3 --max-tokens 100 --duration 1.5").exits(0);
    assert_status(&bench.row(), "queued", "of 3 requests at once");
}

#[test]
fn the_scheduler_s_gauges_show_a_queue_without_summing_ranks() {
    let bench = Bench::new(Setup { slots: 3, ..engines::sglang() });
    let output = bench.decode("--concurrency 2,4 --max-tokens 2000").exits(0);
    assert!(!output.stderr.contains("other work"), "{}", output.stderr);
    assert_eq!(bench.rows()[0]["status"], "valid");
    assert_status(&bench.rows()[1], "queued", "the server ran 3 of 4 requests at once");
}

#[test]
fn requests_that_the_scheduler_set_aside_and_other_people_s_are_noticed() {
    let with_gauges = |running: &str, waiting: &str| {
        let mut setup = engines::vllm("");
        let metrics = setup.pages.get_mut("/metrics").unwrap();
        *metrics = metrics.replace("$running", running).replace("$waiting", waiting);
        Bench::new(setup)
    };
    let preempting = with_gauges("1", "1");
    preempting.decode("--concurrency 2").exits(0);
    assert_status(&preempting.row(), "queued", "the server ran 1 of 2 requests at once");
    with_gauges("5", "0").decode("--concurrency 2").exits(0).says("reported 5 requests running, not 2");
}

#[test]
fn every_shape_of_error_in_a_stream_fails_the_request() {
    for (ending, reason) in [
        ("data: {\"error\":{\"message\":\"cache full\",\"code\":500}}\n\ndata: [DONE]\n\n", "cache full"),
        ("data: {\"object\":\"error\",\"message\":\"cache full\"}\n\n", "cache full"),
        ("error: {\"message\":\"cache full\"}\n\n", "cache full"),
        ("{\"error\":\"cache full\"}\n", "cache full"),
        ("data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"abort\"}]}\n\ndata: [DONE]\n\n", "finish_reason abort"),
        ("data: [DONE]\n\n", "without a finish reason"),
        ("data: not json\n\n", "no chat completion chunk"),
    ] {
        let bench = Bench::timed(move |_, reply| (reply.tokens, reply.ending) = (3, Some(ending.into())));
        bench.decode("--duration 0.4").exits(1);
        let row = bench.row();
        assert_status(&row, "failed", reason);
        assert_eq!((&*row["total_tok_s"], &*row["ttft_ms"]), ("", ""));
    }
}

#[test]
fn a_refusal_or_an_unstreamed_answer_fails_the_cell_and_the_run_goes_on() {
    for (status, body, reason) in [
        (503, json!({ "error": "busy at 10.9.8.7:9000" }), "HTTP 503: busy at"),
        (200, json!({ "error": { "message": "no room" } }), "no room"),
        (200, json!({ "choices": [{ "message": { "content": "secret words" } }] }), "answered without streaming"),
    ] {
        let bench = Bench::timed(move |chat, reply| {
            reply.refusal = (chat.prompt.len() < 500).then(|| (status, body.to_string()))
        });
        bench.decode("--contexts 0,1k --duration 0.3").exits(1).says("--resume");
        assert_status(&bench.rows()[0], "failed", reason);
        assert_eq!(bench.rows()[1]["status"], "valid");
        assert!(["10.9.8.7", "secret words"].iter().all(|text| !bench.project.read(OUT).contains(text)));
    }
}

#[test]
fn one_broken_stream_among_several_is_a_partial_failure() {
    let bench = Bench::timed(|chat, reply| {
        if chat.ordinal == 0 {
            (reply.tokens, reply.hangs_up) = (20, true);
        }
    });
    bench.decode("--concurrency 4 --duration 1.5").exits(1);
    assert_status(&bench.row(), "partial", "1 of 5 requests failed: the connection broke");
    assert_about(&bench.row(), "per_request_tok_s", 200.0);
}

#[test]
fn a_stalled_stream_times_out_though_comments_keep_coming() {
    let bench = Bench::timed(|_, reply| (reply.tokens, reply.forever) = (0, Some(":\n\n".into())));
    bench.decode("--timeout 1.5").exits(1);
    assert_status(&bench.row(), "failed", "timed out: no token for 1.5 s");
}

#[test]
fn a_stream_that_stalls_for_less_than_the_timeout_is_no_valid_cell() {
    let bench = Bench::timed(|chat, reply| {
        if chat.ordinal == 0 {
            (reply.tokens, reply.forever) = (20, Some(String::new()));
        }
    });
    bench.decode("--concurrency 2 --duration 3").exits(1);
    assert_status(&bench.row(), "partial", "1 of 2 requests failed: the stream stalled");
}

#[test]
fn an_endless_line_is_cut_off() {
    let bench = Bench::timed(|_, reply| (reply.tokens, reply.forever) = (0, Some("x".repeat(100_000))));
    bench.decode("").exits(1);
    assert_status(&bench.row(), "failed", "an event of over 1 MiB");
}

#[test]
fn replies_that_arrive_all_at_once_give_no_speed() {
    let bench = Bench::timed(|_, reply| (reply.tokens, reply.tokens_per_chunk) = (40, 40));
    bench.decode("").exits(1);
    assert_status(&bench.row(), "failed", "as when a proxy buffers the stream");
}

#[test]
fn a_model_that_stops_after_one_token_is_not_blamed_on_a_proxy() {
    let bench = Bench::timed(|_, reply| reply.tokens = 1);
    bench.decode("").exits(1);
    assert_status(&bench.row(), "failed", "the model stopped after one token");
}

#[test]
fn requests_that_mostly_start_up_are_no_sustained_decode() {
    let bench = Bench::timed(|_, reply| (reply.tokens, reply.ttft) = (50, Duration::from_millis(500)));
    bench.decode("--concurrency 4 --duration 2").exits(0);
    assert_status(&bench.row(), "queued", "replies ended after about 50 of 1,000 tokens");
    assert_status(&bench.row(), "queued", "ignore_eos");

    let bench = Bench::scripted(|_, reply| reply.ttft = Duration::from_millis(300));
    bench.decode("--max-tokens 40 --duration 1.5").exits(0);
    assert_status(&bench.row(), "queued", "raise --max-tokens");
}

#[test]
fn a_load_that_is_a_little_light_gets_a_remark() {
    // One request of ten ends early, and its replacement is still starting when the window closes.
    let bench = Bench::timed(|chat, reply| match chat.ordinal {
        0 => reply.tokens = 150,
        10 => reply.ttft = Duration::from_secs(60),
        _ => {}
    });
    bench.decode("--concurrency 10 --duration 2").exits(0).says("The total is a little low: on average 9");
    assert_eq!(bench.statuses(), ["valid"]);
}

#[test]
fn a_running_request_that_never_begins_has_failed() {
    let script = |chat: &Chat, reply: &mut Reply| {
        if chat.max_tokens == MAX_TOKENS && chat.ordinal == 0 {
            reply.ttft = Duration::from_secs(600);
        }
    };
    let bench = Bench::new(Setup { script: Box::new(script), ..engines::vllm("") });
    bench.decode("--concurrency 4").exits(1);
    assert_status(&bench.row(), "partial", "requests failed: it was running but sent no token");
    assert_eq!(bench.row()["failed_requests"], "1");
}

#[test]
fn tokens_that_come_in_blocks_fail_a_short_window_and_get_a_remark_in_a_long_one() {
    let bench = Bench::timed(|_, reply| reply.tokens_per_chunk = 100);
    bench.decode("--duration 1.5").exits(1);
    assert_status(&bench.row(), "failed", "too coarse for a window of 1.5");

    let bench = Bench::timed(|_, reply| (reply.tokens_per_chunk, reply.tok_s) = (25, 100.0));
    bench.decode("--duration 4").exits(0).says("TTFT may include the wait for a whole block");
    assert_about(&bench.row(), "total_tok_s", 100.0);
}

#[test]
fn a_matrix_of_which_nothing_fits_is_refused() {
    let bench = Bench::new(engines::llama_cpp(1));
    for flags in ["", "--dry-run"] {
        bench.run(&format!("--contexts 64k {flags}")).exits(2).says("no cell fits").says("holds 4,096");
    }
    assert!(bench.project.files("").is_empty());
}
