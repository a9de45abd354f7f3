//! A run's parameters, in panels.

use crate::model::{Group, Param, Run, Setup, Text, key};

pub struct SetupView<'a> {
    /// Hardware, Engine and Run, unless they have nothing to say.
    pub panels: Vec<Panel<'a>>,
    /// The user's own, then the engine's options. They can be many, so they have the page's width.
    pub parameters: Vec<Line<'a>>,
    pub command: Option<&'a Text>,
    /// Of the command, by the keys that filters and studies know them by.
    pub flags: Vec<Line<'a>>,
}

pub struct Panel<'a> {
    pub heading: &'static str,
    pub lines: Vec<Line<'a>>,
}

pub struct Line<'a> {
    pub name: &'a str,
    pub value: String,
    pub link: Option<String>,
}

impl<'a> SetupView<'a> {
    pub fn of(run: &'a Run) -> Self {
        let setup = &run.setup;
        let mut panels = ["Hardware", "Engine", "Run"].map(|heading| Panel { heading, lines: Vec::new() });
        for param in setup.iter() {
            let panel = match (param.group(), param.known()) {
                (Group::Hardware, _) => 0,
                (Group::Engine, Some(_)) => 1,
                (Group::Model | Group::Method, _) => 2,
                (Group::Engine | Group::Launch | Group::Custom, _) => continue,
            };
            panels[panel].lines.extend(Line::of(param, setup));
        }
        panels[2].lines.extend(run.date.map(|date| Line::plain("Date", date.day())));
        let stated_source = setup.param(key::SOURCE.0.key).filter(|source| !source.is_derived());
        let options = stated_source.into_iter().chain(setup.options(Group::Custom)).chain(setup.options(Group::Engine));
        Self {
            panels: panels.into_iter().filter(|panel| !panel.lines.is_empty()).collect(),
            parameters: options.map(|param| Line::plain(param.label(), param.shown())).collect(),
            command: setup.text(key::LAUNCH_COMMAND),
            flags: setup.options(Group::Launch).map(|param| Line::plain(param.key(), param.shown())).collect(),
        }
    }
}

impl<'a> Line<'a> {
    fn plain(name: &'a str, value: String) -> Self {
        Self { name, value, link: None }
    }

    /// `None` for a parameter that is shown elsewhere, or that another makes needless.
    fn of(param: &'a Param, setup: &Setup) -> Option<Self> {
        let is = |known: &key::Known| param.key() == known.key;
        let is_needless = is(key::LAUNCH_COMMAND.0)
            || (param.is_derived() && !is(key::QUANTIZATION.0) && !is(key::GPU_COUNT.0))
            || (is(key::TOOL_VERSION.0) && setup.text(key::TOOL).is_some())
            || (is(key::GPUS_PRESENT.0) && setup.get(key::GPU_COUNT).is_some())
            || (is(key::KV_BUDGET_SOURCE.0) && setup.get(key::KV_BUDGET).is_none());
        let mut line = (!is_needless).then(|| Self::plain(param.label(), param.shown()))?;
        let repository = || setup.text(key::REPOSITORY).and_then(web_address);
        if is(key::GPU.0) {
            line.value = param.recorded().to_string();
        } else if is(key::TOOL.0)
            && let Some(version) = setup.text(key::TOOL_VERSION)
        {
            line.value.extend([if version.starts_with(|c: char| c.is_ascii_digit()) { " v" } else { " " }, version]);
        } else if is(key::REPOSITORY.0)
            && let Some((url, short)) = repository()
        {
            (line.value, line.link) = (short.into(), Some(url.into()));
        } else if is(key::COMMIT.0) && line.value.chars().all(|c| c.is_ascii_hexdigit()) {
            line.link = repository().map(|(url, _)| format!("{}/commit/{}", url.trim_end_matches(".git"), line.value));
        }
        Some(line)
    }
}

/// The address and its short form. Anything but a plain web address stays text.
fn web_address(text: &Text) -> Option<(&str, &str)> {
    let url = text.trim_end_matches('/');
    let short = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"))?;
    (!short.contains([' ', '<', '"'])).then_some((url, short))
}
