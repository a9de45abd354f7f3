//! Holds `speedmatrix run` to the known pace of the mock server: `cargo bench --bench runner`.
//! Needs Linux, for the client's CPU time and memory, and two otherwise idle cores.
//!
//! `SPEEDMATRIX` names a binary to measure in place of the one that Cargo builds.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/cli/run/mock/mod.rs"]
mod mock;

use std::collections::BTreeMap;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use std::{env, fs};

use mock::{Mock, Setup};
use serde_json::Value;

const TOK_S: f64 = 100.0;
const TTFT: Duration = Duration::from_millis(50);
/// No request of this length ends inside a window, so the true total is the number of streams times the pace.
const ENDLESS: usize = 4096;
const SHORT: usize = 20;
const TURNS: usize = 3;
/// The unit of the times in `/proc`.
const CLOCK_TICK_US: f64 = 10_000.0;

/// One cell, measured by one process.
struct Trial {
    server: Mock,
    row: BTreeMap<String, String>,
    /// As they were saved.
    requests: Vec<Value>,
    cpu_us: f64,
    peak_mb: f64,
    file_kb: f64,
}

fn main() -> ExitCode {
    mock::allow_many_connections();
    let binary = &env::var("SPEEDMATRIX").unwrap_or(env!("CARGO_BIN_EXE_speedmatrix").into());

    let many = [(); TURNS].map(|()| streams(binary, 512, 10, ENDLESS));
    let [some, most] = [(128, 30), (1024, 10)].map(|(count, seconds)| streams(binary, count, seconds, ENDLESS));
    // Short requests, for many samples of TTFT.
    let one = streams(binary, 1, 10, 60);
    let arrivals = Trial::run(binary, "--rates 200 --duration 10", SHORT, Setup::default());
    let flood = Trial::run(binary, "--rates 1000 --duration 100", SHORT, Setup { slots: 4, ..Setup::default() });
    assert_eq!([&arrivals.row["status"], &flood.row["status"]], ["valid", "queued"]);

    let worst = |figure: fn(&Trial) -> f64| many.iter().map(figure).fold(0.0, f64::max);
    let cpu = |trials: &[Trial]| percentile(trials.iter().map(Trial::cpu_us_per_token).collect(), 0.5);
    let checks = [
        ("total at 128 streams, off by", some.error_percent(), 1.0, "%"),
        ("total at 512 streams, off by", worst(Trial::error_percent), 1.0, "%"),
        ("total at 1,024 streams, off by", most.error_percent(), 1.0, "%"),
        ("client CPU a token at 512 streams", cpu(&many), 25.0, "µs"),
        ("client memory at 512 streams", worst(|trial| trial.peak_mb), 50.0, "MB"),
        ("TTFT at one stream, off by", (one.figure("ttft_ms") - TTFT.as_secs_f64() * 1000.0).abs(), 3.0, "ms"),
        ("file for 30 s at 128 streams", some.file_kb, 100.0, "kB"),
        ("99% of requests at 200 req/s, late by", percentile(arrivals.delays_ms(), 0.99), 5.0, "ms"),
        ("client memory at a hopeless rate", flood.peak_mb, 100.0, "MB"),
    ];
    println!();
    for (name, figure, target, unit) in &checks {
        let verdict = if figure <= target { "ok" } else { "MISS" };
        println!("{name:<40}{figure:>8.2} {unit:<4}at most {target:>3} {unit:<4}{verdict}");
    }
    if checks.iter().all(|(_, figure, target, _)| figure <= target) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn streams(binary: &str, count: usize, seconds: u32, max_tokens: usize) -> Trial {
    let flags = format!("--skip-prefill --concurrency {count} --duration {seconds}");
    let trial = Trial::run(binary, &flags, max_tokens, Setup::default());
    {
        let log = trial.server.log.lock().unwrap();
        let last = log.chats.last().unwrap();
        assert!(log.most_running == count && last.prompt.len() > 4000, "the load was not the one asked for");
        assert!(trial.requests.len() > last.ordinal, "the result lacks requests that the server saw");
    }
    assert_eq!(trial.row["status"], "valid");
    println!(
        "{count} streams: {:.1} tok/s, TTFT {:.1} ms, {:.1} µs of CPU a token, {:.0} MB {}",
        trial.figure("total_tok_s"),
        trial.figure("ttft_ms"),
        trial.cpu_us_per_token(),
        trial.peak_mb,
        trial.row["remarks"],
    );
    trial
}

impl Trial {
    fn run(binary: &str, flags: &str, max_tokens: usize, setup: Setup) -> Self {
        let script: mock::Script = Box::new(|_, reply| (reply.tok_s, reply.ttft) = (TOK_S, TTFT));
        let server = Mock::start(Setup { script, ..setup });
        let folder = tempfile::tempdir().unwrap();
        let out = folder.path().join("run.json");
        let mut command = Command::new(binary);
        command.args(["run", "--url", &server.url, "--contexts", "1k", "--max-tokens", &max_tokens.to_string()]);
        let (cpu_us, peak_mb) = cost_of(command.args(flags.split(' ')).arg("--out").arg(&out));

        let csv = Command::new(binary).args(["show", "--format", "csv"]).arg(&out).output().unwrap().stdout;
        let row = csv::Reader::from_reader(&csv[..]).deserialize().next().unwrap().unwrap();
        let file = fs::read_to_string(&out).unwrap();
        let cell = &serde_json::from_str::<Value>(&file).unwrap()["measurements"][0];
        let requests = cell["records"]["requests"].as_array().cloned().unwrap_or_default();
        Self { server, row, requests, cpu_us, peak_mb, file_kb: file.len() as f64 / 1000.0 }
    }

    fn figure(&self, column: &str) -> f64 {
        self.row[column].parse().unwrap()
    }

    fn error_percent(&self) -> f64 {
        (self.figure("total_tok_s") / (self.figure("concurrency") * TOK_S) - 1.0).abs() * 100.0
    }

    /// Of the whole process, over the tokens of the timed requests.
    fn cpu_us_per_token(&self) -> f64 {
        let tokens = |request: &Value| request["progress"].as_array()?.last()?[1].as_f64();
        self.cpu_us / self.requests.iter().filter_map(tokens).sum::<f64>()
    }

    /// By the server's clock, which is set against the client's by taking the promptest request as on time.
    fn delays_ms(&self) -> Vec<f64> {
        let log = self.server.log.lock().unwrap();
        let received: Vec<_> =
            log.chats.iter().filter(|chat| chat.max_tokens == SHORT).map(|chat| chat.received).collect();
        assert_eq!((received.len(), self.requests.len()), (2000, 2000));
        let planned = self.requests.iter().map(|request| request["sent_s"].as_f64().unwrap());
        let offsets: Vec<f64> =
            received.iter().zip(planned).map(|(at, plan)| (*at - received[0]).as_secs_f64() - plan).collect();
        let promptest = percentile(offsets.clone(), 0.0);
        offsets.into_iter().map(|offset| (offset - promptest) * 1000.0).collect()
    }
}

fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).ceil() as usize]
}

/// Runs a command, and gives its CPU time in microseconds and its peak resident memory in megabytes.
fn cost_of(command: &mut Command) -> (f64, f64) {
    let before = children_cpu_us();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peak_kib = 0.0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        peak_kib = peak.unwrap_or(peak_kib);
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(child.wait().unwrap().success() && peak_kib > 0.0, "{command:?} failed");
    (children_cpu_us() - before, peak_kib * 1024.0 / 1e6)
}

/// User and system time of the children that have ended.
fn children_cpu_us() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").expect("this benchmark needs Linux");
    let after_name = stat.rsplit(')').next().unwrap().split_whitespace();
    after_name.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() * CLOCK_TICK_US).sum()
}
