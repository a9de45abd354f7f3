//! Seeded property tests through the binary.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{columns, fixture, llama_bench, rows, show, speeds};

const FIXTURES: &[&str] = &[
    "llama-bench.md",
    "llama-bench.csv",
    "llama-benchy.md",
    "llama-batched-bench.log",
    "llm-inference-bench.log",
    "llama-completion.log",
    "llama-server.log",
    "mlx.md",
    "vllm-throughput.log",
    "ollama.txt",
    "sglang.md",
    "typed.csv",
    "vllm.log",
];

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = prop::test_runner::RngSeed::Fixed(7);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 50, ..ProptestConfig::default() }
}

/// A figure of two decimals, as a spreadsheet writes it with these marks.
fn spelled(hundredths: u32, decimal_mark: &str, thousands_mark: &str) -> String {
    let (whole, fraction) = (hundredths / 100, hundredths % 100);
    match whole {
        ..1000 => format!("{whole}{decimal_mark}{fraction:02}"),
        _ => format!("{}{thousands_mark}{:03}{decimal_mark}{fraction:02}", whole / 1000, whole % 1000),
    }
}

fn expected(figures: &[u32]) -> Vec<String> {
    let line = |(depth, figure): (usize, &u32)| format!("decode {depth} 1 {}", f64::from(*figure) / 100.0);
    figures.iter().enumerate().map(line).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_table_gives_its_figures_however_it_was_pasted(
        figures in prop::collection::vec(1..9_999_999u32, 1..6),
        prefix in select(&["", "> ", "> > ", "# ", "    "][..]),
        bars in select(&[("| ", " | ", " |"), ("", " | ", ""), ("|", "|", "|"), ("", "\t", ""), ("│ ", " │ ", " │")][..]),
        emphasis in select(&[("", ""), ("**", "**"), ("\u{1b}[1;32m", "\u{1b}[0m"), ("`", "`")][..]),
        sign in select(&[" ± ", "±", " +/- ", " Â± ", "\u{a0}±\u{a0}"][..]),
        ending in select(&["\n", "\r\n", "\n\n", "  \n"][..]),
        fence in select(&["", "```\n"][..]),
    ) {
        let test = |(depth, figure): (usize, &u32)| {
            (format!("tg128 @ d{depth}"), format!("{}{}{sign}0.25{}", emphasis.0, spelled(*figure, ".", ""), emphasis.1))
        };
        let tests: Vec<_> = figures.iter().enumerate().map(test).collect();
        let table = llama_bench("llama 8B Q4_0", &tests.iter().map(|(test, speed)| (&**test, &**speed)).collect::<Vec<_>>());
        let redrawn = |line: &str| {
            let cells = line.trim_matches(['|', ' ']).replace(" | ", bars.1);
            format!("{prefix}{}{cells}{}{ending}", bars.0, bars.2)
        };
        let text = format!("I ran it again.\n\n{fence}{}{fence}\nThat is all.\n", table.lines().map(redrawn).collect::<String>());
        prop_assert_eq!(speeds(&rows("a.md", text)), expected(&figures));
    }

    #[test]
    fn our_csv_gives_its_figures_in_any_locale(
        figures in prop::collection::vec(1..9_999_999u32, 1..6),
        marks in select(&[(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u{202f}")][..]),
        delimiter in select(&[",", ";", "\t"][..]),
    ) {
        let row = |(depth, figure): (usize, &u32)| format!("\"{}\",{depth},1", spelled(*figure, marks.0, marks.1).replace(',', "§"));
        let lines: Vec<String> = ["Total_tok_s,context_tokens,concurrency".into()].into_iter().chain(figures.iter().enumerate().map(row)).collect();
        let csv = lines.join("\n").replace(',', delimiter).replace('§', ",");
        prop_assert_eq!(speeds(&rows("a.csv", csv)), expected(&figures));
    }

    #[test]
    fn a_log_that_is_cut_off_invents_no_speed(
        name in select(&[
            "llama-bench.md", "llama-bench.csv", "llama-batched-bench.log", "vllm.log", "ollama.txt",
            "llama-completion.log", "mlx.md", "vllm-throughput.log",
        ][..]),
        end in any::<Index>(),
    ) {
        let text = fixture(name);
        let whole = rows(name, &text);
        let cut = show(name, &text.as_bytes()[..end.index(text.len())], "csv");
        prop_assert!(matches!(cut.code, Some(0 | 2)), "{}", cut.stderr);
        for row in cut.rows() {
            prop_assert!(row["total_tok_s"].is_empty() || whole.iter().any(|own| own["total_tok_s"] == row["total_tok_s"]), "{row:?}");
        }
    }

    #[test]
    fn a_servers_requests_keep_their_own_contexts_however_they_interleave(
        requests in prop::collection::vec((200..90_000u32, 2..4000u32, 1..99_999u32), 1..6),
        order in Just(Vec::from_iter(0..6usize)).prop_shuffle(),
        prefix in select(&["", "[50123] ", "0.27.728.531 I ", "llama-1  | ", "2026-02-10T10:19:11Z "][..]),
        names_each_line in any::<bool>(),
    ) {
        let mut lines = Vec::new();
        for (task, (_, output, speed)) in requests.iter().enumerate() {
            let slot = format!("slot print_timing: id  {task} | task {} | ", 7 * task);
            let own = if names_each_line { &*slot } else { "" };
            lines.push(format!("{slot}\n{own}prompt eval time = 90.00 ms / 9 tokens (10.00 ms per token, 100.00 tokens per second)"));
            lines.push(format!("{own}  eval time = 5.00 ms / {output} tokens (1.00 ms per token, {} tokens per second)", spelled(*speed, ".", "")));
        }
        for (task, (prompt, output, _)) in order.iter().filter_map(|task| Some((task, requests.get(*task)?))) {
            lines.push(format!("slot release: id  {task} | task {} | stop processing: n_tokens = {}, truncated = 0", 7 * task, prompt + output - 1));
        }
        let log: String = lines.join("\n").lines().map(|line| format!("{prefix}{line}\n")).collect();
        let mut expected = Vec::from_iter(requests.iter().map(|(prompt, _, speed)| format!("{prompt} {}", f64::from(*speed) / 100.0)));
        expected.sort();
        prop_assert_eq!(columns(&rows("a.log", log), &["context_tokens", "per_request_tok_s"]), expected);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused(
        name in select(FIXTURES),
        edits in prop::collection::vec((any::<Index>(), 0..40usize, "[-|│±∅\"#,;:=() \t\n0-9ke]{0,4}|1e999|9{25}"), 1..6),
    ) {
        let mut bytes = fixture(name).into_bytes();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len());
            bytes.splice(at..(at + removed).min(bytes.len() - 1), inserted.bytes());
        }
        let output = show(name, bytes, "csv");
        prop_assert!(matches!(output.code, Some(0 | 2)), "{}", output.stderr);
        prop_assert!(!output.stdout.contains("NaN") && !output.stdout.contains(",inf"));
    }
}
