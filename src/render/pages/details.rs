//! Everything that is known of one cell.

use crate::analysis::{Cell, Estimate};
use crate::model::{Measurement, Metric, ShortText, Statistic, human};
use crate::render::labels::sentence;
use crate::render::sheet::run::sample_count;

/// One metric of a cell.
pub struct Figure {
    pub name: ShortText,
    pub value: ShortText,
    /// Its spread and its other statistics, each with a name.
    pub more: Vec<(&'static str, ShortText)>,
}

/// `texts` are the cell's figures as its tiles show them. They are in order, so a bare metric leads its statistics.
pub fn figures(cell: &Cell, repeats: &[Measurement], texts: &[(Metric, &ShortText)]) -> Vec<Figure> {
    let mut figures = Vec::with_capacity(12);
    for statistics in texts.chunk_by(|a, b| a.0.bare() == b.0.bare()) {
        let mut estimates = statistics.iter().filter_map(|&(metric, text)| Some((metric, text, cell.shown(metric)?)));
        let Some((metric, text, estimate)) = estimates.next() else { continue };
        let mut more = Vec::with_capacity(statistics.len() - 1);
        more.extend(spread(metric, estimate));
        for (metric, text, estimate) in estimates {
            more.push((metric.statistic.key(), text.clone()));
            // Tools give the deviation over requests with the mean.
            if metric.statistic == Statistic::Mean && estimate.repeats == 1 {
                more.extend(spread(metric, estimate));
            }
        }
        let name = ShortText::const_new(metric.name());
        figures.push(Figure {
            name: if estimate.is_mean { name + " (mean)" } else { name },
            value: text.clone(),
            more,
        });
    }
    if let [only] = repeats
        && let Some(counts) = only.outcome.figures().map(|figures| figures.counts)
    {
        let prompt = counts.prompt_tokens.filter(|tokens| Some(*tokens) != cell.at.context).map(|tokens| tokens.0);
        let counts = [("Prompt tokens", prompt), ("Failed requests", counts.failed.filter(|failed| *failed > 0))];
        let figure = |(name, count): (&str, Option<u64>)| {
            Some(Figure { name: name.into(), value: human::count(count?).into(), more: Vec::new() })
        };
        figures.extend(counts.into_iter().filter_map(figure));
    }
    figures
}

fn spread(metric: Metric, estimate: Estimate) -> Option<(&'static str, ShortText)> {
    if estimate.repeats > 1 {
        let (low, high) = (metric.show(estimate.low), metric.show(estimate.high));
        return Some(("repeats", format!("{low} to {high} in {}", estimate.repeats).into()));
    }
    Some(("SD", show_deviation(metric, estimate.deviation?) + &sample_count(estimate)))
}

/// The deviation of a speed is often below the tenth to which speeds are rounded.
fn show_deviation(metric: Metric, deviation: f64) -> ShortText {
    if metric.unit() == Metric::TOTAL.unit() && deviation >= 0.01 {
        human::significant(deviation)
    } else {
        metric.show(deviation)
    }
}

pub fn remarks(cell: &Cell, repeats: &[Measurement]) -> Vec<String> {
    let mut remarks: Vec<String> = Vec::new();
    for repeat in repeats {
        let status = repeat.outcome.status();
        let reason = repeat.outcome.reason().map(|reason| match status == cell.status {
            true => sentence(reason),
            false => sentence(&format!("left out, one repeat {}: {reason}", status.label().to_lowercase())),
        });
        remarks.extend(reason.into_iter().chain(repeat.remarks.iter().map(|remark| sentence(remark))));
    }
    let mut seen = foldhash::HashSet::default();
    remarks.retain(|remark| repeats.len() == 1 || seen.insert(remark.clone()));
    remarks
}
