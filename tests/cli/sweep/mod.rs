//! `speedmatrix sweep`, with stand-ins for servers and for llama-bench.

mod commands;
mod plans;
mod processes;
mod resuming;
mod searching;
mod servers;
mod stand_in;

use std::collections::BTreeMap;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::run::wait_until;
use crate::support::{Output, Project};

const OUT: &str = "results/plan";
/// One short decode cell.
const QUICK_RUN: &str = "[run]\ncontexts = [0]\nconcurrency = [1]\nduration = 0.8\nmax_tokens = 1000\n";

/// Prints a table as llama-bench does, and notes its arguments in `calls`. Its speed is the sum of the numbers after
/// `-s`, and `-s oom` or a file called `broken` makes it fail.
const BENCH: &str = r#"
echo "$*" >> calls
speed=0 test=tg128 model=finch-Q4_0.gguf
while [ $# -gt 0 ]; do
  case "$1" in
    -s) [ "$2" = oom ] && failed=1 || speed=$((speed + $2)) ;;
    -d) test="tg128 @ d$2" ;;
    -m) model=$2 ;;
  esac
  shift
done
if [ -n "$failed" ] || [ -e broken ]; then echo "cudaMalloc failed: out of memory" >&2; exit 1; fi
echo '| model | size | params | backend | ngl | test | t/s |'
echo '| ----- | ---: | -----: | ------- | --: | ---: | --: |'
echo "| finch 8B Q4_0 | 4.33 GiB | 8.03 B | CUDA | 99 | $test | $speed.00 ± 0.10 |"
"#;

/// A folder with a plan, `bench.sh` and `server.sh`.
struct Lab(Project);

impl Lab {
    fn new(plan: &str) -> Self {
        let project = Project::new();
        project.write("plan.toml", plan).write("bench.sh", BENCH).write("server.sh", stand_in::script());
        Self(project)
    }

    /// `flags` follow the stand-in server's port.
    fn serving(flags: &str, rest: &str) -> Self {
        Self::new(&format!("serve = '''sh server.sh --port {{port}} {flags}'''\n{rest}\n{QUICK_RUN}"))
    }

    fn sweep(&self, flags: &[&str]) -> Output {
        self.0.run(&[&["sweep", "plan.toml"], flags].concat())
    }

    /// Returns once the file `waiting` shows that a stand-in is where the test wants it.
    fn sweep_until_waiting(&self) -> Child {
        let mut command = self.0.command(&["sweep", "plan.toml"]);
        let sweep = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| self.0.path("waiting").exists());
        sweep
    }

    fn lines(&self, file: &str) -> Vec<String> {
        std::fs::read_to_string(self.0.path(file)).unwrap_or_default().lines().map(String::from).collect()
    }

    fn remove(&self, file: &str) {
        std::fs::remove_file(self.0.path(file)).unwrap();
    }

    /// By the file's name without `.json`.
    fn results(&self) -> BTreeMap<String, Value> {
        let files = self.0.files(OUT).into_iter().filter(|(name, _)| !name.starts_with('.'));
        files.map(|(name, bytes)| (name.replace(".json", ""), serde_json::from_slice(&bytes).unwrap())).collect()
    }

    /// As `status` or `status: reason`, for each cell of a result.
    #[track_caller]
    fn cells(&self, name: &str) -> Vec<String> {
        let rows = self.0.rows(&format!("{OUT}/{name}.json"));
        rows.iter().map(|row| format!("{}: {}", row["status"], row["reason"]).trim_end_matches(": ").into()).collect()
    }

    /// Of the stand-ins and their workers, which note their ids in `ids`.
    fn still_running(&self) -> Vec<String> {
        let ids = self.lines("ids");
        assert!(!ids.is_empty());
        ids.into_iter().filter(|id| is_running(id)).collect()
    }
}

/// One that has ended counts as gone, also where nothing collects orphans.
fn is_running(id: &str) -> bool {
    let pid = rustix::process::Pid::from_raw(id.parse().unwrap()).unwrap();
    let state = std::fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    rustix::process::test_kill_process(pid).is_ok() && !state.contains(") Z ")
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
