//! Speed against size, and speed as the context and the load grow.

use std::collections::{BTreeMap, BTreeSet};

use super::address::Topic;
use super::heads;
use super::names::{self, Named};
use crate::analysis::lineup::{Column, Contender, Group, Question, Reading, Test};
use crate::model::{Load, Phase, Tokens, human, key};
use crate::render::chart::{Axis, Bar, COLOURS, Chart, Marks, Plot, Point, Series};

/// A point for each row of the table of models, in its first column's test. `root` leads to the top of the site.
pub fn against_size(named: &Named, root: &str) -> Option<Chart> {
    let lineup = &named.lineup;
    let place = lineup.lead()?.column;
    let column = lineup.columns[place];
    let is_drawn = |reading: &&Reading| column.question == Question::Peak || reading.test == column.test;
    let speed = |group: &Group| group.best().answers[place].filter(is_drawn)?.speed();
    type Size = (fn(&Group) -> Option<f64>, fn(f64) -> String, &'static str, &'static str);
    let sizes: [Size; 2] = [
        (|group| group.get(key::WEIGHTS_GB).map(f64::from), names::size, "Weights", "GB"),
        (|group| group.get(key::PARAMETERS_B), names::parameters, "Parameters", "B"),
    ];
    let (size, show, name, unit) = sizes.into_iter().find(|(size, ..)| {
        2 * lineup.groups.iter().filter(|group| size(group).and(speed(group)).is_some()).count() >= lineup.groups.len()
    })?;
    let machines: Vec<_> =
        lineup.best_rows().map(|row| row.setup.machine).collect::<BTreeSet<_>>().into_iter().collect();
    let is_coloured = (2..=COLOURS).contains(&machines.len());
    let mut lines = BTreeMap::<_, Vec<Point>>::new();
    for group in &lineup.groups {
        let (setup, Some(x), Some(y)) = (group.best().setup, size(group), speed(group)) else { continue };
        let link = Topic::Model.link(Topic::Model.name_of(setup)?);
        let about = [Some(link.name), setup.quantization, setup.machine.filter(|_| machines.len() > 1)];
        let tooltip = format!("{}: {}, {} tok/s", joined(about), show(x), human::speed(y));
        let point = Point { x, y, deviation: None, tooltip, link: Some(root.to_owned() + &link.href) };
        lines.entry((link.name, setup.machine)).or_default().push(point);
    }
    let line = |((model, machine), mut points): ((&str, _), Vec<Point>)| {
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let colour = machines.iter().position(|other| *other == machine).filter(|_| is_coloured);
        Series { label: model.into(), colour, points: points.into_iter().map(Some).collect() }
    };
    let series: Vec<Series> = lines.into_iter().map(line).collect();
    let drawn = Series::points(&series).count();
    let x = Axis::logarithmic(Series::points(&series).map(|point| point.x)).filter(|_| drawn > 2)?;
    let y = Axis::fitting(Series::points(&series).map(|point| point.y))?;
    let remarks = [
        (drawn > series.len()).then(|| "A line joins the quantizations of one model.".into()),
        (drawn < lineup.groups.len())
            .then(|| format!("{drawn} of {} rows have a size and this figure.", lineup.groups.len())),
    ];
    let colours = machines.iter().filter(|_| is_coloured).map(|name| name.unwrap_or("Machine not recorded").into());
    Some(Chart {
        title: title(column.question, column.test),
        remarks: remarks.into_iter().flatten().collect(),
        marks: Marks::Points(Plot { x: x.named(name).in_unit(unit), y, series }, colours.collect()),
    })
}

/// `Decode tok/s, empty context`
fn title(question: Question, test: Test) -> String {
    let head = if question == Question::Peak { heads::peak(None) } else { heads::head(Column { question, test }) };
    format!("{} tok/s, {}", head.main(), head.small())
}

fn joined<'t>(parts: impl IntoIterator<Item = Option<&'t str>>) -> String {
    Vec::from_iter(parts.into_iter().flatten().filter(|part| !part.is_empty())).join(" · ")
}

/// For `chart.svg`, where nothing else can be drawn.
pub fn bars(named: &Named, is_of_one_model: bool) -> Option<Chart> {
    const MOST: usize = 20;
    let place = named.lineup.lead()?.column;
    let column = named.lineup.columns[place];
    let rows: Vec<_> = if is_of_one_model { named.rows().collect() } else { named.best_rows().collect() };
    let has_machines = rows.iter().any(|(row, _)| row.setup.machine != rows[0].0.setup.machine);
    let bars = rows.iter().filter_map(|(row, name)| {
        let (setup, reading) = (row.setup, row.answers[place]?);
        let model = Topic::Model.name_of(setup).filter(|_| !is_of_one_model || rows.len() == 1);
        let test = heads::departure(reading.test, column.test);
        let name = Some(*name).filter(|_| is_of_one_model);
        let label = joined([model, setup.quantization, setup.machine.filter(|_| has_machines), name, Some(&test)]);
        let estimate = reading.valid()?;
        let shown = human::speed(estimate.value).into();
        Some(Bar { label, value: estimate.value, deviation: estimate.deviation, shown, is_best: false })
    });
    let mut bars: Vec<Bar> = bars.collect();
    bars.sort_by(|a, b| b.value.total_cmp(&a.value));
    let remarks = Vec::from_iter((bars.len() > MOST).then(|| format!("The fastest {MOST} of {}.", bars.len())));
    bars.truncate(MOST);
    Some(Chart { title: title(Question::Decode, column.test), remarks, marks: Marks::Bars(bars) })
}

#[derive(Clone, Copy, PartialEq)]
pub enum Growing {
    /// Output speed for one user, as the context grows.
    Context,
    Prompt,
    Load,
}

/// The tests that can lie on one line: a phase, and the load or the context that stays.
type Family = (Phase, Option<Load>, Option<Tokens>, bool);

impl Growing {
    fn place(self, test: Test) -> Option<(Family, f64)> {
        let at = test.at;
        match self {
            Self::Load if test.is_prefill() || test.is_per_request => None,
            Self::Load => {
                let amount = at.load.rate().map(f64::from).or(at.load.at_once().map(f64::from))?;
                Some(((at.phase, None, at.context, at.load.rate().is_some()), amount))
            }
            _ if test.is_prefill() != (self == Self::Prompt) || !test.is_for_one() => None,
            _ => Some(((at.phase, Some(at.load), None, false), test.length()?.0 as f64)),
        }
    }

    /// A cell without a valid figure breaks the line.
    fn lines<'c, 'a>(self, setup: &'c Contender<'a>) -> BTreeMap<Family, Vec<(f64, &'c Reading<'a>)>> {
        let mut lines = BTreeMap::<Family, Vec<_>>::new();
        for (reading, (family, x)) in setup.readings.iter().filter_map(|it| Some((it, self.place(it.test)?))) {
            lines.entry(family).or_default().push((x, reading));
        }
        lines.retain(|_, points| points.iter().filter(|(_, reading)| reading.valid().is_some()).count() > 1);
        lines.values_mut().for_each(|points| points.sort_by(|a, b| a.0.total_cmp(&b.0)));
        lines
    }
}

/// For one model. A line is the best setup of some weights, or where only one has lines, each setup of those.
pub fn growth(named: &Named, growing: Growing, root: &str) -> Option<Chart> {
    let mut counts = BTreeMap::<Family, usize>::new();
    for (family, points) in named.rows().flat_map(|(row, _)| growing.lines(row.setup)) {
        *counts.entry(family).or_default() += points.len();
    }
    let family = counts.into_iter().rev().max_by_key(|(_, count)| *count)?.0;
    let has_machines = named.rows().map(|(row, _)| row.setup.machine).collect::<BTreeSet<_>>().len() > 1;
    let groups = named.groups().map(|(group, names)| {
        let order = std::iter::once(group.best).chain((0..group.rows.len()).filter(|row| *row != group.best));
        let line = |row: usize| {
            let setup = group.rows[row].setup;
            Some((setup, names[row].as_str(), growing.lines(setup).remove(&family)?))
        };
        order.filter_map(line).collect::<Vec<_>>()
    });
    let mut groups: Vec<_> = groups.filter(|lines| !lines.is_empty()).collect();
    // Prefill depends more on the setup than on the weights.
    let by_setup = groups.len() == 1 || (growing == Growing::Prompt && !has_machines && groups[0].len() > 1);
    let weights = |setup: &Contender| joined([setup.machine.filter(|_| has_machines), setup.quantization]);
    let (subject, lines): (String, Vec<_>) = match by_setup {
        true => (weights(groups[0][0].0), groups.swap_remove(0)),
        false if groups.iter().all(|lines| lines.len() == 1) => (String::new(), groups.into_iter().flatten().collect()),
        false => ("each on its best setup".into(), groups.into_iter().filter_map(|it| it.into_iter().next()).collect()),
    };
    let has_choice =
        |setup: &Contender| named.rows().filter(|(row, _)| weights(row.setup) == weights(setup)).count() > 1;
    let left_out = (lines.len() > COLOURS).then(|| format!("The fastest {COLOURS} of {} lines.", lines.len()));
    let series = lines.iter().take(COLOURS).map(|(setup, name, points)| {
        let own = Some(weights(setup)).filter(|own| !by_setup && !own.is_empty());
        let label = joined([own.as_deref(), Some(*name).filter(|_| own.is_none() || has_choice(setup))]);
        let point = |(x, reading): &(f64, &Reading)| {
            let estimate = reading.valid()?;
            let test = heads::in_sentence(reading.test);
            let tooltip = format!("{}: {} tok/s", joined([Some(&*label), Some(&test)]), human::speed(estimate.value));
            let link = Some(format!("{root}runs/{}/index.html", reading.run.slug));
            Some(Point { x: *x, y: estimate.value, deviation: None, tooltip, link })
        };
        Series { points: points.iter().map(point).collect(), label, colour: None }
    });
    let series: Vec<Series> = series.collect();
    let mut places: Vec<f64> = Series::points(&series).map(|point| point.x).collect();
    places.sort_by(f64::total_cmp);
    places.dedup();
    let is_at_depth = lines.iter().flat_map(|line| &line.2).any(|(_, reading)| reading.test.depth.is_some());
    let is_log =
        places[0] > 0.0 && !is_at_depth && (growing == Growing::Load || places[places.len() - 1] > 16.0 * places[0]);
    let tick = |x: f64| (x, if growing == Growing::Load { human::plain(x) } else { human::context(Tokens(x as u64)) });
    let (phase, _, context, is_rate) = family;
    let timing = if phase == Phase::EndToEnd { "End-to-end" } else { "Decode" };
    let (figure, across) = match growing {
        Growing::Context => (format!("{timing} tok/s"), "Context"),
        Growing::Prompt => ("Prefill tok/s".into(), if is_at_depth { "Context" } else { "Prompt length" }),
        Growing::Load => {
            let at = context.filter(|it| it.0 > 0).map_or(String::new(), |it| format!(" at {}", human::context(it)));
            (format!("{timing} tok/s in total{at}"), if is_rate { "Requests per second" } else { "Users" })
        }
    };
    let x = Axis::at(places.into_iter().map(tick).collect(), is_log)?.named(across);
    let y = Axis::from_zero(Series::points(&series).map(|point| point.y))?;
    let title = if subject.is_empty() { figure } else { format!("{figure}, {subject}") };
    Some(Chart::lines(title, x, y, series).remarked(left_out))
}
