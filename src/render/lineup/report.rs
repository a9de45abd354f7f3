//! All that a page says of some setups: of every model, of those on one machine, or of one model.

use std::collections::{BTreeMap, BTreeSet};

use super::address::Topic;
use super::charts::{self, Growing};
use super::names::{self, Named};
use super::sentence::{self, Sentence};
use super::{notes, tables};
use crate::analysis::lineup::{Contender, Lineup, Question, contenders};
use crate::analysis::study::Source;
use crate::model::key::{self, Key};
use crate::model::{Text, human};
use crate::render::chart::Chart;
use crate::render::sheet::{Note, Sheet, Table};
use crate::render::study::{GLANCE, few};

/// The rest of a model's setups on one machine are left to its CSV.
const MOST_SETUPS: usize = 500;
/// A picture or a frame of more rows is of no use.
const MOST_ROWS_OF_SHEET: usize = 200;

pub struct Report<'c, 'a> {
    pub title: String,
    /// `None` for the table of all models.
    pub(super) topic: Option<Topic>,
    pub(super) is_of_one_model: bool,
    pub(super) setups: Vec<&'c Contender<'a>>,
    pub(super) all: Named<'c, 'a>,
    pub(super) sentence: Sentence,
    pub(super) sections: Vec<Section<'c, 'a>>,
}

/// A table, with its heading and caption.
pub(super) struct Section<'c, 'a> {
    /// Where it has only some of the report's setups.
    own: Option<Named<'c, 'a>>,
    pub table: Table,
    pub notes: Vec<Note>,
}

impl<'c, 'a> Report<'c, 'a> {
    /// `setups` is never empty, and `show` are the keys that become columns.
    pub fn of(topic: Option<Topic>, setups: Vec<&'c Contender<'a>>, show: &[String]) -> Self {
        let title = topic.zip(setups.first()).and_then(|(topic, first)| topic.name_of(first)).unwrap_or(GLANCE).into();
        let is_of_one_model = topic == Some(Topic::Model);
        // A log that failed before it named its model is among the failures, and is no further model.
        let models = Vec::from_iter(setups.iter().copied().filter(|setup| !setup.is_nameless_failure()));
        let all = Named::of(match is_of_one_model {
            true => Lineup::of_all(&setups),
            false => Lineup::of_best(if models.is_empty() { &setups } else { &models }),
        });
        let (sentence, sections) = match is_of_one_model {
            true => (sentence::of_model(&all), Section::of_each_machine(&all, show)),
            false => (sentence::of_models(&all, topic.is_none()), vec![Section::of_models(&all, show)]),
        };
        Self { title, topic, is_of_one_model, setups, all, sentence, sections }
    }

    /// Gives `then` the report on all models, or on the model or machine with a name. The error lists the names.
    pub fn asked<T>(
        sources: &[Source],
        wanted: Option<(Topic, &str)>,
        show: &[String],
        then: impl FnOnce(&Report) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let setups = contenders(sources);
        anyhow::ensure!(!setups.is_empty(), "no run has a measurement");
        let Some((topic, name)) = wanted else { return then(&Report::of(None, setups.iter().collect(), show)) };
        let mut pages = topic.pages(&setups, |setup| topic.name_of(setup));
        let Some(found) = pages.remove(&topic.folder(name)) else {
            let names: Vec<String> = pages.values().filter_map(|it| topic.name_of(it[0])).map(String::from).collect();
            let there =
                if names.is_empty() { "no run records one".into() } else { format!("there is {}", few(names, 24)) };
            anyhow::bail!("no {} is named \"{}\"; {there}", topic.key(), Text::message(name));
        };
        then(&Report::of(Some(topic), found, show))
    }

    pub(super) fn lineup_of<'s>(&'s self, section: &'s Section<'c, 'a>) -> &'s Named<'c, 'a> {
        section.own.as_ref().unwrap_or(&self.all)
    }

    /// The values that its setups have, the most common first.
    pub(super) fn values(&self, key: Key<Text>) -> Vec<String> {
        let mut counts = BTreeMap::<&Text, usize>::new();
        let values = self.setups.iter().filter_map(|setup| setup.param(key.0.key)).map(|param| param.value.text());
        values.for_each(|value| *counts.entry(value).or_default() += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        counts.into_iter().map(|(value, _)| value.to_string()).collect()
    }

    /// The line under the heading: `31B parameters · 3 quantizations · Radeon 8060S · llama.cpp · 45 runs with …`
    pub(super) fn facts(&self, runs: usize) -> Sentence {
        let (mut facts, mut before) = (Sentence::default(), Vec::new());
        let mut machines = Vec::new();
        if self.is_of_one_model {
            let billions = self.all.lineup.groups.iter().find_map(|group| group.get(key::PARAMETERS_B));
            before.extend(billions.map(|billions| names::parameters(billions) + " parameters"));
            before.extend(match self.values(key::QUANTIZATION) {
                few if few.len() < 2 => few,
                several => vec![human::counted(several.len(), "quantization")],
            });
            machines = self.values(key::MACHINE);
        }
        before.extend((machines.len() > 3).then(|| human::counted(std::mem::take(&mut machines).len(), "machine")));
        facts.say(before.into_iter().map(|fact| fact + " · ").collect::<String>());
        for name in &machines {
            facts.link(Topic::Machine.link(name), false).say(" · ");
        }
        let listed = |key| Some(few(self.values(key), 3)).filter(|list| !list.is_empty());
        facts.say(listed(key::ENGINE).map_or(String::new(), |engines| engines + " · "));
        facts.say(human::counted(runs, "run"));
        facts.say(listed(key::TOOL).map_or(String::new(), |tools| format!(" with {tools}")));
        let dates = self.setups.iter().flat_map(|setup| &setup.runs).filter_map(|source| source.run.date);
        facts.say(dates.max().map_or(String::new(), |newest| format!(" · newest {}", newest.day())));
        if self.setups.iter().all(|setup| setup.machine.is_none()) {
            facts.say(" · hardware not recorded");
        } else if self.is_of_one_model && self.setups.iter().any(|setup| setup.machine.is_none()) {
            facts.say(" · some hardware not recorded");
        }
        facts
    }

    /// Under each heading, the charts that can be drawn. `root` leads to the top of the site.
    pub(super) fn charts(&self, root: &str) -> Vec<(&'static str, Vec<Chart>)> {
        if !self.is_of_one_model {
            return Vec::from_iter(charts::against_size(&self.all, root).map(|it| ("Speed against size", vec![it])));
        }
        let draw =
            |kinds: &[Growing]| Vec::from_iter(kinds.iter().filter_map(|it| charts::growth(&self.all, *it, root)));
        let (by_context, by_load) = (draw(&[Growing::Context, Growing::Prompt]), draw(&[Growing::Load]));
        let heading = match (by_context.is_empty(), by_load.is_empty()) {
            (true, true) => return Vec::new(),
            (false, true) => "As the context grows",
            (true, false) => "As the load grows",
            (false, false) => "As the context and the load grow",
        };
        vec![(heading, by_context.into_iter().chain(by_load).collect())]
    }

    pub(super) fn sheet(&self) -> Sheet {
        let table = |section: &Section| {
            let mut table = section.table.clone();
            table.cut_to(MOST_ROWS_OF_SHEET / self.sections.len().min(4));
            table
        };
        let mut said = BTreeSet::new();
        let notes = self.sections.iter().flat_map(|section| &section.notes);
        Sheet {
            title: self.title.clone(),
            subtitle: self.sentence.text(),
            tables: self.sections.iter().map(table).collect(),
            notes: notes.filter(|note| said.insert((&note.term, &note.text))).cloned().collect(),
            ..Sheet::default()
        }
    }
}

impl<'c, 'a> Section<'c, 'a> {
    fn of_models(named: &Named<'c, 'a>, show: &[String]) -> Self {
        let rows = named.best_rows().map(|(row, _)| (row, Topic::Model.name_of(row.setup).unwrap_or_default().into()));
        let lineup = &named.lineup;
        let chosen = match lineup.columns.first().map(|column| column.question) {
            _ if lineup.groups.iter().all(|group| group.rows.len() == 1) => "",
            Some(Question::Decode) => ", each row on the setup that decodes fastest",
            _ => ", each row on its fastest setup",
        };
        let table =
            Table { heading: "Models".into(), caption: unit(lineup) + chosen, ..tables::of_models(named, show) };
        Self { own: None, table, notes: notes::of(&rows.collect::<Vec<_>>(), &[]) }
    }

    /// The fastest machine comes first. Each has the columns that suit its own tests.
    fn of_each_machine(all: &Named<'c, 'a>, show: &[String]) -> Vec<Self> {
        let mut machines = BTreeMap::<_, (usize, Vec<&Contender>)>::new();
        for (place, (row, _)) in all.rows().enumerate() {
            machines.entry(row.setup.machine).or_insert((place, Vec::new())).1.push(row.setup);
        }
        let mut machines = Vec::from_iter(machines);
        machines.sort_by_key(|(machine, (place, _))| (machine.is_none(), *place));
        let is_only = machines.len() == 1;
        let section = |(machine, (_, setups)): (Option<&str>, (_, Vec<&'c Contender<'a>>))| {
            let own = (!is_only).then(|| Named::of(Lineup::of_all(&setups)));
            let named = own.as_ref().unwrap_or(all);
            let groups = &named.lineup.groups;
            let heading = match machine {
                Some(machine) => format!("Setups on {machine}"),
                None if is_only => "Setups".into(),
                None => "Setups on hardware that is not recorded".into(),
            };
            let weights = match &groups[..] {
                [only] if only.rows.len() > 1 && only.best().setup.quantization.is_some() => {
                    format!("{}; ", &*tables::weights(only))
                }
                _ => String::new(),
            };
            let has_stars = groups.iter().any(|it| (0..named.lineup.columns.len()).any(|at| it.stars(at).is_some()));
            let stars = if has_stars { "; ★ is the best for these weights, or tied with it" } else { "" };
            let caption = weights + &unit(&named.lineup) + stars;
            let mut table = Table { heading, caption, ..tables::of_setups(named, show) };
            table.cut_to(MOST_SETUPS);
            let rows = named.rows().map(|(row, name)| {
                (
                    row,
                    if name.is_empty() { row.setup.quantization.unwrap_or(tables::NOT_RECORDED) } else { name }.into(),
                )
            });
            let mut notes = notes::of(&rows.collect::<Vec<_>>(), groups);
            notes.splice(..0, notes::usual_settings(named));
            Self { own, table, notes }
        };
        let mut sections: Vec<Self> = machines.into_iter().map(section).collect();
        let mut said = BTreeSet::new();
        for section in &mut sections {
            section.notes.retain(|note| note.is_caution || said.insert((note.term.clone(), note.text.clone())));
        }
        sections
    }
}

fn unit(lineup: &Lineup) -> String {
    let for_one = lineup.columns.iter().filter(|column| column.test.is_for_one()).count();
    match lineup.column(Question::Peak) {
        _ if lineup.columns.iter().any(|column| column.test.is_per_request) => "tok/s",
        _ if for_one == 0 => "total tok/s",
        Some(_) => "tok/s, for one user except at the peak",
        None => "tok/s for one user",
    }
    .into()
}
