//! The front page.

use askama::Template;

use super::browser_data::Shard;
use super::run_list::run_list;
use super::{Frame, Site, assets, finish};
use crate::model::human;
use crate::render::markdown::Html;
use crate::render::subject::Subject;

#[derive(Template)]
#[template(path = "index.html")]
struct Page<'a> {
    frame: Frame<'a>,
    introduction: Option<Html>,
    above: Option<Html>,
    list: Html,
}

/// `above` stands between the introduction and the list of runs.
pub fn index_with(site: &Site, runs: &[&Subject], shards: &[Shard], above: Option<Html>) -> anyhow::Result<String> {
    let count = human::counted(runs.len(), "run");
    let frame = Frame::new(site, "", &site.title, format!("LLM inference speed tests: {count}."));
    finish(&Page {
        frame: Frame { script: Some(&assets::INDEX_SCRIPT), ..frame },
        introduction: site.introduction(),
        above,
        list: run_list(runs, shards)?,
    })
}
