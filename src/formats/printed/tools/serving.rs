//! The "Serving Benchmark Result" of vLLM, SGLang and their forks: one cell.

use serde_json::{Map, Value, json};

use crate::formats::printed::above::Fact;
use crate::formats::printed::command::{Command, Program, UNFIT_COMMAND};
use crate::formats::printed::found::{Block, Found};
use crate::formats::printed::line::{first_word, labelled};
use crate::formats::printed::numbers::{Custom, Numbers};
use crate::formats::printed::table::{Printout, Rows, Skipped};

const BANNER: &str = "serving benchmark result";
const COMPLETED: &str = "successful requests";
const SPEED: &str = "output token throughput (tok/s)";
const RETOKENIZED: &str = "total generated tokens (retokenized)";
const CACHE_HITS: &str = "cache hit rate";
const RATES: [&str; 2] = ["traffic request rate", "request rate configured (rps)"];
const CAPS: [&str; 3] = ["maximum request concurrency", "max request concurrency", "max reqeuest concurrency"];

/// A label, and its key in vLLM's JSON and in SGLang's.
const FIGURES: [(&str, &str, &str); 17] = [
    (COMPLETED, "completed", "completed"),
    ("failed requests", "failed", "failed"),
    ("benchmark duration (s)", "duration", "duration"),
    ("total input tokens", "total_input_tokens", "total_input_tokens"),
    ("total generated tokens", "total_output_tokens", "total_output_tokens"),
    (RETOKENIZED, "", "total_output_tokens_retokenized"),
    ("request throughput (req/s)", "request_throughput", "request_throughput"),
    ("request goodput (req/s)", "request_goodput", "request_goodput"),
    (CACHE_HITS, "", ""),
    ("mean client queue time (ms)", "mean_client_queue_time_ms", ""),
    (SPEED, "output_throughput", "output_throughput"),
    ("total token throughput (tok/s)", "total_token_throughput", "total_throughput"),
    ("concurrency", "", "concurrency"),
    ("accept length", "", "accept_length"),
    ("acceptance rate (%)", "spec_decode_acceptance_rate", ""),
    ("acceptance length", "spec_decode_acceptance_length", ""),
    ("drafts", "spec_decode_num_drafts", ""),
];

/// A block starts at its banner or, where that was not copied, at its first figure.
pub fn start(text: &str, lower: &str) -> Option<Block> {
    let mut block = Block::default();
    if lower.contains(BANNER) && text.contains("==") {
        block.add(BANNER.into(), &lower.matches(BANNER).count().to_string());
    } else {
        let (label, value) = Some(text).filter(|_| lower.contains(COMPLETED)).and_then(figure)?;
        block.add(Some(label).filter(|label| label == COMPLETED)?, value);
    }
    Some(block)
}

/// The label and value of a line of the block.
pub fn figure(text: &str) -> Option<(String, &str)> {
    labelled(text).find(|(label, _)| {
        let label = label.as_str();
        FIGURES.iter().any(|(own, ..)| *own == label)
            || RATES.iter().chain(&CAPS).chain(&["backend"]).any(|own| *own == label)
            || latency_key(label, false).is_some()
    })
}

/// A line above the block that tells how requests were sent.
pub fn pace<'a>(text: &'a str, lower: &str) -> Option<(Fact, &'a str)> {
    if !["request rate", " concurrency", "burstiness"].iter().any(|word| lower.contains(word)) {
        return None;
    }
    labelled(text).find_map(|(label, value)| match label.as_str() {
        "burstiness factor" => Some((Fact::Burstiness, first_word(value))),
        label if RATES.contains(&label) => Some((Fact::Rate, first_word(value))),
        label => CAPS.contains(&label).then(|| (Fact::Cap, first_word(value))),
    })
}

/// `median_ttft_ms` for `median ttft (ms)`.
fn latency_key(label: &str, is_sglang: bool) -> Option<String> {
    let (statistic, what) = label.strip_suffix(" (ms)")?.split_once(' ')?;
    let what = match what {
        "ttft" | "tpot" | "itl" => what,
        "e2el" | "e2e latency" if is_sglang => "e2e_latency",
        "e2el" | "e2e latency" => "e2el",
        _ => return None,
    };
    let is_known = ["mean", "median", "p50", "p90", "p95", "p99", "max"].contains(&statistic);
    is_known.then(|| format!("{statistic}_{what}_ms"))
}

pub fn read(found: &Found<Block>, printout: &mut Printout) {
    let block = &found.content;
    let mut skip = |reason| printout.skipped.push(Skipped::new(found.line, reason));
    match (block.get(BANNER), block.get(SPEED)) {
        // Other programs count successful requests too.
        (None, None) => return,
        (Some("1") | None, Some(_)) => {}
        (Some("1"), None) => {
            return skip("the block has no output speed: it is cut off, or from a test without output tokens");
        }
        _ => return skip("several blocks stand side by side. Put one below the other"),
    }
    let mut numbers = Numbers::of(block.iter().map(|(_, value)| first_word(value)), Custom::Points);
    let mut rows = Rows::default();
    rows.push(found.line, row(found, &mut numbers, printout));
    printout.add(found.line, &found.section, rows, numbers.digits);
}

fn row(found: &Found<Block>, numbers: &mut Numbers, printout: &mut Printout) -> Result<Value, String> {
    let mut command = found.above.command(Program::Serving);
    let block = &found.content;
    let is_sglang = block
        .iter()
        .any(|(label, _)| [RETOKENIZED, "backend", "concurrency"].contains(&label) || label.contains("e2e latency"));
    let recognised_by: &[&str] =
        if is_sglang { &["total_output_tokens_retokenized"] } else { &["duration", "completed", "model_id"] };
    let mut row: Map<_, _> = recognised_by.iter().map(|key| ((*key).into(), Value::Null)).collect();
    for (label, value) in block.iter() {
        let listed = FIGURES.iter().find(|(own, ..)| *own == label);
        let key = listed.map(|(_, vllm, sglang)| if is_sglang { sglang } else { vllm }.to_string());
        if let Some(key) = key.or_else(|| latency_key(label, is_sglang)).filter(|key| !key.is_empty()) {
            let figure = numbers.figure(first_word(value)).map_err(|reason| format!("in `{label}`, {reason}"))?;
            row.insert(key, json!(figure));
        }
    }
    if let Some(hits) = block.get(CACHE_HITS).filter(|_| is_sglang) {
        let percent = numbers.figure(first_word(hits).trim_end_matches('%'))?;
        row.insert("cache_report".into(), json!({ "cache_hit_rate_pct": percent }));
    }
    let said = |labels: &[&str], fact| {
        labels.iter().find_map(|label| block.get(label)).map(first_word).or(found.above.get(fact))
    };
    let cap = said(&CAPS, Fact::Cap);
    if command.take_if(|command| !is_of_block(command, &row, cap, found.above.is_command_shared)).is_some() {
        printout.warn(found.line, UNFIT_COMMAND);
    }
    let option = |name| command?.get(name);
    let cap = cap.or_else(|| option("max_concurrency"));
    let is_cap_known = cap.is_some() || command.is_some_and(|command| !command.has("max_concurrency"));
    let rate = rate(said(&RATES, Fact::Rate), found.above.get(Fact::Rate).or_else(|| option("request_rate")));
    // Without a rate, all requests are sent as soon as the cap allows.
    let rate = rate.or(command.filter(|command| !command.has("request_rate")).map(|_| "inf"));
    let dataset = option("dataset_name").or(option("random_input_len").map(|_| "random"));
    let is_random = dataset.is_some_and(|name| name.starts_with("random"));
    let length = |names: [&'static str; 2]| names.into_iter().find_map(option).filter(|_| is_random);
    let number = |text: Option<&str>| text?.parse::<f64>().ok().filter(|number| number.is_finite()).map(Value::from);
    let setup = [
        (if is_sglang { "model_path" } else { "model_id" }, option("model").map(Value::from)),
        ("backend", block.get("backend").map(first_word).or_else(|| option("backend")).map(Value::from)),
        ("max_concurrency", number(cap)),
        ("request_rate", rate.filter(|rate| *rate != "inf" || is_cap_known).map(Value::from)),
        ("burstiness", number(found.above.get(Fact::Burstiness).or_else(|| option("burstiness")))),
        ("ramp_up_strategy", option("ramp_up_strategy").map(Value::from)),
        ("num_prompts", number(option("num_prompts"))),
        ("dataset_name", dataset.map(Value::from)),
        ("random_input_len", number(length(["input_len", "random_input_len"]))),
        ("random_output_len", number(length(["output_len", "random_output_len"]))),
        ("random_range_ratio", number(option("random_range_ratio").filter(|_| is_random && is_sglang))),
        ("sharegpt_output_len", number(option("sharegpt_output_len").filter(|_| is_sglang))),
    ];
    row.extend(setup.into_iter().filter_map(|(key, value)| Some((key.into(), value?))));
    Ok(row.into())
}

/// Prose often shows one command above blocks of other loads.
fn is_of_block(command: &Command, row: &Map<String, Value>, cap: Option<&str>, is_shared: bool) -> bool {
    let count = |key| row.get(key).and_then(Value::as_f64);
    let sent = count("completed").map(|completed| completed + count("failed").unwrap_or(0.0));
    let asked = command.get("num_prompts").and_then(|asked| asked.parse::<f64>().ok());
    // Older blocks do not count the requests that failed.
    let may_hide_failures = count("failed").is_none() && !is_shared;
    let counts_agree = sent.zip(asked).is_none_or(|(sent, asked)| sent == asked || (sent < asked && may_hide_failures));
    counts_agree && cap.zip(command.get("max_concurrency")).is_none_or(|(cap, asked)| cap == asked)
}

/// The block rounds the rate that the lines above give in full. SGLang writes `trace` for a replay.
fn rate<'a>(in_block: Option<&'a str>, above: Option<&'a str>) -> Option<&'a str> {
    let number = |text: Option<&str>| text?.parse::<f64>().ok();
    let is_rounded = number(in_block).zip(number(above)).is_some_and(|(shown, exact)| (shown - exact).abs() < 0.0051);
    let rate = if is_rounded { above } else { in_block.or(above) };
    rate.filter(|rate| *rate == "trace" || rate.parse::<f64>().is_ok())
}
