//! What a tool recorded, without the hosts and the free text that nobody chose to publish.

use xxhash_rust::xxh3::xxh3_64;

use crate::formats::Part;
use crate::model::{Group, Meaning, Param, Value, key};

/// What was hidden still keeps runs apart. Parameters that a person stated stay as written.
pub fn hide_private(part: &mut Part) {
    let is_recorded_text = |param: &&Param| {
        param.group() != Group::Custom
            && param.value.meaning() == Meaning::Text
            && param.key() != key::LAUNCH_COMMAND.0.key
    };
    let hidden = part.run.setup.iter().filter(is_recorded_text).filter_map(|param| {
        let (text, mut param) = (param.value.text().as_recorded(param.key())?, param.clone());
        param.value = Value::of_text(text);
        Some(param)
    });
    let hidden: Vec<Param> = hidden.collect();
    part.run.setup.extend(hidden);

    for fact in &mut part.setup {
        if let Some(hidden) = fact.value.as_recorded(&key::of_name(&fact.name)) {
            part.private_setup = part.private_setup.wrapping_add(xxh3_64(fact.value.as_bytes()));
            fact.value = hidden;
        }
    }
    let run = &mut part.run;
    let remarks = run.measurements.iter_mut().flat_map(|cell| &mut cell.remarks);
    for text in run.variant.iter_mut().chain(&mut run.caveats).chain(remarks) {
        if let Some(hidden) = text.as_recorded("") {
            *text = hidden;
        }
    }
}
