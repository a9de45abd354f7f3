//! Runs of one model, hardware and engine over time, with a series for each setup.

mod address;
mod steps;
mod tracked;
mod trends;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use askama::Template;
use rayon::prelude::*;

use super::{Frame, Site, assets, finish};
use crate::analysis;
use crate::model::{Role, Run, human, key};
use crate::render::Subject;
use crate::render::chart::Chart;
use crate::render::markdown::Html;
use crate::render::sheet::comparison::changes;
use address::Slug;
use steps::{Track, day};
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

/// Gives `save` the folder and page of every history, and then of their list.
pub fn histories(
    site: &Site,
    runs: &[&Subject],
    slug: Slug,
    save: impl Fn(&str, String) -> anyhow::Result<()> + Sync,
) -> anyhow::Result<Histories> {
    let mut groups = BTreeMap::<_, Vec<&Subject>>::new();
    for subject in runs.iter().filter(|subject| subject.run.date.is_some()) {
        groups.entry(address::group_of(subject)).or_default().push(subject);
    }
    groups.retain(|_, runs| runs.iter().any(|subject| day(subject) != day(runs[0])));
    let mut histories: Vec<History> = groups.into_par_iter().filter_map(|(_, runs)| History::of(runs)).collect();
    histories.sort_by_key(|history| history.runs[0].run.date);
    let mut taken = BTreeSet::new();
    for history in &mut histories {
        let oldest = history.runs[0];
        history.folder = address::folder_of(oldest, slug, "");
        if !taken.insert(history.folder.clone()) {
            history.folder = address::folder_of(oldest, slug, &oldest.slug);
        }
    }
    histories.sort_by(|a, b| human::natural_order(&a.title, &b.title));
    for alike in histories.chunk_by_mut(|a, b| a.title == b.title) {
        let labels = analysis::labels_of_groups(&alike.iter().map(History::recorded).collect::<Vec<_>>());
        for (history, label) in alike.iter_mut().zip(labels).filter(|(_, label)| !label.parts.is_empty()) {
            history.title += &format!(" · {}", label.setup());
        }
    }
    let write = |history: &History| {
        save(&history.folder, history.page(site)?)?;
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
        without_trend: Vec<&'a History<'a>>,
    }
    let (with_trend, without_trend): (Vec<_>, Vec<_>) = histories.iter().partition(|it| it.trending().next().is_some());
    finish(&Page {
        frame: Frame::new(site, "history/", "History", "How each setup's speed changed over time."),
        cards: with_trend.iter().map(|history| history.card("../")).collect::<anyhow::Result<_>>()?,
        without_trend,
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
    /// `None` for runs that are not known to be of one model and machine, unless their names make a series of them.
    fn of(mut runs: Vec<&'a Subject>) -> Option<Self> {
        runs.sort_by(|a, b| a.run.date.cmp(&b.run.date).then_with(|| human::natural_order(&a.name, &b.name)));
        let days = analysis::days(runs.iter().filter_map(|subject| subject.run.date));
        let series = analysis::series(&runs.iter().map(|subject| changes::side(subject)).collect::<Vec<_>>(), &days);
        // What changes along a series cannot name it.
        let lasting = |series: &Vec<usize>| {
            let source = |run: &usize| runs[*run].run.setup.text(key::SOURCE);
            let is_one_source = series.iter().all(|run| source(run) == source(&series[0]));
            let mut setup = runs[series[series.len() - 1]].run.setup.clone();
            setup.retain(
                |param| if param.role() == Role::Source { is_one_source } else { param.role() != Role::Version },
            );
            Run { setup, ..Run::default() }
        };
        let lasting: Vec<Run> = series.iter().map(lasting).collect();
        let labels = analysis::labels(&lasting.iter().collect::<Vec<_>>());
        let tracks =
            series.iter().zip(labels).map(|(series, label)| Track::of(label.to_string(), series, &runs, &days));
        let history = Self { title: address::title_of(&runs), folder: String::new(), tracks: tracks.collect(), runs };
        (address::names_its_subject(history.runs[0]) || history.trending().next().is_some()).then_some(history)
    }

    fn recorded(&self) -> Vec<&'a Run> {
        self.runs.iter().map(|subject| &subject.run).collect()
    }

    fn extent(&self) -> String {
        let days: Vec<String> = self.runs.iter().map(|subject| day(subject)).collect();
        let [first, last] = [days.iter().min(), days.iter().max()].map(|day| day.map_or("", String::as_str));
        let setups = (self.tracks.len() > 1).then(|| format!(" of {}", human::counted(self.tracks.len(), "setup")));
        format!("{}{} from {first} to {last}", human::counted(self.runs.len(), "run"), setups.unwrap_or_default())
    }

    fn trending(&self) -> impl Iterator<Item = &Track<'a>> {
        self.tracks.iter().filter(|track| !track.trends.cells.is_empty())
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

    fn page(&self, site: &Site) -> anyhow::Result<String> {
        #[derive(Template)]
        #[template(path = "history.html")]
        struct Page<'a> {
            frame: Frame<'a>,
            unknown: String,
            trending: Vec<&'a Track<'a>>,
            charts: Vec<Chart>,
            tables: Vec<Steps<'a>>,
        }
        let cells = Tracked::of(&self.runs, &self.tracks);
        let (repeated, single): (Vec<&Track>, Vec<&Track>) = self.tracks.iter().partition(|track| track.spans_days());
        let heading =
            |track: &Track| if track.label.is_empty() { "Steps".into() } else { format!("Steps: {}", track.label) };
        let mut tables: Vec<Steps> =
            repeated.iter().map(|track| cells.table(heading(track), &[track], false)).collect();
        tables.extend((!single.is_empty()).then(|| cells.table("Measured on one day".into(), &single, true)));
        let unknown = [("model", self.runs[0].model().is_none()), ("machine", self.runs[0].hardware().is_none())];
        let unknown: Vec<&str> = unknown.into_iter().filter_map(|(what, lacks)| lacks.then_some(what)).collect();
        let frame = Frame::new(site, &self.folder, &self.title, self.extent());
        finish(&Page {
            frame: Frame { script: Some(&assets::HISTORY_SCRIPT), ..frame },
            unknown: unknown.join(" or "),
            trending: self.trending().collect(),
            charts: cells.tracked.iter().filter_map(|at| cells.chart(*at, &repeated)).collect(),
            tables,
        })
    }
}
