//! Servers that work, and the ways in which they fail.

use std::net::TcpListener;

use serde_json::Value;

use super::{Lab, OUT, QUICK_RUN, assert_has};
use crate::run::mock::{Mock, Setup};

#[test]
fn a_sweep_ends_in_the_winner_s_command_and_keeps_the_setting_that_cannot_start() {
    let lab = Lab::serving(
        "{batch}",
        "[vary]\nbatch = { huge = '--mode oom', small = '--speed 100', large = '--speed 400' }",
    );
    let swept = lab.sweep(&[]).exits(1).says("[1/3] batch=huge").says("Failed: out of memory").says("left)");
    assert_has(&swept.stdout, "Best for decode:\n  sh server.sh --port 8080 --speed 400\n");
    assert_eq!(lab.cells("batch-huge_run1"), ["failed: out of memory"]);
    assert_eq!(lab.cells("batch-large_run1"), ["valid"]);

    // It has the cell, the model and the machine of the others, so that it stands in their table.
    let results = lab.results();
    let [failed, best] = ["batch-huge_run1", "batch-large_run1"].map(|name| &results[name]);
    assert_eq!((&failed["model"], &failed["hardware"]), (&best["model"], &best["hardware"]));
    assert_eq!(failed["params"]["batch"], "huge");
    assert!(!failed.to_string().contains("cudaMalloc"));
    assert_eq!(lab.still_running(), [""; 0]);

    lab.0.run(&["build"]).exits(0);
    let site = lab.0.files("site");
    let pages = site.iter().filter(|(name, _)| name.starts_with("studies/") && name.ends_with("index.html"));
    let pages: Vec<_> = pages.map(|(_, page)| String::from_utf8_lossy(page)).collect();
    assert!(pages.iter().any(|page| page.contains("large") && page.contains("huge") && page.contains("Failed")));
    assert!(site.values().all(|file| !String::from_utf8_lossy(file).contains("cudaMalloc")));
}

#[test]
fn a_crash_mid_run_keeps_the_cells_before_it_and_the_sweep_goes_on() {
    let lab = Lab::new(&format!(
        "serve = 'sh server.sh --port {{port}} --mode {{mode}}'\nrecover = 'sh -c \"echo {{mode}} >> recovered\"'\n\
         [vary]\nmode = ['crash', 'oom']\n{}skip_prefill = true",
        QUICK_RUN.replace("[0]", "[0, 512, 1024]")
    ));
    lab.sweep(&[]).exits(1);
    let cells = lab.cells("mode-crash_run1");
    assert_eq!(cells, ["valid", "failed: device lost", "not_run: the run did not get this far"]);
    assert_eq!(lab.cells("mode-oom_run1"), ["failed: out of memory"; 3]);
    assert_eq!(lab.lines("recovered"), ["crash", "oom"]);
    assert_eq!(lab.still_running(), [""; 0]);
}

#[test]
fn a_server_that_answers_but_generates_nothing_fails_long_before_the_timeout() {
    let lab = Lab::serving("--mode mute", "ready_timeout = 86400");
    lab.sweep(&[]).exits(1).says("the server generated nothing");
    assert_eq!(lab.cells("result_run1"), ["failed: ended without a result"]);
    assert_eq!(lab.still_running(), [""; 0]);
}

#[test]
fn a_server_that_never_listens_times_out() {
    let lab = Lab::new(&format!(
        "serve = 'sh -c \"exec sleep 600\" {{port}}'\nready_timeout = 0.2\n{}",
        QUICK_RUN.replace("[1]", "[1, 4]")
    ));
    lab.sweep(&[]).exits(1);
    assert_eq!(lab.cells("result_run1"), ["failed: timed out"; 2]);
}

#[test]
fn a_port_in_use_stops_the_sweep_and_its_owner_is_neither_measured_nor_ended() {
    let (server, silent) = (Mock::start(Setup::default()), TcpListener::bind("127.0.0.1:0").unwrap());
    for url in [server.url.clone(), format!("http://{}", silent.local_addr().unwrap())] {
        let lab = Lab::new(&format!("serve = 'sh server.sh'\nurl = '{url}'\nstop = 'touch stopped'\n{QUICK_RUN}"));
        lab.sweep(&[]).exits(2).says("in use by something that this sweep did not start");
        assert!(lab.results().is_empty() && !lab.0.path("stopped").exists());
    }
    assert!(server.log.lock().unwrap().chats.is_empty());
}

#[test]
fn a_server_that_is_running_already_is_measured_with_each_of_its_options() {
    let server = Mock::start(Setup::default());
    let lab = Lab::new(&format!(
        "url = '{}'\n[vary]\neffort = ['low']\n{QUICK_RUN}extra_body = {{ reasoning_effort = '{{effort}}', top_k = 5 }}",
        server.url
    ));
    lab.sweep(&[]).exits(0);
    assert_eq!(lab.cells("effort-low_run1"), ["valid"]);
    let body = server.log.lock().unwrap().chats.last().unwrap().body.clone();
    assert_eq!((&body["reasoning_effort"], &body["top_k"]), (&"low".into(), &5.into()));
}

#[test]
fn a_server_that_should_be_running_and_is_not_is_said_at_once() {
    // Bound but not listening, so that no other test's server can have the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let lab = Lab::new(&format!("url = 'http://{}'", socket.local_addr().unwrap()));
    lab.sweep(&[]).exits(2).says("no server answers at `url`");
}

#[test]
fn a_script_may_leave_its_server_running_and_end() {
    let lab = Lab::new(&format!("serve = ['sh', '-c', 'sh server.sh --port {{port}} &']\n{QUICK_RUN}"));
    lab.sweep(&[]).exits(0);
    assert_eq!((lab.cells("result_run1"), lab.still_running()), (vec!["valid".into()], Vec::new()));

    let lab = Lab::new(&format!("serve = 'true {{port}}'\n{QUICK_RUN}"));
    lab.sweep(&[]).exits(1).says("If it leaves a server running elsewhere, add `stop`");
}

#[test]
fn a_server_that_refuses_every_timed_request_has_failed_for_its_own_reason() {
    let lab = Lab::serving("--mode refuse", "recover = 'touch recovered'");
    lab.sweep(&[]).exits(1);
    assert_has(&lab.cells("result_run1")[0], "HTTP 400: too long");
    assert!(lab.0.path("recovered").exists());
}

#[test]
fn another_client_measures_the_server_and_writes_to_out() {
    let client = format!(
        "'{}' run --url {{url}} --out {{out}} --contexts 0 --concurrency 2 --duration 0.8 --max-tokens 1000",
        env!("CARGO_BIN_EXE_speedmatrix")
    );
    let lab = Lab::new(&format!("serve = 'sh server.sh --port {{port}}'\ncommand = \"{client}\""));
    lab.sweep(&[]).exits(0);
    let [row] = lab.0.rows(OUT).try_into().unwrap();
    assert_eq!((row["concurrency"].as_str(), row["status"].as_str()), ("2", "valid"));
    assert_eq!(lab.results()["result_run1"]["engine"]["launch_command"], "sh server.sh --port 8080");
}

#[test]
fn the_server_runs_as_from_a_shell_and_no_secret_is_saved_or_printed() {
    const SECRETS: [&str; 4] = ["plum tree'9", "quince-7731", "medlar-5520", "damson-8841"];
    let lab = Lab::new(&format!(
        "serve = '''sh server.sh --port {{port}} --api-key \"plum tree'9\" --hf-token {{hub}} --mode {{mode}}'''\n\
         env = {{ SHOWN_TOKEN = 'quince-7731', GGML_MODE = '{{mode}}' }}\n\
         [vary]\nmode = ['fine', 'oom']\nhub = ['medlar-5520']\n\
         {QUICK_RUN}api_key = \"plum tree'9\"\nheader = ['X-Team: damson-8841']"
    ));
    let mut from_shell = std::process::Command::new("sh");
    from_shell.args(["-c", "ulimit -Sn 200; exec \"$0\" sweep plan.toml", env!("CARGO_BIN_EXE_speedmatrix")]);
    from_shell.current_dir(lab.0.path("")).env_clear().env("PATH", std::env::var_os("PATH").unwrap());
    let (dry, swept) = (lab.sweep(&["--dry-run"]).exits(0), crate::support::Output::of(&mut from_shell).exits(1));

    let launch: Value = serde_json::from_str(&lab.lines("launches")[0]).unwrap();
    assert_eq!((&launch["arguments"][3], &launch["open_files"]), (&SECRETS[0].into(), &200.into()));
    let variables = launch["variables"].as_object().unwrap();
    assert_eq!((&variables["SHOWN_TOKEN"], &variables["GGML_MODE"]), (&SECRETS[1].into(), &"fine".into()));
    assert!(variables.keys().all(|name| !name.contains("SPEEDMATRIX")), "{variables:?}");

    let files = lab.0.files("results");
    assert!(files.keys().any(|name| name.ends_with("server.log")));
    let saved = files.iter().map(|(name, bytes)| format!("{name}\n{}", String::from_utf8_lossy(bytes)));
    for text in saved.chain([dry.stdout, dry.stderr, swept.stdout, swept.stderr]) {
        assert!(SECRETS.iter().chain(&["plum", "tree"]).all(|secret| !text.contains(secret)), "{text}");
    }
    let fine = lab.results().into_values().find(|result| result["params"]["mode"] == "fine").unwrap();
    assert_eq!(fine["measurements"][0]["status"], "valid");
    assert_has(fine["engine"]["launch_command"].as_str().unwrap(), "GGML_MODE=fine SHOWN_TOKEN=");
}
