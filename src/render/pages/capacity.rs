//! The Capacity section, for the site's targets. `assets/capacity.js` picks other answers for the reader's
//! targets, from phrases that are finished here.

use askama::Template;
use serde::{Serialize, Serializer};

use super::browser_data;
use crate::analysis::{self, Capacity, Cell, Grid, Obstacle, Pace, Targets};
use crate::model::{CacheState, Load, Metric, Phase, Statistic, human, key};
use crate::render::Subject;
use crate::render::markdown::Html;

#[derive(Template)]
#[template(path = "parts/capacity.html")]
pub struct CapacityView {
    targets: Targets,
    has_speed: bool,
    /// Those of TTFT that the run records.
    statistics: Vec<Statistic>,
    cards: Vec<Card>,
    notes: Vec<String>,
    data: Html,
}

struct Card {
    label: String,
    answer: String,
    explanation: String,
}

/// The phrases that are about no one cell.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Phrases {
    none: &'static str,
    below: &'static str,
    edge: &'static str,
    nothing_above: &'static str,
    nothing_valid: &'static str,
    unmeasured: &'static str,
}

const PHRASES: Phrases = Phrases {
    none: "None",
    below: "Yet the smaller load of",
    edge: "the edge of the test: no higher load was tried",
    nothing_above: "no valid measurement above",
    nothing_valid: "no valid measurement",
    unmeasured: "without the figures to judge by",
};

impl CapacityView {
    /// `None` for a run of one request only, or with neither figure that the targets are about.
    pub fn of(subject: &Subject, grid: &Grid, wanted: Targets) -> Option<Self> {
        let series = analysis::load_series(grid);
        let cells = || series.iter().flatten();
        let has_speed = cells().any(|cell| cell.value(Metric::PER_REQUEST).is_some());
        let records = |ttft: &Metric| cells().any(|cell| cell.valid(*ttft).is_some_and(|ttft| !ttft.is_mean));
        let statistics: Vec<Statistic> = Metric::TTFT.statistics().filter(records).map(|ttft| ttft.statistic).collect();
        if (!has_speed && statistics.is_empty()) || cells().all(|cell| cell.at.load == Load::AtOnce(1)) {
            return None;
        }
        let targets = Targets {
            min_tok_s: wanted.min_tok_s.filter(|_| has_speed),
            max_ttft_ms: wanted.max_ttft_ms.filter(|_| !statistics.is_empty()),
            ..wanted.with_statistic(statistics.first().copied().filter(|_| !statistics.contains(&wanted.statistic)))
        };
        let explainer = Explainer { names_phase: grid.generation().count() > 1 };
        let card = |cells: &Vec<&Cell>| {
            let capacity = targets.capacity(cells.iter().copied());
            let kind = if cells[0].at.load.rate().is_some() { ", by arrival rate" } else { "" };
            Card {
                label: subject.labels.context_phrase(cells[0].at.context) + kind,
                answer: capacity.best.map_or(PHRASES.none.into(), answer),
                explanation: explainer.explanation(&capacity, targets),
            }
        };
        let records = |cells: &Vec<&Cell>| -> Vec<CellRecord> {
            cells.iter().map(|cell| explainer.record(&subject.grid, cell, &statistics)).collect()
        };
        let data = Data { words: PHRASES, cards: series.iter().map(records).collect() };
        let mut view = Self {
            cards: series.iter().map(card).collect(),
            data: browser_data::inline(&data),
            notes: Vec::new(),
            targets,
            has_speed,
            statistics,
        };
        view.notes = view.notes_for(subject, wanted.statistic);
        Some(view)
    }

    /// Whether a cell of the matrix gets a tick.
    pub fn meets(&self, cell: &Cell) -> bool {
        analysis::has_capacity(cell) && self.targets.obstacle(cell).is_none()
    }

    fn notes_for(&self, subject: &Subject, wanted: Statistic) -> Vec<String> {
        let (has_ttft, used) = (!self.statistics.is_empty(), self.targets.statistic);
        let is_warm = subject.run.setup.get(key::TTFT_CACHE) == Some(CacheState::Warm);
        let notes = [
            (!has_ttft).then(|| "This run has no TTFT, so speed alone decides.".into()),
            (!self.has_speed).then(|| "This run has no speed per request, so TTFT alone decides.".into()),
            (used != wanted && wanted != Statistic::Median).then(|| {
                format!("This run has no {} of TTFT, so the target applies to its {}.", wanted.key(), used.key())
            }),
            (has_ttft && is_warm)
                .then(|| "TTFT was taken with a warm prompt cache; new prompts will wait longer.".into()),
        ];
        notes.into_iter().flatten().collect()
    }
}

#[derive(Serialize)]
struct Data {
    words: Phrases,
    cards: Vec<Vec<CellRecord>>,
}

/// `CapacityCell` in `assets/types.d.ts`.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CellRecord {
    /// Its place in the run's grid, by which the script finds its tile.
    index: Option<usize>,
    load: String,
    amount: Option<f64>,
    answer: String,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<StatusRecord>,
    speed: Option<Measured>,
    #[serde(serialize_with = "by_statistic")]
    ttft: Vec<(Statistic, Measured)>,
}

fn by_statistic<S: Serializer>(figures: &[(Statistic, Measured)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(figures.iter().map(|(statistic, figure)| (statistic.key(), figure)))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StatusRecord {
    key: &'static str,
    words: String,
    is_limit: bool,
}

/// A figure, and what to say when it misses its target.
#[derive(Serialize)]
struct Measured {
    value: f64,
    miss: String,
    /// Where rounding flatters it: the rounded figure, and what to say instead if that would meet the target.
    #[serde(skip_serializing_if = "Option::is_none")]
    narrow: Option<(f64, String)>,
}

fn answer(cell: &Cell) -> String {
    cell.at.load.phrase() + if cell.pace == Pace::KeptUp { "" } else { ", fell behind" }
}

struct Explainer {
    /// In a run of two phases, figures that are end to end say so.
    names_phase: bool,
}

impl Explainer {
    /// `172.7 tok/s each. 32 and 64 looped; 128 misses TTFT (2,619 ms).`
    fn explanation(&self, capacity: &Capacity, targets: Targets) -> String {
        let cause = |alike: &[(&Cell, Obstacle)]| {
            let loads: Vec<String> = alike.iter().map(|(cell, _)| cell.at.load.label()).collect();
            human::list(&loads) + " " + &self.obstacle(alike[0].0, alike[0].1, targets)
        };
        let mut causes: Vec<String> = capacity.above.chunk_by(|a, b| a.1 == b.1).map(cause).collect();
        causes.extend(match capacity.above.last() {
            None => Some(PHRASES.edge.into()),
            Some((_, obstacle)) if obstacle.is_limit() => None,
            Some(_) => Some(if capacity.best.is_some() { PHRASES.nothing_above } else { PHRASES.nothing_valid }.into()),
        });
        let summary = capacity.best.map(|cell| self.summary(cell)).unwrap_or_default();
        let below = capacity.below.last().map(|miss| format!(" {} {}.", PHRASES.below, cause(&[*miss])));
        summary + &human::capitalized(&causes.join("; ")) + "." + &below.unwrap_or_default()
    }

    /// Leads the explanation when this cell is the answer.
    fn summary(&self, cell: &Cell) -> String {
        let achieved = cell.at.load.rate().and(cell.value(Metric::REQUESTS));
        let achieved = achieved.map(|rate| Metric::REQUESTS.show_with_unit(rate) + " achieved");
        let speed = cell.value(Metric::PER_REQUEST).map(|speed| human::speed(speed) + " tok/s each");
        match (achieved, speed) {
            (Some(achieved), Some(speed)) => [&achieved, ", ", &speed, self.phase(cell), ". "].concat(),
            (Some(only), None) | (None, Some(only)) => [&only, self.phase(cell), ". "].concat(),
            (None, None) => String::new(),
        }
    }

    fn obstacle(&self, cell: &Cell, obstacle: Obstacle, targets: Targets) -> String {
        let miss = |metric: Metric, would_meet: &dyn Fn(f64) -> bool| {
            let Some(Measured { miss, narrow, .. }) = self.measured(cell, metric) else { return String::new() };
            narrow.filter(|(rounded, _)| would_meet(*rounded)).map_or(miss, |(_, phrase)| phrase)
        };
        match obstacle {
            Obstacle::TooSlow => miss(Metric::PER_REQUEST, &|speed| Some(speed) >= targets.min_tok_s),
            Obstacle::TooLate => miss(targets.ttft(), &|ttft| Some(ttft) <= targets.max_ttft_ms),
            Obstacle::Status(status) => status.label().to_lowercase(),
            Obstacle::Capped => "held back by the test's cap on requests at once".into(),
            Obstacle::Unmeasured => PHRASES.unmeasured.into(),
        }
    }

    /// The speed per request, or a TTFT.
    fn measured(&self, cell: &Cell, metric: Metric) -> Option<Measured> {
        let (value, phase, is_speed) = (cell.value(metric)?, self.phase(cell), metric == Metric::PER_REQUEST);
        let rounded = match value {
            _ if is_speed => (value * 10.0).round() / 10.0,
            ..9_999.5 => value.round(),
            _ => (value / 100.0).round() * 100.0,
        };
        let exact = || match value {
            _ if is_speed => human::plain((value * 100.0).floor() / 100.0),
            ..9_999.5 => human::tenths((value * 10.0).ceil() / 10.0).into(),
            _ => human::count(value.ceil() as u64),
        };
        let phrase = |figure: &str| match is_speed {
            true => ["is too slow (", figure, " each", phase, ")"].concat(),
            false => ["misses ", metric.name(), " (", figure, phase, ")"].concat(),
        };
        let flatters = if is_speed { rounded > value } else { rounded < value };
        let narrow = flatters.then(|| (rounded, phrase(&(exact() + " " + metric.unit()))));
        Some(Measured { value, miss: phrase(&metric.show_with_unit(value)), narrow })
    }

    fn phase(&self, cell: &Cell) -> &'static str {
        if self.names_phase && cell.at.phase == Phase::EndToEnd { ", end to end" } else { "" }
    }

    fn record(&self, grid: &Grid, cell: &Cell, statistics: &[Statistic]) -> CellRecord {
        let ttft = |of: &Statistic| Some((*of, self.measured(cell, Metric::TTFT.at(*of))?));
        let (load, no_targets) = (cell.at.load, Targets::new(Some(0), Some(0)));
        CellRecord {
            index: grid.cells.binary_search_by_key(&cell.at, |cell| cell.at).ok(),
            load: load.label(),
            amount: load.rate().map(f64::from).or(load.at_once().map(f64::from)),
            answer: answer(cell),
            summary: self.summary(cell),
            status: no_targets.obstacle(cell).map(|obstacle| StatusRecord {
                key: cell.status.key(),
                words: self.obstacle(cell, obstacle, no_targets),
                is_limit: obstacle.is_limit(),
            }),
            speed: self.measured(cell, Metric::PER_REQUEST),
            ttft: statistics.iter().filter_map(ttft).collect(),
        }
    }
}
