//! Which history a run is in, and where that is published.

use crate::model::{ModelName, Text, key};
use crate::render::Subject;

/// Makes a path segment from a name and what is unique about it.
pub type Slug = fn(&str, &str) -> String;

/// What the runs of one page share. Unknowns are not assumed equal, so such a run stands only with its namesakes.
pub fn group_of(subject: &Subject) -> [Option<String>; 5] {
    let text = |key| subject.run.setup.text(key).map(Text::to_string);
    let recorded = text(key::MODEL).or(text(key::SERVED_MODEL)).filter(|name| !ModelName::is_stand_in(name));
    let (model, engine) = (recorded.or(text(key::BASE_MODEL)), text(key::ENGINE));
    let source = text(key::SOURCE).filter(|_| !names_its_subject(subject));
    [model, text(key::MACHINE), subject.hardware(), engine.map(|engine| engine.to_lowercase()), source]
}

pub fn names_its_subject(subject: &Subject) -> bool {
    subject.model_name().is_some() && subject.hardware().is_some()
}

/// `Qwen3-8B FP8 on H100 with vllm`
pub fn title_of(runs: &[&Subject]) -> String {
    let text = |key| runs[0].run.setup.text(key);
    let model = runs[0].model_name().unwrap_or("An unnamed model");
    let quantization = text(key::QUANTIZATION).filter(|own| {
        let is_shared = runs.iter().all(|subject| subject.run.setup.text(key::QUANTIZATION) == Some(own));
        is_shared && !model.to_lowercase().contains(&own.to_lowercase())
    });
    let parts = [
        Some(model.into()),
        quantization.map(Text::to_string),
        runs[0].hardware().map(|hardware| format!("on {hardware}")),
        text(key::ENGINE).map(|engine| format!("with {}", engine.to_lowercase())),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The folder of the history that begins with this run, from the top of the site. Published links depend on every
/// detail here. `more` sets it apart from an older history that has recorded the same.
pub fn folder_of(oldest: &Subject, slug: Slug, more: &str) -> String {
    let setup = &oldest.run.setup;
    let model = setup.recorded(key::MODEL).map(Text::as_str).or(oldest.model()).unwrap_or_default();
    let engine = setup.recorded(key::ENGINE).map_or(String::new(), |engine| engine.to_lowercase());
    let identity = format!("{model} on {} with {engine}{more}", oldest.recorded_hardware().unwrap_or_default());
    format!("history/{}/", slug(oldest.model().unwrap_or_default(), &identity))
}
