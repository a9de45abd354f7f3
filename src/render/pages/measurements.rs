//! The table of all measurements.

use crate::model::{Figures, Load, Measurement, Metric, Phase, ShortText, Status, human};
use crate::render::sheet::{Note, Tone, load_axis, notes, reasons};
use crate::render::subject::Subject;

const MEAN_MARK: &str = "†";

/// A longer table scrolls within a box, so that what follows it stays within reach.
const MOST_ROWS_IN_VIEW: usize = 120;

pub struct Measurements {
    pub caption: &'static str,
    pub is_long: bool,
    pub load_axis: String,
    /// Those that some row has a figure for.
    pub columns: Vec<&'static str>,
    rows: Vec<Row>,
    pub notes: Vec<Note>,
}

pub struct Row {
    pub phase: Phase,
    pub context: ShortText,
    pub load: String,
    pub status: Status,
    /// `None` for a valid row, which needs no colour.
    pub tone: Option<Tone>,
    pub figures: Vec<Option<ShortText>>,
}

type Count = (&'static str, fn(&Measurement) -> Option<ShortText>);

const COUNTS: [Count; 4] = [
    ("Average active requests", |row| Some(human::tenths(row.outcome.figures()?.counts.avg_active?.get()))),
    ("Completed requests", |row| row.outcome.counts().0.map(|count| human::count(count).into())),
    ("Output tokens", |row| row.outcome.counts().1.map(|tokens| human::count(tokens.0).into())),
    ("Measured for", |row| Some(human::seconds(row.outcome.figures()?.counts.measured?.get()))),
];

impl Measurements {
    pub fn of(subject: &Subject) -> Self {
        let all = &subject.run.measurements;
        let figures = || all.iter().filter_map(|measurement| measurement.outcome.figures());
        let has = |metric: &Metric| figures().any(|figures| figures.get(*metric).is_some());
        let metrics: Vec<Metric> = Metric::BASIC.into_iter().chain(only_here(subject)).filter(has).collect();
        let counts: Vec<&Count> =
            COUNTS.iter().filter(|(_, count)| all.iter().any(|row| count(row).is_some())).collect();
        let row = |measurement: &Measurement| {
            let status = measurement.outcome.status();
            let figures = metrics.iter().map(|metric| shown(measurement.outcome.figures()?, *metric));
            Row {
                phase: measurement.phase,
                context: subject.labels.context(measurement.context).into(),
                load: measurement.load.label(),
                status,
                tone: (status != Status::Valid).then(|| Tone::of_status(status)),
                figures: figures.chain(counts.iter().map(|(_, count)| count(measurement))).collect(),
            }
        };
        let caption = if figures().any(|figures| metrics.iter().any(|metric| figures.is_mean(*metric))) {
            "† marks a mean; other latencies are medians"
        } else if has(&Metric::TTFT) || has(&Metric::TBT) {
            "latencies are medians; total tok/s sums all requests at once"
        } else {
            ""
        };
        let loads: Vec<Load> = all.iter().map(|measurement| measurement.load).collect();
        Self {
            caption,
            is_long: all.len() > MOST_ROWS_IN_VIEW,
            load_axis: load_axis(&loads),
            columns: metrics.iter().map(|metric| metric.name()).chain(counts.iter().map(|(name, _)| *name)).collect(),
            rows: all.iter().map(row).collect(),
            notes: notes::merged(reasons::all(all, &subject.grid, &subject.labels).into_iter().map(|said| said.note)),
        }
    }

    pub fn by_phase(&self) -> impl Iterator<Item = &[Row]> {
        self.rows.chunk_by(|a, b| a.phase == b.phase)
    }
}

/// The further metrics of cells that no matrix shows: those of prefill, and those that a short matrix leaves out.
fn only_here(subject: &Subject) -> impl Iterator<Item = Metric> {
    let is_whole = subject.shown().cells.len() == subject.grid.cells.len();
    let cells = if is_whole { subject.grid.phase(Phase::Prefill) } else { &subject.grid.cells };
    let further = Metric::ALL.iter().copied().filter(|metric| !Metric::BASIC.contains(metric));
    further.filter(|metric| cells.iter().any(|cell| cell.shown(*metric).is_some()))
}

fn shown(figures: &Figures, metric: Metric) -> Option<ShortText> {
    let figure = metric.show(figures.value(metric)?);
    Some(if figures.is_mean(metric) { figure + MEAN_MARK } else { figure })
}
