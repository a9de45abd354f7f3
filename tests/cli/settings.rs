//! Settings and notes.

use serde_json::{Value, json};

use crate::support::{Output, Project, cell, result};

fn project(results: &[&str]) -> Project {
    let project = Project::new();
    for name in results {
        project.write(&format!("results/{name}"), result("recorded", &[cell(0, 1, 50.0)]));
    }
    project
}

fn show(project: &Project, path: &str) -> Output {
    project.run(&["show", path, "--format", "json"])
}

fn run_with(settings: impl AsRef<[u8]>) -> Value {
    let project = project(&["a.json"]);
    let output = show(project.write("results/a.toml", settings), "results").exits(0);
    assert_eq!(output.stderr, "");
    output.json()
}

#[test]
fn the_first_release_s_settings_are_still_read() {
    let project = project(&["before.json", "after.json"]);
    project.write("results/speedmatrix.toml", include_str!("../fixtures/v1/speedmatrix.toml"));
    project.write("results/extra.css", "h1 { color: teal }");
    let output = show(&project, "results/before.json").exits(0);
    assert_eq!(output.stderr, "");
    let run = output.json();
    assert_eq!((&run["title"], &run["date"]), (&json!("Fixture run"), &json!("2026-02-10")));
    assert_eq!(run["tags"], json!(["fp8", "nightly"]));
    assert_eq!(run["model"], json!({ "id": "example/model-8b", "revision": "main", "quantization": "FP8" }));
    assert_eq!(
        run["hardware"],
        json!({ "type": "Discrete GPU", "gpu": "Example GPU", "gpu_count": 2, "vram_gb": 96.0, "cpu": "Example CPU",
                "ram_gb": 512.0, "os": "linux", "price_per_hour": 2.5 })
    );
    assert_eq!(
        run["engine"],
        json!({ "name": "vLLM", "version": "0.11.0", "backend": "cuda", "repository": "https://example.org/engine",
                "build": "cuda-13.0", "commit": "0123abc",
                "launch_command": "vllm serve example/model-8b \\\n  --tensor-parallel-size 2" })
    );
    assert_eq!(project.rows("results/before.json")[0]["run"], "fixture-run");
}

#[test]
fn the_nearest_setting_wins_from_wherever_the_file_is_named() {
    let project = project(&["lab/qwen/fp8.json"]);
    project.write("results/speedmatrix.toml", "[hardware]\ngpu = 'top'\ncpu = 'top'\nos = 'top'\ntype = 'top'");
    project.write("results/lab/SpeedMatrix.toml", "[hardware]\ngpu = 'lab'\ncpu = 'lab'\ntype = ''");
    project.write("results/lab/qwen/fp8.toml", "hardware.gpu = 'own'");
    let expected = json!({ "gpu": "own", "cpu": "lab", "os": "top" });
    for path in ["results", "results/lab/qwen", "results/lab/qwen/fp8.json", "./results/lab/../lab/qwen/fp8.json"] {
        assert_eq!(show(&project, path).exits(0).json()["hardware"], expected, "{path}");
    }
    let mut inside = project.command(&["show", "fp8.json", "--format", "json"]);
    assert_eq!(Output::of(inside.current_dir(project.path("results/lab/qwen"))).json()["hardware"], expected);
}

#[test]
fn nothing_above_a_site_applies() {
    let project = project(&["a.json"]);
    project.write("speedmatrix.toml", "hardware.gpu = 'outside'").write("results/speedmatrix.toml", "[site]");
    assert_eq!(show(&project, "results/a.json").exits(0).json()["hardware"]["gpu"], Value::Null);
}

#[test]
fn settings_and_notes_are_read_as_editors_save_them() {
    let text = "title = 'Größe'\n[engine]\nlaunch_command = '''\na \\\n  b\n'''\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
    let savings = |text: &str| {
        let (marked, crlf) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
        [utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes), marked.into(), crlf.into()]
    };
    for (settings, notes) in savings(text).into_iter().zip(savings("Größe\n\nzwei\n")) {
        let project = project(&["a.JSON"]);
        let run =
            show(project.write("results/a.TOML", settings).write("results/A.md", notes), "results").exits(0).json();
        assert_eq!([&run["title"], &run["notes"]], ["Größe", "Größe\n\nzwei"]);
        assert_eq!(run["engine"]["launch_command"], "a \\\n  b");
    }
}

#[test]
fn values_are_read_as_people_type_them() {
    let run =
        run_with("tags = 'one'\n[hardware]\nvram_gb = '96'\ngpu_count = 2.0\ngpu = 4090\n[engine]\nversion = 0.10");
    assert_eq!(run["hardware"], json!({ "gpu": "4090", "gpu_count": 2, "vram_gb": 96.0 }));
    assert_eq!((&run["engine"]["version"], &run["tags"]), (&json!("0.10"), &json!(["one"])));
    for date in ["2026-02-10T10:19:11", "2026-02-10 10:19:11Z", "'2026-02-10 10:19:11'"] {
        assert_eq!(run_with(format!("date = {date}"))["date"], "2026-02-10T10:19:11");
    }
}

#[test]
fn an_unknown_key_is_a_warning_that_suggests_the_nearest() {
    for (settings, warning) in [
        ("titel = 'x'", "a.toml: line 1, column 1: unknown key `titel` is ignored. Did you mean `title`?"),
        ("[hardware]\n vram = 8", "line 2, column 2: unknown key `hardware.vram` is ignored. Did you mean `vram_gb`"),
        ("gpu = 'x'", "Did you mean `gpu` under `[hardware]`?"),
        ("[engine]\ntags = []", "Did you mean `tags`, above the first heading?"),
        ("[hardwear]\ngpu = 'x'", "Did you mean `[hardware]`?"),
        ("[site]\ntitle = 'x'", "Move it to the speedmatrix.toml at the top"),
    ] {
        show(project(&["a.json"]).write("results/a.toml", settings), "results").exits(0).says(warning);
    }
}

#[test]
fn a_result_with_damaged_settings_is_left_out_and_the_rest_is_not() {
    for (settings, error) in [
        ("draft = true\ntitle = 'open", "line 2, column 14"),
        ("[hardware]\nvram_gb = '96 GB'", "line 2, column 11: `hardware.vram_gb` must be a number"),
        ("[hardware]\ngpu_count = 1.5", "must be a whole number"),
        ("[hardware]\nram_gb = nan", "must be a number"),
        ("draft = 'maybe'", "must be true or false"),
        ("date = '01/02/2026'", "must be a date"),
        ("model = 'x'", "write `model` as a heading"),
        ("slug = '../up'", "`slug` must be"),
        ("slug = 'nul'", "`slug` must be"),
    ] {
        for path in ["results/bad/a.toml", "results/bad/speedmatrix.toml"] {
            let project = project(&["bad/a.json"]);
            project.write("results/good.json", crate::support::result("lark", &[crate::support::cell(0, 1, 7.0)]));
            let output = project.write(path, settings).run(&["show", "results", "--format", "csv"]);
            let rows = output.exits(1).says(".toml: line").says(error).rows();
            assert_eq!(rows.iter().map(|row| &row["run"]).collect::<Vec<_>>(), ["good"]);
        }
    }
}

#[test]
fn damaged_site_settings_stop_everything() {
    for (settings, error) in [
        ("[site", "line 1"),
        ("site.base_url = 'example.org'", "`site.base_url` must be"),
        ("site.base_url = 'https://ann:pw@example.org'", "without a login"),
        ("site.stylesheet = 'a.json'", "a .css file"),
        ("site.stylesheet = 'gone.css'", "gone.css cannot be read"),
        ("[[compare]]\nname = 'x'\nruns = ['a']", "two or more `runs`"),
        ("compare = [{ name = 'x', runs = ['a', 'b'] }, { name = 'X', runs = ['a', 'b'] }]", "Rename one"),
    ] {
        show(project(&["a.json"]).write("results/speedmatrix.toml", settings), "results").exits(2).says(error);
    }
}

#[test]
fn settings_without_a_result_are_pointed_out() {
    let project = project(&["new.json"]);
    project.write("results/old.toml", "title = 'Old'").write("results/pyproject.toml", "[project]\nname = 'x'");
    let output = show(&project, "results").exits(0).says("old.toml: applies to no result");
    assert!(!output.stderr.contains("pyproject"));
}

#[test]
fn a_secret_in_settings_or_notes_is_hidden_and_pointed_out() {
    let project = project(&["a.json"]);
    project.write("results/a.toml", "engine.launch_command = 'serve --api-key planted-1 --max-tokens 9'");
    project.write("results/a.md", "Run with `HF_TOKEN=planted-2`.");
    let output = show(&project, "results").exits(0).says("a.toml: holds what looks like a secret").says("a.md: holds");
    assert_eq!(output.json()["engine"]["launch_command"], "serve --api-key <redacted> --max-tokens 9");
    assert!(!output.stdout.contains("planted") && !output.stderr.contains("planted"));
}
