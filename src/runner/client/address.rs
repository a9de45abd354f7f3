//! From the address that a user typed to those of the API.

use anyhow::{anyhow, ensure};
use reqwest::Url;

pub fn below(url: &Url, parent: &str, path: &str) -> Url {
    let mut url = url.clone();
    url.set_path(&format!("{}{path}", parent.trim_end_matches('/')));
    url
}

/// The message does not quote the text, which may hold a password.
pub fn web_url(text: &str, flag: &str) -> anyhow::Result<Url> {
    let text = text.trim();
    let url = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") })
        .map_err(|error| anyhow!("{flag} is not a URL ({error}); write it like http://localhost:8000"))?;
    ensure!(matches!(url.scheme(), "http" | "https"), "{flag} must start with http:// or https://");
    Ok(url)
}

pub fn api_url(text: &str) -> anyhow::Result<Url> {
    let url = web_url(text, "--url")?;
    let path = url.path().trim_end_matches('/');
    Ok(match path.strip_suffix("/chat/completions") {
        Some(api) => below(&url, api, ""),
        None => below(&url, path.strip_suffix("/v1").unwrap_or(path), "/v1"),
    })
}
