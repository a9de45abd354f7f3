//! The pages of models and machines, and the front page.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::analysis::lineup::{Contender, between_machines, contenders};
use crate::analysis::study::Source;
use crate::catalog::Catalog;
use crate::render::Subject;
use crate::render::lineup::{self, Beside, Card, Report, Topic};
use crate::render::pages::{Histories, Html, Site};
use crate::render::study::{SiteStudies, SiteStudy, Summaries};
use crate::site::output::{File, Output};

/// All that these pages are made from.
pub struct Inputs<'a> {
    pub site: &'a Site,
    pub catalog: &'a Catalog,
    /// These two have the same runs in the same order.
    pub sources: &'a [Source<'a>],
    pub subjects: &'a [&'a Subject],
    pub site_studies: &'a SiteStudies<'a>,
    pub histories: &'a Histories,
}

impl<'a> Inputs<'a> {
    /// Returns the folders for the sitemap, and the front page, which is written last.
    pub fn write(&self, studies: &Summaries, run_list: Html, output: &Output) -> anyhow::Result<(Vec<String>, String)> {
        let (site, settings) = (self.site, &self.catalog.site);
        let setups = contenders(self.sources);
        let all: Vec<&Contender> = setups.iter().collect();
        let found = self.site_studies.findings().iter().map(|it| (&it.study, Some(page_of(it))));
        let contest = between_machines(&all);
        let of_machines =
            contest.iter().filter(|_| settings.auto_studies).map(|it| (it, Some("machines/index.html".into())));
        let cards = lineup::cards(of_machines.chain(found), &all, self.sources.len());
        let beside = Beside { runs: self.subjects, cards: &cards, history: None };
        let mut folders = vec!["models/".to_owned(), "machines/".to_owned()];
        let [models, machines] =
            [Topic::Model, Topic::Machine].map(|topic| self.write_each(topic, &all, &cards, output));
        let (models, machines) = (models?, machines?);
        folders.extend(models.iter().chain(&machines).map(|(folder, ..)| format!("{folder}/")));

        let glance = Report::of(None, all.clone(), &settings.show);
        let glance_folder = lineup::glance_folder(settings);
        if let Some(folder) = &glance_folder {
            put(output, folder, lineup::site_files(site, folder, &glance, &beside)?)?;
            folders.push(format!("{folder}/"));
        }
        let page = lineup::models_page(site, &glance, &beside, glance_folder.as_deref())?;
        output.put("models", &[File::new("index.html", page)])?;
        let machines: Vec<_> = machines.into_iter().map(|(_, report, runs)| (report, runs)).collect();
        put(output, "machines", lineup::machines_files(site, &machines, contest.as_ref())?)?;

        let opening = match &models[..] {
            [(folder, only, _)] => (only, &beside, Some(folder.as_str())),
            _ => (&glance, &beside, glance_folder.as_deref()),
        };
        Ok((folders, lineup::front_page(site, opening, studies, run_list)?))
    }

    /// Returns the folder, the report and the number of runs of each model or machine.
    fn write_each<'c>(
        &self,
        topic: Topic,
        all: &[&'c Contender<'a>],
        cards_of_all: &[Card],
        output: &Output,
    ) -> anyhow::Result<Vec<(String, Report<'c, 'a>, usize)>> {
        let settings = &self.catalog.site;
        let runs = topic.pages(0..self.sources.len(), |run| topic.name_in(&self.sources[*run].run.setup));
        // The site's finding of the same name may be about more runs, and have another winner.
        let extent = |it: &SiteStudy| (it.slug.clone(), it.study.runs().count());
        let published: HashSet<_> = self.site_studies.studies.iter().map(extent).collect();
        let write = |(folder, setups): (String, Vec<&'c Contender<'a>>)| {
            let own = runs.get(&folder).map_or(&[][..], Vec::as_slice);
            let own_cards = (own.len() < self.sources.len()).then(|| {
                let sources: Vec<Source> = own.iter().map(|run| self.sources[*run].clone()).collect();
                let found = SiteStudies::findings_among(settings, &sources);
                let page = |it: &SiteStudy| published.contains(&extent(it)).then(|| page_of(it));
                lineup::cards(found.iter().map(|it| (&it.study, page(it))), &setups, own.len())
            });
            let subjects: Vec<&Subject> = own.iter().map(|run| self.subjects[*run]).collect();
            let cards = own_cards.as_deref().unwrap_or(cards_of_all);
            let beside = Beside { runs: &subjects, cards, history: self.histories.cards(&subjects) };
            let report = Report::of(Some(topic), setups, &settings.show);
            put(output, &folder, lineup::site_files(self.site, &folder, &report, &beside)?)?;
            Ok((folder, report, own.len()))
        };
        topic.pages(all.iter().copied(), |setup| topic.name_of(setup)).into_par_iter().map(write).collect()
    }
}

fn page_of(site_study: &SiteStudy) -> String {
    format!("studies/{}/index.html", site_study.slug)
}

fn put(output: &Output, folder: &str, files: Vec<(&str, Vec<u8>)>) -> anyhow::Result<()> {
    output.put(folder, &files.into_iter().map(|(name, bytes)| File::new(name, bytes)).collect::<Vec<_>>())
}
