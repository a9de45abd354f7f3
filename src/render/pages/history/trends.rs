//! Each cell of a series, from the first day that measured it to the last.

use super::steps::{PhaseChange, comparison_link, day};
use crate::analysis::{self, Cell, Concern, Fate, Position, Said, Side, Trend, Verdict};
use crate::model::{Metric, Phase, Role, human};
use crate::render::Subject;
use crate::render::labels::Labels;
use crate::render::sheet::Tone;
use crate::render::sheet::comparison::changes::{self, PHASES};

pub struct Trends {
    /// For each phase: the cells that it lost, its largest fall and its largest rise.
    pub headlines: Vec<PhaseChange>,
    /// The cells that those are about, where they moved.
    pub moved: Vec<Position>,
    pub cells: Vec<CellTrend>,
}

pub struct CellTrend {
    pub name: String,
    /// The speed or the status, and the day.
    pub ends: [(String, String); 2],
    pub pill: (String, Tone),
    pub link: String,
}

impl Trends {
    pub fn of(runs: &[&Subject], sides: &[Side], days: &[usize]) -> Self {
        let trends = analysis::trends(sides, days);
        let labels = Labels::of_contexts(trends.iter().filter_map(|trend| trend.pair.at.context));
        let of_phase = |phase: Phase| trends.iter().filter(move |trend| trend.pair.at.phase == phase);
        let cell = |trend: &Trend| CellTrend {
            name: human::capitalized(&labels.cell(trend.pair.at)),
            ends: [(trend.pair.base, trend.first), (trend.pair.new, trend.last)]
                .map(|(cell, run)| (speed_or_status(cell), day(runs[run]))),
            pill: pill(trend),
            link: comparison_link(runs[trend.first], runs[trend.last]),
        };
        let headlines = PHASES.map(|phase| headlines(&of_phase(phase).collect::<Vec<_>>(), runs, &labels));
        Self {
            moved: headlines.iter().flatten().filter_map(|(_, moved)| *moved).collect(),
            headlines: headlines.into_iter().flatten().map(|(line, _)| line).collect(),
            cells: PHASES.into_iter().flat_map(of_phase).map(cell).collect(),
        }
    }
}

pub fn speed_or_status(cell: Option<&Cell>) -> String {
    match cell {
        Some(cell) if !cell.is_valid() => cell.status.label().into(),
        _ => {
            cell.and_then(|cell| cell.value(Metric::TOTAL)).map_or(human::MISSING.into(), |it| human::speed(it).into())
        }
    }
}

fn pill(trend: &Trend) -> (String, Tone) {
    match trend.pair.change(Metric::TOTAL) {
        Some(change) => {
            (format!("{} {}", human::change(change.percent), change.verdict.key()), Tone::of_verdict(change.verdict))
        }
        None => ("lost".into(), Tone::Error),
    }
}

/// Cells have spans of their own, so no mean is taken of them: the one that moved most speaks for those that moved alike.
fn headlines(trends: &[&Trend], runs: &[&Subject], labels: &Labels) -> Vec<(PhaseChange, Option<Position>)> {
    let verdict = |trend: &Trend| trend.pair.change(Metric::TOTAL).map(|change| change.verdict);
    let size = |trend: &Trend| trend.pair.change(Metric::TOTAL).map_or(0.0, |change| change.percent.abs());
    let line = |verb: &str, is_alike: &dyn Fn(&Trend) -> bool| {
        let alike = trends.iter().filter(|trend| is_alike(trend));
        let lead = alike.clone().rev().max_by(|a, b| size(a).total_cmp(&size(b)))?;
        let ends = [runs[lead.first], runs[lead.last]];
        let (at, cells) = (lead.pair.at, human::counted(trends.len(), "cell"));
        let (place, share) = match trends.len() {
            1 => Default::default(),
            _ => (format!(" at {}", labels.place(at)), format!("{} of {cells} {verb}; ", alike.count())),
        };
        let method_differs = analysis::differ_in(Concern::Method, changes::side(ends[0]), changes::side(ends[1]));
        let caution = method_differs.then(|| ("Method differs".into(), Tone::Warning));
        let line = PhaseChange {
            name: at.phase.label().to_owned() + &place,
            pills: [pill(lead)].into_iter().chain(caution).collect(),
            link: Some(comparison_link(ends[0], ends[1])),
            detail: share + &span(ends),
        };
        Some((line, verdict(lead).is_none_or(Verdict::is_change).then_some(at)))
    };
    let moved = [
        line("lost", &|trend| trend.pair.fate().is_some_and(Fate::is_loss)),
        line("fell", &|trend| verdict(trend) == Some(Verdict::Worse)),
        line("rose", &|trend| verdict(trend) == Some(Verdict::Better)),
    ];
    let moved: Vec<_> = moved.into_iter().flatten().collect();
    if moved.is_empty() { line("held", &|_| true).into_iter().collect() } else { moved }
}

/// `2026-03-01 to 2026-03-09; changed: Version, Commit`
fn span(ends: [&Subject; 2]) -> String {
    const MOST_NAMES: usize = 3;
    let days = ends.map(day).join(" to ");
    let mut differences = analysis::differences(&ends.map(|subject| &subject.run.setup));
    differences.retain(|row| match row.param.role() {
        Role::Test => !row.values.contains(&Said::NotRecorded),
        role => role != Role::Description,
    });
    let names: Vec<&str> = differences.iter().take(MOST_NAMES).map(|row| row.param.label()).collect();
    match differences.len() {
        0 => days,
        1..=MOST_NAMES => format!("{days}; changed: {}", names.join(", ")),
        count => format!("{days}; changed: {} and {} more", names.join(", "), count - MOST_NAMES),
    }
}
