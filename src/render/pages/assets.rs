//! Styles and scripts. They are part of the binary, and each link to one carries a hash of its content.

use std::borrow::Cow;
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

use crate::model::Metric;
use crate::render::chart;
use crate::render::picture::palette::Paint;
use crate::render::sheet::{Tone, heat};

#[derive(Clone)]
pub struct Asset {
    /// From the top of the site.
    pub path: String,
    pub link: String,
    content: Cow<'static, str>,
}

impl Asset {
    pub fn new(path: impl Into<String>, content: impl Into<Cow<'static, str>>) -> Self {
        let (path, content) = (path.into(), content.into());
        Self { link: format!("{path}?v={:08x}", xxh3_64(content.as_bytes()) as u32), path, content }
    }

    pub fn into_text(self) -> String {
        self.content.into_owned()
    }
}

macro_rules! files {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!("../../../assets/", $file))),+)
    };
}

macro_rules! asset {
    ($name:literal: $($file:literal),+) => {
        LazyLock::new(|| Asset::new(concat!("assets/", $name), files!($($file),+)))
    };
}

pub static SITE_STYLES: LazyLock<Asset> = LazyLock::new(|| {
    let written = files!(
        "base.css",
        "fade.css",
        "run.css",
        "lists.css",
        "verdicts.css",
        "study.css",
        "table.css",
        "lineup.css",
        "chart.css",
        "tones.css",
        "print.css"
    );
    Asset::new("assets/site.css", [written, &switch_rules(), &colour_key(), &chart_colours()].concat())
});
pub static RUN_SCRIPT: LazyLock<Asset> = asset!("run.js": "numbers.js", "dom.js", "capacity.js", "share.js", "run.js");
pub static INDEX_SCRIPT: LazyLock<Asset> = asset!("index.js": "numbers.js", "dom.js", "runs.js", "margin.js", "arithmetic.js", "picking.js", "search.js", "ranking.js", "index.js", "table.js");
pub static COMPARE_SCRIPT: LazyLock<Asset> =
    asset!("compare.js": "numbers.js", "dom.js", "runs.js", "margin.js", "arithmetic.js", "changes.js", "compare.js");
pub static HISTORY_SCRIPT: LazyLock<Asset> = asset!("history.js": "dom.js", "history.js");
pub static EMBED_SCRIPT: LazyLock<Asset> = asset!("embed.js": "embed.js");
pub static STUDY_SCRIPT: LazyLock<Asset> =
    asset!("study.js": "numbers.js", "dom.js", "margin.js", "share.js", "table.js", "study.js");
pub static EMBED_STYLES: LazyLock<Asset> =
    LazyLock::new(|| Asset::new("assets/embed.css", sheet_styles() + files!("embed.css", "fade.css")));

pub fn all() -> [&'static Asset; 8] {
    [
        &SITE_STYLES,
        &RUN_SCRIPT,
        &INDEX_SCRIPT,
        &COMPARE_SCRIPT,
        &HISTORY_SCRIPT,
        &STUDY_SCRIPT,
        &EMBED_SCRIPT,
        &EMBED_STYLES,
    ]
    .map(|asset| &**asset)
}

/// The number in the classes of a metric's option (`o3`) and of what that option shows (`m3`).
pub fn switch_number(metric: Metric) -> usize {
    let row = Metric::ALL.iter().position(|bare| *bare == metric.bare()).unwrap_or(0);
    row + Metric::ALL.len() * metric.statistic as usize
}

/// Hides what belongs to the options that are not checked.
fn switch_rules() -> String {
    let selector = |number| format!(".matrix:has(.o{number}:not(:checked)) .m{number}");
    let selectors: Vec<String> = Metric::every().map(switch_number).map(selector).collect();
    selectors.join(",\n") + " { display: none !important; }\n"
}

/// The steps of the colour scale as one image, of which each key shows a part.
fn colour_key() -> String {
    let stop = |step: u8| {
        format!(
            "{} 0 {}%",
            light_dark(Paint::Tile(Tone::Heat(step))),
            f32::from(step + 1) * 100.0 / f32::from(heat::STEPS)
        )
    };
    let stops: Vec<String> = (0..heat::STEPS).map(stop).collect();
    format!(".key {{ --heat: linear-gradient(to right, {}); }}\n", stops.join(", "))
}

fn chart_colours() -> String {
    let paints = (0..chart::COLOURS as u8).map(Paint::Series).chain([Tone::Best, Tone::Heat(3)].map(Paint::Tile));
    paints.map(|paint| format!(".plot .{paint} {{ color: {}; }}\n", light_dark(paint))).collect()
}

fn light_dark(paint: Paint) -> String {
    let [light, dark] = paint.colours();
    format!("light-dark(#{light:06x}, #{dark:06x})")
}

/// The styles of a sheet that stands alone, every rule under `.speedmatrix`, without comments.
pub fn sheet_styles() -> String {
    let rules = |styles: &'static str| styles.lines().filter(|line| !line.starts_with("/*"));
    let tones = rules(include_str!("../../../assets/tones.css")).map(|rule| format!(".speedmatrix {rule}\n"));
    rules(include_str!("../../../assets/sheet.css")).map(|rule| format!("{rule}\n")).chain(tones).collect()
}
