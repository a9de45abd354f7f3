//! A study's page, and the list of studies.

use askama::Template;
use pulldown_cmark::HeadingLevel;

use super::notes;
use super::site_studies::{SiteStudies, SiteStudy};
use super::switches::{self, Switch};
use super::view::{Tab, View};
use super::wording::Wording;
use crate::model::{human, key};
use crate::render::chart::Chart;
use crate::render::markdown::{self, Html};
use crate::render::pages::share::Share;
use crate::render::pages::{Frame, Site, assets, finish, table};

const ROWS_ON_FRONT: usize = 8;

#[derive(Template)]
#[template(path = "study.html")]
struct Page<'a> {
    frame: Frame<'a>,
    slug: &'a str,
    view: &'a View,
    panels: Vec<Panel<'a>>,
    common: Vec<(String, String)>,
    notes: Option<Html>,
}

/// All that the page shows of one tab.
struct Panel<'a> {
    tab: &'a Tab,
    switches: Vec<Switch>,
    table: Html,
    charts: &'a [Chart],
    /// The name of a winner, and how it was launched.
    command: Option<(String, String)>,
    suffix: String,
    share: Share,
}

/// What the page needs to know of a tab's files.
pub struct TabFiles {
    /// Ends their names, before the extension.
    pub suffix: String,
    pub frame_height: u32,
}

pub fn page(
    site: &Site,
    site_study: &SiteStudy,
    words: &Wording,
    view: &View,
    charts: &[Vec<Chart>],
    files: Vec<TabFiles>,
) -> anyhow::Result<String> {
    let answer = view.tabs.first().map(|tab| tab.answer.text()).unwrap_or_default();
    let frame = Frame::new(site, format!("studies/{}/", site_study.slug), view.heading(), answer);
    let mut panels = Vec::new();
    for (place, ((tab, switches), files)) in view.tabs.iter().zip(switches::all(words)).zip(files).enumerate() {
        let TabFiles { suffix, frame_height } = files;
        let only = if suffix.is_empty() { String::new() } else { format!(" tab={}", tab.slug) };
        let marker = format!("{} study={}{only}", site.results, site_study.slug);
        let [image, embed] = [format!("table{suffix}.svg"), format!("embed{suffix}.html")];
        let share = Share::new(&frame, [&image, &embed], frame_height, Some(marker));
        panels.push(Panel {
            tab,
            switches,
            table: table::html(&tab.table, "", frame.root())?,
            charts: &charts[place],
            command: winning_command(words, place),
            share: Share { anchor: format!("embed{suffix}"), ..share },
            suffix,
        });
    }
    finish(&Page {
        frame: Frame { script: Some(&assets::STUDY_SCRIPT), ..frame },
        slug: &site_study.slug,
        view,
        panels,
        common: notes::common(words),
        notes: view.own_notes.as_ref().map(|notes| markdown::to_html(notes, HeadingLevel::H3)),
    })
}

/// `None` unless all the figures of the tab's first leader come from one command.
fn winning_command(words: &Wording, tab: usize) -> Option<(String, String)> {
    let (table, verdicts) = &words.study.tables[tab];
    let standing = verdicts.standings.first()?;
    let leader = standing.ranks.first().filter(|rank| rank.leads)?;
    let own = standing.contests.iter().flatten().filter(|entrant| entrant.place == leader.place);
    let runs = own.map(|entrant| words.space().sources[table.slots[&entrant.slot].entry.run()].run);
    let mut commands = runs.map(|run| run.setup.text(key::LAUNCH_COMMAND));
    let command = commands.next()?.filter(|first| commands.all(|other| other == Some(*first)))?;
    Some((words.name(&words.study.competing().1, &leader.place), command.to_string()))
}

/// A study in brief, which outlives the runs that it was made from.
pub struct Summary {
    slug: String,
    pub(in crate::render) view: View,
    pub(in crate::render) chart: Option<Chart>,
    rows: usize,
}

impl Summary {
    pub(super) fn of(site_study: &SiteStudy, mut view: View, chart: Option<Chart>) -> Self {
        view.tabs.truncate(2);
        view.tabs.iter_mut().for_each(|tab| tab.table.cut_to(ROWS_ON_FRONT));
        let rows = site_study.study.tables.first().map_or(0, |(table, _)| table.rows.len());
        Self { slug: site_study.slug.clone(), view, chart, rows }
    }

    pub fn folder(&self) -> String {
        format!("studies/{}/", self.slug)
    }

    pub fn link_text(&self) -> String {
        match self.rows > ROWS_ON_FRONT {
            true => format!("All {} rows", human::count(self.rows as u64)),
            false => "Chart and embed".into(),
        }
    }
}

/// The finished studies of a site.
#[derive(Default)]
pub struct Summaries {
    pub studies: Vec<Summary>,
    /// How many of them, from the first on, the settings ask for.
    pub asked: usize,
    pub first_leads: bool,
}

impl Summaries {
    pub fn new(site_studies: &SiteStudies, studies: Vec<Summary>) -> Self {
        Self { studies, asked: site_studies.asked, first_leads: site_studies.first_leads }
    }

    pub fn index(&self, site: &Site) -> anyhow::Result<String> {
        #[derive(Template)]
        #[template(path = "study-index.html")]
        struct Page<'a> {
            frame: Frame<'a>,
            studies: Vec<&'a Summary>,
        }
        let frame = Frame::new(site, "studies/", "Studies", "Which model, machine or setting is fastest.");
        finish(&Page { frame, studies: self.studies.iter().collect() })
    }
}
