//! The table of a sweep: its settings side by side, so that the best combination of its keys can be seen.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::findings::Finding;
use super::pivot::Study;
use super::plan::Plan;
use super::space::Source;
use crate::model::{Phase, key};

/// One for each sweep in which several keys vary. A finding about one key already says all of any other.
pub fn sweeps<'a>(sources: &[Source<'a>]) -> Vec<Finding<'a>> {
    let mut by_name = BTreeMap::<&str, Vec<Source>>::new();
    for source in sources.iter().filter(|source| source.run.setup.param(key::SWEEP_KEYS).is_some()) {
        let name = source.run.setup.text(key::SOURCE);
        by_name.entry(name.map_or("Sweep", |name| name)).or_default().push(source.clone());
    }
    let finding = |(name, sources): (&str, Vec<Source<'a>>)| {
        let has_several = settings(&sources).iter().filter(|key| varies(&sources, key)).count() > 1;
        let study = has_several.then(|| of_sweep(name, sources).ok())??;
        let has_winner = study.tables.iter().any(|(_, verdicts)| !verdicts.standings.is_empty());
        has_winner.then(|| Finding { study, identity: format!("sweep\n{name}") })
    };
    by_name.into_iter().filter_map(finding).collect()
}

/// The settings are the rows. Each model and machine has tables of its own, so that those do not compete.
pub fn of_sweep<'a>(name: &str, sources: Vec<Source<'a>>) -> Result<Study<'a>, String> {
    let mut settings = settings(&sources);
    let subjects = [key::BASE_MODEL.0.key, key::QUANTIZATION.0.key, key::MACHINE.0.key].into_iter();
    let mut tabs: Vec<&str> = subjects.filter(|key| varies_beside(&sources, key, &settings)).collect();
    if settings.iter().any(|key| varies(&sources, key)) {
        settings.retain(|key| varies(&sources, key));
    } else if !tabs.is_empty() {
        settings = std::mem::take(&mut tabs);
    }
    tabs.push("phase");
    let rows = if settings.is_empty() { key::SOURCE.0.key.into() } else { settings.join(",") };

    let loads = sources.iter().flat_map(|source| source.cells()).map(|cell| cell.at.load);
    let columns = if loads.collect::<HashSet<_>>().len() > 1 { "context,concurrency" } else { "context" };
    let newest = sources.iter().max_by_key(|source| source.run.date);
    let metric = newest.and_then(|source| source.run.setup.value(key::SWEEP_METRIC));
    // Output speed is what people ask about first.
    let phases = format!("phase={}", [Phase::Decode, Phase::EndToEnd, Phase::Prefill].map(Phase::key).join(","));

    let mut plan = Plan { name: name.into(), ..Plan::default() };
    let keys = [("rows", rows.as_str()), ("tabs", &tabs.join(",")), ("columns", columns), ("where", &phases)];
    keys.into_iter().try_for_each(|(key, words)| plan.set(key, words))?;
    metric.into_iter().try_for_each(|metric| plan.set("metric", metric.text()))?;
    Study::of(&plan, sources)
}

/// The keys of the plan, apart from the model. A plan may have gained some since its first results.
fn settings<'a>(sources: &[Source<'a>]) -> Vec<&'a str> {
    let lists = sources.iter().filter_map(|source| source.run.setup.value(key::SWEEP_KEYS));
    let mut seen = HashSet::from([key::MODEL.0.key]);
    lists.flat_map(|keys| keys.text().split(',').map(str::trim)).filter(|key| seen.insert(key)).collect()
}

fn varies(sources: &[Source], key: &str) -> bool {
    varies_beside(sources, key, &[])
}

/// Whether it differs among runs that agree in the `fixed` keys, and so does not just follow from those.
fn varies_beside(sources: &[Source], key: &str, fixed: &[&str]) -> bool {
    let mut first = HashMap::new();
    sources.iter().map(|source| &source.run.setup).any(|setup| {
        let setting: Vec<_> = fixed.iter().map(|key| setup.value(key)).collect();
        setup.value(key).is_some_and(|value| *first.entry(setting).or_insert(value) != value)
    })
}
