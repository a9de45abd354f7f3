//! Studies: a folder as a table, a chart and an answer.

mod answers;
mod cells;
mod embedding;
mod findings;
mod properties;
mod setups;
mod site;
mod tables;
mod winners;

use serde_json::{Value, json};

use crate::support::{Output, Project, Row};

/// A valid decode cell without a deviation.
fn decode(context: u64, concurrency: u32, total: f64) -> Value {
    json!({
        "phase": "decode", "context_tokens": context, "concurrency": concurrency, "status": "valid",
        "total_tok_s": total, "per_request_tok_s": total / f64::from(concurrency), "ttft_ms": 100 * concurrency,
    })
}

fn with(mut cell: Value, more: Value) -> Value {
    cell.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    cell
}

fn noisy(total: f64, deviation: f64) -> Value {
    with(decode(0, 1, total), json!({ "total_stddev": deviation, "total_samples": 5 }))
}

fn add(project: &Project, name: &str, params: Value, cells: &[Value]) {
    let run = json!({ "format": "speedmatrix", "version": 1, "params": params, "measurements": cells });
    project.write(&format!("results/{name}.json"), run.to_string());
}

/// Two models on two backends at two loads. cuda wins all but one cell.
fn backends() -> Project {
    let project = Project::new();
    for (model, backend, one, eight) in [
        ("finch", "cuda", 100.0, 600.0),
        ("finch", "vulkan", 80.0, 400.0),
        ("heron", "cuda", 40.0, 240.0),
        ("heron", "vulkan", 50.0, 120.0),
    ] {
        let params = json!({ "model": format!("acme/{model}"), "backend": backend, "gpu": "L40S" });
        add(&project, &format!("{model}-{backend}"), params, &[decode(0, 1, one), decode(0, 8, eight)]);
    }
    project
}

fn study(project: &Project, flags: &str) -> Output {
    project.run(&["study"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

/// The named fields of each line of the CSV.
fn table(project: &Project, flags: &str, fields: &str) -> Vec<String> {
    let line =
        |row: &Row| fields.split(' ').map(|field| row[field].as_str()).collect::<Vec<_>>().join(" ").trim().to_owned();
    study(project, &format!("{flags} --format csv")).exits(0).rows().iter().map(line).collect()
}

fn answer(project: &Project, flags: &str) -> String {
    study(project, &format!("{flags} --format json")).exits(0).json()["answers"][0]["text"].as_str().unwrap().into()
}

fn notes(project: &Project, flags: &str) -> String {
    study(project, &format!("{flags} --format json")).exits(0).json()["notes"].to_string()
}

/// The label of each row.
fn row_names(project: &Project, flags: &str) -> Vec<String> {
    let page = crate::page::Page::parse(&study(project, &format!("{flags} --format html")).exits(0).stdout);
    page.texts("tbody th")
}
