//! Requests that arrive at a rate, whatever is still running.

use std::collections::BTreeSet;

use super::*;

/// Of each timed request, which lasts a tenth of a second.
const TOKENS: usize = 20;

fn run(bench: &Bench, flags: &str) -> Output {
    bench.run(&format!("--max-tokens {TOKENS} {flags}"))
}

fn paced(script: impl Fn(&Chat, &mut Reply) + Send + Sync + 'static) -> mock::Script {
    Box::new(move |chat, reply| {
        if chat.max_tokens == TOKENS {
            script(chat, reply);
        }
    })
}

fn moments(bench: &Bench, cell: usize) -> Vec<f64> {
    let requests = bench.file()["measurements"][cell]["records"]["requests"].as_array().unwrap().clone();
    requests.iter().map(|request| request["sent_s"].as_f64().unwrap()).collect()
}

#[test]
fn each_rate_is_an_end_to_end_cell_with_percentiles() {
    let bench =
        Bench::new(Setup { script: paced(|_, reply| reply.ttft = Duration::from_millis(300)), ..Setup::default() });
    run(&bench, "--rates 10,5 --duration 4").exits(0).says("[2/2] arrivals at 1K, 10 req/s");
    let rows = bench.rows();
    for (row, rate) in rows.iter().zip([5.0, 10.0]) {
        assert_eq!((&*row["phase"], &*row["status"], &*row["concurrency"]), ("end_to_end", "valid", ""), "{row:?}");
        assert_eq!((number(row, "request_rate"), number(row, "completed_requests")), (rate, rate * 4.0));
        assert_eq!(number(row, "output_tokens"), rate * 4.0 * TOKENS as f64);
        assert_about(row, "total_tok_s", rate * TOKENS as f64);
        assert_about(row, "requests_per_s", rate);
        assert_about(row, "ttft_ms", 300.0);
        assert_about(row, "latency_ms", 400.0);
        assert!(number(row, "latency_p95_ms") > number(row, "ttft_p95_ms") && number(row, "ttft_p95_ms") >= 300.0);
    }
    assert_eq!(rows.len(), 2);
    let openings: BTreeSet<String> = bench.chats(TOKENS).iter().map(|chat| chat.prompt[..40].to_owned()).collect();
    assert_eq!(openings.len(), 60);
}

#[test]
fn requests_leave_at_their_moments_although_none_has_begun() {
    let bench = Bench::new(Setup { script: paced(|_, reply| reply.ttft = Duration::from_secs(3)), ..Setup::default() });
    run(&bench, "--rates 10 --duration 2").exits(0);
    assert_eq!(bench.server.log.lock().unwrap().most_running, 20);
    let (planned, chats) = (moments(&bench, 0), bench.chats(TOKENS));
    for (moment, chat) in planned.iter().zip(&chats) {
        let error = (chat.received - chats[0].received).as_secs_f64() - (moment - planned[0]);
        assert!(error.abs() < 0.6, "{planned:?}");
    }
    assert_eq!(bench.statuses(), ["queued"]);
}

#[test]
fn every_run_has_the_same_arrivals_and_each_repeat_its_own() {
    let [one, other] = [(); 2].map(|()| {
        let bench = Bench::new(Setup::default());
        run(&bench, "--rates 8 --duration 1 --repeat 2").exits(0);
        [moments(&bench, 0), moments(&bench, 1)]
    });
    assert_eq!(one, other);
    assert_ne!(one[0], one[1]);
    assert!(one.iter().all(|moments| moments.len() == 8 && moments[7] == 1.0), "{one:?}");
}

#[cfg(unix)]
#[test]
fn a_late_client_cannot_flatter_the_server() {
    use rustix::process::Signal;

    let bench = Bench::new(Setup::default());
    let mut command = bench.command(&format!("--rates 10 --duration 4 --max-tokens {TOKENS}"));
    let mut child = command.stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| !bench.chats(TOKENS).is_empty());
    signal(&child, Signal::STOP);
    std::thread::sleep(Duration::from_secs(2));
    signal(&child, Signal::CONT);
    child.wait().unwrap();
    let row = bench.row();
    assert!(number(&row, "ttft_p95_ms") > 1000.0 && row["remarks"].contains("The client"), "{row:?}");
}

#[test]
fn a_rate_that_the_server_cannot_keep_up_with_is_marked() {
    // Ten requests a second are all that it can do.
    let bench = Bench::new(Setup { slots: 1, ..Setup::default() });
    run(&bench, "--rates 2,15,60 --duration 3").exits(0);
    let rows = bench.rows();
    assert_eq!(rows[0]["status"], "valid");
    assert_status(&rows[1], "queued", "the server did not keep up");
    assert_status(&rows[2], "queued", "had not begun");
    assert_about(&rows[2], "requests_per_s", 9.0);
}

#[test]
fn a_hopeless_rate_is_given_up_before_it_fills_memory() {
    let bench = Bench::new(Setup { slots: 1, ..Setup::default() });
    mock::allow_many_connections();
    run(&bench, "--rates 500 --duration 200 --contexts 0").exits(0);
    assert_status(&bench.row(), "queued", "had piled up");
    assert!(bench.chats(TOKENS).len() < 5000);
}

#[test]
fn replies_of_different_lengths_are_no_backlog() {
    let script = paced(|chat, reply| reply.tokens = if chat.ordinal < 15 { 10 } else { 250 });
    let bench = Bench::new(Setup { script, ..Setup::default() });
    run(&bench, "--rates 10 --duration 2").exits(0);
    assert_eq!(bench.statuses(), ["valid"]);
}

#[test]
fn a_window_that_is_short_for_its_requests_says_so() {
    for (tok_s, status, words) in [(15.0, "valid", "many met a lighter load"), (6.0, "queued", "never built up")] {
        let bench = Bench::new(Setup { script: paced(move |_, reply| reply.tok_s = tok_s), ..Setup::default() });
        run(&bench, "--rates 3 --duration 2.5").exits(0).says(words);
        assert_eq!(bench.statuses(), [status]);
    }
}

#[test]
fn refused_and_hanging_requests_are_failures() {
    let refusing = paced(|chat, reply| reply.refusal = (chat.ordinal % 5 == 0).then(|| (429, "{}".into())));
    let hanging = paced(|chat, reply| reply.forever = (chat.ordinal == 3).then(String::new));
    for (script, reason) in
        [(refusing, "2 of 10 requests failed: HTTP 429"), (hanging, "1 of 10 requests failed: no token came")]
    {
        let bench = Bench::new(Setup { script, ..Setup::default() });
        run(&bench, "--rates 10 --duration 1").exits(1);
        assert_status(&bench.row(), "partial", reason);
    }
}

#[test]
fn a_few_loops_are_remarked_and_many_withhold_the_figures() {
    for (every, status) in [(20, "valid"), (2, "looped")] {
        let script = paced(move |chat, reply| {
            if chat.ordinal % every == 0 {
                reply.word = |_| " round and about the mulberry bush we go".repeat(4);
            }
        });
        let bench = Bench::new(Setup { script, ..Setup::default() });
        run(&bench, "--rates 10 --duration 2").exits(0).says(&format!("{} of 20 requests kept repeating", 20 / every));
        assert_eq!(bench.statuses(), [status]);
    }
}

#[test]
fn the_plan_shows_rates_alone_or_beside_the_matrix() {
    let bench = Bench::new(engines::vllm(""));
    let alone = bench
        .run("--rates 0.5,1,2 --repeat 2 --dry-run")
        .exits(0)
        .says("too few for a p95; --duration 40 would")
        .stdout;
    assert!(
        alone.contains("Arrivals       contexts 1K by 0.5, 1, 2 req/s") && alone.contains("6 cells, about 4 min"),
        "{alone}"
    );
    assert!(alone.contains("up to 256 tokens") && !alone.contains("Decode") && !alone.contains("Prefill"), "{alone}");
    let both = bench.run("--rates 1 --concurrency 4 --contexts 2k,8k --dry-run").exits(0).stdout;
    for line in ["Prefill        contexts 2K, 8K", "2K, 8K by 4 requests", "Over capacity  arrivals at 8K, 1 req/s"] {
        assert!(both.contains(line), "{both}");
    }
    for (flags, complaint) in [
        ("--rates 0", "from 0.001 to 10000"),
        ("--rates inf", "from 0.001 to 10000"),
        ("--rates 0.01", "fewer than 2 requests; raise --duration"),
        ("--rates 5000", "more than 100,000 requests"),
        ("--rates 1 --prefill-only", "cannot be used with"),
    ] {
        bench.run(&format!("{flags} --dry-run")).exits(2).says(complaint);
    }
}

#[test]
fn rates_resume_and_join_other_phases() {
    let bench = Bench::new(Setup::default());
    let mut command = bench.command(&format!("--rates 4,6 --duration 1 --max-tokens {TOKENS}"));
    let mut child = command.stderr(Stdio::null()).stdout(Stdio::null()).spawn().unwrap();
    wait_until(|| bench.chats(TOKENS).len() > 4);
    child.kill().unwrap();
    child.wait().unwrap();
    let cells = || {
        bench
            .rows()
            .iter()
            .map(|row| format!("{} {}{}", row["phase"], row["concurrency"], row["request_rate"]))
            .collect::<Vec<_>>()
    };
    bench.run("--resume").exits(0).says("[1/1] arrivals at 1K, 6 req/s");
    assert_eq!(cells(), ["end_to_end 4", "end_to_end 6"]);
    bench.run("--resume --rates 8 --concurrency 1").exits(0).says("[2/2]");
    assert_eq!(cells(), ["decode 1", "end_to_end 4", "end_to_end 6", "end_to_end 8"]);
    bench.run("--resume").exits(0).says("0 cells");
}

#[test]
fn a_cell_of_thousands_of_requests_keeps_its_figures_without_their_records() {
    let bench = Bench::new(Setup { script: paced(|_, reply| reply.tokens = 3), ..Setup::default() });
    mock::allow_many_connections();
    run(&bench, "--rates 210 --duration 10 --contexts 0").exits(0);
    let row = bench.row();
    assert_eq!(row["completed_requests"], "2100");
    assert!(number(&row, "latency_p99_ms") > 0.0 && number(&row, "stall_max_ms") > 0.0);
    assert!(bench.project.read(OUT).len() < 5000);
}

#[test]
fn the_cache_is_called_cold_only_if_that_holds_for_decode_too() {
    for (flags, counts_decode, state) in
        [("", true, "cold".into()), ("--concurrency 2", true, Value::Null), ("--concurrency 2", false, Value::Null)]
    {
        let script = paced(move |_, reply| {
            reply.cached_tokens = reply.cached_tokens.filter(|cached| counts_decode || *cached < 100)
        });
        let bench = Bench::new(Setup { script, ..Setup::default() });
        run(&bench, &format!("--rates 3 --duration 1 --skip-prefill {flags}")).exits(0);
        assert_eq!(bench.file()["method"]["ttft_cache"], state);
    }
}

#[test]
fn final_counts_are_exact_for_rates_and_estimates_only_once_decode_joins() {
    let bench = Bench::new(engines::ollama());
    run(&bench, "--rates 3 --duration 1").exits(0);
    assert!(bench.file()["caveats"].is_null() && bench.row()["output_tokens"] == "60");
    for loads in ["1", "1,2"] {
        bench.run(&format!("--resume --concurrency {loads}")).exits(0).says("Decode speeds are estimates");
        assert_eq!(bench.file()["caveats"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn the_page_gives_the_highest_rate_that_meets_its_targets() {
    let bench = Bench::new(Setup { slots: 4, ..Setup::default() });
    run(&bench, "--rates 7,10,120 --duration 3").exits(0);
    bench.project.write("results/speedmatrix.toml", "[capacity]\nmax_ttft_ms = 2000\nstatistic = \"p95\"\n");
    let page = crate::page::Page::of_run(&bench.project, "run");
    assert_eq!([page.text(".capacity b"), page.text(".capacity [selected]")], ["10 req/s", "p95"]);
}
