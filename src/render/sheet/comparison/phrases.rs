//! Every phrase of a comparison. The browser's comparison is handed the same ones, so that the two read alike.

use serde::Serialize;

/// Each `{}` is filled in by [`fill`].
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Phrasebook {
    pub title: &'static str,
    pub subtitle: &'static str,
    pub base: &'static str,
    pub compared: &'static str,
    pub prefill_speed: &'static str,
    pub caption: &'static str,
    pub caption_without_overall: &'static str,
    pub from_to: &'static str,
    pub was: &'static str,
    pub now: &'static str,
    pub both: &'static str,
    pub was_and_now: &'static str,
    pub no_speed: &'static str,
    pub cells_lost: &'static str,
    pub in_the_rest: &'static str,
    pub cells_not_measured: &'static str,
    pub other_figures: &'static str,
    pub figure: &'static str,
    pub phase: &'static str,
    pub change: &'static str,
    pub cell: &'static str,
    pub overall: &'static str,
    pub caption_beside: &'static str,
    pub what_differed: &'static str,
    pub setting: &'static str,
    pub not_set: &'static str,
    pub not_recorded: &'static str,
    pub and_more: &'static str,
    pub nothing_differed: Phrase,
    pub other_model: Phrase,
    pub other_hardware: Phrase,
    pub other_method: Phrase,
    pub unknown_model: Phrase,
    pub unknown_hardware: Phrase,
    pub nothing_in_common: Phrase,
    pub lost: Phrase,
    pub not_measured: Phrase,
    pub gained: Phrase,
    pub new: Phrase,
    pub lengths: Phrase,
    pub length: &'static str,
    pub noise: Phrase,
    pub no_deviation: Phrase,
    pub some_deviation: Phrase,
    pub marked: Phrase,
    pub end_to_end: Phrase,
    pub arrival_rate: Phrase,
}

/// The makings of a note.
#[derive(Serialize)]
pub struct Phrase {
    pub term: &'static str,
    pub text: &'static str,
}

const fn phrase(term: &'static str, text: &'static str) -> Phrase {
    Phrase { term, text }
}

pub const PHRASES: Phrasebook = Phrasebook {
    title: "{} against {}",
    subtitle: "Change from {}, the base",
    base: "Base",
    compared: "Compared with it",
    prefill_speed: "Prompt tok/s",
    caption: "{} ({}), the geometric mean of {}",
    caption_without_overall: "no cell is valid in both runs",
    from_to: "{} to {}",
    was: "was {}",
    now: "now {}",
    both: "both {}",
    was_and_now: "was {}, now {}",
    no_speed: "without a speed",
    cells_lost: "{} of {} lost",
    in_the_rest: "{} in the rest",
    cells_not_measured: "{} not measured",
    other_figures: "Other figures",
    figure: "Figure",
    phase: "Phase",
    change: "Change",
    cell: "Cell",
    overall: "{}, overall",
    caption_beside: "each with its change from {}",
    what_differed: "What differed",
    setting: "Setting",
    not_set: "not set",
    not_recorded: "not recorded",
    and_more: "and {} more",
    nothing_differed: phrase("What differed", "nothing that the result files or their settings record."),
    other_model: phrase("Another model", "{} ran another model than {} ({})."),
    other_hardware: phrase("Other hardware", "{} ran on other hardware than {} ({})."),
    other_method: phrase("Methods differ", "{} was not measured like {}, which can explain part of any change ({})."),
    unknown_model: phrase("Model unknown", "none is recorded for {}, so these may be different models."),
    unknown_hardware: phrase("Hardware unknown", "none is recorded for {}, so these may be different machines."),
    nothing_in_common: phrase("Nothing in common", "no cell has figures in both runs at one phase, context and load."),
    lost: phrase("Lost", "{} that worked in the base, which the overall change leaves out ({})."),
    not_measured: phrase("Not measured", "{} that only the base tried ({})."),
    gained: phrase("Gained", "{} not valid in the base ({})."),
    new: phrase("New", "{} that the base did not try ({})."),
    lengths: phrase("Lengths", "contexts that differ a little count as one. In tokens, {}."),
    length: "{} is {} in the base and {} in the other",
    noise: phrase(
        "Noise",
        "the change is within the margin, which is the two deviations combined, but at least 2% and at most 10%.",
    ),
    no_deviation: phrase(
        "One sample",
        "no cell has repeats or a deviation to judge by, so a small change may be noise.",
    ),
    some_deviation: phrase(
        "One sample",
        "some figures have no repeats or deviation to judge by, so a small change in them may be noise.",
    ),
    marked: phrase(
        "Marked",
        "a cell that is Queued or Partly failed in either run shows its figures, but the overall change leaves it out.",
    ),
    arrival_rate: phrase(
        "Arrival rate",
        "while the server keeps up with a rate, the total speed only reflects that rate, so judge by the times.",
    ),
    end_to_end: phrase(
        "End to end",
        "the timed span includes prefill, so these speeds cannot be compared with sustained decode.",
    ),
};

pub fn fill(template: &str, values: &[&str]) -> String {
    let values = values.iter().copied().chain(std::iter::repeat(""));
    template.split("{}").zip(values).flat_map(|(text, value)| [text, value]).collect()
}
