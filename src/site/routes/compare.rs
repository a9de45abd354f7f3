//! The comparisons and histories.

use super::run::{LeftOut, Prepared, matrix_files};
use crate::catalog::{self, Candidate, Catalog, ComparisonSettings, Problem, Severity};
use crate::render::pages::{self, ComparisonLink, Histories, Shard, Site};
use crate::render::{MatrixFiles, Subject};
use crate::site::output::{File, Output};

/// Returns the folders of the pages, for the sitemap.
pub fn comparisons(
    site: &Site,
    catalog: &Catalog,
    runs: &[Prepared],
    drafts: &[LeftOut],
    shards: &[Shard],
    output: &Output,
    problems: &mut Vec<Problem>,
) -> anyhow::Result<Vec<String>> {
    let shown =
        runs.iter().map(|run| Candidate { slug: &run.subject.slug, aliases: &run.aliases, run: Some(&run.subject) });
    let hidden = drafts.iter().map(|draft| Candidate { slug: &draft.slug, aliases: &draft.aliases, run: None });
    let candidates: Vec<_> = shown.chain(hidden).collect();
    let mut links = Vec::new();
    for settings in &catalog.site.comparisons {
        match settings.runs_among(&candidates) {
            Ok(runs) => links.push(comparison(site, settings, &runs, output)?),
            Err(message) => {
                problems.push(Problem {
                    path: catalog.root.join("speedmatrix.toml"),
                    severity: Severity::Damaged,
                    message,
                });
            }
        }
    }
    output.put("compare", &[File::new("index.html", pages::compare_index(site, &links, shards)?)])?;
    Ok(links.iter().map(|link| format!("compare/{}/", link.slug)).collect())
}

fn comparison(
    site: &Site,
    settings: &ComparisonSettings,
    runs: &[&Subject],
    output: &Output,
) -> anyhow::Result<ComparisonLink> {
    let link = ComparisonLink::new(&settings.slug, &settings.name, runs);
    let mut files = vec![File::new("index.html", pages::comparison(site, &link, runs)?)];
    files.extend(matrix_files(&MatrixFiles::of_comparison(&settings.name, runs))?);
    output.put(&format!("compare/{}", link.slug), &files)?;
    Ok(link)
}

pub fn histories(site: &Site, runs: &[&Subject], output: &Output) -> anyhow::Result<Histories> {
    let save = |folder: &str, html| output.put(folder.trim_end_matches('/'), &[File::new("index.html", html)]);
    pages::histories(site, runs, catalog::slug_with_fingerprint, save)
}
