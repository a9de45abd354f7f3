//! What is a repeat, and what is a new test or another setup.

use serde_json::{Value, json};

use super::{speeds, table, values};
use crate::merged::served;
use crate::support::{Project, cell};

/// Name, day and hour in March, and load. Each file's speed is 100 and its place in the list.
fn project(files: &[(&str, u32, u32, u64)]) -> Project {
    let project = Project::new();
    for ((name, day, hour, load), speed) in files.iter().zip(100..) {
        project.write(&format!("results/{name}.json"), dated(*day, *hour, *load, speed).to_string());
    }
    project
}

fn dated(day: u32, hour: u32, load: u64, speed: u32) -> Value {
    let mut file = served(1024, load, f64::from(speed));
    file["date"] = json!(format!("202603{day:02}-{hour:02}0000"));
    file
}

fn figures(project: &Project) -> Vec<String> {
    let rows = project.run(&["study", "results", "--rows", "tool", "--format", "csv"]).exits(0).rows();
    let mut figures = Vec::from_iter(rows.into_iter().map(|row| row["value"].clone()));
    figures.sort();
    figures
}

#[test]
fn repeats_lie_under_twelve_hours_apart_from_first_to_last() {
    let project =
        project(&[("q_20260301-010000", 1, 1, 4), ("q_20260301-090000", 1, 9, 4), ("q_20260301-170000", 1, 17, 4)]);
    assert_eq!(speeds(&project), [vec![100, 101], vec![102]]);
}

#[test]
fn counters_make_repeats_on_any_day_until_they_start_again() {
    assert_eq!(speeds(&project(&[("q_run1", 1, 1, 4), ("q_run2", 9, 1, 4)])), [[100, 101]]);
    let again = [
        ("q_run1", 1, 1, 4),
        ("q_run2", 9, 1, 4),
        ("q_20260301-020000_run1", 1, 2, 4),
        ("q_20260301-020000_run2", 1, 3, 4),
    ];
    assert_eq!(speeds(&project(&again)), [[100, 101], [102, 103]]);
}

#[test]
fn a_later_test_is_a_new_run_with_its_new_cells_and_the_oldest_keeps_the_address() {
    let files = [("q_c4_2026-03-01", 1, 1, 4), ("q_c2_2026-03-08", 8, 1, 2), ("q_c4_2026-03-08", 8, 2, 4)];
    let slug = project(&files[..1]).rows("results")[0]["run"].clone();
    let project = project(&files);
    assert_eq!(speeds(&project), [vec![100], vec![101, 102]]);
    assert_eq!(project.rows("results").iter().find(|row| row["run"] == slug).unwrap()["total_tok_s"], "100");
    assert_eq!(speeds(project.write("results/speedmatrix.toml", "merge = true")), [[100, 101, 102]]);
}

#[test]
fn a_file_that_is_appended_to_has_a_run_for_each_day() {
    let lines = [(1, 4, 100), (1, 8, 200), (2, 4, 80), (2, 8, 160)]
        .map(|(day, load, speed)| dated(day, 3, load, speed).to_string());
    let project = Project::new();
    project.write("results/nightly.json", lines.join("\n")).run(&["build", "--strict"]).exits(0);
    assert_eq!(speeds(&project), [[80, 160], [100, 200]]);
    assert!(project.read("site/runs/nightly/data.csv").contains(",200,"));
}

#[test]
fn logs_take_the_dates_in_their_paths_and_a_table_shows_the_newest() {
    for path in ["nightly-2026-03-DD.log", "202603DD_0300/nightly.log"] {
        let project = Project::new();
        for (day, speed) in [("01", 101.0), ("08", 100.0), ("15", 81.0), ("22", 80.0)] {
            project.write(
                &format!("results/{}", path.replace("DD", day)),
                table("finch 7B Q4_0", "CUDA", &[("tg128", speed)]),
            );
        }
        assert_eq!(speeds(&project), [[80], [81], [100], [101]]);
        assert_eq!(figures(&project), ["80"], "{path}");
    }
}

#[test]
fn names_that_differ_in_any_other_word_are_never_one_median() {
    for (names, settings) in [
        (["m__rocm__fa1", "m__rocm__hblt0__fa1"], "pattern = '{model}__{backend}__*'"),
        (["tuning_0", "tuning_1"], ""),
        (["finch", "finch-7b"], "[model]\nid = 'Finch-7B'"),
        (["q_run1", "q_run2"], "merge = false"),
    ] {
        let project = Project::new();
        for (name, speed) in names.into_iter().zip([670.0, 39.0]) {
            project.write(&format!("results/{name}.log"), table("llama 7B Q4_0", "ROCm", &[("tg128", speed)]));
        }
        assert_eq!(figures(project.write("results/speedmatrix.toml", settings)), ["39", "670"], "{names:?}");
    }
}

#[test]
fn runs_that_differ_only_in_what_no_page_shows_get_sources_of_their_own() {
    let lines = [("one", 100), ("two", 300)].map(|(tokenizer, speed)| {
        let mut line = dated(1, 1, 4, speed);
        line["operator_note"] = json!(tokenizer);
        line.to_string()
    });
    let project = Project::new();
    project.write("results/all.json", lines.join("\n"));
    assert_eq!(values(&project, "source"), ["all entry-1", "all entry-2"]);
    assert_eq!(figures(&project), ["100", "300"]);
}

#[test]
fn whole_matrices_with_counters_stay_runs_and_give_a_median() {
    let project = Project::new();
    for (number, speed) in [(1, 100.0), (2, 104.0), (3, 90.0)] {
        let run = json!({
            "format": "speedmatrix", "version": 1, "date": format!("2026-03-0{number}"), "method": { "tool": "speedmatrix" },
            "measurements": [cell(0, 1, speed)],
        });
        project.write(&format!("results/q_run{number}.json"), run.to_string());
    }
    assert_eq!((speeds(&project).len(), figures(&project)), (3, vec!["100".to_owned()]));
}

#[test]
fn a_file_managers_copy_is_no_second_setup_and_no_second_sample() {
    let project = Project::new();
    let result = |total| crate::merged::served(1024, 4, total).to_string();
    for name in ["q", "q - Copy", "q copy 2", "q (1)"] {
        project.write(&format!("results/{name}.json"), result(100.0));
    }
    project.write("results/q (2).json", result(120.0)).write("results/q - tuned.json", result(150.0));
    let rows =
        project.run(&["study", "results", "--rows", "source", "--metric", "total", "--format", "csv"]).exits(0).rows();
    let mut found = Vec::from_iter(rows.iter().map(|row| [&row["value"], &row["samples"]].map(String::as_str)));
    found.sort_unstable();
    assert_eq!(found, [["110", "2"], ["150", "1"]]);
    project.run(&["build"]).exits(0);
    let says_so = |page: &&Vec<u8>| String::from_utf8_lossy(page).contains("This is a copy of q.json");
    let site = project.files("site/runs");
    assert_eq!(site.iter().filter(|(path, page)| path.ends_with("/index.html") && says_so(page)).count(), 2);
}
