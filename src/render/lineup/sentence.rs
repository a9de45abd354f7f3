//! The sentence that opens a page.

use std::collections::BTreeSet;

use super::address::{Link, Topic};
use super::heads;
use super::names::Named;
use crate::analysis::apart::PLAIN;
use crate::analysis::lineup::{Group, Lead, Question, Reading, Row, Test};
use crate::model::{Better, Phase, Status, Tokens, human, key};
use crate::render::study::percent;

/// A sentence says no more once it is this long.
const LONGEST: usize = 220;

#[derive(Default)]
pub struct Sentence(pub Vec<Span>);

pub struct Span {
    pub text: String,
    pub is_bold: bool,
    /// From the top of the site.
    pub link: Option<String>,
}

impl Sentence {
    pub fn text(&self) -> String {
        self.0.iter().map(|span| span.text.as_str()).collect()
    }

    pub fn say(&mut self, text: impl Into<String>) -> &mut Self {
        self.0.push(Span { text: text.into(), is_bold: false, link: None });
        self
    }

    fn stress(&mut self, text: impl Into<String>) -> &mut Self {
        self.0.push(Span { text: text.into(), is_bold: true, link: None });
        self
    }

    pub fn link(&mut self, Link { name, href }: Link, is_bold: bool) -> &mut Self {
        self.0.push(Span { text: name.into(), is_bold, link: Some(href) });
        self
    }

    fn add_if_room(&mut self, more: Option<Self>) {
        let length = |sentence: &Self| sentence.text().chars().count();
        self.0.extend(more.filter(|more| length(self) + length(more) <= LONGEST).into_iter().flat_map(|more| more.0));
    }
}

/// What was tested, and the range of its speeds. That the smallest model is fastest is no news, so none is named.
pub fn of_models(named: &Named, names_machines: bool) -> Sentence {
    const LONGEST_MACHINES: usize = 70;
    let lineup = &named.lineup;
    let models: BTreeSet<_> = lineup.best_rows().map(|row| row.setup.model).collect();
    let mut sentence = Sentence::default();
    match Vec::from_iter(&models)[..] {
        [Some(only)] => sentence.link(Topic::Model.link(only), true),
        [] | [None] => sentence.stress("A model that the runs do not name"),
        _ => sentence.stress(human::counted(models.len(), "model")),
    };
    let sizes: Option<Vec<f64>> = (lineup.groups.iter().filter(|group| group.tied > 0))
        .map(|group| group.get(key::WEIGHTS_GB).map(f64::from))
        .collect();
    let round = |size: f64| {
        let steps = if size < 1.0 {
            100.0
        } else if size < 3.0 {
            10.0
        } else {
            1.0
        };
        human::plain((size * steps).round() / steps)
    };
    if let Some(sizes) = sizes.and_then(|sizes| range(sizes.into_iter(), round)) {
        sentence.say(format!(" of {sizes} GB"));
    }
    let machines: BTreeSet<_> = lineup.best_rows().map(|row| row.setup.machine).collect();
    let known: Vec<&str> = machines.iter().flatten().copied().collect();
    if names_machines && !known.is_empty() {
        let is_partial = known.len() < machines.len();
        sentence.say(" on ");
        if known.len() <= 2 && known.concat().chars().count() <= LONGEST_MACHINES {
            for (name, before) in known.iter().zip(["", if is_partial { ", " } else { " and " }]) {
                sentence.say(before).link(Topic::Machine.link(name), true);
            }
        } else {
            let name = human::counted(known.len(), "machine");
            sentence.link(Link { name: &name, href: "machines/index.html".into() }, true);
        }
        sentence.say(if is_partial { " and unnamed hardware" } else { "" });
    }
    let Some(Lead { column, .. }) = lineup.lead() else {
        sentence.say(" gave no valid figure.");
        return sentence;
    };
    let usual = lineup.columns[column].test;
    let measured =
        lineup.best_rows().filter_map(|row| Some((row, row.answers[column].filter(|it| it.speed().is_some())?)));
    let fast: BTreeSet<_> = measured.clone().map(|(row, _)| row.setup.model).collect();
    let is_one = fast.len() == 1;
    if fast.len() < models.len() {
        sentence.say(format!(" were tested. {} of them", human::count(fast.len() as u64)));
    }
    let all_decode = measured.clone().all(|(_, reading)| reading.test.at.phase == Phase::Decode);
    let each = if measured.clone().any(|(_, it)| it.test.is_per_request) { " per request." } else { " for one user." };
    let (verb, rest, scope) = match lineup.columns[column].question {
        Question::Peak => ("peak", " at ", " in total for many users."),
        _ if usual.is_prefill() => ("read", " prompts at ", "."),
        _ if all_decode => ("decode", " at ", each),
        _ => ("write", " at ", each),
    };
    let speeds = range(measured.filter_map(|(_, reading)| reading.speed()), |speed| human::speed(speed).into());
    sentence.say(format!(" {verb}{}{rest}", if is_one { "s" } else { "" }));
    sentence.stress(speeds.unwrap_or_default() + " tok/s").say(scope);
    sentence
}

fn range(values: impl Iterator<Item = f64> + Clone, show: impl Fn(f64) -> String) -> Option<String> {
    let (least, most) = (show(values.clone().reduce(f64::min)?), show(values.reduce(f64::max)?));
    Some(if least == most { most } else { format!("{least} to {most}") })
}

/// How fast one model runs, and with what.
pub fn of_model(named: &Named) -> Sentence {
    let (lineup, mut sentence) = (&named.lineup, Sentence::default());
    let found = lineup.lead().and_then(|lead| Some((lead, lineup.groups[lead.group].best().answers[lead.column]?)));
    let Some((lead, reading)) = found else { return without_figures(named) };
    let (group, name) = (&lineup.groups[lead.group], named.names(lead.group));
    let (row, name) = (group.best(), name[group.best].as_str());
    let name = if name == PLAIN { "the default setup" } else { name };
    let machine = row.setup.machine.filter(|own| lineup.best_rows().any(|other| other.setup.machine != Some(own)));
    let with = Some(name).filter(|_| group.rows.len() > 1);
    let (word, what) = match (row.setup.quantization, with) {
        (Some(weights), Some(setup)) => (" as ", format!("{weights} with {setup}")),
        (Some(weights), None) => (" as ", weights.into()),
        (None, _) => (if name.is_empty() { "" } else { " with " }, name.into()),
    };
    let (speed, scope) = (human::speed(reading.speed().unwrap_or_default()) + " tok/s", scope(reading.test));
    sentence.say(if lead.rivals > 1 { "Fastest" } else { "Measured" });
    if let Some(machine) = machine {
        sentence.say(" on ").link(Topic::Machine.link(machine), true);
    } else if row.setup.machine.is_none() && lineup.best_rows().any(|other| other.setup.machine.is_some()) {
        sentence.say(" on unnamed hardware");
    }
    sentence.say(word).stress(what).say(": ").stress(speed).say(scope);
    let mut further = Sentence::default();
    for question in [Question::LongDecode, Question::Peak] {
        let reading = lineup.column(question).filter(|column| *column != lead.column).and_then(|at| row.answers[at]);
        if let Some((reading, speed)) = reading.and_then(|reading| Some((reading, reading.speed()?))) {
            let test = match question {
                Question::Peak => format!("in total for {}", heads::load(reading.test)),
                _ => heads::length(reading.test),
            };
            further.say(format!(", {} {test}", human::speed(speed)));
        }
    }
    if let Some(last) = further.0.last_mut() {
        last.text = last.text.replacen(", ", ", and ", 1);
    }
    sentence.add_if_room(Some(further).filter(|_| machine.is_none()));
    sentence.say(".");
    sentence.add_if_room(machine.and_then(|_| against_machines(named, lead)));
    sentence.add_if_room(tie(named, lead));
    sentence.add_if_room(better_elsewhere(named, lead).or_else(|| margin(named, lead).filter(|_| machine.is_none())));
    sentence
}

fn plain(text: String) -> Sentence {
    Sentence(vec![Span { text, is_bold: false, link: None }])
}

/// What follows a speed: ` for one user at 2K`.
fn scope(test: Test) -> String {
    let at = test.at.context.filter(|context| *context > Tokens(0) && !test.is_prefill());
    let at = at.map_or(String::new(), |_| format!(" {}", heads::length(test)));
    let phase = if test.at.phase == Phase::EndToEnd { ", end to end" } else { "" };
    match test.is_for_one() {
        _ if test.is_prefill() => format!(" in {}", heads::in_sentence(test)),
        true => format!(" for one user{at}{phase}"),
        false if test.is_per_request => format!(" {}{at}{phase}", heads::load(test)),
        false => format!(" in total for {}{at}{phase}", heads::load(test)),
    }
}

/// Only the same weights in the same test tell which machine is faster.
fn against_machines(named: &Named, lead: Lead) -> Option<Sentence> {
    let groups = &named.lineup.groups;
    let home = groups[lead.group].best().setup.machine;
    let reading = |group: &'_ Group| group.best().answers[lead.column].and_then(|it| Some((it.test, it.valid()?)));
    let elsewhere = || groups.iter().filter(|group| group.best().setup.machine.is_some_and(|own| Some(own) != home));
    let at_home =
        std::iter::once(&groups[lead.group]).chain(groups.iter().filter(|it| it.best().setup.machine == home));
    let pair = at_home.enumerate().find_map(|(place, own)| {
        let (test, estimate) = reading(own)?;
        let mut alike = elsewhere().filter(|other| other.best().setup.weights() == own.best().setup.weights());
        let (other, theirs) = alike.find_map(|other| Some((other, reading(other).filter(|it| it.0 == test)?.1)))?;
        Some((own.best().setup.quantization.filter(|_| place > 0), estimate, other.best().setup.machine?, theirs))
    });
    let mut sentence = Sentence::default();
    let Some((weights, own, machine, theirs)) = pair else {
        let (other, (test, estimate)) = elsewhere().find_map(|other| Some((other.best(), reading(other)?)))?;
        let weights = other.setup.quantization.map_or(String::new(), |name| format!(" as {name}"));
        let test = heads::departure(test, reading(&groups[lead.group])?.0);
        let test = if test.is_empty() { test } else { format!(" ({test})") };
        sentence.say(" On ").link(Topic::Machine.link(other.setup.machine?), true);
        sentence.say(format!(" it reaches {}{weights}{test}.", human::speed(estimate.value)));
        return Some(sentence);
    };
    sentence
        .say(weights.map_or(" On the same weights, that machine ".into(), |name| format!(" As {name}, that machine ")));
    sentence.say(match own.value / theirs.value {
        _ if own.ties_with(&theirs, Better::Higher) => "ties with ".into(),
        ratio @ 2.0.. => format!("is {} times as fast as ", human::tenths(ratio)),
        ratio @ 1.0.. => format!("is {} faster than ", percent(ratio - 1.0)),
        ratio => format!("is {} slower than ", percent(1.0 - ratio)),
    });
    sentence.link(Topic::Machine.link(machine), true).say(".");
    Some(sentence)
}

/// Where another setup for the same weights beats the fastest one by most.
fn better_elsewhere(named: &Named, lead: Lead) -> Option<Sentence> {
    let group = &named.lineup.groups[lead.group];
    let gains = named.lineup.columns.iter().enumerate().filter_map(|(place, column)| {
        group.stars(place).filter(|stars| !stars[group.best])?;
        let speeds = group.rows.iter().enumerate().filter_map(|(row, it)| Some((row, it.valid(place)?.value)));
        let (row, best) = speeds.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((best / group.best().valid(place)?.value, row, *column))
    });
    let (ratio, row, column) = gains.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (does, at) = match column.question {
        Question::Decode | Question::LongDecode => ("decodes", format!(" {}", heads::length(column.test))),
        Question::Prefill => ("reads prompts", String::new()),
        Question::LongPrefill => ("reads long prompts", String::new()),
        Question::Peak => ("serves many users", String::new()),
    };
    let gain =
        if ratio < 2.0 { percent(ratio - 1.0) + " faster" } else { format!("{} times as fast", human::tenths(ratio)) };
    Some(plain(format!(" With {}, it {does} {gain}{at}.", named.names(lead.group)[row])))
}

fn tie(named: &Named, lead: Lead) -> Option<Sentence> {
    let group = &named.lineup.groups[lead.group];
    let stars = group.stars(lead.column).unwrap_or_default();
    let other = (0..stars.len()).find(|row| stars[*row] && *row != group.best);
    let whom = match (lead.tied, other) {
        (..2, _) => return None,
        (2, Some(row)) => named.names(lead.group)[row].clone(),
        (tied, _) => human::counted(tied - 1, "other setup"),
    };
    // The setup that stands for those that tie need not have the highest figure.
    let speed = |row: &Row| row.valid(lead.column).map(|it| human::speed(it.value));
    let top =
        speed(&group.rows[0]).filter(|top| stars.first() == Some(&true) && Some(top) != speed(group.best()).as_ref());
    let top = top.map(|top| format!(", at {}{top}", if lead.tied > 2 { "up to " } else { "" }));
    Some(plain(format!(" It ties with {whom}{}.", top.unwrap_or_default())))
}

/// The lead over the next setup for the same weights.
fn margin(named: &Named, lead: Lead) -> Option<Sentence> {
    let group = &named.lineup.groups[lead.group];
    group.stars(lead.column).filter(|_| lead.tied == 1)?;
    let others = (0..group.rows.len()).filter(|row| *row != group.best);
    let speeds = others.filter_map(|row| Some((row, group.rows[row].valid(lead.column)?.value)));
    let (next, speed) = speeds.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let lead_over = match group.best().valid(lead.column)?.value / speed {
        ratio @ 2.0.. => format!("{} times as fast as", human::tenths(ratio)),
        ratio => percent(ratio - 1.0) + " ahead of",
    };
    // A name without the usual settings may not say how it differs from the fastest.
    let whom = if named.usual[lead.group].is_empty() { &named.names(lead.group)[next] } else { "the next setup" };
    Some(plain(format!(" That is {lead_over} {whom}.")))
}

fn without_figures(named: &Named) -> Sentence {
    let readings = named.rows().flat_map(|(row, _): (&Row, _)| &row.setup.readings);
    let why = |reading: &Reading| match reading.reason {
        Some(reason) if reading.status == Status::Failed && reason.len() < 40 => reason.to_string(),
        _ => reading.status.label().to_lowercase(),
    };
    let reasons: Vec<String> = readings.map(why).collect::<BTreeSet<_>>().into_iter().take(4).collect();
    plain(format!("No test gave a valid speed: {}.", human::list(&reasons)))
}
