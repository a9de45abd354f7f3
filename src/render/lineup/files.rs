//! A report in each format.

use anyhow::{Context, ensure};

use super::page::{self, Beside};
use super::report::Report;
use super::{charts, data};
use crate::render::pages::Site;
use crate::render::picture::Picture;
use crate::render::sheet::fold::COLUMN;
use crate::render::{Format, MatrixFiles, chart, lay_out};

pub fn export(report: &Report, format: Format, is_compact: bool) -> anyhow::Result<Vec<u8>> {
    match format {
        Format::Csv => data::csv(report),
        Format::Json => data::json(report),
        _ => lay_out(&[report.sheet().compact_if(is_compact)], format),
    }
}

/// With ANSI colours, folded to `width` columns.
pub fn terminal(report: &Report, is_compact: bool, width: Option<usize>) -> String {
    crate::render::export::terminal::write(&report.sheet().compact_if(is_compact), width)
}

pub fn export_chart(report: &Report, format: Format) -> anyhow::Result<Vec<u8>> {
    let picture = picture(report).context("there is no chart, since no test gave a valid speed")?;
    ensure!(matches!(format, Format::Svg | Format::Png), "a chart is a picture; use --format svg or png");
    if format == Format::Svg { Ok(picture.svg()?.into()) } else { picture.png() }
}

fn picture(report: &Report) -> Option<Picture> {
    let drawn = report.charts("").into_iter().next().map(|(_, charts)| charts);
    let charts = drawn.or_else(|| Some(vec![charts::bars(&report.all, report.is_of_one_model)?]))?;
    let notes = report.sections.iter().flat_map(|section| &section.notes).filter(|note| note.is_caution);
    let text = report.sentence.text() + &notes.map(|it| format!(" {}: {}", it.term, it.text)).collect::<String>();
    Some(Picture { drawing: chart::draw_titled(&report.title, &text, &charts, COLUMN), title: report.title.clone() })
}

/// The files of a model's or a machine's folder, or of the table of all models. `folder` has no closing slash.
pub fn site_files(
    site: &Site,
    folder: &str,
    report: &Report,
    beside: &Beside,
) -> anyhow::Result<Vec<(&'static str, Vec<u8>)>> {
    let (table, picture) = (MatrixFiles::new(report.sheet()), picture(report));
    let page = page::with_files(site, folder, report, beside, table.frame_height(), picture.is_some())?;
    let mut files = vec![
        ("index.html", page.into()),
        ("data.csv", data::csv(report)?),
        ("table.md", table.markdown().into()),
        ("table.svg", table.svg()?.into()),
        ("embed.html", table.embed_page()?.into()),
    ];
    if let Some(picture) = picture {
        files.push(("chart.svg", picture.svg()?.into()));
    }
    Ok(files)
}
