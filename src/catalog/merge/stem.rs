//! The part of a path that all the files of a run share.

use crate::catalog::marks::{self, Kind, Mark};
use crate::catalog::names::without_extension;
use crate::model::{Run, Tokens};

/// Names that a tool gives every result, which leaves the folder to name the run.
const FIXED_NAMES: [&str; 3] = ["profile_export_aiperf", "profile_export_genai_perf", "summary"];

/// AIPerf's folder for the repeats of one cell.
const REPEATS_FOLDER: &str = "profile_runs";

#[derive(Clone, Default)]
pub struct Stem {
    pub path: String,
    /// Whether anything that names a cell was taken out.
    pub names_cell: bool,
    /// The input length that was taken out.
    pub length: Option<Tokens>,
    /// Whether a counter was taken out.
    pub is_repeat: bool,
}

impl Stem {
    pub fn of_file(relative: &str, run: &Run) -> Self {
        let (mut segments, marks) = reduce(relative, run);
        segments.pop_if(|name| FIXED_NAMES.contains(&name.as_str()));
        let length = marks.iter().find(|mark| mark.kind == Kind::Length).and_then(|mark| mark.number);
        let length = length.filter(|length| length.is_finite()).map(|length| Tokens(length as u64));
        let is_repeat = marks.iter().any(|mark| mark.kind == Kind::Repeat);
        Self { path: join(segments), names_cell: !marks.is_empty(), length, is_repeat }
    }

    /// For a run that records no length: the stems that it would have if a number in its path were its length.
    pub fn with_any_length(relative: &str, run: &Run) -> Vec<Self> {
        let mut assumed = run.clone();
        let stems = marks::numbers(relative).map(|number| {
            assumed.measurements.iter_mut().for_each(|cell| cell.context = Some(Tokens(number as u64)));
            Self::of_file(relative, &assumed)
        });
        stems.filter(|stem| stem.length.is_some()).collect()
    }

    pub fn of_folder(relative: &str, run: &Run) -> Self {
        let (mut segments, _) = reduce(relative, run);
        segments.pop();
        Self { path: join(segments), names_cell: true, ..Self::default() }
    }
}

/// For a label that the user gave a test, which like a file's name may spell out its cell.
pub fn of_label(label: &str, run: &Run) -> String {
    without(label, &marks::find(label, run, &[]))
}

fn join(mut segments: Vec<String>) -> String {
    segments.retain(|segment| !segment.is_empty());
    segments.join("/")
}

/// Takes the marks out of the file's name, and out of the folders above it for as long as each names a cell.
/// A date alone does not make a folder part of a run: dated folders are how people keep a history.
fn reduce(relative: &str, run: &Run) -> (Vec<String>, Vec<Mark>) {
    let mut segments: Vec<String> = without_extension(relative).split('/').map(String::from).collect();
    let in_repeats = segments.iter().any(|segment| segment == REPEATS_FOLDER);
    let mut found = Vec::new();
    for (height, segment) in segments.iter_mut().rev().enumerate() {
        let marks = marks::find(segment, run, &found);
        let names_cell = |mark: &Mark| match mark.kind {
            Kind::Load | Kind::Length | Kind::Repeat => true,
            Kind::Counter => in_repeats,
            Kind::Requests | Kind::Date | Kind::Phase => false,
        };
        if segment == REPEATS_FOLDER {
            segment.clear();
        } else if height > 0 && !marks.iter().any(names_cell) {
            break;
        } else if !marks.is_empty() {
            *segment = without(segment, &marks);
            found.extend(marks);
        }
    }
    (segments, found)
}

/// What is left of a name, with one separator wherever something was cut from the middle.
fn without(name: &str, marks: &[Mark]) -> String {
    let mut cuts: Vec<_> = marks.iter().map(|mark| mark.span.clone()).collect();
    let is_separator = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric();
    cuts.sort_by_key(|cut| cut.start);
    cuts.push(name.len()..name.len());
    let (mut left, mut from, mut separator) = (String::new(), 0, None);
    for cut in cuts {
        let between = name.get(from..cut.start).unwrap_or("");
        // A leading separator stays, as the sign of a flattened path.
        let kept = if from == 0 { between } else { between.trim_start_matches(is_separator) };
        let kept = kept.trim_end_matches(is_separator);
        if !kept.is_empty() {
            left.extend(separator);
            left += kept;
            separator = Some(if between.ends_with('_') { '_' } else { '-' });
        }
        from = from.max(cut.end);
    }
    left
}
