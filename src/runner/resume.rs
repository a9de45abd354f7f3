//! Continues an interrupted run, and only on the same model, setup and method.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, bail, ensure};

use super::change;
use super::client::Endpoint;
use super::method::{self, DISTINCT_PROMPTS, EXPLANATIONS, PROMPTS};
use super::options::Options;
use crate::model::{Group, Load, Measurement, Param, Phase, REDACTED, Run, Setup, Status, Tokens, key};

/// Takes from the earlier run whatever the user did not say again.
pub fn inherit(options: &mut Options, earlier: &mut Run) -> anyhow::Result<()> {
    let setup = &earlier.setup;
    let saved = |key: &str| setup.value(key).map(|value| value.text().as_str());
    options.duration = options.duration.or(setup.get(key::DURATION));
    options.max_tokens = options.max_tokens.or(setup.get(key::OUTPUT_TOKENS));
    options.temperature = options.temperature.or(setup.get(key::TEMPERATURE));
    options.endpoint = options.endpoint.or(saved(method::ENDPOINT).and_then(Endpoint::from_key));
    options.distinct_prompts |= saved(DISTINCT_PROMPTS).is_some();
    options.kv_budget = options.kv_budget.or(saved(method::KV_BUDGET_GIVEN).and(setup.get(key::KV_BUDGET)));
    let gpus = saved(method::GPUS_GIVEN).and_then(|list| list.split(',').map(|gpu| gpu.parse().ok()).collect());
    options.gpus = options.gpus.take().or(gpus);
    if let (None, Some(saved)) = (&options.extra_body, saved(method::EXTRA_BODY)) {
        let fields = serde_json::from_str(saved).ok().filter(|_| !saved.contains(REDACTED));
        options.extra_body = Some(fields.with_context(|| {
            format!(
                "cannot resume without --extra-body, because the file does not hold it whole: {saved}\nGive it again."
            )
        })?);
    }
    ensure!(
        options.prompts.is_some() || saved(method::PROMPT_COUNT).is_none(),
        "cannot resume without --prompts, because a result does not hold the prompts; give {} again",
        saved(key::WORKLOAD).unwrap_or("the file")
    );
    // A file may hold free text in these fields, which the plan that it is compared with does not.
    let public = setup.value(method::EXTRA_BODY).and_then(|saved| saved.text().as_recorded(method::EXTRA_BODY));
    earlier.setup.extend(public.and_then(|public| Param::option(Group::Method, method::EXTRA_BODY, &public)));
    inherit_matrix(options, earlier);
    Ok(())
}

/// A phase that the earlier run left out stays out, unless an option asks for it. It then takes the other's contexts.
fn inherit_matrix(options: &mut Options, earlier: &Run) {
    let of = |phase| earlier.measurements.iter().filter(move |cell| cell.phase == phase);
    options.rates = options.rates.take().or(sorted(of(Phase::EndToEnd).filter_map(|cell| cell.load.rate())));
    let adds_prefill = options.prefill_only || options.prefill_contexts.is_some();
    let adds_decode = options.concurrency.is_some() || (options.skip_prefill && options.rates.is_none());
    options.skip_prefill |= earlier.setup.text(key::PREFILL_MODE).is_none() && !adds_prefill;
    options.skip_decode = earlier.setup.text(key::DECODE_TEST).is_none() && !adds_decode;

    let contexts = |phase| sorted(of(phase).filter_map(|cell| Some(cell.context?.0)));
    if options.contexts.is_none() {
        options.contexts = [Phase::Decode, Phase::EndToEnd, Phase::Prefill].into_iter().find_map(contexts);
        options.prefill_contexts = options.prefill_contexts.take().or_else(|| contexts(Phase::Prefill));
    }
    let loads = sorted(of(Phase::Decode).filter_map(|cell| cell.load.at_once()));
    options.concurrency = options.concurrency.take().or(loads);
    let copies = tally(earlier.measurements.iter().filter(|cell| cell.outcome.status() != Status::OverCapacity));
    options.repeat = options.repeat.or(copies.into_values().min());
}

/// The earlier run, with any cells that `planned` adds to it.
pub fn merge(mut earlier: Run, mut planned: Run) -> anyhow::Result<Run> {
    // What the user typed cannot be discovered again.
    let is_typed = |param: &Param| param.group() == Group::Custom || param.key() == key::LAUNCH_COMMAND.0.key;
    fill(&mut planned.setup, &earlier.setup, is_typed);
    adopt_new_phases(&mut earlier.setup, &planned.setup);
    if let Some(differences) = change::between(&earlier.setup, &planned.setup) {
        bail!(
            "cannot resume, because the cells would not be comparable:{differences}\n\
             Restore the earlier setup and give any --param again, or start a new run without --resume."
        );
    }

    planned.caveats.retain(|caveat| !earlier.caveats.contains(caveat));
    earlier.caveats.append(&mut planned.caveats);
    let mut present = tally(earlier.measurements.iter());
    for cell in planned.measurements {
        match present.get_mut(&cell.position()) {
            Some(copies) if *copies > 0 => *copies -= 1,
            _ => earlier.measurements.push(cell),
        }
    }
    Ok(earlier)
}

/// Copies the chosen parameters that `setup` lacks.
pub fn fill(setup: &mut Setup, source: &Setup, is_chosen: impl Fn(&Param) -> bool) {
    let lacking = source.iter().filter(|param| is_chosen(param) && setup.param(param.key()).is_none());
    setup.extend(lacking.cloned().collect::<Vec<_>>());
}

/// A phase that is measured for the first time has no earlier method to differ from.
fn adopt_new_phases(earlier: &mut Setup, planned: &Setup) {
    let of_phases = [key::PREFILL_MODE.0, key::DECODE_TEST.0, key::DURATION.0, key::OUTPUT_TOKENS.0].map(|row| row.key);
    let had_decode = earlier.text(key::DECODE_TEST).is_some();
    fill(earlier, planned, |param| {
        [&of_phases[..], &EXPLANATIONS, &method::OBSERVED].iter().any(|keys| keys.contains(&param.key()))
            || ([DISTINCT_PROMPTS, PROMPTS].contains(&param.key()) && !had_decode)
    });
}

fn tally<'a>(cells: impl Iterator<Item = &'a Measurement>) -> BTreeMap<(Phase, Option<Tokens>, Load), u32> {
    let mut copies = BTreeMap::new();
    cells.for_each(|cell| *copies.entry(cell.position()).or_insert(0) += 1);
    copies
}

/// `None` if there are none.
fn sorted<T: Ord>(values: impl Iterator<Item = T>) -> Option<Vec<T>> {
    let values: BTreeSet<T> = values.collect();
    (!values.is_empty()).then(|| values.into_iter().collect())
}
