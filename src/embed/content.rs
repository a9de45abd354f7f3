//! What goes between a pair of markers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::request::{Form, Pick, Request};
use super::sources::{Source, Sources};
use crate::analysis::Trim;
use crate::analysis::study::Plan;
use crate::catalog::{self, Candidate, Entry};
use crate::model::{Metric, Text};
use crate::render::lineup::{self, Report, Topic};
use crate::render::study::{SiteStudies, StudyInputs};
use crate::render::{self, Format, Look, Subject};

/// An export, with what to call it if it becomes an image.
struct Export {
    bytes: Vec<u8>,
    slug: String,
    title: String,
}

pub fn of(request: &Request, document: &Path, sources: &mut Sources, images: &mut Images) -> anyhow::Result<String> {
    let path = document.with_file_name(&request.path);
    let format = match request.form {
        Form::Markdown => Format::Markdown,
        Form::Svg | Form::Chart => Format::Svg,
        Form::Html => Format::Html,
    };
    let metric = request.metric.unwrap_or(Metric::TOTAL);
    let export = match &request.pick {
        Pick::All if path.is_dir() => summary(&*sources.at(&path)?, request, format)?,
        Pick::All => matrices(&sources.runs_of_file(&path)?, format, request)?,
        Pick::Run(name) if path.is_dir() => matrices(&named(&sources.at(&path)?.entries, name)?, format, request)?,
        Pick::Run(name) => matrices(&named(&sources.runs_of_file(&path)?, name)?, format, request)?,
        Pick::Study(_) | Pick::Page(..) => study(&*sources.at(&path)?, request, format)?,
        Pick::Comparison(_) if request.is_compact || !request.trim.is_empty() => {
            bail!("a comparison is shown whole; remove `compact`, `phase`, `context` and `concurrency`, or use a study")
        }
        Pick::Comparison(_) if path.is_file() => {
            bail!("`compare` takes runs from several files, so name the results folder in place of this file")
        }
        Pick::Comparison(name) => comparison(&*sources.at(&path)?, name, format, metric)?,
    };
    if format != Format::Svg {
        return Ok(String::from_utf8(export.bytes)?);
    }
    let stem = document.file_stem().unwrap_or_default().to_string_lossy();
    let stem: String = stem.chars().map(|c| if c.is_alphanumeric() || c == '_' { c } else { '-' }).collect();
    let kind = match (&request.pick, request.form) {
        (Pick::Study(_) | Pick::Page(..), Form::Chart) => "chart".into(),
        (Pick::Study(_) | Pick::Page(..), _) => "table".into(),
        _ => metric.key().replace(':', "-"),
    };
    let name = images.add(document, &format!("{stem}-{}-{kind}", export.slug), export.bytes);
    Ok(format!("![{}]({name})", alternative_text(&export.title)))
}

fn subject(entry: &Entry) -> Subject {
    Subject::new(entry.slug.clone(), entry.name.clone(), entry.run.clone())
}

/// Without the runs of which the marker wants no cell.
fn trimmed<'a>(entries: impl Iterator<Item = &'a Entry>, trim: &Trim) -> anyhow::Result<Vec<Subject>> {
    let mut entries: Vec<Entry> = entries.cloned().collect();
    if !trim.is_empty() {
        trim.apply(&mut entries.iter_mut().map(|entry| &mut entry.run).collect::<Vec<_>>())
            .map_err(anyhow::Error::msg)?;
    }
    let left = entries.into_iter().filter(|entry| !entry.run.measurements.is_empty());
    Ok(left.map(|entry| Subject::new(entry.slug, entry.name, entry.run)).collect())
}

fn matrices(entries: &[Entry], format: Format, request: &Request) -> anyhow::Result<Export> {
    let subjects = trimmed(entries.iter(), &request.trim)?;
    let first = subjects.first().context("it holds no run")?;
    let look = Look { metric: request.metric.unwrap_or(Metric::TOTAL), is_compact: request.is_compact };
    let title = format!("{}: {}", first.title(), look.metric.name());
    Ok(Export { bytes: render::export(&subjects, format, look)?, slug: first.slug.clone(), title })
}

fn summary(source: &Source, request: &Request, format: Format) -> anyhow::Result<Export> {
    let subjects = trimmed(source.entries.iter().filter(|entry| !entry.draft), &request.trim)?;
    let first = subjects.first().context("every run in the folder is a draft")?;
    ensure!(
        request.metric.is_none(),
        "a folder's table has no `metric`. For a matrix, name a file, or a run as in `run={}`",
        first.slug
    );
    Ok(Export {
        bytes: render::export_linked_summary(
            &subjects,
            format,
            source.catalog.site.base_url.as_deref(),
            request.is_compact,
        )?,
        slug: "runs".into(),
        title: "Speed of each run".into(),
    })
}

fn study(source: &Source, request: &Request, format: Format) -> anyhow::Result<Export> {
    let published = source.entries.iter().filter(|entry| !entry.draft);
    let runs: Vec<_> = published.map(|entry| (StudyInputs::of(entry), subject(entry))).collect();
    let sources: Vec<_> = runs.iter().map(|(study_inputs, subject)| study_inputs.source(subject)).collect();
    let settings = &source.catalog.site;
    let report = |wanted| {
        Report::asked(&sources, wanted, &settings.show, |report| {
            let bytes = match request.form {
                Form::Chart => lineup::export_chart(report, format)?,
                _ => lineup::export(report, format, request.is_compact)?,
            };
            Ok(Export { bytes, slug: Topic::slug(&report.title), title: report.title.clone() })
        })
    };
    let is_plain = request.change(Plan::default()) == Ok(Plan::default());
    let name = match &request.pick {
        Pick::Page(topic, name) => return report(Some((*topic, name))),
        Pick::Study(Some(name)) if is_plain && SiteStudies::is_glance(settings, name) => return report(None),
        Pick::Study(name) => name.as_deref(),
        _ => None,
    };
    let study =
        SiteStudies::adapted(settings, &sources, name, |plan| request.change(plan)).map_err(anyhow::Error::msg)?;
    let bytes = match request.form {
        Form::Chart => render::study::export_chart(&study, format)?,
        _ => render::study::export(&study, format, request.is_compact)?,
    };
    let title = Text::new(&study.plan.name).to_string();
    Ok(Export { bytes, slug: catalog::slug_of_title(&title), title })
}

fn comparison(source: &Source, name: &str, format: Format, metric: Metric) -> anyhow::Result<Export> {
    let listed =
        source.catalog.site.comparisons.iter().find(|listed| listed.name.as_str() == name || listed.slug == name);
    let listed = listed.with_context(|| format!("the settings have no `[[compare]]` named `{name}`"))?;
    let candidates: Vec<_> = (source.entries.iter())
        .map(|entry| Candidate { slug: &entry.slug, aliases: &entry.aliases, run: (!entry.draft).then_some(entry) })
        .collect();
    let subjects: Vec<Subject> =
        listed.runs_among(&candidates).map_err(anyhow::Error::msg)?.into_iter().map(subject).collect();
    let bytes =
        render::export_comparison(Some(&listed.name), &subjects.iter().collect::<Vec<_>>(), format, Some(metric))?;
    Ok(Export { bytes, slug: listed.slug.clone(), title: format!("{}: {}", listed.name, metric.name()) })
}

/// At least one. A slug means its own run, even where it is also the name of a file of several.
fn named(entries: &[Entry], name: &str) -> anyhow::Result<Vec<Entry>> {
    let by_slug = entries.iter().find(|entry| entry.slug == name);
    let by_alias = || entries.iter().filter(|entry| entry.aliases.iter().any(|alias| alias == name)).cloned().collect();
    let found: Vec<Entry> = by_slug.map_or_else(by_alias, |entry| vec![entry.clone()]);
    let example = entries.first().map_or("", |entry| &entry.slug);
    ensure!(!found.is_empty(), "there is no run `{name}` under this path. Name one by its slug, such as `{example}`");
    Ok(found)
}

/// Renderers differ on escapes in an image's text, so what might need one is left out.
fn alternative_text(title: &str) -> String {
    let plain = title.replace(|c: char| c.is_ascii_punctuation() && !"-.,:/+=%".contains(c), " ");
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The images that markers need, by path.
#[derive(Default)]
pub struct Images(BTreeMap<PathBuf, Vec<u8>>);

impl Images {
    /// Returns the file's name, numbered if another image has the plain one.
    fn add(&mut self, beside: &Path, stem: &str, image: Vec<u8>) -> String {
        let (mut name, mut number) = (format!("{stem}.svg"), 1);
        while self.0.get(&beside.with_file_name(&name)).is_some_and(|other| *other != image) {
            number += 1;
            name = format!("{stem}-{number}.svg");
        }
        self.0.insert(beside.with_file_name(&name), image);
        name
    }

    pub fn into_files(self) -> BTreeMap<PathBuf, Vec<u8>> {
        self.0
    }
}
