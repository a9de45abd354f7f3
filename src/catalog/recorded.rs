//! What a tool recorded, without the hosts and the free text that nobody chose to publish.

use crate::formats::Part;
use crate::model::{Group, Meaning, Param, Text, Value, key};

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

    let hide = |(name, value): &mut (Text, Text)| {
        value.as_recorded(&key::of_name(name)).map(|hidden| std::mem::replace(value, hidden))
    };
    let private: Vec<Text> = part.signature.entries.iter_mut().filter_map(hide).collect();
    private.iter().for_each(|value| part.signature.add_private(value));
    let run = &mut part.run;
    let remarks = run.measurements.iter_mut().flat_map(|cell| &mut cell.remarks);
    for text in run.variant.iter_mut().chain(&mut run.caveats).chain(remarks) {
        if let Some(hidden) = text.as_recorded("") {
            *text = hidden;
        }
    }
}
