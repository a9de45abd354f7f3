//! Reads a built page as its reader does.

use std::collections::BTreeMap;

use scraper::{ElementRef, Html, Selector};

use crate::support::Project;

pub struct Page(Html);

impl Page {
    pub fn parse(html: &str) -> Self {
        Self(Html::parse_document(html))
    }

    /// Builds `results/`, which must succeed, and opens one run's page.
    #[track_caller]
    pub fn of_run(project: &Project, slug: &str) -> Self {
        project.run(&["build"]).exits(0);
        Self::parse(&project.read(&format!("site/runs/{slug}/index.html")))
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.0.select(&Selector::parse(selector).unwrap()).map(text_of).collect()
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        let texts = self.texts(selector);
        assert!(!texts.is_empty(), "nothing matches {selector}");
        texts.join(" ")
    }

    pub fn has(&self, selector: &str) -> bool {
        !self.texts(selector).is_empty()
    }

    pub fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.0
            .select(&Selector::parse(selector).unwrap())
            .filter_map(|element| element.attr(name))
            .map(String::from)
            .collect()
    }

    /// Each match's children, joined by ` | `.
    pub fn rows(&self, selector: &str) -> Vec<String> {
        let row = |row: ElementRef| row.child_elements().map(text_of).collect::<Vec<_>>().join(" | ");
        self.0.select(&Selector::parse(selector).unwrap()).map(row).collect()
    }
}

fn text_of(element: ElementRef) -> String {
    element.text().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Asserts that every relative link, style and script leads to a file, and every fragment to an id.
#[track_caller]
pub fn assert_links_hold(files: &BTreeMap<String, Vec<u8>>) {
    for (name, html) in files.iter().filter(|(name, _)| name.ends_with(".html")) {
        let page = Page::parse(&String::from_utf8_lossy(html));
        let here = reqwest::Url::parse(&format!("http://site.test/prefix/{name}")).unwrap();
        for link in [page.attributes("[href]", "href"), page.attributes("[src]", "src")].concat() {
            let url = here.join(&link).unwrap();
            if url.host_str() != Some("site.test") {
                continue;
            }
            let target = url.path().strip_prefix("/prefix/").and_then(|path| files.get(path));
            let target = String::from_utf8_lossy(target.unwrap_or_else(|| panic!("{name}: {link} leads nowhere")));
            assert!(url.fragment().is_none_or(|id| target.contains(&format!("id=\"{id}\""))), "{name}: {link}");
        }
    }
}
