//! Tokens and times, whatever form the stream takes.

use super::*;

#[test]
fn the_clock_runs_until_output_of_any_kind() {
    for field in ["content", "reasoning", "reasoning_content"] {
        let bench = Bench::timed(move |_, reply| {
            (reply.field, reply.ttft) = (field, Duration::from_millis(500));
            reply.opening +=
                ":\n\n: keep-alive\n\ndata: {\"choices\":[{\"delta\":{\"content\":null}}],\"usage\":null}\n\n";
        });
        bench.decode("").exits(0);
        let row = bench.row();
        assert!(number(&row, "ttft_ms") >= 500.0, "{row:?}");
        assert_about(&row, "ttft_ms", 600.0);
        assert_about(&row, "total_tok_s", 200.0);
    }
}

#[test]
fn a_chunk_of_several_tokens_counts_as_several() {
    for (running_usage, running_timings, method) in [
        (true, false, "Server's running usage count"),
        (false, true, "Server's per-token timings"),
        (false, false, "Estimated: stream events, scaled by the server's final counts"),
    ] {
        let bench = Bench::scripted(move |_, reply| {
            (reply.tokens_per_chunk, reply.running_usage, reply.running_timings) = (4, running_usage, running_timings);
        });
        bench.decode("--concurrency 2").exits(0);
        let row = bench.row();
        assert_about(&row, "total_tok_s", 400.0);
        assert_about(&row, "per_request_tok_s", 200.0);
        assert_about(&row, "tbt_ms", 5.0);
        assert_eq!((&*row["status"], &*row["completed_requests"], &*row["measured_s"]), ("valid", "0", "0.8"));
        assert_eq!(bench.method_option("Counted by"), method);
        assert_eq!(bench.file()["caveats"].is_array(), method.starts_with("Estimated"));
    }
}

#[test]
fn an_estimate_is_not_biased_by_a_short_first_event() {
    let bench = Bench::scripted(|chat, reply| {
        (reply.tokens_per_chunk, reply.lone_first_token, reply.running_usage) = (4, true, false);
        reply.tok_s = if chat.max_tokens == MAX_TOKENS { 200.0 } else { 5000.0 };
        // A known number of events, and then no count.
        if chat.max_tokens == MAX_TOKENS {
            (reply.tokens, reply.forever) = (201, Some(String::new()));
        }
    });
    bench.decode("--duration 2").exits(0);
    let progress = bench.file()["measurements"][0]["records"]["requests"][0]["progress"].clone();
    let counts: Vec<u64> = progress.as_array().unwrap().iter().map(|point| point[1].as_u64().unwrap()).collect();
    assert!((200..=206).contains(counts.last().unwrap()), "{counts:?}");
}

#[test]
fn a_server_that_counts_nothing_gets_a_labelled_estimate() {
    let bench = Bench::scripted(|_, reply| (reply.running_usage, reply.final_usage) = (false, false));
    bench.run("--contexts 500 --concurrency 1 --duration 0.8").exits(0).says("warning: Speeds are estimates");
    assert_eq!(bench.statuses(), ["valid", "valid"]);
    assert_about(&bench.rows()[1], "total_tok_s", 200.0);
    assert!(bench.file()["caveats"][0].as_str().unwrap().contains("no token counts"));
}

#[test]
fn the_real_length_counts_and_late_usage_moves_no_clock() {
    let bench = Bench::timed(|_, reply| {
        (reply.tokens, reply.running_usage, reply.pause_before_usage) = (60, false, Duration::from_millis(600));
    });
    bench.decode("--duration 1.5").exits(0).says("their tokens are estimated");
    assert_about(&bench.row(), "per_request_tok_s", 200.0);
    assert_eq!(
        bench.file()["measurements"][0]["records"]["requests"][0]["progress"].as_array().unwrap().last().unwrap()[1],
        60
    );
}

#[test]
fn line_endings_and_split_characters_lose_nothing() {
    for newline in ["\r\n", "\r"] {
        let bench = Bench::scripted(move |_, reply| {
            (reply.newline, reply.piece, reply.tok_s, reply.word) =
                (newline, 5, 50.0, |index| format!(" 速度{index}🚀 "));
            (reply.running_usage, reply.final_usage) = (false, false);
        });
        bench.decode("").exits(0);
        assert_about(&bench.row(), "total_tok_s", 50.0);
    }
}

#[test]
fn requests_that_end_are_replaced() {
    let bench = Bench::timed(|_, reply| reply.tokens = 60);
    bench.decode("--concurrency 3 --duration 1.5").exits(0);
    let row = bench.row();
    assert_about(&row, "total_tok_s", 550.0);
    assert_about(&row, "completed_requests", 13.0);
    assert_eq!(bench.server.log.lock().unwrap().most_running, 3);
    assert!(bench.method_option("Load").starts_with("Closed loop"));
    assert_eq!(bench.method_option("Clock starts"), "When the request is handed to the HTTP client");
}

#[test]
fn the_window_opens_once_every_request_generates() {
    let bench = Bench::timed(|chat, reply| reply.ttft = Duration::from_millis(400) * chat.ordinal as u32);
    bench.decode("--concurrency 4").exits(0);
    assert_eq!(number(&bench.row(), "avg_active_requests").round(), 4.0);
    assert_about(&bench.row(), "total_tok_s", 800.0);
}

#[test]
fn hundreds_of_streams_are_open_together_and_their_records_stay_small() {
    let bench = Bench::timed(|_, reply| reply.tok_s = 10.0);
    bench.decode("--concurrency 200 --duration 1.5").exits(0);
    assert_eq!(bench.server.log.lock().unwrap().most_running, 200);
    assert_about(&bench.row(), "total_tok_s", 2000.0);
    assert!(bench.project.read(OUT).len() < 200 * 300);
}

#[cfg(unix)]
#[test]
fn a_client_that_lags_says_so() {
    use rustix::process::Signal;

    let bench = Bench::new(Setup::default());
    let mut child = bench
        .command(&with_decode_defaults("--duration 2"))
        .stderr(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    wait_until(|| !bench.chats(MAX_TOKENS).is_empty());
    std::thread::sleep(Duration::from_millis(300));
    signal(&child, Signal::STOP);
    std::thread::sleep(Duration::from_millis(700));
    signal(&child, Signal::CONT);
    assert!(child.wait().unwrap().success());
    assert!(bench.file()["measurements"][0]["remarks"][0].as_str().unwrap().starts_with("The client lagged by up to"));
}
