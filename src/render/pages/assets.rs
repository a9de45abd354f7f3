//! Styles and scripts. They are part of the binary, and each link to one carries a hash of its content.

use std::borrow::Cow;
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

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

    pub fn text(&self) -> &str {
        &self.content
    }
}

macro_rules! asset {
    ($name:literal: $($file:literal),+) => {
        LazyLock::new(|| Asset::new(concat!("assets/", $name), concat!($(include_str!(concat!("../../../assets/", $file))),+)))
    };
}

pub static SITE_STYLES: LazyLock<Asset> =
    asset!("site.css": "base.css", "fade.css", "run.css", "lists.css", "tones.css", "print.css");
pub static RUN_SCRIPT: LazyLock<Asset> = asset!("run.js": "numbers.js", "dom.js", "capacity.js", "run.js");
pub static INDEX_SCRIPT: LazyLock<Asset> =
    asset!("index.js": "numbers.js", "dom.js", "runs.js", "ranking.js", "index.js");
pub static COMPARE_SCRIPT: LazyLock<Asset> =
    asset!("compare.js": "numbers.js", "dom.js", "runs.js", "arithmetic.js", "compare.js");
pub static EMBED_SCRIPT: LazyLock<Asset> = asset!("embed.js": "embed.js");
pub static EMBED_STYLES: LazyLock<Asset> = LazyLock::new(|| {
    let own = concat!(include_str!("../../../assets/embed.css"), include_str!("../../../assets/fade.css"));
    Asset::new("assets/embed.css", sheet_styles() + own)
});

pub fn all() -> [&'static Asset; 6] {
    [&*SITE_STYLES, &*RUN_SCRIPT, &*INDEX_SCRIPT, &*COMPARE_SCRIPT, &*EMBED_SCRIPT, &*EMBED_STYLES]
}

/// The styles of a sheet that stands alone, every rule under `.speedmatrix`, without comments.
pub fn sheet_styles() -> String {
    let rules = |styles: &'static str| styles.lines().filter(|line| !line.starts_with("/*"));
    let tones = rules(include_str!("../../../assets/tones.css")).map(|rule| format!(".speedmatrix {rule}\n"));
    rules(include_str!("../../../assets/sheet.css")).map(|rule| format!("{rule}\n")).chain(tones).collect()
}
