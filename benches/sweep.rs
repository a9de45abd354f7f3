//! Holds `speedmatrix sweep` to stand-ins whose speeds are known: `cargo bench --bench sweep`.
//!
//! The stand-ins are this program again. `SPEEDMATRIX` names a binary to measure in place of the one that Cargo builds.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/cli/run/mock/mod.rs"]
mod mock;

use std::io::Write;
use std::process::{Command, ExitCode};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs};

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

const KEYS: usize = 4;
const VALUES: u64 = 4;
const SETTINGS: u64 = VALUES.pow(KEYS as u32);
const SEEDS: u64 = 40;
const WORTH: f64 = 0.3;
const NOISE: f64 = 0.01;
const SERVER_LAUNCHES: usize = 10;

type Setting = [u64; KEYS];

/// A made-up machine. One value of one key never starts, and neither do one in twenty of the other settings.
struct Machine {
    seed: u64,
    worth: f64,
}

impl Machine {
    /// From 0 to 1, and always the same for the same words.
    fn draw(&self, words: impl std::fmt::Debug) -> f64 {
        (xxh3_64(format!("{} {words:?}", self.seed).as_bytes()) >> 11) as f64 / (1u64 << 53) as f64
    }

    fn true_speed(&self, setting: Setting) -> Option<f64> {
        let (bad_key, bad_value) = (self.draw("key") * KEYS as f64, self.draw("value") * VALUES as f64);
        let fails = setting[bad_key as usize] == bad_value as u64 || self.draw(setting) < 0.05;
        let factors = setting.iter().enumerate().map(|choice| 1.0 + self.worth * self.draw(choice));
        (!fails).then(|| 100.0 * factors.product::<f64>())
    }

    fn noise(&self, launch: usize) -> f64 {
        let (radius, angle) = (1.0 - self.draw(("radius", launch)), self.draw(("angle", launch)));
        1.0 + NOISE * (-2.0 * radius.ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
    }

    fn best_speed(&self) -> f64 {
        let setting = |number: u64| std::array::from_fn(|key| number / VALUES.pow(key as u32) % VALUES);
        (0..SETTINGS).filter_map(|number| self.true_speed(setting(number))).fold(0.0, f64::max)
    }
}

struct Searched {
    /// How far the true speed of the setting that it names is below the best.
    percent_short: f64,
    launches: usize,
    claims_gain: bool,
}

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.split_first() {
        Some((role, numbers)) if role == "tool" => return tool(numbers),
        Some((role, port)) if role == "server" => return server(port[0].parse().unwrap()),
        _ => {}
    }
    let real: Vec<Searched> = (0..SEEDS).map(|seed| search(&Machine { seed, worth: WORTH })).collect();
    let flat: Vec<Searched> = (0..SEEDS).map(|seed| search(&Machine { seed, worth: 0.0 })).collect();
    let is_good = |it: &&Searched| it.percent_short <= 2.0 && it.launches as u64 <= SETTINGS / 4;
    let missed = SEEDS as usize - real.iter().filter(is_good).count();
    let launches = || real.iter().map(|it| it.launches);
    println!(
        "{SEEDS} searches of {SETTINGS} settings: {} to {} launches, {:.1} on average; at worst {:.1}% below the best",
        launches().min().unwrap(),
        launches().max().unwrap(),
        launches().sum::<usize>() as f64 / SEEDS as f64,
        real.iter().map(|it| it.percent_short).fold(0.0, f64::max),
    );
    let checks = [
        ("searches over 2% short, or over a quarter of the launches", missed as f64, SEEDS as f64 / 10.0),
        ("gains claimed where there is none", flat.iter().filter(|it| it.claims_gain).count() as f64, 0.0),
        ("longest time between two launches, s", longest_gap(), 1.0),
    ];
    for (name, figure, target) in checks {
        println!("{name:<60}{figure:>8.2}  at most {target}  {}", if figure <= target { "ok" } else { "MISS" });
    }
    ExitCode::from(u8::from(checks.iter().any(|(_, figure, target)| figure > target)))
}

/// What it prints, and the lines that the stand-ins noted.
fn sweep(plan: &str) -> (String, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    let stand_in = toml::Value::from(env::current_exe().unwrap().to_str().unwrap());
    fs::write(folder.path().join("plan.toml"), plan.replace("STAND_IN", &stand_in.to_string())).unwrap();
    let binary = env::var("SPEEDMATRIX").unwrap_or(env!("CARGO_BIN_EXE_speedmatrix").into());
    let output = Command::new(binary).args(["sweep", "plan.toml"]).current_dir(folder.path()).output().unwrap();
    let notes = fs::read_to_string(folder.path().join("notes"));
    let notes = notes.unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    (String::from_utf8(output.stdout).unwrap(), notes.lines().map(String::from).collect())
}

fn search(machine: &Machine) -> Searched {
    let Machine { seed, worth } = machine;
    let vary: String = ["a", "b", "c", "d"].map(|key| format!("{key} = {:?}\n", Vec::from_iter(0..VALUES))).concat();
    let command = format!("[STAND_IN, 'tool', '{seed}', '{worth}', '{{a}}', '{{b}}', '{{c}}', '{{d}}']");
    let (printed, launches) = sweep(&format!("command = {command}\ngoal = {{ metric = 'total' }}\n[vary]\n{vary}"));
    let named = printed.lines().rev().find_map(|line| Some(line.split_once(" tool ")?.1));
    let named = named.and_then(|words| machine.true_speed(setting(&Vec::from_iter(words.split(' '))[2..])));
    Searched {
        percent_short: 100.0 * (1.0 - named.unwrap_or(0.0) / machine.best_speed()),
        launches: launches.len(),
        claims_gain: printed.contains("where the start gives"),
    }
}

/// From the last request to one server to the start of the next. It includes saving the result and ending the server.
fn longest_gap() -> f64 {
    let (_, notes) = sweep(&format!(
        "serve = [STAND_IN, 'server', '{{port}}', '{{n}}']\n[vary]\nn = {:?}\n[run]\nprefill_only = true\ncontexts = [256]",
        Vec::from_iter(0..SERVER_LAUNCHES)
    ));
    let moment = |note: &String| note.split_once(' ').unwrap().1.parse::<f64>().unwrap();
    let starts = notes.windows(2).filter(|pair| pair[1].starts_with("start"));
    let gaps: Vec<f64> = starts.map(|pair| moment(&pair[1]) - moment(&pair[0])).collect();
    assert_eq!(gaps.len(), SERVER_LAUNCHES - 1);
    gaps.into_iter().fold(0.0, f64::max)
}

fn setting(words: &[impl AsRef<str>]) -> Setting {
    std::array::from_fn(|key| words[key].as_ref().parse().unwrap())
}

fn note(what: &str) {
    let line = format!("{what} {}\n", UNIX_EPOCH.elapsed().unwrap().as_secs_f64());
    fs::File::options().create(true).append(true).open("notes").unwrap().write_all(line.as_bytes()).unwrap();
}

fn tool(arguments: &[String]) -> ExitCode {
    note("start");
    let machine = Machine { seed: arguments[0].parse().unwrap(), worth: arguments[1].parse().unwrap() };
    let Some(speed) = machine.true_speed(setting(&arguments[2..])) else {
        eprintln!("out of memory");
        return ExitCode::FAILURE;
    };
    let speed = speed * machine.noise(fs::read_to_string("notes").unwrap().lines().count());
    let cell =
        json!({ "phase": "decode", "context_tokens": 0, "concurrency": 1, "status": "valid", "total_tok_s": speed });
    println!(
        "{}",
        json!({ "format": "speedmatrix", "version": 1, "model": { "id": "finch" }, "measurements": [cell] })
    );
    ExitCode::SUCCESS
}

fn server(port: u16) -> ExitCode {
    note("start");
    let _server = mock::Mock::start(mock::Setup { port, script: Box::new(|_, _| note("asked")), ..Default::default() });
    std::thread::sleep(Duration::from_secs(60));
    ExitCode::SUCCESS
}
