//! Holds `speedmatrix run` to the known pace of the mock server: `cargo bench --bench runner`.
//! Needs Linux, for the client's CPU time and memory, and two otherwise idle cores.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[path = "../tests/cli/run/mock/mod.rs"]
mod mock;

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;

use mock::{Mock, Setup};
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_speedmatrix");
const TOK_S: f64 = 100.0;
const TTFT: Duration = Duration::from_millis(50);
/// The unit of the times in `/proc`.
const CLOCK_TICK_US: f64 = 10_000.0;

struct Trial {
    streams: u32,
    total_tok_s: f64,
    ttft_ms: f64,
    /// Of the whole process, over the tokens of the timed requests.
    cpu_us_per_token: f64,
    peak_mb: f64,
    file_kb: f64,
}

fn main() -> ExitCode {
    // No request ends inside these windows, so the true total is the number of streams times the pace.
    let [some, many, most] = [(128, 30), (512, 10), (1024, 10)].map(|(streams, seconds)| trial(streams, seconds, 4096));
    // Short requests, for many samples of TTFT.
    let one = trial(1, 10, 60);

    let checks = [
        ("total at 128 streams, off by", some.error_percent(), 1.0, "%"),
        ("total at 512 streams, off by", many.error_percent(), 1.0, "%"),
        ("total at 1,024 streams, off by", most.error_percent(), 2.0, "%"),
        ("client CPU a token at 512 streams", many.cpu_us_per_token, 25.0, "µs"),
        ("client memory at 512 streams", many.peak_mb, 150.0, "MB"),
        ("TTFT at one stream, off by", (one.ttft_ms - TTFT.as_secs_f64() * 1000.0).abs(), 3.0, "ms"),
        ("file for 30 s at 128 streams", some.file_kb, 100.0, "kB"),
    ];
    println!();
    for (name, figure, target, unit) in checks {
        let verdict = if figure <= target { "ok" } else { "MISS" };
        println!("{name:<36}{figure:>8.2} {unit:<4}at most {target:>3} {unit:<4}{verdict}");
    }
    if checks.iter().all(|(_, figure, target, _)| figure <= target) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Trial {
    fn error_percent(&self) -> f64 {
        (self.total_tok_s / (f64::from(self.streams) * TOK_S) - 1.0).abs() * 100.0
    }
}

fn trial(streams: u32, seconds: u32, max_tokens: u32) -> Trial {
    allow_many_connections();
    let script: mock::Script = Box::new(|_, reply| (reply.tok_s, reply.ttft) = (TOK_S, TTFT));
    let server = Mock::start(Setup { script, ..Setup::default() });
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("run.json");
    let flags =
        format!("--skip-prefill --contexts 1k --concurrency {streams} --duration {seconds} --max-tokens {max_tokens}");

    let mut command = Command::new(BINARY);
    command.args(["run", "--url", &server.url, "--out"]).arg(&out).args(flags.split(' '));
    let (cpu_us, peak_mb) = cost_of(&mut command);
    let log = server.log.lock().unwrap();
    let last = log.chats.last().unwrap();
    assert!(log.most_running == streams as usize && last.prompt.len() > 4000, "the load was not the one asked for");

    let csv = Command::new(BINARY).args(["show", "--format", "csv"]).arg(&out).output().unwrap().stdout;
    let row: BTreeMap<String, String> = csv::Reader::from_reader(&csv[..]).deserialize().next().unwrap().unwrap();
    assert_eq!(row["status"], "valid");
    let file = fs::read_to_string(&out).unwrap();
    let cell = &serde_json::from_str::<Value>(&file).unwrap()["measurements"][0];
    let requests = cell["records"]["requests"].as_array().unwrap();
    assert!(requests.len() > last.ordinal, "the result lacks requests that the server saw");
    let tokens: f64 = requests.iter().filter_map(|request| request["progress"].as_array()?.last()?[1].as_f64()).sum();

    let trial = Trial {
        streams,
        total_tok_s: row["total_tok_s"].parse().unwrap(),
        ttft_ms: row["ttft_ms"].parse().unwrap(),
        cpu_us_per_token: cpu_us / tokens,
        peak_mb,
        file_kb: file.len() as f64 / 1000.0,
    };
    println!(
        "{streams:>5} streams: {:>9.1} tok/s, TTFT {:>5.1} ms, {:>5.1} µs of CPU a token, {peak_mb:>3.0} MB {}",
        trial.total_tok_s,
        trial.ttft_ms,
        trial.cpu_us_per_token,
        cell["remarks"][0].as_str().unwrap_or_default(),
    );
    trial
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

/// The mock needs a socket for each stream too.
fn allow_many_connections() {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let limit = getrlimit(Resource::Nofile);
        setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).unwrap();
    }
}
