//! The files of one run.

use std::collections::BTreeMap;

use crate::analysis::Targets;
use crate::catalog::{Entry, Picture};
use crate::formats;
use crate::render::pages::{self, Illustration, Site};
use crate::render::{self, MatrixFiles, Subject};
use crate::site::output::{File, Output};

/// A run that is read, and waits for the studies that its page links to.
pub struct Prepared {
    pub subject: Subject,
    pub aliases: Vec<String>,
    targets: Targets,
    pictures: Vec<Picture>,
}

impl Prepared {
    pub fn of(entry: Entry) -> Self {
        let targets =
            Targets::new(entry.targets.min_tok_s, entry.targets.max_ttft).with_statistic(entry.targets.statistic);
        let subject = Subject::new(entry.slug, entry.name, entry.run);
        Self { subject, aliases: entry.aliases, targets, pictures: entry.pictures }
    }
}

/// The names of a run that is left out, to explain a comparison that lists it.
pub struct LeftOut {
    pub slug: String,
    pub aliases: Vec<String>,
}

/// The folder of the run whose page this file is.
pub fn run_of_page(file: &str) -> Option<&str> {
    file.strip_suffix("index.html").filter(|folder| folder.starts_with("runs/"))
}

/// All that a run's files are made from.
pub struct Inputs<'a> {
    pub site: &'a Site,
    pub run: &'a Prepared,
    /// The name and slug of each study that the run stands in.
    pub studies: &'a [(String, String)],
    /// The folder of its history.
    pub history: Option<&'a str>,
    /// What tells it from the other runs of its model.
    pub label: &'a str,
}

impl Inputs<'_> {
    pub fn write(&self, output: &Output) -> anyhow::Result<()> {
        let Self { site, run: Prepared { subject, targets, pictures, .. }, studies, history, label } = *self;
        let folder = format!("runs/{}", subject.slug);
        let matrix = MatrixFiles::of(subject);
        let shown = pictures.iter().map(|picture| Illustration { target: &picture.link, file: &picture.name });
        let beside = pages::Beside { frame_height: matrix.frame_height(), pictures: shown.collect(), studies, history };
        let mut files = vec![
            File::new("index.html", pages::run(site, subject, *targets, &beside)?),
            File::new("data.json", formats::to_json(&subject.run)),
            File::new("data.csv", render::csv(std::slice::from_ref(subject))?),
            File::new("badge.svg", render::badge(subject, label)?),
        ];
        files.extend(matrix_files(&matrix)?);
        files.extend(copies(pictures)?);
        if site.base_url.is_some() {
            let card = matrix.card();
            let drawn = output.existing(&folder, "card.png").filter(|png| card.is_drawn_in(png));
            files.push(File::new("card.png", drawn.map_or_else(|| card.draw(), Ok)?));
        }
        output.put(&folder, &files)
    }
}

/// Notes may name one picture in several ways.
fn copies(pictures: &[Picture]) -> anyhow::Result<Vec<File>> {
    let by_name: BTreeMap<_, _> = pictures.iter().map(|picture| (&picture.name, picture)).collect();
    let copy = |(name, picture): (&String, &Picture)| {
        let content = picture.content().map_err(|why| anyhow::anyhow!("{}: {why}", picture.path.display()))?;
        Ok(File::new(name, content))
    };
    by_name.into_iter().map(copy).collect()
}

pub fn matrix_files(matrix: &MatrixFiles) -> anyhow::Result<[File; 3]> {
    Ok([
        File::new("matrix.md", matrix.markdown()),
        File::new("matrix.svg", matrix.svg()?),
        File::new("embed.html", matrix.embed_page()?),
    ])
}
