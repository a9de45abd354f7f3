//! llama-bench's Markdown and CSV, and those of ik_llama.cpp.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::llama_log;
use super::test_name::{self, Test};
use crate::formats::dates::Dates;
use crate::formats::printed::above::Fact;
use crate::formats::printed::command::UNFIT_COMMAND;
use crate::formats::printed::found::FoundGrid;
use crate::formats::printed::grid::{Grid, Row, Separator};
use crate::formats::printed::numbers::Numbers;
use crate::formats::printed::table::{Joins, Printout, Rows, Skipped};
use crate::formats::printed::unknown::{Holds, merged_cell, merged_cell_reason};
use crate::model::engine::is_quantization;
use crate::model::key;

/// The Markdown's short names, and the JSON's keys. Any other column has its key for a name.
pub const KEYS: [(&str, &str); 27] = [
    ("model", "model_type"),
    ("size", "model_size"),
    ("params", "model_n_params"),
    ("backend", "backends"),
    ("gpu", "gpu_info"),
    ("cpu", "cpu_info"),
    ("ngl", "n_gpu_layers"),
    ("ncmoe", "n_cpu_moe"),
    ("threads", "n_threads"),
    ("sm", "split_mode"),
    ("nkvo", "no_kv_offload"),
    ("fa", "flash_attn"),
    ("dev", "devices"),
    ("ts", "tensor_split"),
    ("ot", "tensor_buft_overrides"),
    ("mmap", "use_mmap"),
    ("dio", "use_direct_io"),
    ("lm", "load_mode"),
    ("embd", "embeddings"),
    ("nopo", "no_op_offload"),
    ("noh", "no_host"),
    ("fitt", "fit_target"),
    ("fitc", "fit_min_ctx"),
    ("mla", "mla_attn"),
    ("amb", "attn_max_batch"),
    ("fmoe", "fused_moe"),
    ("rtr", "repack"),
];

/// Printed as 0 or 1, and `true` or `false` in JSON.
const FLAGS: [&str; 8] =
    ["cpu_strict", "no_kv_offload", "use_mmap", "use_direct_io", "embeddings", "no_host", "fused_moe", "repack"];
/// The other whole numbers, besides those whose key starts with `n_`.
#[rustfmt::skip]
const COUNTS: [&str; 9] = [
    "build_number", "model_size", "model_n_params", "poll", "main_gpu", "flash_attn", "no_op_offload", "fit_target",
    "fit_min_ctx",
];
const FIGURES: [&str; 4] = ["avg_ts", "stddev_ts", "avg_ns", "stddev_ns"];
const LENGTHS: [&str; 3] = ["n_prompt", "n_gen", "n_depth"];

/// With its columns named as in JSON, also where they were respelt as `Avg ts`.
pub fn csv_header(header: &Grid) -> Option<Grid> {
    let mut grid = header.without_rows();
    grid.names.iter_mut().for_each(|name| *name = name.replace(' ', "_"));
    (grid.has("avg_ts") && grid.has("n_prompt") && grid.has("n_gen")).then_some(grid)
}

/// For a row that was pasted without its header. The options' names are lost, but they still set runs apart.
pub fn header_of_row(text: &str) -> Option<Grid> {
    header_of_cells(&Separator::Bars.split(Some(text).filter(|text| text.contains('±'))?))
}

fn header_of_cells(cells: &[String]) -> Option<Grid> {
    let [_, size, _, _, options @ .., test, _] = cells else { return None };
    let options: String = (5..5 + options.len()).map(|column| format!("column {column} |")).collect();
    let header = format!("| model | size | params | backend | {options} test | t/s |");
    (size.ends_with("iB") && Test::parse(test).is_some()).then(|| Grid::new(&header, Separator::Bars))
}

/// People who lost the header paste that of another table, which has other options.
fn with_own_header(grid: &Grid) -> Option<Grid> {
    let first = grid.rows.first().filter(|_| grid.rows.iter().all(|row| row.cells.len() != grid.names.len()))?;
    let mut own = header_of_cells(&first.cells)?;
    own.rows.clone_from(&grid.rows);
    Some(own)
}

pub fn read_table(found: &FoundGrid, printout: &mut Printout) {
    let mended = with_own_header(&found.content);
    let grid = mended.as_ref().unwrap_or(&found.content);
    if !test_name::is_a_tools(grid) {
        return;
    }
    let speeds = test_name::speed_columns(grid);
    let is_setup = |column: &usize| {
        test_name::holds(grid, *column) == Holds::Place && !test_name::is_of_test(&grid.names[*column])
    };
    let setup: Vec<usize> = (0..grid.names.len()).filter(is_setup).collect();
    for (speed, section) in test_name::sides(grid, &found.section) {
        let (mut rows, mut numbers) = (Rows::default(), grid.numbers(&speeds));
        let mut fields = Map::new();
        for row in grid.rows.iter().filter(|row| row.cells.iter().any(|cell| !cell.is_empty())) {
            // People blank out the cells that repeat the row above.
            if !row.cell(setup.first().copied()).is_empty() {
                fields.clear();
            }
            fields.extend(
                setup.iter().filter_map(|column| field(&grid.names[*column], row.cell(Some(*column)), &numbers)),
            );
            match Test::of(grid, row).and_then(|test| Ok((test, numbers.spread(row.cell(Some(speed)))?))) {
                Ok((_, (None, _))) => {}
                Ok((Test { requests: Some(2..), .. }, _)) => {
                    rows.push(row.line, Err("llama-bench times one request only. Write such a test as CSV".into()));
                }
                result => rows.push(row.line, result.map(|(test, speed)| with_result(fields.clone(), test, speed))),
            }
        }
        add_from_log(&mut rows, found, printout);
        let Some(table) = printout.add(found.line, &section, rows, numbers.digits) else { continue };
        for part in table.parts.iter_mut().filter(|_| !is_of_llama_cpp(grid, found)) {
            part.run.setup.remove(key::ENGINE);
            part.run.setup.remove(key::TOOL);
        }
    }
}

/// Other engines print tables like this one.
fn is_of_llama_cpp(grid: &Grid, found: &FoundGrid) -> bool {
    let mut words = grid.rows.iter().flat_map(|row| row.cell(grid.column(&["model"])).split(' ').skip(1));
    ["params", "ngl", "fa", "n_ubatch", "type_k"].iter().any(|name| grid.has(name))
        || words.any(is_quantization)
        || found.above.get(Fact::Build).is_some()
        || !found.above.devices.is_empty()
        || llama_log::command(&found.above).is_some()
}

fn add_from_log(rows: &mut Rows, found: &FoundGrid, printout: &mut Printout) {
    let mut command = llama_log::command(&found.above);
    if command.take_if(|command| rows.read.iter().any(|(_, row)| llama_log::contradicts(row, command))).is_some() {
        printout.warn(found.line, UNFIT_COMMAND);
    }
    let models: BTreeSet<_> =
        rows.read.iter().map(|(_, row)| ["model_type", "model_size"].map(|key| row[key].as_str())).collect();
    let is_one_model = models.len() == 1;
    for row in rows.read.iter_mut().filter_map(|(_, row)| row.as_object_mut()) {
        if is_one_model {
            llama_log::add_model(row, &found.above, command);
        }
        correct_size_class(row);
        llama_log::add_machine(row, &found.above, command);
    }
}

fn field(name: &str, cell: &str, numbers: &Numbers) -> Option<(String, Value)> {
    let key = KEYS.iter().find(|(short, _)| *short == name).map_or(name, |(_, key)| key).replace(' ', "_");
    // A log's prefix, or a row's number, is no option.
    let is_option = key.starts_with(char::is_alphabetic) && !key.contains(':') && !cell.is_empty();
    // A spreadsheet may have turned 2048 into `2.048`, or 1 into `1,0`.
    let is_count = key.starts_with("n_") || COUNTS.contains(&key.as_str()) || FLAGS.contains(&key.as_str());
    let count = numbers.count(cell).ok().flatten().filter(|_| !cell.ends_with(char::is_alphabetic));
    let count = count.filter(|count| is_count || (key == "tensor_split" && *count == 0));
    let respelt = count.map(|count| if is_count { count.to_string() } else { "0.00".into() });
    let cell = respelt.as_deref().unwrap_or(cell);
    let value = match cell {
        "0" | "1" if FLAGS.contains(&key.as_str()) => Value::Bool(cell == "1"),
        _ => cell.replace('¦', "|").into(),
    };
    is_option.then_some((key, value))
}

fn with_result(mut fields: Map<String, Value>, test: Test, (mean, deviation): (Option<f64>, Option<f64>)) -> Value {
    let (prompt, output) = (test.prompt.unwrap_or(0), test.output.unwrap_or(0));
    let result = [
        ("n_prompt", json!(prompt)),
        ("n_gen", json!(output)),
        ("n_depth", json!(test.depth)),
        ("avg_ts", json!(mean)),
        ("stddev_ts", json!(deviation)),
    ];
    fields.extend(result.map(|(key, value)| (key.into(), value)));
    fields.extend(test.is_after_prompt.then(|| ("test".into(), format!("tg{output}@pp{prompt}").into())));
    fields.into()
}

/// llama.cpp guesses the `13B` of `llama 13B Q4_0` from the number of layers. The `params` column is counted.
fn correct_size_class(fields: &mut Map<String, Value>) {
    const NEAR: std::ops::Range<f64> = 0.7..1.4;
    let millions = |size: &str| match size.split_at_checked(size.find(['B', 'M'])?)? {
        (number, unit) if unit.starts_with('B') => number.trim().parse().ok().map(|billions: f64| 1000.0 * billions),
        (number, _) => number.trim().parse().ok(),
    };
    let text = |key| fields.get(key).and_then(Value::as_str);
    let (Some(name), Some(counted)) = (text("model_type"), text("model_n_params").and_then(millions)) else { return };
    let is_wrong =
        |word: &&str| *word == "?B" || millions(word).is_some_and(|class| !NEAR.contains(&(class / counted)));
    if let Some(class) = name.split(' ').nth(1).filter(is_wrong) {
        let right = match counted {
            ..1000.0 => format!("{counted:.0}M"),
            ..10_000.0 => format!("{:.1}B", counted / 1000.0),
            _ => format!("{:.0}B", counted / 1000.0),
        };
        let name = name.replacen(&format!(" {class}"), &format!(" {right}"), 1);
        fields.insert("model_type".into(), name.into());
    }
}

pub fn read_csv(found: &FoundGrid, printout: &mut Printout) {
    let grid = &found.content;
    let figures: Vec<usize> = FIGURES.iter().filter_map(|name| grid.column(&[name])).collect();
    let (mut rows, mut numbers) = (Rows::default(), grid.numbers(&figures));
    let whole: Vec<&Row> = grid.rows.iter().filter(|row| grid.misfit(row).is_none()).collect();
    let is_setup = |name: &str| !FIGURES.contains(&name) && !LENGTHS.contains(&name) && name != "test_time";
    let setup = Vec::from_iter((0..grid.names.len()).filter(|column| is_setup(&grid.names[*column])));
    let models = Vec::from_iter(grid.column(&["model_filename", "model_type"]));
    if let Some((row, column)) = merged_cell(&whole, &models).or_else(|| merged_cell(&whole, &setup)) {
        return printout.skipped.push(Skipped::new(row.line, merged_cell_reason(&grid.titles[column])));
    }
    let times = grid.column(&["test_time"]);
    let (dates, mut undated) = (Dates::of(whole.iter().map(|row| row.cell(times))), None);
    for row in &grid.rows {
        let date = Some(row.cell(times)).filter(|cell| !cell.is_empty()).map(|cell| dates.read(cell));
        let fields = csv_row(grid, row, &mut numbers).map(|mut fields| {
            match date {
                Some(Ok(date)) => fields["test_time"] = date.to_string().into(),
                Some(Err(reason)) => undated = undated.take().or(Some((row.line, reason))),
                None => {}
            }
            fields
        });
        rows.push(row.line, fields);
    }
    if let Some((line, reason)) = undated {
        printout.warn(line, &format!("the date is left out, as in `test_time`, {reason}"));
    }
    if let Some(table) = printout.add(found.line, &found.section, rows, numbers.digits) {
        table.joins = Joins::Always;
    }
}

fn csv_row(grid: &Grid, row: &Row, numbers: &mut Numbers) -> Result<Value, String> {
    if let Some(misfit) = grid.misfit(row) {
        return Err(misfit);
    }
    let mut fields = Map::new();
    for (name, cell) in grid.names.iter().zip(&row.cells) {
        let in_column = |reason| format!("in `{name}`, {reason}");
        if FIGURES.contains(&name.as_str()) {
            fields.insert(name.clone(), json!(numbers.figure(cell).map_err(in_column)?));
        } else if LENGTHS.contains(&name.as_str()) {
            fields.insert(name.clone(), json!(numbers.count(cell).map_err(in_column)?));
        } else {
            fields.extend(field(name, cell, numbers));
        }
    }
    Ok(fields.into())
}

/// For a table without rows: one that has only what the log says of the model and the machine.
pub fn empty_row(found: &FoundGrid, model_file: Option<&str>) -> Value {
    let (mut fields, command) = (Map::new(), llama_log::command(&found.above));
    llama_log::add_model(&mut fields, &found.above, command);
    fields.extend(model_file.map(|file| ("model_filename".into(), file.into())));
    llama_log::add_machine(&mut fields, &found.above, command);
    fields.extend(["n_prompt", "n_gen", "avg_ts"].map(|key| (key.into(), json!(1))));
    fields.into()
}
