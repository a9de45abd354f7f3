//! Serves the built site, adding to each page the script that reloads it and what the last build found wrong.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio::sync::RwLock;

use crate::model::human;

const SCRIPT: &str = include_str!("../../assets/reload.js");

pub struct Site {
    pub folder: PathBuf,
    /// Locked for the length of a build, so that nobody is served half of one.
    pub build: RwLock<Build>,
}

#[derive(Default, Template)]
#[template(path = "preview.html")]
pub struct Build {
    /// Differs from that of every other build, also of an earlier `serve`.
    pub id: String,
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
    pub skipped: Vec<String>,
    /// Whether the results hold no run, so that every page in the folder is of one that is gone.
    pub is_empty: bool,
}

impl Build {
    /// The kind, summary and first lines of what did not stop the build.
    fn remarks(&self) -> impl Iterator<Item = (&str, String, &[String])> {
        const MOST_LINES: usize = 50;
        let kinds = [("warnings", "warning", &self.warnings), ("skipped", "skipped file", &self.skipped)];
        kinds.into_iter().filter(|(.., lines)| !lines.is_empty()).map(|(kind, noun, lines)| {
            let cut = if lines.len() > MOST_LINES { format!(", the first {MOST_LINES}") } else { String::new() };
            (kind, human::counted(lines.len(), noun) + &cut, &lines[..lines.len().min(MOST_LINES)])
        })
    }
}

/// No file of a site starts with a dot, so the preview's own addresses hide none.
pub fn router(site: Arc<Site>) -> Router {
    Router::new()
        .route(
            "/.preview/build",
            get(async |State(site): State<Arc<Site>>| reply("txt", site.build.read().await.id.clone())),
        )
        .route("/.preview/reload.js", get(async || reply("js", SCRIPT)))
        .fallback(get(file))
        .with_state(site)
}

async fn file(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Response {
    if !headers.get(header::HOST).is_none_or(|host| host.to_str().is_ok_and(is_loopback)) {
        return (StatusCode::FORBIDDEN, "The preview answers only to localhost.").into_response();
    }
    let build = site.build.read().await;
    let page = |html: &[u8]| reply("html", with_additions(&String::from_utf8_lossy(html), &build));
    if build.is_empty {
        return page(
            bare_page("No runs", "The results folder holds no run. This page reloads when one is added.").as_bytes(),
        );
    }
    if let Some(mut path) = path_within(&site.folder, uri.path()) {
        if uri.path().ends_with('/') {
            path.push("index.html");
        } else if path.is_dir() {
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            return Redirect::temporary(&format!("/{}/{query}", uri.path().trim_start_matches('/'))).into_response();
        }
        match (std::fs::read(&path), path.extension().and_then(|extension| extension.to_str())) {
            (Ok(html), Some("html")) => return page(&html),
            (Ok(bytes), extension) => return reply(extension.unwrap_or(""), bytes),
            (Err(_), _) => {}
        }
    }
    // It reloads too, so a run's page comes back when its file is whole again.
    let missing = std::fs::read(site.folder.join("404.html")).ok().filter(|_| build.errors.is_empty());
    let damage = || bare_page("This page cannot be built", "Mend the damage below, and it reloads by itself.").into();
    let missing = missing.unwrap_or_else(damage);
    (StatusCode::NOT_FOUND, page(&missing)).into_response()
}

/// For when the site has no page of its own to show.
fn bare_page(title: &str, text: &str) -> String {
    format!(
        r#"<!doctype html><html lang="en"><title>{title}</title><link rel="icon" href="data:,">
<body style="margin: 0; font: 16px/1.5 system-ui, sans-serif"><main style="padding: 20px"><h1>{title}</h1><p>{text}</p></main></body></html>"#
    )
}

/// A web page can point a name of its own at this machine, and would then be allowed to read the preview.
fn is_loopback(host: &str) -> bool {
    let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    matches!(name, "127.0.0.1" | "[::1]") || name.eq_ignore_ascii_case("localhost")
}

/// The site's own names need no escaping, so any other cannot be one of its files.
fn path_within(folder: &Path, url_path: &str) -> Option<PathBuf> {
    let is_plain = |name: &str| {
        !name.starts_with('.') && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
    };
    let names = url_path.split('/').filter(|name| !name.is_empty());
    names.clone().all(is_plain).then(|| names.fold(folder.into(), |path: PathBuf, name| path.join(name)))
}

fn with_additions(html: &str, build: &Build) -> String {
    let (body, end) = html.split_at(html.rfind("</body>").unwrap_or(html.len()));
    format!("{body}{build}{end}")
}

fn reply(extension: &str, body: impl IntoResponse) -> Response {
    let content_type = match extension {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "csv" => "text/csv; charset=utf-8",
        "json" => "application/json",
        "xml" | "atom" => "application/xml",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "jpg" | "jpeg" => "image/jpeg",
        "gif" => "image/gif",
        "webp" => "image/webp",
        _ => "text/plain; charset=utf-8",
    };
    ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "no-store")], body).into_response()
}
