//! A study as finished text, which the page and every export lay out.

use super::answer::Answer;
use super::notes;
use super::words::{Words, figure, measure_name, opening, percent};
use crate::analysis::study::{Axis, CONTEXT, LOAD, Level, Measure, Outcome, PHASE, Score, Slot, Table};
use crate::model::{Load, Metric, Phase, ShortText, Status, Text, human, key};
use crate::render::markdown;
use crate::render::sheet::{self, Note, Sheet, Tile, Tone};

pub struct View {
    pub title: String,
    /// The model and machine, where every cell has the same and the title does not say so.
    pub subject: String,
    /// The model, the machine and the method, for where there is no title.
    pub tested: String,
    /// The method, and how many runs there are. The method is what was varied, with the engine and the tool.
    pub about: String,
    pub tabs: Vec<TabView>,
    pub notes: Vec<Note>,
    /// The user's, in Markdown.
    pub own_notes: Option<Text>,
}

pub struct TabView {
    /// Empty for the only one.
    pub label: String,
    pub answer: Answer,
    pub caption: String,
    pub row_axis: String,
    pub column_axis: String,
    /// Each label is a main part and lesser ones.
    pub columns: Vec<Vec<String>>,
    pub rows: Vec<RowView>,
    /// Rows that sum up each column.
    pub totals: Vec<(String, Vec<String>)>,
    /// What an empty cell says. In the overview, another row may hold the same setup's figure.
    pub blank: &'static str,
}

pub struct RowView {
    pub label: Vec<String>,
    pub cells: Vec<CellView>,
}

pub struct CellView {
    pub tile: Tile,
    /// The length of its bar, in percent.
    pub bar: Option<u32>,
    /// For sorting.
    pub value: Option<f64>,
    /// The slug of its run.
    pub run: Option<String>,
}

impl View {
    pub fn of(words: &Words, most_rows: usize) -> Self {
        let study = words.study;
        let shared = |key: &str| {
            let axis = study.space.axis(key).ok()?;
            let levels = study.levels(axis);
            levels
                .first()
                .filter(|level| levels.len() == 1 && **level != Level::Missing)
                .map(|level| words.level(axis, *level))
        };
        let title = Text::new(&study.plan.name).to_string();
        // Two models that no axis names are still worth naming.
        let models =
            study.space.axis(key::MODEL.0.key).ok().filter(|axis| !study.axes.all().contains(axis)).map(|axis| {
                let levels = study.levels(axis).into_iter().filter(|level| *level != Level::Missing);
                levels.map(|level| words.level(axis, level)).collect::<Vec<_>>()
            });
        let both = models.filter(|models| models.len() == 2).map(|models| human::list(&models));
        let model = shared(key::MODEL.0.key);
        let count =
            shared(key::GPU_COUNT.0.key).filter(|count| count != "1").map_or(String::new(), |count| count + "× ");
        let gpu = shared(key::GPU.0.key).map(|gpu| count + &gpu);
        let records = |key| {
            study.space.axis(key).is_ok_and(|axis| study.levels(axis).iter().any(|level| *level != Level::Missing))
        };
        let has_gpus = records(key::GPU.0.key);
        let unrecorded = (!has_gpus && !records(key::CPU.0.key)).then(|| "hardware not recorded".to_owned());
        let machine = gpu.or_else(|| shared(key::CPU.0.key).filter(|_| !has_gpus));
        let engine = [shared(key::ENGINE.0.key), shared(key::TOOL.0.key).map(|tool| format!("measured with {tool}"))];
        let method: Vec<String> = [both, words.extents()].into_iter().chain(engine).flatten().collect();
        let about = method.iter().cloned().chain([human::counted(study.runs().count(), "run")]);
        let on_machine = |model: Option<&str>| Vec::from_iter(model.into_iter().chain(machine.as_deref())).join(" on ");
        let tested = Some(on_machine(model.as_deref())).filter(|subject| !subject.is_empty());
        Self {
            subject: on_machine(model.as_deref().filter(|model| !title.contains(model))),
            about: about.collect::<Vec<_>>().join(" · "),
            tested: Vec::from_iter(tested.into_iter().chain(method).chain(unrecorded)).join(" · "),
            tabs: study.tables.iter().map(|(table, outcome)| TabView::of(words, table, outcome, most_rows)).collect(),
            notes: notes::of(words),
            own_notes: study.plan.notes.as_deref().and_then(Text::prose),
            title,
        }
    }

    pub fn sheet(&self) -> Sheet {
        let only = if let [only] = &self.tabs[..] { Some(only) } else { None };
        let table = |tab: &TabView| sheet::Table {
            heading: if only.is_some() { opening(&tab.caption) } else { tab.label.clone() },
            caption: if only.is_some() {
                self.about.clone()
            } else {
                format!("{}. {}", tab.caption, tab.answer.text().trim_end_matches('.'))
            },
            row_axis: tab.row_axis.clone(),
            column_axis: tab.column_axis.clone(),
            columns: tab.columns.iter().map(|parts| parts.join(" · ")).collect(),
            rows: (tab.rows.iter())
                .map(|row| sheet::Row {
                    label: row.label.join(" · "),
                    tiles: row.cells.iter().map(|cell| cell.tile.clone()).collect(),
                })
                .collect(),
        };
        Sheet {
            title: self.heading(),
            subtitle: only.map_or(self.about.clone(), |tab| tab.answer.text()),
            tables: self.tabs.iter().map(table).collect(),
            notes: self
                .notes
                .iter()
                .cloned()
                .chain(
                    self.own_notes
                        .iter()
                        .filter_map(markdown::to_plain)
                        .map(|notes| Note::new("Notes", notes.as_str())),
                )
                .collect(),
            ..Sheet::default()
        }
    }

    pub fn heading(&self) -> String {
        if self.subject.is_empty() { self.title.clone() } else { format!("{}: {}", self.title, self.subject) }
    }
}

impl TabView {
    fn of(words: &Words, table: &Table, outcome: &Outcome, most_rows: usize) -> Self {
        let study = words.study;
        let (axes, measures) = (&study.axes, &study.measures);
        let head = |place: &[Level], measure: &Measure| {
            let mut parts = if axes.columns.is_empty() { Vec::new() } else { words.parts(&axes.columns, place) };
            parts.extend((measures.len() > 1 || parts.is_empty()).then(|| measure_name(*measure)));
            parts
        };
        let row = |(row, place): (usize, &Vec<Level>)| {
            let slots = (0..table.columns.len()).map(|column| table.slots.get(&(row, column)));
            let cells =
                slots.flat_map(|slot| (0..measures.len()).map(move |measure| CellView::of(words, slot, measure)));
            RowView { label: words.parts(&axes.rows, place), cells: cells.collect() }
        };
        let is_test = axes.columns == [PHASE, CONTEXT, LOAD];
        Self {
            label: words.phrases(&axes.tabs, &table.tab).join(" · "),
            answer: Answer::of(words, table, outcome),
            caption: caption(words, table),
            row_axis: if axes.rows.is_empty() { "Run".into() } else { words.axes(&axes.rows) },
            column_axis: if is_test { String::new() } else { words.axes(&axes.columns) },
            columns: table
                .columns
                .iter()
                .flat_map(|place| measures.iter().map(|measure| head(place, measure)))
                .collect(),
            rows: table.rows.iter().enumerate().take(most_rows).map(row).collect(),
            totals: totals(words, table, outcome),
            blank: if study.is_overview() { "no figure" } else { "not measured" },
        }
    }

    /// Keeps the first rows, in their order. With `winners_first`, a row with a star takes the place of one without.
    pub fn shorten(&mut self, most: usize, winners_first: bool) {
        let has_star = |row: &RowView| row.cells.iter().any(|cell| cell.tile.tone == Tone::Best);
        let mut rows: Vec<_> = std::mem::take(&mut self.rows).into_iter().enumerate().collect();
        rows.sort_by_key(|(_, row)| winners_first && !has_star(row));
        rows.truncate(most);
        rows.sort_by_key(|(place, _)| *place);
        self.rows = rows.into_iter().map(|(_, row)| row).collect();
    }
}

/// The one level that every cell of a table has on an axis.
pub fn only_level(words: &Words, table: &Table, axis: Axis) -> Option<Level> {
    let mut levels = table.slots.values().map(|slot| slot.entry.level(words.space(), axis));
    levels.next().filter(|first| levels.all(|level| level == *first))
}

pub fn only_phase(words: &Words, table: &Table) -> Option<Phase> {
    if let Some(Level::Phase(phase)) = only_level(words, table, PHASE) { Some(phase) } else { None }
}

/// The figure, and the test where the axes do not name it.
fn caption(words: &Words, table: &Table) -> String {
    let (study, phase) = (words.study, only_phase(words, table));
    let figure = match study.measures[..] {
        [measure] => Some(words.caption(measure, phase)),
        _ if study.measures.contains(&Measure::Capacity) => {
            Some(format!("capacity is {}", words.caption(Measure::Capacity, phase)))
        }
        _ => phase.map(|phase| phase.label().to_lowercase()),
    };
    let fixed = [LOAD, CONTEXT].into_iter().filter(|axis| !study.axes.all().contains(axis)).filter_map(|axis| {
        let level = only_level(words, table, axis)
            .filter(|level| ![Level::Missing, Level::Load(Load::Unstated)].contains(level))?;
        (phase != Some(Phase::Prefill) || level != Level::Load(Load::AtOnce(1))).then(|| words.phrase(axis, level))
    });
    let parts: Vec<String> = figure.into_iter().chain(fixed).collect();
    if parts.is_empty() { "figures".into() } else { parts.join(", ") }
}

/// Where the columns compete, how each did over the rows.
fn totals(words: &Words, table: &Table, outcome: &Outcome) -> Vec<(String, Vec<String>)> {
    let (is_along_rows, rivals) = words.study.competing();
    let ([standing], [_]) = (&outcome.standings[..], &words.study.measures[..]) else { return Vec::new() };
    if !is_along_rows || rivals != words.study.axes.columns || table.rows.len() < 3 {
        return Vec::new();
    }
    let line = |of: &dyn Fn(&crate::analysis::study::Rank) -> String| {
        let rank = |place: &Vec<Level>| standing.ranks.iter().find(|rank| rank.place == *place);
        table.columns.iter().map(|place| rank(place).map_or(human::MISSING.into(), of)).collect()
    };
    vec![
        ("Best or tied".into(), line(&|rank| format!("{} of {}", rank.wins, rank.entered))),
        (
            format!("Share of the best, {}", human::counted(standing.shared, "full row")),
            line(&|rank| percent(rank.share)),
        ),
    ]
}

impl CellView {
    fn of(words: &Words, slot: Option<&Slot>, measure: usize) -> Self {
        let Some(slot) = slot else { return Self { tile: Tile::blank(), bar: None, value: None, run: None } };
        let (score, measure) = (&slot.scores[measure], words.study.measures[measure]);
        let reach = slot.entry.capacity.filter(|_| measure == Measure::Capacity);
        let run = reach.map_or(slot.entry.run(), |reach| reach.run);
        let mut tile = match score.estimate {
            Some(estimate) => Tile {
                main: ShortText::new(if score.is_best { "★ " } else { "" })
                    + &figure(measure, estimate.value, reach.is_some_and(|reach| reach.is_rate)),
                sub: beside(measure, score, !words.study.base.is_empty()).into(),
                mark: if score.status == Status::Valid { "" } else { score.status.label() }.into(),
                tone: if score.is_best { Tone::Best } else { Tone::of_status(score.status) },
            },
            None if reach.is_some() => Tile::word("No load meets them", Tone::Skipped),
            None if Tone::of_status(score.status).is_word() => Tile::status(score.status),
            None => Tile::blank(),
        };
        let open = reach.filter(|reach| reach.is_open).map(|_| "highest tried".to_owned());
        let behind = slot.entry.falls_behind() && reach.is_none() && score.status == Status::Valid;
        let open = open.or(behind.then(|| "fell behind".to_owned()));
        let picked = Some(words.name(&slot.picked_by, &slot.entry.place(words.space(), &slot.picked_by)))
            .filter(|name| !name.is_empty());
        let marks = Some(tile.mark.to_string()).filter(|mark| !mark.is_empty()).into_iter().chain(open).chain(picked);
        tile.mark = marks.collect::<Vec<_>>().join(" · ").into();
        Self {
            tile,
            bar: score.share.filter(|_| !score.is_best).map(|share| (share * 100.0).round() as u32),
            value: score.valid().map(|estimate| estimate.value),
            run: Some(words.space().sources[run].slug.into()),
        }
    }
}

/// `−4.1% · ± 1.4`
fn beside(measure: Measure, score: &Score, has_base: bool) -> String {
    let change = match (has_base, score.is_base) {
        (true, true) => Some("base".into()),
        (true, false) => score.change.map(human::change),
        (false, _) => score.from_best.filter(|_| !score.is_best && measure != Measure::Capacity).map(human::change),
    };
    let deviation = score.estimate.and_then(|estimate| estimate.deviation).map(|deviation| match measure {
        Measure::Metric(metric) if (0.005..0.095).contains(&deviation) && metric.unit() == Metric::TOTAL.unit() => {
            format!("± {deviation:.2}")
        }
        Measure::Metric(metric) if deviation > 0.0 => format!("± {}", metric.show(deviation)),
        _ => "± 0".into(),
    });
    let is_mean = score.estimate.is_some_and(|estimate| estimate.is_mean).then(|| "mean".into());
    change.into_iter().chain(deviation).chain(is_mean).collect::<Vec<_>>().join(" · ")
}
