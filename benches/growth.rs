//! Gives speedmatrix ten times the input where work could pile up, and exits 1 if its CPU time grows much more.
//!
//! Needs Linux. `SPEEDMATRIX` names another binary to measure.
#![allow(clippy::unwrap_used)]

use std::path::Path;
use std::process::{Command, ExitCode};
use std::{env, fs};

/// Sorting and cache misses add a little to ten.
const MOST: f64 = 14.0;

struct Case {
    name: &'static str,
    count: usize,
    write: fn(&Path, usize),
    args: &'static [&'static str],
    exit_code: i32,
    most: f64,
}

const EMBED: &[&str] = &["embed", "--check", "page.md"];
const BUILD: &[&str] = &["build", "--strict"];
const SHOW: &[&str] = &["show", "results", "--format", "csv"];

const CASES: [Case; 6] = [
    Case {
        name: "markers into one folder, by file",
        count: 300,
        write: markers_by_file,
        args: EMBED,
        exit_code: 1,
        most: MOST,
    },
    Case {
        name: "markers into one folder, by run",
        count: 300,
        write: markers_by_run,
        args: EMBED,
        exit_code: 1,
        most: MOST,
    },
    Case {
        name: "markers before an indented one",
        count: 400,
        write: indented_marker,
        args: EMBED,
        exit_code: 2,
        most: MOST,
    },
    Case {
        name: "secrets on one line of notes",
        count: 4_000,
        write: secrets_on_one_line,
        args: SHOW,
        exit_code: 0,
        most: MOST,
    },
    Case { name: "linked folders", count: 500, write: linked_folders, args: SHOW, exit_code: 0, most: MOST },
    Case {
        name: "mapped rows, and a tenth of facts",
        count: 1_000,
        write: mapped_rows,
        args: BUILD,
        exit_code: 0,
        most: 12.0,
    },
];

fn main() -> ExitCode {
    let mut has_missed = false;
    for case in CASES {
        let [small, large] = [case.count, case.count * 10].map(|count| measure(&case, count));
        let growth = large / small;
        has_missed |= growth > case.most;
        println!(
            "{:34} {:6}: {small:7.1} ms   ten times: {large:8.1} ms   grows {growth:5.1}, at most {}   {}",
            case.name,
            case.count,
            case.most,
            if growth > case.most { "MISSED" } else { "met" }
        );
    }
    ExitCode::from(u8::from(has_missed))
}

/// CPU milliseconds a run. The system counts in tens, so a short run is repeated.
fn measure(case: &Case, count: usize) -> f64 {
    let folder = tempfile::tempdir().unwrap();
    (case.write)(folder.path(), count);
    let binary = env::var_os("SPEEDMATRIX").unwrap_or(env!("CARGO_BIN_EXE_speedmatrix").into());
    let binary = fs::canonicalize(binary).unwrap();
    let (start, mut rounds) = (cpu_of_children(), 0.0);
    while cpu_of_children() - start < 700.0 {
        let output = Command::new(&binary).args(case.args).current_dir(folder.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(case.exit_code), "{}", String::from_utf8_lossy(&output.stderr));
        let _ = fs::remove_dir_all(folder.path().join("site"));
        rounds += 1.0;
    }
    (cpu_of_children() - start) / rounds
}

/// In milliseconds: the fields `cutime` and `cstime` of proc(5).
fn cpu_of_children() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let fields = stat.rsplit_once(") ").unwrap().1.split(' ');
    fields.skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() * 10.0).sum()
}

fn write_result(path: &Path, number: usize) {
    let cell = serde_json::json!({
        "phase": "decode", "context_tokens": 1024, "concurrency": 1, "status": "valid", "total_tok_s": 50 + number,
    });
    let run =
        serde_json::json!({ "format": "speedmatrix", "version": 1, "model": { "id": "m" }, "measurements": [cell] });
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, run.to_string()).unwrap();
}

fn pair(request: &str) -> String {
    format!("<!-- speedmatrix: {request} -->\n<!-- /speedmatrix -->\n\n")
}

fn write_markers(folder: &Path, count: usize, request: fn(usize) -> String) {
    (0..count).for_each(|number| write_result(&folder.join(format!("results/r{number}.json")), number));
    fs::write(folder.join("page.md"), (0..count).map(|number| pair(&request(number))).collect::<String>()).unwrap();
}

fn markers_by_file(folder: &Path, count: usize) {
    write_markers(folder, count, |number| format!("results/r{number}.json"));
}

fn markers_by_run(folder: &Path, count: usize) {
    write_markers(folder, count, |number| format!("results run=r{number}"));
}

fn indented_marker(folder: &Path, count: usize) {
    let last = "<!-- speedmatrix: a.json -->\ntext\n    <!-- /speedmatrix -->\n";
    fs::write(folder.join("page.md"), pair("a.json").repeat(count) + last).unwrap();
}

fn secrets_on_one_line(folder: &Path, count: usize) {
    write_result(&folder.join("results/a.json"), 0);
    let secrets = (0..count).map(|number| match number % 3 {
        0 => format!("HF_TOKEN=x{number:07} "),
        1 => format!("password: x{number:07} "),
        _ => format!("--api-key 'x{number:07}' -v "),
    });
    fs::write(folder.join("results/a.md"), secrets.collect::<String>()).unwrap();
}

fn linked_folders(folder: &Path, count: usize) {
    fs::create_dir(folder.join("results")).unwrap();
    for number in 0..count {
        let target = folder.join(format!("elsewhere/{number}"));
        write_result(&target.join("a.json"), number);
        #[cfg(unix)]
        std::os::unix::fs::symlink(&target, folder.join(format!("results/{number}"))).unwrap();
    }
}

/// Each run has ten rows, and one row of facts.
fn mapped_rows(folder: &Path, count: usize) {
    const SETTINGS: &str = r#"
        [[read]]
        files = "speeds.csv"
        params = { model = "{model}", quantization = "{quant}", gpu = "RTX 4090" }
        decode = { context = "{depth}", concurrency = "{users}", total = "{tps}", ttft = "{wait} s" }
        [[read]]
        files = "quality.csv"
        match = ["base_model", "quantization"]
        params = { base_model = "{model}", quantization = "{quant}", score = "{score}" }
    "#;
    let (mut speeds, mut scores) =
        (String::from("model,quant,depth,users,tps,wait\n"), String::from("model,quant,score\n"));
    for run in 0..count / 10 {
        let weights = format!("Wren{}-8B,{}", run / 4, ["Q2_K", "Q4_0", "Q6_K", "Q8_0"][run % 4]);
        speeds.extend(
            (0..10)
                .map(|cell| format!("{weights},{},{},{}.5,0.2\n", cell / 5 * 4096, 1 << (cell % 5), 40 + run + cell)),
        );
        scores += &format!("{weights},{}\n", run % 97);
    }
    fs::create_dir(folder.join("results")).unwrap();
    for (name, content) in [("speedmatrix.toml", SETTINGS), ("speeds.csv", &speeds), ("quality.csv", &scores)] {
        fs::write(folder.join("results").join(name), content).unwrap();
    }
}
