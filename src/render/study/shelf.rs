//! The studies of a results folder, asked for and unasked, each with its address.

use super::presentable::presentable;
use crate::analysis::Targets;
use crate::analysis::study::{self, Plan, Source, Study};
use crate::catalog::{self, Entry, SiteSettings};
use crate::model::{Text, human, key};
use crate::render::Subject;

/// A site with no more runs than this is its own overview.
const FEW_RUNS: usize = 3;

/// What a study needs of a catalog's entry besides its run.
#[derive(Clone, Copy)]
pub struct Terms {
    targets: Targets,
    unshown: u64,
}

impl Terms {
    pub fn of(entry: &Entry) -> Self {
        let stated = entry.targets;
        let targets = Targets::new(stated.min_tok_s, stated.max_ttft).with_statistic(stated.statistic);
        Self { targets, unshown: entry.unshown }
    }

    pub fn source(self, subject: &Subject) -> Source<'_> {
        let name = subject.run.title.as_ref().unwrap_or(&subject.name);
        let Self { targets, unshown } = self;
        Source { slug: &subject.slug, name, run: &subject.run, grid: &subject.grid, targets, unshown, only: None }
    }
}

pub struct Shelved<'a> {
    /// Its folder under `studies/`.
    pub slug: String,
    pub study: Study<'a>,
}

#[derive(Default)]
pub struct Shelf<'a> {
    /// Those of the settings, then those that the folder suggests.
    pub studies: Vec<Shelved<'a>>,
    pub overview: Option<Shelved<'a>>,
    /// The overview of a site of few runs, which gives its answer and has no page.
    pub glance: Option<Study<'a>>,
    /// Whether the first study speaks for the whole site: it was asked for, or holds most runs.
    pub first_leads: bool,
    /// What is wrong with each `[[study]]` that is missing.
    pub faults: Vec<String>,
}

impl<'a> Shelf<'a> {
    pub fn of(settings: &SiteSettings, sources: &[Source<'a>]) -> Self {
        let mut shelf = Self::default();
        for plan in &settings.studies {
            match asked(plan, sources) {
                Ok(study) => shelf.studies.push(study),
                Err(fault) => shelf.faults.push(fault),
            }
        }
        let unasked = unasked(settings, sources);
        let holds_most = |first: &Shelved| 3 * first.study.runs().count() >= 2 * sources.len();
        let first_leads = !shelf.studies.is_empty() || unasked.first().is_some_and(holds_most);
        shelf.studies.extend(unasked);
        Self { first_leads, ..shelf }
    }

    /// A step of its own, because no run's page has to wait for it.
    pub fn with_overview(self, settings: &SiteSettings, sources: &[Source<'a>]) -> Self {
        let glance = (sources.len() <= FEW_RUNS).then(|| study::overview(sources)).flatten();
        Self { overview: overview(settings, sources), glance, ..self }
    }

    pub fn all(&self) -> impl Iterator<Item = &Shelved<'a>> {
        self.studies.iter().chain(&self.overview)
    }

    /// The study with this name or slug as `change` leaves its plan, or a new one if `change` gives it rows.
    pub fn adapted(
        settings: &SiteSettings,
        sources: &[Source<'a>],
        name: Option<&str>,
        change: impl Fn(Plan) -> Result<Plan, String>,
    ) -> Result<Study<'a>, String> {
        let fresh = change(Plan::default())?;
        let listed = settings.studies.iter().find(|plan| name.is_some_and(|name| is_named(plan, &slug(plan), name)));
        let study = match (name, listed) {
            (_, Some(plan)) => return asked(&change(plan.clone())?, sources).map(|shelved| shelved.study),
            (Some(name), None) if fresh.rows.0.is_empty() => {
                let found = Self::find(settings, sources, name)?.study;
                found.replanned(&change(found.plan.clone())?)
            }
            _ => {
                let keys = || "By ".to_owned() + &human::list(&[&fresh.rows.0[..], &fresh.columns.0].concat());
                let name =
                    name.or(Some(fresh.name.as_str()).filter(|name| !name.is_empty())).map_or_else(keys, String::from);
                Study::of(&Plan { name, ..fresh }, sources.to_vec())
            }
        };
        study.and_then(presentable)
    }

    /// Among those that the site makes itself. The error lists all that there are.
    fn find(settings: &SiteSettings, sources: &[Source<'a>], name: &str) -> Result<Shelved<'a>, String> {
        let mut others: Vec<Shelved> =
            unasked(settings, sources).into_iter().chain(overview(settings, sources)).collect();
        if let Some(place) = others.iter().position(|other| is_named(&other.study.plan, &other.slug, name)) {
            return Ok(others.swap_remove(place));
        }
        let plans = settings.studies.iter().chain(others.iter().map(|other| &other.study.plan));
        let names: Vec<String> = plans.map(|plan| format!("\"{}\"", Text::new(&plan.name))).collect();
        let there = if names.is_empty() {
            "add a [[study]] to speedmatrix.toml".into()
        } else {
            format!("there is {}", human::list(&names))
        };
        Err(format!("no study is named \"{}\"; {there}", Text::message(name)))
    }
}

fn is_named(plan: &Plan, slug: &str, name: &str) -> bool {
    plan.name.eq_ignore_ascii_case(name) || slug == name
}

fn slug(plan: &Plan) -> String {
    catalog::slug_of_title(&Text::new(&plan.name))
}

fn asked<'a>(plan: &Plan, sources: &[Source<'a>]) -> Result<Shelved<'a>, String> {
    let study = Study::of(plan, sources.to_vec())
        .and_then(presentable)
        .map_err(|why| format!("[[study]] \"{}\": {why}", Text::new(&plan.name)))?;
    Ok(Shelved { slug: slug(plan), study })
}

fn unasked<'a>(settings: &SiteSettings, sources: &[Source<'a>]) -> Vec<Shelved<'a>> {
    let keys =
        || settings.studies.iter().flat_map(|plan| plan.rows.0.iter().chain(&plan.columns.0).chain(plan.only.keys()));
    let suggested =
        settings.auto_studies.then(|| study::suggest(sources, |key| keys().any(|taken| key::of_name(taken) == key)));
    let shelve = |found: study::Suggestion<'a>| Shelved {
        slug: catalog::slug_with_fingerprint(&found.study.plan.name, &found.identity),
        study: found.study,
    };
    suggested.into_iter().flatten().map(shelve).collect()
}

fn overview<'a>(settings: &SiteSettings, sources: &[Source<'a>]) -> Option<Shelved<'a>> {
    let study = (sources.len() > FEW_RUNS).then(|| study::overview(sources)).flatten()?;
    // A study of the user's may have its name, and then keeps the address.
    let slug = Some(slug(&study.plan)).filter(|own| settings.studies.iter().all(|plan| slug(plan) != *own))?;
    Some(Shelved { slug, study })
}
