//! A server whose speed is not what its first replies suggest.

use super::*;

const FOUR_CELLS: &str = "--contexts 0,256,512,1k --duration 0.5";

fn caveats(bench: &Bench) -> String {
    bench.file()["caveats"].to_string()
}

/// Each cell has one timed request, and the fifth is the first cell again.
fn with_speeds(speeds: [f64; 5]) -> Bench {
    Bench::timed(move |chat, reply| reply.tok_s = speeds[chat.ordinal])
}

#[test]
fn a_run_that_slowed_down_or_sped_up_says_so() {
    for (speeds, sign) in [([300.0, 250.0, 200.0, 150.0, 100.0], "(−"), ([100.0, 100.0, 300.0, 300.0, 300.0], "(+")] {
        let bench = with_speeds(speeds);
        bench.decode(FOUR_CELLS).exits(0).says("The speed drifted during this run: decode at 0, 1 request gave");
        assert!(caveats(&bench).contains(sign), "{}", caveats(&bench));
        let rows = bench.rows();
        assert_eq!(rows.len(), 4);
        assert_about(&rows[0], "total_tok_s", speeds[0]);
        assert!(bench.project.run(&["show", OUT, "--format", "markdown"]).stdout.contains("speed drifted"));
    }
}

#[test]
fn a_fall_with_the_context_is_no_drift() {
    let bench = with_speeds([300.0, 250.0, 200.0, 150.0, 300.0]);
    bench.decode("--contexts 0,256,512,1k --duration 1.5").exits(0);
    assert_eq!(bench.chats(MAX_TOKENS).len(), 5);
    assert!(!caveats(&bench).contains("drifted"), "{}", caveats(&bench));
}

#[test]
fn three_cells_are_measured_once() {
    let bench = with_speeds([300.0, 200.0, 100.0, 100.0, 100.0]);
    bench.decode("--contexts 0,256,512 --duration 0.5").exits(0);
    assert_eq!(bench.chats(MAX_TOKENS).len(), 3);
}

#[test]
fn status_text_while_a_model_loads_sets_no_scale() {
    for (tokens_per_chunk, dots) in [(1, 30), (3, 30), (1, 400)] {
        let bench = Bench::scripted(move |chat, reply| {
            (reply.running_usage, reply.tokens_per_chunk) = (false, tokens_per_chunk);
            if chat.max_tokens == 32 && chat.ordinal == 0 {
                reply.opening = "data: {\"choices\":[{\"delta\":{\"reasoning_content\":\".\"}}]}\n\n".repeat(dots);
            }
        });
        bench.decode("").exits(0);
        assert_about(&bench.row(), "total_tok_s", 200.0);
        assert!(bench.method_option("Counted by").contains("scaled by the server's final counts"));
    }
}
