//! `speedmatrix run`, against the paced mock server.
//!
//! Timing assertions are wide, so that a busy machine passes them; each fault that they guard against is off by
//! a factor. `benches/runner.rs` holds the runner to its real accuracy.

mod connecting;
mod cost;
mod counting;
mod discovery;
mod drift;
mod engines;
mod faults;
#[cfg(target_os = "linux")]
mod hardware;
pub mod mock;
mod own_prompts;
mod prompts;
mod rates;
mod recording;
mod resuming;
mod saving;
mod statuses;

use std::process::Stdio;
use std::time::{Duration, Instant};

use mock::{Chat, Mock, Reply, Setup};
use serde_json::Value;

use crate::support::{Output, Project, Row};

const OUT: &str = "results/run.json";
/// Tells the timed requests from those that greet and warm the server.
const MAX_TOKENS: usize = 1000;

/// A server, and a folder to measure it from.
struct Bench {
    project: Project,
    server: Mock,
}

impl Bench {
    fn new(setup: Setup) -> Self {
        Self { project: Project::new(), server: Mock::start(setup) }
    }

    fn scripted(script: impl Fn(&Chat, &mut Reply) + Send + Sync + 'static) -> Self {
        Self::new(Setup { script: Box::new(script), ..Setup::default() })
    }

    /// The script sees only the timed requests.
    fn timed(script: impl Fn(&Chat, &mut Reply) + Send + Sync + 'static) -> Self {
        Self::scripted(move |chat, reply| {
            if chat.max_tokens == MAX_TOKENS {
                script(chat, reply);
            }
        })
    }

    fn command(&self, flags: &str) -> std::process::Command {
        let mut command = self.project.command(&["run", "--url", &self.server.url, "--out", OUT]);
        command.args(flags.split_whitespace());
        command
    }

    fn run(&self, flags: &str) -> Output {
        Output::of(&mut self.command(flags))
    }

    /// One decode cell, unless `flags` ask for more.
    fn decode(&self, flags: &str) -> Output {
        self.run(&with_decode_defaults(flags))
    }

    fn rows(&self) -> Vec<Row> {
        self.project.rows(OUT)
    }

    #[track_caller]
    fn row(&self) -> Row {
        let [row] = self.rows().try_into().unwrap();
        row
    }

    fn statuses(&self) -> Vec<String> {
        self.rows().iter().map(|row| row["status"].clone()).collect()
    }

    fn file(&self) -> Value {
        serde_json::from_str(&self.project.read(OUT)).unwrap()
    }

    fn method_option(&self, name: &str) -> String {
        let options = self.file()["method"]["options"].as_array().unwrap().clone();
        options.iter().find(|option| option["name"] == name).unwrap()["value"].as_str().unwrap().into()
    }

    fn chats(&self, max_tokens: usize) -> Vec<Chat> {
        self.server.log.lock().unwrap().chats.iter().filter(|chat| chat.max_tokens == max_tokens).cloned().collect()
    }
}

fn with_decode_defaults(flags: &str) -> String {
    let defaults = [("--contexts", "0"), ("--concurrency", "1"), ("--duration", "0.8"), ("--max-tokens", "1000")];
    let missing = defaults.iter().filter(|(flag, _)| !flags.contains(flag));
    missing.fold(format!("--skip-prefill {flags}"), |flags, (flag, value)| format!("{flags} {flag} {value}"))
}

#[track_caller]
fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("no {column} in {row:?}"))
}

#[track_caller]
fn assert_about(row: &Row, column: &str, truth: f64) {
    let ratio = number(row, column) / truth;
    assert!((0.6..1.6).contains(&ratio), "{column} should be about {truth} in {row:?}");
}

#[track_caller]
fn assert_status(row: &Row, status: &str, reason: &str) {
    assert!(row["status"] == status && row["reason"].contains(reason), "expected {status} ({reason}) in {row:?}");
}

#[track_caller]
pub fn wait_until(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "waited a minute in vain");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
pub fn signal(child: &std::process::Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}
