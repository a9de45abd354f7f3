//! The headings and captions above a table, which may be all that names it. No other text is ever kept.

use super::between::{Between, naming_words};
use super::line::plain;
use crate::model::Text;

const LONGEST_NAME: usize = 100;

/// Where in a document a table stands.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Section {
    /// From the outermost to the nearest.
    pub headings: Vec<Text>,
    /// A bold line or a `<summary>`, since the last heading or table.
    pub caption: Option<Text>,
    /// Differs between tables that something which may not be shown sets apart.
    pub serial: usize,
}

impl Section {
    pub fn titles(&self) -> impl Iterator<Item = &Text> {
        self.headings.iter().chain(&self.caption)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// With its level, and whether it names something.
    Heading(usize, bool),
    Caption,
    Prose,
    Fence,
}

/// Which of Markdown's marks count in a file.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Markup {
    /// A program wrote the file, and what looks like a heading may be part of a prompt or a reply.
    #[default]
    None,
    /// In plain text, `# ` may be a comment or root's prompt, and a rule under a line may belong to a program.
    Unmistakable,
    All,
}

#[derive(Clone, Default)]
pub struct Outline {
    pub markup: Markup,
    headings: Vec<(usize, String)>,
    caption: Option<String>,
    /// The last line, if it was prose that a rule would make a heading.
    last_prose: Option<String>,
    pub is_in_fence: bool,
    pub between: Between,
}

impl Outline {
    pub fn new(markup: Markup) -> Self {
        Self { markup, ..Self::default() }
    }

    /// Takes a line that is no part of a result. What is `indented` is code.
    pub fn read(&mut self, line: &str, is_indented: bool) -> Option<Mark> {
        let last_prose = self.last_prose.take();
        if self.markup == Markup::None {
            return None;
        }
        if line.starts_with("```") || line.starts_with("~~~") {
            self.is_in_fence ^= !line.trim_start_matches('`').contains("```");
            return Some(Mark::Fence);
        }
        let summary = line.split_once("<summary>").map(|(_, rest)| rest.split("</summary>").next().unwrap_or(rest));
        if self.is_in_fence || line.len() > 4 * LONGEST_NAME || (is_indented && summary.is_none()) {
            return None;
        }
        let underline = ['=', '-'].iter().position(|c| line.len() >= 3 && line.trim_matches(*c).is_empty());
        if let Some((level, title)) = underline.zip(last_prose).filter(|_| self.markup == Markup::All) {
            return Some(self.open(level + 1, title));
        }
        let level = line.len() - line.trim_start_matches('#').len();
        let marked = summary.unwrap_or(line.trim_matches('#').trim_start_matches("- ").trim_start_matches("* "));
        let text = plain(marked);
        let label = text.trim_end_matches(':').trim_end();
        if is_logged(label) || !label.contains(char::is_alphanumeric) {
            return None;
        }
        let levels = if self.markup == Markup::All { 1..=6 } else { 2..=6 };
        if levels.contains(&level) && line[level..].starts_with(' ') {
            return Some(self.open(level, label.into()));
        }
        if label.len() > LONGEST_NAME
            || is_common(label, &[])
            || (summary.is_none() && label.contains([':', '|', '│', '<']))
        {
            return None;
        }
        let bold = marked.trim_end_matches(':').strip_prefix("**").and_then(|rest| rest.strip_suffix("**"));
        if summary.is_some() || bold.is_some_and(|bold| !bold.contains("**")) {
            self.caption = Some(label.into());
            return Some(Mark::Caption);
        }
        self.last_prose = Some(label.into());
        Some(Mark::Prose)
    }

    fn open(&mut self, level: usize, title: String) -> Mark {
        let names = !is_common(&title, &[]);
        self.headings.retain(|(own, _)| *own < level);
        self.headings.push((level, title));
        self.caption = None;
        Mark::Heading(level, names)
    }

    /// For a line that belongs to a result, as do those since the last such line.
    pub fn read_result(&mut self) {
        self.last_prose = None;
        self.between.clear();
    }

    pub fn level(&self) -> usize {
        self.headings.last().map_or(0, |(level, _)| *level)
    }

    /// The caption and the headings, nearest first, as they are written.
    pub fn titles(&self) -> impl Iterator<Item = &String> {
        self.caption.iter().chain(self.headings.iter().rev().map(|(_, title)| title))
    }

    /// For a table that starts here, and uses up the caption. Where it is commented out, `# ` starts no heading.
    pub fn section(&mut self, is_commented: bool) -> Section {
        let shown = |title: &str| Text::message(&title[..title.floor_char_boundary(LONGEST_NAME)]);
        let naming =
            self.headings.iter().filter(|(level, title)| !(is_common(title, &[]) || is_commented && *level == 1));
        Section {
            headings: naming.map(|(_, title)| shown(title)).collect(),
            caption: self.caption.take().as_deref().map(shown),
            serial: self.between.serial,
        }
    }
}

/// Whether the title says nothing but that results follow, perhaps for the cell that has these `numbers`.
pub fn is_common(title: &str, numbers: &[f64]) -> bool {
    naming_words(title)
        .iter()
        .all(|word| word.trim_start_matches('c').parse().is_ok_and(|number| numbers.contains(&number)))
}

/// Whether a program wrote it, as in `load_backend: loaded` or `===== Repacked 3 tensors`.
fn is_logged(line: &str) -> bool {
    let is_function = line.split_once(": ").is_some_and(|(name, _)| name.contains('_') && !name.contains(' '));
    is_function || line.starts_with(['=', '.', '$', '/', '[', '!', '{', '-']) || line.contains("://")
}
