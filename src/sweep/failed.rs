//! What a result says of a setting that failed. It never ran, so its cells and its machine come from one that did.

use std::collections::BTreeSet;

use super::commands::Commands;
use crate::model::engine::Weights;
use crate::model::{Date, Failure, Group, Load, Measurement, Param, Phase, Run, Setup, Status, Text, Tokens, key};

pub type Place = (Phase, Option<Tokens>, Load);

const MODEL_FLAGS: [&str; 5] = ["-m", "--model", "--model-path", "-hf", "--hf-repo"];
/// Flags and variables that choose among a machine's GPUs.
const DEVICE_WORDS: [&str; 4] = ["device", "gpus", "-dev", "main-gpu"];

pub fn places_of(runs: &[Run]) -> BTreeSet<Place> {
    runs.iter().flat_map(|run| &run.measurements).map(Measurement::position).collect()
}

pub fn run(places: BTreeSet<Place>, reason: Failure, setup: Setup, date: Date) -> Run {
    let measurements = places.into_iter().map(|place| cell(place, reason)).collect();
    Run { date: Some(date), setup, measurements, ..Run::default() }
}

/// For a launch that failed after it had measured something. `expected` are the cells of a launch that did not.
pub fn cut_short(runs: &mut [Run], expected: &BTreeSet<Place>, reason: Failure) {
    let missing: Vec<Place> = expected.difference(&places_of(runs)).copied().collect();
    let Some(run) = runs.last_mut() else { return };
    if !missing.is_empty() {
        run.measurements.retain(|cell| cell.context.is_some() || cell.outcome.status() != Status::Failed);
        run.measurements.extend(missing.into_iter().map(|place| cell(place, reason)));
    }
    let has = |run: &Run, status| run.measurements.iter().position(|cell| cell.outcome.status() == status);
    // Our runner's cells are in the order of measuring. Those after the one that failed were not tried.
    match has(run, Status::Failed).or(has(run, Status::NotRun)) {
        // Its own reason says more.
        Some(first) if reason == Failure::NoResult && has(run, Status::Failed) == Some(first) => {}
        Some(first) => {
            let cells = run.measurements.iter_mut().enumerate().skip(first);
            let failed = cells.filter(|(place, cell)| *place == first || cell.outcome.status() == Status::Failed);
            failed.for_each(|(_, failed)| *failed = cell(failed.position(), reason));
        }
        None => run.caveats.push(Text::new(&format!("The launch failed after these figures: {}.", reason.words()))),
    }
}

fn cell((phase, context, load): Place, reason: Failure) -> Measurement {
    Measurement::new(phase, context, load, reason.outcome())
}

/// What holds for the `own` commands too, of the setup that `other` commands gave. In doubt a fact is left unknown.
pub fn shared_setup(setup: &Setup, other: &Commands, own: &Commands) -> Setup {
    let launched = |commands: &Commands| commands.serve.as_ref().or(commands.client.as_ref()).cloned();
    let (other_launch, own_launch) = (launched(other), launched(own));
    let [other_words, own_words] = [&other_launch, &own_launch].map(|it| it.as_ref().map_or(&[][..], |it| it.words()));
    let (lost, gained) = (only_in(other_words, own_words), only_in(own_words, other_words));
    let [other_program, own_program] = [&other_launch, &own_launch].map(|it| it.as_ref()?.until_arguments().last());
    let is_other_engine = other_program != own_program;
    let is_other_device =
        lost.iter().chain(&gained).any(|pair| DEVICE_WORDS.iter().any(|word| pair.to_lowercase().contains(word)));
    let mut after_flags = gained.iter().filter_map(|pair| pair.trim_start().split_once(['\n', '=']));
    let weights = after_flags.find(|(flag, _)| MODEL_FLAGS.contains(flag)).map(|(_, weights)| weights);
    let is_named_by_lost = |param: &Param| {
        let value = param.value.text().to_lowercase();
        let words = lost.iter().filter_map(|pair| pair.rsplit('\n').next()).map(str::to_lowercase);
        words.into_iter().any(|word| match param.value.number() {
            Some(_) => word.rsplit('=').next() == Some(&value),
            None => word.contains(&value) || (word.len() > 3 && value.contains(&word)),
        })
    };
    let of_engine = [key::ENGINE.0, key::ENGINE_VERSION.0, key::BACKEND.0, key::BUILD.0, key::COMMIT.0];
    let of_host = [key::CPU.0, key::RAM.0, key::OS.0];
    let of_weights = [key::MODEL.0, key::QUANTIZATION.0];
    let is_other_model =
        weights.is_some() || of_weights.iter().filter_map(|known| setup.param(known.key)).any(is_named_by_lost);

    let mut shared = setup.clone();
    shared.retain(|param| match (param.known(), param.group()) {
        (_, Group::Method) => !is_named_by_lost(param),
        (Some(known), _) if of_host.contains(&known) => true,
        (Some(known), Group::Hardware) => !is_other_device && (known != key::GPU_COUNT.0 || !is_named_by_lost(param)),
        (Some(known), _) if of_engine.contains(&known) => !is_other_engine && !is_named_by_lost(param),
        (Some(known), group) => (group == Group::Model || of_weights.contains(&known)) && !is_other_model,
        (None, _) => false,
    });
    if let Some(file) = weights {
        set_weights(&mut shared, file);
    }
    shared
}

pub fn set_weights(setup: &mut Setup, name: &str) {
    let Weights { model, quantization, .. } = Weights::of(name);
    setup.set(key::MODEL, Text::line(&model));
    setup.set(key::QUANTIZATION, quantization.as_deref().and_then(Text::line));
}

/// The words that only one command has, each after its flag, if it has one, and a line break.
fn only_in(words: &[String], other: &[String]) -> Vec<String> {
    let with_flags = |words: &[String]| -> Vec<String> {
        let flags = [""].into_iter().chain(words.iter().map(|word| if word.starts_with('-') { word } else { "" }));
        flags
            .zip(words)
            .map(|(flag, word)| format!("{}\n{word}", if word.starts_with('-') { "" } else { flag }))
            .collect()
    };
    let other = with_flags(other);
    with_flags(words).into_iter().filter(|pair| !other.contains(pair)).collect()
}
