//! Continues an interrupted run, and only on the same model, setup and method.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::ensure;

use super::options::Options;
use super::{BUDGET_FROM_USER, DISTINCT_PROMPTS, EXTRA_BODY, PROMPTS};
use crate::model::{Load, Measurement, Phase, REDACTED, Run, Status, Text, Tokens};

/// Engines size their cache from free memory, which differs a little at each start.
const BUDGET_TOLERANCE: f64 = 0.05;

/// Takes from the earlier run whatever the user did not say again.
pub fn inherit(options: &mut Options, earlier: &Run) {
    let (method, engine) = (&earlier.method, &earlier.engine);
    let option = |name: &str| Some(method.options.iter().find(|option| *option.name == *name)?.value.as_str());
    options.duration = options.duration.or(method.duration);
    options.max_tokens = options.max_tokens.or(method.max_output);
    options.temperature = options.temperature.or(method.temperature);
    options.distinct_prompts |= option(PROMPTS) == Some(DISTINCT_PROMPTS);
    if engine.kv_budget_source.as_deref() == Some(BUDGET_FROM_USER) {
        options.kv_budget = options.kv_budget.or(engine.kv_budget);
    }
    if options.extra_body.is_none() {
        let saved = option(EXTRA_BODY).filter(|json| !json.contains(REDACTED));
        options.extra_body = saved.and_then(|json| serde_json::from_str(json).ok());
    }

    let of = |phase| earlier.measurements.iter().filter(move |cell| cell.phase == phase);
    let contexts = |phase| sorted(of(phase).filter_map(|cell| Some(cell.context?.0)));
    options.skip_prefill |= of(Phase::Prefill).next().is_none() && options.prefill_contexts.is_none();
    options.prefill_only |= of(Phase::Decode).next().is_none();
    if options.contexts.is_none() {
        options.contexts = Some(contexts(Phase::Decode));
        options.prefill_contexts.get_or_insert_with(|| contexts(Phase::Prefill));
    }
    options.concurrency.get_or_insert_with(|| sorted(of(Phase::Decode).filter_map(|cell| cell.load.at_once())));
    let copies = tally(earlier.measurements.iter().filter(|cell| cell.outcome.status() != Status::OverCapacity));
    options.repeat = options.repeat.or(copies.into_values().min());
}

/// The earlier run, with any cells that `planned` adds to it.
pub fn merge(mut earlier: Run, mut planned: Run) -> anyhow::Result<Run> {
    // A command that the user typed cannot be discovered again.
    planned.engine.launch_command = planned.engine.launch_command.or(earlier.engine.launch_command.clone());
    if let (Some(was), Some(now)) = (earlier.engine.kv_budget, planned.engine.kv_budget)
        && was.0.abs_diff(now.0) as f64 <= was.0 as f64 * BUDGET_TOLERANCE
    {
        planned.engine.kv_budget = Some(was);
    }
    let (was, now) = (facts(&earlier), facts(&planned));
    let names: BTreeSet<&String> = was.keys().chain(now.keys()).collect();
    let difference = |name: &String| {
        let [was, now] = [&was, &now].map(|facts| facts.get(name).map_or("not set", String::as_str));
        (was != now).then(|| format!("\n  {name}: was {was}, now {now}"))
    };
    let differences: String = names.into_iter().filter_map(difference).collect();
    ensure!(
        differences.is_empty(),
        "cannot resume, because the cells would not be comparable:{differences}\n\
         Restore the earlier setup, or start a new run without --resume."
    );

    let mut present = tally(earlier.measurements.iter());
    for cell in planned.measurements {
        match present.get_mut(&cell.position()) {
            Some(copies) if *copies > 0 => *copies -= 1,
            _ => earlier.measurements.push(cell),
        }
    }
    Ok(earlier)
}

fn facts(run: &Run) -> BTreeMap<String, String> {
    let Run { model, hardware, engine, method, .. } = run;
    let text = |text: &Option<Text>| text.as_ref().map(Text::to_string);
    let number = |number: Option<f64>| number.map(|number| number.to_string());
    let fixed = [
        ("model", text(&model.id)),
        ("served model", text(&model.served_name)),
        ("revision", text(&model.revision)),
        ("quantization", text(&model.quantization)),
        ("GPU", text(&hardware.gpu)),
        ("GPUs in use", number(hardware.gpu_count.map(f64::from))),
        ("CPU", text(&hardware.cpu)),
        ("engine", text(&engine.name)),
        ("engine version", text(&engine.version)),
        ("engine commit", text(&engine.commit)),
        ("engine build", text(&engine.build)),
        ("backend", text(&engine.backend)),
        ("launch command", text(&engine.launch_command)),
        ("context limit", number(engine.context_limit.map(|limit| limit.0 as f64))),
        ("KV budget", number(engine.kv_budget.map(|budget| budget.0 as f64))),
        ("tool", text(&method.tool)),
        ("tool version", text(&method.tool_version)),
        ("--duration", number(method.duration.map(|duration| duration.get()))),
        ("--max-tokens", number(method.max_output.map(|tokens| tokens.0 as f64))),
        ("--temperature", number(method.temperature)),
        ("prefill", text(&method.prefill_mode)),
    ];
    let fixed = fixed.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
    let options = engine.options.iter().chain(&method.options);
    fixed.chain(options.map(|option| (option.name.to_string(), option.value.to_string()))).collect()
}

fn tally<'a>(cells: impl Iterator<Item = &'a Measurement>) -> BTreeMap<Position, u32> {
    let mut copies = BTreeMap::new();
    cells.for_each(|cell| *copies.entry(cell.position()).or_insert(0) += 1);
    copies
}

type Position = (Phase, Option<Tokens>, Load);

fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.collect::<BTreeSet<T>>().into_iter().collect()
}
