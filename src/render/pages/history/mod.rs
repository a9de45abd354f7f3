//! Runs of one model, hardware and engine over time, with a series for each setup.

mod address;
mod steps;
mod tracked;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use askama::Template;
use rayon::prelude::*;

use super::{Frame, Site, finish};
use crate::analysis;
use crate::model::human;
use crate::render::Subject;
use crate::render::chart::Chart;
use crate::render::markdown::Html;
use address::Slug;
use steps::{Outcome, Track, day};
use tracked::{Steps, Tracked};

/// The histories that a site has, for the pages that link to them.
pub struct Histories {
    /// From the top of the site, each ending in a slash.
    folders: Vec<String>,
    /// Of those that have a trend.
    cards: Vec<Option<Html>>,
    /// By a run's slug, the place of its history.
    places: HashMap<String, usize>,
}

impl Histories {
    pub fn folders(&self) -> impl Iterator<Item = String> {
        self.folders.iter().cloned()
    }

    pub fn folder_of(&self, slug: &str) -> Option<&str> {
        Some(&self.folders[*self.places.get(slug)?])
    }

    /// The trends of the histories that these runs are in, for a page that lies two folders deep.
    pub fn cards(&self, runs: &[&Subject]) -> Option<Html> {
        let places: BTreeSet<usize> = runs.iter().filter_map(|run| self.places.get(&run.slug).copied()).collect();
        let cards: String = places.iter().filter_map(|place| Some(self.cards[*place].as_ref()?.0.as_str())).collect();
        (!cards.is_empty()).then(|| Html(format!("<div class=\"cards panels\">{cards}</div>")))
    }
}

/// Gives `save` the folder and page for every history, and then their list.
/// A history needs runs on two days.
pub fn histories(
    site: &Site,
    runs: &[&Subject],
    slug: Slug,
    save: impl Fn(&str, String) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<Histories> {
    let mut by_title = BTreeMap::<String, Vec<&Subject>>::new();
    for (title, subject) in runs.iter().filter_map(|subject| Some((address::title_of(subject)?, *subject))) {
        by_title.entry(title).or_default().push(subject);
    }
    by_title.retain(|_, runs| runs.iter().any(|subject| day(subject) != day(runs[0])));
    let histories: Vec<History> =
        by_title.into_par_iter().map(|(title, runs)| History::of(title, runs, slug)).collect();
    let write = |history: &History| {
        save(&history.folder, history.page(site, &history.folder)?)?;
        history.trending().next().map(|_| history.card("../../")).transpose()
    };
    let cards = histories.par_iter().map(write).collect::<anyhow::Result<_>>()?;
    save("history/", list(site, &histories)?)?;
    let places = histories.iter().enumerate();
    let places = places.flat_map(|(place, history)| history.runs.iter().map(move |run| (run.slug.clone(), place)));
    let folders = histories.iter().map(|history| history.folder.clone()).collect();
    Ok(Histories { folders, cards, places: places.collect() })
}

fn list(site: &Site, histories: &[History]) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "history-index.html")]
    struct Page<'a> {
        frame: Frame<'a>,
        cards: Vec<Html>,
    }
    finish(&Page {
        frame: Frame::new(site, "history/", "History", "How each setup's speed changed over time."),
        cards: histories.iter().map(|history| history.card("../")).collect::<anyhow::Result<_>>()?,
    })
}

struct History<'a> {
    title: String,
    folder: String,
    /// Oldest first.
    runs: Vec<&'a Subject>,
    /// The most recently measured first.
    tracks: Vec<Track<'a>>,
}

impl<'a> History<'a> {
    fn of(title: String, mut runs: Vec<&'a Subject>, slug: Slug) -> Self {
        runs.sort_by(|a, b| a.run.date.cmp(&b.run.date).then_with(|| human::natural_order(&a.name, &b.name)));
        let folder = address::folder_of(runs[0], slug).unwrap_or_default();
        let facts: Vec<_> = runs.par_iter().map(|subject| analysis::facts(&subject.run, &subject.grid)).collect();
        let with_files: Vec<_> = facts.iter().zip(&runs).map(|(facts, run)| (&facts[..], run.name.as_str())).collect();
        let tracks = analysis::series(&with_files).iter().map(|series| Track::of(series, &runs, &facts)).collect();
        Self { title, folder, runs, tracks }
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

    fn card(&self, root: &str) -> anyhow::Result<Html> {
        #[derive(Template)]
        #[template(path = "parts/history-card.html")]
        struct Card<'a> {
            history: &'a History<'a>,
            root: &'a str,
        }
        Ok(Html(Card { history: self, root }.render()?))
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
