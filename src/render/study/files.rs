//! A study in each format.

use anyhow::{bail, ensure};

use super::chart;
use super::data;
use super::page::{self, Summary, TabFiles};
use super::site_studies::SiteStudy;
use super::view::{Tab, View};
use super::wording::Wording;
use crate::analysis::study::Study;
use crate::render::chart::{Chart, draw_titled};
use crate::render::pages::{self, Site};
use crate::render::picture::Picture;
use crate::render::sheet::fold::COLUMN;
use crate::render::{Format, MatrixFiles, lay_out};

pub fn view(study: &Study) -> View {
    View::of(&Wording::of(study))
}

pub fn export(study: &Study, format: Format, is_compact: bool) -> anyhow::Result<Vec<u8>> {
    let view = || View::of(&Wording::of(study));
    match format {
        Format::Csv => data::csv(study),
        Format::Json => data::json(study, &view()),
        _ => lay_out(&[view().sheet().compact_if(is_compact)], format),
    }
}

/// With ANSI colours, folded to `width` columns.
pub fn terminal(study: &Study, is_compact: bool, width: Option<usize>) -> String {
    crate::render::export::terminal::write(&View::of(&Wording::of(study)).sheet().compact_if(is_compact), width)
}

pub fn export_chart(study: &Study, format: Format) -> anyhow::Result<Vec<u8>> {
    let words = Wording::of(study);
    let Some(picture) = first_picture(&View::of(&words), &charts(&words)) else {
        bail!(
            "this study has no chart: no two of its valid cells can be set against each other, or its chart is \"none\""
        );
    };
    ensure!(matches!(format, Format::Svg | Format::Png), "a chart is a picture; use --format svg or png");
    if format == Format::Svg { Ok(picture.svg()?.into()) } else { picture.png() }
}

/// For each tab.
fn charts(words: &Wording) -> Vec<Vec<Chart>> {
    words.study.tables.iter().map(|(table, outcome)| chart::charts(words, table, outcome)).collect()
}

fn first_picture(view: &View, charts: &[Vec<Chart>]) -> Option<Picture> {
    view.tabs.iter().zip(charts).find_map(|(tab, charts)| picture(view, tab, charts))
}

/// A tab's charts, apart from bars that only sum up its lines.
fn picture(view: &View, tab: &Tab, charts: &[Chart]) -> Option<Picture> {
    let charts = charts.chunk_by(|a, b| std::mem::discriminant(&a.marks) == std::mem::discriminant(&b.marks)).next()?;
    let title = view.heading_of(tab);
    let cautions = tab.notes.iter().filter(|note| note.is_caution).map(|note| format!(" {}: {}", note.term, note.text));
    let text = tab.answer.text() + &cautions.collect::<String>();
    Some(Picture { drawing: draw_titled(&title, &text, charts, COLUMN), title })
}

type NamedFile = (String, Vec<u8>);

/// The files of a study's folder, and what the rest of the site says of it.
pub fn site_files(site: &Site, site_study: &SiteStudy) -> anyhow::Result<(Vec<NamedFile>, Summary)> {
    let words = Wording::of(&site_study.study);
    let (view, charts) = (View::of(&words), charts(&words));
    let mut files: Vec<NamedFile> = vec![("data.csv".into(), data::csv(&site_study.study)?)];
    let mut add = |name: String, text: String| files.push((name, text.into()));
    let mut beside = Vec::new();
    for (tab, charts) in view.tabs.iter().zip(&charts) {
        let suffix = if view.tabs.len() > 1 { format!("-{}", tab.slug) } else { String::new() };
        let table = MatrixFiles::new(view.sheet_of(tab));
        add(format!("table{suffix}.md"), table.markdown());
        add(format!("table{suffix}.svg"), table.svg()?);
        add(format!("embed{suffix}.html"), table.embed_page()?);
        if let Some(picture) = picture(&view, tab, charts) {
            add(format!("chart{suffix}.svg"), picture.svg()?);
        }
        beside.push(TabFiles { suffix, frame_height: table.frame_height() });
    }
    if let [first, _, ..] = &view.tabs[..] {
        let whole = MatrixFiles::new(view.sheet());
        add("table.md".into(), whole.markdown());
        add("table.svg".into(), whole.svg()?);
        add("embed.html".into(), pages::embed(&view.sheet_of(first))?);
        if let Some(picture) = first_picture(&view, &charts) {
            add("chart.svg".into(), picture.svg()?);
        }
    }
    add("index.html".into(), page::page(site, site_study, &words, &view, &charts, beside)?);
    Ok((files, Summary::of(site_study, view, charts.into_iter().flatten().next())))
}
