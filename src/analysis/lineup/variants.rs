//! Setups that differ only in the options of the test, such as the workload or the output length, are one way to run a model.

use foldhash::{HashMap, HashSet};

use super::contender::{Contender, Reading};
use crate::model::{Param, Role, Value, key};

/// The output length that most tools take by default.
const USUAL_OUTPUT: f64 = 128.0;

/// Joins such setups. Where they measured one cell, the reading with the most usual options stands for it.
pub fn joined(setups: Vec<Contender>) -> Vec<Contender> {
    let mut uses = HashMap::<_, usize>::default();
    setups
        .iter()
        .flat_map(|setup| &setup.runs)
        .for_each(|it| *uses.entry(options(it.run.setup.iter())).or_default() += 1);
    let (mut places, mut all) = (HashMap::default(), Vec::<Vec<Contender>>::new());
    for setup in setups {
        let params = setup.runs.iter().flat_map(|source| source.run.setup.telling());
        let params = params.filter(|param| !is_option(param) && param.role() != Role::Source);
        let mut params: Vec<_> = params.map(|param| (param.key(), &param.value)).collect();
        params.sort_unstable_by_key(|(key, _)| *key);
        params.dedup();
        let identity = (params, source(&setup));
        let place = *places.entry(identity).or_insert(all.len());
        all.resize_with(all.len().max(place + 1), Vec::new);
        all[place].push(setup);
    }
    let count = |reading: &Reading| uses.get(&options(reading.run.run.setup.iter())).copied().unwrap_or(0);
    let join = |variants: Vec<_>| if can_join(&variants) { Vec::from_iter(join(variants, count)) } else { variants };
    all.into_iter().flat_map(join).collect()
}

/// Without the words of its workload, and a number before them, as in `02-chat`.
fn source<'a>(setup: &Contender<'a>) -> Vec<&'a str> {
    let words = |key| setup.param(key).into_iter().flat_map(|it| it.value.text().split([' ', '-', '_']));
    let (workload, source) = (Vec::from_iter(words(key::WORKLOAD)), Vec::from_iter(words(key::SOURCE.0.key)));
    let is_of_workload = |at: usize| source.get(at).is_some_and(|word| workload.contains(word));
    let is_its_number = |at: usize| is_of_workload(at + 1) && source[at].parse::<u8>().is_ok();
    (0..source.len()).filter(|at| !is_of_workload(*at) && !is_its_number(*at)).map(|at| source[at]).collect()
}

/// Setups that measured one cell with the same options differ in something else.
fn can_join(variants: &[Contender]) -> bool {
    let mut seen = HashSet::default();
    let mut readings = variants.iter().flat_map(|variant| &variant.readings);
    variants.len() > 1 && readings.all(|it| seen.insert((it.test, options(it.run.run.setup.iter()))))
}

fn join<'a>(mut variants: Vec<Contender<'a>>, count: impl Fn(&Reading) -> usize) -> Option<Contender<'a>> {
    let readings = variants.iter_mut().flat_map(|variant| std::mem::take(&mut variant.readings));
    let mut readings: Vec<(usize, Reading)> = readings.map(|reading| (count(&reading), reading)).collect();
    let most = readings.iter().map(|(count, _)| *count).max()?;
    readings.sort_by_cached_key(|(count, reading)| {
        let output = reading.run.run.setup.get(key::OUTPUT_TOKENS).map_or(USUAL_OUTPUT, |it| it.0.max(1) as f64);
        let gap = (output / USUAL_OUTPUT).ln().abs().to_bits();
        (reading.test, count * 10 < most * 7, gap, std::cmp::Reverse(*count))
    });
    let mut setup = variants.pop()?;
    for (_, reading) in readings {
        let is_repeated = setup.readings.last().is_some_and(|kept| kept.test == reading.test);
        if is_repeated { &mut setup.variants } else { &mut setup.readings }.push(reading);
    }
    setup.runs = setup.readings.iter().map(|reading| reading.run).collect();
    setup.runs.sort_by_key(|source| source.slug);
    setup.runs.dedup_by_key(|source| source.slug);
    Some(setup)
}

/// Two tools measure differently, so their figures never share a row.
fn is_option(param: &Param) -> bool {
    param.role() == Role::Test && param.key() != key::TOOL.0.key
}

fn options<'p>(params: impl Iterator<Item = &'p Param>) -> Vec<(&'p str, &'p Value)> {
    params.filter(|param| is_option(param)).map(|param| (param.key(), &param.value)).collect()
}
