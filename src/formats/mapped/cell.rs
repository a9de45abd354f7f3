//! One measurement of a row.

use super::fields::{Fields, wrong};
use super::mapping::CellMapping;
use super::source::Row;
use crate::formats::fault::Fault;
use crate::formats::verdict::judge;
use crate::model::{Counts, Figures, Load, Measurement, Metric, Outcome, Phase, RequestRate, Seconds, Tokens};

/// `None` if the row has no figure for it, and tells of no failure.
pub fn measurement(fields: &Fields, row: &Row, cell: &CellMapping) -> Result<Option<Measurement>, Fault> {
    let count = |key| cell.get(key).map_or(Ok(None), |quantity| fields.count(row, quantity));
    let number = |key| cell.get(key).map_or(Ok(None), |quantity| Ok::<_, Fault>(fields.figure(row, quantity)?.0));
    let (tokens, measured) = (count("tokens")?.map(Tokens), number("time")?.and_then(|ms| Seconds::new(ms / 1000.0)));
    let is_prefill = cell.phase == Phase::Prefill;
    let mut figures = Figures::new(Counts {
        completed: count("completed")?,
        failed: count("failed")?,
        prompt_tokens: tokens.filter(|_| is_prefill),
        output_tokens: tokens.filter(|_| !is_prefill),
        measured,
        ..Counts::default()
    });

    let mut filled = Vec::new();
    if let Some((Tokens(tokens), time)) = tokens.zip(measured) {
        figures.set(Metric::TOTAL, Some(tokens as f64 / time.get()));
        filled.push(Metric::TOTAL);
    }
    for (metric, quantity) in &cell.figures {
        let (Some(value), deviation) = fields.figure(row, quantity)? else { continue };
        if metric.unit() == "%" && value > 100.0 {
            let why =
                format!("the share would be {value}%. Write its unit as `%` or `fraction`, whichever the file has");
            return Err(wrong(row, quantity.field.as_deref().unwrap_or(&quantity.constant), &why));
        }
        figures.set(*metric, Some(value));
        figures.set_spread(*metric, deviation, None);
        filled.push(metric.bare());
    }
    if let Some((main, figure)) = cell.main().and_then(|main| Some((main, figures.stated(main)?))) {
        figures.set_spread(main, number("stddev")?.or(figure.deviation), count("samples")?);
    }
    let has_failures = figures.counts.failed > Some(0);
    if filled.is_empty() && !has_failures {
        return Ok(None);
    }

    let at_once = count("concurrency")?.and_then(|count| u32::try_from(count).ok()).filter(|count| *count > 0);
    let load = match (number("rate")?.and_then(RequestRate::new), at_once) {
        (Some(rate), _) => Load::Rate(rate),
        (None, Some(at_once)) => Load::AtOnce(at_once),
        (None, None) if is_prefill => Load::AtOnce(1),
        (None, None) => Load::Unstated,
    };
    if cell.phase == Phase::Decode && load == Load::AtOnce(1) {
        // With one request, the two are the same.
        match (figures.get(Metric::TOTAL), figures.get(Metric::PER_REQUEST)) {
            (Some(total), None) => figures.set(Metric::PER_REQUEST, Some(total.value)),
            (None, Some(own)) => figures.set(Metric::TOTAL, Some(own.value)),
            _ => {}
        }
    }
    // A file that never claimed a speed or a TTFT has not failed to give one.
    let has_only_others = !has_failures
        && figures.iter().next().is_some()
        && !Metric::BASIC.iter().any(|basic| figures.get(*basic).is_some())
        && !filled.contains(&Metric::TOTAL);
    let outcome = if has_only_others { Outcome::Valid(figures) } else { judge(figures) };
    Ok(Some(Measurement::new(cell.phase, count("context")?.map(Tokens), load, outcome)))
}
