//! A one-line picture of a run's peak speed.

use std::collections::BTreeMap;

use askama::Template;
use rayon::prelude::*;

use crate::analysis::{self, Cell, Headline};
use crate::model::{Load, Metric, Phase, Run, key};
use crate::render::sheet::font::Font;
use crate::render::subject::Subject;

/// The text is 11 px high, and is set to the width that this font gives, whichever font the reader has.
const FONT: Font = Font::plain(10);
/// Only a long label makes a badge wider.
const WIDEST: i32 = 420;
const LEAST_FOR_MODEL: i32 = 115;
const PADDING: i32 = 12;

#[derive(Template)]
#[template(path = "badge.svg")]
struct Badge {
    /// Everything, for a screen reader or a pointer.
    title: String,
    name: String,
    figure: String,
    name_width: i32,
    figure_width: i32,
    colour: &'static str,
}

/// The figure and the label are never cut. The model gets the room that is left.
pub fn badge(subject: &Subject, label: &str) -> anyhow::Result<String> {
    let headline = Headline::of(&subject.grid);
    let peak = headline.peak.or(headline.per_request).or(headline.peak_prefill);
    let peak = peak.and_then(|cell| Some((cell, cell.value(cell.speed_metric())?)));
    let (mut figure, in_full, mut colour) = match peak {
        Some((cell, speed)) => {
            let (before, after) = if headline.per_request.is_some() { ("", " per request") } else { ("peak ", "") };
            let speed = format!("{}{after}", Metric::TOTAL.show_with_unit(speed));
            let in_full = format!("{before}{speed}, {}", subject.labels.cell(cell.at));
            (
                format!("{speed}{} {}", if after.is_empty() { "" } else { "," }, phase_and_load(subject, cell)),
                in_full,
                "#22589d",
            )
        }
        None => ("no valid measurement".into(), "no valid measurement".into(), "#6b7280"),
    };
    let mut title = format!("{}: {in_full}.", subject.title());
    if peak.is_some() && !subject.run.caveats.is_empty() {
        (figure, colour) = (figure + " (!)", "#8a5300");
        title.extend(subject.run.caveats.iter().flat_map(|caveat| [" ", caveat]));
    }
    let figure_width = FONT.width(&figure) + PADDING;
    let name = name_within(subject, label, WIDEST - figure_width - PADDING);
    let name_width = FONT.width(&name) + PADDING;
    Ok(Badge { title, name, figure, name_width, figure_width, colour }.render()? + "\n")
}

/// `decode, 128 at once`. The load is what makes a total large, so it is named rather than the context.
fn phase_and_load(subject: &Subject, cell: &Cell) -> String {
    let phase = match cell.at.phase {
        Phase::Prefill => return format!("prefill at {}", subject.labels.place(cell.at)),
        Phase::Decode => "decode",
        Phase::EndToEnd => "end to end",
    };
    match cell.at.load {
        Load::AtOnce(2..) => format!("{phase}, {} at once", cell.at.load.label()),
        Load::Unstated => phase.into(),
        load => format!("{phase}, {}", load.phrase()),
    }
}

/// For each run, what tells it from the others of its model. Empty where it has none.
pub fn badge_labels(subjects: &[&Subject]) -> Vec<String> {
    let mut by_model = BTreeMap::<&str, Vec<usize>>::new();
    subjects.iter().enumerate().for_each(|(place, subject)| by_model.entry(base(subject)).or_default().push(place));
    let labelled = by_model.into_par_iter().flat_map_iter(|(_, places)| {
        let runs: Vec<&Run> = places.iter().map(|place| &subjects[*place].run).collect();
        places.into_iter().zip(analysis::labels(&runs)).map(|(place, label)| (place, label.setup()))
    });
    labelled.collect::<BTreeMap<_, _>>().into_values().collect()
}

fn base(subject: &Subject) -> &str {
    subject.run.setup.text(key::BASE_MODEL).map_or(subject.heading(), |model| model)
}

fn name_within(subject: &Subject, label: &str, width: i32) -> String {
    if !label.is_empty() {
        let label = format!(" · {label}");
        return shortened(base(subject), (width - FONT.width(&label)).max(LEAST_FOR_MODEL)) + &label;
    }
    let model = subject.model_name().unwrap_or(subject.heading());
    let with_hardware = subject.hardware().map(|hardware| format!("{model} on {hardware}"));
    with_hardware.filter(|name| FONT.width(name) <= width).unwrap_or_else(|| shortened(model, width))
}

/// Without its middle, since long names mostly differ at one end.
fn shortened(name: &str, width: i32) -> String {
    if FONT.width(name) <= width {
        return name.into();
    }
    let (half, reversed) = ((width - FONT.width("…")) / 2 - 1, String::from_iter(name.chars().rev()));
    format!("{}…{}", FONT.start_within(name, half), String::from_iter(FONT.start_within(&reversed, half).chars().rev()))
}
