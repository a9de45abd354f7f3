//! Runs of one model, hardware and engine over time, with a series for each setup.

mod address;
mod steps;
mod tracked;

use std::collections::BTreeMap;

use askama::Template;
use rayon::prelude::*;

use super::{Frame, Site, finish};
use crate::analysis;
use crate::model::human;
use crate::render::Subject;
use crate::render::chart::Chart;
use address::Slug;
use steps::{Outcome, Track, day};
use tracked::{Steps, Tracked};

pub struct HistoryPage {
    /// From the top of the site, ending in a slash.
    pub folder: String,
    /// The slugs of the runs that link here. Empty for a history's further addresses.
    pub runs: Vec<String>,
}

/// Gives `save` the folder and page for every address of every history, and then their list.
/// A history needs runs on two days.
pub fn histories(
    site: &Site,
    runs: &[&Subject],
    slug: Slug,
    save: impl Fn(&str, String) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<Vec<HistoryPage>> {
    let mut by_title = BTreeMap::<String, Vec<&Subject>>::new();
    for (title, subject) in runs.iter().filter_map(|subject| Some((address::title_of(subject)?, *subject))) {
        by_title.entry(title).or_default().push(subject);
    }
    by_title.retain(|_, runs| runs.iter().any(|subject| day(subject) != day(runs[0])));
    let histories: Vec<History> =
        by_title.into_par_iter().map(|(title, runs)| History::of(title, runs, slug)).collect();
    let addresses: Vec<_> =
        histories.iter().flat_map(|history| history.folders.iter().map(move |it| (history, it))).collect();
    let page = |(history, folder): &(&History, &String)| {
        let runs = history.runs.iter().filter(|_| **folder == history.folders[0]).map(|subject| subject.slug.clone());
        save(folder, history.page(site, folder)?)?;
        Ok(HistoryPage { folder: (*folder).clone(), runs: runs.collect() })
    };
    let pages = addresses.par_iter().map(page).collect::<anyhow::Result<_>>()?;
    save("history/", list(site, &histories)?)?;
    Ok(pages)
}

fn list(site: &Site, histories: &[History]) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "history-index.html")]
    struct Page<'a> {
        frame: Frame<'a>,
        histories: &'a [History<'a>],
    }
    finish(&Page {
        frame: Frame::new(site, "history/", "History", "How each setup's speed changed over time."),
        histories,
    })
}

struct History<'a> {
    title: String,
    /// That of the oldest run comes first.
    folders: Vec<String>,
    /// Oldest first.
    runs: Vec<&'a Subject>,
    /// The most recently measured first.
    tracks: Vec<Track<'a>>,
}

impl<'a> History<'a> {
    fn of(title: String, mut runs: Vec<&'a Subject>, slug: Slug) -> Self {
        runs.sort_by(|a, b| a.run.date.cmp(&b.run.date).then_with(|| human::natural_order(&a.name, &b.name)));
        let mut folders = Vec::new();
        for folder in runs.iter().filter_map(|subject| address::folder_of(subject, slug)) {
            folders.extend((!folders.contains(&folder)).then_some(folder));
        }
        let facts: Vec<_> = runs.par_iter().map(|subject| analysis::facts(&subject.run, &subject.grid)).collect();
        let with_files: Vec<_> = facts.iter().zip(&runs).map(|(facts, run)| (&facts[..], run.name.as_str())).collect();
        let tracks = analysis::series(&with_files).iter().map(|series| Track::of(series, &runs, &facts)).collect();
        Self { title, folders, runs, tracks }
    }

    fn extent(&self) -> String {
        let days: Vec<String> = self.runs.iter().map(|subject| day(subject)).collect();
        let [first, last] = [days.iter().min(), days.iter().max()].map(|day| day.map_or("", String::as_str));
        let setups = (self.tracks.len() > 1).then(|| format!(" of {}", human::counted(self.tracks.len(), "setup")));
        format!("{}{} from {first} to {last}", human::counted(self.runs.len(), "run"), setups.unwrap_or_default())
    }

    fn trending(&self) -> impl Iterator<Item = &Track<'a>> {
        self.tracks.iter().filter(|track| !track.trends.is_empty())
    }

    fn page(&self, site: &Site, folder: &str) -> anyhow::Result<String> {
        #[derive(Template)]
        #[template(path = "history.html")]
        struct Page<'a> {
            frame: Frame<'a>,
            trends: Vec<(&'a str, &'a [Outcome])>,
            charts: Vec<Chart>,
            tables: Vec<Steps<'a>>,
        }
        let cells = Tracked::of(&self.runs);
        let (repeated, single): (Vec<&Track>, Vec<&Track>) =
            self.tracks.iter().partition(|track| track.steps.len() > 1);
        let heading =
            |track: &Track| if track.label.is_empty() { "Steps".into() } else { format!("Steps: {}", track.label) };
        let mut tables: Vec<Steps> =
            repeated.iter().map(|track| cells.table(heading(track), &[track], false)).collect();
        tables.extend((!single.is_empty()).then(|| cells.table("Measured once".into(), &single, true)));
        finish(&Page {
            frame: Frame::new(site, folder, &self.title, self.extent()),
            trends: self.trending().map(|track| (track.label.as_str(), &track.trends[..])).collect(),
            charts: cells.tracked.iter().filter_map(|at| cells.chart(*at, &repeated)).collect(),
            tables,
        })
    }
}
