//! What varies in a folder, and the studies worth trying.

use std::collections::BTreeSet;

use super::site_studies::SiteStudies;
use super::wording::few;
use crate::analysis::study::{Axis, CONTEXT, LOAD, Level, PHASE, Source, Space, typed};
use crate::analysis::{Position, study};
use crate::model::{Text, human};
use crate::render::export::terminal;
use crate::render::sheet::{List, Sheet};

const MOST_KEYS: usize = 30;

/// `folder` is as the user typed it.
pub fn survey(folder: &str, sources: &[Source], site_studies: &SiteStudies, width: Option<usize>) -> String {
    let space = Space::of(sources.to_vec());
    let positions: BTreeSet<Position> = sources.iter().flat_map(|source| source.cells().map(|cell| cell.at)).collect();
    let levels = |axis: Axis| -> BTreeSet<Level> {
        match axis <= LOAD {
            true => positions.iter().map(|at| space.level(0, *at, axis)).collect(),
            false => (0..sources.len()).map(|run| space.setting(run, axis)).collect(),
        }
    };
    let mut setups: Vec<Axis> = space.axes().filter(|axis| space.is_setup(*axis) && levels(*axis).len() > 1).collect();
    // A key that is only set or not set has seldom been varied on purpose.
    let has_one_value = |axis: Axis| levels(axis).iter().filter(|level| **level != Level::Missing).count() == 1;
    setups.sort_by_cached_key(|axis| (has_one_value(*axis), space.preference(*axis)));
    let line = |key: &str, axis: Axis, levels: Vec<Level>| {
        let value = |level: &Level| {
            if *level == Level::Missing { "none".into() } else { typed(&space, axis, *level).replace('\n', " ") }
        };
        (levels.len() > 1)
            .then(|| vec![key.to_owned(), levels.len().to_string(), few(levels.iter().map(value).collect(), 6)])
    };
    let loads = |is_rate: bool| {
        let is_of_kind = |level: &Level| matches!(level, Level::Load(load) if load.rate().is_some() == is_rate && *load != crate::model::Load::Unstated);
        levels(LOAD).into_iter().filter(is_of_kind).collect()
    };
    let keys = setups
        .iter()
        .take(MOST_KEYS)
        .chain(&[PHASE, CONTEXT])
        .map(|axis| line(space.key(*axis), *axis, Vec::from_iter(levels(*axis))));
    let rows: Vec<_> =
        keys.chain([line("concurrency", LOAD, loads(false)), line("rate", LOAD, loads(true))]).flatten().collect();
    let varies = List {
        heading: "What varies".into(),
        columns: ["Key", "Values", ""].map(String::from).into(),
        rows,
        ..List::default()
    };
    let subtitle = match setups.iter().all(|axis| *axis == study::SOURCE) {
        true => "They record no difference in setup. `speedmatrix init` guesses parameters from their names.",
        false => "Any of these keys can be a study's rows, columns or tabs.",
    };
    let title = format!("{} in {}", human::counted(sources.len(), "run"), Text::new(folder));
    let sheet = Sheet { title, subtitle: subtitle.into(), lists: vec![varies], ..Sheet::default() };

    let named =
        site_studies.listed().iter().map(|site_study| site_study.study.plan.name.as_str()).chain([super::GLANCE]);
    let named = named.map(|name| format!("--name {}", human::shell_word(name)));
    let columns = [LOAD, CONTEXT, PHASE].into_iter().find(|axis| levels(*axis).len() > 1);
    let columns = columns.map(|axis| if axis == LOAD && loads(false).len() < 2 { "rate" } else { space.key(axis) });
    let rows = setups.iter().filter(|axis| !space.is_test(**axis)).take(3).map(|axis| space.key(*axis));
    let rows: Vec<&str> =
        if setups.is_empty() && sources.len() > 1 { vec![space.key(study::RUN)] } else { rows.collect() };
    let own = rows.into_iter().map(|key| {
        format!("--rows {}", human::shell_word(key)) + &columns.map_or(String::new(), |key| format!(" --columns {key}"))
    });
    let commands: String =
        named.chain(own).map(|flags| format!("  speedmatrix study {} {flags}\n", human::shell_word(folder))).collect();
    terminal::write(&sheet, width) + if commands.is_empty() { "" } else { "\nWorth trying\n" } + &commands
}
