//! One series: each run against the last earlier day that has its cells.

use rayon::prelude::*;

use super::trends::Trends;
use crate::analysis::{self, Concern, Side, StepBase};
use crate::model::human;
use crate::render::sheet::Tone;
use crate::render::sheet::comparison::{self, changes};
use crate::render::{Subject, names};

pub struct Track<'a> {
    /// What sets it apart from the other series of its page. Empty if there are none.
    pub label: String,
    /// Oldest first.
    pub steps: Vec<Step<'a>>,
    pub trends: Trends,
}

pub struct Step<'a> {
    pub subject: &'a Subject,
    /// Among the runs of its series.
    pub name: String,
    /// Its place among all the runs of the page, and the number of its day.
    pub place: usize,
    pub day: usize,
    pub changes: Vec<PhaseChange>,
    pub differences: Vec<String>,
    pub method_differs: bool,
}

/// A line that says what became of one phase.
pub struct PhaseChange {
    /// The phase, and the cell if it is about one of several.
    pub name: String,
    pub pills: Vec<(String, Tone)>,
    /// The comparison of the two runs, from the top of the site.
    pub link: Option<String>,
    /// Which runs and cells are compared, where that is not plain.
    pub detail: String,
}

impl<'a> Track<'a> {
    /// `series` holds places in `all` and `all_days`.
    pub fn of(label: String, series: &[usize], all: &[&'a Subject], all_days: &[usize]) -> Self {
        let runs: Vec<&Subject> = series.iter().map(|place| all[*place]).collect();
        let days: Vec<usize> = series.iter().map(|place| all_days[*place]).collect();
        let sides: Vec<Side> = runs.iter().map(|subject| changes::side(subject)).collect();
        let step = |(run, (bases, name)): (usize, (Vec<StepBase>, String))| {
            let mut earlier: Vec<usize> = bases.iter().filter_map(|base| base.previous).collect();
            earlier.dedup();
            let mut differences = Vec::new();
            for row in earlier.iter().flat_map(|base| analysis::differences(&[sides[*base].0, sides[run].0])) {
                let row = comparison::describe(&row);
                differences.extend((!differences.contains(&row)).then_some(row));
            }
            Step {
                subject: runs[run],
                name,
                place: series[run],
                day: days[run],
                changes: bases.iter().map(|base| PhaseChange::of_step(&runs, run, *base)).collect(),
                method_differs: earlier.iter().any(|it| analysis::differ_in(Concern::Method, sides[*it], sides[run])),
                differences,
            }
        };
        let named = analysis::bases(&sides, &days).into_par_iter().zip(names::side_by_side(&runs));
        Self { label, steps: named.enumerate().map(step).collect(), trends: Trends::of(&runs, &sides, &days) }
    }

    pub fn spans_days(&self) -> bool {
        self.steps.iter().any(|step| step.day != self.steps[0].day)
    }
}

impl PhaseChange {
    fn of_step(runs: &[&Subject], run: usize, StepBase { phase, previous }: StepBase) -> Self {
        let Some(base) = previous else {
            let is_valid = runs[run].grid.phase(phase).iter().any(|cell| cell.is_valid());
            let pill = if is_valid { ("first measurement", Tone::Blank) } else { ("no valid cell", Tone::Error) };
            return Self {
                name: phase.label().into(),
                pills: vec![(pill.0.into(), pill.1)],
                link: None,
                detail: String::new(),
            };
        };
        let pills = comparison::compare(runs[base], runs[run]).summary(phase).map(changes::pills);
        Self {
            name: phase.label().into(),
            pills: pills.unwrap_or_else(|| vec![("no shared speed".into(), Tone::Skipped)]),
            link: Some(comparison_link(runs[base], runs[run])),
            detail: if base + 1 < run { format!("against {}", day(runs[base])) } else { String::new() },
        }
    }
}

pub fn comparison_link(base: &Subject, new: &Subject) -> String {
    format!("compare/index.html?run={}&run={}", base.slug, new.slug)
}

pub fn day(subject: &Subject) -> String {
    subject.run.date.map_or(human::MISSING.into(), |date| date.day())
}
