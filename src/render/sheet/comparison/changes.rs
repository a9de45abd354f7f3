//! The change from a base to one other run, as tables and notes. `assets/changes.js` builds the same.

use super::phrases::{PHRASES, Phrase, fill};
use crate::analysis::{Cell, Change, Comparison, Fate, Lengths, Overall, Pair, Position, Side, Summary, Verdict};
use crate::model::{Metric, Phase, human};
use crate::render::Subject;
use crate::render::labels::Labels;
use crate::render::sheet::run::transposed;
use crate::render::sheet::{Note, Row, Table, Tile, Tone, load_axis, load_labels};

/// Prefill comes last, as on a run's page.
pub const PHASES: [Phase; 3] = [Phase::Decode, Phase::EndToEnd, Phase::Prefill];

pub struct Changes<'a> {
    pub comparison: Comparison<'a>,
    pub labels: Labels,
}

impl<'a> Changes<'a> {
    pub fn of(base: &'a Subject, new: &'a Subject) -> Self {
        let comparison = compare(base, new);
        Self { labels: Labels::of_contexts(comparison.pairs.iter().filter_map(|pair| pair.at.context)), comparison }
    }

    /// From the first run to each of the others, all with the same rows.
    pub fn all(runs: &[&'a Subject]) -> Vec<Self> {
        let lengths = Lengths::of(runs.iter().map(|subject| side(subject)));
        let cells = runs.iter().flat_map(|subject| &subject.grid.cells);
        let labels = Labels::of_contexts(cells.filter_map(|cell| lengths.row(cell.at.context)));
        let comparison = |new: &&'a Subject| Comparison::in_rows(&lengths, side(runs[0]), side(new));
        runs[1..].iter().map(|new| Self { comparison: comparison(new), labels: labels.clone() }).collect()
    }

    /// Only the rows and columns that both runs have; the rest is listed in the notes.
    pub fn table(&self, phase: Phase, metric: Metric) -> Option<Table> {
        const MOST_PREFILL_COLUMNS: usize = 8;
        let shared = self.comparison.phase(phase).filter(|pair| pair.base.and(pair.new).is_some());
        let is_lost = |pair: &Pair| metric == Metric::TOTAL && pair.fate().is_some_and(Fate::is_loss);
        shared.clone().find(|pair| pair.shown_change(metric).is_some() || is_lost(pair))?;
        let mut contexts: Vec<_> = shared.clone().map(|pair| pair.at.context).collect();
        let mut loads: Vec<_> = shared.map(|pair| pair.at.load).collect();
        contexts.dedup();
        loads.sort_unstable();
        loads.dedup();
        let row = |context: &_| {
            let pairs =
                loads.iter().map(|load| self.comparison.get(Position { phase, context: *context, load: *load }));
            let tiles = pairs.map(|pair| pair.map_or_else(Tile::blank, |pair| tile(pair, metric))).collect();
            Row::new(self.labels.context(*context), tiles)
        };
        let caption = |overall: Overall| {
            let cells = human::counted(overall.cells, "shared cell");
            fill(PHRASES.caption, &[&human::change(overall.percent), overall.verdict.key(), &cells])
        };
        let table = Table {
            heading: format!("{} · {}", phase.label(), name_in(phase, metric)),
            caption: self.comparison.overall(phase, metric).map_or(PHRASES.caption_without_overall.into(), caption),
            row_axis: "Context".into(),
            column_axis: load_axis(&loads),
            columns: load_labels(&loads).into_iter().map(Into::into).collect(),
            rows: contexts.iter().map(row).collect(),
            ..Table::default()
        };
        Some(if phase == Phase::Prefill && contexts.len() <= MOST_PREFILL_COLUMNS { transposed(table) } else { table })
    }

    /// The cells that have no change to show, and those that were matched by a near context.
    pub fn notes(&self, whose: &str) -> Vec<Note> {
        let note =
            |phrase: &Phrase, values: &[&str]| Note::new(format!("{whose}{}", phrase.term), fill(phrase.text, values));
        let list = |phrase: &Phrase, fates: &[Fate]| {
            let pairs =
                self.comparison.pairs.iter().filter(|pair| pair.fate().is_some_and(|fate| fates.contains(&fate)));
            let positions: Vec<Position> = pairs.map(|pair| pair.at).collect();
            let (count, cells) = (human::counted(positions.len(), "cell"), self.labels.cells(&positions, true));
            (!positions.is_empty()).then(|| note(phrase, &[&count, &cells]))
        };
        let cautions = [
            (!self.comparison.has_common_ground()).then(|| note(&PHRASES.nothing_in_common, &[])),
            list(&PHRASES.lost, &[Fate::Lost, Fate::LostSpeed]),
        ];
        let notes = [
            self.lengths().map(|lengths| note(&PHRASES.lengths, &[&lengths])),
            list(&PHRASES.not_measured, &[Fate::NotMeasured]),
            list(&PHRASES.gained, &[Fate::Gained]),
            list(&PHRASES.new, &[Fate::New]),
        ];
        let cautions = cautions.into_iter().flatten().map(|note| Note::caution(note.term, note.text));
        cautions.chain(notes.into_iter().flatten()).collect()
    }

    fn lengths(&self) -> Option<String> {
        let real = |cell: &Cell| Some(human::count(real_length(cell)?));
        let near = |pair: &Pair| {
            let (base, new) = pair.base.zip(pair.new).filter(|(base, new)| base.at.context != new.at.context)?;
            Some((
                pair.at.context,
                fill(PHRASES.length, &[self.labels.context(pair.at.context), &real(base)?, &real(new)?]),
            ))
        };
        let mut rows: Vec<_> = self.comparison.pairs.iter().filter_map(near).collect();
        rows.sort_by_key(|(context, _)| *context);
        rows.dedup_by_key(|(context, _)| *context);
        (!rows.is_empty()).then(|| first_few(rows.into_iter().map(|(_, words)| words).collect()))
    }
}

/// The overall change of each metric that gets no table, for each run.
pub fn other_figures(all: &[Changes]) -> Vec<Vec<String>> {
    let row = |(metric, phase): (Metric, Phase)| {
        let overall = |changes: &Changes, metric| changes.comparison.overall(phase, metric);
        // With as many GPUs on both sides, the speed of each only repeats the total.
        let is_news = |changes: &Changes| match (overall(changes, metric), overall(changes, Metric::TOTAL)) {
            (Some(own), Some(total)) if metric == Metric::PER_GPU => (total.percent - own.percent).abs() >= 0.05,
            (own, _) => own.is_some(),
        };
        let verdicts = all.iter().map(|changes| overall(changes, metric).map_or(human::MISSING.into(), verdict));
        all.iter()
            .any(is_news)
            .then(|| [metric.name(), phase.label()].map(String::from).into_iter().chain(verdicts).collect())
    };
    let others = Metric::ALL.iter().filter(|metric| !Metric::BASIC.contains(metric));
    others.flat_map(|metric| PHASES.map(|phase| (*metric, phase))).filter_map(row).collect()
}

pub fn compare<'a>(base: &'a Subject, new: &'a Subject) -> Comparison<'a> {
    Comparison::of(side(base), side(new))
}

pub fn side(subject: &Subject) -> Side<'_> {
    (&subject.run.setup, &subject.grid.cells)
}

/// The mean that a serving benchmark measured, or else the context.
pub fn real_length(cell: &Cell) -> Option<u64> {
    Some(cell.counts.prompt_tokens.filter(|_| cell.at.phase == Phase::EndToEnd).or(cell.at.context)?.0)
}

pub fn first_few(mut items: Vec<String>) -> String {
    const MOST: usize = 4;
    if items.len() > MOST {
        let more = items.split_off(MOST).len();
        items.push(fill(PHRASES.and_more, &[&more.to_string()]));
    }
    items.join("; ")
}

/// In prefill, the other basic metrics only restate the speed.
pub fn applies(phase: Phase, metric: Metric) -> bool {
    phase != Phase::Prefill || ![Metric::PER_REQUEST, Metric::TBT].contains(&metric.bare())
}

pub fn name_in(phase: Phase, metric: Metric) -> String {
    if phase == Phase::Prefill && metric == Metric::TOTAL { PHRASES.prefill_speed } else { metric.name() }.into()
}

/// `+4.2% better`
fn verdict(overall: Overall) -> String {
    format!("{} {}", human::change(overall.percent), overall.verdict.key())
}

/// A phase's overall change, and the cells that it leaves out: a gain in one cell must not hide the loss of four.
pub fn pills(summary: Summary) -> Vec<(String, Tone)> {
    let count = |count: usize| human::count(count as u64);
    let lost = || fill(PHRASES.cells_lost, &[&count(summary.lost), &human::counted(summary.cells, "cell")]);
    let not_measured = || fill(PHRASES.cells_not_measured, &[&human::counted(summary.not_measured, "cell")]);
    let pills = [
        (summary.lost > 0).then(|| (lost(), Tone::Error)),
        summary.overall.map(|overall| match summary.lost {
            0 => (verdict(overall), Tone::of_verdict(overall.verdict)),
            _ => (fill(PHRASES.in_the_rest, &[&human::change(overall.percent)]), Tone::Neutral),
        }),
        (summary.not_measured > 0).then(|| (not_measured(), Tone::Skipped)),
    ];
    pills.into_iter().flatten().collect()
}

pub fn status(cell: Option<&Cell>) -> String {
    cell.map_or(PHRASES.not_measured.term, |cell| cell.status.label()).to_lowercase()
}

pub fn tile(pair: &Pair, metric: Metric) -> Tile {
    let (was, now) = (status(pair.base), status(pair.new));
    let figures = |change: Change, mark: String, tone: Tone| Tile {
        sub: from_to(metric, change).into(),
        mark: mark.into(),
        ..Tile::word(&human::change(change.percent), tone)
    };
    if let Some(change) = pair.change(metric) {
        return figures(change, change.verdict.key().into(), Tone::of_verdict(change.verdict));
    }
    let word = |phrase: &Phrase, sub: String, tone: Tone| Tile { sub: sub.into(), ..Tile::word(phrase.term, tone) };
    match (pair.shown_change(metric), pair.fate()) {
        (Some(change), Some(Fate::Lost)) => figures(change, fill(PHRASES.now, &[&now]), Tone::Marked),
        (Some(change), Some(Fate::Gained)) => figures(change, fill(PHRASES.was, &[&was]), Tone::Marked),
        (Some(change), _) if was == now => figures(change, fill(PHRASES.both, &[&was]), Tone::Marked),
        (Some(change), _) => figures(change, fill(PHRASES.was_and_now, &[&was, &now]), Tone::Marked),
        (None, Some(Fate::Lost)) => word(&PHRASES.lost, fill(PHRASES.now, &[&now]), Tone::Error),
        (None, Some(Fate::LostSpeed)) => word(&PHRASES.lost, fill(PHRASES.now, &[PHRASES.no_speed]), Tone::Error),
        (None, Some(Fate::NotMeasured)) => word(&PHRASES.not_measured, String::new(), Tone::Skipped),
        (None, Some(Fate::Gained)) => word(&PHRASES.gained, fill(PHRASES.was, &[&was]), Tone::Neutral),
        (None, Some(Fate::New)) => word(&PHRASES.new, String::new(), Tone::Skipped),
        (None, None) => Tile::blank(),
    }
}

pub fn from_to(metric: Metric, change: Change) -> String {
    fill(PHRASES.from_to, &[&metric.show(change.base.value), &metric.show(change.new.value)])
}

/// The explanations that the tiles of these metrics need.
pub fn legend(all: &[Changes], metrics: &[Metric]) -> impl Iterator<Item = Note> {
    let pairs = all.iter().flat_map(|changes| &changes.comparison.pairs);
    let shown =
        pairs.flat_map(|pair| metrics.iter().filter(|it| applies(pair.at.phase, **it)).map(move |it| (pair, *it)));
    let changes: Vec<Change> = shown.clone().filter_map(|(pair, metric)| pair.change(metric)).collect();
    let with_deviation = changes.iter().filter(|change| change.has_deviation()).count();
    let is_marked =
        |(pair, metric): (&Pair, Metric)| pair.change(metric).is_none() && pair.shown_change(metric).is_some();
    let phrases = [
        shown.clone().any(is_marked).then_some(&PHRASES.marked),
        changes.iter().any(|change| change.verdict == Verdict::Noise).then_some(&PHRASES.noise),
        (with_deviation < changes.len()).then_some(if with_deviation == 0 {
            &PHRASES.no_deviation
        } else {
            &PHRASES.some_deviation
        }),
        shown
            .clone()
            .any(|(pair, metric)| pair.at.phase == Phase::EndToEnd && pair.shown_change(metric).is_some())
            .then_some(&PHRASES.end_to_end),
        shown
            .clone()
            .any(|(pair, metric)| pair.at.load.rate().is_some() && pair.shown_change(metric).is_some())
            .then_some(&PHRASES.arrival_rate),
    ];
    phrases.into_iter().flatten().map(|phrase| Note::new(phrase.term, phrase.text))
}
