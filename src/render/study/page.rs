//! A study's page, the list of studies, and what they put on the front page.

use askama::Template;
use pulldown_cmark::HeadingLevel;

use super::chart::{self, Chart};
use super::notes;
use super::shelf::{Shelf, Shelved};
use super::switches::{self, Switch};
use super::view::{TabView, View};
use super::words::Words;
use crate::analysis::study::Study;
use crate::model::human;
use crate::render::markdown::{self, Html};
use crate::render::pages::share::Share;
use crate::render::pages::{Frame, Site, assets, finish};
use crate::render::picture::drawing::{Anchor, Drawing, Stroke};
use crate::render::picture::palette::Paint;
use crate::render::sheet::{Sheet, Tone};

/// The widths of a chart beside another, and on a phone. Scaling one to the other would make its text too small.
const CHART_WIDTHS: [i32; 2] = [520, 320];
const ROWS_ON_FRONT: usize = 8;

#[derive(Template)]
#[template(path = "study.html")]
struct Page<'a> {
    frame: Frame<'a>,
    slug: &'a str,
    view: &'a View,
    /// These two are by tab.
    switches: Vec<Vec<Switch>>,
    charts: Vec<Vec<ChartView>>,
    has_chart_file: bool,
    common: Vec<(String, String)>,
    notes: Option<Html>,
    /// How many rows the page leaves to the CSV.
    rows_left_out: usize,
    share: Share,
}

#[derive(Template)]
#[template(path = "parts/study-chart.html")]
struct ChartView {
    title: String,
    remarks: String,
    sizes: [Drawing; 2],
}

impl ChartView {
    fn of(chart: &Chart) -> Self {
        let sizes = CHART_WIDTHS.map(|width| {
            let mut drawing = Drawing::new(width);
            chart::draw(&mut drawing, chart, 0);
            drawing
        });
        Self { title: chart.title.clone(), remarks: chart.remarks.join(" "), sizes }
    }

    /// `assets/study.css` has a colour for each.
    fn class(paint: &Paint) -> String {
        match paint {
            Paint::Series(number) => format!("c{number}"),
            Paint::Tile(Tone::Best) => "top".into(),
            Paint::Tile(_) => "rest".into(),
            Paint::Rule => "rule".into(),
            Paint::Soft => "soft".into(),
            Paint::Ink | Paint::Card | Paint::On(_) => "ink".into(),
        }
    }
}

pub fn page(
    site: &Site,
    shelved: &Shelved,
    words: &Words,
    (view, sheet): (&View, &Sheet),
    charts: &[Vec<Chart>],
) -> anyhow::Result<String> {
    let study = words.study;
    let answer = view.tabs.first().map(|tab| tab.answer.text()).unwrap_or_default();
    let frame = Frame::new(site, format!("studies/{}/", shelved.slug), view.heading(), answer);
    let marker = format!("results study={}", shelved.slug);
    let rows = |study: &Study| study.tables.iter().map(|(table, _)| table.rows.len()).sum::<usize>();
    finish(&Page {
        share: Share::of_sheet(&frame, sheet, "table.svg", Some(marker)),
        frame: Frame { script: Some(&assets::STUDY_SCRIPT), ..frame },
        slug: &shelved.slug,
        view,
        switches: switches::all(words),
        charts: charts.iter().map(|charts| charts.iter().map(ChartView::of).collect()).collect(),
        has_chart_file: charts.iter().any(|charts| !charts.is_empty()),
        common: notes::common(words),
        notes: view.own_notes.as_ref().map(|notes| markdown::to_html(notes, HeadingLevel::H3)),
        rows_left_out: rows(study) - view.tabs.iter().map(|tab| tab.rows.len()).sum::<usize>(),
    })
}

/// A study in brief, which outlives the runs that it was made from.
pub struct Summary {
    slug: String,
    view: View,
    chart: Option<ChartView>,
    rows: usize,
}

impl Summary {
    pub(super) fn of(shelved: &Shelved, mut view: View, chart: Option<&Chart>) -> Self {
        view.tabs.truncate(2);
        view.tabs.iter_mut().for_each(|tab| tab.shorten(ROWS_ON_FRONT, !shelved.study.is_overview()));
        let rows = shelved.study.tables.first().map_or(0, |(table, _)| table.rows.len());
        Self { slug: shelved.slug.clone(), view, chart: chart.map(ChartView::of), rows }
    }

    pub fn folder(&self) -> String {
        format!("studies/{}/", self.slug)
    }

    fn first_tab(&self) -> Option<&TabView> {
        self.view.tabs.first()
    }

    fn link_text(&self) -> String {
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
    pub overview: Option<Summary>,
    glance: Option<View>,
    first_leads: bool,
}

impl Summaries {
    pub fn new(shelf: &Shelf, studies: Vec<Summary>, overview: Option<Summary>) -> Self {
        let glance =
            shelf.glance.as_ref().filter(|study| study.tables.iter().any(|(_, won)| !won.standings.is_empty()));
        let glance = glance.map(|study| View::of(&Words::of(study), 0));
        Self { studies, overview, glance, first_leads: shelf.first_leads }
    }

    pub fn index(&self, site: &Site) -> anyhow::Result<String> {
        #[derive(Template)]
        #[template(path = "study-index.html")]
        struct Page<'a> {
            frame: Frame<'a>,
            studies: Vec<&'a Summary>,
        }
        let frame = Frame::new(site, "studies/", "Studies", "Which model, machine or setting is fastest.");
        finish(&Page { frame, studies: self.studies.iter().chain(&self.overview).collect() })
    }

    /// What stands above the list of runs; `None` if there is nothing to say.
    pub(in crate::render) fn front(&self) -> anyhow::Result<Option<Html>> {
        #[derive(Template)]
        #[template(path = "parts/study-front.html")]
        struct Front<'a> {
            /// Its answer opens the page.
            lead: &'a View,
            /// Where that is a study's answer, the study, whose table then stands under it.
            study: Option<&'a Summary>,
            overview: Option<&'a Summary>,
            studies: &'a [Summary],
        }
        let overview = self.overview.as_ref();
        let whole = overview.map(|overview| &overview.view).or(self.glance.as_ref());
        let study = self.studies.first().filter(|_| self.first_leads || whole.is_none());
        let Some(lead) = study.map(|study| &study.view).or(whole) else { return Ok(None) };
        let front = Front { lead, study, overview, studies: &self.studies };
        Ok(Some(Html(front.render()?)))
    }

    pub fn front_page(
        &self,
        site: &Site,
        runs: &[&crate::render::Subject],
        shards: &[crate::render::pages::Shard],
    ) -> anyhow::Result<String> {
        crate::render::pages::index_with(site, runs, shards, self.front()?)
    }
}
