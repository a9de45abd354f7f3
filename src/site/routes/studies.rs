//! The files of the studies.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::analysis::study::Source;
use crate::catalog::{Catalog, FOLDER_FILE, Problem, Severity};
use crate::model::Text;
use crate::render::pages::Site;
use crate::render::study::{self, SiteStudies, SiteStudy, Summaries};
use crate::site::output::{File, Output};

/// By a run's slug, the name and slug of each study that it stands in.
pub type Links = HashMap<String, Vec<(String, String)>>;

pub fn plan<'a>(catalog: &Catalog, sources: &[Source<'a>], problems: &mut Vec<Problem>) -> (SiteStudies<'a>, Links) {
    let site_studies = SiteStudies::of(&catalog.site, sources);
    let damage = |message: &String| Problem {
        path: catalog.root.join(FOLDER_FILE),
        severity: Severity::Damaged,
        message: message.clone(),
    };
    problems.extend(site_studies.faults.iter().map(damage));
    for SiteStudy { study, .. } in &site_studies.studies[..site_studies.asked] {
        let name = Text::new(&study.plan.name);
        let advice =
            |advice| Problem { severity: Severity::Advice, ..damage(&format!("[[study]] \"{name}\": {advice}")) };
        problems.extend(study::advice(study).into_iter().map(advice));
    }
    let mut links = Links::new();
    for SiteStudy { slug, study } in &site_studies.studies {
        let name = Text::new(&study.plan.name).to_string();
        study.runs().for_each(|run| links.entry(run.slug.into()).or_default().push((name.clone(), slug.clone())));
    }
    (site_studies, links)
}

pub fn write(site: &Site, site_studies: &SiteStudies, output: &Output) -> anyhow::Result<Summaries> {
    let write = |site_study: &SiteStudy| {
        let (files, summary) = study::site_files(site, site_study)?;
        let files: Vec<File> = files.into_iter().map(|(name, bytes)| File::new(&name, bytes)).collect();
        output.put(&format!("studies/{}", site_study.slug), &files)?;
        anyhow::Ok(summary)
    };
    let mut studies: Vec<_> = site_studies.studies.par_iter().map(write).collect::<anyhow::Result<_>>()?;
    studies.truncate(site_studies.listed().len());
    let summaries = Summaries::new(site_studies, studies);
    output.put("studies", &[File::new("index.html", summaries.index(site)?)])?;
    Ok(summaries)
}
