//! Which files the site has. These paths are promised: they may be added to, never moved.

mod compare;
mod lineups;
mod run;
mod studies;

use rayon::prelude::*;

pub use run::{LeftOut, run_of_page};

use super::output::{File, Output};
use crate::catalog::{Catalog, Entry, Problem};
use crate::model::Setup;
use crate::render::pages::assets::{self, Asset};
use crate::render::pages::{self, Site};
use crate::render::study::StudyInputs;
use crate::render::{self, Subject};

/// A run that is read. Its page waits for the studies that it links to.
pub struct Prepared(StudyInputs, run::Prepared);

impl Prepared {
    pub fn of(entry: Entry) -> Self {
        Self(StudyInputs::of(&entry), run::Prepared::of(entry))
    }

    pub fn setup(&self) -> &Setup {
        &self.1.subject.run.setup
    }
}

/// What a site is made from.
pub struct Content<'a> {
    pub site: &'a Site,
    pub catalog: &'a Catalog,
    pub runs: Vec<Prepared>,
    pub drafts: &'a [LeftOut],
    /// Where the 404 page leads.
    pub home: Option<&'a str>,
}

/// The index comes last, so that it never links to a missing page. `on_run` is called as each run is written.
pub fn write(
    content: Content,
    output: &Output,
    problems: &mut Vec<Problem>,
    on_run: impl Fn() + Sync,
) -> anyhow::Result<()> {
    let Content { site, catalog, runs, drafts, home } = content;
    let (study_inputs, runs): (Vec<_>, Vec<_>) =
        runs.into_iter().map(|Prepared(study_inputs, run)| (study_inputs, run)).unzip();
    let sources: Vec<_> =
        study_inputs.iter().zip(&runs).map(|(study_inputs, run)| study_inputs.source(&run.subject)).collect();
    let subjects: Vec<&Subject> = runs.iter().map(|run| &run.subject).collect();
    let originals = subjects.iter().zip(&study_inputs).filter(|(_, inputs)| !inputs.is_duplicate);
    let originals: Vec<&Subject> = originals.map(|(subject, _)| *subject).collect();
    let ((site_studies, links), histories) =
        rayon::join(|| studies::plan(catalog, &sources, problems), || compare::histories(site, &originals, output));
    let histories = histories?;
    let labels = render::badge_labels(&subjects);
    let inputs = runs.iter().zip(&labels).map(|(run, label)| run::Inputs {
        label,
        site,
        run,
        studies: links.get(&run.subject.slug).map_or(&[][..], Vec::as_slice),
        history: histories.folder_of(&run.subject.slug),
    });
    let inputs: Vec<_> = inputs.collect();
    let lineups = lineups::Inputs {
        site,
        catalog,
        sources: &sources,
        subjects: &subjects,
        site_studies: &site_studies,
        histories: &histories,
    };
    let (about_all, written) = rayon::join(
        || {
            let studies = studies::write(site, &site_studies, output)?;
            let labels = render::labels_among_all(&subjects);
            let shards = pages::shards(&subjects, &labels, |asset| put_asset(asset, output))?;
            let run_list = pages::run_list(&subjects, &labels, &shards)?;
            let mut styles_and_scripts = assets::all().into_iter().chain(&site.stylesheet);
            styles_and_scripts.try_for_each(|asset| put_asset(asset.clone(), output))?;
            anyhow::Ok((lineups.write(&studies, run_list, output)?, studies, shards))
        },
        || output.with_runs(|| inputs.par_iter().try_for_each(|run| run.write(output).map(|()| on_run()))),
    );
    let ((lineups, index), studies, shards) = about_all?;
    written?;

    let comparisons = compare::comparisons(site, catalog, &runs, drafts, &shards, output, problems)?;
    output.put("method", &[File::new("index.html", pages::method(site)?)])?;

    let mut top = vec![File::new(".nojekyll", ""), File::new("404.html", pages::not_found(site, home)?)];
    if let Some(base_url) = &site.base_url {
        let folders = (["", "studies/", "compare/", "history/", "method/"].map(String::from).into_iter())
            .chain(subjects.iter().map(|subject| format!("runs/{}/", subject.slug)))
            .chain(lineups)
            .chain(studies.studies.iter().map(|study| study.folder()))
            .chain(comparisons)
            .chain(histories.folders());
        top.push(File::new("sitemap.xml", pages::sitemap(base_url, &folders.collect::<Vec<_>>())?));
        top.push(File::new("feed.xml", pages::feed(site, base_url, &subjects)?));
    }
    top.push(File::new("index.html", index));
    output.put("", &top)
}

fn put_asset(asset: Asset, output: &Output) -> anyhow::Result<()> {
    let path = asset.path.clone();
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    output.put(folder, &[File::new(name, asset.into_text())])
}
