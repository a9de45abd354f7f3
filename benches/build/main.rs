//! Times `speedmatrix build` against Hugo, in turns, and exits 1 when a target is missed.
//!
//! Needs `hugo` (or `HUGO`) and GNU `time`. `HUGO_SITE` names other Hugo templates to compare with.
//! The index is timed in Chromium when `npm ci` has been run in `tests/browser`.
#![allow(clippy::unwrap_used, clippy::expect_used)]

mod generate;

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use std::{env, fs};

/// A build of 1,000 runs is short enough for a busy machine to sway it, so those get more rounds.
const ROUNDS: usize = 9;
const LARGE_ROUNDS: usize = 3;
const SPEEDMATRIX: &str = env!("CARGO_BIN_EXE_speedmatrix");
const STUDY: &str = r#"
[[study]]
name = "Large"
rows = ["model", "gpu"]
columns = ["context", "concurrency"]
pick = "best"
where = { engine = "vllm", context = [0, 16384] }
"#;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    megabytes: f64,
}

fn main() -> ExitCode {
    let scratch = tempfile::tempdir().unwrap();
    let at = |name: &str| scratch.path().join(name);
    let (small, large) = (at("hugo/assets/results"), at("large"));
    copy_folder(&env::var_os("HUGO_SITE").map_or(in_project("benches/build/hugo"), PathBuf::from), &at("hugo"));
    println!(
        "Runs of {:.1} KB; medians of {ROUNDS} rounds, or {LARGE_ROUNDS} for 10,000 runs.\n",
        write_runs(&small, 1_000) / 1e3
    );

    write_runs(&large, 10_000);

    // Nothing is deleted between rounds: ext4 creates files slowly where others have just been removed.
    let hugo = env::var_os("HUGO").unwrap_or("hugo".into());
    let [mut baseline, mut fresh, mut unchanged, mut many] = [const { Vec::new() }; 4];
    for round in 0..ROUNDS {
        let (theirs, ours) = (at(&format!("public-{round}")), at(&format!("site-{round}")));
        let source = at("hugo");
        baseline
            .push(measure(&hugo, &["--source".as_ref(), source.as_ref(), "--destination".as_ref(), theirs.as_ref()]));
        fresh.push(build(&small, &ours, &[]));
        unchanged.push(build(&small, &ours, &[]));
        if round % (ROUNDS / LARGE_ROUNDS) == 0 {
            many.push(build(&large, &at(&format!("large-site-{round}")), &[]));
        }
        assert_eq!([&theirs, &ours].map(|site| fs::read_dir(site.join("runs")).unwrap().count()), [1_000; 2]);
    }
    let [baseline, fresh, unchanged, many] = [baseline, fresh, unchanged, many].map(median);
    let [export, study] = export_and_study(&large);
    let base_url = ["--base-url", "https://example.org/"];
    let pictures = [(); 2].map(|()| build(&small, &at("pictures"), &base_url));

    let costs = [
        ("Hugo, 1,000 runs", baseline),
        ("fresh, 1,000 runs", fresh),
        ("unchanged, 1,000 runs", unchanged),
        ("fresh with pictures", pictures[0]),
        ("unchanged with pictures", pictures[1]),
        ("fresh, 10,000 runs", many),
        ("CSV of 10,000 runs", export),
        ("study of 10,000 runs", study),
    ];
    for (name, cost) in costs {
        println!("{name:28} {:7.3} s {:7.2} s of CPU {:6.0} MB", cost.seconds, cost.cpu_seconds, cost.megabytes);
    }
    println!();
    let mut targets = vec![
        ("fresh / Hugo", fresh.seconds / baseline.seconds, 0.6),
        ("fresh, MB", fresh.megabytes, 120.0),
        ("10,000 / 1,000 runs, CPU", many.cpu_seconds / fresh.cpu_seconds, 12.0),
        ("sample page, KB gzipped", page_kilobytes(&in_project("site"), "runs/lfm2.5-vl-3b", "run.js"), 30.0),
        ("study / CSV, 10,000 runs", study.seconds / export.seconds, 1.5),
        ("study page, KB gzipped", study_page_kilobytes(&small, &at("with-study")), 30.0),
    ];
    match index_seconds(&at("large-site-0")) {
        Some(seconds) => targets.push(("index opens and filters, s", seconds, 1.0)),
        None => println!("The index was not timed: run `npm ci` in tests/browser."),
    }
    for (name, figure, most) in &targets {
        println!("{name:28} {figure:7.2}   at most {most:<6.2} {}", if figure <= most { "met" } else { "MISSED" });
    }
    ExitCode::from(u8::from(targets.iter().any(|(_, figure, most)| figure > most)))
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn copy_folder(from: &Path, to: &Path) {
    for entry in walkdir::WalkDir::new(from).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file())
    {
        let target = to.join(entry.path().strip_prefix(from).unwrap());
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        fs::write(target, fs::read(entry.path()).unwrap()).unwrap();
    }
}

/// Returns their mean size in bytes.
fn write_runs(folder: &Path, count: usize) -> f64 {
    fs::create_dir_all(folder).unwrap();
    let sizes = (0..count).map(|number| {
        let text = generate::run(number);
        fs::write(folder.join(format!("run-{number}.json")), &text).unwrap();
        text.len()
    });
    sizes.sum::<usize>() as f64 / count as f64
}

fn build(results: &Path, out: &Path, more: &[&str]) -> Cost {
    let args = ["build".as_ref(), results.as_os_str(), "--strict".as_ref(), "--out".as_ref(), out.as_os_str()];
    measure(SPEEDMATRIX.as_ref(), &args.into_iter().chain(more.iter().map(OsStr::new)).collect::<Vec<_>>())
}

/// Every measurement as CSV, and a study of every run, in turns.
fn export_and_study(results: &Path) -> [Cost; 2] {
    let mut costs = [const { Vec::new() }; 2];
    for _ in 0..LARGE_ROUNDS {
        for (costs, line) in
            costs.iter_mut().zip(["show", "study --rows model --columns gpu --tabs phase,context --pick best"])
        {
            let args: Vec<&OsStr> = line.split(' ').chain(["--format", "csv"]).map(OsStr::new).collect();
            costs.push(measure(SPEEDMATRIX.as_ref(), &[&args[..], &[results.as_os_str()]].concat()));
        }
    }
    costs.map(median)
}

fn measure(program: &OsStr, args: &[&OsStr]) -> Cost {
    // So that one build does not pay for writing out the one before.
    Command::new("sync").status().unwrap();
    let start = Instant::now();
    let mut command = Command::new("time");
    command.args(["-f", "%U %S %M"]).arg(program).args(args).stdout(Stdio::null());
    let output = command.output().expect("GNU time is needed");
    let seconds = start.elapsed().as_secs_f64();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program:?} failed: {said}");
    let used: Vec<f64> = said.lines().last().unwrap().split(' ').map(|field| field.parse().unwrap()).collect();
    Cost { seconds, cpu_seconds: used[0] + used[1], megabytes: used[2] * 1024.0 / 1e6 }
}

/// With the largest memory.
fn median(costs: Vec<Cost>) -> Cost {
    let middle = |of: fn(&Cost) -> f64| {
        let mut values: Vec<f64> = costs.iter().map(of).collect();
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    let megabytes = costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max);
    Cost { seconds: middle(|cost| cost.seconds), cpu_seconds: middle(|cost| cost.cpu_seconds), megabytes }
}

/// The page of a study of at least 200 cells.
fn study_page_kilobytes(results: &Path, out: &Path) -> f64 {
    fs::write(results.join("speedmatrix.toml"), STUDY).unwrap();
    build(results, out, &[]);
    assert!(fs::read_to_string(out.join("studies/large/data.csv")).unwrap().lines().count() > 200);
    page_kilobytes(out, "studies/large", "study.js")
}

/// A page with all that it loads.
fn page_kilobytes(site: &Path, folder: &str, script: &str) -> f64 {
    let gzipped = [format!("{folder}/index.html"), "assets/site.css".into(), format!("assets/{script}")].map(|file| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(&fs::read(site.join(file)).unwrap()).unwrap();
        encoder.finish().unwrap().len()
    });
    gzipped.iter().sum::<usize>() as f64 / 1e3
}

fn index_seconds(site: &Path) -> Option<f64> {
    in_project("tests/browser/node_modules").exists().then(|| {
        let output = Command::new("node").arg(in_project("tests/browser/time-index.js")).arg(site).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().parse().unwrap()
    })
}
