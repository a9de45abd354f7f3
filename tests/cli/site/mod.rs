//! `build`, and the pages that it writes.

mod capacity;
mod faults;
mod front;
mod history;
mod models;
mod output;
mod pages;
mod rebuilding;
mod run_list;
mod run_page;
mod sample;

use serde_json::{Value, json};

use crate::support::{Project, cell, result};

/// A project whose results are one small run for each name.
fn project_of(names: &[&str]) -> Project {
    let project = Project::new();
    for name in names {
        project.write(&format!("results/{name}.json"), result(name, &[cell(1024, 1, 50.0), cell(1024, 4, 160.0)]));
    }
    project
}

/// A project with the one run `run`.
fn project_with(measurements: &[Value]) -> Project {
    let project = Project::new();
    project.write("results/run.json", result("org/model", measurements));
    project
}

pub fn gap(context: u64, concurrency: u32, status: &str, reason: &str) -> Value {
    json!({ "phase": "decode", "context_tokens": context, "concurrency": concurrency, "status": status, "reason": reason })
}

/// `value` with these keys added or replaced.
pub fn with(mut value: Value, more: Value) -> Value {
    value.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    value
}
