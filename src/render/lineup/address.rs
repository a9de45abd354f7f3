//! What has a page, and where. An address depends on the name alone.

use std::collections::BTreeMap;

use crate::analysis::lineup::Contender;
use crate::catalog::{self, SiteSettings};
use crate::model::{Setup, Text, key};
use crate::render::study::GLANCE;

const UNNAMED_MODEL: &str = "Unnamed model";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Model,
    Machine,
}

/// A model or a machine, and its page.
pub struct Link<'a> {
    pub name: &'a str,
    /// From the top of the site.
    pub href: String,
}

impl Topic {
    /// As a marker has it.
    pub fn key(self) -> &'static str {
        if self == Self::Model { "model" } else { "machine" }
    }

    /// Names that differ only in letter case or spacing share it.
    pub fn slug(name: &str) -> String {
        catalog::slug_of_title(&name.replace('+', " plus "))
    }

    /// Without the closing slash.
    pub fn folder(self, name: &str) -> String {
        format!("{}s/{}", self.key(), Self::slug(name))
    }

    /// Runs that name no model share a page. Those that name no machine may be of any, and have none.
    fn name(self, recorded: Option<&str>) -> Option<&str> {
        recorded.or((self == Self::Model).then_some(UNNAMED_MODEL))
    }

    pub fn name_in(self, setup: &Setup) -> Option<&str> {
        self.name(setup.text(if self == Self::Model { key::BASE_MODEL } else { key::MACHINE }).map(Text::as_str))
    }

    pub fn name_of<'a>(self, setup: &Contender<'a>) -> Option<&'a str> {
        self.name(if self == Self::Model { setup.model } else { setup.machine })
    }

    pub fn link(self, name: &str) -> Link<'_> {
        Link { name, href: self.folder(name) + "/index.html" }
    }

    /// The things that each page has, by its folder.
    pub fn pages<'n, T>(
        self,
        things: impl IntoIterator<Item = T>,
        name: impl Fn(&T) -> Option<&'n str>,
    ) -> BTreeMap<String, Vec<T>> {
        let mut by_name = BTreeMap::<_, Vec<T>>::new();
        things.into_iter().for_each(|thing| by_name.entry(name(&thing)).or_default().push(thing));
        let mut pages = BTreeMap::<_, Vec<T>>::new();
        for (name, things) in by_name.into_iter().filter_map(|(name, things)| Some((name?, things))) {
            pages.entry(self.folder(name)).or_default().extend(things);
        }
        pages
    }
}

/// Where the files of the table of models lie, unless a study of the user's has that address.
pub fn glance_folder(settings: &SiteSettings) -> Option<String> {
    let slug = catalog::slug_of_title(GLANCE);
    let is_free = settings.studies.iter().all(|plan| catalog::slug_of_title(&Text::new(&plan.name)) != slug);
    is_free.then(|| format!("studies/{slug}"))
}
