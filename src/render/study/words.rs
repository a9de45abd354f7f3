//! What a study calls its axes and their levels.

use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::study::{Axis, CONTEXT, LOAD, Level, Measure, PHASE, RUN, Space, Standing, Study, Table};
use crate::model::{Load, Meaning, Metric, Phase, Tokens, engine, human, key};

pub struct Words<'s, 'a> {
    pub study: &'s Study<'a>,
    /// The axes whose values can lose their folders and still be told apart.
    shortened: BTreeSet<Axis>,
    contexts: BTreeMap<Tokens, String>,
    /// The settings that the heading states once, so that a row names only where it departs from them.
    usual: Vec<(Axis, Level)>,
}

impl<'s, 'a> Words<'s, 'a> {
    pub fn of(study: &'s Study<'a>) -> Self {
        let space = &study.space;
        let can_shorten = |axis: &Axis| {
            let levels = study.levels(*axis);
            let names =
                levels.iter().map(|level| space.value(*axis, *level).map(|value| engine::gguf_name(value.text())));
            names.collect::<BTreeSet<_>>().len() == levels.len()
        };
        let paths = [space.axis(key::MODEL.0.key).ok(), Some(RUN)];
        let rows = study
            .levels(CONTEXT)
            .into_iter()
            .filter_map(|level| if let Level::Context(row) = level { Some(row) } else { None });
        let rows: Vec<(Tokens, String)> = rows.map(|row| (row, human::context(row))).collect();
        // Two rows that would read alike are written in full.
        let contexts = rows.chunk_by(|a, b| a.1 == b.1).flat_map(|alike| {
            alike.iter().map(|(row, label)| (*row, if alike.len() == 1 { label.clone() } else { human::count(row.0) }))
        });
        Self {
            study,
            shortened: paths.into_iter().flatten().filter(can_shorten).collect(),
            contexts: contexts.collect(),
            usual: usual_settings(study),
        }
    }

    pub fn space(&self) -> &Space<'a> {
        &self.study.space
    }

    /// Over the levels of an axis.
    pub fn axis(&self, axis: Axis) -> String {
        let dimension = &self.space().dimensions[axis];
        match (axis, dimension.param) {
            (LOAD, _) => {
                let loads = self
                    .study
                    .levels(LOAD)
                    .into_iter()
                    .filter_map(|level| if let Level::Load(load) = level { Some(load) } else { None });
                crate::render::sheet::load_axis(&loads.collect::<Vec<_>>())
            }
            _ if [key::MODEL.0.key, key::WORKLOAD].contains(&dimension.key) => human::capitalized(dimension.key),
            _ if dimension.key == key::ENGINE_VERSION.0.key => "Engine version".into(),
            (_, Some(param)) => param.label().into(),
            (_, None) => human::capitalized(dimension.key),
        }
    }

    pub fn axes(&self, axes: &[Axis]) -> String {
        let usual: Vec<String> = (self.usual.iter().filter(|(axis, _)| axes.contains(axis)))
            .map(|(axis, level)| self.phrase(*axis, *level))
            .collect();
        let named = axes.iter().filter(|axis| !self.has_usual(**axis)).map(|axis| self.axis(*axis));
        let unless = (!usual.is_empty()).then(|| format!("unless stated: {}", usual.join(", ")));
        named.chain(unless).collect::<Vec<_>>().join(" · ")
    }

    fn has_usual(&self, axis: Axis) -> bool {
        self.usual.iter().any(|usual| usual.0 == axis)
    }

    /// Under a heading that names the axis: `512`, `8K`.
    pub fn level(&self, axis: Axis, level: Level) -> String {
        match (level, self.space().value(axis, level)) {
            (_, Some(value)) if self.shortened.contains(&axis) => engine::gguf_name(value.text()).into(),
            (_, Some(value)) => match value.meaning() {
                Meaning::Flag(flag) => if flag { "on" } else { "off" }.into(),
                Meaning::Number(_) => value.to_string() + self.unit(axis),
                Meaning::Text => value.to_string(),
            },
            (Level::Phase(phase), _) => phase.label().into(),
            (Level::Context(row), _) => self.contexts.get(&row).cloned().unwrap_or_else(|| human::context(row)),
            (Level::Load(load), _) => load.label(),
            _ => "not set".into(),
        }
    }

    fn unit(&self, axis: Axis) -> &'static str {
        match key::known(self.space().dimensions[axis].key).map(|known| known.kind) {
            Some(key::Kind::Gigabytes) => " GB",
            Some(key::Kind::Seconds) => " s",
            _ => "",
        }
    }

    /// On its own: `n_ubatch 512`, `8K context`, `vulkan`.
    pub fn phrase(&self, axis: Axis, level: Level) -> String {
        let dimension = &self.space().dimensions[axis];
        // A tool's own words, such as `auto` or `q8_0`, say little without the name of their option.
        let speaks = |value: &crate::model::Value| {
            let is_stated = dimension.group().is_none_or(|group| group == crate::model::Group::Custom);
            value.meaning() == Meaning::Text
                && (is_stated || key::known(dimension.key).is_some() || dimension.key == key::WORKLOAD)
        };
        match (level, self.space().value(axis, level)) {
            (Level::Context(_), _) => self.level(axis, level) + " context",
            (Level::Load(load), _) => load.phrase(),
            (Level::Phase(_), _) => self.level(axis, level),
            (_, Some(value)) if speaks(value) => self.level(axis, level),
            _ => format!("{} {}", self.axis(axis), self.level(axis, level)),
        }
    }

    /// The parts of a label, the most telling first. With several axes, each part speaks for itself.
    pub fn parts(&self, axes: &[Axis], place: &[Level]) -> Vec<String> {
        match (axes, place) {
            ([], _) => vec![self.study.runs().next().map_or("", |run| engine::gguf_name(run.name)).into()],
            ([axis], [level]) => vec![self.level(*axis, *level)],
            ([PHASE, CONTEXT, LOAD], [Level::Phase(phase), context, Level::Load(load)]) => {
                self.test(*phase, *context, *load)
            }
            _ => self.phrases(axes, place),
        }
    }

    fn test(&self, phase: Phase, context: Level, load: Load) -> Vec<String> {
        let context = self.phrase(CONTEXT, context);
        match (phase, load) {
            (Phase::Prefill, Load::AtOnce(1)) => vec!["Prefill".into(), context],
            (Phase::Prefill, load) => vec!["Prefill".into(), context, load.phrase()],
            (Phase::Decode, load) => vec![format!("Decode, {}", load.phrase()), context],
            (Phase::EndToEnd, load) => vec![human::capitalized(&load.phrase()), context, "end to end".into()],
        }
    }

    /// What a place lacks is left out, unless it has nothing else.
    pub fn phrases(&self, axes: &[Axis], place: &[Level]) -> Vec<String> {
        let has_any = place.iter().any(|level| *level != Level::Missing);
        let levels = axes.iter().copied().zip(place.iter().copied()).filter(|(axis, level)| {
            !self.usual.contains(&(*axis, *level)) && (!has_any || *level != Level::Missing || self.has_usual(*axis))
        });
        let phrases: Vec<String> = levels.map(|(axis, level)| self.phrase(axis, level)).collect();
        if phrases.is_empty() && !axes.is_empty() { vec!["usual settings".into()] } else { phrases }
    }

    /// In a sentence or a chart.
    pub fn name(&self, axes: &[Axis], place: &[Level]) -> String {
        match &self.phrases(axes, place)[..] {
            [first, rest @ ..] if !rest.is_empty() => format!("{first} ({})", rest.join(", ")),
            phrases => phrases.concat(),
        }
    }

    /// Where in its table a standing of one test was won: `8K context and 1 request`.
    pub fn test_of(&self, table: &Table, standing: &Standing) -> String {
        let Some(slot) = table.slots.get(&standing.example) else { return String::new() };
        let (axes, rivals) = (&self.study.axes, self.study.competing().1);
        let mut axes = [&axes.rows[..], &axes.columns].concat();
        // Keys that are no axis may still differ among the table's cells, or the overview may have chosen a workload.
        let level = |axis| slot.entry.level(self.space(), axis);
        let varies = |axis: &Axis| {
            table.slots_of(standing.phase).any(|other| other.entry.level(self.space(), *axis) != level(*axis))
        };
        let workload = self.space().axis(key::WORKLOAD).ok().filter(|_| self.study.is_overview());
        let unnamed = [CONTEXT, LOAD].into_iter().filter(varies).chain(workload);
        axes.extend(unnamed.filter(|axis| !axes.contains(axis)).collect::<Vec<_>>());
        let levels = axes.into_iter().map(|axis| (axis, level(axis)));
        let stated = levels.filter(|(axis, level)| {
            *axis != PHASE && !rivals.contains(axis) && ![Level::Missing, Level::Load(Load::Unstated)].contains(level)
        });
        let phrase = |(axis, level): (Axis, Level)| match self.space().dimensions[axis].key {
            key::WORKLOAD => format!("the workload {}", self.level(axis, level)),
            _ => self.phrase(axis, level),
        };
        human::list(&stated.map(phrase).collect::<Vec<_>>())
    }

    /// `19 models × 5 backends`, with commas where not every combination was measured.
    pub fn extents(&self) -> Option<String> {
        const MOST: usize = 3;
        let setups = self.study.axes.all().into_iter().filter(|axis| *axis != RUN && !self.space().is_test(*axis));
        let mut counts: Vec<(Axis, usize)> = setups.map(|axis| (axis, self.study.levels(axis).len())).collect();
        counts.retain(|(_, count)| *count > 1);
        let axes: Vec<Axis> = counts.iter().map(|(axis, _)| *axis).collect();
        let places: BTreeSet<_> = self.study.slots().map(|slot| slot.entry.place(self.space(), &axes)).collect();
        let is_full = counts.iter().fold(1, |all: usize, (_, count)| all.saturating_mul(*count)) == places.len();
        if counts.len() > MOST + 1 {
            counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        }
        let extents: Vec<String> = counts.into_iter().map(|(axis, count)| self.extent(axis, count)).collect();
        (!extents.is_empty()).then(|| if is_full { extents.join(" × ") } else { few(extents, MOST) })
    }

    fn extent(&self, axis: Axis, count: usize) -> String {
        let nouns = [key::MODEL.0, key::BACKEND.0, key::ENGINE.0, key::QUANTIZATION.0].map(|known| known.key);
        let key = self.space().dimensions[axis].key;
        match nouns.contains(&key) {
            true => human::counted(count, key),
            false if key == key::GPU.0.key => human::counted(count, "GPU"),
            false => format!("{count} values of {}", self.axis(axis)),
        }
    }

    /// Names the figure and its unit. `phase` is `None` where there are several.
    pub fn caption(&self, measure: Measure, phase: Option<Phase>) -> String {
        match (measure, phase) {
            (Measure::Capacity, _) => format!("the largest measured load with {}", self.targets()),
            (Measure::Metric(Metric::TOTAL), Some(Phase::Prefill)) => "prompt tok/s".into(),
            (Measure::Metric(Metric::TOTAL), Some(Phase::EndToEnd)) => {
                "total output tok/s, prefill time included".into()
            }
            (Measure::Metric(Metric::TOTAL), Some(Phase::Decode)) => "total decode tok/s".into(),
            (Measure::Metric(Metric::TOTAL), None) => "total tok/s".into(),
            (Measure::Metric(metric), _) => metric.caption().into(),
        }
    }

    fn targets(&self) -> String {
        let targets = self.study.targets;
        let speed = targets.min_tok_s.map(|least| format!("at least {} tok/s a request", human::plain(least)));
        let wait = targets
            .max_ttft_ms
            .map(|most| format!("{} TTFT within {} s", targets.statistic.key(), human::plain(most / 1000.0)));
        let both: Vec<String> = speed.into_iter().chain(wait).collect();
        if both.is_empty() { "valid figures".into() } else { both.join(" and ") }
    }
}

/// In an overview of a folder that varies one option at a time, each option's value in most of the rows.
fn usual_settings(study: &Study) -> Vec<(Axis, Level)> {
    const FEW_OPTIONS: usize = 3;
    let Some((table, _)) = study.tables.first().filter(|_| study.is_overview()) else { return Vec::new() };
    let is_option = |axis: Axis| {
        let dimension = &study.space.dimensions[axis];
        dimension.is_setup() && !study.space.is_test(axis) && key::known(dimension.key).is_none()
    };
    let usual = study.axes.rows.iter().enumerate().filter(|(_, axis)| is_option(**axis)).filter_map(|(place, axis)| {
        let mut rows = BTreeMap::<Level, usize>::new();
        table.rows.iter().for_each(|row| *rows.entry(row[place]).or_default() += 1);
        let level = rows.into_iter().find(|(_, rows)| 2 * rows > table.rows.len())?.0;
        (level != Level::Missing).then_some((*axis, level))
    });
    Some(usual.collect::<Vec<_>>()).filter(|usual| usual.len() > FEW_OPTIONS).unwrap_or_default()
}

/// A caption at the start of a line, where `p95` keeps its small letter.
pub fn opening(caption: &str) -> String {
    if caption.starts_with("p9") { caption.into() } else { human::capitalized(caption) }
}

/// Over a column.
pub fn measure_name(measure: Measure) -> String {
    match measure {
        Measure::Metric(metric) => metric.name().into(),
        Measure::Capacity => "Capacity".into(),
    }
}

/// A figure without its unit, unless the unit varies.
pub fn figure(measure: Measure, value: f64, is_rate: bool) -> String {
    match measure {
        Measure::Metric(metric) => metric.show(value).into(),
        Measure::Capacity if is_rate => human::plain(value) + " req/s",
        Measure::Capacity => human::plain(value) + " at once",
    }
}

/// `a, b, c and 4 more`
pub fn few(mut items: Vec<String>, most: usize) -> String {
    if items.len() > most + 1 {
        let more = items.split_off(most).len();
        items.push(format!("{more} more"));
    }
    human::list(&items)
}

/// `4.2%`, `12%`
pub fn percent(share: f64) -> String {
    if share < 0.0995 {
        human::percent(share * 100.0).into()
    } else {
        human::count((share * 100.0).round() as u64) + "%"
    }
}
