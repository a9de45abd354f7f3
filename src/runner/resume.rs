//! Continues an interrupted run, and only on the same model, setup and method.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, ensure};

use super::options::Options;
use super::secrets::Secrets;
use super::{BUDGET_FROM_USER, DISTINCT_PROMPTS, END_OF_TEXT, EXTRA_BODY, LOAD, PROMPTS};
use crate::model::{Load, Measurement, Method, Phase, REDACTED, Run, Status, Text, Tokens};

/// Engines size their cache from free memory, which differs a little at each start.
const BUDGET_TOLERANCE: f64 = 0.05;

/// Takes from the earlier run whatever the user did not say again.
pub fn inherit(options: &mut Options, earlier: &Run) -> anyhow::Result<()> {
    let (method, engine) = (&earlier.method, &earlier.engine);
    let option = |name: &str| Some(method.options.iter().find(|option| *option.name == *name)?.value.as_str());
    options.duration = options.duration.or(method.duration);
    options.max_tokens = options.max_tokens.or(method.max_output);
    options.temperature = options.temperature.or(method.temperature);
    options.distinct_prompts |= option(PROMPTS) == Some(DISTINCT_PROMPTS);
    if engine.kv_budget_source.as_deref() == Some(BUDGET_FROM_USER) {
        options.kv_budget = options.kv_budget.or(engine.kv_budget);
    }
    if let (None, Some(saved)) = (&options.extra_body, option(EXTRA_BODY)) {
        let fields = serde_json::from_str(saved).ok().filter(|_| !saved.contains(REDACTED));
        options.extra_body = Some(fields.with_context(|| {
            format!(
                "cannot resume without --extra-body, because the file does not hold it whole: {saved}\nGive it again."
            )
        })?);
    }
    inherit_matrix(options, earlier);
    Ok(())
}

/// Marked if redaction changes it, so that it no longer parses and cannot be sent in place of the real one.
pub fn extra_body_to_save(json: &str, secrets: &Secrets) -> String {
    let safe = Text::new(&secrets.remove_from(json));
    if safe.as_str() == json { json.into() } else { format!("{safe} (redacted)") }
}

/// A phase that the earlier run left out stays out, unless an option asks for it. It then takes the other's contexts.
fn inherit_matrix(options: &mut Options, earlier: &Run) {
    let adds_prefill = options.prefill_only || options.prefill_contexts.is_some();
    let adds_decode = options.skip_prefill || options.concurrency.is_some();
    options.skip_prefill |= earlier.method.prefill_mode.is_none() && !adds_prefill;
    options.prefill_only |= earlier.method.decode_test.is_none() && !adds_decode;

    let of = |phase| earlier.measurements.iter().filter(move |cell| cell.phase == phase);
    let contexts = |phase| sorted(of(phase).filter_map(|cell| Some(cell.context?.0)));
    if options.contexts.is_none() {
        options.contexts = contexts(Phase::Decode).or_else(|| contexts(Phase::Prefill));
        options.prefill_contexts = options.prefill_contexts.take().or_else(|| contexts(Phase::Prefill));
    }
    let loads = sorted(of(Phase::Decode).filter_map(|cell| cell.load.at_once()));
    options.concurrency = options.concurrency.take().or(loads);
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
    adopt_new_phases(&mut earlier.method, &planned.method);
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

/// A phase that is measured for the first time has no earlier method to differ from.
fn adopt_new_phases(earlier: &mut Method, planned: &Method) {
    earlier.prefill_mode = earlier.prefill_mode.take().or(planned.prefill_mode.clone());
    if earlier.decode_test.is_none() {
        earlier.decode_test.clone_from(&planned.decode_test);
        (earlier.duration, earlier.max_output) = (planned.duration, planned.max_output);
        let of_decode = planned.options.iter().filter(|option| [PROMPTS, END_OF_TEXT, LOAD].contains(&&*option.name));
        earlier.options.splice(..0, of_decode.cloned());
    }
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

/// `None` if there are none.
fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Option<Vec<T>> {
    let values: BTreeSet<T> = values.collect();
    (!values.is_empty()).then(|| values.into_iter().collect())
}
