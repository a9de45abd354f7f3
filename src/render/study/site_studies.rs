//! The studies of a results folder, asked for and unasked, each with its address.

use super::presentable::presentable;
use crate::analysis::Targets;
use crate::analysis::study::{self, Plan, Source, Study};
use crate::catalog::{self, Entry, SiteSettings};
use crate::model::{Text, human, key};
use crate::render::Subject;

/// The name under which markers and `speedmatrix study` know the table of models.
pub const GLANCE: &str = "At a glance";

/// What a study needs of a catalog's entry besides its run.
#[derive(Clone, Copy)]
pub struct StudyInputs {
    targets: Targets,
    sitting: usize,
    pub is_duplicate: bool,
}

impl StudyInputs {
    pub fn of(entry: &Entry) -> Self {
        let stated = entry.targets;
        let targets = Targets::new(stated.min_tok_s, stated.max_ttft).with_statistic(stated.statistic);
        Self { targets, sitting: entry.sitting, is_duplicate: entry.is_duplicate }
    }

    pub fn source(self, subject: &Subject) -> Source<'_> {
        let name = subject.run.title.as_ref().unwrap_or(&subject.name);
        let Self { targets, sitting, is_duplicate } = self;
        Source {
            slug: &subject.slug,
            name,
            run: &subject.run,
            grid: &subject.grid,
            targets,
            sitting,
            only: is_duplicate.then(Vec::new),
            pairing: None,
        }
    }
}

pub struct SiteStudy<'a> {
    /// Its folder under `studies/`.
    pub slug: String,
    pub study: Study<'a>,
}

#[derive(Default)]
pub struct SiteStudies<'a> {
    /// Those of the settings, then those that the folder suggests.
    pub studies: Vec<SiteStudy<'a>>,
    /// How many of them the settings ask for.
    pub asked: usize,
    /// How many of the rest are about the whole folder. Those about one of its models come last.
    spanning: usize,
    /// Whether the first study speaks for the whole site: it was asked for, or holds most runs and the fastest.
    pub first_leads: bool,
    /// What is wrong with each `[[study]]` that is missing.
    pub faults: Vec<String>,
}

impl<'a> SiteStudies<'a> {
    pub fn of(settings: &SiteSettings, sources: &[Source<'a>]) -> Self {
        let mut site_studies = Self::default();
        for plan in &settings.studies {
            match asked(plan, sources) {
                Ok(study) => site_studies.studies.push(study),
                Err(fault) => site_studies.faults.push(fault),
            }
        }
        let (unasked, spanning) = unasked(settings, sources);
        let holds_most =
            |first: &SiteStudy| !first.study.is_outrun() && 3 * first.study.runs().count() >= 2 * sources.len();
        let first_leads = !site_studies.studies.is_empty() || unasked.first().is_some_and(holds_most);
        site_studies.asked = site_studies.studies.len();
        site_studies.studies.extend(unasked);
        Self { first_leads, spanning, ..site_studies }
    }

    /// Those that the folder suggests.
    pub fn findings(&self) -> &[SiteStudy<'a>] {
        &self.studies[self.asked..][..self.spanning]
    }

    /// All but the findings of single models, which their runs lead to.
    pub fn listed(&self) -> &[SiteStudy<'a>] {
        &self.studies[..self.asked + self.spanning]
    }

    /// What some of the folder's runs suggest, whatever studies the settings have.
    pub fn findings_among(settings: &SiteSettings, sources: &[Source<'a>]) -> Vec<SiteStudy<'a>> {
        let found = settings.auto_studies.then(|| study::findings(sources, |_| false));
        found.into_iter().flatten().map(with_slug).collect()
    }

    /// Whether a name means the table of models, which it does unless a study of the user's has it.
    pub fn is_glance(settings: &SiteSettings, name: &str) -> bool {
        let glance = catalog::slug_of_title(GLANCE);
        catalog::slug_of_title(name) == glance && settings.studies.iter().all(|plan| slug(plan) != glance)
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
            (_, Some(plan)) => return asked(&change(plan.clone())?, sources).map(|site_study| site_study.study),
            // The table of models takes no keys of a study, so with any it becomes a plain one.
            (Some(name), None) if fresh.rows.0.is_empty() && Self::is_glance(settings, name) => {
                let mut plan = Plan { name: GLANCE.into(), ..Plan::default() };
                plan.set("rows", key::BASE_MODEL.0.key)?;
                plan.set("columns", "phase,context,concurrency")?;
                Study::of(&change(plan)?, sources.to_vec())
            }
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
    fn find(settings: &SiteSettings, sources: &[Source<'a>], name: &str) -> Result<SiteStudy<'a>, String> {
        let mut others = unasked(settings, sources).0;
        if let Some(place) = others.iter().position(|other| is_named(&other.study.plan, &other.slug, name)) {
            return Ok(others.swap_remove(place));
        }
        let plans = settings.studies.iter().chain(others.iter().map(|other| &other.study.plan));
        let names = plans.map(|plan| plan.name.as_str()).chain(Self::is_glance(settings, GLANCE).then_some(GLANCE));
        let names: Vec<String> = names.map(|name| format!("\"{}\"", Text::new(name))).collect();
        let there = format!("there is {}", human::list(&names));
        Err(format!("no study is named \"{}\"; {there}", Text::message(name)))
    }
}

fn is_named(plan: &Plan, slug: &str, name: &str) -> bool {
    plan.name.eq_ignore_ascii_case(name) || slug == name
}

fn slug(plan: &Plan) -> String {
    catalog::slug_of_title(&Text::new(&plan.name))
}

fn asked<'a>(plan: &Plan, sources: &[Source<'a>]) -> Result<SiteStudy<'a>, String> {
    let study = Study::of(plan, sources.to_vec())
        .and_then(presentable)
        .map_err(|why| format!("[[study]] \"{}\": {why}", Text::new(&plan.name)))?;
    Ok(SiteStudy { slug: slug(plan), study })
}

/// The findings of the whole folder, and how many they are, followed by those of its models.
fn unasked<'a>(settings: &SiteSettings, sources: &[Source<'a>]) -> (Vec<SiteStudy<'a>>, usize) {
    if !settings.auto_studies {
        return (Vec::new(), 0);
    }
    let keys =
        || settings.studies.iter().flat_map(|plan| plan.rows.0.iter().chain(&plan.columns.0).chain(plan.only.keys()));
    let is_taken = |key: &str| keys().any(|taken| key::of_name(taken) == key);
    let (spanning, of_each) =
        rayon::join(|| study::findings(sources, is_taken), || study::findings_of_each_model(sources, is_taken));
    let spanning: Vec<_> = study::sweeps(sources).into_iter().chain(spanning).collect();
    let (count, mut slugs) = (spanning.len(), std::collections::BTreeSet::new());
    (
        spanning
            .into_iter()
            .chain(of_each)
            .map(with_slug)
            .filter(|site_study| slugs.insert(site_study.slug.clone()))
            .collect(),
        count,
    )
}

fn with_slug(found: study::Finding) -> SiteStudy {
    SiteStudy { slug: catalog::slug_with_fingerprint(&found.study.plan.name, &found.identity), study: found.study }
}
