//! The sitemap and the Atom feed, which need a base URL.

use std::cmp::Reverse;

use askama::Template;

use super::{Site, finish};
use crate::analysis::Headline;
use crate::model::Metric;
use crate::render::{Subject, names};

pub fn sitemap(base_url: &str, folders: &[String]) -> anyhow::Result<String> {
    #[derive(Template)]
    #[template(path = "sitemap.xml")]
    struct Sitemap<'a> {
        base_url: &'a str,
        folders: &'a [String],
    }
    finish(&Sitemap { base_url, folders })
}

struct Entry<'a> {
    slug: &'a str,
    title: String,
    updated: String,
    summary: String,
}

/// The newest runs. An entry needs a date, so runs without one are left out.
pub fn feed(site: &Site, base_url: &str, runs: &[&Subject]) -> anyhow::Result<String> {
    const MOST_ENTRIES: usize = 100;
    #[derive(Template)]
    #[template(path = "feed.xml")]
    struct Feed<'a> {
        title: &'a str,
        base_url: &'a str,
        updated: &'a str,
        entries: &'a [Entry<'a>],
    }
    let mut runs = runs.to_vec();
    runs.sort_by_key(|subject| Reverse(subject.run.date));
    runs.truncate(MOST_ENTRIES);
    let entries: Vec<Entry> = runs.iter().copied().zip(names::among_all(&runs)).filter_map(entry).collect();
    let updated = entries.first().map_or("1970-01-01T00:00:00Z", |newest| &newest.updated);
    finish(&Feed { title: &site.title, base_url, updated, entries: &entries })
}

fn entry((subject, label): (&Subject, Vec<String>)) -> Option<Entry<'_>> {
    let headline = Headline::of(&subject.grid);
    let peaks = [headline.peak, headline.peak_prefill].into_iter().flatten().filter_map(|cell| {
        let speed = Metric::TOTAL.show_with_unit(cell.value(Metric::TOTAL)?);
        Some(format!("peak {speed} for {}", subject.labels.cell(cell.at)))
    });
    let each = headline.per_request.and_then(|cell| {
        let speed = Metric::PER_REQUEST.show_with_unit(cell.value(Metric::PER_REQUEST)?);
        Some(format!("{speed} {}", subject.labels.place_of(cell.at, Metric::PER_REQUEST)))
    });
    let parts =
        [subject.subtitle(), subject.extent()].into_iter().chain(each).chain(peaks).filter(|part| !part.is_empty());
    Some(Entry {
        slug: &subject.slug,
        title: [vec![subject.title()], label].concat().join(" · "),
        updated: subject.run.date?.rfc3339(),
        summary: parts.collect::<Vec<_>>().join(" · "),
    })
}
