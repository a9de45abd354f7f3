//! The files of the studies.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::analysis::study::Source;
use crate::catalog::{Catalog, FOLDER_FILE, Problem, Severity};
use crate::model::Text;
use crate::render::pages::Site;
use crate::render::study::{self, Shelf, Shelved, Summaries};
use crate::site::output::{File, Output};

/// By a run's slug, the name and slug of each study that it stands in.
pub type Links = HashMap<String, Vec<(String, String)>>;

pub fn plan<'a>(catalog: &Catalog, sources: &[Source<'a>], problems: &mut Vec<Problem>) -> (Shelf<'a>, Links) {
    let shelf = Shelf::of(&catalog.site, sources);
    let damage = |message: &String| Problem {
        path: catalog.root.join(FOLDER_FILE),
        severity: Severity::Damaged,
        message: message.clone(),
    };
    problems.extend(shelf.faults.iter().map(damage));
    for Shelved { study, .. } in &shelf.studies[..shelf.asked] {
        let name = Text::new(&study.plan.name);
        let advice =
            |advice| Problem { severity: Severity::Advice, ..damage(&format!("[[study]] \"{name}\": {advice}")) };
        problems.extend(study::advice(study).into_iter().map(advice));
    }
    let mut links = Links::new();
    for Shelved { slug, study } in &shelf.studies {
        let name = Text::new(&study.plan.name).to_string();
        study.runs().for_each(|run| links.entry(run.slug.into()).or_default().push((name.clone(), slug.clone())));
    }
    (shelf, links)
}

pub fn write(site: &Site, shelf: &Shelf, output: &Output) -> anyhow::Result<Summaries> {
    let write = |shelved: &Shelved| {
        let (files, summary) = study::site_files(site, shelved)?;
        let files: Vec<File> = files.into_iter().map(|(name, bytes)| File::new(&name, bytes)).collect();
        output.put(&format!("studies/{}", shelved.slug), &files)?;
        anyhow::Ok(summary)
    };
    let mut studies: Vec<_> = shelf.studies.par_iter().map(write).collect::<anyhow::Result<_>>()?;
    studies.truncate(shelf.listed().len());
    let summaries = Summaries::new(shelf, studies);
    output.put("studies", &[File::new("index.html", summaries.index(site)?)])?;
    Ok(summaries)
}
