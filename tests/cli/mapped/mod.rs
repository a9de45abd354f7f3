//! `[[read]]`: files in a shape of their owner's own.

mod facts;
mod finding;
mod mistakes;
mod properties;
mod recipes;
mod rows;

use serde_json::Value;

use crate::support::{Output, Project, Row};

const USERS: &str = "model,users,tps,wait\nwren,1,59.25,0.117\nwren,8,301.5,0.4\nlark,1,22.75,\n";
const READ_USERS: &str = r#"[[read]]
files = "*.csv"
params = { model = "{model}" }
end_to_end = { context = 0, concurrency = "{users}", total = "{tps}", ttft = "{wait} s" }
"#;

fn project(settings: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("results/speedmatrix.toml", settings);
    for (name, content) in files {
        project.write(&format!("results/{name}"), content);
    }
    project
}

fn show(project: &Project) -> Output {
    project.run(&["show", "results", "--format", "csv"])
}

/// These columns of each row, parted by spaces, in sorted order.
fn columns(rows: &[Row], names: &str) -> Vec<String> {
    let line = |row: &Row| Vec::from_iter(names.split(' ').map(|name| row[name].as_str())).join(" ").trim().to_owned();
    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.sort();
    lines
}

/// These parameters of each run, in the same way. `-` stands for one that it lacks.
fn params(project: &Project, path: &str, keys: &str) -> Vec<String> {
    let shown = project.run(&["show", path, "--format", "json"]).exits(0).stdout;
    let runs = serde_json::Deserializer::from_str(&shown).into_iter::<Value>().map(Result::unwrap);
    let runs = runs.flat_map(|run| run.as_array().cloned().unwrap_or_else(|| vec![run]));
    let value =
        |run: &Value, key: &str| run["params"].get(key).map_or("-".into(), |value| value.to_string().replace('"', ""));
    let mut lines: Vec<_> =
        runs.map(|run| Vec::from_iter(keys.split(' ').map(|key| value(&run, key))).join(" ")).collect();
    lines.sort();
    lines
}
