//! A run's plan and its cells, in words.

use std::collections::BTreeSet;
use std::path::Path;

use crate::model::{Group, Load, Measurement, Metric, Outcome, Phase, Run, Setup, Statistic, Text, Tokens, human, key};
use crate::render::{self, Subject};
use crate::runner::drift;

pub fn heatmap(run: Run, width: Option<usize>) -> String {
    render::terminal(&Subject::new(String::new(), Text::new("Result"), run), Metric::TOTAL, width)
}

/// What is known beforehand: a cell's window and its settling, but no prompt processing.
pub fn least_seconds(run: &Run, cell: &Measurement) -> f64 {
    let window =
        run.setup.get(key::DURATION).filter(|_| cell.phase != Phase::Prefill).map_or(0.0, |duration| duration.get());
    window + (window / 10.0).min(1.0)
}

/// `40 s`, `12 min`, `1 h 5 min`
pub fn rough_time(seconds: f64) -> String {
    let minutes = (seconds / 60.0).round() as u64;
    match minutes {
        0..2 => format!("{} s", seconds.ceil()),
        2..60 => format!("{minutes} min"),
        _ => format!("{} h {} min", minutes / 60, minutes % 60),
    }
}

/// `prefill at 8K`, `decode at 8K, 16 requests`
pub fn name(cell: &Measurement) -> String {
    let context = cell.context.map_or_else(|| "an unknown context".into(), human::context);
    match cell.phase {
        Phase::Prefill => format!("prefill at {context}"),
        Phase::Decode => format!("decode at {context}, {}", cell.load.phrase()),
        Phase::EndToEnd => {
            let kind = if cell.load.rate().is_some() { "arrivals" } else { "end to end" };
            format!("{kind} at {context}, {}", cell.load.phrase())
        }
    }
}

/// `404.0 tok/s, TTFT 48 ms`, then the status unless it is valid, then any remarks.
pub fn result(cell: &Measurement) -> String {
    let shown = |metric: Metric| Some(metric.show_with_unit(cell.outcome.figures()?.value(metric)?).into_string());
    let named = |metric: Metric| Some(format!("{} {}", metric.label(), shown(metric)?));
    let tail = named(Metric::TTFT.at(Statistic::P95)).filter(|_| cell.phase == Phase::EndToEnd);
    let figures = [shown(Metric::TOTAL), named(Metric::TTFT), tail, shown(Metric::POWER), named(Metric::ACCEPTANCE)];
    let status = cell.outcome.reason().map(|reason| format!("{} ({reason})", cell.outcome.status().label()));
    let line = figures.into_iter().chain([status]).flatten().collect::<Vec<_>>().join(", ");
    cell.remarks.iter().fold(line, |line, remark| format!("{line}\n    {remark}"))
}

pub fn plan(run: &Run, cells: &[usize], out: &Path) -> String {
    let setup = &run.setup;
    let tokens = |key| Some(human::count(setup.get::<Tokens>(key)?.0) + " tokens");
    let unknown = || Some("unknown".to_owned());
    let budget = tokens(key::KV_BUDGET).zip(setup.text(key::KV_BUDGET_SOURCE));
    let matrix = |phase, unit| Some(format!("contexts {} by {} {unit}", contexts(run, phase)?, loads(run, phase)));
    let each = setup.get(key::DURATION).zip(tokens(key::OUTPUT_TOKENS));
    let params: Vec<String> =
        setup.options(Group::Custom).map(|param| format!("{}={}", param.key(), param.value)).collect();
    let mut rows = vec![
        ("Model", joined([key::MODEL, key::QUANTIZATION].map(|key| setup.text(key)), " ")),
        ("Engine", joined([key::ENGINE, key::ENGINE_VERSION].map(|key| setup.text(key)), " ").or_else(unknown)),
        ("Hardware", hardware(setup)),
        ("Parameters", Some(params.join(", ")).filter(|params| !params.is_empty())),
        ("Context limit", tokens(key::CONTEXT_LIMIT).or_else(unknown)),
        ("KV budget", budget.map(|(tokens, source)| format!("{tokens} ({source})")).or_else(unknown)),
        ("Prompts", setup.value(key::WORKLOAD).map(ToString::to_string)),
        ("Prefill", contexts(run, Phase::Prefill).map(|contexts| format!("contexts {contexts}"))),
        ("Decode", matrix(Phase::Decode, "requests at once")),
        ("Arrivals", matrix(Phase::EndToEnd, "req/s")),
        (
            "Each cell",
            each.map(|(duration, output)| format!("{} s, up to {output} a request", human::plain(duration.get()))),
        ),
    ];
    for cell in &run.measurements {
        if let Outcome::OverCapacity(reason) = &cell.outcome {
            rows.push(("Over capacity", Some(format!("{}: {reason}", name(cell)))));
        }
    }
    rows.extend([("To measure", Some(length(run, cells))), ("Result", Some(out.display().to_string()))]);
    let lines = rows.into_iter().filter_map(|(label, value)| Some(format!("{label:<15}{}", value?)));
    lines.collect::<Vec<_>>().join("\n")
}

fn length(run: &Run, cells: &[usize]) -> String {
    let each = cells.iter().map(|&index| least_seconds(run, &run.measurements[index]));
    let again = if cells.len() >= drift::LEAST_CELLS { each.clone().fold(0.0, f64::max) } else { 0.0 };
    let seconds = each.sum::<f64>() + again;
    let time = match (cells.len(), seconds > 0.0) {
        (0, _) => String::new(),
        (_, true) => format!(", about {} plus the time that the server takes to read the prompts", rough_time(seconds)),
        (_, false) => ", as long as the server takes to read each prompt 3 to 7 times".into(),
    };
    human::counted(cells.len(), "cell") + &time
}

/// The operating system is known exactly when the server is on this machine.
fn hardware(setup: &Setup) -> Option<String> {
    let no_cpu = setup.text(key::OS).map(|_| Text::new("CPU unknown"));
    let names = joined([setup.text(key::GPU), setup.text(key::CPU).or(no_cpu.as_ref())], ", ")?;
    let count = setup.get(key::GPU_COUNT).filter(|_| setup.text(key::GPU).is_some()).map(|count| format!("{count} × "));
    Some(count.unwrap_or_default() + &names + if no_cpu.is_some() { " (this machine)" } else { "" })
}

fn joined(parts: [Option<&Text>; 2], separator: &str) -> Option<String> {
    Some(parts.into_iter().flatten().map(Text::as_str).collect::<Vec<_>>().join(separator))
        .filter(|text| !text.is_empty())
}

fn contexts(run: &Run, phase: Phase) -> Option<String> {
    let cells = run.measurements.iter().filter(|cell| cell.phase == phase);
    let contexts: BTreeSet<_> = cells.filter_map(|cell| cell.context).collect();
    (!contexts.is_empty()).then(|| contexts.into_iter().map(human::context).collect::<Vec<_>>().join(", "))
}

fn loads(run: &Run, phase: Phase) -> String {
    let loads: BTreeSet<Load> =
        run.measurements.iter().filter(|cell| cell.phase == phase).map(|cell| cell.load).collect();
    let number =
        |load: Load| load.rate().map(|rate| rate.get().to_string()).or(load.at_once().map(|count| count.to_string()));
    loads.into_iter().filter_map(number).collect::<Vec<_>>().join(", ")
}
