//! A result's notes, and the pictures that they show.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag};
use xxhash_rust::xxh3::xxh3_64;

use super::file::ResultFile;
use super::open::Catalog;
use super::problem::{Problem, Severity};
use super::{handwritten, metadata, names};
use crate::model::Text;

const MAX_PICTURE_MIB: u64 = 16;

#[derive(Clone, Default)]
pub struct Notes {
    pub text: Option<Text>,
    pub pictures: Vec<Picture>,
}

/// A picture that may be published.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Picture {
    /// The target of the Markdown image.
    pub link: String,
    /// Its file name beside the run's page.
    pub name: String,
    pub path: PathBuf,
}

impl Notes {
    /// `None` if they cannot be read, since a result may mislead without them.
    pub fn of(file: &ResultFile, catalog: &Catalog, problems: &mut Vec<Problem>) -> Option<Self> {
        let Some(path) = &file.notes else { return Some(Self::default()) };
        let text = match handwritten::checked_text(path, problems) {
            Ok(text) => Text::markdown(&text).filter(|text| !catalog.drafts().withholds_notes(file, text, problems)),
            Err(fault) => {
                problems.push(Problem::new(path, Severity::Damaged, format!("{fault}. Its result is left out")));
                return None;
            }
        };
        let mut pictures = Vec::new();
        for link in local_images(text.as_deref().unwrap_or("")) {
            match Picture::at(&link, file, catalog) {
                Ok(picture) => pictures.push(picture),
                Err(why) => {
                    problems.push(Problem::new(path, Severity::Skipped, format!("the picture {link} {why}")));
                }
            }
        }
        Some(Self { text, pictures })
    }
}

/// The targets of the images that are not on the web, each once.
fn local_images(markdown: &str) -> Vec<String> {
    if !markdown.contains("![") {
        return Vec::new();
    }
    let images = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    let mut links: Vec<_> =
        images.filter(|link| !link.starts_with("//") && reqwest::Url::parse(link).is_err()).collect();
    links.sort_unstable();
    links.dedup();
    links
}

impl Picture {
    /// Notes may come from a stranger's pull request, so they can publish nothing but pictures among the results.
    fn at(link: &str, file: &ResultFile, catalog: &Catalog) -> Result<Self, String> {
        let root = catalog.absolute_root.as_path();
        const OUTSIDE: &str = "lies outside the results folder. Move it beside the notes";
        let beside = reqwest::Url::from_file_path(&file.absolute).ok();
        let path = beside.and_then(|url| url.join(link).ok()?.to_file_path().ok()).ok_or(OUTSIDE)?;
        let relative = path.strip_prefix(root).map_err(|_| OUTSIDE)?;
        let is_left_out = |above: &Path| {
            above.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
                || file.settings.ignores(above, above != path)
                || catalog.found.ignored_by_git.contains(above)
        };
        if path.ancestors().take_while(|above| *above != root).any(is_left_out) {
            return Err("is hidden or ignored. Move it beside the notes".into());
        }
        let unreadable = |error| format!("cannot be read: {error}. Correct its path");
        let real = path.canonicalize().map_err(unreadable)?;
        // The result's own folder may be a link to somewhere else.
        let homes = [Some(root), file.absolute.parent()].into_iter().flatten();
        if !homes.flat_map(Path::canonicalize).any(|home| real.starts_with(home)) {
            return Err(OUTSIDE.into());
        }
        let metadata = real.metadata().map_err(unreadable)?;
        let mut start = Vec::new();
        if metadata.is_file() && names::is_picture(&relative.to_string_lossy()) {
            File::open(&real).and_then(|file| file.take(12).read_to_end(&mut start)).map_err(unreadable)?;
        }
        let extension = extension(&start).ok_or("is no PNG, JPEG, GIF or WebP file. Save it as one")?;
        if metadata.len() > MAX_PICTURE_MIB << 20 {
            return Err(format!("is larger than the limit of {MAX_PICTURE_MIB} MiB. Make it smaller"));
        }
        let hash = xxh3_64(relative.to_string_lossy().replace('\\', "/").as_bytes());
        let picture = Self { link: link.into(), name: format!("picture-{:08x}.{extension}", hash >> 32), path: real };
        picture.content().map(|_| picture)
    }

    /// Without its metadata. The error goes on from the picture's name.
    pub fn content(&self) -> Result<Vec<u8>, String> {
        let bytes = std::fs::read(&self.path).map_err(|error| format!("cannot be read: {error}. Restore it"))?;
        metadata::without_metadata(bytes).ok_or("is damaged, so its metadata cannot be taken out. Save it again".into())
    }
}

/// By a file's first bytes. SVG is left out because it can hold scripts and private text.
fn extension(start: &[u8]) -> Option<&'static str> {
    match start {
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpg"),
        [b'G', b'I', b'F', b'8', ..] => Some("gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P'] => Some("webp"),
        _ => None,
    }
}

/// For a run of several files. A link that means two pictures shows neither, rather than the wrong one.
pub fn unambiguous(mut pictures: Vec<Picture>) -> Vec<Picture> {
    pictures.sort_unstable();
    pictures.dedup();
    let by_link = pictures.chunk_by(|a, b| a.link == b.link);
    by_link.filter(|same| same.len() == 1).flatten().cloned().collect()
}
