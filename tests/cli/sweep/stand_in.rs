//! A server for a sweep to launch. It is this test program again, so that the tests need nothing but Rust.

use std::fs::File;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::run::mock::{Mock, Setup};

const MARK: &str = "as-stand-in";

pub fn script() -> String {
    let program = std::env::current_exe().unwrap();
    let program = shlex::try_quote(program.to_str().unwrap()).unwrap();
    format!("exec {program} --exact --ignored --nocapture sweep::stand_in::program -- {MARK} \"$@\"\n")
}

fn note(file: &str, line: impl std::fmt::Display) {
    File::options().create(true).append(true).open(file).unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
}

#[test]
#[ignore = "it is what the other tests launch"]
fn program() {
    let arguments: Vec<String> = std::env::args().skip_while(|word| word != MARK).skip(1).collect();
    let value = |flag: &str| arguments.iter().skip_while(|word| *word != flag).nth(1).cloned();
    let Some(port) = value("--port") else { return };
    let open_files = rustix::process::getrlimit(rustix::process::Resource::Nofile).current;
    let variables: std::collections::BTreeMap<_, _> = std::env::vars().collect();
    note("ids", std::process::id());
    note("launches", json!({ "arguments": arguments, "variables": variables, "open_files": open_files }));
    // Real servers print what they were given too.
    println!("starting with {} and {}", arguments.join(" "), variables.get("SHOWN_TOKEN").map_or("", String::as_str));

    let mode = value("--mode").unwrap_or_default();
    match mode.as_str() {
        "oom" => {
            eprintln!("ggml_backend_cuda_buffer_type_alloc_buffer: cudaMalloc failed: out of memory");
            std::process::exit(1);
        }
        "deaf" => sleep_for_ever(),
        "stubborn" => start_worker("trap '' TERM INT; echo $$ >> ids; : > started; exec sleep 600"),
        // The worker's parent ends at once, so that only adoption can find it.
        "daemon" => start_worker("sleep 600 & echo $! >> ids; : > started"),
        _ => {}
    }
    let tok_s = value("--speed").map_or(400.0, |speed| speed.parse().unwrap());
    let script = move |chat: &crate::run::mock::Chat, reply: &mut crate::run::mock::Reply| {
        let is_timed = chat.max_tokens == 1000;
        reply.tok_s = tok_s;
        match mode.as_str() {
            "mute" => reply.tokens = 0,
            "refuse" if is_timed => reply.refusal = Some((400, json!({ "error": "too long" }).to_string())),
            "crash" if is_timed && chat.prompt.len() > 1000 => {
                eprintln!("vk::Queue::submit: ErrorDeviceLost");
                std::process::exit(134);
            }
            "slow" if is_timed && Path::new("hold").exists() => {
                reply.ttft = Duration::from_secs(600);
                note("waiting", "");
            }
            _ => {}
        }
    };
    let key = value("--api-key").map(|key| &*key.leak());
    let _server = Mock::start(Setup { port: port.parse().unwrap(), key, script: Box::new(script), ..Setup::default() });
    sleep_for_ever();
}

/// In a process group of its own, as the workers of some engines are.
#[expect(clippy::zombie_processes, reason = "it is the sweep's to end")]
fn start_worker(script: &str) {
    Command::new("sh").args(["-c", script]).process_group(0).spawn().unwrap();
    crate::run::wait_until(|| Path::new("started").exists());
}

/// But not for long after a test that failed.
fn sleep_for_ever() {
    std::thread::sleep(Duration::from_secs(300));
}
