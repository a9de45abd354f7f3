//! A study as finished text, which the page and every export lay out.

use super::answer::Answer;
use super::notes;
use super::wording::Wording;
use crate::analysis::study::Level;
use crate::catalog;
use crate::model::{Phase, Text, human, key};
use crate::render::markdown;
use crate::render::sheet::{Note, Sheet, Table};

pub struct View {
    pub title: String,
    /// The model and machine, where every cell has the same and the title does not say so.
    pub subject: String,
    /// The model, the machine and the method, for where there is no title.
    pub tested: String,
    /// The method, and how many runs there are. The method is what was varied, with the engine and the tool.
    pub about: String,
    pub tabs: Vec<Tab>,
    /// Whether it has several tabs, or shows one of several.
    is_tabbed: bool,
    /// Those of all its tabs together.
    pub notes: Vec<Note>,
    /// The user's, in Markdown.
    pub own_notes: Option<Text>,
}

pub struct Tab {
    /// Empty where the study has no tabs.
    pub label: String,
    /// What addresses, files and markers call it.
    pub slug: String,
    pub answer: Answer,
    /// Its heading names the figure.
    pub table: Table,
    pub notes: Vec<Note>,
}

impl View {
    pub fn of(words: &Wording) -> Self {
        let study = words.study;
        let shared = |key: &str| {
            let axis = study.space.axis(key).ok()?;
            let levels = study.levels(axis);
            levels
                .first()
                .filter(|level| levels.len() == 1 && **level != Level::Missing)
                .map(|level| words.level(axis, *level))
        };
        let title = Text::new(&study.plan.name).to_string();
        // Two models that no axis names are still worth naming.
        let models =
            study.space.axis(key::MODEL.0.key).ok().filter(|axis| !study.axes.all().contains(axis)).map(|axis| {
                let levels = study.levels(axis).into_iter().filter(|level| *level != Level::Missing);
                levels.map(|level| words.level(axis, level)).collect::<Vec<_>>()
            });
        let both = models.filter(|models| models.len() == 2).map(|models| human::list(&models));
        let model = shared(key::MODEL.0.key);
        let count =
            shared(key::GPU_COUNT.0.key).filter(|count| count != "1").map_or(String::new(), |count| count + "× ");
        let gpu = shared(key::GPU.0.key).map(|gpu| count + &gpu);
        let records = |key| {
            study.space.axis(key).is_ok_and(|axis| study.levels(axis).iter().any(|level| *level != Level::Missing))
        };
        let has_gpus = records(key::GPU.0.key);
        let unrecorded = (!has_gpus && !records(key::CPU.0.key)).then(|| "hardware not recorded".to_owned());
        let machine = gpu.or_else(|| shared(key::CPU.0.key).filter(|_| !has_gpus));
        let engine = [shared(key::ENGINE.0.key), shared(key::TOOL.0.key).map(|tool| format!("measured with {tool}"))];
        let method: Vec<String> = [both, words.extents()].into_iter().chain(engine).flatten().collect();
        let about = method.iter().cloned().chain([human::counted(study.runs().count(), "run")]);
        let on_machine = |model: Option<&str>| Vec::from_iter(model.into_iter().chain(machine.as_deref())).join(" on ");
        let tested = Some(on_machine(model.as_deref())).filter(|subject| !subject.is_empty());
        let tab = |(both, (label, slug)): (&(_, _), _)| Tab {
            label,
            slug,
            answer: Answer::of(words, &both.0, &both.1),
            table: super::table::table(words, &both.0),
            notes: notes::of(words, std::slice::from_ref(both)),
        };
        Self {
            subject: on_machine(model.as_deref().filter(|model| !title.contains(model))),
            about: about.collect::<Vec<_>>().join(" · "),
            tested: Vec::from_iter(tested.into_iter().chain(method).chain(unrecorded)).join(" · "),
            tabs: study.tables.iter().zip(tab_names(words)).map(tab).collect(),
            is_tabbed: study.tables.len() > 1 || study.plan.tab.is_some(),
            notes: notes::of(words, &study.tables),
            own_notes: study.plan.notes.as_deref().and_then(Text::prose),
            title,
        }
    }

    /// All of its tabs.
    pub fn sheet(&self) -> Sheet {
        if let [only] = &self.tabs[..] {
            return self.sheet_of(only);
        }
        let table = |tab: &Tab| Table {
            heading: tab.label.clone(),
            caption: format!("{}. {}", tab.table.heading, tab.answer.text().trim_end_matches('.')),
            ..tab.table.clone()
        };
        Sheet {
            title: self.heading(),
            subtitle: self.about.clone(),
            tables: self.tabs.iter().map(table).collect(),
            notes: self.with_own_notes(&self.notes),
            ..Sheet::default()
        }
    }

    pub fn sheet_of(&self, tab: &Tab) -> Sheet {
        Sheet {
            title: self.heading_of(tab),
            subtitle: tab.answer.text(),
            tables: vec![Table { caption: self.about.clone(), ..tab.table.clone() }],
            notes: self.with_own_notes(&tab.notes),
            ..Sheet::default()
        }
    }

    fn with_own_notes(&self, notes: &[Note]) -> Vec<Note> {
        let own = self.own_notes.iter().filter_map(markdown::to_plain).map(|own| Note::new("Notes", own.as_str()));
        notes.iter().cloned().chain(own).collect()
    }

    pub fn heading(&self) -> String {
        if self.subject.is_empty() { self.title.clone() } else { format!("{}: {}", self.title, self.subject) }
    }

    pub fn heading_of(&self, tab: &Tab) -> String {
        if self.is_tabbed { format!("{} ({})", self.heading(), tab.label) } else { self.heading() }
    }
}

/// The label and the slug of each tab. A slug owes nothing to the other tabs, unless two would be alike.
pub(super) fn tab_names(words: &Wording) -> Vec<(String, String)> {
    let study = words.study;
    let labels = study.tables.iter().map(|(table, _)| words.phrases(&study.axes.tabs, &table.tab).join(" · "));
    let mut taken = std::collections::BTreeSet::new();
    let named = |label: String| {
        let plain = catalog::slug_of_title(&label.replace(Phase::Decode.label(), Phase::Decode.key()));
        let mut slugs = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{plain}-{number}")));
        (label, slugs.find(|slug| taken.insert(slug.clone())).unwrap_or_default())
    };
    labels.map(named).collect()
}
