//! The page that lists the machines, and sets them against each other.

use askama::Template;

use super::address::{Link, Topic};
use super::report::Report;
use super::sentence::Sentence;
use crate::analysis::study::Study;
use crate::model::human;
use crate::render::Format;
use crate::render::pages::{Frame, Site, assets, finish};
use crate::render::study::{self, View};

#[derive(Template)]
#[template(path = "machines.html")]
struct Page<'a> {
    frame: Frame<'a>,
    machines: Vec<(Link<'a>, &'a Sentence, Sentence)>,
    contest: Option<View>,
}

/// The files of `machines/`. Each report is of one machine, and comes with its number of runs.
pub fn machines_files(
    site: &Site,
    reports: &[(Report, usize)],
    study: Option<&Study>,
) -> anyhow::Result<Vec<(&'static str, Vec<u8>)>> {
    let contest = study.map(study::view);
    let answer = contest.as_ref().and_then(|view| view.tabs.first()).map(|tab| tab.answer.text());
    let summary = answer.unwrap_or_else(|| human::counted(reports.len(), "machine") + " and the models run on them.");
    let machines = reports.iter().map(|(it, runs)| (Topic::Machine.link(&it.title), &it.sentence, it.facts(*runs)));
    let page = Page {
        frame: Frame { script: Some(&assets::STUDY_SCRIPT), ..Frame::new(site, "machines/", "Machines", summary) },
        machines: machines.collect(),
        contest,
    };
    let data = study.map(|study| study::export(study, Format::Csv, false)).transpose()?;
    Ok([("index.html", finish(&page)?.into())].into_iter().chain(data.map(|csv| ("data.csv", csv))).collect())
}
