//! Machines against each other, over the weights that they share.

use std::collections::{BTreeMap, BTreeSet};

use super::contender::Contender;
use super::table::Lineup;
use crate::analysis::study::{Pick, Plan, Source, Study, ValueList};
use crate::model::{Phase, key};

/// Each machine on its best setup, with a tab for each of a reader's questions. `None` if no two share a test of
/// the same weights.
pub fn between_machines<'a>(setups: &[&Contender<'a>]) -> Option<Study<'a>> {
    let mut by_weights = BTreeMap::<_, Vec<&Contender>>::new();
    for setup in setups.iter().filter(|setup| setup.model.is_some() && setup.machine.is_some()) {
        by_weights.entry(setup.weights()).or_default().push(setup);
    }
    by_weights.retain(|_, setups| setups.iter().any(|setup| setup.machine != setups[0].machine));
    let shared: Vec<&Contender> = by_weights.values().flatten().copied().collect();
    let mut sources = BTreeMap::<&str, Source>::new();
    for column in Lineup::of_best(&shared).columns {
        for setups in by_weights.values() {
            let readings = setups.iter().filter_map(|setup| {
                Some((setup.machine, setup.readings.iter().find(|reading| reading.test == column.test)?))
            });
            if readings.clone().map(|(machine, _)| machine).collect::<BTreeSet<_>>().len() < 2 {
                continue;
            }
            for (_, reading) in readings {
                let source = sources.entry(reading.run.slug).or_insert(Source { only: None, ..reading.run.clone() });
                source.only.get_or_insert_default().push(reading.cell);
            }
        }
    }
    let words = |keys: &[&str]| ValueList(keys.iter().map(|key| (*key).to_owned()).collect());
    let is_quantized = sources.values().any(|source| source.run.setup.text(key::QUANTIZATION).is_some());
    let plan = Plan {
        name: "Machines".into(),
        rows: words(&[key::BASE_MODEL.0.key, key::QUANTIZATION.0.key][..1 + usize::from(is_quantized)]),
        columns: words(&[key::MACHINE.0.key]),
        tabs: words(&["phase", "context", "concurrency"]),
        // Output speed is what people ask about first.
        only: [("phase".into(), words(&[Phase::Decode, Phase::EndToEnd, Phase::Prefill].map(Phase::key)))].into(),
        pick: Some(Pick::Best),
        ..Plan::default()
    };
    Study::of(&plan, sources.into_values().collect()).ok()
}
