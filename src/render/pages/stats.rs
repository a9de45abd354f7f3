//! The few figures at the top of a run's page.

use crate::analysis::{Cell, Headline};
use crate::model::{Load, Metric, Phase, ShortText, Status, human, key};
use crate::render::subject::Subject;

pub struct Stat {
    pub label: &'static str,
    pub figure: ShortText,
    pub unit: String,
    pub place: String,
}

pub fn all(subject: &Subject) -> Vec<Stat> {
    let headline = Headline::of(&subject.grid);
    let stat = |label, cell: Option<&Cell>, metric: Metric| {
        let unit = if metric == Metric::COST { "per 1M output tokens" } else { metric.unit() };
        Some(Stat {
            label,
            figure: metric.show(cell?.value(metric)?),
            unit: unit.into(),
            place: subject.labels.cell(cell?.at),
        })
    };
    // The label has said that it is one request, or prefill.
    let by_context = |label, cell: Option<&Cell>| {
        let (at, stat) = (cell?.at, stat(label, cell, Metric::TOTAL)?);
        let phase = if at.phase == Phase::EndToEnd { ", end to end" } else { "" };
        let place = format!("at {}{phase}", subject.labels.context_phrase(at.context));
        Some(if at.load == Load::AtOnce(1) { Stat { place, ..stat } } else { stat })
    };
    let is_another = |peak: &&Cell| headline.one_request.is_none_or(|one| one.at != peak.at);
    let has_several_gpus = subject.run.setup.get(key::GPU_COUNT) > Some(1);
    let stats = [
        by_context("One request", headline.one_request),
        stat("Per request", headline.per_request, Metric::PER_REQUEST),
        stat("Peak total", headline.peak.filter(is_another), Metric::TOTAL),
        stat("Peak per GPU", headline.peak.filter(|_| has_several_gpus), Metric::PER_GPU),
        stat("Lowest cost", headline.peak, Metric::COST),
        stat("Power at the peak", headline.peak, Metric::POWER),
        by_context("Peak prefill", headline.peak_prefill),
        validity(subject),
    ];
    stats.into_iter().flatten().collect()
}

/// Counts the cells of the matrices, or of prefill where there is nothing else.
fn validity(subject: &Subject) -> Option<Stat> {
    let (prefill, generation) = subject.grid.cells.split_at(subject.grid.phase(Phase::Prefill).len());
    let cells = if generation.is_empty() { prefill } else { generation };
    let count = |status: Status| cells.iter().filter(|cell| cell.status == status).count();
    let others = Status::ALL.into_iter().skip(1).filter(|status| count(*status) > 0);
    let others: Vec<String> =
        others.map(|status| format!("{} {}", count(status), status.label().to_lowercase())).collect();
    (cells.len() > 1 || !others.is_empty()).then(|| Stat {
        label: "Valid cells",
        figure: human::count(count(Status::Valid) as u64).into(),
        unit: format!("of {}", human::count(cells.len() as u64)),
        place: if others.is_empty() { "none marked or withheld".into() } else { others.join(", ") },
    })
}
