//! Snippets that put a page's figures into someone's docs.

use std::path::{Component, Path};

use super::Frame;
use crate::model::Text;
use crate::render::Subject;
use crate::render::picture::Picture;
use crate::render::sheet::Sheet;

/// Stands for the site's address until a script or a base URL supplies it.
const SOME_SITE: &str = "https://YOUR-SITE/";

pub struct Share {
    /// The id of its section.
    pub anchor: String,
    /// The start of every address in the snippets, when it is only a stand-in.
    pub stand_in: Option<String>,
    pub snippets: Vec<Snippet>,
}

pub struct Snippet {
    pub label: &'static str,
    pub code: String,
}

impl Share {
    pub(in crate::render) fn of_run(frame: &Frame, subject: &Subject, frame_height: u32) -> Self {
        let marker = format!("{} run={}", frame.site.results, subject.slug);
        let mut share = Self::new(frame, ["matrix.svg", "embed.html"], frame_height, Some(marker));
        let url = address(frame);
        share.snippets.push(Snippet { label: "Badge", code: format!("[![Peak speed]({url}badge.svg)]({url})") });
        share
    }

    /// `sheet` is the one in the `embed.html` and the `image` beside the page.
    pub(in crate::render) fn of_sheet(frame: &Frame, sheet: &Sheet, image: &str, marker: Option<String>) -> Self {
        Self::new(frame, [image, "embed.html"], Picture::of(std::slice::from_ref(sheet)).frame_height(), marker)
    }

    pub(in crate::render) fn new(
        frame: &Frame,
        [image, embed]: [&str; 2],
        height: u32,
        marker: Option<String>,
    ) -> Self {
        let url = address(frame);
        let iframe = format!(
            r#"<iframe src="{url}{embed}" title="Speed test matrix" width="100%" height="{height}" style="border:0"></iframe>"#
        );
        let marker = marker.map(|target| Snippet {
            label: "Table that speedmatrix embed keeps fresh",
            code: format!("<!-- speedmatrix: {target} -->\n<!-- /speedmatrix -->"),
        });
        let snippets = [
            Snippet { label: "Image in Markdown", code: format!("[![Speed test matrix]({url}{image})]({url})") },
            Snippet { label: "Frame in HTML", code: iframe },
        ];
        Self {
            anchor: "embed".into(),
            stand_in: frame.url().is_none().then_some(url),
            snippets: snippets.into_iter().chain(marker).collect(),
        }
    }
}

/// For a document at the top of the repository, or else in the folder where the site is built. Of a folder outside
/// that, only its own name is published.
pub fn marker_path(results: &Path) -> String {
    let [here, results] = [Path::new("."), results].map(|path| path.canonicalize().unwrap_or(path.into()));
    let top = results.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here);
    let inside = results.strip_prefix(top).unwrap_or(&results);
    let parts = inside.components().filter(|part| *part != Component::CurDir);
    let path = match parts.clone().all(|part| matches!(part, Component::Normal(_))) {
        true => Text::new(&Vec::from_iter(parts.map(|part| part.as_os_str().to_string_lossy())).join("/")),
        // The whole path is redacted, since the name of a home folder is a user's.
        false => {
            Text::new(Text::new(&results.to_string_lossy()).rsplit(['/', '\\']).find(|it| !it.is_empty()).unwrap_or(""))
        }
    };
    match path.as_str() {
        "" => ".".into(),
        path if path.contains(['"', '<', '>']) || path.starts_with('~') => "results".into(),
        path if path.contains([' ', '=']) => format!("\"{path}\""),
        path => path.into(),
    }
}

fn address(frame: &Frame) -> String {
    frame.url().unwrap_or_else(|| format!("{SOME_SITE}{}", frame.folder))
}
